package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"gcprof/internal/model"
)

func writeMarkdown(w io.Writer, r *model.Recording, o Options) error {
	out := bufio.NewWriter(w)
	WriteMarkdownSummary(out, r)
	writeMarkdownSites(out, r, o)
	if hasOutsideGarbage(r) {
		fmt.Fprintf(out, "\n#### %s\n", outsideHeading)
		writeMarkdownSites(out, r.Outside, o)
	}
	writeWorstTurnsMarkdown(out, r, o)
	for _, warning := range Warnings(r) {
		fmt.Fprintf(out, "\n> **Warning:** %s\n", MarkdownText(warning))
	}
	for _, note := range notes(r) {
		fmt.Fprintf(out, "\n> Note: %s\n", MarkdownText(note))
	}
	return out.Flush()
}

func writeMarkdownSites(w io.Writer, r *model.Recording, o Options) {
	cells, names := siteRows(r, o)
	if len(cells) == 0 {
		fmt.Fprintf(w, "\n%s\n", noSites(r))
		return
	}
	fmt.Fprintf(w, "\n%s\n|--:|---|--:|--:|---|---|\n", MarkdownRow(siteColumns(r)...))
	for i, row := range cells {
		fmt.Fprintln(w, MarkdownRow(append(row, strings.Join(names[i], " ← "))...))
	}
}

// WriteMarkdownSummary writes a recording's title and headline figures.
func WriteMarkdownSummary(w io.Writer, r *model.Recording) {
	fmt.Fprintf(w, "### %s\n\n", MarkdownText(strings.Join(Title(r), separator)))
	for _, f := range facts(r) {
		fmt.Fprintf(w, "- **%s:** %s\n", f.name, MarkdownText(strings.TrimPrefix(strings.Join(append([]string{f.value}, f.details...), separator), separator)))
	}
}

// MarkdownRow writes a row of a table from plain text.
func MarkdownRow(cells ...string) string {
	row := "|"
	for _, cell := range cells {
		row += " " + MarkdownText(cell) + " |"
	}
	return row
}
