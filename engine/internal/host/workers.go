package host

import (
	"errors"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/value"
)

// thread is a host's place in its family.
type thread struct {
	family      *family
	id          int // 0 for the main thread
	controlPort int // where a worker learns what to run
	workers     map[int]worker
}

// A worker is a running child.
type worker struct {
	agent *ecmascript.Agent
	done  chan struct{}
}

var errWorkerStopped = errors.New("the worker was terminated")

func (h *Host) workerNatives() []native {
	return []native{
		{"startWorker", h.startWorker},
		{"stopWorker", func(c call) Value {
			if w, isRunning := h.thread.workers[c.integer(0)]; isRunning {
				w.agent.Interrupt(errWorkerStopped)
			}
			return value.Undefined
		}},
	}
}

func (f *family) newThread(controlPort int) thread {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.lastThread++
	return thread{family: f, id: f.lastThread, controlPort: controlPort}
}

func (h *Host) startWorker(c call) Value {
	if h.options.NewWorker == nil {
		return h.unsupported("worker threads here")
	}
	agent, machine := h.options.NewWorker()
	child := newHost(agent, machine, h.options, h.thread.family.newThread(c.integer(0)))
	child.loop.starts = append(child.loop.starts, func() Value { return child.enter("startWorker") })
	id, ticket, done := child.thread.id, h.loop.add(c.Arg(1)).ticket, make(chan struct{})
	if h.thread.workers == nil {
		h.thread.workers = map[int]worker{}
	}
	h.thread.workers[id] = worker{agent, done}
	go func() {
		defer close(done)
		status, err := child.Run()
		h.loop.post(func() {
			delete(h.thread.workers, id)
			failure := value.Undefined
			if err != nil && !errors.Is(err, errWorkerStopped) {
				failure = h.agent.String(err.Error())
			}
			h.fire(ticket, value.Int(status), failure)
		})
	}()
	return h.object(field{"threadId", value.Int(id)}, field{"ticket", value.Int(ticket)})
}

func (h *Host) stopWorkers() {
	for _, w := range h.thread.workers {
		w.agent.Interrupt(errWorkerStopped)
	}
	for _, w := range h.thread.workers {
		<-w.done
	}
}
