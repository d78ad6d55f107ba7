package structured

import (
	"math"
	"slices"
	"sync"
	"time"

	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Atomics.wait, waitAsync and notify.

// sharedMemory orders the atomic operations of all agents. Each runs on its own
// goroutine, and their SharedArrayBuffers may have the same bytes.
var sharedMemory struct {
	sync.Mutex
	// waiters lists who waits at each address, oldest first.
	waiters map[*byte][]*waiter
}

// A waiter is one call of wait or waitAsync that has not ended.
type waiter struct {
	address *byte
	// wake is called once, with the lock held, by the agent that notifies.
	wake func(notifier *Agent)
}

// enlist adds w to the waiters at bytes, unless the outcome is known already.
func (w *waiter) enlist(bytes, expected []byte, milliseconds float64) (outcome string) {
	sharedMemory.Lock()
	defer sharedMemory.Unlock()
	switch {
	case !slices.Equal(bytes, expected):
		return "not-equal"
	case milliseconds <= 0:
		return "timed-out"
	case sharedMemory.waiters == nil:
		sharedMemory.waiters = map[*byte][]*waiter{}
	}
	w.address = &bytes[0]
	sharedMemory.waiters[w.address] = append(sharedMemory.waiters[w.address], w)
	return ""
}

// withdraw takes w off its list, and reports whether it was still there.
func (w *waiter) withdraw() bool {
	sharedMemory.Lock()
	defer sharedMemory.Unlock()
	list := sharedMemory.waiters[w.address]
	i := slices.Index(list, w)
	if i >= 0 {
		setWaiters(w.address, slices.Delete(list, i, i+1))
	}
	return i >= 0
}

func setWaiters(address *byte, list []*waiter) {
	if len(list) == 0 {
		delete(sharedMemory.waiters, address)
	} else {
		sharedMemory.waiters[address] = list
	}
}

// beginWait converts the arguments of wait or waitAsync and enlists w. Its
// outcome is Undefined if there is something to wait for, a string if not, or thrown.
func beginWait(a *Agent, c Call, method string, w *waiter) (timeout time.Duration, outcome Value) {
	if err := requireArrayOf(a, c.Arg(0), method, waitableTypes); err.Thrown() {
		return 0, err
	}
	if !isShared(a, c.Arg(0)) {
		return 0, a.TypeError("%s is not a shared typed array.", a.Describe(c.Arg(0)))
	}
	e, err := findCell(a, c, method, waitableTypes)
	if err.Thrown() {
		return 0, err
	}
	operand := e.operand(a, c.Arg(2))
	if operand.Thrown() {
		return 0, operand
	}
	milliseconds, err := a.ToNumber(c.Arg(3))
	if err.Thrown() {
		return 0, err
	}
	bytes, _ := e.bytes(a) // a shared buffer never shrinks
	expected := encode(a, e.kind, operand)
	if known := w.enlist(bytes, expected.bytes(e.kind), milliseconds); known != "" {
		return 0, a.Key(known)
	}
	if nanoseconds := milliseconds * 1e6; nanoseconds < math.MaxInt64 {
		return time.Duration(nanoseconds), value.Undefined
	}
	return math.MaxInt64, value.Undefined
}

func atomicsWait(a *Agent, c Call) Value {
	notified := make(chan struct{})
	w := &waiter{wake: func(*Agent) { close(notified) }}
	timeout, outcome := beginWait(a, c, "wait", w)
	if !outcome.IsUndefined() {
		return outcome
	}
	defer w.withdraw() // the agent may be terminated
	for expired := time.After(timeout); ; {
		select {
		case <-notified:
			return a.Key("ok")
		case <-expired:
			if w.withdraw() {
				return a.Key("timed-out")
			}
		case <-a.Wake():
			a.Poll()
		}
	}
}

// atomicsWaitAsync does not keep a program running while it waits, and nor does Node's.
func atomicsWaitAsync(a *Agent, c Call) Value {
	// Only the agent's own goroutine touches these, and not before this call has returned.
	var promise *heap.Handle
	var timer *time.Timer
	finish := func(outcome string) {
		timer.Stop()
		a.ResolvePromise(promise.Value, a.Key(outcome))
		a.Release(promise)
	}
	w := &waiter{wake: func(notifier *Agent) {
		if notifier == a {
			finish("ok")
		} else {
			a.Request(func() { finish("ok") })
		}
	}}
	timeout, outcome := beginWait(a, c, "waitAsync", w)
	if outcome.Thrown() {
		return outcome
	}
	async := outcome.IsUndefined()
	if async {
		outcome = a.NewPromise()
		promise = a.NewHandle(outcome)
		timer = time.AfterFunc(timeout, func() {
			if w.withdraw() {
				a.Request(func() { finish("timed-out") })
			}
		})
	}
	result := a.NewPlainObject()
	a.Put(result, a.Key("async"), value.Bool(async), heap.Plain)
	a.Put(result, heap.KeyValue, outcome, heap.Plain)
	return result
}

func atomicsNotify(a *Agent, c Call) Value {
	e, err := findCell(a, c, "notify", waitableTypes)
	limit := math.Inf(1)
	if !err.Thrown() && !c.Arg(2).IsUndefined() {
		limit, err = a.ToIntegerOrInfinity(c.Arg(2))
	}
	if err.Thrown() {
		return err
	}
	if !isShared(a, e.array) {
		return value.Zero
	}
	bytes, _ := e.bytes(a)
	sharedMemory.Lock()
	defer sharedMemory.Unlock()
	list := sharedMemory.waiters[&bytes[0]]
	count := int(max(0, min(limit, float64(len(list)))))
	setWaiters(&bytes[0], list[count:])
	for _, w := range list[:count] {
		w.wake(a)
	}
	return value.Int(count)
}
