package timeline

import (
	"math"
	"slices"
	"sort"

	"gcprof/internal/model"
	"gcprof/internal/recorder/meter"
	"gcprof/internal/recorder/sampler"
)

// A Layout says how turns divide a thread's time.
type Layout int

// The layouts.
const (
	WithoutTurns Layout = iota
	BackToBack          // gcprof calls each turn as soon as the one before has ended
	Frames              // each turn lasts until the next begins
	Calls               // the program does other work between its turns
)

const (
	// minTimeStepMs is the least length of a step in a program without turns.
	minTimeStepMs = 20
	// Past maxShareCount pairs of a site and its turns, those of all but the worst turns are joined into shareRangeCount ranges.
	maxShareCount, shareRangeCount = 100_000, 256
)

// A Builder adds up one part of a thread's run, the warm-up or the measurement, in memory that does not grow with its length.
type Builder struct {
	Layout        Layout
	FirstTurn     int // the index of its first turn
	HasAsyncTurns bool
	Stacks        *sampler.StackTable

	turnCount, individualTurnCount int
	originNs, elapsedNs            int64
	hasBegun, hasLines             bool
	series                         model.Series
	open                           model.Step // the turn that has not ended, and the interval before it
	openProvisionals               []*Provisional
	provisionalTurns               []provisionalTurn
	bytes, garbage, nanos          distribution

	inside, outside ledger
	scopedBytes     int64
	epochs          epochList
	shareCount      int
	shareLimit      int
	windows         []windowTotal

	gc                     model.GC
	collections            []model.Collection
	lastCollectionTurns    map[model.CollectionKind]int
	lostCount              int
	ownBytes, programBytes int64 // since the last collection
}

// A provisionalTurn waits for the final off-heap bytes of its segments. Those outside turns have no count.
type provisionalTurn struct {
	index, count int
	garbage      int64
	segments     []*Provisional
}

// A windowTotal is the sampled bytes of the window that ends at a time.
type windowTotal struct {
	endMs float64
	bytes float64
}

// TurnCount is the number of turns that have ended.
func (b *Builder) TurnCount() int { return b.turnCount }

// Series returns the steps so far. The caller must not change them.
func (b *Builder) Series() model.Series { return b.series }

// WindowBytes is the heap bytes since the last window.
func (b *Builder) WindowBytes() int64 { return b.inside.windowBytes + b.outside.windowBytes }

// LostCollectionCount is the number of collections that the counters show and the GC events lack.
func (b *Builder) LostCollectionCount() int { return b.lostCount }

func (b *Builder) toMs(timeNs int64) float64 { return float64(timeNs-b.originNs) / 1e6 }

// AddSegment adds the thread's next segment.
func (b *Builder) AddSegment(s Segment) {
	if !b.hasBegun {
		if s.Kind != meter.Inside && s.Kind != meter.Outside {
			return
		}
		b.hasBegun, b.originNs, b.lastCollectionTurns = true, s.StartNs, map[model.CollectionKind]int{}
	}
	if s.LastTurnNs > 0 && s.TurnCount == 1 {
		s.DurationNs = s.LastTurnNs
	}
	if s.LostCollection {
		b.lostCount++
	}
	durationNs := b.addCollections(s)
	switch s.Kind {
	case meter.Inside:
		b.inside.addSegment(s, durationNs)
		b.addToTurn(s, durationNs)
		if s.InScope {
			if b.scopedBytes += s.HeapBytes + s.OffHeapBytes; s.Provisional != nil {
				s.Provisional.inScope = true
			}
		}
	case meter.Outside:
		b.outside.addSegment(s, durationNs)
		b.open.OutsideMs += float64(durationNs) / 1e6
		b.open.OutsideBytes += s.HeapBytes + s.OffHeapBytes
		if s.Provisional != nil {
			b.provisionalTurns = append(b.provisionalTurns, provisionalTurn{segments: []*Provisional{s.Provisional}})
		}
	}
}

// addCollections counts a segment's collections, and returns its duration without those that the profiler forced.
func (b *Builder) addCollections(s Segment) (durationNs int64) {
	durationNs = s.DurationNs
	switch s.Kind {
	case meter.Inside, meter.Outside:
		b.programBytes += s.HeapBytes + s.OffHeapBytes
	case meter.Own, meter.Calibration:
		b.ownBytes += max(s.HeapBytes, 0)
	}
	for _, c := range s.Collections {
		event := model.Collection{Kind: c.Kind, StartMs: b.toMs(c.TimeNs - c.PauseNs/2), PauseMs: float64(c.PauseNs) / 1e6, Forced: c.Forced, Outside: s.Kind != meter.Inside}
		if c.Forced {
			durationNs = max(0, durationNs-c.PauseNs)
		} else if s.Kind == meter.Idle || c.Kind == model.Minor && b.ownBytes > 4*b.programBytes {
			continue // the meter's own garbage filled the young generation
		}
		if b.Layout != WithoutTurns {
			event.Turn = b.FirstTurn + b.turnCount
			event.SinceTurn = max(b.FirstTurn, b.lastCollectionTurns[c.Kind])
			b.lastCollectionTurns[c.Kind] = event.Turn
		}
		b.gc.AddCollection(event)
		b.collections = model.AppendCollections(b.collections, event)
		switch {
		case c.Forced:
		case s.Kind == meter.Inside:
			b.open.PauseMs += event.PauseMs
		case s.Kind == meter.Outside:
			b.outside.gc.AddCollection(event)
			b.open.OutsidePauseMs += event.PauseMs
		}
		if !c.Forced && c.Kind == model.Minor {
			b.open.Minor++
		} else if !c.Forced && c.Kind == model.Major {
			b.open.Major++
		}
	}
	if len(s.Collections) > 0 {
		b.ownBytes, b.programBytes = 0, 0
	}
	if s.Kind != meter.Idle {
		b.elapsedNs += durationNs
	}
	return durationNs
}

func (b *Builder) addToTurn(s Segment, durationNs int64) {
	if b.open.Ms == 0 {
		b.open.StartMs = b.toMs(s.StartNs)
	}
	b.open.Bytes += s.HeapBytes
	b.open.OffHeap += s.OffHeapBytes
	b.open.Ms += float64(durationNs) / 1e6
	if s.Provisional != nil {
		b.openProvisionals = append(b.openProvisionals, s.Provisional)
	}
	if b.Layout == WithoutTurns {
		if b.open.Ms >= minTimeStepMs {
			b.closeStep(0)
		}
		return
	}
	const batchNs = 100_000 // see BATCH_NS in meter.cjs
	if s.TurnCount > 1 && s.LastTurnNs >= batchNs {
		// A slow turn ends a batch. It is recorded individually, with all of the batch's bytes and pauses.
		slow := b.open
		b.open = model.Step{StartMs: slow.StartMs, Ms: max(0, slow.Ms-float64(s.LastTurnNs)/1e6)}
		slow.StartMs, slow.Ms = slow.StartMs+b.open.Ms, slow.Ms-b.open.Ms
		provisionals := b.openProvisionals
		b.openProvisionals = nil
		b.closeStep(s.TurnCount - 1)
		b.open, b.openProvisionals, s.TurnCount = slow, provisionals, 1
	}
	b.epochs.addTurns(s.EpochDigit, model.TurnShare{First: b.FirstTurn + b.turnCount, Count: max(s.TurnCount, 1), Bytes: s.HeapBytes})
	if s.TurnCount > 0 {
		b.closeStep(s.TurnCount)
	}
}

func (b *Builder) closeStep(turnCount int) {
	step := b.open
	step.Turns = turnCount
	garbage, nanos := step.Bytes+step.OffHeap, int64(math.Round(step.Ms*1e6))
	if turnCount > 0 {
		b.bytes.add(step.Bytes, turnCount, math.MaxInt64)
		b.nanos.add(nanos, turnCount, math.MaxInt64)
	}
	if b.openProvisionals != nil {
		b.provisionalTurns = append(b.provisionalTurns, provisionalTurn{b.turnCount, max(turnCount, 1), garbage, b.openProvisionals})
	} else if turnCount > 0 {
		b.garbage.add(garbage, turnCount, math.MaxInt64)
	}
	if turnCount == 1 {
		b.individualTurnCount++
	} else if turnCount > 1 {
		step.MaxGarbage, step.MaxMs = garbage, step.Ms
	}
	b.series = b.series.Append(step)
	b.turnCount += turnCount
	b.open, b.openProvisionals = model.Step{}, nil
}

// SettleOffHeap applies the off-heap bytes that have become final.
func (b *Builder) SettleOffHeap() { b.settleOffHeap(false) }

// settleOffHeap returns the number of segments that keep their estimates, which only those at the end do.
func (b *Builder) settleOffHeap(isEnd bool) (estimateCount int) {
	stepIndex, stepEnd := -1, 0
	b.provisionalTurns = slices.DeleteFunc(b.provisionalTurns, func(turn provisionalTurn) bool {
		var correction, scopedCorrection int64
		for _, segment := range turn.segments {
			switch {
			case segment.IsFinal():
				if correction += max(segment.Bytes, 0) - segment.Estimate; segment.inScope {
					scopedCorrection += max(segment.Bytes, 0) - segment.Estimate
				}
			case !isEnd:
				return false
			default:
				estimateCount++
			}
		}
		if b.scopedBytes += scopedCorrection; turn.count == 0 {
			b.outside.offHeapBytes += correction
			return true
		}
		if b.inside.offHeapBytes += correction; b.Layout == WithoutTurns {
			return true
		}
		b.garbage.add(turn.garbage+correction, turn.count, math.MaxInt64)
		for ; stepEnd <= turn.index; stepEnd += b.series[stepIndex].Turns {
			stepIndex++
		}
		step := &b.series[stepIndex]
		if step.OffHeap += correction; step.Turns > 1 {
			step.MaxGarbage = max(step.MaxGarbage, turn.garbage+correction)
		}
		return true
	})
	return estimateCount
}

// AddWindow adds the samples of all segments since the last window.
func (b *Builder) AddWindow(window sampler.Window) {
	sides := b.chooseSides(window.Estimates)
	bySide := map[sampleSide][]sampler.Estimate{}
	for i, e := range window.Estimates {
		bySide[sides[i]] = append(bySide[sides[i]], e)
	}
	bytes := b.inside.addWindow(bySide[inside], window.Interval)
	b.outside.addWindow(bySide[outside], window.Interval)
	b.hasLines = b.hasLines || window.HasLines
	b.windows = append(b.windows[max(0, len(b.windows)-model.MaxSteps):], windowTotal{float64(b.elapsedNs) / 1e6, bytes})

	order := slices.DeleteFunc(window.Order, func(index int32) bool { return sides[index] != inside })
	samples := make([]orderedSample, len(order))
	for i, index := range order {
		e := window.Estimates[index]
		samples[i] = orderedSample{e.Bytes / float64(e.SampleCount), e.EpochDigit}
	}
	addShare := func(key sampler.Key, share model.TurnShare) {
		sum := &b.inside.sums[b.inside.findSum(key)]
		b.shareCount -= len(sum.turns)
		sum.turns = appendShare(sum.turns, share)
		b.shareCount += len(sum.turns)
	}
	for i, share := range b.epochs.assignTurns(samples) {
		addShare(window.Estimates[order[i]].Key, share)
	}
	if window.HasLines {
		b.epochs.assignCounted(bySide[inside], addShare)
	}
	if b.epochs = nil; b.shareCount > max(maxShareCount, b.shareLimit) {
		b.joinShares()
	}
}

// joinShares widens each site's turns to the steps of a summary of the series.
func (b *Builder) joinShares() {
	var ends []int
	end := b.FirstTurn
	for _, step := range b.series.Summarize(shareRangeCount) {
		end += step.Turns
		ends = append(ends, end)
	}
	b.shareCount = 0
	for i, sum := range b.inside.sums {
		var joined []model.TurnShare
		for _, share := range sum.turns {
			if index := sort.SearchInts(ends, share.First+1); index < len(ends) {
				start := b.FirstTurn
				if index > 0 {
					start = ends[index-1]
				}
				share.First, share.Count = start, max(ends[index], share.First+share.Count)-start
			}
			joined = appendShare(joined, share)
		}
		b.inside.sums[i].turns = joined
		b.shareCount += len(joined)
	}
	b.shareLimit = b.shareCount * 3 / 2
}

// SkipWindow closes a window that has no samples.
func (b *Builder) SkipWindow() {
	b.inside.skipWindow(b.Stacks)
	b.outside.skipWindow(b.Stacks)
	b.epochs = nil
}

// Finish returns the recording. It reports only what info says that the runtime measures.
func (b *Builder) Finish(info meter.RuntimeInfo, hasCollections bool) *model.Recording {
	if b.open.Ms > 0 && b.Layout == WithoutTurns {
		b.closeStep(0)
	} else if b.open.Ms > 0 {
		b.closeStep(1) // its process died, but its samples may be among the rest
	}
	if info.HasHeapCounter {
		b.SkipWindow()
	}
	r := &model.Recording{
		Runtime: model.Runtime{Name: info.Name, Version: info.Version}, Started: info.TimeOf(b.originNs), Turns: b.turnCount, Lines: b.hasLines,
		IndividualTurnCount: b.individualTurnCount, TurnNanos: b.nanos.histogram(math.MaxInt64),
	}
	if b.settleOffHeap(true) > 0 {
		r.AddGap(model.GapOffHeap, "the off-heap bytes of turns with a collection are estimates, since the record of what each one freed was lost")
	}
	r.ScopedBytes = b.scopedBytes
	b.inside.fill(r, b.Stacks, info.HasHeapCounter)
	if r.Series = b.series; info.HasHeapCounter {
		// No turn has more than a census found in all, although the counters see the compiler's pages too.
		for i := range r.Series {
			r.Series[i].Bytes = min(r.Series[i].Bytes, b.inside.heapBytes)
			r.Series[i].MaxGarbage = min(r.Series[i].MaxGarbage, b.inside.heapBytes+b.inside.offHeapBytes)
		}
		r.TurnBytes, r.TurnGarbage = b.bytes.histogram(b.inside.heapBytes), b.garbage.histogram(b.inside.heapBytes+b.inside.offHeapBytes)
	} else {
		b.spreadSampledBytes()
		r.DivideSamplesAmongSteps(b.FirstTurn)
	}
	if b.Layout == Frames {
		r.MarkTurnsAsFrames()
	}
	if b.Layout == Calls {
		r.Outside = &model.Recording{Runtime: r.Runtime, Started: r.Started, Turns: r.Turns, Lines: r.Lines}
		b.outside.fill(r.Outside, b.Stacks, info.HasHeapCounter)
		for _, warning := range r.Outside.Warnings {
			r.Warn("outside turns, " + warning)
		}
		r.Outside.Warnings = nil
	}
	for part, l := range map[*model.Recording]*ledger{r: &b.inside, r.Outside: &b.outside} {
		if part != nil && info.HasOffHeapCounter {
			part.OffHeapBytes = new(l.offHeapBytes)
		}
	}
	if hasCollections {
		b.gc.TimeShare = b.gc.PauseMs * 1e6 / float64(max(b.elapsedNs, 1))
		if r.GC, r.Collections = &b.gc, b.collections; r.Outside != nil {
			r.Outside.GC = &b.outside.gc
		}
	}
	return r
}

// spreadSampledBytes gives the steps of each window equal parts of its samples, by their turns or else their time.
func (b *Builder) spreadSampledBytes() {
	weight := func(step model.Step) float64 {
		if b.Layout == WithoutTurns {
			return step.Ms
		}
		return float64(step.Turns)
	}
	steps, bytes := b.series, 0.0
	for i := range steps {
		steps[i].Bytes, steps[i].MaxGarbage = 0, 0
	}
	for i, window := range b.windows {
		count := len(steps)
		if bytes += window.bytes; i < len(b.windows)-1 {
			count = sort.Search(len(steps), func(j int) bool { return steps[j].StartMs >= window.endMs })
		}
		if total := weight(steps[:count].Sum()); total > 0 {
			for j := range count {
				steps[j].Bytes = int64(bytes * weight(steps[j]) / total)
			}
			steps, bytes = steps[count:], 0
		}
	}
}
