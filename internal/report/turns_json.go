package report

import (
	"gcprof/grouping"
	"gcprof/internal/model"
	"gcprof/internal/slowturns"
)

// SlowTurnsView counts the turns that are longer than ThresholdMs.
type SlowTurnsView struct {
	ThresholdMs   float64 `json:"threshold_ms"`
	TurnCount     int     `json:"turns"`
	SlowCount     int     `json:"count"`
	GCCount       *int    `json:"gc_count"`
	IsApproximate bool    `json:"approximate"`
}

// A TurnView is one of the slowest or the largest turns.
type TurnView struct {
	Index        int              `json:"index"`
	Ms           float64          `json:"ms"`
	GCMs         *float64         `json:"gc_ms"`
	DelayMs      float64          `json:"delay_ms"`
	Bytes        *int64           `json:"bytes"`
	OffHeapBytes *int64           `json:"offheap_bytes"`
	Cause        *slowturns.Cause `json:"cause"`
	IsSlow       bool             `json:"slow"`
	IsWarmup     bool             `json:"warmup"`
	Sites        []SiteView       `json:"sites"`
	Recurrence   *RecurrenceView  `json:"recurrence"`
	Pause        *PauseView       `json:"pause"`
}

// A RecurrenceView is the turns that one row stands for.
type RecurrenceView struct {
	Period    int  `json:"period"`
	IsExact   bool `json:"exact"`
	Count     int  `json:"count"`
	FirstTurn int  `json:"first_turn"`
	LastTurn  int  `json:"last_turn"`
}

// A PauseView is a turn's longest pause, and what was allocated since the previous collection of its generation.
type PauseView struct {
	Kind       model.CollectionKind `json:"kind"`
	Ms         float64              `json:"ms"`
	SinceTurn  int                  `json:"since_turn"`
	Bytes      *int64               `json:"bytes"`
	Sites      []SiteView           `json:"sites"`
	IsEstimate bool                 `json:"estimated"`
}

func (v *View) addSlowTurns(r *model.Recording, o Options) {
	v.SlowestTurns, v.LargestTurns = []TurnView{}, []TurnView{}
	a := slowturns.Analyze(r, slowturns.Options{Depth: o.Depth})
	if a == nil {
		return
	}
	v.SlowTurns = &SlowTurnsView{ThresholdMs: a.ThresholdMs, TurnCount: a.TurnCount, SlowCount: a.SlowCount, IsApproximate: a.IsApproximate}
	if a.HasCauses {
		v.SlowTurns.GCCount = &a.GCCount
	}
	for _, turn := range a.Slowest {
		v.SlowestTurns = append(v.SlowestTurns, newTurnView(r, a, turn))
	}
	for _, turn := range a.Largest {
		v.LargestTurns = append(v.LargestTurns, newTurnView(r, a, turn))
	}
}

func newTurnView(r *model.Recording, a *slowturns.Analysis, turn slowturns.Turn) TurnView {
	newSiteViews := func(sites []grouping.Site, turnCount int) []SiteView {
		views := make([]SiteView, len(sites))
		for i, site := range sites {
			views[i] = NewSiteView(&model.Recording{Turns: turnCount, Exact: r.Exact, Interval: r.Interval}, site)
		}
		return views
	}
	v := TurnView{
		Index: turn.Index, Ms: turn.Ms, DelayMs: turn.DelayMs, Cause: unlessZero(turn.Cause),
		IsSlow: turn.IsSlow, IsWarmup: turn.IsWarmup, Sites: newSiteViews(turn.Sites, 1),
	}
	if a.HasCauses {
		v.GCMs = &turn.GCMs
	}
	if a.HasGarbage {
		v.Bytes = &turn.Bytes
	}
	if r.OffHeapBytes != nil {
		v.OffHeapBytes = &turn.OffHeapBytes
	}
	if c := turn.Recurrence; c != nil {
		v.Recurrence = &RecurrenceView{c.Period, c.IsExact, c.Count, c.First, c.Last}
	}
	if p := turn.Pause; p != nil {
		v.Pause = &PauseView{p.Kind, p.Ms, p.SinceTurn, nil, newSiteViews(p.Sites, turn.Index-p.SinceTurn+1), p.IsEstimate}
		if r.HasBytes() {
			v.Pause.Bytes = &p.Garbage
		}
	}
	return v
}
