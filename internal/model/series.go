package model

import (
	"cmp"
	"slices"
)

// A Step is one turn or a range of consecutive turns. In a program profiled whole
// it is a time segment, with no turns.
type Step struct {
	Turns   int     `json:"n,omitempty"`
	StartMs float64 `json:"at,omitempty"` // from the start of the measurement
	Bytes   int64   `json:"b,omitempty"`
	OffHeap int64   `json:"o,omitempty"`
	Ms      float64 `json:"ms,omitempty"`
	Minor   int     `json:"minor,omitempty"`
	Major   int     `json:"major,omitempty"`
	PauseMs float64 `json:"pause,omitempty"`

	// The intervals outside turns that precede the step's turns.
	OutsideMs      float64 `json:"outside_ms,omitempty"`
	OutsidePauseMs float64 `json:"outside_pause,omitempty"`
	OutsideBytes   int64   `json:"outside_b,omitempty"` // heap plus off-heap

	// The maxima over the turns of a step that has several; read them through LargestGarbage and LongestMs.
	MaxGarbage int64   `json:"max_b,omitempty"`
	MaxMs      float64 `json:"max_ms,omitempty"`
}

// Add appends the turns of other to the step.
func (s *Step) Add(other Step) {
	if *s == (Step{}) {
		*s = other
		return
	}
	if s.Turns+other.Turns > 1 {
		s.MaxGarbage, s.MaxMs = max(s.LargestGarbage(), other.LargestGarbage()), max(s.LongestMs(), other.LongestMs())
	}
	s.Turns += other.Turns
	s.Bytes += other.Bytes
	s.OffHeap += other.OffHeap
	s.Ms += other.Ms
	s.Minor += other.Minor
	s.Major += other.Major
	s.PauseMs += other.PauseMs
	s.OutsideMs += other.OutsideMs
	s.OutsidePauseMs += other.OutsidePauseMs
	s.OutsideBytes += other.OutsideBytes
}

// Garbage is the step's mean heap plus off-heap bytes for each turn.
func (s Step) Garbage() float64 {
	return float64(s.Bytes+s.OffHeap) / float64(max(s.Turns, 1))
}

// LargestGarbage is the heap plus off-heap bytes of the step's largest turn. For batched
// turns it is an upper bound. Format 1 has no maxima, and gives the mean.
func (s Step) LargestGarbage() int64 { return max(s.MaxGarbage, int64(s.Garbage())) }

// LongestMs is the duration of the step's slowest turn, with the same limits as LargestGarbage.
func (s Step) LongestMs() float64 { return max(s.MaxMs, s.Ms/float64(max(s.Turns, 1))) }

// A Series is a run's steps in order. However long the run, it has at most MaxSteps of them.
type Series []Step

const (
	// MaxSteps bounds the length of a recorded Series.
	MaxSteps = 16384
	// worstTurnCount is how many turns stay individual steps for each of their time and their garbage.
	worstTurnCount = 512
)

// Sum joins all the steps.
func (s Series) Sum() (sum Step) {
	for _, step := range s {
		sum.Add(step)
	}
	return sum
}

// Append adds steps. Past MaxSteps it joins neighbours, except the slowest and the largest turns.
func (s Series) Append(steps ...Step) Series {
	if s = append(s, steps...); len(s) <= MaxSteps {
		return s
	}
	return s.Summarize(MaxSteps / 4)
}

// Summarize is Coarsen, except that the slowest and the largest turns stay steps of their own.
func (s Series) Summarize(n int) Series {
	isWorst := make([]bool, len(s))
	s.markLargest(isWorst, func(step Step) float64 { return step.Ms })
	s.markLargest(isWorst, func(step Step) float64 { return step.Ms + step.OutsideMs })
	s.markLargest(isWorst, Step.Garbage)
	return s.join(n, isWorst)
}

// markLargest sets the marks of the worstTurnCount individual turns with the highest values.
func (s Series) markLargest(marks []bool, value func(Step) float64) {
	type ranked struct {
		value float64
		index int
	}
	var turns []ranked
	for i, step := range s {
		if step.Turns == 1 {
			turns = append(turns, ranked{value(step), i})
		}
	}
	slices.SortFunc(turns, func(a, b ranked) int { return cmp.Or(cmp.Compare(b.value, a.value), cmp.Compare(a.index, b.index)) })
	for _, turn := range turns[:min(len(turns), worstTurnCount)] {
		marks[turn.index] = true
	}
}

// Coarsen joins neighbouring steps into at most n, of about equal numbers of
// turns, or of equal time where there are no turns.
func (s Series) Coarsen(n int) Series {
	if len(s) <= n {
		return s
	}
	return s.join(n, nil)
}

// join is Coarsen, except that the marked steps stay as they are.
func (s Series) join(n int, marks []bool) Series {
	sum := s.Sum()
	weight := func(step Step) float64 { return float64(step.Turns) }
	if sum.Turns == 0 {
		weight = func(step Step) float64 { return step.Ms }
	}
	total := weight(sum)
	joined := make(Series, 0, n)
	cumulative, previousBucket := 0.0, -1
	for i, step := range s {
		bucket := 0
		if total > 0 {
			bucket = min(int(cumulative*float64(n)/total), n-1)
		}
		if bucket != previousBucket || marks != nil && (marks[i] || marks[i-1]) {
			joined, previousBucket = append(joined, Step{}), bucket
		}
		joined[len(joined)-1].Add(step)
		cumulative += weight(step)
	}
	return joined
}
