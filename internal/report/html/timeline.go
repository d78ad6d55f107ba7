package html

import (
	"slices"
	"sort"

	"gcprof/internal/model"
)

// addTimeline adds a recording's series, if it has one.
func (b *builder) addTimeline(name string, r *model.Recording) {
	if len(r.Series) == 0 {
		return
	}
	warmupSteps := buildWarmupSteps(r)
	line := timeline{Name: name, Steps: slices.Concat(warmupSteps, buildSteps(r)), Warmup: r.Warmup, WarmupStepCount: len(warmupSteps)}
	for _, p := range r.Phases() {
		line.Phases = append(line.Phases, phase{First: p.First, Turns: p.Turns, Garbage: p.Garbage()})
	}
	b.Timelines = append(b.Timelines, line)
}

func newStep(s model.Step) step {
	converted := step{
		Turns: s.Turns, Garbage: s.Bytes + s.OffHeap, OffHeap: s.OffHeap, Ms: roundValue(s.Ms), PauseMs: roundValue(s.PauseMs), Minor: s.Minor, Major: s.Major,
		OutsideBytes: s.OutsideBytes, OutsideMs: roundValue(s.OutsideMs), OutsidePauseMs: roundValue(s.OutsidePauseMs),
	}
	if s.Turns > 1 {
		if s.MaxMs > 0 { // format 1 has no maxima
			converted.MaxGarbage, converted.MaxMs = s.LargestGarbage(), roundValue(s.LongestMs())
		}
		// The mean pause is a lower bound, for collections that the recording does not list.
		converted.MaxPauseMs = roundValue(s.PauseMs / float64(max(min(s.Minor+s.Major, s.Turns), 1)))
	}
	return converted
}

// buildWarmupSteps converts r.WarmupSeries, which is coarse, up to the first turn of r.LateWarmup, and then that recording's series.
func buildWarmupSteps(r *model.Recording) (steps []step) {
	var lateSteps []step
	turnCount := r.WarmupSeries.Sum().Turns
	if late := r.LateWarmup; late != nil && len(late.Series) > 0 && late.Warmup+late.Series.Sum().Turns == r.Warmup {
		lateSteps, turnCount = buildSteps(late), turnCount-late.Series.Sum().Turns
	}
	for _, s := range r.WarmupSeries {
		if turnCount <= 0 {
			break
		}
		if s.Turns > turnCount { // its maxima may be those of late turns
			s = model.Step{Turns: turnCount, Bytes: int64(s.Garbage() * float64(turnCount)), Ms: s.MeanMs() * float64(turnCount)}
		}
		steps, turnCount = append(steps, newStep(s)), turnCount-s.Turns
	}
	return append(steps, lateSteps...)
}

// buildSteps converts r.Series, which must not be empty, and adds the forced collections and the longest pause of each step.
func buildSteps(r *model.Recording) []step {
	steps := make([]step, len(r.Series))
	for i, s := range r.Series {
		steps[i] = newStep(s)
	}
	for _, c := range r.Collections {
		index := sort.Search(len(r.Series), func(i int) bool { return r.Series[i].StartMs > c.StartMs }) - 1
		switch s := &steps[max(index, 0)]; {
		case c.Forced:
			s.Forced++
		case s.Turns > 1 && !c.Outside:
			s.MaxPauseMs = max(s.MaxPauseMs, min(roundValue(c.PauseMs), s.PauseMs))
		}
	}
	return steps
}
