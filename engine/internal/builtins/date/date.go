// Package date is Date (clause 21.4 and B.2.3).
package date

import (
	"math"
	"time"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

type (
	agent = ecmascript.Agent
	call  = ecmascript.Call
	// Value is a JavaScript value.
	Value = value.Value
)

// fieldNames are the fields as the names of their getters and setters spell them.
var fieldNames = [...]string{"FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"}

// Install defines Date in the agent's current realm. An instance's slot 0 is its time value.
func Install(a *agent) {
	local := zone{time.Local}
	date, proto := a.DefineClass("Date", 7, local.construct, ecmascript.DateConstructor, ecmascript.DatePrototype)
	date.Method("now", 0, func(a *agent, _ call) Value { return a.Number(now()) })
	date.Method("parse", 1, local.parseMethod)
	date.Method("UTC", 7, func(a *agent, c call) Value { return utc.fromArguments(a, c.Args) })

	proto.Method("toString", 0, local.formatMethod("toString", dateTimeString))
	proto.Method("toDateString", 0, local.formatMethod("toDateString", dateString))
	proto.Method("toTimeString", 0, local.formatMethod("toTimeString", timeString))
	proto.Method("toISOString", 0, toISOString)
	toUTCString := a.NewFunction("toUTCString", 0, utc.formatMethod("toUTCString", utcString))
	proto.Value("toUTCString", toUTCString)
	proto.Value("toGMTString", toUTCString)
	local.installFields(proto, "")
	utc.installFields(proto, "UTC")
	proto.Method("getTime", 0, getter(func(t float64) float64 { return t }))
	proto.Method("setTime", 1, setTime)
	proto.Method("getTimezoneOffset", 0, getter(func(t float64) float64 { return float64(-int(local.offset(t)) / msPerMinute) }))
	proto.Method("valueOf", 0, getter(func(t float64) float64 { return t }))
	proto.Method("getYear", 0, getter(func(t float64) float64 { return split(local.toLocal(t))[year] - 1900 }))
	proto.Method("setYear", 1, local.setter("setYear", year, 1, fullYear))
	proto.Method("toJSON", 1, toJSON)
	proto.Method("toLocaleString", 0, local.formatMethod("toLocaleString", localeString))
	proto.Method("toLocaleDateString", 0, local.formatMethod("toLocaleDateString", localeDateString))
	proto.Method("toLocaleTimeString", 0, local.formatMethod("toLocaleTimeString", localeTimeString))
	a.Put(proto.Object, heap.SymbolToPrimitive, a.NewFunction("[Symbol.toPrimitive]", 1, toPrimitive), heap.Configurable)
}

func (z zone) installFields(proto ecmascript.Builder, infix string) {
	for i, name := range fieldNames {
		// A setter also takes the smaller fields, as far as the end of the date or of the time.
		first, last := field(i), milliseconds
		if first <= day {
			last = day
		}
		count := int(last-first) + 1
		proto.Method("get"+infix+name, 0, getter(func(t float64) float64 { return split(z.toLocal(t))[first] }))
		proto.Method("set"+infix+name, count, z.setter("set"+infix+name, first, count, math.Trunc))
	}
	proto.Method("get"+infix+"Day", 0, getter(func(t float64) float64 { return float64(civil(z.toLocal(t)).Weekday()) }))
}

func now() float64 { return float64(time.Now().UnixMilli()) }

func (z zone) construct(a *agent, c call) Value {
	var t Value
	switch {
	case c.NewTarget.IsUndefined():
		return a.String(dateTimeString(z, now()))
	case len(c.Args) == 0:
		t = a.Number(now())
	case len(c.Args) == 1:
		t = z.fromValue(a, c.Args[0])
	default:
		t = z.fromArguments(a, c.Args)
	}
	if t.Thrown() {
		return t
	}
	proto := a.PrototypeFromConstructor(c.NewTarget, ecmascript.DatePrototype)
	if proto.Thrown() {
		return proto
	}
	return a.NewInstance(heap.ClassDate, proto, t)
}

func (z zone) fromValue(a *agent, v Value) Value {
	if a.ClassOf(v) == heap.ClassDate {
		return a.Internal(v, 0)
	}
	if v = a.ToPrimitive(v, ecmascript.HintDefault); v.Thrown() {
		return v
	}
	if v.IsString() {
		return a.Number(parse(a.GoString(v), z))
	}
	return clipValue(a, v)
}

func clipValue(a *agent, v Value) Value {
	t, err := a.ToNumber(v)
	if err.Thrown() {
		return err
	}
	return a.Number(clip(t))
}

// readNumbers converts arguments, in order, for as many as there is room.
func readNumbers(a *agent, into []float64, args []Value) (count int, err Value) {
	into[0] = math.NaN()
	count = min(len(into), len(args))
	for i := 0; i < count && !err.Thrown(); i++ {
		into[i], err = a.ToNumber(args[i])
	}
	return max(count, 1), err
}

func (z zone) fromArguments(a *agent, args []Value) Value {
	f := fields{day: 1}
	if _, err := readNumbers(a, f[:], args); err.Thrown() {
		return err
	}
	f[year] = fullYear(f[year])
	return a.Number(z.fromLocal(f.join()))
}

func (z zone) parseMethod(a *agent, c call) Value {
	text, err := a.ToGoString(c.Arg(0))
	if err.Thrown() {
		return err
	}
	return a.Number(parse(text, z))
}

func thisTime(a *agent, c call, method string) (float64, Value) {
	if a.ClassOf(c.This) != heap.ClassDate {
		return 0, a.TypeError("Method Date.prototype.%s called on incompatible receiver %s", method, a.Describe(c.This))
	}
	return a.Float(a.Internal(c.This, 0)), value.Undefined
}

func getter(read func(t float64) float64) ecmascript.NativeFunc {
	return func(a *agent, c call) Value {
		if a.ClassOf(c.This) != heap.ClassDate {
			return a.TypeError("this is not a Date object.")
		}
		t := a.Float(a.Internal(c.This, 0))
		if t != t {
			return value.NaN
		}
		return a.Number(read(t))
	}
}

// setter makes a method that sets up to count fields. Its first argument goes through adjust.
func (z zone) setter(name string, first field, count int, adjust func(float64) float64) ecmascript.NativeFunc {
	return func(a *agent, c call) Value {
		t, err := thisTime(a, c, name)
		if err.Thrown() {
			return err
		}
		var given fields
		read, err := readNumbers(a, given[:count], c.Args)
		switch {
		case err.Thrown():
			return err
		case t == t:
			t = z.toLocal(t)
		case first == year:
			t = 0
		default:
			return value.NaN
		}
		given[0] = adjust(given[0])
		f := split(t)
		copy(f[first:], given[:read])
		result := a.Number(z.fromLocal(f.join()))
		a.SetInternal(c.This, 0, result)
		return result
	}
}

func setTime(a *agent, c call) Value {
	if _, err := thisTime(a, c, "setTime"); err.Thrown() {
		return err
	}
	t := clipValue(a, c.Arg(0))
	if !t.Thrown() {
		a.SetInternal(c.This, 0, t)
	}
	return t
}

func (z zone) formatMethod(name string, format formatter) ecmascript.NativeFunc {
	return func(a *agent, c call) Value {
		switch t, err := thisTime(a, c, name); {
		case err.Thrown():
			return err
		case t != t:
			return a.String("Invalid Date")
		default:
			return a.String(format(z, t))
		}
	}
}

func toISOString(a *agent, c call) Value {
	switch t, err := thisTime(a, c, "toISOString"); {
	case err.Thrown():
		return err
	case t != t:
		return a.RangeError("Invalid time value")
	default:
		return a.String(isoString(t))
	}
}

var keyToISOString = heap.StaticKey("toISOString")

func toJSON(a *agent, c call) Value {
	o := a.ToObject(c.This)
	if o.Thrown() {
		return o
	}
	t := a.ToPrimitive(o, ecmascript.HintNumber)
	if t.Thrown() {
		return t
	}
	if t.IsNumber() && !(math.Abs(a.Float(t)) <= math.MaxFloat64) {
		return value.Null
	}
	return a.Invoke(o, keyToISOString)
}

func toPrimitive(a *agent, c call) Value {
	if !c.This.IsObject() {
		return a.TypeError("Method Date.prototype [ @@toPrimitive ] called on incompatible receiver %s", a.Describe(c.This))
	}
	if hint := c.Arg(0); hint.IsString() {
		switch a.GoString(hint) {
		case "string", "default":
			return a.OrdinaryToPrimitive(c.This, ecmascript.HintString)
		case "number":
			return a.OrdinaryToPrimitive(c.This, ecmascript.HintNumber)
		}
	}
	return a.TypeError("Invalid hint: %s", a.Describe(c.Arg(0)))
}
