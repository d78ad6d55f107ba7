package jsmath

import "math"

// halfExp returns e^x / 2 for a large x, without overflowing before the result does.
func halfExp(x float64) float64 {
	if x < 709.7822265625 {
		return 0.5 * Exp(x)
	}
	root := Exp(0.5 * x)
	return 0.5 * root * root
}

// Sinh returns the hyperbolic sine.
func Sinh(x float64) float64 {
	size := math.Abs(x)
	if size < 0x1p-28 || x != x {
		return x
	}
	if size >= 22 {
		return math.Copysign(halfExp(size), x)
	}
	half, t := math.Copysign(0.5, x), Expm1(size)
	if size < 1 {
		return half * (t + t - t*t/(t+1))
	}
	return half * (t + t/(t+1))
}

// Cosh returns the hyperbolic cosine.
func Cosh(x float64) float64 {
	size := math.Abs(x)
	switch {
	case high(x) < 0x3fd62e43:
		t := Expm1(size)
		w := 1 + t
		return 1 + t*t/(w+w)
	case size < 22:
		t := Exp(size)
		return mul(0.5, t) + 0.5/t
	}
	return halfExp(size)
}

// Tanh returns the hyperbolic tangent.
func Tanh(x float64) float64 {
	switch size := math.Abs(x); {
	case size < 0x1p-28 || x != x:
		return x
	case size < 1:
		t := Expm1(-2 * size)
		return math.Copysign(t/(t+2), x)
	case size < 22:
		return math.Copysign(1-2/(Expm1(2*size)+2), x)
	}
	return Sign(x)
}

// Asinh returns the inverse hyperbolic sine.
func Asinh(x float64) float64 {
	size, square := math.Abs(x), mul(x, x)
	switch upper := high(x); {
	case upper < 0x3e300000 || upper >= 0x7ff00000:
		return x
	case upper > 0x41b00000:
		return math.Copysign(Log(size)+math.Ln2, x)
	case upper > 0x40000000:
		return math.Copysign(Log(size+size+1/(math.Sqrt(square+1)+size)), x)
	}
	return math.Copysign(Log1p(size+square/(1+math.Sqrt(1+square))), x)
}

// Acosh returns the inverse hyperbolic cosine.
func Acosh(x float64) float64 {
	switch {
	case !(x >= 1):
		return math.NaN()
	case x >= 0x1p28:
		return Log(x) + math.Ln2
	case high(x) > 0x40000000:
		return Log(x + x - 1/(x+math.Sqrt(mul(x, x)-1)))
	}
	t := x - 1
	return Log1p(t + math.Sqrt(t+t+mul(t, t)))
}

// Atanh returns the inverse hyperbolic tangent.
func Atanh(x float64) float64 {
	size := math.Abs(x)
	twice := size + size
	switch {
	case !(size <= 1):
		return math.NaN()
	case size < 0x1p-28:
		return x
	case size < 0.5:
		return math.Copysign(0.5*Log1p(twice+twice*size/(1-size)), x)
	}
	return math.Copysign(0.5*Log1p(twice/(1-size)), x)
}
