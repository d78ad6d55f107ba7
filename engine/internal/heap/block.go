package heap

import (
	"math"
	"math/bits"
	"unsafe"

	"gcprof/engine/internal/value"
)

// A block is a run of slots, named by a Value that holds its capacity class and the offset of its first
// slot. Properties, elements, scopes and internal slots are all blocks.

// EmptyBlock holds the elements of every array that has no room.
const EmptyBlock = Value(value.TagCells)

// HoleBits is the NaN that marks an absent element in a block of doubles.
const HoleBits uint64 = 0xFFF7_FFFF_FFF7_FFFF

// classes is the number of capacity classes.
const classes = 29

// classFor returns the smallest capacity class with room for n slots.
func (h *Heap) classFor(n int) int {
	class := bits.Len(uint(max(n, 1) - 1))
	if class >= classes {
		h.exhausted()
	}
	return class
}

// capacity returns the slots from a block's offset to its end. Shifting an array moves the offset inwards.
func capacity(block Value) int {
	size := 1 << (block & 31)
	return size - int(block.Index())&(size-1)
}

func (h *Heap) newCells(n int, fill Value) Value {
	block, cells := h.newStaleCells(n)
	for i := range cells {
		cells[i] = fill
	}
	return block
}

// newStaleCells returns a block of at least n slots, all of which the caller must fill.
func (h *Heap) newStaleCells(n int) (block Value, cells []Value) {
	class := h.classFor(n)
	vector, size := &h.Cells[class&31], 1<<(class&31)
	if len(*vector)+size > cap(*vector) {
		h.grow(unsafe.Pointer(vector), size)
	}
	offset := extendWithinCapacity(h, vector, size)
	return value.Ref(value.TagCells+value.Tag(class), offset), (*vector)[offset:]
}

// newCellsOf returns a block that starts with values, and has fill in its other slots.
func (h *Heap) newCellsOf(values []Value, fill Value) Value {
	block, cells := h.newStaleCells(len(values))
	for i := range cells {
		if cells[i] = fill; i < len(values) {
			cells[i] = values[i]
		}
	}
	return block
}

func (h *Heap) newDoubles(n int) Value {
	class := h.classFor(n)
	offset := extend(h, &h.Doubles[class], 1<<class)
	fillHoles(h.Doubles[class][offset:])
	return value.Ref(value.TagDoubles+value.Tag(class), offset)
}

func fillHoles(doubles []float64) {
	hole := math.Float64frombits(HoleBits)
	for ; len(doubles) >= 4; doubles = doubles[4:] {
		doubles[0], doubles[1], doubles[2], doubles[3] = hole, hole, hole, hole
	}
	for i := range doubles {
		doubles[i] = hole
	}
}

// NewBlock returns a block of at least n undefined slots. A profile leaves it out.
func (h *Heap) NewBlock(n int) Value { return h.newCells(n, value.Undefined) }

// NewScope returns a block for a parent scope and n-1 captured variables, of which the first holeCount are holes.
func (h *Heap) NewScope(parent Value, n, holeCount int) Value {
	scope, cells := h.newStaleCells(n)
	for i := range cells {
		if cells[i] = value.Undefined; i <= holeCount {
			cells[i] = value.Hole
		}
	}
	cells[0] = parent
	h.Count(KindContext, contextBytes(n-1), scope)
	return scope
}

// BlockOf returns a block that starts with the given values. A profile leaves it out.
func (h *Heap) BlockOf(values ...Value) Value { return h.newCellsOf(values, value.Undefined) }

// Cell returns slot i of a block.
func (h *Heap) Cell(block Value, i int) Value { return *h.cellAt(block + Value(i)<<32) }

// cellAt has no bounds check, so that the accessors stay small enough to inline.
func (h *Heap) cellAt(cell Value) *Value {
	return (*Value)(unsafe.Add(h.BlockBases[uint8(cell)], cell>>32*8))
}

// SetCell stores into slot i of a block, through the write barrier.
func (h *Heap) SetCell(block Value, i int, v Value) {
	if block += Value(i) << 32; h.NeedsBarrier(block, v) {
		h.writeBarrier(block, v)
	}
	*h.cellAt(block) = v
}

// NeedsBarrier reports whether storing v in a cell or a record takes more than the store itself.
func (h *Heap) NeedsBarrier(owner, v Value) bool {
	return v>>32 >= h.Barriers[uint8(v)] && owner>>32 < h.Marks[uint8(owner)]
}

// writeBarrier must run before v is stored in an old cell or record.
func (h *Heap) writeBarrier(owner, v Value) {
	h.preserve(owner)
	if h.IsYoung(v) {
		h.Remember(owner, 0)
	}
}

// Slice returns the first n slots of a block. It is valid until the next allocation. Only a new block may be changed through it.
func (h *Heap) Slice(block Value, n int) []Value {
	return h.Cells[block&31][block.Index():][:n:n]
}

// MutableSlice returns the slots from up to to of any block, for changing. It is valid until the next allocation.
// A caller that stores references through it must then call [Heap.RememberRange].
func (h *Heap) MutableSlice(block Value, from, to int) []Value {
	if h.cycle != nil && from < to {
		h.cycle.preserve(block.Tag(), int(block.Index())+from, int(block.Index())+to)
	}
	return h.Slice(block, to)[from:]
}

// preserve must run before a reference in a cell or a record is overwritten, so that concurrent marking sees the old one.
func (h *Heap) preserve(owner Value) {
	if h.cycle != nil {
		h.cycle.preserve(owner.Tag(), int(owner.Index()), int(owner.Index())+1)
	}
}

// DoubleSlice returns the first n slots of a block of doubles. It is valid until the next allocation.
func (h *Heap) DoubleSlice(block Value, n int) []float64 {
	return h.Doubles[block&31][block.Index():][:n:n]
}

// IsYoung reports whether v refers to something allocated since the last collection.
func (h *Heap) IsYoung(v Value) bool { return v>>32 >= h.Marks[uint8(v)] }

// Remember records that slot i of an old block refers to something young.
func (h *Heap) Remember(block Value, i int) {
	h.roots.remembered = append(h.roots.remembered, block+Value(i)<<32)
	h.Allocated += 8 // a loop that only stores must reach a collection too
}

// RememberRange is the write barrier for slots from up to to, after a bulk store.
func (h *Heap) RememberRange(block Value, from, to int) {
	if h.IsYoung(block) {
		return
	}
	for i, v := range h.Slice(block, to)[from:] {
		if h.IsYoung(v) {
			h.Remember(block, from+i)
		}
	}
}

// setRef stores into a field of owner's record, through the write barrier.
func (h *Heap) setRef(owner Value, field *Value, v Value) {
	if h.NeedsBarrier(owner, v) {
		h.writeBarrier(owner, v)
	}
	*field = v
}
