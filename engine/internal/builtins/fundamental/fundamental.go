// Package fundamental implements clause 20 of the specification, but for
// Boolean: Object, Function, Symbol and the errors.
package fundamental

import (
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/value"
)

type (
	// Agent is short for ecmascript.Agent.
	Agent = ecmascript.Agent
	// Call is short for ecmascript.Call.
	Call = ecmascript.Call
	// Value is short for value.Value.
	Value = value.Value
)

// Install defines the chapter's objects in the current realm.
func Install(a *Agent) {
	installObject(a)
	installFunction(a)
	installSymbol(a)
	installErrors(a)
}
