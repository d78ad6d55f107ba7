package sourcemaps

import (
	"sort"
	"strings"
	"unicode/utf16"
)

const byteOrderMark = "\uFEFF"

// A text converts between byte offsets and V8's lines and UTF-16 columns.
type text struct {
	content string
	marks   []mark // at each line's start, and often enough within one that a minified script is quick too
}

type mark struct{ offset, line, column int }

const markSpacing = 512

func newText(content string) *text {
	t := &text{content: content, marks: []mark{{0, 1, 1}}}
	t.walk(t.marks[0], func(at mark) bool {
		if last := t.marks[len(t.marks)-1]; at.line > last.line || at.offset-last.offset >= markSpacing {
			t.marks = append(t.marks, at)
		}
		return true
	})
	return t
}

// walk visits each character from a mark on, and returns the place where visit says to stop, or the end.
func (t *text) walk(at mark, visit func(mark) bool) mark {
	start := at.offset
	for i, r := range t.content[start:] {
		if at.offset = start + i; !visit(at) {
			return at
		}
		at.column += utf16.RuneLen(r)
		if r == '\n' || r == '\u2028' || r == '\u2029' || r == '\r' && !strings.HasPrefix(t.content[at.offset:], "\r\n") {
			at.line, at.column = at.line+1, 1
		}
	}
	at.offset = len(t.content)
	return at
}

// find returns the first place that has reached a goal.
func (t *text) find(reached func(mark) bool) mark {
	next := sort.Search(len(t.marks), func(i int) bool { return reached(t.marks[i]) })
	return t.walk(t.marks[max(next-1, 0)], func(at mark) bool { return !reached(at) })
}

func (t *text) offset(line, column int) int {
	return t.find(func(at mark) bool { return at.line > line || at.line == line && at.column >= column }).offset
}

func (t *text) position(offset int) (line, column int) {
	at := t.find(func(at mark) bool { return at.offset >= offset })
	return at.line, at.column
}
