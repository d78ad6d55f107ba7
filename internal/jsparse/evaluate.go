package jsparse

import (
	"cmp"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"
)

// An evaluator interprets a module's top level abstractly. It tracks only which
// properties objects have, takes both branches of every condition, and runs a loop's
// body once, or once for each known key. It therefore follows the export helpers of
// compilers and UMD wrappers by what they do, even when they are minified.
type evaluator struct {
	module *module

	callDepth      int
	remainingSteps int // for the outermost call of a named function
}

func (m *module) evaluate(body []ast.Statement) {
	exports := &value{isExports: true}
	m.commonJS.isExports = true
	m.commonJS.setProperty("exports", exports)
	top := newScope(nil, true)
	top.variables = map[string]*value{"module": m.commonJS, "exports": exports, "this": exports}
	e := evaluator{module: m}
	e.executeList(body, top)
}

func (e *evaluator) executeList(list []ast.Statement, s *scope) {
	for _, statement := range list {
		switch n := statement.(type) {
		case *ast.ImportDeclaration:
			e.bindImports(n, s)
		case *ast.FunctionDeclaration:
			e.declareFunction(n.Function, s)
		case *ast.ExportDeclaration:
			if n.HoistableDeclaration != nil {
				e.declareFunction(n.HoistableDeclaration.FunctionDeclaration.Function, s)
			}
		}
	}
	for _, statement := range list {
		e.execute(statement, s)
	}
}

func (e *evaluator) declareFunction(function *ast.FunctionLiteral, s *scope) {
	if function != nil && function.Name != nil {
		s.variables[function.Name.Name.String()] = e.evaluate(function, s)
	}
}

func (e *evaluator) execute(node ast.Node, s *scope) {
	switch n := node.(type) {
	case nil, *ast.FunctionDeclaration, *ast.ImportDeclaration:
	case *ast.ExportDeclaration:
		e.executeExport(n, s)
	case *ast.BlockStatement:
		if n != nil {
			e.executeList(n.List, newScope(s, false))
		}
	case *ast.VariableStatement:
		e.declareVariables(n.List, s, s.findFunctionScope())
	case *ast.ForLoopInitializerVarDeclList:
		e.declareVariables(n.List, s, s.findFunctionScope())
	case *ast.LexicalDeclaration:
		e.declareVariables(n.List, s, s)
	case *ast.ClassDeclaration:
		if class := e.evaluate(n.Class, s); n.Class.Name != nil {
			s.variables[n.Class.Name.Name.String()] = class
		}
	case *ast.ExpressionStatement:
		e.evaluate(n.Expression, s)
	case *ast.ReturnStatement:
		e.addResult(n.Argument, s)
	case *ast.ExpressionBody:
		e.addResult(n.Expression, s)
	case *ast.ForInStatement:
		e.executeLoop(n.Into, e.evaluate(n.Source, s), n.Body, s)
	case *ast.ForOfStatement:
		e.executeLoop(n.Into, e.evaluate(n.Source, s).keysOf, n.Body, s)
	case ast.Expression:
		e.evaluate(n, s)
	default:
		inner := newScope(s, false)
		for child := range Children(node) {
			e.execute(child, inner)
		}
	}
}

func (e *evaluator) addResult(expression ast.Expression, s *scope) {
	if expression != nil {
		result, function := e.evaluate(expression, s), s.findFunctionScope()
		function.result = mergeValues(function.result, result)
	}
}

// declareVariables evaluates initializers in s, declares in owner, and returns the names.
func (e *evaluator) declareVariables(list []*ast.Binding, s, owner *scope) (names []string) {
	for _, binding := range list {
		initial := e.evaluate(binding.Initializer, s)
		e.bindPattern(binding.Target, initial, func(name string, bound *value) {
			names = append(names, name)
			if binding.Initializer != nil || owner.variables[name] == nil {
				owner.variables[name] = bound
			}
		})
	}
	return names
}

// bindPattern calls bind for each variable of a binding target.
func (e *evaluator) bindPattern(target ast.Node, source *value, bind func(name string, bound *value)) {
	switch n := target.(type) {
	case *ast.Identifier:
		bind(n.Name.String(), source)
	case *ast.AssignExpression:
		e.bindPattern(n.Left, source, bind)
	case *ast.PropertyShort:
		bind(n.Name.Name.String(), source.getProperty(n.Name.Name.String()))
	case *ast.PropertyKeyed:
		e.bindPattern(n.Value, source.getProperty(KeyName(n.Key, n.Computed)), bind)
	case *ast.ObjectPattern:
		for _, property := range n.Properties {
			e.bindPattern(property, source, bind)
		}
		e.bindPattern(n.Rest, newUnknown(), bind)
	case *ast.ArrayPattern, *ast.ForIntoVar, *ast.ForDeclaration, *ast.ForIntoExpression, *ast.Binding:
		for child := range Children(n) {
			e.bindPattern(child, source, bind)
		}
	}
}

// executeLoop runs body for each key of object, which is nil for any other iterable.
func (e *evaluator) executeLoop(into ast.ForInto, object *value, body ast.Statement, s *scope) {
	e.forEachKey(object, func(key *value) {
		inner := newScope(s, false)
		e.bindPattern(into, key, func(name string, bound *value) { inner.variables[name] = bound })
		e.execute(body, inner)
	})
}

func (e *evaluator) forEachKey(object *value, visit func(key *value)) {
	keys, isDynamic := []string(nil), true
	if object != nil {
		keys, isDynamic = object.listKeys()
	}
	e.enterBoundedRegion(func() {
		for _, key := range keys {
			if isDynamic = isDynamic || e.remainingSteps <= 0; e.remainingSteps > 0 {
				visit(newString(key))
			}
		}
		if isDynamic {
			visit(newUnknown())
		}
	})
}

func (e *evaluator) bindImports(n *ast.ImportDeclaration, s *scope) {
	if n.ImportClause == nil || n.FromClause == nil {
		return
	}
	namespace := e.module.importModule(n.FromClause.ModuleSpecifier.String(), api.ResolveJSImportStatement)
	if binding := n.ImportClause.ImportedDefaultBinding; binding != nil {
		s.variables[binding.Name.String()] = namespace.getProperty("default")
	}
	if binding := n.ImportClause.NameSpaceImport; binding != nil {
		s.variables[binding.ImportedBinding.String()] = namespace
	}
	if named := n.ImportClause.NamedImports; named != nil {
		for _, specifier := range named.ImportsList {
			s.variables[cmp.Or(specifier.Alias, specifier.IdentifierName).String()] = namespace.getProperty(specifier.IdentifierName.String())
		}
	}
}

func (e *evaluator) executeExport(n *ast.ExportDeclaration, s *scope) {
	e.module.isESModule = true
	namespace := e.module.namespace
	// An exported binding is live, and may be declared further down.
	exportVariable := func(exported, local string) {
		namespace.setProperty(exported, newLazy(func() *value { return s.getVariable(local) }))
	}
	exportDeclaration := func(name *ast.Identifier, literal ast.Expression) {
		switch {
		case name == nil:
			namespace.setProperty("default", e.evaluate(literal, s))
		case n.IsDefault:
			exportVariable("default", name.Name.String())
		default:
			exportVariable(name.Name.String(), name.Name.String())
		}
	}
	var declarations []*ast.Binding
	switch {
	case n.FromClause != nil:
		clause := cmp.Or(n.ExportFromClause, &ast.ExportFromClause{NamedExports: n.NamedExports})
		e.executeReexport(clause, e.module.importModule(n.FromClause.ModuleSpecifier.String(), api.ResolveJSImportStatement))
	case n.NamedExports != nil:
		for _, specifier := range n.NamedExports.ExportsList {
			exportVariable(cmp.Or(specifier.Alias, specifier.IdentifierName).String(), specifier.IdentifierName.String())
		}
	case n.Variable != nil:
		declarations = n.Variable.List
	case n.LexicalDeclaration != nil:
		declarations = n.LexicalDeclaration.List
	case n.HoistableDeclaration != nil:
		function := n.HoistableDeclaration.FunctionDeclaration.Function
		exportDeclaration(function.Name, function)
	case n.ClassDeclaration != nil:
		e.execute(n.ClassDeclaration, s)
		exportDeclaration(n.ClassDeclaration.Class.Name, n.ClassDeclaration.Class)
	case n.AssignExpression != nil:
		namespace.setProperty("default", e.evaluate(n.AssignExpression, s))
	}
	for _, name := range e.declareVariables(declarations, s, s) {
		exportVariable(name, name)
	}
}

func (e *evaluator) executeReexport(clause *ast.ExportFromClause, imported *value) {
	namespace := e.module.namespace
	switch {
	case clause.NamedExports != nil:
		for _, specifier := range clause.NamedExports.ExportsList {
			namespace.setProperty(cmp.Or(specifier.Alias, specifier.IdentifierName).String(), imported.getProperty(specifier.IdentifierName.String()))
		}
	case clause.Alias != "":
		namespace.setProperty(clause.Alias.String(), imported)
	default:
		namespace.inherit(&value{bases: []*value{imported}, omitsDefault: true})
	}
}

func (e *evaluator) evaluate(expression ast.Expression, s *scope) *value {
	e.remainingSteps--
	switch n := expression.(type) {
	case nil, *ast.NumberLiteral, *ast.BooleanLiteral, *ast.NullLiteral, *ast.RegExpLiteral:
		return newObject()
	case *ast.StringLiteral:
		return newString(n.Value.String())
	case *ast.Identifier:
		return s.getVariable(n.Name.String())
	case *ast.ThisExpression:
		return s.getVariable("this")
	case *ast.FunctionLiteral:
		return &value{closure: &closure{parameters: n.ParameterList, body: n.Body, scope: s}, instance: newObject()}
	case *ast.ArrowFunctionLiteral:
		return &value{closure: &closure{parameters: n.ParameterList, body: n.Body, scope: s, isArrow: true}}
	case *ast.ClassLiteral:
		return e.evaluateClass(n, s)
	case *ast.ObjectLiteral:
		return e.evaluateObject(n, s)
	case *ast.DotExpression:
		return e.evaluate(n.Left, s).getProperty(n.Identifier.Name.String())
	case *ast.BracketExpression:
		if object, key := e.evaluate(n.Left, s), e.evaluate(n.Member, s); key.text != nil {
			return object.getProperty(*key.text)
		}
		return newUnknown()
	case *ast.AssignExpression:
		return e.evaluateAssignment(n, s)
	case *ast.CallExpression:
		return e.evaluateCall(n, s)
	case *ast.NewExpression:
		return e.constructInstance(e.evaluate(n.Callee, s), e.evaluateList(n.ArgumentList, s))
	case *ast.AwaitExpression:
		return e.evaluate(n.Argument, s)
	case *ast.SequenceExpression:
		return e.evaluateList(n.Sequence, s)[len(n.Sequence)-1]
	case *ast.ConditionalExpression:
		e.evaluate(n.Test, s)
		return mergeValues(e.evaluate(n.Consequent, s), e.evaluate(n.Alternate, s))
	case *ast.BinaryExpression:
		left, right := e.evaluate(n.Left, s), e.evaluate(n.Right, s)
		switch n.Operator {
		case token.LOGICAL_AND:
			return right
		case token.LOGICAL_OR, token.COALESCE:
			return mergeValues(left, right)
		}
		return newUnknown()
	}
	for child := range Children(expression) {
		e.execute(child, s)
	}
	switch expression.(type) {
	case *ast.ArrayLiteral, *ast.UnaryExpression:
		return newObject()
	}
	return newUnknown()
}

func (e *evaluator) evaluateList(list []ast.Expression, s *scope) []*value {
	values := make([]*value, len(list))
	for i, expression := range list {
		values[i] = e.evaluate(expression, s)
	}
	return values
}

func (e *evaluator) evaluateKey(key ast.Expression, isComputed bool, s *scope) *value {
	if isComputed {
		return e.evaluate(key, s)
	}
	return newString(KeyName(key, false))
}

// defineProperty sets a property whose key may be unknown.
func defineProperty(object, key, property *value) {
	switch {
	case object.isLazy():
		// Loading a file for every assignment to an import would be slow, so the assignment is applied on demand.
		previous := *object
		*object = *newLazy(func() *value {
			defineProperty(previous.resolve(), key, property)
			return previous.resolve()
		})
	case key.text != nil:
		if *key.text != "" && (*key.text)[0] != '#' {
			object.setProperty(*key.text, property)
		}
	case !isSymbol(key):
		object.isDynamic = true
	}
}

func (e *evaluator) evaluateObject(n *ast.ObjectLiteral, s *scope) *value {
	object := newObject()
	for _, property := range n.Value {
		switch p := property.(type) {
		case *ast.PropertyShort:
			object.setProperty(p.Name.Name.String(), s.getVariable(p.Name.Name.String()))
		case *ast.PropertyKeyed:
			defineProperty(object, e.evaluateKey(p.Key, p.Computed, s), e.evaluate(p.Value, s))
		case *ast.SpreadElement:
			object.inherit(e.evaluate(p.Expression, s))
		}
	}
	return object
}

func (e *evaluator) evaluateClass(n *ast.ClassLiteral, s *scope) *value {
	class := &value{instance: newObject()}
	if n.SuperClass != nil {
		base := e.evaluate(n.SuperClass, s)
		class.inherit(base)
		class.instance.inherit(newLazy(func() *value { return e.constructInstance(base, nil) }))
	}
	holders := map[bool]*value{true: class, false: class.instance}
	for _, element := range n.Body {
		switch member := element.(type) {
		case *ast.MethodDefinition:
			if !member.Static && KeyName(member.Key, member.Computed) == "constructor" {
				class.closure = e.evaluate(member.Body, s).closure
			} else {
				defineProperty(holders[member.Static], e.evaluateKey(member.Key, member.Computed, s), newObject())
			}
		case *ast.FieldDefinition:
			defineProperty(holders[member.Static], e.evaluateKey(member.Key, member.Computed, s), newUnknown())
		case *ast.ClassStaticBlock:
			inner := newScope(s, true)
			inner.variables["this"] = class
			e.execute(member.Block, inner)
		}
	}
	return class
}

func (e *evaluator) evaluateAssignment(n *ast.AssignExpression, s *scope) *value {
	var object, key *value
	switch target := n.Left.(type) {
	case *ast.DotExpression:
		object, key = e.evaluate(target.Left, s), newString(target.Identifier.Name.String())
	case *ast.BracketExpression:
		object, key = e.evaluate(target.Left, s), e.evaluate(target.Member, s)
	}
	assigned := e.evaluate(n.Right, s)
	switch {
	case object == nil:
		if _, isVariable := n.Left.(*ast.Identifier); isVariable && n.Operator == token.PLUS {
			assigned = newUnknown()
		}
		e.bindPattern(n.Left, assigned, func(name string, bound *value) { s.findOwner(name).variables[name] = bound })
	case object == e.module.commonJS && key.text != nil && *key.text == "exports":
		e.replaceExports(assigned, s)
	case object.instance != nil && key.text != nil && *key.text == "prototype":
		object.instance = assigned
	default:
		defineProperty(object, key, assigned)
	}
	return assigned
}

// replaceExports evaluates module.exports = assigned. Outside the top level the
// assignment may be conditional, so the earlier exports remain possible.
func (e *evaluator) replaceExports(assigned *value, s *scope) {
	exports := &value{isExports: true}
	if s.parent != nil {
		exports.inherit(e.module.commonJS.getProperty("exports"))
	}
	exports.inherit(assigned)
	e.module.commonJS.setProperty("exports", exports)
}
