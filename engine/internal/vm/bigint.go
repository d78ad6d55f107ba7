package vm

import (
	"math/big"
	"math/bits"

	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/ecmascript"
)

// maxBigIntBits is V8's limit.
const maxBigIntBits = 1 << 30

// bigIntScratch is where math/big works: x and y are views of the operands, and the heap copies the result from z.
type bigIntScratch struct{ x, y, z, unwanted big.Int }

var bigOne = big.NewInt(1)

// smallBigIntOperation does an operation in one word if the result fits. Neither operand is the least int64.
func smallBigIntOperation(op bytecode.Op, x, y int64) (z int64, ok bool) {
	switch op {
	case bytecode.Add:
		return x + y, (x+y > x) == (y > 0)
	case bytecode.Subtract:
		return x - y, (x-y < x) == (y > 0)
	case bytecode.Multiply:
		return x * y, bits.Len64(uint64(max(x, -x)))+bits.Len64(uint64(max(y, -y))) < 64
	case bytecode.Divide:
		if y != 0 {
			return x / y, true
		}
	case bytecode.Remainder:
		if y != 0 {
			return x % y, true
		}
	case bytecode.BitAnd:
		return x & y, true
	case bytecode.BitOr:
		return x | y, true
	case bytecode.BitXor:
		return x ^ y, true
	case bytecode.ShiftLeft:
		return x << uint64(y), y >= 0 && x<<y>>y == x
	case bytecode.ShiftRight:
		return x >> uint64(y), y >= 0
	}
	return 0, false
}

func (m *Machine) bigIntOperation(op bytecode.Op, left, right Value) Value {
	if x, ok := m.h.SmallBigInt(left); ok {
		if y, ok := m.h.SmallBigInt(right); ok {
			if z, ok := smallBigIntOperation(op, x, y); ok {
				return m.h.NewSmallBigInt(z)
			}
		}
	}
	return m.longBigIntOperation(op, m.h.ViewBigInt(left, &m.bigInts.x), m.h.ViewBigInt(right, &m.bigInts.y))
}

func (m *Machine) longBigIntOperation(op bytecode.Op, x, y *big.Int) Value {
	z := &m.bigInts.z
	switch op {
	case bytecode.Add:
		z.Add(x, y)
	case bytecode.Subtract:
		z.Sub(x, y)
	case bytecode.Multiply:
		if x.BitLen()+y.BitLen() > maxBigIntBits {
			return m.bigIntTooLarge()
		}
		z = m.compute(bigIntProduct, x.BitLen()+y.BitLen())
	case bytecode.Divide, bytecode.Remainder:
		if y.Sign() == 0 {
			return m.a.RangeError("Division by zero")
		}
		if op == bytecode.Divide {
			z = m.compute(bigIntQuotient, x.BitLen())
		} else {
			z = m.compute(bigIntRemainder, x.BitLen())
		}
	case bytecode.Power:
		if y.Sign() < 0 {
			return m.a.RangeError("Exponent must be non-negative")
		}
		if x.BitLen() > 1 && (y.BitLen() > 31 || int64(x.BitLen()-1)*y.Int64() >= maxBigIntBits) {
			return m.bigIntTooLarge()
		}
		z = m.compute(bigIntPower, (x.BitLen()-1)*int(y.Int64()))
	case bytecode.BitAnd:
		z.And(x, y)
	case bytecode.BitOr:
		z.Or(x, y)
	case bytecode.BitXor:
		z.Xor(x, y)
	case bytecode.ShiftLeft, bytecode.ShiftRight:
		return m.shiftBigInt(x, y, (op == bytecode.ShiftLeft) == (y.Sign() >= 0))
	default:
		return m.a.TypeError("BigInts have no unsigned right shift, use >> instead")
	}
	return m.h.NewBigInt(z)
}

// compute does an operation that takes more than linear time in its size, so that a long one can be interrupted.
func (m *Machine) compute(operation func(*bigIntScratch), size int) *big.Int {
	if size < ecmascript.SlowBigIntBits {
		operation(&m.bigInts)
		return &m.bigInts.z
	}
	own := new(bigIntScratch) // the work may outlive the operands
	own.x.Set(&m.bigInts.x)
	own.y.Set(&m.bigInts.y)
	m.a.Compute(func() { operation(own) })
	return &own.z
}

func bigIntProduct(s *bigIntScratch)   { s.z.Mul(&s.x, &s.y) }
func bigIntQuotient(s *bigIntScratch)  { s.z.QuoRem(&s.x, &s.y, &s.unwanted) }
func bigIntRemainder(s *bigIntScratch) { s.unwanted.QuoRem(&s.x, &s.y, &s.z) }
func bigIntPower(s *bigIntScratch)     { s.z.Exp(&s.x, &s.y, nil) }

func (m *Machine) shiftBigInt(x, by *big.Int, left bool) Value {
	places := uint(maxBigIntBits + 1)
	if by.BitLen() <= 30 {
		places = uint(max(by.Int64(), -by.Int64()))
	}
	if !left || x.Sign() == 0 {
		return m.h.NewBigInt(m.bigInts.z.Rsh(x, places))
	}
	if places+uint(x.BitLen()) > maxBigIntBits {
		return m.bigIntTooLarge()
	}
	return m.h.NewBigInt(m.bigInts.z.Lsh(x, places))
}

func (m *Machine) bigIntTooLarge() Value { return m.a.RangeError("Maximum BigInt size exceeded") }

func (m *Machine) bigIntUnary(op bytecode.Op, x Value) Value {
	n, z := m.h.ViewBigInt(x, &m.bigInts.x), &m.bigInts.z
	switch op {
	case bytecode.ToNumeric:
		return x
	case bytecode.ToNumber:
		return m.a.TypeError("Cannot convert a BigInt value to a number")
	case bytecode.Negate:
		z.Neg(n)
	case bytecode.BitNot:
		z.Not(n)
	case bytecode.Increment:
		z.Add(n, bigOne)
	case bytecode.Decrement:
		z.Sub(n, bigOne)
	}
	return m.h.NewBigInt(z)
}
