package report

import (
	"io"
	"slices"
	"strings"

	"gcprof/internal/compare"
	"gcprof/internal/explain"
	"gcprof/internal/model"
	"gcprof/internal/report/html"
	"gcprof/internal/slowturns"
)

// This file passes the terminal's text to the HTML page, so that the two cannot disagree.

func writePage(w io.Writer, r *model.Recording, o Options) error {
	folded := foldModuleLoader(r)
	if r.Outside != nil {
		folded.Outside = foldModuleLoader(r.Outside)
	}
	return html.Recording(w, folded, newPageSummary(r, o), o.Depth)
}

func newPageSummary(r *model.Recording, o Options) html.Summary {
	summary := html.Summary{Title: Title(r), Warnings: Warnings(r), Notes: notes(r), HasOutsideSites: hasOutsideGarbage(r)}
	for _, f := range facts(r) {
		summary.Facts = append(summary.Facts, html.Fact{Name: f.name, Value: f.value, Details: f.details})
	}
	summary.WorstTurns = newPageWorstTurns(r, o)
	if e := explain.From(r); e != nil {
		summary.FindingNotes, summary.LatentPreface = explanationNotes(r, e, e.Findings), latentPreface
		for i, f := range slices.Concat(e.Findings, e.Latent) {
			converted := newPageFinding(r, f)
			converted.Latent, converted.Collapsed = i >= len(e.Findings), !isShownFinding(f, i, o.Top)
			summary.Findings = append(summary.Findings, converted)
		}
	}
	return summary
}

// newPageWorstTurns returns nil for a recording without a series of turns.
func newPageWorstTurns(r *model.Recording, o Options) *html.WorstTurns {
	a := slowturns.Analyze(r, slowturns.Options{CountsOnly: true})
	if a == nil {
		return nil
	}
	rows, conclusion := worstTurnRows(r, o)
	worst := &html.WorstTurns{Heading: worstTurnsHeading, Columns: worstTurnColumns, Conclusion: conclusion, ThresholdMs: a.ThresholdMs}
	for _, row := range rows {
		turn := row.turn
		converted := html.TurnRow{Index: turn.Index, Cells: row.cells, IsDelayed: turn.IsSlow && 2*turn.DelayMs > turn.Ms}
		for _, parts := range row.details {
			converted.Details = append(converted.Details, strings.Join(parts, " "))
		}
		if turn.IsSlow && turn.Cause == slowturns.CauseGC && turn.Pause != nil && len(turn.Pause.Sites) > 0 && turn.Pause.SinceTurn < turn.Index {
			converted.SinceTurn = &turn.Pause.SinceTurn
		}
		worst.Rows = append(worst.Rows, converted)
	}
	return worst
}

func newPageFinding(r *model.Recording, f explain.Finding) html.Finding {
	converted := html.Finding{Title: f.Title, Figures: figures(r, f), Why: f.Why, Fix: f.Fix, Before: f.Before, After: f.After}
	if f.Estimate {
		converted.Note = estimateNote
	}
	for _, s := range snippets(r, f) {
		snippet := html.Snippet{Heading: s.heading, File: s.places[0].File, IsCaller: s.isCaller}
		for _, at := range s.places {
			offset := max(at.SourceColumn, 1)
			snippet.Expressions = append(snippet.Expressions, html.Expression{Line: at.Line, Source: at.Source, From: at.Column - offset, To: at.EndColumn - offset, Label: at.Label})
		}
		converted.Snippets = append(converted.Snippets, snippet)
	}
	return converted
}

var verdictTones = map[string]html.Tone{
	string(compare.Better): html.Good, string(compare.Worse): html.Bad, string(compare.Same): html.Good, string(compare.Differs): html.Bad,
}

func newComparisonPageSummary(r *compare.Result) html.Summary {
	newVerdict := func(name, verdict, detail string) html.Fact {
		return html.Fact{Name: name, Value: verdict, Details: []string{detail}, Tone: verdictTones[verdict]}
	}
	summary := html.Summary{Title: comparisonTitle(r), Warnings: r.Warnings, Facts: []html.Fact{
		newVerdict("Garbage", string(r.Verdict), garbageSummary(r)),
		newVerdict("Output", string(r.Output.Status), r.Output.Summary()),
	}}
	for _, f := range r.Figures() {
		change := html.Change{Label: f.Label, Cells: changeCells(f.Change, unitFormats[f.Unit])}
		if f.Change.Clear {
			change.Tone = html.Bad
			if f.Change.Difference() < 0 {
				change.Tone = html.Good
			}
		}
		summary.Changes = append(summary.Changes, change)
	}
	return summary
}
