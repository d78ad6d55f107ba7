package main

import (
	"os"

	"github.com/spf13/cobra"

	"gcprof/internal/demo"
	"gcprof/internal/report"
)

func newDemoCommand() *cobra.Command {
	var record recordFlags
	var runs int
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Measure three lessons on the built-in reference loop",
		Long: `Demo walks through three refactors of a 128×128 world. For each it shows the lines
that change, what they do to garbage or time on this machine, and that the output
stays identical, bit for bit.`,
		Example: `  gcprof demo
  gcprof demo --runtime engine`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			ctx, stop := record.context()
			defer stop()
			progress := report.NewProgress(os.Stderr)
			defer progress.Clear()
			failed := false
			o := comparing(record.options, progress)
			o.Runs = runs
			err := demo.Run(ctx, record.runtime, o, func(lesson *demo.Lesson) error {
				progress.Clear()
				failed = failed || lesson.Failed()
				return report.WriteLesson(os.Stdout, lesson, report.StyleFor(os.Stdout))
			})
			if err == nil && failed {
				return exitStatus(1)
			}
			return err
		},
	}
	all := &cobra.Command{}
	record.add(all)
	for _, name := range []string{"runtime", "turns", "warmup", "timeout"} {
		cmd.Flags().AddFlag(all.Flag(name))
	}
	addRunsFlag(cmd, &runs)
	return cmd
}
