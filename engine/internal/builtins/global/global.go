// Package global is the value properties and plain functions of the global object (clause 19 and
// B.2.1). The vm defines eval, and package numbers parseInt and parseFloat, which Number shares.
package global

import (
	"math"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/value"
)

type (
	agent = ecmascript.Agent
	call  = ecmascript.Call
	// Value is a JavaScript value.
	Value = value.Value
)

// Install defines the chapter's properties in the agent's current realm.
func Install(a *agent) {
	global := a.Build(a.Global())
	global.Value("globalThis", a.Global())
	global.Constant("Infinity", value.Infinity)
	global.Constant("NaN", value.NaN)
	global.Constant("undefined", value.Undefined)
	global.Method("decodeURI", 1, converter(func(text value.Text) (value.Text, bool) { return decodeURI(text, uriReserved) }))
	global.Method("decodeURIComponent", 1, converter(func(text value.Text) (value.Text, bool) { return decodeURI(text, "") }))
	global.Method("encodeURI", 1, converter(func(text value.Text) (value.Text, bool) { return encodeURI(text, uriMarks+uriReserved) }))
	global.Method("encodeURIComponent", 1, converter(func(text value.Text) (value.Text, bool) { return encodeURI(text, uriMarks) }))
	global.Method("escape", 1, converter(escape))
	global.Method("unescape", 1, converter(unescape))
	global.Method("isFinite", 1, numberTest(func(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }))
	global.Method("isNaN", 1, numberTest(math.IsNaN))
}

func numberTest(test func(float64) bool) ecmascript.NativeFunc {
	return func(a *agent, c call) Value {
		x, err := a.ToNumber(c.Arg(0))
		if err.Thrown() {
			return err
		}
		return value.Bool(test(x))
	}
}

// converter makes a function from one string to another, which throws on a malformed one.
func converter(convert func(value.Text) (converted value.Text, ok bool)) ecmascript.NativeFunc {
	return func(a *agent, c call) Value {
		s := a.ToString(c.Arg(0))
		if s.Thrown() {
			return s
		}
		switch converted, ok := convert(a.Text(s)); {
		case !ok:
			return a.URIError("URI malformed")
		case converted.Len() > value.MaxStringLength:
			return a.RangeError("Invalid string length")
		default:
			return a.NewString(converted)
		}
	}
}
