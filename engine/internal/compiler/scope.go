package compiler

import (
	"slices"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"

	"gcprof/engine/internal/bytecode"
)

type variableKind uint8

const (
	kindVar       variableKind = iota // starts as undefined
	kindParameter                     // this kind and those below start uninitialized
	kindCatch
	kindLet
	kindConst
	kindOwnName // of a function expression: assignments fail, silently in sloppy code
	kindImport
)

// Names of implicit variables, which no identifier can spell.
const (
	thisName      name = "this"
	newTargetName name = "new.target"
	calleeName    name = "%callee"
	ownNameName   name = "%name"
	homeName      name = "%home"
)

type variable struct {
	name  name
	kind  variableKind
	scope *scope
	// slot is a local, or an index in the scope if captured, or an import's index.
	slot int32
	// home is the local where a parameter or this arrives, or -1.
	home     int32
	captured bool
	assigned bool // on every path to the instruction being resolved
	// readEarly is set when a use may come before the first assignment.
	readEarly bool
	// exposed is set by any use but a peek, and reassigned by any assignment.
	exposed, reassigned bool
	private             *privateName
}

func (v *variable) isLexical() bool { return v.kind == kindLet || v.kind == kindConst }

type scope struct {
	parent    *scope
	fn        *function
	byName    map[name]*variable
	variables []*variable
	holdsVars bool
	global    bool // its variables are properties of the global environment
	// object is searched after the variables: that of a with statement, or a sloppy eval's variables.
	object *variable
	with   bool
	// seenByEval forces every variable into the heap, where eval code can reach it.
	seenByEval bool

	size, holes int32 // of the heap's record; size is 0 if none is needed
	slot        int32 // the local that holds the record
	firstLocal  int32
}

// An evalSite is what Eval needs to know about the place of a direct eval.
type evalSite struct {
	scope  *scope
	strict bool
}

func (s *scope) isGlobal() bool { return s == nil || s.global }

// varScope returns the scope that var declarations go to; nil is the global one.
func (s *scope) varScope() *scope {
	for s != nil && !s.holdsVars {
		s = s.parent
	}
	return s
}

// declare returns the scope's variable of that name, adding it if need be.
func (s *scope) declare(id name, kind variableKind) *variable {
	if v := s.byName[id]; v != nil {
		return v
	}
	if s.byName == nil {
		s.byName = map[name]*variable{}
	}
	v := s.hidden(id, kind)
	s.byName[id] = v
	return v
}

// hidden adds a variable that no name finds.
func (s *scope) hidden(id name, kind variableKind) *variable {
	v := &variable{name: id, kind: kind, scope: s, home: -1}
	s.variables = append(s.variables, v)
	return v
}

func (c *compiler) scopeIndex(s *scope) int32 {
	if n := len(c.fn.scopes); n == 0 || c.fn.scopes[n-1] != s {
		c.fn.scopes = append(c.fn.scopes, s)
	}
	return int32(len(c.fn.scopes) - 1)
}

func (c *compiler) enterScope() *scope {
	c.scope = &scope{parent: c.scope, fn: c.fn}
	c.emit(opEnterScope, c.scopeIndex(c.scope))
	return c.scope
}

func (c *compiler) exitScope() {
	c.emit(opExitScope, c.scopeIndex(c.scope))
	c.scope = c.scope.parent
}

// A reference is one use of a variable.
type reference struct {
	name     name
	scope    *scope    // where the search starts
	variable *variable // nil for a global
	objects  []*scope  // whose objects are searched first
	checked  bool      // the variable may be uninitialized here
	strict   bool
}

func (c *compiler) emitReference(op bytecode.Op, ref reference, b int32) {
	ref.strict = c.fn.strict
	c.fn.references = append(c.fn.references, ref)
	c.emit(op, int32(len(c.fn.references)-1), b)
}

func (c *compiler) emitNamed(op bytecode.Op, id name, b int32) {
	c.emitReference(op, reference{name: id, scope: c.scope}, b)
}

func (c *compiler) emitVariable(op bytecode.Op, v *variable) {
	c.emitReference(op, reference{name: v.name, scope: c.scope, variable: v}, 0)
}

// boundNames calls visit for each identifier that a binding target declares.
func boundNames(target ast.Expression, visit func(*ast.Identifier)) {
	switch target := target.(type) {
	case *ast.Identifier:
		visit(target)
	case *ast.AssignExpression:
		boundNames(target.Left, visit)
	case *ast.PropertyShort:
		visit(&target.Name)
	case *ast.PropertyKeyed:
		boundNames(target.Value, visit)
	case *ast.ArrayPattern:
		for _, element := range target.Elements {
			boundNames(element, visit)
		}
		boundNames(target.Rest, visit)
	case *ast.ObjectPattern:
		for _, property := range target.Properties {
			boundNames(property, visit)
		}
		boundNames(target.Rest, visit)
	}
}

func (c *compiler) declareTarget(target ast.Expression, kind variableKind) {
	boundNames(target, func(id *ast.Identifier) { c.declareLexical(id, kind) })
}

func (c *compiler) declareLexical(id *ast.Identifier, kind variableKind) {
	if c.scope.byName[id.Name] != nil {
		c.fail(id.Idx, "Identifier '%s' has already been declared", id.Name)
	}
	c.scope.declare(id.Name, kind)
	if c.scope.global {
		globals := c.fn.out.Globals
		if kind == kindConst {
			globals.Consts = append(globals.Consts, id.Name)
		} else {
			globals.Lets = append(globals.Lets, id.Name)
		}
	}
}

func (c *compiler) declareVars(list []*ast.VariableDeclaration) {
	for _, declaration := range list {
		for _, binding := range declaration.List {
			boundNames(binding.Target, func(id *ast.Identifier) {
				c.declareVar(id)
				if globals := c.fn.out.Globals; globals != nil {
					globals.Vars = append(globals.Vars, id.Name)
				}
			})
		}
	}
}

// declareVar declares a var or a top-level function, which a sloppy eval leaves to its caller.
func (c *compiler) declareVar(id *ast.Identifier) {
	c.checkVar(id)
	c.addVar(id.Name)
}

// checkVar fails if a var declared here would pass a lexical declaration of its name on its way up.
func (c *compiler) checkVar(id *ast.Identifier) {
	if c.hasLexical(c.scope, id.Name) {
		c.fail(id.Idx, "Identifier '%s' has already been declared", id.Name)
	}
}

func (c *compiler) addVar(id name) {
	switch target := c.scope.varScope(); {
	case target != nil && target.fn == c.fn:
		target.declare(id, kindVar)
	case !target.isGlobal() && target.byName[id] == nil && !slices.Contains(c.fn.evalVariables, id):
		c.fn.evalVariables = append(c.fn.evalVariables, id)
	}
}

// hasLexical reports whether a var of that name, declared in s, would clash on its way up.
func (c *compiler) hasLexical(s *scope, id name) bool {
	for ; s != nil; s = s.parent {
		if v := s.byName[id]; v != nil && v.isLexical() {
			return true
		}
		if s.holdsVars {
			// An eval among the parameters declares its variables outside them.
			inParameters := s.fn != c.fn && s == s.fn.scope && s.fn.hasParameterScope()
			return inParameters && s.byName[id] != nil
		}
	}
	return false
}

func (fn *function) hasParameterScope() bool {
	return !fn.simpleParameters && !fn.out.Is(bytecode.TopLevel)
}

// declaration returns what a statement declares, looking through labels and export.
func declaration(statement ast.Statement) ast.Statement {
	switch s := statement.(type) {
	case *ast.LabelledStatement:
		return declaration(s.Statement)
	case *ast.ExportDeclaration:
		switch {
		case s.Variable != nil:
			return s.Variable
		case s.LexicalDeclaration != nil:
			return s.LexicalDeclaration
		case s.HoistableDeclaration != nil:
			return s.HoistableDeclaration.FunctionDeclaration
		case s.ClassDeclaration != nil && s.ClassDeclaration.Class.Name != nil:
			return s.ClassDeclaration
		}
	}
	return statement
}

func lexicalKind(keyword token.Token) variableKind {
	if keyword == token.CONST {
		return kindConst
	}
	return kindLet
}

// declareLexicals declares what the statements declare directly. At the top of
// a function or script, function declarations are like var.
func (c *compiler) declareLexicals(list []ast.Statement, top bool) {
	var functions map[name]bool
	for _, statement := range list {
		switch s := declaration(statement).(type) {
		case *ast.LexicalDeclaration:
			for _, binding := range s.List {
				c.declareTarget(binding.Target, lexicalKind(s.Token))
			}
		case *ast.ClassDeclaration:
			c.declareLexical(s.Class.Name, kindLet)
		case *ast.FunctionDeclaration:
			id := s.Function.Name
			if top {
				c.declareVar(id)
				if globals := c.fn.out.Globals; globals != nil {
					globals.Functions = append(globals.Functions, id.Name)
				}
				continue
			}
			sloppy := !c.fn.strict && !s.Function.Async && !s.Function.Generator
			if !sloppy || !functions[id.Name] {
				c.declareLexical(id, kindLet)
			}
			if sloppy && !c.dialect.DisableAnnexB {
				if functions == nil {
					functions = map[name]bool{}
				}
				functions[id.Name] = true
				c.declareBlockFunction(s.Function)
			}
		}
	}
}

// declareBlockFunction gives a sloppy function in a block a var too, if one would be legal (Annex B.3.2).
func (c *compiler) declareBlockFunction(literal *ast.FunctionLiteral) {
	id, fn := literal.Name.Name, c.fn
	if v := fn.scope.byName[id]; v != nil && v.kind == kindParameter || c.hasLexical(c.scope.parent, id) {
		return
	}
	c.addVar(id)
	if globals := fn.out.Globals; globals != nil {
		globals.BlockFunctions = append(globals.BlockFunctions, id)
	}
	if fn.blockFunctions == nil {
		fn.blockFunctions = map[*ast.FunctionLiteral]bool{}
	}
	fn.blockFunctions[literal] = true
}

// hoistFunctions creates the functions that the statements declare.
func (c *compiler) hoistFunctions(list []ast.Statement, top bool) {
	for _, statement := range list {
		s, ok := declaration(statement).(*ast.FunctionDeclaration)
		if !ok {
			continue
		}
		id := s.Function.Name.Name
		c.closure(c.describeFunction(s.Function, 0))
		switch {
		case top && c.fn.out.Globals != nil:
			c.emit(bytecode.DefineGlobalFunction, c.name(id))
		case top:
			c.setOuter(id)
		default:
			c.emitNamed(opInitVariable, id, 0)
		}
	}
}

// setOuter pops a function into the var of that name, whatever hides it here.
func (c *compiler) setOuter(id name) {
	c.emitNamed(opSetOuter, id, 0)
}

// noteDirectEval keeps every visible variable within reach of code that is not yet written.
func (c *compiler) noteDirectEval() int32 {
	if s := c.scope.varScope(); !c.fn.strict && !s.isGlobal() && s.object == nil {
		s.object = s.hidden("%variables", kindConst)
	}
	for s := c.scope; s != nil && !s.seenByEval; s = s.parent {
		s.seenByEval = true
	}
	if receiver := c.fn.receiver(); !receiver.out.Is(bytecode.TopLevel) {
		for _, id := range []name{thisName, newTargetName, calleeName, "arguments"} {
			receiver.implicit(id)
		}
	}
	for fn := c.fn; fn != nil; fn = fn.parent {
		if fn.ownName != "" {
			fn.scope.declare(ownNameName, kindOwnName)
		}
	}
	out := c.fn.out
	out.EvalScopes = append(out.EvalScopes, evalSite{c.scope, c.fn.strict})
	return int32(len(out.EvalScopes) - 1)
}

// implicit declares this, new.target, the callee or arguments on first use.
func (fn *function) implicit(id name) *variable {
	if v := fn.scope.byName[id]; v != nil {
		return v
	}
	v := fn.scope.declare(id, kindParameter)
	if id == thisName {
		v.home = bytecode.ThisSlot
	}
	if id == "arguments" {
		v.kind = kindVar
	}
	return v
}
