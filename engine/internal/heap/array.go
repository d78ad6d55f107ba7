package heap

import (
	"math"
	"unsafe"

	"gcprof/engine/internal/value"
)

// Array is elements and a length. It gains a backing object only with a named property, another
// prototype or an unusual element.
type Array struct {
	Backing Value
	// Elements is a block of Values or of doubles. Its slots from Length to Room are holes.
	Elements Value
	Length   uint32
	// Room is the capacity that V8 would have given the array. Elements holds at least as many slots.
	Room  uint32
	Hash  uint32
	Flags ArrayFlags
	// Mixed is set once the array is known to have held something other than numbers.
	Mixed bool
}

// ArrayFlags holds what is unusual about an array.
type ArrayFlags uint8

// The flags of an array.
const (
	// Sparse arrays may be longer than their room, and keep the elements that are far out or have
	// attributes of their own in the backing object, with a hole in the block.
	Sparse ArrayFlags = 1 << iota
	// Closed arrays are not extensible.
	Closed
	// Sealed makes every element in the block non-configurable.
	Sealed
	// Frozen makes every element in the block read-only.
	Frozen
	// FixedLength makes the length read-only.
	FixedLength
)

const (
	// MaxDenseLength is the longest that an array can be made in one step and still get a block.
	MaxDenseLength = 32 << 20
	maxGap         = 1 << 16
	// maxMovedByShift is the longest array that Shift copies down; a longer one gives up its first slot.
	maxMovedByShift = 100
)

// NewArray returns an empty array with room for so many elements.
func (h *Heap) NewArray(room int) Value {
	if room == 0 {
		return h.addArray(EmptyBlock, 0, 0)
	}
	return h.addArray(h.newCells(room, value.Hole), 0, room)
}

func (h *Heap) addArray(elements Value, length, room int) Value {
	if len(h.Arrays) == cap(h.Arrays) {
		h.grow(unsafe.Pointer(&h.Arrays), 1)
	}
	index := extendWithinCapacity(h, &h.Arrays, 1)
	record := &h.Arrays[index]
	record.Backing, record.Elements, record.Length, record.Room = value.Undefined, elements, uint32(length), uint32(room)
	record.Hash, record.Flags, record.Mixed = 0, 0, false
	array := value.Ref(value.TagArray, index)
	if h.Profiling {
		h.CountArray(array, true, true)
	}
	return array
}

// CountArray books either or both of the two things that a new array is in V8.
func (h *Heap) CountArray(array Value, itself, elements bool) {
	if itself {
		h.Count(KindArray, jsArrayBytes, array)
	}
	if record := &h.Arrays[array.Index()]; elements && record.Room > 0 {
		h.Count(KindArray, arrayBytes(int(record.Room)), record.Elements)
	}
}

// NewArrayOf returns an array of the given values, which may include holes.
func (h *Heap) NewArrayOf(values ...Value) Value {
	if len(values) == 0 {
		return h.NewArray(0)
	}
	array := h.addArray(h.newCellsOf(values, value.Hole), len(values), len(values))
	for _, v := range values {
		if !v.IsInt() && v != value.Hole {
			if v.IsNumber() {
				h.holdDoubles(array)
			}
			break
		}
	}
	return array
}

// NewDoubleArray returns an array of the given numbers, unboxed.
func (h *Heap) NewDoubleArray(numbers []float64) Value {
	elements := h.newDoubles(len(numbers))
	doubles := h.DoubleSlice(elements, len(numbers))
	for i, f := range numbers {
		doubles[i] = notHole(f)
	}
	return h.addArray(elements, len(numbers), len(numbers))
}

// CloneElements returns a new array of n elements of a plain array, held in the same way.
func (h *Heap) CloneElements(source Value, from, n int) Value {
	if n == 0 {
		return h.NewArray(0)
	}
	old := h.Arrays[source.Index()].Elements
	var elements Value
	if old.IsDoubles() {
		elements = h.newDoubles(n)
		copy(h.DoubleSlice(elements, n), h.DoubleSlice(old, from+n)[from:])
	} else {
		elements = h.newCells(n, value.Hole)
		copy(h.Slice(elements, n), h.Slice(old, from+n)[from:])
	}
	return h.addArray(elements, n, n)
}

// notHole replaces any NaN, since one read from a typed array could have the bits of a hole.
func notHole(f float64) float64 {
	if f != f {
		return math.NaN()
	}
	return f
}

// IsPlainArray reports whether v is an array whose block tells the whole story: a hole reads as
// undefined, every element can be written, and the length is within the room.
func (h *Heap) IsPlainArray(v Value) bool {
	if !v.IsArray() {
		return false
	}
	record := &h.Arrays[v.Index()]
	return record.Flags == 0 && record.Backing == value.Undefined && !h.IndexedPrototypes
}

// ArrayLength returns the length of an array.
func (h *Heap) ArrayLength(array Value) int { return int(h.Arrays[array.Index()].Length) }

// IsNear reports whether index i is close enough to an array's elements to be kept in their block.
func (h *Heap) IsNear(array Value, i int) bool {
	return uint(i) < uint(h.Arrays[array.Index()].Room)+maxGap
}

// HasElement reports whether an array's block has an element at i.
func (h *Heap) HasElement(array Value, i int) bool {
	record := &h.Arrays[array.Index()]
	if uint(i) >= uint(record.Room) {
		return false
	}
	if record.Elements.IsDoubles() {
		return math.Float64bits(h.DoubleSlice(record.Elements, i+1)[i]) != HoleBits
	}
	return h.Cell(record.Elements, i) != value.Hole
}

// Element returns what an array's block has at i, or Hole. A double gets a new box.
func (h *Heap) Element(array Value, i int) Value {
	record := &h.Arrays[array.Index()]
	if uint(i) >= uint(record.Room) {
		return value.Hole
	}
	if record.Elements.IsDoubles() {
		return h.boxElement(h.DoubleSlice(record.Elements, i+1)[i])
	}
	return h.Cell(record.Elements, i)
}

func (h *Heap) boxElement(f float64) Value {
	if math.Float64bits(f) == HoleBits {
		return value.Hole
	}
	return h.Number(f)
}

// SetElement stores v, or Hole, at i in an array's block, and lengthens the array to reach it.
func (h *Heap) SetElement(array Value, i int, v Value) {
	record := h.reach(array, i)
	if v.Tag() == value.TagNumber {
		h.holdDoubles(array)
	}
	switch {
	case !record.Elements.IsDoubles():
	case v.IsNumber():
		h.DoubleSlice(record.Elements, i+1)[i] = notHole(h.Float(v))
		return
	case v == value.Hole:
		fillHoles(h.DoubleSlice(record.Elements, i+1)[i:])
		return
	default:
		h.holdValues(array)
	}
	h.SetCell(record.Elements, i, v)
}

// SetElementDouble is [Heap.SetElement] for a number that has no box yet.
func (h *Heap) SetElementDouble(array Value, i int, f float64) {
	record := h.reach(array, i)
	if _, ok := smi(f); !ok {
		h.holdDoubles(array)
	}
	if record.Elements.IsDoubles() {
		h.DoubleSlice(record.Elements, i+1)[i] = notHole(f)
	} else {
		h.SetCell(record.Elements, i, h.Number(f))
	}
}

// reach makes an array long enough to have index i.
func (h *Heap) reach(array Value, i int) *Array {
	record := &h.Arrays[array.Index()]
	if i >= int(record.Room) {
		h.Reserve(array, grownRoom(i+1))
	}
	record.Length = max(record.Length, uint32(i+1))
	return record
}

// Reserve gives an array room for at least so many elements.
func (h *Heap) Reserve(array Value, room int) {
	record := &h.Arrays[array.Index()]
	if room <= int(record.Room) {
		return
	}
	if old := record.Elements; old == EmptyBlock || room > capacity(old) {
		used := int(min(record.Length, record.Room))
		var elements Value
		if old.IsDoubles() {
			elements = h.newDoubles(room)
			copy(h.DoubleSlice(elements, used), h.DoubleSlice(old, used))
		} else {
			elements = h.newCells(room, value.Hole)
			copy(h.Slice(elements, used), h.Slice(old, used))
		}
		h.setRef(array, &record.Elements, elements)
	}
	record.Room = uint32(room)
	h.Count(KindElements, arrayBytes(room), record.Elements)
}

// holdDoubles unboxes an array's elements if they are all numbers. A profile leaves the new block out:
// warm V8 remembers what each site's arrays turn into, and starts them that way.
func (h *Heap) holdDoubles(array Value) {
	record := &h.Arrays[array.Index()]
	if record.Mixed || record.Elements.IsDoubles() {
		return
	}
	cells := h.Slice(record.Elements, int(min(record.Length, record.Room)))
	for len(cells) > 0 && cells[len(cells)-1] == value.Hole {
		cells = cells[:len(cells)-1]
	}
	for _, v := range cells {
		if !v.IsNumber() && v != value.Hole {
			record.Mixed = true
			return
		}
	}
	elements := h.newDoubles(int(record.Room))
	doubles := h.DoubleSlice(elements, len(cells))
	for i, v := range cells {
		if v != value.Hole {
			doubles[i] = notHole(h.Float(v))
		}
	}
	h.rename(record.Elements, elements)
	h.setRef(array, &record.Elements, elements)
}

// holdValues boxes an array's doubles, so that it can hold anything.
func (h *Heap) holdValues(array Value) {
	record := &h.Arrays[array.Index()]
	elements := h.newCells(int(record.Room), value.Hole)
	for i, f := range h.DoubleSlice(record.Elements, int(min(record.Length, record.Room))) {
		h.SetCell(elements, i, h.boxElement(f))
	}
	record.Mixed = true
	h.rename(record.Elements, elements)
	h.setRef(array, &record.Elements, elements)
}

// Push appends v to a plain array.
func (h *Heap) Push(array, v Value) { h.SetElement(array, h.ArrayLength(array), v) }

// Pop removes and returns the last element of a plain array, or undefined.
func (h *Heap) Pop(array Value) Value {
	last := h.ArrayLength(array) - 1
	if last < 0 {
		return value.Undefined
	}
	v := h.Element(array, last)
	h.Truncate(array, last)
	return orUndefined(v)
}

// Shift removes and returns the first element of a plain array, or undefined.
func (h *Heap) Shift(array Value) Value {
	record := &h.Arrays[array.Index()]
	length := int(record.Length)
	if length == 0 {
		return value.Undefined
	}
	v := h.Element(array, 0)
	if length <= maxMovedByShift {
		h.CopyElements(array, 0, array, 1, length-1)
		h.Truncate(array, length-1)
	} else {
		h.SetElement(array, 0, value.Hole)
		h.preserve(array)
		record.Elements += 1 << 32
		record.Room--
		record.Length--
	}
	return orUndefined(v)
}

func orUndefined(v Value) Value {
	if v == value.Hole {
		return value.Undefined
	}
	return v
}

// Truncate shortens an array and keeps its room.
func (h *Heap) Truncate(array Value, length int) {
	record := &h.Arrays[array.Index()]
	if used := int(min(record.Length, record.Room)); length < used {
		if record.Elements.IsDoubles() {
			fillHoles(h.DoubleSlice(record.Elements, used)[length:])
		} else {
			cells := h.MutableSlice(record.Elements, length, used)
			for i := range cells {
				cells[i] = value.Hole
			}
		}
	}
	record.Length = uint32(length)
}

// SetLength does to an array's block what assigning to length does in V8, which gives up the storage
// of an array that is emptied.
func (h *Heap) SetLength(array Value, length int) {
	record := &h.Arrays[array.Index()]
	room := int(record.Room)
	switch {
	case length == 0:
		h.preserve(array)
		record.Elements, record.Room = EmptyBlock, 0
	case length > room && (length > MaxDenseLength || record.Flags != 0):
		record.Flags |= Sparse
	case length > room && room == 0:
		h.Reserve(array, length)
	case length > room:
		h.Reserve(array, max(length, grownRoom(room)))
	}
	h.Truncate(array, length)
	if length > 0 && 2*length+16 <= room {
		record.Room = uint32(length)
	}
}

// CopyElements copies n elements, holes included, between two plain arrays or within one, and lengthens
// the target to hold them.
func (h *Heap) CopyElements(target Value, at int, source Value, from, n int) {
	if n <= 0 {
		return
	}
	to, src := h.reach(target, at+n-1), &h.Arrays[source.Index()]
	if src.Elements.IsDoubles() {
		h.holdDoubles(target)
	}
	switch {
	case to.Elements.IsDoubles() != src.Elements.IsDoubles():
		for i := range n {
			h.SetElement(target, at+i, h.Element(source, from+i))
		}
	case to.Elements.IsDoubles():
		copy(h.DoubleSlice(to.Elements, at+n)[at:], h.DoubleSlice(src.Elements, from+n)[from:])
	default:
		copy(h.MutableSlice(to.Elements, at, at+n), h.Slice(src.Elements, from+n)[from:])
		h.RememberRange(to.Elements, at, at+n)
	}
}
