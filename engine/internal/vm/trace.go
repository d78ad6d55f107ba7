package vm

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"gcprof/engine/internal/ecmascript"
)

// A Position is a place in a source. Lines and columns count from 1, columns in UTF-16 units.
type Position struct {
	Source       *Source
	Line, Column int
	// Length is how many units to underline, or 0 where only the place is known.
	Length int
	// Eval is set in text that a script evaluated, whose Source has the name of that script.
	Eval bool
}

// LastSyntaxError returns where the latest text that would not compile or link is wrong.
func (m *Machine) LastSyntaxError() Position { return m.lastSyntaxError }

// LastThrow returns where the latest exception was thrown. Passing through a finally block does not change it.
func (m *Machine) LastThrow() Position {
	if m.lastThrow.code() == 0 {
		return Position{}
	}
	c := m.codes[m.lastThrow.code()]
	return c.unit.position(c.offsetOf(m.lastThrow))
}

// A location is the index of a function's code, and of an instruction in it plus one.
type location uint64

func (l location) code() uint32 { return uint32(l >> 32) }

func (m *Machine) locationOf(f *frame) location {
	return location(f.code)<<32 | location(m.codes[f.code].indexOf(f.ip)+1)
}

func (c *code) offsetOf(l location) int32 {
	if uint32(l) == 0 {
		return c.Position
	}
	return c.Code[c.origins[uint32(l)-1]].Position
}

// A mark is a place in a source from which others can be counted quickly.
type mark struct{ offset, line, column int32 }

// markInterval bounds the work of finding a column in a minified file.
const markInterval = 64

// advance moves a mark over the rune that it stands at.
func (p *mark) advance(text string, r rune, size int) {
	p.offset += int32(size)
	if r == '\n' || r == '\u2028' || r == '\u2029' || r == '\r' && !strings.HasPrefix(text[p.offset:], "\n") {
		p.line, p.column = p.line+1, 1
	} else {
		p.column += int32(max(utf16.RuneLen(r), 1))
	}
}

func (p *mark) advanceTo(text string, offset int32) {
	for p.offset < min(offset, int32(len(text))) {
		if c := text[p.offset]; c > '\r' && c < utf8.RuneSelf {
			p.offset, p.column = p.offset+1, p.column+1
			continue
		}
		r, size := utf8.DecodeRuneInString(text[p.offset:])
		p.advance(text, r, size)
	}
}

func (u *unit) position(offset int32) Position {
	source := u.source
	if u.marks == nil {
		u.marks = []mark{{line: 1, column: 1}}
	}
	for last := u.marks[len(u.marks)-1]; last.offset+markInterval < min(offset, int32(len(source.Text))); {
		last.advanceTo(source.Text, last.offset+markInterval)
		u.marks = append(u.marks, last)
	}
	after, _ := slices.BinarySearchFunc(u.marks, offset+1, func(p mark, offset int32) int { return int(p.offset - offset) })
	place := u.marks[after-1]
	place.advanceTo(source.Text, offset)
	line, column := int(place.line), int(place.column)
	if line == 1 {
		column += source.ColumnOffset
	}
	if line += source.LineOffset; source.MapPosition != nil {
		line, column = source.MapPosition(line, column)
	}
	return Position{Source: source, Line: line, Column: column, Eval: u.eval}
}

func (m *Machine) locate(where uint64) ecmascript.StackFrame {
	c := m.codes[location(where).code()]
	if c.unit == nil {
		return ecmascript.StackFrame{}
	}
	at, start := c.unit.position(c.offsetOf(location(where))), c.unit.position(c.Position)
	described := ecmascript.StackFrame{
		Function: cmp.Or(c.Name.String(), c.InferredName), File: c.unit.source.Name,
		Line: at.Line, Column: at.Column, FunctionLine: start.Line, FunctionColumn: start.Column,
	}
	if c.unit.eval {
		described.Function, described.File = cmp.Or(described.Function, "eval"), ""
	}
	return described
}

// site returns the profile's path of the running instruction. A frame remembers the path
// of its callers, so each allocation costs one step beyond the calls made since the last.
func (m *Machine) site() uint32 {
	known := m.depth
	for known > 1 && m.frames[known].callers == 0 {
		known--
	}
	if known == 0 {
		return 0
	}
	path := max(m.frames[known].callers, 1) - 1
	for depth := known; depth <= m.depth; depth++ {
		f := &m.frames[depth]
		// A branching recursion has endless stacks but few paths. Trails that start again from the path recur.
		f.callers, f.trail = path+1, uint64(path+1)*golden
		path = m.h.Path(path, uint64(m.locationOf(f)))
	}
	return path
}

func (m *Machine) siteKey() uint64 {
	f := m.frame()
	return f.siteKey(f.ip)
}
