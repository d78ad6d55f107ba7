package main

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/spf13/cobra"
)

const (
	ours     = "gcprof"
	baseline = "node"
)

// A program is a workload, and enough turns to keep the baseline busy for a second or two.
type program struct {
	name, path string
	turns      int
}

var simulations = []program{
	{"sim, before", "../sim/before.mjs", 3},
	{"sim, after", "../sim/after.mjs", 3},
	{"matter-js", "../examples/libraries/matter-js.mjs", 300},
	{"planck", "../examples/libraries/planck.mjs", 100},
	{"cannon-es", "../examples/libraries/cannon-es.mjs", 90},
	{"d3-force", "../examples/libraries/d3-force.mjs", 60},
	{"gl-matrix", "../examples/libraries/gl-matrix.mjs", 300},
	{"three", "../examples/libraries/three.mjs", 150},
}

var generalPrograms = []program{
	{"object maths", "./programs/object-maths.mjs", 60},
	{"closures", "./programs/closures.mjs", 20000},
	{"maps and strings", "./programs/maps-and-strings.mjs", 600},
	{"sorting", "./programs/sorting.mjs", 200},
	{"live heap", "./programs/live-heap.mjs", 50},
	{"generators", "./programs/generators.mjs", 3500},
	{"text", "./programs/text.mjs", 1200},
	{"promises", "./programs/promises.mjs", 3000},
	{"big integers", "./programs/big-integers.mjs", 4000},
	{"lists", "./programs/lists.mjs", 2500},
	{"emulator", "./programs/emulator.mjs", 130},
	{"regular expressions", "./programs/regular-expressions.mjs", 200},
	{"compiling", "./programs/compiling.mjs", 300},
	{"string slices", "./programs/string-slices.mjs", 1500},
}

// bundle returns one classic script that every engine can run. It leaves a sum of the output in a global, and prints it if it can.
func (p program) bundle() ([]byte, error) {
	entry := fmt.Sprintf(`import * as workload from %q; import { drive } from "./programs/driver.mjs";
		drive(workload, %d).then((sum) => { globalThis.sum = sum; globalThis.console?.log(sum); });`, p.path, p.turns)
	result := api.Build(api.BuildOptions{
		Stdin:  &api.StdinOptions{Contents: entry, ResolveDir: "."},
		Bundle: true, Format: api.FormatIIFE,
		// d3-force starts a timer that the workload stops at once, and a bare engine has none.
		Define: map[string]string{"setTimeout": "Object", "setInterval": "Object", "clearTimeout": "Object", "clearInterval": "Object"},
		Banner: map[string]string{"js": `"use strict";`},
	})
	if len(result.Errors) > 0 {
		return nil, fmt.Errorf("%s: %s; run bench in its own directory, after npm ci in the one above", p.name, result.Errors[0].Text)
	}
	return result.OutputFiles[0].Contents, nil
}

// A contender is an engine, and the command that runs a script on it.
type contender struct {
	name    string
	command []string
}

// contenders returns the named engines that this machine has.
func contenders(names []string) ([]contender, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	external := map[string][]string{"qjs": {"qjs"}, "node": {"node", "--jitless"}}
	var found []contender
	for _, name := range names {
		command := external[name]
		if embedded[name] != nil {
			command = []string{self, "script", name}
		} else if command == nil {
			return nil, fmt.Errorf("no engine is called %s", name)
		} else if _, err := exec.LookPath(command[0]); err != nil && name == baseline {
			return nil, err
		} else if err != nil {
			fmt.Fprintf(os.Stderr, "bench: leaving out %s, which is not on PATH\n", name)
			continue
		}
		found = append(found, contender{name, command})
	}
	return found, nil
}

// run returns the CPU time of all the process's threads, and what it printed.
func (c contender) run(script string) (time.Duration, string, error) {
	command := exec.Command(c.command[0], append(c.command[1:], script)...)
	var stderr bytes.Buffer
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		return 0, "", fmt.Errorf("%s: %w: %s", c.name, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return command.ProcessState.UserTime() + command.ProcessState.SystemTime(), strings.TrimSpace(string(output)), nil
}

type engineOptions struct {
	engines []string
	match   string
	runs    int
	keep    string
}

func newEngineCommand() *cobra.Command {
	var options engineOptions
	command := &cobra.Command{
		Use:   "engine",
		Short: "Measure the CPU time of JavaScript engines on the same programs, and print a Markdown table",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return options.compare() },
	}
	flags := command.Flags()
	flags.StringSliceVar(&options.engines, "peers", []string{"counting"}, "engines to run beside "+ours+" and "+baseline+": counting, modernc, goja or qjs")
	flags.StringVar(&options.match, "match", "", "run only the programs whose names match this `regexp`")
	flags.IntVar(&options.runs, "runs", 2, "how often to run each; the shortest time counts")
	flags.StringVar(&options.keep, "keep", "", "leave the bundled programs in this `directory`")
	return command
}

func (o engineOptions) compare() error {
	pattern, err := regexp.Compile(o.match)
	if err != nil {
		return err
	}
	engines, err := contenders(append([]string{ours, baseline}, o.engines...))
	if err != nil {
		return err
	}
	directory := o.keep
	if directory == "" {
		if directory, err = os.MkdirTemp("", "gcprof-bench-"); err != nil {
			return err
		}
		defer os.RemoveAll(directory)
	}
	printRow("Program", engines, func(i int) string { return engines[i].name }, "Speed-up")
	printRow("---", engines, func(int) string { return "---:" }, "---:")
	for _, group := range []struct {
		name     string
		programs []program
	}{{"simulations", simulations}, {"general programs", generalPrograms}} {
		selected := slices.DeleteFunc(slices.Clone(group.programs), func(p program) bool { return !pattern.MatchString(p.name) })
		if err := o.printGroup(group.name, selected, engines, directory); err != nil {
			return err
		}
	}
	printRow("Start-up", engines, func(i int) string { return startUp(engines[i].name) }, "")
	fmt.Printf("\nSpeed-up is %s over %s. ≠ marks an output that differs from %s's.\n", ours, baseline, ours)
	return nil
}

// printGroup prints a row for each program, and one with their geometric mean.
func (o engineOptions) printGroup(name string, programs []program, engines []contender, directory string) error {
	logSums := make([]float64, len(engines))
	for _, p := range programs {
		times, sums, err := o.measure(p, engines, directory)
		if err != nil {
			return err
		}
		for i := range engines {
			logSums[i] += math.Log(times[i].Seconds())
		}
		printRow(p.name, engines, func(i int) string {
			if sums[i] != sums[0] {
				return fmt.Sprintf("%.2f s ≠", times[i].Seconds())
			}
			return fmt.Sprintf("%.2f s", times[i].Seconds())
		}, fmt.Sprintf("%.2f×", times[1].Seconds()/times[0].Seconds()))
	}
	if len(programs) > 0 {
		mean := func(i int) float64 { return math.Exp(logSums[i] / float64(len(programs))) }
		printRow("**Geometric mean of the "+name+"**", engines, func(i int) string { return fmt.Sprintf("%.2f s", mean(i)) }, fmt.Sprintf("**%.2f×**", mean(1)/mean(0)))
	}
	return nil
}

// measure runs the engines at the same time. Pinned to one core, they meet the same changes in the machine's speed.
func (o engineOptions) measure(p program, engines []contender, directory string) (times []time.Duration, sums []string, err error) {
	source, err := p.bundle()
	if err != nil {
		return nil, nil, err
	}
	script := filepath.Join(directory, strings.TrimSuffix(filepath.Base(p.path), ".mjs")+".js")
	if err := os.WriteFile(script, source, 0o644); err != nil {
		return nil, nil, err
	}
	times, sums = slices.Repeat([]time.Duration{math.MaxInt64}, len(engines)), make([]string, len(engines))
	for range max(o.runs, 1) {
		var group sync.WaitGroup
		errs := make([]error, len(engines))
		for i, engine := range engines {
			group.Go(func() {
				spent, sum, err := engine.run(script)
				if err == nil && (sum == "" || sum == "undefined") {
					err = fmt.Errorf("%s: no checksum", engine.name)
				}
				times[i], sums[i], errs[i] = min(times[i], spent), sum, err
			})
		}
		group.Wait()
		if err := errors.Join(errs...); err != nil {
			return nil, nil, fmt.Errorf("%s on %w", p.name, err)
		}
	}
	return times, sums, nil
}

// startUp returns the median time that an embedded engine takes to start and evaluate a constant.
func startUp(name string) string {
	run := embedded[name]
	if run == nil {
		return ""
	}
	times := make([]time.Duration, 21)
	for i := range times {
		start := time.Now()
		if _, err := run("1"); err != nil {
			return err.Error()
		}
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	return fmt.Sprintf("%.2f ms", times[len(times)/2].Seconds()*1000)
}

func printRow(title string, engines []contender, cell func(int) string, last string) {
	cells := []string{title}
	for i := range engines {
		cells = append(cells, cell(i))
	}
	fmt.Println("|", strings.Join(append(cells, last), " | "), "|")
}
