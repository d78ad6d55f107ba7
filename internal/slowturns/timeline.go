package slowturns

import (
	"math"
	"slices"
	"sort"

	"gcprof/grouping"
	"gcprof/internal/model"
)

// A timeline indexes by turn the late warm-up and the measured turns of a recording.
type timeline struct {
	recording *model.Recording
	parts     []*model.Recording // in order of their turns
	steps     model.Series
	starts    []int     // the index of each step's first turn, and then that after the last turn
	garbage   []float64 // the garbage before each element of starts
	// pauses has the longest collection that paused each turn, or the interval before it.
	pauses map[int]model.Collection
}

func newTimeline(r *model.Recording) *timeline {
	t := &timeline{recording: r, parts: []*model.Recording{r}, garbage: []float64{0}, pauses: map[int]model.Collection{}}
	if w := r.LateWarmup; w != nil && w.Warmup+w.Series.Sum().Turns == r.Warmup {
		t.parts = []*model.Recording{w, r}
	}
	t.starts = []int{t.parts[0].Warmup}
	for _, part := range t.parts {
		for _, step := range part.Series {
			if step.Turns > 0 {
				t.starts = append(t.starts, t.starts[len(t.steps)]+step.Turns)
				t.garbage = append(t.garbage, t.garbage[len(t.steps)]+float64(step.Bytes+step.OffHeap))
				t.steps = append(t.steps, step)
			}
		}
	}
	for _, part := range t.parts {
		lastMajorTurn := part.Warmup
		for _, c := range part.Collections {
			if c.Forced || isBackground(c) {
				continue
			}
			switch c.Kind {
			case model.Major:
				lastMajorTurn = c.Turn
			case model.Incremental:
				c.SinceTurn = lastMajorTurn
			}
			if c.PauseMs > t.pauses[c.Turn].PauseMs {
				t.pauses[c.Turn] = c
			}
		}
	}
	return t
}

// isBackground reports whether a collection is on a thread without turns.
func isBackground(c model.Collection) bool { return c.Thread != "" && c.Turn == 0 }

func (t *timeline) getRange() Range { return Range{t.starts[0], t.starts[len(t.steps)] - 1} }

func (t *timeline) getStepRange(stepIndex int) Range {
	return Range{t.starts[stepIndex], t.starts[stepIndex+1] - 1}
}

// findStep returns the index of the step that has a turn of getRange.
func (t *timeline) findStep(turnIndex int) int { return sort.SearchInts(t.starts, turnIndex+1) - 1 }

// sumGarbage divides the garbage of a step equally among its turns.
func (t *timeline) sumGarbage(turns Range) float64 {
	sumBefore := func(turnIndex int) float64 {
		i := t.findStep(turnIndex)
		if i < 0 || i == len(t.steps) {
			return t.garbage[max(i, 0)]
		}
		return t.garbage[i] + t.steps[i].Garbage()*float64(turnIndex-t.starts[i])
	}
	return sumBefore(turns.Last+1) - sumBefore(turns.First)
}

func getShareRange(share model.TurnShare) Range {
	return Range{share.First, share.First + share.Count - 1}
}

// getFraction returns the fraction of a share that belongs to some of its turns, in proportion to their garbage.
func (t *timeline) getFraction(share model.TurnShare, turns Range) float64 {
	if turns.Count() < share.Count {
		if garbage := t.sumGarbage(getShareRange(share)); garbage > 0 {
			return t.sumGarbage(turns) / garbage
		}
	}
	return float64(turns.Count()) / float64(share.Count)
}

// selectSamples returns the parts of the samples that belong to some turns.
func (t *timeline) selectSamples(turns Range) (samples []model.Sample) {
	for _, part := range t.parts {
		for _, sample := range part.Samples {
			var totalBytes, selectedBytes float64
			var shares []model.TurnShare
			for _, share := range sample.Turns {
				totalBytes += float64(share.Bytes)
				overlap := getShareRange(share).intersect(turns)
				if overlap.Count() == 0 {
					continue
				}
				fraction := t.getFraction(share, overlap)
				selectedBytes += fraction * float64(share.Bytes)
				shares = append(shares, model.TurnShare{First: overlap.First, Count: overlap.Count(), Bytes: scale(share.Bytes, fraction)})
			}
			if selectedBytes <= 0 {
				continue
			}
			fraction := selectedBytes / totalBytes
			sample.Bytes, sample.Count, sample.Turns = scale(sample.Bytes, fraction), max(scale(sample.Count, fraction), min(sample.Count, 1)), shares
			if sample.Bytes > 0 {
				samples = append(samples, sample)
			}
		}
	}
	return samples
}

// groupSites returns the largest sites of some samples.
func (t *timeline) groupSites(samples []model.Sample, o Options) []grouping.Site {
	sites := grouping.Sites(&model.Recording{Exact: t.recording.Exact, Interval: t.recording.Interval, Samples: samples}, o.Depth)
	return slices.Clone(sites[:min(len(sites), o.SiteCount)])
}

// maxPooledCount bounds the turns of a recurrence whose samples are averaged.
const maxPooledCount = 32

// findMeanSites returns the largest sites of some turns, with their means for one turn. One turn may have too few samples alone.
func (t *timeline) findMeanSites(turns []Turn, o Options) []grouping.Site {
	turns = turns[max(0, len(turns)-maxPooledCount):]
	var samples []model.Sample
	for _, turn := range turns {
		samples = append(samples, t.selectSamples(Range{turn.Index, turn.Index})...)
	}
	return scaleSites(t.groupSites(samples, o), 1/float64(len(turns)))
}

// scaleSites multiplies the amounts of sites in place.
func scaleSites(sites []grouping.Site, fraction float64) []grouping.Site {
	for i := range sites {
		site := &sites[i]
		site.Bytes, site.Count, site.Margin = scale(site.Bytes, fraction), max(scale(site.Count, fraction), min(site.Count, 1)), site.Margin*fraction
		for fate, bytes := range site.Fates {
			site.Fates[fate] = scale(bytes, fraction)
		}
	}
	return sites
}

func (t *timeline) findPause(turn Turn, o Options) *Pause {
	c, found := t.pauses[turn.Index]
	if !found || turn.GCMs == 0 {
		return nil
	}
	turns := Range{min(c.SinceTurn, turn.Index), turn.Index}.intersect(t.getRange())
	pause := &Pause{Kind: c.Kind, Ms: c.PauseMs, SinceTurn: turns.First, Garbage: int64(t.sumGarbage(turns))}
	if !turn.IsWarmup {
		pause.Sites = t.groupSites(t.selectSamples(turns), o)
		return pause
	}
	// The warm-up has samples only for its worst turns. The measured turns stand in for the others if they make as much garbage.
	const tolerance = 0.1
	measured := t.recording
	if meanGarbage := measured.Series.Sum().Garbage(); math.Abs(float64(pause.Garbage)/float64(turns.Count())-meanGarbage) <= tolerance*meanGarbage {
		pause.Sites, pause.IsEstimate = scaleSites(t.groupSites(measured.Samples, o), float64(turns.Count())/float64(measured.Turns)), true
	}
	return pause
}
