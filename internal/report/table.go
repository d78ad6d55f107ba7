package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"gcprof/internal/model"

	"github.com/fatih/color"
	"github.com/mattn/go-runewidth"
	"github.com/olekukonko/tablewriter/tw"
)

const (
	separator  = " · "
	nameWidth  = 10 // of a fact's name
	valueWidth = 16
	sparkWidth = 40
	// minSiteWidth is the width below which other columns are hidden.
	minSiteWidth = 24

	outsideHeading = "Outside turns"
)

func writeTable(w io.Writer, r *model.Recording, o Options) error {
	out := bufio.NewWriter(w)
	WriteSummary(out, r, o.Style)
	fmt.Fprintln(out)
	if err := writeSites(out, r, o); err != nil {
		return err
	}
	if hasOutsideGarbage(r) {
		fmt.Fprintf(out, "\n%s\n", o.Style.Bold(outsideHeading))
		if err := writeSites(out, r.Outside, o); err != nil {
			return err
		}
	}
	if err := writeWorstTurns(out, r, o); err != nil {
		return err
	}
	WriteFooter(out, r, o)
	return out.Flush()
}

// WriteSummary writes a recording's title and headline figures for a terminal.
func WriteSummary(w io.Writer, r *model.Recording, style Style) {
	for _, line := range flow(Title(r), separator, style.Width) {
		fmt.Fprintln(w, style.Bold(line))
	}
	fmt.Fprintln(w)
	for i, f := range facts(r) {
		head := fmt.Sprintf("%-*s", nameWidth, f.name)
		indent := nameWidth
		if f.value != "" {
			padded := runewidth.FillRight(f.value+"  ", valueWidth)
			head += style.Bold(f.value) + padded[len(f.value):]
			indent += runewidth.StringWidth(padded)
		}
		details := flow(f.details, separator, less(style.Width, indent))
		fmt.Fprintln(w, strings.TrimRight(head+style.Faint(strings.Join(details, "\n"+strings.Repeat(" ", indent))), " "))
		if spark := sparkline(r.Series, sparkWidth); i == 0 && spark != "" {
			fmt.Fprintln(w, strings.Repeat(" ", nameWidth)+style.Paint(Fit(spark, cmp.Or(less(style.Width, nameWidth), sparkWidth)), color.FgCyan))
		}
	}
}

// WriteFooter writes a recording's warnings and notes, and how to open its file.
func WriteFooter(w io.Writer, r *model.Recording, o Options) {
	var lines []string
	for _, warning := range Warnings(r) {
		for _, line := range flow(strings.Fields("warning: "+Text(warning)), " ", o.Style.Width) {
			lines = append(lines, o.Style.Paint(line, color.FgYellow))
		}
	}
	for _, note := range notes(r) {
		for _, line := range flow(strings.Fields("note: "+Text(note)), " ", o.Style.Width) {
			lines = append(lines, o.Style.Faint(line))
		}
	}
	if o.Saved != "" {
		lines = append(lines, SavedLine(o.Saved))
	}
	if len(lines) > 0 {
		fmt.Fprintf(w, "\n%s\n", strings.Join(lines, "\n"))
	}
}

// SavedLine tells the user how to open a saved recording.
func SavedLine(path string) string {
	return "Saved. Open it with: go tool pprof -http=: " + ShellWord(path)
}

// less takes columns off a width, which stays 0 if it has no limit.
func less(width, columns int) int {
	if width == 0 {
		return 0
	}
	return max(width-columns, 16)
}

// flow joins users' text into as few lines of the width as it can, cutting any part that is wider.
func flow(parts []string, between string, width int) (lines []string) {
	for _, part := range parts {
		part = Text(part)
		last := len(lines) - 1
		switch {
		case last >= 0 && (width == 0 || runewidth.StringWidth(lines[last]+between+part) <= width):
			lines[last] += between + part
		case width == 0:
			lines = append(lines, part)
		default:
			lines = append(lines, Fit(part, width))
		}
	}
	return lines
}

// sparkline draws garbage over the run, from zero up. Each bar is the largest step of its stretch.
func sparkline(series model.Series, width int) string {
	if len(series) < 2 {
		return ""
	}
	whole := series.Sum().Turns == 0
	if whole {
		series = series.Coarsen(width)
	}
	fine := series.Coarsen(4 * width)
	bars := make([]float64, min(width, len(fine)))
	var top float64
	for i, step := range fine {
		height := step.Garbage()
		if whole {
			height /= max(step.Ms, 1e-3)
		}
		at := i * len(bars) / len(fine)
		bars[at] = max(bars[at], height)
		top = max(top, height)
	}
	if top == 0 {
		return ""
	}
	levels := []rune("▁▂▃▄▅▆▇")
	var line []rune
	for _, height := range bars {
		line = append(line, levels[int(height/top*float64(len(levels)-1)+0.5)])
	}
	return string(line)
}

func writeSites(w io.Writer, r *model.Recording, o Options) error {
	cells, names := siteRows(r, o)
	if len(cells) == 0 {
		_, err := fmt.Fprintln(w, noSites(r))
		return err
	}
	headers := siteColumns(r)
	aligns := []tw.Align{tw.AlignRight, tw.AlignLeft, tw.AlignRight, tw.AlignRight, tw.AlignLeft, tw.AlignLeft}
	// Columns give way to the site's name on a narrow terminal, the least telling first.
	hidden := map[int]bool{}
	used := 0
	widths := make([]int, len(headers)-1)
	for column := range widths {
		widths[column] = len(headers[column])
		for _, row := range cells {
			row[column] = Text(row[column])
			widths[column] = max(widths[column], runewidth.StringWidth(row[column]))
		}
		hidden[column] = widths[column] == 0
		if !hidden[column] {
			used += widths[column] + len(columnGap)
		}
	}
	for _, column := range []int{3, 2, 1, 4} {
		if o.Style.Width > 0 && o.Style.Width-used < minSiteWidth && !hidden[column] {
			hidden[column] = true
			used -= widths[column] + len(columnGap)
		}
	}
	table := NewTable(w, visible(aligns, hidden)...)
	for i := range headers {
		headers[i] = o.Style.Faint(headers[i])
	}
	table.Header(visible(headers, hidden))
	for i, row := range cells {
		for j := 1; j < len(names[i]); j++ {
			names[i][j] = "← " + names[i][j]
		}
		row[0], row[1] = o.Style.Bold(row[0]), o.Style.Faint(row[1])
		if row[4] == model.KindHeapNumber {
			row[4] = o.Style.Paint(row[4], color.FgMagenta)
		}
		if err := table.Append(visible(append(row, strings.Join(flow(names[i], " ", less(o.Style.Width, used)), "\n")), hidden)); err != nil {
			return err
		}
	}
	return table.Render()
}

func visible[T any](columns []T, hidden map[int]bool) (shown []T) {
	for i, column := range columns {
		if !hidden[i] {
			shown = append(shown, column)
		}
	}
	return shown
}

func noSites(r *model.Recording) string {
	if r.Exact && r.Bytes() == 0 && (r.OffHeapBytes == nil || *r.OffHeapBytes == 0) {
		return "No sites: nothing was allocated."
	}
	return "No sites to show."
}
