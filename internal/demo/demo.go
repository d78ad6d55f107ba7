// Package demo measures the three lessons of the reference loop.
package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"gcprof/internal/compare"
	"gcprof/internal/launch"
	"gcprof/sim"
)

// A Lesson is a lesson of the reference loop and what was measured for it.
type Lesson struct {
	sim.Lesson
	Number int
	Edits  []Edit
	Result *compare.Result
	Floods *Floods // for the lesson about the heap
}

// An Edit is some lines of code and those that replace them.
type Edit struct{ Removed, Added []string }

// Floods compares one flood of the island with each heap.
type Floods struct {
	Writes, Time compare.Change
	SameOrder    bool
}

// Failed reports whether the lesson changed the output.
func (l *Lesson) Failed() bool {
	return l.Result.Output.Status != compare.Same || l.Floods != nil && !l.Floods.SameOrder
}

// The loop is steady after about 25 turns on V8, and from its second on the engine, which is slower.
const (
	warmup, turns             = 25, 10
	engineWarmup, engineTurns = 1, 2
)

// Run measures each lesson on a runtime, and shows it before it measures the next.
func Run(ctx context.Context, runtimeName string, o compare.Options, show func(*Lesson) error) error {
	runtime, err := launch.FindRuntime(runtimeName)
	if err != nil {
		return err
	}
	plan := [2]int{warmup, turns}
	if runtime.Name == launch.Engine {
		plan = [2]int{engineWarmup, engineTurns}
	}
	if o.Sampling.Warmup == nil {
		o.Sampling.Warmup = &plan[0]
	}
	if o.Sampling.Turns == 0 {
		o.Sampling.Turns = plan[1]
	}
	variant := func(name string) compare.Target {
		return compare.Target{Name: "sim:" + name, Spec: launch.Spec{Target: "sim:" + name, Runtime: runtimeName}}
	}
	for i, lesson := range sim.Lessons {
		l := &Lesson{Lesson: lesson, Number: i + 1}
		if l.Edits, err = edits(lesson); err != nil {
			return err
		}
		if l.Result, err = compare.Targets(ctx, variant(lesson.Before), variant(lesson.After), o); err != nil {
			return err
		}
		if i == len(sim.Lessons)-1 {
			if l.Floods, err = flood(ctx, runtime); err != nil {
				return err
			}
		}
		if err := show(l); err != nil {
			return err
		}
	}
	return nil
}

// edits returns where a lesson replaces code. Comments, and code that is only added or only removed, are left out.
func edits(lesson sim.Lesson) ([]Edit, error) {
	var code [2]string
	for i, name := range []string{lesson.BeforeFile, lesson.AfterFile} {
		source, err := fs.ReadFile(sim.FS, name)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(source)) {
			line = strings.TrimSpace(line)
			if _, rest, found := strings.Cut(line, "*/"); found {
				line = strings.TrimSpace(rest)
			}
			if line != "" && !strings.ContainsAny(line[:1], "/*") {
				code[i] += line + "\n"
			}
		}
	}
	diff, err := udiff.ToUnifiedDiff("", "", code[0], udiff.Lines(code[0], code[1]), 0)
	var found []Edit
	for _, hunk := range diff.Hunks {
		var edit Edit
		for _, line := range hunk.Lines {
			switch text := strings.TrimSpace(line.Content); line.Kind {
			case udiff.Delete:
				edit.Removed = append(edit.Removed, text)
			case udiff.Insert:
				edit.Added = append(edit.Added, text)
			}
		}
		if len(edit.Removed) > 0 && len(edit.Added) > 0 {
			found = append(found, edit)
		}
	}
	return found, err
}

// flood runs the program that counts and times both heaps, with no profiler.
func flood(ctx context.Context, runtime launch.Runtime) (*Floods, error) {
	file, cleanUp, err := launch.Spec{Target: "sim:after"}.File()
	defer cleanUp()
	if err != nil {
		return nil, err
	}
	command := runtime.Command(filepath.Join(filepath.Dir(file), sim.HeapsScript))
	printed, err := exec.CommandContext(ctx, command[0], command[1:]...).Output()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	var heaps sim.HeapsResult
	if err == nil {
		err = json.Unmarshal(printed, &heaps)
	}
	if err != nil {
		return nil, fmt.Errorf("timing the heaps: %w", err)
	}
	return &Floods{
		Writes:    compare.Values([]float64{float64(heaps.Swap.Writes)}, []float64{float64(heaps.Hole.Writes)}),
		Time:      compare.Values(heaps.Swap.FloodMS, heaps.Hole.FloodMS),
		SameOrder: heaps.SameOrder,
	}, nil
}
