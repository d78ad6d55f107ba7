package slowturns

import (
	"slices"

	"gcprof/internal/model"
)

// SplitListedTurns returns a recording in which each turn that Analyze lists by default has shares of its own
// in the samples. A pprof sample is labelled with the first turn of its share, so only then can a tag filter select the turn.
func SplitListedTurns(r *model.Recording) *model.Recording {
	a := Analyze(r, Options{})
	if a == nil {
		return r
	}
	var boundaries []int
	for _, turn := range slices.Concat(a.Slowest, a.Largest) {
		boundaries = append(boundaries, turn.Index, turn.Index+1)
	}
	slices.Sort(boundaries)
	t, split := newTimeline(r), *r
	split.Samples = slices.Clone(r.Samples)
	for i, sample := range r.Samples {
		var shares []model.TurnShare
		for _, share := range sample.Turns {
			for _, boundary := range boundaries {
				if count := boundary - share.First; count > 0 && count < share.Count {
					before := model.TurnShare{First: share.First, Count: count, Bytes: scale(share.Bytes, t.getFraction(share, Range{share.First, boundary - 1}))}
					shares, share = append(shares, before), model.TurnShare{First: boundary, Count: share.Count - count, Bytes: share.Bytes - before.Bytes}
				}
			}
			shares = append(shares, share)
		}
		split.Samples[i].Turns = shares
	}
	return &split
}
