package host

import (
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"gcprof/engine/internal/builtins/keyed"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// valueNatives show the library what JavaScript cannot see of a value.
func (h *Host) valueNatives() []native {
	a := h.agent
	return []native{
		{"kindOf", func(c call) Value { return a.Key(h.kindOf(c.Arg(0))) }},
		{"describe", func(c call) Value { return a.String(c.text(0)) }},
		{"namedKeys", h.namedKeys},
		{"promiseState", h.promiseState},
		{"proxyParts", h.proxyParts},
		{"remainingItems", func(c call) Value {
			items, isPairs := keyed.Preview(a, c.Arg(0))
			return h.object(field{"isPairs", value.Bool(isPairs)}, field{"items", a.ArrayOf(items...)})
		}},
		{"textWidth", func(c call) Value { return value.Int(textWidth(c.text(0))) }},
	}
}

// kindOf names what an object is by its internal slots, whatever its prototype says. A primitive is "".
func (h *Host) kindOf(v Value) string {
	a := h.agent
	switch tag := v.Tag(); {
	case !v.IsObject():
		return ""
	case tag == value.TagArray:
		return "Array"
	case tag == value.TagBuffer && a.Buffers[v.Index()].Shared:
		return "SharedArrayBuffer"
	case tag == value.TagBuffer:
		return "ArrayBuffer"
	case a.IsTypedArray(v):
		return "TypedArray"
	case tag == value.TagView:
		return "DataView"
	case tag == value.TagClosure:
		return h.closureKind(v)
	case tag != value.TagObject:
		return "Function"
	case a.ClassOf(v) == heap.ClassNamespace:
		return "Namespace"
	}
	return strings.ReplaceAll(a.ClassOf(v).String(), " ", "")
}

func (h *Host) closureKind(f Value) string {
	if h.agent.ClosureInfo(f).Class {
		return "Class"
	}
	if tag := h.agent.Peek(h.agent.Backing(f), heap.SymbolToStringTag); tag.IsString() {
		if kind := h.agent.GoString(tag); slices.Contains([]string{"AsyncFunction", "GeneratorFunction", "AsyncGeneratorFunction"}, kind) {
			return kind
		}
	}
	return "Function"
}

// namedKeys lists the own keys of an array or a typed array that are not indexes, without visiting its elements.
func (h *Host) namedKeys(c call) Value {
	a := h.agent
	var keys []Value
	if c.Arg(0).IsArray() {
		keys = append(keys, heap.KeyLength)
	}
	if backing := a.BackingOf(c.Arg(0)); backing != value.Undefined {
		named, _ := a.OrdinaryOwnKeys(backing)
		keys = append(keys, slices.DeleteFunc(named, Value.IsInt)...)
	}
	return a.ArrayOf(keys...)
}

func (h *Host) promiseState(c call) Value {
	state, result := h.agent.PromiseState(c.Arg(0))
	name := [...]string{ecmascript.Pending: "pending", ecmascript.Fulfilled: "fulfilled", ecmascript.Rejected: "rejected"}[state]
	if state == ecmascript.Pending {
		result = value.Undefined
	}
	return h.object(field{"state", h.agent.Key(name)}, field{"result", result})
}

func (h *Host) proxyParts(c call) Value {
	target, handler := h.agent.Internal(c.Arg(0), 0), h.agent.Internal(c.Arg(0), 1)
	if handler == value.Null {
		target = value.Null
	}
	return h.agent.ArrayOf(target, handler)
}

// widths does not follow the locale, as Node's do not.
var widths = runewidth.Condition{}

func textWidth(text string) int {
	width := 0
	for _, r := range text {
		width += widths.RuneWidth(r)
	}
	return width
}
