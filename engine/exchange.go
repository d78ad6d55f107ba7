package engine

import (
	"encoding/json"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/value"
)

// Values cross between Go and JavaScript as JSON, so Go code never holds one that the collector could move.

// Define gives scripts a global function. f gets the arguments as encoding/json decodes them into an any,
// and its result goes back the same way. An error is thrown as an Error.
func (e *Engine) Define(name string, f func(args []any) (any, error)) {
	e.agent.Build(e.agent.Global()).Method(name, 0, func(a *ecmascript.Agent, c ecmascript.Call) value.Value {
		result, err := e.callGo(f, c.Args)
		if err != nil {
			return a.ThrowError(ecmascript.ErrorPrototype, "%v", err)
		}
		return e.callJSON("parse", a.String(string(result)))
	})
}

func (e *Engine) callGo(f func(args []any) (any, error), values []value.Value) ([]byte, error) {
	var args []any
	if err := e.export(e.agent.ArrayOf(values...), &args); err != nil {
		return nil, err
	}
	result, err := f(args)
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}

// export stores v in target, unless target is nil or JSON has no form for v.
func (e *Engine) export(v value.Value, target any) error {
	if target == nil {
		return nil
	}
	switch text := e.callJSON("stringify", v); {
	case text.Thrown():
		return e.exception(text)
	case text.IsString():
		return json.Unmarshal([]byte(e.agent.GoString(text)), target)
	}
	return nil
}

func (e *Engine) callJSON(method string, argument value.Value) value.Value {
	a := e.agent
	return a.Invoke(a.Get(a.Global(), a.Key("JSON")), a.Key(method), argument)
}
