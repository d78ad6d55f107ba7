package control

import (
	"math"
	"slices"

	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Clause 27.1.2: the lazy iterators that map, filter, take and the like return.

// helperBytes is the size of V8's JSIteratorMapHelper.
const helperBytes = 64

var (
	helperPrototype = ecmascript.NewIntrinsic()
	classHelper     = heap.NewClass("Helper Iterator", helperBytes)
)

// A helper is the state of one lazy iterator.
type helper struct {
	// advance returns the next item, Hole at the end, or what is thrown.
	advance func(a *Agent, h *helper) Value
	// sources are the iterators to close, last first. One that has ended is the zero Iterator.
	sources []ecmascript.Iterator
	// values are the other Values that advance needs, such as a callback.
	values                 []Value
	count                  int
	started, running, done bool
}

func (h *helper) Trace(v *heap.Visitor) {
	for i := range h.sources {
		v.Visit(&h.sources[i].Object)
		v.Visit(&h.sources[i].Next)
	}
	v.VisitAll(h.values)
}

func (h *helper) object(a *Agent) Value {
	return a.NewInstance(classHelper, a.Intrinsic(helperPrototype), a.NewForeign(h))
}

// close closes the sources that are still open, and returns completion or the first thing thrown.
func (h *helper) close(a *Agent, completion Value) Value {
	for _, source := range slices.Backward(h.sources) {
		if source.Object.IsObject() {
			completion = a.IteratorClose(source, completion)
		}
	}
	return completion
}

// step returns the next item of source i, and forgets that source if it ends or throws.
func (h *helper) step(a *Agent, i int, read func(*Agent, *ecmascript.Iterator) Value) Value {
	source := h.sources[i]
	item := read(a, &source)
	if item.Thrown() || item == value.Hole {
		h.sources[i] = ecmascript.Iterator{}
	}
	return item
}

func (h *helper) next(a *Agent, i int) Value { return h.step(a, i, (*Agent).IteratorStep) }

// skip is next without reading the item: it gives Undefined in its place.
func (h *helper) skip(a *Agent, i int) Value {
	return h.step(a, i, func(a *Agent, source *ecmascript.Iterator) Value {
		a.Poll()
		return a.CheckResult(a.Call(source.Next, source.Object))
	})
}

func installHelpers(a *Agent, iteratorProto ecmascript.Builder) {
	proto := support.Prototype(a, helperPrototype, ecmascript.IteratorPrototype)
	proto.Next(helperStep)
	proto.Method("return", 0, helperReturn)
	proto.Tag("Iterator Helper")

	define := func(name string, check ecmascript.NativeFunc, advance func(a *Agent, h *helper) Value) {
		defineOnIterator(iteratorProto, name, 1, check, func(a *Agent, _ Call, it ecmascript.Iterator, checked Value) Value {
			h := &helper{advance: advance, sources: []ecmascript.Iterator{it}, values: []Value{checked}}
			return h.object(a)
		})
	}
	define("map", checkCallback, advanceMap)
	define("filter", checkCallback, advanceFilter)
	define("take", checkLimit, advanceTake)
	define("drop", checkLimit, advanceDrop)
	define("flatMap", checkCallback, advanceFlatMap)
	define("chunks", checkSize, advanceChunks)
	define("windows", checkWindow, advanceWindows)
}

// idleHelper returns the state of a helper that is not running, or throws.
func idleHelper(a *Agent, this Value, method string) (*helper, Value) {
	if err := support.RequireClass(a, this, classHelper, method); err.Thrown() {
		return nil, err
	}
	h := a.Foreign(a.Internal(this, 0)).(*helper)
	if h.running {
		return nil, a.TypeError("Generator is already running")
	}
	return h, value.Undefined
}

func helperStep(a *Agent, this Value) Value {
	h, err := idleHelper(a, this, "Iterator Helper.prototype.next")
	if err.Thrown() {
		return err
	}
	if h.done {
		return value.Hole
	}
	h.started, h.running = true, true
	item := h.advance(a, h)
	h.running, h.done = false, item.Thrown() || item == value.Hole
	return item
}

func helperReturn(a *Agent, c Call) Value {
	h, err := idleHelper(a, c.This, "Iterator Helper.prototype.return")
	if !err.Thrown() && !h.done {
		h.done, h.running = true, h.started
		err = h.close(a, value.Undefined)
		h.running = false
	}
	if err.Thrown() {
		return err
	}
	return a.IterResult(value.Undefined, true)
}

// callBack calls the helper's callback on the first source's next item, and
// closes the source if that throws. Both results are Hole, or thrown, together.
func (h *helper) callBack(a *Agent) (item, result Value) {
	if item = h.next(a, 0); item.Thrown() || item == value.Hole {
		return item, item
	}
	h.count++
	if result = a.Call(h.values[0], value.Undefined, item, value.Int(h.count-1)); result.Thrown() {
		return result, h.close(a, result)
	}
	return item, result
}

func advanceMap(a *Agent, h *helper) Value {
	_, result := h.callBack(a)
	return result
}

func advanceFilter(a *Agent, h *helper) Value {
	for {
		if item, result := h.callBack(a); item.Thrown() || item == value.Hole || a.ToBoolean(result) {
			return item
		}
	}
}

func advanceFlatMap(a *Agent, h *helper) Value {
	for {
		if len(h.sources) > 1 {
			switch item := h.next(a, 1); {
			case item.Thrown():
				return h.close(a, item)
			case item != value.Hole:
				return item
			}
		}
		_, result := h.callBack(a)
		if result.Thrown() || result == value.Hole {
			return result
		}
		inner, err := flattenable(a, result, "Iterator.prototype.flatMap", false)
		if err.Thrown() {
			return h.close(a, err)
		}
		h.sources = append(h.sources[:1], inner)
	}
}

func checkLimit(a *Agent, c Call) Value {
	limit, err := a.ToNumber(c.Arg(0))
	if err.Thrown() {
		return err
	}
	return checkCount(a, limit)
}

func advanceTake(a *Agent, h *helper) Value {
	if h.count++; h.count > h.values[0].Int() {
		return h.close(a, value.Hole)
	}
	return h.next(a, 0)
}

func advanceDrop(a *Agent, h *helper) Value {
	for ; h.count < h.values[0].Int(); h.count++ {
		if skipped := h.skip(a, 0); !skipped.IsUndefined() {
			return skipped
		}
	}
	return h.next(a, 0)
}

func checkSize(a *Agent, c Call) Value {
	size := c.Arg(0)
	if !support.IsIntegral(a, size) {
		return a.TypeError("%s is not an integer", a.Describe(size))
	}
	if a.Float(size) < 1 || a.Float(size) > math.MaxUint32 {
		return a.RangeError("Invalid array length")
	}
	return size
}

// checkWindow returns a block: the size, and whether a short input still gives one window.
func checkWindow(a *Agent, c Call) Value {
	size := checkSize(a, c)
	if size.Thrown() {
		return size
	}
	undersized, err := support.Choose(a, c.Arg(1), "only-full", "allow-partial")
	if err.Thrown() {
		return err
	}
	return a.BlockOf(size, value.Bool(undersized == "allow-partial"))
}

// fill gathers items after values[0] until there are size of them. If the
// source ends first, a partial group is returned only when that is allowed.
func (h *helper) fill(a *Agent, size int, allowPartial bool) Value {
	for len(h.values)-1 < size {
		item := value.Hole
		if h.sources[0].Object.IsObject() {
			item = h.next(a, 0)
		}
		if item.Thrown() || item == value.Hole && (!allowPartial || len(h.values) == 1) {
			return item
		}
		if item == value.Hole {
			break
		}
		h.values = append(h.values, item)
	}
	return a.ArrayOf(h.values[1:]...)
}

func advanceChunks(a *Agent, h *helper) Value {
	h.values = h.values[:1]
	return h.fill(a, h.values[0].Int(), true)
}

func advanceWindows(a *Agent, h *helper) Value {
	first := len(h.values) == 1
	if !first {
		h.values = slices.Delete(h.values, 1, 2)
	}
	return h.fill(a, a.Cell(h.values[0], 0).Int(), first && a.Cell(h.values[0], 1) == value.True)
}

func iteratorConcat(a *Agent, c Call) Value {
	h := &helper{advance: advanceConcat, sources: make([]ecmascript.Iterator, 1)}
	for _, iterable := range c.Args {
		if !iterable.IsObject() {
			return a.TypeError("Iterator.concat called on non-object")
		}
		iterate := a.GetMethod(iterable, heap.SymbolIterator)
		if iterate.Thrown() {
			return iterate
		}
		if iterate.IsUndefined() {
			return a.TypeError("%s is not iterable", a.Describe(iterable))
		}
		h.values = append(h.values, iterable, iterate)
	}
	return h.object(a)
}

// advanceConcat finds in values each iterable that has yet to start, and its iterator method.
func advanceConcat(a *Agent, h *helper) Value {
	for {
		if h.sources[0].Object.IsObject() {
			if item := h.next(a, 0); item != value.Hole {
				return item
			}
		}
		if len(h.values) == 0 {
			return value.Hole
		}
		source, err := a.GetIteratorFromMethod(h.values[0], h.values[1])
		if err.Thrown() {
			return err
		}
		h.sources[0], h.values = source, h.values[2:]
	}
}
