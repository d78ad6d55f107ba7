package explain

import (
	"slices"
	"strings"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"

	"gcprof/internal/jsparse"
)

// A segment is the code from one marker to the next: at most one call or literal,
// and whatever leads up to it.
type segment struct {
	operations []*operation // in the order in which they run
	statement  *operation   // stands for the code that is no operation
	values     [valueTypes]bool
}

// An insertion is text to put in a script. In its text, markerSign stands for the marker of its segment.
type insertion struct {
	offset  int
	text    string
	segment *segment
}

const (
	markerSign = "@"
	// temporary holds a value while a marker runs. V8 can name a function after it, so it has not gcprof's own prefix.
	temporary = "$gcprof"
)

// A cutter cuts a function into segments.
type cutter struct {
	*reader
	insertions []insertion
	segments   []*segment
	current    *segment
	statement  *operation
	loop       *operation // what the innermost loop does between two rounds
	wraps      bool       // it has used the temporary

	// A call or a literal ends its segment only if another operation follows in the statement.
	// Until then, its insertions wait here without text.
	pending *wrapping
}

type wrapping struct{ opening, closing int }

// cut describes a function and works out its markers. A lean function is one that
// V8 inlines: each marker makes that less likely, so it gets as few as will do.
func cut(r *reader) *cutter {
	c := &cutter{reader: r}
	syntax, body := r.syntax, r.tree.BodySpan(r.syntax)
	if syntax.Async || syntax.Generator {
		r.add(formResume, syntax.Span).name = map[bool]string{true: "yield"}[!syntax.Async]
	}
	if syntax.Parameters != nil && syntax.Parameters.Rest != nil {
		r.add(formArguments, r.tree.Span(syntax.Parameters.Rest))
	}
	var declaration int
	if syntax.Result != nil {
		c.insert(body.Start, "{")
		declaration = c.insert(body.Start, "")
		c.begin(body, body.Start, " @;")
		c.insert(body.Start, "return(")
		c.result(syntax.Result, r.tree.Span(syntax.Result))
		c.insert(body.End, ")}")
	} else {
		declaration = c.insert(r.tree.PrologueEnd(syntax.Body, body.End), "")
		c.statements(syntax.Body)
		if !r.lean && syntax.Node != nil {
			c.begin(jsparse.Span{Start: body.End, End: body.End + 1}, body.End, ";@")
		}
	}
	if c.wraps {
		c.insertions[declaration].text = ";var " + temporary + ";"
	}
	return c
}

func (c *cutter) insert(offset int, text string) int {
	c.insertions = append(c.insertions, insertion{offset: offset, text: text})
	return len(c.insertions) - 1
}

// mark makes an insertion the start of a new segment.
func (c *cutter) mark(index int) {
	c.current = &segment{statement: c.statement}
	c.segments = append(c.segments, c.current)
	c.insertions[index].segment = c.current
}

// begin starts a statement, or a part of one that runs at another time.
func (c *cutter) begin(span jsparse.Span, offset int, text string) {
	c.statement, c.pending = c.add(formStatement, span), nil
	c.mark(c.insert(offset, text))
}

// note adds an operation to the current segment.
func (c *cutter) note(op *operation) {
	if op.form != formSum && (op.form != formReturn || !c.lean) {
		c.settle()
	}
	c.current.operations = append(c.current.operations, op)
	c.statement.siblings = append(c.statement.siblings, op)
}

// settle ends the segment after the pending expression.
func (c *cutter) settle() {
	if w := c.pending; w != nil {
		c.pending, c.wraps = nil, true
		c.insertions[w.opening].text = "(" + temporary + "=" + c.insertions[w.opening].text
		c.insertions[w.closing].text += ",@," + temporary + ")"
		c.mark(w.closing)
	}
}

func (c *cutter) statements(list []ast.Statement) {
	opening := c.tree.PrologueEnd(list, -1)
	for _, statement := range list {
		if opening >= 0 && c.tree.StatementStart(statement) >= opening {
			c.visit(statement)
		}
	}
}

// nested visits the body of a branch or a loop, which may lack braces. After is
// what a loop does before its next round.
func (c *cutter) nested(body ast.Statement, after *operation) {
	if _, isEmpty := body.(*ast.EmptyStatement); isEmpty || body == nil {
		return
	}
	span := c.tree.StatementSpan(body)
	c.insert(span.Start, "{")
	c.visit(body)
	if after != nil {
		c.nextRound(after, span.End, ";@")
	}
	c.insert(span.End, "}")
}

func (c *cutter) nextRound(loop *operation, offset int, text string) {
	c.statement, c.pending = loop, nil
	c.mark(c.insert(offset, text))
	c.note(loop)
}

func (c *cutter) visit(statement ast.Statement) {
	switch n := statement.(type) {
	case *ast.BlockStatement:
		c.statements(n.List)
		return
	case *ast.FunctionDeclaration:
		if c.syntax.Node != nil {
			c.describe(n.Function) // hoisted, so it is made where no marker can go
		}
		return
	case *ast.EmptyStatement, *ast.ImportDeclaration:
		return
	case *ast.BranchStatement:
		if n.Token == token.CONTINUE && c.loop != nil {
			c.nextRound(c.loop, c.tree.StatementStart(n), " @;")
		}
		return
	case *ast.ExportDeclaration:
		if n.Variable == nil && n.LexicalDeclaration == nil {
			return
		}
	}
	start := c.tree.StatementStart(statement)
	span := jsparse.Span{Start: start, End: len(c.script.Source)}
	switch statement.(type) {
	case *ast.ExpressionStatement, *ast.VariableStatement, *ast.LexicalDeclaration, *ast.ReturnStatement:
		span = c.tree.StatementSpan(statement)
	}
	c.begin(span, start, " @;")
	c.parts(statement, span)
}

func (c *cutter) parts(statement ast.Statement, span jsparse.Span) {
	switch n := statement.(type) {
	case *ast.LabelledStatement:
		c.parts(n.Statement, span)
	case *ast.ReturnStatement:
		if n.Argument != nil {
			c.result(n.Argument, jsparse.Span{Start: span.Start, End: c.tree.Span(n.Argument).End})
		}
	case *ast.IfStatement:
		c.expression(n.Test)
		c.nested(n.Consequent, nil)
		c.nested(n.Alternate, nil)
	case *ast.ForStatement:
		if n.Initializer != nil {
			c.expression(n.Initializer)
		}
		c.clause(n.Test)
		c.clause(n.Update)
		c.body(n.Body, c.contextPerRound(n))
	case *ast.WhileStatement:
		c.clause(n.Test)
		c.body(n.Body, nil)
	case *ast.DoWhileStatement:
		c.body(n.Body, nil)
		c.clause(n.Test)
	case *ast.ForOfStatement:
		c.iteration(formIterate, span.Start, n.Into, n.Source, n.Body)
	case *ast.ForInStatement:
		c.iteration(formKeys, span.Start, n.Into, n.Source, n.Body)
	case *ast.SwitchStatement:
		c.expression(n.Discriminant)
		for _, branch := range n.Body {
			c.statements(branch.Consequent)
		}
	case *ast.TryStatement:
		c.statements(n.Body.List)
		if n.Catch != nil {
			c.statements(n.Catch.Body.List)
		}
		if n.Finally != nil {
			c.statements(n.Finally.List)
		}
	case *ast.BlockStatement:
		c.statements(n.List)
	case *ast.ExpressionStatement, *ast.VariableStatement, *ast.LexicalDeclaration, *ast.ThrowStatement, *ast.ExportDeclaration:
		for child := range jsparse.Children(n) {
			c.expression(child)
		}
	}
}

// contextPerRound returns the operation of a loop that makes its variables anew for
// each round, because a closure captures them; or nil.
func (c *cutter) contextPerRound(loop *ast.ForStatement) *operation {
	if declaration, found := loop.Initializer.(*ast.ForLoopInitializerLexicalDecl); found {
		if variable := declaration.LexicalDeclaration.List[0]; !c.locals[nameOf(variable.Target)] {
			return c.add(formContext, c.tree.Span(variable))
		}
	}
	return nil
}

func (c *cutter) body(body ast.Statement, between *operation) {
	outer := c.loop
	c.loop = between
	c.nested(body, between)
	c.loop = outer
}

func (c *cutter) iteration(form form, start int, into ast.ForInto, source ast.Expression, body ast.Statement) {
	c.expression(source)
	loop := c.add(form, jsparse.Span{Start: start, End: c.tree.Span(source).End + 1})
	loop.receiver = c.brief(source)
	if declaration, found := into.(*ast.ForDeclaration); found {
		_, loop.pairs = declaration.Target.(*ast.ArrayPattern)
	}
	c.note(loop)
	c.body(body, loop)
}

// clause visits a loop's test or update, which gets a marker if it can allocate.
func (c *cutter) clause(expression ast.Expression) {
	if expression != nil {
		span := c.tree.Span(expression)
		c.statement, c.pending = c.add(formStatement, span), nil
		c.branch(expression)
	}
}

// branch visits an expression that does not always run, and reports whether it gave it a marker.
func (c *cutter) branch(expression ast.Expression) bool {
	span, before, pending := c.tree.Span(expression), c.current, c.pending
	opening, count := c.insert(span.Start, "(@,"), len(c.segments)
	c.pending = nil
	c.mark(opening)
	c.expression(expression)
	if len(c.segments) == count+1 && !slices.ContainsFunc(c.current.operations, (*operation).isPlain) {
		c.insertions[opening] = insertion{}
		c.segments, c.current, c.pending = c.segments[:count], before, pending
		return false
	}
	c.insert(span.End, ")")
	c.pending = nil
	return true
}

// isPlain tells an operation that is likely to allocate from one that only could.
func (op *operation) isPlain() bool { return op.form != formSum && op.form != formReturn }

func (c *cutter) result(value ast.Expression, span jsparse.Span) {
	first := len(c.operations)
	outermost := c.expression(value)
	for _, op := range c.operations[first:] {
		op.inResult = true
	}
	if op := outermost; op != nil {
		op.returned = true
		if op.form == formObject || op.form == formArray || op.form == formNew || op.form == formClosure {
			return
		}
	}
	op := c.add(formReturn, span)
	if load, isLoad := value.(*ast.BracketExpression); isLoad {
		op.loads, op.receiver = 1, c.brief(load.Left)
	}
	c.note(op)
}

// expression visits a node's parts in the order in which they run, and returns the
// operation that the node is, if it is one.
func (c *cutter) expression(node ast.Node) *operation {
	switch n := node.(type) {
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral, *ast.ClassLiteral, *ast.ArrayPattern:
		// Wrapping would take away a function's name, and break a pattern.
		op := c.describe(node)
		c.note(op)
		return op
	case *ast.ObjectPattern:
		return nil
	case *ast.Binding:
		return c.binding(n)
	case *ast.ConditionalExpression:
		return c.choice(n, n.Test, n.Consequent, n.Alternate)
	case *ast.BinaryExpression:
		if n.Operator == token.LOGICAL_AND || n.Operator == token.LOGICAL_OR || n.Operator == token.COALESCE {
			return c.choice(n, n.Left, n.Right)
		}
	case *ast.ObjectLiteral, *ast.ArrayLiteral, *ast.NewExpression, *ast.CallExpression, *ast.AwaitExpression, *ast.OptionalChain:
		return c.ending(node)
	}
	var value *operation
	for child := range jsparse.Children(node) {
		if child == keyOf(node) {
			c.asKey(func() { c.expression(child) })
		} else {
			value = c.expression(child)
		}
	}
	op := c.describe(node)
	if op != nil {
		if value != nil && (op.form == formField || op.form == formElement) {
			value.stored = true
		}
		c.note(op)
	}
	return op
}

// asKey notes that what visit visits computes a key.
func (c *cutter) asKey(visit func()) {
	first := len(c.operations)
	visit()
	for _, op := range c.operations[first:] {
		op.key = true
	}
}

func (c *cutter) binding(n *ast.Binding) *operation {
	if n.Initializer == nil {
		return nil
	}
	var op *operation
	name, visit := nameOf(n.Target), func() { op = c.expression(n.Initializer) }
	if c.keys[name] {
		c.asKey(visit)
	} else {
		visit()
	}
	if op != nil && name != "" && c.returned[name] {
		op.returned = true
	}
	if name != "" && !c.locals[name] && (op == nil || op.form == formSum || op.form == formCall) {
		store := c.add(formCaptured, c.tree.Span(n))
		store.name = name
		c.note(store)
	}
	return c.expression(n.Target)
}

func (c *cutter) choice(whole, test ast.Expression, branches ...ast.Expression) *operation {
	span := c.tree.Span(whole)
	opening := c.insert(span.Start, "")
	c.expression(test)
	marked := false
	for _, branch := range branches {
		marked = c.branch(branch) || marked
	}
	if marked && c.syntax.Node != nil {
		c.pending = &wrapping{opening, c.insert(span.End, "")}
	}
	return nil
}

// ending visits an expression after which a segment can end.
func (c *cutter) ending(node ast.Node) *operation {
	span := c.tree.Span(node)
	opening := c.insert(span.Start, "")
	op := c.operands(node)
	// A variable of the top level may be a property of the global object, which boxes what it holds.
	if op == nil || c.syntax.Node == nil {
		return op
	}
	closing := c.insert(span.End, "")
	if op.needsValue() {
		c.wraps = true
		c.insertions[opening].text = "(" + temporary + "="
		c.insertions[closing].text = ",gcprof$value(" + temporary + ")," + temporary + ")"
	}
	c.pending = &wrapping{opening, closing}
	return op
}

// operands visits the parts of a call or a literal, and then the thing itself.
func (c *cutter) operands(node ast.Node) (op *operation) {
	var literal *operation
	switch node.(type) {
	case *ast.ObjectLiteral, *ast.ArrayLiteral:
		// It is allocated before its values are computed, and they are boxed after.
		literal = c.describe(node)
		c.note(literal)
	}
	call, isCall := node.(*ast.CallExpression)
	first := true
	for child := range jsparse.Children(node) {
		switch {
		case child == keyOf(node):
			c.asKey(func() { c.argument(child) })
		case first && inOptionalChain(node):
			// Parentheses would end the chain early.
			op = c.operands(child)
		case isCall && !first:
			if argument := c.argument(child); argument != nil {
				argument.passed = !slices.Contains(keepingMethods, nameOf(call.Callee))
			}
		default:
			c.expression(child)
		}
		first = false
	}
	own := literal
	if own == nil {
		own = c.describe(node)
	}
	if own != nil {
		c.note(own)
		return own
	}
	return op
}

// inOptionalChain reports whether the first part of a node is a link of a?.b.c().
func inOptionalChain(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.OptionalChain:
		return true
	case *ast.CallExpression:
		return isOptional(n.Callee)
	case *ast.DotExpression, *ast.PrivateDotExpression, *ast.BracketExpression:
		return isOptional(node)
	}
	return false
}

func isOptional(node ast.Node) bool {
	switch node.(type) {
	case *ast.Optional:
		return true
	case *ast.CallExpression, *ast.DotExpression, *ast.PrivateDotExpression, *ast.BracketExpression:
		for first := range jsparse.Children(node) {
			return isOptional(first)
		}
	}
	return false
}

// argument visits an argument. A function that is one has no name to lose, so it can end a segment.
func (c *cutter) argument(node ast.Node) *operation {
	switch node.(type) {
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral:
		if span := c.tree.Span(node); c.syntax.Node != nil {
			opening := c.insert(span.Start, "(0,")
			op := c.expression(node)
			c.pending = &wrapping{opening, c.insert(span.End, ")")}
			return op
		}
	}
	return c.expression(node)
}

// needsValue picks out the calls that can return a string, an array or new storage.
func (op *operation) needsValue() bool {
	switch op.form {
	case formNew:
		return op.name != "Array" && (strings.HasSuffix(op.name, "Array") || strings.HasSuffix(op.name, "Buffer") || op.name == "DataView" || slices.Contains(typeVariables, op.name))
	case formCall:
		return slices.Contains(copyingMethods, op.name)
	}
	return false
}

var (
	typeVariables  = []string{"constructor", "ARRAY_TYPE", "ArrayType", "Type", "Ctor"}
	keepingMethods = []string{"push", "unshift", "splice", "set", "add", "enqueue", "insert", "resolve"}
	copyingMethods = strings.Fields("slice map filter from of concat with toSorted toReversed alloc allocUnsafe allocUnsafeSlow transfer encode structuredClone")
)
