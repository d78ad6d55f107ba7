package vm

import (
	"math"

	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/jsmath"
	"gcprof/engine/internal/value"
)

// arithmetic is the slow path of every unary and binary operator on numbers.
func (m *Machine) arithmetic(ip *instruction, w *window) *instruction {
	op := bytecode.Op(ip.y)
	if ip.x == oneSlot {
		return m.unary(ip, w, op)
	}
	left, right := ip.b, ip.c
	if x, y := w.v[left], w.v[right]; ip.x == twoSlots && x.IsBigInt() && y.IsBigInt() {
		ip.specialize(opBigIntArithmetic)
		return m.yieldOrThrow(ip, w, m.bigIntOperation(op, x, y))
	} else if ip.x == twoSlots && x.IsString() && y.IsString() && op == bytecode.Add {
		ip.specialize(opConcatenate)
		return m.yieldOrThrow(ip, w, m.a.Concat(x, y))
	}
	if ip.x != twoSlots {
		// The last slot of a window is beyond every frame.
		right = noSlot
		w.putNumber(right, math.Float64frombits(uint64(ip.l)))
		if ip.x == constantLeft {
			left, right = right, left
		}
	}
	if w.isNumber(left) && w.isNumber(right) {
		return w.yieldNumber(ip, numberOperation(op, w.f[left], w.f[right]))
	}
	x, y := m.borrow(w, left), m.borrow(w, right)
	if op == bytecode.Add {
		if x.IsObject() {
			if x = m.a.ToPrimitive(x, ecmascript.HintDefault); x.Thrown() {
				return m.throw(x)
			}
		}
		if y.IsObject() {
			if y = m.a.ToPrimitive(y, ecmascript.HintDefault); y.Thrown() {
				return m.throw(y)
			}
		}
		if x.IsString() || y.IsString() {
			return m.finish(ip, w, m.concatenate(x, y))
		}
	}
	if x = m.a.ToNumeric(x); x.Thrown() {
		return m.throw(x)
	}
	if y = m.a.ToNumeric(y); y.Thrown() {
		return m.throw(y)
	}
	switch {
	case x.IsNumber() && y.IsNumber():
		return w.yieldNumber(ip, numberOperation(op, m.h.Float(x), m.h.Float(y)))
	case x.IsBigInt() && y.IsBigInt():
		return m.finish(ip, w, m.bigIntOperation(op, x, y))
	}
	return m.throw(m.a.TypeError("Cannot mix BigInt and other types, use explicit conversions"))
}

func (m *Machine) concatenate(x, y Value) Value {
	if !x.IsString() {
		if x = m.a.ToString(x); x.Thrown() {
			return x
		}
	}
	if !y.IsString() {
		if y = m.a.ToString(y); y.Thrown() {
			return y
		}
	}
	return m.a.Concat(x, y)
}

func numberOperation(op bytecode.Op, x, y float64) float64 {
	switch op {
	case bytecode.Add:
		return x + y
	case bytecode.Subtract:
		return x - y
	case bytecode.Multiply:
		return x * y
	case bytecode.Divide:
		return x / y
	case bytecode.Remainder:
		return remainder(x, y)
	case bytecode.Power:
		return jsmath.Pow(x, y)
	}
	left, right := ecmascript.Int32(x), ecmascript.Int32(y)
	switch op {
	case bytecode.BitAnd:
		return float64(left & right)
	case bytecode.BitOr:
		return float64(left | right)
	case bytecode.BitXor:
		return float64(left ^ right)
	case bytecode.ShiftLeft:
		return float64(left << (right & 31))
	case bytecode.ShiftRight:
		return float64(left >> (right & 31))
	}
	return float64(uint32(left) >> (right & 31))
}

// remainder is math.Mod, which takes a step for each bit of the quotient, done in one step where it can be.
func remainder(x, y float64) float64 {
	dividend, divisor := math.Abs(x), math.Abs(y)
	if dividend < divisor {
		return x
	}
	quotient := math.Trunc(dividend / divisor)
	if !(quotient < 1<<52) {
		return math.Mod(x, y)
	}
	// The true remainder is representable, so one rounding gives it exactly. The division may have rounded up.
	rest := math.FMA(-quotient, divisor, dividend)
	if rest < 0 {
		rest = math.FMA(-(quotient - 1), divisor, dividend)
	}
	return math.Copysign(rest, x)
}

func (m *Machine) unary(ip *instruction, w *window, op bytecode.Op) *instruction {
	x := m.a.ToNumeric(m.borrow(w, ip.b))
	switch {
	case x.Thrown():
		return m.throw(x)
	case x.IsBigInt():
		return m.finish(ip, w, m.bigIntUnary(op, x))
	case op == bytecode.BitNot:
		return w.yieldNumber(ip, float64(^ecmascript.Int32(m.h.Float(x))))
	case op == bytecode.Increment || op == bytecode.Decrement:
		return w.yieldNumber(ip, m.h.Float(x)+ip.number())
	}
	return w.yieldNumber(ip, m.h.Float(x)*ip.number())
}

// test is the slow path of every test. Anything but True that is not thrown means no.
func (m *Machine) test(ip *instruction, w *window) Value {
	x := m.borrow(w, ip.b)
	switch ip.op {
	case opTruthy:
		return value.Bool(m.a.ToBoolean(x))
	case opLessK:
		return m.a.LessThan(x, m.h.TempNumber(ip.number()), true)
	case opGreaterK:
		return m.a.LessThan(m.h.TempNumber(ip.number()), x, true)
	case opLessEqualK:
		return m.atMost(x, m.h.TempNumber(ip.number()), true)
	case opGreaterEqualK:
		return m.atMost(m.h.TempNumber(ip.number()), x, true)
	}
	y := m.borrow(w, ip.c)
	if ip.op == opLess || ip.op == opLoopLess {
		if x.IsBigInt() && y.IsBigInt() {
			return value.Bool(m.h.CompareBigInts(x, y) < 0)
		} else if x.IsString() && y.IsString() {
			return value.Bool(m.h.CompareStrings(x, y) < 0)
		}
	}
	switch ip.op {
	case opStrictEqual:
		return value.Bool(m.a.StrictEquals(x, y))
	case opEqual:
		return m.a.LooseEquals(x, y)
	case opLessEqual:
		return m.atMost(x, y, ip.l != value.True)
	case opInstanceOf:
		return m.instanceOf(x, y)
	case opIn:
		return m.in(x, y)
	}
	return m.a.LessThan(x, y, ip.l != value.True)
}

func (m *Machine) atMost(x, y Value, leftFirst bool) Value {
	greater := m.a.LessThan(y, x, !leftFirst)
	if greater.Thrown() {
		return greater
	}
	return value.Bool(greater == value.False)
}

func (m *Machine) in(key, object Value) Value {
	if !object.IsObject() {
		return m.a.TypeError("Cannot use 'in' operator to search for '%s' in %s", m.a.Describe(key), m.a.Describe(object))
	}
	if key = m.a.ToPropertyKey(key); key.Thrown() {
		return key
	}
	return m.a.HasProperty(object, key)
}

// An instanceCheck records that instanceof has its usual meaning for owner, and the cell of its prototype, as of epoch.
type instanceCheck struct {
	owner, prototype Value
	epoch            uint32
}

// instanceOf walks plain prototype chains itself when the constructor has not changed what instanceof means.
func (m *Machine) instanceOf(v, constructor Value) Value {
	if constructor.Tag() != value.TagClosure {
		return m.a.InstanceOf(v, constructor)
	}
	check := &m.codeOf(constructor).instanceCheck
	if (check.owner != constructor || check.epoch != m.h.Epoch) && !m.learnInstanceCheck(check, constructor) {
		return m.a.InstanceOf(v, constructor)
	}
	if !v.IsObject() {
		return value.False
	}
	if prototype := *cellAt(m.h, check.prototype); prototype.IsObject() {
		for link := v; link.Tag() == value.TagObject && objectAt(m.h, link).Flags&heap.Exotic == 0; {
			if link = objectAt(m.h, link).Proto; link == prototype || link == value.Null {
				return value.Bool(link == prototype)
			}
		}
	}
	return m.a.OrdinaryHasInstance(constructor, v)
}

func (m *Machine) learnInstanceCheck(check *instanceCheck, constructor Value) bool {
	// Only the read-only original is safe to cache, since assigning to a property does not raise the epoch.
	method := m.watch(constructor, heap.SymbolHasInstance)
	if !method.Cacheable || !method.Exists || method.Place.Flags != 0 || m.h.Cell(method.Place.Block, method.Place.Slot) != m.inline.hasInstance {
		return false
	}
	_, prototype, ok := m.ownPlace(constructor, heap.KeyPrototype)
	if ok {
		*check = instanceCheck{constructor, cellOf(prototype.Block, prototype.Slot), m.h.Epoch}
		m.h.NoteCached(constructor, prototype.Block)
	}
	return ok
}
