package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"gcprof/grouping"
	"gcprof/internal/launch"
	"gcprof/internal/process"
	"gcprof/internal/recorder"
	"gcprof/internal/report"
	"gcprof/sim"
)

// A checked flag refuses a bad value as it is parsed.
type checked struct {
	kind, text string
	set        func(string) error
}

func (c *checked) String() string { return c.text }
func (c *checked) Type() string   { return c.kind }
func (c *checked) Set(text string) error {
	c.text = text
	return c.set(strings.TrimSpace(text))
}

// countFlag is a whole number of at least so much.
func countFlag(least int, initial string, set func(int)) *checked {
	return &checked{"N", initial, func(text string) error {
		n, err := strconv.Atoi(text)
		if err != nil || n < least {
			return fmt.Errorf("it must be a whole number, %d or more", least)
		}
		set(n)
		return nil
	}}
}

func durationFlag(into *time.Duration) *checked {
	return &checked{"TIME", "", func(text string) (err error) {
		if *into, err = time.ParseDuration(strings.ReplaceAll(text, " ", "")); err != nil || *into <= 0 {
			return errors.New("it must be a time above zero with its unit, such as 10s or 2m")
		}
		return nil
	}}
}

func choiceFlag(into *string, kind string, choices ...string) *checked {
	*into = choices[0]
	return &checked{kind, choices[0], func(text string) error {
		if *into = strings.ToLower(text); !slices.Contains(choices, *into) {
			return errors.New("it must be " + strings.Join(choices, ", "))
		}
		return nil
	}}
}

// recordFlags say what to run and how to measure it.
type recordFlags struct {
	runtime, turn string
	headed        bool
	timeout       time.Duration
	options       recorder.Options
}

// add declares them all; addTurns and addSampling declare those that apply to a process that is already running.
func (f *recordFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.runtime, "runtime", "", "node, engine, deno, chromium or the `PATH` of one (default: node if on PATH, else engine)")
	f.addTurns(cmd)
	f.addSampling(cmd)
	flags.BoolVar(&f.options.EveryTurn, "every-turn", false, "measure even the quickest turns one by one")
	flags.BoolVar(&f.headed, "headed", false, "show a page in a window, and record until it is closed")
	flags.Var(durationFlag(&f.timeout), "timeout", "give up after this long, keeping what was recorded")
	_ = cmd.RegisterFlagCompletionFunc("runtime", cobra.FixedCompletions([]string{launch.Node, launch.Engine, launch.Deno, launch.Chromium}, cobra.ShellCompDirectiveDefault))
	cmd.ValidArgsFunction = completeTarget
}

func (f *recordFlags) addTurns(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.turn, "turn", "", "in a program that has its own loop, each call of this `FUNCTION` is a turn")
	flags.Var(countFlag(1, "", func(n int) { f.options.Turns = n }), "turns", "turns to measure (default: chosen from the run)")
	flags.Var(countFlag(0, "", func(n int) { f.options.Warmup = &n }), "warmup", "turns to run first (default: until garbage is steady)")
}

func (f *recordFlags) addSampling(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(durationFlag(&f.options.Duration), "duration", "stop after measuring for this long")
	flags.BoolVar(&f.options.Exact, "exact", false, "count every allocation")
	flags.Var(&checked{"BYTES", "", func(text string) error {
		bytes, err := humanize.ParseBytes(text)
		if err != nil || bytes < 1 || bytes > 1e9 {
			return errors.New("it must be a size from 1 byte to 1GB, such as 32kB")
		}
		f.options.Interval = int64(bytes)
		return nil
	}}, "interval", "mean bytes between samples (default: chosen from the rate of allocation)")
	cmd.MarkFlagsMutuallyExclusive("exact", "interval")
}

func completeTarget(_ *cobra.Command, _ []string, typed string) (targets []string, _ cobra.ShellCompDirective) {
	if !strings.HasPrefix(typed, "sim:") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	for _, variant := range sim.Variants {
		targets = append(targets, "sim:"+variant)
	}
	return targets, cobra.ShellCompDirectiveNoFileComp
}

// splitAtDash parts the arguments at "--".
func splitAtDash(cmd *cobra.Command, args []string) (before, after []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}

// spec reads "TARGET [-- ARGS]" or "-- COMMAND...". The program's output goes to
// stderr unless gcprof's own is a table.
func (f *recordFlags) spec(cmd *cobra.Command, args []string, format string) (launch.Spec, error) {
	spec := launch.Spec{Runtime: f.runtime, Turn: f.turn, Headed: f.headed, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	if format != report.Table {
		spec.Stdout = os.Stderr
	}
	switch before, after := splitAtDash(cmd, args); {
	case len(before) == 1:
		spec.Target, spec.Args = before[0], after
	case len(before) > 1:
		return spec, fmt.Errorf("one target at a time; put the program's own arguments after --, as in %s %s -- %s", cmd.CommandPath(), before[0], before[1])
	case len(after) > 0:
		spec.Command = after
	default:
		return spec, fmt.Errorf("name a file to profile, or try %s sim:before", cmd.CommandPath())
	}
	return spec, nil
}

// context ends when gcprof is told to stop, or --timeout passes.
func (f *recordFlags) context() (context.Context, func()) {
	ctx, stop := interruptible()
	if f.timeout == 0 {
		return ctx, stop
	}
	ctx, cancel := context.WithTimeoutCause(ctx, f.timeout, fmt.Errorf("timed out after %v", f.timeout))
	return ctx, func() { cancel(); stop() }
}

// interruptible returns a context that a signal ends, in place of ending gcprof,
// so that recordings are saved and processes stopped.
func interruptible() (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		select {
		case received := <-signals:
			cancel(process.Interrupted{Signal: received})
		case <-ctx.Done():
		}
	}()
	return ctx, func() { signal.Stop(signals); cancel(nil) }
}

// showFlags say how to show a result.
type showFlags struct {
	format     string
	depth, top int
	filter     grouping.Filter
	turns      turnFlags
}

// add declares them, with the formats that the command has; none means all.
func (f *showFlags) add(cmd *cobra.Command, formats ...string) {
	if len(formats) == 0 {
		formats = []string{report.Table, report.JSON, report.Markdown, report.HTML, report.Folded, report.Trace}
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Var(choiceFlag(&f.format, "FORMAT", formats...), "format", strings.Join(formats, ", "))
	flags.Var(countFlag(1, strconv.Itoa(grouping.DefaultDepth), func(n int) { f.depth = n }), "depth", "frames in a site")
	flags.Var(countFlag(1, strconv.Itoa(defaultTop), func(n int) { f.top = n }), "top", "sites in a table")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
}

const defaultTop = 8

func (f *showFlags) options() report.Options {
	return report.Options{Format: f.format, Depth: cmp.Or(f.depth, grouping.DefaultDepth), Top: cmp.Or(f.top, defaultTop), Style: report.StyleFor(os.Stdout), Filter: f.filter}
}
