package ecmascript

import (
	"cmp"
	"math"
	"math/big"

	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// This file is clause 7.2, testing and comparison.

// RequireObjectCoercible throws if v is undefined or null.
func (a *Agent) RequireObjectCoercible(v Value, method string) Value {
	if v.IsNullish() {
		return a.TypeError("%s called on null or undefined", method)
	}
	return value.Undefined
}

// IsArray tells whether v is an array, or a proxy for one.
func (a *Agent) IsArray(v Value) Value {
	for a.ClassOf(v) == heap.ClassProxy {
		if v = a.proxyTarget(v); v == value.Null {
			return a.TypeError("Cannot perform 'IsArray' on a proxy that has been revoked")
		}
	}
	return value.Bool(v.IsArray())
}

// IsRegExp tells whether v wants to be treated as a regular expression.
func (a *Agent) IsRegExp(v Value) Value {
	if !v.IsObject() {
		return value.False
	}
	switch matcher := a.Get(v, heap.SymbolMatch); {
	case matcher.Thrown():
		return matcher
	case matcher != value.Undefined:
		return value.Bool(a.ToBoolean(matcher))
	}
	return value.Bool(a.ClassOf(v) == heap.ClassRegExp)
}

// StrictEquals is the === operator.
func (a *Agent) StrictEquals(x, y Value) bool {
	return x == y && x.Tag() != value.TagNumber || a.SameContent(x, y)
}

// SameValueZero is ===, except that NaN equals itself.
func (a *Agent) SameValueZero(x, y Value) bool {
	return x == y || a.SameContent(x, y) || a.isNaN(x) && a.isNaN(y)
}

// SameValue is Object.is.
func (a *Agent) SameValue(x, y Value) bool {
	if x.IsNumber() && y.IsNumber() && a.Float(x) == 0 && math.Signbit(a.Float(x)) != math.Signbit(a.Float(y)) {
		return false
	}
	return a.SameValueZero(x, y)
}

func (a *Agent) isNaN(v Value) bool { return v.Tag() == value.TagNumber && math.IsNaN(a.Float(v)) }

// LooseEquals is the == operator.
func (a *Agent) LooseEquals(x, y Value) Value {
	if x.IsNullish() || y.IsNullish() {
		return value.Bool(x.IsNullish() && y.IsNullish())
	}
	if x.IsObject() && y.IsObject() {
		return value.Bool(x == y)
	}
	if x = a.ToPrimitive(x, HintDefault); x.Thrown() {
		return x
	}
	if y = a.ToPrimitive(y, HintDefault); y.Thrown() {
		return y
	}
	if x.IsNullish() || y.IsNullish() || x.IsSymbol() || y.IsSymbol() || x.IsString() && y.IsString() {
		return value.Bool(a.StrictEquals(x, y))
	}
	order, ordered, _ := a.compareNumerics(x, y)
	return value.Bool(ordered && order == 0)
}

// LessThan is IsLessThan: it gives undefined when either side is NaN. leftFirst says which to convert first.
func (a *Agent) LessThan(x, y Value, leftFirst bool) Value {
	first, second := &x, &y
	if !leftFirst {
		first, second = second, first
	}
	if *first = a.ToPrimitive(*first, HintNumber); first.Thrown() {
		return *first
	}
	if *second = a.ToPrimitive(*second, HintNumber); second.Thrown() {
		return *second
	}
	if x.IsString() && y.IsString() {
		return value.Bool(a.CompareStrings(x, y) < 0)
	}
	order, ordered, err := a.compareNumerics(x, y)
	if !ordered {
		return err
	}
	return value.Bool(order < 0)
}

// compareNumerics orders two primitives, not both strings, by their mathematical values.
func (a *Agent) compareNumerics(x, y Value) (order int, ordered bool, err Value) {
	if y.IsBigInt() && !x.IsBigInt() {
		order, ordered, err = a.compareNumerics(y, x)
		return -order, ordered, err
	}
	switch {
	case x.IsBigInt() && y.IsBigInt():
		return a.CompareBigInts(x, y), true, value.Undefined
	case x.IsBigInt() && y.IsString():
		n, ok := a.parseBigInt(a.Text(y))
		if !ok {
			return 0, false, value.Undefined
		}
		return a.BigInt(x).Cmp(n), true, value.Undefined
	}
	right, err := a.ToNumber(y)
	if err.Thrown() {
		return 0, false, err
	}
	if x.IsBigInt() {
		if right != right {
			return 0, false, value.Undefined
		}
		if n, ok := a.SmallBigInt(x); ok && max(n, -n) <= value.MaxSafeInteger {
			return cmp.Compare(float64(n), right), true, value.Undefined
		}
		return new(big.Float).SetInt(a.BigInt(x)).Cmp(big.NewFloat(right)), true, value.Undefined
	}
	left, err := a.ToNumber(x)
	if left < right {
		order = -1
	} else if left > right {
		order = 1
	}
	return order, !err.Thrown() && left == left && right == right, err
}
