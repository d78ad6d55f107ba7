package meter

import (
	"context"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"gcprof/inspector"
	"gcprof/internal/model"
)

const (
	// markerPrefix starts the name of the event that each meter adds to the trace with a report. Its threadId follows.
	markerPrefix = "gcprof "
	// resumedEvent follows each flush, during which Node records no events.
	resumedEvent = "gcprof:resumed"
	// maxBufferedCollections bounds the events of a thread that nobody records.
	maxBufferedCollections = 100_000
	// flushRetryInterval is how long to wait for a flush that is under way before asking for another.
	flushRetryInterval = 20 * time.Millisecond
)

// A NodeTrace has the collections of all threads of a Node process. The category v8 costs three events a
// collection, and has their times and sizes without the JavaScript heap or the event loop being involved.
type NodeTrace struct {
	main *Client

	mu         sync.Mutex
	updated    chan struct{} // closed and replaced whenever events arrive
	completeNs int64         // all events before this time have arrived
	flushUs    float64       // when the main thread last began a flush
	flushes    []interval    // the latest ones
	systemIDs  map[int]int   // the trace's ID for each of Node's threadIds
	threads    map[int]*tracedThread
}

type tracedThread struct {
	collections []Collection
	open        *TraceEvent // the start of a collection whose end has not arrived
	lastUs      float64

	lastMinor   TraceEvent
	minorGapsUs [3]float64 // the CPU times between the latest minor collections
}

type interval struct{ startUs, endUs float64 }

// StartNodeTrace starts tracing in the process whose main thread the client belongs to. It lasts as long as the connection.
func StartNodeTrace(ctx context.Context, main *Client) (*NodeTrace, error) {
	t := &NodeTrace{main: main, updated: make(chan struct{}), systemIDs: map[int]int{}, threads: map[int]*tracedThread{}}
	messages, _ := main.conn.Subscribe("NodeTracing.dataCollected")
	go func() {
		for message := range messages {
			var data struct {
				Events []TraceEvent `json:"value"`
			}
			// The program may trace other categories, whose arguments have any type. The rest is still decoded.
			_ = json.Unmarshal(message, &data, jsonv1.ReportErrorsWithLegacySemantics(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
			t.addEvents(data.Events)
		}
	}()
	return t, main.conn.Call(ctx, "NodeTracing.start", map[string]any{"traceConfig": map[string]any{"includedCategories": []string{"v8"}}}, nil)
}

// Stop ends tracing, for a connection that stays open.
func (t *NodeTrace) Stop(ctx context.Context) error {
	return t.main.conn.Call(ctx, "NodeTracing.stop", nil, nil)
}

func (t *NodeTrace) addEvents(events []TraceEvent) {
	t.mu.Lock()
	defer t.mu.Unlock()
	const keptFlushCount = 64
	var threadEvents []TraceEvent
	for _, event := range events {
		if suffix, isMarker := strings.CutPrefix(event.Name, markerPrefix); isMarker {
			threadEvents = append(threadEvents, event)
			threadID, _ := strconv.Atoi(suffix) // the meter writes nothing else
			t.systemIDs[threadID] = event.ThreadID
			if t.completeNs = max(t.completeNs, int64(event.TimeUs+1)*1e3); threadID == 0 {
				t.flushUs = event.TimeUs
			}
		} else if event.Name == resumedEvent {
			t.flushes = append(t.flushes[max(0, len(t.flushes)-keptFlushCount):], interval{t.flushUs, event.TimeUs})
		} else if _, isCollection := traceEventKinds[event.Name]; isCollection {
			threadEvents = append(threadEvents, event)
		}
	}
	for _, event := range threadEvents {
		if t.threads[event.ThreadID] == nil {
			t.threads[event.ThreadID] = &tracedThread{}
		}
		if event.ThreadID == t.systemIDs[0] {
			t.threads[event.ThreadID].addEvent(event, nil)
		} else {
			t.threads[event.ThreadID].addEvent(event, t.flushes)
		}
	}
	close(t.updated)
	t.updated = make(chan struct{})
}

// addEvent adds an event of a thread that kept running during the flushes.
func (t *tracedThread) addEvent(event TraceEvent, flushes []interval) {
	if event.TimeUs < t.lastUs {
		return // Node flushes a slot again if another thread has claimed it and not yet filled it
	}
	t.lastUs = event.TimeUs
	if event.Name != "MinorGC" {
		t.minorGapsUs, t.lastMinor = [3]float64{}, TraceEvent{} // the time until the next is not the program's alone
	}
	switch {
	case strings.HasPrefix(event.Name, markerPrefix):
		return
	case event.Phase == "B":
		t.open = &event
		return
	case event.Phase == "E" && t.open != nil:
		end := event
		event, t.open = *t.open, nil
		event.DurationUs, event.Args.UsedHeapSizeAfter = end.TimeUs-event.TimeUs, end.Args.UsedHeapSizeAfter
	case event.Phase == "E" || t.open != nil: // its start was lost, or it is part of the open collection
		return
	}
	collection, _ := event.Collection(0)
	if collection.Kind == model.Minor {
		t.addUnrecorded(event, collection, flushes)
	}
	if t.collections = append(t.collections, collection); len(t.collections) > maxBufferedCollections {
		t.collections = t.collections[maxBufferedCollections/2:]
	}
}

// addUnrecorded adds the minor collections that a worker had during the flushes since its last one.
// Where those before were regular, it takes them to be as frequent, and like the next one.
func (t *tracedThread) addUnrecorded(event TraceEvent, next Collection, flushes []interval) {
	var last interval
	var unrecordedUs float64
	for _, flush := range flushes {
		if flush.endUs > t.lastMinor.TimeUs && flush.startUs < event.TimeUs {
			last, unrecordedUs = flush, unrecordedUs+flush.endUs-flush.startUs
		}
	}
	gapUs, count := event.CPUUs-t.lastMinor.CPUUs, 0.0
	if usualUs := slices.Max(t.minorGapsUs[:]); usualUs < 2*slices.Min(t.minorGapsUs[:]) {
		count = max(0, min(math.Floor(gapUs/usualUs+0.25)-1, math.Ceil(unrecordedUs/usualUs)))
	}
	next.TimeNs = int64(min((last.startUs+last.endUs)/2, event.TimeUs) * 1e3)
	if len(t.collections) > 0 {
		next.TimeNs = max(next.TimeNs, t.collections[len(t.collections)-1].TimeNs)
	}
	for range int(count) {
		t.collections = append(t.collections, next)
	}
	if t.lastMinor.TimeUs > 0 {
		t.minorGapsUs = [3]float64{t.minorGapsUs[1], t.minorGapsUs[2], gapUs / (count + 1)}
	}
	t.lastMinor = event
}

// ForThread returns the collections of the thread with Node's threadId.
func (t *NodeTrace) ForThread(threadID int) ThreadTrace { return ThreadTrace{t, threadID} }

// A ThreadTrace is one thread's part of a NodeTrace.
type ThreadTrace struct {
	*NodeTrace
	threadID int
}

// TakeCollections returns the collections since the last call, and the time up to which none is missing.
func (t ThreadTrace) TakeCollections() (collections []Collection, completeNs int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	systemID, isKnown := t.systemIDs[t.threadID]
	if !isKnown {
		return nil, 0
	}
	if thread := t.threads[systemID]; thread != nil {
		collections, thread.collections = thread.collections, nil
	}
	return collections, t.completeNs
}

// Sync waits until the trace is complete up to timeNs. Only the main thread can flush it.
func (t ThreadTrace) Sync(ctx context.Context, timeNs int64) error {
	flushDelay := flushRetryInterval
	if t.threadID != 0 {
		flushDelay = 0
	}
	for ; ; flushDelay = flushRetryInterval {
		t.mu.Lock()
		isComplete, updated := t.completeNs >= timeNs, t.updated
		t.mu.Unlock()
		if isComplete {
			return nil
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-t.main.conn.Closed():
			return inspector.ErrClosed
		case <-updated:
		case <-time.After(flushDelay):
			if err := t.main.Flush(ctx); err != nil {
				return err
			}
		}
	}
}
