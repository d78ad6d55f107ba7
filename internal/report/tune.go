package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fatih/color"
	"github.com/mattn/go-runewidth"
	"github.com/olekukonko/tablewriter/tw"

	"gcprof/internal/tune"
)

// WriteTuning shows the result of tune.
func WriteTuning(w io.Writer, r *tune.Result, o Options) error {
	switch o.Format {
	case Table:
		return writeTuningTable(w, r, o.Style)
	case JSON:
		return WriteJSON(w, NewTuningView(r))
	case Markdown:
		return writeTuningMarkdown(w, r)
	}
	return fmt.Errorf("tune's result cannot be shown as %s", o.Format)
}

func formatTuningTitle(r *tune.Result) []string {
	run := *r.Defaults.Runs[0]
	run.Exact, run.Interval = false, 0
	return Title(&run)
}

func hasTurns(r *tune.Result) bool { return r.Defaults.Runs[0].Turns > 0 }

var measureNames = map[tune.Measure]string{tune.Pause: "GC pauses", tune.LongestPause: "longest pause", tune.P99: "p99", tune.Time: "time"}

// formatSize names a candidate by its last flag, which has its size.
func formatSize(c *tune.Candidate) string {
	if len(c.V8Flags) == 0 {
		return "defaults"
	}
	flag, size, _ := strings.Cut(c.V8Flags[len(c.V8Flags)-1], "=")
	if strings.Contains(flag, "semi-space") {
		return "semi-space " + size + " MiB"
	}
	return "old space " + size + " MiB"
}

// formatTuningRows returns the header, and a row for each candidate that did not fail.
func formatTuningRows(r *tune.Result) (header []string, rows [][]string) {
	type column struct {
		name    string
		measure tune.Measure
		format  func(float64) string
	}
	columns := []column{{"Pauses", tune.Pause, Time}, {"Longest", tune.LongestPause, Time}, {"Time", tune.Time, Time}}
	if hasTurns(r) {
		columns = []column{{"GC/turn", tune.Pause, Time}, columns[1], {"p99", tune.P99, Time}, {"Turn", tune.Time, Time}}
	}
	columns = append(columns, column{"Minor", tune.MinorCount, Count}, column{"Major", tune.MajorCount, Count}, column{"Peak RSS", tune.PeakRSS, Bytes})
	header = []string{"Heap"}
	for _, column := range columns {
		header = append(header, column.name)
	}
	for _, c := range listMeasured(r) {
		row := []string{formatSize(c)}
		for _, column := range columns {
			cell := unknown
			if value := c.Median(column.measure); value != nil {
				cell = column.format(*value)
			}
			row = append(row, cell)
		}
		rows = append(rows, append(row, Count(float64(len(c.Runs)))))
	}
	return append(header, "Runs"), rows
}

// listMeasured returns the defaults, and the candidates that did not fail.
func listMeasured(r *tune.Result) []*tune.Candidate {
	return slices.DeleteFunc(append([]*tune.Candidate{r.Defaults}, r.Candidates...), func(c *tune.Candidate) bool { return c.Failure != "" })
}

func formatDifferences(differences []tune.Difference) string {
	var parts []string
	for _, d := range differences {
		parts = append(parts, fmt.Sprintf("%s %s → %s (%s to %s)", measureNames[d.Measure], Time(d.Before), Time(d.After),
			relative(d.Low, d.Change, Time), relative(d.High, d.Change, Time)))
	}
	return strings.Join(parts, "; ")
}

// formatReason says why flags are recommended, or why none are.
func formatReason(r *tune.Result) string {
	if c := r.Recommended; c != nil {
		reason := formatDifferences(r.Judge(c).Gains)
		if before, after := r.Defaults.Median(tune.PeakRSS), c.Median(tune.PeakRSS); before != nil && after != nil {
			reason += fmt.Sprintf("; peak RSS %s → %s", Bytes(*before), Bytes(*after))
		}
		return reason
	}
	if len(r.Finalists) == 0 && *r.Defaults.Median(tune.Pause) == 0 {
		return "the collector did not run with the defaults, so no heap size can help"
	}
	if len(r.Finalists) == 0 {
		return "no size shortened the pauses by enough to matter"
	}
	best := r.Finalists[0]
	if verdict := r.Judge(best); len(verdict.Gains) > 0 {
		return fmt.Sprintf("%s may be a trade-off: %s, but %s", formatSize(best), formatDifferences(verdict.Gains), formatDifferences(verdict.Losses))
	}
	return fmt.Sprintf("%s ranked first, but its gain was not clear in %s; more --runs or --turns may settle it", formatSize(best), Plural(len(best.Runs), "run"))
}

// formatRecommendedCommand writes the recommendation as a shell reads it.
func formatRecommendedCommand(r *tune.Result) string {
	words := r.RecommendedCommand()
	for i, word := range words {
		if name, value, _ := strings.Cut(word, "="); strings.Contains(value, " ") {
			words[i] = name + `="` + value + `"`
		}
	}
	return strings.Join(words, " ")
}

// listTuningNotes returns the limits of the result.
func listTuningNotes(r *tune.Result) []string {
	list := []string{}
	var postponing []string
	for _, c := range r.Candidates {
		if c.Failure != "" {
			list = append(list, formatSize(c)+" is excluded: "+c.Failure)
		} else if r.Judge(c).IsPostponed {
			postponing = append(postponing, formatSize(c))
		}
	}
	longerRun := "a longer --duration"
	if hasTurns(r) {
		longerRun = "more --turns"
	}
	if postponing != nil {
		list = append(list, fmt.Sprintf("%s had no minor or no major collection where the defaults had; that may be only a delay, so it counts as no gain, and %s would tell", strings.Join(postponing, ", "), longerRun))
	}
	if *r.Defaults.Median(tune.MajorCount) == 0 && *r.Defaults.Median(tune.MinorCount) > 0 {
		list = append(list, "the defaults had no major collection in the measured part; if your stutters are further apart than that, measure "+longerRun)
	}
	if r.Recommended != nil && r.Runtime().Name == "node" {
		list = append(list, "the flags go on the node command line, before the script; NODE_OPTIONS refuses them")
	}
	return list
}

func writeTuningTable(w io.Writer, r *tune.Result, style Style) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "%s\n\n", style.Bold(strings.Join(flow(formatTuningTitle(r), separator, style.Width), "\n")))
	header, rows := formatTuningRows(r)
	// On a narrow terminal the counts give way to the pauses, the p99 and the memory.
	hidden := map[int]bool{}
	for _, name := range []string{"Runs", "Turn", "Minor", "Major"} {
		if style.Width > 0 && measureTableWidth(append([][]string{header}, rows...), hidden) > style.Width {
			hidden[slices.Index(header, name)] = true
		}
	}
	table := NewTable(out, append([]tw.Align{tw.AlignLeft}, slices.Repeat([]tw.Align{tw.AlignRight}, len(header)-1)...)...)
	table.Header(faint(style, visible(header, hidden)))
	for i, c := range listMeasured(r) {
		if c == r.Recommended {
			rows[i][0] = style.Paint(rows[i][0], color.Bold, color.FgGreen)
		}
		if err := table.Append(visible(rows[i], hidden)); err != nil {
			return err
		}
	}
	if err := table.Render(); err != nil {
		return err
	}
	if fmt.Fprintln(out); r.Recommended == nil {
		writeVerdict(out, style, "Recommended", "no flags", formatReason(r))
	} else {
		fmt.Fprintf(out, "Recommended: %s\n%s\n", style.Paint(formatRecommendedCommand(r), color.Bold, color.FgGreen), strings.Join(flow(strings.Fields(formatReason(r)), " ", style.Width), "\n"))
	}
	for _, note := range listTuningNotes(r) {
		fmt.Fprintln(out, style.Faint(strings.Join(flow(strings.Fields("note: "+note), " ", style.Width), "\n")))
	}
	return out.Flush()
}

func measureTableWidth(rows [][]string, hidden map[int]bool) (width int) {
	for column := range rows[0] {
		columnWidth := 0
		for _, row := range rows {
			columnWidth = max(columnWidth, runewidth.StringWidth(row[column]))
		}
		if !hidden[column] {
			width += columnWidth + len(columnGap)
		}
	}
	return width - len(columnGap)
}

func writeTuningMarkdown(w io.Writer, r *tune.Result) error {
	out := bufio.NewWriter(w)
	header, rows := formatTuningRows(r)
	fmt.Fprintf(out, "### %s\n\n%s\n|---|%s\n", MarkdownText(strings.Join(formatTuningTitle(r), separator)), MarkdownRow(header...), strings.Repeat("--:|", len(header)-1))
	for _, row := range rows {
		fmt.Fprintln(out, MarkdownRow(row...))
	}
	recommendation := "no flags"
	if r.Recommended != nil {
		recommendation = "`" + formatRecommendedCommand(r) + "`"
	}
	fmt.Fprintf(out, "\n**Recommended:** %s: %s\n", recommendation, MarkdownText(formatReason(r)))
	for _, note := range listTuningNotes(r) {
		fmt.Fprintf(out, "\n> Note: %s\n", MarkdownText(note))
	}
	return out.Flush()
}
