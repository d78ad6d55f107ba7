// Package builtins lists the chapters of the ECMAScript standard library. Each is a package below this one.
package builtins

import (
	"gcprof/engine/internal/builtins/control"
	"gcprof/engine/internal/builtins/date"
	"gcprof/engine/internal/builtins/fundamental"
	"gcprof/engine/internal/builtins/global"
	"gcprof/engine/internal/builtins/indexed"
	"gcprof/engine/internal/builtins/json"
	"gcprof/engine/internal/builtins/keyed"
	"gcprof/engine/internal/builtins/memory"
	"gcprof/engine/internal/builtins/numbers"
	"gcprof/engine/internal/builtins/reflection"
	"gcprof/engine/internal/builtins/structured"
	"gcprof/engine/internal/builtins/text"
	"gcprof/engine/internal/ecmascript"
)

// chapters fill a realm in this order.
var chapters = []func(*ecmascript.Agent){
	fundamental.Install,
	global.Install,
	numbers.Install,
	date.Install,
	text.Install,
	indexed.Install,
	keyed.Install,
	structured.Install,
	json.Install,
	memory.Install,
	control.Install,
	reflection.Install,
}

// Install gives the agent's current realm every standard built-in.
func Install(a *ecmascript.Agent) {
	for _, install := range chapters {
		install(a)
	}
}
