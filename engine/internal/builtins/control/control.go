// Package control implements the part of clause 27 of the specification that
// needs no suspended frames: Iterator, Promise and the disposable stacks.
package control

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
	installIterator(a)
	installPromise(a)
	syncStacks.install(a)
	asyncStacks.install(a)
}
