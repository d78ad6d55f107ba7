package timeline

import (
	"slices"

	"gcprof/internal/model"
	"gcprof/internal/recorder/meter"
)

// Node's trace does not say how much ArrayBuffer storage a collection frees. Where little is allocated, a
// segment with a collection is taken to be like those without. Otherwise the meter's off-heap profiler is worth its cost.
const (
	// materialShare of the heap bytes between two collections is the least change of the off-heap counter that calls for it.
	materialShare = 0.01
	materialBytes = 1024
	// materialReportCount such reports are needed, since loading a program changes the counter too.
	materialReportCount = 3
	// A total growth, or a single fall, of this size calls for it at once.
	urgentGrowthBytes, urgentFallBytes = 16 << 20, 1 << 20
	// meanWeight is the weight of a new segment in the running mean.
	meanWeight = 1.0 / 64
)

// A Provisional is the off-heap bytes of a segment whose collections the profiler has recorded and not yet reported.
type Provisional struct {
	Estimate  int64 // what the segment was given
	Bytes     int64 // final once remaining is 0
	remaining int   // collections
	inScope   bool
}

// IsFinal reports whether the profile has arrived.
func (p *Provisional) IsFinal() bool { return p.remaining == 0 }

type watchedCollection struct {
	timeNs  int64
	segment *Provisional // nil outside the program's segments
}

type fetchedProfile struct {
	startNs int64
	meter.OffHeapProfile
}

// An OffHeapTracker works out the off-heap bytes of each segment.
type OffHeapTracker struct {
	// KnowsFreedBytes says that each collection comes with its own OffHeapFreed.
	KnowsFreedBytes bool

	profilerStartNs int64               // 0 while the profiler is off
	watched         []watchedCollection // that no profile has covered yet
	profiles        []fetchedProfile    // whose collections are not all resolved yet

	// The running mean of the segments of each kind that had no collection, and their number.
	means  [meter.Calibration + 1]float64
	counts [meter.Calibration + 1]int

	changedBytes, cycleBytes int64 // since the last call of NeedsProfiler
	grownBytes               int64
	materialCount            int
	isUrgent                 bool

	// UncertainCount is the number of collections that freed an unknown and probably large amount.
	UncertainCount int
}

func (t *OffHeapTracker) resolve(s *Segment, growth int64) {
	isProgram := s.Kind == meter.Inside || s.Kind == meter.Outside
	s.OffHeapBytes = growth
	pauseCount := 0
	for _, c := range s.Collections {
		s.OffHeapBytes += c.OffHeapFreed
		if c.Kind == model.Incremental {
			continue
		}
		if pauseCount++; t.isWatched(c.TimeNs) {
			if isProgram && s.Provisional == nil {
				s.Provisional = &Provisional{Bytes: growth}
			}
			if t.watched = append(t.watched, watchedCollection{c.TimeNs, s.Provisional}); isProgram {
				s.Provisional.remaining++
			}
		}
	}
	if t.matchProfiles(); t.KnowsFreedBytes || !isProgram {
		return
	}
	t.changedBytes += max(growth, -growth)
	t.cycleBytes += max(s.HeapBytes, 0) / int64(1+pauseCount)
	t.grownBytes += max(growth, 0)
	t.isUrgent = t.isUrgent || t.grownBytes >= urgentGrowthBytes || growth <= -urgentFallBytes
	// Segments of a program without turns have no common size, so there is no mean to go by.
	turnCount := float64(max(s.TurnCount, 1))
	switch {
	case pauseCount == 0 && (s.TurnCount > 0 || s.Kind == meter.Outside):
		t.counts[s.Kind]++
		t.means[s.Kind] += (float64(max(growth, 0))/turnCount - t.means[s.Kind]) * max(meanWeight, 1/float64(t.counts[s.Kind]))
	case pauseCount > 0 && growth != 0:
		s.OffHeapBytes = max(growth, int64(t.means[s.Kind]*turnCount+0.5))
		if s.Provisional == nil && max(growth, -growth) >= urgentFallBytes && t.counts[s.Kind] < 8*pauseCount {
			t.UncertainCount += pauseCount
		}
	}
	if s.Provisional != nil {
		s.Provisional.Estimate = max(s.OffHeapBytes, 0)
	}
}

// NeedsProfiler reports whether the program allocates enough off the heap for the profiler. Call it once for each report.
func (t *OffHeapTracker) NeedsProfiler() bool {
	if t.changedBytes >= materialBytes && float64(t.changedBytes) > materialShare*float64(t.cycleBytes) {
		t.materialCount++
	}
	t.changedBytes, t.cycleBytes = 0, 0
	return t.profilerStartNs == 0 && (t.isUrgent || t.materialCount >= materialReportCount)
}

// StartProfile notes that the profiler records from timeNs on.
func (t *OffHeapTracker) StartProfile(timeNs int64) { t.profilerStartNs = timeNs }

// IsProfiling reports whether the profiler is on.
func (t *OffHeapTracker) IsProfiling() bool { return t.profilerStartNs > 0 }

// WatchedCount is the number of collections that the profiler holds.
func (t *OffHeapTracker) WatchedCount() int { return len(t.watched) }

// AddProfile adds what the profiler recorded until it stopped at profile.StopNs.
func (t *OffHeapTracker) AddProfile(profile meter.OffHeapProfile) {
	t.profiles = append(t.profiles, fetchedProfile{t.profilerStartNs, profile})
	t.profilerStartNs = profile.RestartNs
	t.grownBytes, t.materialCount, t.isUrgent = 0, 0, false
	t.matchProfiles()
}

// isWatched reports whether a profiler was on at a time.
func (t *OffHeapTracker) isWatched(timeNs int64) bool {
	return t.profilerStartNs > 0 && timeNs >= t.profilerStartNs ||
		slices.ContainsFunc(t.profiles, func(p fetchedProfile) bool { return timeNs >= p.startNs && timeNs < p.StopNs })
}

// matchProfiles pairs the profiles' records with the collections that have been resolved, in order.
func (t *OffHeapTracker) matchProfiles() {
	for len(t.profiles) > 0 && len(t.watched) > 0 {
		profile, collection := &t.profiles[0], t.watched[0]
		if collection.timeNs >= profile.StopNs {
			t.profiles = t.profiles[1:]
			continue
		}
		if t.watched = t.watched[1:]; len(profile.Freed) == 0 {
			continue
		}
		if collection.segment != nil {
			collection.segment.Bytes += int64(profile.Freed[0])
			collection.segment.remaining--
		}
		profile.Freed = profile.Freed[1:]
	}
}
