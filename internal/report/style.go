package report

import (
	"io"
	"os"
	"regexp"
	"strconv"

	"github.com/fatih/color"
	"github.com/mattn/go-runewidth"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
	"golang.org/x/term"
)

// Style is what the place that text goes to can show.
type Style struct {
	Width int // in columns; 0 for no limit
	Color bool
}

// IsTerminal reports whether w is a terminal that can do more than print lines.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// StyleFor gives a terminal its width, and colour unless NO_COLOR is set. A pipe
// gets plain text, as wide as COLUMNS says.
func StyleFor(w io.Writer) Style {
	var s Style
	s.Width, _ = strconv.Atoi(os.Getenv("COLUMNS"))
	if IsTerminal(w) {
		s.Color = os.Getenv("NO_COLOR") == ""
		if width, _, err := term.GetSize(int(w.(*os.File).Fd())); err == nil && width > 0 {
			s.Width = width
		}
	}
	return s
}

// Paint colours text, if the style has colour.
func (s Style) Paint(text string, attributes ...color.Attribute) string {
	if !s.Color || text == "" {
		return text
	}
	paint := color.New(attributes...)
	paint.EnableColor()
	return paint.Sprint(text)
}

// Bold marks what the eye should find first.
func (s Style) Bold(text string) string { return s.Paint(text, color.Bold) }

// Faint marks what supports it.
func (s Style) Faint(text string) string { return s.Paint(text, color.Faint) }

// Fit cuts plain text to so many columns.
func Fit(text string, columns int) string { return runewidth.Truncate(text, columns, "…") }

// columnGap is the space after each column of a table.
const columnGap = "  "

// NewTable returns a table without borders whose columns are aligned as given. It
// shows headers as they are written, and neither wraps nor cuts.
func NewTable(w io.Writer, aligns ...tw.Align) *tablewriter.Table {
	cells := tw.CellConfig{
		Formatting: tw.CellFormatting{AutoFormat: tw.Off, AutoWrap: tw.WrapNone},
		Alignment:  tw.CellAlignment{PerColumn: aligns},
		Padding:    tw.CellPadding{Global: tw.Padding{Right: columnGap, Overwrite: true}},
	}
	return tablewriter.NewTable(trimmed{w},
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Symbols:  tw.NewSymbols(tw.StyleNone),
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithHeaderConfig(cells), tablewriter.WithRowConfig(cells), tablewriter.WithTrimSpace(tw.Off),
	)
}

// trimmed drops the padding at the end of each line, which tablewriter writes whole.
type trimmed struct{ io.Writer }

func (t trimmed) Write(line []byte) (int, error) {
	_, err := t.Writer.Write(trailingSpace.ReplaceAll(line, []byte("\n")))
	return len(line), err
}

var trailingSpace = regexp.MustCompile(` +\n`)
