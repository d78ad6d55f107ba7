package engine

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/inspect"
	"gcprof/engine/internal/value"
	"gcprof/engine/internal/vm"
)

// Frame is one call in a stack. Lines and columns count from 1.
type Frame = ecmascript.StackFrame

// Allocations is everything of one kind and fate that was allocated under one stack.
type Allocations struct {
	// Stack starts with the allocating expression. A recursive call appears once.
	Stack []Frame
	// Kind is "HeapNumber", "object", "array growth" and so on.
	Kind string
	// Fate is "died young", "promoted" or "retained".
	Fate  string
	Count int
	// Bytes is what 64-bit V8 would have allocated.
	Bytes int
}

// CountAllocations starts to count every allocation. The function that it returns stops counting, and lists
// them with the most bytes first.
func (e *Engine) CountAllocations() (stop func() []Allocations) {
	e.agent.StartProfile(heap.ProfileOptions{IsProgram: func(uint32) bool { return true }})
	return func() (all []Allocations) {
		defer e.agent.StopProfile()
		for _, tally := range e.agent.Profile() {
			stack := e.stackOf(tally.Path)
			for fate, amount := range tally.Fates {
				if amount.Count > 0 {
					all = append(all, Allocations{stack, tally.Kind.String(), heap.Fate(fate).String(), amount.Count, amount.Bytes})
				}
			}
		}
		slices.SortStableFunc(all, func(x, y Allocations) int { return cmp.Compare(y.Bytes, x.Bytes) })
		return all
	}
}

func (e *Engine) stackOf(path uint32) (stack []Frame) {
	for path != 0 {
		var location uint64
		path, location = e.agent.SplitPath(path)
		stack = append(stack, e.agent.Locate(location))
	}
	return stack
}

// newRequire returns a require that finds modules from the working folder.
func (e *Engine) newRequire() value.Value {
	return e.agent.NewFunction("require", 1, func(a *ecmascript.Agent, c ecmascript.Call) value.Value {
		specifier, err := a.ToGoString(c.Arg(0))
		if err.Thrown() {
			return err
		}
		return e.host.Require(specifier)
	})
}

// DefaultInspectAddress is the address of [Engine.Inspect] when [InspectOptions.Address] is empty.
const DefaultInspectAddress = inspect.DefaultAddress

// InspectOptions configures [Engine.Inspect].
type InspectOptions struct {
	// Address is HOST:PORT, HOST or PORT, on loopback. The default is 127.0.0.1:9229, and port 0 is any free one.
	Address string
	// Wait makes Inspect return only when a client has sent Runtime.runIfWaitingForDebugger.
	Wait bool
	// Unlisted keeps the secret URL off /json/list, where the machine's other users could read it.
	Unlisted bool
}

// Inspect serves the DevTools Protocol, and announces its URL on Stderr as Node does. Commands are served
// while the engine runs something. Call finish when the program has ended: it serves the clients that are
// still connected until they leave, and stops listening.
func (e *Engine) Inspect(options InspectOptions) (finish func() error, err error) {
	target := &inspect.Target{
		Agent:    e.agent,
		Evaluate: func(source string) value.Value { return e.machine.RunScript(vm.Source{Text: source}) },
		Require:  e.newRequire,
		Title:    "gcprof",
		Version:  e.options.Version,
	}
	if len(e.options.Argv) > 0 {
		target.Title = e.options.Argv[0]
		target.URL = (&url.URL{Scheme: "file", Path: filepath.ToSlash(target.Title)}).String()
	}
	server, err := inspect.Listen(options.Address, target, !options.Unlisted)
	if err != nil {
		return nil, err
	}
	fmt.Fprintln(e.options.Stderr, "Debugger listening on", server.URL())
	if options.Wait {
		if err := e.agent.Protect(target.WaitForDebugger); err != nil {
			server.Close()
			return nil, err
		}
	}
	return func() error {
		defer server.Close()
		return e.agent.Protect(func() {
			target.WaitForDisconnect(func() { fmt.Fprintln(e.options.Stderr, "Waiting for the debugger to disconnect...") })
		})
	}, nil
}
