package numbers

import (
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/jsmath"
	"gcprof/engine/internal/value"
)

func installMath(a *agent) {
	m := a.Build(a.NewPlainObject())
	a.Build(a.Global()).Value("Math", m.Object)
	for _, f := range mathFunctions {
		m.Method(f.name, f.length, f.native)
	}

	// The seed is fixed, so that two runs of a program allocate alike.
	source := rand.NewPCG(0x6763, 0x70726f66)
	m.Method("random", 0, func(a *agent, _ call) Value { return a.Number(float64(source.Uint64()>>11) * 0x1p-53) })

	m.Constant("E", a.Number(math.E))
	m.Constant("LN10", a.Number(math.Ln10))
	m.Constant("LN2", a.Number(math.Ln2))
	m.Constant("LOG10E", a.Number(math.Log10E))
	m.Constant("LOG2E", a.Number(math.Log2E))
	m.Constant("PI", a.Number(math.Pi))
	m.Constant("SQRT1_2", a.Number(math.Sqrt2/2))
	m.Constant("SQRT2", a.Number(math.Sqrt2))
	m.Tag("Math")
}

var mathFunctions = []struct {
	name   string
	length int
	native ecmascript.NativeFunc
}{
	{"abs", 1, unary(math.Abs)},
	{"acos", 1, unary(jsmath.Acos)},
	{"acosh", 1, unary(jsmath.Acosh)},
	{"asin", 1, unary(jsmath.Asin)},
	{"asinh", 1, unary(jsmath.Asinh)},
	{"atan", 1, unary(jsmath.Atan)},
	{"atanh", 1, unary(jsmath.Atanh)},
	{"atan2", 2, binary(jsmath.Atan2)},
	{"ceil", 1, unary(math.Ceil)},
	{"cbrt", 1, unary(jsmath.Cbrt)},
	{"expm1", 1, unary(jsmath.Expm1)},
	{"clz32", 1, unary(clz32)},
	{"cos", 1, unary(jsmath.Cos)},
	{"cosh", 1, unary(jsmath.Cosh)},
	{"exp", 1, unary(jsmath.Exp)},
	{"f16round", 1, unary(jsmath.F16round)},
	{"floor", 1, unary(math.Floor)},
	{"fround", 1, unary(jsmath.Fround)},
	{"hypot", 2, hypot},
	{"imul", 2, binary(imul)},
	{"log", 1, unary(jsmath.Log)},
	{"log1p", 1, unary(jsmath.Log1p)},
	{"log2", 1, unary(jsmath.Log2)},
	{"log10", 1, unary(jsmath.Log10)},
	{"max", 2, fold(jsmath.Max, math.Inf(-1))},
	{"min", 2, fold(jsmath.Min, math.Inf(1))},
	{"pow", 2, binary(jsmath.Pow)},
	{"round", 1, unary(jsmath.Round)},
	{"sign", 1, unary(jsmath.Sign)},
	{"sin", 1, unary(jsmath.Sin)},
	{"sinh", 1, unary(jsmath.Sinh)},
	{"sqrt", 1, unary(math.Sqrt)},
	{"sumPrecise", 1, sumPrecise},
	{"tan", 1, unary(jsmath.Tan)},
	{"tanh", 1, unary(jsmath.Tanh)},
	{"trunc", 1, unary(math.Trunc)},
}

func clz32(x float64) float64   { return float64(bits.LeadingZeros32(uint32(ecmascript.Int32(x)))) }
func imul(x, y float64) float64 { return float64(ecmascript.Int32(x) * ecmascript.Int32(y)) }

func unary(f func(float64) float64) ecmascript.NativeFunc {
	return func(a *agent, c call) Value {
		x, err := a.ToNumber(c.Arg(0))
		if err.Thrown() {
			return err
		}
		return a.Number(f(x))
	}
}

func binary(f func(x, y float64) float64) ecmascript.NativeFunc {
	return func(a *agent, c call) Value {
		x, err := a.ToNumber(c.Arg(0))
		if err.Thrown() {
			return err
		}
		y, err := a.ToNumber(c.Arg(1))
		if err.Thrown() {
			return err
		}
		return a.Number(f(x, y))
	}
}

func fold(f func(x, y float64) float64, start float64) ecmascript.NativeFunc {
	return func(a *agent, c call) Value {
		result := start
		for _, arg := range c.Args {
			x, err := a.ToNumber(arg)
			if err.Thrown() {
				return err
			}
			result = f(result, x)
		}
		return a.Number(result)
	}
}

func hypot(a *agent, c call) Value {
	sides := make([]float64, 0, 4)
	for _, arg := range c.Args {
		side, err := a.ToNumber(arg)
		if err.Thrown() {
			return err
		}
		sides = append(sides, side)
	}
	return a.Number(jsmath.Hypot(sides...))
}

func sumPrecise(a *agent, c call) Value {
	// This many bits hold the exact sum of up to 2^53 doubles.
	const precision = 1024 + 1074 + 53
	negativeZero := math.Copysign(0, -1)
	finite, nonFinite := big.NewFloat(negativeZero).SetPrec(precision), negativeZero
	result := a.Iterate(c.Arg(0), func(item Value) Value {
		if !item.IsNumber() {
			return a.TypeError("%s is not a number", a.Describe(item))
		}
		if x := a.Float(item); isFinite(x) {
			finite.Add(finite, big.NewFloat(x))
		} else {
			nonFinite += x
		}
		return value.Undefined
	})
	if result.Thrown() {
		return result
	}
	if !isFinite(nonFinite) {
		return a.Number(nonFinite)
	}
	sum, _ := finite.Float64()
	return a.Number(sum)
}
