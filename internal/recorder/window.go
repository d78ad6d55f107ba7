package recorder

import (
	"cmp"
	"context"
	"time"

	"gcprof/internal/recorder/meter"
	"gcprof/internal/recorder/sampler"
)

// V8 keeps every sample until sampling stops, so a long run is taken in windows. The meter's own sampler ends one with each
// report. The protocol's forces a collection, so its window ends only when it is full or a minute old.
const (
	maxWindowSampleCount = 40_000
	// Where the meter's sampler could have been used, the protocol's was chosen for a window that would not fill.
	maxSingleWindowSampleCount = 150_000
	maxWindowDuration          = time.Minute
	// maxBlindWindowDuration applies while neither a counter nor an earlier window tells how many samples there are.
	maxBlindWindowDuration = 2 * time.Second
)

// A samplingWindow is the state of a stream's sampler.
type samplingWindow struct {
	policy samplingPolicy
	// interval is 0 while the sampler is off.
	interval, currentInterval int64
	// settings is nil for the protocol's sampler.
	settings *meter.SamplerSettings

	openedAt         time.Time
	firstTurn        int // of the stream
	isPauseRequested bool
	mustForce        bool // a collection is needed to remove stopped off-heap profilers
}

func (w *samplingWindow) usesProtocol() bool { return w.interval > 0 && w.settings == nil }

// openWindow starts the sampler, or plans for the meter to start it with the next slice.
func (s *stream) openWindow(ctx context.Context, policy samplingPolicy) error {
	if s.thread.hasForeignSampler || s.thread.isTimingOnly {
		return nil
	}
	interval, settings := policy.choose(s.info, s.loop, s.thread.bytesPerMs)
	s.window = samplingWindow{policy: policy, interval: interval, currentInterval: interval, settings: settings, openedAt: time.Now(), firstTurn: s.turnCount}
	if settings != nil {
		return nil
	}
	return s.thread.StartSampling(ctx, interval, sampler.KeepAll)
}

// closeWindow stops the protocol's sampler, if it is on.
func (s *stream) closeWindow(ctx context.Context, keepsSamples bool) error {
	return s.sendCloseWindow(ctx, keepsSamples)()
}

func (s *stream) sendCloseWindow(ctx context.Context, keepsSamples bool) (wait func() error) {
	t, usesProtocol := s.thread, s.window.usesProtocol()
	window := pendingWindow{endNs: t.joiner.LastReadingNs(), interval: s.window.interval}
	elapsedMs := max(float64(time.Since(s.window.openedAt))/float64(time.Millisecond), 1)
	if s.window.interval, s.window.settings = 0, nil; !usesProtocol {
		return func() error { return nil }
	}
	if s.info.HasHeapCounter && s.isMeasuring {
		t.bytesPerMs = max(float64(s.estimateWindowBytes()), 1) / elapsedMs
	}
	if !keepsSamples {
		s.pending = append(s.pending, window)
		return func() error { return sampler.Discard(ctx, t.Conn) }
	}
	if s.info.ListsCollections && !s.info.CountsAllocations {
		t.joiner.ExpectForced()
	}
	stopped := t.sendStopSampling(ctx)
	return func() (err error) {
		if window.profile, err = stopped(); err == nil && !s.info.HasHeapCounter {
			t.bytesPerMs = float64(max(len(window.profile.Samples), 1)) * float64(max(window.interval, sampler.MinInterval)) / elapsedMs
		}
		s.pending = append(s.pending, window)
		return err
	}
}

func (s *stream) estimateWindowBytes() int64 {
	if !s.info.HasHeapCounter {
		return int64(s.thread.bytesPerMs * float64(time.Since(s.window.openedAt).Milliseconds()))
	}
	return s.builder.WindowBytes() + s.thread.joiner.UnresolvedBytes()
}

// estimateFetchTime allows for the forced collection of a large heap.
func (s *stream) estimateFetchTime() time.Duration {
	const timePerGigabyte = 10 * time.Second
	if count := len(s.lastReport.Readings); count > 0 && s.window.usesProtocol() && !s.info.CountsAllocations {
		return time.Duration(float64(timePerGigabyte) * float64(s.lastReport.Readings[count-1].HeapBytes) / 1e9)
	}
	return 0
}

func (s *stream) isWindowFull() bool {
	w := s.window
	// The engine keeps sums, not samples, and stopping it would change what it says of fates.
	if !w.usesProtocol() || s.info.CountsAllocations && w.interval == sampler.Census {
		return false
	}
	maxSampleCount, maxDuration := int64(maxWindowSampleCount), maxWindowDuration
	if s.info.HasThreadSampler {
		maxSampleCount = maxSingleWindowSampleCount
	}
	if !s.info.HasHeapCounter && s.thread.bytesPerMs == 0 {
		maxDuration = maxBlindWindowDuration
	}
	return w.mustForce || s.estimateWindowBytes()/max(w.interval, sampler.MinInterval) >= maxSampleCount || time.Since(w.openedAt) >= maxDuration
}

// maintainWindow replaces a full window during a slice. It first tries to end the slice, so that no turn has the pause.
func (s *stream) maintainWindow(ctx context.Context) error {
	switch {
	case !s.isWindowFull():
		return nil
	case s.loop != Whole && !s.window.isPauseRequested:
		s.window.isPauseRequested = true
		return s.thread.Meter.Pause(ctx)
	}
	return s.replaceWindow(ctx)
}

// replaceWindow fetches the protocol's window, or discards it in a warm-up, and opens the next.
func (s *stream) replaceWindow(ctx context.Context) error {
	ctx, cancel := extendTimeout(ctx)
	defer cancel()
	policy := s.window.policy
	policy.isOpenEnded, policy.usesProtocol = true, policy.usesProtocol || s.isRunning
	closed := s.sendCloseWindow(ctx, s.isMeasuring || s.window.mustForce || s.hasWarmupSpike())
	if s.isRunning && s.isMeasuring {
		// Sent together, the two commands leave the thread no time between them.
		return cmp.Or(s.openWindow(ctx, policy), closed(), s.sync(ctx))
	}
	return cmp.Or(closed(), s.sync(ctx), s.openWindow(ctx, policy))
}
