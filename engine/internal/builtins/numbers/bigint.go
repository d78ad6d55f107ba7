package numbers

import (
	"math/big"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

func installBigInt(a *agent) {
	bigInt, proto := a.DefineClass("BigInt", 1, constructBigInt, ecmascript.BigIntConstructor, ecmascript.BigIntPrototype)
	bigInt.Method("asUintN", 2, func(a *agent, c call) Value { return truncate(a, c, false) })
	bigInt.Method("asIntN", 2, func(a *agent, c call) Value { return truncate(a, c, true) })
	proto.Method("toLocaleString", 0, bigIntToLocaleString)
	proto.Method("toString", 0, bigIntToString)
	proto.Method("valueOf", 0, func(a *agent, c call) Value { return thisBigInt(a, c, "valueOf") })
	proto.Tag("BigInt")
}

func constructBigInt(a *agent, c call) Value {
	if !c.NewTarget.IsUndefined() {
		return a.TypeError("BigInt is not a constructor")
	}
	switch primitive := a.ToPrimitive(c.Arg(0), ecmascript.HintNumber); {
	case primitive.Thrown():
		return primitive
	case primitive.IsInt():
		return a.NewSmallBigInt(int64(primitive.Int()))
	case !primitive.IsNumber():
		return a.ToBigInt(primitive)
	case !isInteger(a.Float(primitive)):
		return a.RangeError("The number %s cannot be converted to a BigInt because it is not an integer", a.Describe(primitive))
	default:
		exact, _ := big.NewFloat(a.Float(primitive)).Int(nil)
		return a.NewBigInt(exact)
	}
}

// maxBigIntBits is the size of the largest BigInt, as in V8.
const maxBigIntBits = 1 << 30

// truncate keeps the lowest bits of a BigInt in two's complement.
func truncate(a *agent, c call, signed bool) Value {
	width, err := a.ToIndex(c.Arg(0), "Invalid value: not (convertible to) a safe integer")
	if err.Thrown() {
		return err
	}
	v := a.ToBigInt(c.Arg(1))
	if v.Thrown() {
		return v
	}
	n := a.ViewBigInt(v, new(big.Int))
	if width > n.BitLen() && (signed || n.Sign() >= 0) {
		return v
	}
	if width > maxBigIntBits {
		return a.RangeError("Maximum BigInt size exceeded")
	}
	if width <= 64 {
		unused := 64 - width
		top := a.BigIntBits(v) << unused
		if signed {
			return a.NewSmallBigInt(int64(top) >> unused)
		}
		return a.NewBigInt(new(big.Int).SetBits([]big.Word{big.Word(top >> unused)}))
	}
	one := big.NewInt(1)
	modulus := new(big.Int).Lsh(one, uint(width))
	low := new(big.Int).Sub(modulus, one)
	low.And(low, n)
	if signed && width > 0 && low.Bit(width-1) == 1 {
		low.Sub(low, modulus)
	}
	return a.NewBigInt(low)
}

func thisBigInt(a *agent, c call, method string) Value {
	if c.This.IsBigInt() {
		return c.This
	}
	return unwrap(a, c.This, heap.ClassBigInt, method)
}

func bigIntToString(a *agent, c call) Value {
	n := thisBigInt(a, c, "toString")
	if n.Thrown() {
		return n
	}
	radix, err := toRadix(a, c.Arg(0))
	if err.Thrown() {
		return err
	}
	return a.NewString(value.Latin1(a.BigIntText(n, radix)))
}
