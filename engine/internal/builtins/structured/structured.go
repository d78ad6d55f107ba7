// Package structured implements clause 25 of the specification, but for JSON:
// ArrayBuffer, SharedArrayBuffer, DataView and Atomics.
package structured

import (
	"math/big"
	"unsafe"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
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
	plainBuffers.install(a)
	sharedBuffers.install(a)
	installDataView(a)
	installAtomics(a)
}

// A word is the bytes of one element of any type, lowest first, aligned for all of them.
type word uint64

func (w *word) bytes(t heap.ElementType) []byte {
	return (*[8]byte)(unsafe.Pointer(w))[:t.Size()]
}

func (w *word) view(t heap.ElementType) heap.View {
	return heap.View{Data: unsafe.Pointer(w), Length: 1, Type: t}
}

// encode converts a number, or a BigInt for the types that hold those.
func encode(a *Agent, t heap.ElementType, v Value) (w word) {
	if t.IsBigInt() {
		return word(a.BigIntBits(v))
	}
	element := w.view(t)
	element.Store(0, a.Float(v))
	return w
}

// decode leaves a number's box out of a profile: optimised V8 makes none.
func decode(a *Agent, t heap.ElementType, w word) Value {
	switch t {
	case heap.BigInt64:
		return a.NewBigInt(big.NewInt(int64(w)))
	case heap.BigUint64:
		return a.NewBigInt(new(big.Int).SetUint64(uint64(w)))
	}
	element := w.view(t)
	return a.TempNumber(element.Load(0))
}
