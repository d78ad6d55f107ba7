package heap

import (
	"hash/maphash"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"gcprof/engine/internal/value"
)

// An atom is an interned string or a symbol. Atoms never move, so shapes and bytecode can hold them
// without being roots. A major collection frees those that are neither pinned nor reachable.
type atom struct {
	text  value.Text
	born  int // Heap.Allocated when it was made
	hash  uint32
	flags atomFlags
}

type atomFlags uint8

const (
	atomLive atomFlags = 1 << iota
	atomPinned
	atomSymbol
	atomDescribed
	atomPrivate
	atomRegistered
	// atomRevived marks an atom that was made, or found by its text, during concurrent marking.
	atomRevived
)

type atomTable struct {
	list []atom
	// index finds the strings. It is open-addressed: a hash in the top half of a word, and a place in list plus one in the bottom half.
	index    []uint64
	indexed  int
	registry map[value.Text]Value // Symbol.for
	free     []uint32
}

// MaxArrayIndex is the largest integer that is a property key as it stands.
const MaxArrayIndex = math.MaxUint32 - 1

var (
	hashSeed = maphash.MakeSeed()
	// static holds the atoms that every heap starts with. It is frozen once a heap exists.
	static       = atomTable{index: make([]uint64, 1024)}
	staticFrozen atomic.Bool
)

// The keys that the engine itself uses often.
var (
	KeyLength       = StaticKey("length")
	KeyName         = StaticKey("name")
	KeyPrototype    = StaticKey("prototype")
	KeyConstructor  = StaticKey("constructor")
	KeyValue        = StaticKey("value")
	KeyDone         = StaticKey("done")
	KeyNext         = StaticKey("next")
	KeyReturn       = StaticKey("return")
	KeyThrow        = StaticKey("throw")
	KeyThen         = StaticKey("then")
	KeyMessage      = StaticKey("message")
	KeyStack        = StaticKey("stack")
	KeyToString     = StaticKey("toString")
	KeyValueOf      = StaticKey("valueOf")
	KeyGet          = StaticKey("get")
	KeySet          = StaticKey("set")
	KeyWritable     = StaticKey("writable")
	KeyEnumerable   = StaticKey("enumerable")
	KeyConfigurable = StaticKey("configurable")
)

// The well-known symbols, which all realms share.
var (
	SymbolAsyncDispose       = StaticSymbol("Symbol.asyncDispose")
	SymbolAsyncIterator      = StaticSymbol("Symbol.asyncIterator")
	SymbolDispose            = StaticSymbol("Symbol.dispose")
	SymbolHasInstance        = StaticSymbol("Symbol.hasInstance")
	SymbolIsConcatSpreadable = StaticSymbol("Symbol.isConcatSpreadable")
	SymbolIterator           = StaticSymbol("Symbol.iterator")
	SymbolMatch              = StaticSymbol("Symbol.match")
	SymbolMatchAll           = StaticSymbol("Symbol.matchAll")
	SymbolReplace            = StaticSymbol("Symbol.replace")
	SymbolSearch             = StaticSymbol("Symbol.search")
	SymbolSpecies            = StaticSymbol("Symbol.species")
	SymbolSplit              = StaticSymbol("Symbol.split")
	SymbolToPrimitive        = StaticSymbol("Symbol.toPrimitive")
	SymbolToStringTag        = StaticSymbol("Symbol.toStringTag")
	SymbolUnscopables        = StaticSymbol("Symbol.unscopables")
)

// StaticKey returns a string that is valid, as a value and as a key, in every heap.
// Only the initialiser of a package-level variable may call it.
func StaticKey(name string) Value {
	text := value.TextOf(name)
	if isSmall(text) {
		return value.Small(text.Bytes())
	}
	hash := hashText(text)
	if v, ok := static.find(text, hash); ok {
		return v
	}
	return addStatic(atom{text: text, hash: hash})
}

// StaticSymbol returns a new symbol that is valid in every heap, under the same rule as [StaticKey].
func StaticSymbol(description string) Value {
	return addStatic(atom{text: value.TextOf(description), flags: atomSymbol | atomDescribed})
}

// StaticPrivateSymbol is [StaticSymbol] for a key that JavaScript can never see.
func StaticPrivateSymbol(description string) Value {
	return addStatic(atom{text: value.TextOf(description), flags: atomSymbol | atomDescribed | atomPrivate})
}

func addStatic(a atom) Value {
	if staticFrozen.Load() {
		panic("heap: the static key " + a.text.String() + " is made after the first heap")
	}
	a.flags |= atomPinned
	return static.add(a)
}

func newAtomTable() atomTable {
	staticFrozen.Store(true)
	return atomTable{list: slices.Clone(static.list), index: slices.Clone(static.index), indexed: static.indexed, registry: map[value.Text]Value{}}
}

func (t *atomTable) add(a atom) Value {
	a.flags |= atomLive
	index := len(t.list)
	if last := len(t.free) - 1; last >= 0 {
		index, t.free = int(t.free[last]), t.free[:last]
		t.list[index] = a
	} else {
		if index == cap(t.list) {
			t.list = slices.Grow(t.list, index) // append alone grows a long list by only a quarter
		}
		t.list = append(t.list, a)
	}
	if a.flags&atomSymbol != 0 {
		return value.Ref(value.TagSymbol, index)
	}
	if 2*t.indexed >= len(t.index) {
		t.reindex(2 * len(t.index))
	} else {
		t.insert(index)
	}
	return value.Ref(value.TagAtom, index)
}

func (t *atomTable) find(text value.Text, hash uint32) (Value, bool) {
	mask := uint32(len(t.index) - 1)
	for i := hash >> 1 & mask; t.index[i] != 0; i = (i + 1) & mask {
		if word := t.index[i]; uint32(word>>32) == hash && t.list[uint32(word)-1].text == text {
			return value.Ref(value.TagAtom, int(uint32(word)-1)), true
		}
	}
	return value.Undefined, false
}

func (t *atomTable) insert(index int) {
	hash, mask := t.list[index].hash, uint32(len(t.index)-1)
	i := hash >> 1 & mask // the lowest bit of a hash is always set
	for t.index[i] != 0 {
		i = (i + 1) & mask
	}
	t.index[i] = uint64(hash)<<32 | uint64(index+1)
	t.indexed++
}

func (t *atomTable) reindex(size int) {
	t.index, t.indexed = make([]uint64, size), 0
	for i := range t.list {
		if t.list[i].flags&(atomLive|atomSymbol) == atomLive {
			t.insert(i)
		}
	}
}

func (a *atom) bytes() int { return 80 + len(a.text.Bytes()) }

func (h *Heap) newAtom(a atom) Value {
	h.charge(value.Undefined, a.bytes())
	if a.born = h.Allocated; h.cycle != nil {
		a.flags |= atomRevived
	}
	return h.atoms.add(a)
}

// sweep frees the dead atoms, and returns the bytes of the others.
func (t *atomTable) sweep(isAlive func(int) bool) (bytes int) {
	free := len(t.free)
	for i := range t.list {
		a := &t.list[i]
		switch {
		case a.flags&atomLive == 0:
		case isAlive(i):
			bytes += a.bytes()
			a.flags &^= atomRevived
		default:
			*a = atom{}
			t.free = append(t.free, uint32(i))
		}
	}
	if len(t.free) > free {
		t.reindex(len(t.index))
	}
	return bytes
}

func hashText(t value.Text) uint32 { return uint32(maphash.String(hashSeed, t.Bytes())) | 1 }

func isSmall(t value.Text) bool { return !t.Wide() && t.Len() <= value.MaxSmallLength }

// arrayIndex parses the canonical decimal form of an array index.
func arrayIndex(t value.Text) (int, bool) {
	digits := t.Bytes()
	if t.Wide() || digits == "" || len(digits) > 10 || digits[0] == '0' && len(digits) > 1 {
		return 0, false
	}
	n := 0
	for i := range len(digits) {
		if digits[i]-'0' > 9 {
			return 0, false
		}
		n = 10*n + int(digits[i]-'0')
	}
	return n, n <= MaxArrayIndex
}

// atomize returns the one string Value that has this text.
func (h *Heap) atomize(t value.Text) Value {
	if isSmall(t) {
		return value.Small(t.Bytes())
	}
	hash := hashText(t)
	if v, ok := h.atoms.find(t, hash); ok {
		if h.cycle != nil {
			h.atoms.list[v.Index()].flags |= atomRevived
		}
		return v
	}
	if !t.Wide() { // a key cut from a large string must not keep all of it alive
		t = value.Latin1(strings.Clone(t.Bytes()))
	}
	return h.newAtom(atom{text: t, hash: hash})
}

// Pin makes a key immortal, and returns it.
func (h *Heap) Pin(key Value) Value {
	if key.Tag() == value.TagAtom || key.IsSymbol() {
		h.atoms.list[key.Index()].flags |= atomPinned
	}
	return key
}

// Intern returns a string that never moves or dies. It is also a key unless it spells an array index.
func (h *Heap) Intern(t value.Text) Value { return h.Pin(h.atomize(t)) }

// Key returns an immortal property key for a name in Go source.
func (h *Heap) Key(name string) Value { return h.Pin(h.TextKey(value.TextOf(name))) }

// TextKey returns the property key with this text. Like any Value, it dies when nothing refers to it.
func (h *Heap) TextKey(t value.Text) Value {
	if n, ok := arrayIndex(t); ok {
		return value.Int(n)
	}
	return h.atomize(t)
}

// StringKey returns the property key that a string names.
func (h *Heap) StringKey(s Value) Value {
	if s.Tag() == value.TagString {
		text := h.Text(s)
		if record := &h.strings[s.Index()]; record.left == value.Undefined {
			h.setRef(s, &record.left, h.TextKey(text))
		}
		return h.strings[s.Index()].left
	}
	first := s.SmallAt(0)
	if s.Tag() == value.TagAtom {
		first = h.atoms.list[s.Index()].text.Bytes()[0]
	}
	if first-'0' <= 9 {
		return h.TextKey(h.Text(s))
	}
	return s
}

// NewSymbol returns a new symbol. Its description is a string or undefined.
func (h *Heap) NewSymbol(description Value) Value { return h.newSymbol(description, 0) }

// NewPrivateSymbol returns a key that reflection, proxies and freezing never see.
func (h *Heap) NewPrivateSymbol(description Value) Value {
	return h.newSymbol(description, atomPrivate)
}

func (h *Heap) newSymbol(description Value, flags atomFlags) Value {
	a := atom{flags: flags | atomSymbol}
	if description != value.Undefined {
		a.text = h.Text(description)
		a.flags |= atomDescribed
	}
	v := h.newAtom(a)
	h.Count(KindSymbol, symbolBytes, v)
	return v
}

// SymbolFor returns the symbol that the global registry has for key.
func (h *Heap) SymbolFor(key value.Text) Value {
	v, ok := h.atoms.registry[key]
	if !ok {
		v = h.newAtom(atom{text: key, flags: atomSymbol | atomDescribed | atomRegistered | atomPinned})
		h.atoms.registry[key] = v
	}
	return v
}

// IsRegisteredSymbol reports whether v came from [Heap.SymbolFor].
func (h *Heap) IsRegisteredSymbol(v Value) bool {
	return v.IsSymbol() && h.atoms.list[v.Index()].flags&atomRegistered != 0
}

// IsPrivate reports whether key is a private symbol.
func (h *Heap) IsPrivate(key Value) bool {
	return key.IsSymbol() && h.atoms.list[key.Index()].flags&atomPrivate != 0
}

// SymbolDescription returns a symbol's description, a string or undefined.
func (h *Heap) SymbolDescription(symbol Value) Value {
	a := h.atoms.list[symbol.Index()]
	if a.flags&atomDescribed == 0 {
		return value.Undefined
	}
	return h.atomize(a.text)
}
