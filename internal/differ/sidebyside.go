package differ

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"github.com/mattn/go-runewidth"
)

const (
	contextRows   = 2   // equal lines shown around a difference
	maxRows       = 24  // rows shown for one stream
	alignedLines  = 200 // lines from the first difference on that are aligned with each other
	defaultWidth  = 160
	minCellWidth  = 24
	gutterColumns = 9 // the indent and the line number
	ellipsis      = "…"
)

// A row is a line of each side. A side that lacks the line has "".
type row struct {
	number int // of the left line, or 0
	sides  [2]string
}

func (r row) differs() bool { return r.sides[0] != r.sides[1] }

func writeDifference(out *strings.Builder, names [2]string, outcomes [2]Outcome, difference Difference, width int) {
	texts := [2]string{outcomes[0].text(difference.In), outcomes[1].text(difference.In)}
	if difference.Byte == 0 {
		label := map[Aspect]string{Status: "exit status", Digest: "digest"}[difference.In]
		if texts[0] == texts[1] && difference.In == Status {
			label += " unknown, since neither run finished"
		}
		fmt.Fprintf(out, "  %s:\n", label)
		nameWidth := max(runewidth.StringWidth(visible(names[0])), runewidth.StringWidth(visible(names[1])))
		for side, text := range texts {
			if text == "" {
				text = "none"
			}
			fmt.Fprintf(out, "    %s  %s\n", runewidth.FillRight(visible(names[side]), nameWidth), visible(text))
		}
		return
	}
	offset := difference.Byte - 1
	fmt.Fprintf(out, "  %s, first at byte %d (line %d): %s against %s\n",
		difference.In, difference.Byte, difference.Line, describeByte(texts[0], offset), describeByte(texts[1], offset))
	rows := align(texts, offset, difference.Line)
	needed := max(len(names[0]), len(names[1]))
	for _, r := range rows {
		needed = max(needed, len(r.sides[0])*3/2, len(r.sides[1])*3/2)
	}
	table := sideBySide{out: out, cellWidth: max(min((cmp.Or(width, defaultWidth)-gutterColumns-3)/2, needed), minCellWidth)}
	table.write("", visible(names[0]), "|", visible(names[1]))
	table.writeRows(rows)
}

func describeByte(text string, offset int) string {
	if offset >= len(text) {
		return "the end"
	}
	if text[offset] >= utf8.RuneSelf {
		return fmt.Sprintf("0x%02x", text[offset])
	}
	return strconv.QuoteRune(rune(text[offset]))
}

// align pairs the lines of two texts around the first differing byte, which is on the given line.
func align(texts [2]string, offset, line int) []row {
	start := strings.LastIndexByte(texts[0][:offset], '\n') + 1
	for range min(contextRows, line-1) {
		start = strings.LastIndexByte(texts[0][:start-1], '\n') + 1
		line--
	}
	left, right := firstLines(texts[0][start:]), firstLines(texts[1][start:])
	var rows []row
	add := func(leftText, rightText string) {
		lefts, rights := slices.Collect(strings.Lines(leftText)), slices.Collect(strings.Lines(rightText))
		for i := range max(len(lefts), len(rights)) {
			var next row
			if i < len(lefts) {
				next.number, next.sides[0] = line, lefts[i]
				line++
			}
			if i < len(rights) {
				next.sides[1] = rights[i]
			}
			rows = append(rows, next)
		}
	}
	done := 0
	for _, edit := range udiff.Lines(left, right) {
		add(left[done:edit.Start], left[done:edit.Start])
		add(left[edit.Start:edit.End], edit.New)
		done = edit.End
	}
	add(left[done:], left[done:])
	return rows
}

func firstLines(text string) string {
	length, count := 0, 0
	for line := range strings.Lines(text) {
		length += len(line)
		if count++; count == alignedLines {
			break
		}
	}
	return text[:length]
}

// sideBySide writes rows of two cells.
type sideBySide struct {
	out       *strings.Builder
	cellWidth int
}

func (t sideBySide) write(number, left, separator, right string) {
	left = runewidth.FillRight(runewidth.Truncate(left, t.cellWidth, ellipsis), t.cellWidth)
	line := fmt.Sprintf("%*s  %s %s %s", gutterColumns-2, number, left, separator, runewidth.Truncate(right, t.cellWidth, ellipsis))
	t.out.WriteString(strings.TrimRight(line, " ") + "\n")
}

// writeRows writes the rows that are near a difference, and a caret under the first differing byte.
func (t sideBySide) writeRows(rows []row) {
	written, marked := 0, false
	for i, r := range rows {
		if !slices.ContainsFunc(rows[max(i-contextRows, 0):min(i+contextRows+1, len(rows))], row.differs) {
			continue
		}
		if written++; written > maxRows {
			t.write("", ellipsis, " ", "(--format json has it all)")
			return
		}
		number, separator, shared := "", "|", 0
		if r.number > 0 {
			number = strconv.Itoa(r.number)
		}
		if r.differs() {
			separator, shared = "≠", sharedRunes(r.sides[0], r.sides[1])
		}
		lead := t.lead(r.sides[0][:shared])
		t.write(number, lead+t.rest(r.sides[0][shared:]), separator, lead+t.rest(r.sides[1][shared:]))
		if r.differs() && !marked {
			caret := strings.Repeat(" ", runewidth.StringWidth(lead)) + "^"
			t.write("", caret, " ", caret)
			marked = true
		}
	}
}

// sharedRunes returns the length in bytes of the whole characters that start both lines.
func sharedRunes(left, right string) int {
	shared := sharedPrefix(left, right)
	for shared > 0 && shared < len(left) && !utf8.RuneStart(left[shared]) {
		shared--
	}
	return shared
}

// lead shows the text before a difference, cut at its start so that the difference stays in view.
func (t sideBySide) lead(text string) string {
	shown := visible(text[max(len(text)-t.cellWidth*utf8.UTFMax, 0):])
	if excess := runewidth.StringWidth(shown) - t.cellWidth*2/3; excess > 0 {
		return runewidth.TruncateLeft(shown, excess+1, ellipsis)
	}
	return shown
}

// rest shows as much of the end of a line as can fit in a cell.
func (t sideBySide) rest(text string) string {
	text = strings.TrimSuffix(text, "\n")
	return visible(text[:min(len(text), (t.cellWidth+1)*utf8.UTFMax)])
}

// visible escapes whatever a terminal would obey or hide.
func visible(text string) string {
	var shown strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if unicode.IsPrint(r) && (r != utf8.RuneError || size > 1) {
			shown.WriteString(text[:size])
		} else {
			quoted := strconv.Quote(text[:size])
			shown.WriteString(quoted[1 : len(quoted)-1])
		}
		text = text[size:]
	}
	return shown.String()
}
