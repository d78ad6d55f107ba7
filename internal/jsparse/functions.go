package jsparse

import (
	"strings"

	"github.com/grafana/sobek/ast"
)

// A Function is a function of a script, or its top level.
type Function struct {
	Name   string // as the code calls it; empty if it has none
	Owner  string // the class or object that it is a member of, if any
	Callee string // the name of the function that it is an argument of, if any

	Node       ast.Node // a *ast.FunctionLiteral or *ast.ArrowFunctionLiteral; nil for the top level
	Parameters *ast.ParameterList
	Body       []ast.Statement
	Result     ast.Expression // in place of Body, for an arrow without braces
	Parent     *Function

	Span        Span
	Async       bool
	Generator   bool
	Constructor bool

	Definition      Definition
	EntryOffset     int             // the offset that V8 reports for it
	OwnerIdentifier *ast.Identifier // the identifier that spells Owner, if any
}

// A Definition is the syntactic context in which a function is defined.
type Definition struct {
	Member       ast.Node        // its *ast.MethodDefinition, or the *ast.PropertyKeyed of a method or accessor
	Holder       ast.Node        // the class or object literal that has that member
	Scope        []ast.Statement // the statements among which it is declared
	InferredName string          // the name that the language gives it if it is anonymous
}

// A sourceName is a name, and the identifier that spells it if one does.
type sourceName struct {
	text       string
	identifier *ast.Identifier
}

func newSourceName(identifier *ast.Identifier) sourceName {
	return sourceName{identifier.Name.String(), identifier}
}

// A nameContext holds the names that the enclosing code gives to an expression.
type nameContext struct {
	name, owner sourceName
	Definition
}

// FullName is the function's name after its owner's, as in World.step.
func (f *Function) FullName() string {
	if f.Owner == "" || f.Name == "" {
		return f.Name
	}
	return f.Owner + "." + f.Name
}

func (t *Tree) findFunctions(body []ast.Statement) {
	top := &Function{Body: body, Span: Span{0, len(t.masked)}}
	t.Functions = []*Function{top}
	t.visitStatements(body, top)
}

func (t *Tree) visitStatements(list []ast.Statement, parent *Function) {
	for _, statement := range list {
		declared := statement
		if export, found := statement.(*ast.ExportDeclaration); found && export.HoistableDeclaration != nil {
			declared = export.HoistableDeclaration.FunctionDeclaration
		}
		if declaration, found := declared.(*ast.FunctionDeclaration); found {
			t.visit(declaration.Function, parent, nameContext{Scope: list})
		} else {
			t.visit(statement, parent, nameContext{})
		}
	}
}

func (t *Tree) visit(node ast.Node, parent *Function, context nameContext) {
	switch n := node.(type) {
	case *ast.FunctionLiteral:
		t.visitFunction(&Function{Node: n, Parameters: n.ParameterList, Async: n.Async, Generator: n.Generator}, n.Body, parent, context)
	case *ast.ArrowFunctionLiteral:
		t.visitFunction(&Function{Node: n, Parameters: n.ParameterList, Async: n.Async}, n.Body, parent, context)
	case *ast.FunctionDeclaration:
		t.visit(n.Function, parent, nameContext{Scope: []ast.Statement{n}})
	case *ast.BlockStatement:
		t.visitStatements(n.List, parent)
	case *ast.ClassLiteral:
		t.visitClass(n, parent, context)
	case *ast.ObjectLiteral:
		for _, property := range n.Value {
			t.visitProperty(property, n, parent, context.name)
		}
	case *ast.Binding:
		t.visit(n.Target, parent, nameContext{})
		if n.Initializer != nil {
			t.visit(n.Initializer, parent, inferNameContext(n.Target))
		}
	case *ast.AssignExpression:
		t.visit(n.Left, parent, nameContext{})
		t.visit(n.Right, parent, inferNameContext(n.Left))
	case *ast.CallExpression:
		t.visit(n.Callee, parent, nameContext{})
		for _, argument := range n.ArgumentList {
			// esbuild and tsx wrap a function in this helper to keep its name.
			if inferNameContext(n.Callee).name.text != "__name" {
				context = nameContext{}
			}
			first := len(t.Functions)
			if t.visit(argument, parent, context); len(t.Functions) > first && t.Functions[first].Node == argument {
				t.Functions[first].Callee = inferNameContext(n.Callee).name.text
			}
		}
	default:
		for child := range Children(node) {
			t.visit(child, parent, nameContext{})
		}
	}
}

// inferNameContext returns the name that assigning to target gives. World.prototype
// counts as World, and exports as no owner at all.
func inferNameContext(target ast.Expression) nameContext {
	switch n := target.(type) {
	case *ast.Identifier:
		return nameContext{name: newSourceName(n), InferredName: n.Name.String()}
	case *ast.DotExpression:
		owner := inferNameContext(n.Left)
		switch name := (sourceName{text: n.Identifier.Name.String()}); {
		case name.text == "prototype":
			return nameContext{name: owner.name}
		case name.text == "exports":
			return nameContext{}
		case owner.name.text == "exports":
			return nameContext{name: name}
		default:
			return nameContext{name: name, owner: owner.name}
		}
	}
	return nameContext{}
}

// KeyName returns the name of a property key, or "" if it is computed from an expression.
func KeyName(key ast.Expression, computed bool) string {
	switch n := key.(type) {
	case *ast.StringLiteral:
		return n.Value.String()
	case *ast.PrivateIdentifier:
		return "#" + strings.TrimPrefix(n.Name.String(), "#")
	case *ast.Identifier:
		if !computed {
			return n.Name.String()
		}
	}
	return ""
}

func (t *Tree) visitProperty(property ast.Property, object *ast.ObjectLiteral, parent *Function, owner sourceName) {
	keyed, found := property.(*ast.PropertyKeyed)
	if !found {
		t.visit(property, parent, nameContext{})
		return
	}
	name := KeyName(keyed.Key, keyed.Computed)
	context := nameContext{name: sourceName{text: name}, owner: owner, InferredName: name}
	if keyed.Kind != ast.PropertyKindValue {
		context.Member, context.Holder = keyed, object
	}
	t.visit(keyed.Key, parent, nameContext{})
	t.visit(keyed.Value, parent, context)
}

func (t *Tree) visitClass(class *ast.ClassLiteral, parent *Function, context nameContext) {
	owner := context.name
	if class.Name != nil && (owner.text == "" || !strings.HasPrefix(class.Name.Name.String(), "_")) {
		owner = newSourceName(class.Name)
	}
	if class.SuperClass != nil {
		t.visit(class.SuperClass, parent, nameContext{})
	}
	for _, element := range class.Body {
		switch member := element.(type) {
		case *ast.MethodDefinition:
			t.visit(member.Body, parent, nameContext{sourceName{text: KeyName(member.Key, member.Computed)}, owner, Definition{Member: member, Holder: class}})
		case *ast.FieldDefinition:
			if name := KeyName(member.Key, member.Computed); member.Initializer != nil {
				t.visit(member.Initializer, parent, nameContext{sourceName{text: name}, owner, Definition{InferredName: name}})
			}
		default:
			t.visit(element, parent, nameContext{})
		}
	}
}

func (t *Tree) visitFunction(f *Function, body ast.ConciseBody, parent *Function, context nameContext) {
	f.Name, f.Owner, f.OwnerIdentifier, f.Definition, f.Parent = context.name.text, context.owner.text, context.owner.identifier, context.Definition, parent
	f.Span = Span{t.Offset(f.Node.Idx0()), t.Offset(f.Node.Idx1())}
	f.EntryOffset = f.Span.Start
	if literal, found := f.Node.(*ast.FunctionLiteral); found {
		f.EntryOffset = t.Offset(literal.ParameterList.Opening)
		if f.Name == "" && literal.Name != nil {
			f.Name = literal.Name.Name.String()
		}
	}
	if _, inClass := f.Definition.Holder.(*ast.ClassLiteral); inClass && f.Name == "constructor" {
		f.Name, f.Owner, f.Constructor = f.Owner, "", true
	}
	t.Functions = append(t.Functions, f)
	t.visit(f.Parameters, f, nameContext{})
	if block, found := body.(*ast.BlockStatement); found {
		f.Body = block.List
	} else {
		f.Result = body.(*ast.ExpressionBody).Expression
	}
	t.visit(body, f, nameContext{})
}

// BodySpan returns the extent of a function's body: inside its braces, or all
// that follows the arrow.
func (t *Tree) BodySpan(f *Function) Span {
	switch {
	case f.Node == nil:
		return f.Span
	case f.Result != nil:
		start := t.start(f.Result)
		for at, c := t.PreviousToken(start); c == '('; at, c = t.PreviousToken(at) {
			start = at
		}
		return Span{start, f.Span.End}
	}
	var block ast.Node
	for child := range Children(f.Node) {
		block = child
	}
	return Span{t.Offset(block.Idx0()) + 1, f.Span.End - 1}
}
