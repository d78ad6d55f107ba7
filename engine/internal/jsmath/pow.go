package jsmath

import "math"

//go:generate go run gen_pow_tables.go

// Pow returns x to the power y.
//
// Node 26 calls glibc's pow, which takes a logarithm to 68 bits and an exponential, each with a
// table of 128 entries, and uses fused multiply-add. Here math.FMA stands in just those places.
func Pow(x, y float64) float64 {
	switch {
	case y == 2:
		return x * x
	case y == 0:
		return 1
	case y == 0.5 && x > 0:
		return math.Sqrt(x)
	case y != y || math.IsInf(y, 0) && math.Abs(x) == 1:
		return math.NaN()
	case x == 0 || high(x) >= 0x7ff00000 || math.IsInf(y, 0):
		return math.Pow(x, y) // NaN, a zero or an infinity
	case x > 0:
		return powPositive(x, y)
	case y != math.Trunc(y):
		return math.NaN()
	case math.Abs(y) < 0x1p53 && int64(y)&1 == 1:
		return -powPositive(-x, y)
	}
	return powPositive(-x, y)
}

func powPositive(x, y float64) float64 {
	logHi, logLo := extendedLog(x)
	hi := mul(y, logHi)
	return extendedExp(hi, math.FMA(y, logLo, math.FMA(y, logHi, -hi)))
}

// extendedLog returns the natural logarithm of a positive, finite x as the sum of two numbers.
func extendedLog(x float64) (hi, lo float64) {
	const (
		firstInterval = 0x3fe6955500000000 // the table covers one binade, from here
		ln2Hi, ln2Lo  = 0x1.62e42fefa3800p-1, 0x1.ef35793c76730p-45
	)
	bits := math.Float64bits(x)
	if bits < 1<<52 {
		bits = math.Float64bits(x*0x1p52) - 52<<52
	}
	offset := bits - firstInterval
	entry := &logTable[offset>>45%128]
	k := float64(int64(offset) >> 52)
	r := math.FMA(math.Float64frombits(bits-offset&(0xfff<<52)), entry.inverse, -1)

	base := math.FMA(k, ln2Hi, entry.log)
	linear := base + r
	half := mul(-0.5, r)
	square := mul(r, half)
	major := linear + square
	minor := math.FMA(k, ln2Lo, entry.logTail) + (base - linear + r) + math.FMA(half, r, -square) + (linear - major + square)

	series := math.FMA(r, 0x1.0002b8b263fc3p0, -0x1.2495b9b4845e9p0)
	series = math.FMA(square, series, math.FMA(r, -0x1.555555529a47ap-1, 0x1.999999959554ep-1))
	series = math.FMA(square, series, math.FMA(r, 0x1.0000000000006p-1, -0x1.555555555556p-1))
	minor = math.FMA(mul(r, square), series, minor)
	hi = major + minor
	return hi, major - hi + minor
}

// extendedExp returns e to the power x+lo.
func extendedExp(x, lo float64) float64 {
	const roundingShift = 0x1.8p52
	switch {
	case math.Abs(x) < 0x1p-54:
		return 1
	case x >= 1024:
		return math.Inf(1)
	case x <= -1024:
		return 0
	}
	// x is steps·ln(2)/128 + r.
	steps := math.FMA(x, 0x1.71547652b82fep7, roundingShift) - roundingShift
	r := math.FMA(steps, -0x1.cf79abc9e3b3ap-47, math.FMA(steps, -0x1.62e42fefap-8, x)) + lo
	entry, k := &expTable[int(steps)&127], int(steps)>>7

	square := mul(r, r)
	rest := math.FMA(square, math.FMA(r, 0x1.555555555543cp-3, 0x1.ffffffffffdbdp-2), entry.tail+r)
	rest = math.FMA(mul(square, square), math.FMA(r, 0x1.1111167a4d017p-7, 0x1.55555cf172b91p-5), rest)
	switch {
	case x >= 512:
		scale := mul(entry.power, twoTo(k-1009))
		return math.FMA(scale, rest, scale) * 0x1p1009
	case x <= -512:
		return nearUnderflow(mul(entry.power, twoTo(k+1022)), rest)
	}
	scale := mul(entry.power, twoTo(k))
	return math.FMA(scale, rest, scale)
}

// nearUnderflow returns scale·(1+rest)·2^-1022, rounding only once where that is subnormal.
func nearUnderflow(scale, rest float64) float64 {
	extra := mul(scale, rest)
	y := scale + extra
	if y < 1 {
		sum := 1 + y
		y = (sum + (1 - sum + y + (scale - y + extra))) - 1
	}
	return y * 0x1p-1022
}
