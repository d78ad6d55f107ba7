package text

import (
	"math"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/value"
)

// This file has the methods of String.prototype that work by position.

// toInteger is ToIntegerOrInfinity, held within a range far wider than any string.
func toInteger(a *agent, v Value) (int, Value) {
	if v.IsInt() {
		return v.Int(), value.Undefined
	}
	f, err := a.ToIntegerOrInfinity(v)
	return int(min(max(f, -value.MaxSafeInteger), value.MaxSafeInteger)), err
}

// toPosition converts to an index from 0 to length.
func toPosition(a *agent, v Value, length, ifUndefined int) (int, Value) {
	if v.IsUndefined() {
		return ifUndefined, value.Undefined
	}
	n, err := toInteger(a, v)
	return min(max(n, 0), length), err
}

// unitIndex reads the index of a unit of s. If there is no such unit, result is what the method returns.
func unitIndex(a *agent, s, v, missing Value) (index int, result Value, ok bool) {
	index, err := toInteger(a, v)
	if err.Thrown() {
		return 0, err, false
	}
	return index, missing, uint(index) < uint(a.StringLength(s))
}

func at(a *agent, s Value, c call) Value {
	index, result, _ := unitIndex(a, s, c.Arg(0), value.Undefined)
	if index < 0 {
		index += a.StringLength(s)
	}
	if result.Thrown() || uint(index) >= uint(a.StringLength(s)) {
		return result
	}
	return a.Char(a.CharCodeAt(s, index))
}

func charAt(a *agent, s Value, c call) Value {
	index, result, ok := unitIndex(a, s, c.Arg(0), value.EmptyString)
	if !ok {
		return result
	}
	return a.Char(a.CharCodeAt(s, index))
}

func charCodeAt(a *agent, s Value, c call) Value {
	index, result, ok := unitIndex(a, s, c.Arg(0), value.NaN)
	if !ok {
		return result
	}
	return value.Int(int(a.CharCodeAt(s, index)))
}

func codePointAt(a *agent, s Value, c call) Value {
	index, result, ok := unitIndex(a, s, c.Arg(0), value.Undefined)
	if !ok {
		return result
	}
	r, _ := a.Text(s).CodePointAt(index)
	return value.Int(int(r))
}

func concat(a *agent, s Value, c call) Value {
	for _, arg := range c.Args {
		next := a.ToString(arg)
		if next.Thrown() {
			return next
		}
		if s = a.Concat(s, next); s.Thrown() {
			break
		}
	}
	return s
}

// searchArguments reads what to look for in s, and where. The method is named if it refuses a RegExp.
func searchArguments(a *agent, s Value, c call, method string, ifUndefined int) (wanted value.Text, position int, err Value) {
	if method != "" && c.Arg(0).IsObject() {
		if err = a.IsRegExp(c.Arg(0)); err == value.True {
			err = a.TypeError("First argument to String.prototype.%s must not be a regular expression", method)
		}
	}
	if !err.Thrown() {
		wanted, err = a.ToText(c.Arg(0))
	}
	if !err.Thrown() {
		position, err = toPosition(a, c.Arg(1), a.StringLength(s), ifUndefined)
	}
	return wanted, position, err
}

func startsWith(a *agent, s Value, c call) Value {
	prefix, start, err := searchArguments(a, s, c, "startsWith", 0)
	if err.Thrown() {
		return err
	}
	return value.Bool(occursAt(a.Text(s), prefix, start))
}

func endsWith(a *agent, s Value, c call) Value {
	suffix, end, err := searchArguments(a, s, c, "endsWith", a.StringLength(s))
	if err.Thrown() {
		return err
	}
	return value.Bool(occursAt(a.Text(s), suffix, end-suffix.Len()))
}

func occursAt(text, part value.Text, start int) bool {
	return start >= 0 && start+part.Len() <= text.Len() && text.Slice(start, start+part.Len()) == part
}

func includes(a *agent, s Value, c call) Value {
	wanted, start, err := searchArguments(a, s, c, "includes", 0)
	if err.Thrown() {
		return err
	}
	return value.Bool(a.Text(s).Index(wanted, start) >= 0)
}

func indexOf(a *agent, s Value, c call) Value {
	wanted, start, err := searchArguments(a, s, c, "", 0)
	if err.Thrown() {
		return err
	}
	return value.Int(a.Text(s).Index(wanted, start))
}

func lastIndexOf(a *agent, s Value, c call) Value {
	wanted, err := a.ToText(c.Arg(0))
	if err.Thrown() {
		return err
	}
	position, err := a.ToNumber(c.Arg(1))
	if err.Thrown() {
		return err
	}
	start := a.StringLength(s)
	if position < float64(start) {
		start = int(max(position, 0))
	}
	return value.Int(a.Text(s).LastIndex(wanted, start))
}

func slice(a *agent, s Value, c call) Value {
	length := a.StringLength(s)
	start, err := a.RelativeIndex(c.Arg(0), length, 0)
	if err.Thrown() {
		return err
	}
	end, err := a.RelativeIndex(c.Arg(1), length, length)
	if err.Thrown() {
		return err
	}
	return a.Substring(s, start, max(start, end))
}

func substring(a *agent, s Value, c call) Value {
	length := a.StringLength(s)
	start, err := toPosition(a, c.Arg(0), length, 0)
	if err.Thrown() {
		return err
	}
	end, err := toPosition(a, c.Arg(1), length, length)
	if err.Thrown() {
		return err
	}
	return a.Substring(s, min(start, end), max(start, end))
}

func substr(a *agent, s Value, c call) Value {
	length := a.StringLength(s)
	start, err := a.RelativeIndex(c.Arg(0), length, 0)
	if err.Thrown() {
		return err
	}
	count, err := toPosition(a, c.Arg(1), length-start, length-start)
	if err.Thrown() {
		return err
	}
	return a.Substring(s, start, start+count)
}

func trimmer(start, end bool) stringMethod {
	return func(a *agent, s Value, _ call) Value {
		text := a.Text(s)
		from, to := 0, text.Len()
		for start && from < to && ecmascript.IsSpace(text.At(from)) {
			from++
		}
		for end && from < to && ecmascript.IsSpace(text.At(to-1)) {
			to--
		}
		return a.Substring(s, from, to)
	}
}

// repeated returns count copies of s, by doubling. As in V8, a long result is a shallow rope.
func repeated(a *agent, s Value, count int) Value {
	result := value.EmptyString
	for ; count > 1; count /= 2 {
		if count%2 == 1 {
			result = a.Join(result, s)
		}
		s = a.Join(s, s)
	}
	if count == 0 {
		return result
	}
	return a.Join(result, s)
}

func repeat(a *agent, s Value, c call) Value {
	switch count, err := a.ToIntegerOrInfinity(c.Arg(0)); {
	case err.Thrown():
		return err
	case count < 0 || math.IsInf(count, 1):
		return a.RangeError("Invalid count value: %s", a.Describe(c.Arg(0)))
	case s == value.EmptyString:
		return s
	case count*float64(a.StringLength(s)) > value.MaxStringLength:
		return tooLong(a)
	default:
		return repeated(a, s, int(count))
	}
}

func pad(a *agent, s Value, c call, atStart bool) Value {
	length, err := toInteger(a, c.Arg(0))
	missing := length - a.StringLength(s)
	if err.Thrown() {
		return err
	} else if missing <= 0 {
		return s
	}
	filler := a.Char(' ')
	if !c.Arg(1).IsUndefined() {
		filler = a.ToString(c.Arg(1))
	}
	switch {
	case filler.Thrown():
		return filler
	case filler == value.EmptyString:
		return s
	case length > value.MaxStringLength:
		return tooLong(a)
	}
	size := a.StringLength(filler)
	padding := repeated(a, filler, missing/size)
	if missing%size > 0 {
		padding = a.Join(padding, a.Substring(filler, 0, missing%size))
	}
	if atStart {
		return a.Join(padding, s)
	}
	return a.Join(s, padding)
}

// An htmlTag is one of Annex B's methods that wrap a string in an element.
type htmlTag struct{ method, element, attribute string }

var htmlTags = []htmlTag{
	{"anchor", "a", "name"}, {"big", "big", ""}, {"blink", "blink", ""}, {"bold", "b", ""}, {"fixed", "tt", ""},
	{"fontcolor", "font", "color"}, {"fontsize", "font", "size"}, {"italics", "i", ""}, {"link", "a", "href"},
	{"small", "small", ""}, {"strike", "strike", ""}, {"sub", "sub", ""}, {"sup", "sup", ""},
}

func (tag htmlTag) wrap(a *agent, s Value, c call) Value {
	out := output{agent: a}
	out.writeASCII("<" + tag.element)
	if tag.attribute != "" {
		text, err := a.ToText(c.Arg(0))
		if err.Thrown() {
			return err
		}
		out.writeASCII(" " + tag.attribute + `="`)
		start, quote := 0, value.Latin1(`"`)
		for end := text.Index(quote, 0); end >= 0; end = text.Index(quote, start) {
			out.write(text.Slice(start, end))
			out.writeASCII("&quot;")
			start = end + 1
		}
		out.write(text.Slice(start, text.Len()))
		out.write(quote)
	}
	out.writeASCII(">")
	out.write(a.Text(s))
	out.writeASCII("</" + tag.element + ">")
	return out.finish()
}
