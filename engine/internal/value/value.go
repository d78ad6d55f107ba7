// Package value defines the engine's 8-byte JavaScript value, and the UTF-16 text that strings hold.
// It knows no heap: a Value that refers to something only names a vector and an index in it.
package value

// Value is a JavaScript value. The low byte is a [Tag]. The other seven bytes hold an integer or a short
// string, or the top four hold an index into the heap vector that the tag names.
//
// Values are canonical: a safe integer is always a [TagInt], and a Latin-1 string of up to seven units is
// always inline. The zero Value is undefined.
type Value uint64

// Tag says what a Value is, and so which vector its index refers to.
type Tag uint8

// The tags. Related tags are contiguous, so that a type test is one comparison.
const (
	TagUndefined Tag = iota
	TagNull
	TagBool
	TagHole // an absent element, or a binding that is not yet initialised
	TagRaw  // a double that a frame holds unboxed
	TagInt
	TagNumber
	TagField // a field's own box, which stores overwrite; it never leaves its slot
	TagBigInt
	TagSymbol
	TagSmall0 // an inline string; the tag gives its length
	TagSmall1
	TagSmall2
	TagSmall3
	TagSmall4
	TagSmall5
	TagSmall6
	TagSmall7
	TagAtom // an interned string
	TagString
	TagObject
	TagArray
	TagBuffer
	TagView // a typed array or a DataView
	TagClosure
	TagNative
	TagBound
	TagTable
	TagForeign

	// TagCells plus a capacity class tags a block of Values.
	TagCells Tag = 64
	// TagDoubles plus a capacity class tags a block of raw doubles.
	TagDoubles Tag = 96
	// ThrownBit is set in the tag of a value that is being thrown.
	ThrownBit Tag = 128
)

// The values that need no allocation. Every heap starts its vector of numbers with the four named here.
const (
	Undefined        = Value(TagUndefined)
	Null             = Value(TagNull)
	False            = Value(TagBool)
	True             = Value(TagBool) | 1<<8
	Hole             = Value(TagHole)
	Zero             = Value(TagInt)
	EmptyString      = Value(TagSmall0)
	NaN              = Value(TagNumber)
	Infinity         = Value(TagNumber) | 1<<32
	NegativeInfinity = Value(TagNumber) | 2<<32
	NegativeZero     = Value(TagNumber) | 3<<32
)

// MaxSafeInteger is the largest integer that a Value holds inline.
const MaxSafeInteger = 1<<53 - 1

// MaxSmallLength is the length of the longest inline string.
const MaxSmallLength = 7

// Ref returns the Value at an index of the vector that tag names.
func Ref(tag Tag, index int) Value { return Value(index)<<32 | Value(tag) }

// Int returns a safe integer as a Value.
func Int(n int) Value { return Value(n)<<8 | Value(TagInt) }

// Bool returns True or False.
func Bool(b bool) Value {
	if b {
		return True
	}
	return False
}

// Small returns the inline string of at most [MaxSmallLength] Latin-1 bytes.
func Small(latin1 string) Value {
	var units Value
	for i := len(latin1) - 1; i >= 0; i-- {
		units = units<<8 | Value(latin1[i])
	}
	return units<<8 | Value(TagSmall0) + Value(len(latin1))
}

// Throw marks v as being thrown.
func Throw(v Value) Value { return v | Value(ThrownBit) }

// Thrown reports whether v is an exception on its way to a handler.
func (v Value) Thrown() bool { return v&Value(ThrownBit) != 0 }

// Caught returns the value that was thrown.
func (v Value) Caught() Value { return v &^ Value(ThrownBit) }

// Tag returns v's tag.
func (v Value) Tag() Tag { return Tag(v) }

// Index returns v's place in its vector.
func (v Value) Index() uint32 { return uint32(v >> 32) }

// Int returns the integer in a TagInt.
func (v Value) Int() int { return int(int64(v) >> 8) }

// SmallLength returns the length of an inline string.
func (v Value) SmallLength() int { return int(Tag(v) - TagSmall0) }

// SmallAt returns a unit of an inline string.
func (v Value) SmallAt(i int) byte { return byte(v >> (8 + 8*uint(i))) }

// IsUndefined reports whether v is undefined.
func (v Value) IsUndefined() bool { return v == Undefined }

// IsNullish reports whether v is undefined or null.
func (v Value) IsNullish() bool { return v <= Null }

// IsBool reports whether v is a boolean.
func (v Value) IsBool() bool { return Tag(v) == TagBool }

// IsInt reports whether v is a safe integer.
func (v Value) IsInt() bool { return Tag(v) == TagInt }

// IsNumber reports whether v is a number of either form.
func (v Value) IsNumber() bool { return Tag(v)-TagInt <= TagNumber-TagInt }

// IsBigInt reports whether v is a BigInt.
func (v Value) IsBigInt() bool { return Tag(v) == TagBigInt }

// IsSymbol reports whether v is a symbol.
func (v Value) IsSymbol() bool { return Tag(v) == TagSymbol }

// IsSmall reports whether v is an inline string.
func (v Value) IsSmall() bool { return Tag(v)-TagSmall0 <= MaxSmallLength }

// IsString reports whether v is a string of any form.
func (v Value) IsString() bool { return Tag(v)-TagSmall0 <= TagString-TagSmall0 }

// IsObject reports whether v is an object of any kind, functions included.
func (v Value) IsObject() bool { return Tag(v)-TagObject <= TagBound-TagObject }

// IsArray reports whether v is an Array itself, not a proxy for one.
func (v Value) IsArray() bool { return Tag(v) == TagArray }

// IsFunction reports whether v is a closure, a native or a bound function. A callable proxy is none of these.
func (v Value) IsFunction() bool { return Tag(v)-TagClosure <= TagBound-TagClosure }

// IsCells reports whether v is a block of Values.
func (v Value) IsCells() bool { return Tag(v)&^31 == TagCells }

// IsDoubles reports whether v is a block of raw doubles.
func (v Value) IsDoubles() bool { return Tag(v)&^31 == TagDoubles }
