package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/fatih/color"
	"github.com/mattn/go-runewidth"
	"github.com/schollz/progressbar/v3"

	"gcprof/internal/explain"
	"gcprof/internal/model"
)

// proseWidth is the longest line of prose, however wide the terminal.
const proseWidth = 100

// writeExplanation shows each finding as a compiler shows a diagnostic.
func writeExplanation(w io.Writer, r *model.Recording, e *explain.Explanation, o Options) error {
	out := bufio.NewWriter(w)
	WriteSummary(out, r, o.Style)
	shown := shownFindings(e, o.Top)
	for i, f := range shown {
		fmt.Fprintln(out)
		diagnostic{out, r, o.Style}.write(i+1, f)
	}
	if len(e.Findings) == 0 {
		fmt.Fprintln(out)
		if err := writeSites(out, r, o); err != nil {
			return err
		}
	}
	if len(e.Latent) > 0 {
		fmt.Fprintf(out, "\n%s\n", o.Style.Bold("Latent garbage"))
		for _, line := range flow(strings.Fields(latentPreface), " ", min(cmp.Or(o.Style.Width, proseWidth), proseWidth)) {
			fmt.Fprintln(out, o.Style.Faint(line))
		}
		for _, f := range e.Latent {
			for i, line := range flow([]string{"+" + amount(r, f.Bytes), placeName(f.Places[0]), f.Title}, separator, less(o.Style.Width, 4)) {
				fmt.Fprintln(out, strings.Repeat(" ", 2+2*min(i, 1))+line)
			}
		}
	}
	if err := writeWorstTurns(out, r, o); err != nil {
		return err
	}
	if remarks := explanationNotes(r, e, shown); len(remarks) > 0 {
		fmt.Fprintln(out)
		for _, remark := range remarks {
			for _, line := range flow(strings.Fields(remark), " ", o.Style.Width) {
				fmt.Fprintln(out, o.Style.Faint(line))
			}
		}
	}
	WriteFooter(out, r, o)
	return out.Flush()
}

const latentPreface = "These calls are clean only because V8 inlines them today. A longer function, or one more callee, would cost about:"

// shownFindings returns the largest findings, and every leak.
func shownFindings(e *explain.Explanation, top int) (shown []explain.Finding) {
	for i, f := range e.Findings {
		if isShownFinding(f, i, top) {
			shown = append(shown, f)
		}
	}
	return shown
}

func isShownFinding(f explain.Finding, index, top int) bool {
	return index < top || f.Fate == model.Retained
}

func explanationNotes(r *model.Recording, e *explain.Explanation, shown []explain.Finding) (remarks []string) {
	if len(shown) > 0 {
		var share float64
		for _, f := range shown {
			share += f.Share
		}
		remark := fmt.Sprintf("This explains %s of the garbage; %s has a line in the recording.", Percent(min(share, 1)), Percent(e.Located))
		if more := len(e.Findings) - len(shown); more > 0 {
			remark += fmt.Sprintf(" --top %d shows %d more.", len(e.Findings), more)
		}
		remarks = append(remarks, remark)
	}
	for _, note := range e.Notes {
		remarks = append(remarks, "note: "+note)
	}
	if len(e.Findings) == 0 && r.SampledBytes() > int64(64*r.Turns) {
		remarks = append(remarks, "note: no line in the program's own scripts makes much of this garbage")
	}
	return remarks
}

// amount writes bytes for each turn, or in all where there are no turns.
func amount(r *model.Recording, bytes int64) string {
	if r.Turns == 0 {
		return Bytes(float64(bytes))
	}
	return Bytes(float64(bytes)/float64(r.Turns)) + " a turn"
}

// unpackedSim matches the reference loop's folder in the user's cache.
var unpackedSim = regexp.MustCompile(`^.*[/\\]gcprof-scripts[/\\][0-9a-f]{8}[/\\]sim[/\\]`)

func placeName(at explain.Place) string {
	return fmt.Sprintf("%s:%d:%d in %s", unpackedSim.ReplaceAllString(File(at.File), "sim/"), at.Line, at.Column, at.Function)
}

// figures are the facts under a finding's title.
func figures(r *model.Recording, f explain.Finding) []string {
	kind, count := cmp.Or(f.Kind, "unknown kind"), Count(float64(f.Allocations)/float64(max(r.Turns, 1)))
	if f.Allocations > 0 && f.Kind == "" {
		kind = count + " allocations"
	} else if f.Allocations > 0 {
		kind = count + " × " + kind
	}
	if f.Detail != "" {
		kind += " (" + f.Detail + ")"
	}
	parts := []string{amount(r, f.Bytes), Percent(f.Share), kind}
	switch f.Fate {
	case model.DiedYoung:
		parts = append(parts, "dies young")
	case model.Promoted:
		parts = append(parts, "promoted, so it causes major collections")
	case model.Retained:
		parts = append(parts, "retained: a leak")
	}
	return parts
}

const estimateNote = "The line is an estimate: markers changed what V8 allocates here, or did not see it."

type diagnostic struct {
	io.Writer
	recording *model.Recording
	style     Style
}

// gutter is the width of the column of line numbers.
const gutter = 6

func (d diagnostic) write(number int, f explain.Finding) {
	label := strconv.Itoa(number) + "."
	for i, line := range flow(strings.Fields(f.Title), " ", less(d.style.Width, 3)) {
		fmt.Fprintln(d, d.style.Paint(runewidth.FillRight(label[:len(label)*(1-min(i, 1))], 2), color.Bold, color.FgRed), d.style.Bold(line))
	}
	for _, line := range flow(figures(d.recording, f), separator, less(d.style.Width, 3)) {
		fmt.Fprintln(d, "  ", line)
	}
	for _, s := range snippets(d.recording, f) {
		fmt.Fprintln(d, d.style.Paint(strings.Repeat(" ", gutter-1)+"-->", color.FgBlue), Text(s.heading))
		for _, row := range s.rows(less(d.style.Width, gutter+3)) {
			margin := d.style.Paint(fmt.Sprintf("%*s |", gutter, row.number), color.FgBlue)
			switch {
			case row.number != "":
				fmt.Fprintln(d, margin, row.text)
			case s.isCaller:
				fmt.Fprintln(d, margin, d.style.Paint(row.text, color.FgCyan))
			default:
				fmt.Fprintln(d, margin, d.style.Paint(row.text, color.Bold, color.FgRed))
			}
		}
	}
	if f.Estimate {
		d.paragraph("note", estimateNote, color.FgYellow)
	}
	d.paragraph("why", f.Why, color.FgBlue)
	d.paragraph("fix", f.Fix, color.FgGreen)
	if indent := strings.Repeat(" ", gutter+3); f.Before != "" {
		fmt.Fprintln(d, indent+d.style.Paint(Text("- "+f.Before), color.FgRed))
		fmt.Fprintln(d, indent+d.style.Paint(Text("+ "+f.After), color.FgGreen))
	}
}

func (d diagnostic) paragraph(name, text string, colour color.Attribute) {
	head := d.style.Paint(fmt.Sprintf("%*s:", gutter+1, name), color.Bold, colour)
	for _, line := range flow(strings.Fields(text), " ", less(min(cmp.Or(d.style.Width, proseWidth), proseWidth), gutter+3)) {
		fmt.Fprintln(d, head, line)
		head = strings.Repeat(" ", gutter+2)
	}
}

// A snippet is some places in one file, in the order of their lines.
type snippet struct {
	heading  string
	isCaller bool
	places   []explain.Place // each with its whole label
}

const mostCallers = 3

func snippets(r *model.Recording, f explain.Finding) (all []snippet) {
	add := func(at explain.Place, isCaller bool, prefix string) {
		i := slices.IndexFunc(all, func(s snippet) bool { return s.isCaller == isCaller && s.places[0].File == at.File })
		if i < 0 {
			i, all = len(all), append(all, snippet{heading: prefix + placeName(at), isCaller: isCaller})
		}
		all[i].places = append(all[i].places, at)
	}
	for _, at := range f.Places {
		if len(f.Places) > 1 {
			at.Label = strings.TrimSuffix(Bytes(float64(at.Bytes)/float64(max(r.Turns, 1)))+", "+at.Label, ", ")
		}
		add(at, false, "")
	}
	for _, at := range f.Callers[:min(len(f.Callers), mostCallers)] {
		add(at, true, "called from ")
	}
	for _, s := range all {
		slices.SortStableFunc(s.places, func(a, b explain.Place) int {
			return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
		})
	}
	return all
}

// A row is a line of source, or with no number the marks under one.
type row struct{ number, text string }

// rows lays out the snippet in so many columns, or any number if that is 0.
func (s snippet) rows(width int) (rows []row) {
	indent := 1 << 20
	for _, at := range s.places {
		indent = min(indent, len(at.Source)-len(strings.TrimLeft(at.Source, " \t")))
	}
	var last row
	for _, at := range s.places {
		if at.Source == "" {
			continue
		}
		before, marked, after := splitSource(at)
		before = visibleSource(before[min(indent, len(before)):])
		marked, after = visibleSource(marked), visibleSource(after)
		if at.SourceColumn > 1 {
			before = "…" + before
		}
		if width > 0 && runewidth.StringWidth(before+marked) > width && runewidth.StringWidth(before) > width/3 {
			before = runewidth.TruncateLeft(before, runewidth.StringWidth(before)-width/3+1, "…")
		}
		source, start := row{strconv.Itoa(at.Line), before + marked + after}, runewidth.StringWidth(before)
		length := max(runewidth.StringWidth(marked), 1)
		if width > 0 {
			source.text, length = Fit(source.text, width), max(min(length, width-start-len(at.Label)-1), 1)
		}
		if source != last {
			rows, last = append(rows, source), source
		}
		mark := map[bool]string{false: "^", true: "-"}[s.isCaller]
		rows = append(rows, row{text: strings.TrimRight(strings.Repeat(" ", start)+strings.Repeat(mark, length)+" "+Text(at.Label), " ")})
	}
	return rows
}

// splitSource parts a place's line around the place.
func splitSource(at explain.Place) (before, marked, after string) {
	units := utf16.Encode([]rune(at.Source))
	from := min(max(at.Column-at.SourceColumn, 0), len(units))
	to := min(max(at.EndColumn-at.SourceColumn, from), len(units))
	return string(utf16.Decode(units[:from])), string(utf16.Decode(units[from:to])), string(utf16.Decode(units[to:]))
}

func visibleSource(text string) string { return Text(strings.ReplaceAll(text, "\t", "    ")) }

// Say shows what is going on, in place of how far it is.
func (p *Progress) Say(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	if IsTerminal(p.to) {
		p.bar = progressbar.NewOptions(-1, progressbar.OptionSetWriter(p.to), progressbar.OptionSetDescription(text),
			progressbar.OptionSetElapsedTime(false), progressbar.OptionSpinnerType(14), progressbar.OptionSetSpinnerChangeInterval(0))
		_ = p.bar.RenderBlank() // progress is not worth an error
	}
}
