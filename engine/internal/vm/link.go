package vm

import (
	"math"
	"unsafe"

	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/value"
)

// An operand is where the linker finds an entry of the bytecode's stack. Pushing
// a local or a constant emits nothing: whoever pops it names it directly.
type operand struct {
	slot     uint16
	constant bool
	value    Value // of a constant; raw for a double
	number   float64
}

func (o operand) isNumber() bool { return o.constant && !math.IsNaN(o.number) }

// A linker lowers one function's stack bytecode to instructions that address slots.
// Entry i of the stack has its home in the slot after the locals plus i, and is there at every jump.
type linker struct {
	m       *Machine
	code    *code
	source  []bytecode.Instruction
	at      int // index in source
	out     []instruction
	origins []int32
	stack   []operand
	slots   int
	labels  []label
	jumps   []pendingJump
	// fresh is set while the last instruction's only effect is the top of the stack.
	fresh bool
	live  bool
}

type label struct {
	used, reached, placed bool
	depth, target         int
}

type pendingJump struct {
	from  int
	label int32
	holds bool // which of the instruction's two exits
}

// link makes a function's instructions. It reports false if the frame would be too large.
func (m *Machine) link(c *code) bool {
	l := &linker{m: m, code: c, source: c.Code, labels: make([]label, c.Labels+1), slots: c.Locals + 1, live: true}
	for _, in := range l.source {
		l.labels[in.Handler].used = true
		if in.Op.Jumps() {
			l.labels[in.A].used = true
		}
	}
	for ; l.at < len(l.source) && l.slots < bytecode.MaxSlots; l.at++ {
		in := l.source[l.at]
		if in.Op == bytecode.Label {
			l.place(&l.labels[in.A])
		} else if l.live {
			l.reach(in.Handler, 1)
			l.lower(in)
			l.live = l.live && !in.Op.Ends()
		}
	}
	if l.slots >= bytecode.MaxSlots {
		return false
	}
	l.at--
	l.emit(instruction{op: opReturnUndefined})
	l.resolveJumps()
	l.fuse()
	l.install()
	return true
}

func (l *linker) install() {
	c := l.code
	c.instructions, c.origins, c.slots = l.out, l.origins, uint32(l.slots)
	c.labels = make([]int32, len(l.labels))
	for i, label := range l.labels {
		c.labels[i] = int32(label.target)
	}
	for i := range l.out {
		if in := &l.out[i]; in.op == opConstant && (in.l.Tag() == value.TagNumber || in.l.IsBigInt()) {
			l.m.h.Keep(unsafe.Slice(&in.l, 1))
		}
	}
	c.start = &l.out[0]
	if !c.Is(bytecode.ClassConstructor) {
		c.call = c.start
	}
	l.m.largestFrame = max(l.m.largestFrame, c.slots)
}

func (l *linker) emit(in instruction) {
	l.out = append(l.out, in)
	l.origins = append(l.origins, int32(l.at))
	l.fresh = false
}

// produce emits an instruction that pushes its result.
func (l *linker) produce(in instruction) {
	in.a = l.pushHome()
	l.emit(in)
	l.fresh = true
}

// perform emits an instruction that has no result, though a setter that it calls has.
func (l *linker) perform(in instruction) {
	in.a = l.home(len(l.stack))
	l.emit(in)
}

func (l *linker) home(depth int) uint16 { return uint16(l.code.Locals + depth) }

func (l *linker) push(o operand) {
	l.stack = append(l.stack, o)
	l.slots = max(l.slots, l.code.Locals+len(l.stack)+1)
	l.fresh = false
}

func (l *linker) pushHome() uint16 {
	slot := l.home(len(l.stack))
	l.push(operand{slot: slot})
	return slot
}

func (l *linker) pushValue(v Value) { l.push(operand{constant: true, value: v, number: notNumber}) }

func (l *linker) pushNumber(f float64) { l.push(operand{constant: true, value: raw, number: f}) }

func (l *linker) peek(below int) operand { return l.stack[len(l.stack)-1-below] }

func (l *linker) drop(n int) {
	l.stack = l.stack[:len(l.stack)-n]
	l.fresh = false
}

// pop returns a slot that holds the top operand.
func (l *linker) pop() uint16 {
	if l.peek(0).constant {
		l.settle(len(l.stack) - 1)
	}
	slot := l.peek(0).slot
	l.drop(1)
	return slot
}

func (l *linker) copyTo(slot uint16, o operand) {
	switch {
	case o.constant && o.value == raw:
		// V8 keeps a box for each literal, so passing one on allocates nothing.
		l.emit(instruction{op: opConstant, a: slot, k: numberBits(o.number), l: l.m.h.TempNumber(o.number)})
	case o.constant:
		l.emit(instruction{op: opConstant, a: slot, k: numberBits(notNumber), l: o.value})
	case o.slot != slot:
		l.emit(instruction{op: opMove, a: slot, b: o.slot})
	}
}

// settle moves an entry of the stack to its home.
func (l *linker) settle(depth int) {
	l.copyTo(l.home(depth), l.stack[depth])
	l.stack[depth] = operand{slot: l.home(depth)}
}

func (l *linker) settleFrom(depth int) {
	for ; depth < len(l.stack); depth++ {
		l.settle(depth)
	}
}

// setLocal pops into a local, by changing the last instruction's destination if it can.
func (l *linker) setLocal(slot uint16) {
	for depth, o := range l.stack[:len(l.stack)-1] {
		if !o.constant && o.slot == slot {
			l.settle(depth)
		}
	}
	if l.fresh {
		l.out[len(l.out)-1].a = slot
	} else {
		l.copyTo(slot, l.peek(0))
	}
	l.drop(1)
}

func (l *linker) reach(target int32, depth int) {
	l.labels[target].reached, l.labels[target].depth = true, depth
}

func (l *linker) place(label *label) {
	if !label.used || !l.live && !label.reached {
		return
	}
	if l.live {
		l.settleFrom(0)
		label.depth = len(l.stack)
	}
	l.stack, l.live, l.fresh = l.stack[:0], true, false
	for range label.depth {
		l.pushHome()
	}
	label.placed, label.target = true, len(l.out)
}

// exitTo points one exit of the last instruction at a label.
func (l *linker) exitTo(target int32, holds bool) {
	l.reach(target, len(l.stack))
	l.jumps = append(l.jumps, pendingJump{len(l.out) - 1, target, holds})
}

func (l *linker) jump(target int32) {
	l.settleFrom(0)
	op := opJump
	if l.labels[target].placed {
		op = opLoop
	}
	l.emit(instruction{op: op})
	l.exitTo(target, true)
}

const oneStep, twoSteps = uint32(instructionSize), uint32(2 * instructionSize)

// branch emits a test that goes to the label when its outcome is the wanted one.
func (l *linker) branch(test instruction, wanted bool, target int32) {
	l.settleFrom(0)
	test.x, test.y = oneStep, oneStep
	if !l.labels[target].placed {
		l.emit(test)
		l.exitTo(target, wanted)
		return
	}
	if wanted {
		test.y = twoSteps
	} else {
		test.x = twoSteps
	}
	l.emit(test)
	l.jump(target)
}

// test emits a test, fused with the negations and the jump that follow it, or else pushing a boolean.
func (l *linker) test(test instruction) {
	at, sense := l.at, true
	for l.source[at+1].Op == bytecode.Not {
		at, sense = at+1, !sense
	}
	if l.source[l.at].Op == bytecode.Not {
		sense = !sense
	}
	if next := l.source[at+1]; next.Op == bytecode.JumpIfTrue || next.Op == bytecode.JumpIfFalse {
		l.branch(test, sense == (next.Op == bytecode.JumpIfTrue), next.A)
		l.at = at + 1
		return
	}
	if test.x, test.y = twoSteps, oneStep; !sense {
		test.x, test.y = oneStep, twoSteps
	}
	l.emit(test)
	result := l.pushHome()
	l.emit(instruction{op: opFalseSkip, a: result})
	l.copyTo(result, operand{constant: true, value: value.True})
	l.at = at
}

func (l *linker) resolveJumps() {
	distance := func(from, to int) uint32 { return uint32((to - from) * int(instructionSize)) }
	// Going backwards, a forward jump's target is final already, so a jump to a jump can skip it.
	for i := len(l.jumps) - 1; i >= 0; i-- {
		jump := l.jumps[i]
		in, target := &l.out[jump.from], l.labels[jump.label].target
		bytes := distance(jump.from, target)
		if target > jump.from && l.out[target].op == opJump {
			bytes += l.out[target].x
		}
		if jump.holds {
			in.x = bytes
		} else {
			in.y = bytes
		}
	}
}

// fuse marks the instructions that can do the work of their successors too.
func (l *linker) fuse() {
	for i := len(l.out) - 2; i >= 0; i-- {
		in, next := &l.out[i], &l.out[i+1]
		loops := func(test int) bool { return l.out[test].x == oneStep && l.out[test+1].op == opLoop }
		temporary := int(in.a) >= l.code.Locals && next.b != next.c
		switch {
		case in.op == opLess && loops(i):
			in.op = opLoopLess
		case in.op == opAddK && next.op == opLoopLess && next.b == in.a:
			in.op = opCountLess
		case in.op == opAddK && next.op == opLessK && next.b == in.a && loops(i+1):
			in.op = opCountLessK
		case in.op == opMultiply && next.op == opAdd && temporary && (next.b == in.a || next.c == in.a):
			in.op, in.k = opMultiplyAdd, Value(next.b^next.c^in.a)
		case in.op == opMultiply && next.op == opSubtract && temporary && next.c == in.a:
			in.op, in.k = opMultiplySubtract, Value(next.b)
		}
	}
}
