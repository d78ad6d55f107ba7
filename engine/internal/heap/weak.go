package heap

import "gcprof/engine/internal/value"

// A weak table's entry is an ephemeron: its value is alive only if its key is.

// resolveWeakTables marks the values whose keys are alive. Nearly always a second pass finds nothing new.
// If it does the entries form chains, and a last pass has each value wait for its key to be marked.
func (v *Visitor) resolveWeakTables() {
	for range 2 {
		if !v.passOverWeakTables() {
			return
		}
	}
	v.awaiting = map[Value][]Value{}
	v.passOverWeakTables()
	v.awaiting = nil
}

// passOverWeakTables reports whether it marked anything.
func (v *Visitor) passOverWeakTables() (progress bool) {
	for i := 0; i < len(v.weakTables); i++ { // marking may find more tables
		block := v.read(v.byTag[value.TagTable], int(v.weakTables[i]), 1)[0]
		s := v.byTag[block.Tag()]
		if v.isCollected(block) {
			s.marks.set(s.record(block))
		}
		// The slots beyond the last entry are undefined.
		for at := int(block.Index()); at < int(block.Index())+s.refCount; at += 2 {
			entry := v.read(s, at, 2)
			switch key, item := entry[0], entry[1]; {
			case v.isMarked(item):
			case v.isMarked(key):
				v.markReleased(item)
				progress = true
			case v.awaiting != nil:
				v.awaiting[key] = append(v.awaiting[key], item)
			}
		}
	}
	return progress
}

// isMarked is isAlive for a marker, which in a concurrent cycle may not read the mutator's table of atoms.
func (v *Visitor) isMarked(x Value) bool {
	if v.foreignRefs != nil && v.isCollected(x) && v.byTag[uint8(x)] == nil {
		return v.atomMarks.has(uint(x.Index()))
	}
	return v.isAlive(x)
}

// markReleased marks a value whose key is alive, and then those that were waiting for what it leads to.
func (v *Visitor) markReleased(item Value) {
	for v.released = append(v.released, item); len(v.released) > 0; v.drain() {
		last := len(v.released) - 1
		item, v.released = v.released[last], v.released[:last]
		v.mark(item)
	}
}

// release notes that key has been marked.
func (m *marker) release(key Value) {
	if items, ok := m.awaiting[key]; ok {
		m.released = append(m.released, items...)
		delete(m.awaiting, key)
	}
}

// clearWeakTables removes the entries whose keys are dead.
func (v *Visitor) clearWeakTables() {
	h := v.heap
	for _, index := range v.weakTables {
		t := &h.tables[index]
		for at := 0; at < 2*t.used; at += 2 {
			if !v.isAlive(h.Cell(t.entries, at)) {
				h.removeEntry(t, at)
			}
		}
	}
	v.weakTables = v.weakTables[:0]
}
