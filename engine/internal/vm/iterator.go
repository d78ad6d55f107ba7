package vm

import (
	"strings"

	"slices"

	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// An iteration's state is two locals: the iterator and its next method. When nobody can
// tell, they are instead an array or typed array and a raw index. Once it is done they are undefined and raw.

// An iterationGuard knows where the properties are that make iteration over an array observable.
type iterationGuard struct {
	values, next Value // cells
	epoch        uint32
	intact       bool
}

func (m *Machine) arraysIteratePlainly() bool {
	guard := &m.iteration
	if guard.epoch != m.h.Epoch {
		if m.a.Realm != m.mainRealm.Realm {
			return false
		}
		iterators := m.a.Intrinsic(ecmascript.ArrayIteratorPrototype)
		values, next := m.watch(m.a.Intrinsic(ecmascript.ArrayPrototype), heap.SymbolIterator), m.watch(iterators, heap.KeyNext)
		closing := m.watch(iterators, heap.KeyReturn)
		*guard = iterationGuard{
			values: cellOf(values.Place.Block, values.Place.Slot), next: cellOf(next.Place.Block, next.Place.Slot),
			epoch: m.h.Epoch, intact: values.Exists && next.Exists && closing.Cacheable && !closing.Exists,
		}
		m.h.NoteCached(guard.values, guard.next)
	}
	return guard.intact && *cellAt(m.h, guard.values) == m.inline.arrayValues && *cellAt(m.h, guard.next) == m.inline.arrayNext
}

// watch looks up a property whose place must stay valid until the epoch changes, even if it is the object's own.
func (m *Machine) watch(object, key Value) ecmascript.Found {
	objectAt(m.h, m.a.Backing(object)).Flags |= heap.Watched
	return m.a.Lookup(object, key)
}

// iteratesByIndex reports whether iterating over v is the same as counting through its elements.
func (m *Machine) iteratesByIndex(v Value) bool {
	switch v.Tag() {
	case value.TagArray:
		return m.arraysIteratePlainly() &&
			(arrayAt(m.h, v).Backing == value.Undefined || m.peek(v, heap.SymbolIterator) == m.inline.arrayValues)
	case value.TagView:
		view := viewAt(m.h, v)
		return view.Type < heap.BigInt64 && !view.OutOfBounds && m.arraysIteratePlainly() &&
			m.peek(v, heap.SymbolIterator) == m.inline.viewValues
	}
	return false
}

func (m *Machine) getIterator(w *window, state uint16, iterable Value, in *bytecode.Instruction) Value {
	if in.A == bytecode.LoopIterator && m.iteratesByIndex(iterable) {
		w.v[state] = iterable
		w.putNumber(state+1, 0)
		return value.Undefined
	}
	iterator, next := m.openIterator(iterable, in.A == bytecode.AsyncIterator, in)
	if next.Thrown() {
		return next
	}
	m.put(w, state, iterator)
	m.put(w, state+1, next)
	return value.Undefined
}

// openIterator is GetIterator. The method that it returns may be thrown.
func (m *Machine) openIterator(iterable Value, async bool, in *bytecode.Instruction) (iterator, next Value) {
	key, method := heap.SymbolIterator, value.Undefined
	if async {
		key = heap.SymbolAsyncIterator
	}
	if !iterable.IsNullish() {
		method = m.get(iterable, key)
	}
	wraps := async && method.IsNullish() && !iterable.IsNullish()
	if wraps {
		key, method = heap.SymbolIterator, m.get(iterable, heap.SymbolIterator)
	}
	if method.Thrown() {
		return 0, method
	}
	if !m.a.IsCallable(method) {
		return 0, m.notIterable(iterable, async, in)
	}
	if iterator = m.a.Call(method, iterable); iterator.Thrown() {
		return 0, iterator
	}
	if !iterator.IsObject() {
		return 0, m.a.TypeError("Result of the %s method is not an object", m.a.GoString(m.a.SymbolDescription(key)))
	}
	if next = m.get(iterator, heap.KeyNext); wraps && !next.Thrown() {
		iterator = m.h.NewInstance(classAsyncFromSync, m.a.Intrinsic(asyncFromSyncPrototype), iterator, next)
		next = m.get(iterator, heap.KeyNext)
	}
	return iterator, next
}

func (m *Machine) notIterable(v Value, async bool, in *bytecode.Instruction) Value {
	text, quality := m.code().Names[in.C].String(), "iterable"
	if async {
		quality = "async iterable"
	}
	isArguments := in.Op == bytecode.AppendSpread && in.B == 1 && text != ""
	switch callee, isCall := strings.CutSuffix(text, "(...)"); {
	case isArguments && v.IsNullish():
		return m.a.TypeError("%s is not iterable (cannot read property %s)", text, m.a.Describe(v))
	case isArguments:
		return m.a.TypeError("Spread syntax requires ...iterable[Symbol.iterator] to be a function")
	case async && v.IsNullish():
		return m.a.TypeError("Cannot read properties of %s (reading 'Symbol(Symbol.asyncIterator)')", m.a.Describe(v))
	case async && isCall:
		return m.a.TypeError("%s is not a function or its return value is not %s", text, quality)
	case isCall:
		return m.a.TypeError("%s is not a function or its return value is not %s", callee, quality)
	case text != "":
		return m.a.TypeError("%s is not %s", text, quality)
	}
	return m.a.TypeError("%s is not iterable (cannot read property Symbol(Symbol.iterator))", m.a.DescribeTyped(v))
}

// step is the slow path of IteratorStep, IteratorValue and ForInStep.
func (m *Machine) step(ip *instruction, w *window) *instruction {
	op, state := bytecode.Op(ip.c), ip.b
	var item Value
	switch v, index := w.v[state], int(w.f[state+1]); {
	case op == bytecode.ForInStep:
		item = m.nextKey(w, state)
	case v.Tag() == value.TagView && w.v[state+1] == raw && index < viewAt(m.h, v).Length:
		w.f[state+1]++
		return w.yieldNumber(ip, viewAt(m.h, v).Load(index))
	case op == bytecode.IteratorStep && m.intrinsicKind(w.v[state+1]) == nextIntrinsic && m.isResumable(v):
		return m.enterCoroutine(v, value.Undefined, bytecode.ResumeNext, 0)
	default:
		item = m.advance(w, state, op == bytecode.IteratorValue && ip.y == 1)
	}
	return m.finishStep(ip, w, item)
}

// finishStep ends a step with its item, which is a hole if there are no more.
func (m *Machine) finishStep(ip *instruction, w *window, item Value) *instruction {
	switch {
	case item != value.Hole:
		return m.finish(ip, w, item)
	case bytecode.Op(ip.c) == bytecode.IteratorValue:
		return w.yield(ip, value.Undefined)
	}
	return ip.jump(ip.x)
}

// advance returns an iteration's next value, or a hole. After that or an exception there is nothing to close.
func (m *Machine) advance(w *window, state uint16, skipValue bool) Value {
	var item Value
	if w.v[state+1] == raw {
		item = m.elementAt(w.v[state], int(w.f[state+1]))
		w.f[state+1]++
	} else {
		item = m.callNext(w.v[state], w.v[state+1], skipValue)
	}
	if item == value.Hole || item.Thrown() {
		w.v[state] = value.Undefined
		w.putNumber(state+1, 0)
	}
	return item
}

func (m *Machine) elementAt(v Value, index int) Value {
	switch {
	case v.IsArray() && index < m.h.ArrayLength(v):
	case v.Tag() != value.TagView:
		return value.Hole
	case viewAt(m.h, v).OutOfBounds:
		return m.a.TypeError("Cannot perform Array Iterator.prototype.next on a detached or out-of-bounds ArrayBuffer")
	case index >= viewAt(m.h, v).Length:
		return value.Hole
	}
	return m.a.GetIndex(v, index)
}

// callNext may collect, since a generator can hold a whole simulation.
func (m *Machine) callNext(iterator, next Value, skipValue bool) Value {
	if next.Tag() == value.TagNative {
		if step := m.a.NativeOf(next).Step; step != nil {
			return step(m.a, iterator)
		}
	}
	result := m.checkIteratorResult(m.a.CallMoving(next, iterator))
	if result.Thrown() {
		return result
	}
	switch done := m.get(result, heap.KeyDone); {
	case done.Thrown():
		return done
	case m.a.ToBoolean(done):
		return value.Hole
	case skipValue:
		return value.Undefined
	}
	return m.resultValue(result)
}

// resultValue reads an iterator result's value, for which V8 needs no new box.
func (m *Machine) resultValue(result Value) Value {
	m.h.Silence++
	item := m.get(result, heap.KeyValue)
	m.h.Silence--
	return item
}

func (m *Machine) checkIteratorResult(result Value) Value {
	if result.Thrown() || result.IsObject() {
		return result
	}
	return m.a.TypeError("Iterator result %s is not an object", m.a.Describe(result))
}

func (m *Machine) iteratorRest(w *window, state uint16) Value {
	held := m.h.Hold(m.a.ArrayOf())
	defer m.h.Drop(held)
	for {
		item := m.advance(w, state, false)
		if item == value.Hole || item.Thrown() {
			return or(item, held[0])
		}
		m.appendElement(held[0], item, 0)
	}
}

func (m *Machine) closeIterator(iterator Value) Value {
	result := m.a.GetMethod(iterator, heap.KeyReturn)
	if result != value.Undefined && !result.Thrown() {
		result = m.checkIteratorResult(m.a.Call(result, iterator))
	}
	return result
}

// appendAll spreads an iterable onto the end of an array.
func (m *Machine) appendAll(array, iterable Value, in *bytecode.Instruction) Value {
	h := m.h
	if h.IsPlainArray(iterable) && m.iteratesByIndex(iterable) {
		at, count := h.ArrayLength(array), h.ArrayLength(iterable)
		h.Silence += int(in.B)
		if at == 0 {
			h.Reserve(array, count)
		}
		h.Silence -= int(in.B)
		for i := range count {
			// Only an argument needs its box.
			h.Silence += 1 - int(in.B)
			item := h.Element(iterable, i)
			h.Silence -= 1 - int(in.B)
			if item == value.Hole {
				item = value.Undefined
			}
			m.appendElement(array, item, in.B)
		}
		return value.Undefined
	}
	iterator, next := m.openIterator(iterable, false, in)
	if next.Thrown() {
		return next
	}
	if in.B == 0 && h.ArrayLength(array) == 0 {
		h.Reserve(array, m.a.RoomFor(ecmascript.Iterator{Object: iterator, Next: next}))
	}
	defer h.LowerFloor(h.RaiseFloor())
	for {
		item := m.callNext(iterator, next, false)
		if item == value.Hole || item.Thrown() {
			return item
		}
		m.appendElement(array, item, in.B)
	}
}

// delegate passes what resumed a yield* on to the inner iterator. It gives back its argument if there is no method for that.
func (m *Machine) delegate(w *window, state uint16, received Value, mode int) (result, called Value) {
	iterator, method := w.v[state], w.v[state+1]
	if mode != bytecode.ResumeNext {
		key := heap.KeyThrow
		if mode == bytecode.ResumeReturn {
			key = heap.KeyReturn
		}
		if method = m.a.GetMethod(iterator, key); method == value.Undefined || method.Thrown() {
			return received, or(method, value.False)
		}
	}
	result = m.a.CallMoving(method, iterator, received)
	return result, or(result, value.True)
}

// The state of a for-in is its object, and a block that holds these and then the keys.
const (
	forInCursor = iota
	forInEnd
	forInKeys
)

func (m *Machine) startForIn(w *window, state uint16, v Value) Value {
	var keys []Value
	if !v.IsNullish() {
		v = m.a.ToObject(v)
		var thrown Value
		if keys, thrown = m.enumerate(v); thrown.Thrown() {
			return thrown
		}
	}
	block := m.h.NewBlock(forInKeys + len(keys))
	cells := m.h.Slice(block, forInKeys+len(keys))
	cells[forInCursor], cells[forInEnd] = value.Int(forInKeys), value.Int(len(cells))
	copy(cells[forInKeys:], keys)
	w.v[state], w.v[state+1] = v, block
	return value.Undefined
}

// enumerate lists the enumerable string keys of an object and its prototypes, leaving out the hidden ones.
func (m *Machine) enumerate(object Value) (keys []Value, thrown Value) {
	var nearer []Value
	for ; object != value.Null; object = m.a.GetPrototypeOf(object) {
		if object.Thrown() {
			return nil, object
		}
		if len(nearer) > maxDepth {
			return nil, m.a.StackOverflow()
		}
		first := len(keys)
		if keys, thrown = m.appendEnumerable(keys, object); thrown.Thrown() {
			return nil, thrown
		}
		visible := slices.DeleteFunc(keys[first:], func(key Value) bool {
			return slices.ContainsFunc(nearer, func(o Value) bool { return m.a.HasOwnProperty(o, key) == value.True })
		})
		keys, nearer = keys[:first+len(visible)], append(nearer, object)
	}
	return keys, value.Undefined
}

func (m *Machine) appendEnumerable(keys []Value, object Value) ([]Value, Value) {
	if object.Tag() == value.TagObject && objectAt(m.h, object).Shape != heap.DictionaryShape {
		for _, p := range m.h.Shapes[objectAt(m.h, object).Shape].Properties {
			if p.Flags&heap.Enumerable != 0 && !p.Key.IsSymbol() {
				keys = append(keys, p.Key)
			}
		}
		return keys, value.Undefined
	}
	own, thrown := m.a.OwnKeys(object)
	for _, key := range own {
		if key.IsSymbol() {
			continue
		}
		d, exists, thrown := m.a.GetOwnProperty(object, key)
		if thrown.Thrown() {
			return nil, thrown
		}
		if exists && d.Flags&heap.Enumerable != 0 {
			keys = append(keys, key)
		}
	}
	return keys, thrown
}

// nextKey returns the next key that has not been deleted meanwhile, or a hole.
func (m *Machine) nextKey(w *window, state uint16) Value {
	object, block := w.v[state], w.v[state+1]
	for at := m.h.Cell(block, forInCursor).Int(); at < m.h.Cell(block, forInEnd).Int(); at++ {
		key, has := m.h.Cell(block, at), value.True
		if m.h.ClassOf(object) != heap.ClassProxy {
			has = m.a.HasProperty(object, key)
		}
		if has != value.False {
			m.h.SetCell(block, forInCursor, value.Int(at+1))
			return or(has, m.a.KeyToValue(key))
		}
	}
	return value.Hole
}
