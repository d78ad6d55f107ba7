package ecmascript

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// This file is clause 7.1, type conversion.

// Hint says which kind of primitive a conversion prefers.
type Hint uint8

// The hints.
const (
	HintDefault Hint = iota
	HintNumber
	HintString
)

var (
	nameUndefined = heap.StaticKey("undefined")
	nameObject    = heap.StaticKey("object")
	nameBoolean   = heap.StaticKey("boolean")
	nameNumber    = heap.StaticKey("number")
	nameString    = heap.StaticKey("string")
	nameSymbol    = heap.StaticKey("symbol")
	nameBigInt    = heap.StaticKey("bigint")
	nameFunction  = heap.StaticKey("function")

	hintNames = [...]Value{HintDefault: heap.StaticKey("default"), HintNumber: nameNumber, HintString: nameString}
)

// TypeOf is the typeof operator.
func (a *Agent) TypeOf(v Value) Value {
	switch {
	case v == value.Undefined:
		return nameUndefined
	case v.IsNumber():
		return nameNumber
	case v.IsString():
		return nameString
	case v.IsBool():
		return nameBoolean
	case v.IsSymbol():
		return nameSymbol
	case v.IsBigInt():
		return nameBigInt
	case a.IsCallable(v):
		return nameFunction
	}
	return nameObject
}

// ToPrimitive converts an object to a primitive, and returns any other value as it is.
func (a *Agent) ToPrimitive(v Value, hint Hint) Value {
	if !v.IsObject() {
		return v
	}
	method := a.GetMethod(v, heap.SymbolToPrimitive)
	if method.Thrown() {
		return method
	}
	if method == value.Undefined {
		return a.OrdinaryToPrimitive(v, hint)
	}
	if result := a.Call(method, v, hintNames[hint]); !result.IsObject() {
		return result
	}
	return a.TypeError("Cannot convert object to primitive value")
}

// OrdinaryToPrimitive tries valueOf and toString, in the order that the hint gives.
func (a *Agent) OrdinaryToPrimitive(o Value, hint Hint) Value {
	keys := [2]Value{heap.KeyValueOf, heap.KeyToString}
	if hint == HintString {
		keys[0], keys[1] = keys[1], keys[0]
	}
	for _, key := range keys {
		method := a.Get(o, key)
		if method.Thrown() {
			return method
		}
		if a.IsCallable(method) {
			if result := a.Call(method, o); !result.IsObject() {
				return result
			}
		}
	}
	return a.TypeError("Cannot convert object to primitive value")
}

// ToBoolean reports whether v is truthy.
func (a *Agent) ToBoolean(v Value) bool {
	switch v.Tag() {
	case value.TagUndefined, value.TagNull, value.TagBool, value.TagHole, value.TagInt, value.TagSmall0:
		return v>>8 != 0
	case value.TagNumber:
		f := a.Float(v)
		return f != 0 && f == f
	case value.TagBigInt:
		return a.ViewBigInt(v, new(big.Int)).Sign() != 0
	}
	return true
}

// ToNumeric converts to a number or a BigInt.
func (a *Agent) ToNumeric(v Value) Value {
	if v = a.ToPrimitive(v, HintNumber); v.Thrown() || v.IsNumber() || v.IsBigInt() {
		return v
	}
	f, err := a.ToNumber(v)
	if err.Thrown() {
		return err
	}
	return a.Number(f)
}

// ToNumber converts to a number.
func (a *Agent) ToNumber(v Value) (float64, Value) {
	switch {
	case v.IsNumber():
		return a.Float(v), value.Undefined
	case v == value.Undefined:
		return math.NaN(), value.Undefined
	case v == value.Null, v.IsBool():
		return float64(v >> 8), value.Undefined
	case v.IsString():
		return StringToNumber(a.Text(v)), value.Undefined
	case v.IsSymbol():
		return 0, a.TypeError("Cannot convert a Symbol value to a number")
	case v.IsBigInt():
		return 0, a.TypeError("Cannot convert a BigInt value to a number")
	case v.Thrown():
		return 0, v
	}
	return a.ToNumber(a.ToPrimitive(v, HintNumber))
}

// ToIntegerOrInfinity converts to a number and truncates it. NaN becomes zero.
func (a *Agent) ToIntegerOrInfinity(v Value) (float64, Value) {
	f, err := a.ToNumber(v)
	if f = math.Trunc(f); f != f || f == 0 {
		f = 0
	}
	return f, err
}

// ToInt32 converts to a number and wraps it into 32 signed bits.
func (a *Agent) ToInt32(v Value) (int32, Value) {
	f, err := a.ToNumber(v)
	return Int32(f), err
}

// ToUint32 converts to a number and wraps it into 32 unsigned bits.
func (a *Agent) ToUint32(v Value) (uint32, Value) {
	n, err := a.ToInt32(v)
	return uint32(n), err
}

// ToLength converts to an integer from 0 to 2^53-1.
func (a *Agent) ToLength(v Value) (int, Value) {
	f, err := a.ToIntegerOrInfinity(v)
	return int(min(max(f, 0), value.MaxSafeInteger)), err
}

// ToIndex converts to an integer from 0 to 2^53-1, and throws a RangeError with the message for any other.
// A %s in the message shows the number.
func (a *Agent) ToIndex(v Value, message string) (int, Value) {
	if v.IsInt() && v.Int() >= 0 {
		return v.Int(), value.Undefined
	}
	f, err := a.ToIntegerOrInfinity(v)
	if f < 0 || f > value.MaxSafeInteger {
		return 0, a.RangeError("%s", strings.Replace(message, "%s", NumberToString(f), 1))
	}
	return int(f), err
}

// RelativeIndex converts an argument such as slice's, which counts from the end when it is negative,
// to an index from 0 to length.
func (a *Agent) RelativeIndex(v Value, length, ifUndefined int) (int, Value) {
	if v == value.Undefined {
		return ifUndefined, value.Undefined
	}
	f, err := a.ToIntegerOrInfinity(v)
	if f < 0 {
		f += float64(length)
	}
	return int(min(max(f, 0), float64(length))), err
}

// ToBigInt converts to a BigInt.
func (a *Agent) ToBigInt(v Value) Value {
	switch v = a.ToPrimitive(v, HintNumber); {
	case v.Thrown(), v.IsBigInt():
		return v
	case v.IsBool():
		return a.NewBigInt(big.NewInt(int64(v >> 8)))
	case v.IsString():
		if n, ok := a.parseBigInt(a.Text(v)); ok {
			return a.NewBigInt(n)
		}
		return a.SyntaxError("Cannot convert %s to a BigInt", a.Describe(v))
	}
	return a.TypeError("Cannot convert %s to a BigInt", a.Describe(v))
}

// primitiveText returns the text of a primitive that is not a symbol.
func (a *Agent) primitiveText(v Value) value.Text {
	switch {
	case v.IsString():
		return a.Text(v)
	case v.IsInt():
		return value.Latin1(strconv.Itoa(v.Int()))
	case v.IsNumber():
		return value.Latin1(NumberToString(a.Float(v)))
	case v.IsBigInt():
		return value.Latin1(a.BigIntText(v, 10))
	case v.IsBool():
		return value.Latin1(strconv.FormatBool(v == value.True))
	case v == value.Null:
		return value.Latin1("null")
	}
	return value.Latin1("undefined")
}

// ToText converts to a string, and returns its text.
func (a *Agent) ToText(v Value) (value.Text, Value) {
	switch v = a.ToPrimitive(v, HintString); {
	case v.Thrown():
		return value.Text{}, v
	case v.IsSymbol():
		return value.Text{}, a.TypeError("Cannot convert a Symbol value to a string")
	}
	return a.primitiveText(v), value.Undefined
}

// ToGoString converts to a string, and returns it as UTF-8.
func (a *Agent) ToGoString(v Value) (string, Value) {
	text, err := a.ToText(v)
	return text.String(), err
}

// ToString converts to a string.
func (a *Agent) ToString(v Value) Value {
	switch v = a.ToPrimitive(v, HintString); {
	case v.IsString():
		return v
	case v.IsInt():
		return a.IntString(v.Int())
	}
	text, err := a.ToText(v)
	if err.Thrown() {
		return err
	}
	if v.IsNumber() || v.IsBigInt() {
		return a.NewString(text)
	}
	return a.Intern(text)
}

// Concat returns one string followed by another.
func (a *Agent) Concat(left, right Value) Value {
	if a.StringLength(left)+a.StringLength(right) > value.MaxStringLength {
		return a.RangeError("Invalid string length")
	}
	return a.Join(left, right)
}

// wrapperOf returns the class and prototype of a primitive's wrapper object.
func wrapperOf(v Value) (heap.Class, Intrinsic) {
	switch {
	case v.IsString():
		return heap.ClassString, StringPrototype
	case v.IsNumber():
		return heap.ClassNumber, NumberPrototype
	case v.IsSymbol():
		return heap.ClassSymbol, SymbolPrototype
	case v.IsBigInt():
		return heap.ClassBigInt, BigIntPrototype
	}
	return heap.ClassBoolean, BooleanPrototype
}

// firstInChain returns where the search for a property of v starts: v itself, or a primitive's prototype.
func (a *Agent) firstInChain(v Value) Value {
	if v.IsObject() {
		return v
	}
	_, proto := wrapperOf(v)
	return a.Intrinsic(proto)
}

// ToObject wraps a primitive, and returns an object as it is.
func (a *Agent) ToObject(v Value) Value {
	switch {
	case v.IsObject(), v.Thrown():
		return v
	case v.IsNullish():
		return a.TypeError("Cannot convert undefined or null to object")
	case v.IsString():
		return a.StringCreate(v, a.Intrinsic(StringPrototype))
	}
	class, proto := wrapperOf(v)
	return a.NewInstance(class, a.Intrinsic(proto), v)
}

// ToPropertyKey converts to a key: an array index, an interned string or a symbol.
func (a *Agent) ToPropertyKey(v Value) Value {
	if v.IsObject() {
		v = a.ToPrimitive(v, HintString)
	}
	switch {
	case v.IsString():
		return a.StringKey(v)
	case v.IsInt():
		return a.IndexKey(v.Int())
	case v.IsSymbol(), v.Thrown():
		return v
	}
	return a.TextKey(a.primitiveText(v))
}

// IndexKey returns the key that an integer names.
func (a *Agent) IndexKey(i int) Value {
	if uint(i) <= heap.MaxArrayIndex {
		return value.Int(i)
	}
	return a.TextKey(value.Latin1(strconv.Itoa(i)))
}

// KeyToValue returns a key as JavaScript sees it: a string or a symbol.
func (a *Agent) KeyToValue(key Value) Value {
	if key.IsInt() {
		return a.IntString(key.Int())
	}
	return key
}
