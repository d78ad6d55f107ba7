package vm

import (
	"math"

	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

const (
	cacheBits = 11
	cacheSize = 1 << cacheBits
	// noShape is the shape of no object.
	noShape = math.MaxUint32

	arrayGuard  = Value(value.TagArray)
	stringGuard = Value(value.TagString)
)

// A cacheEntry says where all receivers of one shape and guard keep one key. The sites that meet too
// many shapes to remember share a table of these. A collection that could move an entry's Values raises the epoch, so it is no root.
type cacheEntry struct {
	key Value
	// guard is the prototype of a shaped receiver, a dictionary itself, or the tag of one with no object record.
	guard Value
	// place is the property's cell; or its slot<<32 if own; or, for a store that adds it, that plus the new shape.
	place         Value
	shape, epoch  uint32
	own, accessor bool
}

func cacheIndex(keyAndGuard Value, shape uint32) Value {
	return (keyAndGuard + Value(shape)<<20) * golden >> (64 - cacheBits)
}

// identify returns what the caches know a receiver by, and the record of its named properties if it has one.
func (m *Machine) identify(v Value) (guard Value, shape uint32, object *heap.Object, ok bool) {
	if v.IsString() {
		return stringGuard, noShape, nil, true
	}
	if !v.IsObject() {
		return 0, 0, nil, false
	}
	backing := m.h.BackingOf(v)
	switch {
	case backing != value.Undefined:
	case v.IsArray():
		return arrayGuard, noShape, nil, true
	case v.Tag() == value.TagView:
		return Value(value.TagView) | Value(viewAt(m.h, v).Type)<<8, noShape, nil, true
	default:
		return 0, 0, nil, false
	}
	object = objectAt(m.h, backing)
	if object.Shape != heap.DictionaryShape {
		return object.Proto, object.Shape, object, true
	}
	// To watch a dictionary that serves as a hash map would empty every cache at each new key.
	return v, object.Shape, object, object.Flags&heap.Watched != 0
}

// findLoad returns where v has key, or nil if that cannot be cached.
func (m *Machine) findLoad(v, key Value) (*cacheEntry, *heap.Object) {
	guard, shape, object, ok := m.identify(v)
	if !ok {
		return nil, nil
	}
	entry := &m.loads[cacheIndex(key+guard, shape)]
	if entry.key == key && entry.guard == guard && entry.shape == shape && entry.epoch == m.h.Epoch {
		return entry, object
	}
	found := m.a.Lookup(v, key)
	if !found.Cacheable {
		return nil, nil
	}
	_, _, object, _ = m.identify(v) // the lookup may have allocated
	*entry = cacheEntry{key: key, guard: guard, shape: shape, epoch: m.h.Epoch, place: m.undefinedCell[0]}
	if found.Exists {
		entry.own, entry.accessor = found.Own && shape != heap.DictionaryShape, found.Place.Flags&heap.Accessor != 0
		if entry.place = cellOf(found.Place.Block, found.Place.Slot); entry.own {
			entry.place = cellOf(0, found.Place.Slot)
		}
	}
	m.h.NoteCached(guard, entry.place)
	return entry, object
}

// content returns what is in the property's slot.
func (m *Machine) content(entry *cacheEntry, object *heap.Object) Value {
	if entry.own {
		return *cellAt(m.h, object.Slots+entry.place)
	}
	return *cellAt(m.h, entry.place)
}

// peek returns a property's value if that takes no call and no allocation, and a hole otherwise.
func (m *Machine) peek(v, key Value) Value {
	if entry, object := m.findLoad(v, key); entry != nil && !entry.accessor {
		if content := m.content(entry, object); content.Tag() != value.TagField {
			return content
		}
	}
	return value.Hole
}

// get is the agent's Get for a key that is not an index, through the cache.
func (m *Machine) get(v, key Value) Value {
	if content := m.peek(v, key); content != value.Hole {
		return content
	}
	return m.a.Get(v, key)
}

// defining marks the key of a store that ignores setters and read-only properties up the chain.
const defining = Value(value.ThrownBit)

// findStore returns how a shaped object takes a store of key, or nil if that cannot be cached.
func (m *Machine) findStore(v, markedKey Value) *cacheEntry {
	if v.Tag() != value.TagObject || objectAt(m.h, v).Shape == heap.DictionaryShape {
		return nil
	}
	object := *objectAt(m.h, v)
	entry := &m.stores[cacheIndex(markedKey+object.Proto, object.Shape)]
	if entry.key != markedKey || entry.guard != object.Proto || entry.shape != object.Shape || entry.epoch != m.h.Epoch {
		plan, ok := m.planStore(v, markedKey&^defining, markedKey&defining != 0)
		if !ok {
			return nil
		}
		plan.key, plan.guard, plan.shape, plan.epoch = markedKey, object.Proto, object.Shape, m.h.Epoch
		*entry = plan
		m.h.NoteCached(plan.guard, plan.place)
	}
	if !entry.own && !entry.accessor && object.Flags&heap.NotExtensible != 0 {
		return nil
	}
	return entry
}

func (m *Machine) planStore(v, key Value, defines bool) (cacheEntry, bool) {
	if place, ok := m.h.Find(v, key); ok {
		writable := place.Flags&heap.Writable != 0 && (!defines || place.Flags == heap.Plain)
		return cacheEntry{own: true, place: cellOf(0, place.Slot)}, writable
	}
	if !defines {
		switch found := m.a.Lookup(v, key); {
		case !found.Cacheable:
			return cacheEntry{}, false
		case found.Exists && found.Place.Flags&heap.Accessor != 0:
			return cacheEntry{accessor: true, place: cellOf(found.Place.Block, found.Place.Slot)}, true
		case found.Exists && found.Place.Flags&heap.Writable == 0:
			return cacheEntry{}, false
		}
	}
	from := objectAt(m.h, v).Shape
	to := m.h.Transition(from, key, heap.Plain)
	return cacheEntry{place: cellOf(Value(to), len(m.h.Shapes[from].Properties))}, to != heap.DictionaryShape
}
