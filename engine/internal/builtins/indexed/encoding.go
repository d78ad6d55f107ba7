package indexed

import (
	"encoding/base64"
	"encoding/hex"
	"math"
	"strings"

	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Clause 23.3: Uint8Array to and from base64 and hexadecimal text.

// A decoder turns text into at most limit bytes. It returns the bytes that it
// could decode, how many characters they took, and whether the text was sound.
type decoder func(text value.Text, limit int) (bytes []byte, read int, ok bool)

// An encoding reads a call's options and returns the function that converts accordingly.
type encoding struct {
	name    string
	decoder func(a *Agent, options Value) (decoder, Value)
	encoder func(a *Agent, options Value) (func([]byte) string, Value)
}

func installEncodings(constructor, proto ecmascript.Builder) {
	for _, e := range []encoding{
		{"Base64", base64Decoder, base64Encoder},
		{
			"Hex",
			func(*Agent, Value) (decoder, Value) { return decodeHex, value.Undefined },
			func(*Agent, Value) (func([]byte) string, Value) { return hex.EncodeToString, value.Undefined },
		},
	} {
		constructor.Method("from"+e.name, 1, e.from)
		proto.Method("to"+e.name, 0, e.to)
		proto.Method("setFrom"+e.name, 1, e.setFrom)
	}
}

func requireUint8Array(a *Agent, v Value, method string) Value {
	if !a.IsTypedArray(v) || view(a, v).Type != heap.Uint8 {
		return support.IncompatibleReceiver(a, "Uint8Array.prototype."+method, v)
	}
	return value.Undefined
}

func (e encoding) decoderFor(a *Agent, c Call) (decoder, Value) {
	if !c.Arg(0).IsString() {
		return nil, a.TypeError("input argument must be a string")
	}
	return e.decoder(a, c.Arg(1))
}

func (e encoding) malformed(a *Agent) Value {
	return a.SyntaxError("The input is not valid %s", strings.ToLower(e.name))
}

func (e encoding) from(a *Agent, c Call) Value {
	decode, err := e.decoderFor(a, c)
	if err.Thrown() {
		return err
	}
	bytes, _, ok := decode(a.Text(c.Arg(0)), math.MaxInt)
	if !ok {
		return e.malformed(a)
	}
	array := allocate(a, heap.Uint8, len(bytes))
	if !array.Thrown() {
		copy(view(a, array).Bytes(), bytes)
	}
	return array
}

func (e encoding) setFrom(a *Agent, c Call) Value {
	if err := requireUint8Array(a, c.This, "setFrom"+e.name); err.Thrown() {
		return err
	}
	decode, err := e.decoderFor(a, c)
	if err.Thrown() {
		return err
	}
	room, err := validateTypedArray(a, c.This, "setFrom"+e.name)
	if err.Thrown() {
		return err
	}
	bytes, read, ok := decode(a.Text(c.Arg(0)), room)
	copy(view(a, c.This).Bytes(), bytes)
	if !ok {
		return e.malformed(a)
	}
	result := a.NewPlainObject()
	a.Put(result, a.Key("read"), value.Int(read), heap.Plain)
	a.Put(result, a.Key("written"), value.Int(len(bytes)), heap.Plain)
	return result
}

func (e encoding) to(a *Agent, c Call) Value {
	if err := requireUint8Array(a, c.This, "to"+e.name); err.Thrown() {
		return err
	}
	encode, err := e.encoder(a, c.Arg(0))
	if err.Thrown() {
		return err
	}
	length, err := validateTypedArray(a, c.This, "to"+e.name)
	if err.Thrown() {
		return err
	}
	if 2*length > value.MaxStringLength {
		return a.RangeError("Invalid string length")
	}
	return a.NewString(value.Latin1(encode(view(a, c.This).Bytes())))
}

func decodeHex(text value.Text, limit int) (bytes []byte, read int, ok bool) {
	if text.Len()%2 != 0 {
		return nil, 0, false
	}
	bytes, err := hex.DecodeString(text.Slice(0, 2*min(limit, text.Len()/2)).String())
	return bytes, 2 * len(bytes), err == nil
}

func alphabet(a *Agent, options Value) (*base64.Encoding, Value) {
	name, err := support.Choose(a, support.Option(a, options, "alphabet"), "base64", "base64url")
	if name == "base64url" {
		return base64.URLEncoding, err
	}
	return base64.StdEncoding, err
}

func base64Encoder(a *Agent, options Value) (func([]byte) string, Value) {
	codec, err := alphabet(a, options)
	if err.Thrown() {
		return nil, err
	}
	omitPadding := support.Option(a, options, "omitPadding")
	if !omitPadding.Thrown() && a.ToBoolean(omitPadding) {
		codec = codec.WithPadding(base64.NoPadding)
	}
	return codec.EncodeToString, omitPadding
}

func base64Decoder(a *Agent, options Value) (decoder, Value) {
	codec, err := alphabet(a, options)
	if err.Thrown() {
		return nil, err
	}
	lastChunk, err := support.Choose(a, support.Option(a, options, "lastChunkHandling"), "loose", "strict", "stop-before-partial")
	if codec = codec.WithPadding(base64.NoPadding); lastChunk == "strict" {
		codec = codec.Strict()
	}
	return base64Rules{codec, lastChunk}.decode, err
}

type base64Rules struct {
	codec     *base64.Encoding
	lastChunk string
}

// decode takes a chunk of four digits at a time, because it must stop at the first that is unsound or does not fit.
func (r base64Rules) decode(text value.Text, limit int) (bytes []byte, read int, ok bool) {
	for len(bytes) < limit {
		digits, end := nextChunk(text, read)
		if len(digits) == 0 && end == text.Len() {
			return bytes, end, true
		}
		// Four zero digits more make any sound prefix decodable.
		if _, err := r.codec.DecodeString((digits + "AAAA")[:4]); err != nil {
			return bytes, read, false
		}
		if len(bytes)+len(digits)-1 > limit {
			return bytes, read, true
		}
		if len(digits) < 4 {
			switch padding := r.padding(text, end); {
			case padding < 0, padding > 0 && len(digits) < 2, len(digits)+padding > 4:
				return bytes, read, false
			case len(digits)+padding == 4:
			case r.lastChunk == "stop-before-partial":
				return bytes, read, true
			case r.lastChunk == "strict", padding > 0:
				return bytes, read, false
			}
			end = text.Len()
		}
		decoded, err := r.codec.DecodeString(digits)
		if err != nil {
			return bytes, read, false
		}
		bytes, read = append(bytes, decoded...), end
	}
	return bytes, read, true
}

func isASCIISpace(unit uint16) bool {
	return strings.ContainsRune("\t\n\f\r ", rune(unit))
}

// nextChunk returns up to four characters from position i on, skipping spaces and stopping at padding.
func nextChunk(text value.Text, i int) (digits string, end int) {
	for ; i < text.Len() && len(digits) < 4 && text.At(i) != '='; i++ {
		if unit := text.At(i); !isASCIISpace(unit) {
			digits += string(rune(min(unit, 0x7F)))
		}
	}
	return digits, i
}

// padding counts the equals signs from position i on, or returns -1 if there is anything but those and spaces.
func (base64Rules) padding(text value.Text, i int) int {
	count := 0
	for ; i < text.Len(); i++ {
		if text.At(i) == '=' {
			count++
		} else if !isASCIISpace(text.At(i)) {
			return -1
		}
	}
	return count
}
