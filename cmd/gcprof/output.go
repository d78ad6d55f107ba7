package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"gcprof/internal/model"
	"gcprof/internal/report"
	"gcprof/internal/slowturns"
	"gcprof/internal/store"
)

// outputFlag is -o, where a recording goes.
type outputFlag struct{ path string }

func (f *outputFlag) add(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.path, "output", "o", "", "save the recording as this pprof `FILE` (default: a new file here)")
}

// check finds out before a run that its recording could not be saved, or would replace its source.
func (f *outputFlag) check() error {
	switch filepath.Ext(f.path) {
	case ".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".html":
		return fmt.Errorf("-o %s: a recording is a pprof file, such as out.pb.gz; for a report in a file, use --format and redirect the output", f.path)
	}
	return store.Check(f.path)
}

// save saves the recording and returns its path.
func (f *outputFlag) save(r *model.Recording) (string, error) {
	if r = slowturns.SplitListedTurns(r); f.path == "" {
		return store.WriteNew(r.Target, r.Write)
	}
	return f.path, store.Write(f.path, r.Write)
}

// saveAndShow does each even if the other fails, so that a run is not lost.
func saveAndShow(r *model.Recording, output *outputFlag, show *showFlags) error {
	show.turns.applyThreshold(r)
	shown, err := show.turns.selectTurns(r)
	if err != nil {
		return err
	}
	o := show.options()
	path, saveErr := output.save(r)
	if saveErr == nil && path != os.DevNull {
		o.Saved = path
	}
	showErr := report.Write(os.Stdout, shown, o)
	if o.Saved != "" && o.Format != report.Table {
		fmt.Fprintln(os.Stderr, report.SavedLine(path))
	}
	return cmp.Or(saveErr, showErr)
}
