package chromium

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"gcprof/inspector"
	"gcprof/internal/model"
	"gcprof/internal/recorder/meter"
)

const offHeapWarning = "the page allocates " + model.KindOffHeap + ", which Chromium cannot count: it is not in these figures, and the heap's are from samples. " +
	"The typed arrays among the sites show who makes it"

// An offHeapWatch notices a page that allocates ArrayBuffer storage. A page's only
// counter adds that storage to the heap, and nothing tells how much of it a
// collection frees; so for such a page the counter is given up, and the samples make the totals.
type offHeapWatch struct {
	conn *inspector.Conn
	warn func()

	lastBytes       float64
	riseCount       int // in a row
	hasReading      bool
	wasMeasuring    bool
	grewInMeasuring bool
}

// storageNoiseBytes is a rise that shows no buffer: the browser counts its own short strings as storage too.
const storageNoiseBytes = 64

// check is the recorder.Thread's CheckCounters.
func (w *offHeapWatch) check(ctx context.Context, info *meter.RuntimeInfo, isMeasuring bool) {
	usage, err := cdp.Call(ctx, w.conn, runtime.GetHeapUsage, cdp.Empty{})
	if err != nil {
		return // the recorder's next command fails too
	}
	if w.riseCount++; !w.hasReading || usage.BackingStorageSize <= w.lastBytes+storageNoiseBytes {
		w.riseCount = 0
	}
	if w.riseCount > 0 && isMeasuring && w.wasMeasuring {
		w.grewInMeasuring = true
		w.warn()
	}
	// A page that is still loading makes buffers too, so a warm-up needs several rises.
	info.HasHeapCounter = !w.grewInMeasuring && (isMeasuring || w.riseCount < 2)
	info.HasOffHeapCounter = info.HasHeapCounter // which then reads 0
	w.lastBytes, w.hasReading, w.wasMeasuring = usage.BackingStorageSize, true, isMeasuring
}
