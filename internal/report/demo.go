package report

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/fatih/color"

	"gcprof/internal/compare"
	"gcprof/internal/demo"
	"gcprof/sim"
)

// editLines is the most lines of one side of an edit that the demo shows.
const editLines = 4

// WriteLesson shows a lesson of the demo on a terminal.
func WriteLesson(w io.Writer, l *demo.Lesson, style Style) error {
	out, r := bufio.NewWriter(w), l.Result
	fmt.Fprintln(out, style.Bold(fmt.Sprintf("Lesson %d of %d: %s", l.Number, len(sim.Lessons), l.Title)))
	fmt.Fprintf(out, "%s\n\n", style.Faint(strings.Join(flow(comparisonTitle(r), separator, style.Width), "\n")))
	width := style.Width
	if width == 0 {
		width = math.MaxInt32
	}
	writeLines := func(mark string, lines []string, colour color.Attribute) {
		for i, line := range lines[:min(len(lines), editLines)] {
			if i == editLines-1 && len(lines) > editLines {
				line = "…"
			}
			fmt.Fprintln(out, style.Paint(Fit("  "+mark+" "+line, width), colour))
		}
	}
	for _, edit := range l.Edits {
		writeLines("-", edit.Removed, color.FgRed)
		writeLines("+", edit.Added, color.FgGreen)
	}
	fmt.Fprintln(out)

	figures := slices.DeleteFunc(r.Figures(), func(f compare.Figure) bool { return f.Change.Before == 0 && f.Change.After == 0 })
	if l.Floods != nil {
		figures = []compare.Figure{
			{Label: "Writes in a flood", Unit: compare.Count, Change: l.Floods.Writes},
			{Label: "Time of a flood", Unit: compare.Ms, Change: l.Floods.Time},
		}
	}
	if err := writeFigures(out, style, figures); err != nil {
		return err
	}
	fmt.Fprintln(out)
	writeVerdict(out, style, "Garbage", string(r.Verdict), garbageSummary(r))
	writeVerdict(out, style, "Output", string(r.Output.Status), r.Output.Summary())
	if l.Floods != nil {
		order := map[bool]compare.Status{true: compare.Same, false: compare.Differs}[l.Floods.SameOrder]
		writeVerdict(out, style, "Pop order", string(order), "every cell, ties included")
	}
	writeWarnings(out, style, r.Warnings)
	fmt.Fprintln(out)
	if l.Number == len(sim.Lessons) {
		fmt.Fprintln(out, "To find these in a loop of your own: gcprof explain FILE. To see that on this one: gcprof explain sim:before")
	}
	return out.Flush()
}
