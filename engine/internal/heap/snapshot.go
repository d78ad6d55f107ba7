package heap

import (
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"unsafe"

	"gcprof/engine/internal/value"
)

// Concurrent marking reads the old generation as it was when the cycle started. The snapshot is copy-on-write:
// before the mutator first overwrites a reference in a page, it copies the page's references. So the marker and
// the mutator never access a slot at once, and the result does not depend on how they are scheduled.

// pageSlots is the number of slots in a page: Values in a space of cells, and records in any other.
const pageSlots = 128

// A page points to the first Value of its copy. It is nil until there is one, or pageLock while the marker reads the vector.
type page struct{ atomic.Pointer[Value] }

var pageLock = new(Value)

// refsPerSlot returns how many Values a copy holds for each slot.
func (s *space) refsPerSlot() int {
	if s.isCells() {
		return 1
	}
	return s.refCount
}

// readSnapshot is [marker.read] in a concurrent cycle. It leaves the page locked, for the next record is often in it too.
func (m *marker) readSnapshot(s *space, index, n int) []Value {
	p := &s.pages[index/pageSlots]
	if p != m.lockedPage {
		if p.Load() != nil || !p.CompareAndSwap(nil, pageLock) {
			return unsafe.Slice((*Value)(unsafe.Add(unsafe.Pointer(p.Load()), index%pageSlots*s.refsPerSlot()*8)), n)
		}
		m.unlockPage()
		m.lockedPage = p
	}
	return s.refs(index, n)
}

func (m *marker) unlockPage() {
	if m.lockedPage != nil {
		m.lockedPage.Store(nil)
		m.lockedPage = nil
	}
}

// preserve copies the pages that hold the slots from up to to of the vector that tag names. Only the mutator calls it.
func (c *cycle) preserve(tag value.Tag, from, to int) {
	s := c.byTag[tag]
	for number := from / pageSlots; from < s.limit && number*pageSlots < min(to, s.limit); number++ {
		p := &s.pages[number]
		if state := p.Load(); state != nil && state != pageLock {
			continue
		}
		refs := s.copyPage(s.address(), number)
		for !p.CompareAndSwap(nil, &refs[0]) {
			runtime.Gosched()
		}
	}
}

// copyPage returns the references in a page of the vector whose first slot is at data.
func (s *space) copyPage(data unsafe.Pointer, number int) []Value {
	view, first := space{data: data, slotBytes: s.slotBytes}, number*pageSlots
	count := min(pageSlots, s.limit-first)
	if s.isCells() {
		return slices.Clone(view.refs(first, count))
	}
	refs := make([]Value, 0, count*s.refCount)
	for i := range count {
		refs = append(refs, view.refs(first+i, s.refCount)...)
	}
	return refs
}

// newSnapshotCheck returns a function that panics if a reference has since been overwritten with no call of preserve.
func (c *cycle) newSnapshotCheck() func() {
	originals := map[*page][]Value{}
	for _, s := range c.spaces {
		for number := range s.pages {
			originals[&s.pages[number]] = s.copyPage(s.data, number)
		}
	}
	return func() {
		for _, s := range c.spaces {
			for number := range s.pages {
				p := &s.pages[number]
				current := unsafe.Slice(p.Load(), 0)
				if current == nil {
					current = s.copyPage(s.address(), number)
				}
				for i, v := range unsafe.Slice(unsafe.SliceData(current), len(originals[p])) {
					if slot := number*pageSlots + i/s.refsPerSlot(); v != originals[p][i] && !s.free.has(uint(slot>>s.shift)) {
						panic(fmt.Sprintf("heap: no snapshot barrier for slot %d of the vector with tag %d", slot, s.tag))
					}
				}
			}
		}
	}
}
