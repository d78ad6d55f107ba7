// Package support holds the argument checks and the operations that several
// chapters of built-ins share. Its messages are V8's.
package support

import (
	"iter"
	"math"
	"slices"
	"strings"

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

// RequireCallable returns a thrown TypeError unless v is a function.
func RequireCallable(a *Agent, v Value) Value {
	if !a.IsCallable(v) {
		return a.TypeError("%s is not a function", a.DescribeTyped(v))
	}
	return value.Undefined
}

// NotAMethod returns the TypeError for a property of o that should have been a function.
func NotAMethod(a *Agent, o, key, found Value) Value {
	return a.TypeError("'%s' returned for property '%s' of object '%s' is not a function", a.Describe(found), a.Describe(key), a.Describe(o))
}

// IncompatibleReceiver returns the TypeError of a method called on the wrong kind of object.
func IncompatibleReceiver(a *Agent, method string, this Value) Value {
	return a.TypeError("Method %s called on incompatible receiver %s", method, a.Describe(this))
}

// RequireClass returns a thrown TypeError unless this has the internal slots of class.
func RequireClass(a *Agent, this Value, class heap.Class, method string) Value {
	if a.ClassOf(this) != class {
		return IncompatibleReceiver(a, method, this)
	}
	return value.Undefined
}

// RequireNew returns a thrown TypeError if a constructor was called as a function.
func RequireNew(a *Agent, c Call, constructor string) Value {
	if c.NewTarget.IsUndefined() {
		return a.TypeError("Constructor %s requires 'new'", constructor)
	}
	return value.Undefined
}

// InstancePrototype returns the prototype of the object that a constructor is
// about to make, after checking that it was called with new.
func InstancePrototype(a *Agent, c Call, constructor string, fallback ecmascript.Intrinsic) Value {
	if err := RequireNew(a, c, constructor); err.Thrown() {
		return err
	}
	return a.PrototypeFromConstructor(c.NewTarget, fallback)
}

// ForEachEntry calls visit with the key and value of each [key, value] that iterable yields.
func ForEachEntry(a *Agent, iterable Value, visit func(key, item Value) Value) Value {
	return a.Iterate(iterable, func(entry Value) Value {
		if !entry.IsObject() {
			return a.TypeError("Iterator value %s is not an entry object", a.Describe(entry))
		}
		key := a.GetIndex(entry, 0)
		if key.Thrown() {
			return key
		}
		item := a.GetIndex(entry, 1)
		if item.Thrown() {
			return item
		}
		return visit(key, item)
	})
}

// ForEachEnumerable calls visit with the key and value of each enumerable own
// property of o, those named by symbols too if symbols is set.
func ForEachEnumerable(a *Agent, o Value, symbols bool, visit func(key, item Value) Value) Value {
	keys, err := a.OwnKeys(o)
	if err.Thrown() {
		return err
	}
	for _, key := range keys {
		if key.IsSymbol() && !symbols {
			continue
		}
		descriptor, found, err := a.GetOwnProperty(o, key)
		if err.Thrown() {
			return err
		}
		if !found || !descriptor.Enumerable() {
			continue
		}
		item := descriptor.Value
		if descriptor.IsAccessor() || a.ClassOf(o) == heap.ClassProxy {
			if item = a.Get(o, key); item.Thrown() {
				return item
			}
		}
		if err := visit(key, item); err.Thrown() {
			return err
		}
	}
	return value.Undefined
}

// KeysToArray returns an array of property keys, as strings and symbols. It overwrites keys.
func KeysToArray(a *Agent, keys []Value) Value {
	for i, key := range keys {
		keys[i] = a.KeyToValue(key)
	}
	return a.ArrayOf(keys...)
}

// GroupBy is the loop of Object.groupBy and Map.groupBy: it calls add with each
// item and what the callback returns for it.
func GroupBy(a *Agent, c Call, method string, add func(key, item Value) Value) Value {
	items, callback := c.Arg(0), c.Arg(1)
	if err := a.RequireObjectCoercible(items, method); err.Thrown() {
		return err
	}
	if !a.IsCallable(callback) {
		return a.TypeError("%s is not a function", a.Describe(callback))
	}
	index := 0
	return a.Iterate(items, func(item Value) Value {
		key := a.Call(callback, value.Undefined, item, value.Int(index))
		if key.Thrown() {
			return key
		}
		index++
		return add(key, item)
	})
}

// CanBeHeldWeakly reports whether v has an identity that no script can forge.
func CanBeHeldWeakly(a *Agent, v Value) bool {
	return v.IsObject() || v.IsSymbol() && !a.IsRegisteredSymbol(v)
}

// Prototype makes the intrinsic prototype id, which inherits from parent and has no constructor.
func Prototype(a *Agent, id, parent ecmascript.Intrinsic) ecmascript.Builder {
	proto := a.Intrinsic(id)
	a.SetPrototypeOf(proto, a.Intrinsic(parent))
	return a.Build(proto)
}

// Alias gives a built-in method of o a second key.
func Alias(a *Agent, o, alias Value, name string) {
	a.Put(o, alias, a.Get(o, a.Key(name)), heap.Hidden)
}

// ReturnThis is the body of the Symbol.iterator method of iterators.
func ReturnThis(_ *Agent, c Call) Value {
	return c.This
}

// RequirePrototype returns a thrown TypeError unless v is an object or null.
func RequirePrototype(a *Agent, v Value) Value {
	if !v.IsObject() && v != value.Null {
		return a.TypeError("Object prototype may only be an Object or null: %s", a.Describe(v))
	}
	return value.Undefined
}

// DescriptorObject returns an own property's descriptor as an object, or Undefined.
func DescriptorObject(a *Agent, o, key Value) Value {
	descriptor, found, err := a.GetOwnProperty(o, key)
	if err.Thrown() || !found {
		return err
	}
	return a.FromPropertyDescriptor(descriptor)
}

// Concat joins strings, or throws if the result would be too long.
func Concat(a *Agent, first Value, rest ...Value) Value {
	for _, s := range rest {
		if first = a.Concat(first, s); first.Thrown() {
			break
		}
	}
	return first
}

// Apply calls f with the elements of an array-like object. It must be the
// caller's last step, since the collector is free to move things meanwhile.
func Apply(a *Agent, f, this, arguments Value) Value {
	if !a.IsCallable(f) {
		kind := "a " + a.GoString(a.TypeOf(f))
		switch {
		case f.IsNullish():
			kind = a.Describe(f)
		case f.IsObject():
			kind = "an object"
		}
		return a.TypeError("Function.prototype.apply was called on %s, which is %s and not a function", a.Describe(f), kind)
	}
	args, err := a.ListFromArrayLike(arguments)
	if err.Thrown() {
		return err
	}
	return a.CallMoving(f, this, args...)
}

// Option returns a property of an options object, which may be undefined.
func Option(a *Agent, options Value, name string) Value {
	switch {
	case options.IsUndefined():
		return value.Undefined
	case !options.IsObject():
		return a.TypeError("Options must be an object or undefined: %s", a.Describe(options))
	}
	return a.Get(options, a.Key(name))
}

// Choose returns which of some strings v is. Undefined picks the first, and anything else throws.
func Choose(a *Agent, v Value, choices ...string) (string, Value) {
	switch {
	case v.Thrown():
		return "", v
	case v.IsUndefined():
		return choices[0], value.Undefined
	case v.IsString() && slices.Contains(choices, a.GoString(v)):
		return a.GoString(v), value.Undefined
	}
	return "", a.TypeError("Invalid option %s: expected one of %s", a.Describe(v), strings.Join(choices, ", "))
}

// Append adds text to a string under construction, or throws if that would be too long.
func Append(a *Agent, b *value.Builder, text value.Text) Value {
	if b.Len()+text.Len() > value.MaxStringLength {
		return a.RangeError("Invalid string length")
	}
	if length := b.Len() + text.Len(); length>>16 > b.Len()>>16 {
		a.Demand(length)
	}
	b.WriteText(text)
	return value.Undefined
}

// Separator converts the argument of a join method.
func Separator(a *Agent, v Value) (value.Text, Value) {
	if v.IsUndefined() {
		return value.Latin1(","), value.Undefined
	}
	return a.ToText(v)
}

// AppendItem adds one item of a join to b: nothing if it is null or undefined.
func AppendItem(a *Agent, b *value.Builder, item Value) Value {
	if item.IsNullish() || item.Thrown() {
		return item
	}
	text, err := a.ToText(item)
	if err.Thrown() {
		return err
	}
	return Append(a, b, text)
}

// ToElement converts v to the number or the BigInt that an element of type t is made from.
func ToElement(a *Agent, t heap.ElementType, v Value) Value {
	switch {
	case t.IsBigInt():
		return a.ToBigInt(v)
	case v.IsNumber():
		return v
	}
	n, err := a.ToNumber(v)
	if err.Thrown() {
		return err
	}
	return a.TempNumber(n)
}

// Bounds converts a start and an end, which count from the end when negative.
func Bounds(a *Agent, start, end Value, length int) (from, to int, err Value) {
	if from, err = a.RelativeIndex(start, length, 0); err.Thrown() {
		return 0, 0, err
	}
	to, err = a.RelativeIndex(end, length, length)
	return from, to, err
}

// IsIntegral reports whether v is a number that is finite and has no fraction.
func IsIntegral(a *Agent, v Value) bool {
	return v.IsNumber() && math.Mod(a.Float(v), 1) == 0
}

// Consume gives visit each item until it returns something other than Hole, and
// then closes the iterator and returns that. At the end it returns Hole.
// Unlike Iterate it keeps the iterator rooted, so visit may use CallMoving.
func Consume(a *Agent, it ecmascript.Iterator, visit func(item Value, index int) Value) Value {
	held := a.Hold(it.Object, it.Next)
	defer a.Drop(held)
	for index := 0; ; index++ {
		item := a.IteratorStep(&ecmascript.Iterator{Object: held[0], Next: held[1]})
		if item.Thrown() || item == value.Hole {
			return item
		}
		if outcome := visit(item, index); outcome != value.Hole {
			return a.IteratorClose(ecmascript.Iterator{Object: held[0]}, outcome)
		}
	}
}

// NewIterator returns an iterator with three slots: what it walks, a position,
// and what it yields. A profile leaves it out, since optimised V8 keeps such an
// iterator in registers unless it outlives its loop.
func NewIterator(a *Agent, class heap.Class, proto ecmascript.Intrinsic, source Value, yields int) Value {
	a.Silence++
	iterator := a.NewInstance(class, a.Intrinsic(proto), source, value.Zero, value.Int(yields))
	a.Silence--
	return iterator
}

// ListBytes is the size in V8 of a list of n elements.
func ListBytes(n int) int { return 16 + 8*n }

// CountList adds to a profile a list of n elements that V8 makes for its own use while it builds result.
func CountList(a *Agent, n int, result Value) { a.Count(heap.KindArray, ListBytes(n), result) }

// Entries yields the keys and values of a table, which may change meanwhile.
func Entries(a *Agent, table Value) iter.Seq2[Value, Value] {
	return func(yield func(key, item Value) bool) {
		for cursor := value.Zero; ; {
			key, item, next, ok := a.TableNext(table, cursor)
			if !ok || !yield(key, item) {
				return
			}
			cursor = next
		}
	}
}

// GetOwnPropertyDescriptor is [DescriptorObject] for one property, for which V8 makes an internal descriptor first.
func GetOwnPropertyDescriptor(a *ecmascript.Agent, o, key value.Value) value.Value {
	descriptor := DescriptorObject(a, o, key)
	if descriptor.IsObject() {
		a.Count(heap.KindObject, heap.DescriptorBytes, value.Undefined)
	}
	return descriptor
}
