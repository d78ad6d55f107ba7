package compare

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"gcprof/internal/launch"
	"gcprof/internal/model"
	"gcprof/internal/recorder"

	"github.com/dustin/go-humanize"
)

// Options says how to compare. The zero value chooses everything from the runs themselves.
type Options struct {
	Threshold      *float64 // in place of DefaultThreshold
	AcrossRuntimes bool     // allow sides from different runtimes

	// The rest apply only to targets.
	Runs     int               // a side
	Sampling recorder.Options  // of each run
	Doing    func(step string) // is told of each step as it begins, in a few words
}

func (o Options) threshold() float64 {
	if o.Threshold != nil {
		return *o.Threshold
	}
	return DefaultThreshold
}

// A Target is a side that is yet to be run, unless it has a saved recording.
type Target struct {
	Name  string
	Spec  launch.Spec
	Saved *model.Recording
}

const (
	// A comparison that is still unclear after MinRuns goes on within these limits.
	// It gets the longer one while the medians differ by enough for a verdict.
	maxRuns              = 15
	timeout, longTimeout = 8 * time.Second, time.Minute

	// A run measures about measuredTurns, within these times.
	measuredTurns                 = 100
	leastMeasureMs, mostMeasureMs = 300, 500
	// The quicker side warms up for more turns, which the slower follows for this long.
	mostWarmupMs = 500

	// A pilot run measures a few turns after its warm-up. A program gets longer, since
	// one that ends by itself shows all its output.
	pilotTurns       = 5
	programPilotTime = 3 * time.Second
)

var sideNames = [2]string{"before", "after"}

// A session is one comparison of two targets.
type session struct {
	Options
	targets [2]Target
	plan    recorder.Options // the same for every run of both sides
	runs    [2][]*run
	pilots  []*recording
	turnMs  float64 // of the slower side
}

// A run is a recording, and what else its process showed.
type run struct {
	*recording
	printed, complained printout // its stdout and stderr
	workload            bool     // gcprof called its turns
	stopped             bool     // gcprof ended it before its own end
}

// Targets runs both sides in fresh processes, by turns, until the verdict is clear.
func Targets(ctx context.Context, before, after Target, o Options) (*Result, error) {
	s := &session{Options: o, targets: [2]Target{before, after}, plan: o.Sampling}
	if before.Saved != nil || after.Saved != nil {
		return s.compareWithSaved(ctx)
	}
	if err := s.choosePlan(ctx); err != nil {
		return nil, err
	}
	r, err := s.measure(ctx)
	if err == nil && r.PerTurn() && r.Reason == "" && !isExact(r.Before.Runs[0]) {
		r, err = s.ruleOutLateInlining(ctx, r)
	}
	if err != nil {
		return nil, err
	}
	r.noteRuns()
	r.checkCoverage(s.pilots)
	if r.Verdict == Unchanged && !r.Withdrawn {
		r.noteWarmups()
	}
	if reach := max(-r.Garbage.Low, r.Garbage.High); !r.Garbage.Clear && !r.Withdrawn && !r.isOneOff() && reach > 2*r.tolerance() {
		r.warn("the runs vary, so a change of up to %s could go unseen; more --runs or a longer --warmup may narrow that", r.describeChange(reach))
	}
	return r, s.compareOutput(ctx, r)
}

// describeChange writes so many bytes as a share of the garbage, unless there is too little for that.
func (r *Result) describeChange(bytes float64) string {
	switch whole := max(r.Garbage.Before, r.Garbage.After); {
	case bytes < whole:
		return fmt.Sprintf("%.0f%%", 100*bytes/whole)
	case r.PerTurn():
		return humanize.Bytes(uint64(bytes)) + " a turn"
	}
	return humanize.Bytes(uint64(bytes))
}

func (s *session) progress(format string, args ...any) {
	if s.Doing != nil {
		s.Doing(fmt.Sprintf(format, args...))
	}
}

// record runs a side once. What it prints is kept from the user, unless it fails.
func (s *session) record(ctx context.Context, side int, plan recorder.Options) (*run, error) {
	r, err := s.probe(ctx, side, plan)
	if err == nil {
		return r, nil
	}
	if stderr := s.targets[side].Spec.Stderr; stderr != nil && ctx.Err() == nil {
		_, _ = stderr.Write(r.complained.start) // the error below says enough if this fails
	}
	return nil, fmt.Errorf("%s: %w", sideNames[side], err)
}

// probe is record for a run that the user did not ask for, and that therefore need not work.
func (s *session) probe(ctx context.Context, side int, plan recorder.Options, v8Flags ...string) (*run, error) {
	r := &run{}
	started, err := s.start(ctx, side, r, plan.Duration, v8Flags)
	if err != nil {
		return r, err
	}
	r.recording, err = started.Record(plan)
	r.stopped, r.workload = started.Waiting() != nil, started.IsWorkload()
	r.recording, err = started.Finish(r.recording, err)
	if err = cmp.Or(context.Cause(ctx), err); err == nil && r.Turns == 0 {
		r.stopped = plan.Duration > 0
	}
	return r, err
}

// start starts a side, with its output going to r.
func (s *session) start(ctx context.Context, side int, r *run, duration time.Duration, v8Flags []string) (*launch.Run, error) {
	spec := s.targets[side].Spec
	spec.Stdin, spec.Stdout, spec.Stderr = nil, &r.printed, &r.complained
	spec.V8Flags = slices.Concat(spec.V8Flags, v8Flags)
	return launch.Start(ctx, spec, duration)
}

// choosePlan settles the warm-up and the turns from a short run of each side.
func (s *session) choosePlan(ctx context.Context) error {
	if s.plan.Warmup != nil && s.plan.Turns > 0 {
		return nil
	}
	runtime, err := launch.FindRuntime(s.targets[0].Spec.Runtime)
	if err != nil {
		return err
	}
	// The engine paces itself by work, so its first run is as good as any.
	counts := runtime.Name == launch.Engine
	pilot := s.plan
	switch {
	case counts:
		pilot.Bounded = true
	case pilot.Duration > 0:
	case s.targets[0].Spec.Turn != "":
		pilot.Duration = programPilotTime
	default:
		pilot.Turns = pilotTurns
	}
	var pilots []*run
	for side := range s.targets {
		s.progress("%s, trial", sideNames[side])
		r, err := s.record(ctx, side, pilot)
		if err != nil {
			return err
		}
		switch {
		case r.Turns == 0:
			return nil
		case counts && r.stopped && side == 0:
			s.runs[side] = []*run{r}
			s.plan.Warmup, s.plan.Turns, s.plan.Duration = &r.Warmup, r.Turns, 0
			return nil
		}
		pilots, s.pilots = append(pilots, r), append(s.pilots, r.recording)
	}
	s.planFrom(pilots)
	return nil
}

func (s *session) planFrom(pilots []*run) {
	turnMs := slices.Max(mapRuns(pilots, warmTurnMs))
	warmups := mapRuns(pilots, func(r *run) int { return r.Warmup })
	warmup := max(slices.Min(warmups), min(slices.Max(warmups), int(mostWarmupMs/turnMs)))
	turns := max(3, int(min(max(measuredTurns*turnMs, leastMeasureMs), mostMeasureMs)/turnMs))
	if s.plan.Duration > 0 {
		turns = slices.Min(mapRuns(pilots, func(r *run) int { return r.Turns }))
	}
	if slices.ContainsFunc(pilots, func(r *run) bool { return !r.stopped }) {
		// A program that ends by itself runs to its end, and the later half of it at least is measured.
		lengths := mapRuns(pilots, func(r *run) int { return r.Warmup + r.Turns })
		warmup, turns = slices.Min(lengths)/2, slices.Max(lengths)+1
	}
	s.plan.Warmup, s.plan.Turns, s.plan.Duration = cmp.Or(s.plan.Warmup, &warmup), cmp.Or(s.plan.Turns, turns), 0
}

// warmTurnMs is the time of a turn in the last quarter of a run.
func warmTurnMs(r *run) float64 {
	quarters := slices.Concat(r.WarmupSeries, r.Series).Coarsen(4)
	last := quarters[len(quarters)-1]
	return max(last.Ms/float64(max(last.Turns, 1)), 1e-6)
}

// measure adds rounds of runs until there are enough. The order within a round
// alternates, so that a machine that drifts favours neither side.
func (s *session) measure(ctx context.Context) (*Result, error) {
	began := time.Now()
	for round := 1; ; round++ {
		for _, side := range []int{1 - round%2, round % 2} {
			if len(s.runs[side]) >= round {
				continue
			}
			s.progress("%s, run %d", sideNames[side], round)
			r, err := s.record(ctx, side, s.plan)
			if err != nil {
				return nil, err
			}
			s.runs[side] = append(s.runs[side], r)
			s.turnMs = max(s.turnMs, perTurn(r.recording, r.Ms), 1e-6)
		}
		before, after := s.side(0), s.side(1)
		if err := checkAlike(before, after, s.AcrossRuntimes); err != nil {
			return nil, err
		}
		if r := judge(before, after, s.threshold()); s.enough(r, round, time.Since(began)) {
			return r, nil
		}
	}
}

func (s *session) side(side int) Side {
	return Side{Name: s.targets[side].Name, Runs: mapRuns(s.runs[side], func(r *run) *recording { return r.recording })}
}

func (s *session) enough(r *Result, rounds int, elapsed time.Duration) bool {
	switch {
	case s.Runs == 0 && r.Before.Runs[0].HasGap(model.GapTurns):
		return true
	case s.Runs > 0:
		return rounds >= s.Runs
	case isExact(r.Before.Runs[0]) && rounds > 1 && r.Garbage.Low == r.Garbage.High:
		return true
	}
	limit := timeout
	if math.Abs(r.Garbage.Difference()) > r.tolerance() {
		limit = longTimeout
	}
	return rounds >= MinRuns && (r.decided() || rounds >= maxRuns || elapsed > limit)
}
