package heap

import "slices"

// Fate is what became of an allocation.
type Fate uint8

// The fates.
const (
	DiedYoung Fate = iota
	// Promoted survived a collection and died later.
	Promoted
	// Retained is still alive, and not just the latest of what its site keeps replacing.
	Retained
	fates
)

func (f Fate) String() string { return [fates]string{"died young", "promoted", "retained"}[f] }

// dated is an entry that has been through a collection.
type dated struct {
	entry
	born int // the ledger's clock at the collection before it was allocated
}

// move rebooks an allocation under another fate.
func (e entry) move(tallies []Tally, from, to Fate) {
	tallies[e.tally].Fates[from].add(-1, -int(e.bytes))
	tallies[e.tally].Fates[to].add(1, int(e.bytes))
}

// survives reports whether marking has found the allocation alive. What the Value holds inline
// cannot be followed, and counts as dying young.
func (e entry) survives(c *collector) bool {
	return (c.byTag[uint8(e.ref)] != nil || e.ref.IsSymbol()) && c.isAlive(e.ref)
}

// oldChunkEntries is the length of a full chunk of old entries. The list grows by chunks so that no pause copies it.
const oldChunkEntries = 4096

// sweepChunksPerPause bounds how many chunks a minor collection sweeps after a concurrent cycle.
const sweepChunksPerPause = 32

// sweepOld drops, from at most chunkCount chunks, the entries that the last concurrent cycle found dead.
func (l *ledger) sweepOld(chunkCount int) {
	for ; chunkCount > 0 && len(l.unswept) > 0; chunkCount-- {
		for _, e := range l.unswept[0] {
			if l.sweeper.isFreed(e.ref) {
				l.drop(e, Promoted)
			} else {
				l.addOld(e)
			}
		}
		l.spareChunk, l.unswept[0], l.unswept = l.unswept[0], nil, l.unswept[1:]
	}
	if len(l.unswept) == 0 {
		l.sweeper = nil
	}
}

// settleCycle follows the allocations through the end of a concurrent cycle. Later minor collections sweep the old entries.
func (l *ledger) settleCycle(c *cycle) {
	l.sweepOld(len(l.unswept))
	l.unswept, l.old, l.sweeper = l.old, nil, c
	l.pinned = slices.DeleteFunc(l.pinned, func(e dated) bool {
		switch {
		case !c.isCollected(e.ref) || int(e.ref.Index()) >= c.byTag[uint8(e.ref)].limit:
			return false
		case c.isFreed(e.ref):
			l.drop(e, DiedYoung)
		default:
			l.addOld(e)
			e.move(l.tallies, DiedYoung, Promoted)
		}
		return true
	})
}

// settle follows the allocations through a collection, once marking is done.
func (l *ledger) settle(c *collector) {
	if l.sweepOld(sweepChunksPerPause); c.major {
		l.sweepOld(len(l.unswept))
		old, pinned := l.old, l.pinned
		l.old, l.pinned = nil, pinned[:0]
		for _, chunk := range old {
			for _, e := range chunk {
				l.follow(c, e, Promoted)
			}
			l.spareChunk = chunk
		}
		for _, e := range pinned {
			l.settleYoung(c, e)
		}
	}
	for _, e := range l.young {
		// Most have died, which is what they are booked as already.
		if s := c.byTag[uint8(e.ref)]; s != nil && l.counting {
			if record := s.record(e.ref); record/64 < uint(len(s.marks)) && !s.marks.has(record) {
				continue
			}
		}
		l.settleYoung(c, dated{e, l.collectedAt})
	}
	l.young, l.collectedAt = l.young[:0], l.clock
}

func (l *ledger) settleYoung(c *collector, e dated) {
	if c.byTag[uint8(e.ref)] != nil && !c.isCollected(e.ref) {
		l.pinned = append(l.pinned, e)
	} else if l.follow(c, e, DiedYoung) {
		e.move(l.tallies, DiedYoung, Promoted)
	}
}

// follow adds e to the old entries if it survives. Otherwise it has met the given fate.
func (l *ledger) follow(c *collector, e dated, fate Fate) (survives bool) {
	if e.survives(c) {
		e.ref = c.shift(e.ref)
		l.addOld(e)
		return true
	}
	l.drop(e, fate)
	return false
}

func (l *ledger) addOld(e dated) {
	if len(l.old) == 0 || len(l.old[len(l.old)-1]) == oldChunkEntries {
		l.old, l.spareChunk = append(l.old, slices.Grow(l.spareChunk[:0], oldChunkEntries)), nil
	}
	chunk := &l.old[len(l.old)-1]
	*chunk = append(*chunk, e)
}

// drop forgets a sample that has died, if the profile leaves out its fate.
func (l *ledger) drop(e dated, fate Fate) {
	if l.options.Interval > 0 && l.options.Drop[fate] {
		l.tallies[e.tally] = Tally{}
		l.free = append(l.free, e.tally)
	}
}

// survivors is what one tally has alive.
type survivors struct {
	from  [Retained]Amount // by the fate under which they are booked
	early bool             // one of them dates from the first half of the recording
}

// bookRetained moves what a survey has found alive to the fate Retained, in a copy of the tallies.
func (l *ledger) bookRetained(c *collector, tallies []Tally) {
	alive, halfway := make([]survivors, len(tallies)), (l.startedAt+l.clock)/2
	note := func(e dated, fate Fate) {
		if s := &alive[e.tally]; e.survives(c) {
			s.from[fate].add(1, int(e.bytes))
			s.early = s.early || e.born <= halfway
		}
	}
	for _, chunk := range l.old {
		for _, e := range chunk {
			note(e, Promoted)
		}
	}
	for _, e := range l.pinned {
		note(e, DiedYoung)
	}
	clock := l.collectedAt
	for _, e := range l.young {
		if note(dated{e, clock}, DiedYoung); tallies[e.tally].paces {
			clock += int(e.bytes)
		}
	}
	for i, s := range alive {
		if t := &tallies[i]; l.options.Drop != [fates]bool{} || s.accumulate(t) {
			for fate, amount := range s.from {
				t.Fates[fate].add(-amount.Count, -amount.Bytes)
				t.Fates[Retained].add(amount.Count, amount.Bytes)
			}
		}
	}
}

// accumulate tells a leak from a working set, whose latest members are alive whenever one looks.
func (s survivors) accumulate(t *Tally) bool {
	alive, all := s.from[DiedYoung].Bytes+s.from[Promoted].Bytes, t.Fates[DiedYoung].Bytes+t.Fates[Promoted].Bytes
	// Storage that keeps growing is always new, and is a third or more of all that it has been.
	growing := (t.Kind == KindElements || t.Kind == KindHashTable) && t.Size == 0 && 4*alive >= all
	return s.early || alive == all || growing
}
