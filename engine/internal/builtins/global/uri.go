package global

import (
	"math/bits"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"gcprof/engine/internal/value"
)

const (
	uriMarks    = "-_.!~*'()"
	uriReserved = ";/?:@&=+$,#"
	hexDigits   = "0123456789ABCDEF"
)

// isSafe reports whether r is a letter or digit of ASCII, or one of the marks.
func isSafe(r rune, marks string) bool {
	letter := r | 0x20
	return letter >= 'a' && letter <= 'z' || r >= '0' && r <= '9' || r < utf8.RuneSelf && strings.IndexByte(marks, byte(r)) >= 0
}

func writeHex(out *value.Builder, prefix string, code rune, digits int) {
	out.WriteString(prefix)
	for shift := 4 * (digits - 1); shift >= 0; shift -= 4 {
		out.WriteUnit(uint16(hexDigits[code>>shift&15]))
	}
}

// readHex reads a prefix and so many hexadecimal digits at an index.
func readHex(text value.Text, at int, prefix string, digits int) (code uint16, ok bool) {
	if at+len(prefix)+digits > text.Len() {
		return 0, false
	}
	for i := range len(prefix) {
		if text.At(at+i) != uint16(prefix[i]) {
			return 0, false
		}
	}
	for i := range digits {
		switch unit := text.At(at + len(prefix) + i); {
		case unit >= '0' && unit <= '9':
			code = code<<4 | (unit - '0')
		case unit|0x20 >= 'a' && unit|0x20 <= 'f':
			code = code<<4 | (unit | 0x20 - 'a' + 10)
		default:
			return 0, false
		}
	}
	return code, true
}

// The encoders stop once their output is too long for a string, which their caller reports.

func encodeURI(text value.Text, marks string) (value.Text, bool) {
	var out value.Builder
	for at := 0; at < text.Len() && out.Len() <= value.MaxStringLength; {
		r, size := text.CodePointAt(at)
		at += size
		switch {
		case isSafe(r, marks):
			out.WriteRune(r)
		case utf16.IsSurrogate(r):
			return text, false
		default:
			for _, octet := range []byte(string(r)) {
				writeHex(&out, "%", rune(octet), 2)
			}
		}
	}
	return out.Text(), true
}

func decodeURI(text value.Text, preserved string) (value.Text, bool) {
	var out value.Builder
	for at := 0; at < text.Len(); {
		if text.At(at) != '%' {
			out.WriteUnit(text.At(at))
			at++
			continue
		}
		r, octets := readEncodedRune(text, at)
		if octets == 0 {
			return text, false
		}
		if octets == 1 && strings.ContainsRune(preserved, r) {
			out.WriteText(text.Slice(at, at+3))
		} else {
			out.WriteRune(r)
		}
		at += 3 * octets
	}
	return out.Text(), true
}

// readEncodedRune reads one character of percent-encoded UTF-8. It has no octets if it is malformed.
func readEncodedRune(text value.Text, at int) (r rune, octets int) {
	var encoded [utf8.UTFMax]byte
	for count := 1; octets < count; octets++ {
		octet, ok := readHex(text, at+3*octets, "%", 2)
		if !ok {
			return 0, 0
		}
		encoded[octets] = byte(octet)
		count = min(bits.LeadingZeros8(^encoded[0]), utf8.UTFMax)
	}
	if !utf8.Valid(encoded[:octets]) {
		return 0, 0
	}
	return utf8.DecodeRune(encoded[:octets])
}

func escape(text value.Text) (value.Text, bool) {
	var out value.Builder
	for at := 0; at < text.Len() && out.Len() <= value.MaxStringLength; at++ {
		switch r := rune(text.At(at)); {
		case isSafe(r, "@*_+-./"):
			out.WriteRune(r)
		case r <= 0xff:
			writeHex(&out, "%", r, 2)
		default:
			writeHex(&out, "%u", r, 4)
		}
	}
	return out.Text(), true
}

func unescape(text value.Text) (value.Text, bool) {
	var out value.Builder
	for at := 0; at < text.Len(); {
		unit, size := text.At(at), 1
		if code, ok := readHex(text, at, "%u", 4); ok {
			unit, size = code, 6
		} else if code, ok := readHex(text, at, "%", 2); ok {
			unit, size = code, 3
		}
		out.WriteUnit(unit)
		at += size
	}
	return out.Text(), true
}
