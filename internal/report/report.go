// Package report shows recordings and the commands' results: as a table for a
// terminal, and as JSON, Markdown, HTML, folded stacks or trace events.
package report

import (
	"fmt"
	"io"

	"gcprof/grouping"
	"gcprof/internal/model"
)

// The formats.
const (
	Table    = "table"
	JSON     = "json"
	Markdown = "markdown"
	HTML     = "html"
	Folded   = "folded"
	Trace    = "trace"
)

// Options says how to show a recording.
type Options struct {
	Format string
	Depth  int // frames in a site
	Top    int // sites in a table; the rest share a row
	Style  Style
	Filter grouping.Filter
	Saved  string // the recording's file, if it has one
}

// Write shows a recording.
func Write(w io.Writer, r *model.Recording, o Options) error {
	r = o.Filter.Apply(r)
	if shown, err := writeExplained(w, r, o); shown {
		return err
	}
	switch o.Format {
	case Table:
		return writeTable(w, r, o)
	case JSON:
		return WriteJSON(w, NewView(r, o))
	case Markdown:
		return writeMarkdown(w, r, o)
	case HTML:
		return writePage(w, r, o)
	case Folded:
		return writeFolded(w, r)
	case Trace:
		return writeTrace(w, r, o)
	}
	return fmt.Errorf("a recording cannot be shown as %s", o.Format)
}
