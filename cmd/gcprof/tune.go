package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"gcprof/internal/compare"
	"gcprof/internal/report"
	"gcprof/internal/tune"
)

func newTuneCommand() *cobra.Command {
	var record recordFlags
	var show showFlags
	var runCount int
	cmd := &cobra.Command{
		Use:   "tune [flags] TARGET [-- ARGS]\n  gcprof tune [flags] -- COMMAND...",
		Short: "Measure V8 heap sizes, and recommend flags if they clearly shorten the pauses",
		Long: `Tune runs a target on Node, Deno or Chromium with several sizes of the young and the
old generation, and shows the pauses, the p99 turn and the peak memory of each.
It recommends flags only if new runs against the defaults show a clear gain.

The target runs about 25 times, without input, and its output is discarded.`,
		Example: `  gcprof tune world.mjs
  gcprof tune game.js --turn World.step --turns 5000
  gcprof tune --turn tick -- npm start`,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			spec, err := record.spec(cmd, args, show.format)
			if err != nil {
				return err
			}
			for _, name := range samplingFlagNames {
				if cmd.Flags().Changed(name) {
					return fmt.Errorf("tune samples no allocations; leave out --%s", name)
				}
			}
			ctx, stop := record.context()
			defer stop()
			progress := report.NewProgress(os.Stderr)
			shown := comparing(record.options, progress)
			result, err := tune.Run(ctx, spec, tune.Options{Runs: runCount, Recording: shown.Sampling, OnStep: shown.Doing})
			if progress.Clear(); err != nil {
				return err
			}
			return report.WriteTuning(os.Stdout, result, show.options())
		},
	}
	record.add(cmd)
	flags, formats := cmd.Flags(), []string{report.Table, report.JSON, report.Markdown}
	for _, name := range samplingFlagNames {
		flags.Lookup(name).Hidden = true
	}
	flags.Var(countFlag(compare.MinRuns, "", func(n int) { runCount = n }), "runs", "runs a side for the best candidate (default: 5, and more while the gain is unclear)")
	flags.Var(choiceFlag(&show.format, "FORMAT", formats...), "format", strings.Join(formats, ", "))
	return cmd
}

// samplingFlagNames are those of recordFlags that do not apply to tune.
var samplingFlagNames = []string{"exact", "interval"}
