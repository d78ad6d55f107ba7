// Package json is the JSON object (clause 25.5), with access to source text and raw JSON.
// Values may nest as deeply as the agent lets Go recurse, which is some thousands of levels.
package json

import (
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

var (
	classRawJSON = heap.NewClass("RawJSON", 32)

	keyRawJSON = heap.StaticKey("rawJSON")
	keySource  = heap.StaticKey("source")
	keyToJSON  = heap.StaticKey("toJSON")
)

// Install defines JSON in the agent's current realm.
func Install(a *agent) {
	json := a.Build(a.NewPlainObject())
	a.Build(a.Global()).Value("JSON", json.Object)
	json.Method("parse", 2, parse)
	json.Method("stringify", 3, stringify)
	json.Method("rawJSON", 1, rawJSON)
	json.Method("isRawJSON", 1, func(a *agent, c call) Value { return value.Bool(a.ClassOf(c.Arg(0)) == classRawJSON) })
	json.Tag("JSON")
}

// Parse is JSON.parse with no reviver.
func Parse(a *agent, text value.Text) Value {
	p := parser{agent: a, text: text}
	return p.whole(nil)
}

func parse(a *agent, c call) Value {
	text, err := a.ToText(c.Arg(0))
	if err.Thrown() {
		return err
	}
	reviver := c.Arg(1)
	if !a.IsCallable(reviver) {
		return Parse(a, text)
	}
	var record parsed
	p := parser{agent: a, text: text}
	v := p.whole(&record)
	if v.Thrown() {
		return v
	}
	root := a.NewPlainObject()
	a.CreateDataProperty(root, value.EmptyString, v)
	return revive(a, root, value.EmptyString, reviver, &record)
}

// revive is InternalizeJSONProperty. The record, if there is one, tells what was parsed at this place.
func revive(a *agent, holder, key, reviver Value, record *parsed) Value {
	v := a.Get(holder, key)
	if v.Thrown() {
		return v
	}
	if record == nil || !a.SameValue(record.value, v) {
		record = new(parsed)
	}
	context := a.NewPlainObject()
	if v.IsObject() {
		if err := reviveMembers(a, v, reviver, record); err.Thrown() {
			return err
		}
	} else if record.source.Len() > 0 {
		a.CreateDataProperty(context, keySource, a.NewString(record.source))
	}
	return a.Call(reviver, holder, a.KeyToValue(key), v, context)
}

func reviveMembers(a *agent, o, reviver Value, record *parsed) Value {
	if err := a.EnterGo(); err.Thrown() {
		return err
	}
	defer a.LeaveGo()
	members, err := membersOf(a, o, nil)
	for i := 0; i < members.count && !err.Thrown(); i++ {
		a.Poll()
		key := members.key(a, i)
		switch revived := revive(a, o, key, reviver, record.members[key]); {
		case revived.Thrown():
			err = revived
		case revived.IsUndefined():
			err = a.Delete(o, key)
		default:
			err = a.CreateDataProperty(o, key, revived)
		}
	}
	return err
}

// members are the keys that JSON visits: an array's indexes, or an object's enumerable names.
type members struct {
	isArray bool
	count   int
	keys    []Value
}

// membersOf lists an object's members. Names that are given stand in for its own.
func membersOf(a *agent, o Value, names []Value) (m members, err Value) {
	switch err = a.IsArray(o); {
	case err.Thrown():
	case err == value.True:
		m.isArray = true
		m.count, err = a.LengthOfArrayLike(o)
	default:
		if m.keys = names; names == nil {
			m.keys, err = a.EnumerableOwnKeys(o)
		}
		m.count = len(m.keys)
	}
	return m, err
}

func (m members) key(a *agent, i int) Value {
	if m.isArray {
		return a.IndexKey(i)
	}
	return m.keys[i]
}

func rawJSON(a *agent, c call) Value {
	s := a.ToString(c.Arg(0))
	if s.Thrown() {
		return s
	}
	text := a.Text(s)
	v := Parse(a, text)
	if v.Thrown() {
		return v
	}
	if v.IsObject() || isSpace(int(text.At(0))) || isSpace(int(text.At(text.Len()-1))) {
		return a.SyntaxError("Invalid value for JSON.rawJSON")
	}
	raw := a.NewInstance(classRawJSON, value.Null)
	a.Put(raw, keyRawJSON, s, heap.Enumerable)
	a.PreventExtensions(raw)
	return raw
}
