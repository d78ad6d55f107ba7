package heap

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"gcprof/engine/internal/value"
)

const (
	// nurseryBytes is how much is allocated between minor collections.
	nurseryBytes = 2 << 20
	// pacedNurseryBytes takes its place while the ledger's clock decides, in case that runs slow.
	pacedNurseryBytes = 32 << 20
	// minMajorGrowth is the least that the heap grows between major collections.
	minMajorGrowth = 16 << 20
	// serialSweepBytes is how much must survive before more goroutines are worth starting.
	serialSweepBytes = 32 << 20
	// minConcurrentBytes is the heap size from which a major collection is concurrent.
	minConcurrentBytes = 24 << 20
	// never is above every index.
	never = 1 << 32
	// stressMajorEvery is how often a collection in stress mode is a major one, and how often one starts a concurrent cycle.
	stressMajorEvery = 16
)

// Collection describes one finished collection.
type Collection struct {
	Major bool
	Pause time.Duration
	// Before and After are the heap's own size.
	Before, After int
}

type collector struct {
	heap     *Heap
	spaces   []*space
	byTag    [256]*space
	byVector map[unsafe.Pointer]*space
	workers  int
	visitor  Visitor

	count       int
	oldSize     int // Heap.Size when the last collection ended
	collectedAt int // Heap.Allocated when the last collection ended

	// The fields below last for one collection.
	major     bool
	floor     *floor
	bases     [256]Value // by tag, the first index that may move or die
	atomMarks bitset
	tables    []table
}

func (c *collector) init(h *Heap) {
	c.heap = h
	c.visitor.collector = c
	c.addSpaces(h)
	if c.workers = h.options.Workers; c.workers <= 0 {
		c.workers = min(runtime.GOMAXPROCS(0), 4)
	}
}

// setMarks makes everything old.
func (h *Heap) setMarks() {
	for tag, s := range &h.collector.byTag {
		h.Marks[tag] = never
		if s != nil {
			h.Marks[tag] = Value(s.length())
		}
	}
	if h.cycle == nil {
		h.Barriers = h.Marks
	}
}

func (h *Heap) nextMajor(size int) int {
	return min(size+max(size, minMajorGrowth), max(h.options.Limit, size+size/8))
}

func (h *Heap) setTrigger() {
	l, nursery := &h.ledger, nurseryBytes
	if l.options.IsProgram != nil {
		nursery = pacedNurseryBytes
	}
	h.Trigger = max(h.collector.collectedAt, h.floor().allocated) + nursery
	l.due = max(l.collectedAt, h.floor().clock) + nurseryBytes
	if h.options.Stress || l.clock > l.due {
		h.Trigger = -1
	}
}

// CollectIfDue is the one place that decides to collect. Only a safepoint may call it.
func (h *Heap) CollectIfDue() {
	h.layFloor()
	h.setTrigger()
	c := &h.collector
	switch {
	case h.options.Stress && c.count%stressMajorEvery == 0:
		h.Collect(true)
	case h.Allocated > h.Trigger:
		h.Collect(false)
	}
	if !h.options.Stress && c.oldSize > h.floor().nextMajor && h.needsCompaction() {
		h.Collect(true)
	}
}

// needsCompaction reports whether a major collection that is due should stop the program: the heap is small,
// or may be over its limit, or has free records that the survivors of minor collections have not filled.
func (h *Heap) needsCompaction() bool {
	c, freeBytes := &h.collector, 0
	for _, s := range c.spaces {
		freeBytes += s.freeCount << s.shift * s.slotBytes
	}
	return c.oldSize > h.options.Limit || h.cycle == nil && (c.oldSize < minConcurrentBytes || freeBytes > 2*c.oldSize)
}

// shouldStartCycle reports whether a minor collection that has just ended should start concurrent marking.
func (h *Heap) shouldStartCycle() bool {
	if h.options.Stress {
		return h.collector.count%stressMajorEvery == stressMajorEvery/4
	}
	return h.collector.oldSize > h.floor().nextMajor && !h.needsCompaction()
}

// layFloor gives the innermost call from Go the floor that it has so far done without.
func (h *Heap) layFloor() {
	if h.floor().depth < h.depth {
		h.pushFloor()
		h.Demand(0)
	}
}

// Collect collects the young generation, or everything above the floor. Only a safepoint may call it.
func (h *Heap) Collect(major bool) {
	h.layFloor()
	c := &h.collector
	if h.options.Stress {
		c.checkRememberedSet()
	}
	start, previousSize := time.Now(), c.oldSize
	event := Collection{Major: major, Before: h.Size()}
	if major {
		h.abandonCycle()
	}
	c.markAbove(h.floor(), major)
	c.visitor.clearWeakTables()
	c.sweep()
	c.finish()
	if h.cycle != nil {
		h.cycle.advance(c.oldSize - previousSize)
	} else if !major && h.shouldStartCycle() {
		h.startCycle()
	}
	h.endPause(event, start, c.oldSize)
	if h.cycle != nil && h.cycle.isDue() {
		h.finishCycle()
	}
}

// endPause reports a collection. After a major one, liveBytes decides when the next is due.
func (h *Heap) endPause(event Collection, start time.Time, liveBytes int) {
	event.Pause, event.After = time.Since(start), h.Size()
	if h.OnCollect != nil {
		h.OnCollect(event)
	}
	if event.Major {
		h.floor().nextMajor = h.nextMajor(liveBytes)
		if liveBytes > h.options.Limit {
			h.exhausted()
		}
		for _, notify := range h.AfterMajor {
			notify()
		}
	}
}

// markAbove marks what is alive above a floor.
func (c *collector) markAbove(floor *floor, major bool) {
	c.floor, c.major = floor, major
	c.begin()
	c.visitRoots()
	c.visitor.drain()
	c.visitor.resolveWeakTables()
}

// survey marks what the program can reach, whatever the floor, for a caller that will only read the marks.
func (c *collector) survey() {
	c.markAbove(&c.heap.floors[0], true)
	c.visitor.fixups, c.visitor.weakTables = nil, nil
}

func (c *collector) begin() {
	h, major := c.heap, c.major
	for i, s := range c.spaces {
		base := c.floor.lengths[i]
		if !major {
			base = max(base, int(h.Marks[s.tag]))
		}
		s.begin(base, s.length())
	}
	c.setBases()
}

// setBases completes the start of a collection, once each space has begun.
func (c *collector) setBases() {
	h, major := c.heap, c.major
	c.tables = h.tables
	for tag, s := range &c.byTag {
		c.bases[tag] = never
		if s != nil {
			c.bases[tag] = Value(s.base)
		}
	}
	if major {
		c.atomMarks = append(c.atomMarks[:0], make([]uint64, len(h.atoms.list)/64+1)...)
		for _, tag := range []value.Tag{value.TagAtom, value.TagSymbol} {
			c.bases[tag], c.bases[tag|value.ThrownBit] = 0, 0
		}
	}
}

// isCollected reports whether this collection could move or free v.
func (c *collector) isCollected(v Value) bool { return v>>32 >= c.bases[uint8(v)] }

// isAlive reports whether v is known to survive.
func (c *collector) isAlive(v Value) bool {
	if !c.isCollected(v) {
		return true
	}
	if s := c.byTag[uint8(v)]; s != nil {
		return int(v.Index()) >= s.limit || s.marks.has(s.record(v))
	}
	return c.isAtomAlive(int(v.Index()))
}

// isAtomAlive allows for the Go locals under the floor, which may hold any atom that is older than it.
func (c *collector) isAtomAlive(index int) bool {
	a := &c.heap.atoms.list[index]
	return c.atomMarks.has(uint(index)) || a.flags&(atomPinned|atomRevived) != 0 || a.born <= c.floor.allocated
}

// firstYoung returns the first slot of a space that this collection treats as young.
func (c *collector) firstYoung(s *space) int {
	if c.major {
		return 0
	}
	return int(c.heap.Marks[s.tag])
}

// visitExternalRoots visits the Values that live outside the vectors.
func (c *collector) visitExternalRoots(v *Visitor) {
	r := &c.heap.roots
	for _, hook := range r.hooks {
		hook(v)
	}
	for handle := range r.handles {
		v.Visit(&handle.Value)
	}
	for _, chunk := range r.held {
		v.VisitAll(chunk)
	}
	v.Visit(&r.keptDuringJob)
	pools := r.constants[r.freshConstants:]
	if c.major {
		pools = r.constants
	}
	for _, constants := range pools {
		v.VisitAll(constants)
	}
}

func (c *collector) visitRoots() {
	v := &c.visitor
	if c.visitExternalRoots(v); !c.major {
		c.visitRemembered()
	}
	// What the floor protects is alive whether or not anything refers to it.
	for _, s := range c.spaces {
		if s.tag != value.TagTable {
			s.eachRefs(c.firstYoung(s), s.base, v.VisitAll)
		}
	}
	tables := c.byTag[value.TagTable]
	for i := c.firstYoung(tables); i < tables.base; i++ {
		if entries := &c.heap.tables[i].entries; v.deferWeakTable(i) {
			v.fixups = append(v.fixups, fixup{entries, *entries})
		} else {
			v.Visit(entries)
		}
	}
	foreigns := c.byTag[value.TagForeign]
	for i := c.firstYoung(foreigns); i < foreigns.base; i++ {
		v.traceForeign(i)
	}
}

// rememberedRefs returns the Values that an entry of the remembered set stands for.
func (c *collector) rememberedRefs(owner Value) []Value {
	s := c.byTag[owner.Tag()]
	if owner.IsCells() {
		return s.refs(int(owner.Index()), 1)
	}
	return s.refs(int(owner.Index()), s.refCount)
}

func (c *collector) visitRemembered() {
	for _, owner := range c.heap.roots.remembered {
		c.visitor.VisitAll(c.rememberedRefs(owner))
	}
	for _, owner := range c.heap.roots.touched {
		c.visitor.traceForeign(int(owner.Index()))
	}
}

// shift returns where a survivor will be once the vectors are compact.
func (c *collector) shift(v Value) Value {
	if s := c.byTag[uint8(v)]; s != nil && c.isCollected(v) {
		return s.forward(v)
	}
	return v
}

func (c *collector) shiftAll(values []Value) {
	for i, v := range values {
		if c.isCollected(v) {
			if s := c.byTag[uint8(v)]; s != nil {
				values[i] = s.forward(v)
			}
		}
	}
}

// shiftSlots updates the indexes held by the survivors in the slots from up to to.
func (c *collector) shiftSlots(s *space, from, to int) {
	switch {
	case s.refCount == 0 || from >= to:
	case s.isCells():
		c.shiftAll(s.refs(from, to-from))
	default:
		for i := from; i < to; i++ {
			c.shiftAll(s.refs(i, s.refCount))
		}
	}
}

// sweep compacts every vector. They are independent, since shifting an index reads only the marks.
func (c *collector) sweep() {
	surviving := 0
	for i, s := range c.spaces {
		if c.major {
			s.forgetFree()
		}
		surviving += s.planMoves(c.floor.lengths[i]) << s.shift * s.slotBytes
	}
	for _, f := range c.visitor.fixups {
		*f.at = c.shift(f.old)
	}
	clear(c.visitor.fixups)
	c.visitor.fixups = c.visitor.fixups[:0]
	c.heap.settle(c)
	c.keepTouched()

	var next atomic.Int32
	compact := func() {
		for i := next.Add(1) - 1; int(i) < len(c.spaces); i = next.Add(1) - 1 {
			c.spaces[i].compact(c)
		}
	}
	var group sync.WaitGroup
	for i := 1; i < c.workers && surviving > serialSweepBytes; i++ {
		group.Go(compact)
	}
	compact()
	group.Wait()
}

// keepTouched leaves on the list only the foreign records that Go code under the floor may still change.
func (c *collector) keepTouched() {
	h := c.heap
	mayChange := func(index int) bool {
		return index < c.byTag[value.TagForeign].base && h.foreigns[index].fetched <= c.floor.allocated
	}
	touched := h.roots.touched[:0]
	for _, v := range h.roots.touched {
		if h.foreigns[v.Index()].touched = mayChange(int(v.Index())); h.foreigns[v.Index()].touched {
			touched = append(touched, v)
		}
	}
	for i := int(h.Marks[value.TagForeign]); mayChange(i); i++ {
		h.foreigns[i].touched = true
		touched = append(touched, value.Ref(value.TagForeign, i))
	}
	h.roots.touched = touched
}

func (c *collector) finish() {
	h := c.heap
	if h.youngExternal = 0; c.major {
		c.sweepAtoms()
	}
	for _, s := range c.spaces {
		if c.major {
			s.shrink()
			continue
		}
		promoted := s.movedExternal + s.external(c.firstYoung(s), s.length())
		s.oldExternal += promoted
		h.oldExternal += promoted
	}
	h.roots.remembered = h.roots.remembered[:0]
	h.roots.freshConstants = len(h.roots.constants)
	h.setMarks()
	if c.major || h.hasCachedYoung {
		h.Epoch++
		h.hasCachedYoung = false
	}
	c.count++
	c.collectedAt, c.oldSize = h.Allocated, h.Size()
	h.setTrigger()
	if h.options.Stress {
		c.pad()
	}
	h.updateBlockBases()
}

// sweepAtoms frees the atoms that a major collection has found dead, and measures what the heap holds outside its vectors.
func (c *collector) sweepAtoms() {
	h := c.heap
	h.oldExternal = h.atoms.sweep(c.isAtomAlive)
	for _, s := range h.collector.spaces {
		s.oldExternal = s.external(0, s.length())
		h.oldExternal += s.oldExternal
	}
}

// pad puts a dead record at the bottom of each nursery, so that whatever survives next has to move.
func (c *collector) pad() {
	for _, s := range c.spaces {
		if s.shift <= 6 {
			s.pad(1 << s.shift)
		}
	}
}

// checkRememberedSet panics if something old refers to something young without the write barrier knowing.
func (c *collector) checkRememberedSet() {
	h := c.heap
	for _, s := range c.spaces {
		s.data = s.address()
	}
	known := map[*Value]bool{}
	for _, owner := range h.roots.remembered {
		refs := c.rememberedRefs(owner)
		for i := range refs {
			known[&refs[i]] = true
		}
	}
	missed := func(holder any, v Value) {
		panic(fmt.Sprintf("heap: no write barrier for a young value with tag %d in %v", v.Tag(), holder))
	}
	for _, s := range c.spaces {
		s.eachRefs(0, int(h.Marks[s.tag]), func(refs []Value) {
			for i, v := range refs {
				if h.IsYoung(v) && !known[&refs[i]] {
					missed(fmt.Sprintf("an old record with tag %d", s.tag), v)
				}
			}
		})
	}
	for _, record := range h.foreigns[:h.Marks[value.TagForeign]] {
		if tracer, ok := record.data.(Tracer); ok && !record.touched {
			tracer.Trace(&Visitor{observe: func(v Value) {
				if h.IsYoung(v) {
					missed(fmt.Sprintf("an old %T", tracer), v)
				}
			}})
		}
	}
}
