package heap

import (
	"cmp"
	"math/big"
	"unsafe"

	"gcprof/engine/internal/value"
)

// bigIntRecord is a sign and a magnitude. It holds no Go pointer, so arithmetic gives Go's collector no work.
type bigIntRecord struct {
	// digits is a block of doubles that holds the words, unless they fit in the record.
	digits   Value
	words    [2]big.Word
	length   uint32
	negative bool
}

func (h *Heap) wordsOf(record *bigIntRecord) []big.Word {
	if record.digits == value.Undefined {
		return record.words[:record.length]
	}
	return unsafe.Slice((*big.Word)(unsafe.Pointer(&h.DoubleSlice(record.digits, 1)[0])), record.length)
}

// NewBigInt returns a copy of n as a Value.
func (h *Heap) NewBigInt(n *big.Int) Value {
	words := n.Bits()
	v, record := h.addBigInt(len(words), n.Sign() < 0)
	if len(words) > len(record.words) {
		class := h.classFor(len(words))
		record.digits = value.Ref(value.TagDoubles+value.Tag(class), extend(h, &h.Doubles[class], 1<<class))
	}
	copy(h.wordsOf(record), words)
	return v
}

// NewSmallBigInt is [Heap.NewBigInt] for a value of one word.
func (h *Heap) NewSmallBigInt(n int64) Value {
	magnitude := big.Word(max(n, -n))
	v, record := h.addBigInt(int(min(magnitude, 1)), n < 0)
	record.words[0] = magnitude
	return v
}

// addBigInt returns a BigInt of so many words, which the caller fills in.
func (h *Heap) addBigInt(length int, negative bool) (Value, *bigIntRecord) {
	if len(h.bigInts) == cap(h.bigInts) {
		h.grow(unsafe.Pointer(&h.bigInts), 1)
	}
	index := extendWithinCapacity(h, &h.bigInts, 1)
	record, v := &h.bigInts[index], value.Ref(value.TagBigInt, index)
	record.digits, record.words[0], record.length, record.negative = value.Undefined, 0, uint32(length), negative
	h.Count(KindBigInt, arrayBytes(length), v)
	return v, record
}

// SmallBigInt returns the value of a BigInt whose magnitude is under 2^63.
func (h *Heap) SmallBigInt(v Value) (n int64, ok bool) {
	record := &h.bigInts[v.Index()]
	n = int64(record.words[0])
	if ok = record.length <= 1 && n >= 0; record.negative {
		n = -n
	}
	return n, ok
}

// BigIntBits returns a BigInt modulo 2^64.
func (h *Heap) BigIntBits(v Value) (low uint64) {
	record := &h.bigInts[v.Index()]
	if record.length > 0 {
		low = uint64(h.wordsOf(record)[0])
	}
	if record.negative {
		return -low
	}
	return low
}

// ViewBigInt makes view share a BigInt's memory, and returns it. It is only for reading, until the next collection.
func (h *Heap) ViewBigInt(v Value, view *big.Int) *big.Int {
	record := &h.bigInts[v.Index()]
	if view.SetBits(h.wordsOf(record)); record.negative {
		view.Neg(view)
	}
	return view
}

// BigInt returns a copy of a BigInt's value.
func (h *Heap) BigInt(v Value) *big.Int { return new(big.Int).Set(h.ViewBigInt(v, new(big.Int))) }

// CompareBigInts returns -1, 0 or 1.
func (h *Heap) CompareBigInts(x, y Value) int {
	if small, ok := h.SmallBigInt(x); ok {
		if other, ok := h.SmallBigInt(y); ok {
			return cmp.Compare(small, other)
		}
	}
	return h.ViewBigInt(x, new(big.Int)).Cmp(h.ViewBigInt(y, new(big.Int)))
}
