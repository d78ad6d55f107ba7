package model

import "math"

// A Phase is a stretch of turns with one rate of garbage.
type Phase struct {
	First int // its first turn's index, warm-up included
	Step      // its turns, joined
}

const (
	phaseBuckets = 40   // the resolution of the search, coarse enough to smooth regular spikes
	phaseChange  = 0.15 // the least change of rate that counts, as a share of the higher rate
	phaseFloor   = 64   // and in bytes a turn
	phaseFit     = 0.75 // the share of the variation that a change must account for
)

// Phases splits the measured turns where their rate of garbage changed and
// stayed changed, as when the optimiser inlines a call. A steady run has one phase.
func (r *Recording) Phases() []Phase {
	if r.Turns == 0 || len(r.Series) == 0 || !r.HasBytes() {
		return nil
	}
	var phases []Phase
	first := r.Warmup
	for _, part := range splitPhases(r.Series, 2) {
		phases = append(phases, Phase{First: first, Step: part.Sum()})
		first += part.Sum().Turns
	}
	return phases
}

func splitPhases(s Series, depth int) []Series {
	at := bestSplit(s)
	if depth == 0 || at == 0 {
		return []Series{s}
	}
	left, right := s[:at], s[at:]
	before, after := left.Sum(), right.Sum()
	change := math.Abs(before.Garbage() - after.Garbage())
	if min(before.Turns, after.Turns) < 3 || change < max(phaseFloor, phaseChange*max(before.Garbage(), after.Garbage())) {
		return []Series{s}
	}
	share := func(part Step) int { return max(3, phaseBuckets*part.Turns/(before.Turns+after.Turns)) }
	unexplained := variation(left.Coarsen(share(before))) + variation(right.Coarsen(share(after)))
	explained := change * change * float64(before.Turns) * float64(after.Turns) / float64(before.Turns+after.Turns)
	if explained < phaseFit*(explained+unexplained) {
		return []Series{s}
	}
	return append(splitPhases(left, depth-1), splitPhases(right, depth-1)...)
}

// bestSplit returns the cut that best fits one rate on each side, or 0.
func bestSplit(s Series) (at int) {
	total := s.Sum()
	var left Step
	best := 0.0
	for i := 1; i < len(s); i++ {
		left.Add(s[i-1])
		rest := total.Turns - left.Turns
		if left.Turns == 0 || rest == 0 {
			continue
		}
		gap := left.Garbage() - total.Garbage()
		if gain := gap * gap * float64(left.Turns) / float64(rest); gain > best {
			best, at = gain, i
		}
	}
	return at
}

// variation is the sum of squares of the turns' garbage about its mean.
func variation(s Series) (sum float64) {
	mean := s.Sum().Garbage()
	for _, step := range s {
		sum += float64(step.Turns) * (step.Garbage() - mean) * (step.Garbage() - mean)
	}
	return sum
}
