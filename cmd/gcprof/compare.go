package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"gcprof/internal/compare"
	"gcprof/internal/launch"
	"gcprof/internal/recorder"
	"gcprof/internal/report"
	"gcprof/internal/report/html"
	"gcprof/internal/revision"
	"gcprof/internal/store"
)

type compareCommand struct {
	record         recordFlags
	show           showFlags
	output         outputFlag
	base           string
	runs           int
	threshold      float64
	acrossRuntimes bool
}

func newCompareCommand() *cobra.Command {
	c := &compareCommand{threshold: compare.DefaultThreshold}
	cmd := &cobra.Command{
		Use:   "compare [flags] BEFORE AFTER [-- ARGS]\n  gcprof compare [flags] --base GIT-REV TARGET [-- ARGS]",
		Short: "Say whether a change helped, and whether the output is still the same",
		Long: `Compare runs two targets several times each, for the same turns, and gives a verdict
on their garbage (better, worse or unchanged) and their output (same or differs).
Either side may be a saved recording instead.

The exit status is 1 if the garbage is worse or the output differs.`,
		Example: `  gcprof compare sim:before sim:after
  gcprof compare --base main world.mjs
  gcprof compare --base HEAD~1 game.js --turn World.step --format markdown
  gcprof compare old.pb.gz new.pb.gz -o diff.pb.gz`,
		DisableFlagsInUseLine: true,
		RunE:                  c.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&c.base, "base", "", "compare the working tree with this git `REVISION`")
	flags.Var(percentFlag(&c.threshold), "threshold", "the least change in garbage that gets a verdict")
	addRunsFlag(cmd, &c.runs)
	flags.BoolVar(&c.acrossRuntimes, "across-runtimes", false, "allow recordings from different runtimes")
	c.record.add(cmd)
	c.show.add(cmd, report.Table, report.JSON, report.Markdown, report.HTML)
	c.show.turns.addSlowThreshold(cmd)
	flags.StringVarP(&c.output.path, "output", "o", "", "save after − before as this pprof `FILE`")
	return cmd
}

func addRunsFlag(cmd *cobra.Command, into *int) {
	cmd.Flags().Var(countFlag(1, "", func(n int) { *into = n }), "runs", "runs a side (default: 5, and more while the verdict is unclear)")
}

// percentFlag reads "2%" or "2" as the share 0.02.
func percentFlag(into *float64) *checked {
	return &checked{"PERCENT", fmt.Sprint(100**into, "%"), func(text string) error {
		percent, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(text, "%")), 64)
		if inRange := percent >= 0 && percent <= 1e6; err != nil || !inRange {
			return errors.New("it must be a percentage, 0 or more, such as 2%")
		}
		*into = percent / 100
		return nil
	}}
}

// comparing returns the options of a comparison that shows its progress.
func comparing(each recorder.Options, progress *report.Progress) compare.Options {
	each.Progress = progress.Update
	return compare.Options{Sampling: each, Doing: func(step string) {
		progress.Clear()
		progress.Start(step + ";")
	}}
}

func (c *compareCommand) run(cmd *cobra.Command, args []string) error {
	if c.output.path != "" {
		if err := c.output.check(); err != nil {
			return err
		}
	}
	ctx, stop := c.record.context()
	defer stop()
	progress := report.NewProgress(os.Stderr)
	o := comparing(c.record.options, progress)
	o.Runs, o.Threshold, o.AcrossRuntimes = c.runs, &c.threshold, c.acrossRuntimes
	how := c.compareTwo
	if cmd.Flags().Changed("base") {
		how = c.compareWithBase
	}
	result, err := how(ctx, cmd, args, o)
	if progress.Clear(); err != nil {
		return err
	}

	if thresholdMs := c.show.turns.getThresholdMs(); thresholdMs > 0 {
		result.MeasureSlowTurns(thresholdMs)
	}
	shown := c.show.options()
	var saveErr error
	if c.output.path != "" {
		if saveErr = store.Write(c.output.path, result.WriteDiff); saveErr == nil {
			shown.Saved = c.output.path
		}
	}
	if err := cmp.Or(report.WriteComparison(os.Stdout, result, shown), saveErr); err != nil {
		return err
	}
	if result.Failed() {
		return exitStatus(1)
	}
	if result.Verdict == compare.NoVerdict {
		return fmt.Errorf("no verdict on garbage: %s", result.Reason)
	}
	return nil
}

func (c *compareCommand) compareTwo(ctx context.Context, cmd *cobra.Command, args []string, o compare.Options) (*compare.Result, error) {
	names, programArgs := splitAtDash(cmd, args)
	if len(names) != 2 {
		return nil, errors.New("name two targets or recordings, as in gcprof compare sim:before sim:after, or one with --base GIT-REV")
	}
	var sides [2]compare.Target
	for i, name := range names {
		sides[i] = compare.Target{Name: name, Spec: launch.Spec{Target: name, Args: programArgs, Runtime: c.record.runtime, Turn: c.record.turn, Stderr: os.Stderr}}
		var err error
		if sides[i].Saved, err = compare.ReadSaved(name); err != nil {
			return nil, err
		}
		if sides[i].Saved != nil && filepath.Clean(name) == filepath.Clean(c.output.path) {
			return nil, fmt.Errorf("-o %s would replace a recording that is being compared; name another file", name)
		}
	}
	return compare.Targets(ctx, sides[0], sides[1], o)
}

func (c *compareCommand) compareWithBase(ctx context.Context, cmd *cobra.Command, args []string, o compare.Options) (*compare.Result, error) {
	if names, _ := splitAtDash(cmd, args); len(args) == 0 || len(names) > 1 {
		return nil, errors.New("--base takes one target, as in gcprof compare --base main world.mjs")
	}
	now, err := c.record.spec(cmd, args, c.show.format)
	if err != nil {
		return nil, err
	}
	checkout, then, err := revision.OpenFor(ctx, now, c.base)
	if err != nil {
		return nil, err
	}
	defer checkout.Close()
	result, err := compare.Targets(ctx, compare.Target{Name: now.Name() + " at " + c.base, Spec: then}, compare.Target{Name: now.Name(), Spec: now}, o)
	if err != nil {
		return nil, err
	}
	if err := checkout.CheckIsolation(result.Before.Runs); err != nil {
		return nil, err
	}
	if c.show.format == report.HTML {
		result.Before.Sources = checkout.ReadSources(result.Before.Runs, html.ReadSource)
	}
	checkout.Rename(result.Before.Runs)
	return result, nil
}
