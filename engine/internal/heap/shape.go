package heap

import "cmp"

// Flags holds a property's attributes.
type Flags uint8

// The attributes, and their two usual combinations.
const (
	Writable Flags = 1 << iota
	Enumerable
	Configurable
	// Accessor marks a property whose slot holds a block of getter and setter.
	Accessor

	// Plain is what assignment gives a new property.
	Plain = Writable | Enumerable | Configurable
	// Hidden is what a built-in method has.
	Hidden = Writable | Configurable
)

// Field is what a property has held so far. As in V8, it decides whether a number there gets a box of its own.
type Field uint8

// A field only ever moves down this list.
const (
	FieldInt Field = iota
	FieldDouble
	FieldTagged
)

const (
	// DictionaryShape is the shape of every object that keeps its properties in a hash table.
	DictionaryShape uint32 = iota
	// EmptyShape is the shape of a new object.
	EmptyShape
)

// Past these limits an object becomes a dictionary, which bounds the memory that immortal shapes take.
const (
	maxShapeProperties = 128
	maxShapes          = 1 << 18
	// Objects that are used as maps must not use up the shapes that constructors and literals need.
	maxComputedShapes   = 1 << 15
	maxComputedChildren = 256
)

const (
	maxLinearSearch = 8
	// searchesBeforeIndex spares an index to the shapes that objects only pass through.
	searchesBeforeIndex = 32
)

// Shape lists the keys of the objects that gained the same properties in the same order.
// Shapes never move or die.
type Shape struct {
	// Properties is in slot order.
	Properties []Property
	// Field describes the last property.
	Field Field

	parent   uint32
	children uint32
	latest   uint32 // the child that was last asked for
	root     uint32 // of its tree; 0 in the root itself
	longest  uint8  // in a root, the most properties of any descendant
	searches uint8
	// index is an open-addressed table of each slot plus one, in a large shape that is searched often.
	index *[2 * maxShapeProperties]uint8
}

// Property is one key of a shape.
type Property struct {
	Key   Value
	Flags Flags
	owner uint32 // the shape that added it
}

type transition struct {
	key   Value
	from  uint32
	flags uint32
}

// NewRootShape returns an empty shape whose descendants share nothing with those of any other. Giving each
// constructor its own, as V8 does, keeps one class's doubles from boxing another's integers.
func (h *Heap) NewRootShape() uint32 {
	if len(h.Shapes) >= maxShapes {
		return EmptyShape
	}
	h.Shapes = append(h.Shapes, Shape{})
	return uint32(len(h.Shapes) - 1)
}

// Transition returns the shape that adds a key of the source text to from, or DictionaryShape if there can be none.
func (h *Heap) Transition(from uint32, key Value, flags Flags) uint32 {
	return h.transition(from, key, flags, false)
}

func (h *Heap) transition(from uint32, key Value, flags Flags, computed bool) uint32 {
	if from == DictionaryShape || key.IsInt() {
		return DictionaryShape
	}
	parent := &h.Shapes[from]
	if to := parent.latest; to != 0 && h.Shapes[to].Properties[len(parent.Properties)] == (Property{key, flags, to}) {
		return to
	}
	edge := transition{key, from, uint32(flags)}
	if to, ok := h.transitions[edge]; ok {
		parent.latest = to
		return to
	}
	properties := parent.Properties
	if len(properties) >= maxShapeProperties || len(h.Shapes) >= maxShapes {
		return DictionaryShape
	}
	if computed {
		if parent.children >= maxComputedChildren && from != EmptyShape || h.computedShapes >= maxComputedShapes {
			return DictionaryShape
		}
		h.computedShapes++
	}
	if parent.children++; parent.children > 1 { // the first child extends its parent's list in place
		properties = properties[:len(properties):len(properties)]
	}
	to := uint32(len(h.Shapes))
	shape := Shape{Properties: append(properties, Property{h.Pin(key), flags, to}), parent: from}
	shape.root = cmp.Or(parent.root, from)
	root := &h.Shapes[shape.root]
	root.longest = max(root.longest, uint8(len(shape.Properties)))
	if flags&Writable == 0 {
		shape.Field = FieldTagged
	}
	h.Shapes = append(h.Shapes, shape)
	h.transitions[edge] = to
	return to
}

// Longest returns the most properties that an object which started with this root shape has had.
func (s *Shape) Longest() int { return int(s.longest) }

// Slot returns where objects of this shape keep key, or -1.
func (s *Shape) Slot(key Value) int {
	if key.IsInt() {
		return -1
	}
	if len(s.Properties) > maxLinearSearch && s.isIndexed() {
		return int(*s.probe(key)) - 1
	}
	for i := range s.Properties {
		if s.Properties[i].Key == key {
			return i
		}
	}
	return -1
}

// isIndexed counts a search, and reports whether there have been enough for s.index to be made.
func (s *Shape) isIndexed() bool {
	if s.searches < searchesBeforeIndex {
		s.searches++
	} else if s.index == nil {
		s.index = new([2 * maxShapeProperties]uint8)
		for i, p := range s.Properties {
			*s.probe(p.Key) = uint8(i + 1)
		}
	}
	return s.index != nil
}

// probe returns the entry of s.index that has key, or the empty one where it belongs.
func (s *Shape) probe(key Value) *uint8 {
	for i := uint8(hashBits(key)); ; i++ {
		if entry := &s.index[i]; *entry == 0 || s.Properties[*entry-1].Key == key {
			return entry
		}
	}
}

// reshape returns the shape with the same keys as this one, and the flags that flagsOf gives them.
func (h *Heap) reshape(shape uint32, flagsOf func(key Value, old Flags) Flags) uint32 {
	to := cmp.Or(h.Shapes[shape].root, shape)
	for _, p := range h.Shapes[shape].Properties {
		to = h.transition(to, p.Key, flagsOf(p.Key, p.Flags), true)
	}
	return to
}

// NewTaggedShape returns a new shape with the given plain properties, which may hold anything.
func (h *Heap) NewTaggedShape(keys ...Value) uint32 {
	shape := h.NewRootShape()
	for _, key := range keys {
		shape = h.Transition(shape, key, Plain)
		h.Shapes[shape].Field = FieldTagged
	}
	return shape
}
