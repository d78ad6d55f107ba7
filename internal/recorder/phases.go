package recorder

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
)

// A phase is how far the threads with turns are. The other threads are recorded anew in each.
type phase int

const (
	noTurns phase = iota
	warmingUp
	measuring
)

const (
	// acknowledgeTimeout bounds how long the turns wait for a thread that may be blocked outside JavaScript.
	acknowledgeTimeout = 500 * time.Millisecond
	// A workload's other threads have finished the work that it gave them when their heaps keep their sizes for idleTime.
	// One that is still busy after scheduledWorkTimeout runs by itself.
	idleTime, scheduledWorkTimeout = 5 * time.Millisecond, 2 * time.Second
)

// errNextPhase ends the recording of a thread without turns when the phase changes.
var errNextPhase = errors.New("the phase has changed")

type phaseState struct {
	phase     phase
	plannedMs float64         // of a measurement, or 0
	ended     context.Context // is done when the phase changes
}

// A follower is a thread's place in a phaseCoordinator.
type follower struct {
	thread       *Thread
	leads        phase           // its own, if it has turns
	acknowledged context.Context // the `ended` of the phase that it is being recorded for
	isBlocked    bool            // it missed the last acknowledgeTimeout
	runsAlone    bool
}

// A phaseCoordinator keeps the threads without turns in step with those that have some.
type phaseCoordinator struct {
	mu        sync.Mutex
	state     phaseState
	end       context.CancelFunc
	followers map[*follower]bool
	changed   chan struct{} // closed and replaced with each acknowledgement
}

func newPhaseCoordinator() *phaseCoordinator {
	c := &phaseCoordinator{followers: map[*follower]bool{}, changed: make(chan struct{})}
	c.state.ended, c.end = context.WithCancel(context.Background())
	return c
}

func (c *phaseCoordinator) join(t *Thread) *follower {
	c.mu.Lock()
	defer c.mu.Unlock()
	f := &follower{thread: t}
	c.followers[f] = true
	return f
}

func (c *phaseCoordinator) leave(f *follower) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.followers, f)
	c.update(c.state.plannedMs)
}

// update sets the phase to the furthest of any thread with turns. The caller holds the lock.
func (c *phaseCoordinator) update(plannedMs float64) {
	furthest := noTurns
	for f := range c.followers {
		furthest = max(furthest, f.leads)
	}
	if furthest != c.state.phase {
		c.end()
		c.state = phaseState{phase: furthest, plannedMs: plannedMs}
		c.state.ended, c.end = context.WithCancel(context.Background())
	}
	close(c.changed)
	c.changed = make(chan struct{})
}

// current returns the phase, and a context that ends with errNextPhase when it does.
func (c *phaseCoordinator) current(ctx context.Context) (phaseState, context.Context, func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(c.state.ended, func() { cancel(errNextPhase) })
	return c.state, ctx, func() { stop(); cancel(nil) }
}

func (c *phaseCoordinator) hasLeader() bool { return c.isPast(noTurns) }

func (c *phaseCoordinator) isPast(p phase) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state.phase > p
}

// acknowledge says that a thread is being recorded for a phase.
func (c *phaseCoordinator) acknowledge(f *follower, state phaseState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f.acknowledged, f.isBlocked = state.ended, false
	c.update(c.state.plannedMs)
}

// lead sets the phase of a thread with turns, and waits until the other threads have followed.
func (c *phaseCoordinator) lead(ctx context.Context, leader *follower, p phase, plannedMs float64) {
	if p == measuring {
		c.awaitScheduledWork(ctx, leader)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	leader.leads = p
	c.update(plannedMs)
	ctx, cancel := context.WithTimeout(ctx, acknowledgeTimeout)
	defer cancel()
	for {
		isReady := true
		for f := range c.followers {
			if f.leads == noTurns && f.acknowledged != c.state.ended && !f.isBlocked {
				isReady, f.isBlocked = false, ctx.Err() != nil
			}
		}
		if isReady || ctx.Err() != nil {
			return
		}
		changed := c.changed
		c.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		c.mu.Lock()
	}
}

// awaitScheduledWork waits for the other threads to finish what a workload's turns have asked of them.
func (c *phaseCoordinator) awaitScheduledWork(ctx context.Context, leader *follower) {
	if leader.thread.Loop != Driven {
		return
	}
	c.mu.Lock()
	others := slices.DeleteFunc(slices.Collect(maps.Keys(c.followers)), func(f *follower) bool { return f == leader || f.runsAlone || f.isBlocked })
	c.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, scheduledWorkTimeout)
	defer cancel()
	var waiting sync.WaitGroup
	for _, f := range others {
		waiting.Go(func() {
			for previous := -1.0; ; time.Sleep(idleTime) {
				usage, err := cdp.Call(ctx, f.thread.Conn, runtime.GetHeapUsage, cdp.Empty{})
				if f.runsAlone = ctx.Err() != nil; err != nil || usage.UsedSize == previous {
					return
				}
				previous = usage.UsedSize
			}
		})
	}
	waiting.Wait()
}
