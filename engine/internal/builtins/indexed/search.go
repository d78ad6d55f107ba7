package indexed

import (
	"math"
	"slices"

	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// The methods of both families that read elements and call no callback.

func at(a *Agent, c Call, o Value, length int) Value {
	i, err := position(a, c.Arg(0), length)
	if err.Thrown() || i < 0 || i >= float64(length) {
		return err
	}
	return peek(a, o, int(i))
}

func includes(a *Agent, c Call, o Value, length int) Value {
	if length == 0 {
		return value.False
	}
	from, err := a.RelativeIndex(c.Arg(1), length, 0)
	if err.Thrown() {
		return err
	}
	wanted := c.Arg(0)
	// Only undefined and NaN are found here and not by indexOf.
	if !wanted.IsUndefined() && (!wanted.IsNumber() || !math.IsNaN(a.Float(wanted))) {
		if i, ok := scan(a, o, wanted, from, length); ok {
			return value.Bool(i >= 0)
		}
	}
	for i := from; i < length; i++ {
		switch v := peek(a, o, i); {
		case v.Thrown():
			return v
		case a.SameValueZero(v, wanted):
			return value.True
		}
	}
	return value.False
}

func indexOf(a *Agent, c Call, o Value, length int) Value {
	if length == 0 {
		return value.Int(-1)
	}
	from, err := a.RelativeIndex(c.Arg(1), length, 0)
	if err.Thrown() {
		return err
	}
	if i, ok := scan(a, o, c.Arg(0), from, length); ok {
		return value.Int(i)
	}
	return search(a, o, c.Arg(0), from, length, forwards)
}

func lastIndexOf(a *Agent, c Call, o Value, length int) Value {
	last := float64(length - 1)
	if length > 0 && len(c.Args) > 1 {
		i, err := position(a, c.Arg(1), length)
		if err.Thrown() {
			return err
		}
		last = max(-1, min(last, i))
	}
	return search(a, o, c.Arg(0), int(last), -1, backwards)
}

// search returns the first index on the way from start to end whose element is wanted, or -1.
func search(a *Agent, o, wanted Value, start, end int, step direction) Value {
	for i := start; i != end; i += int(step) {
		var v Value
		if o.IsArray() && a.HasElement(o, i) || a.IsTypedArray(o) && i < view(a, o).Length {
			v = peek(a, o, i)
		} else if v = element(a, o, i); v.Thrown() {
			return v
		}
		if v != value.Hole && a.StrictEquals(v, wanted) {
			return value.Int(i)
		}
	}
	return value.Int(-1)
}

// scan is a forward search straight through the storage, where that is all there is to o.
func scan(a *Agent, o, wanted Value, from, length int) (index int, ok bool) {
	switch {
	case isDense(a, o, length):
		index = scanBlock(a, a.Arrays[o.Index()].Elements, wanted, from, length)
	case a.IsTypedArray(o) && view(a, o).Length >= length && wanted.IsNumber() && !view(a, o).Type.IsBigInt():
		index = scanView(view(a, o), a.Float(wanted), from, length)
	default:
		return 0, false
	}
	if index < 0 {
		return -1, true
	}
	return from + index, true
}

func scanBlock(a *Agent, block, wanted Value, from, length int) int {
	switch {
	case block.IsDoubles() && wanted.IsNumber():
		return slices.Index(a.DoubleSlice(block, length)[from:], a.Float(wanted))
	case block.IsDoubles():
		return -1
	case wanted.IsObject(), wanted.IsSmall(), wanted.IsInt() && wanted != value.Zero:
		return slices.Index(a.Slice(block, length)[from:], wanted)
	}
	for i := from; i < length; i++ {
		if v := a.Cell(block, i); v != value.Hole && a.StrictEquals(v, wanted) {
			return i - from
		}
	}
	return -1
}

func scanView(v *heap.View, wanted float64, from, length int) int {
	for i := from; i < length; i++ {
		if v.Load(i) == wanted {
			return i - from
		}
	}
	return -1
}

// joining is an array of the objects that are being joined. As in V8, one that
// contains itself gives an empty string the second time.
var joining = ecmascript.NewIntrinsic()

// maxJoinBuffer is the longest list in which V8 starts to gather the pieces of a join.
const maxJoinBuffer = 1 << 14

func join(a *Agent, c Call, o Value, length int) Value {
	separator, err := support.Separator(a, c.Arg(0))
	if err.Thrown() {
		return err
	}
	return joinWith(a, o, length, separator, func(v Value) Value { return v })
}

func toLocaleString(a *Agent, _ Call, o Value, length int) Value {
	return joinWith(a, o, length, value.Latin1(","), func(v Value) Value {
		if v = a.Invoke(v, a.Key("toLocaleString")); v.Thrown() {
			return v
		}
		return a.ToString(v)
	})
}

func joinWith(a *Agent, o Value, length int, separator value.Text, format func(Value) Value) Value {
	a.Poll() // short arrays that share their elements can nest into a vast text
	open := a.Intrinsic(joining)
	if slices.Contains(a.Slice(a.Arrays[open.Index()].Elements, a.ArrayLength(open)), o) {
		return value.EmptyString
	}
	if float64(length-1)*float64(separator.Len()) > value.MaxStringLength {
		return a.RangeError("Invalid string length")
	}
	a.Push(open, o)
	defer func() { a.Pop(a.Intrinsic(joining)) }()
	var text value.Builder
	text.Grow(min(8*length, 256))
	for i := range length {
		if i > 0 {
			if err := support.Append(a, &text, separator); err.Thrown() {
				return err
			}
		}
		item := peek(a, o, i)
		if !item.IsNullish() && !item.Thrown() {
			item = format(item)
		}
		if err := support.AppendItem(a, &text, item); err.Thrown() {
			return err
		}
	}
	joined := a.NewString(text.Text())
	if length > 0 {
		support.CountList(a, min(length+1, maxJoinBuffer), joined)
	}
	return joined
}
