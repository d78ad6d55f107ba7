package sampler

import (
	"context"
	"fmt"

	"github.com/chromedp/cdproto/heapprofiler"

	"gcprof/inspector"
)

const (
	// Census is the sampling interval at which V8 records every allocation.
	Census = 1
	// MinInterval is the size of a typical allocation. A smaller interval would be no cheaper than a census.
	MinInterval = 32
)

// Retention says which allocations the sampler remembers.
type Retention int

// The retentions.
const (
	KeepAll       Retention = iota
	KeepSurvivors           // those that outlive the young generation
	KeepLive                // those still alive when sampling stops
)

// SendStart starts the sampler, with a mean of interval bytes between samples. With
// countAll, which only the embedded engine has, it keeps exact sums in place of samples.
func SendStart(ctx context.Context, conn *inspector.Conn, interval int64, retention Retention, countAll bool) (wait func() error) {
	if interval < 1 {
		// V8 does not survive an interval of 0.
		return func() error { return fmt.Errorf("the sampling interval must be at least 1 byte, not %d", interval) }
	}
	return conn.Send(ctx, heapprofiler.StartSampling.Method, struct {
		heapprofiler.StartSamplingParams
		CountAll bool `json:"gcprofCountAll,omitzero"`
	}{
		heapprofiler.StartSamplingParams{
			SamplingInterval:                 float64(interval),
			IncludeObjectsCollectedByMinorGC: new(retention == KeepAll),
			IncludeObjectsCollectedByMajorGC: new(retention != KeepLive),
		},
		countAll,
	}, nil)
}

// SendStop stops the sampler and fetches its profile, for which V8 forces a full collection.
func SendStop(ctx context.Context, conn *inspector.Conn) (wait func() (*Profile, error)) {
	var result struct {
		Profile Profile `json:"profile"`
	}
	replied := conn.Send(ctx, heapprofiler.StopSampling.Method, nil, &result)
	return func() (*Profile, error) {
		if err := replied(); err != nil {
			return nil, err
		}
		return &result.Profile, nil
	}
}

// Discard stops the sampler without fetching its profile, and so without a collection.
func Discard(ctx context.Context, conn *inspector.Conn) error {
	return conn.Call(ctx, heapprofiler.Disable.Method, nil, nil)
}

// IsRunning reports whether anyone has started the thread's sampler. V8 has only one, and lets anyone stop it.
func IsRunning(ctx context.Context, conn *inspector.Conn) bool {
	return conn.Call(ctx, heapprofiler.GetSamplingProfile.Method, nil, nil) == nil
}
