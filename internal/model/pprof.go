package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
)

// formatVersion counts incompatible changes to what a recording stores. Every
// released version must keep opening; testdata holds a file of each.
const formatVersion = 2

// commentPrefix starts the comment that holds all that pprof has no field for.
// pprof's reports hide comments that start with '#'.
const commentPrefix = "#gcprof "

type storedRecording struct {
	Format int `json:"format"`
	*Recording
}

// Write writes the recording as gzipped pprof.
func (r *Recording) Write(w io.Writer) error {
	p, err := r.Profile()
	if err != nil {
		return err
	}
	return p.Write(w)
}

// Profile returns the recording in pprof's model.
func (r *Recording) Profile() (*profile.Profile, error) {
	meta, err := json.Marshal(storedRecording{formatVersion, r})
	if err != nil {
		return nil, err
	}
	// A mapping that claims its symbols keeps pprof from looking for a binary.
	mapping := &profile.Mapping{ID: 1, File: r.Runtime.Name, HasFunctions: true, HasFilenames: true, HasLineNumbers: true}
	p := &profile.Profile{
		SampleType:        []*profile.ValueType{{Type: "alloc_objects", Unit: "count"}, {Type: "alloc_space", Unit: "bytes"}},
		DefaultSampleType: "alloc_space",
		PeriodType:        &profile.ValueType{Type: "space", Unit: "bytes"},
		Period:            max(r.Interval, 1),
		DurationNanos:     int64(r.Ms * 1e6),
		Mapping:           []*profile.Mapping{mapping},
		Comments:          []string{commentPrefix + string(meta)},
	}
	if !r.Started.IsZero() {
		p.TimeNanos = r.Started.UnixNano()
	}
	locations := locationTable{p: p, byFrame: map[Frame]*profile.Location{}, functions: map[Frame]*profile.Function{}}
	for _, s := range r.Samples {
		for part := range s.SplitByTurns() {
			p.Sample = append(p.Sample, encodeSample(part, locations))
		}
	}
	if r.Outside != nil {
		for _, s := range r.Outside.Samples {
			sample := encodeSample(s, locations)
			sample.Label[outsideLabel] = []string{"true"}
			p.Sample = append(p.Sample, sample)
		}
	}
	if r.LateWarmup != nil {
		for _, s := range r.LateWarmup.Samples {
			for part := range s.SplitByTurns() {
				sample := encodeSample(part, locations)
				sample.Label[warmupLabel] = []string{"true"}
				p.Sample = append(p.Sample, sample)
			}
		}
	}
	return p, nil
}

// The labels that place a sample on the timeline. pprof drops a numeric label of 0, so turnCountLabel marks the presence of both.
const (
	turnLabel      = "turn"
	turnCountLabel = "turn_count"
	outsideLabel   = "outside_turns"
	warmupLabel    = "warmup"
)

// encodeSample converts a sample with at most one element in Turns.
func encodeSample(s Sample, locations locationTable) *profile.Sample {
	sample := &profile.Sample{Value: []int64{s.Count, s.Bytes}, Label: map[string][]string{}, NumLabel: map[string][]int64{}, NumUnit: map[string][]string{}}
	for _, frame := range s.Stack {
		sample.Location = append(sample.Location, locations.of(*frame))
	}
	for name, value := range map[string]string{"kind": s.Kind, "fate": string(s.Fate), "thread": s.Thread} {
		if value != "" {
			sample.Label[name] = []string{value}
		}
	}
	if s.Size != 0 {
		sample.NumLabel["bytes"], sample.NumUnit["bytes"] = []int64{s.Size}, []string{"bytes"}
	}
	for _, share := range s.Turns {
		sample.NumLabel[turnLabel], sample.NumUnit[turnLabel] = []int64{int64(share.First)}, []string{turnLabel}
		sample.NumLabel[turnCountLabel] = []int64{int64(share.Count)}
	}
	return sample
}

type locationTable struct {
	p         *profile.Profile
	byFrame   map[Frame]*profile.Location
	functions map[Frame]*profile.Function
}

func (t locationTable) of(frame Frame) *profile.Location {
	if location := t.byFrame[frame]; location != nil {
		return location
	}
	key := Frame{Function: frame.Function, File: frame.File, Start: frame.Start}
	function := t.functions[key]
	if function == nil {
		// With no SystemName, pprof does not take a name such as "(anonymous)" for C++ and strip it.
		function = &profile.Function{ID: uint64(len(t.p.Function) + 1), Name: frame.Function, Filename: frame.File, StartLine: int64(frame.Start)}
		t.functions[key] = function
		t.p.Function = append(t.p.Function, function)
	}
	location := &profile.Location{
		ID:      uint64(len(t.p.Location) + 1),
		Mapping: t.p.Mapping[0],
		Line:    []profile.Line{{Function: function, Line: int64(frame.Line), Column: int64(frame.Column)}},
	}
	t.byFrame[frame] = location
	t.p.Location = append(t.p.Location, location)
	return location
}

// Read reads a recording that Write wrote.
func Read(from io.Reader) (*Recording, error) {
	p, err := profile.Parse(from)
	if err != nil {
		return nil, fmt.Errorf("truncated, or not a pprof file (%w)", err)
	}
	r, err := readComment(p.Comments)
	if err != nil {
		return nil, err
	}
	if len(p.SampleType) != 2 || p.SampleType[1].Type != "alloc_space" {
		return nil, errors.New("its sample types are not alloc_objects and alloc_space")
	}
	frames := make(map[*profile.Location]*Frame, len(p.Location))
	for _, location := range p.Location {
		if len(location.Line) != 1 {
			return nil, errors.New("it is damaged: a location is not one place in a function")
		}
		at := location.Line[0]
		frames[location] = &Frame{
			Function: at.Function.Name, File: at.Function.Filename,
			Line: int(at.Line), Column: int(at.Column), Start: int(at.Function.StartLine),
		}
	}
	for _, encoded := range p.Sample {
		into := r
		if first(encoded.Label[outsideLabel]) != "" && r.Outside != nil {
			into = r.Outside
		} else if first(encoded.Label[warmupLabel]) != "" && r.LateWarmup != nil {
			into = r.LateWarmup
		}
		into.Samples = appendSample(into.Samples, encoded, frames)
	}
	if err := r.validate(); err != nil {
		return nil, err
	}
	return r, nil
}

// appendSample decodes a sample, and rejoins it with the previous one if SplitByTurns made both.
func appendSample(samples []Sample, encoded *profile.Sample, frames map[*profile.Location]*Frame) []Sample {
	s := Sample{
		Stack: make([]*Frame, len(encoded.Location)), Size: first(encoded.NumLabel["bytes"]), Count: encoded.Value[0], Bytes: encoded.Value[1],
		Kind: first(encoded.Label["kind"]), Fate: Fate(first(encoded.Label["fate"])), Thread: first(encoded.Label["thread"]),
	}
	for depth, location := range encoded.Location {
		s.Stack[depth] = frames[location]
	}
	if count := first(encoded.NumLabel[turnCountLabel]); count > 0 {
		s.Turns = []TurnShare{{int(first(encoded.NumLabel[turnLabel])), int(count), s.Bytes}}
	}
	if len(samples) == 0 || s.Turns == nil {
		return append(samples, s)
	}
	last := &samples[len(samples)-1]
	if last.Turns == nil || last.Turns[len(last.Turns)-1].First >= s.Turns[0].First ||
		last.Size != s.Size || last.Kind != s.Kind || last.Fate != s.Fate || last.Thread != s.Thread || !slices.Equal(last.Stack, s.Stack) {
		return append(samples, s)
	}
	last.Count, last.Bytes, last.Turns = last.Count+s.Count, last.Bytes+s.Bytes, append(last.Turns, s.Turns[0])
	return samples
}

// migrateFormat1 fills in what format 1 lacks and its other fields determine.
func migrateFormat1(r *Recording) {
	// Its time leaves out the intervals between turns, while its pauses include them.
	if r.GC != nil && r.GC.PauseMs <= r.Ms && r.Ms > 0 {
		r.GC.TimeShare = r.GC.PauseMs / r.Ms
	}
	// It has the gaps that it knows of among its warnings.
	for _, warning := range r.Warnings {
		if strings.HasPrefix(warning, "the run ended during its warm-up") {
			r.AddGap(GapWarmup, warning)
		} else if strings.Contains(warning, "only the main thread is profiled") || strings.HasPrefix(warning, "Deno does not hold a new worker") {
			r.AddGap(GapThread, warning)
		}
	}
	r.Warnings = slices.DeleteFunc(r.Warnings, func(warning string) bool {
		return slices.ContainsFunc(r.Gaps, func(gap Gap) bool { return gap.Detail == warning })
	})
	if r.IndividualTurnCount > 0 && r.IndividualTurnCount < r.Turns {
		r.Warn(fmt.Sprintf("median, p99 and largest are of the %d turns that were measured individually", r.IndividualTurnCount))
		r.Gaps = append(r.Gaps, Gap{Kind: GapLargestTurn})
	}
}

func readComment(comments []string) (*Recording, error) {
	var found *Recording
	for _, comment := range comments {
		text, ours := strings.CutPrefix(comment, commentPrefix)
		if !ours {
			continue
		}
		if found != nil {
			return nil, errors.New("it joins several recordings, so its turns are unknown; give gcprof the original files")
		}
		stored := storedRecording{Recording: &Recording{}}
		err := json.Unmarshal([]byte(text), &stored)
		if stored.Format > formatVersion {
			return nil, fmt.Errorf("it has format %d, from a newer gcprof; upgrade to read it", stored.Format)
		}
		if err != nil {
			return nil, fmt.Errorf("its description of the run is damaged (%w)", err)
		}
		if found = stored.Recording; stored.Format == 1 {
			migrateFormat1(found)
		}
	}
	if found == nil {
		return nil, errors.New("a pprof file that gcprof did not record; open it with go tool pprof")
	}
	return found, nil
}

func first[T any](values []T) (value T) {
	if len(values) > 0 {
		return values[0]
	}
	return value
}
