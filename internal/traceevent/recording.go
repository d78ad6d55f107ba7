package traceevent

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"gcprof/internal/model"
	"gcprof/internal/recorder/meter"
)

// A thread is what a trace has of one JavaScript thread.
type thread struct {
	frames      []frame
	collections []meter.TraceEvent

	callbackUs, pauseUs float64
}

func newThread(events []meter.TraceEvent) (t thread) {
	if t.frames = findFrames(events); len(t.frames) < 2 {
		t.frames = nil // a turn needs the start of the next frame
	}
	for _, f := range t.frames {
		t.callbackUs += max(f.callbacksEndUs-f.startUs, 1)
	}
	endUs := math.Inf(-1)
	for _, event := range events {
		// A marking step within a collection is part of that pause.
		if _, isCollection := event.Collection(0); isCollection && event.TimeUs >= endUs {
			t.collections, endUs = append(t.collections, event), event.TimeUs+event.DurationUs
			t.pauseUs += event.DurationUs
		}
	}
	return t
}

// Read reads the JSON of a trace: an array of events, or an object with one as traceEvents. The recording is of one
// thread: that with the most time in animation-frame callbacks or, if none has frames, in GC pauses. Its bytes are unknown.
func Read(data []byte) (*model.Recording, error) {
	d, err := decodeThreads(data)
	if err != nil {
		return nil, err
	}
	var threads []thread
	for _, id := range slices.SortedFunc(maps.Keys(d.threads), func(a, b threadID) int {
		return cmp.Or(cmp.Compare(a.process, b.process), cmp.Compare(a.thread, b.thread))
	}) {
		if t := newThread(d.threads[id]); len(t.frames)+len(t.collections) > 0 {
			threads = append(threads, t)
		}
	}
	if len(threads) == 0 {
		return nil, errors.New("the trace has no animation frames and no GC events; record it in the Performance panel of DevTools while the page runs")
	}
	main := slices.MaxFunc(threads, func(a, b thread) int {
		return cmp.Or(cmp.Compare(a.callbackUs, b.callbackUs), cmp.Compare(a.pauseUs, b.pauseUs))
	})
	r := &model.Recording{Runtime: model.Runtime{Name: model.UnknownRuntime}, GC: &model.GC{}}
	if d.isChromium {
		r.Runtime.Name = "chromium"
	}
	r.AddGap(model.GapBytes, "a performance trace has no allocations, so bytes and sites are unknown; gcprof run records them")
	criterion := "animation-frame callbacks"
	if main.frames == nil {
		criterion = "GC pauses"
		r.AddGap(model.GapTurns, "the trace has no animation frames, so it has no turns")
		for _, event := range main.collections {
			addCollection(r, newCollection(event, main.collections[0].TimeUs))
		}
	} else {
		addTurns(r, main)
	}
	if len(threads) > 1 {
		r.AddGap(model.GapThread, fmt.Sprintf("%d threads in the trace have frames or collections; this is the one with the most time in %s", len(threads), criterion))
	}
	return r, nil
}

func newCollection(event meter.TraceEvent, originUs float64) model.Collection {
	c, _ := event.Collection(0)
	return model.Collection{Kind: c.Kind, StartMs: (event.TimeUs - originUs) / 1e3, PauseMs: event.DurationUs / 1e3, Forced: c.Forced}
}

func addCollection(r *model.Recording, c model.Collection) {
	r.GC.AddCollection(c)
	r.Collections = model.AppendCollections(r.Collections, c)
}

// addTurns adds each of a thread's frames but the last as a turn, with the collections that start in it.
func addTurns(r *model.Recording, t thread) {
	originUs, collections := t.frames[0].startUs, t.collections
	lastTurns := map[model.CollectionKind]int{}
	var stopCount int
	for index, f := range t.frames[:len(t.frames)-1] {
		endUs, isStopped := f.findEnd(t.frames[index+1])
		if isStopped {
			stopCount++
		}
		step := model.Step{Turns: 1, StartMs: (f.startUs - originUs) / 1e3, Ms: (endUs - f.startUs) / 1e3}
		for ; len(collections) > 0 && collections[0].TimeUs < endUs; collections = collections[1:] {
			if collections[0].TimeUs < f.startUs {
				continue // before the first frame, or while the loop was stopped
			}
			c := newCollection(collections[0], originUs)
			c.Turn, c.SinceTurn, lastTurns[c.Kind] = index, lastTurns[c.Kind], index
			addCollection(r, c)
			var own model.GC
			own.AddCollection(c)
			step.Minor, step.Major, step.PauseMs = step.Minor+own.Minor, step.Major+own.Major, step.PauseMs+own.PauseMs
		}
		r.Series, r.Ms = r.Series.Append(step), r.Ms+step.Ms
		r.TurnNanos.Add(int64(math.Round(step.Ms*1e6)), 1)
	}
	r.Turns, r.IndividualTurnCount = len(t.frames)-1, len(t.frames)-1
	if r.Ms > 0 {
		r.GC.TimeShare = r.GC.PauseMs / r.Ms
	}
	r.MarkTurnsAsFrames()
	if stopCount > 0 {
		r.Warn(fmt.Sprintf("after %d of the frames, the page requested no other for over %d ms; that time and its collections are left out", stopCount, minIdleUs/1000))
	}
}
