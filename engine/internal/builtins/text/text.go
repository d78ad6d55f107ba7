// Package text is clause 22, text processing: String, RegExp and their iterators, with their parts
// of Annex B. The patterns themselves are in package pattern.
package text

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
	installString(a)
	installRegExp(a)
}

// iteratorPrototype makes the prototype of a built-in iterator.
func iteratorPrototype(a *agent, id ecmascript.Intrinsic, tag string, step func(*agent, Value) Value) {
	proto := a.Build(a.ObjectCreate(a.Intrinsic(ecmascript.IteratorPrototype)))
	a.SetIntrinsic(id, proto.Object)
	proto.Next(step)
	proto.Tag(tag)
}

func incompatible(a *agent, method string, receiver Value) Value {
	return a.TypeError("Method %s called on incompatible receiver %s", method, a.Describe(receiver))
}

func tooLong(a *agent) Value { return a.RangeError("Invalid string length") }

// An output builds a string whose length a script controls, within the heap's limit. It stops
// growing once it is too long for a string.
type output struct {
	agent    *agent
	built    value.Builder
	overflow bool
}

const megabyteBits = 20

func (o *output) write(text value.Text) {
	length := o.built.Len() + text.Len()
	if o.overflow = o.overflow || length > value.MaxStringLength; o.overflow {
		return
	}
	if length>>megabyteBits > o.built.Len()>>megabyteBits {
		o.agent.Demand(length)
	}
	o.built.WriteText(text)
}

func (o *output) writeASCII(text string) { o.write(value.Latin1(text)) }

func (o *output) finish() Value {
	if o.overflow {
		return tooLong(o.agent)
	}
	return o.agent.NewString(o.built.Text())
}

// A list gathers the elements of an array whose length a script controls, within the heap's limit.
type list []Value

func (l *list) add(a *agent, v Value) {
	if len(*l) == cap(*l) && len(*l) > 1024 {
		a.Demand(24 * len(*l))
	}
	*l = append(*l, v)
}
