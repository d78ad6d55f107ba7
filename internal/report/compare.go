package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/fatih/color"
	"github.com/olekukonko/tablewriter/tw"

	"gcprof/internal/compare"
	"gcprof/internal/model"
	"gcprof/internal/report/html"
)

// noChange stands where a change is not clear.
const noChange = "~"

// WriteComparison shows a comparison.
func WriteComparison(w io.Writer, r *compare.Result, o Options) error {
	switch o.Format {
	case Table:
		return writeComparisonTable(w, r, o)
	case JSON:
		return WriteJSON(w, NewComparisonView(r, o))
	case Markdown:
		return writeComparisonMarkdown(w, r, o)
	case HTML:
		return html.Comparison(w, r, newComparisonPageSummary(r), o.Depth)
	}
	return fmt.Errorf("a comparison cannot be shown as %s", o.Format)
}

func comparisonTitle(r *compare.Result) []string {
	run := r.After.Runs[0]
	title := []string{r.Before.Name + " → " + r.After.Name, run.Runtime.Name + " " + run.Runtime.Version, Plural(len(r.After.Runs), "run") + " a side"}
	if !r.PerTurn() {
		return append(title, "the whole program")
	}
	return append(title, fmt.Sprintf("%s after %s of warm-up", Plural(run.Turns, "turn"), Count(float64(run.Warmup))))
}

var unitFormats = map[compare.Unit]func(float64) string{compare.Bytes: Bytes, compare.Count: Count, compare.Ms: Time}

func signed(x float64, format func(float64) string) string {
	if x < 0 {
		return "-" + format(-x)
	}
	return "+" + format(math.Abs(x))
}

// relative writes a difference as a share of what was before, or as an amount if that was nothing.
func relative(difference float64, c compare.Change, format func(float64) string) string {
	if c.Before <= 0 || math.Abs(c.Difference()) > 100*c.Before {
		return signed(difference, format)
	}
	return signed(math.Round(1000*difference/c.Before)/1000, func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) })
}

// changeCells writes before, after, the change and its interval.
func changeCells(c compare.Change, format func(float64) string) []string {
	cells := []string{format(c.Before), format(c.After), noChange, ""}
	if c.Clear {
		cells[2] = relative(c.Difference(), c, format)
	}
	if c.Low != c.High {
		cells[3] = relative(c.Low, c, format) + " to " + relative(c.High, c, format)
	}
	return cells
}

var (
	figureColumns      = []string{"", "before", "after", "change", "interval"}
	changedSiteColumns = []string{"change", "before", "after", "kind", "site"}
)

// changedSites returns the sites that clearly changed, up to Top, and a line about the rest, if any.
func changedSites(r *compare.Result, o Options) (sites []compare.Site, rest string) {
	sites = slices.DeleteFunc(r.Sites(o.Depth), func(s compare.Site) bool { return !s.Clear })
	if len(sites) <= o.Top {
		return sites, ""
	}
	return sites[:o.Top], fmt.Sprintf("and %d more; see --top", len(sites)-o.Top)
}

func changedSiteCells(s compare.Site) []string {
	return []string{signed(s.Difference(), Bytes), Bytes(s.Before), Bytes(s.After), kindOrSize(s.Kind, s.Size)}
}

func kindOrSize(kind string, size int64) string {
	if kind == "" && size > 0 {
		return Bytes(float64(size)) + " each"
	}
	return kind
}

func changedSiteName(s compare.Site) []string {
	if s.Moved {
		return append(trail(s.Frames, s.Thread), "(callee and caller together)")
	}
	return trail(s.Frames, s.Thread)
}

// trail names a site's frames, the innermost with its place.
func trail(frames []model.Frame, thread string) []string {
	names := []string{"(no JavaScript frame)"}
	for i, frame := range frames {
		if name := cmp.Or(frame.Function, "(anonymous)"); i == 0 {
			names[0] = strings.TrimSpace(name + " " + Place(frame))
		} else {
			names = append(names, "← "+name)
		}
	}
	if thread != "" {
		names = append(names, "on "+thread)
	}
	return names
}

func garbageSummary(r *compare.Result) string {
	summary := Bytes(r.Garbage.Before) + " → " + Bytes(r.Garbage.After)
	if r.PerTurn() {
		summary += " a turn"
	}
	if r.Verdict == compare.NoVerdict {
		return r.Reason
	}
	if r.Reason != "" {
		return summary + ", " + r.Reason
	}
	if r.Withdrawn {
		return summary + ", which is the optimiser's doing"
	}
	if r.Verdict == compare.Unchanged {
		return summary + ", no clear change past " + Percent(r.Threshold)
	}
	return summary + ", " + relative(r.Garbage.Difference(), r.Garbage, Bytes)
}

func paintChange(style Style, text string, c compare.Change) string {
	switch {
	case !c.Clear:
		return style.Faint(text)
	case c.Difference() < 0:
		return style.Paint(text, color.FgGreen)
	}
	return style.Paint(text, color.FgRed)
}

var verdictColours = map[string]color.Attribute{
	string(compare.Better): color.FgGreen, string(compare.Worse): color.FgRed,
	string(compare.Same): color.FgGreen, string(compare.Differs): color.FgRed, string(compare.Unknown): color.FgYellow,
}

// writeVerdict writes a line such as "Output: same (bit for bit)".
func writeVerdict(w io.Writer, style Style, subject, verdict, detail string) {
	painted := style.Bold(verdict)
	if colour, has := verdictColours[verdict]; has {
		painted = style.Paint(verdict, color.Bold, colour)
	}
	lines := flow(strings.Fields(subject+": "+verdict+" ("+detail+")"), " ", style.Width)
	fmt.Fprintln(w, strings.Replace(strings.Join(lines, "\n"), verdict, painted, 1))
}

func writeWarnings(w io.Writer, style Style, warnings []string) {
	for _, warning := range warnings {
		for _, line := range flow(strings.Fields("warning: "+Text(warning)), " ", style.Width) {
			fmt.Fprintln(w, style.Paint(line, color.FgYellow))
		}
	}
}

func faint(style Style, cells []string) []string {
	painted := make([]string, len(cells))
	for i, cell := range cells {
		painted[i] = style.Faint(cell)
	}
	return painted
}

func writeFigures(w io.Writer, style Style, figures []compare.Figure) error {
	table := NewTable(w, tw.AlignLeft, tw.AlignRight, tw.AlignRight, tw.AlignRight, tw.AlignLeft)
	table.Header(faint(style, figureColumns))
	for _, f := range figures {
		cells := changeCells(f.Change, unitFormats[f.Unit])
		if err := table.Append([]string{f.Label, cells[0], cells[1], paintChange(style, cells[2], f.Change), style.Faint(cells[3])}); err != nil {
			return err
		}
	}
	return table.Render()
}

// siteCellsWidth is about what the columns before a site's name take.
const siteCellsWidth = 42

func writeComparisonTable(w io.Writer, r *compare.Result, o Options) error {
	out, style := bufio.NewWriter(w), o.Style
	fmt.Fprintf(out, "%s\n\n", style.Bold(strings.Join(flow(comparisonTitle(r), separator, style.Width), "\n")))
	if err := writeFigures(out, style, r.Figures()); err != nil {
		return err
	}
	if sites, rest := changedSites(r, o); len(sites) > 0 {
		fmt.Fprintln(out)
		table := NewTable(out, tw.AlignRight, tw.AlignRight, tw.AlignRight, tw.AlignLeft, tw.AlignLeft)
		table.Header(faint(style, changedSiteColumns))
		for _, s := range sites {
			cells := changedSiteCells(s)
			cells[0], cells[3] = paintChange(style, cells[0], s.Change), Text(cells[3])
			name := flow(changedSiteName(s), " ", less(style.Width, siteCellsWidth))
			if err := table.Append(append(cells, strings.Join(name, "\n"))); err != nil {
				return err
			}
		}
		if err := table.Render(); err != nil {
			return err
		}
		if rest != "" {
			fmt.Fprintln(out, style.Faint(rest))
		}
	}
	fmt.Fprintln(out)
	writeVerdict(out, style, "Garbage", string(r.Verdict), garbageSummary(r))
	writeVerdict(out, style, "Output", string(r.Output.Status), r.Output.Summary())
	writeWarnings(out, style, r.Warnings)
	if o.Saved != "" {
		fmt.Fprintln(out, SavedLine(o.Saved))
	}
	return out.Flush()
}

func writeComparisonMarkdown(w io.Writer, r *compare.Result, o Options) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "### gcprof: garbage %s, output %s\n\n%s\n\n", r.Verdict, r.Output.Status, MarkdownText(strings.Join(comparisonTitle(r), separator)))
	fmt.Fprintf(out, "- **Garbage:** %s\n- **Output:** %s\n", MarkdownText(garbageSummary(r)), MarkdownText(r.Output.Summary()))
	fmt.Fprintf(out, "\n%s\n|---|--:|--:|--:|---|\n", MarkdownRow(figureColumns...))
	for _, f := range r.Figures() {
		fmt.Fprintln(out, MarkdownRow(append([]string{f.Label}, changeCells(f.Change, unitFormats[f.Unit])...)...))
	}
	if sites, rest := changedSites(r, o); len(sites) > 0 {
		fmt.Fprintf(out, "\n%s\n|--:|--:|--:|---|---|\n", MarkdownRow(changedSiteColumns...))
		for _, s := range sites {
			fmt.Fprintln(out, MarkdownRow(append(changedSiteCells(s), strings.Join(changedSiteName(s), " "))...))
		}
		if rest != "" {
			fmt.Fprintf(out, "\n%s\n", rest)
		}
	}
	for _, warning := range r.Warnings {
		fmt.Fprintf(out, "\n> **Warning:** %s\n", MarkdownText(warning))
	}
	return out.Flush()
}
