package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fatih/color"
	"github.com/olekukonko/tablewriter/tw"

	"gcprof/grouping"
	"gcprof/internal/budget"
	"gcprof/internal/model"
)

// WriteBudgets shows what was measured against each budget, and how many more could not be measured.
func WriteBudgets(w io.Writer, outcomes []*budget.Outcome, unmeasured int, o Options) error {
	summary, failed := budgetSummary(outcomes, unmeasured)
	switch o.Format {
	case Table:
		return writeBudgetTables(w, outcomes, summary, failed, o)
	case JSON:
		return WriteJSON(w, newCheckView(outcomes, failed))
	case Markdown:
		return writeBudgetMarkdown(w, outcomes, summary)
	}
	return fmt.Errorf("budgets cannot be shown as %s", o.Format)
}

var limitColumns = []string{"", "", "measured", "limit", ""}

func limitCells(l budget.Limit, r *model.Recording) []string {
	label := map[string]string{
		budget.KeyBytes: "garbage", budget.KeyAllocations: "allocations", budget.KeyHeapNumbers: "HeapNumbers",
		budget.KeyLargestTurn: "largest turn", budget.KeyFunctions: "garbage in " + l.Function, budget.KeyLongestPause: "longest pause",
	}[l.Key]
	if r.Turns > 0 && l.Key != budget.KeyLargestTurn && l.Key != budget.KeyLongestPause {
		label += " a turn"
	}
	format := Count
	if l.InBytes() {
		format = Bytes
	} else if l.Key == budget.KeyLongestPause {
		format = Time
	}
	if l.Over() {
		return []string{"OVER", label, format(l.Measured), format(l.Limit), "by " + format(l.Measured-l.Limit)}
	}
	return []string{"ok", label, format(l.Measured), format(l.Limit), ""}
}

// blame lists the sites behind all the exceeded limits, largest first.
func blame(o *budget.Outcome) (rows [][]string) {
	var sites []grouping.Site
	for _, l := range o.Limits {
		sites = append(sites, l.Blame...)
	}
	slices.SortStableFunc(sites, func(a, b grouping.Site) int { return cmp.Compare(b.Bytes, a.Bytes) })
	for _, site := range sites {
		row := []string{Bytes(float64(site.Bytes) / float64(max(o.Recording.Turns, 1))), kindOrSize(site.Kind, site.Size), strings.Join(trail(site.Frames, site.Thread), " ")}
		if !slices.ContainsFunc(rows, func(other []string) bool { return slices.Equal(row, other) }) {
			rows = append(rows, row)
		}
	}
	return rows
}

func budgetSummary(outcomes []*budget.Outcome, unmeasured int) (summary string, failed bool) {
	count := 0
	for _, o := range outcomes {
		if o.Over() {
			count++
		}
	}
	switch all := len(outcomes) + unmeasured; {
	case count > 0:
		return fmt.Sprintf("Over budget: %d of %d", count, all), true
	case unmeasured > 0:
		return fmt.Sprintf("Not measured: %d of %d", unmeasured, all), true
	}
	var extents []string
	for _, o := range outcomes {
		if o.Recording.Turns > 0 {
			extents = append(extents, Plural(o.Recording.Turns, "turn"))
		} else {
			extents = append(extents, "the whole program")
		}
	}
	return "Within budget, over " + strings.Join(extents, "; "), false
}

func writeBudgetTables(w io.Writer, outcomes []*budget.Outcome, summary string, failed bool, o Options) error {
	out, style := bufio.NewWriter(w), o.Style
	colours := map[bool]color.Attribute{false: color.FgGreen, true: color.FgRed}
	for _, outcome := range outcomes {
		fmt.Fprintln(out, style.Bold(strings.Join(flow(Title(outcome.Recording), separator, style.Width), "\n")))
		table := NewTable(out, tw.AlignLeft, tw.AlignLeft, tw.AlignRight, tw.AlignRight, tw.AlignLeft)
		table.Header(faint(style, limitColumns))
		for _, l := range outcome.Limits {
			cells := limitCells(l, outcome.Recording)
			cells[0], cells[1] = style.Paint(cells[0], color.Bold, colours[l.Over()]), Text(cells[1])
			if err := table.Append(cells); err != nil {
				return err
			}
		}
		if err := table.Render(); err != nil {
			return err
		}
		if err := writeBlame(out, blame(outcome), style); err != nil {
			return err
		}
		writeWarnings(out, style, Warnings(outcome.Recording))
		fmt.Fprintln(out)
	}
	if o.Saved != "" {
		summary = "Wrote " + Text(File(o.Saved))
	}
	fmt.Fprintln(out, style.Paint(summary, color.Bold, colours[failed]))
	return out.Flush()
}

func writeBlame(w io.Writer, rows [][]string, style Style) error {
	if len(rows) == 0 {
		return nil
	}
	fmt.Fprintln(w, "\nThe largest sites to blame:")
	table := NewTable(w, tw.AlignRight, tw.AlignLeft, tw.AlignLeft)
	for _, row := range rows {
		name := flow(strings.Split(row[2], " "), " ", less(style.Width, siteCellsWidth/2))
		if err := table.Append([]string{row[0], Text(row[1]), strings.Join(name, "\n")}); err != nil {
			return err
		}
	}
	return table.Render()
}

func writeBudgetMarkdown(w io.Writer, outcomes []*budget.Outcome, summary string) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "### gcprof: %s\n", strings.ToLower(summary))
	for _, outcome := range outcomes {
		fmt.Fprintf(out, "\n%s\n\n%s\n|---|---|--:|--:|---|\n", MarkdownText(strings.Join(Title(outcome.Recording), separator)), MarkdownRow(limitColumns...))
		for _, l := range outcome.Limits {
			fmt.Fprintln(out, MarkdownRow(limitCells(l, outcome.Recording)...))
		}
		for i, row := range blame(outcome) {
			if i == 0 {
				fmt.Fprintf(out, "\n%s\n|--:|---|---|\n", MarkdownRow("bytes", "kind", "site to blame"))
			}
			fmt.Fprintln(out, MarkdownRow(row...))
		}
		for _, warning := range Warnings(outcome.Recording) {
			fmt.Fprintf(out, "\n> **Warning:** %s\n", MarkdownText(warning))
		}
	}
	return out.Flush()
}

// A checkView is a check as its JSON has it; docs/budgets.md describes each name.
type checkView struct {
	Schema  int          `json:"schema"`
	Passed  bool         `json:"passed"`
	Budgets []budgetView `json:"budgets"`
}

type budgetView struct {
	Target   string        `json:"target"`
	Runtime  model.Runtime `json:"runtime"`
	Turns    *int          `json:"turns"`
	Passed   bool          `json:"passed"`
	Limits   []limitView   `json:"limits"`
	Warnings []string      `json:"warnings"`
}

type limitView struct {
	Key      string     `json:"key"`
	Function string     `json:"function,omitempty"`
	Limit    float64    `json:"limit"`
	Measured float64    `json:"measured"`
	Passed   bool       `json:"passed"`
	Sites    []SiteView `json:"sites"`
}

func newCheckView(outcomes []*budget.Outcome, failed bool) checkView {
	v := checkView{Schema: Schema, Passed: !failed}
	for _, o := range outcomes {
		r := o.Recording
		b := budgetView{Target: o.Budget.Target, Runtime: r.Runtime, Turns: unlessZero(r.Turns), Passed: !o.Over(), Warnings: Warnings(r)}
		for _, l := range o.Limits {
			limit := limitView{l.Key, l.Function, l.Limit, l.Measured, !l.Over(), []SiteView{}}
			for _, site := range l.Blame {
				limit.Sites = append(limit.Sites, NewSiteView(r, site))
			}
			b.Limits = append(b.Limits, limit)
		}
		v.Budgets = append(v.Budgets, b)
	}
	return v
}
