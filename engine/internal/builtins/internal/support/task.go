package support

import (
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// A Task is the state of an asynchronous built-in between its awaits.
type Task interface {
	// Trace visits the Values that the task holds.
	Trace(*heap.Visitor)
	// Resume runs until the task awaits something and returns that, or Hole when
	// it has finished. Its argument is the last await's outcome, possibly thrown.
	Resume(a *Agent, outcome Value) (awaited Value)
}

// StartTask runs a task until its first await, and resumes it from promise jobs.
func StartTask(a *Agent, task Task) {
	runTask(a, a.NewForeign(task), value.Undefined)
}

func runTask(a *Agent, task, outcome Value) {
	for {
		awaited := a.Foreign(task).(Task).Resume(a, outcome)
		if awaited == value.Hole {
			return
		}
		if outcome = a.PromiseResolve(a.Intrinsic(ecmascript.PromiseConstructor), awaited); !outcome.Thrown() {
			a.PerformThen(outcome, a.NewNativeClosure(resumeTask, task, value.False), a.NewNativeClosure(resumeTask, task, value.True))
			return
		}
	}
}

// resumeTask captures a task and whether it handles rejection.
var resumeTask = &ecmascript.Native{Length: 1}

// The function is set here because it refers to the variable that holds it.
func init() {
	resumeTask.Func = func(a *Agent, c Call) Value {
		outcome := c.Arg(0)
		if a.Capture(c.Callee, 1) == value.True {
			outcome = value.Throw(outcome)
		}
		runTask(a, a.Capture(c.Callee, 0), outcome)
		return value.Undefined
	}
}
