package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"gcprof/internal/differ"
	"gcprof/internal/launch"
	"gcprof/internal/report"
)

type differFlags struct {
	code, runtimes []string
	format         string
	quiet          bool
	options        differ.Options
}

func newDifferCommand() *cobra.Command {
	f := &differFlags{options: differ.Options{Timeout: 30 * time.Second, Jobs: runtime.NumCPU(), Turns: 10}}
	cmd := &cobra.Command{
		Use:   "differ [flags] FILE|DIR...",
		Short: "Run programs on two runtimes and say SAME or DIFFERS",
		Long: `Run each program on two runtimes and compare stdout, stderr and exit status; for a
workload, the digest of its output too. Only a runtime's own stack frames and its
version line are masked. A .cases file holds many programs, each under a line "=== NAME".`,
		Example: `  gcprof differ -e 'console.log(0.1 + 0.2)'        Node against the embedded engine
  gcprof differ world.mjs                          does the engine give Node's digest?
  gcprof differ --runtime node --runtime ~/node26/bin/node cases/`,
		RunE: func(_ *cobra.Command, paths []string) error { return f.run(paths) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVarP(&f.code, "eval", "e", nil, "a case given as `CODE`; may be repeated")
	flags.StringArrayVar(&f.runtimes, "runtime", nil, "a side: node, engine, deno or a `PATH`; give it twice (default: node and engine)")
	timeout := durationFlag(&f.options.Timeout)
	timeout.text = f.options.Timeout.String()
	flags.Var(timeout, "timeout", "a run that takes longer is stopped, and DIFFERS")
	flags.Var(countFlag(1, strconv.Itoa(f.options.Turns), func(n int) { f.options.Turns = n }), "turns", "turns of a workload before its digest")
	flags.VarP(countFlag(1, "", func(n int) { f.options.Jobs = n }), "jobs", "j", "cases to run at once (default: one for each processor)")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "list only the cases that fail")
	flags.Var(choiceFlag(&f.format, "FORMAT", report.Table, report.JSON), "format", "table, json")
	return cmd
}

// sides completes --runtime to two names: one alone is compared with the engine, and the engine with Node.
func (f *differFlags) sides() ([]string, error) {
	switch {
	case len(f.runtimes) > 2:
		return nil, errors.New("the differ compares two runtimes; give --runtime at most twice")
	case len(f.runtimes) == 2:
		return f.runtimes, nil
	case len(f.runtimes) == 1 && f.runtimes[0] != launch.Engine:
		return []string{f.runtimes[0], launch.Engine}, nil
	}
	return []string{launch.Node, launch.Engine}, nil
}

func (f *differFlags) run(paths []string) error {
	cases, err := differ.Load(paths...)
	if err != nil {
		return err
	}
	for _, code := range f.code {
		cases = append(cases, differ.Code(fmt.Sprint("-e ", report.Fit(code, 60)), code))
	}
	if len(cases) == 0 {
		return errors.New("name a script or a folder of them, or try gcprof differ -e 'console.log(1 / 3)'")
	}
	sides, err := f.sides()
	if err != nil {
		return err
	}
	for i, name := range sides {
		if f.options.Runtimes[i], err = differ.FindRuntime(name); err != nil {
			return err
		}
	}

	if f.format == report.Table {
		f.options.Show = func(result differ.Result) {
			if result.Failed || !f.quiet {
				fmt.Print(result.Text([2]string(sides), report.StyleFor(os.Stdout).Width))
			}
		}
	}
	ctx, stop := interruptible()
	defer stop()
	result, err := differ.Run(ctx, cases, f.options)
	if err != nil {
		return err
	}
	if f.format == report.JSON {
		err = report.WriteJSON(os.Stdout, result)
	} else {
		_, err = fmt.Printf("\n%s\n", result.Summary())
	}
	if err == nil && result.Failed > 0 {
		return exitStatus(1)
	}
	return err
}
