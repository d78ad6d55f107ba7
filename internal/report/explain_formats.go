package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"gcprof/internal/explain"
	"gcprof/internal/model"
)

// An explainedView is a View with the findings of a closer look.
type explainedView struct {
	View
	Findings  []findingView `json:"findings"`
	Latent    []findingView `json:"latent"`
	Located   float64       `json:"located"`
	Estimated float64       `json:"estimated"`
	Notes     []string      `json:"notes"`
}

type findingView struct {
	explain.Finding
	BytesPerTurn *float64 `json:"bytes_per_turn"`
}

// writeExplained shows a recording with its explanation, in the formats that have a way to. It reports whether it did.
func writeExplained(w io.Writer, r *model.Recording, o Options) (bool, error) {
	e := explain.From(r)
	switch {
	case e == nil:
		return false, nil
	case o.Format == Table:
		return true, writeExplanation(w, r, e, o)
	case o.Format == Markdown:
		return true, writeExplanationMarkdown(w, r, e, o)
	case o.Format == JSON:
		return true, WriteJSON(w, explainedView{NewView(r, o), findingViews(r, e.Findings), findingViews(r, e.Latent), e.Located, e.Estimated, e.Notes})
	}
	return false, nil
}

func findingViews(r *model.Recording, findings []explain.Finding) []findingView {
	views := make([]findingView, len(findings))
	for i, f := range findings {
		f.Places, f.Callers = slices.Clone(f.Places), slices.Clone(f.Callers)
		for _, places := range [][]explain.Place{f.Places, f.Callers} {
			for j := range places {
				places[j].File = File(places[j].File)
			}
		}
		views[i] = findingView{f, divide(new(float64(f.Bytes)), float64(r.Turns))}
	}
	return views
}

func writeExplanationMarkdown(w io.Writer, r *model.Recording, e *explain.Explanation, o Options) error {
	out := bufio.NewWriter(w)
	WriteMarkdownSummary(out, r)
	shown := shownFindings(e, o.Top)
	if len(shown) == 0 {
		fmt.Fprint(out, "\nNo findings.\n")
	}
	for i, f := range shown {
		fmt.Fprintf(out, "\n#### %d. %s\n\n%s\n", i+1, MarkdownText(f.Title), MarkdownText(strings.Join(figures(r, f), separator)))
		for _, s := range snippets(r, f) {
			var lines []string
			for _, row := range s.rows(0) {
				lines = append(lines, fmt.Sprintf("%*s | %s", gutter, row.number, row.text))
			}
			fmt.Fprintf(out, "\n%s\n%s", MarkdownText(s.heading), fenced("text", lines...))
		}
		if f.Estimate {
			fmt.Fprintf(out, "\n%s\n", estimateNote)
		}
		if f.Why != "" {
			fmt.Fprintf(out, "\n**Why:** %s\n", markdownProse(f.Why))
		}
		if f.Fix != "" {
			fmt.Fprintf(out, "\n**Fix:** %s\n%s", markdownProse(f.Fix), fenced("diff", Text("- "+f.Before), Text("+ "+f.After)))
		}
	}
	if len(e.Latent) > 0 {
		fmt.Fprintf(out, "\n#### Latent garbage\n\n%s\n\n", latentPreface)
		for _, f := range e.Latent {
			fmt.Fprintf(out, "- %s\n", MarkdownText(strings.Join([]string{amount(r, f.Bytes), placeName(f.Places[0]), f.Title}, separator)))
		}
	}
	writeWorstTurnsMarkdown(out, r, o)
	for _, remark := range slices.Concat(explanationNotes(r, e, shown), notes(r)) {
		fmt.Fprintf(out, "\n> %s\n", MarkdownText(remark))
	}
	for _, warning := range Warnings(r) {
		fmt.Fprintf(out, "\n> **Warning:** %s\n", MarkdownText(warning))
	}
	return out.Flush()
}

// fenced returns a block of code whose fence is longer than any run of backticks in it.
func fenced(language string, lines ...string) string {
	if len(lines) == 0 {
		return ""
	}
	text, fence := strings.Join(lines, "\n"), "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return "\n" + fence + language + "\n" + text + "\n" + fence + "\n"
}

// markdownProse keeps the code between backticks as code, where it is plain enough.
func markdownProse(text string) string {
	parts := strings.Split(text, "`")
	for i, part := range parts {
		if i%2 == 1 && i < len(parts)-1 && part != "" && !strings.ContainsAny(part, "<>&") {
			parts[i] = "`" + Text(part) + "`"
		} else {
			parts[i] = MarkdownText(part)
		}
	}
	return strings.Join(parts, "")
}
