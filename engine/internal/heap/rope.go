package heap

import "gcprof/engine/internal/value"

// A long rope that is read only a few times before it is rebuilt is cheaper to walk than to flatten.
// V8 flattens at the first read, so the heap does too while it counts allocations.
const (
	minWalkedLength = 1024
	maxWalkCount    = 4
	maxWalkDepth    = 12
)

func (h *Heap) isRope(s Value) bool {
	return s.Tag() == value.TagString && h.strings[s.Index()].right != value.Undefined
}

// mayWalk counts a read of s, and reports whether s is a rope that should not be flattened for it.
func (h *Heap) mayWalk(s Value) bool {
	if !h.isRope(s) || h.Profiling {
		return false
	}
	record := &h.strings[s.Index()]
	record.walkCount++
	return record.length >= minWalkedLength && record.walkCount <= maxWalkCount
}

// findLeaf returns the flat part of a rope that holds unit i, and the index in it. It returns the arguments if that lies too deep.
func (h *Heap) findLeaf(rope Value, i int) (leaf Value, index int) {
	leaf, index = rope, i
	for depth := 0; h.isRope(leaf); depth++ {
		if depth == maxWalkDepth {
			return rope, i
		}
		record := &h.strings[leaf.Index()]
		if leaf = record.left; index >= h.StringLength(leaf) {
			leaf, index = record.right, index-h.StringLength(leaf)
		}
	}
	return leaf, index
}

// sliceRope returns the units of s from up to to, which must not be empty, or Hole if either end lies too deep.
func (h *Heap) sliceRope(s Value, from, to, depth int) Value {
	if !h.isRope(s) || to-from == h.StringLength(s) {
		return h.Substring(s, from, to)
	} else if depth == maxWalkDepth {
		return value.Hole
	}
	left, right := h.strings[s.Index()].left, h.strings[s.Index()].right
	switch middle := h.StringLength(left); {
	case to <= middle:
		return h.sliceRope(left, from, to, depth+1)
	case from >= middle:
		return h.sliceRope(right, from-middle, to-middle, depth+1)
	default:
		left, right = h.sliceRope(left, from, middle, depth+1), h.sliceRope(right, 0, to-middle, depth+1)
	}
	if left == value.Hole || right == value.Hole {
		return value.Hole
	}
	return h.Join(left, right)
}

// The lengths of rope whose buffers are kept for appending to. Shorter ones are quick to copy, and longer ones costly to keep.
const (
	minGrowingLength = 256
	maxGrowingLength = 4 << 20
)

// flatten turns a rope into flat text. It keeps its own stack, since a rope may be millions deep.
func (h *Heap) flatten(rope Value) {
	record := &h.strings[rope.Index()]
	length, slot := int(record.length), len(h.growing)-1
	var b value.Builder
	pending := append(make([]Value, 0, 32), rope)
	for first := true; len(pending) > 0; first = false {
		s := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for h.isRope(s) {
			pending = append(pending, h.strings[s.Index()].right)
			s = h.strings[s.Index()].left
		}
		if !first {
			h.WriteString(&b, s)
			continue
		}
		// A loop that appends to a string and reads it would otherwise copy all of it each time.
		if at := h.growingSlot(s); at >= 0 {
			slot, b = at, h.growing[at]
			h.growing[at] = value.Builder{}
		}
		h.charge(rope, length-b.Len())
		if b.Grow(length - b.Len()); b.Len() == 0 {
			h.WriteString(&b, s)
		}
	}
	if length >= minGrowingLength && length <= maxGrowingLength {
		copy(h.growing[1:], h.growing[:slot])
		h.growing[0] = b
	}
	h.preserve(rope)
	record.left, record.right, record.text = value.Undefined, value.Undefined, b.Text()
	h.countString(len(record.text.Bytes()), rope)
}

// growingSlot returns the buffer that holds exactly the flat string s, or -1.
func (h *Heap) growingSlot(s Value) int {
	if s.Tag() == value.TagString && h.strings[s.Index()].length >= minGrowingLength {
		for i := range h.growing {
			if h.growing[i].Made(h.strings[s.Index()].text) {
				return i
			}
		}
	}
	return -1
}
