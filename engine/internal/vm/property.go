package vm

import (
	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// fieldKey returns the key of a named access, marked if it defines.
func (m *Machine) fieldKey(ip *instruction) Value {
	if ip.op == opGetCached || ip.op == opSetCached {
		return ip.k
	}
	in := m.origin(ip)
	if in.Op == bytecode.DefineField {
		return m.name(m.code(), in.A) | defining
	}
	return m.name(m.code(), in.A)
}

func (m *Machine) getField(ip *instruction, w *window) *instruction {
	v := m.borrow(w, ip.b)
	if ip.op == opGetLength && v.IsString() {
		return w.yieldNumber(ip, float64(m.h.StringLength(v)))
	}
	key := m.fieldKey(ip)
	entry, object := m.findLoad(v, key)
	if entry == nil {
		return m.finish(ip, w, m.a.Get(v, key))
	}
	if ip.op == opGetLength {
		if v.Tag() == value.TagView && object == nil && entry.accessor && m.h.Cell(m.content(entry, nil), 0) == m.inline.viewLength && viewAt(m.h, v).Type != heap.DataView {
			if ip.y != m.h.Epoch {
				ip.x, ip.y = 0, m.h.Epoch
			}
			ip.x |= 1 << viewAt(m.h, v).Type
			return w.yieldNumber(ip, float64(viewAt(m.h, v).Length))
		}
	} else if ip.op != opGetCached {
		m.specializeLoad(ip, entry, v.Tag() == value.TagObject)
	}
	return m.load(ip, w, v, entry, object)
}

// specializeLoad lets a site remember two shapes that have the key or one that inherits it, before it turns to the shared cache.
func (m *Machine) specializeLoad(ip *instruction, entry *cacheEntry, plainObject bool) {
	usable := plainObject && !entry.accessor && entry.shape != heap.DictionaryShape
	unused := ip.op == opGetOwn && ip.x == noShape
	switch {
	case usable && entry.own && unused:
		ip.x, ip.k = entry.shape, entry.place
	case usable && entry.own && ip.op == opGetOwn && ip.y == noShape:
		ip.y, ip.l = entry.shape, entry.place
	case usable && !entry.own && (unused || ip.op == opGetInherited && ip.y != entry.epoch):
		ip.op, ip.x, ip.y, ip.k, ip.l = opGetInherited, entry.shape, entry.epoch, entry.guard, entry.place
	default:
		ip.op, ip.k = opGetCached, entry.key
	}
}

// load ends an instruction with the property that a cache has found.
func (m *Machine) load(ip *instruction, w *window, receiver Value, entry *cacheEntry, object *heap.Object) *instruction {
	content := m.content(entry, object)
	if !entry.accessor {
		return m.yieldContent(ip, w, content)
	}
	if getter := m.h.Cell(content, 0); getter != value.Undefined {
		return m.callWith(ip, receiver, getter)
	}
	return w.yield(ip, value.Undefined)
}

func (m *Machine) yieldContent(ip *instruction, w *window, content Value) *instruction {
	if content.Tag() == value.TagField {
		return w.yieldNumber(ip, *numberAt(m.h, content))
	}
	return m.finish(ip, w, content)
}

func (m *Machine) setField(ip *instruction, w *window) *instruction {
	v, key := m.borrow(w, ip.b), m.fieldKey(ip)
	entry := m.findStore(v, key)
	switch {
	case entry == nil && key&defining != 0:
		return m.check(ip, m.a.CreateDataPropertyOrThrow(v, key&^defining, m.escape(w, ip.c)))
	case entry == nil:
		return m.check(ip, m.setProperty(v, key, w, ip.c))
	}
	m.specializeStore(ip, entry)
	if !entry.accessor {
		m.store(v, entry, w, ip.c)
		return ip.next()
	}
	if setter := m.h.Cell(m.content(entry, nil), 1); setter != value.Undefined {
		return m.callWith(ip, v, setter, m.escape(w, ip.c))
	}
	return m.check(ip, m.setProperty(v, key, w, ip.c))
}

func (m *Machine) specializeStore(ip *instruction, entry *cacheEntry) {
	sameShape := ip.x == noShape || ip.x == entry.shape
	switch {
	case ip.op == opSetCached:
	case entry.own && ip.op == opSetOwn && sameShape:
		ip.x, ip.k = entry.shape, entry.place
	case !entry.own && !entry.accessor && sameShape && (ip.y != entry.epoch || ip.k == entry.guard):
		ip.op, ip.x, ip.y, ip.k, ip.l = opAddOwn, entry.shape, entry.epoch, entry.guard, entry.place
	default:
		ip.op, ip.k = opSetCached, entry.key
	}
}

// store writes or adds the data property that a cache has found.
func (m *Machine) store(o Value, entry *cacheEntry, w *window, from uint16) {
	if entry.own {
		m.storeAt(o, heap.Place{Block: objectAt(m.h, o).Slots, Slot: int(entry.place >> 32)}, w, from)
	} else if w.v[from] == raw {
		m.h.AddDouble(o, uint32(entry.place), w.f[from])
	} else {
		m.h.AddField(o, uint32(entry.place), w.v[from])
	}
}

func (m *Machine) storeAt(o Value, place heap.Place, w *window, from uint16) {
	if w.v[from] == raw {
		m.h.StoreDouble(o, place, w.f[from])
	} else {
		m.h.StoreField(o, place, w.v[from])
	}
}

// ownPlace finds a data property among the named properties of an object that is not exotic about them.
func (m *Machine) ownPlace(v, key Value) (holder Value, place heap.Place, ok bool) {
	if v.Tag() != value.TagObject && v.Tag() != value.TagClosure && !v.IsArray() {
		return 0, place, false
	}
	if holder = m.h.BackingOf(v); holder == value.Undefined || objectAt(m.h, holder).Flags&heap.Exotic != 0 {
		return 0, place, false
	}
	place, ok = m.h.Find(holder, key)
	return holder, place, ok && place.Flags&heap.Accessor == 0
}

// setProperty is an assignment that no cache covers.
func (m *Machine) setProperty(v, key Value, w *window, from uint16) Value {
	if holder, place, ok := m.ownPlace(v, key); ok && place.Flags&heap.Writable != 0 {
		m.storeAt(holder, place, w, from)
		return value.Undefined
	}
	return m.assign(v, key, m.escape(w, from))
}

// assign sets a property, and fails as the running function's mode says.
func (m *Machine) assign(target, key, v Value) Value {
	if target.IsNullish() {
		return m.a.TypeError("Cannot set properties of %s (setting '%s')", m.a.Describe(target), m.a.Describe(key))
	}
	if m.code().Is(bytecode.Strict) {
		return m.a.Set(target, key, v)
	}
	return m.a.SetWithReceiver(m.a.ToObject(target), key, v, target)
}

// elementKey returns the key of an element access.
func (m *Machine) elementKey(ip *instruction, w *window) Value {
	if ip.op == opGetElementK || ip.op == opSetElementK {
		return value.Int(int(ip.x))
	}
	return m.borrow(w, ip.c)
}

func (m *Machine) getElement(ip *instruction, w *window) *instruction {
	v, key := m.borrow(w, ip.b), m.elementKey(ip, w)
	if v.IsNullish() {
		return m.throw(m.a.TypeError("Cannot read properties of %s (reading '%s')", m.a.Describe(v), m.a.Describe(key)))
	}
	if key.IsInt() {
		if next := m.getIndex(ip, w, v, key.Int()); next != nil {
			return next
		}
	}
	if key = m.a.ToPropertyKey(key); key.Thrown() {
		return m.throw(key)
	}
	if v.IsArray() && !key.IsInt() && m.origin(ip).B == 1 {
		v = m.realArguments(v)
	}
	if v.Tag() == value.TagObject && objectAt(m.h, v).Shape == heap.DictionaryShape {
		if _, place, ok := m.ownPlace(v, key); ok {
			return m.finish(ip, w, m.h.Load(place))
		}
	} else if v.Tag() == value.TagObject && !key.IsInt() {
		if entry, object := m.findLoad(v, key); entry != nil {
			return m.load(ip, w, v, entry, object)
		}
	}
	return m.finish(ip, w, m.a.Get(v, key))
}

// getIndex reads the elements that are there but that the loop passes over. It returns nil for any other.
func (m *Machine) getIndex(ip *instruction, w *window, v Value, index int) *instruction {
	switch {
	case v.IsString() && uint(index) < uint(m.h.StringLength(v)):
		return w.yield(ip, m.h.Char(m.h.CharCodeAt(v, index)))
	case m.h.IsPlainArray(v) && index >= 0 && !m.h.HasElement(v, index):
		return w.yield(ip, value.Undefined)
	case v.Tag() == value.TagView:
		if view := viewAt(m.h, v); view.Type < heap.BigInt64 && uint(index) < uint(view.Length) {
			return w.yieldNumber(ip, view.Load(index))
		}
	}
	return nil
}

func (m *Machine) setElement(ip *instruction, w *window) Value {
	v, key, from := m.borrow(w, ip.b), m.elementKey(ip, w), uint16(ip.y)
	if v.IsNullish() {
		return m.assign(v, key, value.Undefined)
	}
	if index := key.Int(); key.IsInt() {
		if m.h.IsPlainArray(v) && m.h.IsNear(v, index) {
			m.storeElement(v, index, w, from)
			return value.Undefined
		}
		if v.Tag() == value.TagView && w.isNumber(from) && viewAt(m.h, v).Type < heap.BigInt64 {
			if view := viewAt(m.h, v); uint(index) < uint(view.Length) {
				view.Store(index, w.f[from])
			}
			return value.Undefined
		}
	}
	if key = m.a.ToPropertyKey(key); key.Thrown() {
		return key
	}
	if v.IsArray() && key.IsInt() && w.v[from] == raw && m.h.HasElement(v, key.Int()) && arrayAt(m.h, v).Flags&heap.Frozen == 0 {
		m.h.SetElementDouble(v, key.Int(), w.f[from])
		return value.Undefined
	}
	if key.IsInt() && m.takesNewIndex(v) {
		if place, exists := m.h.Find(v, key); !exists {
			m.h.AddProperty(v, key, m.escape(w, from), heap.Plain)
			return value.Undefined
		} else if place.Flags&heap.Writable != 0 {
			m.storeAt(v, place, w, from)
			return value.Undefined
		}
	}
	return m.setProperty(v, key, w, from)
}

// takesNewIndex reports whether v is a plain object that nothing stops from gaining an integer key.
func (m *Machine) takesNewIndex(v Value) bool {
	if v.Tag() != value.TagObject || objectAt(m.h, v).Flags != 0 {
		return false
	}
	prototype := objectAt(m.h, v).Proto
	return prototype == value.Null || prototype == m.a.Intrinsic(ecmascript.ObjectPrototype) && !m.h.IndexedPrototypes
}

func (m *Machine) storeElement(array Value, index int, w *window, from uint16) {
	if w.v[from] == raw {
		m.h.SetElementDouble(array, index, w.f[from])
	} else {
		m.h.SetElement(array, index, w.v[from])
	}
}

func (m *Machine) deleteProperty(v, key Value) Value {
	object := m.a.ToObject(v)
	if object.Thrown() {
		return object
	}
	if key = m.a.ToPropertyKey(key); key.Thrown() {
		return key
	}
	if m.code().Is(bytecode.Strict) {
		return or(m.a.DeletePropertyOrThrow(object, key), value.True)
	}
	return m.a.Delete(object, key)
}

// privatePlace finds a private member, which is never inherited.
func (m *Machine) privatePlace(v, name Value) (holder Value, place heap.Place, ok bool) {
	if !v.IsObject() {
		return 0, place, false
	}
	if holder = m.h.BackingOf(v); holder != value.Undefined {
		place, ok = m.h.Find(holder, name)
	}
	return holder, place, ok
}

func (m *Machine) privateText(name Value) string { return m.a.GoString(m.a.SymbolDescription(name)) }

func (m *Machine) getPrivate(ip *instruction, w *window) *instruction {
	v, name := m.borrow(w, ip.b), w.v[ip.c]
	holder, place, ok := m.privatePlace(v, name)
	switch {
	case ok:
		m.rememberPrivate(&m.loads, holder, name, place)
		return m.yieldContent(ip, w, m.h.Cell(place.Block, place.Slot))
	case m.origin(ip).B == 1:
		return m.throw(m.a.TypeError("Receiver must be an instance of class %s", m.privateText(name)))
	}
	return m.throw(m.a.TypeError("Cannot read private member %s from an object whose class did not declare it", m.privateText(name)))
}

func (m *Machine) setPrivate(ip *instruction, w *window) Value {
	name := w.v[uint16(ip.x)]
	holder, place, ok := m.privatePlace(w.v[ip.b], name)
	if !ok {
		return m.a.TypeError("Cannot write private member %s to an object whose class did not declare it", m.privateText(name))
	}
	m.rememberPrivate(&m.stores, holder, name, place)
	m.storeAt(holder, place, w, ip.c)
	return value.Undefined
}

func (m *Machine) rememberPrivate(table *[cacheSize]cacheEntry, holder, name Value, place heap.Place) {
	if object := objectAt(m.h, holder); object.Shape != heap.DictionaryShape {
		m.h.NoteCached(object.Proto, value.Undefined)
		table[cacheIndex(name+object.Proto, object.Shape)] = cacheEntry{
			key: name, guard: object.Proto, place: cellOf(0, place.Slot), shape: object.Shape, epoch: m.h.Epoch, own: true,
		}
	}
}

func (m *Machine) definePrivate(w *window, operands uint16) Value {
	v, name, from := w.v[operands], w.v[operands+1], operands+2
	if _, _, exists := m.privatePlace(v, name); exists {
		return m.a.TypeError("Cannot initialize %s twice on the same object", m.privateText(name))
	}
	if entry := m.findStore(v, name|defining); entry != nil {
		m.store(v, entry, w, from)
	} else {
		m.a.Put(v, name, m.escape(w, from), heap.Plain)
	}
	return value.Undefined
}

func (m *Machine) hasPrivate(v, name Value) Value {
	if !v.IsObject() {
		return m.a.TypeError("Cannot use 'in' operator to search for '%s' in %s", m.privateText(name), m.a.Describe(v))
	}
	_, _, ok := m.privatePlace(v, name)
	return value.Bool(ok)
}

func (m *Machine) getSuper(this, key, prototype Value) Value {
	if key = m.a.ToPropertyKey(key); key.Thrown() {
		return key
	}
	if prototype == value.Null {
		return m.a.Get(prototype, key)
	}
	if !key.IsInt() {
		if content := m.peek(prototype, key); content != value.Hole {
			return content
		}
	}
	return m.a.GetWithReceiver(prototype, key, this)
}

func (m *Machine) setSuper(this, key, prototype, v Value) Value {
	if prototype == value.Null {
		return m.assign(prototype, key, v)
	}
	if key = m.a.ToPropertyKey(key); key.Thrown() {
		return key
	}
	done := m.a.SetWithReceiver(prototype, key, v, this)
	if done == value.False && m.code().Is(bytecode.Strict) {
		return m.a.TypeError("Cannot assign to read only property '%s' of object '%s'", m.a.Describe(key), m.a.Describe(this))
	}
	return done
}

func (m *Machine) defineMethod(object, key, function Value, kind int32, enumerable bool) Value {
	flags := heap.Configurable
	if enumerable {
		flags |= heap.Enumerable
	}
	d := ecmascript.Data(function, flags|heap.Writable)
	switch kind {
	case bytecode.Getter:
		d = ecmascript.Accessor(function, value.Undefined, flags)
		d.Has &^= ecmascript.HasSet
	case bytecode.Setter:
		d = ecmascript.Accessor(value.Undefined, function, flags)
		d.Has &^= ecmascript.HasGet
	}
	if key = m.a.ToPropertyKey(key); key.Thrown() {
		return key
	}
	return m.a.DefinePropertyOrThrow(object, key, d)
}
