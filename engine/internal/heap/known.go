package heap

// A knownSite lets the ledger count an allocation in a few instructions, with no search for its path or its tally.
type knownSite struct {
	key uint64
	// count is how many allocations the tally has yet to hear of.
	count int
	// pace is what each adds to the ledger's clock.
	pace         int
	tally, bytes uint32
}

const knownSiteBits = 11

// SiteOf returns the key under which the ledger knows allocations of one kind and size at a [Heap.SiteKey].
func SiteOf(siteKey uint64, kind Kind, bytes int) uint64 {
	return siteKey + (uint64(kind)+uint64(bytes)<<8)*0x9E3779B97F4A7C15
}

// CountKnown is the quick part of [Heap.Count], for an interpreter to inline. The caller has seen that
// Silence is zero and v is not an inline value. It does nothing, and reports false, if Count is needed after all.
func (l *ledger) CountKnown(key uint64, v Value) bool {
	site := &l.known[key>>(64-knownSiteBits)]
	n := len(l.young)
	if site.key != key || l.clock+site.pace > l.due || n == cap(l.young) {
		return false
	}
	l.clock += site.pace
	l.weight += int(site.bytes)
	site.count++
	l.young = l.young[:n+1] // append would be a call, whose spills slow all of the interpreter
	l.young[n] = entry{v, site.tally, site.bytes}
	return true
}

func (l *ledger) learn(key uint64, tally uint32, bytes int) {
	if key == 0 {
		return
	}
	site := &l.known[key>>(64-knownSiteBits)]
	l.flush(site)
	if *site = (knownSite{key: key, tally: tally, bytes: uint32(bytes)}); l.tallies[tally].paces {
		site.pace = bytes
	}
}

func (l *ledger) flush(site *knownSite) {
	if site.count > 0 {
		l.tallies[site.tally].Fates[DiedYoung].add(site.count, site.count*int(site.bytes))
		site.count = 0
	}
}
