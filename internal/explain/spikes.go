package explain

import (
	"context"
	"slices"

	"gcprof/internal/model"
	"gcprof/internal/recorder"
	"gcprof/internal/recorder/meter"
	"gcprof/internal/recorder/sampler"
	"gcprof/internal/slowturns"
)

// maxSpikeCount bounds the rows of large turns, and again of slow ones, that are examined with markers.
const maxSpikeCount = 3

// A spikeSet is turns with far more garbage than the median, which the markers may miss in the turns that they sample.
type spikeSet struct {
	indexes   []int            // ascending
	recording *model.Recording // of those turns in the plain run
}

func findSpikes(plain *model.Recording) spikeSet {
	spikes := spikeSet{recording: &model.Recording{Exact: plain.Exact, Interval: plain.Interval}}
	analysis := slowturns.Analyze(plain, slowturns.Options{})
	if analysis == nil {
		return spikes
	}
	for _, turn := range analysis.ListWorst(maxSpikeCount) {
		part, err := slowturns.Restrict(plain, slowturns.Range{First: turn.Index, Last: turn.Index})
		if turn.IsLarge && err == nil {
			spikes.indexes = append(spikes.indexes, turn.Index)
			spikes.recording.Samples = append(spikes.recording.Samples, part.Samples...)
			spikes.recording.Turns++
		}
	}
	slices.Sort(spikes.indexes)
	return spikes
}

// markFunctions asks for markers in the functions that allocate in the spikes.
func (s spikeSet) markFunctions(p *program) {
	bytesByFunction := map[place]int64{}
	for _, sample := range s.recording.Samples {
		if stack, _ := scriptFrames(sample.Stack); stack != nil {
			bytesByFunction[placeOf(*stack[0])] += sample.Bytes
		}
	}
	for function, bytes := range bytesByFunction {
		if float64(bytes) >= callerShare*float64(s.recording.SampledBytes()) {
			p.want(function, complete)
		}
	}
}

// hasLines reports whether an attribution has a measured line for nine tenths of the spikes' bytes.
func (s spikeSet) hasLines(a *attribution) bool {
	var missingBytes int64
	for _, sample := range s.recording.Samples {
		if shares, isEstimate := a.divide(bucketOf(sample), a.allocation(sample)); shares == nil || isEstimate {
			missingBytes += sample.Bytes
		}
	}
	return 10*missingBytes <= s.recording.SampledBytes()
}

// runWithMarkersAtSpikes enables the markers in exactly the turns of the spikes.
func (l *look) runWithMarkersAtSpikes(ctx context.Context, spikes spikeSet) *model.Recording {
	spec := l.spec
	spec.Edit = l.program.edit
	return l.rerun(ctx, spec, "with markers in the largest turns", l.probing(func(ctx context.Context, t *recorder.Thread, r *model.Recording) error {
		nextIndex := 0
		runUntil := func(index int) error {
			for nextIndex < index {
				slice, err := t.RunSlice(ctx, meter.Plan{Turns: index - nextIndex})
				if nextIndex += slice.TurnCount; err != nil {
					return err
				}
			}
			return nil
		}
		interval := min(spikes.recording.SampledBytes()/windowSamples, largestStep)
		for _, index := range spikes.indexes {
			if err := runUntil(index); err != nil {
				return err
			}
			window := listening{messages: windowMessages / len(spikes.indexes), sizes: sampler.NewSizeReader(interval, t.Meter.Info.HeapNumberSize, l.expected)}
			r.Turns++
			if err := window.listen(ctx, t, r, func() error { return runUntil(index + 1) }); err != nil {
				return err
			}
		}
		return nil
	}))
}

// divideWithSpikes is divide, except that the run at the spikes explains what the other turns left without a measured line.
func (a *attribution) divideWithSpikes(b bucket, what allocation) (shares []share, isEstimate bool) {
	if shares, isEstimate = a.divide(b, what); a.spikes != nil && (shares == nil || isEstimate) {
		if spikeShares, isSpikeEstimate := a.spikes.divide(b, what); spikeShares != nil && (shares == nil || !isSpikeEstimate) {
			return spikeShares, isSpikeEstimate
		}
	}
	return shares, isEstimate
}
