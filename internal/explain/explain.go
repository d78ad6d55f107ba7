// Package explain finds the line, the kind, the fate and the cause of a program's garbage.
//
// V8's sampler names only a function, and after inlining often the wrong one. So a
// target is run three times: plainly, which gives every figure; with inlining off,
// which shows the functions that hide in others; and with markers between the
// statements of those that matter, which shows how their garbage divides among lines.
package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"gcprof/internal/launch"
	"gcprof/internal/model"
	"gcprof/internal/process"
	"gcprof/internal/recorder"
)

// Options says how to explain.
type Options struct {
	recorder.Options
	// Rerun allows further runs of a program whose effects outside itself would be repeated.
	Rerun bool
	// Stage, if not nil, is told what each of the later runs is for.
	Stage func(string)
}

// A program gets this long to end by itself after it has been measured, or the longer time if it has written files.
const exitTimeout, writerExitTimeout = 10 * time.Second, 2 * time.Minute

// Record records a target as launch.Record does, and then looks closer. The
// recording has lines, kinds and fates, and From returns its explanation.
func Record(ctx context.Context, spec launch.Spec, o Options) (*model.Recording, error) {
	stage := o.Stage
	if stage == nil {
		stage = func(string) {}
	}
	effects, err := launch.NewEffects()
	if err != nil {
		return nil, err
	}
	defer effects.Close()
	spec.Effects = effects
	began := time.Now()
	run, err := launch.Start(ctx, spec, o.Duration)
	if err != nil {
		return nil, err
	}
	o.Bounded = true
	plain, err := run.Record(o.Options)
	measuringTime := time.Since(began) // as run would take
	if thread := run.Waiting(); thread != nil && plain != nil && err == nil {
		watchFates(run.Context, thread, plain)
		// Its files are to be those of a plain run.
		isLimited := o.Turns > 0 || o.Duration > 0
		switch {
		case run.IsWorkload() || launch.IsPage(spec.Target) || isLimited && !effects.Read().WroteFiles:
		case run.AwaitExit(exitTimeout) || isLimited || !effects.Read().WroteFiles:
		case !run.AwaitExit(writerExitTimeout - exitTimeout):
			plain.Warn(fmt.Sprintf("the program was still running after %v and was stopped, so its files may be incomplete; --turns stops it sooner", writerExitTimeout))
		}
	}
	plain, err = run.Finish(plain, err)
	if plain == nil {
		return nil, err
	}
	l := &look{spec: spec, fates: takeFates(plain), program: newProgram()}
	l.plan = newPlan(plain, measuringTime)
	var failed *process.ExitError
	if ctx.Err() != nil || err != nil && !errors.As(err, &failed) {
		return plain, cmp.Or(err, context.Cause(ctx))
	}
	// The program has shown its output, and read its input, once.
	l.spec.Stdin, l.spec.Stdout, l.spec.Stderr = nil, nil, nil
	l.duration, l.spec.Effects = o.Duration, effects.Redirected()
	if cause := effects.Read().Irreversible; cause != "" && !o.Rerun && !plain.Lines {
		l.isSingleRun = true
		l.notes = append(l.notes, fmt.Sprintf("the program ran only once, since it %s, so lines are known only where its source leaves no choice; --rerun allows two more runs", cause))
	}
	explanation := l.explain(ctx, stage)
	if ctx.Err() != nil {
		return plain, context.Cause(ctx)
	}
	return plain, cmp.Or(err, explanation.store(plain))
}

// fewestForFates is how many turns a program must have for it to show what lasts.
const fewestForFates = 18

// A look is one closer look at a target that has had its plain run.
type look struct {
	plan
	spec     launch.Spec
	duration time.Duration
	fates    fates
	program  *program
	notes    []string

	isSingleRun bool // no later run is allowed
}

func (l *look) explain(ctx context.Context, stage func(string)) *Explanation {
	plain := l.plain
	w := &writer{
		program: l.program, total: plain.SampledBytes() + offHeap(plain), offHeap: offHeap(plain), turns: plain.Turns, slot: 8,
		perRun: func(*operation) float64 { return 0 }, lines: map[string][]string{},
	}
	var parts []part
	var hazards map[hazard]float64
	if plain.Lines {
		parts = partsOfCounted(l.program, plain)
	} else {
		if l.fates.turns == 0 && l.spec.Turn != "" && plain.Warmup+plain.Turns >= fewestForFates {
			stage("watching what lasts")
			plain.Samples = append(plain.Samples, l.rerun(ctx, l.spec, "for fates", l.probing(l.watchAgain)).Samples...)
			l.fates = takeFates(plain)
		}
		stage("looking behind inlining")
		separate := l.runWithoutInlining(ctx)
		// Code that V8 has not yet optimised boxes everything, which says nothing of inlining.
		if separate.Warmup >= min(plain.Warmup/2, 100) {
			hazards = hazardsOf(plain, separate)
		}
		l.choose(separate, hazards)
		spikes := findSpikes(plain)
		spikes.markFunctions(l.program)
		if stage("finding the lines"); l.isSingleRun {
			for file := range l.program.files {
				l.program.readFile(file)
			}
		}
		a := newAttribution(l.program, plain, separate, l.runWithMarkers(ctx), l.fates, plain.Turns > 0 || l.listensThroughout())
		if plain.Turns > 0 && a.undivided() > 0.08*float64(plain.SampledBytes()) {
			stage("finding the remaining lines")
			a.backup = newAttribution(l.program, plain, separate, l.runWithMarkersAlone(ctx), fates{}, true)
		}
		if !l.isSingleRun && !spikes.hasLines(a) {
			stage("finding the lines of the largest turns")
			a.spikes = newAttribution(l.program, spikes.recording, separate, l.runWithMarkersAtSpikes(ctx, spikes), fates{}, true)
		}
		parts, w.slot, w.watched = a.apply(), a.slot, l.fates.aged
		l.notes = append(l.notes, a.untracedLeaks(parts)...)
		w.perRun = func(op *operation) float64 { return a.counts[op] / max(a.runs[op], a.counts[op]/100, 1) }
	}
	if plain.OffHeapBytes == nil {
		for _, p := range parts {
			if p.kind == model.KindOffHeap {
				w.total, w.offHeap = w.total+p.bytes, w.offHeap+p.bytes
			}
		}
	}
	var located, estimated int64
	for _, p := range parts {
		if located += p.bytes; p.estimate {
			estimated += p.bytes
		}
	}
	e := &Explanation{Findings: w.findings(parts), Latent: w.latent(hazards, parts, w.total-located+estimated/2), Notes: append([]string{}, l.notes...)}
	e.Located, e.Estimated = ratio(located, w.total), ratio(estimated, w.total)
	if len(e.Findings) > 0 && l.fates.turns == 0 && !slices.ContainsFunc(parts, func(p part) bool { return p.fate != "" }) {
		e.Notes = append(e.Notes, fmt.Sprintf("fates are unknown: they need a workload, or --turn and at least %d turns", fewestForFates))
	}
	return e
}

// rerun runs the target again. A failure costs the explanation a part, and is noted.
func (l *look) rerun(ctx context.Context, spec launch.Spec, purpose string, measure func(*launch.Run) (*model.Recording, error)) *model.Recording {
	if l.isSingleRun {
		return &model.Recording{}
	}
	// However a rewritten program goes wrong, it does not hold gcprof for long.
	limit := 4*l.took + 20*time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it was stopped after %v", limit.Round(time.Second)))
	defer cancel()
	var r *model.Recording
	run, err := launch.Start(ctx, spec, 0)
	if err == nil {
		r, err = run.Finish(measure(run))
	}
	if r == nil || len(r.Samples) == 0 && err != nil {
		l.notes = append(l.notes, fmt.Sprintf("the run %s failed: %v", purpose, err))
		return &model.Recording{}
	}
	if spec.Edit != nil {
		l.notes = append(l.notes, slices.DeleteFunc(r.Warnings, func(warning string) bool { return slices.Contains(l.plain.Warnings, warning) })...)
	}
	return r
}

func (l *look) runWithoutInlining(ctx context.Context) *model.Recording {
	spec, measure := l.spec, l.probing(l.withoutInlining)
	spec.V8Flags = slices.Concat(spec.V8Flags, launch.NoInlining)
	if l.plain.Turns == 0 {
		measure = func(run *launch.Run) (*model.Recording, error) {
			return run.Record(recorder.Options{Duration: min(cmp.Or(l.duration, time.Hour), max(3*l.took/4, time.Second))})
		}
	}
	return l.rerun(ctx, spec, "without inlining", measure)
}

func (l *look) runWithMarkers(ctx context.Context) *model.Recording {
	if len(l.program.wanted) == 0 && !l.program.storage {
		return &model.Recording{}
	}
	spec := l.spec
	spec.Edit = l.program.edit
	return l.rerun(ctx, spec, "with markers", l.probing(l.withMarkers(l.fates)))
}

// runWithMarkersAlone also has inlining off. Markers can let V8 inline a call that it
// did not, which takes away the very boxes that they were to find.
func (l *look) runWithMarkersAlone(ctx context.Context) *model.Recording {
	spec, brief := l.spec, l.plan
	spec.Edit, spec.V8Flags, brief.took = l.program.edit, slices.Concat(spec.V8Flags, launch.NoInlining), l.took/2
	return l.rerun(ctx, spec, "with markers and without inlining", l.probing(brief.withMarkers(fates{})))
}

const (
	mostMarked  = 80    // functions
	markedShare = 0.001 // of the garbage, below which a function is only read
	callerShare = 0.03  // of the garbage, above which the calls that lead to it are marked too
)

// choose decides which functions get markers.
func (l *look) choose(separate *model.Recording, hazards map[hazard]float64) {
	p, total := l.program, float64(l.plain.SampledBytes())
	own, called := map[place]float64{}, map[place]float64{}
	for _, sample := range l.plain.Samples {
		stack, _ := scriptFrames(sample.Stack)
		if stack == nil {
			continue
		}
		own[placeOf(*stack[0])] += float64(sample.Bytes)
		if len(stack) > 1 && !isNative(stack[1].File) {
			called[placeOf(*stack[1])] += float64(sample.Bytes)
		}
	}
	ranked := slices.SortedFunc(maps.Keys(own), func(a, b place) int { return cmp.Or(cmp.Compare(own[b], own[a]), comparePlaces(a, b)) })
	for rank, at := range ranked {
		// Less than a byte a turn is the compiler's.
		if p.want(at, read); rank < mostMarked && own[at] >= max(markedShare*total, float64(l.plain.Turns)) {
			p.want(at, complete)
		}
	}
	for at := range l.fates.leaking() {
		p.want(at, complete)
	}
	for _, sample := range separate.Samples {
		stack, _ := scriptFrames(sample.Stack)
		if slices.ContainsFunc(stack, func(frame *model.Frame) bool { return p.wanted[placeOf(*frame)] == complete }) {
			p.want(placeOf(*stack[0]), inlined)
		}
	}
	for at, bytes := range called {
		if bytes >= max(callerShare*total, float64(l.plain.Turns)) {
			p.want(at, complete)
		}
	}
	for h, bytes := range hazards {
		if bytes >= 1024*float64(l.plain.Turns) {
			p.want(h.in, read)
		}
	}
	p.storage = l.plain.OffHeapBytes == nil || float64(offHeap(l.plain)) > max(smallestShare*total, float64(l.plain.Turns))
}
