package vm

import (
	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/value"
)

// The instructions in this file skip the loop's fast path, which their operands would fail, and the slow path's dispatch.
// One that meets other operands goes back to its generic opcode for good.

func (ip *instruction) specialize(op opcode) {
	if ip.generic == opCold {
		ip.op, ip.generic = op, ip.op
	}
}

// generalize returns ip, to be run again under its generic opcode.
func (ip *instruction) generalize() *instruction {
	ip.op = ip.generic
	return ip
}

func (m *Machine) bigIntInstruction(ip *instruction, w *window) *instruction {
	x, y := w.v[ip.b], w.v[ip.c]
	if !x.IsBigInt() || !y.IsBigInt() {
		return ip.generalize()
	}
	m.enterRealm()
	return m.yieldOrThrow(ip, w, m.bigIntOperation(bytecode.Op(ip.y), x, y))
}

func (m *Machine) concatenateInstruction(ip *instruction, w *window) *instruction {
	x, y := w.v[ip.b], w.v[ip.c]
	if !x.IsString() || !y.IsString() {
		return ip.generalize()
	}
	m.enterRealm()
	return m.yieldOrThrow(ip, w, m.a.Concat(x, y))
}

func (m *Machine) charCodeInstruction(ip *instruction, w *window) *instruction {
	call := ip.call()
	s, index := w.v[call.this], w.f[call.arguments[0]]
	if w.v[call.callee] != m.inline.charCodeAt || !s.IsString() || !(index >= 0 && index < float64(m.h.StringLength(s))) {
		return m.slow(ip, w)
	}
	return w.yieldNumber(ip, float64(m.h.CharCodeAt(s, int(index))))
}

func (m *Machine) nativeCallInstruction(ip *instruction, w *window) *instruction {
	call := ip.call()
	callee := w.v[call.callee]
	if in := m.intrinsicOf(callee); in == nil || in.kind != notIntrinsic || m.manyRealms {
		return ip.generalize()
	}
	arguments := m.arguments(m.gather(call, w), int(call.count))
	result := m.a.NativeOf(callee).Func(m.a, ecmascript.Call{This: w.v[call.base], Callee: callee, Args: arguments})
	if result.Tag()-value.TagBigInt <= value.TagBound-value.TagBigInt {
		return w.yield(ip, result)
	}
	return m.finish(ip, w, result)
}
