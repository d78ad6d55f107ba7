package heap

import (
	"cmp"
	"math/bits"
	"strconv"
	"unsafe"

	"gcprof/engine/internal/value"
)

// stringRecord is a string too long to be inline: flat text, or a rope of two strings.
type stringRecord struct {
	// A rope has both halves. A flat string has no right, and left caches the property key that it names.
	left, right Value
	text        value.Text
	length      uint32
	hash        uint32 // zero until it is needed
	shared      bool   // the text is part of another string's
	walkCount   uint8  // of a rope; see mayWalk
}

// minRopeLength is the shortest string that V8 makes by reference to others rather than by copying.
const minRopeLength = 13

// smallText caches the Text of an inline string, which would otherwise cost a Go allocation at each use.
type smallText struct {
	small Value
	text  value.Text
}

func stringExternal(s *stringRecord) int {
	if s.shared {
		return 0
	}
	return len(s.text.Bytes())
}

// String returns a new string from UTF-8.
func (h *Heap) String(s string) Value { return h.NewString(value.TextOf(s)) }

// NewString returns a new string.
func (h *Heap) NewString(t value.Text) Value {
	var v Value
	if isSmall(t) {
		v = value.Small(t.Bytes())
	} else {
		var record *stringRecord
		v, record = h.addString(t.Len())
		record.text = t
		h.charge(v, len(t.Bytes()))
	}
	h.countString(len(t.Bytes()), v)
	return v
}

func (h *Heap) countString(bytes int, v Value) {
	if h.Profiling && bytes > 1 { // V8 keeps a table of the one-character strings
		h.Count(KindString, stringBytes(bytes), v)
	}
}

// addString returns a string of so many units. The caller sets its text or its halves.
func (h *Heap) addString(length int) (Value, *stringRecord) {
	if len(h.strings) == cap(h.strings) {
		h.grow(unsafe.Pointer(&h.strings), 1)
	}
	index := extendWithinCapacity(h, &h.strings, 1)
	// The slots beyond the length of a vector with Go pointers are zero.
	record := &h.strings[index]
	record.length = uint32(length)
	return value.Ref(value.TagString, index), record
}

// Join returns one string followed by another. The caller checks the length.
func (h *Heap) Join(left, right Value) Value {
	if left == value.EmptyString {
		return right
	}
	if right == value.EmptyString {
		return left
	}
	leftLength := h.StringLength(left)
	length := leftLength + h.StringLength(right)
	switch {
	case length <= value.MaxSmallLength && left.IsSmall() && right.IsSmall():
		v := left + Value(right.SmallLength()) | right>>8<<(8+8*leftLength)
		h.countString(length, v)
		return v
	case length < minRopeLength:
		return h.NewString(h.newShortText(left, right))
	}
	v, record := h.addString(length)
	record.left, record.right = left, right
	h.Count(KindString, ropeBytes, v)
	return v
}

// shortTextChunkBytes is the size of the allocations that short texts share. One live text keeps its whole chunk alive.
const shortTextChunkBytes = 128

// newShortText returns the text of left followed by right, which together are shorter than minRopeLength.
func (h *Heap) newShortText(left, right Value) value.Text {
	if cap(h.shortTexts) < minRopeLength+8 { // Builder.WriteSmall stores a whole word
		h.shortTexts = make([]byte, 0, shortTextChunkBytes)
	}
	b := value.NewBuilder(h.shortTexts)
	h.WriteString(&b, left)
	h.WriteString(&b, right)
	// A builder that widens leaves the chunk.
	if text := b.Text(); !text.Wide() {
		h.shortTexts = h.shortTexts[text.Len():text.Len()]
	}
	return b.Text()
}

// Substring returns the units of s from up to to.
func (h *Heap) Substring(s Value, from, to int) Value {
	if from == 0 && to == h.StringLength(s) {
		return s
	}
	if s.IsSmall() {
		v := s>>(8+8*from)&(1<<(8*(to-from))-1)<<8 | Value(value.TagSmall0) + Value(to-from)
		h.countString(to-from, v)
		return v
	}
	if from < to && h.mayWalk(s) {
		if slice := h.sliceRope(s, from, to, 0); slice != value.Hole {
			return slice
		}
	}
	text := h.Text(s).Slice(from, to)
	if to-from < minRopeLength {
		return h.NewString(text)
	}
	v, record := h.addString(to - from)
	record.text, record.shared = text, true
	h.Count(KindString, ropeBytes, v)
	return v
}

// StringLength returns the number of units in a string.
func (h *Heap) StringLength(s Value) int {
	switch s.Tag() {
	case value.TagString:
		return int(h.strings[s.Index()].length)
	case value.TagAtom:
		return h.atoms.list[s.Index()].text.Len()
	}
	return s.SmallLength()
}

// CharCodeAt returns unit i of a string.
func (h *Heap) CharCodeAt(s Value, i int) uint16 {
	if s.Tag() == value.TagString {
		if record := &h.strings[s.Index()]; record.right == value.Undefined {
			return record.text.At(i)
		} else if h.mayWalk(s) {
			s, i = h.findLeaf(s, i)
		}
	}
	if s.IsSmall() {
		return uint16(s.SmallAt(i))
	}
	return h.Text(s).At(i)
}

// Char returns the string of one unit.
func (h *Heap) Char(unit uint16) Value {
	if unit <= 0xFF {
		return Value(unit)<<8 | Value(value.TagSmall1)
	}
	return h.NewString(value.UTF16([]uint16{unit}))
}

// GoString returns a string as UTF-8.
func (h *Heap) GoString(s Value) string { return h.Text(s).String() }

// Text returns the text of a string, flattening a rope.
func (h *Heap) Text(s Value) value.Text {
	switch s.Tag() {
	case value.TagString:
		if h.strings[s.Index()].right != value.Undefined {
			h.flatten(s)
		}
		return h.strings[s.Index()].text
	case value.TagAtom:
		return h.atoms.list[s.Index()].text
	}
	cached := &h.smallTexts[uint8(hashBits(s))]
	if cached.small != s {
		*cached = smallText{s, h.newShortText(s, value.EmptyString)}
	}
	return cached.text
}

// WriteString appends a string to b.
func (h *Heap) WriteString(b *value.Builder, s Value) {
	if !s.IsSmall() {
		b.WriteText(h.Text(s))
		return
	}
	b.WriteSmall(s)
}

// CompareStrings orders two strings by their units, and returns -1, 0 or 1.
func (h *Heap) CompareStrings(x, y Value) int {
	if x.IsSmall() && y.IsSmall() {
		// Reversed, the first unit is the most significant; the tag, which holds the length, breaks ties.
		return cmp.Compare(bits.RotateLeft64(bits.ReverseBytes64(uint64(x)), 8), bits.RotateLeft64(bits.ReverseBytes64(uint64(y)), 8))
	}
	return h.Text(x).Compare(h.Text(y))
}

// StringsEqual reports whether two strings have the same units.
func (h *Heap) StringsEqual(x, y Value) bool {
	if x == y {
		return true
	}
	if x.IsSmall() || y.IsSmall() || x.Tag() == value.TagAtom && y.Tag() == value.TagAtom {
		return false
	}
	return h.StringLength(x) == h.StringLength(y) && h.Text(x) == h.Text(y)
}

// IntString returns an integer in decimal. V8 caches these strings, so a profile counts one only when
// a cache of the same size would have missed.
func (h *Heap) IntString(n int) Value {
	if uint(n) < 1e7 && !h.Profiling {
		var digits, length Value
		for ; n > 0 || length == 0; n, length = n/10, length+1 {
			digits = digits<<8 | Value('0'+n%10)
		}
		return digits<<8 | Value(value.TagSmall0) + length
	}
	var digits [20]byte
	text := strconv.AppendInt(digits[:0], int64(n), 10)
	cached := h.Profiling && h.hasConverted(n)
	if cached {
		h.Silence++
		defer func() { h.Silence-- }()
	}
	if len(text) > value.MaxSmallLength {
		return h.NewString(value.Latin1(string(text)))
	}
	v := value.Small(string(text))
	h.countString(len(text), v)
	return v
}
