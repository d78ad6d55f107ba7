package report

import (
	"gcprof/internal/model"
	"gcprof/internal/tune"
)

// A TuningView is the result of tune as its JSON has it; docs/tune.md describes each name.
type TuningView struct {
	Schema      int             `json:"schema"`
	Target      string          `json:"target"`
	Runtime     model.Runtime   `json:"runtime"`
	Turns       *int            `json:"turns"`
	Warmup      *int            `json:"warmup"`
	Candidates  []CandidateView `json:"candidates"`
	Failed      []FailureView   `json:"failed"`
	Recommended *CandidateView  `json:"recommended"`
	Command     *string         `json:"command"`
	Reason      string          `json:"reason"`
	Notes       []string        `json:"notes"`
}

// A CandidateView is the medians over a candidate's runs.
type CandidateView struct {
	Flags          []string `json:"flags"`
	V8Flags        []string `json:"v8_flags"`
	Runs           int      `json:"runs"`
	PauseMsPerTurn *float64 `json:"pause_ms_per_turn"`
	PauseMs        float64  `json:"pause_ms"`
	LongestPauseMs *float64 `json:"longest_pause_ms"`
	P99Ms          *float64 `json:"p99_ms"`
	MsPerTurn      *float64 `json:"ms_per_turn"`
	Minor          *float64 `json:"minor"`
	Major          *float64 `json:"major"`
	PeakRSSBytes   *int64   `json:"peak_rss_bytes"`
}

// A FailureView is a candidate that is excluded.
type FailureView struct {
	Flags []string `json:"flags"`
	Error string   `json:"error"`
}

// NewTuningView prepares the result of tune for JSON.
func NewTuningView(r *tune.Result) TuningView {
	run := r.Defaults.Runs[0]
	v := TuningView{Schema: Schema, Target: r.Target, Runtime: r.Runtime(), Failed: []FailureView{}, Reason: formatReason(r), Notes: listTuningNotes(r)}
	if hasTurns(r) {
		v.Turns, v.Warmup = &run.Turns, &run.Warmup
	}
	for _, c := range listMeasured(r) {
		view := CandidateView{
			Flags: r.RuntimeFlags(c), V8Flags: append([]string{}, c.V8Flags...), Runs: len(c.Runs), PauseMs: *c.Median(tune.Pause) * float64(max(run.Turns, 1)),
			LongestPauseMs: c.Median(tune.LongestPause), P99Ms: c.Median(tune.P99), Minor: c.Median(tune.MinorCount), Major: c.Median(tune.MajorCount),
		}
		if hasTurns(r) {
			view.PauseMsPerTurn, view.MsPerTurn = c.Median(tune.Pause), c.Median(tune.Time)
		}
		if bytes := c.Median(tune.PeakRSS); bytes != nil {
			view.PeakRSSBytes = new(int64(*bytes))
		}
		if v.Candidates = append(v.Candidates, view); c == r.Recommended {
			v.Recommended, v.Command = &view, new(formatRecommendedCommand(r))
		}
	}
	for _, c := range r.Candidates {
		if c.Failure != "" {
			v.Failed = append(v.Failed, FailureView{r.RuntimeFlags(c), c.Failure})
		}
	}
	return v
}
