package vm

import (
	"math"
	"unsafe"

	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// squareLimit bounds the square of a number that converts to int64 exactly. NaN fails the test too.
const squareLimit = 8e37

// run executes from ip until the top frame, which Go entered, returns or throws.
//
// It is one function, with gotos to shared tails, so that ip and w stay in
// registers. Nothing here calls out but the slow path, which redoes the whole
// instruction: so a fast path changes nothing before it is sure to succeed.
// Go inlines only the smallest helpers into a function of this size.
func (m *Machine) run(ip *instruction) Value {
	h := m.h
	_ = h.Epoch // the one nil check of h
	w := m.windowAt(m.frame().base)
	for {
		var (
			v, key, cell Value
			f, g         float64
			index        int
			object       *heap.Object
			from         uint16
		)
		switch ip.op {
		case opCold, opLast:
		case opMove:
			a, b := ip.a, ip.b
			w.v[a], w.f[a] = w.v[b], w.f[b]
			ip = ip.next()
			continue
		case opConstant:
			a := ip.a
			w.v[a], w.f[a] = ip.l, ip.number()
			ip = ip.next()
			continue
		case opFalseSkip:
			a := ip.a
			w.v[a], w.f[a] = value.False, notNumber
			ip = ip.next().next()
			continue

		case opAdd:
			if f = w.f[ip.b] + w.f[ip.c]; f == f {
				ip = w.yieldNumber(ip, f)
				continue
			}
		case opAddK:
			if f = w.f[ip.b] + ip.number(); f == f {
				ip = w.yieldNumber(ip, f)
				continue
			}
		case opSubtract:
			if f = w.f[ip.b] - w.f[ip.c]; f == f {
				ip = w.yieldNumber(ip, f)
				continue
			}
		case opSubtractFromK:
			f = ip.number() - w.f[ip.b]
			goto result
		case opMultiply:
			if f = w.f[ip.b] * w.f[ip.c]; f == f {
				ip = w.yieldNumber(ip, f)
				continue
			}
		case opMultiplyK:
			if f = w.f[ip.b] * ip.number(); f == f {
				ip = w.yieldNumber(ip, f)
				continue
			}
		case opDivide:
			f = w.f[ip.b] / w.f[ip.c]
			goto result
		case opDivideK:
			f = w.f[ip.b] / ip.number()
			goto result
		case opDivideKBy:
			f = ip.number() / w.f[ip.b]
			goto result
		case opMultiplyAdd:
			// The conversion stops Go from fusing the two roundings into one.
			if f = float64(w.f[ip.b]*w.f[ip.c]) + w.f[uint16(ip.k)]; f != f {
				goto slow
			}
			ip = w.yieldNumber(ip.next(), f)
			continue
		case opMultiplySubtract:
			if f = w.f[uint16(ip.k)] - float64(w.f[ip.b]*w.f[ip.c]); f != f {
				goto slow
			}
			ip = w.yieldNumber(ip.next(), f)
			continue
		case opRemainder:
			g = w.f[ip.c]
			goto remainder
		case opRemainderK:
			g = ip.number()
			goto remainder

		case opAnd:
			if f, g = w.f[ip.b], w.f[ip.c]; f*f+g*g < squareLimit {
				f = float64(int32(int64(f) & int64(g)))
				goto number
			}
		case opOr:
			if f, g = w.f[ip.b], w.f[ip.c]; f*f+g*g < squareLimit {
				f = float64(int32(int64(f) | int64(g)))
				goto number
			}
		case opXor:
			if f, g = w.f[ip.b], w.f[ip.c]; f*f+g*g < squareLimit {
				f = float64(int32(int64(f) ^ int64(g)))
				goto number
			}
		case opShiftLeft:
			if f, g = w.f[ip.b], w.f[ip.c]; f*f+g*g < squareLimit {
				f = float64(int32(int64(f)) << (int64(g) & 31))
				goto number
			}
		case opShiftRight:
			if f, g = w.f[ip.b], w.f[ip.c]; f*f+g*g < squareLimit {
				f = float64(int32(int64(f)) >> (int64(g) & 31))
				goto number
			}
		case opShiftUnsigned:
			if f, g = w.f[ip.b], w.f[ip.c]; f*f+g*g < squareLimit {
				f = float64(uint32(int64(f)) >> (int64(g) & 31))
				goto number
			}
		case opAndK:
			if f = w.f[ip.b]; f*f < squareLimit {
				f = float64(int32(int64(f)) & int32(ip.k))
				goto number
			}
		case opOrK:
			if f = w.f[ip.b]; f*f < squareLimit {
				f = float64(int32(int64(f)) | int32(ip.k))
				goto number
			}
		case opXorK:
			if f = w.f[ip.b]; f*f < squareLimit {
				f = float64(int32(int64(f)) ^ int32(ip.k))
				goto number
			}
		case opShiftLeftK:
			if f = w.f[ip.b]; f*f < squareLimit {
				f = float64(int32(int64(f)) << (ip.k & 31))
				goto number
			}
		case opShiftRightK:
			if f = w.f[ip.b]; f*f < squareLimit {
				f = float64(int32(int64(f)) >> (ip.k & 31))
				goto number
			}
		case opShiftUnsignedK:
			if f = w.f[ip.b]; f*f < squareLimit {
				f = float64(uint32(int64(f)) >> (ip.k & 31))
				goto number
			}

		case opJump:
			goto holds
		case opLoop:
			goto loop
		case opLoopLess:
			if f, g = w.f[ip.b], w.f[ip.c]; f < g {
				ip = ip.next()
				goto loop
			} else if f >= g {
				goto fails
			}
		case opCountLess:
			if f = w.f[ip.b] + ip.number(); f == f {
				w.putNumber(ip.a, f)
				if ip = ip.next(); f < w.f[ip.c] {
					ip = ip.next()
					goto loop
				}
				continue
			}
		case opCountLessK:
			if f = w.f[ip.b] + ip.number(); f == f {
				w.putNumber(ip.a, f)
				if ip = ip.next(); f < ip.number() {
					ip = ip.next()
					goto loop
				}
				goto fails
			}
		case opLess:
			if f, g = w.f[ip.b], w.f[ip.c]; f < g {
				goto holds
			} else if f >= g {
				goto fails
			}
		case opLessEqual:
			if f, g = w.f[ip.b], w.f[ip.c]; f <= g {
				goto holds
			} else if f > g {
				goto fails
			}
		case opLessK:
			if f = w.f[ip.b]; f < ip.number() {
				goto holds
			} else if f == f {
				goto fails
			}
		case opLessEqualK:
			if f = w.f[ip.b]; f <= ip.number() {
				goto holds
			} else if f == f {
				goto fails
			}
		case opGreaterK:
			if f = w.f[ip.b]; f > ip.number() {
				goto holds
			} else if f == f {
				goto fails
			}
		case opGreaterEqualK:
			if f = w.f[ip.b]; f >= ip.number() {
				goto holds
			} else if f == f {
				goto fails
			}
		case opEqual:
			if f = w.f[ip.b] - w.f[ip.c]; f == 0 {
				goto holds
			} else if f == f {
				goto fails
			}
			if w.v[ip.b].Tag() != w.v[ip.c].Tag() {
				goto slow
			}
			fallthrough
		case opStrictEqual:
			if w.f[ip.b] == w.f[ip.c] {
				goto holds
			}
			if v, key = w.v[ip.b], w.v[ip.c]; v == key {
				if v == raw || v.Tag() == value.TagNumber {
					goto fails
				}
				goto holds
			}
			if v.Tag() != value.TagString && key.Tag() != value.TagString && v.Tag() != value.TagBigInt {
				goto fails
			}
		case opEqualsNumber:
			if w.f[ip.b] == ip.number() {
				goto holds
			}
			goto fails
		case opIs:
			if w.v[ip.b] == ip.l {
				goto holds
			}
			goto fails
		case opNullish:
			if w.v[ip.b] <= value.Null {
				goto holds
			}
			goto fails
		case opTruthy:
			if v = w.v[ip.b]; v <= value.False {
				goto fails
			} else if v == value.True || v.Tag() > value.TagSmall0 {
				goto holds
			}
			if f = w.f[ip.b]; f == 0 {
				goto fails
			} else if f == f {
				goto holds
			}
		case opHasType:
			if v = w.v[ip.b]; v.Tag() == value.TagObject && objectAt(h, v).Flags&heap.Callable != 0 {
				v = Value(value.TagClosure)
			}
			if ip.k>>(v&63)&1 != 0 {
				goto holds
			}
			goto fails

		case opGetScoped:
			v = w.v[ip.b]
			for hops := ip.c; hops > 0; hops-- {
				v = *cellAt(h, v)
			}
			v = *cellAt(h, v+ip.k)
			goto load
		case opGetInScope:
			if v = *cellAt(h, w.v[ip.b]+ip.k); v.Tag() > value.TagField {
				ip = w.yield(ip, v)
				continue
			}
			goto load
		case opSetScoped, opInitScoped:
			cell = w.v[ip.b]
			for hops := ip.y; hops > 0; hops-- {
				cell = *cellAt(h, cell)
			}
			if cell += ip.k; *cellAt(h, cell) != value.Hole || ip.op == opInitScoped {
				from = ip.c
				goto storeBoxed
			}
		case opGetCell:
			if ip.y == h.Epoch {
				v = *cellAt(h, ip.l)
				goto load
			}
		case opSetCell:
			if ip.y == h.Epoch {
				cell, from = ip.l, ip.c
				goto storeBoxed
			}
		case opCheckInitialized:
			if w.v[ip.b] != value.Hole {
				goto next
			}
		case opPassType:
			if v = w.v[ip.b]; ip.l>>(v&63)&1 != 0 {
				ip = w.yield(ip, v)
				continue
			}
		case opCoerceThis:
			if w.v[bytecode.ThisSlot].IsObject() {
				goto next
			}

		case opGetOwn:
			if v = w.v[ip.b]; v.Tag() == value.TagObject {
				if object = objectAt(h, v); object.Shape == ip.x {
					if v = *cellAt(h, object.Slots+ip.k); v.Tag() == value.TagField {
						ip = w.yieldNumber(ip, *numberAt(h, v))
						continue
					} else if v.Tag() > value.TagField {
						ip = w.yield(ip, v)
						continue
					} else if v.Tag() == value.TagInt {
						a := ip.a
						w.v[a], w.f[a] = v, float64(int64(v)>>8)
						ip = ip.next()
						continue
					}
					goto load
				} else if object.Shape == ip.y {
					v = *cellAt(h, object.Slots+ip.l)
					goto load
				}
			}
		case opGetInherited:
			if v = w.v[ip.b]; v.Tag() == value.TagObject {
				if object = objectAt(h, v); object.Shape == ip.x && object.Proto == ip.k && ip.y == h.Epoch {
					if v = *cellAt(h, ip.l); v.Tag() > value.TagField {
						ip = w.yield(ip, v)
						continue
					}
					goto load
				}
			}
		case opGetLength:
			if v = w.v[ip.b]; v.Tag() == value.TagArray {
				f = float64(arrayAt(h, v).Length)
				goto number
			} else if v.Tag() == value.TagView && ip.y == h.Epoch {
				if view := viewAt(h, v); view.Backing == value.Undefined && ip.x>>(view.Type&31)&1 != 0 {
					f = float64(view.Length)
					goto number
				}
			} else if v.Tag() == value.TagObject {
				key = heap.KeyLength
				goto getCached
			}
		case opGetCached:
			key = ip.k
			goto getCached
		case opGetPrivate:
			key = w.v[ip.c]
			goto getCached
		case opSetOwn:
			if v = w.v[ip.b]; v.Tag() == value.TagObject {
				if object = objectAt(h, v); object.Shape == ip.x {
					cell = object.Slots + ip.k
					if v, f = *cellAt(h, cell), w.f[ip.c]; v.Tag() == value.TagField && f == f {
						*numberAt(h, v) = f
						ip = ip.next()
						continue
					}
					goto storeField
				}
			}
		case opAddOwn:
			if v = w.v[ip.b]; v.Tag() == value.TagObject {
				if object = objectAt(h, v); object.Shape == ip.x && object.Proto == ip.k && ip.y == h.Epoch {
					key = ip.l
					goto addField
				}
			}
		case opSetCached:
			key = ip.k
			goto setCached
		case opSetPrivate:
			key = w.v[uint16(ip.x)]
			goto setCached

		case opGetElement:
			f = w.f[ip.c]
			if index = int(f); float64(index) == f {
				goto getElement
			}
			// The cache holds only keys in their canonical form, so any other misses it.
			if key = w.v[ip.c]; key.Tag()-value.TagSymbol <= value.TagAtom-value.TagSymbol && w.v[ip.b].Tag() == value.TagObject {
				goto getCached
			}
		case opGetElementK:
			index = int(ip.x)
			goto getElement
		case opSetElement:
			f = w.f[ip.c]
			if index = int(f); float64(index) == f {
				from = uint16(ip.y)
				goto setElement
			}
		case opSetElementK:
			index, from = int(ip.x), uint16(ip.y)
			goto setElement
		case opIteratorStep:
			b := ip.b
			if v = w.v[b]; v.Tag() == value.TagArray && w.v[b+1] == raw {
				array := arrayAt(h, v)
				if index = int(w.f[b+1]); index < int(array.Room) {
					if cell = array.Elements + Value(index)<<32; cell.Tag() >= value.TagDoubles {
						if f = *doubleAt(h, cell); f == f {
							w.f[b+1]++
							goto number
						}
					} else if v = *cellAt(h, cell); v != value.Hole {
						w.f[b+1]++
						goto load
					}
				}
			}
		case opIteratorClose:
			if w.v[ip.b+1] == raw {
				goto next
			}

		case opSqrt:
			if f = math.Sqrt(w.f[ip.call().arguments[0]]); w.v[ip.call().callee] == m.inline.sqrt {
				goto result
			}
		case opAbs:
			if f = math.Abs(w.f[ip.call().arguments[0]]); w.v[ip.call().callee] == m.inline.abs {
				goto result
			}
		case opFloor:
			if g = w.f[ip.call().arguments[0]]; g*g < squareLimit && w.v[ip.call().callee] == m.inline.floor {
				if f = float64(int64(g)); f > g {
					f--
				} else if g == 0 {
					f = g
				}
				goto number
			}
		case opMin:
			if call := ip.call(); w.v[call.callee] == m.inline.min {
				f = min(w.f[call.arguments[0]], w.f[call.arguments[1]])
				goto result
			}
		case opMax:
			if call := ip.call(); w.v[call.callee] == m.inline.max {
				f = max(w.f[call.arguments[0]], w.f[call.arguments[1]])
				goto result
			}
		case opImul:
			call := ip.call()
			if f, g = w.f[call.arguments[0]], w.f[call.arguments[1]]; f*f+g*g < squareLimit && w.v[call.callee] == m.inline.imul {
				f = float64(int32(int64(f)) * int32(int64(g)))
				goto number
			}
		case opPush:
			call := ip.call()
			if v = w.v[call.this]; w.v[call.callee] != m.inline.push || !h.IsPlainArray(v) {
				goto slow
			}
			array := arrayAt(h, v)
			if array.Length == array.Room {
				goto slow
			}
			cell, v, f = array.Elements+Value(array.Length)<<32, w.v[call.arguments[0]], w.f[call.arguments[0]]
			switch doubles := cell.Tag() >= value.TagDoubles; {
			case doubles && f == f:
				*doubleAt(h, cell) = f
			case doubles, v>>32 >= h.Barriers[uint8(v)] && cell>>32 < h.Marks[uint8(cell)]:
				goto slow
			case isSmi(f):
				*cellAt(h, cell) = smi(f)
			case v.Tag() > value.TagField:
				*cellAt(h, cell) = v
			default:
				goto slow
			}
			array.Length++
			f = float64(array.Length)
			goto number

		case opPop:
			call := ip.call()
			if v = w.v[call.this]; w.v[call.callee] != m.inline.pop || v.Tag() != value.TagArray {
				goto slow
			}
			array := arrayAt(h, v)
			cell = array.Elements + Value(array.Length-1)<<32
			if array.Length == 0 || array.Flags != 0 || cell.Tag() >= value.TagDoubles || cell>>32 < h.Marks[uint8(cell)] && h.Barriers[value.TagHole] == 0 {
				goto slow
			}
			if v = *cellAt(h, cell); v != value.Hole {
				*cellAt(h, cell) = value.Hole
				array.Length--
				goto load
			}

		case opObject:
			m.frame().save(ip)
			v = m.objectLiteral(ip, w)
			goto allocated
		case opArray:
			m.frame().save(ip)
			v = m.arrayLiteral(ip, w)
			goto allocated
		case opNewScope:
			m.frame().save(ip)
			v = h.NewScope(w.v[ip.b], int(ip.x), int(ip.y))
			goto allocated
		case opClosure:
			m.frame().save(ip)
			v = m.closureLiteral(ip, w)
			goto allocated
		case opBigIntArithmetic:
			m.frame().save(ip)
			ip = m.bigIntInstruction(ip, w)
			goto resume
		case opConcatenate:
			m.frame().save(ip)
			ip = m.concatenateInstruction(ip, w)
			goto resume
		case opCharCodeAt:
			m.frame().save(ip)
			ip = m.charCodeInstruction(ip, w)
			goto resume
		case opCallNative:
			m.frame().save(ip)
			ip = m.nativeCallInstruction(ip, w)
			goto resume
		case opSuspend:
			m.frame().save(ip)
			ip = m.suspend(ip, w)
			goto resume
		case opNew, opConstruct:
			m.frame().save(ip)
			ip = m.constructInstruction(ip, w)
			goto resume
		case opCall:
			call := ip.call()
			if v = w.v[call.callee]; v.Tag() != value.TagClosure || !m.hasRoom(call) {
				goto slow
			}
			inner := w.above(call.base)
			if from = call.this; from == noSlot {
				inner.v[bytecode.ThisSlot], inner.f[bytecode.ThisSlot] = value.Undefined, notNumber
			} else if inner.v[bytecode.ThisSlot], inner.f[bytecode.ThisSlot] = w.v[from], w.f[from]; w.v[from] == raw {
				goto slow
			}
			caller := m.frame()
			callee := caller.above()
			if h.Profiling {
				for ; index < int(call.count); index++ {
					from = call.argument(index)
					if cell, f = w.v[from], w.f[from]; cell == raw {
						if cell = smi(f); !isSmi(f) {
							if cell = nextBox(h, value.TagNumber); !isFraction(f) || !hasBox(h) || h.Silence != 0 || !h.CountKnown(caller.siteKey(ip)+boxSite, cell) {
								goto box
							}
							addBox(h, f)
							w.v[from] = cell
						}
					}
					inner.v[bytecode.FirstParameter+uint16(index)], inner.f[bytecode.FirstParameter+uint16(index)] = cell, f
				}
				callee.trail = caller.siteKey(ip)
			} else {
				for i := range call.count {
					from = call.argument(int(i))
					inner.v[bytecode.FirstParameter+i], inner.f[bytecode.FirstParameter+i] = w.v[from], w.f[from]
				}
			}
			closure := closureAt(h, v)
			code := m.codeAt(closure.Code)
			inner.pad(call.count, code.firstLocal)
			inner.v[bytecode.ScopeSlot] = closure.Scope
			caller.save(ip)
			m.depth++
			callee.callee, callee.base, callee.code = v, caller.base+uint32(call.base), closure.Code
			callee.count, callee.callers, callee.kind = uint32(call.count), 0, 0
			w, ip = inner, code.call
			if m.countdown--; m.countdown > 0 {
				continue
			}
			goto safepoint
		case opReturn:
			from = ip.b
			if v, f = w.v[from], w.f[from]; (h.Profiling || m.frame().kind != 0) && v == raw {
				if v = smi(f); !isSmi(f) {
					if v = nextBox(h, value.TagNumber); !isFraction(f) || !hasBox(h) || h.Profiling && (h.Silence != 0 || !h.CountKnown(m.frame().siteKey(ip)+boxSite, v)) {
						goto box
					}
					addBox(h, f)
				}
			}
			goto leave
		case opReturnUndefined:
			f = notNumber
			goto leave
		}

	slow:
		m.frame().save(ip)
		ip = m.slow(ip, w)
	resume:
		if m.hurry(); ip == nil {
			return m.result
		}
		w = m.windowAt(m.frame().base)
		continue

	allocated: // v into a
		m.hurry()
		ip, w = m.reload()
		ip = w.yield(ip, v)
		continue

	holds:
		ip = ip.jump(ip.x)
		continue
	fails:
		ip = ip.jump(ip.y)
		continue
	loop:
		ip = ip.jump(ip.x)
		if m.countdown--; m.countdown > 0 {
			continue
		}
	safepoint:
		m.frame().save(ip)
		m.safepoint()
		ip, w = m.reload()
		continue

	leave: // v and f are the result
		{
			callee := m.frame()
			if callee.kind != 0 {
				if callee.kind&constructing != 0 && !v.IsObject() {
					v, f = w.v[bytecode.ThisSlot], notNumber
				}
				if callee.kind&enteredFromGo != 0 {
					m.depth--
					return v
				} else if callee.kind&resumed != 0 {
					goto slow
				}
			}
			m.depth--
			caller := callee.below()
			w, ip = m.windowAt(caller.base), caller.ip
			a := ip.a
			w.v[a], w.f[a] = v, f
			ip = ip.next()
			continue
		}

	remainder: // of b by g
		f = w.f[ip.b]
		if x, y := int64(f), int64(g); x > 0 && y > 0 && float64(x) == f && float64(y) == g && x|y < 1<<62 {
			f = float64(uint64(x) % uint64(y))
			goto number
		} else if x < 0 && x > -1<<62 && y > 0 && y < 1<<62 && float64(x) == f && float64(y) == g {
			f = -float64(uint64(-x) % uint64(y))
			goto number
		} else if f == 0 && g > 0 {
			goto number
		}
		goto slow

	getCached: // key of b
		{
			// A receiver with no object record stands for its tag.
			var shape uint32
			switch v = w.v[ip.b]; v.Tag() {
			case value.TagObject:
				cell = v
			case value.TagClosure:
				if cell = closureAt(h, v).Backing; cell == value.Undefined {
					goto slow
				}
			case value.TagArray:
				if cell = arrayAt(h, v).Backing; cell == value.Undefined {
					v, shape = arrayGuard, noShape
				}
			default:
				if !v.IsString() {
					goto slow
				}
				v, shape = stringGuard, noShape
			}
			if shape != noShape {
				object = objectAt(h, cell)
				if shape = object.Shape; shape != heap.DictionaryShape {
					v = object.Proto
				}
			}
			entry := &m.loads[cacheIndex(key+v, shape)]
			if entry.key != key || entry.guard != v || entry.shape != shape || entry.epoch != h.Epoch || entry.accessor {
				goto slow
			}
			if cell = entry.place; entry.own {
				cell += object.Slots
			}
			v = *cellAt(h, cell)
			goto load
		}

	getElement: // index of b
		if v = w.v[ip.b]; v.Tag() == value.TagArray {
			array := arrayAt(h, v)
			if uint(index) < uint(array.Room) {
				if cell = array.Elements + Value(index)<<32; cell.Tag() >= value.TagDoubles {
					f = *doubleAt(h, cell)
					goto result
				} else if v = *cellAt(h, cell); v != value.Hole {
					goto load
				}
			}
			// Only a sparse array keeps elements in its backing object.
			if uint(index) <= heap.MaxArrayIndex && array.Flags == 0 && !h.IndexedPrototypes &&
				(array.Backing == value.Undefined || objectAt(h, array.Backing).Proto == m.inline.arrayPrototype) {
				ip = w.yield(ip, value.Undefined)
				continue
			}
		} else if v.Tag() == value.TagView {
			view := viewAt(h, v)
			if uint(index) >= uint(view.Length) {
				goto slow
			}
			switch data := view.Data; { //nolint:staticcheck // a tagged switch would not try the commonest types first
			case view.Type == heap.Float64:
				f = *(*float64)(unsafe.Add(data, index*8))
			case view.Type == heap.Float32:
				f = float64(*(*float32)(unsafe.Add(data, index*4)))
			case view.Type == heap.Int32:
				f = float64(*(*int32)(unsafe.Add(data, index*4)))
			case view.Type == heap.Uint8, view.Type == heap.Uint8Clamped:
				f = float64(*(*uint8)(unsafe.Add(data, index)))
			case view.Type == heap.Uint32:
				f = float64(*(*uint32)(unsafe.Add(data, index*4)))
			case view.Type == heap.Uint16:
				f = float64(*(*uint16)(unsafe.Add(data, index*2)))
			case view.Type == heap.Int16:
				f = float64(*(*int16)(unsafe.Add(data, index*2)))
			case view.Type == heap.Int8:
				f = float64(*(*int8)(unsafe.Add(data, index)))
			default:
				goto slow
			}
			goto number
		}
		goto slow

	setElement: // index of b, from a slot
		if v, f = w.v[ip.b], w.f[from]; v.Tag() == value.TagView {
			view := viewAt(h, v)
			if uint(index) >= uint(view.Length) || !(f*f < squareLimit) {
				goto slow
			}
			switch data := view.Data; {
			case view.Type == heap.Float64:
				*(*float64)(unsafe.Add(data, index*8)) = f
			case view.Type == heap.Float32:
				*(*float32)(unsafe.Add(data, index*4)) = float32(f)
			case view.Type == heap.Int32, view.Type == heap.Uint32:
				*(*int32)(unsafe.Add(data, index*4)) = int32(int64(f))
			case view.Type <= heap.Uint8:
				*(*int8)(unsafe.Add(data, index)) = int8(int64(f))
			case view.Type == heap.Int16, view.Type == heap.Uint16:
				*(*int16)(unsafe.Add(data, index*2)) = int16(int64(f))
			default:
				goto slow
			}
			goto next
		} else if v.Tag() == value.TagArray {
			array := arrayAt(h, v)
			if uint(index) >= uint(array.Room) || array.Flags != 0 || array.Backing != value.Undefined || h.IndexedPrototypes {
				goto slow
			}
			array.Length = max(array.Length, uint32(index)+1) // as the slow path would, should it take over
			if cell = array.Elements + Value(index)<<32; cell.Tag() < value.TagDoubles {
				goto store
			} else if f == f {
				*doubleAt(h, cell) = f
				goto next
			}
		}
		goto slow

	setCached: // key of b, from c
		if v = w.v[ip.b]; v.Tag() != value.TagObject {
			goto slow
		}
		object = objectAt(h, v)
		if entry := &m.stores[cacheIndex(key+object.Proto, object.Shape)]; entry.key != key || entry.guard != object.Proto ||
			entry.shape != object.Shape || entry.epoch != h.Epoch || entry.accessor {
			goto slow
		} else if key = entry.place; entry.own {
			cell = object.Slots + key
			goto storeField
		}
	addField: // to object, from c; key holds the new shape and its slot
		if object.Flags != 0 || key>>32 >= Value(object.Room) {
			goto slow
		}
		cell, v, f = object.Slots+key>>32<<32, w.v[ip.c], w.f[ip.c]
		switch field := h.Shapes[uint32(key)].Field; {
		case field == heap.FieldDouble:
			if v = nextBox(h, value.TagField); f != f || !hasBox(h) || h.Profiling && (h.Silence != 0 || !h.CountKnown(m.frame().siteKey(ip)+boxSite, v)) {
				goto slow
			}
			addBox(h, f)
		case isSmi(f):
			v = smi(f)
		case field == heap.FieldInt || v == raw:
			goto slow
		}
		object.Shape = uint32(key)
		goto storeValue

	storeBoxed: // in cell, from a slot, boxing any double
		if v, f = w.v[from], w.f[from]; v != raw {
			goto storeValue
		} else if isSmi(f) {
			goto store
		} else if v = nextBox(h, value.TagNumber); isFraction(f) && hasBox(h) && (!h.Profiling || h.Silence == 0 && h.CountKnown(m.frame().siteKey(ip)+boxSite, v)) {
			addBox(h, f)
			w.v[from] = v
			goto storeValue
		}
	box: // the slot that f is from, and try the instruction again
		m.frame().save(ip)
		m.escape(w, from)
		m.hurry()
		ip, w = m.reload()
		continue
	storeField: // in cell, from c
		from = ip.c
		if v, f = *cellAt(h, cell), w.f[from]; v.Tag() == value.TagField {
			if f != f {
				goto slow
			}
			*numberAt(h, v) = f
			goto next
		}
	store: // in cell, from a slot whose float half is f, unless that is a double
		if v = w.v[from]; v == raw || v.Tag() == value.TagNumber {
			if !isSmi(f) {
				goto slow
			}
			v = smi(f)
		}
	storeValue: // v in cell
		if v>>32 >= h.Barriers[uint8(v)] && cell>>32 < h.Marks[uint8(cell)] {
			m.frame().save(ip)
			h.SetCell(cell, 0, v)
			ip, w = m.reload()
		} else {
			*cellAt(h, cell) = v
		}
	next:
		ip = ip.next()
		continue

	load: // v, fresh from the heap, into a
		switch {
		case v.Tag() > value.TagField:
			ip = w.yield(ip, v)
			continue
		case v.Tag() == value.TagInt:
			a := ip.a
			w.v[a], w.f[a] = v, float64(int64(v)>>8)
			ip = ip.next()
			continue
		case v.Tag() == value.TagField:
			ip = w.yieldNumber(ip, *numberAt(h, v))
			continue
		case v.Tag() == value.TagNumber:
			a := ip.a
			w.v[a], w.f[a] = v, *numberAt(h, v)
			ip = ip.next()
			continue
		case v == value.Hole:
			goto slow
		}
		ip = w.yield(ip, v)
		continue

	result: // f into a, unless an operand may not have been a number
		if f != f {
			goto slow
		}
	number:
		from = ip.a
		w.v[from], w.f[from] = raw, f
		ip = ip.next()
	}
}
