package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"gcprof/internal/budget"
	"gcprof/internal/launch"
	"gcprof/internal/report"
	"gcprof/internal/store"
)

type checkCommand struct {
	record   recordFlags
	show     showFlags
	max      *budget.Size
	config   string
	update   bool
	headroom float64
}

func newCheckCommand() *cobra.Command {
	c := &checkCommand{headroom: budget.DefaultHeadroom}
	cmd := &cobra.Command{
		Use:   "check [flags] [TARGET] [-- ARGS]",
		Short: "Hold garbage to a budget, for CI",
		Long: `Check holds a target to --max, or the targets in gcprof.json to their budgets: bytes,
allocations, HeapNumbers, the largest turn, the longest pause, or a named function's bytes.

The exit status is 1 if a budget is exceeded.`,
		Example: `  gcprof check world.mjs --max 500kB
  gcprof check particles.mjs --max 0     allocation-free
  gcprof check world.mjs --update        write today's figures to gcprof.json
  gcprof check                           every budget in gcprof.json`,
		DisableFlagsInUseLine: true,
		RunE:                  c.run,
	}
	flags := cmd.Flags()
	flags.Var(&checked{"BYTES", "", func(text string) error {
		size, err := budget.ParseSize(text)
		c.max = &size
		return err
	}}, "max", "the most garbage a turn, heap plus off-heap")
	flags.StringVar(&c.config, "config", "", "the `FILE` of budgets (default: the nearest gcprof.json, here or above)")
	flags.BoolVar(&c.update, "update", false, "write today's figures, with headroom, as the limits")
	flags.Var(percentFlag(&c.headroom), "headroom", "what --update adds to each figure")
	cmd.MarkFlagsMutuallyExclusive("max", "update")
	cmd.MarkFlagsMutuallyExclusive("max", "config")
	c.record.add(cmd)
	c.show.add(cmd, report.Table, report.JSON, report.Markdown)
	return cmd
}

func (c *checkCommand) run(cmd *cobra.Command, args []string) error {
	spec := launch.Spec{Runtime: c.record.runtime, Turn: c.record.turn, Stderr: os.Stderr}
	if len(args) > 0 || c.max != nil {
		var err error
		if spec, err = c.record.spec(cmd, args, c.show.format); err != nil {
			return err
		}
	}
	spec.Stdin, spec.Stdout = nil, os.Stderr
	file, chosen, err := c.budgets(spec)
	if err != nil {
		return err
	}
	ctx, stop := c.record.context()
	defer stop()
	progress := report.NewProgress(os.Stderr)
	checker := budget.Checker{Spec: spec, Sampling: c.record.options, Depth: c.show.options().Depth}
	checker.Spec.Dir, checker.Sampling.Progress = filepath.Dir(file.Path), progress.Update

	// A budget that cannot be measured does not keep the others from being shown.
	var outcomes []*budget.Outcome
	var faults []error
	for _, i := range chosen {
		progress.Start(fmt.Sprintf("budget %d;", i+1))
		var outcome *budget.Outcome
		if c.update {
			outcome, err = checker.Update(ctx, file.Budgets[i], c.headroom)
		} else {
			outcome, err = checker.Check(ctx, file.Budgets[i])
		}
		switch progress.Clear(); {
		case ctx.Err() != nil || err != nil && c.update:
			return err
		case err != nil:
			faults = append(faults, err)
		default:
			file.Budgets[i], outcomes = outcome.Budget, append(outcomes, outcome)
		}
	}
	shown := c.show.options()
	if c.update {
		if err := store.Write(file.Path, file.Write); err != nil {
			return err
		}
		shown.Saved = file.Path
	}
	if len(outcomes) > 0 {
		faults = append(faults, report.WriteBudgets(os.Stdout, outcomes, len(faults), shown))
	}
	if err := errors.Join(faults...); err != nil || !slices.ContainsFunc(outcomes, (*budget.Outcome).Over) {
		return err
	}
	return exitStatus(1)
}

// budgets returns the file of budgets, and the indexes of those to measure.
func (c *checkCommand) budgets(spec launch.Spec) (*budget.File, []int, error) {
	if c.max != nil {
		return &budget.File{Budgets: []budget.Budget{{Target: spec.Target, Bytes: c.max}}}, []int{0}, nil
	}
	if len(spec.Command) > 0 {
		return nil, nil, errors.New("a command needs --max; gcprof.json holds only files, URLs and sim:VARIANT")
	}
	here, err := os.Getwd()
	if err != nil {
		return nil, nil, err
	}
	path := cmp.Or(c.config, budget.Find(here), budget.FileName)
	adding := c.update && spec.Target != ""
	file, err := budget.Load(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && adding:
		file = &budget.File{Path: path}
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil, fmt.Errorf("there is no %s; give a target and --max 500kB, or write the file with gcprof check --update TARGET", path)
	case err != nil:
		return nil, nil, err
	}
	chosen := file.Select(spec.Target)
	switch {
	case len(chosen) == 0 && adding:
		chosen, file.Budgets = []int{len(file.Budgets)}, append(file.Budgets, budget.Budget{Target: file.Name(spec.Target)})
	case len(chosen) == 0:
		return nil, nil, fmt.Errorf("%s has no budget for %s; add one with gcprof check --update TARGET, or pass --max", report.File(path), cmp.Or(spec.Target, "anything"))
	}
	if c.update {
		err = store.Check(path)
	}
	return file, chosen, err
}
