package recorder

import (
	"context"

	"gcprof/internal/recorder/timeline"
)

// sampleWarmup runs the sampler in a workload's warm-up, at an interval that follows its rate of allocation.
// A program's warm-up is sampled already.
func (r *turnRecorder) sampleWarmup(ctx context.Context) error {
	s, bytesPerMs := r.stream, r.thread.bytesPerMs
	if s.loop != Driven || bytesPerMs == 0 && !s.info.CountsAllocations {
		return nil
	}
	policy := samplingPolicy{seeksSpikes: true}
	interval, _ := policy.choose(s.info, s.loop, bytesPerMs)
	switch {
	case !s.window.usesProtocol():
		return s.openWindow(ctx, policy)
	case s.hasWarmupSpike() || interval < 2*s.window.interval && 2*interval > s.window.interval:
		return nil
	}
	return s.replaceWindow(ctx)
}

// hasWarmupSpike reports whether the open window's samples are worth fetching in a warm-up, which may force a collection.
func (s *stream) hasWarmupSpike() bool {
	return s.keepsSpikes && (s.info.CountsAllocations || timeline.HasRareSpike(s.builder.Series(), s.window.firstTurn))
}
