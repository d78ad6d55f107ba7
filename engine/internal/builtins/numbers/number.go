package numbers

import (
	"math"
	"math/big"
	"strconv"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

func installNumber(a *agent) {
	number, proto := a.DefineClass("Number", 1, constructNumber, ecmascript.NumberConstructor, ecmascript.NumberPrototype)
	number.Method("isFinite", 1, numberTest(isFinite))
	number.Method("isInteger", 1, numberTest(isInteger))
	number.Method("isNaN", 1, numberTest(math.IsNaN))
	number.Method("isSafeInteger", 1, numberTest(isSafeInteger))
	for _, parser := range []struct {
		name   string
		length int
		parse  ecmascript.NativeFunc
	}{{"parseFloat", 1, parseFloat}, {"parseInt", 2, parseInt}} {
		function := a.NewFunction(parser.name, parser.length, parser.parse)
		number.Value(parser.name, function)
		a.Build(a.Global()).Value(parser.name, function)
	}
	number.Constant("MAX_VALUE", a.Number(math.MaxFloat64))
	number.Constant("MIN_VALUE", a.Number(math.SmallestNonzeroFloat64))
	number.Constant("NaN", value.NaN)
	number.Constant("NEGATIVE_INFINITY", value.NegativeInfinity)
	number.Constant("POSITIVE_INFINITY", value.Infinity)
	number.Constant("MAX_SAFE_INTEGER", value.Int(value.MaxSafeInteger))
	number.Constant("MIN_SAFE_INTEGER", value.Int(-value.MaxSafeInteger))
	number.Constant("EPSILON", a.Number(0x1p-52))

	proto.Method("toExponential", 1, toExponential)
	proto.Method("toFixed", 1, toFixed)
	proto.Method("toPrecision", 1, toPrecision)
	proto.Method("toString", 1, numberToString)
	proto.Method("valueOf", 0, func(a *agent, c call) Value { return thisNumber(a, c, "valueOf") })
	proto.Method("toLocaleString", 0, numberToLocaleString)
}

func constructNumber(a *agent, c call) Value {
	n := value.Zero
	if len(c.Args) > 0 {
		n = a.ToNumeric(c.Args[0])
	}
	if !n.Thrown() && n.IsBigInt() {
		n = a.Number(ecmascript.BigIntToNumber(a.ViewBigInt(n, new(big.Int))))
	}
	return wrapIfConstructing(a, c, n, heap.ClassNumber, ecmascript.NumberPrototype)
}

func isFinite(x float64) bool  { return math.Abs(x) <= math.MaxFloat64 }
func isInteger(x float64) bool { return isFinite(x) && x == math.Trunc(x) }

func isSafeInteger(x float64) bool { return isInteger(x) && math.Abs(x) <= value.MaxSafeInteger }

func numberTest(test func(float64) bool) ecmascript.NativeFunc {
	return func(a *agent, c call) Value { return value.Bool(c.Arg(0).IsNumber() && test(a.Float(c.Arg(0)))) }
}

func thisNumber(a *agent, c call, method string) Value {
	if c.This.IsNumber() {
		return c.This
	}
	return unwrap(a, c.This, heap.ClassNumber, method)
}

// thisAndDigits starts a formatting method: it reads the number, and then the first argument.
func thisAndDigits(a *agent, c call, method string) (x, digits float64, err Value) {
	n := thisNumber(a, c, method)
	if n.Thrown() {
		return 0, 0, n
	}
	digits, err = a.ToIntegerOrInfinity(c.Arg(0))
	return a.Float(n), digits, err
}

// signed returns the text of |x| with x's sign.
func signed(a *agent, x float64, text string) Value {
	if x < 0 {
		text = "-" + text
	}
	return a.NewString(value.Latin1(text))
}

func plain(a *agent, x float64) Value { return a.String(ecmascript.NumberToString(x)) }

const maxDigits = 100

func toFixed(a *agent, c call) Value {
	x, decimals, err := thisAndDigits(a, c, "toFixed")
	switch {
	case err.Thrown():
		return err
	case decimals < 0 || decimals > maxDigits:
		return a.RangeError("toFixed() digits argument must be between 0 and 100")
	case !(math.Abs(x) < 1e21):
		return plain(a, x)
	}
	return signed(a, x, formatFixed(math.Abs(x), int(decimals)))
}

func toExponential(a *agent, c call) Value {
	x, decimals, err := thisAndDigits(a, c, "toExponential")
	switch {
	case err.Thrown():
		return err
	case !isFinite(x):
		return plain(a, x)
	case decimals < 0 || decimals > maxDigits:
		return a.RangeError("toExponential() argument must be between 0 and 100")
	case c.Arg(0).IsUndefined():
		decimals = -1
	}
	return signed(a, x, formatExponential(significantDigits(math.Abs(x), int(decimals)+1)))
}

func toPrecision(a *agent, c call) Value {
	x, precision, err := thisAndDigits(a, c, "toPrecision")
	switch {
	case err.Thrown():
		return err
	case !isFinite(x) || c.Arg(0).IsUndefined():
		return plain(a, x)
	case precision < 1 || precision > maxDigits:
		return a.RangeError("toPrecision() argument must be between 1 and 100")
	}
	return signed(a, x, formatPrecision(math.Abs(x), int(precision)))
}

func toRadix(a *agent, v Value) (int, Value) {
	if v.IsUndefined() {
		return 10, value.Undefined
	}
	radix, err := a.ToIntegerOrInfinity(v)
	if !err.Thrown() && (radix < 2 || radix > 36) {
		err = a.RangeError("toString() radix argument must be between 2 and 36")
	}
	return int(radix), err
}

func numberToString(a *agent, c call) Value {
	n := thisNumber(a, c, "toString")
	if n.Thrown() {
		return n
	}
	radix, err := toRadix(a, c.Arg(0))
	switch x := a.Float(n); {
	case err.Thrown():
		return err
	case radix == 10 || !isFinite(x):
		return a.ToString(n)
	case n.IsInt():
		return a.NewString(value.Latin1(strconv.FormatInt(int64(n.Int()), radix)))
	default:
		return signed(a, x, formatRadix(math.Abs(x), radix))
	}
}
