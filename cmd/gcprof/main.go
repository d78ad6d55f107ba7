// Command gcprof is a garbage-collection and allocation profiler for JavaScript
// simulations. This package holds only flags, wiring and exit statuses.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"gcprof/internal/launch/node"
	"gcprof/internal/process"
	"gcprof/internal/report"
)

// version is set by the release build.
var version string

// An exitStatus ends gcprof with no further message, as for a verdict that failed.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// passedOn is the error of a command that ends with the status of a program that failed.
type passedOn struct{ error }

func main() {
	if node.IsWatchdog() {
		node.RunWatchdog(os.Stdin)
		return
	}
	root := &cobra.Command{
		Use:   "gcprof",
		Short: "Find the garbage that a JavaScript loop makes each turn",
		Long: `gcprof tells you how much garbage a turn of your JavaScript loop makes, which line
makes it and why, and whether a refactor helped without changing the output.`,
		Example: `  gcprof run sim:before                 profile the built-in reference loop
  gcprof run game.js --turn World.step  profile your own, with no edit to it
  gcprof explain world.mjs              the lines, the causes and the fixes
  gcprof compare --base main world.mjs  did the refactor help?`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	cobra.EnableCommandSorting = false
	root.AddCommand(
		newRunCommand(),
		newAttachCommand(),
		newReportCommand(),
		newExplainCommand(),
		newCompareCommand(),
		newCheckCommand(),
		newTuneCommand(),
		newExecCommand(),
		newDemoCommand(),
		newDifferCommand(),
	)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	os.Exit(statusOf(root.Execute()))
}

// statusOf prints an error as one line, and returns the exit status for it.
func statusOf(err error) int {
	var silent exitStatus
	switch {
	case err == nil:
		return 0
	case errors.As(err, &silent):
		return int(silent)
	}
	fmt.Fprintln(os.Stderr, "gcprof:", report.Text(strings.Join(strings.Fields(err.Error()), " ")))
	var interrupted process.Interrupted
	var passed passedOn
	var failed *process.ExitError
	switch {
	case errors.As(err, &passed) && errors.As(passed.error, &failed):
		return failed.Status
	case errors.As(err, &interrupted):
		return interrupted.Status()
	}
	return 2
}

func (p passedOn) Unwrap() error { return p.error }

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
