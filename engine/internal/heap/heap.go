// Package heap stores every JavaScript value that does not fit in a [value.Value], and collects the garbage.
//
// Each type has a vector of its own, and a Value holds an index into it. What lies above a vector's
// high-water mark is young. A collection marks through one queue for each type, then slides the survivors
// down and shifts the indexes that refer to them. A large heap is marked concurrently instead, and not
// compacted: its dead records go on free lists, which the survivors of minor collections fill.
//
// Allocation never collects, but it may move a vector in Go's memory: never keep a pointer or a slice into
// a vector across an allocation. The vectors are exported so that the interpreter can read them without a call.
package heap

import (
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"unsafe"

	"gcprof/engine/internal/value"
)

// Value is the JavaScript value.
type Value = value.Value

// DefaultLimit is the heap limit unless [Options] gives another.
const DefaultLimit = 2 << 30

// ErrLimit ends a program whose heap outgrows its limit.
var ErrLimit = errors.New("JavaScript heap out of memory")

// Termination is the panic that ends a program at once. No JavaScript can catch it.
type Termination struct{ Err error }

// Options configures a Heap. The zero value is ready to use.
type Options struct {
	// Limit is the most bytes that may be alive, ArrayBuffers included.
	Limit int
	// Stress collects at every safepoint, makes survivors move, and checks the remembered set against a full scan.
	Stress bool
	// Workers is the most goroutines that collect a large heap, the mutator included. The default is GOMAXPROCS, up to 4.
	Workers int
}

// Heap is the memory of one agent. Only one goroutine may use it, but any may set Attention.
type Heap struct {
	// Allocated counts every byte that the heap has ever handed out.
	Allocated int
	// Trigger is the value of Allocated past which a safepoint calls [Heap.CollectIfDue].
	Trigger int
	// Attention asks the next safepoint to serve requests from other goroutines.
	Attention atomic.Bool
	// Epoch rises whenever an inline cache of an inherited or dictionary property may have gone stale.
	Epoch uint32
	// Profiling is set while allocations are being counted.
	Profiling bool
	// IndexedPrototypes is set once a hole in a plain array might find an inherited element.
	IndexedPrototypes bool
	// Silence is above zero while the engine allocates something that V8 would not.
	Silence int

	Numbers  []float64
	Objects  []Object
	Arrays   []Array
	Views    []View
	Closures []Function
	Natives  []Function
	Bounds   []Function
	Buffers  []Buffer
	Shapes   []Shape
	// Cells and Doubles hold blocks of 1<<class slots, one vector for each class.
	Cells   [32][]Value
	Doubles [32][]float64

	// BlockBases holds, by tag, the address of the first slot of each vector in Cells and Doubles.
	BlockBases [256]unsafe.Pointer

	// Marks holds each tag's high-water mark: a Value is young when its index is at or above it.
	Marks [256]Value
	// Barriers holds, for each tag, the index from which storing a Value in an old record needs the write barrier.
	// It equals Marks, except that it is zero during concurrent marking, when every such store does.
	Barriers [256]Value

	// Site returns the path of the running instruction; see [Heap.Path].
	Site func() uint32
	// SiteKey, if set, is quicker than Site. It returns a hash that differs whenever the paths do.
	SiteKey func() uint64
	// OnCollect, if set, is told of each collection when it ends.
	OnCollect func(Collection)
	// AfterMajor lists the functions to call after each major collection. They may allocate, but not run JavaScript.
	AfterMajor []func()

	strings  []stringRecord
	bigInts  []bigIntRecord
	tables   []table
	foreigns []foreign
	atoms    atomTable

	transitions    map[transition]uint32
	computedShapes int
	smallTexts     [256]smallText
	shortTexts     []byte           // the unused rest of a chunk; see newShortText
	growing        [4]value.Builder // the buffers of the long ropes that were last flattened, the latest first
	lastHash       uint32

	options        Options
	roots          roots
	floors         []floor
	depth          int // calls from Go into JavaScript that have not returned
	collector      collector
	hasCachedYoung bool   // see NoteCached
	cycle          *cycle // the concurrent marking that is under way, or nil
	oldExternal    int    // bytes that old records hold outside the vectors
	youngExternal  int
	reservedBytes  int // see ReserveExternalBytes
	paths          pathTable
	ledger
}

// New returns an empty heap.
func New(options Options) *Heap {
	if options.Limit <= 0 {
		options.Limit = DefaultLimit
	}
	h := &Heap{
		Epoch:       1,
		Numbers:     []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1)},
		Shapes:      []Shape{DictionaryShape: {}, EmptyShape: {}},
		atoms:       newAtomTable(),
		transitions: map[transition]uint32{},
		options:     options,
	}
	h.Cells[0] = []Value{value.Hole} // EmptyBlock
	h.collector.init(h)
	h.updateBlockBases()
	h.pushFloor()
	h.floors[0].allocated = -1
	h.setMarks()
	h.setTrigger()
	return h
}

// NoteCached must be told of the Values that a cache keeps under the present Epoch without rooting them.
// A minor collection raises the Epoch only if one of them is young.
func (h *Heap) NoteCached(x, y Value) {
	if h.IsYoung(x) || h.IsYoung(y) {
		h.hasCachedYoung = true
	}
}

// Limit returns the most bytes that may be alive.
func (h *Heap) Limit() int { return h.options.Limit }

// Size returns the bytes that the heap holds now, garbage included.
func (h *Heap) Size() int {
	size := h.oldExternal + h.youngExternal + h.reservedBytes
	for _, s := range h.collector.spaces {
		size += (s.length() - s.freeCount<<s.shift) * s.slotBytes
	}
	return size
}

// Fits reports whether one allocation of so many bytes could stay within the limit.
func (h *Heap) Fits(bytes int) bool { return bytes >= 0 && bytes <= h.options.Limit }

// Demand ends the program if bytes more would take the heap so far past its limit that garbage cannot be
// the reason. It guards code that allocates without reaching a safepoint.
func (h *Heap) Demand(bytes int) {
	if h.Size()+bytes > h.options.Limit+h.options.Limit/2 {
		h.exhausted()
	}
}

func (h *Heap) exhausted() {
	panic(Termination{fmt.Errorf("%w: the limit is %d MiB", ErrLimit, h.options.Limit>>20)})
}

// largeBytes is the size from which memory outside the vectors is checked against the limit at once.
const largeBytes = 64 << 10

// charge accounts for memory that owner holds outside the vectors.
func (h *Heap) charge(owner Value, bytes int) {
	if bytes >= largeBytes {
		h.Demand(bytes)
	}
	h.Allocated += bytes
	if h.IsYoung(owner) {
		h.youngExternal += bytes
	} else {
		h.oldExternal += bytes
	}
}

// Number returns f as a Value, in a new box unless it is a safe integer.
func (h *Heap) Number(f float64) Value {
	if n := int32(f); float64(n) == f && n != 0 {
		return value.Int(int(n))
	}
	v := h.TempNumber(f)
	if h.Profiling && v != value.Zero && v != value.NaN {
		h.Count(KindHeapNumber, NumberBytes, v) // V8 also boxes the integers beyond 32 bits
	}
	return v
}

// TempNumber is [Heap.Number] for a box that V8 would not make: a profile leaves it out.
func (h *Heap) TempNumber(f float64) Value {
	if n, ok := SafeInteger(f); ok {
		return value.Int(n)
	}
	if f != f {
		return value.NaN
	}
	return h.newBox(value.TagNumber, f)
}

func (h *Heap) newBox(tag value.Tag, f float64) Value {
	index := extend(h, &h.Numbers, 1)
	h.Numbers[index] = f
	return value.Ref(tag, index)
}

// SafeInteger converts f if a Value can hold it inline. Negative zero is not such a number.
func SafeInteger(f float64) (int, bool) {
	n := int(f)
	return n, math.Float64bits(float64(n)) == math.Float64bits(f) && uint(n+value.MaxSafeInteger) <= 2*value.MaxSafeInteger
}

// Float returns the value of a number.
func (h *Heap) Float(v Value) float64 {
	if v.IsInt() {
		return float64(v.Int())
	}
	return h.Numbers[v.Index()]
}
