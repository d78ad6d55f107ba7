package vm

import (
	"maps"
	"slices"

	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// namespaceExports is the internal slot of a namespace object. Its keys are interned, so they never move.
type namespaceExports struct {
	machine  *Machine
	keys     []Value
	bindings map[Value]binding
}

// Namespace returns the namespace object of a linked module.
func (m *Machine) Namespace(module *Module) Value {
	if module.namespace != value.Undefined {
		return m.h.Cell(module.namespace, 0)
	}
	names := map[bytecode.Name]bool{}
	module.exportedNames(names, map[*Module]bool{})
	exports := &namespaceExports{machine: m, bindings: map[Value]binding{}}
	byUnits := func(x, y bytecode.Name) int { return textOf(x).Compare(textOf(y)) }
	for _, name := range slices.SortedFunc(maps.Keys(names), byUnits) {
		if found, _ := module.resolveExport(name, map[resolving]bool{}); found.module != nil {
			key := m.a.ToPropertyKey(m.intern(name))
			exports.keys, exports.bindings[key] = append(exports.keys, key), found
		}
	}
	o := m.a.NewExotic(heap.ClassNamespace, value.Null, m.h.NewForeign(exports))
	m.a.Put(o, heap.SymbolToStringTag, m.a.Key("Module"), 0)
	m.a.PreventExtensions(o)
	module.namespace = m.h.BlockOf(o)
	return o
}

// namespace holds the internal methods of clause 10.4.6.
type namespace struct{ ecmascript.Ordinary }

func exportsOf(a *ecmascript.Agent, o Value) *namespaceExports {
	return a.Foreign(a.Internal(o, 0)).(*namespaceExports)
}

func (namespace) GetOwnProperty(a *ecmascript.Agent, o, key Value) (ecmascript.Descriptor, bool, Value) {
	exports := exportsOf(a, o)
	b, exported := exports.bindings[key]
	if !exported {
		d, found, _ := a.OrdinaryGetOwnProperty(o, key)
		return d, found, value.Undefined
	}
	v := a.Cell(exports.machine.bindingCell(b), 0)
	if v == value.Hole {
		return ecmascript.Descriptor{}, false, a.ReferenceError("%s is not defined", a.Describe(key))
	}
	return ecmascript.Data(v, heap.Writable|heap.Enumerable), true, value.Undefined
}

func (n namespace) DefineOwnProperty(a *ecmascript.Agent, o, key Value, d ecmascript.Descriptor) Value {
	if key.IsSymbol() {
		return a.OrdinaryDefineOwnProperty(o, key, d)
	}
	current, found, thrown := n.GetOwnProperty(a, o, key)
	changes := d.Has&ecmascript.HasWritable != 0 && !d.Writable() || d.Has&ecmascript.HasValue != 0 && !a.SameValue(d.Value, current.Value)
	return or(thrown, value.Bool(found && !changes && a.IsCompatibleDescriptor(false, d, current, true)))
}

func (namespace) HasProperty(a *ecmascript.Agent, o, key Value) Value {
	_, exported := exportsOf(a, o).bindings[key]
	return value.Bool(exported || key == heap.SymbolToStringTag)
}

func (namespace) SetWithReceiver(*ecmascript.Agent, Value, Value, Value, Value) Value {
	return value.False
}

func (n namespace) Delete(a *ecmascript.Agent, o, key Value) Value {
	return value.Bool(n.HasProperty(a, o, key) == value.False)
}

func (namespace) OwnKeys(a *ecmascript.Agent, o Value) ([]Value, Value) {
	return append(slices.Clone(exportsOf(a, o).keys), heap.SymbolToStringTag), value.Undefined
}
