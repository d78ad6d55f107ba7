package recorder

import (
	"math"

	"gcprof/internal/recorder/meter"
	"gcprof/internal/recorder/sampler"
)

// A sample costs the profiled thread 3 to 6 µs, with its share of the fetch.
const (
	// A run of known length gets plannedSamplesPerMs, within these limits. A very short one pays for the minimum with its speed.
	minSampleCount, maxSampleCount = 4_000, 20_000
	plannedSamplesPerMs            = 1.0
	// A run of unknown length gets steadySamplesPerMs, which fills the protocol's window in a minute.
	steadySamplesPerMs = 0.6
	// A workload's warm-up gets spikeSamplesPerMs, so that a single large turn has several samples.
	spikeSamplesPerMs = 6.0
	// The meter's sampler adds about initialSampleCount for each doubling of the run's first seconds.
	initialSampleCount = 1_500

	// The intervals for an unknown rate of allocation. The protocol's has to last without a fetch.
	initialInterval, initialProtocolInterval = 4 << 10, 128 << 10
	// warmupInterval is for a program's warm-up, whose samples count only if it ends there.
	warmupInterval = 16 << 10

	// maxProtocolMs is the longest measurement for which one fetch at the end is enough. A killed process loses it.
	maxProtocolMs = 2_000
	// minProtocolInterval keeps a sudden rise in allocation from filling that single window.
	minProtocolInterval = 256
)

// A samplingPolicy is what is known when the sampler's interval is chosen.
type samplingPolicy struct {
	fixedInterval int64   // the user's choice, or 0
	plannedMs     float64 // how long the sampler will run, or 0
	isWarmup      bool
	seeksSpikes   bool // it is a workload's warm-up
	isOpenEnded   bool // the run has outlasted its first window
	usesProtocol  bool
}

func newSamplingPolicy(o Options, plannedMs float64) samplingPolicy {
	policy := samplingPolicy{fixedInterval: o.Interval, plannedMs: plannedMs}
	if o.Exact {
		policy.fixedInterval = sampler.Census
	}
	return policy
}

// choose returns the interval, and the settings for the meter's sampler unless the protocol's is to be used.
func (p samplingPolicy) choose(info meter.RuntimeInfo, loop Loop, bytesPerMs float64) (int64, *meter.SamplerSettings) {
	if info.CountsAllocations {
		return max(p.fixedInterval, sampler.Census), nil
	}
	samplesPerMs := steadySamplesPerMs
	isPlanned := p.plannedMs > 0 && !p.isOpenEnded && bytesPerMs > 0
	if isPlanned {
		samplesPerMs = min(max(p.plannedMs*plannedSamplesPerMs, minSampleCount), maxSampleCount) / p.plannedMs
		if p.plannedMs > float64(maxWindowDuration.Milliseconds()) {
			samplesPerMs = max(samplesPerMs, steadySamplesPerMs)
		}
	}
	if p.seeksSpikes {
		samplesPerMs = spikeSamplesPerMs
	}
	hasThreadSampler := info.HasThreadSampler && !p.usesProtocol
	interval := int64(min(bytesPerMs/samplesPerMs, math.MaxInt32/2))
	switch {
	case p.fixedInterval > 0:
		interval = p.fixedInterval
	case p.seeksSpikes:
		interval = max(interval, warmupInterval)
	case bytesPerMs == 0 && p.isWarmup && !hasThreadSampler:
		interval = warmupInterval
	case bytesPerMs == 0 && (hasThreadSampler || !info.HasHeapCounter):
		interval = initialInterval
	case bytesPerMs == 0:
		interval = initialProtocolInterval
	case hasThreadSampler && !isPlanned:
		interval = int64(bytesPerMs / 4)
	}
	if interval < sampler.MinInterval && p.fixedInterval == 0 {
		interval = sampler.Census
	}
	if loop == Whole && p.fixedInterval == 0 {
		interval = max(interval, initialInterval) // no turn's end would stop a sudden rise in allocation
	}

	fitsOneWindow := loop == Driven && isPlanned && p.plannedMs <= maxProtocolMs && interval >= minProtocolInterval &&
		bytesPerMs*p.plannedMs/float64(interval) <= maxWindowSampleCount
	if !hasThreadSampler || fitsOneWindow {
		if interval > sampler.Census && p.fixedInterval == 0 {
			interval = sampler.DistinctInterval(interval, info.HeapNumberSize)
		}
		return interval, nil
	}
	switch {
	case p.fixedInterval > 0:
		return interval, &meter.SamplerSettings{}
	case p.seeksSpikes:
		return interval, &meter.SamplerSettings{SamplesPerMs: samplesPerMs, MinInterval: warmupInterval}
	case isPlanned:
		// The interval stays, unless allocation rises to several times what was planned for.
		return interval, &meter.SamplerSettings{SamplesPerMs: 3 * samplesPerMs, MinInterval: interval}
	}
	return interval, &meter.SamplerSettings{SamplesPerMs: steadySamplesPerMs, InitialSampleCount: initialSampleCount, MinInterval: min(interval, initialInterval)}
}
