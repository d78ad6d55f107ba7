package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// A loop is a workload, and the number of turns that a default run measures, about.
type loop struct {
	name, path  string
	size, turns int
}

// Memory is measured on one loop that allocates fast, and one real library.
var (
	smallParticles = loop{"particles, small", "profiler/particles.mjs", 1500, 2500}
	d3Force        = loop{"d3-force", "../examples/libraries/d3-force.mjs", 0, 800}
	oneTurn        = loop{path: "profiler/particles.mjs", size: 1, turns: 1}
)

var loops = []loop{
	{"particles, tiny", "profiler/particles.mjs", 400, 8000},
	smallParticles,
	{"particles, huge", "profiler/particles.mjs", 120_000, 30},
	{"sim, before", "../sim/before.mjs", 0, 50},
	{"matter-js", "../examples/libraries/matter-js.mjs", 0, 3000},
	d3Force,
}

type profilerOptions struct {
	node, match string
	runs        int
	gcprof      string
	tools       []string

	measuresFootprint bool
}

func newProfilerCommand() *cobra.Command {
	var o profilerOptions
	command := &cobra.Command{
		Use:   "profiler",
		Short: "Measure what gcprof and its peers add to a run's time and memory, and print Markdown tables",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return o.compare() },
	}
	command.Flags().StringVar(&o.node, "node", "node", "the Node to measure on; the peers need 26")
	command.Flags().StringVar(&o.match, "match", "", "run only the loops whose names match this `regexp`")
	command.Flags().StringSliceVar(&o.tools, "tools", []string{"again", "workload", "whole", "turn", "v8", "datadog"}, "the columns")
	command.Flags().BoolVar(&o.measuresFootprint, "footprint", true, "measure memory and start-up too")
	command.Flags().IntVar(&o.runs, "runs", 3, "how many pairs to run of each; the median counts")
	return command
}

func (o profilerOptions) compare() error {
	pattern, err := regexp.Compile(o.match)
	if err != nil {
		return err
	}
	directory, err := os.MkdirTemp("", "gcprof-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(directory)
	if o.gcprof, err = buildGcprof(directory); err != nil {
		return err
	}
	o.tools = slices.DeleteFunc(o.tools, func(tool string) bool {
		_, err := o.runTogether(oneTurn, tool)
		if err != nil {
			fmt.Fprintf(os.Stderr, "bench: leaving out %s: %.200v\n", toolNames[tool], err)
		}
		return err != nil
	})

	o.printHeading("Loop | Plain turn", "Worst site")
	for _, l := range loops {
		if pattern.MatchString(l.name) {
			if err := o.printOverhead(l); err != nil {
				return err
			}
		}
	}
	if !o.measuresFootprint {
		return nil
	}
	return o.printFootprint()
}

// printOverhead runs each tool beside a plain run, on one CPU, so that the machine's changes of speed affect both alike.
func (o profilerOptions) printOverhead(l loop) error {
	ratios := map[string][]float64{}
	var plainMs []float64
	var workload result
	for range o.runs {
		for _, tool := range o.tools {
			pair, err := o.runTogether(l, "plain", tool)
			if err != nil {
				return fmt.Errorf("%s under %s: %w", l.name, tool, err)
			}
			ratios[tool], plainMs = append(ratios[tool], pair[1].turnMs/pair[0].turnMs), append(plainMs, pair[0].turnMs)
			if tool == "workload" {
				workload = pair[1]
			}
		}
	}
	added := o.formatCells(func(tool string) string { return fmt.Sprintf("%+.1f%%", 100*(findMedian(ratios[tool])-1)) })
	fmt.Printf("| %s | %.3g ms | %s | %s |\n", l.name, findMedian(plainMs), added, worstSite(l, workload))
	return nil
}

func findMedian(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

var toolNames = map[string]string{
	"again": "Plain, again", "workload": "gcprof, workload", "whole": "gcprof, program", "turn": "gcprof, `--turn`", "v8": "`v8.startHeapProfile`", "datadog": "@datadog/pprof",
}

// printHeading begins a table with a column for each profiler.
func (o profilerOptions) printHeading(before, after string) {
	fmt.Printf("\n| %s | %s | %s |\n|---|%s\n", before, o.formatCells(func(tool string) string { return toolNames[tool] }), after, strings.Repeat("--:|", len(o.tools)+2))
}

func (o profilerOptions) formatCells(formatCell func(tool string) string) string {
	var cells []string
	for _, tool := range o.tools {
		cells = append(cells, formatCell(tool))
	}
	return strings.Join(cells, " | ")
}

// printFootprint measures memory at two lengths of run, and the time to start and end.
func (o profilerOptions) printFootprint() error {
	o.printHeading("Peak memory | Plain Node", "gcprof's own process")
	for _, l := range []loop{smallParticles, d3Force} {
		l.turns /= 2
		for range 2 {
			results, err := o.runEach(l, 1)
			if err != nil {
				return err
			}
			plain := results["plain"].nodeMB
			added := o.formatCells(func(tool string) string { return fmt.Sprintf("%+.0f MB", results[tool].nodeMB-plain) })
			fmt.Printf("| %s, %d turns | %.0f MB | %s | %.0f MB |\n", l.name, l.turns, plain, added, max(results["workload"].ownMB, results["whole"].ownMB, results["turn"].ownMB))
			l.turns *= 10
		}
	}
	results, err := o.runEach(oneTurn, 4*o.runs)
	if err == nil {
		plain := results["plain"].wall
		added := o.formatCells(func(tool string) string { return fmt.Sprintf("%+d ms", (results[tool].wall - plain).Milliseconds()) })
		fmt.Printf("| Time to start and end | %d ms | %s | |\n", plain.Milliseconds(), added)
	}
	return err
}

// runEach runs the tools one after another, and keeps each one's quickest run.
func (o profilerOptions) runEach(l loop, runCount int) (map[string]result, error) {
	quickest := map[string]result{}
	for range runCount {
		for _, tool := range append([]string{"plain"}, o.tools...) {
			results, err := o.runTogether(l, tool)
			if err != nil {
				return nil, fmt.Errorf("%s under %s: %w", l.name, tool, err)
			}
			if earlier, found := quickest[tool]; !found || results[0].wall < earlier.wall {
				quickest[tool] = results[0]
			}
		}
	}
	return quickest, nil
}

// worstSite is the largest error among the particles' three functions, whose true bytes are known.
func worstSite(l loop, r result) string {
	var report struct {
		Sites []struct {
			Frames       []struct{ Function string }
			BytesPerTurn float64 `json:"bytes_per_turn"`
		}
	}
	if l.size == 0 || json.Unmarshal(r.report, &report) != nil {
		return ""
	}
	var errors []float64
	for function, tenths := range map[string]float64{"six": 6, "three": 3, "one": 1} {
		var bytes float64
		for _, site := range report.Sites {
			if site.Frames[0].Function == function {
				bytes += site.BytesPerTurn
			}
		}
		errors = append(errors, math.Abs(bytes/(tenths*float64(l.size)*40)-1))
	}
	return fmt.Sprintf("%.1f%% off", 100*slices.Max(errors))
}
