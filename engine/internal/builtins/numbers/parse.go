package numbers

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/value"
)

// leadingWord returns what follows any white space in a text, for as long as it may belong to a number.
func leadingWord(text value.Text) string {
	start := 0
	for start < text.Len() && ecmascript.IsSpace(text.At(start)) {
		start++
	}
	if !text.Wide() {
		return text.Bytes()[start:]
	}
	end := start
	for end < text.Len() && text.At(end) > ' ' && text.At(end) <= 'z' {
		end++
	}
	return text.Slice(start, end).Bytes()
}

func cutSign(text string) (sign float64, rest string) {
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		return -1, rest
	}
	return 1, strings.TrimPrefix(text, "+")
}

func digitValue(c byte) int {
	switch letter := c | 0x20; {
	case c >= '0' && c <= '9':
		return int(c - '0')
	case letter >= 'a' && letter <= 'z':
		return int(letter-'a') + 10
	}
	return math.MaxInt
}

// skipDigits returns the end of the run of digits that starts at an index.
func skipDigits(text string, at, radix int) int {
	for at < len(text) && digitValue(text[at]) < radix {
		at++
	}
	return at
}

func parseFloat(a *agent, c call) Value {
	text, err := a.ToText(c.Arg(0))
	if err.Thrown() {
		return err
	}
	sign, word := cutSign(leadingWord(text))
	if strings.HasPrefix(word, "Infinity") {
		return a.Number(sign * math.Inf(1))
	}
	end := skipDigits(word, 0, 10)
	if strings.HasPrefix(word[end:], ".") {
		end = skipDigits(word, end+1, 10)
	}
	if end == 0 || word[:end] == "." {
		return value.NaN
	}
	if end < len(word) && word[end]|0x20 == 'e' {
		_, exponent := cutSign(word[end+1:])
		if digits := skipDigits(exponent, 0, 10); digits > 0 {
			end = len(word) - len(exponent) + digits
		}
	}
	x, _ := strconv.ParseFloat(word[:end], 64) // out of range gives an infinity, as it should
	return a.Number(sign * x)
}

func parseInt(a *agent, c call) Value {
	if c.Arg(0).IsInt() && (c.Arg(1).IsUndefined() || c.Arg(1) == value.Int(10)) {
		return c.Arg(0)
	}
	text, err := a.ToText(c.Arg(0))
	if err.Thrown() {
		return err
	}
	given, err := a.ToInt32(c.Arg(1))
	if err.Thrown() {
		return err
	}
	radix := int(given)
	sign, word := cutSign(leadingWord(text))
	if (radix == 0 || radix == 16) && len(word) >= 2 && word[0] == '0' && word[1]|0x20 == 'x' {
		radix, word = 16, word[2:]
	} else if radix == 0 {
		radix = 10
	}
	if radix < 2 || radix > 36 {
		return value.NaN
	}
	if word = word[:skipDigits(word, 0, radix)]; word == "" {
		return value.NaN
	}
	return a.Number(sign * integerValue(strings.TrimLeft(word, "0"), radix))
}

// integerValue is exact for radix ten and the powers of two. For the others it rounds as V8 does,
// after each run of digits that fits in 32 bits.
func integerValue(digits string, radix int) float64 {
	const alwaysInfinite = 1100
	switch {
	case len(digits) > alwaysInfinite:
		return math.Inf(1)
	case len(digits) > 10 && (radix == 10 || bits.OnesCount(uint(radix)) == 1):
		exact, _ := new(big.Int).SetString(digits, radix)
		nearest, _ := exact.Float64()
		return nearest
	}
	total := 0.0
	for digits != "" {
		run, scale := 0, 1
		for ; digits != "" && scale*radix <= math.MaxUint32/36; digits = digits[1:] {
			run, scale = run*radix+digitValue(digits[0]), scale*radix
		}
		total = float64(total*float64(scale)) + float64(run)
	}
	return total
}
