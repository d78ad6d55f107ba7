package compare

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gcprof/internal/recorder"

	"golang.org/x/sync/errgroup"
)

//go:embed trace.js
var traceSource string

const (
	// The output of every turn is compared for about as long as a few runs take, since a
	// difference can fade before the last one. A known difference is sought for longer.
	leastTraceTime = 3 * time.Second
	mostTraceTime  = time.Minute
	traceBatchMs   = 100
	maxOpenings    = 200 // levels of an output that are opened
)

// compareOutput fills in the result's Output.
func (s *session) compareOutput(ctx context.Context, r *Result) error {
	if !s.runs[0][0].workload || !s.runs[1][0].workload {
		r.Output = printedOutput(s.runs[0], s.runs[1])
		return nil
	}
	r.Output = finalOutput(r.Before.Runs, r.After.Runs)
	// State that is partly unreadable is still traced, since the readable part may differ.
	if findFinalDigestProblem(r.Before.Runs, r.After.Runs) != "" || !r.Output.isDeterministic() {
		return nil
	}
	s.progress("output")
	if err := s.traceOutput(ctx, &r.Output); ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		r.warn("only the last turn's output was compared: %v", err)
	}
	return nil
}

func (s *session) traceOutput(ctx context.Context, o *Output) error {
	turns := *s.plan.Warmup + s.plan.Turns
	limit := max(leastTraceTime, time.Duration(1.5*float64(turns)*s.turnMs*1e6))
	if o.Status == Differs {
		limit += mostTraceTime
	}
	var traced traceResult
	err := s.withBoth(ctx, func(p pair) (err error) {
		traced, err = p.firstDifference(ctx, turns, time.Now().Add(limit))
		return err
	})
	if err != nil {
		return err
	}
	alike := traced.equalTurnCount
	if !traced.differs {
		switch {
		case o.Status == Differs:
			o.Detail += fmt.Sprintf("; the first %d turns agree", alike)
		case traced.unknown != "":
			o.Status, o.Detail = Unknown, traced.unknown
		case o.Status == Same && alike == turns:
			o.Detail = fmt.Sprintf("bit for bit, after each of %d turns", turns)
		case o.Status == Same:
			o.Detail = fmt.Sprintf("bit for bit, after each of the first %d turns and after all %d", alike, turns)
		}
		return nil
	}
	// Fresh processes go to that turn again, which also shows whether each side equals itself there.
	return s.withBoth(ctx, func(p pair) error {
		var again [2]string
		for turn := 0; turn <= alike; {
			digests, err := p.digests(ctx, turn, alike+1)
			if err != nil {
				return err
			}
			turn += len(digests[0])
			again = [2]string{digests[0][len(digests[0])-1].getData(), digests[1][len(digests[1])-1].getData()}
		}
		*o = compareDigests([]string{traced.data[0], again[0]}, []string{traced.data[1], again[1]}, o.Detail)
		if !o.isDeterministic() {
			return nil
		}
		o.First = &Difference{Turn: &alike}
		return p.locate(ctx, o.First, false)
	})
}

// A pair is both workloads, each waiting in a process of its own with trace.js in it.
type pair [2]*recorder.Thread

// withBoth starts both workloads, runs their first turn, and calls use.
func (s *session) withBoth(ctx context.Context, use func(pair) error) error {
	var p pair
	for side := range p {
		started, err := s.start(ctx, side, &run{}, 0, nil)
		if err != nil {
			return err
		}
		recording, err := started.Record(recorder.Options{Warmup: new(0), Turns: 1})
		if p[side] = started.Waiting(); err != nil || p[side] == nil {
			_, err = started.Finish(recording, err)
			return cmp.Or(err, errors.New("the workload ended before its first turn"))
		}
		defer started.Finish(nil, nil) //nolint:errcheck // use has what it needs by then
		if err := p[side].Conn.Evaluate(ctx, traceSource, nil); err != nil {
			return err
		}
	}
	return use(p)
}

// ask calls a function of trace.js on both sides at once.
func ask[T any](ctx context.Context, p pair, format string, args ...any) (answers [2]T, err error) {
	group, ctx := errgroup.WithContext(ctx)
	for side, thread := range p {
		group.Go(func() error {
			return thread.Conn.Await(ctx, "gcprof.trace."+fmt.Sprintf(format, args...), &answers[side])
		})
	}
	return answers, group.Wait()
}

// digests runs both sides for a moment, to the same turn, and returns the digests from first on.
func (p pair) digests(ctx context.Context, first, end int) ([2][]outputDigest, error) {
	digests, err := ask[[]outputDigest](ctx, p, "digests(%d, %d, %d)", first, end, traceBatchMs)
	end = first + max(len(digests[0]), len(digests[1]))
	for side, thread := range p {
		if next := first + len(digests[side]); err == nil && next < end {
			var rest []outputDigest
			err = thread.Conn.Await(ctx, fmt.Sprintf("gcprof.trace.digests(%d, %d, Infinity)", next, end), &rest)
			digests[side] = append(digests[side], rest...)
		}
	}
	return digests, err
}

// A traceResult is the outcome of comparing the outputs after every turn.
type traceResult struct {
	equalTurnCount int
	differs        bool      // in the turn after those
	data           [2]string // the data digests that differ
	unknown        string    // why the equal turns do not show that the outputs are the same
}

// firstDifference compares turn by turn until the data differs.
func (p pair) firstDifference(ctx context.Context, turns int, deadline time.Time) (r traceResult, err error) {
	for r.equalTurnCount < turns && time.Now().Before(deadline) {
		// Batches start small and double, which bounds the time that a slower side needs to catch up.
		digests, err := p.digests(ctx, r.equalTurnCount, min(turns, 2*r.equalTurnCount+16))
		if err != nil {
			return r, err
		}
		var before, after outputDigest
		for i := range digests[0] {
			if before, after = digests[0][i], digests[1][i]; before.provesDifference(after) {
				r.differs, r.data = true, [2]string{before.getData(), after.getData()}
				return r, nil
			}
			r.equalTurnCount++
			if r.unknown = cmp.Or(r.unknown, before.Unknown, after.Unknown); r.unknown == "" && before != after {
				r.unknown = codeDiffersDetail
			}
		}
		// Only the output of a batch's last turn can still be opened.
		if r.unknown == codeDiffersDetail && before != after {
			var d Difference
			if err := p.locate(ctx, &d, true); err != nil {
				return r, err
			}
			d.Path = cmp.Or(d.Path, "the top level")
			r.unknown += ", at " + d.String()
		}
	}
	return r, nil
}

// An opening is one level of an output, as trace.js describes it.
type opening struct {
	Summary string `json:"summary"`
	Parts   []part `json:"parts"`
}

// A part is a field, an element, or with no label a range of elements.
type part struct {
	Label   string `json:"label"`
	Summary string `json:"summary"`
	Digest  string `json:"digest"`
}

// locate follows the first differing part of the latest outputs down to a value.
// Unless includesCode is set, only data counts.
func (p pair) locate(ctx context.Context, d *Difference, includesCode bool) error {
	defer func() { d.Path = strings.TrimPrefix(d.Path, ".") }()
	levels, err := ask[opening](ctx, p, "openOutput(%t)", includesCode)
	for range maxOpenings {
		if err != nil {
			return err
		}
		before, after := levels[0], levels[1]
		if d.Before, d.After = before.Summary, after.Summary; d.Before != d.After {
			return nil
		}
		if only, found := missingFrom(after, before); found {
			d.Path, d.Before, d.After = d.Path+only.Label, only.Summary, "nothing"
			return nil
		}
		if only, found := missingFrom(before, after); found {
			d.Path, d.Before, d.After = d.Path+only.Label, "nothing", only.Summary
			return nil
		}
		i := 0
		for i < min(len(before.Parts), len(after.Parts)) && before.Parts[i] == after.Parts[i] {
			i++
		}
		if i == min(len(before.Parts), len(after.Parts)) || before.Parts[i].Label != after.Parts[i].Label {
			return nil // such as a Map in another order
		}
		d.Path += before.Parts[i].Label
		levels, err = ask[opening](ctx, p, "openPart(%d)", i)
	}
	return err
}

// missingFrom returns a part of other that level lacks.
func missingFrom(level, other opening) (part, bool) {
	labels := map[string]bool{}
	for _, p := range level.Parts {
		labels[p.Label] = true
	}
	if i := slices.IndexFunc(other.Parts, func(p part) bool { return !labels[p.Label] }); i >= 0 {
		return other.Parts[i], true
	}
	return part{}, false
}
