package heap

import (
	"math/rand/v2"
	"slices"
)

// Amount is a number of allocations and their weight in V8.
type Amount struct{ Count, Bytes int }

func (a *Amount) add(count, bytes int) {
	a.Count += count
	a.Bytes += bytes
}

// Tally is all the allocations of one kind on one path, or a single sample.
type Tally struct {
	Path uint32
	Kind Kind
	// Size is the bytes of each allocation, or 0 if they differ.
	Size int
	// Ordinal numbers the samples in the order they were taken, from 1.
	Ordinal int
	Fates   [fates]Amount

	next  uint32 // another tally of the same path
	paces bool   // it advances the ledger's clock
}

// ProfileOptions says what to record.
type ProfileOptions struct {
	// Interval is the mean bytes between samples. Zero counts every allocation, in one tally for each path and kind.
	Interval float64
	// Drop forgets the samples that die with these fates.
	Drop [fates]bool
	// IsProgram, if set, picks out the paths whose allocations decide when to collect, while every allocation
	// is counted. A profiler's own code allocates differently in each run, and would change the fates.
	IsProgram func(path uint32) bool
}

// ledger counts allocations. Each is booked as dying young, and is moved on if a collection finds it alive,
// so memory grows with the sites and the live heap but not with the length of the run.
type ledger struct {
	weight, offHeap int
	converted       []int // the integers in V8's cache of number strings

	recording  bool
	counting   bool // every allocation, not samples
	options    ProfileOptions
	tallies    []Tally  // the first is unused
	firstOf    []uint32 // by path
	free       []uint32
	young      []entry
	old        [][]dated
	spareChunk []dated
	// unswept holds the old entries that have yet to be checked against sweeper, a finished concurrent cycle.
	unswept [][]dated
	sweeper *cycle
	// pinned has been under a floor at every collection, so nothing is known of it yet.
	pinned []dated

	// The clock is the bytes that the program has allocated. It stands still unless IsProgram is set.
	clock, startedAt, collectedAt, due int

	random      *rand.Rand
	untilSample float64
	samples     int

	known [1 << knownSiteBits]knownSite
}

const entryBytes = 16

// entry follows one allocation until it dies.
type entry struct {
	ref   Value
	tally uint32
	bytes uint32
}

// Weight returns the bytes that V8 would have allocated in its heap while Profiling was set.
func (h *Heap) Weight() int { return h.weight }

// OffHeap returns the bytes of ArrayBuffer storage allocated while Profiling was set.
func (h *Heap) OffHeap() int { return h.offHeap }

// Count books an allocation that weighs so many bytes in V8, and that lives as long as v does.
func (h *Heap) Count(kind Kind, bytes int, v Value) {
	if h.Profiling {
		h.count(kind, bytes, v)
	}
}

func (h *Heap) count(kind Kind, bytes int, v Value) {
	l := &h.ledger
	if h.Silence > 0 {
		return
	}
	// An inline value brings the next collection no nearer by itself.
	inline := h.Marks[uint8(v)] == never
	var key uint64
	if l.counting && h.SiteKey != nil && kind != KindOffHeap {
		if key = SiteOf(h.SiteKey(), kind, bytes); h.CountKnown(key, v) {
			if inline {
				h.Allocated += entryBytes
			}
			return
		}
	}
	if kind == KindOffHeap {
		l.offHeap += bytes
	} else {
		l.weight += bytes
	}
	var index uint32
	switch {
	case l.counting:
		index = l.tallyFor(h.Site(), kind, bytes)
		if l.learn(key, index, bytes); l.tallies[index].paces {
			if l.clock += bytes; l.clock > l.due && h.floor().depth == h.depth {
				h.Trigger = -1
			}
		}
	case l.recording && l.isSampled(kind, bytes):
		index = l.newSample(h.Site(), kind, bytes)
	default:
		return
	}
	l.tallies[index].Fates[DiedYoung].add(1, bytes)
	if l.young = append(l.young, entry{v, index, uint32(bytes)}); inline {
		h.Allocated += entryBytes
	}
}

func (l *ledger) tallyFor(path uint32, kind Kind, bytes int) uint32 {
	if int(path) >= len(l.firstOf) {
		l.firstOf = append(l.firstOf, make([]uint32, int(path)+1-len(l.firstOf))...)
	}
	for i := l.firstOf[path]; i != 0; i = l.tallies[i].next {
		if t := &l.tallies[i]; t.Kind == kind {
			if t.Size != bytes {
				t.Size = 0
			}
			return i
		}
	}
	paces := l.options.IsProgram != nil && l.options.IsProgram(path)
	l.tallies = append(l.tallies, Tally{Path: path, Kind: kind, Size: bytes, next: l.firstOf[path], paces: paces})
	l.firstOf[path] = uint32(len(l.tallies) - 1)
	return l.firstOf[path]
}

// isSampled picks allocations as V8 does, by a Poisson process over the bytes of its heap.
func (l *ledger) isSampled(kind Kind, bytes int) bool {
	if kind == KindOffHeap {
		return false
	}
	if l.untilSample -= float64(bytes); l.untilSample > 0 {
		return false
	}
	l.drawSample()
	return true
}

func (l *ledger) drawSample() {
	if l.options.Interval > 1 { // an interval of one byte is a census, and leaves nothing to chance
		l.untilSample = l.random.ExpFloat64() * l.options.Interval
	}
}

func (l *ledger) newSample(path uint32, kind Kind, bytes int) uint32 {
	l.samples++
	sample := Tally{Path: path, Kind: kind, Size: bytes, Ordinal: l.samples}
	if last := len(l.free) - 1; last >= 0 {
		index := l.free[last]
		l.tallies[index], l.free = sample, l.free[:last]
		return index
	}
	l.tallies = append(l.tallies, sample)
	return uint32(len(l.tallies) - 1)
}

// renameWindow is how many allocations back rename looks. An array nearly always changes kind while it is new.
const renameWindow = 64

// rename has a recent allocation follow the block that has taken its place.
func (l *ledger) rename(from, to Value) {
	for i := len(l.young) - 1; i >= max(len(l.young)-renameWindow, 0); i-- {
		if l.young[i].ref == from {
			l.young[i].ref = to
			return
		}
	}
}

// StartProfile starts recording allocations, and forgets any earlier record. Heap.Site must be set.
func (h *Heap) StartProfile(options ProfileOptions) {
	h.StopProfile()
	h.Profiling = true
	l := &h.ledger
	l.recording, l.options, l.tallies = true, options, make([]Tally, 1)
	l.counting = options.Interval == 0
	l.random = rand.New(rand.NewPCG(1, 2)) // seeded, so that two runs take the same samples
	l.drawSample()
	l.startedAt, l.collectedAt = l.clock, l.clock
	h.setTrigger()
}

// StopProfile ends the recording. Profiling stays set, so that [Heap.Weight] goes on counting.
func (h *Heap) StopProfile() {
	h.ledger = ledger{weight: h.weight, offHeap: h.offHeap, converted: h.converted, clock: h.clock}
}

// Profile returns what has been recorded so far. It marks the whole heap to learn what is retained,
// but moves and frees nothing, so it does not disturb the program's own collections.
func (h *Heap) Profile() []Tally {
	l, c := &h.ledger, &h.collector
	for i := range l.known {
		l.flush(&l.known[i])
	}
	l.sweepOld(len(l.unswept))
	tallies := slices.Clone(l.tallies)
	c.survey()
	l.bookRetained(c, tallies)
	return slices.DeleteFunc(tallies, func(t Tally) bool {
		for fate, amount := range t.Fates {
			if amount.Count > 0 && !l.options.Drop[fate] {
				return false
			}
		}
		return true
	})
}

// hasConverted reports whether V8's cache would have the string for n, and puts it there.
func (l *ledger) hasConverted(n int) bool {
	if l.converted == nil {
		l.converted = make([]int, numberStringCacheSize)
	}
	slot := &l.converted[n&(numberStringCacheSize-1)]
	found := *slot == n
	*slot = n
	return found
}
