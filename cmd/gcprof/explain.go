package main

import (
	"context"

	"github.com/spf13/cobra"

	"gcprof/internal/explain"
	"gcprof/internal/launch"
	"gcprof/internal/model"
	"gcprof/internal/recorder"
)

func newExplainCommand() *cobra.Command {
	var p profiling
	var rerun bool
	cmd := &cobra.Command{
		Use:   "explain [flags] TARGET [-- ARGS]\n  gcprof explain [flags] -- COMMAND...",
		Short: "Find the lines that make the garbage, why, and what to write instead",
		Long: `Explain profiles as run does, then looks closer at the largest sites. For each it shows
the allocating line, the kind of thing allocated, its fate, and where the evidence supports
it, the cause and a fix. The saved recording has the lines, for go tool pprof -list.

The target runs three times or more, and only the first run has gcprof's input and output.
Its source is never changed, and what the later runs write goes to a temporary copy.`,
		Example: `  gcprof explain sim:before
  gcprof explain game.js --turn World.step
  gcprof explain world.ts --format markdown > garbage.md`,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			return p.run(cmd, args, func(ctx context.Context, spec launch.Spec, o recorder.Options, say func(string)) (*model.Recording, error) {
				return explain.Record(ctx, spec, explain.Options{Options: o, Rerun: rerun, Stage: say})
			})
		},
	}
	p.add(cmd)
	cmd.Flags().BoolVar(&rerun, "rerun", false, "run the program again even if it connects to a server, or has other effects that gcprof cannot redirect")
	return cmd
}
