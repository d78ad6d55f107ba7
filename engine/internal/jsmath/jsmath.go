// Package jsmath computes JavaScript's Math functions with the same bits as Node 26 on x86-64.
//
// ECMAScript leaves the last bits of these functions open, but a simulation's digest shows them.
// V8 uses the algorithms and coefficients of Sun's fdlibm, except for pow, which it takes from
// the C library. Go's math package uses other algorithms, so it serves only for exact operations.
//
// Go may fuse a multiplication with an addition, and does so on arm64. Every product that feeds
// a sum therefore goes through mul, and a test looks for fused instructions in the arm64 build.
package jsmath

import "math"

// mul returns a product that is rounded before it is used.
func mul(a, b float64) float64 { return float64(a * b) }

// horner2 returns c0 + x*c1. It and its siblings evaluate polynomials from the highest term down.
func horner2(x, c0, c1 float64) float64 { return c0 + float64(x*c1) }

func horner3(x, c0, c1, c2 float64) float64 { return c0 + float64(x*horner2(x, c1, c2)) }

func horner4(x, c0, c1, c2, c3 float64) float64 { return horner3(x, c0, c1, horner2(x, c2, c3)) }

// high returns the upper 32 bits of |x|, by which fdlibm chooses between ranges.
func high(x float64) uint32 { return uint32(math.Float64bits(x)>>32) &^ (1 << 31) }

// withHigh replaces the upper 32 bits of x.
func withHigh(x float64, upper uint32) float64 {
	return math.Float64frombits(uint64(upper)<<32 | math.Float64bits(x)&math.MaxUint32)
}

// head clears the lower 32 bits of x, which leaves a number whose square is exact.
func head(x float64) float64 { return math.Float64frombits(math.Float64bits(x) &^ math.MaxUint32) }

// twoTo returns 2^k for a k in the normal range.
func twoTo(k int) float64 { return math.Float64frombits(uint64(1023+k) << 52) }

// Round rounds to the nearest integer, and halves towards +Infinity.
func Round(x float64) float64 {
	up := math.Ceil(x)
	if up-0.5 > x {
		return up - 1
	}
	return up
}

// Sign returns 1 or -1, or x itself when it is a zero or NaN.
func Sign(x float64) float64 {
	switch {
	case x > 0:
		return 1
	case x < 0:
		return -1
	}
	return x
}

// Min returns the smaller number, or NaN if either is NaN. It takes -0 to be less than 0.
func Min(x, y float64) float64 { return min(x, y) }

// Max returns the larger number, or NaN if either is NaN. It takes -0 to be less than 0.
func Max(x, y float64) float64 { return max(x, y) }

// Fround rounds to the nearest float32.
func Fround(x float64) float64 { return float64(float32(x)) }

// F16round rounds to the nearest half-precision number, and ties to even.
func F16round(x float64) float64 {
	const smallestNormal, overflow = 0x1p-14, 65520
	size := math.Abs(x)
	if size >= overflow {
		return math.Copysign(math.Inf(1), x)
	}
	if x != x {
		return x
	}
	_, exponent := math.Frexp(max(size, smallestNormal))
	step := twoTo(exponent - 11)
	return math.RoundToEven(x/step) * step
}

// Hypot returns the square root of the sum of squares. As V8 does, it scales by the largest
// value and compensates the sum.
func Hypot(values ...float64) float64 {
	largest := 0.0
	for _, value := range values {
		if math.IsInf(value, 0) {
			return math.Inf(1)
		}
		largest = max(largest, math.Abs(value))
	}
	if !(largest > 0) {
		return largest
	}
	var sum, lost float64
	for _, value := range values {
		scaled := value / largest
		term := mul(scaled, scaled) - lost
		next := sum + term
		lost = (next - sum) - term
		sum = next
	}
	return math.Sqrt(sum) * largest
}

// Cbrt returns the cube root.
func Cbrt(x float64) float64 {
	if x == 0 || high(x) >= 0x7ff00000 {
		return x
	}
	// A third of the exponent gives 5 bits, a polynomial 23, and one step of Newton's method the rest.
	upper := high(x)/3 + 715094163
	if high(x) < 0x00100000 {
		upper = high(x*0x1p54)/3 + 696219795
	}
	t := math.Copysign(withHigh(0, upper), x)
	r := (t * t) * (t / x)
	t *= horner3(r, 1.87595182427177009643, -1.88497979543377169875, 1.621429720105354466140) +
		mul(r*r*r, horner2(r, -0.758397934778766047437, 0.145996192886612446982))
	t = math.Float64frombits((math.Float64bits(t) + 0x80000000) & 0xffffffffc0000000)
	r = x / (t * t)
	return t + mul(t, (r-t)/(t+t+r))
}
