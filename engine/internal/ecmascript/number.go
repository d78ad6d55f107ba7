package ecmascript

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"

	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// NumberToString is Number::toString in base 10 (6.1.6.1.20).
func NumberToString(f float64) string {
	switch size := math.Abs(f); {
	case f != f:
		return "NaN"
	case f == 0:
		return "0"
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	case size >= 1e-6 && size < 1e21:
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	// Go pads an exponent to two digits, and JavaScript does not.
	return strings.Replace(strconv.FormatFloat(f, 'e', -1, 64), "e-0", "e-", 1)
}

// Int32 is ToInt32 of a number.
func Int32(f float64) int32 { return heap.WrapInt32(f) }

// IsSpace reports whether a unit is white space or a line terminator.
func IsSpace(unit uint16) bool {
	switch unit {
	case '\t', '\n', '\v', '\f', '\r', ' ', 0xA0, 0x2028, 0x2029, 0xFEFF:
		return true
	}
	return unit > 0xFF && unicode.Is(unicode.Zs, rune(unit))
}

// TrimSpace removes white space from the start of t, its end, or both.
func TrimSpace(t value.Text, start, end bool) value.Text {
	from, to := 0, t.Len()
	for start && from < to && IsSpace(t.At(from)) {
		from++
	}
	for end && from < to && IsSpace(t.At(to-1)) {
		to--
	}
	return t.Slice(from, to)
}

// splitRadix takes a 0x, 0o or 0b off the front of s.
func splitRadix(s string) (digits string, radix int) {
	if len(s) > 2 && s[0] == '0' {
		if radix := [...]int{10, 16, 8, 2}[1+strings.IndexByte("xob", s[1]|0x20)]; radix != 10 {
			return s[2:], radix
		}
	}
	return s, 10
}

// StringToNumber is the conversion of 7.1.4.1.1.
func StringToNumber(t value.Text) float64 {
	s := TrimSpace(t, true, true).String()
	if _, radix := splitRadix(s); radix != 10 {
		n, ok := StringToBigInt(t)
		if !ok {
			return math.NaN()
		}
		return BigIntToNumber(n)
	}
	switch s {
	case "":
		return 0
	case "Infinity", "+Infinity":
		return math.Inf(1)
	case "-Infinity":
		return math.Inf(-1)
	}
	// With these characters only, Go's syntax is JavaScript's. Out of range is an infinity in both.
	if strings.Trim(s, "0123456789+-.eE") == "" {
		if f, err := strconv.ParseFloat(s, 64); err == nil || math.IsInf(f, 0) {
			return f
		}
	}
	return math.NaN()
}

// StringToBigInt is the conversion of 7.1.14.
func StringToBigInt(t value.Text) (*big.Int, bool) {
	digits, radix := splitRadix(TrimSpace(t, true, true).String())
	if digits == "" {
		return new(big.Int), true
	}
	if radix != 10 && (digits[0] == '+' || digits[0] == '-') {
		return nil, false
	}
	return new(big.Int).SetString(digits, radix)
}

// BigIntToNumber returns the number nearest to n.
func BigIntToNumber(n *big.Int) float64 {
	f, _ := n.Float64()
	return f
}
