package vm

import (
	"math"
	"math/bits"
	"unsafe"

	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

const (
	windowSlots = 1 << 16
	// stackSlots leaves room for a whole window above the highest frame, so a 16-bit slot needs no bounds check.
	stackSlots = maxBase + windowSlots
	maxBase    = 3 << 16
	// skew keeps a slot's two halves out of the same cache set.
	skew = 264
	// maxDepth is about as many simple frames as fit on Node's stack.
	maxDepth = 11000
)

// A stack holds each slot in two halves. The float half is the slot's value if
// that is a number and NaN if it is not, so arithmetic tests no tags: a result
// that is not NaN is right. The value half is raw while a number has no box.
type stack struct {
	values [stackSlots + skew]Value
	floats [stackSlots]float64
}

// A window is the stack as seen from the base of one frame.
type window struct {
	v [windowSlots]Value
	_ [stackSlots + skew - windowSlots]Value
	f [windowSlots]float64
}

const raw = Value(value.TagRaw)

var notNumber = math.NaN()

type frameKind uint8

const (
	constructing frameKind = 1 << iota
	enteredFromGo
	// resumed marks a coroutine, which waits in the slot below the frame.
	resumed
)

// A frame records one running function.
type frame struct {
	ip        *instruction // up to date except in the top frame while the loop is on a fast path
	callee    Value
	newTarget Value // only when constructing
	// trail is a hash of where every caller is, or of the profile's path to them. It is stale
	// in a frame from before profiling started, until the first allocation asks for its path.
	trail uint64
	base  uint32
	code  uint32
	count uint32 // of arguments
	// callers is the profile's path to this frame plus one, or 0 until something asks for it.
	callers uint32
	kind    frameKind
	_       [15]byte // a size of 64 makes indexing a shift
}

// save records the running instruction. Its code keeps it alive, so the store needs no write barrier of Go's.
func (f *frame) save(ip *instruction) {
	*(*uintptr)(unsafe.Pointer(&f.ip)) = uintptr(unsafe.Pointer(ip))
}

// siteKey is a hash of an instruction of this frame, and of where all its callers are.
func (f *frame) siteKey(ip *instruction) uint64 {
	return bits.RotateLeft64((f.trail+uint64(uintptr(unsafe.Pointer(ip))))*golden, 29)
}

// boxSite is what to add to a site key for the ledger's key of the boxes made there.
var boxSite = heap.SiteOf(0, heap.KindHeapNumber, heap.NumberBytes)

// golden is the multiplier of Fibonacci hashing.
const golden = 0x9E3779B97F4A7C15

// frame needs no bounds check, since reach and hasRoom keep depth below maxDepth.
func (m *Machine) frame() *frame {
	return (*frame)(unsafe.Add(unsafe.Pointer(&m.frames), uintptr(m.depth)*unsafe.Sizeof(frame{})))
}

func (m *Machine) code() *code { return m.codeAt(m.frame().code) }

func (m *Machine) windowAt(base uint32) *window {
	return (*window)(unsafe.Add(unsafe.Pointer(m.stack), uintptr(base)*8))
}

// reload returns the state that the loop saved before a call. Reading it back keeps Go from spilling it at every instruction.
func (m *Machine) reload() (*instruction, *window) {
	f := m.frame()
	return f.ip, m.windowAt(f.base)
}

func (f *frame) above() *frame { return (*frame)(unsafe.Add(unsafe.Pointer(f), unsafe.Sizeof(*f))) }
func (f *frame) below() *frame {
	return (*frame)(unsafe.Add(unsafe.Pointer(f), -int(unsafe.Sizeof(*f))))
}

func (w *window) above(slot uint16) *window {
	return (*window)(unsafe.Add(unsafe.Pointer(w), uintptr(slot)*8))
}

// pad makes the parameters that got no argument undefined.
func (w *window) pad(count, firstLocal uint16) {
	for slot := bytecode.FirstParameter + count; slot < firstLocal; slot++ {
		w.v[slot], w.f[slot] = value.Undefined, notNumber
	}
}

// hasRoom is the quick part of reach, for a call whose arguments are inside the running frame.
func (m *Machine) hasRoom(call *callInstruction) bool {
	return m.frame().base+uint32(call.base) < m.reached && m.depth < maxDepth-1
}

// top returns the first slot that no running function uses.
func (m *Machine) top() uint32 {
	f := m.frame()
	return max(f.base+max(m.codeAt(f.code).slots, bytecode.FirstParameter+f.count), m.reserved)
}

// reach reports whether the stack has room for a frame at base with so many arguments.
func (m *Machine) reach(base uint32, count int) bool {
	end := int(base) + count
	if end >= maxBase || m.depth >= maxDepth-1 {
		return false
	}
	if end >= int(m.reached) {
		m.reached = uint32(min(end+256, maxBase))
	}
	return true
}

// put stores a value from the heap or from Go in a slot.
func (m *Machine) put(w *window, slot uint16, v Value) {
	w.v[slot], w.f[slot] = v, m.floatHalf(v)
}

func (m *Machine) floatHalf(v Value) float64 {
	if v.Tag() == value.TagInt {
		return float64(int64(v) >> 8)
	} else if v.Tag() == value.TagNumber {
		return m.h.Numbers[v>>32]
	}
	return notNumber
}

// putAll stores values from a slot of the stack up.
func (m *Machine) putAll(at uint32, values []Value) {
	copy(m.stack.values[at:], values)
	for i, v := range m.stack.values[at:][:len(values)] {
		m.stack.floats[int(at)+i] = m.floatHalf(v)
	}
}

func (w *window) putNumber(slot uint16, f float64) { w.v[slot], w.f[slot] = raw, f }

// escape returns a slot's value for keeping, in a box if it needs one. The slot keeps the box for its next use.
func (m *Machine) escape(w *window, slot uint16) Value {
	if w.v[slot] == raw {
		w.v[slot] = m.box(w.f[slot])
	}
	return w.v[slot]
}

// box is the heap's Number, with the loop's short cuts.
func (m *Machine) box(f float64) Value {
	h := m.h
	if isSmi(f) {
		return smi(f)
	}
	v := nextBox(h, value.TagNumber)
	if !isFraction(f) || !hasBox(h) || h.Profiling && (h.Silence != 0 || !h.CountKnown(m.siteKey()+boxSite, v)) {
		return h.Number(f)
	}
	addBox(h, f)
	return v
}

// borrow is escape for a use where V8 needs no box.
func (m *Machine) borrow(w *window, slot uint16) Value {
	if w.v[slot] == raw {
		return m.h.TempNumber(w.f[slot])
	}
	return w.v[slot]
}

func (w *window) isNumber(slot uint16) bool {
	return w.v[slot].Tag()-value.TagRaw <= value.TagNumber-value.TagRaw
}

// visitRoots shows the collector every slot of the running frames, dead or not,
// and clears those above. So a slot never holds a stale index, and a new frame need not be cleared.
func (m *Machine) visitRoots(v *heap.Visitor) {
	top := m.top()
	v.VisitAll(m.stack.values[:top])
	if dirty := min(m.reached+m.largestFrame+bytecode.FirstParameter, stackSlots); dirty > top {
		clear(m.stack.values[top:dirty])
	}
	m.reached = min(top+64, maxBase)
	for i := range m.frames[:m.depth+1] {
		f := &m.frames[i]
		v.Visit(&f.callee)
		if f.kind&constructing != 0 {
			v.Visit(&f.newTarget)
		}
	}
	v.Visit(&m.lastThrown)
}

// The loop reads the heap's vectors without bounds checks. That is sound because
// every Value in a frame or in the heap is valid, and no pointer outlives an allocation.

func cellAt(h *heap.Heap, block Value) *Value {
	return (*Value)(unsafe.Add(h.BlockBases[uint8(block)], block>>32*8))
}

func doubleAt(h *heap.Heap, block Value) *float64 {
	return (*float64)(unsafe.Add(h.BlockBases[uint8(block)], block>>32*8))
}

func numberAt(h *heap.Heap, v Value) *float64 {
	return (*float64)(unsafe.Add(*(*unsafe.Pointer)(unsafe.Pointer(&h.Numbers)), v>>32*8))
}

func objectAt(h *heap.Heap, v Value) *heap.Object {
	return (*heap.Object)(unsafe.Add(*(*unsafe.Pointer)(unsafe.Pointer(&h.Objects)), uintptr(v>>32)*unsafe.Sizeof(heap.Object{})))
}

func arrayAt(h *heap.Heap, v Value) *heap.Array {
	return (*heap.Array)(unsafe.Add(*(*unsafe.Pointer)(unsafe.Pointer(&h.Arrays)), uintptr(v>>32)*unsafe.Sizeof(heap.Array{})))
}

func viewAt(h *heap.Heap, v Value) *heap.View {
	return (*heap.View)(unsafe.Add(*(*unsafe.Pointer)(unsafe.Pointer(&h.Views)), uintptr(v>>32)*unsafe.Sizeof(heap.View{})))
}

func closureAt(h *heap.Heap, v Value) *heap.Function {
	return (*heap.Function)(unsafe.Add(*(*unsafe.Pointer)(unsafe.Pointer(&h.Closures)), uintptr(v>>32)*unsafe.Sizeof(heap.Function{})))
}

// cellOf names one slot of a block, in the form of a block that starts there.
func cellOf(block Value, slot int) Value { return block + Value(slot)<<32 }

// hasBox reports whether the loop can make a box without growing the vector.
func hasBox(h *heap.Heap) bool { return len(h.Numbers) < cap(h.Numbers) }

// nextBox returns what addBox will make, so that it can be counted first.
func nextBox(h *heap.Heap, tag value.Tag) Value { return value.Ref(tag, len(h.Numbers)) }

func addBox(h *heap.Heap, f float64) {
	n := len(h.Numbers)
	h.Numbers = h.Numbers[:n+1]
	h.Numbers[n] = f
	h.Allocated += 8
}

// smi converts a number for which isSmi holds.
func smi(f float64) Value { return value.Int(int(int32(f))) }

// isFraction reports whether a number certainly needs a box.
func isFraction(f float64) bool { return float64(int64(f)) != f && f == f }
