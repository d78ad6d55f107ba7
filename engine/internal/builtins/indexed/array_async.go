package indexed

import (
	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Clause 23.1.2.2: Array.fromAsync.

// A collectStage says what an asyncCollector is waiting for.
type collectStage int

const (
	starting collectStage = iota
	awaitingResult
	awaitingItem
	awaitingMapped
	awaitingClose
)

// An asyncCollector is one call of Array.fromAsync in progress.
type asyncCollector struct {
	promise, array, mapper, this Value
	// The source is an array-like object of some length if next is Hole, and otherwise an iterator.
	source, next  Value
	async         bool
	length, index int
	stage         collectStage
	failure       Value // the error that closes the iterator
}

func (t *asyncCollector) Trace(v *heap.Visitor) {
	for _, field := range []*Value{&t.promise, &t.array, &t.mapper, &t.this, &t.source, &t.next, &t.failure} {
		v.Visit(field)
	}
}

func arrayFromAsync(a *Agent, c Call) Value {
	t := &asyncCollector{promise: a.NewPromise(), mapper: c.Arg(1), this: c.Arg(2), next: value.Hole}
	promise := t.promise
	if err := t.open(a, c); err.Thrown() {
		t.settle(a, err)
	} else {
		support.StartTask(a, t)
	}
	return promise
}

func (t *asyncCollector) open(a *Agent, c Call) Value {
	iterate := iteratorMethod(a, c, heap.SymbolAsyncIterator)
	async := !iterate.IsUndefined()
	if !async {
		iterate = a.GetMethod(c.Arg(0), heap.SymbolIterator)
	}
	if iterate.Thrown() {
		return iterate
	}
	if iterate.IsUndefined() {
		var err Value
		t.source = a.ToObject(c.Arg(0))
		if t.length, err = a.LengthOfArrayLike(t.source); err.Thrown() {
			return err
		}
		t.array = constructLike(a, c.This, t.length)
		return t.array
	}
	if t.array = constructLike(a, c.This, noLength); t.array.Thrown() {
		return t.array
	}
	items, err := a.GetIteratorFromMethod(c.Arg(0), iterate)
	if err.Thrown() {
		return err
	}
	t.source, t.next, t.async = items.Object, items.Next, async
	return value.Undefined
}

func (t *asyncCollector) Resume(a *Agent, outcome Value) (awaited Value) {
	switch t.stage {
	case awaitingClose:
		return t.settle(a, value.Throw(t.failure))
	case awaitingResult:
		if outcome = a.ResultValue(outcome); outcome == value.Hole {
			return t.finish(a)
		}
		fallthrough
	case awaitingItem:
		if outcome.Thrown() && t.async {
			return t.settle(a, outcome)
		}
		if !outcome.Thrown() && !t.mapper.IsUndefined() {
			t.stage = awaitingMapped
			if outcome = a.Call(t.mapper, t.this, outcome, value.Int(t.index)); !outcome.Thrown() {
				return outcome
			}
		}
		fallthrough
	case awaitingMapped:
		if err := create(a, t.array, t.index, outcome); err.Thrown() {
			return t.abandon(a, err)
		}
		t.index++
	}
	return t.request(a)
}

// request asks the source for its next item.
func (t *asyncCollector) request(a *Agent) (awaited Value) {
	switch {
	case t.async:
		t.stage, awaited = awaitingResult, a.Call(t.next, t.source)
	case t.next != value.Hole:
		if awaited = a.ResultValue(a.Call(t.next, t.source)); awaited == value.Hole {
			return t.finish(a)
		}
		t.stage = awaitingItem
	case t.index < t.length:
		t.stage, awaited = awaitingItem, get(a, t.source, t.index)
	default:
		return t.finish(a)
	}
	if awaited.Thrown() {
		return t.settle(a, awaited)
	}
	return awaited
}

// abandon closes the iterator, if there is one, before it rejects the promise.
func (t *asyncCollector) abandon(a *Agent, err Value) (awaited Value) {
	if t.next != value.Hole {
		if method := a.GetMethod(t.source, heap.KeyReturn); !method.Thrown() && !method.IsUndefined() {
			if awaited = a.Call(method, t.source); !awaited.Thrown() {
				t.stage, t.failure = awaitingClose, err.Caught()
				return awaited
			}
		}
	}
	return t.settle(a, err)
}

func (t *asyncCollector) finish(a *Agent) Value {
	return t.settle(a, withLength(a, t.array, t.index, t.array))
}

func (t *asyncCollector) settle(a *Agent, outcome Value) Value {
	if outcome.Thrown() {
		a.RejectPromise(t.promise, outcome.Caught())
	} else {
		a.ResolvePromise(t.promise, outcome)
	}
	return value.Hole
}
