package heap

import (
	"unsafe"

	"gcprof/engine/internal/value"
)

// roots is everything outside the vectors that refers into them, and the old slots that refer to young things.
type roots struct {
	hooks   []func(*Visitor)
	handles map[*Handle]struct{}
	held    [][]Value // chunks of a stack, so that growing it moves nothing
	// constants never change, so a minor collection visits only those from freshConstants on.
	constants      [][]Value
	freshConstants int
	keptDuringJob  Value

	// remembered lists old records, and single slots of old blocks.
	remembered []Value
	// touched lists the old foreign records that may have been changed.
	touched []Value
}

// Tracer is Go data that holds Values.
type Tracer interface {
	// Trace visits each Value, by a pointer to where it is really stored.
	Trace(*Visitor)
}

// AddRoots has every collection call visit, for Values that Go code keeps between calls.
func (h *Heap) AddRoots(visit func(*Visitor)) { h.roots.hooks = append(h.roots.hooks, visit) }

// Keep makes a slice of constants a root for ever. Only the collector may change it afterwards.
func (h *Heap) Keep(constants []Value) {
	if len(constants) > 0 {
		h.roots.constants = append(h.roots.constants, constants)
	}
}

// Handle keeps one Value alive and up to date until it is released.
type Handle struct{ Value Value }

// NewHandle returns a handle on v.
func (h *Heap) NewHandle(v Value) *Handle {
	if h.roots.handles == nil {
		h.roots.handles = map[*Handle]struct{}{}
	}
	handle := &Handle{v}
	h.roots.handles[handle] = struct{}{}
	return handle
}

// Release ends a handle.
func (h *Heap) Release(handle *Handle) { delete(h.roots.handles, handle) }

const heldChunk = 256

// Hold copies values into a slice that collections keep up to date, until [Heap.Drop]. The two nest like calls.
func (h *Heap) Hold(values ...Value) []Value {
	held := &h.roots.held
	last := len(*held) - 1
	if last < 0 || len((*held)[last])+len(values) > cap((*held)[last]) {
		*held = append(*held, make([]Value, 0, max(heldChunk, len(values))))
		last++
	}
	chunk := &(*held)[last]
	start, end := len(*chunk), len(*chunk)+len(values)
	*chunk = (*chunk)[:end]
	for i, v := range values { //nolint:staticcheck // quicker than copy for so few
		(*chunk)[start+i] = v
	}
	return (*chunk)[start:end:end]
}

// Drop ends a [Heap.Hold], and any later ones that a [Termination] has skipped.
func (h *Heap) Drop(values []Value) {
	for last := len(h.roots.held) - 1; len(values) > 0; last-- {
		chunk := h.roots.held[last]
		offset := (uintptr(unsafe.Pointer(&values[0])) - uintptr(unsafe.Pointer(unsafe.SliceData(chunk)))) / 8
		if offset < uintptr(cap(chunk)) {
			h.roots.held[last] = h.roots.held[last][:offset]
			h.roots.held = h.roots.held[:last+1]
			return
		}
	}
}

// foreign is Go data that a JavaScript object owns.
type foreign struct {
	data    any
	fetched int // Heap.Allocated when Go code got hold of the data
	touched bool
}

// NewForeign puts Go data in the heap, to live as long as something refers to it. Data that holds Values must be a [Tracer].
func (h *Heap) NewForeign(data any) Value {
	index := extend(h, &h.foreigns, 1)
	h.foreigns[index] = foreign{data: data, fetched: h.Allocated}
	return value.Ref(value.TagForeign, index)
}

// Foreign returns the data that [Heap.NewForeign] was given. Fetching it is the write barrier: the caller
// may store Values in it for as long as its own local Values stay valid.
func (h *Heap) Foreign(v Value) any {
	record := &h.foreigns[v.Index()]
	if !record.touched && !h.IsYoung(v) {
		record.fetched, record.touched = h.Allocated, true
		h.roots.touched = append(h.roots.touched, v)
	}
	return record.data
}

// floor is a set of vector lengths under which nothing moves or dies, so that Go code which has called
// into JavaScript can keep Values in its local variables.
type floor struct {
	depth     int // the call that it protects
	lengths   []int
	allocated int // Heap.Allocated when it was laid
	clock     int // the same for the ledger
	nextMajor int // the heap size that is worth a major collection above it
}

// floorDelay is how much a call may allocate before its floor is laid. Most calls return sooner and never
// pay for one; a floor that is laid late only protects a little more than it must.
const floorDelay = 32 << 10

// RaiseFloor keeps everything that exists now alive and in place, until LowerFloor is given its result.
func (h *Heap) RaiseFloor() (trigger int) {
	trigger = h.Trigger
	h.depth++
	if !h.options.Stress {
		h.Trigger = h.Allocated + floorDelay
	}
	return trigger
}

// LowerFloor undoes [Heap.RaiseFloor].
func (h *Heap) LowerFloor(trigger int) {
	h.depth--
	h.Trigger = trigger
	if h.floor().depth > h.depth {
		h.popFloors()
	}
}

func (h *Heap) popFloors() {
	for h.floor().depth > h.depth {
		h.floors = h.floors[:len(h.floors)-1]
	}
	h.Trigger = -1 // a collection that had to wait for the call may be due now
}

// Checkpoint returns a function that undoes every floor and hold from now on, after a [Termination].
func (h *Heap) Checkpoint() (restore func()) {
	depth, trigger, silence := h.depth, h.Trigger, h.Silence
	h.Hold()
	chunks := len(h.roots.held)
	held := h.roots.held[chunks-1]
	return func() {
		h.roots.held = append(h.roots.held[:chunks-1], held)
		h.depth, h.Silence = depth+1, silence
		h.LowerFloor(trigger)
	}
}

func (h *Heap) floor() *floor { return &h.floors[len(h.floors)-1] }

func (h *Heap) pushFloor() {
	lengths := make([]int, len(h.collector.spaces))
	for i, s := range h.collector.spaces {
		lengths[i] = s.length()
	}
	h.floors = append(h.floors, floor{h.depth, lengths, h.Allocated, h.clock, h.nextMajor(h.Size())})
}
