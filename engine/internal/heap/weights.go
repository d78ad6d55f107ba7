package heap

import (
	"slices"
	"strings"

	"gcprof/engine/internal/value"
)

// This file is the one table of what 64-bit Node allocates for each thing. A test holds it against a census.

// Kind is what an allocation is, in V8's terms.
type Kind uint8

// The kinds that are not a [Class].
const (
	KindHeapNumber Kind = iota
	KindString
	KindBigInt
	KindSymbol
	KindObject
	KindProperties
	KindArray
	KindElements
	KindClosure
	KindContext
	KindIterator
	KindHashTable
	KindTypedArray
	KindArrayBuffer
	// KindOffHeap is the bytes of an ArrayBuffer, which V8 keeps outside its heap.
	KindOffHeap
)

var kindNames = []string{
	KindHeapNumber: "HeapNumber", KindString: "string", KindBigInt: "BigInt", KindSymbol: "symbol",
	KindObject: "object", KindProperties: "property storage", KindArray: "array", KindElements: "array growth",
	KindClosure: "closure", KindContext: "context", KindIterator: "iterator", KindHashTable: "hash table",
	KindTypedArray: "typed-array view", KindArrayBuffer: "ArrayBuffer", KindOffHeap: "ArrayBuffer storage",
}

func (k Kind) String() string { return kindNames[k] }

const (
	// NumberBytes is the weight of a HeapNumber.
	NumberBytes  = 16
	ropeBytes    = 32 // also a slice of another string
	symbolBytes  = 24
	jsArrayBytes = 32
	closureBytes = 56
	// IteratorResultBytes and DescriptorBytes weigh a {value, done} object and V8's internal property descriptor.
	IteratorResultBytes = 40
	DescriptorBytes     = 40
	boundFunctionBytes  = 48
	viewBytes           = 96
	bufferBytes         = 88
	// maxInHeapBytes is the largest typed array whose elements V8 keeps in its heap.
	maxInHeapBytes = 64
	// maxElementGap is the widest run of holes with which V8 keeps an object's integer keys in a block.
	maxElementGap = 1024
	// numberStringCacheSize is how many numbers V8 remembers the strings of.
	numberStringCacheSize = 1 << 14
)

func stringBytes(bytes int) int      { return 16 + (bytes+7)&^7 }
func arrayBytes(slots int) int       { return 16 + 8*slots }
func objectBytes(inObject int) int   { return 24 + 8*inObject }
func contextBytes(variables int) int { return 32 + 8*variables }

func inHeapStorageBytes(bytes int) int { return 16 + stringBytes(bytes) }

// grownRoom returns the capacity that V8 gives an array that needs to hold length elements.
func grownRoom(length int) int { return length + length/2 + 16 }

// minKeySetRoom is the first capacity of the hash set in which V8's runtime collects an object's keys.
const minKeySetRoom = 16

// CountKeySet counts the hash set, with each of its smaller predecessors, in which V8's runtime collects keyCount keys.
// If becomesArray, V8 reuses the set as the elements of a result that the caller counts.
func (h *Heap) CountKeySet(keyCount int, becomesArray bool) {
	if !h.Profiling || keyCount == 0 {
		return
	}
	for room := minKeySetRoom; ; room *= 2 {
		kind, bytes := tableWeight(SetTable, room)
		if room >= keyCount && becomesArray {
			bytes -= arrayBytes(keyCount)
		}
		if h.Count(kind, bytes, value.Undefined); room >= keyCount {
			return
		}
	}
}

// CountList counts a temporary list of so many values.
func (h *Heap) CountList(length int) {
	if length > 0 {
		h.Count(KindArray, arrayBytes(length), value.Undefined)
	}
}

// CountContext counts the context in which a built-in closure keeps so many values.
func (h *Heap) CountContext(variableCount int, closure Value) {
	h.Count(KindContext, contextBytes(variableCount), closure)
}

func tableWeight(kind TableKind, room int) (Kind, int) {
	switch kind {
	case MapTable:
		return KindHashTable, 40 + 28*room
	case SetTable:
		return KindHashTable, 40 + 20*room
	case WeakTable:
		return KindHashTable, 40 + 16*room
	}
	return KindProperties, 64 + 24*room
}

// Class tells which internal slots an [Object] has.
type Class uint8

type classInfo struct {
	name  string
	kind  Kind
	bytes int
}

// ClassNone is the class of an object with no internal slots.
const ClassNone Class = 0

var classTable = []classInfo{ClassNone: {"Object", KindObject, objectBytes(0)}}

// The classes that more than one package needs. A wrapper's slot 0 holds its primitive, and a proxy has
// its target and then its handler.
var (
	ClassError          = NewClass("Error", 48)
	ClassBoolean        = NewClass("Boolean", 32)
	ClassNumber         = NewClass("Number", 32)
	ClassString         = NewClass("String", 32)
	ClassSymbol         = NewClass("Symbol", 32)
	ClassBigInt         = NewClass("BigInt", 32)
	ClassDate           = NewClass("Date", 96)
	ClassRegExp         = NewClass("RegExp", 56)
	ClassMap            = NewClass("Map", 32)
	ClassSet            = NewClass("Set", 32)
	ClassWeakMap        = NewClass("WeakMap", 32)
	ClassWeakSet        = NewClass("WeakSet", 32)
	ClassWeakRef        = NewClass("WeakRef", 32)
	ClassPromise        = NewClass("Promise", 48)
	ClassProxy          = NewClass("Proxy", 40)
	ClassArguments      = NewClass("Arguments", 40)
	ClassNamespace      = NewClass("Module", 32)
	ClassGenerator      = NewClass("Generator", 80)
	ClassAsyncGenerator = NewClass("AsyncGenerator", 96)
)

// NewClass declares a class whose instances weigh so many bytes in V8.
// Only the initialiser of a package-level variable may call it.
func NewClass(name string, bytes int) Class {
	word := name
	if strings.HasSuffix(name, "Iterator") {
		word = "iterator"
	} else if slices.Contains([]string{"Promise", "Generator", "Arguments", "Error"}, name) {
		word = strings.ToLower(name)
	}
	if !slices.Contains(kindNames, word) {
		kindNames = append(kindNames, word)
	}
	classTable = append(classTable, classInfo{name, Kind(slices.Index(kindNames, word)), bytes})
	return Class(len(classTable) - 1)
}

func (c Class) String() string { return classTable[c].name }

// Kind returns the kind under which a profile counts the class's instances.
func (c Class) Kind() Kind { return classTable[c].kind }
