package compare

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"gcprof/internal/launch"
)

const (
	// Node 20 optimises a small function that is called once a turn by about turn 6,000.
	// A longer run goes past that if it can within mostSoakMs, and otherwise takes soakMs.
	soakTurns          = 8000
	soakMs, mostSoakMs = 2000, 5000
)

// ruleOutLateInlining checks that a result does not depend on the moment at which V8 optimised each side.
func (s *session) ruleOutLateInlining(ctx context.Context, r *Result) (*Result, error) {
	mayWarmLonger := s.Sampling.Warmup == nil && s.runs[0][0].stopped
	if r.Verdict == Unchanged && mayWarmLonger && !r.isNarrow() && s.fallsWhileMeasured(r) {
		// A fall at a different turn in each run is noise that could hide a change.
		var err error
		if r, err = s.measureLater(ctx, 2*s.lastTurn()); err != nil {
			return nil, err
		}
	}
	if r.Verdict == Unchanged {
		return r, nil
	}
	higher, lower := r.byGarbage()
	fell := fallTurn(lower.Runs, firstRate(higher.Runs))
	byInlining := s.isGoneWithoutInlining(ctx, r)
	if !byInlining && fell == 0 {
		return r, context.Cause(ctx)
	}
	switch later := s.settledWarmup(ctx, r, fell); {
	case later > 0 && mayWarmLonger:
		return s.measureLater(ctx, later)
	case later > 0:
		r.withdraw("it is gone after %d turns, as when V8 inlines a call late; compare with --warmup %d", later, later)
	case byInlining && fell > 0 && r.Verdict == Better:
		r.withdraw("%s made as much as %s until V8 inlined a call at about turn %d, and makes no less with inlining off", lower.Name, higher.Name, fell)
	case byInlining && !s.runs[0][0].stopped:
		r.doubtShortRuns()
	}
	return r, context.Cause(ctx)
}

func (s *session) lastTurn() int { return *s.plan.Warmup + s.plan.Turns }

func (s *session) fallsWhileMeasured(r *Result) bool {
	all := slices.Concat(r.Before.Runs, r.After.Runs)
	highest := slices.Max(mapRuns(all, func(run *recording) float64 { return firstRate([]*recording{run}) }))
	return fallTurn(all, highest) > *s.plan.Warmup
}

// measureLater starts again with a longer warm-up.
func (s *session) measureLater(ctx context.Context, warmup int) (*Result, error) {
	s.plan.Warmup, s.runs = &warmup, [2][]*run{}
	r, err := s.measure(ctx)
	if err == nil {
		r.warn("garbage was still falling after the usual warm-up, as when V8 inlines a call late, so both sides warmed up for %d turns", warmup)
	}
	return r, err
}

// isGoneWithoutInlining reports whether the sides' difference is mostly gone with inlining
// off. Then the code makes the same garbage, and V8 removes it on one side.
func (s *session) isGoneWithoutInlining(ctx context.Context, r *Result) bool {
	var rates [2]float64
	var errs [2]error
	var probing sync.WaitGroup
	s.progress("both sides, no inlining")
	for side := range s.targets {
		probing.Go(func() {
			var probed *run
			if probed, errs[side] = s.probe(ctx, side, s.plan, launch.NoInlining...); errs[side] == nil {
				rates[side] = garbage(probed.recording)
			}
		})
		if !s.runs[side][0].workload {
			probing.Wait() // two programs may need the same port or file
		}
	}
	probing.Wait()
	return errors.Join(errs[:]...) == nil && (rates[1]-rates[0])/r.Garbage.Difference() < 0.25
}

// settledWarmup returns a warm-up after which both sides make what the lower makes now, or 0.
func (s *session) settledWarmup(ctx context.Context, r *Result, fell int) int {
	higher, lower := r.byGarbage()
	later := soakTurns
	if soakTurns*s.turnMs > mostSoakMs {
		later = int(soakMs / s.turnMs)
	}
	if later = max(later, lateFactor*fell); fallTurn(higher.Runs, firstRate(higher.Runs)) > 0 {
		later = max(later, 2*s.lastTurn())
	}
	// A side that began the measured turns at a rate of its own differs by more than timing.
	ownRate := fell == 0 && math.Abs(firstRate(lower.Runs)-lastRate(lower.Runs)) > r.tolerance()
	if later <= s.lastTurn() || ownRate || !s.runs[0][0].stopped {
		return 0
	}
	// One run a side is enough to send a comparison round again, but must be close to withdraw its verdict.
	slack := r.tolerance()
	if s.Sampling.Warmup == nil {
		slack = max(slack, math.Abs(r.Garbage.Difference())/2)
	}
	plan, higherFirst := s.plan, []int{1, 0}
	if plan.Warmup = &later; r.Verdict == Better {
		slices.Reverse(higherFirst)
	}
	for _, side := range higherFirst {
		s.progress("%s, long run", sideNames[side])
		soaked, err := s.probe(ctx, side, plan)
		if err != nil || !soaked.stopped || math.Abs(garbage(soaked.recording)-lastRate(lower.Runs)) > slack {
			return 0
		}
	}
	return later
}

// noteWarmups points out garbage that only one side made, and only before the measured turns.
func (r *Result) noteWarmups() {
	warming := func(side Side) float64 {
		return median(mapRuns(side.Runs, func(run *recording) float64 { return run.WarmupSeries.Sum().Garbage() }))
	}
	for _, sides := range [][2]Side{{r.Before, r.After}, {r.After, r.Before}} {
		one, other := sides[0], sides[1]
		steps := one.Runs[0].WarmupSeries
		if len(steps) == 0 || warming(one) < 2*warming(other) {
			continue
		}
		if fell := fallTurn(one.Runs, steps[min(len(steps)/4, plateauTurns/2)].Garbage()); fell > 0 {
			r.warn("%s made more garbage than %s until about turn %d, in its warm-up, as when V8 inlines a call late", one.Name, other.Name, fell)
		}
	}
}
