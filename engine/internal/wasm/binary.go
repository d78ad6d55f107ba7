package wasm

import (
	"encoding/binary"
	"slices"
)

// This file reads and writes the parts of the binary format that wazero's API does not expose.

const header = "\x00asm\x01\x00\x00\x00"

// Section identifiers.
const (
	customSection   = 0
	typeSection     = 1
	importSection   = 2
	functionSection = 3
	tableSection    = 4
	memorySection   = 5
	globalSection   = 6
	exportSection   = 7
	codeSection     = 10
)

// Opcodes.
const (
	opEnd      = 0x0B
	opLocalGet = 0x20
	opTableGet = 0x25
	opTableSet = 0x26
	opI32Const = 0x41
	opI64Const = 0x42
	opF32Const = 0x43
	opF64Const = 0x44
	opRefNull  = 0xD0
	opRefFunc  = 0xD2
	// opExtended is the prefix of the opcodes below.
	opExtended  = 0xFC
	opTableGrow = 15
	opTableSize = 16
)

const functionTypePrefix = 0x60

// A reader decodes a module. It panics on truncated input, which [Store.Compile] reports as an error.
type reader struct{ data []byte }

func (r *reader) readBytes(count int) []byte {
	bytes := r.data[:len(r.data):len(r.data)][:count]
	r.data = r.data[count:]
	return bytes
}

func (r *reader) readByte() byte { return r.readBytes(1)[0] }

func (r *reader) readCount() int {
	count, size := binary.Uvarint(r.data)
	if size <= 0 || count > 1<<32-1 {
		panic("invalid LEB128 integer")
	}
	r.data = r.data[size:]
	return int(count)
}

// readVector returns bytes that are preceded by their length.
func (r *reader) readVector() []byte { return r.readBytes(r.readCount()) }

func (r *reader) skipLimits() {
	hasMaximum := r.readByte()&1 != 0
	if r.readCount(); hasMaximum {
		r.readCount()
	}
}

func encodeCount(count int) []byte { return binary.AppendUvarint(nil, uint64(count)) }

func encodeVector[T string | []byte](bytes T) []byte {
	return append(encodeCount(len(bytes)), bytes...)
}

// encodeSigned writes signed LEB128, which differs from the zigzag encoding of [binary.AppendVarint].
func encodeSigned(n int64) (bytes []byte) {
	for ; n < -64 || n > 63; n >>= 7 {
		bytes = append(bytes, byte(n)|0x80)
	}
	return append(bytes, byte(n)&0x7F)
}

// encodeLimits writes a minimum, and a maximum unless that is negative.
func encodeLimits(minimum, maximum int) []byte {
	if maximum < 0 {
		return slices.Concat([]byte{0}, encodeCount(minimum))
	}
	return slices.Concat([]byte{1}, encodeCount(minimum), encodeCount(maximum))
}

func encodeRawSection(id byte, content []byte) []byte {
	return append([]byte{id}, encodeVector(content)...)
}

func encodeSection(id byte, entries ...[]byte) []byte {
	return encodeRawSection(id, append(encodeCount(len(entries)), slices.Concat(entries...)...))
}

func encodeModule(sections ...[]byte) []byte {
	return append([]byte(header), slices.Concat(sections...)...)
}

func encodeSignature(s Signature) []byte {
	return slices.Concat([]byte{functionTypePrefix}, encodeVector(s.Parameters), encodeVector(s.Results))
}

func encodeImport(from exportName, kind Kind, descriptor []byte) []byte {
	return slices.Concat(encodeVector(from.module), encodeVector(from.name), []byte{byte(kind)}, descriptor)
}

func encodeExport(name string, kind Kind, index int) []byte {
	return slices.Concat(encodeVector(name), []byte{byte(kind)}, encodeCount(index))
}

// encodeBody writes a function body that has no local variables.
func encodeBody(code ...byte) []byte {
	return encodeVector(slices.Concat([]byte{0}, code, []byte{opEnd}))
}
