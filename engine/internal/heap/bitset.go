package heap

import (
	"iter"
	"math/bits"
)

// bitset has a bit for each record of a space. Bits beyond its end are zero.
type bitset []uint64

func (b bitset) has(i uint) bool { return i/64 < uint(len(b)) && b[i/64]>>(i%64)&1 != 0 }

// set sets a bit within the length, and reports whether it was zero.
func (b bitset) set(i uint) bool {
	old := b[i/64]
	b[i/64] = old | 1<<(i%64)
	return old>>(i%64)&1 == 0
}

// assign sets or clears the bits from up to to, which are within the length.
func (b bitset) assign(from, to int, isSet bool) {
	for from < to {
		count := min(64-from%64, to-from)
		mask := (uint64(1)<<count - 1) << (from % 64)
		if b[from/64] &^= mask; isSet {
			b[from/64] |= mask
		}
		from += count
	}
}

// find returns the first index from from on whose bit equals isSet, or to if there is none before it.
func (b bitset) find(from, to int, isSet bool) int {
	for ; from < to; from += 64 - from%64 {
		var word uint64
		if from/64 < len(b) {
			word = b[from/64]
		} else if isSet {
			return to
		}
		if !isSet {
			word = ^word
		}
		if word >>= from % 64; word != 0 {
			return min(from+bits.TrailingZeros64(word), to)
		}
	}
	return to
}

// runs yields the start and end of each run of bits that equal isSet, between from and to.
func (b bitset) runs(from, to int, isSet bool) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for start := b.find(from, to, isSet); start < to; start = b.find(from, to, isSet) {
			if from = b.find(start, to, !isSet); !yield(start, from) {
				return
			}
		}
	}
}
