package explain

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"

	"gcprof/internal/jsparse"
	"gcprof/internal/model"
	"gcprof/internal/rewrite"
)

// A form is a sort of code that can allocate.
type form int

const (
	formStatement form = iota // none of the others: arithmetic, tests and local variables
	formObject
	formArray
	formNew
	formCall
	formClosure
	formString
	formSum // a + b, which may be a string
	formRegExp
	formField    // o.x = value
	formElement  // a[i] = value
	formCaptured // x = value, where x lives outside the function's frame
	formReturn
	formIterate // for-of, array destructuring and spread
	formKeys    // for-in
	formAwait
	formContext   // for (let ...), whose variables a closure captures
	formArguments // a rest parameter, or arguments
	formResume    // what an async function or a generator keeps between its steps
)

// An operation is an expression or a statement that can allocate.
type operation struct {
	form form
	in   *function
	at   model.Frame // the function, at the operation's line and column
	text string      // its first line, as the runtime saw it

	name     string       // of what is called, made or assigned
	receiver string       // what that is a member of
	fields   []string     // of an object literal; nil if they are not all known
	operands int          // the elements of an array literal, or the arguments of a call
	doubles  int          // those arguments that could be a double which needs a box
	loads    int          // operands, or results, of the form array[index]
	returned bool         // its value is the function's result
	inResult bool         // it is part of the expression that is returned
	key      bool         // it is part of an expression that something is looked up by
	stored   bool         // its value is assigned to a field or an element
	passed   bool         // its value is an argument
	pairs    bool         // it iterates with a pattern such as [key, value]
	unsigned bool         // it stores the result of >>>
	ownArray bool         // its receiver is a variable that its function declares
	siblings []*operation // of a statement: the operations in it
	reset    string       // the statement that empties its receiver by setting its length, if the script has one
}

// A function is one of the program's, with the operations in it.
type function struct {
	frame      model.Frame
	name       string // with its owner's
	outer      place  // of the function around it
	constructs bool
	collectors map[place]*operation // its calls such as map and filter, by where their callbacks start
	collected  bool                 // it is a callback whose results a built-in puts in an array
	operations []*operation
	captures   bool // a function inside it uses its variables
	hasBigInts bool // its script has some
	lean       bool // it is marked only where it plainly allocates
}

// A place identifies a function from one run to the next.
type place struct {
	file         string
	line, column int
}

func placeOf(frame model.Frame) place { return place{frame.File, frame.Line, frame.Column} }

// A parsed script is one that is ready to be read.
type parsed struct {
	script  *rewrite.Script
	tree    *jsparse.Tree
	resets  map[string][]int
	bigInts bool
	byNode  map[ast.Node]*jsparse.Function
}

var collectingMethods = []string{"map", "flatMap", "filter", "from"}

var bigInt = regexp.MustCompile(`\bBigInt\b|\b(\d[\d_]*|0x[\da-fA-F_]+)n\b`)

func parse(script *rewrite.Script) (*parsed, error) {
	tree, err := script.Parse()
	if err != nil {
		return nil, err
	}
	in := &parsed{script: script, tree: tree, resets: findResets(script.Source), bigInts: bigInt.MatchString(script.Source), byNode: map[ast.Node]*jsparse.Function{}}
	for _, f := range tree.Functions {
		in.byNode[f.Node] = f
	}
	return in, nil
}

// A reader describes the operations of one function.
type reader struct {
	*parsed
	syntax *jsparse.Function
	*function
	variables
	declared map[string]bool // here, whether or not a function inside uses them
}

func newReader(in *parsed, syntax *jsparse.Function, frame model.Frame) *reader {
	script := in.script
	r := &reader{parsed: in, syntax: syntax, variables: newVariables()}
	r.function = &function{frame: frame, name: frame.Function, hasBigInts: in.bigInts, collectors: map[place]*operation{}}
	// V8 goes by a function's own name, whatever it is assigned to.
	if literal, found := syntax.Node.(*ast.FunctionLiteral); found && literal.Name != nil && frame.File == script.Location && literal.Name.Name != "default" {
		r.name = literal.Name.Name.String()
		r.frame.Function = r.name
	}
	if syntax.Owner != "" && frame.Function == syntax.Name && (frame.File == script.Location || isNamedIn(script, frame.File, syntax.Owner)) {
		r.name = syntax.FullName()
	}
	if syntax.Parent != nil {
		r.outer = placeOf(script.Frame(syntax.Parent))
	}
	r.collected = syntax.Callee == "map" || syntax.Callee == "flatMap" || syntax.Callee == "from"
	r.constructs = syntax.Constructor || syntax.Owner == "" && capitalised.MatchString(syntax.Name)
	shared := map[string]bool{}
	if syntax.Parameters != nil {
		r.survey(syntax.Parameters, shared, false)
	}
	for _, statement := range syntax.Body {
		r.survey(statement, shared, false)
	}
	r.declared = maps.Clone(r.locals)
	for name := range shared {
		delete(r.locals, name)
	}
	r.captures = len(r.locals) < len(r.declared) || shared["this"]
	return r
}

// isNamedIn reports whether an original file has a name, which a bundler may have changed.
func isNamedIn(script *rewrite.Script, file, name string) bool {
	original, _ := script.Maps.Source(file)
	return len(name) > 2 && strings.Contains(original, name)
}

var capitalised = regexp.MustCompile(`^_?[A-Z]`)

// keyOf returns the key in table[key] or table.get(key), or nil.
func keyOf(node ast.Node) ast.Node {
	switch n := node.(type) {
	case *ast.BracketExpression:
		return n.Member
	case *ast.CallExpression:
		if _, isMethod := n.Callee.(*ast.DotExpression); isMethod && len(n.ArgumentList) > 0 && slices.Contains([]string{"get", "has", "set"}, nameOf(n.Callee)) {
			return n.ArgumentList[0]
		}
	}
	return nil
}

// nameOf returns the last name in a, a.b or a?.b; or "".
func nameOf(node ast.Node) string {
	switch n := node.(type) {
	case *ast.Identifier:
		return n.Name.String()
	case *ast.DotExpression:
		return n.Identifier.Name.String()
	case *ast.PrivateDotExpression:
		return "#" + strings.TrimPrefix(n.Identifier.Name.String(), "#")
	case *ast.Optional:
		return nameOf(n.Expression)
	}
	return ""
}

// longestText bounds what is kept of an operation's text, and quoted of a name.
const longestText = 200

func (r *reader) brief(node ast.Node) string {
	if text := r.tree.Text(r.tree.Span(node)); len(text) <= 40 && !strings.ContainsAny(text, "\r\n") {
		return text
	}
	return nameOf(node)
}

func (r *reader) add(form form, span jsparse.Span) *operation {
	line, column := r.script.Position(span.Start)
	op := &operation{form: form, in: r.function, at: r.frame}
	if at, mapped := r.script.Maps.Original(r.script.Location, line, column); mapped || r.frame.File == r.script.Location {
		op.at.File, op.at.Line, op.at.Column = at.File, at.Line, at.Column
	}
	op.text = r.tree.Text(jsparse.Span{Start: span.Start, End: min(span.End, span.Start+longestText)})
	if end := strings.IndexAny(op.text, "\r\n"); end >= 0 {
		op.text = op.text[:end]
	}
	r.operations = append(r.operations, op)
	return op
}

// describe returns the operation that a node is, or nil.
func (r *reader) describe(node ast.Node) *operation {
	switch n := node.(type) {
	case *ast.ObjectLiteral:
		op := r.add(formObject, r.tree.Span(n))
		op.fields = fieldsOf(n)
		return op
	case *ast.ArrayLiteral:
		op := r.add(formArray, r.tree.Span(n))
		op.operands = len(n.Value)
		return op
	case *ast.NewExpression:
		op := r.add(formNew, r.tree.Span(n))
		op.name = nameOf(n.Callee)
		op.countArguments(n.ArgumentList)
		return op
	case *ast.CallExpression:
		return r.describeCall(n)
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral, *ast.ClassLiteral:
		return r.add(formClosure, r.tree.Span(n))
	case *ast.TemplateLiteral:
		if len(n.Expressions) > 0 {
			return r.add(formString, r.tree.Span(n))
		}
	case *ast.RegExpLiteral:
		return r.add(formRegExp, r.tree.Span(n))
	case *ast.AwaitExpression:
		return r.add(formAwait, r.tree.Span(n))
	case *ast.YieldExpression:
		op := r.add(formAwait, r.tree.Span(n))
		op.name = "yield"
		return op
	case *ast.SpreadElement:
		return r.add(formIterate, r.tree.Span(n.Expression))
	case *ast.ArrayPattern:
		return r.add(formIterate, r.tree.Span(n))
	case *ast.BinaryExpression:
		if n.Operator == token.PLUS && isString(n) {
			return r.add(formString, r.tree.Span(n))
		} else if n.Operator == token.PLUS {
			return r.add(formSum, r.tree.Span(n))
		}
	case *ast.AssignExpression:
		if n.Operator == token.PLUS && isString(n.Right) {
			return r.add(formString, r.tree.Span(n))
		}
		op := r.describeStore(n, n.Left)
		if shift, found := n.Right.(*ast.BinaryExpression); op != nil {
			op.unsigned = n.Operator == token.UNSIGNED_SHIFT_RIGHT || found && shift.Operator == token.UNSIGNED_SHIFT_RIGHT
		}
		return op
	case *ast.UnaryExpression:
		if n.Operator == token.INCREMENT || n.Operator == token.DECREMENT {
			return r.describeStore(n, n.Operand)
		}
	case *ast.Identifier:
		if n.Name == "arguments" {
			return r.add(formArguments, r.tree.Span(n))
		}
	}
	return nil
}

func isString(node ast.Expression) bool {
	switch n := node.(type) {
	case *ast.StringLiteral, *ast.TemplateLiteral:
		return true
	case *ast.BinaryExpression:
		return n.Operator == token.PLUS && (isString(n.Right) || isString(n.Left))
	case *ast.ConditionalExpression:
		return isString(n.Consequent) && isString(n.Alternate)
	}
	return false
}

func fieldsOf(object *ast.ObjectLiteral) []string {
	fields := []string{}
	for _, property := range object.Value {
		switch p := property.(type) {
		case *ast.PropertyShort:
			fields = append(fields, p.Name.Name.String())
		case *ast.PropertyKeyed:
			key, isName := p.Key.(*ast.StringLiteral)
			if !isName {
				return nil
			}
			fields = append(fields, key.Value.String())
		default:
			return nil
		}
	}
	return fields
}

func (r *reader) describeCall(call *ast.CallExpression) *operation {
	span := r.tree.Span(call)
	var receiver string
	if member, found := call.Callee.(*ast.DotExpression); found {
		// V8 computes most of these in place. Where it does not, the function is not optimised, and that is the cause.
		isSpread := slices.ContainsFunc(call.ArgumentList, func(a ast.Expression) bool { _, is := a.(*ast.SpreadElement); return is })
		if receiver = r.brief(member.Left); receiver == "Math" && !isSpread && member.Identifier.Name != "hypot" && member.Identifier.Name != "random" {
			return nil
		}
		// In a chain of calls, the method's own line is the one that allocates.
		name := r.tree.Offset(member.Identifier.Idx)
		if before := r.tree.Text(jsparse.Span{Start: span.Start, End: name}); strings.ContainsAny(before, "\n(") {
			span.Start = name
		}
	}
	op := r.add(formCall, span)
	op.name, op.receiver = nameOf(call.Callee), receiver
	op.countArguments(call.ArgumentList)
	if slices.Contains(collectingMethods, op.name) {
		for _, argument := range call.ArgumentList {
			if callback := r.byNode[argument]; callback != nil {
				r.collectors[placeOf(r.script.Frame(callback))] = op
			}
		}
	}
	if member, found := call.Callee.(*ast.DotExpression); found && slices.Contains([]string{"push", "unshift"}, op.name) {
		op.reset, op.ownArray = r.findReset(member.Left), r.isOwn(member.Left)
	}
	return op
}

func (op *operation) countArguments(arguments []ast.Expression) {
	op.operands = len(arguments)
	for _, argument := range arguments {
		switch argument.(type) {
		case *ast.BracketExpression:
			op.loads++
			op.doubles++
		case *ast.NumberLiteral, *ast.BooleanLiteral, *ast.NullLiteral, *ast.ThisExpression, *ast.ObjectLiteral, *ast.ArrayLiteral,
			*ast.NewExpression, *ast.FunctionLiteral, *ast.ArrowFunctionLiteral:
		default:
			if !isString(argument) {
				op.doubles++
			}
		}
	}
}

func (r *reader) describeStore(store, target ast.Expression) (op *operation) {
	switch n := target.(type) {
	case *ast.DotExpression:
		op = r.add(formField, r.tree.Span(store))
		op.receiver = r.brief(n.Left)
	case *ast.PrivateDotExpression:
		op = r.add(formField, r.tree.Span(store))
		op.receiver = r.brief(n.Left)
	case *ast.BracketExpression:
		op = r.add(formElement, r.tree.Span(store))
		op.receiver, op.reset = r.brief(n.Left), r.findReset(n.Left)
	case *ast.Identifier:
		assignment, _ := store.(*ast.AssignExpression)
		switch {
		case !r.locals[n.Name.String()]:
			op = r.add(formCaptured, r.tree.Span(store))
		case assignment != nil && assignment.Operator == token.PLUS:
			op = r.add(formSum, r.tree.Span(store))
		default:
			return nil
		}
	default:
		return nil
	}
	op.name = nameOf(target)
	return op
}

var lengthReset = regexp.MustCompile(`([#\w$]+)\.length\s*=\s*0\b`)

// findResets returns where a script empties arrays by their length, by the array's last name.
func findResets(source string) map[string][]int {
	resets := map[string][]int{}
	for _, at := range lengthReset.FindAllStringSubmatchIndex(source, -1) {
		name := source[at[2]:at[3]]
		resets[name] = append(resets[name], at[0])
	}
	return resets
}

// findReset returns the statement that empties an array by its length: in the function
// if the array is one of its variables, and otherwise anywhere in the script.
func (r *reader) findReset(array ast.Expression) string {
	name, isOwn := nameOf(array), r.isOwn(array)
	if slices.ContainsFunc(r.resets[name], func(at int) bool { return !isOwn || r.syntax.Span.Contains(jsparse.Span{Start: at, End: at}) }) {
		return name + ".length = 0"
	}
	return ""
}

// isOwn reports whether an expression is a variable that the function's body declares.
func (r *reader) isOwn(expression ast.Expression) bool {
	variable, isVariable := expression.(*ast.Identifier)
	if !isVariable || r.syntax.Parameters == nil {
		return false
	}
	name := variable.Name.String()
	return r.declared[name] && !slices.ContainsFunc(r.syntax.Parameters.List, func(b *ast.Binding) bool { return nameOf(b.Target) == name })
}
