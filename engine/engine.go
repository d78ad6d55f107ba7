// Package engine is a JavaScript engine in pure Go that counts what a program allocates: the kind, line and
// fate of everything, weighed as V8 would weigh it, and the same on every run.
//
// This package puts the parts together. [Engine.Eval] runs a script, [Engine.RunFile] runs a program as Node
// would, [Engine.CountAllocations] profiles either, and [Engine.Inspect] opens the DevTools Protocol.
//
// Unless [Options.Restricted] is set, scripts can read and write files as the user who runs them.
package engine

import (
	"cmp"
	"context"
	"io"

	"gcprof/engine/internal/builtins"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/host"
	"gcprof/engine/internal/value"
	"gcprof/engine/internal/vm"
)

// ErrHeapLimit is the error of a program whose heap outgrew [Options.HeapLimit].
var ErrHeapLimit = heap.ErrLimit

// Options configures an Engine. The zero value has no input, no output and no environment.
type Options struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Argv is process.argv after the executable: the program's file, then its arguments.
	Argv []string
	// Env is process.env, as KEY=VALUE.
	Env []string
	// Version is process.versions.gcprof.
	Version string
	// HeapLimit is the most bytes that may be alive, ArrayBuffers included. The default is 2 GiB.
	HeapLimit int
	// Transform, if set, rewrites the text of each file before it is compiled. Worker threads call it too.
	// It must return JavaScript, for a TypeScript file too.
	Transform func(path, source string) (string, error)
	// ExposeGC defines the global function gc.
	ExposeGC bool
	// DisableAnnexB removes the legacy built-ins and function declarations of the specification's Annex B.
	DisableAnnexB bool
	// DisableSharedMemory removes SharedArrayBuffer and Atomics.
	DisableSharedMemory bool
	// DisableWeakRefs removes WeakRef and FinalizationRegistry.
	DisableWeakRefs bool
	// Restricted makes it an error to compile a string, as eval does, or to access a file.
	// The program can still load the modules of its own package and of node_modules.
	Restricted bool
	// Stress collects at every safepoint and checks the write barriers. It is very slow, and meant for tests.
	Stress bool
}

// Engine is one JavaScript thread with its heap. Only one goroutine at a time may use it.
type Engine struct {
	options Options
	agent   *ecmascript.Agent
	machine *vm.Machine
	host    *host.Host
}

// New returns an engine with the standard library and Node's globals.
func New(options Options) *Engine {
	options.Version = cmp.Or(options.Version, "embedded")
	options.Stderr = cmp.Or(options.Stderr, io.Discard)
	e := &Engine{options: options}
	e.agent, e.machine = options.newMachine()
	e.host = host.New(e.agent, e.machine, host.Options{
		Argv:       options.Argv,
		Env:        options.Env,
		Stdin:      options.Stdin,
		Stdout:     options.Stdout,
		Stderr:     options.Stderr,
		Version:    options.Version,
		Transform:  options.Transform,
		NewWorker:  options.newMachine,
		Restricted: options.Restricted,
		Prepare: func(h *host.Host) {
			h.DefineModule("v8", func() value.Value { return newV8Module(h.Agent()) })
			if options.ExposeGC {
				h.Agent().Build(h.Agent().Global()).Method("gc", 0, collectGarbage)
			}
		},
	})
	return e
}

// newMachine returns the agent and the interpreter of one thread.
func (o Options) newMachine() (*ecmascript.Agent, *vm.Machine) {
	var removed []string
	if o.DisableAnnexB {
		removed = append(removed, builtins.AnnexB...)
	}
	if o.DisableSharedMemory {
		removed = append(removed, builtins.SharedMemory...)
	}
	if o.DisableWeakRefs {
		removed = append(removed, builtins.WeakRefs...)
	}
	agent := ecmascript.NewAgent(heap.Options{Limit: o.HeapLimit, Stress: o.Stress}, builtins.Install, builtins.Remove(removed))
	machine := vm.New(agent)
	machine.Dialect.DisableAnnexB, machine.DisableCodeGeneration = o.DisableAnnexB, o.Restricted
	return agent, machine
}

// Exception is a JavaScript exception that nothing caught.
type Exception struct {
	// Text is the stack of an error, and a description of any other value.
	Text string
}

func (e *Exception) Error() string { return e.Text }

// Eval runs source as a script, and then the event loop until it is empty. Unless result is nil, the
// script's last value, or what that promise resolved to, is stored in it by way of JSON. Cancelling ctx
// interrupts the script. The engine can be used again after any error.
func (e *Engine) Eval(ctx context.Context, name, source string, result any) error {
	a := e.agent
	return e.protect(ctx, func() error {
		held := a.Hold(e.machine.RunScript(vm.Source{Name: name, Text: source}))
		defer a.Drop(held)
		if a.ClassOf(held[0]) == heap.ClassPromise {
			a.MarkPromiseHandled(held[0])
		}
		e.host.RunLoop()
		last := held[0]
		if a.ClassOf(last) == heap.ClassPromise {
			var state ecmascript.PromiseState
			if state, last = a.PromiseState(last); state == ecmascript.Rejected {
				last = value.Throw(last)
			}
		}
		if last.Thrown() {
			return e.exception(last)
		}
		return e.export(last, result)
	})
}

// RunFile runs a CommonJS, ES or TypeScript module as the main module, after any preloads, until its event
// loop is empty. As Node does, it prints an uncaught exception and returns the exit status. The error says
// why the program was stopped: ctx was cancelled, or it is [ErrHeapLimit]. An engine runs only one file.
func (e *Engine) RunFile(ctx context.Context, path string, preloads ...string) (status int, err error) {
	err = e.protect(ctx, func() (err error) {
		for _, preload := range preloads {
			e.host.Preload(preload)
		}
		e.host.RunMain(path)
		status, err = e.host.Run()
		return err
	})
	return status, err
}

// protect runs f so that ctx can interrupt it, and so that nothing a script does can panic the process.
func (e *Engine) protect(ctx context.Context, f func() error) (err error) {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		e.agent.Interrupt(context.Cause(ctx))
		close(interrupted)
	})
	terminated := e.agent.Protect(func() { err = f() })
	if !stop() { // an interruption that came too late must not hit the next script
		<-interrupted
		e.agent.CancelInterrupt()
	}
	return cmp.Or(terminated, err)
}

func (e *Engine) exception(thrown value.Value) error {
	a := e.agent
	if stack := a.Stack(thrown.Caught()); stack.IsString() {
		return &Exception{a.GoString(stack)}
	}
	return &Exception{a.Describe(thrown.Caught())}
}
