package json

import (
	"slices"
	"strconv"
	"strings"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/value"
)

type parser struct {
	*agent
	text value.Text
	at   int

	// pending holds the members of the arrays and objects that are still open, so that each is made
	// once, at its final size, as in V8.
	pending []Value
}

// parsed is the JSON Parse Record that a reviver's context comes from.
type parsed struct {
	value   Value
	source  value.Text
	members map[Value]*parsed
}

// member returns a new record for a member, or nil if no records are being kept.
func (r *parsed) member(key Value) *parsed {
	if r == nil {
		return nil
	}
	if r.members == nil {
		r.members = map[Value]*parsed{}
	}
	r.members[key] = new(parsed)
	return r.members[key]
}

const endOfText = -1

func isSpace(unit int) bool { return unit == ' ' || unit == '\n' || unit == '\r' || unit == '\t' }
func isDigit(unit int) bool { return unit >= '0' && unit <= '9' }

func (p *parser) peek() int {
	if p.at >= p.text.Len() {
		return endOfText
	}
	return int(p.text.At(p.at))
}

// token skips white space, and returns the unit after it.
func (p *parser) token() int {
	for isSpace(p.peek()) {
		p.at++
	}
	return p.peek()
}

func (p *parser) eat(unit int) bool {
	if p.token() != unit {
		return false
	}
	p.at++
	return true
}

func (p *parser) whole(record *parsed) Value {
	v := p.value(record)
	if !v.Thrown() && p.token() != endOfText {
		return p.failAt("Unexpected non-whitespace character after JSON")
	}
	return v
}

func (p *parser) value(record *parsed) (v Value) {
	first := p.token()
	start := p.at
	switch first {
	case '{', '[':
		v = p.container(first, record)
	case '"':
		v = p.stringValue()
	case 't':
		v = p.word("true", value.True)
	case 'f':
		v = p.word("false", value.False)
	case 'n':
		v = p.word("null", value.Null)
	case '-', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		v = p.number()
	default:
		return p.unexpected()
	}
	if record != nil {
		if record.value = v; !v.IsObject() {
			record.source = p.text.Slice(start, p.at)
		}
	}
	return v
}

func (p *parser) word(spelling string, v Value) Value {
	for i := range len(spelling) {
		if p.peek() != int(spelling[i]) {
			return p.unexpected()
		}
		p.at++
	}
	return v
}

func (p *parser) container(opening int, record *parsed) (v Value) {
	if err := p.EnterGo(); err.Thrown() {
		return err
	}
	p.at++
	base := len(p.pending)
	if opening == '[' {
		v = p.array(base, record)
	} else {
		v = p.object(base, record)
	}
	p.pending = p.pending[:base]
	p.LeaveGo()
	return v
}

func (p *parser) hold(v Value) {
	if p.Poll(); len(p.pending) == cap(p.pending) && len(p.pending) > 1024 {
		p.Demand(24 * len(p.pending))
	}
	p.pending = append(p.pending, v)
}

func (p *parser) array(base int, record *parsed) Value {
	for more := !p.eat(']'); more; more = !p.eat(']') {
		count := len(p.pending) - base
		if count > 0 && !p.eat(',') {
			return p.fail("Expected ',' or ']' after array element")
		}
		element := p.value(record.member(value.Int(count)))
		if element.Thrown() {
			return element
		}
		p.hold(element)
	}
	return p.ArrayOf(p.pending[base:]...)
}

func (p *parser) object(base int, record *parsed) Value {
	for more := !p.eat('}'); more; more = !p.eat('}') {
		expected := "Expected property name or '}'"
		if len(p.pending) > base {
			if expected = "Expected double-quoted property name"; !p.eat(',') {
				return p.fail("Expected ',' or '}' after property value")
			}
		}
		if p.token() != '"' {
			return p.fail(expected)
		}
		name, err := p.string()
		if err.Thrown() {
			return err
		} else if !p.eat(':') {
			return p.fail("Expected ':' after property name")
		}
		key := p.TextKey(name)
		member := p.value(record.member(key))
		if member.Thrown() {
			return member
		}
		p.pending = append(p.pending, key)
		p.hold(member)
	}
	pairs := p.pending[base:]
	if len(pairs) == 0 {
		return p.NewPlainObject()
	}
	o := p.NewObject(p.Intrinsic(ecmascript.ObjectPrototype), len(pairs)/2)
	for pair := range slices.Chunk(pairs, 2) {
		p.CreateDataProperty(o, pair[0], pair[1])
	}
	return o
}

func (p *parser) digits() (count int) {
	for ; isDigit(p.peek()); p.at++ {
		count++
	}
	return count
}

func (p *parser) number() Value {
	start, sign := p.at, 1
	if p.peek() == '-' {
		p.at, sign = p.at+1, -1
	}
	first, whole := p.at, 0
	for ; isDigit(p.peek()); p.at++ {
		if p.at > first && p.text.At(first) == '0' {
			return p.unexpected()
		}
		whole = 10*whole + p.peek() - '0'
	}
	const exactDigits = 15
	if p.at == first {
		return p.fail("No number after minus sign")
	} else if next := p.peek(); next != '.' && next|0x20 != 'e' && p.at-first <= exactDigits && whole*2+sign > 0 {
		return value.Int(sign * whole)
	}
	if p.peek() == '.' {
		if p.at++; p.digits() == 0 {
			return p.fail("Unterminated fractional number")
		}
	}
	if p.peek()|0x20 == 'e' {
		if p.at++; p.peek() == '+' || p.peek() == '-' {
			p.at++
		}
		if p.digits() == 0 {
			return p.fail("Exponent part is missing a number")
		}
	}
	// Out of range gives an infinity, as it should. The box is not counted: an array of numbers
	// has none, and a field makes its own.
	x, _ := strconv.ParseFloat(p.text.Slice(start, p.at).Bytes(), 64)
	return p.TempNumber(x)
}

func (p *parser) stringValue() Value {
	text, err := p.string()
	if err.Thrown() {
		return err
	}
	if text.Len() > value.MaxSmallLength { // a copy, so that it does not keep the whole source alive
		var own value.Builder
		own.WriteText(text)
		text = own.Text()
	}
	return p.NewString(text)
}

// string reads a string literal. The result may share the source's memory.
func (p *parser) string() (value.Text, Value) {
	var decoded value.Builder
	p.at++
	for start := p.at; ; p.at++ {
		if !p.text.Wide() {
			p.at += countPlainBytes(p.text.Bytes()[p.at:])
		}
		switch unit := p.peek(); {
		case unit == '"' && decoded.Len() == 0:
			p.at++
			return p.text.Slice(start, p.at-1), value.Undefined
		case unit == '"':
			decoded.WriteText(p.text.Slice(start, p.at))
			p.at++
			return decoded.Text(), value.Undefined
		case unit == '\\':
			decoded.WriteText(p.text.Slice(start, p.at))
			escaped, err := p.escape()
			if err.Thrown() {
				return value.Text{}, err
			}
			decoded.WriteUnit(escaped)
			start = p.at + 1
		case unit == endOfText:
			return value.Text{}, p.fail("Unterminated string")
		case unit < ' ':
			return value.Text{}, p.fail("Bad control character in string literal")
		}
	}
}

// The characters that have a short escape, and the letter of each.
const (
	escapedCharacters = "\"\\\b\f\n\r\t/"
	escapeLetters     = `"\bfnrt/`
)

// escape reads from a backslash, and stops on the escape's last unit.
func (p *parser) escape() (unit uint16, err Value) {
	p.at++
	letter := p.peek()
	switch short := strings.IndexRune(escapeLetters, rune(letter)); {
	case letter == endOfText || letter > 0xff:
		return 0, p.unexpected()
	case short >= 0:
		return uint16(escapedCharacters[short]), value.Undefined
	case letter != 'u':
		return 0, p.fail("Bad escaped character")
	}
	for range 4 {
		p.at++
		digit := strings.IndexRune("0123456789abcdefABCDEF", rune(p.peek()))
		if digit < 0 {
			return 0, p.fail("Bad Unicode escape")
		} else if digit >= 16 {
			digit -= 6
		}
		unit = unit<<4 | uint16(digit)
	}
	return unit, value.Undefined
}

// The errors are worded as V8's.

func (p *parser) fail(problem string) Value { return p.failAt(problem + " in JSON") }

func (p *parser) failAt(problem string) Value {
	line, column := p.place()
	return p.refuse("%s at position %d (line %d column %d)", problem, p.at, line, column)
}

func (p *parser) refuse(format string, args ...any) Value {
	line, column := p.place()
	return p.WithFault(p.SyntaxError(format, args...), ecmascript.Fault{Text: p.text, Line: line, Column: column, Length: 1})
}

func (p *parser) place() (line, column int) {
	line, lineStart := 1, 0
	for i := range p.at {
		unit := p.text.At(i)
		if unit == '\n' || unit == '\r' && (i+1 == p.at || p.text.At(i+1) != '\n') {
			line, lineStart = line+1, i+1
		}
	}
	return line, p.at - lineStart + 1
}

func (p *parser) unexpected() Value {
	const context = 10
	length := p.text.Len()
	switch unit := p.peek(); {
	case unit == endOfText:
		return p.refuse("Unexpected end of JSON input")
	case unit == '"':
		return p.fail("Unexpected string")
	case unit == '-' || isDigit(unit):
		return p.fail("Unexpected number")
	case slices.Contains([]string{"undefined", "NaN", "Infinity", "[object Object]"}, p.text.Bytes()):
		return p.refuse(`"%s" is not valid JSON`, p.text)
	}
	start, end, before, after := 0, length, "", ""
	if length > 2*context && p.at >= context {
		start, before = p.at-context, "..."
	}
	if length > 2*context && p.at < length-context {
		end, after = p.at+context, "..."
	}
	return p.refuse(`Unexpected token '%s', %s"%s"%s is not valid JSON`, p.text.Slice(p.at, p.at+1), before, p.text.Slice(start, end), after)
}

// countPlainBytes returns how many leading Latin-1 characters stand for themselves in a string literal.
func countPlainBytes(latin1 string) (count int) {
	for count < len(latin1) && latin1[count] >= ' ' && latin1[count] != '"' && latin1[count] != '\\' {
		count++
	}
	return count
}
