package main

import (
	"slices"
	"sync"
	"time"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/value"
	"gcprof/engine/internal/vm"
)

// A cluster is a test's agent and those that it starts through $262.agent, each on its own goroutine.
type cluster struct {
	started time.Time
	// others is touched only by the test's own agent.
	others []*session

	mu      sync.Mutex
	reports []string
}

// A broadcast is the bytes of a SharedArrayBuffer.
type broadcast []byte

// stop ends every agent that the test started.
func (c *cluster) stop() {
	for _, s := range c.others {
		s.agent.Interrupt(errTimeout)
	}
}

// await blocks until ready gives something, and meanwhile lets the agent be interrupted.
func await[T any](a *ecmascript.Agent, ready <-chan T) T {
	for {
		select {
		case item := <-ready:
			return item
		case <-a.Wake():
			a.Poll()
		}
	}
}

func milliseconds(a *ecmascript.Agent, v value.Value) time.Duration {
	n, _ := a.ToIntegerOrInfinity(v)
	return time.Duration(n) * time.Millisecond
}

func (s *session) installAgent(agent ecmascript.Builder) {
	procedure := func(name string, body func(a *ecmascript.Agent, argument value.Value)) {
		agent.Method(name, 1, func(a *ecmascript.Agent, c ecmascript.Call) value.Value {
			body(a, c.Arg(0))
			return value.Undefined
		})
	}
	procedure("start", func(a *ecmascript.Agent, source value.Value) { s.start(a.Describe(source)) })
	procedure("sleep", func(a *ecmascript.Agent, delay value.Value) { await(a, time.After(milliseconds(a, delay))) })
	procedure("leaving", func(*ecmascript.Agent, value.Value) { s.left = true })
	procedure("broadcast", func(a *ecmascript.Agent, buffer value.Value) {
		for _, other := range s.cluster.others {
			other.mailbox <- a.Buffers[buffer.Index()].Data
		}
	})
	procedure("report", func(a *ecmascript.Agent, report value.Value) {
		text, _ := a.ToGoString(report)
		s.cluster.mu.Lock()
		defer s.cluster.mu.Unlock()
		s.cluster.reports = append(s.cluster.reports, text)
	})
	agent.Method("receiveBroadcast", 1, func(a *ecmascript.Agent, c ecmascript.Call) value.Value {
		bytes := await(a, s.mailbox)
		buffer := a.NewBuffer(0, -1)
		a.Buffers[buffer.Index()].Data, a.Buffers[buffer.Index()].Shared = bytes, true
		return a.Call(c.Arg(0), value.Undefined, buffer)
	})
	agent.Method("getReport", 0, func(a *ecmascript.Agent, _ ecmascript.Call) value.Value {
		s.cluster.mu.Lock()
		defer s.cluster.mu.Unlock()
		if len(s.cluster.reports) == 0 {
			return value.Null
		}
		report := s.cluster.reports[0]
		s.cluster.reports = slices.Delete(s.cluster.reports, 0, 1)
		return a.String(report)
	})
	agent.Method("monotonicNow", 0, func(a *ecmascript.Agent, _ ecmascript.Call) value.Value {
		return a.Number(1000 * time.Since(s.cluster.started).Seconds())
	})
}

// start runs a script on a new agent. If that fails the test finds out by the report that never comes.
func (s *session) start(source string) {
	other := newSession(s.suite, s.cluster, s.options)
	s.cluster.others = append(s.cluster.others, other)
	go other.agent.Protect(func() { //nolint:errcheck // stop ends it with an error
		other.machine.RunScript(vm.Source{Name: "agent", Text: source})
		other.runUntil(func() bool { return other.left })
	})
}

// runUntil runs jobs, and waits for those that timers and other agents queue, until finished says so.
func (s *session) runUntil(finished func() bool) value.Value {
	for {
		if err := s.agent.RunJobs(); err.Thrown() || finished() {
			return err
		}
		<-s.agent.Wake()
	}
}

// setTimeout saves the harness from making its own, which spins.
func setTimeout(a *ecmascript.Agent, c ecmascript.Call) value.Value {
	callback := a.NewHandle(c.Arg(0))
	time.AfterFunc(milliseconds(a, c.Arg(1)), func() {
		a.Request(func() {
			a.EnqueueJob(func(a *ecmascript.Agent, args [4]value.Value) value.Value { return a.Call(args[0], value.Undefined) }, callback.Value)
			a.Release(callback)
		})
	})
	return value.Undefined
}
