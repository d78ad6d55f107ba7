package jsmath

import "math"

// π/2 in pieces of 33 bits, each with all that remains after it.
var halfPiPieces = [3]struct{ piece, rest float64 }{
	{1.57079632673412561417e+00, 6.07710050650619224932e-11},
	{6.07710050630396597660e-11, 2.02226624879595063154e-21},
	{2.02226624871116645580e-21, 8.47842766036889956997e-32},
}

// reduceAngle writes a finite x as quadrant·π/2 + hi + lo, with |hi| at most π/4.
// Only the last two bits of quadrant are meaningful.
func reduceAngle(x float64) (quadrant int, hi, lo float64) {
	if high(x) <= 0x413921fb {
		quadrant, hi, lo = reduceModerate(math.Abs(x))
	} else {
		quadrant, hi, lo = reduceHuge(math.Abs(x))
	}
	if x < 0 {
		return -quadrant, -hi, -lo
	}
	return quadrant, hi, lo
}

// reduceModerate subtracts a multiple of π/2 piece by piece, for as long as the leading bits cancel.
func reduceModerate(x float64) (quadrant int, hi, lo float64) {
	quadrant = 1
	if high(x) >= 0x4002d97c {
		quadrant = int(mul(x, 2/math.Pi) + 0.5)
	}
	n := float64(quadrant)
	r, w := x-mul(n, halfPiPieces[0].piece), mul(n, halfPiPieces[0].rest)
	hi = r - w
	if quadrant >= 32 || high(x) == high(n*(math.Pi/2)) {
		for i, tolerated := range [...]int{16, 49} {
			if cancelled := int(high(x)>>20) - int(high(hi)>>20); cancelled <= tolerated {
				break
			}
			before, part := r, mul(n, halfPiPieces[i+1].piece)
			r = before - part
			w = mul(n, halfPiPieces[i+1].rest) - ((before - r) - part)
			hi = r - w
		}
	}
	return quadrant, hi, (r - hi) - w
}

// Huge angles are reduced in base 2^24, in which a product of two digits is exact.
const (
	digitBits = 24
	digitMask = 1<<digitBits - 1
	maxDigits = 16
)

// twoOverPi holds the digits of 2/π after the point.
var twoOverPi = [...]uint64{
	0xa2f983, 0x6e4e44, 0x1529fc, 0x2757d1, 0xf534dd, 0xc0db62, 0x95993c, 0x439041, 0xfe5163, 0xabdebb, 0xc561b7,
	0x246e3a, 0x424dd2, 0xe00649, 0x2eea09, 0xd1921c, 0xfe1deb, 0x1cb129, 0xa73ee8, 0x8235f5, 0x2ebb44, 0x84e99c,
	0x7026b4, 0x5f7e41, 0x3991d6, 0x398353, 0x39f49c, 0x845f8b, 0xbdf928, 0x3b1ff8, 0x97ffde, 0x05980f, 0xef2f11,
	0x8b5a0a, 0x6d1f6d, 0x367ecf, 0x27cb09, 0xb74f46, 0x3f669e, 0x5fea2d, 0x7527ba, 0xc7ebe5, 0xf17b3d, 0x0739f7,
	0x8a5292, 0xea6bfb, 0x5fb11f, 0x8d5d08, 0x560330, 0x46fc7b, 0x6babf0, 0xcfbc20, 0x9af436, 0x1da9e3, 0x91615e,
	0xe61b08, 0x659985, 0x5f14a0, 0x68408d, 0xffd880, 0x4d7327, 0x310606, 0x1556ca, 0x73a8c9, 0x60e27b, 0xc08c6b,
}

// halfPiDigits add up to π/2.
var halfPiDigits = [...]float64{0x1.921fb4p0, 0x1.4442dp-24, 0x1.846988p-48, 0x1.8cc516p-72, 0x1.01b838p-96}

// quarterTurns is an angle divided by π/2, as the nearest whole number and the distance from it.
type quarterTurns struct {
	quadrant int
	below    bool              // the angle is less than the whole number
	digits   [maxDigits]uint64 // the distance, most significant digit first
	exponent int               // the first digit counts units of 2^exponent
}

// reduceHuge multiplies x by just those digits of 2/π that decide the quadrant and the angle
// within it (Payne and Hanek's method). It stops at the digit where fdlibm does: a more accurate
// remainder changes the last bit of about one sine in 3,000.
func reduceHuge(x float64) (quadrant int, hi, lo float64) {
	const enough = 6
	count := enough
	turns := divideByHalfPi(x, count)
	for turns.digits[0] == 0 && turns.zerosFrom(1) > count-enough {
		count += 1 + turns.zerosFrom(count-enough+2)
		turns = divideByHalfPi(x, count)
	}

	// Each column of the product with π/2 is exact, or nearly so.
	first := turns.zerosFrom(0)
	var columns [maxDigits]float64
	for i := first; i < count; i++ {
		for k := 0; k < len(halfPiDigits) && i-k >= first; k++ {
			digit := float64(turns.digits[i-k]) * twoTo(turns.exponent-digitBits*(i-k))
			columns[i] += mul(halfPiDigits[k], digit)
		}
	}
	for i := count - 1; i >= first; i-- {
		hi += columns[i]
	}
	lo = columns[first] - hi
	for _, column := range columns[first+1 : count] {
		lo += column
	}
	if turns.below {
		return turns.quadrant, -hi, -lo
	}
	return turns.quadrant, hi, lo
}

// zerosFrom counts the zero digits that start at the given one.
func (q *quarterTurns) zerosFrom(start int) int {
	end := start
	for end < maxDigits && q.digits[end] == 0 {
		end++
	}
	return end - start
}

// divideByHalfPi works out count digits of x·2/π, leaving out those that only add whole turns.
func divideByHalfPi(x float64, count int) quarterTurns {
	mantissa := math.Float64bits(x)&(1<<52-1) | 1<<52
	parts := [...]uint64{mantissa >> 29, mantissa >> 5 & digitMask, mantissa << 19 & digitMask}
	scale := int(high(x)>>20) - 1046
	skipped := max((scale-3)/digitBits, 0)
	q := quarterTurns{exponent: scale - digitBits*skipped}

	var carry uint64
	for i := count - 1; i > 0; i-- {
		for j, part := range parts {
			if at := skipped + i - 1 - j; at >= 0 {
				carry += part * twoOverPi[at]
			}
		}
		q.digits[i], carry = carry&digitMask, carry>>digitBits
	}
	q.digits[0] = carry

	// The digit that straddles the point holds the half, and shares the quadrant with the one before.
	point, fractionBits := 0, -q.exponent
	for fractionBits <= 0 {
		q.quadrant, q.digits[point] = int(q.digits[point]), 0
		point, fractionBits = point+1, fractionBits+digitBits
	}
	q.quadrant = q.quadrant<<(digitBits-fractionBits) | int(q.digits[point]>>fractionBits)
	if q.below = q.digits[point]>>(fractionBits-1)&1 == 1; q.below {
		q.quadrant++
		carry = 1
		for i := count - 1; i >= point; i-- {
			carry += digitMask - q.digits[i]&digitMask
			q.digits[i], carry = carry&digitMask, carry>>digitBits
		}
	}
	q.digits[point] &= 1<<fractionBits - 1
	return q
}
