package chromium

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"gcprof/internal/recorder"
)

// A page without turns is recorded until it has loaded and then been idle for a while, or at most for a limit.
const (
	idleTimeout      = 1500 * time.Millisecond
	wholePageTimeout = 10 * time.Second
	idlePollInterval = 100 * time.Millisecond
)

// watchForEnd returns a channel that is closed when a document is over: when a
// thread with turns or the main one says so, or when no turns have begun in time.
func (p *page) watchForEnd(main *recorder.Thread) (ended <-chan struct{}, stop func()) {
	ctx, cancel := context.WithCancel(p.Context)
	done := make(chan struct{})
	go func() {
		began, heapSizes := time.Now(), map[*recorder.Thread]float64{}
		for idleTime := time.Duration(0); ; {
			select {
			case <-ctx.Done():
				return
			case <-main.Exited():
				close(done)
				return
			case <-time.After(idlePollInterval):
			}
			threads := p.listThreads()
			if index := slices.IndexFunc(threads, (*recorder.Thread).HasHadTurn); index >= 0 {
				select {
				case <-threads[index].Exited():
				default:
					continue
				}
			} else if timeout := cmp.Or(p.config.Duration, wholePageTimeout); time.Since(began) > timeout && (p.config.Duration > 0 || !p.config.Headed) {
				if p.config.Duration == 0 {
					p.Warn(fmt.Sprintf("the page was still at work after %v, with no animation frame; use --duration for longer, or --turn FUNCTION for its turns", timeout))
				}
			} else {
				if idleTime += idlePollInterval; !p.endsWhenIdle() || p.isActive(ctx, threads, heapSizes) {
					idleTime = 0
				}
				var awaitsFrame bool
				if idleTime < idleTimeout || p.main.Evaluate(ctx, "gcprof.awaitsFrame()", &awaitsFrame) == nil && awaitsFrame {
					continue
				}
			}
			close(done)
			return
		}
	}()
	return done, cancel
}

// isActive reports whether the page is loading, or one of its threads has allocated since heapSizes was last updated.
func (p *page) isActive(ctx context.Context, threads []*recorder.Thread, heapSizes map[*recorder.Thread]float64) bool {
	const meterNoiseBytes = 16 << 10 // what polling the meter allocates
	isActive := !p.loaded.Load()
	for _, thread := range threads {
		asked := time.Now()
		usage, err := cdp.Call(ctx, thread.Conn, runtime.GetHeapUsage, cdp.Empty{})
		// A heap may shrink by a forced collection. A thread that is slow to answer is computing.
		isActive = isActive || err == nil && usage.UsedSize > heapSizes[thread]+meterNoiseBytes || time.Since(asked) > idlePollInterval
		heapSizes[thread] = usage.UsedSize
	}
	return isActive
}
