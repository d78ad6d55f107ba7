package vm

import (
	"slices"

	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

var keyCallee = heap.StaticKey("callee")

// argumentsBytes is the weight of an empty arguments object and its elements.
const argumentsBytes = 40 + 16

// The internal slots of an arguments object.
const (
	argumentsScope = iota
	// argumentsMap is a block that gives, for each mapped argument, its parameter's index in the scope.
	argumentsMap
	argumentsMapped // how many slots that block has
)

// collectArguments makes the running function's arguments object and rest array.
func (m *Machine) collectArguments(c *code, flags int32) (arguments, rest Value) {
	f := m.frame()
	given := m.boxArguments(f.base, int(f.count))
	switch surplus := given[min(c.Parameters, len(given)):]; {
	case flags&bytecode.HiddenRestArray != 0:
		if rest = m.hiddenArray(surplus); m.manyRealms {
			m.a.AdoptRealm(rest)
		}
	case flags&bytecode.RestArray != 0:
		rest = m.a.ArrayOf(surplus...)
	}
	switch {
	case flags&bytecode.ArrayArguments != 0:
		arguments = m.hiddenArray(given)
	case flags&(bytecode.SloppyArguments|bytecode.UnmappedArguments) != 0:
		arguments = m.newArguments(given, flags&bytecode.SloppyArguments != 0)
	}
	return arguments, rest
}

// realArguments makes the object that an array has stood in for.
func (m *Machine) realArguments(array Value) Value {
	given := slices.Clone(m.h.Slice(arrayAt(m.h, array).Elements, m.h.ArrayLength(array)))
	return m.newArguments(given, !m.code().Is(bytecode.Strict))
}

// passArguments returns what a call should get, as its argument at place, for the array that stands in for arguments.
func (m *Machine) passArguments(array, this, function Value, place int32) Value {
	kind := m.intrinsicKind(function)
	if place == 2 && kind == applyIntrinsic || place == 1 && kind == callIntrinsic && this == m.inline.slice {
		return array
	}
	return m.realArguments(array)
}

func (m *Machine) newArguments(given []Value, sloppy bool) Value {
	a := m.a
	m.h.Silence++ // V8 has no dictionary in it
	o := a.NewExotic(heap.ClassArguments, a.Intrinsic(ecmascript.ObjectPrototype), value.Undefined, value.Undefined, value.Zero)
	for i, v := range given {
		a.Put(o, value.Int(i), v, heap.Plain)
	}
	a.Put(o, heap.KeyLength, value.Int(len(given)), heap.Hidden)
	if sloppy {
		a.Put(o, keyCallee, m.frame().callee, heap.Hidden)
	} else {
		thrower := a.Intrinsic(ecmascript.ThrowTypeError)
		a.OrdinaryDefineOwnProperty(o, keyCallee, ecmascript.Accessor(thrower, thrower, 0))
	}
	a.Put(o, heap.SymbolIterator, a.Intrinsic(ecmascript.ArrayValues), heap.Hidden)
	m.h.Silence--
	m.h.Count(heap.ClassArguments.Kind(), argumentsBytes+8*len(given), o)
	return o
}

func (m *Machine) mapArguments(c *code, arguments, scope Value) {
	count := min(len(c.MappedParameters), int(m.frame().count))
	block := m.h.NewBlock(count)
	for i, index := range c.MappedParameters[:count] {
		if index >= 0 {
			m.h.SetCell(block, i, value.Int(index))
		}
	}
	m.h.SetInternal(arguments, argumentsScope, scope)
	m.h.SetInternal(arguments, argumentsMap, block)
	m.h.SetInternal(arguments, argumentsMapped, value.Int(count))
}

// mappedArguments holds the internal methods of clause 10.4.4.
type mappedArguments struct{ ecmascript.Ordinary }

// parameterCell returns the cell of the parameter that a key is an alias of.
func parameterCell(a *ecmascript.Agent, o, key Value) (Value, bool) {
	if !key.IsInt() || key.Int() >= a.Internal(o, argumentsMapped).Int() {
		return 0, false
	}
	index := a.Cell(a.Internal(o, argumentsMap), key.Int())
	return cellOf(a.Internal(o, argumentsScope), index.Int()), index.IsInt()
}

func unmap(a *ecmascript.Agent, o, key Value) {
	a.SetCell(a.Internal(o, argumentsMap), key.Int(), value.Undefined)
}

func (mappedArguments) GetOwnProperty(a *ecmascript.Agent, o, key Value) (ecmascript.Descriptor, bool, Value) {
	d, found, _ := a.OrdinaryGetOwnProperty(o, key)
	if cell, mapped := parameterCell(a, o, key); mapped {
		d.Value = a.Cell(cell, 0)
	}
	return d, found, value.Undefined
}

func (mappedArguments) DefineOwnProperty(a *ecmascript.Agent, o, key Value, d ecmascript.Descriptor) Value {
	cell, mapped := parameterCell(a, o, key)
	freezes := d.Has&ecmascript.HasWritable != 0 && !d.Writable()
	if mapped && freezes && d.Has&ecmascript.HasValue == 0 {
		d.Value, d.Has = a.Cell(cell, 0), d.Has|ecmascript.HasValue
	}
	if defined := a.OrdinaryDefineOwnProperty(o, key, d); defined != value.True || !mapped {
		return defined
	}
	if d.Has&ecmascript.HasValue != 0 {
		a.SetCell(cell, 0, d.Value)
	}
	if freezes || d.IsAccessor() {
		unmap(a, o, key)
	}
	return value.True
}

func (mappedArguments) Delete(a *ecmascript.Agent, o, key Value) Value {
	deleted := a.OrdinaryDelete(o, key)
	if _, mapped := parameterCell(a, o, key); mapped && deleted == value.True {
		unmap(a, o, key)
	}
	return deleted
}

// boxArguments returns the arguments of the call at base, after boxing those that were passed raw.
func (m *Machine) boxArguments(base uint32, count int) []Value {
	given := m.arguments(base, count)
	for i, v := range given {
		if v == raw {
			given[i] = m.box(m.stack.floats[int(base)+bytecode.FirstParameter+i])
		}
	}
	return given
}
