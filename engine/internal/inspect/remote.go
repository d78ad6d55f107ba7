package inspect

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// The limits of a value that is returned as JSON.
const (
	maxJSONDepth  = 1000
	maxJSONValues = 1 << 22
)

var errNotJSON = errors.New("the object could not be returned by value")

var subtypes = map[heap.Class]string{
	heap.ClassError: "error", heap.ClassPromise: "promise", heap.ClassDate: "date", heap.ClassRegExp: "regexp",
	heap.ClassMap: "map", heap.ClassSet: "set", heap.ClassWeakMap: "weakmap", heap.ClassWeakSet: "weakset",
	heap.ClassProxy: "proxy", heap.ClassGenerator: "generator",
}

// remoteObject describes v as a Runtime.RemoteObject.
func (s *Session) remoteObject(v value.Value, how resultParams) (object, error) {
	a := s.agent
	remote := object{"type": a.GoString(a.TypeOf(v))}
	switch {
	case v == value.Undefined:
	case v == value.Null:
		remote["subtype"], remote["value"] = "null", nil
	case v.IsBigInt():
		remote["unserializableValue"], remote["description"] = a.Describe(v)+"n", a.Describe(v)+"n"
	case v.IsNumber() && !isJSONNumber(a.Float(v)):
		text := a.Describe(v)
		if text == "0" {
			text = "-0"
		}
		remote["unserializableValue"], remote["description"] = text, text
	case how.ReturnByValue || !v.IsObject() && !v.IsSymbol():
		budget := maxJSONValues
		plain, err := s.toJSON(v, maxJSONDepth, &budget)
		if remote["value"] = plain; v.IsNumber() {
			remote["description"] = a.Describe(v)
		}
		return remote, err
	default:
		s.lastID++
		id := strconv.Itoa(s.lastID)
		s.objects[id] = remoteHandle{a.NewHandle(v), how.ObjectGroup}
		remote["objectId"], remote["description"] = id, a.Describe(v)
		if v.IsObject() {
			s.describeObject(remote, v)
		}
	}
	return remote, nil
}

func (s *Session) describeObject(remote object, o value.Value) {
	a := s.agent
	className := "Object"
	if name := a.Peek(a.Peek(o, heap.KeyConstructor), heap.KeyName); name.IsString() {
		className = a.GoString(name)
	}
	remote["className"] = className
	if subtype, ok := subtypes[a.ClassOf(o)]; ok {
		remote["subtype"] = subtype
	}
	switch stack := a.Stack(o); {
	case o.IsArray():
		remote["subtype"], remote["description"] = "array", fmt.Sprintf("%s(%d)", className, a.ArrayLength(o))
	case a.IsTypedArray(o):
		remote["subtype"], remote["description"] = "typedarray", fmt.Sprintf("%s(%d)", className, a.Views[o.Index()].Length)
	case a.ClassOf(o) == heap.ClassError:
		if stack.IsString() {
			remote["description"] = a.GoString(stack)
		}
	case !o.IsFunction():
		remote["description"] = className
	}
}

func isJSONNumber(f float64) bool {
	return !math.IsNaN(f) && !math.IsInf(f, 0) && (f != 0 || !math.Signbit(f))
}

// toJSON converts v as V8's inspector does, which unlike JSON.stringify calls no toJSON.
func (s *Session) toJSON(v value.Value, depth int, budget *int) (any, error) {
	a := s.agent
	*budget--
	switch {
	case depth == 0 || *budget < 0:
		return nil, errors.New("the object is too deep or too large to be returned by value")
	case v.IsNullish():
		return nil, nil
	case v.IsBool():
		return v == value.True, nil
	case v.IsString():
		return a.GoString(v), nil
	case v.IsNumber():
		if f := a.Float(v); isJSONNumber(f) || f == 0 {
			return f, nil
		}
		return nil, nil
	case !v.IsObject():
		return nil, errNotJSON
	case v.IsArray():
		list := []any{}
		for i := range a.ArrayLength(v) {
			item, err := s.toJSON(a.GetIndex(v, i), depth-1, budget)
			if err != nil {
				return nil, err
			}
			list = append(list, item)
		}
		return list, nil
	}
	keys, thrown := a.EnumerableOwnKeys(v)
	if thrown.Thrown() {
		return nil, errNotJSON
	}
	members := object{}
	for _, key := range keys {
		if member := a.Get(v, key); member != value.Undefined {
			var err error
			if members[a.Describe(key)], err = s.toJSON(member, depth-1, budget); err != nil {
				return nil, err
			}
		}
	}
	return members, nil
}
