package compiler

import (
	"maps"
	"slices"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/file"
	"github.com/grafana/sobek/token"
)

// A validator finds the early errors that the parser lets through, but for those that the compiler
// meets anyway as it declares and resolves names. Its messages are V8's. On its way it undoes
// the disguises that got unfamiliar syntax past the parser.
type validator struct {
	*compiler
	context
	program *ast.Program
	module  bool
}

// A context is what the innermost function or class makes of the code within it.
type context struct {
	strict       bool
	generator    bool
	async        bool
	inFunction   bool
	inParameters bool
	// awaitReserved forbids await as a name; it reaches into arrow functions' parameters.
	awaitReserved bool
}

func (c *compiler) validate(program *ast.Program, g goal) {
	v := validator{compiler: c, program: program, module: g.module,
		context: context{strict: g.strict || g.module || hasUseStrict(program.Body), async: g.module}}
	program.HasTLA = false // the parser also counts an await in the body of a short arrow function
	v.statements(program.Body)
	if !g.module {
		v.refuseUsingIn(program.Body)
	}
	if slices.Contains(slices.Collect(maps.Values(c.disguises)), "import") {
		c.fail(1, "import() with options cannot have \"import(\" in a string among its arguments")
	}
}

func (v *validator) statements(list []ast.Statement) {
	for _, statement := range list {
		v.statement(statement)
	}
}

func (v *validator) statement(statement ast.Statement) {
	switch s := statement.(type) {
	case *ast.ExpressionStatement:
		v.expression(s.Expression)
	case *ast.BlockStatement:
		v.statements(s.List)
	case *ast.VariableStatement:
		v.bindings(s.List, token.VAR)
	case *ast.LexicalDeclaration:
		v.lexicalDeclaration(s)
	case *ast.FunctionDeclaration:
		v.functionDeclaration(s.Function)
	case *ast.ClassDeclaration:
		v.class(s.Class)
	case *ast.ReturnStatement:
		v.expression(s.Argument)
	case *ast.ThrowStatement:
		v.expression(s.Argument)
	case *ast.IfStatement:
		v.expression(s.Test)
		v.branchOfIf(s.Consequent)
		v.branchOfIf(s.Alternate)
	case *ast.WhileStatement:
		v.expression(s.Test)
		v.substatement(s.Body)
	case *ast.DoWhileStatement:
		v.substatement(s.Body)
		v.expression(s.Test)
	case *ast.WithStatement:
		v.expression(s.Object)
		v.substatement(s.Body)
	case *ast.ForStatement:
		v.forStatement(s)
	case *ast.ForInStatement:
		v.forEach(s.Into, s.Source, s.Body, false)
	case *ast.ForOfStatement:
		v.forOf(s)
	case *ast.SwitchStatement:
		v.switchStatement(s)
	case *ast.TryStatement:
		v.try(s)
	case *ast.LabelledStatement:
		v.labelled(s)
	case *ast.ImportDeclaration:
		v.importDeclaration(s)
	case *ast.ExportDeclaration:
		v.exportDeclaration(s)
	}
}

// substatement checks the body of a loop or the like, where no declaration may stand.
func (v *validator) substatement(statement ast.Statement) {
	if f, ok := declaration(statement).(*ast.FunctionDeclaration); ok {
		v.refuseFunction(f.Function, false)
	}
	v.statement(statement)
}

func (v *validator) branchOfIf(statement ast.Statement) {
	f, ok := statement.(*ast.FunctionDeclaration)
	if !ok {
		v.substatement(statement)
		return
	}
	v.refuseFunction(f.Function, true)
	v.statement(statement)
}

func (v *validator) labelled(s *ast.LabelledStatement) {
	v.reference(s.Label)
	if f, ok := s.Statement.(*ast.FunctionDeclaration); ok {
		v.refuseFunction(f.Function, true)
	}
	v.statement(s.Statement)
}

// refuseFunction fails on a function declaration outside a list of statements, unless Annex B allows it there.
func (v *validator) refuseFunction(f *ast.FunctionLiteral, allowedIfSloppy bool) {
	switch {
	case f.Async:
		v.fail(f.Function, "Async functions can only be declared at the top level or inside a block.")
	case v.strict:
		v.fail(f.Function, "In strict mode code, functions can only be declared at top level or inside a block.")
	case v.dialect.DisableAnnexB:
		v.fail(f.Function, "Without Annex B, functions can only be declared at top level or inside a block.")
	case !allowedIfSloppy:
		v.fail(f.Function, "In non-strict mode code, functions can only be declared at top level, inside a block, or as the body of an if statement.")
	case f.Generator:
		v.fail(f.Function, "Generators can only be declared at the top level or inside a block.")
	}
}

func (v *validator) lexicalDeclaration(s *ast.LexicalDeclaration) {
	for _, binding := range s.List {
		v.checkUsingTarget(s.Idx, binding.Target)
		if binding.Initializer == nil && s.Token == token.CONST {
			v.fail(binding.Target.Idx0(), "Missing initializer in %s declaration", v.keywordAt(s.Idx))
		}
	}
	v.bindings(s.List, s.Token)
}

func (v *validator) bindings(list []*ast.Binding, keyword token.Token) {
	for _, binding := range list {
		v.target(binding.Target, keyword)
		v.expression(binding.Initializer)
	}
}

func (v *validator) forStatement(s *ast.ForStatement) {
	switch init := s.Initializer.(type) {
	case *ast.ForLoopInitializerExpression:
		v.expression(init.Expression)
	case *ast.ForLoopInitializerVarDeclList:
		v.bindings(init.List, token.VAR)
	case *ast.ForLoopInitializerLexicalDecl:
		v.lexicalDeclaration(&init.LexicalDeclaration)
	}
	v.expression(s.Test)
	v.expression(s.Update)
	v.substatement(s.Body)
}

func (v *validator) forOf(s *ast.ForOfStatement) {
	if s.Await {
		v.noteAwait(s.For)
	}
	if into, ok := s.Into.(*ast.ForIntoExpression); ok && !s.Await {
		if id, ok := into.Expression.(*ast.Identifier); ok && v.tokenAt(id.Idx) == "async" && v.tokenAfter(id.Idx) == "of" {
			v.fail(id.Idx, "The left-hand side of a for-of loop may not be 'async'.")
		}
	}
	v.forEach(s.Into, s.Source, s.Body, true)
}

func (v *validator) forEach(into ast.ForInto, source ast.Expression, body ast.Statement, isOf bool) {
	switch into := into.(type) {
	case *ast.ForIntoVar:
		if into.Binding.Initializer != nil && v.strict {
			v.fail(into.Binding.Target.Idx0(), "for-in loop variable declaration may not have an initializer.")
		}
		v.bindings([]*ast.Binding{into.Binding}, token.VAR)
	case *ast.ForDeclaration:
		if v.usingAt(into.Idx) != notUsing && !isOf {
			v.fail(into.Idx, "Invalid 'using' in for-in loop")
		}
		v.checkUsingTarget(into.Idx, into.Target)
		v.target(into.Target, token.LET)
	case *ast.ForIntoExpression:
		v.target(into.Expression, token.ASSIGN)
	}
	v.expression(source)
	v.substatement(body)
}

func (v *validator) switchStatement(s *ast.SwitchStatement) {
	if s.RightBrace == 0 {
		v.fail(file.Idx(len(v.source)+1), "Unexpected end of input")
	}
	v.expression(s.Discriminant)
	for _, clause := range s.Body {
		v.expression(clause.Test)
		v.refuseUsingIn(clause.Consequent)
		v.statements(clause.Consequent)
	}
}

func (v *validator) try(s *ast.TryStatement) {
	v.statements(s.Body.List)
	if s.Catch != nil {
		if s.Catch.Parameter != nil {
			v.target(s.Catch.Parameter, token.VAR)
			v.refuseShadowing(namesOf(s.Catch.Parameter), s.Catch.Body.List, true)
		}
		v.statements(s.Catch.Body.List)
	}
	if s.Finally != nil {
		v.statements(s.Finally.List)
	}
}

func namesOf(targets ...ast.Expression) (ids []*ast.Identifier) {
	for _, target := range targets {
		boundNames(target, func(id *ast.Identifier) { ids = append(ids, id) })
	}
	return ids
}

func hasName(ids []*ast.Identifier, wanted name) bool {
	return slices.ContainsFunc(ids, func(id *ast.Identifier) bool { return id.Name == wanted })
}

// refuseShadowing fails if a body declares one of its parameters again, other than with var.
func (v *validator) refuseShadowing(parameters []*ast.Identifier, body []ast.Statement, functionsToo bool) {
	refuse := func(id *ast.Identifier) {
		if hasName(parameters, id.Name) {
			v.fail(id.Idx, "Identifier '%s' has already been declared", id.Name)
		}
	}
	for _, statement := range body {
		switch s := declaration(statement).(type) {
		case *ast.LexicalDeclaration:
			for _, binding := range s.List {
				boundNames(binding.Target, refuse)
			}
		case *ast.ClassDeclaration:
			refuse(s.Class.Name)
		case *ast.FunctionDeclaration:
			if functionsToo {
				refuse(s.Function.Name)
			}
		}
	}
}

func (v *validator) importDeclaration(s *ast.ImportDeclaration) {
	clause := s.ImportClause
	if clause == nil && s.FromClause == nil && v.tokenAfter(s.Idx) != "" && isQuote(v.tokenAfter(s.Idx)[0]) {
		return
	}
	if clause == nil || s.FromClause == nil {
		v.unexpected(v.indexAfter(s.Idx))
	}
	bind := func(local name) { v.target(&ast.Identifier{Name: local, Idx: s.Idx}, token.LET) }
	if id := clause.ImportedDefaultBinding; id != nil {
		if original, disguised := v.disguises[id.Idx]; disguised {
			id.Name = name(original)
		}
		bind(id.Name)
	}
	if clause.NameSpaceImport != nil {
		bind(clause.NameSpaceImport.ImportedBinding)
	}
	if clause.NamedImports != nil {
		for _, specifier := range clause.NamedImports.ImportsList {
			bind(aliasOr(specifier.Alias, specifier.IdentifierName))
		}
	}
}

func (v *validator) exportDeclaration(s *ast.ExportDeclaration) {
	switch d := declaration(s); {
	case s.HoistableDeclaration != nil && s.HoistableDeclaration.FunctionDeclaration.Function == nil,
		s.ExportFromClause != nil && s.FromClause == nil:
		v.unexpected(v.indexAfter(v.indexAfter(s.Idx)))
	case d != ast.Statement(s):
		v.refuseUsingIn([]ast.Statement{d})
		v.statement(d)
	case s.ClassDeclaration != nil:
		v.class(s.ClassDeclaration.Class)
	default:
		v.expression(s.AssignExpression)
	}
}
