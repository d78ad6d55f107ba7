package wasm

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental/table"
)

// generatedName is the name under which a generated module exports its one entity.
const generatedName = "entity"

// Function is a function of an instance.
type Function struct {
	exportName // zero for a function that was found in a table
	Signature

	store *Store
	ref   uint64 // zero until it is needed
	// newCaller returns a call stack for the function. One is not re-entrant, so each nested call takes another.
	newCaller   func() api.Function
	idleCallers []api.Function
}

func (s *Store) getFunction(instance api.Module, name string) *Function {
	definition := instance.ExportedFunction(name).Definition()
	return &Function{
		exportName: exportName{instance.Name(), name}, Signature: Signature{definition.ParamTypes(), definition.ResultTypes()},
		store: s, newCaller: func() api.Function { return instance.ExportedFunction(name) },
	}
}

// IsExported reports whether the function can be passed to [Store.Instantiate].
func (f *Function) IsExported() bool { return f.module != "" }

// Call runs the function. The stack holds the arguments, and then the results.
func (f *Function) Call(stack []uint64) error {
	var caller api.Function
	if last := len(f.idleCallers) - 1; last >= 0 {
		caller, f.idleCallers = f.idleCallers[last], f.idleCallers[:last]
	} else {
		caller = f.newCaller()
	}
	err := caller.CallWithStack(f.store.context, stack)
	f.idleCallers = append(f.idleCallers, caller)
	return err
}

// Ref returns the function as a funcref.
func (f *Function) Ref() uint64 {
	if f.ref == 0 {
		instance := must(f.store.instantiateGenerated(
			encodeSection(typeSection, encodeSignature(f.Signature), encodeSignature(Signature{Results: []byte{FuncRef}})),
			encodeSection(importSection, encodeImport(f.exportName, KindFunction, []byte{0})),
			encodeSection(functionSection, []byte{1}),
			// ref.func requires that the function is exported.
			encodeSection(exportSection, encodeExport(generatedName, KindFunction, 0), encodeExport("ref", KindFunction, 1)),
			encodeSection(codeSection, encodeBody(opRefFunc, 0))))
		f.ref = must(instance.ExportedFunction("ref").Call(f.store.context))[0]
		f.store.functionsByRef[f.ref] = f
	}
	return f.ref
}

// must is for operations on generated modules, which fail only through a bug in this package.
func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

// FunctionOf returns the function that a non-null funcref refers to.
func (s *Store) FunctionOf(ref uint64) *Function {
	if f := s.functionsByRef[ref]; f != nil {
		return f
	}
	// wazero finds a function only by a table index and a signature, so try each signature that a module has declared.
	if s.lookupTable == nil {
		s.lookupTable = must(s.NewTable(FuncRef, 1, 1))
	}
	for _, signature := range s.signatures {
		newCaller := func() api.Function {
			defer func() { _ = recover() }() // LookupFunction panics if the signature does not match
			s.lookupTable.Set(0, ref)
			return table.LookupFunction(s.lookupTable.instance, 0, 0, signature.Parameters, signature.Results)
		}
		if caller := newCaller(); caller != nil {
			s.functionsByRef[ref] = &Function{Signature: signature, store: s, ref: ref, newCaller: newCaller, idleCallers: []api.Function{caller}}
			return s.functionsByRef[ref]
		}
	}
	panic(fmt.Sprintf("wasm: funcref %#x has none of the %d known signatures", ref, len(s.signatures)))
}

// Memory is a linear memory.
type Memory struct {
	exportName
	api.Memory
}

// NewMemory returns a memory. Sizes are in pages, and a negative maximum means none.
func (s *Store) NewMemory(minimum, maximum int) (*Memory, error) {
	instance, err := s.instantiateGenerated(
		encodeSection(memorySection, encodeLimits(minimum, maximum)), encodeSection(exportSection, encodeExport(generatedName, KindMemory, 0)))
	if err != nil {
		return nil, err
	}
	return &Memory{exportName{instance.Name(), generatedName}, instance.ExportedMemory(generatedName)}, nil
}

// Bytes returns the memory's storage, which is valid until the memory grows.
func (m *Memory) Bytes() []byte {
	bytes, _ := m.Read(0, m.Size())
	return bytes
}

// linearMemory is the storage of a Memory.
type linearMemory struct {
	bytes   []byte
	reserve func(bytes int) bool
}

func (m *linearMemory) Reallocate(size uint64) []byte {
	growth := int(size) - len(m.bytes)
	if !m.reserve(growth) {
		return nil
	}
	m.bytes = slices.Grow(m.bytes, max(growth, 1))[:size] // never nil, which would report a failure
	return m.bytes
}

func (m *linearMemory) Free() {}

// Global is a global variable.
type Global struct {
	exportName
	api.Global
}

// NewGlobal returns a global with an initial value.
func (s *Store) NewGlobal(valueType byte, mutable bool, initial uint64) (*Global, error) {
	var initializer []byte
	switch valueType {
	case I32:
		initializer = append([]byte{opI32Const}, encodeSigned(int64(int32(initial)))...)
	case I64:
		initializer = append([]byte{opI64Const}, encodeSigned(int64(initial))...)
	case F32:
		initializer = binary.LittleEndian.AppendUint32([]byte{opF32Const}, uint32(initial))
	case F64:
		initializer = binary.LittleEndian.AppendUint64([]byte{opF64Const}, initial)
	default:
		if !mutable && initial != 0 {
			return nil, fmt.Errorf("the embedded engine cannot create an immutable global of reference type %#x that is not null", valueType)
		}
		initializer = []byte{opRefNull, valueType}
	}
	definition := []byte{valueType, 0}
	if mutable {
		definition[1] = 1
	}
	instance := must(s.instantiateGenerated(
		encodeSection(globalSection, slices.Concat(definition, initializer, []byte{opEnd})),
		encodeSection(exportSection, encodeExport(generatedName, KindGlobal, 0))))
	global := &Global{exportName{instance.Name(), generatedName}, instance.ExportedGlobal(generatedName)}
	global.Set(initial)
	if valueType == ExternRef {
		s.externGlobals = append(s.externGlobals, global.Global)
	}
	return global, nil
}

// Set changes the value, and reports false if the global is immutable.
func (g *Global) Set(bits uint64) bool {
	mutable, isMutable := g.Global.(api.MutableGlobal)
	if isMutable {
		mutable.Set(bits)
	}
	return isMutable
}

// Table is a table of references.
type Table struct {
	exportName
	ElementType byte

	store    *Store
	instance api.Module
	// accessors holds the generated functions, by tableGet and so on, from their first use.
	accessors []*Function
}

const (
	tableGet = iota
	tableSet
	tableGrow
	tableSize
)

// NewTable returns a table of null references. A negative maximum means none.
func (s *Store) NewTable(elementType byte, minimum, maximum int) (*Table, error) {
	instance, err := s.instantiateGenerated(
		encodeSection(tableSection, append([]byte{elementType}, encodeLimits(minimum, maximum)...)),
		encodeSection(exportSection, encodeExport(generatedName, KindTable, 0)))
	if err != nil {
		return nil, err
	}
	t := s.getTable(instance, generatedName, elementType)
	if elementType == ExternRef {
		s.externTables = append(s.externTables, t)
	}
	return t, nil
}

func (s *Store) getTable(instance api.Module, name string, elementType byte) *Table {
	return &Table{exportName: exportName{instance.Name(), name}, ElementType: elementType, store: s, instance: instance}
}

func (t *Table) generateAccessors() {
	element := t.ElementType
	accessors := []struct{ parameters, results, code []byte }{
		tableGet:  {[]byte{I32}, []byte{element}, []byte{opLocalGet, 0, opTableGet, 0}},
		tableSet:  {[]byte{I32, element}, nil, []byte{opLocalGet, 0, opLocalGet, 1, opTableSet, 0}},
		tableGrow: {[]byte{element, I32}, []byte{I32}, []byte{opLocalGet, 0, opLocalGet, 1, opExtended, opTableGrow, 0}},
		tableSize: {nil, []byte{I32}, []byte{opExtended, opTableSize, 0}},
	}
	var types, functions, exports, bodies [][]byte
	for i, accessor := range accessors {
		types = append(types, encodeSignature(Signature{accessor.parameters, accessor.results}))
		functions = append(functions, encodeCount(i))
		exports = append(exports, encodeExport(fmt.Sprint(i), KindFunction, i))
		bodies = append(bodies, encodeBody(accessor.code...))
	}
	instance := must(t.store.instantiateGenerated(
		encodeSection(typeSection, types...),
		encodeSection(importSection, encodeImport(t.exportName, KindTable, append([]byte{element}, encodeLimits(0, -1)...))),
		encodeSection(functionSection, functions...), encodeSection(exportSection, exports...), encodeSection(codeSection, bodies...)))
	for i := range accessors {
		t.accessors = append(t.accessors, t.store.getFunction(instance, fmt.Sprint(i)))
	}
}

func (t *Table) callAccessor(accessor int, first, second uint64) uint64 {
	if t.accessors == nil {
		t.generateAccessors()
	}
	stack := []uint64{first, second}
	return must(stack, t.accessors[accessor].Call(stack))[0]
}

// Size returns the number of elements.
func (t *Table) Size() int { return int(uint32(t.callAccessor(tableSize, 0, 0))) }

// Get returns the reference at an index below [Table.Size].
func (t *Table) Get(index int) uint64 { return t.callAccessor(tableGet, uint64(index), 0) }

// Set stores a reference at an index below [Table.Size].
func (t *Table) Set(index int, ref uint64) { t.callAccessor(tableSet, uint64(index), ref) }

// Grow appends count copies of a reference. It returns the previous size, or -1 if the table cannot grow so far.
func (t *Table) Grow(count int, ref uint64) int {
	return int(int32(t.callAccessor(tableGrow, ref, uint64(count))))
}
