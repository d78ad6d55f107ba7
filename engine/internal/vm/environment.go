package vm

import (
	"slices"

	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// This file holds the environments that are searched by name at run time (clause 9.1): the global one, with and eval.

var classEvalVariables = heap.NewClass("EvalVariables", 56)

// A lexical is a let, const or class at the top of a script.
type lexical struct {
	cell     [1]Value // a block of one slot
	constant bool
}

func (m *Machine) notDefined(key Value) Value {
	return m.a.ReferenceError("%s is not defined", m.a.GoString(key))
}

// cacheCell makes an instruction go straight to a cell from now on, if the cell holds an ordinary value.
func (m *Machine) cacheCell(ip *instruction, cell Value) {
	if content := *cellAt(m.h, cell); content != value.Hole && content.Tag() != value.TagField {
		ip.l, ip.y = cell, m.h.Epoch
		m.h.NoteCached(cell, value.Undefined)
	}
}

func (m *Machine) getCell(ip *instruction) Value {
	c, in := m.code(), m.origin(ip)
	if in.Op == bytecode.GetImport {
		return m.readCell(ip, m.bindingCell(c.unit.module.imports[in.A]), c.Names[in.C])
	}
	key := m.name(c, in.A)
	if variable := c.unit.realm.lexicals[key]; variable != nil {
		return m.readCell(ip, variable.cell[0], c.Names[in.A])
	}
	global := m.a.Global()
	if found := m.a.Lookup(global, key); found.Cacheable && found.Exists && found.Place.Flags&heap.Accessor == 0 {
		m.cacheCell(ip, cellOf(found.Place.Block, found.Place.Slot))
		return m.h.Load(found.Place)
	}
	switch has := m.a.HasProperty(global, key); {
	case has == value.True:
		return m.a.Get(global, key)
	case has.Thrown():
		return has
	case in.B == 1:
		return value.Undefined
	}
	return m.notDefined(key)
}

func (m *Machine) readCell(ip *instruction, cell Value, name bytecode.Name) Value {
	if *cellAt(m.h, cell) == value.Hole {
		return m.uninitialized(name)
	}
	m.cacheCell(ip, cell)
	return *cellAt(m.h, cell)
}

func (m *Machine) setGlobal(ip *instruction, v Value) Value {
	c, in := m.code(), m.origin(ip)
	key := m.name(c, in.A)
	if variable := c.unit.realm.lexicals[key]; variable != nil {
		switch cell := variable.cell[0]; {
		case in.B == 1:
		case *cellAt(m.h, cell) == value.Hole:
			return m.uninitialized(c.Names[in.A])
		case variable.constant:
			return m.a.TypeError("Assignment to constant variable.")
		default:
			m.h.SetCell(cell, 0, v)
			m.cacheCell(ip, cell)
		}
		return value.Undefined
	}
	global := m.a.Global()
	if found := m.a.Lookup(global, key); found.Cacheable && found.Own && found.Place.Flags&heap.Writable != 0 {
		m.cacheCell(ip, cellOf(found.Place.Block, found.Place.Slot))
	}
	return m.setBinding(global, key, v)
}

func (m *Machine) deleteGlobal(key Value) Value {
	if m.code().unit.realm.lexicals[key] != nil {
		return value.False
	}
	return m.a.Delete(m.a.Global(), key)
}

// declareGlobals is GlobalDeclarationInstantiation, but for making the functions. It declares nothing if anything clashes.
func (m *Machine) declareGlobals(globals *bytecode.Globals) Value {
	if thrown := m.checkGlobals(globals); thrown.Thrown() {
		return thrown
	}
	a, lexicals := m.a, m.code().unit.realm.lexicals
	flags := heap.Writable | heap.Enumerable
	if globals.Deletable {
		flags = heap.Plain
	}
	for _, name := range slices.Concat(globals.BlockFunctions, globals.Vars) {
		if key := m.intern(name); lexicals[key] == nil && a.HasOwnProperty(a.Global(), key) == value.False {
			a.DefineOwnProperty(a.Global(), key, ecmascript.Data(value.Undefined, flags))
		}
	}
	for index, name := range slices.Concat(globals.Lets, globals.Consts) {
		variable := &lexical{cell: [1]Value{m.h.BlockOf(value.Hole)}, constant: index >= len(globals.Lets)}
		m.h.Keep(variable.cell[:])
		lexicals[m.intern(name)] = variable
		m.h.Epoch++ // it may hide a property that a site has cached
	}
	return value.Undefined
}

func (m *Machine) checkGlobals(globals *bytecode.Globals) Value {
	a, lexicals := m.a, m.code().unit.realm.lexicals
	redeclared := func(name bytecode.Name) Value {
		return a.SyntaxError("Identifier '%s' has already been declared", name)
	}
	for _, name := range slices.Concat(globals.Lets, globals.Consts) {
		d, exists, _ := a.GetOwnProperty(a.Global(), m.intern(name))
		if lexicals[m.intern(name)] != nil || exists && d.Flags&heap.Configurable == 0 {
			return redeclared(name)
		}
	}
	names := slices.Concat(globals.Functions, globals.Vars)
	for _, name := range names {
		if lexicals[m.intern(name)] != nil {
			return redeclared(name)
		}
	}
	for index, name := range names {
		d, exists, _ := a.GetOwnProperty(a.Global(), m.intern(name))
		if !exists && a.IsExtensible(a.Global()) != value.True {
			return a.TypeError("Cannot add property %s, object is not extensible", name)
		}
		replaceable := d.Flags&heap.Configurable != 0 || d.Flags&(heap.Writable|heap.Enumerable) == heap.Writable|heap.Enumerable
		if exists && index < len(globals.Functions) && !replaceable {
			return a.TypeError("Cannot redefine property: %s", name)
		}
	}
	return value.Undefined
}

func (m *Machine) defineGlobalFunction(key, function Value, deletable bool) Value {
	flags := heap.Writable | heap.Enumerable
	if d, exists, _ := m.a.GetOwnProperty(m.a.Global(), key); deletable && (!exists || d.Flags&heap.Configurable != 0) {
		flags = heap.Plain
	}
	return m.a.DefinePropertyOrThrow(m.a.Global(), key, ecmascript.Data(function, flags))
}

func (m *Machine) hasBinding(object, key Value, with bool) Value {
	if has := m.a.HasProperty(object, key); has != value.True || !with {
		return has
	}
	unscopables := m.a.Get(object, heap.SymbolUnscopables)
	if !unscopables.IsObject() {
		return or(unscopables, value.True)
	}
	blocked := m.a.Get(unscopables, key)
	if blocked.Thrown() {
		return blocked
	}
	return value.Bool(!m.a.ToBoolean(blocked))
}

func (m *Machine) getBinding(object, key Value) Value {
	switch has := m.a.HasProperty(object, key); {
	case has == value.True:
		return m.a.Get(object, key)
	case has == value.False && m.code().Is(bytecode.Strict):
		return m.notDefined(key)
	default:
		return or(has, value.Undefined)
	}
}

func (m *Machine) setBinding(object, key, v Value) Value {
	switch has := m.a.HasProperty(object, key); {
	case has.Thrown():
		return has
	case has == value.False && m.code().Is(bytecode.Strict):
		return m.notDefined(key)
	}
	return m.assign(object, key, v)
}
