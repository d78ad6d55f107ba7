package numbers

import (
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// The functions in this file take finite numbers that are not negative.
//
// strconv rounds a number that lies exactly between two results to the even one, and ECMAScript
// to the larger. That can only happen when the number's lowest bit is worth 2^(p-1), where 10^p is
// the worth of the last digit kept; then the exact digits decide.

// lowestBit returns the power of two that the lowest set bit of x is worth.
func lowestBit(x float64) int {
	fraction, exponent := math.Frexp(x)
	return exponent - 53 + bits.TrailingZeros64(uint64(fraction*(1<<53)))
}

// roundUp adds one to the last digit, and grows the digits if all were nines.
func roundUp(digits string) string {
	rounded := []byte(digits)
	for i := len(rounded) - 1; i >= 0; i-- {
		switch rounded[i] {
		case '.':
		case '9':
			rounded[i] = '0'
		default:
			rounded[i]++
			return string(rounded)
		}
	}
	return "1" + string(rounded)
}

// formatFixed writes x with so many digits after the point.
func formatFixed(x float64, decimals int) string {
	if x == 0 || lowestBit(x) != -decimals-1 {
		return strconv.FormatFloat(x, 'f', decimals, 64)
	}
	exact := strconv.FormatFloat(x, 'f', decimals+1, 64)
	return roundUp(strings.TrimSuffix(exact[:len(exact)-1], "."))
}

// scientific splits strconv's 'e' format into digits and the power of ten of the first.
func scientific(x float64, decimals int) (digits string, exponent int) {
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(x, 'e', decimals, 64), "e")
	exponent, _ = strconv.Atoi(power)
	return strings.Replace(mantissa, ".", "", 1), exponent
}

// significantDigits rounds x to count digits, or with count 0 to the fewest that identify it.
func significantDigits(x float64, count int) (digits string, exponent int) {
	const allDigits = 767
	digits, exponent = scientific(x, count-1)
	if count == 0 || x == 0 || lowestBit(x) != exponent-count {
		return digits, exponent
	}
	exact, exponent := scientific(x, allDigits)
	if digits = exact[:count]; exact[count] >= '5' {
		digits = roundUp(digits)
	}
	return digits[:count], exponent + len(digits) - count
}

func formatExponential(digits string, exponent int) string {
	if len(digits) > 1 {
		digits = digits[:1] + "." + digits[1:]
	}
	if exponent < 0 {
		return digits + "e" + strconv.Itoa(exponent)
	}
	return digits + "e+" + strconv.Itoa(exponent)
}

func formatPrecision(x float64, precision int) string {
	switch digits, exponent := significantDigits(x, precision); {
	case exponent < -6 || exponent >= precision:
		return formatExponential(digits, exponent)
	case exponent < 0:
		return "0." + strings.Repeat("0", -exponent-1) + digits
	case exponent+1 < precision:
		return digits[:exponent+1] + "." + digits[exponent+1:]
	default:
		return digits
	}
}

const radixDigits = "0123456789abcdefghijklmnopqrstuvwxyz"

// formatRadix writes x in a radix other than ten. The specification leaves the digits open;
// these are V8's, which come from arithmetic in doubles.
func formatRadix(x float64, radix int) string {
	whole := math.Floor(x)
	fraction, carry := radixFraction(x, x-whole, radix)
	if carry {
		whole++
	}
	var digits []byte
	base := float64(radix)
	for whole/base >= 1<<53 {
		whole /= base
		digits = append(digits, '0')
	}
	for {
		digit := math.Mod(whole, base)
		digits = append(digits, radixDigits[int(digit)])
		if whole = (whole - digit) / base; whole <= 0 {
			break
		}
	}
	slices.Reverse(digits)
	if len(fraction) > 0 {
		digits = append(digits, '.')
	}
	for _, digit := range fraction {
		digits = append(digits, radixDigits[digit])
	}
	return string(digits)
}

// radixFraction returns digits of x's fraction until they tell x from its neighbours,
// and whether rounding them carries into the whole part.
func radixFraction(x, fraction float64, radix int) (digits []int, carry bool) {
	slack := max((math.Nextafter(x, math.Inf(1))-x)/2, math.SmallestNonzeroFloat64)
	for fraction >= slack {
		// The conversions stop the compiler from fusing these products with the sums below.
		fraction, slack = float64(fraction*float64(radix)), float64(slack*float64(radix))
		digit := int(fraction)
		digits = append(digits, digit)
		fraction -= float64(digit)
		if (fraction > 0.5 || fraction == 0.5 && digit%2 == 1) && fraction+slack > 1 {
			for len(digits) > 0 && digits[len(digits)-1] == radix-1 {
				digits = digits[:len(digits)-1]
			}
			if len(digits) == 0 {
				return nil, true
			}
			digits[len(digits)-1]++
			break
		}
	}
	return digits, false
}
