package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"gcprof/internal/launch"
	"gcprof/internal/model"
	"gcprof/internal/saved"
)

// Recordings compares runs that were recorded earlier.
func Recordings(before, after Side, o Options) (*Result, error) {
	if err := checkAlike(before, after, o.AcrossRuntimes); err != nil {
		return nil, err
	}
	r := judge(before, after, o.threshold())
	r.Output = finalOutput(before.Runs, after.Runs)
	r.noteRuns()
	b, a := before.Runs[0], after.Runs[0]
	if !sameTurns(b, a) {
		r.warn("the recordings measure different turns (%s, and %s); give both the same --warmup and --turns", turnsOf(b), turnsOf(a))
	}
	if r.Verdict != Unchanged && r.Reason == "" && r.PerTurn() {
		r.doubtShortRuns()
	}
	r.checkCoverage(nil)
	return r, nil
}

// compareWithSaved runs a side that has no recording for the turns, and by default on the runtime, that the other's has.
func (s *session) compareWithSaved(ctx context.Context) (*Result, error) {
	like := cmp.Or(s.targets[0].Saved, s.targets[1].Saved)
	if like.Turns > 0 {
		s.plan.Warmup, s.plan.Turns = cmp.Or(s.plan.Warmup, &like.Warmup), cmp.Or(s.plan.Turns, like.Turns)
	}
	for side, t := range s.targets {
		r := &run{recording: t.Saved}
		if t.Saved == nil {
			s.progress("%s", sideNames[side])
			if name := like.Runtime.Name; t.Spec.Runtime == "" && (name == launch.Engine || name == launch.Deno) {
				s.targets[side].Spec.Runtime = name
			}
			var err error
			if r, err = s.record(ctx, side, s.plan); err != nil {
				return nil, err
			}
		}
		s.runs[side] = []*run{r}
	}
	return Recordings(s.side(0), s.side(1), s.Options)
}

func turnsOf(run *recording) string {
	return fmt.Sprintf("%d to %d", run.Warmup, run.Warmup+run.Turns-1)
}

// checkAlike refuses sides whose figures do not mean the same.
func checkAlike(before, after Side, acrossRuntimes bool) error {
	first := before.Runs[0]
	for _, run := range slices.Concat(before.Runs, after.Runs) {
		switch {
		case (run.Turns == 0) != (first.Turns == 0):
			return errors.New("one side runs in turns and the other is a whole program; give both a turn function, or --turn")
		case !acrossRuntimes && runtimeOf(run) != runtimeOf(first):
			return fmt.Errorf("the recordings are from different runtimes (%s and %s); record both on one, or pass --across-runtimes",
				runtimeOf(first), runtimeOf(run))
		}
	}
	return nil
}

func runtimeOf(run *recording) string { return run.Runtime.Name + " " + run.Runtime.Version }

// noteRuns adds the warnings that the runs themselves call for.
func (r *Result) noteRuns() {
	b, a := r.Before.Runs[0], r.After.Runs[0]
	if runtimeOf(b) != runtimeOf(a) {
		r.warn("the runtimes differ (%s and %s), which changes garbage by itself", runtimeOf(b), runtimeOf(a))
	}
	if runs := min(len(r.Before.Runs), len(r.After.Runs)); runs < MinRuns && !isExact(b) {
		r.warn("it takes %d runs a side to tell a change from the optimiser's luck, and this has %d; compare two targets, with no --runs, to be sure", MinRuns, runs)
	}
	for _, side := range []Side{r.Before, r.After} {
		run := side.Runs[0]
		for _, warning := range run.Warnings {
			r.warn("%s: %s", side.Name, warning)
		}
	}
}

// doubtShortRuns withdraws a verdict that the moment of optimisation can explain:
// the lower side made the same garbage as the higher until late in its run, and the
// higher either fell to the same rate or stopped too soon to show that it would not.
func (r *Result) doubtShortRuns() {
	higher, lower := r.byGarbage()
	fell := fallTurn(lower.Runs, firstRate(higher.Runs))
	settledAlike := math.Abs(lastRate(higher.Runs)-lastRate(lower.Runs)) <= r.tolerance()
	if last := higher.Runs[0]; fell > 0 && (settledAlike || last.Warmup+last.Turns < lateFactor*fell) {
		r.withdraw("%s made as much garbage as %s until turn %d, as when V8 inlines a call late; record both with --warmup %d",
			lower.Name, higher.Name, fell, lateFactor*fell)
	}
}

// ReadSaved reads the recording that a name stands for, or returns nil if it names a target.
func ReadSaved(name string) (*model.Recording, error) {
	start := make([]byte, 2)
	if file, err := os.Open(name); err == nil {
		_, _ = file.Read(start) // what cannot be read is judged by its name
		file.Close()
	}
	isGzip := string(start) == "\x1f\x8b"
	if !isGzip && !slices.Contains([]string{".gz", ".pb", ".pprof", ".heapprofile"}, filepath.Ext(name)) {
		return nil, nil
	}
	r, err := saved.Open(name)
	if err == nil && !r.HasBytes() {
		return nil, fmt.Errorf("%s: %w", name, r.CheckCoverage())
	}
	return r, err
}
