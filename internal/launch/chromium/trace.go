package chromium

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/io"
	"github.com/chromedp/cdproto/tracing"

	"gcprof/inspector"
	"gcprof/internal/model"
	"gcprof/internal/process"
	"gcprof/internal/recorder/meter"
)

const (
	// traceMark names the event that shows which thread of the trace is the meter's, and how its clock is set.
	traceMark = "gcprof"
	// clockToleranceNs is how far apart a browser's coarse performance.now and its trace may put one moment.
	clockToleranceNs = 250_000
)

// A tabTrace learns of collections from Chromium's trace, which is the only source of them. It can be read only by ending it.
type tabTrace struct {
	tab *inspector.Conn

	mu        sync.Mutex
	isStarted bool
	threads   []*threadTrace
}

// A threadTrace is the recorder.CollectionSource of one thread.
type threadTrace struct {
	*tabTrace
	conn *inspector.Conn

	events      []meter.TraceEvent // of any thread, until its own mark has been seen
	collections []meter.Collection
	completeNs  int64
	processID   int // of its renderer; 0 until its mark has been seen
}

func (t *tabTrace) forThread(conn *inspector.Conn) *threadTrace {
	t.mu.Lock()
	defer t.mu.Unlock()
	thread := &threadTrace{tabTrace: t, conn: conn}
	t.threads = append(t.threads, thread)
	return thread
}

// restart begins a trace for a new document.
func (t *tabTrace) restart(ctx context.Context) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.threads = nil; t.isStarted {
		_, _ = t.end(ctx) // only to make room for the next
	}
	return t.start(ctx)
}

func (t *tabTrace) start(ctx context.Context) error {
	t.isStarted = true
	return t.tab.Call(ctx, tracing.Start.Method, map[string]any{
		"transferMode": "ReturnAsStream",
		"traceConfig":  map[string][]string{"includedCategories": {"v8", "blink.user_timing"}, "excludedCategories": {"*"}},
	}, nil)
}

// end ends the trace, and returns its marks and GC events in order of time.
func (t *tabTrace) end(ctx context.Context) ([]meter.TraceEvent, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	completed := cdp.Events(ctx, t.tab, tracing.TracingComplete)
	if err := t.tab.Call(ctx, tracing.End.Method, nil, nil); err != nil {
		return nil, err
	}
	for event, err := range completed {
		if err != nil {
			return nil, err
		}
		text, err := readStream(ctx, t.tab, event.Stream)
		if err != nil {
			return nil, err
		}
		var file struct{ TraceEvents []meter.TraceEvent }
		err = json.Unmarshal(text, &file)
		events := slices.DeleteFunc(file.TraceEvents, func(e meter.TraceEvent) bool {
			c, isCollection := e.Collection(0)
			return e.Name != traceMark && (!isCollection || c.Kind == model.Incremental)
		})
		slices.SortStableFunc(events, func(a, b meter.TraceEvent) int { return cmp.Compare(a.TimeUs, b.TimeUs) })
		return events, err
	}
	return nil, inspector.ErrClosed
}

// Sync implements recorder.CollectionSource. If a busy browser has lost the mark, the collections are missing.
func (t *threadTrace) Sync(ctx context.Context, timeNs int64) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.completeNs >= timeNs {
		return nil
	}
	// A thread that waits cannot hand in its events. They are then read from its buffer, all but the last.
	if err := t.conn.Evaluate(ctx, "(function gcprof$mark(name) { performance.mark(name); performance.mark(name); performance.clearMarks(name); })('"+traceMark+"')", nil); err != nil {
		return err
	}
	events, err := t.end(ctx)
	if err = cmp.Or(err, t.start(ctx)); err != nil {
		return err
	}
	isMark := func(e meter.TraceEvent) bool { return e.Name == traceMark }
	markIndex := slices.IndexFunc(events, isMark)
	var mark meter.TraceEvent
	if markIndex >= 0 {
		mark = events[markIndex]
		t.processID = mark.ProcessID
	}
	events = slices.DeleteFunc(events, isMark)
	isOwn := func(e meter.TraceEvent) bool { return e.ProcessID == mark.ProcessID && e.ThreadID == mark.ThreadID }
	for _, thread := range t.threads {
		if thread != t {
			thread.events = append(thread.events, slices.DeleteFunc(slices.Clone(events), isOwn)...)
		}
	}
	var data struct{ StartTime float64 }
	if markIndex >= 0 && json.Unmarshal(mark.Args.Data, &data) == nil {
		for _, event := range slices.Concat(t.events, events) {
			if collection, _ := event.Collection(int64(data.StartTime*1e6 - mark.TimeUs*1e3)); isOwn(event) {
				t.collections = append(t.collections, collection)
			}
		}
	}
	t.events, t.completeNs = nil, timeNs
	return nil
}

// TakeCollections implements recorder.CollectionSource.
func (t *threadTrace) TakeCollections() (collections []meter.Collection, completeNs int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	collections, t.collections = t.collections, nil
	return collections, t.completeNs
}

// readPeakRSS returns that of the thread's renderer, or 0.
func (t *threadTrace) readPeakRSS() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return process.ReadPeakRSS(t.processID)
}

// readStream reads and closes one of the browser's streams.
func readStream(ctx context.Context, session cdp.Session, handle io.StreamHandle) ([]byte, error) {
	var content []byte
	for {
		var part struct {
			Base64 bool   `json:"base64Encoded"`
			Data   string `json:"data"`
			EOF    bool   `json:"eof"`
		}
		if err := session.Call(ctx, io.Read.Method, io.ReadParams{Handle: handle}, &part); err != nil {
			return nil, err
		}
		data, err := decodeBody(part.Data, part.Base64)
		if content = append(content, data...); err != nil || part.EOF {
			return content, cmp.Or(err, session.Call(ctx, io.Close.Method, io.CloseParams{Handle: handle}, nil))
		}
	}
}
