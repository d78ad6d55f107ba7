package compiler

import (
	"slices"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/file"

	"gcprof/engine/internal/bytecode"
)

// defaultName is the variable of an anonymous default export. The parser gives
// anonymous functions there the same name, which no identifier can spell.
const defaultName name = "default"

type moduleCompiler struct {
	*compiler
	out *bytecode.Module
	// exported holds the variable of each export that is not a re-export.
	exported map[name]*variable
}

// Module compiles an ECMAScript module.
func Module(text string) (module *bytecode.Module, err error) {
	defer catchSyntaxError(&err)
	c := &moduleCompiler{compiler: &compiler{source: text}, out: &bytecode.Module{}, exported: map[name]*variable{}}
	program := c.parse(goal{module: true})
	flags := bytecode.Strict
	if program.HasTLA {
		flags |= bytecode.Async
	}
	fn := c.beginTopLevel(nil, flags)
	fn.module = true
	c.emit(opEnterScope, c.scopeIndex(c.scope))
	c.beginReturns()
	c.declareVars(program.DeclarationList)
	c.declareLexicals(program.Body, false)
	c.declareEntries(program.Body)

	// Functions exist from the time of linking, so that a cycle of imports can call them.
	hoist := c.beginTopLevel(nil, bytecode.Strict)
	c.hoistFunctions(program.Body, false)
	c.endReturns()
	c.endFunction()

	c.statements(program.Body)
	c.endReturns()
	c.out.Body, c.out.Hoist = c.finish(fn), hoist.out
	c.out.ScopeSize, c.out.ScopeHoles = int(fn.scope.size), int(fn.scope.holes)
	for index := range c.out.Exports {
		if export := &c.out.Exports[index]; export.Import == nil {
			export.Index = int(c.exported[export.Name].slot)
		}
	}
	return c.out, nil
}

func (c *moduleCompiler) declareEntries(body []ast.Statement) {
	for _, statement := range body {
		switch s := statement.(type) {
		case *ast.ImportDeclaration:
			c.declareImports(s)
		case *ast.ExportDeclaration:
			if s.FromClause != nil {
				c.request(s.FromClause.ModuleSpecifier)
			}
		}
	}
	for _, statement := range body {
		if s, ok := statement.(*ast.ExportDeclaration); ok {
			c.declareExports(s)
		}
	}
}

func (c *moduleCompiler) request(specifier name) int {
	if !slices.Contains(c.out.Requests, specifier) {
		c.out.Requests = append(c.out.Requests, specifier)
	}
	return slices.Index(c.out.Requests, specifier)
}

func (c *moduleCompiler) declareImports(s *ast.ImportDeclaration) {
	clause := s.ImportClause
	if clause == nil {
		c.request(s.ModuleSpecifier)
		return
	}
	request := c.request(s.FromClause.ModuleSpecifier)
	declare := func(local name, entry bytecode.Import) {
		entry.Request, entry.Position = request, c.offset(s.Idx)
		c.declareLexical(&ast.Identifier{Name: local, Idx: s.Idx}, kindImport)
		c.scope.byName[local].slot = int32(len(c.out.Imports))
		c.out.Imports = append(c.out.Imports, entry)
	}
	if id := clause.ImportedDefaultBinding; id != nil {
		declare(id.Name, bytecode.Import{Name: defaultName})
	}
	if clause.NameSpaceImport != nil {
		declare(clause.NameSpaceImport.ImportedBinding, bytecode.Import{Namespace: true})
	}
	if clause.NamedImports != nil {
		for _, specifier := range clause.NamedImports.ImportsList {
			declare(aliasOr(specifier.Alias, specifier.IdentifierName), bytecode.Import{Name: specifier.IdentifierName})
		}
	}
}

func aliasOr(alias, original name) name {
	if alias != "" {
		return alias
	}
	return original
}

func (c *moduleCompiler) declareExports(s *ast.ExportDeclaration) {
	if s.FromClause != nil {
		c.declareReexports(s)
		return
	}
	if s.NamedExports != nil {
		for _, specifier := range s.NamedExports.ExportsList {
			c.exportVariable(s.Idx, aliasOr(specifier.Alias, specifier.IdentifierName), specifier.IdentifierName)
		}
		return
	}
	export := func(id *ast.Identifier) {
		if s.IsDefault {
			c.exportVariable(s.Idx, defaultName, id.Name)
		} else {
			c.exportVariable(s.Idx, id.Name, id.Name)
		}
	}
	var bindings []*ast.Binding
	switch d := declaration(s).(type) {
	case *ast.VariableStatement:
		bindings = d.List
	case *ast.LexicalDeclaration:
		bindings = d.List
	case *ast.FunctionDeclaration:
		export(d.Function.Name)
	case *ast.ClassDeclaration:
		export(d.Class.Name)
	default:
		c.scope.declare(defaultName, kindConst)
		c.exportVariable(s.Idx, defaultName, defaultName)
	}
	for _, binding := range bindings {
		boundNames(binding.Target, export)
	}
}

func (c *moduleCompiler) declareReexports(s *ast.ExportDeclaration) {
	request, position := c.request(s.FromClause.ModuleSpecifier), c.offset(s.Idx)
	switch {
	case s.NamedExports != nil:
		for _, specifier := range s.NamedExports.ExportsList {
			entry := &bytecode.Import{Request: request, Name: specifier.IdentifierName, Position: position}
			c.addExport(s.Idx, aliasOr(specifier.Alias, specifier.IdentifierName), entry, nil)
		}
	case s.ExportFromClause.Alias != "":
		c.addExport(s.Idx, s.ExportFromClause.Alias, &bytecode.Import{Request: request, Namespace: true, Position: position}, nil)
	default:
		c.out.Stars = append(c.out.Stars, request)
	}
}

func (c *moduleCompiler) exportVariable(idx file.Idx, exported, local name) {
	switch v := c.scope.byName[local]; {
	case v == nil:
		c.fail(idx, "Export '%s' is not defined in module", local)
	case v.kind == kindImport:
		entry := c.out.Imports[v.slot]
		c.addExport(idx, exported, &entry, nil)
	default:
		v.captured = true
		c.addExport(idx, exported, nil, v)
	}
}

func (c *moduleCompiler) addExport(idx file.Idx, exported name, entry *bytecode.Import, v *variable) {
	if _, taken := c.exported[exported]; taken {
		c.fail(idx, "Duplicate export of '%s'", exported)
	}
	c.exported[exported] = v
	c.out.Exports = append(c.out.Exports, bytecode.Export{Name: exported, Import: entry})
}

func (c *compiler) exportStatement(s *ast.ExportDeclaration) {
	if d := declaration(s); d != ast.Statement(s) {
		c.plainStatement(d)
		return
	}
	switch {
	case s.ClassDeclaration != nil:
		c.class(s.ClassDeclaration.Class, naming{text: defaultName})
	case s.AssignExpression != nil:
		c.namedExpression(s.AssignExpression, naming{text: defaultName})
	default:
		return
	}
	c.emitNamed(opInitVariable, defaultName, 0)
}
