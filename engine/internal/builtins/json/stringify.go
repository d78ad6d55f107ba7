package json

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

type writer struct {
	*agent
	out      value.Builder
	replacer Value   // a function, or undefined
	names    []Value // the only keys to write, unless nil
	gap      value.Text
	allowed  int     // how long the output may get before its next check
	open     []place // the objects being written, outermost first
}

const checkEvery = 1 << 20

// A place is an object and the key under which it was reached.
type place struct{ object, key Value }

func stringify(a *agent, c call) Value {
	w := writer{agent: a, allowed: checkEvery}
	if err := w.setReplacer(c.Arg(1)); err.Thrown() {
		return err
	}
	if err := w.setGap(c.Arg(2)); err.Thrown() {
		return err
	}
	holder := value.Undefined
	if !w.replacer.IsUndefined() {
		holder = a.NewPlainObject()
		a.CreateDataProperty(holder, value.EmptyString, c.Arg(0))
	}
	v := w.prepare(holder, value.EmptyString, c.Arg(0))
	if v.Thrown() || v.IsUndefined() {
		return v
	}
	w.out.Grow(64)
	if err := w.write(value.EmptyString, v); err.Thrown() {
		return err
	}
	return a.NewString(w.out.Text())
}

func (w *writer) setReplacer(replacer Value) Value {
	if w.IsCallable(replacer) {
		w.replacer = replacer
		return value.Undefined
	}
	if is := w.IsArray(replacer); is != value.True {
		return is
	}
	w.names = []Value{}
	seen := map[Value]bool{}
	count, err := w.LengthOfArrayLike(replacer)
	for i := range count {
		w.Poll()
		item := w.GetIndex(replacer, i)
		if class := w.ClassOf(item); item.Thrown() || item.IsString() || item.IsNumber() || class == heap.ClassString || class == heap.ClassNumber {
			key := w.ToPropertyKey(w.ToString(item))
			if key.Thrown() {
				return key
			} else if !seen[key] {
				w.names, seen[key] = append(w.names, key), true
			}
		}
	}
	return err
}

func (w *writer) setGap(space Value) Value {
	const widest = 10
	if class := w.ClassOf(space); class == heap.ClassNumber || class == heap.ClassString {
		space = w.unwrap(space)
	}
	if space.IsNumber() && w.Float(space) >= 1 {
		w.gap = value.Latin1(strings.Repeat(" ", int(min(w.Float(space), widest))))
	} else if space.IsString() {
		w.gap = w.Text(space).Slice(0, min(w.StringLength(space), widest))
	}
	return space
}

func (w *writer) unwrap(v Value) Value {
	switch w.ClassOf(v) {
	case heap.ClassNumber:
		x, err := w.ToNumber(v)
		if err.Thrown() {
			return err
		}
		return w.Number(x)
	case heap.ClassString:
		return w.ToString(v)
	case heap.ClassBoolean, heap.ClassBigInt:
		return w.Internal(v, 0)
	}
	return v
}

// prepare is the first half of SerializeJSONProperty. It returns what is to be written for a
// member's value, or undefined if that is nothing.
func (w *writer) prepare(holder, key, v Value) Value {
	if v.IsObject() || v.IsBigInt() {
		if toJSON := w.GetCached(v, keyToJSON); toJSON.Thrown() {
			return toJSON
		} else if w.IsCallable(toJSON) {
			v = w.Call(toJSON, v, w.KeyToValue(key))
		}
	}
	if !w.replacer.IsUndefined() && !v.Thrown() {
		v = w.Call(w.replacer, holder, w.KeyToValue(key), v)
	}
	if v.IsSymbol() || w.IsCallable(v) {
		return value.Undefined
	}
	return w.unwrap(v)
}

// read gets a member. V8 reads a double in a field or an array without boxing it.
func (w *writer) read(o, key Value) Value {
	if o.Tag() == value.TagObject && w.ClassOf(o) == heap.ClassNone {
		if at, own := w.Find(o, key); own && at.Flags&heap.Accessor == 0 {
			w.Silence++
			v := w.Load(at)
			w.Silence--
			return v
		}
	} else if w.IsPlainArray(o) {
		w.Silence++
		v := w.Get(o, key)
		w.Silence--
		return v
	}
	return w.Get(o, key)
}

func (w *writer) ascii(text string) { w.out.WriteText(value.Latin1(text)) }

func (w *writer) write(key, v Value) (err Value) {
	switch {
	case v.IsString():
		w.quote(w.Text(v))
	case v.IsInt():
		var digits [20]byte
		for _, digit := range strconv.AppendInt(digits[:0], int64(v.Int()), 10) {
			w.out.WriteUnit(uint16(digit))
		}
	case v.IsNumber() && math.Abs(w.Float(v)) <= math.MaxFloat64:
		w.ascii(ecmascript.NumberToString(w.Float(v)))
	case v.IsBool():
		w.ascii(strconv.FormatBool(v == value.True))
	case v.IsBigInt():
		return w.TypeError("Do not know how to serialize a BigInt")
	case w.ClassOf(v) == classRawJSON:
		w.WriteString(&w.out, w.Get(v, keyRawJSON))
	case v.IsObject():
		err = w.container(place{v, key})
	default:
		w.ascii("null")
	}
	if w.out.Len() > w.allowed && !err.Thrown() {
		return w.allowMore()
	}
	return err
}

// allowMore checks the output against the limits of a string and of the heap.
func (w *writer) allowMore() Value {
	if w.out.Len() > value.MaxStringLength {
		return w.RangeError("Invalid string length")
	}
	w.Demand(w.out.Len())
	w.allowed = min(w.out.Len()+checkEvery, value.MaxStringLength)
	return value.Undefined
}

func (w *writer) newLine() {
	if w.gap.Len() > 0 {
		w.out.WriteUnit('\n')
		for range w.open {
			w.out.WriteText(w.gap)
		}
	}
}

func (w *writer) container(at place) Value {
	for i, outer := range w.open {
		if outer.object == at.object {
			return w.circular(w.open[i:], at.key)
		}
	}
	if err := w.EnterGo(); err.Thrown() {
		return err
	}
	defer w.LeaveGo()
	members, err := membersOf(w.agent, at.object, w.names)
	brackets := "{}"
	if members.isArray {
		brackets = "[]"
	}
	w.ascii(brackets[:1])
	w.open = append(w.open, at)
	empty := true
	for i := 0; i < members.count && !err.Thrown(); i++ {
		w.Poll()
		key := members.key(w.agent, i)
		v := w.prepare(at.object, key, w.read(at.object, key))
		if v.Thrown() {
			return v
		} else if v.IsUndefined() && !members.isArray {
			continue
		}
		if !empty {
			w.out.WriteUnit(',')
		}
		if w.newLine(); !members.isArray {
			w.name(key)
		}
		empty, err = false, w.write(key, v)
	}
	if w.open = w.open[:len(w.open)-1]; !empty {
		w.newLine()
	}
	w.ascii(brackets[1:])
	return err
}

func (w *writer) name(key Value) {
	text, _ := w.ToText(key)
	w.quote(text)
	if w.out.WriteUnit(':'); w.gap.Len() > 0 {
		w.out.WriteUnit(' ')
	}
}

// quote is QuoteJSONString. It gives up once the output is too long, which its caller reports.
func (w *writer) quote(text value.Text) {
	w.out.WriteUnit('"')
	start, plainCount := 0, 0
	if !text.Wide() {
		plainCount = countPlainBytes(text.Bytes())
	}
	for i := plainCount; i < text.Len(); i++ {
		unit := rune(text.At(i))
		if unit >= ' ' && unit != '"' && unit != '\\' && !utf16.IsSurrogate(unit) {
			continue
		}
		if _, size := text.CodePointAt(i); size == 2 {
			i++
			continue
		}
		if w.out.Len() > value.MaxStringLength {
			return
		}
		w.out.WriteText(text.Slice(start, i))
		if short := strings.IndexRune(escapedCharacters, unit); short >= 0 {
			w.ascii(`\` + escapeLetters[short:short+1])
		} else {
			w.ascii(fmt.Sprintf(`\u%04x`, unit))
		}
		start = i + 1
	}
	w.out.WriteText(text.Slice(start, text.Len()))
	w.out.WriteUnit('"')
}

// circular describes a cycle as V8 does, by its first three objects and its last.
func (w *writer) circular(cycle []place, closing Value) Value {
	describeKey := func(key Value) string {
		switch {
		case key.IsInt():
			return "index " + w.Describe(key)
		case key == value.EmptyString:
			return "<anonymous>"
		}
		return "property '" + w.Describe(key) + "'"
	}
	describeObject := func(o Value) string {
		name := "Object"
		if constructor := w.Peek(o, heap.KeyConstructor); constructor.IsObject() {
			name = w.Describe(w.Peek(constructor, heap.KeyName))
		}
		return "object with constructor '" + name + "'"
	}
	var lines []string
	for _, step := range cycle[1:] {
		lines = append(lines, "\n    |     "+describeKey(step.key)+" -> "+describeObject(step.object))
	}
	if len(lines) > 3 {
		lines = slices.Replace(lines, 2, len(lines)-1, "\n    |     ...")
	}
	return w.TypeError("Converting circular structure to JSON\n    --> starting at %s%s\n    --- %s closes the circle",
		describeObject(cycle[0].object), strings.Join(lines, ""), describeKey(closing))
}
