package vm

import (
	"slices"

	"github.com/grafana/sobek/unistring"

	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/compiler"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Status is how far a module has come.
type Status int

// The statuses, in the order that a module passes through them.
const (
	Unlinked Status = iota
	Linked
	Evaluating
	EvaluatingAsync
	Evaluated
)

// A Module is an ECMAScript module, or one whose exports the host supplies.
type Module struct {
	// Host is the host's own.
	Host any

	machine   *Machine
	index     int
	unit      *unit
	record    *bytecode.Module
	synthetic func(*Module) Value
	status    Status
	exports   map[bytecode.Name]*bytecode.Export
	requested []*Module // nil until all have been resolved
	imports   []binding
	evaluation

	scope, meta Value
	// namespace is a block of one slot, so that it can be imported like a variable.
	namespace Value
}

// A binding is a variable of a module, or its namespace.
type binding struct {
	module *Module
	index  int
}

const namespaceIndex = -1

func (m *Machine) visitModules(v *heap.Visitor) {
	for _, module := range m.modules {
		v.Visit(&module.scope)
		v.Visit(&module.meta)
		v.Visit(&module.namespace)
		v.Visit(&module.failure)
		v.Visit(&module.promise)
	}
}

func (m *Machine) newModule(u *unit, record *bytecode.Module) *Module {
	module := &Module{machine: m, index: len(m.modules), unit: u, record: record, exports: map[bytecode.Name]*bytecode.Export{}}
	for i, export := range record.Exports {
		module.exports[export.Name] = &record.Exports[i]
	}
	module.scope = m.h.NewScope(value.Undefined, record.ScopeSize, record.ScopeHoles)
	u.module, m.modules = module, append(m.modules, module)
	return module
}

// CompileModule compiles an ECMAScript module.
func (m *Machine) CompileModule(source Source) (*Module, Value) {
	u := m.newUnit(source)
	record, err := compiler.Module(source.Text)
	if err != nil {
		return nil, m.syntaxError(u, err)
	}
	return m.newModule(u, record), value.Undefined
}

// SyntheticModule returns a module whose exports evaluate sets, with [Module.SetExport].
func (m *Machine) SyntheticModule(name string, exportNames []string, evaluate func(*Module) Value) *Module {
	record := &bytecode.Module{ScopeSize: 1 + len(exportNames)}
	for i, export := range exportNames {
		record.Exports = append(record.Exports, bytecode.Export{Name: unistring.NewFromString(export), Index: 1 + i})
	}
	module := m.newModule(m.newUnit(Source{Name: name}), record)
	module.synthetic = evaluate
	return module
}

// SetExport sets an export of a synthetic module. It ignores a name that the module does not have.
func (module *Module) SetExport(name string, v Value) {
	if export := module.exports[unistring.NewFromString(name)]; export != nil {
		module.machine.h.SetCell(module.scope, export.Index, v)
	}
}

// Source returns what the module was compiled from.
func (module *Module) Source() *Source { return module.unit.source }

// Status returns how far the module has come.
func (module *Module) Status() Status { return module.status }

// Requests returns the specifiers that the module imports from.
func (module *Module) Requests() []string {
	specifiers := make([]string, len(module.record.Requests))
	for i, request := range module.record.Requests {
		specifiers[i] = request.String()
	}
	return specifiers
}

func (module *Module) awaits() bool {
	return module.record.Body != nil && module.record.Body.Is(bytecode.Async)
}

// HasTopLevelAwait reports whether a linked module, or any that it depends on, awaits outside a function.
func (module *Module) HasTopLevelAwait() bool {
	graph, seen := []*Module{module}, map[*Module]bool{module: true}
	for i := 0; i < len(graph); i++ {
		for _, next := range graph[i].requested {
			if !seen[next] {
				graph, seen[next] = append(graph, next), true
			}
		}
	}
	return slices.ContainsFunc(graph, (*Module).awaits)
}

// Link resolves everything that a module imports, directly or not. If it fails, no module changes status.
func (m *Machine) Link(root *Module) Value {
	graph, thrown := m.loadGraph(root, nil, map[*Module]bool{})
	if thrown.Thrown() {
		return thrown
	}
	for _, module := range graph {
		if thrown := m.bindImports(module); thrown.Thrown() {
			return thrown
		}
	}
	for _, module := range graph {
		if module.status != Unlinked {
			continue // resolving ran code that linked it
		}
		module.status = Linked
		if hoist := module.record.Hoist; hoist != nil {
			if thrown := m.a.Call(m.instantiate(m.newCode(hoist, module.unit), module.scope), value.Undefined); thrown.Thrown() {
				return thrown
			}
		}
	}
	return value.Undefined
}

// loadGraph appends the unlinked modules that a module depends on, and then the module.
func (m *Machine) loadGraph(module *Module, graph []*Module, seen map[*Module]bool) ([]*Module, Value) {
	if module.status != Unlinked || seen[module] {
		return graph, value.Undefined
	}
	seen[module] = true
	requested := make([]*Module, len(module.record.Requests))
	for i, specifier := range module.Requests() {
		var thrown Value
		if requested[i], thrown = m.resolve(module.unit, specifier); thrown.Thrown() {
			return nil, thrown
		}
		if graph, thrown = m.loadGraph(requested[i], graph, seen); thrown.Thrown() {
			return nil, thrown
		}
	}
	module.requested = requested
	return append(graph, module), value.Undefined
}

func (m *Machine) resolve(referrer *unit, specifier string) (*Module, Value) {
	if m.Host.Resolve == nil {
		return nil, m.a.TypeError("Cannot import '%s': this host has no modules", specifier)
	}
	return m.Host.Resolve(referrer.source, specifier)
}

func (m *Machine) bindImports(module *Module) Value {
	entries := slices.Clone(module.record.Imports)
	for _, export := range module.record.Exports {
		if export.Import != nil {
			entries = append(entries, *export.Import)
		}
	}
	module.imports = make([]binding, len(entries))
	for i, entry := range entries {
		found, ambiguous := module.follow(&entry, map[resolving]bool{})
		if module.imports[i] = found; found.module != nil {
			continue
		}
		m.lastSyntaxError = module.unit.position(importedNameOffset(module.unit.source.Text, entry))
		m.lastSyntaxError.Length = len(entry.Name)
		specifier := module.record.Requests[entry.Request]
		if ambiguous {
			return m.a.SyntaxError("The requested module '%s' contains conflicting star exports for name '%s'", specifier, entry.Name)
		}
		return m.a.SyntaxError("The requested module '%s' does not provide an export named '%s'", specifier, entry.Name)
	}
	return value.Undefined
}

type resolving struct {
	module *Module
	name   bytecode.Name
}

func (module *Module) follow(entry *bytecode.Import, seen map[resolving]bool) (found binding, ambiguous bool) {
	from := module.requested[entry.Request]
	if entry.Namespace {
		return binding{from, namespaceIndex}, false
	}
	return from.resolveExport(entry.Name, seen)
}

// resolveExport is ResolveExport. The binding has no module if there is none or more than one.
func (module *Module) resolveExport(name bytecode.Name, seen map[resolving]bool) (found binding, ambiguous bool) {
	if seen[resolving{module, name}] {
		return binding{}, false
	}
	seen[resolving{module, name}] = true
	if export := module.exports[name]; export != nil {
		if export.Import != nil {
			return module.follow(export.Import, seen)
		}
		return binding{module, export.Index}, false
	}
	if name == "default" {
		return binding{}, false
	}
	for _, request := range module.record.Stars {
		candidate, ambiguous := module.requested[request].resolveExport(name, seen)
		if ambiguous || candidate.module != nil && found.module != nil && candidate != found {
			return binding{}, true
		}
		if candidate.module != nil {
			found = candidate
		}
	}
	return found, false
}

// exportedNames adds the names that a module may export.
func (module *Module) exportedNames(names map[bytecode.Name]bool, seen map[*Module]bool) {
	if seen[module] {
		return
	}
	seen[module] = true
	for name := range module.exports {
		names[name] = true
	}
	for _, request := range module.record.Stars {
		module.requested[request].exportedNames(names, seen)
	}
}

func (m *Machine) bindingCell(b binding) Value {
	if b.index == namespaceIndex {
		m.Namespace(b.module)
		return b.module.namespace
	}
	return cellOf(b.module.scope, b.index)
}

func (m *Machine) importMeta(module *Module) Value {
	if module.meta == value.Undefined {
		if module.meta = m.a.ObjectCreate(value.Null); m.Host.ImportMeta != nil {
			m.Host.ImportMeta(module, module.meta)
		}
	}
	return module.meta
}

var keyWith = heap.StaticKey("with")

// dynamicImport is import(). The module loads in a later job, after the code that asked for it.
func (m *Machine) dynamicImport(c *code, specifier, options Value) Value {
	a, promise := m.a, m.a.NewPromise()
	if specifier = a.ToString(specifier); !specifier.Thrown() {
		specifier = or(m.checkImportOptions(options), specifier)
	}
	if specifier.Thrown() {
		a.RejectPromise(promise, specifier.Caught())
		return promise
	}
	a.EnqueueJob(func(a *ecmascript.Agent, args [4]Value) Value {
		promise := args[0]
		module, thrown := m.resolve(c.unit, a.GoString(args[1]))
		if !thrown.Thrown() {
			thrown = m.Link(module)
		}
		if thrown.Thrown() {
			a.RejectPromise(promise, thrown.Caught())
		} else {
			m.then(m.Evaluate(module), m.h.BlockOf(promise, value.Int(module.index)), m.natives.importFinished)
		}
		return value.Undefined
	}, promise, specifier)
	return promise
}

// checkImportOptions checks the form of the attributes. The host goes by the file alone.
func (m *Machine) checkImportOptions(options Value) Value {
	if options == value.Undefined {
		return options
	}
	if !options.IsObject() {
		return m.a.TypeError("The second argument of import() must be an object")
	}
	attributes := m.a.Get(options, keyWith)
	if attributes == value.Undefined || attributes.Thrown() {
		return attributes
	}
	if !attributes.IsObject() {
		return m.a.TypeError("The 'with' option must be an object")
	}
	keys, thrown := m.appendEnumerable(nil, attributes)
	for _, key := range keys {
		if v := m.a.Get(attributes, key); v.Thrown() {
			return v
		} else if !v.IsString() {
			return m.a.TypeError("Import attribute value must be a string")
		}
	}
	return thrown
}

func (m *Machine) finishImport(pending, outcome Value, fulfilled bool) Value {
	if promise := m.h.Cell(pending, 0); fulfilled {
		m.a.ResolvePromise(promise, m.Namespace(m.modules[m.h.Cell(pending, 1).Int()]))
	} else {
		m.a.RejectPromise(promise, outcome)
	}
	return value.Undefined
}
