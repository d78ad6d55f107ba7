package inspect

import (
	"encoding/json"
	"errors"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// contextID names the only execution context that a client sees: the main realm.
const contextID = 1

func (s *Session) enableRuntime() {
	if !s.runtimeEnabled {
		s.runtimeEnabled = true
		context := object{"id": contextID, "uniqueId": "1", "origin": "", "name": s.target.Title, "auxData": object{"isDefault": true}}
		s.emit("Runtime.executionContextCreated", object{"context": context})
	}
}

func (s *Session) getHeapUsage(*command) (any, error) {
	return object{"usedSize": s.agent.Size(), "totalSize": s.agent.Size()}, nil
}

// resultParams says how a command that runs JavaScript returns its result.
type resultParams struct {
	ReturnByValue bool
	AwaitPromise  bool
	ObjectGroup   string
}

// runScript runs JavaScript for a command, and answers it. The command may have interrupted code in any
// realm, whose Values must stay where they are.
func (s *Session) runScript(c *command, how resultParams, run func() (value.Value, error)) (any, error) {
	a := s.agent
	floor, realm := a.RaiseFloor(), a.Realm
	a.Realm = a.MainRealm()
	defer func() {
		a.Realm = realm
		a.LowerFloor(floor)
	}()
	result, err := run()
	if err != nil {
		return nil, err
	}
	if !how.AwaitPromise || a.ClassOf(result) != heap.ClassPromise {
		return s.describeResult(result, how)
	}
	s.lastID++
	s.awaited[s.lastID] = func(settled value.Value) {
		if answer, err := s.describeResult(settled, how); err != nil {
			c.fail(err)
		} else {
			c.reply(answer)
		}
	}
	id := value.Int(s.lastID)
	a.PerformThen(result, a.NewNativeClosure(s.settler, id, value.False), a.NewNativeClosure(s.settler, id, value.True))
	return nil, errLater
}

// settle is the reaction to an awaited promise. It captures the wait's number, and whether it is the rejection.
func (s *Session) settle(a *ecmascript.Agent, c ecmascript.Call) value.Value {
	id, result := a.Capture(c.Callee, 0).Int(), c.Arg(0)
	if a.Capture(c.Callee, 1) == value.True {
		result = value.Throw(result)
	}
	if answer, ok := s.awaited[id]; ok {
		delete(s.awaited, id)
		answer(result)
	}
	return value.Undefined
}

func (s *Session) describeResult(result value.Value, how resultParams) (any, error) {
	s.agent.Silence++ // the interrupted function is not to blame for reading the result
	defer func() { s.agent.Silence-- }()
	if !result.Thrown() {
		remote, err := s.remoteObject(result, how)
		return object{"result": remote}, err
	}
	how.ReturnByValue = false
	exception, err := s.remoteObject(result.Caught(), how)
	s.lastID++
	details := object{"exceptionId": s.lastID, "text": "Uncaught", "lineNumber": 0, "columnNumber": 0, "exception": exception}
	return object{"result": exception, "exceptionDetails": details}, err
}

type evaluateParams struct {
	resultParams
	Expression            *string
	IncludeCommandLineAPI bool
}

func (s *Session) evaluate(c *command, p evaluateParams) (any, error) {
	if p.Expression == nil {
		return nil, &protocolError{codeInvalidParams, "Invalid parameters: expression is missing"}
	}
	return s.runScript(c, p.resultParams, func() (value.Value, error) {
		a := s.agent
		if key := a.Key("require"); p.IncludeCommandLineAPI && s.target.Require != nil && a.HasProperty(a.Global(), key) == value.False {
			a.Put(a.Global(), key, s.target.Require(), heap.Hidden)
			defer a.Delete(a.Global(), key)
		}
		return s.target.Evaluate(*p.Expression), nil
	})
}

type callParams struct {
	resultParams
	FunctionDeclaration string
	ObjectID            string
	Arguments           []callArgument
}

type callArgument struct {
	Value               json.RawMessage
	UnserializableValue string
	ObjectID            string
}

func (s *Session) callFunctionOn(c *command, p callParams) (any, error) {
	return s.runScript(c, p.resultParams, func() (value.Value, error) {
		values := make([]value.Value, 0, 1+len(p.Arguments))
		for _, argument := range append([]callArgument{{ObjectID: p.ObjectID}}, p.Arguments...) {
			v, err := s.resolve(argument)
			if err != nil || v.Thrown() {
				return v, err
			}
			values = append(values, v)
		}
		function := s.evaluateExpression(p.FunctionDeclaration)
		if function.Thrown() {
			return function, nil
		}
		if !s.agent.IsCallable(function) {
			return function, errors.New("the given expression does not evaluate to a function")
		}
		return s.agent.Call(function, values[0], values[1:]...), nil
	})
}

// evaluateExpression leaves its caller's Values valid.
func (s *Session) evaluateExpression(source string) value.Value {
	defer s.agent.LowerFloor(s.agent.RaiseFloor())
	return s.target.Evaluate("(" + source + "\n)")
}

func (s *Session) resolve(argument callArgument) (value.Value, error) {
	switch {
	case argument.ObjectID != "":
		if handle, ok := s.objects[argument.ObjectID]; ok {
			return handle.Value, nil
		}
		return value.Undefined, errors.New("there is no object with the given id")
	case argument.UnserializableValue != "":
		return s.evaluateExpression(argument.UnserializableValue), nil
	case argument.Value != nil:
		return s.evaluateExpression(string(argument.Value)), nil
	}
	return value.Undefined, nil
}

type awaitParams struct {
	resultParams
	PromiseObjectID string
}

func (s *Session) awaitPromise(c *command, p awaitParams) (any, error) {
	p.AwaitPromise = true
	return s.runScript(c, p.resultParams, func() (value.Value, error) {
		promise, err := s.resolve(callArgument{ObjectID: p.PromiseObjectID})
		if err == nil && s.agent.ClassOf(promise) != heap.ClassPromise {
			err = errors.New("there is no promise with the given id")
		}
		return promise, err
	})
}

func (s *Session) addBinding(_ *command, p struct{ Name string }) (any, error) {
	a := s.agent
	binding := a.NewFunction(p.Name, 1, func(a *ecmascript.Agent, c ecmascript.Call) value.Value {
		if len(c.Args) != 1 || !c.Args[0].IsString() {
			return a.TypeError("Invalid arguments: should be exactly one string.")
		}
		s.emit("Runtime.bindingCalled", object{"name": p.Name, "payload": a.GoString(c.Args[0]), "executionContextId": contextID})
		return value.Undefined
	})
	a.CreateDataProperty(a.MainRealm().Global, a.Key(p.Name), binding)
	return nil, nil
}

func (s *Session) releaseObject(_ *command, p struct{ ObjectID string }) (any, error) {
	s.release(func(id string, _ remoteHandle) bool { return id == p.ObjectID })
	return nil, nil
}

func (s *Session) releaseObjectGroup(_ *command, p struct{ ObjectGroup string }) (any, error) {
	s.release(func(_ string, h remoteHandle) bool { return h.group == p.ObjectGroup })
	return nil, nil
}
