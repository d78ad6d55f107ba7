// Package inspect serves the part of the Chrome DevTools Protocol that profiling needs: the Runtime
// domain's evaluation and bindings, and HeapProfiler's sampling.
//
// One extension goes beyond V8. With the parameter gcprofCountAll, HeapProfiler.startSampling counts every
// allocation, and the profile then lists gcprofSites, each with its line, column, kind and fate.
package inspect

import (
	"encoding/json"
	"errors"
	"fmt"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Target is the JavaScript thread that sessions inspect.
type Target struct {
	Agent *ecmascript.Agent
	// Evaluate runs source text as a script.
	Evaluate func(source string) value.Value
	// Require, if set, returns the function that the command-line API calls require.
	Require func() value.Value
	// Title and URL name the program in the list of targets, and Version names the engine.
	Title, URL, Version string

	// The fields below belong to the agent's goroutine.
	sessions map[*Session]struct{}
	sampler  *samplerParams // nil while it is off
	released bool           // a client has sent Runtime.runIfWaitingForDebugger
}

// Session is one client's conversation with a target. Commands run on the agent's goroutine, in order,
// at its next safepoint.
type Session struct {
	target *Target
	agent  *ecmascript.Agent
	send   func(message []byte)

	runtimeEnabled, wantsDisconnectNotice bool

	objects map[string]remoteHandle
	awaited map[int]func(result value.Value)
	settler *ecmascript.Native
	lastID  int
}

// Connect starts a session. send is called on the agent's goroutine with each reply and event.
func (t *Target) Connect(send func(message []byte)) *Session {
	s := &Session{target: t, agent: t.Agent, send: send, objects: map[string]remoteHandle{}, awaited: map[int]func(value.Value){}}
	s.settler = &ecmascript.Native{Func: s.settle}
	t.Agent.Request(func() {
		if t.sessions == nil {
			t.sessions = map[*Session]struct{}{}
		}
		t.sessions[s] = struct{}{}
	})
	return s
}

// Close ends the session, after the commands that it has already been given.
func (s *Session) Close() {
	s.agent.Request(func() {
		s.release(func(string, remoteHandle) bool { return true })
		clear(s.awaited)
		s.send = func([]byte) {}
		delete(s.target.sessions, s)
		if len(s.target.sessions) == 0 {
			s.target.stopSampler()
		}
	})
}

// WaitForDebugger serves commands until a client says to run. Only the agent's goroutine may call it.
func (t *Target) WaitForDebugger() { t.serveWhile(func() bool { return !t.released }) }

// WaitForDisconnect tells the clients that the program has ended, and serves them until all have left, so
// that they can still fetch a profile. If there are any it first calls announce. Only the agent's
// goroutine may call it.
func (t *Target) WaitForDisconnect(announce func()) {
	if t.Agent.Poll(); len(t.sessions) > 0 {
		announce()
	}
	for s := range t.sessions {
		if s.wantsDisconnectNotice {
			s.emit("NodeRuntime.waitingForDisconnect", struct{}{})
		} else if s.runtimeEnabled {
			s.emit("Runtime.executionContextDestroyed", object{"executionContextId": contextID})
		}
	}
	t.serveWhile(func() bool { return len(t.sessions) > 0 })
}

func (t *Target) serveWhile(waiting func() bool) {
	for t.Agent.Safepoint(); waiting(); t.Agent.Safepoint() {
		<-t.Agent.Wake()
	}
}

// object is a JSON object.
type object = map[string]any

// The error codes of JSON-RPC.
const (
	codeParse          = -32700
	codeInvalidRequest = -32600
	codeNoMethod       = -32601
	codeInvalidParams  = -32602
	codeServer         = -32000
)

type protocolError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *protocolError) Error() string { return e.Message }

// command is one request. Its handler answers it once, now or later.
type command struct {
	ID     *int64          `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`

	session *Session
}

func (c *command) reply(result any) { c.session.write(object{"id": c.ID, "result": result}) }

func (c *command) fail(err error) {
	failure := &protocolError{codeServer, err.Error()}
	errors.As(err, &failure)
	message := object{"error": failure}
	if c.ID != nil {
		message["id"] = c.ID
	}
	c.session.write(message)
}

func (s *Session) emit(method string, params any) {
	s.write(object{"method": method, "params": params})
}

func (s *Session) write(message object) {
	text, err := json.Marshal(message)
	if err != nil {
		text, _ = json.Marshal(object{"id": message["id"], "error": protocolError{codeServer, err.Error()}})
	}
	s.send(text)
}

// errLater is what a handler returns when it will answer the command itself.
var errLater = errors.New("the answer comes later")

type handler func(*Session, *command) (result any, err error)

// withParams makes a handler that decodes the command's parameters first.
func withParams[P any](handle func(*Session, *command, P) (any, error)) handler {
	return func(s *Session, c *command) (any, error) {
		var params P
		if len(c.Params) > 0 {
			if err := json.Unmarshal(c.Params, &params); err != nil {
				return nil, &protocolError{codeInvalidParams, "Invalid parameters: " + err.Error()}
			}
		}
		return handle(s, c, params)
	}
}

// action makes a handler for a command with no parameters and no result.
func action(do func(*Session)) handler {
	return func(s *Session, _ *command) (any, error) {
		do(s)
		return nil, nil
	}
}

var handlers = map[string]handler{
	"Runtime.enable":                  action((*Session).enableRuntime),
	"Runtime.disable":                 action(func(s *Session) { s.runtimeEnabled = false }),
	"Runtime.runIfWaitingForDebugger": action(func(s *Session) { s.target.released = true }),
	"Runtime.evaluate":                withParams((*Session).evaluate),
	"Runtime.callFunctionOn":          withParams((*Session).callFunctionOn),
	"Runtime.awaitPromise":            withParams((*Session).awaitPromise),
	"Runtime.addBinding":              withParams((*Session).addBinding),
	"Runtime.releaseObject":           withParams((*Session).releaseObject),
	"Runtime.releaseObjectGroup":      withParams((*Session).releaseObjectGroup),
	"Runtime.getHeapUsage":            (*Session).getHeapUsage,

	"HeapProfiler.enable":             action(func(*Session) {}),
	"HeapProfiler.disable":            action(func(s *Session) { s.target.stopSampler() }),
	"HeapProfiler.collectGarbage":     action(func(s *Session) { s.agent.Collect(true) }),
	"HeapProfiler.startSampling":      withParams((*Session).startSampling),
	"HeapProfiler.getSamplingProfile": (*Session).getSamplingProfile,
	"HeapProfiler.stopSampling":       (*Session).stopSampling,

	"NodeRuntime.notifyWhenWaitingForDisconnect": withParams(func(s *Session, _ *command, p struct{ Enabled bool }) (any, error) {
		s.wantsDisconnectNotice = p.Enabled
		return nil, nil
	}),
}

// Dispatch queues one message from the client. Any goroutine may call it.
func (s *Session) Dispatch(message []byte) {
	s.agent.Request(func() {
		c := &command{session: s}
		switch result, err := s.run(c, message); {
		case errors.Is(err, errLater):
		case err != nil:
			c.fail(err)
		case result == nil:
			c.reply(struct{}{})
		default:
			c.reply(result)
		}
	})
}

func (s *Session) run(c *command, message []byte) (any, error) {
	if !json.Valid(message) {
		return nil, &protocolError{codeParse, "Message must be a valid JSON"}
	}
	if err := json.Unmarshal(message, c); err != nil || c.ID == nil || c.Method == "" {
		return nil, &protocolError{codeInvalidRequest, "Message must have integer 'id' and string 'method' properties"}
	}
	handle, ok := handlers[c.Method]
	if !ok {
		return nil, &protocolError{codeNoMethod, fmt.Sprintf("'%s' wasn't found", c.Method)}
	}
	return handle(s, c)
}

// remoteHandle keeps an object alive for the client.
type remoteHandle struct {
	*heap.Handle
	group string
}

func (s *Session) release(matches func(id string, h remoteHandle) bool) {
	for id, h := range s.objects {
		if matches(id, h) {
			s.agent.Release(h.Handle)
			delete(s.objects, id)
		}
	}
}
