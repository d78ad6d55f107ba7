// Package tune measures a program under several V8 heap sizes, and recommends one if its gain is clear.
//
// A screening round ranks the candidates. The best is then compared with the defaults in new
// runs, since the runs that selected it are biased in its favour.
package tune

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gcprof/internal/compare"
	"gcprof/internal/launch"
	"gcprof/internal/model"
	"gcprof/internal/recorder"
)

const (
	// No optional run starts if it would end after timeBudget. A second screening round must end within screeningBudget.
	timeBudget, screeningBudget = 52 * time.Second, 20 * time.Second
	// A comparison that stays unclear ends after maxRunCount runs a side, and at most maxFinalistCount candidates get one.
	maxRunCount, maxFinalistCount = 10, 2
)

// Options says how to tune. The zero value chooses everything from the runs themselves.
type Options struct {
	Runs      int               // a side, in a comparison with the defaults
	Recording recorder.Options  // of each run
	OnStep    func(step string) // is called as each run begins
}

// A Result is the measured candidates, and the recommendation.
type Result struct {
	Target     string
	Defaults   *Candidate
	Candidates []*Candidate // all but the defaults
	// Recommended is nil if no gain is clear. Finalists are the candidates that were compared with the defaults in new runs, best first.
	Recommended *Candidate
	Finalists   []*Candidate
}

// Runtime is what ran the target.
func (r *Result) Runtime() model.Runtime { return r.Defaults.Runs[0].Runtime }

// Judge compares a candidate that has runs with the defaults.
func (r *Result) Judge(c *Candidate) Verdict { return judge(r.Defaults, c) }

// A session is one call of Run.
type session struct {
	Options
	Result
	// record runs the target once with the flags.
	record func(ctx context.Context, v8Flags []string) (*model.Recording, error)

	began   time.Time
	runTime time.Duration // of the latest run with the defaults
}

// Run measures the target with the defaults and with each candidate, each run in a new process.
func Run(ctx context.Context, spec launch.Spec, o Options) (*Result, error) {
	s := &session{Options: o, Target: spec.Name(), Defaults: &Candidate{}, began: time.Now()}
	s.reportStep("pilot run")
	runner, pilot, err := newRunner(ctx, spec, o.Recording)
	if err != nil {
		return nil, err
	}
	s.record, s.Candidates = runner.record, listCandidates(pilot)
	if err := s.search(ctx); err != nil {
		return nil, err
	}
	return &s.Result, nil
}

func (s *session) reportStep(step string) {
	if s.OnStep != nil {
		s.OnStep(step)
	}
}

// hasTimeFor reports whether runCount more runs would end within the budget.
func (s *session) hasTimeFor(runCount int, budget time.Duration) bool {
	return time.Since(s.began)+time.Duration(runCount)*s.runTime <= budget
}

func (s *session) search(ctx context.Context) error {
	all := append([]*Candidate{s.Defaults}, s.Candidates...)
	for round := 0; round == 0 || round == 1 && s.hasTimeFor(len(all), screeningBudget); round++ {
		if err := s.runRound(ctx, round, all...); err != nil {
			return err
		}
	}
	ranked := slices.DeleteFunc(slices.Clone(s.Candidates), func(c *Candidate) bool { return c.Failure != "" || !s.Judge(c).isPromising })
	slices.SortStableFunc(ranked, func(a, b *Candidate) int { return cmp.Compare(s.Judge(b).score, s.Judge(a).score) })
	for _, candidate := range ranked {
		comparedCount := len(s.Finalists)
		if comparedCount == maxFinalistCount || comparedCount > 0 && s.Runs == 0 && !s.hasTimeFor(compare.MinRuns, timeBudget) {
			break
		}
		if err := s.confirm(ctx, candidate); err != nil || s.Recommended != nil {
			return err
		}
	}
	return nil
}

// confirm replaces a candidate's screening runs with new ones, and recommends it if those show a clear gain.
func (s *session) confirm(ctx context.Context, candidate *Candidate) error {
	if candidate.Runs = nil; len(s.Finalists) == 0 {
		s.Defaults.Runs = nil
	}
	for round := 0; ; round++ {
		if err := s.runRound(ctx, round, s.Defaults, candidate); err != nil || candidate.Failure != "" {
			return err
		}
		if len(candidate.Runs) < cmp.Or(s.Runs, compare.MinRuns) {
			continue
		}
		verdict := s.Judge(candidate)
		if verdict.isClearGain() {
			s.Recommended = candidate
		}
		if s.Recommended != nil || !verdict.isPromising || s.Runs > 0 || len(candidate.Runs) == maxRunCount || !s.hasTimeFor(2, timeBudget) {
			s.Finalists = append(s.Finalists, candidate)
			return nil
		}
	}
}

// runRound runs each candidate that has no run for this round yet. The order alternates, so that a machine that drifts favours none.
func (s *session) runRound(ctx context.Context, round int, candidates ...*Candidate) error {
	if round%2 == 1 {
		candidates = slices.Clone(candidates)
		slices.Reverse(candidates)
	}
	for _, c := range candidates {
		if c.Failure != "" || len(c.Runs) > round {
			continue
		}
		s.reportStep(fmt.Sprintf("%s, run %d", cmp.Or(strings.Join(c.V8Flags[max(0, len(c.V8Flags)-1):], ""), "defaults"), round+1))
		began := time.Now()
		recording, err := s.record(ctx, c.V8Flags)
		switch {
		case ctx.Err() != nil || err != nil && c == s.Defaults:
			return cmp.Or(context.Cause(ctx), err)
		case err != nil:
			c.Runs, c.Failure = nil, err.Error()
			continue
		case c == s.Defaults:
			s.runTime = time.Since(began)
		}
		c.Runs = append(c.Runs, recording)
	}
	return nil
}
