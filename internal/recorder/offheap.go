package recorder

import (
	"context"
	"time"

	"gcprof/internal/model"
)

const (
	// maxProfiledCollectionCount bounds the memory of one off-heap profiler to about 7 MB.
	maxProfiledCollectionCount = 2000

	// Where most turns have a collection, storage can be allocated and freed between two readings. So many probes look for it.
	offHeapProbeCount    = 100
	offHeapProbeInterval = 2 * time.Millisecond
)

// offHeapState is that of a thread's off-heap profiler; see offheap-profiler.cjs.
type offHeapState struct {
	isRequired bool // by the options, or by a probe
	probeCount int
	// mostTurnsCollect says that the latest slice had a collection for every other turn, or more.
	mostTurnsCollect bool
	// hasStoppedProfiler says that one may still be at work. It was stopped after so many collections.
	hasStoppedProfiler                   bool
	stoppedMajorCount, stoppedMinorCount int
}

func (o *offHeapState) wantsProbe(s *stream) bool {
	return o.mostTurnsCollect && o.probeCount < offHeapProbeCount && !o.isRequired && !s.isMeasuring && s.loop != Whole && s.info.UsesNodeTrace && !s.thread.isTimingOnly
}

func (s *stream) probeOffHeap(ctx context.Context) (err error) {
	o := &s.thread.offHeap
	o.probeCount++
	o.isRequired, err = s.thread.Meter.ProbeOffHeap(ctx)
	return err
}

// maintainOffHeapProfiler starts the profiler when it is needed, and bounds its memory.
func (s *stream) maintainOffHeapProfiler(ctx context.Context) error {
	t := s.thread
	o, tracker := &t.offHeap, &t.joiner.OffHeap
	if !s.info.UsesNodeTrace || t.isTimingOnly {
		return nil
	}
	// A stopped profiler goes on recording until a full collection removes it. If none comes, one has to be forced.
	minorCount, majorCount := t.joiner.CollectionCount(model.Minor), t.joiner.CollectionCount(model.Major)
	if o.hasStoppedProfiler = o.hasStoppedProfiler && majorCount == o.stoppedMajorCount; o.hasStoppedProfiler && minorCount-o.stoppedMinorCount >= maxProfiledCollectionCount {
		if o.stoppedMinorCount = minorCount; s.window.settings != nil {
			return t.Meter.RequestCollection(ctx)
		}
		s.window.mustForce = true
	}
	switch {
	case tracker.NeedsProfiler() || o.isRequired && !tracker.IsProfiling():
		startNs, err := t.Meter.StartOffHeapProfiler(ctx)
		tracker.StartProfile(startNs)
		return err
	case tracker.WatchedCount() >= maxProfiledCollectionCount:
		if !o.hasStoppedProfiler {
			o.hasStoppedProfiler, o.stoppedMinorCount, o.stoppedMajorCount = true, minorCount, majorCount
		}
		return s.fetchOffHeapProfile(ctx, true)
	}
	return nil
}

// fetchOffHeapProfile stops the profiler if it is on, and corrects the segments whose collections it recorded.
func (s *stream) fetchOffHeapProfile(ctx context.Context, restarts bool) error {
	t := s.thread
	if !t.joiner.OffHeap.IsProfiling() {
		return nil
	}
	profile, err := t.Meter.StopOffHeapProfiler(ctx, restarts)
	if err != nil {
		return err
	}
	t.joiner.OffHeap.AddProfile(profile)
	s.builder.SettleOffHeap()
	return nil
}
