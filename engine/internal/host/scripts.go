package host

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
	"gcprof/engine/internal/vm"
)

// scriptNatives are what node:vm is made of.
func (h *Host) scriptNatives() []native {
	a := h.agent
	return []native{
		{"compileScript", h.compileScript},
		{"compileFunction", h.compileFunction},
		{"newContext", func(c call) Value {
			realm := a.NewRealm()
			a.Build(realm.Global).Value("console", c.Arg(1))
			return a.NewInstance(classOpaque, value.Null, a.NewForeign(realm), c.Arg(0))
		}},
		{"runScript", h.runScript},
		{"sourceAt", func(c call) Value {
			at := h.firstPlace(c.text(0))
			if line, found := at.sourceLine(); found {
				return h.object(field{"line", a.String(line)}, field{"column", value.Int(at.column)})
			}
			return value.Undefined
		}},
	}
}

// A script is compiled once for each realm that runs it.
type script struct {
	source   vm.Source
	compiled map[*ecmascript.Realm]*vm.Script
}

func (h *Host) compileScript(c call) Value {
	if denied := h.machine.CheckCodeGeneration(); denied.Thrown() {
		return denied
	}
	s := &script{
		source:   vm.Source{Text: c.text(0), Name: c.text(1), LineOffset: c.integer(2), ColumnOffset: c.integer(3)},
		compiled: map[*ecmascript.Realm]*vm.Script{},
	}
	if _, err := h.compileHere(s); err.Thrown() {
		return err
	}
	return h.wrap(s)
}

// compileHere returns a script's code for the current realm, and makes it the text that its name stands for.
func (h *Host) compileHere(s *script) (*vm.Script, Value) {
	const maxOffset = 1 << 20
	h.sources[s.source.Name] = strings.Repeat("\n", min(max(s.source.LineOffset, 0), maxOffset)) + s.source.Text
	if code := s.compiled[h.agent.Realm]; code != nil {
		return code, value.Undefined
	}
	code, err := h.machine.CompileScript(s.source)
	if err.Thrown() {
		h.keepHeader(err, h.syntaxHeader(), true)
		return nil, err
	}
	s.compiled[h.agent.Realm] = code
	return code, value.Undefined
}

func (h *Host) compileFunction(c call) Value {
	if denied := h.machine.CheckCodeGeneration(); denied.Thrown() {
		return denied
	}
	items, err := h.agent.ListFromArrayLike(c.Arg(2))
	if err.Thrown() {
		return err
	}
	parameters := make([]string, len(items))
	for i, item := range items {
		parameters[i] = h.agent.Describe(item)
	}
	h.sources[c.text(1)] = c.text(0)
	function := h.machine.CompileFunction(vm.Source{Text: c.text(0), Name: c.text(1)}, parameters...)
	if function.Thrown() {
		h.keepHeader(function, h.syntaxHeader(), true)
	}
	return function
}

// runScript takes a script, a context or undefined, whether to write headers into errors, and a timeout or 0.
func (h *Host) runScript(c call) Value {
	a := h.agent
	realm, sandbox := a.Realm, value.Undefined
	if c.Arg(1) != value.Undefined {
		realm, sandbox = c.unwrap(1).(*ecmascript.Realm), a.Internal(c.Arg(1), 1)
	}
	s, displaysErrors := c.unwrap(0).(*script), c.flag(2)
	floor := a.RaiseFloor()
	defer a.LowerFloor(floor)
	return h.withTimeout(c.integer(3), func() Value {
		caller := a.Realm
		a.Realm = realm
		defer func() { a.Realm = caller }()
		code, err := h.compileHere(s)
		if err.Thrown() {
			return err
		}
		h.shareGlobals(sandbox)
		result := h.machine.Run(code)
		header := ""
		if result.Thrown() {
			header = h.throwHeader()
		}
		h.shareGlobals(sandbox)
		if result.Thrown() && displaysErrors {
			h.keepHeader(result, header, true)
		}
		return result
	})
}

func (h *Host) withTimeout(milliseconds int, run func() Value) (result Value) {
	if milliseconds <= 0 {
		return run()
	}
	a := h.agent
	expired, fired := fmt.Errorf("timed out after %dms", milliseconds), make(chan struct{})
	timer := time.AfterFunc(time.Duration(milliseconds)*time.Millisecond, func() {
		a.Interrupt(expired)
		close(fired)
	})
	err := a.Protect(func() {
		result = run()
		if !timer.Stop() {
			<-fired
			a.Poll()
		}
	})
	timer.Stop()
	if errors.Is(err, expired) {
		return h.throwCoded("Error", "ERR_SCRIPT_EXECUTION_TIMEOUT", "Script execution "+expired.Error(), "")
	}
	if err != nil {
		a.Terminate(err)
	}
	return result
}

// The accessors through which a context's global variable is its sandbox's property. Each captures the sandbox and the key.
var (
	sandboxGetter = &ecmascript.Native{Func: func(a *ecmascript.Agent, c ecmascript.Call) Value {
		return a.Get(a.Capture(c.Callee, 0), a.Capture(c.Callee, 1))
	}}
	sandboxSetter = &ecmascript.Native{Length: 1, Func: func(a *ecmascript.Agent, c ecmascript.Call) Value {
		return a.Set(a.Capture(c.Callee, 0), a.Capture(c.Callee, 1), c.Arg(0))
	}}
)

// shareGlobals moves the globals that scripts have made to the sandbox, and forwards each of the sandbox's keys to it.
func (h *Host) shareGlobals(sandbox Value) {
	if sandbox == value.Undefined {
		return
	}
	a, global := h.agent, h.agent.Global()
	made, _ := a.EnumerableOwnKeys(global)
	for _, key := range made {
		if d, _, _ := a.GetOwnProperty(global, key); d.IsData() {
			a.Set(sandbox, key, d.Value)
		}
	}
	keys, _ := a.OwnKeys(sandbox)
	for _, key := range keys {
		accessors := a.BlockOf(a.NewNativeClosure(sandboxGetter, sandbox, key), a.NewNativeClosure(sandboxSetter, sandbox, key))
		a.Put(global, key, accessors, heap.Accessor|heap.Enumerable|heap.Configurable)
	}
}
