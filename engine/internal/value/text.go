package value

import (
	"cmp"
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// MaxStringLength is the most units that a string may have, as in V8.
const MaxStringLength = 1<<29 - 24

// Text is an immutable sequence of UTF-16 code units. It takes one byte a unit unless some unit is above
// 0xFF, so equal texts are equal under ==. It lives outside the JavaScript heap and needs no rooting.
type Text struct {
	data string // Latin-1, or little-endian UTF-16 when wide
	wide bool
}

// TextOf converts UTF-8. Invalid bytes become U+FFFD.
func TextOf(s string) Text {
	if isASCII(s) {
		return Text{data: s}
	}
	var b Builder
	b.WriteString(s)
	return b.Text()
}

// Latin1 returns the text with one unit for each byte of s.
func Latin1(s string) Text { return Text{data: s} }

// UTF16 returns the text of the given units.
func UTF16(units []uint16) Text {
	b := Builder{data: make([]byte, 0, len(units))}
	for _, unit := range units {
		b.WriteUnit(unit)
	}
	return b.Text()
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Len returns the number of units.
func (t Text) Len() int {
	if t.wide {
		return len(t.data) / 2
	}
	return len(t.data)
}

// Wide reports whether some unit is above 0xFF.
func (t Text) Wide() bool { return t.wide }

// Bytes returns the storage: Latin-1, or little-endian UTF-16 when the text is wide.
func (t Text) Bytes() string { return t.data }

// At returns unit i.
func (t Text) At(i int) uint16 {
	if t.wide {
		return uint16(t.data[2*i]) | uint16(t.data[2*i+1])<<8
	}
	return uint16(t.data[i])
}

// CodePointAt returns the code point that starts at unit i, and how many units it takes.
// A lone surrogate is its own code point.
func (t Text) CodePointAt(i int) (r rune, size int) {
	r = rune(t.At(i))
	if utf16.IsSurrogate(r) && i+1 < t.Len() {
		if pair := utf16.DecodeRune(r, rune(t.At(i+1))); pair != utf8.RuneError {
			return pair, 2
		}
	}
	return r, 1
}

// Slice returns units from up to, and not including, to.
func (t Text) Slice(from, to int) Text {
	if !t.wide {
		return Text{data: t.data[from:to]}
	}
	data := t.data[2*from : 2*to]
	for i := 1; i < len(data); i += 2 {
		if data[i] != 0 {
			return Text{data: data, wide: true}
		}
	}
	narrow := make([]byte, to-from)
	for i := range narrow {
		narrow[i] = data[2*i]
	}
	return Text{data: ownedString(narrow)}
}

// widened returns the text as UTF-16 bytes, whatever its form.
func (t Text) widened() string {
	if t.wide {
		return t.data
	}
	return ownedString(appendWidened(make([]byte, 0, 2*len(t.data)), t.data))
}

func appendWidened(to []byte, latin1 string) []byte {
	for i := range len(latin1) {
		to = append(to, latin1[i], 0)
	}
	return to
}

// Index returns the first position at or after from where sub occurs, or -1.
func (t Text) Index(sub Text, from int) int {
	if from > t.Len() || sub.wide && !t.wide {
		return -1
	}
	if !t.wide {
		if i := strings.Index(t.data[from:], sub.data); i >= 0 {
			return from + i
		}
		return -1
	}
	needle := sub.widened()
	for at := 2 * from; ; at++ {
		i := strings.Index(t.data[at:], needle)
		if i < 0 {
			return -1
		}
		if at += i; at%2 == 0 { // a match at an odd byte straddles two units
			return at / 2
		}
	}
}

// LastIndex returns the last position at or before from where sub occurs, or -1.
func (t Text) LastIndex(sub Text, from int) int {
	if from < 0 || sub.wide && !t.wide {
		return -1
	}
	end := min(min(from, t.Len())+sub.Len(), t.Len())
	if !t.wide {
		return strings.LastIndex(t.data[:end], sub.data)
	}
	needle := sub.widened()
	for end *= 2; ; {
		i := strings.LastIndex(t.data[:end], needle)
		if i < 0 {
			return -1
		}
		if i%2 == 0 {
			return i / 2
		}
		end = i + len(needle) - 1
	}
}

// HasPrefix reports whether t starts with prefix.
func (t Text) HasPrefix(prefix Text) bool {
	return prefix.Len() <= t.Len() && t.Slice(0, prefix.Len()) == prefix
}

// Compare orders two texts by their code units, and returns -1, 0 or 1.
func (t Text) Compare(u Text) int {
	if !t.wide && !u.wide {
		return strings.Compare(t.data, u.data)
	}
	for i := range min(t.Len(), u.Len()) {
		if order := cmp.Compare(t.At(i), u.At(i)); order != 0 {
			return order
		}
	}
	return cmp.Compare(t.Len(), u.Len())
}

// Concat returns t followed by u.
func (t Text) Concat(u Text) Text {
	if !t.wide && !u.wide {
		return Text{data: t.data + u.data}
	}
	return Text{data: t.widened() + u.widened(), wide: true}
}

// Units returns a copy of the code units.
func (t Text) Units() []uint16 {
	units := make([]uint16, t.Len())
	for i := range units {
		units[i] = t.At(i)
	}
	return units
}

// String converts to UTF-8. A lone surrogate becomes U+FFFD.
func (t Text) String() string {
	if !t.wide && isASCII(t.data) {
		return t.data
	}
	out := make([]byte, 0, len(t.data)+len(t.data)/2)
	for i := 0; i < t.Len(); {
		r, size := t.CodePointAt(i)
		out = utf8.AppendRune(out, r)
		i += size
	}
	return ownedString(out)
}

// ownedString converts without copying. Nothing may change the bytes afterwards.
func ownedString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// Builder makes a Text piece by piece. The zero Builder is empty.
type Builder struct {
	data []byte
	wide bool
}

// NewBuilder returns an empty Builder that writes to the capacity of buffer while that lasts.
func NewBuilder(buffer []byte) Builder { return Builder{data: buffer[:0]} }

// Len returns the number of units written.
func (b *Builder) Len() int { return b.Text().Len() }

// Text returns what has been written. Writing may go on afterwards.
func (b *Builder) Text() Text { return Text{data: ownedString(b.data), wide: b.wide} }

// Made reports whether t is the very memory that [Builder.Text] would return now.
func (b *Builder) Made(t Text) bool {
	return len(t.data) == len(b.data) && unsafe.StringData(t.data) == unsafe.SliceData(b.data)
}

// Grow makes room for n more bytes.
func (b *Builder) Grow(n int) {
	if cap(b.data)-len(b.data) < n {
		b.data = append(newBuffer(max(len(b.data)+n, 2*cap(b.data))), b.data...)
	}
}

// minUnzeroedBytes is the size from which zeroing a buffer costs more than the detour that avoids it.
const minUnzeroedBytes = 256

// newBuffer returns an empty slice with room for n bytes. It takes a large one from a strings.Builder, which does not zero it.
func newBuffer(n int) []byte {
	if n < minUnzeroedBytes {
		return make([]byte, 0, n)
	}
	var b strings.Builder
	b.Grow(n)
	b.WriteByte(0)
	return unsafe.Slice(unsafe.StringData(b.String()), b.Cap())[:0]
}

func (b *Builder) widen() {
	if !b.wide {
		b.data = appendWidened(make([]byte, 0, 2*cap(b.data)), ownedString(b.data))
		b.wide = true
	}
}

// WriteUnit appends one code unit.
func (b *Builder) WriteUnit(unit uint16) {
	if unit <= 0xFF && !b.wide {
		b.data = append(b.data, byte(unit))
		return
	}
	b.widen()
	b.data = append(b.data, byte(unit), byte(unit>>8))
}

// WriteSmall appends an inline string.
func (b *Builder) WriteSmall(s Value) {
	if n := len(b.data); !b.wide && cap(b.data)-n >= 8 {
		binary.LittleEndian.PutUint64(b.data[n:n+8], uint64(s>>8))
		b.data = b.data[:n+s.SmallLength()]
		return
	}
	for i := range s.SmallLength() {
		b.WriteUnit(uint16(s.SmallAt(i)))
	}
}

// WriteRune appends a code point, which may be a lone surrogate.
func (b *Builder) WriteRune(r rune) {
	if r > 0xFFFF {
		lead, trail := utf16.EncodeRune(r)
		b.WriteUnit(uint16(lead))
		r = trail
	}
	b.WriteUnit(uint16(r))
}

// WriteString appends UTF-8.
func (b *Builder) WriteString(s string) {
	if isASCII(s) {
		b.WriteText(Text{data: s})
		return
	}
	for _, r := range s {
		b.WriteRune(r)
	}
}

// WriteText appends t.
func (b *Builder) WriteText(t Text) {
	if t.wide {
		b.widen()
	}
	if b.wide == t.wide {
		b.data = append(b.data, t.data...)
	} else {
		b.data = appendWidened(b.data, t.data)
	}
}
