package heap

import (
	"math"
	"unsafe"

	"gcprof/engine/internal/value"
)

// Buffer is an ArrayBuffer or a SharedArrayBuffer. Its bytes live outside the vectors.
type Buffer struct {
	Backing Value
	Data    []byte
	// Max is the most bytes that a resizable buffer may have, and -1 for any other.
	Max      int
	Hash     uint32
	Detached bool
	Shared   bool
	// External is set if the buffer does not own its bytes. A program cannot detach it.
	External bool
}

// View is a typed array or a DataView.
type View struct {
	Backing Value
	Buffer  Value
	// Data and Length describe the elements that can be reached now. The heap keeps them up to date.
	Data   unsafe.Pointer
	Length int
	// Offset is in bytes. Fixed is the length that was asked for, or -1 to follow the buffer's.
	Offset int
	Fixed  int
	Hash   uint32
	Type   ElementType
	// OutOfBounds is set while the buffer is detached or too short.
	OutOfBounds bool
}

// ElementType is the kind of a view.
type ElementType uint8

// The kinds of view. Those before BigInt64 hold numbers.
const (
	Int8 ElementType = iota
	Uint8
	Uint8Clamped
	Int16
	Uint16
	Int32
	Uint32
	Float32
	Float64
	Float16
	BigInt64
	BigUint64
	DataView
)

var elementTypes = [...]struct {
	name string
	size int
}{
	Int8: {"Int8Array", 1}, Uint8: {"Uint8Array", 1}, Uint8Clamped: {"Uint8ClampedArray", 1},
	Int16: {"Int16Array", 2}, Uint16: {"Uint16Array", 2}, Int32: {"Int32Array", 4}, Uint32: {"Uint32Array", 4},
	Float32: {"Float32Array", 4}, Float64: {"Float64Array", 8}, Float16: {"Float16Array", 2},
	BigInt64: {"BigInt64Array", 8}, BigUint64: {"BigUint64Array", 8}, DataView: {"DataView", 1},
}

// String returns the name of the type's constructor.
func (t ElementType) String() string { return elementTypes[t].name }

// Size returns the bytes in one element.
func (t ElementType) Size() int { return elementTypes[t].size }

// IsBigInt reports whether the elements are BigInts.
func (t ElementType) IsBigInt() bool { return t == BigInt64 || t == BigUint64 }

func bufferExternal(b *Buffer) int {
	if b.External {
		return 0
	}
	return cap(b.Data)
}

// BufferBytes returns the part of [Heap.Size] that is the storage of ArrayBuffers.
func (h *Heap) BufferBytes() int {
	s := h.collector.byTag[value.TagBuffer]
	return h.reservedBytes + s.oldExternal + s.external(int(h.Marks[value.TagBuffer]), s.length())
}

// alignedBytes returns n zero bytes at an address that suits every element type.
func alignedBytes(n int) []byte {
	words := make([]uint64, (n+7)/8)
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), n)
}

// NewBuffer returns an ArrayBuffer of zeros. maxBytes is -1 unless it is resizable. The caller checks [Heap.Fits].
func (h *Heap) NewBuffer(bytes, maxBytes int) Value {
	buffer := h.addBuffer(bytes, maxBytes)
	h.countOffHeap(bytes, buffer)
	return buffer
}

func (h *Heap) addBuffer(bytes, maxBytes int) Value {
	h.charge(value.Ref(value.TagBuffer, len(h.Buffers)), bytes)
	index := extend(h, &h.Buffers, 1)
	h.Buffers[index] = Buffer{Data: alignedBytes(bytes), Max: maxBytes}
	buffer := value.Ref(value.TagBuffer, index)
	h.Count(KindArrayBuffer, bufferBytes, buffer)
	return buffer
}

// NewExternalBuffer returns an ArrayBuffer over bytes that the caller owns.
func (h *Heap) NewExternalBuffer(data []byte) Value {
	buffer := h.addBuffer(0, -1)
	h.Buffers[buffer.Index()] = Buffer{Data: data, Max: -1, External: true}
	return buffer
}

// ReserveExternalBytes counts permanent off-heap storage, such as a WebAssembly memory's, under the fate of owner.
// It reports false, and counts nothing, if the total would exceed the limit.
func (h *Heap) ReserveExternalBytes(bytes int, owner Value) bool {
	if !h.Fits(h.reservedBytes + bytes) {
		return false
	}
	h.reservedBytes += bytes
	h.countOffHeap(bytes, owner)
	return true
}

func (h *Heap) countOffHeap(bytes int, buffer Value) {
	if bytes > 0 {
		h.Count(KindOffHeap, bytes, buffer)
	}
}

// NewView returns a view of buffer from a byte offset. fixed is its length, or -1 to follow the buffer's.
func (h *Heap) NewView(t ElementType, buffer Value, offset, fixed int) Value {
	index := extend(h, &h.Views, 1)
	h.Views[index] = View{Buffer: buffer, Offset: offset, Fixed: fixed, Type: t}
	h.Views[index].attach(&h.Buffers[buffer.Index()])
	view := value.Ref(value.TagView, index)
	h.Count(KindTypedArray, viewBytes, view)
	return view
}

// NewTypedArray returns a typed array of zeros with a buffer of its own. V8 keeps a small one's bytes in its heap.
func (h *Heap) NewTypedArray(t ElementType, length int) Value {
	bytes := length * t.Size()
	buffer := h.addBuffer(bytes, -1)
	if bytes > maxInHeapBytes {
		h.countOffHeap(bytes, buffer)
	} else {
		h.Count(KindArrayBuffer, inHeapStorageBytes(bytes), buffer)
	}
	return h.NewView(t, buffer, 0, length)
}

func (v *View) attach(buffer *Buffer) {
	available := len(buffer.Data) - v.Offset
	v.OutOfBounds = buffer.Detached || available < max(v.Fixed, 0)*v.Type.Size()
	v.Data, v.Length = nil, v.Fixed
	if v.OutOfBounds {
		v.Length = 0
	} else if v.Fixed < 0 {
		v.Length = available / v.Type.Size()
	}
	if v.Length > 0 {
		v.Data = unsafe.Pointer(&buffer.Data[v.Offset])
	}
}

// reattach updates every view of a buffer. Resizing and detaching are rare and reading elements is not,
// so the rare operation pays for the search.
func (h *Heap) reattach(buffer Value) {
	for i := range h.Views {
		if h.Views[i].Buffer == buffer {
			h.Views[i].attach(&h.Buffers[buffer.Index()])
		}
	}
}

// ResizeBuffer changes a buffer's length. New bytes are zero.
func (h *Heap) ResizeBuffer(buffer Value, bytes int) {
	record := &h.Buffers[buffer.Index()]
	old := record.Data
	h.countOffHeap(bytes-len(old), buffer)
	if bytes > cap(old) {
		room := max(bytes, min(2*cap(old), record.Max))
		h.charge(buffer, room)
		record.Data = alignedBytes(room)
		copy(record.Data, old)
	} else if bytes < len(old) {
		clear(old[bytes:])
	}
	record.Data = record.Data[:bytes]
	h.reattach(buffer)
}

// DetachBuffer takes a buffer's bytes away.
func (h *Heap) DetachBuffer(buffer Value) {
	record := &h.Buffers[buffer.Index()]
	record.Data, record.Detached = nil, true
	h.reattach(buffer)
}

// Bytes returns the bytes that the view can reach now.
func (v *View) Bytes() []byte { return unsafe.Slice((*byte)(v.Data), v.Length*v.Type.Size()) }

// Elements returns the view's elements as T, which must have the size of its type.
func Elements[T any](v *View) []T { return unsafe.Slice((*T)(v.Data), v.Length) }

// Load returns element i of a typed array of numbers.
func (v *View) Load(i int) float64 {
	switch v.Type {
	case Int8:
		return float64(Elements[int8](v)[i])
	case Int16:
		return float64(Elements[int16](v)[i])
	case Uint16:
		return float64(Elements[uint16](v)[i])
	case Int32:
		return float64(Elements[int32](v)[i])
	case Uint32:
		return float64(Elements[uint32](v)[i])
	case Float16:
		return FromFloat16(Elements[uint16](v)[i])
	case Float32:
		return float64(Elements[float32](v)[i])
	case Float64:
		return Elements[float64](v)[i]
	}
	return float64(Elements[uint8](v)[i])
}

// Store converts f and stores it as element i of a typed array of numbers.
func (v *View) Store(i int, f float64) {
	switch v.Type {
	case Int8, Uint8:
		Elements[uint8](v)[i] = uint8(WrapInt32(f))
	case Uint8Clamped:
		if !(f > 0) { // NaN too
			f = 0
		}
		Elements[uint8](v)[i] = uint8(math.RoundToEven(min(f, 255)))
	case Int16, Uint16:
		Elements[uint16](v)[i] = uint16(WrapInt32(f))
	case Int32, Uint32:
		Elements[int32](v)[i] = WrapInt32(f)
	case Float16:
		Elements[uint16](v)[i] = ToFloat16(f)
	case Float32:
		Elements[float32](v)[i] = float32(f)
	case Float64:
		Elements[float64](v)[i] = f
	}
}

// WrapInt32 truncates f and wraps it modulo 2^32.
func WrapInt32(f float64) int32 {
	if !(math.Abs(f) < 1<<63) {
		if f = math.Mod(f, 1<<32); f != f {
			return 0
		}
	}
	return int32(int64(f))
}

// ToFloat16 returns the bits of the half-precision number nearest to f.
func ToFloat16(f float64) uint16 {
	sign := uint16(math.Float64bits(f)>>48) & 0x8000
	switch f = math.Abs(f); {
	case f != f:
		return 0x7E00
	case f >= 65520:
		return sign | 0x7C00
	case f < 0x1p-14:
		return sign | uint16(math.RoundToEven(f*0x1p24))
	}
	fraction, exponent := math.Frexp(f)
	return sign | (uint16(exponent+13)<<10 + uint16(math.RoundToEven(fraction*2048)))
}

// FromFloat16 returns the number that half-precision bits stand for.
func FromFloat16(half uint16) float64 {
	exponent, fraction := int(half>>10&31), float64(half&1023)
	var f float64
	switch {
	case exponent == 0:
		f = fraction * 0x1p-24
	case exponent < 31:
		f = math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		f = math.Inf(1)
	default:
		return math.NaN()
	}
	if half&0x8000 != 0 {
		return -f
	}
	return f
}
