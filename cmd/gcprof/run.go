package main

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"gcprof/internal/launch"
	"gcprof/internal/model"
	"gcprof/internal/recorder"
	"gcprof/internal/report"
)

func newRunCommand() *cobra.Command {
	var p profiling
	cmd := &cobra.Command{
		Use:   "run [flags] TARGET [-- ARGS]\n  gcprof run [flags] -- COMMAND...",
		Short: "Profile a workload, a program, a page or a command",
		Long: `Run shows how much garbage each turn makes, what it costs and which functions make
it, and saves the recording as a pprof file.

TARGET is a .js, .mjs, .cjs or .ts file, an .html file or URL, or sim:VARIANT.
A file that exports turn(state, index) is a workload, whose turns gcprof calls; it may
also export setup() and output(state). Any other file runs unchanged as a program.`,
		Example: `  gcprof run sim:before
  gcprof run world.mjs --exact --turns 20
  gcprof run game.js --turn World.step --turns 600 -- --level 3
  gcprof run --duration 10s -- npm start
  gcprof run world.mjs --format html > report.html`,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			return p.run(cmd, args, func(ctx context.Context, spec launch.Spec, o recorder.Options, _ func(string)) (*model.Recording, error) {
				recording, err := launch.Record(ctx, spec, o)
				if err != nil {
					err = passedOn{err}
				}
				return recording, err
			})
		},
	}
	p.add(cmd)
	p.show.addFilter(cmd)
	return cmd
}

// profiling is the flags of a command that records one target, then saves and shows the recording.
type profiling struct {
	record recordFlags
	show   showFlags
	output outputFlag
}

// A recordFunc records a target, and may say what it is busy with.
type recordFunc func(ctx context.Context, spec launch.Spec, o recorder.Options, say func(string)) (*model.Recording, error)

func (p *profiling) add(cmd *cobra.Command) {
	p.record.add(cmd)
	p.show.add(cmd)
	p.show.turns.addSlowThreshold(cmd)
	p.output.add(cmd)
}

func (p *profiling) run(cmd *cobra.Command, args []string, record recordFunc) error {
	spec, err := p.record.spec(cmd, args, p.show.format)
	if err != nil {
		return err
	}
	if err := p.output.check(); err != nil {
		return err
	}
	ctx, stop := p.record.context()
	defer stop()
	progress := report.NewProgress(os.Stderr)
	progress.Start("")
	p.record.options.Progress = progress.Update
	recording, err := record(ctx, spec, p.record.options, progress.Say)
	progress.Clear()
	if recording != nil {
		err = cmp.Or(saveAndShow(recording, &p.output, &p.show), err)
	}
	return err
}
