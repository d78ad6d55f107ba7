package control

import (
	"slices"

	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Iterator.zip and Iterator.zipKeyed. The helper's values are each source's
// key, for zipKeyed, and then each source's padding.

func zipper(keyed bool) ecmascript.NativeFunc {
	return func(a *Agent, c Call) Value {
		if !c.Arg(0).IsObject() {
			return a.TypeError("Iterator.zip called on non-object")
		}
		mode, err := support.Choose(a, support.Option(a, c.Arg(1), "mode"), "shortest", "longest", "strict")
		if err.Thrown() {
			return err
		}
		padding := value.Undefined
		if mode == "longest" {
			if padding = support.Option(a, c.Arg(1), "padding"); padding.Thrown() {
				return padding
			}
			if !padding.IsUndefined() && !padding.IsObject() {
				return a.TypeError("The padding option must be an object")
			}
		}
		h := &helper{advance: func(a *Agent, h *helper) Value { return advanceZip(a, h, mode, keyed) }}
		if keyed {
			err = h.openKeyed(a, c.Arg(0), padding)
		} else {
			err = h.openListed(a, c.Arg(0), padding)
		}
		if err.Thrown() {
			return h.close(a, err)
		}
		return h.object(a)
	}
}

func (h *helper) open(a *Agent, iterable Value) Value {
	source, err := flattenable(a, iterable, "Iterator.zip", false)
	if !err.Thrown() {
		h.sources = append(h.sources, source)
	}
	return err
}

func (h *helper) openListed(a *Agent, iterables, padding Value) Value {
	err := a.Iterate(iterables, func(iterable Value) Value {
		err := h.open(a, iterable)
		if err.Thrown() {
			// The sources close before the iterator that listed them.
			h.close(a, err)
			h.sources = nil
		}
		return err
	})
	h.values = make([]Value, len(h.sources))
	if err.Thrown() || padding.IsUndefined() {
		return err
	}
	fillers, err := a.GetIterator(padding)
	if err.Thrown() {
		return err
	}
	for i := range h.values {
		filler := a.IteratorStep(&fillers)
		if filler.Thrown() || filler == value.Hole {
			return filler
		}
		h.values[i] = filler
	}
	return a.IteratorClose(fillers, value.Undefined)
}

func (h *helper) openKeyed(a *Agent, iterables, padding Value) Value {
	err := support.ForEachEnumerable(a, iterables, true, func(key, iterable Value) Value {
		if iterable.IsUndefined() {
			return value.Undefined
		}
		h.values = append(h.values, key)
		return h.open(a, iterable)
	})
	if err.Thrown() {
		return err
	}
	for i := range h.sources {
		filler := value.Undefined
		if !padding.IsUndefined() {
			if filler = a.Get(padding, h.values[i]); filler.Thrown() {
				return filler
			}
		}
		h.values = append(h.values, filler)
	}
	return value.Undefined
}

func advanceZip(a *Agent, h *helper, mode string, keyed bool) Value {
	items, padding := make([]Value, len(h.sources)), len(h.values)-len(h.sources)
	for i := range items {
		item := value.Hole
		if h.sources[i].Object.IsObject() {
			item = h.next(a, i)
		}
		switch {
		case item.Thrown(), item == value.Hole && mode == "shortest":
			return h.close(a, item)
		case item == value.Hole && mode == "strict":
			return h.requireAllEnded(a, i)
		case item == value.Hole:
			item = h.values[padding+i]
		}
		items[i] = item
	}
	if !slices.ContainsFunc(h.sources, func(source ecmascript.Iterator) bool { return source.Object.IsObject() }) {
		return value.Hole
	}
	if !keyed {
		return a.ArrayOf(items...)
	}
	record := a.ObjectCreate(value.Null)
	for i, item := range items {
		a.Put(record, h.values[i], item, heap.Plain)
	}
	return record
}

// requireAllEnded finishes a strict zip, in which source ended has just ended.
func (h *helper) requireAllEnded(a *Agent, ended int) Value {
	outcome := value.Hole
	if ended > 0 {
		outcome = value.Undefined
	}
	for i := 1; i < len(h.sources) && outcome == value.Hole; i++ {
		outcome = h.skip(a, i)
	}
	if outcome.IsUndefined() {
		outcome = a.TypeError("In strict mode, all iterators must have the same length")
	}
	return h.close(a, outcome)
}
