package jsmath

import "math"

const (
	quarterPiHigh = 0x3fe921fb                 // the upper bits of π/4
	halfPiLow     = 6.12323399573676603587e-17 // what a float64 of π/2 leaves out
)

// Sin returns the sine.
func Sin(x float64) float64 {
	switch upper := high(x); {
	case upper < 0x3e400000:
		return x
	case upper <= quarterPiHigh:
		z := x * x
		return x + mul(z*x, horner2(z, sin1, sinSeries(z)))
	case upper >= 0x7ff00000:
		return math.NaN()
	}
	return sinInQuadrant(reduceAngle(x))
}

// Cos returns the cosine.
func Cos(x float64) float64 {
	switch upper := high(x); {
	case upper <= quarterPiHigh:
		return cosNearZero(x, 0)
	case upper >= 0x7ff00000:
		return math.NaN()
	}
	quadrant, hi, lo := reduceAngle(x)
	return sinInQuadrant(quadrant+1, hi, lo)
}

func sinInQuadrant(quadrant int, hi, lo float64) float64 {
	var result float64
	if quadrant&1 == 0 {
		result = sinNearZero(hi, lo)
	} else {
		result = cosNearZero(hi, lo)
	}
	if quadrant&2 != 0 {
		return -result
	}
	return result
}

const sin1 = -1.66666666666666324348e-01

func sinSeries(z float64) float64 {
	return horner3(z, 8.33333333332248946124e-03, -1.98412698298579493134e-04,
		horner3(z, 2.75573137070700676789e-06, -2.50507602534068634195e-08, 1.58969099521155010221e-10))
}

func sinNearZero(x, lo float64) float64 {
	if high(x) < 0x3e400000 {
		return x
	}
	z := x * x
	cube := z * x
	return x - ((mul(z, mul(0.5, lo)-mul(cube, sinSeries(z))) - lo) - mul(cube, sin1))
}

func cosNearZero(x, lo float64) float64 {
	upper := high(x)
	if upper < 0x3e400000 {
		return 1
	}
	z := x * x
	series := z * horner4(z, 4.16666666666666019037e-02, -1.38888888888741095749e-03, 2.48015872894767294178e-05,
		horner3(z, -2.75573143513906633035e-07, 2.08757232129817482790e-09, -1.13596475577881948265e-11))

	// Taking a short number near x²/2 from both 1 and x²/2 keeps their difference accurate.
	shift := 0.0
	if upper > 0x3fe90000 {
		shift = 0.28125
	} else if upper >= 0x3fd33333 {
		shift = withHigh(0, upper-0x00200000)
	}
	return (1 - shift) - ((mul(0.5, z) - shift) - (mul(z, series) - mul(x, lo)))
}

// Tan returns the tangent.
func Tan(x float64) float64 {
	switch upper := high(x); {
	case upper <= quarterPiHigh:
		return tanNearZero(x, 0, false)
	case upper >= 0x7ff00000:
		return math.NaN()
	}
	quadrant, hi, lo := reduceAngle(x)
	return tanNearZero(hi, lo, quadrant&1 == 1)
}

// tanNearZero returns tan(x+lo), or -1/tan(x+lo) for an odd quadrant.
func tanNearZero(x, lo float64, odd bool) float64 {
	if high(x) < 0x3e300000 {
		if odd {
			return negativeInverse(x, lo)
		}
		return x
	}
	sign, reflected := Sign(x), high(x) >= 0x3fe59428
	if reflected {
		x, lo = (math.Pi/4-math.Abs(x))+(halfPiLow/2-mul(sign, lo)), 0
	}
	z := x * x
	w := z * z
	evenTerms := horner4(w, 1.33333333333201242699e-01, 2.18694882948595424599e-02, 3.59207910759131235356e-03,
		horner3(w, 5.88041240820264096874e-04, 7.81794442939557092300e-05, -1.85586374855275456654e-05))
	oddTerms := mul(z, horner4(w, 5.39682539762260521377e-02, 8.86323982359930005737e-03, 1.45620945432529025516e-03,
		horner3(w, 2.46463134818469906812e-04, 7.14072491382608190305e-05, 2.59073051863633712884e-05)))
	cube := z * x
	rest := lo + mul(z, mul(cube, evenTerms+oddTerms)+lo) + mul(3.33333333333334091986e-01, cube)
	tan := x + rest
	switch {
	case reflected:
		one := 1.0
		if odd {
			one = -1
		}
		return sign * (one - mul(2, x-(tan*tan/(tan+one)-rest)))
	case odd:
		return negativeInverse(x, rest)
	}
	return tan
}

// negativeInverse returns -1/(x+lo), more accurately than one division does.
func negativeInverse(x, lo float64) float64 {
	sumHead := head(x + lo)
	sumTail := lo - (sumHead - x)
	inverse := -1 / (x + lo)
	t := head(inverse)
	return t + mul(inverse, 1+mul(t, sumHead)+mul(t, sumTail))
}

// asinRatio returns (asin(√z) − √z) / √z, for z up to ¼.
func asinRatio(z float64) float64 {
	p := z * horner4(z, 1.66666666666666657415e-01, -3.25565818622400915405e-01, 2.01212532134862925881e-01,
		horner3(z, -4.00555345006794114027e-02, 7.91534994289814532176e-04, 3.47933107596021167570e-05))
	q := horner3(z, 1, -2.40339491173441421878e+00,
		horner3(z, 2.02094576023350569471e+00, -6.88283971605453293030e-01, 7.70381505559019352791e-02))
	return p / q
}

// splitRoot returns √z, and the same as a short head and a correction.
func splitRoot(z float64) (root, rootHead, rootTail float64) {
	root = math.Sqrt(z)
	rootHead = head(root)
	return root, rootHead, (z - mul(rootHead, rootHead)) / (root + rootHead)
}

// Asin returns the arcsine.
func Asin(x float64) float64 {
	size := math.Abs(x)
	switch {
	case !(size <= 1):
		return math.NaN()
	case size < 0x1p-27:
		return x
	case size < 0.5:
		return x + mul(x, asinRatio(x*x))
	}
	z := mul(1-size, 0.5)
	root, rootHead, rootTail := splitRoot(z)
	if high(x) >= 0x3fef3333 {
		return math.Copysign(math.Pi/2-(mul(2, root+mul(root, asinRatio(z)))-halfPiLow), x)
	}
	minor := mul(2*root, asinRatio(z)) - (halfPiLow - mul(2, rootTail))
	major := math.Pi/4 - mul(2, rootHead)
	return math.Copysign(math.Pi/4-(minor-major), x)
}

// Acos returns the arccosine.
func Acos(x float64) float64 {
	size := math.Abs(x)
	switch {
	case !(size <= 1):
		return math.NaN()
	case x == 1:
		return 0
	case size < 0.5:
		return math.Pi/2 - (x - (halfPiLow - mul(x, asinRatio(x*x))))
	}
	z := mul(1-size, 0.5)
	root, rootHead, rootTail := splitRoot(z)
	if x < 0 {
		return math.Pi - mul(2, root+(mul(asinRatio(z), root)-halfPiLow))
	}
	return 2 * (rootHead + (mul(asinRatio(z), root) + rootTail))
}

// Atan returns the arctangent.
func Atan(x float64) float64 {
	size := math.Abs(x)
	var t, hi, lo float64 // atan(size) = hi + lo + atan(t)
	switch {
	case x != x || size < 0x1p-27:
		return x
	case size >= 0x1p66:
		return math.Copysign(math.Pi/2, x)
	case size < 0.4375:
		t = size
	case size < 0.6875:
		t, hi, lo = (size+size-1)/(2+size), 4.63647609000806093515e-01, 2.26987774529616870924e-17
	case size < 1.1875:
		t, hi, lo = (size-1)/(size+1), math.Pi/4, halfPiLow/2
	case size < 2.4375:
		t, hi, lo = (size-1.5)/horner2(size, 1, 1.5), 9.82793723247329054082e-01, 1.39033110312309984516e-17
	default:
		t, hi, lo = -1/size, math.Pi/2, halfPiLow
	}
	z := t * t
	w := z * z
	oddTerms := mul(z, horner4(w, 3.33333333333329318027e-01, 1.42857142725034663711e-01, 9.09088713343650656196e-02,
		horner3(w, 6.66107313738753120669e-02, 4.97687799461593236017e-02, 1.62858201153657823623e-02)))
	evenTerms := mul(w, horner3(w, -1.99999999998764832476e-01, -1.11111104054623557880e-01,
		horner3(w, -7.69187620504482999495e-02, -5.83357013379057348645e-02, -3.65315727442169155270e-02)))
	return math.Copysign(hi-((mul(t, oddTerms+evenTerms)-lo)-t), x)
}

// Atan2 returns the angle of the point (x, y).
func Atan2(y, x float64) float64 {
	switch {
	case x == 1:
		return Atan(y)
	case x == 0 || y == 0 || high(x) >= 0x7ff00000 || high(y) >= 0x7ff00000:
		return math.Atan2(y, x) // NaN, or a multiple of π/4 that ECMAScript fixes
	}
	angle := 0.0
	switch steepness := (int(high(y)) - int(high(x))) >> 20; {
	case steepness > 60:
		return math.Copysign(math.Pi/2, y)
	case x > 0 || steepness >= -60:
		angle = Atan(math.Abs(y / x))
	}
	if x < 0 {
		angle = math.Pi - (angle - 2*halfPiLow)
	}
	return math.Copysign(angle, y)
}
