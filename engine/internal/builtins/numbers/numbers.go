// Package numbers is Number, BigInt and Math (clause 21), and Boolean (20.3), the other wrapper
// of a plain primitive.
package numbers

import (
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/value"
)

type (
	agent = ecmascript.Agent
	call  = ecmascript.Call
	// Value is a JavaScript value.
	Value = value.Value
)

// Install defines the chapter's objects in the agent's current realm.
func Install(a *agent) {
	installBoolean(a)
	installNumber(a)
	installBigInt(a)
	installMath(a)
}
