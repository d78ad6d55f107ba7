package heap

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gcprof/engine/internal/value"
)

// A cycle is a major collection that marks a snapshot on another goroutine while the program runs, and moves nothing.
//
// It starts at the end of a minor collection, and finishes at the end of a later one that is chosen by the bytes
// allocated alone, so a program's collections are the same in every run. Each minor collection in between raises a
// quota of marking. If the goroutine is behind it, or there is only one processor, the mutator makes up the rest.
type cycle struct {
	// collector has its own copy of each space, with the free list as it was at the start.
	collector
	// revived holds the weakly held keys that the program has read since the start.
	revived map[Value]bool
	// startSize is the heap's size at the start. The cycle finishes when quota reaches it.
	startSize, quota int
	checkSnapshot    func() // only in stress mode

	// mu guards the marker and the marks.
	mu sync.Mutex
	// assistMu is held while the mutator marks. The goroutine waits for it between steps, so the two do not contend for mu.
	assistMu    sync.Mutex
	tracedBytes atomic.Int64
	isDone      atomic.Bool // marking is complete or abandoned
}

const (
	// minQuotaStep is what each minor collection adds to the quota.
	minQuotaStep = 2 << 20
	// quotaPerPromotedByte is what each promoted byte adds, so that the heap grows by at most half during a cycle.
	quotaPerPromotedByte = 2
)

// startCycle takes the snapshot. The nursery must be empty.
func (h *Heap) startCycle() {
	floor := *h.floor()
	c := &cycle{collector: collector{heap: h, major: true, floor: &floor}, revived: map[Value]bool{}, startSize: h.collector.oldSize}
	v := &c.visitor
	v.collector, v.foreignRefs = &c.collector, map[int][]Value{}
	for _, live := range h.collector.spaces {
		c.spaces = append(c.spaces, c.snapshotSpace(live))
	}
	for tag, live := range &h.collector.byTag {
		if live != nil {
			c.byTag[tag] = c.spaces[live.id]
		}
	}
	c.setBases()
	c.markRoots()
	if h.options.Stress {
		c.checkSnapshot = c.newSnapshotCheck()
	}
	h.cycle, h.Barriers = c, [256]Value{}
	if h.collector.workers > 1 {
		go c.markInBackground()
	}
}

func (c *cycle) snapshotSpace(live *space) *space {
	s := &space{vector: live.vector, id: live.id, tag: live.tag, shift: live.shift, refCount: live.refCount, slotBytes: live.slotBytes}
	limit := int(c.heap.Marks[s.tag])
	s.begin(min(c.floor.lengths[s.id], limit), limit)
	// A record that is free now may hold a promoted survivor by the end.
	first := s.base >> s.shift
	for start, end := range live.free.runs(first, limit>>s.shift, true) {
		s.marks.assign(start-first, end-first, true)
	}
	if s.free = slices.Clone(live.free); s.refCount > 0 {
		s.pages = make([]page, (limit+pageSlots-1)/pageSlots)
		// What the floor protects is alive whether or not anything refers to it.
		for start, end := range s.free.runs(0, first, false) {
			c.visitor.ranges = append(c.visitor.ranges, slotRange{s, start << s.shift, end << s.shift})
		}
	}
	return s
}

// markRoots reads all that the marker may not: the Values outside the vectors, and which atoms are immortal.
func (c *cycle) markRoots() {
	h, v := c.heap, &c.visitor
	var refs []Value
	recorder := &Visitor{observe: func(ref Value) { refs = append(refs, ref) }}
	c.visitExternalRoots(recorder)
	v.markAll(refs)
	for index, record := range h.foreigns[:h.Marks[value.TagForeign]] {
		if tracer, ok := record.data.(Tracer); ok {
			refs = nil
			tracer.Trace(recorder)
			if v.foreignRefs[index] = refs; index < c.byTag[value.TagForeign].base {
				v.markAll(refs)
			}
		}
	}
	for index := range h.atoms.list {
		if h.atoms.list[index].flags&atomLive != 0 && c.isAtomAlive(index) {
			c.atomMarks.set(uint(index))
		}
	}
}

func (c *cycle) markInBackground() {
	for !c.isDone.Load() {
		c.assistMu.Lock()
		c.mu.Lock()
		c.assistMu.Unlock()
		c.markStep()
		c.mu.Unlock()
	}
}

// markUntil has the mutator mark until so many bytes are traced or nothing is left.
func (c *cycle) markUntil(bytes int) {
	isBehind := func() bool { return !c.isDone.Load() && int(c.tracedBytes.Load()) < bytes }
	if !isBehind() {
		return
	}
	c.assistMu.Lock()
	defer c.assistMu.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	for isBehind() {
		c.markStep()
	}
}

// markStep does a bounded part of the marking, or its last part. The caller holds mu.
func (c *cycle) markStep() {
	v := &c.visitor
	if v.hasWork() {
		c.tracedBytes.Add(int64(v.step()))
	} else if !c.isDone.Load() {
		v.resolveWeakTables()
		c.isDone.Store(true)
	}
	v.unlockPage()
}

// advance raises the quota after a minor collection, and returns when marking has reached it.
func (c *cycle) advance(promotedBytes int) {
	if c.checkSnapshot != nil {
		c.quota += c.startSize/(stressMajorEvery/2) + 1
	} else {
		c.quota += minQuotaStep + quotaPerPromotedByte*max(promotedBytes, 0)
	}
	c.markUntil(c.quota)
}

func (c *cycle) isDue() bool { return c.quota >= c.startSize }

// abandonCycle stops any concurrent marking, and discards its result.
func (h *Heap) abandonCycle() {
	if c := h.cycle; c != nil {
		c.isDone.Store(true)
		c.mu.Lock() // waits for the step that is under way
		c.visitor.marker = marker{}
		c.mu.Unlock()
		h.cycle, h.Barriers = nil, h.Marks
	}
}

// finishCycle frees what was unreachable in the snapshot. The nursery must be empty.
func (h *Heap) finishCycle() {
	c, start, event := h.cycle, time.Now(), Collection{Major: true, Before: h.Size()}
	c.markUntil(math.MaxInt)
	c.mu.Lock()
	c.markRevived()
	c.mu.Unlock()
	if c.checkSnapshot != nil {
		c.checkSnapshot()
	}
	h.cycle, h.Barriers = nil, h.Marks
	c.visitor.clearWeakTables()
	for i, s := range c.spaces {
		h.collector.spaces[i].freeUnmarked(s)
		s.pages, s.data = nil, nil
	}
	c.sweepAtoms()
	c.atomMarks = append(c.atomMarks[:0], make([]uint64, len(h.atoms.list)/64+1)...)
	for index := range h.atoms.list {
		if h.atoms.list[index].flags&atomLive != 0 {
			c.atomMarks.set(uint(index))
		}
	}
	h.settleCycle(c)
	h.Epoch++
	h.collector.oldSize = h.Size()
	// What has been promoted since the start may be garbage too, so it does not count as alive.
	h.endPause(event, start, min(max(c.startSize-(event.Before-h.collector.oldSize), 0), h.options.Limit))
}

// markRevived marks what the program has reached through weak references since the start.
func (c *cycle) markRevived() {
	v, hasRevived := &c.visitor, false
	for key := range c.revived {
		if !c.isAlive(key) {
			v.mark(key)
			hasRevived = true
		}
	}
	if hasRevived {
		v.drain()
		v.resolveWeakTables()
	}
	v.unlockPage()
}

// isFreed reports whether a finished cycle has freed v, which existed when it finished.
func (c *cycle) isFreed(v Value) bool {
	if v.IsSymbol() {
		return !c.atomMarks.has(uint(v.Index()))
	}
	return !c.isAlive(v)
}

// freeUnmarked adds to the free list the records that a cycle's copy of the space has not marked.
func (s *space) freeUnmarked(marked *space) {
	first, words := marked.base>>s.shift, (marked.limit>>s.shift+63)/64
	s.free, s.firstFree = append(s.free, make([]uint64, max(words-len(s.free), 0))...), 0
	for start, end := range marked.marks.runs(0, marked.recordCount(), false) {
		s.free.assign(first+start, first+end, true)
		s.erase((first+start)<<s.shift, (first+end)<<s.shift)
		s.freeCount += end - start
	}
}
