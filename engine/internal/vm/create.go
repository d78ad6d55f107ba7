package vm

import (
	"cmp"
	"math"

	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

var keyArguments, keyCaller = heap.StaticKey("arguments"), heap.StaticKey("caller")

// emptyLiteralRoom is the room for properties that V8 gives {}.
const emptyLiteralRoom = 4

func (m *Machine) copyScope(scope Value, size int) Value {
	fresh := m.h.NewScope(value.Undefined, size, 0)
	copy(m.h.Slice(fresh, size), m.h.Slice(scope, size))
	return fresh
}

func (m *Machine) newClosure(c *code, scope Value) Value {
	f := m.h.NewClosure(c.index, scope)
	if c.Is(bytecode.Generator|bytecode.Async) || c.unit.realm != m.mainRealm {
		m.a.Backing(f) // a function without one inherits from the first realm's Function.prototype
	}
	return f
}

func (m *Machine) closureLiteral(ip *instruction, w *window) Value {
	m.enterRealm()
	return m.newClosure(m.codes[ip.x], w.v[ip.b])
}

func (m *Machine) closureInfo(f Value) ecmascript.FunctionInfo {
	c := m.codeOf(f)
	return ecmascript.FunctionInfo{
		Name: m.intern(c.Name), Length: c.Length, Source: c.Source, Realm: c.unit.realm.Realm,
		Constructor: c.IsConstructor(), Class: c.Is(bytecode.ClassConstructor),
	}
}

// initClosure completes a function's properties when something first needs them.
func (m *Machine) initClosure(f, backing Value) {
	a, c := m.a, m.codeOf(f)
	defer func(realm *ecmascript.Realm) { a.Realm = realm }(a.Realm)
	a.Realm = c.unit.realm.Realm
	switch kind := coroutineKinds[c.Flags&(bytecode.Generator|bytecode.Async)]; {
	case kind != nil:
		m.h.SetProto(backing, a.Intrinsic(kind.functionPrototype))
		if c.Is(bytecode.Generator) {
			a.Put(backing, heap.KeyPrototype, a.ObjectCreate(a.Intrinsic(kind.prototype)), heap.Writable)
		}
	case c.IsConstructor() && !c.Is(bytecode.ClassConstructor):
		if !c.Is(bytecode.Strict) { // V8's legacy properties, which are null while the function is not running
			a.Put(backing, keyArguments, value.Null, 0)
			a.Put(backing, keyCaller, value.Null, 0)
		}
		prototype := a.NewPlainObject()
		a.Put(prototype, heap.KeyConstructor, f, heap.Hidden)
		a.Put(backing, heap.KeyPrototype, prototype, heap.Writable)
	}
}

func (m *Machine) nameFunction(f, key Value, kind int32) Value {
	var name value.Builder
	name.WriteString([...]string{bytecode.Getter: "get ", bytecode.Setter: "set "}[kind])
	if !key.IsSymbol() {
		m.h.WriteString(&name, m.a.KeyToValue(key))
	} else if description := m.a.SymbolDescription(key); description != value.Undefined {
		name.WriteString("[")
		m.h.WriteString(&name, description)
		name.WriteString("]")
	}
	m.a.Put(f, heap.KeyName, m.h.NewString(name.Text()), heap.Configurable)
	return f
}

// newClass links a constructor to its heritage and returns its prototype.
func (m *Machine) newClass(heritage, constructor Value) Value {
	a := m.a
	inherited := a.Intrinsic(ecmascript.ObjectPrototype)
	switch {
	case heritage == value.Hole:
	case heritage == value.Null:
		inherited = value.Null
	case !a.IsConstructor(heritage):
		return a.TypeError("Class extends value %s is not a constructor or null", a.Describe(heritage))
	default:
		if inherited = a.Get(heritage, heap.KeyPrototype); inherited.Thrown() {
			return inherited
		}
		if !inherited.IsObject() && inherited != value.Null {
			return a.TypeError("Class extends value does not have valid prototype property %s", a.Describe(inherited))
		}
		a.SetPrototypeOf(constructor, heritage)
	}
	prototype := a.ObjectCreate(inherited)
	a.Put(prototype, heap.KeyConstructor, constructor, heap.Hidden)
	a.Put(constructor, heap.KeyPrototype, prototype, 0)
	return prototype
}

// instances is what a constructor has learnt about the objects that it makes.
type instances struct {
	root uint32 // their first shape
	room int
	made int
	// prototype is the cell of the prototype property of owner, as of epoch.
	owner, prototype Value
	epoch            uint32
}

// learningInstances is how many objects V8 watches before it fixes their size.
const learningInstances = 7

// newInstance makes the this of a construction.
func (m *Machine) newInstance(newTarget Value) Value {
	if newTarget.Tag() != value.TagClosure {
		prototype := m.a.PrototypeFromConstructor(newTarget, ecmascript.ObjectPrototype)
		if prototype.Thrown() {
			return prototype
		}
		return m.a.ObjectCreate(prototype)
	}
	known := &m.codeOf(newTarget).instances
	if known.made <= learningInstances {
		if known.made++; known.made == 1 {
			known.root = m.h.NewRootShape()
		}
		known.room = m.h.Shapes[known.root].Longest()
	}
	if known.owner != newTarget || known.epoch != m.h.Epoch {
		m.a.Backing(newTarget)
		// The property cannot be deleted, but its block moves when the function gains others.
		holder, place, _ := m.ownPlace(newTarget, heap.KeyPrototype)
		objectAt(m.h, holder).Flags |= heap.Watched
		known.owner, known.prototype, known.epoch = newTarget, cellOf(place.Block, place.Slot), m.h.Epoch
		m.h.NoteCached(newTarget, place.Block)
	}
	prototype := *cellAt(m.h, known.prototype)
	if !prototype.IsObject() {
		prototype = m.a.PrototypeFromConstructor(newTarget, ecmascript.ObjectPrototype)
	}
	return m.h.NewShaped(prototype, known.root, known.room)
}

// literalShapes returns an object literal's shape before its first key and after each.
func (m *Machine) literalShapes(ip *instruction) []uint32 {
	if ip.x == noShape {
		m.linkLiteral(ip)
	}
	return m.literals[ip.x]
}

func (m *Machine) linkLiteral(ip *instruction) {
	if m.literalRoots[ip.y] == 0 {
		m.literalRoots[ip.y] = m.h.NewRootShape()
	}
	shapes := []uint32{m.literalRoots[ip.y]}
	for _, key := range m.code().KeyLists[m.origin(ip).B] {
		shapes = append(shapes, m.h.Transition(shapes[len(shapes)-1], m.a.ToPropertyKey(m.intern(key)), heap.Plain))
	}
	ip.x, m.literals = uint32(len(m.literals)), append(m.literals, shapes)
}

func (m *Machine) objectLiteral(ip *instruction, w *window) Value {
	m.enterRealm()
	h, shapes := m.h, m.literalShapes(ip)
	prototype := m.a.Intrinsic(ecmascript.ObjectPrototype)
	h.Silence += int(ip.k)
	if shapes[ip.c] == heap.DictionaryShape {
		o := h.NewObject(prototype, 0)
		for i, key := range m.code().KeyLists[m.origin(ip).B] {
			m.a.CreateDataProperty(o, m.a.ToPropertyKey(m.intern(key)), m.escape(w, ip.b+uint16(i)))
		}
		h.Silence -= int(ip.k)
		return o
	}
	o, cells := h.NewUnfilled(prototype, shapes[ip.c], int(ip.y), int(ip.c))
	for i := range cells {
		slot, field := ip.b+uint16(i), &h.Shapes[shapes[i+1]].Field
		switch f := w.f[slot]; {
		case !w.isNumber(slot):
			*field, cells[i] = heap.FieldTagged, w.v[slot]
		case *field == heap.FieldTagged || *field == heap.FieldInt && isSmi(f):
			cells[i] = m.escape(w, slot)
		default:
			*field, cells[i] = heap.FieldDouble, h.NewField(f)
		}
	}
	h.Silence -= int(ip.k)
	return o
}

// isSmi reports whether V8 holds a number without a box.
func isSmi(f float64) bool { return math.Float64bits(float64(int32(f))) == math.Float64bits(f) }

func (m *Machine) arrayLiteral(ip *instruction, w *window) Value {
	m.enterRealm()
	switch {
	case ip.x == bytecode.HiddenArray:
		return m.hiddenArray(m.operands(w, ip.b, int(ip.c)))
	case ip.x == 0 || !m.h.Profiling:
		return m.arrayOf(ip, w)
	}
	m.h.Silence++
	array := m.arrayOf(ip, w)
	m.h.Silence--
	m.h.CountArray(array, ip.x&bytecode.LocalArray == 0, ip.x&bytecode.LocalElements == 0 || arrayAt(m.h, array).Elements.IsDoubles())
	return array
}

func (m *Machine) arrayOf(ip *instruction, w *window) (array Value) {
	numbers, doubles := true, false
	for slot := ip.b; slot < ip.b+ip.c && numbers; slot++ {
		numbers, doubles = w.isNumber(slot), doubles || !isSmi(w.f[slot])
	}
	if numbers && doubles {
		array = m.h.NewDoubleArray(w.f[ip.b:][:ip.c])
	} else {
		array = m.h.NewArrayOf(m.operands(w, ip.b, int(ip.c))...)
	}
	if m.manyRealms {
		m.a.AdoptRealm(array)
	}
	return array
}

// cloneObject starts a literal with a spread. As in V8, the copy has room for the source's properties inside it.
func (m *Machine) cloneObject(source Value) Value {
	room := 0
	if source.Tag() == value.TagObject {
		room = m.h.PropertyCount(source)
	}
	clone := m.h.NewObject(m.a.Intrinsic(ecmascript.ObjectPrototype), cmp.Or(room, emptyLiteralRoom))
	return or(m.a.CopyDataProperties(clone, source, nil), clone)
}

// hiddenArray returns an array that V8 does without. It keeps its doubles in the boxes that they have.
func (m *Machine) hiddenArray(values []Value) Value {
	m.h.Silence++
	array := m.h.NewArray(len(values))
	m.h.Silence--
	record := arrayAt(m.h, array)
	record.Length, record.Mixed = uint32(len(values)), true
	copy(m.h.Slice(record.Elements, len(values)), values)
	return array
}

// operands boxes a run of slots and returns it.
func (m *Machine) operands(w *window, first uint16, count int) []Value {
	for i := range uint16(count) {
		m.escape(w, first+i)
	}
	return w.v[first:][:count]
}

func (m *Machine) appendElement(array, v Value, hidden int32) {
	m.h.Silence += int(hidden)
	m.h.SetElement(array, m.h.ArrayLength(array), v)
	m.h.Silence -= int(hidden)
}

func (m *Machine) templateObject(c *code, index int32) Value {
	if c.templates == nil {
		c.templates = make([]Value, len(c.Templates))
	}
	if c.templates[index] != value.Undefined {
		return c.templates[index]
	}
	a, template := m.a, c.Templates[index]
	cooked, raw := make([]Value, len(template.Raw)), make([]Value, len(template.Raw))
	for i, text := range template.Raw {
		if raw[i] = m.intern(text); template.Cooked[i] != nil {
			cooked[i] = m.intern(*template.Cooked[i])
		}
	}
	object, rawObject := a.ArrayOf(cooked...), a.ArrayOf(raw...)
	a.DefinePropertyOrThrow(object, a.Key("raw"), ecmascript.Data(rawObject, 0))
	a.SetIntegrityLevel(rawObject, true)
	a.SetIntegrityLevel(object, true)
	c.templates[index] = object
	m.h.Keep(c.templates[index : index+1])
	return object
}

func (m *Machine) restProperties(source, keys Value) Value {
	excluded := make([]Value, m.h.ArrayLength(keys))
	for i := range excluded {
		excluded[i] = m.a.ToPropertyKey(m.h.Element(keys, i))
	}
	rest := m.a.NewPlainObject()
	return or(m.a.CopyDataProperties(rest, source, excluded), rest)
}

// or returns result, unless the outcome of an earlier step is thrown.
func or(outcome, result Value) Value {
	if outcome.Thrown() {
		return outcome
	}
	return result
}
