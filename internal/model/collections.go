package model

import (
	"cmp"
	"slices"
)

// GC sums up collections. All fields but Forced describe the program's own.
type GC struct {
	Minor          int     `json:"minor"`
	Major          int     `json:"major"`
	PauseMs        float64 `json:"pause_ms"`
	LongestPauseMs float64 `json:"longest_pause_ms"`
	Forced         int     `json:"forced,omitempty"` // by the profiler, while it measured

	// TimeShare is the share of its elapsed time that a thread was paused, for the thread with the highest. It is 0 if unknown.
	TimeShare float64 `json:"time_share,omitempty"`
}

// AddCollection counts one GC event.
func (g *GC) AddCollection(c Collection) {
	switch {
	case c.Forced:
		g.Forced++
		return
	case c.Kind == Minor:
		g.Minor++
	case c.Kind == Major:
		g.Major++
	}
	g.PauseMs += c.PauseMs
	g.LongestPauseMs = max(g.LongestPauseMs, c.PauseMs)
}

// addGC returns the sum over two threads, which is unknown if either is.
func addGC(a, b *GC) *GC {
	if a == nil || b == nil {
		return nil
	}
	return &GC{
		Minor: a.Minor + b.Minor, Major: a.Major + b.Major, Forced: a.Forced + b.Forced, PauseMs: a.PauseMs + b.PauseMs,
		LongestPauseMs: max(a.LongestPauseMs, b.LongestPauseMs), TimeShare: max(a.TimeShare, b.TimeShare),
	}
}

// A CollectionKind is the generation that a GC event collects.
type CollectionKind string

// The kinds of GC event.
const (
	Minor       CollectionKind = "minor"
	Major       CollectionKind = "major"
	Incremental CollectionKind = "incremental" // a marking step of a later major collection
)

// A Collection is one GC event.
type Collection struct {
	Kind    CollectionKind `json:"kind"`
	Thread  string         `json:"thread,omitempty"`
	StartMs float64        `json:"at"` // from the start of the measurement
	PauseMs float64        `json:"pause"`
	Forced  bool           `json:"forced,omitempty"` // by the profiler
	// FollowsSetup marks the first two minor collections of a warm-up, which copy what was allocated before its first turn.
	FollowsSetup bool `json:"follows_setup,omitempty"`

	// Turn is the index of the turn that the event falls in or, with Outside, precedes. SinceTurn is that
	// of the previous collection of its generation. Both are 0 on a thread without turns.
	Turn      int  `json:"turn,omitempty"`
	SinceTurn int  `json:"since,omitempty"`
	Outside   bool `json:"outside,omitempty"`
}

// MaxCollections bounds the GC events that a recording lists.
const MaxCollections = 8192

// AppendCollections adds events to a list. Past MaxCollections it keeps the half with the longest pauses.
func AppendCollections(list []Collection, events ...Collection) []Collection {
	if list = append(list, events...); len(list) > MaxCollections {
		slices.SortFunc(list, func(a, b Collection) int { return cmp.Compare(b.PauseMs, a.PauseMs) })
		list = list[:MaxCollections/2]
		sortByTime(list)
	}
	return list
}

func sortByTime(list []Collection) {
	slices.SortStableFunc(list, func(a, b Collection) int { return cmp.Compare(a.StartMs, b.StartMs) })
}
