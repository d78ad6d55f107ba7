package heap

import (
	"math/bits"

	"gcprof/engine/internal/value"
)

// marker finds what is alive. It has a queue for each type, and works through one type at a time.
type marker struct {
	*collector
	queues  [64][]uint32 // record numbers, by space
	waiting uint64       // a bit for each queue that is not empty
	// ranges lists slots to trace apart from the queues: large blocks, which take many steps.
	ranges []slotRange
	// lockedPage is the page of a snapshot that the marker is reading.
	lockedPage *page
	foreigns   []uint32
	weakTables []uint32
	// awaiting holds the values of weak entries by their unmarked keys, and released those whose keys have since been marked.
	awaiting map[Value][]Value
	released []Value
}

type slotRange struct {
	space    *space
	from, to int
}

// Visitor is given the Values that live outside the vectors, once in each collection.
type Visitor struct {
	marker
	// fixups lists where the visited Values are. Each keeps the old Value, so a second visit does no harm.
	fixups []fixup
	// observe, if set, is given each Value in place of marking it.
	observe func(Value)
	// foreignRefs holds, in a concurrent cycle, what each Tracer referred to when the cycle started.
	foreignRefs map[int][]Value
}

type fixup struct {
	at  *Value
	old Value
}

// Visit keeps *at alive, and arranges for it to be updated if it moves.
func (v *Visitor) Visit(at *Value) {
	if v.observe != nil {
		v.observe(*at)
	} else if old := *at; v.isCollected(old) {
		v.fixups = append(v.fixups, fixup{at, old})
		v.mark(old)
	}
}

// VisitAll visits each element.
func (v *Visitor) VisitAll(values []Value) {
	for i := range values {
		v.Visit(&values[i])
	}
}

// mark marks a Value that this collection could free, and queues it for tracing.
func (m *marker) mark(v Value) {
	if m.awaiting != nil {
		m.release(v.Caught())
	}
	s := m.byTag[uint8(v)]
	if s == nil {
		m.atomMarks.set(uint(v.Index()))
		return
	}
	record := s.record(v)
	if !s.marks.set(record) {
		return
	}
	if s.refCount > 0 {
		m.queues[s.id] = append(m.queues[s.id], uint32(record))
		m.waiting |= 1 << s.id
	} else if s.tag == value.TagForeign {
		m.foreigns = append(m.foreigns, v.Index())
	}
}

func (m *marker) markAll(values []Value) {
	for _, v := range values {
		if m.isCollected(v) {
			m.mark(v)
		}
	}
}

// read returns the first n Values stored from a slot on, which lie in one page. They are valid until the next read.
func (m *marker) read(s *space, index, n int) []Value {
	if s.pages == nil {
		return s.refs(index, n)
	}
	return m.readSnapshot(s, index, n)
}

// traceQueue marks what a batch of queued records of one type refer to, and returns their bytes.
func (m *marker) traceQueue() (bytes int) {
	id := bits.TrailingZeros64(m.waiting)
	s, queue := m.spaces[id], &m.queues[id]
	for bytes < markBatchBytes && len(*queue) > 0 {
		last := len(*queue) - 1
		index := s.base + int((*queue)[last])<<s.shift
		*queue = (*queue)[:last]
		switch {
		case s.refCount > pageSlots:
			m.ranges = append(m.ranges, slotRange{s, index, index + s.refCount})
			continue
		case s.tag != value.TagTable || !m.deferWeakTable(index):
			m.markAll(m.read(s, index, s.refCount))
		}
		bytes += s.slotBytes << s.shift
	}
	if len(*queue) == 0 {
		m.waiting &^= 1 << id
	}
	return bytes
}

// traceRange marks what a batch of the last range's slots refer to, and returns their bytes.
func (m *marker) traceRange() (bytes int) {
	last := len(m.ranges) - 1
	r := &m.ranges[last]
	for s := r.space; bytes < markBatchBytes && r.from < r.to; {
		count := 1
		if s.isCells() {
			count = min(pageSlots-r.from%pageSlots, r.to-r.from)
			m.markAll(m.read(s, r.from, count))
		} else if s.tag != value.TagTable || !m.deferWeakTable(r.from) {
			m.markAll(m.read(s, r.from, s.refCount))
		}
		r.from, bytes = r.from+count, bytes+count*s.slotBytes
	}
	if r.from == r.to {
		m.ranges = m.ranges[:last]
	}
	return bytes
}

// deferWeakTable puts a weak table aside until the rest is marked. To a minor collection it is like any other.
func (m *marker) deferWeakTable(index int) bool {
	isWeak := m.major && m.tables[index].kind == WeakTable
	if isWeak {
		m.weakTables = append(m.weakTables, uint32(index))
	}
	return isWeak
}

// markBatchBytes bounds one step of marking.
const markBatchBytes = 32 << 10

func (m *marker) hasWork() bool { return m.waiting != 0 || len(m.ranges) > 0 || len(m.foreigns) > 0 }

// step does a bounded part of the work that is waiting, and returns the bytes that it traced.
func (v *Visitor) step() (bytes int) {
	switch last := len(v.foreigns) - 1; {
	case last >= 0:
		index := v.foreigns[last]
		v.foreigns = v.foreigns[:last]
		v.traceForeign(int(index))
		return 0
	case v.waiting != 0:
		return v.traceQueue()
	}
	return v.traceRange()
}

// drain marks everything that is reachable from what has been visited.
func (v *Visitor) drain() {
	for v.hasWork() {
		v.step()
	}
}

func (v *Visitor) traceForeign(index int) {
	if v.foreignRefs != nil {
		v.markAll(v.foreignRefs[index])
	} else if tracer, ok := v.heap.foreigns[index].data.(Tracer); ok {
		tracer.Trace(v)
	}
}
