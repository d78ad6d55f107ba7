// Package traceevent reads a DevTools performance trace as a recording whose turns are the page's animation frames.
package traceevent

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"gcprof/internal/recorder/meter"
)

// The names of the events that are read, besides those of collections.
const (
	fireCallback    = "FireAnimationFrame"
	requestCallback = "RequestAnimationFrame"
	beginFrame      = "BeginMainThreadFrame"
	startProfiler   = "CpuProfiler::StartProfiling"
)

// maxTimeUs bounds a timestamp or a duration, so that its nanoseconds fit an int64.
const maxTimeUs = 4e15

// ErrNotTrace is the error of a JSON object without the member traceEvents.
var ErrNotTrace = errors.New("JSON that is not a performance trace")

var errOwnTrace = errors.New("gcprof wrote this trace, for Perfetto and DevTools; give report the recording (.pb.gz) instead")

type threadID struct{ process, thread int }

// A decoder keeps the few kinds of event that a recording needs, by thread.
type decoder struct {
	*jsontext.Decoder
	threads    map[threadID][]meter.TraceEvent
	eventCount int
	isChromium bool
}

// decodeThreads returns each thread's events in order of time, with pairs of begin and end events made complete events.
func decodeThreads(data []byte) (*decoder, error) {
	d := &decoder{threads: map[threadID][]meter.TraceEvent{}}
	d.Decoder = jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	var err error
	if d.PeekKind() == '{' {
		err = d.decodeObject()
	} else if err = d.decodeArray(); errors.Is(err, io.ErrUnexpectedEOF) && len(bytes.Trim(data[d.InputOffset():], ", \t\r\n")) == 0 {
		err = nil // the format lets a bare array omit its closing bracket
	}
	if _, isSyntactic := errors.AsType[*jsontext.SyntacticError](err); isSyntactic {
		return nil, fmt.Errorf("truncated or damaged JSON (%.200s)", err.Error())
	}
	for id, events := range d.threads {
		slices.SortStableFunc(events, func(a, b meter.TraceEvent) int { return cmp.Compare(a.TimeUs, b.TimeUs) })
		d.threads[id] = joinPairs(events)
	}
	return d, err
}

func (d *decoder) decodeObject() error {
	hasEvents := false
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() != '}' {
		var name jsontext.Token
		switch name, err = d.ReadToken(); {
		case err != nil:
		case name.String() == "traceEvents":
			hasEvents, err = true, d.decodeArray()
		default:
			err = d.SkipValue()
		}
	}
	if err == nil && !hasEvents {
		return ErrNotTrace
	}
	return err
}

func (d *decoder) decodeArray() error {
	token, err := d.ReadToken()
	if err == nil && token.Kind() != '[' {
		return errors.New("traceEvents is not an array")
	}
	for err == nil && d.PeekKind() != ']' {
		var value jsontext.Value
		if value, err = d.ReadValue(); err == nil {
			err = d.decodeEvent(value)
		}
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return err
}

func (d *decoder) decodeEvent(value jsontext.Value) error {
	index := d.eventCount
	d.eventCount++
	// Other events are not decoded further, since their arguments have types of their own.
	var header struct {
		Name     string `json:"name"`
		Category string `json:"cat"`
	}
	if json.Unmarshal(value, &header, d.Options()) != nil {
		return fmt.Errorf("not a performance trace: element %d is not an event", index)
	}
	if header.Category == "gcprof" {
		return errOwnTrace
	}
	isFrameEvent := header.Name == fireCallback || header.Name == requestCallback || header.Name == beginFrame
	d.isChromium = d.isChromium || isFrameEvent || header.Name == "TracingStartedInBrowser"
	event := meter.TraceEvent{Name: header.Name}
	if _, isCollection := event.Collection(0); !isCollection && !isFrameEvent && header.Name != startProfiler {
		return nil
	}
	if err := json.Unmarshal(value, &event, d.Options()); err != nil {
		return fmt.Errorf("event %d, %s, is damaged (%.200s)", index, header.Name, err.Error())
	}
	if math.Abs(event.TimeUs) > maxTimeUs || event.DurationUs > maxTimeUs {
		return fmt.Errorf("event %d, %s: ts %g or dur %g is out of range", index, header.Name, event.TimeUs, event.DurationUs)
	}
	if event.DurationUs >= 0 { // an event that had not ended with the trace may have -1
		id := threadID{event.ProcessID, event.ThreadID}
		d.threads[id] = append(d.threads[id], event)
	}
	return nil
}

// joinPairs gives each begin event the duration up to its end event. It drops the end events, and any begin event without one.
func joinPairs(events []meter.TraceEvent) []meter.TraceEvent {
	openIndexes := map[string]int{}
	for i, event := range events {
		if begin, isOpen := openIndexes[event.Name]; isOpen && event.Phase == "E" {
			events[begin].Phase, events[begin].DurationUs = "X", event.TimeUs-events[begin].TimeUs
			delete(openIndexes, event.Name)
		} else if event.Phase == "B" {
			openIndexes[event.Name] = i
		}
	}
	return slices.DeleteFunc(events, func(e meter.TraceEvent) bool { return e.Phase == "B" || e.Phase == "E" })
}
