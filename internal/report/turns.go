package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/olekukonko/tablewriter/tw"

	"gcprof/grouping"
	"gcprof/internal/model"
	"gcprof/internal/slowturns"
)

const (
	worstTurnsHeading = "Worst turns"
	// worstTurnCount is the number of rows for slow turns, and again for large ones.
	worstTurnCount = 3
)

var worstTurnColumns = []string{"Turn", "Time", "GC", "Garbage", "Cause", "Sites"}

// slowTurnsFact counts the slow turns. It is false for a recording without a series of turns.
func slowTurnsFact(r *model.Recording) (fact, bool) {
	a := slowturns.Analyze(r, slowturns.Options{CountsOnly: true})
	if a == nil {
		return fact{}, false
	}
	f := fact{"Slow", "no turns", []string{"over " + Time(a.ThresholdMs)}}
	if a.SlowCount == 0 {
		return f, true
	}
	f.value = Plural(a.SlowCount, "turn")
	if a.IsApproximate {
		f.value = "about " + f.value
	}
	f.details[0] += ", of " + Count(float64(a.TurnCount))
	switch {
	case !a.HasCauses:
		f.details = append(f.details, "the collector's part is unknown")
	case a.GCCount == 0:
		f.details = append(f.details, "not caused by the collector")
	default:
		f.details = append(f.details, Count(float64(a.GCCount))+" caused by the collector")
	}
	return f, true
}

// A turnRow is the cells of one of the worst turns but the last, and the lines of the last.
type turnRow struct {
	cells   []string
	details [][]string // each in parts, between which a line may break
	turn    slowturns.Turn
}

// worstTurnRows returns the rows of the slow and the large turns, and a sentence on their cause.
func worstTurnRows(r *model.Recording, o Options) (rows []turnRow, conclusion string) {
	a := slowturns.Analyze(r, slowturns.Options{Depth: o.Depth})
	if a == nil {
		return nil, ""
	}
	isCollectorAmongWorst := false
	for _, turn := range a.ListWorst(worstTurnCount) {
		isCollectorAmongWorst = isCollectorAmongWorst || turn.IsSlow && turn.Cause == slowturns.CauseGC && 2*turn.Ms >= a.Slowest[0].Ms
		row := turnRow{cells: []string{strconv.Itoa(turn.Index), Time(turn.Ms), "?", "?", describeCause(turn)}, details: describeTurn(turn), turn: turn}
		if a.HasCauses {
			row.cells[2] = Time(turn.GCMs)
		}
		if a.HasGarbage {
			row.cells[3] = Bytes(float64(turn.Garbage()))
		}
		rows = append(rows, row)
	}
	if otherCount := a.SlowCount - a.GCCount; 2*otherCount > a.SlowCount && a.HasCauses && !isCollectorAmongWorst {
		subject := "the slow turns"
		if a.GCCount > 0 {
			subject = fmt.Sprintf("%s of the %s slow turns", Count(float64(otherCount)), Count(float64(a.SlowCount)))
		}
		conclusion = "The collector did not cause " + subject + ", so pooling objects will not cure them. Their time went to code, or to other processes."
	}
	return rows, conclusion
}

func describeCause(turn slowturns.Turn) string {
	switch {
	case !turn.IsSlow:
		return "not slow"
	case turn.Cause == slowturns.CauseGC:
		return "collector"
	case turn.Cause == slowturns.CauseUnknown:
		return unknown
	}
	return string(turn.Cause)
}

// describeTurn returns the lines under "Sites".
func describeTurn(turn slowturns.Turn) (lines [][]string) {
	lines = describeSites("", turn.Sites)
	if len(lines) == 0 {
		lines = append(lines, []string{"no samples"})
	}
	addSentence := func(format string, args ...any) { lines = append(lines, strings.Fields(fmt.Sprintf(format, args...))) }
	if turn.OffHeapBytes > turn.Bytes {
		addSentence("%s of it is off-heap", Bytes(float64(turn.OffHeapBytes)))
	}
	if recurrence := turn.Recurrence; recurrence != nil {
		period := "every " + humanize.Ordinal(recurrence.Period)
		if !recurrence.IsExact {
			period = "about " + period
		}
		addSentence("%s turn: %s times from turn %d", period, Count(float64(recurrence.Count)), recurrence.First)
	}
	if turn.IsWarmup {
		addSentence("in the warm-up")
	}
	if turn.IsSlow && 2*turn.DelayMs > turn.Ms {
		addSentence("began %s late", Time(turn.DelayMs))
	}
	if pause := turn.Pause; pause != nil && turn.IsSlow && turn.Cause == slowturns.CauseGC {
		kind := string(pause.Kind) + " collection"
		if pause.Kind == model.Incremental {
			kind = "incremental marking"
		}
		if pause.Garbage > 0 {
			kind += fmt.Sprintf(", after %s since turn %d", Bytes(float64(pause.Garbage)), pause.SinceTurn)
		}
		addSentence("%s", kind)
		if lines = append(lines, describeSites("filled by ", pause.Sites)...); pause.IsEstimate {
			addSentence("(estimated from the measured turns)")
		}
	}
	return lines
}

// describeSites returns a line for each of the largest two functions that has a fifth of the bytes or more.
func describeSites(prefix string, sites []grouping.Site) (lines [][]string) {
	var totalBytes int64
	var names []string
	parts, bytes := map[string][]string{}, map[string]int64{}
	for _, site := range sites {
		frames := SiteParts(site)
		for i := 1; i < len(frames); i++ {
			frames[i] = "← " + frames[i]
		}
		// Sites that differ only in kind or size share a line.
		name := strings.Join(frames, " ")
		if parts[name] == nil {
			names, parts[name] = append(names, name), frames
		}
		bytes[name] += site.Bytes
		totalBytes += site.Bytes
	}
	for i, name := range names {
		if len(lines) < 2 && (i == 0 || 5*bytes[name] >= totalBytes) {
			lines = append(lines, append([]string{prefix + Percent(float64(bytes[name])/float64(max(totalBytes, 1)))}, parts[name]...))
		}
	}
	return lines
}

// writeWorstTurns writes nothing for a run without slow or large turns.
func writeWorstTurns(w io.Writer, r *model.Recording, o Options) error {
	rows, conclusion := worstTurnRows(r, o)
	if len(rows) == 0 {
		return nil
	}
	fmt.Fprintf(w, "\n%s\n", o.Style.Bold(worstTurnsHeading))
	hidden, usedWidth := map[int]bool{}, 0
	widths := make([]int, len(worstTurnColumns)-1)
	for column := range widths {
		widths[column] = len(worstTurnColumns[column])
		for _, row := range rows {
			widths[column] = max(widths[column], len([]rune(row.cells[column])))
		}
		usedWidth += widths[column] + len(columnGap)
	}
	for _, column := range []int{2, 3, 4} {
		if o.Style.Width > 0 && o.Style.Width-usedWidth < minSiteWidth {
			hidden[column] = true
			usedWidth -= widths[column] + len(columnGap)
		}
	}
	table := NewTable(w, visible([]tw.Align{tw.AlignRight, tw.AlignRight, tw.AlignRight, tw.AlignRight, tw.AlignLeft, tw.AlignLeft}, hidden)...)
	var headers []string
	for _, header := range worstTurnColumns {
		headers = append(headers, o.Style.Faint(header))
	}
	table.Header(visible(headers, hidden))
	for _, row := range rows {
		var lines []string
		for _, parts := range row.details {
			lines = append(lines, flow(parts, " ", less(o.Style.Width, usedWidth))...)
		}
		row.cells[0] = o.Style.Bold(row.cells[0])
		if err := table.Append(visible(append(row.cells, strings.Join(lines, "\n")), hidden)); err != nil {
			return err
		}
	}
	if err := table.Render(); err != nil {
		return err
	}
	for _, line := range flow(strings.Fields(conclusion), " ", o.Style.Width) {
		fmt.Fprintln(w, line)
	}
	return nil
}

func writeWorstTurnsMarkdown(w io.Writer, r *model.Recording, o Options) {
	rows, conclusion := worstTurnRows(r, o)
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(w, "\n#### %s\n\n%s\n|--:|--:|--:|--:|---|---|\n", worstTurnsHeading, MarkdownRow(worstTurnColumns...))
	for _, row := range rows {
		var lines []string
		for _, parts := range row.details {
			lines = append(lines, strings.Join(parts, " "))
		}
		fmt.Fprintln(w, MarkdownRow(append(row.cells, strings.Join(lines, "; "))...))
	}
	if conclusion != "" {
		fmt.Fprintf(w, "\n%s\n", conclusion)
	}
}
