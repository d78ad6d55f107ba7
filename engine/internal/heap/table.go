package heap

import (
	"math"
	"math/bits"
	"slices"

	"gcprof/engine/internal/value"
)

// TableKind says what a hash table is for.
type TableKind uint8

// The kinds of table. All keep their entries in the order they were added.
const (
	MapTable TableKind = iota
	SetTable
	// WeakTable keeps a value alive only while something else keeps its key alive.
	WeakTable
	// dictionaryTable holds an object's properties: key, value and flags.
	dictionaryTable
)

// table is an ordered hash table. A hash never depends on an index, so a collection leaves it valid.
type table struct {
	// entries is a block of stride slots for each entry. A deleted entry's key is Hole.
	entries Value
	kind    TableKind
	stride  int
	used    int // entries, deleted ones included
	live    int
	first   int // every entry before this one is deleted, as in a table that serves as a queue
	room    int
	// elementRoom is the capacity that V8 would have for the integer keys of a dictionary.
	elementRoom int
	// index is open-addressed: a hash in the top half of a word, and an entry's number plus one in the
	// bottom half. A small table has none.
	index []uint64

	// A cursor is an entry's serial number, which compaction does not change. The entries that the last
	// compaction kept have theirs listed; any later entry's is its position plus skew.
	serials []int
	skew    int
	hint    int // where the last cursor was found in serials
}

const minTableRoom = 4

func tableExternal(t *table) int { return 8 * (len(t.index) + len(t.serials)) }

// NewTable returns an empty table.
func (h *Heap) NewTable(kind TableKind) Value {
	t := table{entries: EmptyBlock, kind: kind, stride: 2}
	switch kind {
	case SetTable:
		t.stride = 1
	case dictionaryTable:
		t.stride = 3
	}
	index := extend(h, &h.tables, 1)
	h.tables[index] = t
	v := value.Ref(value.TagTable, index)
	if kind != dictionaryTable {
		h.rebuild(v, minTableRoom)
	}
	return v
}

func hashBits(v Value) uint32 {
	high, low := bits.Mul64(uint64(v), 0x9E3779B97F4A7C15)
	return uint32((high ^ low) >> 24)
}

// hashKey hashes a key, numbering an object the first time that it is one.
func (h *Heap) hashKey(t *table, key Value) uint32 {
	if t.kind == dictionaryTable {
		return hashBits(key)
	}
	switch key.Tag() {
	case value.TagAtom:
		return h.atoms.list[key.Index()].hash
	case value.TagString:
		if h.strings[key.Index()].hash == 0 {
			h.strings[key.Index()].hash = hashText(h.Text(key))
		}
		return h.strings[key.Index()].hash
	case value.TagNumber:
		return hashBits(Value(math.Float64bits(h.Float(key))))
	case value.TagBigInt:
		var sum Value
		for _, word := range h.wordsOf(&h.bigInts[key.Index()]) {
			sum = 31*sum + Value(word)
		}
		return hashBits(sum)
	}
	if !key.IsObject() {
		return hashBits(key)
	}
	_, hash := h.header(key)
	if *hash == 0 {
		h.lastHash = max(h.lastHash+1, 1)
		*hash = h.lastHash
	}
	return hashBits(Value(*hash))
}

// comparedByContent reports whether a different Value could be the same key.
func comparedByContent(t *table, key Value) bool {
	const tags = 1<<value.TagAtom | 1<<value.TagString | 1<<value.TagNumber | 1<<value.TagBigInt
	return uint64(tags)>>key.Tag()&1 != 0 && t.kind != dictionaryTable
}

// SameContent reports whether two Values that differ in their bits are equal strings, BigInts or boxed
// numbers. NaN is not equal to itself here.
func (h *Heap) SameContent(x, y Value) bool {
	switch {
	case x.IsString():
		return y.IsString() && h.StringsEqual(x, y)
	case x.IsNumber():
		return y.IsNumber() && h.Float(x) == h.Float(y)
	}
	return x.IsBigInt() && y.IsBigInt() && h.CompareBigInts(x, y) == 0
}

// canonicalKey gives zero and NaN one form each.
func (h *Heap) canonicalKey(key Value) Value {
	if key.Tag() == value.TagNumber {
		if f := h.Float(key); f == 0 {
			return value.Zero
		} else if f != f {
			return value.NaN
		}
	}
	return key
}

// findEntry returns the slot that holds key, or -1.
func (h *Heap) findEntry(t *table, key Value) int {
	entries := h.Slice(t.entries, t.used*t.stride)
	byContent := comparedByContent(t, key)
	if t.index == nil {
		for at := 0; at < len(entries); at += t.stride {
			if entries[at] == key || byContent && h.SameContent(key, entries[at]) {
				return at
			}
		}
		return -1
	}
	hash, mask := h.hashKey(t, key), uint32(len(t.index)-1)
	for i := hash & mask; t.index[i] != 0; i = (i + 1) & mask {
		if word := t.index[i]; uint32(word>>32) == hash {
			at := int(uint32(word)-1) * t.stride
			if entries[at] == key || byContent && h.SameContent(key, entries[at]) {
				return at
			}
		}
	}
	return -1
}

// addEntry appends a key that the table does not have, and returns where it is.
func (h *Heap) addEntry(v, key Value) (entries Value, at int) {
	t := &h.tables[v.Index()]
	if t.used == t.room {
		if t.live > t.room/2 {
			h.rebuild(v, 2*t.room)
		} else {
			h.rebuild(v, max(t.room, minTableRoom))
		}
	}
	at = t.used * t.stride
	h.SetCell(t.entries, at, key)
	t.used++
	t.live++
	if t.index != nil {
		h.indexEntry(t, key, t.used)
	}
	return t.entries, at
}

// indexEntry adds an entry to the index. It takes over the word of a deleted entry with the same hash,
// so that deleting and adding one key again and again does not lengthen its probe.
func (h *Heap) indexEntry(t *table, key Value, number int) {
	hash, mask := h.hashKey(t, key), uint32(len(t.index)-1)
	i := hash & mask
	for ; t.index[i] != 0; i = (i + 1) & mask {
		if word := t.index[i]; uint32(word>>32) == hash && h.Cell(t.entries, int(uint32(word)-1)*t.stride) == value.Hole {
			break
		}
	}
	t.index[i] = uint64(hash)<<32 | uint64(number)
}

// rebuild moves the live entries to a new block with the given room.
func (h *Heap) rebuild(v Value, room int) {
	t := &h.tables[v.Index()]
	block := h.newCells(room*t.stride, value.Undefined)
	from, to := h.Slice(t.entries, t.used*t.stride), h.Slice(block, t.live*t.stride)[:0]
	if t.live == t.used {
		to = append(to, from...)
	} else {
		serials := make([]int, 0, t.live)
		for i := range t.used {
			if entry := from[i*t.stride:][:t.stride]; entry[0] != value.Hole {
				to = append(to, entry...)
				serials = append(serials, t.serial(i))
			}
		}
		t.serials, t.skew, t.hint = serials, t.skew+t.used-t.live, 0
	}
	h.setRef(v, &t.entries, block)
	t.used, t.room, t.first = t.live, room, 0
	switch {
	case room <= maxLinearSearch:
		t.index = nil
	case len(t.index) == 2*room:
		clear(t.index)
	default:
		h.charge(v, 16*room)
		t.index = make([]uint64, 2*room)
	}
	for i := 0; i < t.used && t.index != nil; i++ {
		h.indexEntry(t, to[i*t.stride], i+1)
	}
	if h.Profiling {
		kind, bytes := tableWeight(t.kind, room)
		h.Count(kind, bytes, block)
	}
}

func (t *table) serial(position int) int {
	if position < len(t.serials) {
		return t.serials[position]
	}
	return position + t.skew
}

// position returns the first entry whose serial number is at least cursor.
func (t *table) position(cursor int) int {
	if cursor-t.skew >= len(t.serials) {
		return cursor - t.skew
	}
	if next := t.hint + 1; next < len(t.serials) && t.serials[t.hint] < cursor && cursor <= t.serials[next] {
		t.hint = next
	} else {
		t.hint, _ = slices.BinarySearch(t.serials, cursor)
	}
	return t.hint
}

// TableSize returns the number of entries.
func (h *Heap) TableSize(v Value) int { return h.tables[v.Index()].live }

// TableGet returns the value for key, or Hole. In a set the value is the key.
func (h *Heap) TableGet(v, key Value) Value {
	t := &h.tables[v.Index()]
	at := h.findEntry(t, h.canonicalKey(key))
	if at < 0 {
		return value.Hole
	}
	return h.Cell(t.entries, at+t.stride-1)
}

// TableSet adds or replaces the entry for key. A set ignores item.
func (h *Heap) TableSet(v, key, item Value) {
	t := &h.tables[v.Index()]
	key = h.canonicalKey(key)
	at := h.findEntry(t, key)
	if at < 0 {
		_, at = h.addEntry(v, key)
	}
	if t.kind != SetTable {
		h.SetCell(t.entries, at+1, item)
	}
}

// TableDelete removes the entry for key, and reports whether there was one.
func (h *Heap) TableDelete(v, key Value) bool {
	t := &h.tables[v.Index()]
	at := h.findEntry(t, h.canonicalKey(key))
	if at < 0 {
		return false
	}
	h.removeEntry(t, at)
	if t.live < t.room/4 && t.room > minTableRoom {
		h.rebuild(v, t.room/2)
	}
	return true
}

func (h *Heap) removeEntry(t *table, at int) {
	entry := h.MutableSlice(t.entries, at, at+t.stride)
	clear(entry)
	entry[0] = value.Hole
	t.live--
}

// TableClear removes every entry.
func (h *Heap) TableClear(v Value) {
	t := &h.tables[v.Index()]
	t.skew += t.used
	t.used, t.live, t.serials, t.hint = 0, 0, nil, 0
	h.rebuild(v, minTableRoom)
}

// TableNext returns the entry at or after cursor, and the cursor that follows it. A cursor is an integer
// that starts at zero, and stays valid whatever happens to the table.
func (h *Heap) TableNext(v, cursor Value) (key, item, next Value, ok bool) {
	t := &h.tables[v.Index()]
	for i := max(t.position(cursor.Int()), t.first); i < t.used; i++ {
		if entry := h.Slice(t.entries, (i+1)*t.stride)[i*t.stride:]; entry[0] != value.Hole {
			if t.kind == WeakTable && h.cycle != nil {
				h.cycle.revived[entry[0]] = true
			}
			return entry[0], entry[len(entry)-1], value.Int(t.serial(i) + 1), true
		} else if i == t.first {
			t.first++
		}
	}
	return value.Undefined, value.Undefined, cursor, false
}

// NewWeak returns a reference that does not keep target alive, once the present job has ended.
func (h *Heap) NewWeak(target Value) Value {
	h.Silence++
	weak := h.NewTable(WeakTable)
	h.Silence--
	h.TableSet(weak, target, value.Undefined)
	h.keepDuringJob(target)
	return weak
}

// WeakTarget returns what a weak reference refers to, or undefined once that has been collected.
func (h *Heap) WeakTarget(weak Value) Value {
	target, _, _, ok := h.TableNext(weak, value.Zero)
	if ok {
		h.keepDuringJob(target)
	}
	return target
}

// IsCleared reports whether a weak reference's target has been collected, without keeping it alive.
func (h *Heap) IsCleared(weak Value) bool { return h.TableSize(weak) == 0 }

func (h *Heap) keepDuringJob(target Value) {
	h.Silence++
	if h.roots.keptDuringJob == value.Undefined {
		h.roots.keptDuringJob = h.NewTable(SetTable)
	}
	h.TableSet(h.roots.keptDuringJob, target, value.Undefined)
	h.Silence--
}

// ClearKeptObjects lets go of the weak references' targets that the finished job has seen.
func (h *Heap) ClearKeptObjects() { h.roots.keptDuringJob = value.Undefined }
