package ecmascript

import (
	"math/big"

	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// This file is clause 10.4.5, typed arrays.

// IsTypedArray reports whether v is a typed array.
func (a *Agent) IsTypedArray(v Value) bool {
	return v.Tag() == value.TagView && a.Views[v.Index()].Type != heap.DataView
}

func (a *Agent) hasFixedLength(array Value) bool {
	view := &a.Views[array.Index()]
	buffer := &a.Buffers[view.Buffer.Index()]
	return view.Fixed >= 0 && (buffer.Max < 0 || buffer.Shared)
}

// numericKey reports whether o is a typed array and key spells a number, which then never reaches the
// prototype. The index is -1 for a number that no element can have.
func (a *Agent) numericKey(o, key Value) (index int, ok bool) {
	switch {
	case !a.IsTypedArray(o) || key.IsSymbol() || key == value.EmptyString:
		return 0, false
	case key.IsInt():
		return key.Int(), true
	}
	if first := a.CharCodeAt(key, 0); first > '9' && first != 'I' && first != 'N' {
		return 0, false
	}
	text := a.Text(key)
	return -1, text.Bytes() == "-0" || value.Latin1(NumberToString(StringToNumber(text))) == text
}

func (a *Agent) isValidIndex(array Value, i int) bool {
	return uint(i) < uint(a.Views[array.Index()].Length)
}

// TypedArrayGet returns element i of a typed array, or undefined if it has none.
func (a *Agent) TypedArrayGet(array Value, i int) Value {
	switch view := &a.Views[array.Index()]; {
	case !a.isValidIndex(array, i):
		return value.Undefined
	case view.Type == heap.BigInt64:
		return a.NewBigInt(big.NewInt(heap.Elements[int64](view)[i]))
	case view.Type == heap.BigUint64:
		return a.NewBigInt(new(big.Int).SetUint64(heap.Elements[uint64](view)[i]))
	default:
		return a.Number(view.Load(i))
	}
}

// TypedArraySet converts v, and then stores it if the typed array has an element i.
func (a *Agent) TypedArraySet(array Value, i int, v Value) Value {
	if a.Views[array.Index()].Type.IsBigInt() {
		n := a.ToBigInt(v)
		if !n.Thrown() && a.isValidIndex(array, i) {
			heap.Elements[uint64](&a.Views[array.Index()])[i] = a.BigIntBits(n)
		}
		return thrownOr(n, value.Undefined)
	}
	f, err := a.ToNumber(v)
	if !err.Thrown() && a.isValidIndex(array, i) {
		a.Views[array.Index()].Store(i, f)
	}
	return err
}

func (a *Agent) defineTypedElement(array Value, i int, d Descriptor) Value {
	if next := d.over(Data(value.Undefined, heap.Plain)); !a.isValidIndex(array, i) || next.Flags != heap.Plain {
		return value.False
	}
	if d.Has&HasValue != 0 {
		return thrownOr(a.TypedArraySet(array, i, d.Value), value.True)
	}
	return value.True
}
