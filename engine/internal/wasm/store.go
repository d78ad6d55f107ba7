// Package wasm is a WebAssembly store on wazero: modules, instances, functions, memories, tables and globals.
// It knows nothing of the engine, and passes values as wazero's uint64 encodings.
//
// wazero links only modules to modules, and has no API for tables. So each entity that the host creates is the
// export of a small generated module, and each import namespace is a generated module that re-exports entities.
package wasm

import (
	"context"
	"fmt"
	"runtime"
	"strconv"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const features = api.CoreFeaturesV2 | experimental.CoreFeaturesTailCall | experimental.CoreFeaturesExtendedConst |
	experimental.CoreFeaturesExceptionHandling

// Store owns all that it creates until [Store.Close]. Only one goroutine may use it.
type Store struct {
	runtime     wazero.Runtime
	context     context.Context
	moduleCount int
	// signatures lists the function types of all modules.
	signatures []Signature
	// functionsByRef caches the function of each funcref.
	functionsByRef map[uint64]*Function
	// lookupTable is the one-element table through which [Store.FunctionOf] finds a function.
	lookupTable *Table
	// externTables and externGlobals are all the locations of externrefs outside the call stack.
	externTables  []*Table
	externGlobals []api.Global
}

// NewStore returns an empty store. It calls reserve before a memory grows by so many bytes; false refuses the growth.
func NewStore(reserve func(bytes int) bool) *Store {
	ctx := experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0))
	ctx = experimental.WithMemoryAllocator(ctx, experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory {
		return &linearMemory{reserve: reserve}
	}))
	config := wazero.NewRuntimeConfig().WithCoreFeatures(features).WithDebugInfoEnabled(false)
	return &Store{runtime: wazero.NewRuntimeWithConfig(ctx, config), context: ctx, functionsByRef: map[uint64]*Function{}}
}

// Close frees the compiled code and the instances.
func (s *Store) Close() { _ = s.runtime.Close(s.context) }

// An exportName locates an entity in wazero's namespace of instances.
type exportName struct{ module, name string }

func (n exportName) getExportName() exportName { return n }

// Extern is a *[Function], a *[Memory], a *[Table] or a *[Global]. As an import it can also be a [HostFunction].
type Extern interface{ getExportName() exportName }

// HostFunction implements an import. The stack holds the arguments, and then the results.
type HostFunction struct {
	exportName
	Run func(stack []uint64)
}

func (s *Store) newModuleName() string {
	s.moduleCount++
	return "\x00" + strconv.Itoa(s.moduleCount)
}

// newConfig names an instance, and leaves out the call of _start that wazero makes by default.
func (s *Store) newConfig() wazero.ModuleConfig {
	return wazero.NewModuleConfig().WithName(s.newModuleName()).WithStartFunctions()
}

func (s *Store) instantiateGenerated(sections ...[]byte) (api.Module, error) {
	return s.runtime.InstantiateWithConfig(s.context, encodeModule(sections...), s.newConfig())
}

// Instantiate links a module to one extern for each of its imports, and runs its start function.
// It returns one extern for each export, and nil for a tag.
func (s *Store) Instantiate(m *Module, imports []Extern) ([]Extern, error) {
	namespaces, err := s.linkNamespaces(m, imports)
	if err != nil {
		return nil, err
	}
	ctx := experimental.WithImportResolver(s.context, func(name string) api.Module { return namespaces[name] })
	instance, err := s.runtime.InstantiateModule(ctx, m.compiled, s.newConfig())
	if err != nil || len(m.Exports) == 0 {
		return nil, err
	}
	for index, elementType := range m.tableTypes {
		if elementType == ExternRef {
			s.externTables = append(s.externTables, s.getTable(instance, formatHiddenName(KindTable, index), ExternRef))
		}
	}
	for index := range m.counts[KindGlobal] {
		if global := instance.ExportedGlobal(formatHiddenName(KindGlobal, index)); global.Type() == ExternRef {
			s.externGlobals = append(s.externGlobals, global)
		}
	}
	exports := make([]Extern, len(m.Exports))
	for i, export := range m.Exports {
		switch name := (exportName{instance.Name(), export.Name}); export.Kind {
		case KindFunction:
			exports[i] = s.getFunction(instance, export.Name)
		case KindTable:
			exports[i] = s.getTable(instance, export.Name, m.tableTypes[export.Index])
		case KindMemory:
			exports[i] = &Memory{name, instance.ExportedMemory(export.Name)}
		case KindGlobal:
			exports[i] = &Global{name, instance.ExportedGlobal(export.Name)}
		}
	}
	return exports, nil
}

// linkNamespaces returns an instance for each module name that m imports from.
func (s *Store) linkNamespaces(m *Module, externs []Extern) (map[string]api.Module, error) {
	type namespace struct {
		names            map[string]bool
		imports, exports [][]byte
		counts           [kindCount]int
	}
	hostName, byName := s.newModuleName(), map[string]*namespace{}
	host := s.runtime.NewHostModuleBuilder(hostName)
	for i, entry := range m.Imports {
		n := byName[entry.Module]
		if n == nil {
			n = &namespace{names: map[string]bool{}}
			byName[entry.Module] = n
		}
		if n.names[entry.Name] {
			continue
		}
		n.names[entry.Name] = true
		from := externs[i].getExportName()
		if function, isHost := externs[i].(HostFunction); isHost {
			from = exportName{hostName, strconv.Itoa(i)}
			run := api.GoFunc(func(_ context.Context, stack []uint64) { function.Run(stack) })
			host.NewFunctionBuilder().WithGoFunction(run, entry.Signature.Parameters, entry.Signature.Results).Export(from.name)
		}
		n.imports = append(n.imports, encodeImport(from, entry.Kind, entry.descriptor))
		n.exports = append(n.exports, encodeExport(entry.Name, entry.Kind, n.counts[entry.Kind]))
		n.counts[entry.Kind]++
	}
	if _, err := host.Instantiate(s.context); err != nil {
		return nil, err
	}
	types := make([][]byte, len(m.signatures))
	for i, signature := range m.signatures {
		types[i] = encodeSignature(signature)
	}
	instances := map[string]api.Module{}
	for _, entry := range m.Imports {
		if n := byName[entry.Module]; instances[entry.Module] == nil {
			instance, err := s.instantiateGenerated(
				encodeSection(typeSection, types...), encodeSection(importSection, n.imports...), encodeSection(exportSection, n.exports...))
			if err != nil {
				return nil, fmt.Errorf("an import from %q does not match its declared type", entry.Module)
			}
			instances[entry.Module] = instance
		}
	}
	return instances, nil
}

// VisitExternRefs calls visit with each externref in a table or a global. No WebAssembly function may be running.
func (s *Store) VisitExternRefs(visit func(ref uint64)) {
	for _, table := range s.externTables {
		for index := range table.Size() {
			visit(table.Get(index))
		}
	}
	for _, global := range s.externGlobals {
		visit(global.Get())
	}
}
