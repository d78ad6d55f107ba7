package host

import (
	"container/heap"
	"sync"
	"time"

	"gcprof/engine/internal/ecmascript"
	jsheap "gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// A waiter is a callback that waits for its time, its turn or a message. The library knows it by its ticket.
type waiter struct {
	ticket     int
	callback   Value
	referenced bool // whether it keeps the loop alive
	repeats    bool

	due      time.Duration // for a timer, from the start of the host
	position int           // in the queue of timers, or -1
}

// timerQueue orders timers by their time, and then by their age.
type timerQueue []*waiter

func (q timerQueue) Len() int { return len(q) }

func (q timerQueue) Less(i, j int) bool {
	if q[i].due == q[j].due {
		return q[i].ticket < q[j].ticket
	}
	return q[i].due < q[j].due
}

func (q timerQueue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].position, q[j].position = i, j
}

func (q *timerQueue) Push(item any) {
	item.(*waiter).position = len(*q)
	*q = append(*q, item.(*waiter))
}

func (q *timerQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q, last.position = (*q)[:len(*q)-1], -1
	return last
}

// loop is the state of the event loop.
type loop struct {
	starts     []func() Value // the preloads and the main module
	ticks      []Value
	rejections []Value // promises that had no handler when they were rejected
	timers     timerQueue
	immediates []int

	waiters    map[int]*waiter
	lastTicket int
	referenced int // how many waiters are

	// The rest is shared with other goroutines.
	mu     sync.Mutex
	tasks  []func()
	posted chan struct{}
}

func (h *Host) initLoop() {
	l := &h.loop
	l.waiters, l.posted = map[int]*waiter{}, make(chan struct{}, 1)
	h.agent.AddRoots(func(v *jsheap.Visitor) {
		v.VisitAll(l.ticks)
		v.VisitAll(l.rejections)
		for _, w := range l.waiters {
			v.Visit(&w.callback)
		}
	})
	h.agent.TrackRejection = func(promise Value, handled bool) {
		if !handled {
			l.rejections = append(l.rejections, promise)
		} else if last := len(l.rejections) - 1; last >= 0 && l.rejections[last] == promise {
			// A loop that awaits and catches rejections must not pile them up.
			l.rejections = l.rejections[:last]
		}
	}
}

func (h *Host) loopNatives() []native {
	l := &h.loop
	return []native{
		{"nextTick", func(c call) Value {
			l.ticks = append(l.ticks, c.Arg(0))
			return value.Undefined
		}},
		{"queueMicrotask", func(c call) Value {
			h.agent.EnqueueJob(runMicrotask, c.Arg(0))
			return value.Undefined
		}},
		{"queueTask", func(c call) Value {
			h.notify(l.add(c.Arg(0)).ticket)
			return value.Undefined
		}},
		{"startImmediate", func(c call) Value {
			l.immediates = append(l.immediates, l.add(c.Arg(0)).ticket)
			return value.Int(l.lastTicket)
		}},
		{"startTimer", func(c call) Value {
			timer := l.add(c.Arg(0))
			timer.due = time.Since(h.started) + time.Duration(c.integer(1))*time.Millisecond
			heap.Push(&l.timers, timer)
			return value.Int(timer.ticket)
		}},
		{"cancel", func(c call) Value {
			l.remove(c.integer(0))
			return value.Undefined
		}},
		{"setReferenced", func(c call) Value {
			l.setReferenced(c.integer(0), c.flag(1))
			return value.Undefined
		}},
	}
}

func runMicrotask(a *ecmascript.Agent, args [4]Value) Value {
	return a.CallMoving(args[0], value.Undefined)
}

func (l *loop) add(callback Value) *waiter {
	l.lastTicket++
	w := &waiter{ticket: l.lastTicket, callback: callback, position: -1}
	l.waiters[w.ticket] = w
	l.setReferenced(w.ticket, true)
	return w
}

func (l *loop) remove(ticket int) {
	w := l.waiters[ticket]
	if w == nil {
		return
	}
	l.setReferenced(ticket, false)
	delete(l.waiters, ticket)
	if w.position >= 0 {
		heap.Remove(&l.timers, w.position)
	}
}

func (l *loop) setReferenced(ticket int, referenced bool) {
	w := l.waiters[ticket]
	if w == nil || w.referenced == referenced {
		return
	}
	if w.referenced = referenced; referenced {
		l.referenced++
	} else {
		l.referenced--
	}
}

func (l *loop) isAlive() bool { return l.referenced > 0 }

// notify has the event loop call a waiter. Any goroutine may call it.
func (h *Host) notify(ticket int) { h.loop.post(func() { h.fire(ticket) }) }

func (l *loop) post(task func()) {
	l.mu.Lock()
	l.tasks = append(l.tasks, task)
	l.mu.Unlock()
	select {
	case l.posted <- struct{}{}:
	default:
	}
}

// RunLoop runs the event loop until nothing keeps it alive. It may move Values, and must be called
// under [ecmascript.Agent.Protect], since process.exit and an uncaught error terminate with an [Exit].
func (h *Host) RunLoop() {
	l := &h.loop
	for len(l.starts) > 0 {
		start := l.starts[0]
		l.starts = l.starts[1:]
		h.report(start())
	}
	h.drain()
	// Node's start takes longer than the shortest timer, so such a timer comes before the first immediates.
	for early := time.Millisecond; l.isAlive(); early = 0 {
		h.runTimers(time.Since(h.started) + early)
		h.runTasks()
		h.runImmediates()
	}
}

func (h *Host) runTimers(now time.Duration) {
	l := &h.loop
	for newest := l.lastTicket; len(l.timers) > 0 && l.timers[0].due <= now && l.timers[0].ticket <= newest; {
		h.fire(l.timers[0].ticket)
	}
}

// runTasks waits, if there is nothing else to do, and then runs what has been posted.
func (h *Host) runTasks() {
	l := &h.loop
	if len(l.immediates) == 0 && l.isAlive() {
		h.wait()
	}
	h.drain() // for a request from another goroutine, and what it queues
	l.mu.Lock()
	tasks := l.tasks
	l.tasks = nil
	l.mu.Unlock()
	for _, task := range tasks {
		task()
	}
}

func (h *Host) wait() {
	var nextTimer <-chan time.Time
	if len(h.loop.timers) > 0 {
		nextTimer = time.After(h.loop.timers[0].due - time.Since(h.started))
	}
	select {
	case <-nextTimer:
	case <-h.loop.posted:
	case <-h.agent.Wake():
	}
}

func (h *Host) runImmediates() {
	tickets := h.loop.immediates
	h.loop.immediates = nil
	for _, ticket := range tickets {
		h.fire(ticket)
	}
}

// fire calls a waiter, unless it was cancelled. The callback may be a whole simulation, so it runs with no floor.
func (h *Host) fire(ticket int, args ...Value) {
	w := h.loop.waiters[ticket]
	if w == nil {
		return
	}
	if !w.repeats {
		h.loop.remove(ticket)
	}
	h.settle(h.agent.CallMoving(w.callback, value.Undefined, args...))
}

// settle ends a task: it reports what the task threw, and runs what it queued.
func (h *Host) settle(result Value) {
	h.report(result)
	h.drain()
}

// drain runs ticks, then jobs, then reports of rejections, until none is left.
func (h *Host) drain() {
	a, l := h.agent, &h.loop
	for {
		for len(l.ticks) > 0 {
			tick := l.ticks[0]
			l.ticks = l.ticks[1:]
			h.report(a.CallMoving(tick, value.Undefined))
		}
		for result := a.RunJobs(); result.Thrown(); result = a.RunJobs() {
			h.reportUncaught(result.Caught(), h.originHeader(result.Caught()), false)
		}
		if len(l.ticks) > 0 {
			continue
		}
		if len(l.rejections) == 0 {
			return
		}
		for range len(l.rejections) {
			if len(l.rejections) > 0 {
				promise := l.rejections[0]
				l.rejections = l.rejections[1:]
				h.reportRejection(promise)
			}
		}
	}
}
