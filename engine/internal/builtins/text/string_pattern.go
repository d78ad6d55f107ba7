package text

import (
	"math"
	"strings"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// A patternMethod is a method of String.prototype that lets its first argument do the work, if
// that has a method under the symbol.
type patternMethod struct {
	name        string
	length      int
	symbol      Value
	needsGlobal bool
	otherwise   stringMethod
}

var patternMethods = []patternMethod{
	{"match", 1, heap.SymbolMatch, false, withNewRegExp(heap.SymbolMatch, "")},
	{"matchAll", 1, heap.SymbolMatchAll, true, withNewRegExp(heap.SymbolMatchAll, "g")},
	{"replace", 2, heap.SymbolReplace, false, func(a *agent, s Value, c call) Value { return replaceText(a, s, c, false) }},
	{"replaceAll", 2, heap.SymbolReplace, true, func(a *agent, s Value, c call) Value { return replaceText(a, s, c, true) }},
	{"search", 1, heap.SymbolSearch, false, withNewRegExp(heap.SymbolSearch, "")},
	{"split", 2, heap.SymbolSplit, false, splitText},
}

func (m patternMethod) native() ecmascript.NativeFunc {
	otherwise := onString(m.name, m.otherwise)
	return func(a *agent, c call) Value {
		pattern := c.Arg(0)
		if !pattern.IsObject() || c.This.IsNullish() {
			return otherwise(a, c)
		}
		if m.needsGlobal {
			if err := m.requireGlobal(a, pattern); err.Thrown() {
				return err
			}
		}
		switch method := a.GetMethod(pattern, m.symbol); {
		case method.Thrown():
			return method
		case method.IsUndefined():
			return otherwise(a, c)
		case m.length == 1:
			return a.Call(method, pattern, c.This)
		default:
			return a.Call(method, pattern, c.This, c.Arg(1))
		}
	}
}

func (m patternMethod) requireGlobal(a *agent, pattern Value) Value {
	if is := a.IsRegExp(pattern); is != value.True {
		return is
	}
	flags := a.Get(pattern, keyFlags)
	if flags.IsNullish() {
		return a.TypeError("The .flags property of the argument to String.prototype.%s cannot be null or undefined", m.name)
	}
	letters, err := a.ToGoString(flags)
	if !err.Thrown() && !strings.Contains(letters, "g") {
		return a.TypeError("String.prototype.%s called with a non-global RegExp argument", m.name)
	}
	return err
}

func withNewRegExp(symbol Value, flags string) stringMethod {
	return func(a *agent, s Value, c call) Value {
		source := c.Arg(0)
		if !source.IsUndefined() {
			if source = a.ToString(source); source.Thrown() {
				return source
			}
		}
		constructor := a.Intrinsic(ecmascript.RegExpConstructor)
		regexp := a.Construct(constructor, constructor, source, a.String(flags))
		if regexp.Thrown() {
			return regexp
		}
		return a.Invoke(regexp, symbol, s)
	}
}

func replaceText(a *agent, s Value, c call, all bool) Value {
	wanted := a.ToString(c.Arg(0))
	if wanted.Thrown() {
		return wanted
	}
	r, err := newReplacer(a, s, c.Arg(1))
	if err.Thrown() {
		return err
	}
	needle := a.Text(wanted)
	for start := r.text.Index(needle, 0); start >= 0; start = r.text.Index(needle, start+max(needle.Len(), 1)) {
		if err := r.replace(a, found{start: start, end: start + needle.Len(), captures: []Value{wanted}}); err.Thrown() {
			return err
		}
		if !all {
			break
		}
	}
	return r.finish()
}

func toLimit(a *agent, v Value) (int, Value) {
	if v.IsUndefined() {
		return math.MaxUint32, value.Undefined
	}
	limit, err := a.ToUint32(v)
	return int(limit), err
}

func splitText(a *agent, s Value, c call) Value {
	limit, err := toLimit(a, c.Arg(1))
	if err.Thrown() {
		return err
	}
	separator, err := a.ToText(c.Arg(0))
	if err.Thrown() {
		return err
	}
	text, parts := a.Text(s), make(list, 0, 32)
	switch {
	case limit == 0:
	case c.Arg(0).IsUndefined():
		parts.add(a, s)
	case separator.Len() == 0:
		for i := range min(text.Len(), limit) {
			parts.add(a, a.Char(text.At(i)))
		}
	default:
		for start := 0; start <= text.Len() && len(parts) < limit; {
			end := text.Index(separator, start)
			if end < 0 {
				end = text.Len()
			}
			parts.add(a, a.Substring(s, start, end))
			start = end + separator.Len()
		}
	}
	return a.ArrayOf(parts...)
}
