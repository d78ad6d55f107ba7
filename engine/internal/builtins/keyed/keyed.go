// Package keyed implements clause 24 of the specification: Map, Set, WeakMap
// and WeakSet. Each keeps a hash table of the heap in its one internal slot.
package keyed

import (
	"gcprof/engine/internal/builtins/internal/support"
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

// A collection describes one of the four classes.
type collection struct {
	name                   string
	class                  heap.Class
	table                  heap.TableKind
	constructor, prototype ecmascript.Intrinsic
	// pairs says that each key has a value.
	pairs bool
}

var (
	maps     = &collection{"Map", heap.ClassMap, heap.MapTable, ecmascript.MapConstructor, ecmascript.MapPrototype, true}
	sets     = &collection{"Set", heap.ClassSet, heap.SetTable, ecmascript.SetConstructor, ecmascript.SetPrototype, false}
	weakMaps = &collection{"WeakMap", heap.ClassWeakMap, heap.WeakTable, ecmascript.NewIntrinsic(), ecmascript.NewIntrinsic(), true}
	weakSets = &collection{"WeakSet", heap.ClassWeakSet, heap.WeakTable, ecmascript.NewIntrinsic(), ecmascript.NewIntrinsic(), false}

	// originalAdd is Set.prototype.add as it was before any script ran.
	originalAdd = ecmascript.NewIntrinsic()

	keyAdd = heap.StaticKey("add")
	keySet = heap.StaticKey("set")
)

// Install defines the chapter's objects in the current realm.
func Install(a *Agent) {
	for _, k := range []*collection{maps, sets, weakMaps, weakSets} {
		k.install(a)
	}
}

func (k *collection) install(a *Agent) {
	constructor, proto := a.DefineClass(k.name, 0, k.construct, k.constructor, k.prototype)
	if k.pairs {
		proto.Method("get", 1, k.get)
		proto.Method("set", 2, k.set)
		proto.Method("getOrInsert", 2, k.getOrInsert)
		proto.Method("getOrInsertComputed", 2, k.getOrInsertComputed)
	} else {
		proto.Method("add", 1, k.add)
	}
	proto.Method("has", 1, k.has)
	proto.Method("delete", 1, k.delete)
	if k.table != heap.WeakTable {
		constructor.Species()
		proto.Method("clear", 0, k.clear)
		proto.Method("forEach", 1, k.forEach)
		proto.Getter("size", k.size)
		k.installIterators(a, proto)
	}
	switch k {
	case maps:
		constructor.Method("groupBy", 2, mapGroupBy)
	case sets:
		installSetOperations(proto)
		a.SetIntrinsic(originalAdd, a.Get(proto.Object, keyAdd))
	}
	proto.Tag(k.name)
}

// create returns an empty collection and its table.
func (k *collection) create(a *Agent, proto Value) (o, table Value) {
	table = a.NewTable(k.table)
	return a.NewInstance(k.class, proto, table), table
}

func (k *collection) construct(a *Agent, c Call) Value {
	proto := support.InstancePrototype(a, c, k.name, k.prototype)
	if proto.Thrown() {
		return proto
	}
	o, table := k.create(a, proto)
	if c.Arg(0).IsNullish() {
		return o
	}
	adderKey := keyAdd
	if k.pairs {
		adderKey = keySet
	}
	adder := a.Get(o, adderKey)
	if adder.Thrown() {
		return adder
	}
	if !a.IsCallable(adder) {
		return support.NotAMethod(a, o, adderKey, adder)
	}
	var err Value
	switch {
	case k.pairs:
		err = support.ForEachEntry(a, c.Arg(0), func(key, item Value) Value { return a.Call(adder, o, key, item) })
	case k == sets && adder == a.Intrinsic(originalAdd):
		err = a.Iterate(c.Arg(0), func(item Value) Value {
			a.TableSet(table, item, value.Undefined)
			return value.Undefined
		})
	default:
		err = a.Iterate(c.Arg(0), func(item Value) Value { return a.Call(adder, o, item) })
	}
	if err.Thrown() {
		return err
	}
	return o
}

// tableOf returns the table of a method's receiver, or a thrown TypeError.
func (k *collection) tableOf(a *Agent, this Value, method string) Value {
	if a.ClassOf(this) != k.class {
		return support.IncompatibleReceiver(a, k.name+".prototype."+method, this)
	}
	return a.Internal(this, 0)
}

// admit returns key as the table stores it, or a thrown TypeError if it cannot be a key.
func (k *collection) admit(a *Agent, key Value) Value {
	switch {
	case k.table != heap.WeakTable || support.CanBeHeldWeakly(a, key):
		return canonical(a, key)
	case k.pairs:
		return a.TypeError("Invalid value used as weak map key")
	}
	return a.TypeError("Invalid value used in weak set")
}

// canonical turns -0 into 0, as every collection does with its keys.
func canonical(a *Agent, key Value) Value {
	if key.Tag() == value.TagNumber && a.Float(key) == 0 {
		return value.Zero
	}
	return key
}

func (k *collection) get(a *Agent, c Call) Value {
	table := k.tableOf(a, c.This, "get")
	if table.Thrown() {
		return table
	}
	if item := a.TableGet(table, c.Arg(0)); item != value.Hole {
		return item
	}
	return value.Undefined
}

func (k *collection) set(a *Agent, c Call) Value {
	return k.insert(a, c, "set", c.Arg(1))
}

func (k *collection) add(a *Agent, c Call) Value {
	return k.insert(a, c, "add", value.Undefined)
}

func (k *collection) insert(a *Agent, c Call, method string, item Value) Value {
	table := k.tableOf(a, c.This, method)
	if table.Thrown() {
		return table
	}
	key := k.admit(a, c.Arg(0))
	if key.Thrown() {
		return key
	}
	a.TableSet(table, key, item)
	return c.This
}

func (k *collection) getOrInsert(a *Agent, c Call) Value {
	return k.upsert(a, c, "getOrInsert", false)
}

func (k *collection) getOrInsertComputed(a *Agent, c Call) Value {
	return k.upsert(a, c, "getOrInsertComputed", true)
}

func (k *collection) upsert(a *Agent, c Call, method string, computed bool) Value {
	table := k.tableOf(a, c.This, method)
	if table.Thrown() {
		return table
	}
	key, item := k.admit(a, c.Arg(0)), c.Arg(1)
	if key.Thrown() {
		return key
	}
	if computed && !a.IsCallable(item) {
		return support.RequireCallable(a, item)
	}
	if present := a.TableGet(table, key); present != value.Hole {
		return present
	}
	if computed {
		if item = a.Call(item, value.Undefined, key); item.Thrown() {
			return item
		}
	}
	a.TableSet(table, key, item)
	return item
}

func (k *collection) has(a *Agent, c Call) Value {
	table := k.tableOf(a, c.This, "has")
	if table.Thrown() {
		return table
	}
	return value.Bool(contains(a, table, c.Arg(0)))
}

func contains(a *Agent, table, key Value) bool {
	return a.TableGet(table, key) != value.Hole
}

func (k *collection) delete(a *Agent, c Call) Value {
	table := k.tableOf(a, c.This, "delete")
	if table.Thrown() {
		return table
	}
	return value.Bool(a.TableDelete(table, c.Arg(0)))
}

func (k *collection) clear(a *Agent, c Call) Value {
	table := k.tableOf(a, c.This, "clear")
	if table.Thrown() {
		return table
	}
	a.TableClear(table)
	return value.Undefined
}

func (k *collection) size(a *Agent, c Call) Value {
	if a.ClassOf(c.This) != k.class {
		return support.IncompatibleReceiver(a, "get "+k.name+".prototype.size", c.This)
	}
	return value.Int(a.TableSize(a.Internal(c.This, 0)))
}

// forEach lets the collector move things, since its callback may be a whole simulation.
func (k *collection) forEach(a *Agent, c Call) Value {
	if table := k.tableOf(a, c.This, "forEach"); table.Thrown() {
		return table
	}
	if err := support.RequireCallable(a, c.Arg(0)); err.Thrown() {
		return err
	}
	const o, callback, this = 0, 1, 2
	held := a.Hold(c.This, c.Arg(0), c.Arg(1))
	defer a.Drop(held)
	for cursor := value.Zero; ; {
		key, item, next, ok := a.TableNext(a.Internal(held[o], 0), cursor)
		if !ok {
			return value.Undefined
		}
		if !k.pairs {
			item = key
		}
		if result := a.CallMoving(held[callback], held[this], item, key, held[o]); result.Thrown() {
			return result
		}
		cursor = next
	}
}

func mapGroupBy(a *Agent, c Call) Value {
	groups, table := maps.create(a, a.Intrinsic(maps.prototype))
	err := support.GroupBy(a, c, "Map.groupBy", func(key, item Value) Value {
		if group := a.TableGet(table, key); group != value.Hole {
			a.Push(group, item)
		} else {
			a.TableSet(table, key, a.ArrayOf(item))
		}
		return value.Undefined
	})
	if err.Thrown() {
		return err
	}
	return groups
}
