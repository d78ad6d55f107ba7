package keyed

import (
	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Clauses 24.1.5 and 24.2.6: Map and Set iterators.

// iteratorBytes is the size of V8's JSMapIterator and JSSetIterator.
const iteratorBytes = 40

// The classes of the two kinds of iterator.
var (
	ClassMapIterator = heap.NewClass("Map Iterator", iteratorBytes)
	ClassSetIterator = heap.NewClass("Set Iterator", iteratorBytes)
)

var (
	mapIteratorPrototype = ecmascript.NewIntrinsic()
	setIteratorPrototype = ecmascript.NewIntrinsic()
)

// The internal slots of an iterator.
const (
	iteratorTable = iota // Undefined once the iterator is done
	iteratorCursor
	iteratorYields
)

// What an iterator yields.
const (
	yieldKeys = iota
	yieldValues
	yieldEntries
)

func (k *collection) installIterators(a *Agent, proto ecmascript.Builder) {
	class, id := ClassSetIterator, setIteratorPrototype
	if k.pairs {
		class, id = ClassMapIterator, mapIteratorPrototype
	}
	iteratorProto := support.Prototype(a, id, ecmascript.IteratorPrototype)
	iteratorProto.InlinedNext(func(a *Agent, iterator Value) Value {
		if a.ClassOf(iterator) != class {
			return support.IncompatibleReceiver(a, k.name+" Iterator.prototype.next", iterator)
		}
		table := a.Internal(iterator, iteratorTable)
		item, cursor := read(a, iterator, table, a.Internal(iterator, iteratorCursor))
		if item == value.Hole {
			a.SetInternal(iterator, iteratorTable, value.Undefined)
		}
		a.SetInternal(iterator, iteratorCursor, cursor)
		return item
	}, listRoom)
	iteratorProto.Tag(k.name + " Iterator")

	define := func(method string, yields int) {
		proto.Method(method, 0, func(a *Agent, c Call) Value {
			table := k.tableOf(a, c.This, method)
			if table.Thrown() {
				return table
			}
			return support.NewIterator(a, class, id, table, yields)
		})
	}
	define("entries", yieldEntries)
	if k.pairs {
		define("keys", yieldKeys)
		define("values", yieldValues)
		support.Alias(a, proto.Object, heap.SymbolIterator, "entries")
	} else {
		define("values", yieldKeys)
		support.Alias(a, proto.Object, a.Key("keys"), "values")
		support.Alias(a, proto.Object, heap.SymbolIterator, "values")
	}
}

// read returns what an iterator yields at cursor, or Hole at the end, and the next cursor.
func read(a *Agent, iterator, table, cursor Value) (item, next Value) {
	if table.IsUndefined() {
		return value.Hole, cursor
	}
	key, item, next, ok := a.TableNext(table, cursor)
	if !ok {
		return value.Hole, cursor
	}
	switch a.Internal(iterator, iteratorYields).Int() {
	case yieldKeys:
		return key, next
	case yieldValues:
		return item, next
	}
	if a.ClassOf(iterator) == ClassSetIterator {
		item = key
	}
	return a.ArrayOf(key, item), next
}

// Preview returns what a Map or Set iterator has yet to yield, without
// advancing it, and whether those items are [key, value] entries.
func Preview(a *Agent, iterator Value) (items []Value, entries bool) {
	table, cursor := a.Internal(iterator, iteratorTable), a.Internal(iterator, iteratorCursor)
	for {
		var item Value
		if item, cursor = read(a, iterator, table, cursor); item == value.Hole {
			return items, a.Internal(iterator, iteratorYields).Int() == yieldEntries
		}
		items = append(items, item)
	}
}

// listRoom knows that V8 copies the keys or the values of a whole collection at once.
func listRoom(a *Agent, iterator Value) int {
	if class := a.ClassOf(iterator); class != ClassMapIterator && class != ClassSetIterator {
		return 0
	}
	if a.Internal(iterator, iteratorCursor) != value.Zero || a.Internal(iterator, iteratorTable).IsUndefined() ||
		a.Internal(iterator, iteratorYields).Int() == yieldEntries {
		return 0
	}
	return a.TableSize(a.Internal(iterator, iteratorTable))
}
