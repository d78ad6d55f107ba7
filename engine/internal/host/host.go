// Package host makes an agent behave as Node does: the event loop, the console, modules, files and threads.
//
// What touches the engine's insides or the system is written here, and offered through one binding object
// to the JavaScript in lib, which is the rest. Each file there is compiled when a program first needs it.
package host

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/host/resolve"
	"gcprof/engine/internal/value"
	"gcprof/engine/internal/vm"
	"gcprof/engine/internal/wasm"
)

// Value is the JavaScript value.
type Value = value.Value

// Options say what a program finds around it.
type Options struct {
	// Argv is process.argv without its first element: the script, then its arguments.
	Argv []string
	// Env holds the environment as NAME=VALUE.
	Env []string
	// Stdin, Stdout and Stderr may be nil, for no input and for output that is discarded.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Version is process.versions.gcprof.
	Version string
	// Transform, if set, rewrites the text of each of the program's files before it is compiled.
	// It must return JavaScript, for TypeScript too, and positions are then those of what it returns.
	Transform func(path, source string) (string, error)
	// NewWorker returns the agent and the machine for a worker thread. If it is nil there are no workers.
	NewWorker func() (*ecmascript.Agent, *vm.Machine)
	// Prepare, if set, is called with this host and that of each worker before they run anything.
	Prepare func(*Host)
	// Restricted denies access to files, other than loading the program's own modules.
	Restricted bool

	// moduleRoots lists the files and directories from which a restricted program may load modules.
	moduleRoots []string
}

// A Host is what surrounds one agent. Except where a method says otherwise, only the agent's goroutine may use it.
type Host struct {
	agent   *ecmascript.Agent
	machine *vm.Machine
	options Options
	started time.Time

	loop     loop
	library  library
	modules  modules
	resolver *resolve.Resolver
	// sources holds each script's text as the user wrote it, by the name that stack traces give it.
	sources map[string]string
	files   map[int]*os.File
	thread  thread
	// wasmStore is nil until the program uses WebAssembly.
	wasmStore *wasm.Store

	isPreparingStack bool
}

// New gives an agent Node's globals.
func New(agent *ecmascript.Agent, machine *vm.Machine, options Options) *Host {
	return newHost(agent, machine, options, thread{family: newFamily()})
}

func newHost(agent *ecmascript.Agent, machine *vm.Machine, options Options, thread thread) *Host {
	if options.Stdin == nil {
		options.Stdin = strings.NewReader("")
	}
	h := &Host{
		agent: agent, machine: machine, options: options, started: time.Now(), thread: thread,
		sources: map[string]string{}, files: map[int]*os.File{},
	}
	h.resolver = resolve.New(h.isBuiltin)
	agent.FormatStack = h.formatStack
	h.initLoop()
	h.initModules()
	h.initLibrary()
	if options.Prepare != nil {
		options.Prepare(h)
	}
	return h
}

// Agent returns the agent that the host surrounds.
func (h *Host) Agent() *ecmascript.Agent { return h.agent }

// Preload has [Host.Run] load a module before the main one, as node --require does.
func (h *Host) Preload(specifier string) {
	if path, _ := h.resolver.Require(specifier, fileOf("")); filepath.IsAbs(path) {
		h.allowEntryPoint(path)
	}
	h.loop.starts = append(h.loop.starts, func() Value { return h.enter("load", h.agent.String(specifier)) })
}

// RunMain has [Host.Run] start with a main module: CommonJS, an ES module or TypeScript.
func (h *Host) RunMain(path string) {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	h.allowEntryPoint(path)
	h.loop.starts = append(h.loop.starts, func() Value { return h.enter("runMain", h.agent.String(path)) })
}

// Require returns what require gives for a specifier in the working folder. The result may be thrown.
func (h *Host) Require(specifier string) Value { return h.enter("load", h.agent.String(specifier)) }

// An Exit is the error with which process.exit terminates the running JavaScript. Whoever
// catches one with [ecmascript.Agent.Protect] while [Host.Run] is running must pass it on.
type Exit struct{ Status int }

func (e Exit) Error() string { return fmt.Sprint("the program exited with status ", e.Status) }

// Run runs the program to its end and returns its exit status. An uncaught error is printed, and is status 1.
// The error is whatever else terminated the agent: its heap limit, or an interruption.
func (h *Host) Run() (int, error) {
	defer h.Close()
	err := h.agent.Protect(func() {
		for h.RunLoop(); ; h.RunLoop() {
			h.settle(h.enter("beforeExit"))
			if !h.loop.isAlive() {
				break
			}
		}
		h.settle(h.enter("exit", value.Int(h.unsettledStatus())))
		h.agent.Terminate(Exit{statusUncaught}) // an exit listener threw, and another listener took the error
	})
	if exit := (Exit{}); errors.As(err, &exit) {
		return exit.Status, nil
	}
	return statusUncaught, err
}

// Close stops the program's workers and closes its files and ports. [Host.Run] does it too.
func (h *Host) Close() {
	h.stopWorkers()
	h.thread.family.closePortsOf(h)
	for _, file := range h.files {
		file.Close()
	}
	clear(h.files)
	if h.wasmStore != nil {
		h.wasmStore.Close()
	}
}

// The exit statuses that Node gives to failures.
const (
	statusUncaught      = 1
	statusHandlerFailed = 7
	statusUnsettled     = 13
)

// object makes a plain object.
func (h *Host) object(fields ...field) Value {
	o := h.agent.NewPlainObject()
	for _, f := range fields {
		h.agent.Put(o, h.agent.Key(f.name), f.value, heap.Plain)
	}
	return o
}

// A field is one property of an object that [Host.object] makes.
type field struct {
	name  string
	value Value
}

func (h *Host) stringArray(texts []string) Value {
	values := make([]Value, len(texts))
	for i, text := range texts {
		values[i] = h.agent.String(text)
	}
	return h.agent.ArrayOf(values...)
}
