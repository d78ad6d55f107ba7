package jsmath

import "math"

// ln 2 in two parts; the first is short enough for its product with any exponent to be exact.
const (
	ln2High = 6.93147180369123816490e-01
	ln2Low  = 1.90821492927058770002e-10
)

const (
	expOverflow  = 7.09782712893383973096e+02
	expUnderflow = -7.45133219101941108420e+02
)

// reduceByLn2 writes x as k·ln 2 + hi − lo, with |hi − lo| at most ½ ln 2.
func reduceByLn2(x float64) (k int, hi, lo float64) {
	switch upper := high(x); {
	case upper <= 0x3fd62e42:
		return 0, x, 0
	case upper < 0x3ff0a2b2:
		k = int(Sign(x))
	default:
		k = int(mul(x, math.Log2E) + math.Copysign(0.5, x))
	}
	return k, x - mul(float64(k), ln2High), mul(float64(k), ln2Low)
}

// Exp returns e to the power x.
func Exp(x float64) float64 {
	switch {
	case x != x:
		return x
	case x > expOverflow:
		return math.Inf(1)
	case x < expUnderflow:
		return 0
	case x == 1:
		return math.E
	case high(x) < 0x3e300000:
		return 1 + x
	}
	k, hi, lo := reduceByLn2(x)
	r := hi - lo
	t := r * r
	c := r - mul(t, horner3(t, 1.66666666666666019037e-01, -2.77777777770155933842e-03,
		horner3(t, 6.61375632143793436117e-05, -1.65339022054652515390e-06, 4.13813679705723846039e-08)))
	y := 1 - ((lo - r*c/(2-c)) - hi)
	switch {
	case k == 1024:
		return y * 2 * 0x1p1023
	case k < -1021:
		return y * twoTo(k+1000) * 0x1p-1000
	}
	return y * twoTo(k)
}

// Expm1 returns e to the power x, minus 1, accurately near 0.
func Expm1(x float64) float64 {
	switch {
	case x != x || high(x) < 0x3c900000:
		return x
	case x > expOverflow:
		return math.Inf(1)
	case x < 0 && high(x) >= 0x4043687a:
		return -1
	}
	k, hi, lo := reduceByLn2(x)
	r := hi - lo
	lost := (hi - r) - lo
	half := mul(0.5, r)
	halfSquare := mul(r, half)
	series := horner4(halfSquare, 1, -3.33333333333331316428e-02, 1.58730158725481460165e-03,
		horner3(halfSquare, -7.93650757867487942473e-05, 4.00821782732936239552e-06, -2.01099218183624371326e-07))
	t := 3 - mul(series, half)
	e := mul(halfSquare, (series-t)/(6-mul(r, t)))
	if k == 0 {
		return r - (mul(r, e) - halfSquare)
	}
	e = mul(r, e-lost) - lost - halfSquare
	switch {
	case k == -1:
		return mul(0.5, r-e) - 0.5
	case k == 1 && r < -0.25:
		return -2 * (e - (r + 0.5))
	case k == 1:
		return 1 + mul(2, r-e)
	case k == 1024:
		return (1 - (e - r)) * 2 * 0x1p1023
	case k <= -2 || k > 56:
		return mul(1-(e-r), twoTo(k)) - 1
	case k < 20:
		return (1 - twoTo(-k) - (e - r)) * twoTo(k)
	}
	return (r - (e + twoTo(-k)) + 1) * twoTo(k)
}

// The coefficients of (log(1+s) − log(1−s) − 2s)/s as a polynomial in s².
const (
	log1 = 6.666666666666735130e-01
	log2 = 3.999999999940941908e-01
	log3 = 2.857142874366239149e-01
	log4 = 2.222219843214978396e-01
	log5 = 1.818357216161805012e-01
	log6 = 1.531383769920937332e-01
	log7 = 1.479819860511658591e-01
)

// logSeries returns s = f/(2+f) and the polynomial above.
func logSeries(f float64) (s, series float64) {
	s = f / (2 + f)
	z := s * s
	w := z * z
	return s, mul(z, horner4(w, log1, log3, log5, log7)) + mul(w, horner3(w, log2, log4, log6))
}

// logSpecial returns the logarithm, in any base, of an x that is not positive and finite.
func logSpecial(x float64) (result float64, special bool) {
	switch {
	case x == 0:
		return math.Inf(-1), true
	case x < 0:
		return math.NaN(), true
	}
	return x, high(x) >= 0x7ff00000
}

// splitExponent writes a positive x as 2^k · m with m in [1, 2), and gives the top 20 bits of m's fraction.
func splitExponent(x float64) (k int, m float64, fraction uint32) {
	if high(x) < 0x00100000 {
		x, k = x*0x1p54, -54
	}
	fraction = high(x) & 0xfffff
	return k + int(high(x)>>20) - 1023, withHigh(x, 0x3ff00000|fraction), fraction
}

// splitNearOne writes a positive x as 2^k · (1+f), with 1+f between √½ and √2.
func splitNearOne(x float64) (k, f float64, fraction uint32) {
	exponent, m, fraction := splitExponent(x)
	if fraction >= 0x6a09c {
		return float64(exponent + 1), mul(m, 0.5) - 1, fraction
	}
	return float64(exponent), m - 1, fraction
}

// Log returns the natural logarithm.
func Log(x float64) float64 {
	if result, special := logSpecial(x); special {
		return result
	}
	k, f, fraction := splitNearOne(x)
	hi, lo := mul(k, ln2High), mul(k, ln2Low)
	if (fraction+2)&0xfffff < 3 {
		return hi - ((mul(f*f, horner2(f, 0.5, -1.0/3)) - lo) - f)
	}
	s, series := logSeries(f)
	if fraction >= 0x6147a && fraction <= 0x6b851 {
		halfSquare := mul(0.5*f, f)
		return hi - ((halfSquare - (mul(s, halfSquare+series) + lo)) - f)
	}
	return hi - ((mul(s, f-series) - lo) - f)
}

// Log2 returns the logarithm in base 2.
func Log2(x float64) float64 {
	const inverseHigh, inverseLow = 1.44269504072144627571e+00, 1.67517131648865118353e-10
	if result, special := logSpecial(x); special {
		return result
	}
	k, f, _ := splitNearOne(x)
	s, series := logSeries(f)
	halfSquare := mul(0.5*f, f)
	hi := head(f - halfSquare)
	lo := (f - hi) - halfSquare + mul(s, halfSquare+series)
	major := mul(hi, inverseHigh)
	minor := mul(lo+hi, inverseLow) + mul(lo, inverseHigh)
	sum := k + major
	return minor + ((k - sum) + major) + sum
}

// Log10 returns the logarithm in base 10.
func Log10(x float64) float64 {
	const log2High, log2Low = 3.01029995663611771306e-01, 3.69423907715893078616e-13
	if result, special := logSpecial(x); special {
		return result
	}
	k, m, _ := splitExponent(x)
	if k < 0 {
		k, m = k+1, m/2
	}
	return mul(float64(k), log2Low) + mul(math.Log10E, Log(m)) + mul(float64(k), log2High)
}

// Log1p returns the natural logarithm of 1+x, accurately near 0.
func Log1p(x float64) float64 {
	if result, special := logSpecial(1 + x); special {
		return result
	}
	upper := high(x)
	switch {
	case upper < 0x3c900000:
		return x
	case upper < 0x3e200000:
		return x - mul(x*x, 0.5)
	}
	k, f, lost, tiny := 0, x, 0.0, false
	if x > 0 && upper >= 0x3fda827a || x < 0 && upper > 0x3fd2bec4 {
		k, f, lost, tiny = reduceLog1p(x)
	}
	hi, lo := mul(float64(k), ln2High), mul(float64(k), ln2Low)+lost
	halfSquare := mul(0.5*f, f)
	if tiny {
		return hi - ((mul(halfSquare, horner2(f, 1, -2.0/3)) - lo) - f)
	}
	s := f / (2 + f)
	z := s * s
	series := mul(z, horner4(z, log1, log2, log3, horner4(z, log4, log5, log6, log7)))
	return hi - ((halfSquare - (mul(s, halfSquare+series) + lo)) - f)
}

// reduceLog1p writes 1+x as 2^k · (1+f). It also gives the relative error that rounding 1+x
// made, and whether f is below 2^-20.
func reduceLog1p(x float64) (k int, f, lost float64, tiny bool) {
	u := x
	if x < 0x1p53 {
		u = 1 + x
		if u >= 2 {
			lost = (1 - (u - x)) / u
		} else {
			lost = (x - (u - 1)) / u
		}
	}
	k, m, fraction := splitExponent(u)
	if fraction >= 0x6a09e {
		return k + 1, mul(m, 0.5) - 1, lost, (0x100000-fraction)>>2 == 0
	}
	return k, m - 1, lost, fraction == 0
}
