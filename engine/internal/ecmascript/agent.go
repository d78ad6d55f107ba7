// Package ecmascript holds the abstract operations of the ECMAScript specification that everything else in
// the engine is written with: conversions and comparisons (clauses 6 and 7), agents, realms and jobs
// (clause 9), and the internal methods of ordinary and exotic objects (clause 10).
//
// An operation that can throw returns a Value with the thrown bit set, alone or as its last result. One
// whose specification returns a boolean returns True, False or a thrown Value.
//
// Values in Go variables stay valid across every operation here except [Agent.CallMoving],
// [Agent.Safepoint] and [Agent.RunJobs].
package ecmascript

import (
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Value is the JavaScript value.
type Value = value.Value

// Agent is one thread of JavaScript: a heap, its realms and its queue of jobs. Only [Agent.Request],
// [Agent.Interrupt] and [Agent.Wake] may be used from other goroutines.
type Agent struct {
	*heap.Heap
	Interpreter

	// Realm is the current realm.
	Realm *Realm
	// Installers fill each new realm with its built-ins, in order.
	Installers []func(*Agent)
	// TrackRejection, if set, is told when a promise is rejected with no handler, and when it later gets one.
	TrackRejection func(promise Value, handled bool)
	// FormatStack, if set, makes an error's stack property in place of the usual text, or returns Hole.
	FormatStack func(err Value, frames []StackFrame) Value

	realms      []*Realm
	natives     []*Native
	nativeCodes map[*Native]uint32
	cachedCodes [64]cachedCode
	exotics     [256]Exotic
	jobs        []job
	nextJob     int    // the jobs before it have run
	resultShape uint32 // of {value, done}
	goDepth     int
	passing     [4]Value // arguments on their way to a closure
	polls       uint8

	requests     requestQueue
	serving      bool
	interruption atomic.Pointer[error]
}

// Interpreter is what the agent needs from the package that runs bytecode, which fills it in.
type Interpreter struct {
	// CallClosure and ConstructClosure must copy args before they run any code.
	CallClosure      func(f, this Value, args []Value) Value
	ConstructClosure func(f, newTarget Value, args []Value) Value
	ClosureInfo      func(f Value) FunctionInfo
	// InitClosure finishes a closure's new backing object, which has its length and name.
	InitClosure func(f, backing Value)
	// StackTrace returns the innermost frames, from below the call of skipUntil if that is a function.
	StackTrace func(limit int, skipUntil Value) []StackFrame
	// Locate describes a location in a [heap.Heap.Path].
	Locate          func(location uint64) StackFrame
	DynamicFunction func(kind FunctionKind, args []Value, newTarget Value) Value
	// Unwind returns a function that drops every frame pushed from now on.
	Unwind func() (restore func())
	// PeekCached returns a data property with a constant key through the inline caches, or Hole if that takes more.
	PeekCached func(v, key Value) Value
	// Work returns a count of the loop iterations and calls so far, the same on every run.
	Work func() int
}

// FunctionInfo describes a closure's code.
type FunctionInfo struct {
	Name               Value
	Length             int
	Constructor, Class bool
	Source             string
	Realm              *Realm
}

// FunctionKind tells the four constructors of functions apart.
type FunctionKind uint8

// The kinds of function.
const (
	NormalFunction FunctionKind = iota
	GeneratorFunction
	AsyncFunction
	AsyncGeneratorFunction
)

// NewAgent returns an agent with one realm, filled by the installers.
func NewAgent(options heap.Options, installers ...func(*Agent)) *Agent {
	a := &Agent{Heap: heap.New(options), Installers: installers, nativeCodes: map[*Native]uint32{}}
	a.requests.wake = make(chan struct{}, 1)
	a.resultShape = a.NewTaggedShape(heap.KeyValue, heap.KeyDone)
	a.AddRoots(a.visitRoots)
	a.SetExotic(heap.ClassString, stringExotic{})
	a.Realm = a.NewRealm()
	return a
}

func (a *Agent) visitRoots(v *heap.Visitor) {
	for _, realm := range a.realms {
		v.Visit(&realm.Global)
		v.VisitAll(realm.intrinsics)
	}
	for i := a.nextJob; i < len(a.jobs); i++ {
		v.VisitAll(a.jobs[i].args[:])
	}
}

type job struct {
	run  func(*Agent, [4]Value) Value
	args [4]Value
}

// EnqueueJob queues a microtask with up to four arguments. run must not capture Values.
func (a *Agent) EnqueueJob(run func(a *Agent, args [4]Value) Value, args ...Value) {
	if len(a.jobs) == cap(a.jobs) && a.nextJob >= len(a.jobs)/2 {
		a.jobs, a.nextJob = slices.Delete(a.jobs, 0, a.nextJob), 0
	}
	a.jobs = append(a.jobs, job{run: run})
	for i, arg := range args { //nolint:staticcheck // quicker than copy for so few
		a.jobs[len(a.jobs)-1].args[i] = arg
	}
}

// RunJobs runs microtasks until there are none, or until one throws. It may move Values.
func (a *Agent) RunJobs() Value {
	for a.Safepoint(); a.nextJob < len(a.jobs); a.Safepoint() {
		next := &a.jobs[a.nextJob]
		a.nextJob++
		if result := next.run(a, next.args); result.Thrown() {
			return result
		}
	}
	a.ClearKeptObjects()
	return value.Undefined
}

type requestQueue struct {
	mu      sync.Mutex
	pending []func()
	wake    chan struct{}
}

func (q *requestQueue) pop() func() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.pending) == 0 {
		return nil
	}
	first := q.pending[0]
	q.pending = q.pending[1:]
	return first
}

// Request has the agent's own goroutine call f at its next safepoint. Requests run in order, one at a time.
func (a *Agent) Request(f func()) {
	a.requests.mu.Lock()
	a.requests.pending = append(a.requests.pending, f)
	a.requests.mu.Unlock()
	a.alert()
}

// Interrupt terminates the running JavaScript at its next safepoint, even in the middle of a request.
func (a *Agent) Interrupt(err error) {
	a.interruption.Store(&err)
	a.alert()
}

// CancelInterrupt withdraws an interruption that has not taken effect yet.
func (a *Agent) CancelInterrupt() { a.interruption.Store(nil) }

func (a *Agent) alert() {
	a.Attention.Store(true)
	select {
	case a.requests.wake <- struct{}{}:
	default:
	}
}

// Wake becomes ready when there is a request or an interruption. Whoever blocks the agent's goroutine
// selects on it too, and then calls [Agent.Safepoint] or [Agent.Poll].
func (a *Agent) Wake() <-chan struct{} { return a.requests.wake }

// Safepoint collects if that is due, and serves other goroutines. It may move Values.
func (a *Agent) Safepoint() {
	if a.Allocated > a.Trigger {
		a.CollectIfDue()
	}
	if a.Attention.Load() {
		a.serve()
	}
}

// Poll is a safepoint that moves nothing, for a native loop that may run for long.
func (a *Agent) Poll() {
	if a.polls++; a.polls == 0 {
		a.Demand(0)
	}
	if a.Attention.Load() {
		floor := a.RaiseFloor()
		a.serve()
		a.LowerFloor(floor)
	}
}

func (a *Agent) serve() {
	a.Attention.Store(false)
	if err := a.interruption.Swap(nil); err != nil {
		a.Attention.Store(true) // requests may still be waiting
		a.Terminate(*err)
	}
	if a.serving {
		return
	}
	a.serving = true
	defer func() { a.serving = false }()
	for f := a.requests.pop(); f != nil; f = a.requests.pop() {
		f()
	}
}

// Terminate ends the running JavaScript at once, up to the nearest [Agent.Protect]. No catch or finally runs.
func (a *Agent) Terminate(err error) { panic(heap.Termination{Err: err}) }

// InternalError is a Go panic inside the engine, which is always a bug in it.
type InternalError struct {
	Cause any
	// GoStack is where the panic happened.
	GoStack []byte
}

func (e *InternalError) Error() string {
	return fmt.Sprintf("internal error in the engine: %v", e.Cause)
}

// Protect calls f, and returns the error that terminated it, if any. The agent can be used afterwards.
func (a *Agent) Protect(f func()) (err error) {
	realm, depth := a.Realm, a.goDepth
	restoreHeap, restoreFrames := a.Checkpoint(), func() {}
	if a.Unwind != nil {
		restoreFrames = a.Unwind()
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
			return
		case heap.Termination:
			err = cause.Err
		default:
			err = &InternalError{cause, debug.Stack()}
		}
		restoreHeap()
		restoreFrames()
		a.Realm, a.goDepth = realm, depth
	}()
	f()
	return nil
}

// maxGoDepth bounds recursion that passes through Go, far below what would overflow Go's stack.
const maxGoDepth = 8000

// EnterGo counts one level of recursion in Go, or throws a RangeError if there are too many.
// Unless it throws, [Agent.LeaveGo] must follow.
func (a *Agent) EnterGo() Value {
	if a.goDepth >= maxGoDepth {
		return a.StackOverflow()
	}
	a.goDepth++
	return value.Undefined
}

// LeaveGo undoes [Agent.EnterGo].
func (a *Agent) LeaveGo() { a.goDepth-- }

// StackOverflow throws the error for endless recursion.
func (a *Agent) StackOverflow() Value { return a.RangeError("Maximum call stack size exceeded") }
