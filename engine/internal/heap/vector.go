package heap

import (
	"math"
	"unsafe"
)

// vector is what the collector needs of one type's storage. Indexes count slots.
type vector interface {
	length() int
	// address returns the first slot's address, which changes when the vector grows.
	address() unsafe.Pointer
	move(to, from, n int)
	// erase lets Go free what the records from up to to point to.
	erase(from, to int)
	truncate(length int)
	// shrink returns unused capacity to the system.
	shrink()
	// pad appends n zero slots.
	pad(n int)
	// grow makes room for n more slots.
	grow(h *Heap, n int)
	// external returns the bytes that the records from up to to hold outside the vector.
	external(from, to int) int
}

type slots[T any] struct {
	all *[]T
	// externalOf is set for the types that hold Go pointers.
	externalOf func(*T) int
	// region is reserved address space that holds a large vector, which then grows without being copied.
	region []byte
}

// minRegionBytes is the capacity from which a vector with no Go pointers moves to a region.
const minRegionBytes = 4 << 20

func (s *slots[T]) length() int             { return len(*s.all) }
func (s *slots[T]) address() unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(*s.all)) }
func (s *slots[T]) move(to, from, n int)    { copy((*s.all)[to:], (*s.all)[from:from+n]) }
func (s *slots[T]) slotBytes() int          { return int(unsafe.Sizeof((*s.all)[0])) }

func (s *slots[T]) pad(n int) {
	if len(*s.all)+n > cap(*s.all) {
		s.region = nil // append moves the vector to Go's heap
	}
	*s.all = append(*s.all, make([]T, n)...)
}

func (s *slots[T]) erase(from, to int) {
	if s.externalOf != nil {
		clear((*s.all)[from:to])
	}
}

func (s *slots[T]) truncate(length int) {
	s.erase(length, len(*s.all))
	*s.all = (*s.all)[:length]
}

func (s *slots[T]) shrink() {
	all := *s.all
	switch {
	case (cap(all)-4*len(all))*s.slotBytes() <= 4*nurseryBytes:
	case s.region != nil:
		releasePages(s.region[:cap(all)*s.slotBytes()], 2*len(all)*s.slotBytes())
		*s.all = all[: len(all) : 2*len(all)]
	default:
		*s.all = append(make([]T, 0, 2*len(all)), all...)
	}
}

func (s *slots[T]) grow(h *Heap, n int) {
	h.Demand(n * s.slotBytes())
	all := *s.all
	if len(all)+n > math.MaxUint32 {
		h.exhausted()
	}
	capacity := max(2*len(all), len(all)+n, 256)
	bytes := capacity * s.slotBytes()
	if bytes > len(s.region) {
		if s.region = nil; s.externalOf == nil && bytes >= minRegionBytes {
			s.region = reserveRegion(h, max(bytes, min(2*h.options.Limit, 16<<30)))
		}
		if s.region == nil {
			*s.all = append(make([]T, 0, capacity), all...)
			return
		}
		copy(unsafe.Slice((*T)(unsafe.Pointer(&s.region[0])), capacity), all)
	}
	*s.all = unsafe.Slice((*T)(unsafe.Pointer(&s.region[0])), capacity)[:len(all)]
}

func (s *slots[T]) external(from, to int) (bytes int) {
	if s.externalOf != nil {
		for i := from; i < to; i++ {
			bytes += s.externalOf(&(*s.all)[i])
		}
	}
	return bytes
}

// extend lengthens a vector by n slots, which hold stale data, and returns the first one's index.
func extend[T any](h *Heap, vector *[]T, n int) int {
	if len(*vector)+n > cap(*vector) {
		h.grow(unsafe.Pointer(vector), n)
	}
	return extendWithinCapacity(h, vector, n)
}

// extendWithinCapacity is the part of extend that Go inlines, for the most frequent allocations.
func extendWithinCapacity[T any](h *Heap, vector *[]T, n int) int {
	index := len(*vector)
	*vector = (*vector)[:index+n]
	h.Allocated += n * int(unsafe.Sizeof((*vector)[0]))
	return index
}

//go:noinline
func (h *Heap) grow(vector unsafe.Pointer, n int) {
	s := h.collector.byVector[vector]
	s.grow(h, n)
	h.BlockBases[s.tag] = s.address()
}

func (h *Heap) updateBlockBases() {
	for _, s := range h.collector.spaces {
		h.BlockBases[s.tag] = s.address()
	}
}
