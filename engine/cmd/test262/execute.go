package main

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"gcprof/engine/internal/builtins"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
	"gcprof/engine/internal/vm"
)

// heapLimit keeps a runaway test from taking the machine's memory.
const heapLimit = 512 << 20

var errTimeout = errors.New("timed out")

// A session is one agent in one run of a test.
type session struct {
	suite   *suite
	cluster *cluster
	options options
	agent   *ecmascript.Agent
	machine *vm.Machine
	modules map[string]*vm.Module
	printed []string
	mailbox chan broadcast
	left    bool
}

func newSession(suite *suite, cluster *cluster, o options) *session {
	s := &session{suite: suite, cluster: cluster, options: o, modules: map[string]*vm.Module{}, mailbox: make(chan broadcast, 1)}
	s.agent = ecmascript.NewAgent(heap.Options{Stress: o.stress, Limit: heapLimit, Workers: 1}, builtins.Install, s.installHost)
	s.machine = vm.New(s.agent)
	s.machine.Host.Resolve = s.resolve
	return s
}

func execute(suite *suite, t *test, prologue string, o options) error {
	s := newSession(suite, &cluster{started: time.Now()}, o)
	defer s.cluster.stop()
	timer := time.AfterFunc(o.timeout, func() { s.agent.Interrupt(errTimeout) })
	defer timer.Stop()
	var failure error
	if err := s.agent.Protect(func() { failure = s.judge(t, prologue) }); err != nil {
		return err
	}
	return failure
}

func (s *session) judge(t *test, prologue string) error {
	for _, name := range t.harness() {
		file, err := s.suite.harnessFile(name)
		if err != nil {
			return fmt.Errorf("harness %s: %w", name, err)
		}
		if result := s.machine.Run(s.machine.LoadScript(vm.Source{Name: name, Text: file.text}, file.code)); result.Thrown() {
			return fmt.Errorf("harness %s: %s", name, s.describe(result))
		}
	}
	source, evaluate := vm.Source{Name: t.name, Text: prologue + t.text}, s.evaluateScript
	if t.is("module") {
		evaluate = s.evaluateModule
	}
	phase, outcome := evaluate(source, t.Negative.Phase == "parse")
	if t.is("async") && slices.Contains(t.Features, "Atomics.waitAsync") && !outcome.Thrown() {
		outcome = s.runUntil(func() bool { return len(s.printed) > 0 })
	}
	switch want := t.Negative; {
	case outcome.Thrown() && (phase != want.Phase || s.errorType(outcome) != want.Type):
		return fmt.Errorf("%s: %s", phase, s.describe(outcome))
	case !outcome.Thrown() && want.Type != "":
		return fmt.Errorf("no %s in the %s phase", want.Type, want.Phase)
	case t.is("async") && want.Type == "" && !slices.Equal(s.printed, []string{"Test262:AsyncTestComplete"}):
		return fmt.Errorf("did not complete: %s", strings.Join(s.printed, "; "))
	}
	return nil
}

// evaluateScript returns the last phase that it reached, and that phase's result.
func (s *session) evaluateScript(source vm.Source, parseOnly bool) (phase string, outcome value.Value) {
	script, err := s.machine.CompileScript(source)
	if err.Thrown() || parseOnly {
		return "parse", err
	}
	if result := s.machine.Run(script); result.Thrown() {
		return "runtime", result
	}
	return "runtime", s.agent.RunJobs()
}

func (s *session) evaluateModule(source vm.Source, parseOnly bool) (phase string, outcome value.Value) {
	module, err := s.machine.CompileModule(source)
	if err.Thrown() || parseOnly {
		return "parse", err
	}
	s.modules[source.Name] = module
	if err := s.machine.Link(module); err.Thrown() {
		return "resolution", err
	}
	a := s.agent
	promise := a.NewHandle(s.machine.Evaluate(module))
	if err := a.RunJobs(); err.Thrown() {
		return "runtime", err
	}
	switch state, result := a.PromiseState(promise.Value); state {
	case ecmascript.Pending:
		return "runtime", value.Throw(a.String("the module never finished"))
	case ecmascript.Rejected:
		return "runtime", value.Throw(result)
	}
	return "runtime", value.Undefined
}

func (s *session) errorType(thrown value.Value) string {
	return s.agent.Describe(s.agent.Peek(s.agent.Peek(thrown.Caught(), heap.KeyConstructor), heap.KeyName))
}

func (s *session) describe(thrown value.Value) string {
	if message := s.agent.Peek(thrown.Caught(), heap.KeyMessage); message.IsString() {
		return s.errorType(thrown) + ": " + s.agent.GoString(message)
	}
	return s.agent.Describe(thrown.Caught())
}

// resolve loads the file that a specifier names, beside the one that imports it.
func (s *session) resolve(referrer *vm.Source, specifier string) (module *vm.Module, err value.Value) {
	name := path.Join(path.Dir(referrer.Name), specifier)
	if module, ok := s.modules[name]; ok {
		return module, value.Undefined
	}
	text, readErr := s.suite.read(name)
	if readErr != nil {
		return nil, s.agent.TypeError("Cannot find module %s", specifier)
	}
	if path.Ext(name) == ".json" {
		module, err = s.jsonModule(name, text)
	} else {
		module, err = s.machine.CompileModule(vm.Source{Name: name, Text: text})
	}
	if !err.Thrown() {
		s.modules[name] = module
	}
	return module, err
}

func (s *session) jsonModule(name, text string) (*vm.Module, value.Value) {
	a := s.agent
	parsed := a.Invoke(a.Get(a.Global(), a.Key("JSON")), a.Key("parse"), a.String(text))
	if parsed.Thrown() {
		return nil, parsed
	}
	handle := a.NewHandle(parsed)
	return s.machine.SyntheticModule(name, []string{"default"}, func(module *vm.Module) value.Value {
		module.SetExport("default", handle.Value)
		return value.Undefined
	}), value.Undefined
}

// installHost gives a realm the print function and the $262 object that the suite asks of a host.
func (s *session) installHost(a *ecmascript.Agent) {
	global, host := a.Build(a.Global()), a.Build(a.NewPlainObject())
	global.Value("$262", host.Object)
	global.Method("print", 1, func(a *ecmascript.Agent, c ecmascript.Call) value.Value {
		s.printed = append(s.printed, a.Describe(c.Arg(0)))
		return value.Undefined
	})
	global.Method("setTimeout", 2, setTimeout)
	host.Value("global", global.Object)
	agent := a.Build(a.NewPlainObject())
	host.Value("agent", agent.Object)
	s.installAgent(agent)
	host.Method("createRealm", 0, func(a *ecmascript.Agent, _ ecmascript.Call) value.Value {
		return a.Get(a.NewRealm().Global, a.Key("$262"))
	})
	host.Method("evalScript", 1, func(a *ecmascript.Agent, c ecmascript.Call) value.Value {
		return s.machine.RunScript(vm.Source{Name: "evalScript", Text: a.Describe(c.Arg(0))})
	})
	host.Method("detachArrayBuffer", 1, func(a *ecmascript.Agent, c ecmascript.Call) value.Value {
		if c.Arg(0).Tag() != value.TagBuffer {
			return a.TypeError("%s is not an ArrayBuffer", a.Describe(c.Arg(0)))
		}
		a.DetachBuffer(c.Arg(0))
		return value.Null
	})
	host.Method("gc", 0, func(a *ecmascript.Agent, _ ecmascript.Call) value.Value {
		a.Collect(true)
		return value.Undefined
	})
}
