package heap

import (
	"slices"
	"unsafe"

	"gcprof/engine/internal/value"
)

// Object is an ordinary object, or the backing object that holds the prototype and the named properties
// of an array, a function, a buffer or a view.
type Object struct {
	Proto Value
	// Slots is the block of property values, or the table of a dictionary.
	Slots Value
	// Internal is the block of internal slots, if the class has any.
	Internal Value
	Shape    uint32
	Hash     uint32
	Class    Class
	Flags    ObjectFlags
	// Room is how many properties fit before V8 would allocate. Slots holds at least as many.
	Room uint8
	// inObject is how much of Room V8 keeps inside the object itself.
	inObject uint8
}

// ObjectFlags holds what is unusual about an object.
type ObjectFlags uint8

// The flags of an object.
const (
	NotExtensible ObjectFlags = 1 << iota
	// Watched makes a change of keys, attributes or prototype raise Heap.Epoch.
	Watched
	// Exotic sends the internal methods to the class's own.
	Exotic
	Callable
	Constructor
	// ArrayBase marks the prototypes that plain arrays inherit from.
	ArrayBase
	// FixedPrototype marks Object.prototype.
	FixedPrototype
)

// Place says where an own property's value is kept.
type Place struct {
	Block Value
	Slot  int
	Flags Flags
}

// NewObject returns an empty object with room for so many properties.
func (h *Heap) NewObject(proto Value, room int) Value { return h.NewShaped(proto, EmptyShape, room) }

// NewShaped returns an object of the given shape, with every property undefined.
func (h *Heap) NewShaped(proto Value, shape uint32, room int) Value {
	return h.NewShapedAs(KindObject, proto, shape, room)
}

// NewShapedAs is [Heap.NewShaped] for an object that a profile counts under another kind.
func (h *Heap) NewShapedAs(kind Kind, proto Value, shape uint32, room int) Value {
	room = min(room, maxShapeProperties)
	o := h.addObject(proto, shape, room)
	h.Count(kind, objectBytes(room), o)
	return o
}

// NewUnfilled is [Heap.NewShaped] for a literal. The caller must fill the slots that it returns, one for each property.
func (h *Heap) NewUnfilled(proto Value, shape uint32, room, propertyCount int) (o Value, slots []Value) {
	room = min(room, maxShapeProperties)
	block, slots := h.newStaleCells(room)
	for i := propertyCount; i < len(slots); i++ {
		slots[i] = value.Undefined
	}
	o, _ = h.addRecord(proto, block, shape, room)
	h.Count(KindObject, objectBytes(room), o)
	return o, slots[:propertyCount]
}

func (h *Heap) addObject(proto Value, shape uint32, room int) Value {
	slots := EmptyBlock
	if room > 0 {
		slots = h.newCells(room, value.Undefined)
	}
	o, _ := h.addRecord(proto, slots, shape, room)
	return o
}

func (h *Heap) addRecord(proto, slots Value, shape uint32, room int) (Value, *Object) {
	if len(h.Objects) == cap(h.Objects) {
		h.grow(unsafe.Pointer(&h.Objects), 1)
	}
	index := extendWithinCapacity(h, &h.Objects, 1)
	// A composite literal would be built on the stack and copied, which stalls on store forwarding.
	record := &h.Objects[index]
	record.Proto, record.Slots, record.Internal, record.Shape, record.Hash = proto, slots, value.Undefined, shape, 0
	record.Class, record.Flags, record.Room, record.inObject = ClassNone, 0, uint8(room), uint8(room)
	return value.Ref(value.TagObject, index), record
}

// NewInstance returns an object of a built-in class, with the given internal slots.
func (h *Heap) NewInstance(class Class, proto Value, internal ...Value) Value {
	o, record := h.addRecord(proto, EmptyBlock, EmptyShape, 0)
	record.Class = class
	if len(internal) > 0 {
		record.Internal = h.BlockOf(internal...)
	}
	if h.Profiling {
		h.count(classTable[class].kind, classTable[class].bytes, o)
	}
	return o
}

// ClassOf returns the class of a TagObject, and ClassNone for any other value.
func (h *Heap) ClassOf(v Value) Class {
	if v.Tag() != value.TagObject {
		return ClassNone
	}
	return h.Objects[v.Index()].Class
}

// Internal returns internal slot i of an instance.
func (h *Heap) Internal(o Value, i int) Value { return h.Cell(h.Objects[o.Index()].Internal, i) }

// SetInternal stores into internal slot i of an instance.
func (h *Heap) SetInternal(o Value, i int, v Value) { h.SetCell(h.Objects[o.Index()].Internal, i, v) }

// header returns the fields that every kind of object has. An ordinary object has no backing field.
func (h *Heap) header(o Value) (backing *Value, hash *uint32) {
	switch i := o.Index(); o.Tag() {
	case value.TagObject:
		return nil, &h.Objects[i].Hash
	case value.TagArray:
		return &h.Arrays[i].Backing, &h.Arrays[i].Hash
	case value.TagBuffer:
		return &h.Buffers[i].Backing, &h.Buffers[i].Hash
	case value.TagView:
		return &h.Views[i].Backing, &h.Views[i].Hash
	}
	f := h.Function(o)
	return &f.Backing, &f.Hash
}

// BackingOf returns the ordinary object that holds o's named properties: o itself, its backing object,
// or undefined if it has none yet.
func (h *Heap) BackingOf(o Value) Value {
	if o.Tag() == value.TagObject {
		return o
	}
	backing, _ := h.header(o)
	return *backing
}

// NewBacking gives o a backing object, and returns it. V8 has no such thing, so a profile leaves it out.
func (h *Heap) NewBacking(o, proto Value, room int) Value {
	backing := h.addObject(proto, EmptyShape, room)
	field, _ := h.header(o)
	h.setRef(o, field, backing)
	return backing
}

// NewBackingOf gives o a backing object of a shape with no numbers in boxes, and the values of its properties.
func (h *Heap) NewBackingOf(o, proto Value, shape uint32, values ...Value) {
	slots := h.BlockOf(values...)
	backing, record := h.addRecord(proto, slots, shape, len(values))
	record.inObject = 0
	field, _ := h.header(o)
	h.setRef(o, field, backing)
	h.Count(KindProperties, arrayBytes(len(values)), slots)
}

// RemoveBacking discards the backing object of an array that no longer needs it.
func (h *Heap) RemoveBacking(array Value) {
	h.setRef(array, &h.Arrays[array.Index()].Backing, value.Undefined)
}

// changed records that an object's keys, attributes or prototype are about to change.
func (h *Heap) changed(record *Object) {
	if record.Flags&Watched != 0 {
		h.Epoch++
	}
}

// SetProto changes the prototype of an ordinary object, with no checks.
func (h *Heap) SetProto(o, proto Value) {
	record := &h.Objects[o.Index()]
	h.changed(record)
	if record.Flags&ArrayBase != 0 {
		h.IndexedPrototypes = true
	}
	h.setRef(o, &record.Proto, proto)
}

// Find locates an own property of an ordinary object.
func (h *Heap) Find(o, key Value) (Place, bool) {
	record := &h.Objects[o.Index()]
	if record.Shape == DictionaryShape {
		t := &h.tables[record.Slots.Index()]
		at := h.findEntry(t, key)
		if at < 0 {
			return Place{}, false
		}
		return h.entryPlace(t, at), true
	}
	shape := &h.Shapes[record.Shape]
	slot := shape.Slot(key)
	if slot < 0 {
		return Place{}, false
	}
	return Place{record.Slots, slot, shape.Properties[slot].Flags}, true
}

func (h *Heap) entryPlace(t *table, at int) Place {
	return Place{t.entries, at + 1, Flags(h.Cell(t.entries, at+2).Int())}
}

// Load returns a property's value. A field's own box is copied, since a later store would change it.
func (h *Heap) Load(p Place) Value {
	v := h.Cell(p.Block, p.Slot)
	if v.Tag() == value.TagField {
		return h.Number(h.Numbers[v.Index()])
	}
	return v
}

// fieldOf returns what a slot of o has held so far, or nil in a dictionary.
func (h *Heap) fieldOf(o Value, slot int) *Field {
	shape := h.Objects[o.Index()].Shape
	if shape == DictionaryShape {
		return nil
	}
	return &h.Shapes[h.Shapes[shape].Properties[slot].owner].Field
}

// StoreField overwrites the data property of o that is at p.
func (h *Heap) StoreField(o Value, p Place, v Value) {
	old := h.Cell(p.Block, p.Slot)
	if v.IsNumber() && (old.Tag() == value.TagField || !isSmi(v)) && h.storeInBox(o, p, h.Float(v)) {
		return
	}
	if old.Tag() == value.TagField {
		*h.fieldOf(o, p.Slot) = FieldTagged
	}
	h.SetCell(p.Block, p.Slot, v)
}

// StoreDouble is [Heap.StoreField] for a number that has no box yet.
func (h *Heap) StoreDouble(o Value, p Place, f float64) {
	if n, ok := smi(f); ok {
		h.StoreField(o, p, n)
	} else if !h.storeInBox(o, p, f) {
		h.SetCell(p.Block, p.Slot, h.Number(f))
	}
}

// storeInBox stores f in the field's own box, making it if need be. It reports false for a field that
// holds other things than numbers.
func (h *Heap) storeInBox(o Value, p Place, f float64) bool {
	old := h.Cell(p.Block, p.Slot)
	if old.Tag() == value.TagField {
		h.Numbers[old.Index()] = f
		return true
	}
	field := h.fieldOf(o, p.Slot)
	if field == nil {
		return false
	}
	if *field == FieldTagged || !old.IsInt() {
		*field = FieldTagged
		return false
	}
	*field = FieldDouble
	h.SetCell(p.Block, p.Slot, h.NewField(f))
	return true
}

// NewField returns a box for one field to own.
func (h *Heap) NewField(f float64) Value {
	box := h.newBox(value.TagField, f)
	h.Count(KindHeapNumber, NumberBytes, box)
	return box
}

// isSmi reports whether 64-bit V8 holds v without a box.
func isSmi(v Value) bool { return v.IsInt() && int(int32(v.Int())) == v.Int() }

func smi(f float64) (Value, bool) {
	n, ok := SafeInteger(f)
	return value.Int(n), ok && int(int32(n)) == n
}

// AddField moves o to a child of its shape, and stores v in the new slot.
func (h *Heap) AddField(o Value, shape uint32, v Value) {
	switch field := &h.Shapes[shape].Field; {
	case !v.IsNumber():
		*field = FieldTagged
	case *field == FieldDouble, *field == FieldInt && !isSmi(v):
		*field = FieldDouble
		v = h.NewField(h.Float(v))
	}
	h.addSlot(o, shape, v)
}

// AddDouble is [Heap.AddField] for a number that has no box yet.
func (h *Heap) AddDouble(o Value, shape uint32, f float64) {
	if n, ok := smi(f); ok {
		h.AddField(o, shape, n)
	} else if field := &h.Shapes[shape].Field; *field == FieldTagged {
		h.addSlot(o, shape, h.Number(f))
	} else {
		*field = FieldDouble
		h.addSlot(o, shape, h.NewField(f))
	}
}

// propertyGrowth is how many slots V8 adds to an object that is full.
const propertyGrowth = 3

func (h *Heap) addSlot(o Value, shape uint32, v Value) {
	record := &h.Objects[o.Index()]
	h.changed(record)
	slot := len(h.Shapes[shape].Properties) - 1
	if slot >= int(record.Room) {
		record.Room += propertyGrowth
		if room := int(record.Room); room > capacity(record.Slots) {
			slots := h.newCells(room, value.Undefined)
			copy(h.Slice(slots, slot), h.Slice(record.Slots, slot))
			h.setRef(o, &record.Slots, slots)
		}
		h.Count(KindProperties, arrayBytes(int(record.Room-record.inObject)), record.Slots)
	}
	record.Shape = shape
	h.SetCell(record.Slots, slot, v)
}

// AddProperty gives an ordinary object a property that it does not have.
func (h *Heap) AddProperty(o, key, v Value, flags Flags) {
	record := &h.Objects[o.Index()]
	if shape := h.transition(record.Shape, key, flags, true); shape != DictionaryShape {
		h.AddField(o, shape, v)
		return
	}
	if h.Profiling && key.IsInt() && h.countAsElement(o, key.Int()) {
		h.Silence++
		defer func() { h.Silence-- }()
	}
	h.MakeDictionary(o)
	h.changed(record)
	if key.IsInt() && record.Flags&ArrayBase != 0 {
		h.IndexedPrototypes = true
	}
	h.addDictionaryEntry(record.Slots, key, v, flags)
}

// countAsElement reports whether V8 would keep a new integer key in a block of elements, as an array
// does, and counts that block's growth.
func (h *Heap) countAsElement(o Value, index int) bool {
	h.Silence++
	h.MakeDictionary(o)
	h.Silence--
	t := &h.tables[h.Objects[o.Index()].Slots.Index()]
	if index >= t.elementRoom+maxElementGap {
		return false
	}
	if index >= t.elementRoom {
		t.elementRoom = grownRoom(index + 1)
		h.Count(KindElements, arrayBytes(t.elementRoom), o)
	}
	return true
}

func (h *Heap) addDictionaryEntry(dictionary, key, v Value, flags Flags) {
	entries, at := h.addEntry(dictionary, key)
	h.SetCell(entries, at+1, v)
	h.SetCell(entries, at+2, value.Int(int(flags)))
}

// DefineProperty gives an ordinary object a property, or replaces its value and attributes, with no checks.
func (h *Heap) DefineProperty(o, key, v Value, flags Flags) {
	p, ok := h.Find(o, key)
	if !ok {
		h.AddProperty(o, key, v, flags)
		return
	}
	if (p.Flags|flags)&Accessor != 0 {
		h.changed(&h.Objects[o.Index()])
	}
	h.StoreField(o, p, v)
	h.SetFlags(o, key, flags)
}

// SetFlags changes the attributes of a property that an ordinary object has.
func (h *Heap) SetFlags(o, key Value, flags Flags) {
	flagsOf := func(other Value, old Flags) Flags {
		if other == key {
			return flags
		}
		return old
	}
	if p, _ := h.Find(o, key); p.Flags != flags && !h.changeShape(o, flagsOf) {
		p, _ = h.Find(o, key)
		h.SetCell(p.Block, p.Slot+1, value.Int(int(flags)))
	}
}

// ClearFlags takes attributes from every property of an ordinary object but the private ones.
func (h *Heap) ClearFlags(o Value, cleared Flags) {
	flagsOf := func(key Value, old Flags) Flags {
		if h.IsPrivate(key) {
			return old
		}
		return old &^ cleared
	}
	if !h.changeShape(o, flagsOf) {
		for _, key := range h.AppendKeys(nil, o) {
			p, _ := h.Find(o, key)
			h.SetCell(p.Block, p.Slot+1, value.Int(int(flagsOf(key, p.Flags))))
		}
	}
}

// changeShape gives o's properties new attributes. If no shape can, it leaves o a dictionary and reports false.
func (h *Heap) changeShape(o Value, flagsOf func(key Value, old Flags) Flags) bool {
	record := &h.Objects[o.Index()]
	h.changed(record)
	shape := h.reshape(record.Shape, flagsOf)
	if shape == DictionaryShape {
		h.MakeDictionary(o)
		return false
	}
	record.Shape = shape
	return true
}

// RemoveProperty deletes a property of an ordinary object, with no checks.
func (h *Heap) RemoveProperty(o, key Value) {
	record := &h.Objects[o.Index()]
	h.changed(record)
	shape := &h.Shapes[record.Shape]
	if last := len(shape.Properties) - 1; last >= 0 && shape.Properties[last].Key == key {
		h.SetCell(record.Slots, last, value.Undefined)
		record.Shape = shape.parent
		return
	}
	h.MakeDictionary(o)
	h.TableDelete(record.Slots, key)
}

// MakeDictionary moves an ordinary object's properties into a hash table, if they are not there yet.
func (h *Heap) MakeDictionary(o Value) {
	record := &h.Objects[o.Index()]
	if record.Shape == DictionaryShape {
		return
	}
	h.changed(record)
	dictionary := h.NewTable(dictionaryTable)
	for slot, p := range h.Shapes[record.Shape].Properties {
		v := h.Cell(record.Slots, slot)
		if v.Tag() == value.TagField {
			v = h.TempNumber(h.Numbers[v.Index()])
		}
		h.addDictionaryEntry(dictionary, p.Key, v, p.Flags)
	}
	record.Shape, record.Room = DictionaryShape, 0
	h.setRef(o, &record.Slots, dictionary)
}

// PropertyCount returns how many properties an ordinary object has.
func (h *Heap) PropertyCount(o Value) int {
	record := &h.Objects[o.Index()]
	if record.Shape == DictionaryShape {
		return h.TableSize(record.Slots)
	}
	return len(h.Shapes[record.Shape].Properties)
}

// AppendKeys appends the keys of an ordinary object in the order they were added, private ones included.
func (h *Heap) AppendKeys(keys []Value, o Value) []Value {
	record := &h.Objects[o.Index()]
	if record.Shape != DictionaryShape {
		keys = slices.Grow(keys, len(h.Shapes[record.Shape].Properties))
		for _, p := range h.Shapes[record.Shape].Properties {
			keys = append(keys, p.Key)
		}
		return keys
	}
	t := &h.tables[record.Slots.Index()]
	keys = slices.Grow(keys, t.live)
	for i := range t.used {
		if key := h.Cell(t.entries, i*t.stride); key != value.Hole {
			keys = append(keys, key)
		}
	}
	return keys
}
