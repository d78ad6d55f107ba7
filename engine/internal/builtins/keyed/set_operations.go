package keyed

import (
	"math"

	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// The methods of clause 24.2.4 that combine or compare two sets.

var (
	keySize = heap.StaticKey("size")
	keyHas  = heap.StaticKey("has")
	keyKeys = heap.StaticKey("keys")
)

// A setLike is the specification's Set Record: any object with size, has and keys.
type setLike struct {
	object, has, keys Value
	size              float64
}

func installSetOperations(proto ecmascript.Builder) {
	define := func(method string, operation func(a *Agent, table Value, other setLike) Value) {
		proto.Method(method, 1, func(a *Agent, c Call) Value {
			table := sets.tableOf(a, c.This, method)
			if table.Thrown() {
				return table
			}
			if !c.Arg(0).IsObject() {
				return a.TypeError("Set.prototype.%s argument must be an object", method)
			}
			other, err := readSetLike(a, c.Arg(0))
			if err.Thrown() {
				return err
			}
			return operation(a, table, other)
		})
	}
	define("union", union)
	define("intersection", intersection)
	define("difference", difference)
	define("symmetricDifference", symmetricDifference)
	define("isSubsetOf", isSubsetOf)
	define("isSupersetOf", isSupersetOf)
	define("isDisjointFrom", isDisjointFrom)
}

func readSetLike(a *Agent, o Value) (setLike, Value) {
	other := setLike{object: o}
	rawSize := a.Get(o, keySize)
	if rawSize.Thrown() {
		return other, rawSize
	}
	size, err := a.ToNumber(rawSize)
	if err.Thrown() {
		return other, err
	}
	if math.IsNaN(size) {
		return other, a.TypeError("The .size property is NaN")
	}
	if other.size = math.Trunc(size); other.size < 0 {
		return other, a.RangeError("'%s' is an invalid size", ecmascript.NumberToString(other.size))
	}
	method := func(key Value) Value {
		f := a.Get(o, key)
		if !f.Thrown() && !a.IsCallable(f) {
			return support.RequireCallable(a, key)
		}
		return f
	}
	if other.has = method(keyHas); other.has.Thrown() {
		return other, other.has
	}
	if other.keys = method(keyKeys); other.keys.Thrown() {
		return other, other.keys
	}
	return other, value.Undefined
}

// noSmallerThan reports whether it is cheaper to walk table than to walk s.
func (s setLike) noSmallerThan(a *Agent, table Value) bool {
	return float64(a.TableSize(table)) <= s.size
}

// ask calls visit with each key of table and whether s has it, until visit
// returns false. The result says whether it reached the end, or is thrown.
func (s setLike) ask(a *Agent, table Value, visit func(key Value, has bool) bool) Value {
	for key := range support.Entries(a, table) {
		has := a.Call(s.has, s.object, key)
		if has.Thrown() {
			return has
		}
		if !visit(key, a.ToBoolean(has)) {
			return value.False
		}
	}
	return value.True
}

// walk calls start once it has the keys of s, and then visit with each until
// visit returns false. The result says whether it reached the end, or is thrown.
func (s setLike) walk(a *Agent, start func(), visit func(key Value) bool) Value {
	keys, err := a.GetIteratorFromMethod(s.object, s.keys)
	if err.Thrown() {
		return err
	}
	if start != nil {
		start()
	}
	for {
		switch key := a.IteratorStep(&keys); {
		case key.Thrown():
			return key
		case key == value.Hole:
			return value.True
		case !visit(key):
			return a.IteratorClose(keys, value.False)
		}
	}
}

// A newSet is the result of an operation while it is being built.
type newSet struct {
	a             *Agent
	object, table Value
}

func makeSet(a *Agent) newSet {
	object, table := sets.create(a, a.Intrinsic(sets.prototype))
	return newSet{a, object, table}
}

func (s newSet) addAll(table Value) {
	for key := range support.Entries(s.a, table) {
		s.include(key, true)
	}
}

// include adds or removes key. It returns true, so that a visitor can end with it.
func (s newSet) include(key Value, included bool) bool {
	if included {
		s.a.TableSet(s.table, key, value.Undefined)
	} else {
		s.a.TableDelete(s.table, key)
	}
	return true
}

// unless returns the set, or outcome if that is thrown.
func (s newSet) unless(outcome Value) Value {
	if outcome.Thrown() {
		return outcome
	}
	return s.object
}

func union(a *Agent, table Value, other setLike) Value {
	result := makeSet(a)
	return result.unless(other.walk(a, func() { result.addAll(table) }, func(key Value) bool {
		return result.include(key, true)
	}))
}

func intersection(a *Agent, table Value, other setLike) Value {
	result := makeSet(a)
	keep := func(key Value, shared bool) bool { return !shared || result.include(key, true) }
	if other.noSmallerThan(a, table) {
		return result.unless(other.ask(a, table, keep))
	}
	return result.unless(other.walk(a, nil, func(key Value) bool { return keep(key, contains(a, table, key)) }))
}

func difference(a *Agent, table Value, other setLike) Value {
	result := makeSet(a)
	result.addAll(table)
	if other.noSmallerThan(a, table) {
		return result.unless(other.ask(a, result.table, func(key Value, has bool) bool { return result.include(key, !has) }))
	}
	return result.unless(other.walk(a, nil, func(key Value) bool { return result.include(key, false) }))
}

func symmetricDifference(a *Agent, table Value, other setLike) Value {
	result := makeSet(a)
	return result.unless(other.walk(a, func() { result.addAll(table) }, func(key Value) bool {
		return result.include(key, !contains(a, table, key))
	}))
}

func isSubsetOf(a *Agent, table Value, other setLike) Value {
	if !other.noSmallerThan(a, table) {
		return value.False
	}
	return other.ask(a, table, func(_ Value, has bool) bool { return has })
}

func isSupersetOf(a *Agent, table Value, other setLike) Value {
	if float64(a.TableSize(table)) < other.size {
		return value.False
	}
	return other.walk(a, nil, func(key Value) bool { return contains(a, table, key) })
}

func isDisjointFrom(a *Agent, table Value, other setLike) Value {
	if other.noSmallerThan(a, table) {
		return other.ask(a, table, func(_ Value, has bool) bool { return !has })
	}
	return other.walk(a, nil, func(key Value) bool { return !contains(a, table, key) })
}
