package text

import (
	"unicode"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// A stringMethod is a method of String.prototype whose receiver has been converted to the string s.
type stringMethod func(a *agent, s Value, c call) Value

func onString(name string, method stringMethod) ecmascript.NativeFunc {
	name = "String.prototype." + name
	return func(a *agent, c call) Value {
		s := c.This
		if !s.IsString() {
			if err := a.RequireObjectCoercible(s, name); err.Thrown() {
				return err
			}
			if s = a.ToString(s); s.Thrown() {
				return s
			}
		}
		return method(a, s, c)
	}
}

func installString(a *agent) {
	constructor, proto := a.DefineClass("String", 1, constructString, ecmascript.StringConstructor, ecmascript.StringPrototype)
	constructor.Method("fromCharCode", 1, fromCharCode)
	constructor.Method("fromCodePoint", 1, fromCodePoint)
	constructor.Method("raw", 1, raw)

	method := func(name string, length int, m stringMethod) Value {
		return proto.Method(name, length, onString(name, m))
	}
	method("at", 1, at)
	method("charAt", 1, charAt)
	method("charCodeAt", 1, charCodeAt)
	method("codePointAt", 1, codePointAt)
	method("concat", 1, concat)
	method("endsWith", 1, endsWith)
	method("includes", 1, includes)
	method("indexOf", 1, indexOf)
	method("isWellFormed", 0, isWellFormed)
	method("lastIndexOf", 1, lastIndexOf)
	method("localeCompare", 1, new(collators).localeCompare)
	method("normalize", 0, normalize)
	method("padEnd", 1, func(a *agent, s Value, c call) Value { return pad(a, s, c, false) })
	method("padStart", 1, func(a *agent, s Value, c call) Value { return pad(a, s, c, true) })
	method("repeat", 1, repeat)
	method("slice", 2, slice)
	method("startsWith", 1, startsWith)
	method("substr", 2, substr)
	method("substring", 2, substring)
	method("toLocaleLowerCase", 0, toLowerCase)
	method("toLocaleUpperCase", 0, toUpperCase)
	method("toLowerCase", 0, toLowerCase)
	method("toUpperCase", 0, toUpperCase)
	method("toWellFormed", 0, toWellFormed)
	method("trim", 0, trimmer(true, true))
	proto.Value("trimLeft", method("trimStart", 0, trimmer(true, false)))
	proto.Value("trimRight", method("trimEnd", 0, trimmer(false, true)))
	for _, tag := range htmlTags {
		method(tag.method, min(len(tag.attribute), 1), tag.wrap)
	}
	for _, m := range patternMethods {
		proto.Method(m.name, m.length, m.native())
	}
	proto.Method("toString", 0, thisString("toString"))
	proto.Method("valueOf", 0, thisString("valueOf"))
	proto.SymbolMethod(heap.SymbolIterator, 0, onString("[Symbol.iterator]", iterateString))
	iteratorPrototype(a, stringIteratorPrototype, "String Iterator", nextCodePoint)
}

func constructString(a *agent, c call) Value {
	s, called := value.EmptyString, c.NewTarget.IsUndefined()
	if called && c.Arg(0).IsSymbol() {
		return a.String(a.Describe(c.Arg(0)))
	} else if len(c.Args) > 0 {
		s = a.ToString(c.Args[0])
	}
	if called || s.Thrown() {
		return s
	}
	proto := a.PrototypeFromConstructor(c.NewTarget, ecmascript.StringPrototype)
	if proto.Thrown() {
		return proto
	}
	return a.StringCreate(s, proto)
}

func thisString(method string) ecmascript.NativeFunc {
	return func(a *agent, c call) Value {
		switch {
		case c.This.IsString():
			return c.This
		case a.ClassOf(c.This) == heap.ClassString:
			return a.Internal(c.This, 0)
		}
		return a.TypeError("String.prototype.%s requires that 'this' be a String", method)
	}
}

func fromCharCode(a *agent, c call) Value {
	if len(c.Args) == 1 && c.Args[0].IsInt() {
		return a.Char(uint16(c.Args[0].Int()))
	}
	var out value.Builder
	out.Grow(len(c.Args))
	for _, arg := range c.Args {
		unit, err := a.ToUint32(arg)
		if err.Thrown() {
			return err
		}
		out.WriteUnit(uint16(unit))
	}
	return a.NewString(out.Text())
}

func fromCodePoint(a *agent, c call) Value {
	var out value.Builder
	out.Grow(len(c.Args))
	for _, arg := range c.Args {
		code, err := a.ToNumber(arg)
		if err.Thrown() {
			return err
		}
		if !(code >= 0 && code <= unicode.MaxRune) || code != float64(rune(code)) {
			return a.RangeError("Invalid code point %s", a.Describe(arg))
		}
		out.WriteRune(rune(code))
	}
	return a.NewString(out.Text())
}

var keyRaw = heap.StaticKey("raw")

func raw(a *agent, c call) Value {
	literals := a.ToObject(a.Get(a.ToObject(c.Arg(0)), keyRaw))
	if literals.Thrown() {
		return literals
	}
	count, err := a.LengthOfArrayLike(literals)
	out := output{agent: a}
	add := func(v Value) {
		if !err.Thrown() {
			var text value.Text
			text, err = a.ToText(v)
			out.write(text)
		}
	}
	for i := 0; i < count && !err.Thrown() && !out.overflow; i++ {
		a.Poll()
		if add(a.GetIndex(literals, i)); i+1 < min(count, len(c.Args)) {
			add(c.Args[i+1])
		}
	}
	if err.Thrown() {
		return err
	}
	return out.finish()
}

// A string iterator's slots are the string and the index of its next code point.
var (
	classStringIterator     = heap.NewClass("String Iterator", 40)
	stringIteratorPrototype = ecmascript.NewIntrinsic()
)

func iterateString(a *agent, s Value, _ call) Value {
	return a.NewInstance(classStringIterator, a.Intrinsic(stringIteratorPrototype), s, value.Zero)
}

func nextCodePoint(a *agent, iterator Value) Value {
	if a.ClassOf(iterator) != classStringIterator {
		return incompatible(a, "String Iterator.prototype.next", iterator)
	}
	s, index := a.Internal(iterator, 0), a.Internal(iterator, 1).Int()
	if index >= a.StringLength(s) {
		return value.Hole
	}
	r, size := a.Text(s).CodePointAt(index)
	a.SetInternal(iterator, 1, value.Int(index+size))
	if size == 1 {
		return a.Char(uint16(r))
	}
	return a.Substring(s, index, index+size)
}
