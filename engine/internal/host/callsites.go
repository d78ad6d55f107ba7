package host

import (
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

var keyPrepareStackTrace = heap.StaticKey("prepareStackTrace")

// formatStack lets a program's Error.prepareStackTrace make an error's stack. Without one it returns Hole.
func (h *Host) formatStack(err Value, frames []ecmascript.StackFrame) Value {
	a := h.agent
	prepare := a.Get(a.Intrinsic(ecmascript.ErrorConstructor), keyPrepareStackTrace)
	if prepare.Thrown() {
		return prepare
	}
	if !a.IsCallable(prepare) || h.isPreparingStack {
		return value.Hole
	}
	h.isPreparingStack = true
	defer func() { h.isPreparingStack = false }()
	described := make([]Value, len(frames))
	for i, f := range frames {
		described[i] = h.object(
			field{"text", a.String(f.String())}, field{"name", a.String(f.Function)}, field{"file", a.String(f.File)},
			field{"receiver", a.String(f.Receiver)}, field{"method", a.String(f.Method)}, field{"evalOrigin", a.String(f.EvalOrigin)},
			field{"line", value.Int(f.Line)}, field{"column", value.Int(f.Column)},
			field{"isConstructor", value.Bool(f.Constructor)}, field{"isAsync", value.Bool(f.Async)},
		)
	}
	sites := h.enter("callSites", a.ArrayOf(described...))
	if sites.Thrown() {
		return sites
	}
	return a.Call(prepare, a.Intrinsic(ecmascript.ErrorConstructor), err, sites)
}
