package traceevent

import (
	"encoding/json/v2"
	"slices"

	"gcprof/internal/recorder/meter"
)

const (
	// minIdleUs is how long a page must go without a pending callback for its loop to count as stopped.
	minIdleUs = 250_000
	// A CPU profiler that starts within maxProfilerDelayUs of the first frame is that of DevTools.
	maxProfilerDelayUs = 1_000_000
)

// A frame is the animation-frame callbacks that a thread ran for one rendering update.
type frame struct {
	startUs, callbacksEndUs float64
	// requestUs is when the earliest of its callbacks was requested; startUs of the previous frame if that is unknown.
	requestUs float64
}

// A callbackID names a callback among those of all the documents of a thread.
type callbackID struct {
	Document string  `json:"frame"`
	Number   float64 `json:"id"`
}

// findFrames groups a thread's callbacks. A callback begins a frame if it was requested after the current
// frame began, or if the compositor has begun another. Without either kind of evidence, each callback is a frame.
func findFrames(events []meter.TraceEvent) (frames []frame) {
	hasEvidence := slices.ContainsFunc(events, func(e meter.TraceEvent) bool { return e.Name == requestCallback || e.Name == beginFrame })
	requestTimes := map[callbackID]float64{}
	var current frame
	var previousStartUs float64
	beginsFrame := true
	for _, event := range events {
		var id callbackID
		_ = json.Unmarshal(event.Args.Data, &id) // an event without an ID matches no request but one without
		switch event.Name {
		case beginFrame:
			beginsFrame = true
		case requestCallback:
			requestTimes[id] = event.TimeUs
		case fireCallback:
			requestUs, isRequested := requestTimes[id]
			delete(requestTimes, id)
			if beginsFrame || !hasEvidence || isRequested && requestUs >= current.startUs {
				previousStartUs, current = current.startUs, frame{startUs: event.TimeUs, requestUs: event.TimeUs}
				frames, beginsFrame = append(frames, current), false
			}
			if !isRequested {
				requestUs = previousStartUs
			}
			current.requestUs, current.callbacksEndUs = min(current.requestUs, requestUs), event.TimeUs+event.DurationUs
			frames[len(frames)-1] = current
		}
	}
	return dropProfilerStart(frames, events)
}

// dropProfilerStart drops the frames up to the start of the CPU profiler, which blocks the thread for up to seconds.
func dropProfilerStart(frames []frame, events []meter.TraceEvent) []frame {
	index := slices.IndexFunc(events, func(e meter.TraceEvent) bool { return e.Name == startProfiler })
	if index < 0 || len(frames) == 0 || events[index].TimeUs > frames[0].startUs+maxProfilerDelayUs {
		return frames
	}
	return slices.DeleteFunc(frames, func(f frame) bool { return f.startUs < events[index].TimeUs+events[index].DurationUs })
}

// findEnd returns when a frame's turn ends: as the next frame starts, or with its own callbacks if the loop then stopped.
func (f frame) findEnd(next frame) (endUs float64, isStopped bool) {
	if next.requestUs-f.callbacksEndUs > minIdleUs {
		return f.callbacksEndUs, true
	}
	return next.startUs, false
}
