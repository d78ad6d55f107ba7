// Package vm runs bytecode. It links each function, on its first call, into
// instructions that address frame slots and carry their own inline caches.
//
// run.go is the loop, with every fast path; slow.go sends the rest to the other
// files. Calls between JavaScript functions never recurse in Go. A double gets
// a box only where optimised V8 gives it one when nothing is inlined, and unless
// allocations are being counted it crosses a call without one.
//
// Every result is a Value that may have the thrown bit.
package vm

import (
	"slices"
	"unsafe"

	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/compiler"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Value is the JavaScript value.
type Value = value.Value

// Host is what modules need from their surroundings.
type Host struct {
	// Resolve returns the module that a specifier names, the same one each time, or a thrown error.
	Resolve func(referrer *Source, specifier string) (*Module, Value)
	// ImportMeta fills in a module's import.meta.
	ImportMeta func(module *Module, meta Value)
}

// A Machine runs the JavaScript of one agent.
type Machine struct {
	h     *heap.Heap
	stack *stack
	// depth indexes the running frame. Frame 0 stands for Go.
	depth int
	// countdown is how many more back-edges and calls may pass before a safepoint looks for work.
	countdown int
	// reached is above the base of every frame since the last collection.
	reached uint32
	// reserved is above the arguments of a call that is being prepared outside any frame.
	reserved     uint32
	largestFrame uint32
	codes        []*code
	inline       inlineFunctions
	// result is what the slow path leaves for Go when it leaves the loop.
	result Value

	// Host must be set before a module is linked.
	Host Host
	// Dialect is the grammar of scripts.
	Dialect compiler.Dialect
	// DisableCodeGeneration makes eval and the Function constructors throw.
	DisableCodeGeneration bool

	a          *ecmascript.Agent
	work       int // back-edges and calls so far, plus countdown
	manyRealms bool
	mainRealm  *realm
	realms     map[*ecmascript.Realm]*realm
	intrinsics []intrinsic // by the Code of a native function
	natives    natives
	iteration  iterationGuard
	bigInts    bigIntScratch
	modules    []*Module
	// moduleClock orders the steps of module evaluation.
	moduleClock  int
	dynamic      map[dynamicKey]*code
	dynamicBytes int
	// literalRoots holds the root shape of object literals, by their number of properties as in V8.
	literalRoots map[uint32]uint32
	// literals holds, for each object literal that has run, its shape before its first key and after each.
	literals [][]uint32
	// undefinedCell is where a cache finds a property that does not exist.
	undefinedCell [1]Value

	lastThrown      Value
	lastThrow       location
	lastSyntaxError Position

	loads  [cacheSize]cacheEntry
	stores [cacheSize]cacheEntry
	frames [maxDepth]frame
}

// A realm is the state that the machine keeps for each global object.
type realm struct {
	*ecmascript.Realm
	lexicals map[Value]*lexical
}

// A unit is one compiled source text.
type unit struct {
	source *Source
	realm  *realm
	module *Module
	marks  []mark // as far as positions have been asked for
	eval   bool
	origin location // of the code that first evaluated the text
}

// A code is a function's bytecode and, once it has run, its linked form.
type code struct {
	// call is where a call without new enters.
	call       *instruction
	firstLocal uint16
	makesThis  bool // it is a constructor, and not a derived one
	slots      uint32
	index      uint32
	start      *instruction
	*bytecode.Function
	unit *unit

	// stubs are where the function is entered before it is linked, and a class constructor without new.
	stubs         [2]instruction
	instructions  []instruction
	origins       []int32 // by instruction: the index of its bytecode
	labels        []int32 // by label: the index of its instruction
	names         []Value
	templates     []Value
	instances     instances
	instanceCheck instanceCheck
}

// New gives an agent the means to run JavaScript. The built-ins must be installed already.
func New(a *ecmascript.Agent) *Machine {
	m := &Machine{
		a: a, h: a.Heap, stack: new(stack), countdown: 1, work: 1,
		realms: map[*ecmascript.Realm]*realm{}, literalRoots: map[uint32]uint32{}, dynamic: map[dynamicKey]*code{},
	}
	m.codes = []*code{{Function: &bytecode.Function{}}}
	m.undefinedCell[0] = m.h.NewBlock(1)
	m.h.Keep(m.undefinedCell[:])
	m.h.AddRoots(m.visitRoots)
	m.h.AddRoots(m.visitModules)
	m.h.Site, m.h.SiteKey = m.site, m.siteKey
	a.CallClosure, a.ConstructClosure = m.callClosure, m.constructClosure
	a.ClosureInfo, a.InitClosure = m.closureInfo, m.initClosure
	a.PeekCached = m.peek
	a.StackTrace, a.Locate = m.stackTrace, m.locate
	a.DynamicFunction, a.Unwind = m.DynamicFunction, m.checkpoint
	a.SetExotic(heap.ClassArguments, mappedArguments{})
	a.SetExotic(heap.ClassNamespace, namespace{})
	m.defineNatives()
	a.Work, a.Installers = m.Work, append(slices.Clip(a.Installers), m.installRealm)
	m.installRealm(a)
	m.mainRealm = m.realm()
	m.findIntrinsics()
	return m
}

// installRealm adds eval and the coroutines' built-ins to the agent's current realm.
func (m *Machine) installRealm(a *ecmascript.Agent) {
	m.realms[a.Realm] = &realm{Realm: a.Realm, lexicals: map[Value]*lexical{}}
	m.manyRealms = len(m.realms) > 1
	m.installEval()
	m.installGenerators()
	m.installAsync()
}

func (m *Machine) realm() *realm { return m.realms[m.a.Realm] }

// Work returns how many loop iterations and calls have run. It does not depend on time.
func (m *Machine) Work() int { return m.work - m.countdown }

// safepointInterval is how many back-edges and calls pass between looks at the heap and at other goroutines.
const safepointInterval = 1024

func (m *Machine) setCountdown(n int) {
	m.work += n - m.countdown
	m.countdown = n
}

func (m *Machine) wantsSafepoint() bool { return m.h.Allocated > m.h.Trigger || m.h.Attention.Load() }

func (m *Machine) safepoint() {
	m.setCountdown(safepointInterval)
	if m.wantsSafepoint() {
		m.a.Safepoint()
		m.hurry()
	}
}

// hurry brings the next safepoint forward if it has work to do.
func (m *Machine) hurry() {
	if m.wantsSafepoint() {
		m.setCountdown(1)
	}
}

// checkpoint returns a function that drops the frames that a termination abandons.
func (m *Machine) checkpoint() (restore func()) {
	depth, reserved := m.depth, m.reserved
	return func() { m.depth, m.reserved = depth, reserved }
}

func (m *Machine) newCode(function *bytecode.Function, u *unit) *code {
	c := &code{Function: function, unit: u, index: uint32(len(m.codes))}
	c.stubs = [2]instruction{{op: opLink}, {op: opLink}}
	c.call, c.start = &c.stubs[0], &c.stubs[0]
	c.firstLocal = uint16(min(bytecode.FirstParameter+function.Parameters, bytecode.MaxSlots))
	c.slots, c.makesThis = uint32(c.firstLocal), c.IsConstructor() && !c.Is(bytecode.Derived)
	if c.Is(bytecode.ClassConstructor) {
		c.call = &c.stubs[1]
	}
	m.codes = append(m.codes, c)
	return c
}

func (m *Machine) codeOf(closure Value) *code { return m.codeAt(closureAt(m.h, closure).Code) }

// codeAt is m.codes[index] with no bounds check.
func (m *Machine) codeAt(index uint32) *code {
	return *(**code)(unsafe.Add(*(*unsafe.Pointer)(unsafe.Pointer(&m.codes)), uintptr(index)*unsafe.Sizeof(m.codes[0])))
}

func textOf(name bytecode.Name) value.Text {
	if units := name.AsUtf16(); units != nil {
		return value.UTF16(units[1:])
	}
	return value.TextOf(string(name))
}

// name returns one of a function's names as a string that never moves.
func (m *Machine) name(c *code, index int32) Value {
	if c.names == nil {
		c.names = make([]Value, len(c.Names))
	}
	if c.names[index] == value.Undefined {
		c.names[index] = m.intern(c.Names[index])
	}
	return c.names[index]
}

func (m *Machine) intern(name bytecode.Name) Value { return m.h.Intern(textOf(name)) }
