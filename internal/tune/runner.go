package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gcprof/internal/launch"
	"gcprof/internal/model"
	"gcprof/internal/recorder"
)

const (
	// A run is as long as lets plannedRunCount of them fit in timeBudget, and no shorter than the pilot's measurement.
	plannedRunCount, pilotMeasurementTime = 23, time.Second
	// It measures for up to maxMeasurementTime to reach preferredTurnCount, which a p99 needs.
	maxMeasurementTime, preferredTurnCount = 3 * time.Second, 200
	minWarmupCount, minTurnCount           = 32, 5

	// A candidate's run fails after timeoutFactor times the pilot's time, plus minTimeout.
	timeoutFactor, minTimeout = 10, 30 * time.Second
	// keptStderrSize is how much of the end of a run's stderr is kept.
	keptStderrSize = 16 << 10
)

var errEngine = errors.New("the embedded engine has no V8 heap flags to tune; use --runtime node or deno, or name a page")

// A runner runs one target for the same turns each time.
type runner struct {
	spec    launch.Spec
	plan    recorder.Options
	timeout time.Duration
}

// newRunner chooses the plan from a pilot run with the defaults, which it also returns.
func newRunner(ctx context.Context, spec launch.Spec, o recorder.Options) (*runner, *model.Recording, error) {
	if len(spec.Command) == 0 && (spec.Runtime == launch.Engine || !launch.IsPage(spec.Target)) {
		if runtime, err := launch.FindRuntime(spec.Runtime); err != nil || runtime.Name == launch.Engine {
			return nil, nil, cmp.Or(err, errEngine)
		}
	}
	o.TimingOnly = true
	r := &runner{spec: spec, plan: o}
	hasLimit := o.Turns > 0 || o.Duration > 0
	if !hasLimit {
		r.plan.Duration = pilotMeasurementTime
	}
	began := time.Now()
	pilot, isComplete, err := r.run(ctx, nil)
	if err != nil {
		return nil, nil, err
	}
	pilotTime := time.Since(began)
	r.timeout = minTimeout + timeoutFactor*pilotTime

	switch {
	case pilot.Turns == 0:
		r.plan.Duration = cmp.Or(o.Duration, maxMeasurementTime)
	case !isComplete && o.Warmup == nil:
		// The program ends by itself, so the later half of it is measured.
		turnCount := pilot.Warmup + pilot.Turns
		r.plan.Warmup, r.plan.Turns, r.plan.Duration = new(turnCount/2), cmp.Or(o.Turns, turnCount+1), 0
		pilot.Gaps = slices.DeleteFunc(pilot.Gaps, func(gap model.Gap) bool { return gap.Kind == model.GapWarmup })
	case hasLimit:
		r.plan.Warmup, r.plan.Turns, r.plan.Duration = &pilot.Warmup, pilot.Turns, 0
	default:
		warmupCount, turnCount := chooseTurnCounts(pilot, pilotTime)
		r.plan.Warmup, r.plan.Turns, r.plan.Duration = cmp.Or(o.Warmup, &warmupCount), turnCount, 0
	}
	return r, pilot, checkCoverage(pilot)
}

// chooseTurnCounts divides the time that a run may take between warm-up and measurement. The pilot took pilotTime in all.
func chooseTurnCounts(pilot *model.Recording, pilotTime time.Duration) (warmupCount, turnCount int) {
	measured, warmup := pilot.Series.Sum(), pilot.WarmupSeries.Sum()
	turnMs := max((measured.Ms+measured.OutsideMs)/float64(pilot.Turns), 1e-6)
	startupMs := float64(pilotTime.Milliseconds()) - measured.Ms - measured.OutsideMs - warmup.Ms - warmup.OutsideMs
	runMs := float64(((timeBudget - pilotTime) / plannedRunCount).Milliseconds()) - max(startupMs, 0)
	totalCount := int(max(runMs, float64(pilotMeasurementTime.Milliseconds())) / turnMs)
	// The pilot's warm-up ended because its later half was steady, so the earlier half is enough.
	warmupCount = min(pilot.Warmup/2, max(totalCount/3, minWarmupCount))
	return warmupCount, max(totalCount-warmupCount, minTurnCount, min(preferredTurnCount, int(float64(maxMeasurementTime.Milliseconds())/turnMs)))
}

// record runs the plan. A run that crashes, hangs or has a gap is an error.
func (r *runner) record(ctx context.Context, v8Flags []string) (*model.Recording, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, r.timeout, fmt.Errorf("timed out after %v", r.timeout.Round(time.Second)))
	defer cancel()
	recording, _, err := r.run(ctx, v8Flags)
	if err == nil {
		err = checkCoverage(recording)
	}
	return recording, err
}

// run runs the target once. isComplete says that the plan's limit on turns ended the run, and not the program itself.
// Its output is discarded, except the stderr of a failed run with the defaults.
func (r *runner) run(ctx context.Context, v8Flags []string) (recording *model.Recording, isComplete bool, err error) {
	spec, stderr := r.spec, &tailWriter{}
	spec.Stdin, spec.Stdout, spec.Stderr, spec.V8Flags = nil, nil, stderr, slices.Concat(spec.V8Flags, v8Flags)
	run, err := launch.Start(ctx, spec, r.plan.Duration)
	if err != nil {
		return nil, false, err
	}
	recording, err = run.Record(r.plan)
	isComplete = run.Waiting() != nil
	recording, err = run.Finish(recording, err)
	switch err = cmp.Or(context.Cause(ctx), err); {
	case err == nil && recording.Partial != "":
		err = errors.New(recording.Partial)
	case err == nil:
		return recording, isComplete, nil
	}
	if strings.Contains(string(stderr.tail), "out of memory") {
		err = fmt.Errorf("out of memory: %w", err)
	}
	if v8Flags == nil && r.spec.Stderr != nil && ctx.Err() == nil {
		_, _ = r.spec.Stderr.Write(stderr.tail) // err says enough if this fails
	}
	return nil, false, err
}

// checkCoverage returns an error if a recording may lack pauses or turns. Gaps in its bytes do not affect those.
func checkCoverage(r *model.Recording) error {
	if err := r.CheckCoverage(); err != nil {
		return fmt.Errorf("no flags can be recommended from an incomplete recording: %w", err)
	}
	if r.GC == nil {
		return errors.New("no flags can be recommended, since the runtime did not report its collections; try again on a less busy machine")
	}
	return nil
}

// A tailWriter keeps the last keptStderrSize bytes that were written to it.
type tailWriter struct{ tail []byte }

func (w *tailWriter) Write(data []byte) (int, error) {
	w.tail = append(w.tail, data...)
	w.tail = w.tail[max(0, len(w.tail)-keptStderrSize):]
	return len(data), nil
}
