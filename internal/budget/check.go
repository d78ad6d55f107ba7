// Package budget holds targets to limits on their garbage, and keeps those limits in gcprof.json.
package budget

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gcprof/grouping"
	"gcprof/internal/launch"
	"gcprof/internal/model"
	"gcprof/internal/recorder"
)

// A Checker measures budgets.
type Checker struct {
	Spec     launch.Spec      // its Dir holds the targets; its Runtime, Turn and Args, if set, replace a budget's
	Sampling recorder.Options // its Warmup and Turns, if set, do too
	Depth    int              // of the sites to blame
}

// An Outcome is a budget and what was measured against it.
type Outcome struct {
	Budget    Budget
	Recording *model.Recording
	Limits    []Limit

	coverage   error // why the recording does not cover all that the limits claim
	wasStopped bool  // the program could have run for longer
}

// A Limit is one figure of a budget: a mean a turn, or a whole program's total.
type Limit struct {
	Key      string // as in gcprof.json
	Function string // if Key is "functions"
	Limit    float64
	Measured float64
	Blame    []grouping.Site // the largest sites that count against it, if it is over
}

// The keys of the limits.
const (
	KeyBytes        = "bytes"
	KeyAllocations  = "allocations"
	KeyHeapNumbers  = "heap_numbers"
	KeyLargestTurn  = "largest_turn"
	KeyFunctions    = "functions"
	KeyLongestPause = "longest_pause" // in milliseconds
)

const (
	blamedSites    = 5
	heapNumberSize = 16 // at most
)

// Over reports whether the limit is exceeded.
func (l Limit) Over() bool { return l.Measured > l.Limit }

// InBytes reports whether the limit is a size, and not a count or a duration.
func (l Limit) InBytes() bool {
	return l.Key != KeyAllocations && l.Key != KeyHeapNumbers && l.Key != KeyLongestPause
}

// Over reports whether any limit is exceeded.
func (o *Outcome) Over() bool { return slices.ContainsFunc(o.Limits, Limit.Over) }

// oneOffBytes is what the optimiser may allocate in a run, for code and feedback, however many turns it has.
const oneOffBytes = 64_000

// PeriodicWorkDuration is how long a limit of 0 is measured for, once a run of default length has met it.
const PeriodicWorkDuration = 10 * time.Second

// Check measures a budget's target. It passes only what the recording covers.
func (c Checker) Check(ctx context.Context, b Budget) (*Outcome, error) {
	if !b.hasLimit() {
		return nil, fmt.Errorf("the budget of %s has no limit; add one, or let gcprof check --update do it", b.Target)
	}
	m := c.measurement(b)
	hasDefaultLength := m.options.Turns == 0 && m.options.Duration == 0
	o, err := c.checkWarm(ctx, m, b)
	if err == nil && hasDefaultLength && o.wasStopped && !o.Over() && slices.ContainsFunc(o.Limits, func(l Limit) bool { return l.Limit == 0 }) {
		m.options.Warmup, m.options.Duration = &o.Recording.Warmup, PeriodicWorkDuration
		o, err = c.checkWarm(ctx, m, b)
	}
	if err != nil {
		return nil, err
	}
	// What was measured may exceed a limit whatever else there was.
	if o.coverage != nil && (!o.Over() || !model.IsLowerBound(o.coverage)) {
		return nil, fmt.Errorf("cannot hold %s to its budget: %w", m.spec.Name(), o.coverage)
	}
	return o, nil
}

// checkWarm measures a budget, and again if the optimiser may have made the garbage that exceeds it.
func (c Checker) checkWarm(ctx context.Context, m measurement, b Budget) (*Outcome, error) {
	o, err := m.outcome(ctx, b)
	if err == nil && m.options.Warmup == nil && o.Recording.Warmup == 0 && o.Recording.Turns > 1 {
		// A program that ended before it was warm is held to the later half of its turns.
		m.options.Warmup = new(o.Recording.Turns / 2)
		o, err = m.outcome(ctx, b)
	}
	if err != nil {
		return nil, err
	}
	// So little may be the optimiser's last work. What the program makes, however seldom, it makes again.
	r := o.Recording
	isSlight := func(l Limit) bool { return l.Over() && l.Key != KeyLongestPause && l.totalBytes(r) <= oneOffBytes }
	if r.Turns == 0 || !slices.ContainsFunc(o.Limits, isSlight) {
		return o, nil
	}
	if c.Sampling.Warmup != nil {
		if r.Runtime.Name != launch.Engine {
			r.Warn("V8 allocates a few kB as it optimises code; if these sites make no garbage of their own, raise --warmup or leave it out")
		}
		return o, nil
	}
	m.options.Warmup, m.options.Turns, m.options.Duration = new(r.Warmup+r.Turns), r.Turns*3/2, 0
	again, err := m.outcome(ctx, b)
	if err != nil || again.Recording.Warmup != *m.options.Warmup || again.Recording.Turns < r.Turns {
		return o, context.Cause(ctx) // the program does not run for that long
	}
	for i, l := range o.Limits {
		if later := again.Limits[i]; isSlight(l) && !later.Over() {
			o.Limits[i] = later
		}
	}
	return o, nil
}

// totalBytes is roughly what a limit measured over a whole run, in bytes.
func (l Limit) totalBytes(r *model.Recording) float64 {
	switch {
	case l.Key == KeyLargestTurn:
		return max(l.Measured, totalGarbage(r))
	case l.InBytes():
		return l.Measured * float64(r.Turns)
	}
	return l.Measured * float64(r.Turns) * heapNumberSize
}

// A measurement is a budget's target and how to record it.
type measurement struct {
	spec    launch.Spec
	options recorder.Options
	depth   int
}

func (c Checker) measurement(b Budget) measurement {
	m := measurement{c.Spec, c.Sampling, c.Depth}
	m.spec.Target, m.spec.Turn = portable(b.Target), cmp.Or(m.spec.Turn, b.Turn)
	if len(m.spec.Args) == 0 {
		m.spec.Args = b.Args
	}
	if m.spec.Runtime == "" {
		if m.spec.Runtime = portable(b.Runtime); strings.Contains(m.spec.Runtime, "/") && !filepath.IsAbs(m.spec.Runtime) {
			m.spec.Runtime = filepath.Join(m.spec.Dir, m.spec.Runtime)
		}
	}
	m.options.Warmup = cmp.Or(m.options.Warmup, b.Warmup)
	if m.options.Turns == 0 && b.Turns != nil {
		m.options.Turns = *b.Turns
	}
	m.options.EveryTurn, m.options.Bounded, m.options.ExactOffHeap = b.LargestTurn != nil, true, true
	return m
}

// portable reads a path that was typed on Windows.
func portable(name string) string { return strings.ReplaceAll(name, `\`, "/") }

// record insists on a whole recording, since part of one could pass.
func (m measurement) record(ctx context.Context) (r *model.Recording, wasStopped bool, err error) {
	run, err := launch.Start(ctx, m.spec, m.options.Duration)
	if err != nil {
		return nil, false, err
	}
	r, err = run.Record(m.options)
	wasStopped = run.Waiting() != nil
	r, err = run.Finish(r, err)
	switch err = cmp.Or(context.Cause(ctx), err); {
	case err != nil:
		return nil, false, err
	case r.Partial != "":
		return nil, false, fmt.Errorf("%s was cut short: %s", m.spec.Name(), r.Partial)
	}
	return r, wasStopped, nil
}

// listRequiredCoverage returns the kinds of gap that matter to the budget's limits, beyond those that always do.
func (b Budget) listRequiredCoverage() (kinds []model.GapKind) {
	if b.Bytes != nil || b.LargestTurn != nil || len(b.Functions) > 0 {
		kinds = append(kinds, model.GapOffHeap)
	}
	if b.Allocations != nil || b.HeapNumbers != nil || len(b.Functions) > 0 {
		kinds = append(kinds, model.GapSites)
	}
	if b.LargestTurn != nil {
		kinds = append(kinds, model.GapLargestTurn)
	}
	return kinds
}

func (m measurement) outcome(ctx context.Context, b Budget) (*Outcome, error) {
	r, wasStopped, err := m.record(ctx)
	if err != nil {
		return nil, err
	}
	o := &Outcome{Budget: b, Recording: r, wasStopped: wasStopped, coverage: r.CheckCoverage(b.listRequiredCoverage()...)}
	addFrom := func(r *model.Recording, l Limit, counts func(model.Sample) bool) {
		if l.Over() {
			part := *r
			part.Samples = slices.DeleteFunc(slices.Clone(r.Samples), func(s model.Sample) bool { return !counts(s) })
			if l.Key == KeyBytes || l.Key == KeyLargestTurn {
				part.Samples = append(part.Samples, unplacedOffHeap(r)...)
			}
			sites := grouping.Sites(&part, m.depth)
			l.Blame = sites[:min(len(sites), blamedSites)]
		}
		o.Limits = append(o.Limits, l)
	}
	add := func(l Limit, counts func(model.Sample) bool) { addFrom(r, l, counts) }
	all := func(model.Sample) bool { return true }

	if b.Bytes != nil {
		add(Limit{Key: KeyBytes, Limit: float64(*b.Bytes), Measured: perTurn(r, totalGarbage(r))}, all)
	}
	if b.LargestTurn != nil {
		add(Limit{Key: KeyLargestTurn, Limit: float64(*b.LargestTurn), Measured: float64(r.TurnGarbage.Quantile(1))}, all)
	}
	if b.LongestPause != nil {
		if r.GC == nil {
			return nil, fmt.Errorf("cannot hold %s to its longest_pause: the runtime did not report its collections", b.Target)
		}
		add(Limit{Key: KeyLongestPause, Limit: float64(*b.LongestPause), Measured: r.GC.LongestPauseMs}, newPauseFilter(r))
	}
	closer := &closerLook{measurement: m, plain: r}
	if b.Allocations != nil {
		count, known := r.Allocations()
		if !known {
			return nil, fmt.Errorf("the samples of %s do not tell how many allocations it makes; pass --exact", b.Target)
		}
		add(Limit{Key: KeyAllocations, Limit: *b.Allocations, Measured: perTurn(r, float64(count))}, all)
	}
	if b.HeapNumbers != nil {
		count, unfolded, err := closer.heapNumbers(ctx, *b.HeapNumbers)
		if err != nil {
			return nil, err
		}
		addFrom(unfolded, Limit{Key: KeyHeapNumbers, Limit: *b.HeapNumbers, Measured: count}, isHeapNumber)
	}
	for _, name := range slices.Sorted(maps.Keys(b.Functions)) {
		bytes, counts, err := closer.function(ctx, name, float64(b.Functions[name]))
		if err != nil {
			return nil, err
		}
		add(Limit{Key: KeyFunctions, Function: name, Limit: float64(b.Functions[name]), Measured: bytes}, counts)
	}
	return o, nil
}

// unplacedOffHeap stands in for the off-heap bytes that V8's sampler does not see, lest the blame go to small heap sites.
func unplacedOffHeap(r *model.Recording) []model.Sample {
	if r.OffHeapBytes == nil || *r.OffHeapBytes == 0 || r.Lines {
		return nil
	}
	frame := &model.Frame{Function: "(off the heap; gcprof explain finds the line)"}
	return []model.Sample{{Stack: []*model.Frame{frame}, Kind: model.KindOffHeap, Bytes: *r.OffHeapBytes}}
}

func totalGarbage(r *model.Recording) float64 { return float64(r.Garbage()) }

func perTurn(r *model.Recording, total float64) float64 { return total / float64(max(r.Turns, 1)) }
