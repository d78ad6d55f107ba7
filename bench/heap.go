package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"gcprof/engine"
)

func newHeapCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "heap",
		Short: "Measure the engine's pauses by heap size and threads, beside Node's, and its start-up, and print Markdown tables",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			directory, err := os.MkdirTemp("", "gcprof-bench-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(directory)
			gcprof, err := buildGcprof(directory)
			if err != nil {
				return err
			}
			if err := printPauses(gcprof); err != nil {
				return err
			}
			return printStartUp(command.Context(), gcprof, directory)
		},
	}
}

// pauses is what heap/pauses.cjs prints. Times are in milliseconds.
type pauses struct{ Megabytes, Forced, Longest, Total float64 }

// measurePauses runs heap/pauses.cjs under a command line, with GOMAXPROCS set to threadCount.
func measurePauses(runtimeCommand []string, unitCount, threadCount int) (p pauses, err error) {
	command := exec.Command(runtimeCommand[0], append(runtimeCommand[1:], "--expose-gc", "heap/pauses.cjs", strconv.Itoa(unitCount))...)
	command.Env, command.Stderr = append(os.Environ(), "GOMAXPROCS="+strconv.Itoa(threadCount)), os.Stderr
	output, err := command.Output()
	if err != nil {
		return p, err
	}
	return p, json.Unmarshal(output, &p)
}

func printPauses(gcprof string) error {
	threadCount := min(runtime.NumCPU(), 4)
	fmt.Println("| Units | Runtime | Live heap | Longest pause | All pauses | Forced `gc()` |\n|--:|---|--:|--:|--:|--:|")
	for _, unitCount := range []int{12_000, 120_000, 1_200_000} {
		for _, row := range []struct {
			name        string
			command     []string
			threadCount int
		}{
			{"engine, 1 thread", []string{gcprof, "exec"}, 1},
			{fmt.Sprintf("engine, %d threads", threadCount), []string{gcprof, "exec"}, threadCount},
			{"Node", []string{"node"}, threadCount},
		} {
			p, err := measurePauses(row.command, unitCount, row.threadCount)
			if err != nil {
				return err
			}
			fmt.Printf("| %d | %s | %.0f MB | %.1f ms | %.0f ms | %.1f ms |\n", unitCount, row.name, p.Megabytes, p.Longest, p.Total, p.Forced)
		}
	}
	return nil
}

func printStartUp(ctx context.Context, gcprof, directory string) error {
	script := filepath.Join(directory, "empty.js")
	if err := os.WriteFile(script, nil, 0o644); err != nil {
		return err
	}
	fmt.Println("\n| Start-up | Median |\n|---|--:|")
	for _, way := range []struct {
		name string
		run  func() error
	}{
		{"`engine.New` and `Eval`", func() error { return engine.New(engine.Options{}).Eval(ctx, "one.js", "1", nil) }},
		{"`gcprof exec` of an empty file, as a whole process", func() error { return exec.Command(gcprof, "exec", script).Run() }},
	} {
		times := make([]time.Duration, 51)
		for i := range times {
			start := time.Now()
			if err := way.run(); err != nil {
				return err
			}
			times[i] = time.Since(start)
		}
		slices.Sort(times)
		fmt.Printf("| %s | %.1f ms |\n", way.name, times[len(times)/2].Seconds()*1000)
	}
	return nil
}
