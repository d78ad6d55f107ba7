package heap

import (
	"math/bits"
	"unsafe"

	"gcprof/engine/internal/value"
)

// space is one vector as the collector sees it: a row of records of 1<<shift slots, each of which starts
// with refCount Values.
type space struct {
	vector
	id        int
	tag       value.Tag
	shift     uint8
	refCount  int
	slotBytes int
	// oldExternal is the bytes that the old records held outside the vector at the last collection.
	oldExternal int

	// free has a bit for each old record that concurrent marking has found dead, and no survivor has replaced.
	free      bitset
	freeCount int
	firstFree int // no record before it is free

	// The fields below last for one collection.
	data   unsafe.Pointer // the first slot
	base   int            // the first slot that may move or die
	limit  int            // the end of the slots that may
	marks  bitset         // by record, counted from base
	before []uint32       // the survivors before each word of marks
	// targets lists the free records that the first survivors move to. The others slide down to base.
	targets []uint32
	// movedExternal is the bytes that the records moved to targets hold outside the vector.
	movedExternal int
	// pages is set in the spaces of a concurrent cycle, which reads a snapshot.
	pages []page
}

func addSpace[T any](c *collector, tag value.Tag, all *[]T, refCount int, externalOf func(*T) int) *space {
	vector := &slots[T]{all: all, externalOf: externalOf}
	s := &space{vector: vector, id: len(c.spaces), tag: tag, refCount: refCount, slotBytes: vector.slotBytes()}
	c.spaces = append(c.spaces, s)
	c.byTag[tag], c.byTag[tag|value.ThrownBit], c.byVector[unsafe.Pointer(all)] = s, s, s
	return s
}

// addSpaces lists the heap's vectors. Those that need tracing come first, so that one word has a bit for each.
func (c *collector) addSpaces(h *Heap) {
	c.byVector = map[unsafe.Pointer]*space{}
	addSpace(c, value.TagObject, &h.Objects, 3, nil)
	addSpace(c, value.TagArray, &h.Arrays, 2, nil)
	addSpace(c, value.TagClosure, &h.Closures, 2, nil)
	addSpace(c, value.TagNative, &h.Natives, 2, nil)
	addSpace(c, value.TagBound, &h.Bounds, 2, nil)
	addSpace(c, value.TagView, &h.Views, 2, func(*View) int { return 0 })
	addSpace(c, value.TagBuffer, &h.Buffers, 1, bufferExternal)
	addSpace(c, value.TagString, &h.strings, 2, stringExternal)
	addSpace(c, value.TagBigInt, &h.bigInts, 1, nil)
	addSpace(c, value.TagTable, &h.tables, 1, tableExternal)
	addSpace(c, value.TagForeign, &h.foreigns, 0, func(*foreign) int { return 0 })
	for class := range value.Tag(classes) {
		addSpace(c, value.TagCells+class, &h.Cells[class], 1<<class, nil).shift = uint8(class)
	}
	for class := range value.Tag(classes) {
		addSpace(c, value.TagDoubles+class, &h.Doubles[class], 0, nil).shift = uint8(class)
	}
	c.byTag[value.TagField] = addSpace(c, value.TagNumber, &h.Numbers, 0, nil)
}

// begin clears the marks for the slots from base up to limit.
func (s *space) begin(base, limit int) {
	s.data, s.base, s.limit = s.address(), base, limit
	s.marks = append(s.marks[:0], make([]uint64, (s.recordCount()+63)/64)...)
}

// recordCount returns how many records this collection may move or free.
func (s *space) recordCount() int { return (s.limit - s.base) >> s.shift }

// record returns the number, counted from base, of the record that v refers to.
func (s *space) record(v Value) uint { return (uint(v.Index()) - uint(s.base)) >> (s.shift & 63) }

// refs returns the first n Values stored from a slot on.
func (s *space) refs(index, n int) []Value {
	return unsafe.Slice((*Value)(unsafe.Add(s.data, index*s.slotBytes)), n)
}

func (s *space) isCells() bool { return Value(s.tag).IsCells() }

// planMoves prepares for forward, and returns the number of survivors. They fill the free records from slot firstTarget on.
func (s *space) planMoves(firstTarget int) (survivors int) {
	s.before, s.targets = s.before[:0], s.targets[:0]
	for _, word := range s.marks {
		s.before = append(s.before, uint32(survivors))
		survivors += bits.OnesCount64(word)
	}
	if s.freeCount == 0 || survivors == 0 {
		return survivors
	}
	last := s.base >> s.shift
	s.firstFree = s.free.find(s.firstFree, last, true)
	for start, end := range s.free.runs(max(s.firstFree, firstTarget>>s.shift), last, true) {
		end = min(end, start+survivors-len(s.targets))
		for record := start; record < end; record++ {
			s.targets = append(s.targets, uint32(record))
		}
		if s.free.assign(start, end, false); len(s.targets) == survivors {
			break
		}
	}
	s.freeCount -= len(s.targets)
	return survivors
}

// forgetFree takes the records from base on off the free list, before they are compacted away.
func (s *space) forgetFree() {
	for start, end := range s.free.runs(s.base>>s.shift, 64*len(s.free), true) {
		s.free.assign(start, end, false)
		s.freeCount -= end - start
	}
}

// forward returns v with the index that its record is moving to.
func (s *space) forward(v Value) Value {
	record := s.record(v)
	rank := uint(s.before[record/64]) + uint(bits.OnesCount64(s.marks[record/64]&(1<<(record%64)-1)))
	target := rank - uint(len(s.targets))
	if rank < uint(len(s.targets)) {
		target = uint(s.targets[rank]) - uint(s.base)>>(s.shift&63)
	}
	return v + Value(target-record)<<(s.shift&63)<<32
}

// compact moves the survivors, run by run, and updates the indexes that they hold.
func (s *space) compact(c *collector) {
	to, targets := s.base, s.targets
	s.movedExternal = 0
	for start, end := range s.marks.runs(0, s.recordCount(), true) {
		for start < end && len(targets) > 0 {
			count := 1
			for count < min(end-start, len(targets)) && targets[count] == targets[0]+uint32(count) {
				count++
			}
			target, n := int(targets[0])<<s.shift, count<<s.shift
			s.move(target, s.base+start<<s.shift, n)
			s.movedExternal += s.external(target, target+n)
			c.shiftSlots(s, target, target+n)
			start, targets = start+count, targets[count:]
		}
		from, n := s.base+start<<s.shift, (end-start)<<s.shift
		if from != to && n > 0 {
			s.move(to, from, n)
		}
		to += n
	}
	s.truncate(to)
	c.shiftSlots(s, s.base, to)
}

// eachRefs calls visit with the Values held by the slots from up to to, except those of free records.
func (s *space) eachRefs(from, to int, visit func([]Value)) {
	if s.refCount == 0 {
		return
	}
	for start, end := range s.free.runs(from>>s.shift, to>>s.shift, false) {
		if s.isCells() {
			visit(s.refs(start<<s.shift, (end-start)<<s.shift))
			continue
		}
		for i := start; i < end; i++ {
			visit(s.refs(i, s.refCount))
		}
	}
}
