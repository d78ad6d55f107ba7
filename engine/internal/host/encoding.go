package host

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"gcprof/engine/internal/value"
)

func (h *Host) encodingNatives() []native {
	a := h.agent
	return []native{
		{"encode", func(c call) Value {
			text, err := a.ToText(c.Arg(0))
			if err.Thrown() {
				return err
			}
			return h.newBuffer(encode(text, c.text(1)))
		}},
		{"decode", func(c call) Value {
			data := c.bytes(0)
			if len(data) > value.MaxStringLength/2 {
				return h.throwCoded("Error", "ERR_STRING_TOO_LONG", "Cannot create a string this long", "")
			}
			return a.NewString(decode(data, c.text(1)))
		}},
		{"isUTF8", func(c call) Value { return value.Bool(utf8.Valid(c.bytes(0))) }},
	}
}

// newBuffer returns an ArrayBuffer with a copy of data.
func (h *Host) newBuffer(data []byte) Value {
	h.agent.Demand(len(data))
	buffer := h.agent.NewBuffer(len(data), -1)
	copy(h.agent.Buffers[buffer.Index()].Data, data)
	return buffer
}

// encode returns the bytes that a text stands for. As in Node, it reads as far as the text makes sense.
func encode(text value.Text, encoding string) []byte {
	var data []byte
	switch encoding {
	case "utf8":
		data = []byte(text.String())
	case "hex":
		data, _ = hex.DecodeString(text.String())
	case "base64", "base64url":
		digits, _, _ := strings.Cut(text.String(), "=")
		data, _ = base64.RawStdEncoding.DecodeString(strings.Map(base64Digit, digits))
	case "utf16le":
		for i := range text.Len() {
			data = binary.LittleEndian.AppendUint16(data, text.At(i))
		}
	default:
		for i := range text.Len() {
			data = append(data, byte(text.At(i)))
		}
	}
	return data
}

// base64Digit accepts both alphabets, and drops everything else.
func base64Digit(r rune) rune {
	switch {
	case r == '-':
		return '+'
	case r == '_':
		return '/'
	case r == '+' || r == '/' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z':
		return r
	}
	return -1
}

func decode(data []byte, encoding string) value.Text {
	switch encoding {
	case "utf8":
		return value.TextOf(validUTF8(data))
	case "hex":
		return value.Latin1(hex.EncodeToString(data))
	case "base64":
		return value.Latin1(base64.StdEncoding.EncodeToString(data))
	case "base64url":
		return value.Latin1(base64.RawURLEncoding.EncodeToString(data))
	case "utf16le":
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = binary.LittleEndian.Uint16(data[2*i:])
		}
		return value.UTF16(units)
	case "windows-1252":
		text, _ := charmap.Windows1252.NewDecoder().Bytes(data)
		return value.TextOf(string(text))
	case "ascii":
		low := make([]byte, len(data))
		for i, b := range data {
			low[i] = b & 0x7f
		}
		data = low
	}
	return value.Latin1(string(data))
}

// validUTF8 replaces each broken sequence with one U+FFFD, as the Encoding standard does.
func validUTF8(data []byte) string {
	if !utf8.Valid(data) {
		data, _ = unicode.UTF8.NewDecoder().Bytes(data)
	}
	return string(data)
}
