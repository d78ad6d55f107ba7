package explain

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"slices"
	"time"

	"gcprof/internal/model"
	"gcprof/internal/recorder"
	"gcprof/internal/recorder/sampler"

	"github.com/chromedp/cdproto/runtime"
)

//go:embed fate.js
var fateSource string

const (
	fateSamples  = 25_000
	fateTime     = 120 * time.Millisecond
	fateSizes    = 256             // sizes above it share one fate in a function, as they tend to vary
	longestWatch = 600             // turns
	longestWait  = 4 * time.Second // for those
	heapNoise    = 64 << 10        // by which the live heap changes with V8's own affairs
)

// watchFates goes on with a warm thread, and adds to its recording what survives the
// young generation and what stays alive. A failure only leaves the fates unknown.
func watchFates(ctx context.Context, t *recorder.Thread, r *model.Recording) {
	if !r.Lines && r.Turns > 0 && r.Bytes()+offHeap(r) > 0 {
		r.Samples = append(r.Samples, newPlan(r, 0).watch(ctx, t, r.Turns)...)
	}
}

// watchAgain measures a run that is only for the fates, in a program that ended too soon for them.
func (p plan) watchAgain(ctx context.Context, t *recorder.Thread, r *model.Recording) error {
	most := (p.plain.Warmup + p.plain.Turns) / 6
	turns, err := runTurns(ctx, t, 1, most, p.took/4)
	if err == nil {
		r.Turns, r.Samples = turns, p.watch(ctx, t, most)
	}
	return err
}

// watch returns what lasted. Each of its few watches runs up to twice so many turns.
func (p plan) watch(ctx context.Context, t *recorder.Thread, limit int) []model.Sample {
	if t.Conn.Evaluate(ctx, fateSource+";0", nil) != nil {
		return nil
	}
	fewest := max(p.fewestTurns(), 2)
	most := max(fewest, min(limit, int(float64(p.plain.Turns)*float64(fateTime.Milliseconds())/max(p.plain.Ms, 1e-3))))
	sizes := sampler.NewSizeReader(int64(p.bytesPerTurn()*float64(most)/fateSamples), t.Meter.Info.HeapNumberSize, p.expected)
	w := watching{sizes: sizes, fewest: fewest, most: most}
	survivors, err := w.run(ctx, t, tagSurvived)
	if err != nil {
		return nil
	}
	found, err := w.run(ctx, t, tagRetained)
	if err != nil {
		return nil
	}
	// At sixty turns a second, a particle outlasts so short a watch.
	if f := takeFates(&model.Recording{Samples: slices.Clone(found)}); len(f.leaking()) > 0 && 2*f.aged < min(limit, longestWatch) {
		w.later, w.patience = min(limit, longestWatch), min(time.Since(p.plain.Started)/2, longestWait)
		if again, err := w.run(ctx, t, tagRetained); err == nil {
			found = again
		}
	}
	var retained float64
	for _, sample := range found {
		if t, _ := tagOf(sample); t.what == tagRetained {
			retained += float64(sample.Bytes) / float64(t.marker)
		}
	}
	found = append(survivors, found...)
	if retained*float64(limit/3) > 2*heapNoise {
		found = append(found, watchGrowth(ctx, t, min(limit/3, max(4*fewest, int(32*heapNoise/retained))))...)
	}
	return found
}

// watchGrowth tells a leak from a long history of fixed length, which looks the same for a while but leaves the heap its size.
func watchGrowth(ctx context.Context, t *recorder.Thread, most int) []model.Sample {
	before, err := liveBytes(ctx, t)
	if err != nil {
		return nil
	}
	// The median is free of what happens once, such as a table that doubles or code that is dropped.
	var growths []tag
	for range 3 {
		turns, ranErr := runTurns(ctx, t, 1, most, 2*fateTime)
		after, err := liveBytes(ctx, t)
		if cmp.Or(ranErr, err) != nil {
			return nil
		}
		growths, before = append(growths, tag{tagGrowth, turns, max(int(after-before), 0)}), after
	}
	slices.SortFunc(growths, func(a, b tag) int { return cmp.Compare(a.extra*b.marker, b.extra*a.marker) })
	return []model.Sample{{Kind: growths[1].String()}}
}

// liveBytes returns the size of the heap after a full collection. Stopping the sampler
// forces one even while the thread waits, which HeapProfiler.collectGarbage does not.
func liveBytes(ctx context.Context, t *recorder.Thread) (float64, error) {
	if err := t.StartSampling(ctx, 1<<20, sampler.KeepAll); err != nil {
		return 0, err
	}
	if _, err := stopSampling(ctx, t); err != nil {
		return 0, err
	}
	var usage runtime.GetHeapUsageResult
	err := t.Conn.Call(ctx, "Runtime.getHeapUsage", nil, &usage)
	return usage.UsedSize, err
}

// A watching samples some turns, and keeps what has lasted after as many again, or more.
type watching struct {
	sizes        *sampler.SizeReader
	fewest, most int
	later        int           // turns to wait for, if more than were sampled
	patience     time.Duration // for those
}

// run returns samples whose tags carry their number of turns, and one without a stack whose tag has the interval.
func (w watching) run(ctx context.Context, t *recorder.Thread, what tagKind) ([]model.Sample, error) {
	keep, sizes := sampler.KeepLive, w.sizes
	if what == tagSurvived {
		keep = sampler.KeepSurvivors
	}
	if err := t.StartSampling(ctx, sizes.Interval, keep); err != nil {
		return nil, err
	}
	turns, err := runTurns(ctx, t, w.fewest, w.most, 2*fateTime)
	err = cmp.Or(err, t.Conn.Evaluate(ctx, fmt.Sprintf("gcprof.fate.divide(%d)", 3*messageBytes(sizes.Interval)), nil))
	var aged int
	if err == nil {
		aged, err = runTurns(ctx, t, turns, max(turns, w.later), max(2*fateTime, w.patience))
	}
	if err == nil && what == tagSurvived {
		err = t.Conn.Evaluate(ctx, "gcprof.fate.collectYoung()", nil)
	}
	profile, stopErr := stopSampling(ctx, t)
	if err = cmp.Or(err, stopErr); err != nil {
		return nil, err
	}
	divider, sizeOf, tally := nodesUnder(profile.Head, "gcprof$divide", false), sizes.Read(profile), siteTally{}
	period := tag{what, turns, 0}
	for _, sample := range inOrder(profile.Samples) {
		if slices.Contains(divider, sample.NodeID) {
			if what == tagSurvived {
				break
			}
			period = tag{tagRecent, aged, 0}
		}
		size, count := sizeOf(sample)
		tally.add(siteKey{period, sample.NodeID, size}, count, count*float64(size))
	}
	watched := model.Sample{Kind: tag{what, turns, int(sizes.Interval)}.String()}
	return append(tally.samples(profile, t.SamplerParameters(sizes.Interval)), watched, model.Sample{Kind: tag{tagAged, aged, 0}.String()}), nil
}

func nodesUnder(n *sampler.Node, function string, inside bool) (ids []int) {
	if inside = inside || n.CallFrame.FunctionName == function; inside {
		ids = append(ids, n.ID)
	}
	for _, child := range n.Children {
		ids = append(ids, nodesUnder(child, function, inside)...)
	}
	return ids
}

// Fates are what became of the allocations of each function and size.
type fates struct {
	turns    int // that were watched; 0 if none were
	aged     int // the turns after those
	interval int64
	lasting  map[bucket]*lasting
	made     map[bucket]float64 // bytes a turn

	// Full collections take young garbage with them, which then looks old. If they are
	// common, this is the turns from one collection to the next, and otherwise 0.
	between float64
	// mostGrowth bounds the bytes a turn by which the live heap grew; it is 0 if that was not watched.
	mostGrowth float64
}

// Lasting is the bytes a turn of each of tagSurvived, tagRetained and tagRecent.
type lasting struct{ survived, retained, recent float64 }

func fateBucket(b bucket) bucket {
	if b.size > fateSizes {
		b.size = 0
	}
	return b
}

// takeFates removes from a recording what watchFates added.
func takeFates(r *model.Recording) fates {
	f := fates{lasting: map[bucket]*lasting{}, made: map[bucket]float64{}}
	if gc := r.GC; gc != nil && 4*gc.Major > gc.Minor {
		f.between = float64(r.Turns) / float64(gc.Major+gc.Minor)
	}
	r.Samples = slices.DeleteFunc(r.Samples, func(sample model.Sample) bool {
		t, tagged := tagOf(sample)
		b := fateBucket(bucketOf(sample))
		switch {
		case !tagged:
			f.made[b] += float64(sample.Bytes) / float64(max(r.Turns, 1))
		case t.what == tagAged:
			f.aged = t.marker
		case t.what == tagGrowth:
			f.mostGrowth = float64(t.extra+heapNoise) / float64(max(t.marker, 1))
		case t.extra != 0:
			f.turns, f.interval = t.marker, int64(t.extra)
		default:
			l := cmp.Or(f.lasting[b], &lasting{})
			f.lasting[b] = l
			*[]*float64{&l.survived, &l.retained, &l.recent}[t.what-tagSurvived] += float64(sample.Bytes) / float64(t.marker)
		}
		return tagged
	})
	return f
}

// fewestSamples is how many it takes to call something retained.
const fewestSamples = 4

// samples returns about how many of them stand for so many bytes a turn.
func (f fates) samples(b bucket, bytesPerTurn float64) float64 {
	return bytesPerTurn * float64(f.turns) / float64(max(f.interval, cmp.Or(b.size, fateSizes)))
}

// outgrows reports whether a leak of so many bytes a turn would have grown the heap far more than it did grow.
func (f fates) outgrows(bytesPerTurn float64) bool {
	return f.mostGrowth > 0 && bytesPerTurn > 2*f.mostGrowth
}

// leakIn returns the bytes a turn by which a function's allocations pile up, whatever their sizes.
func (f fates) leakIn(in place) float64 {
	var samples, retained, recent float64
	for b, l := range f.lasting {
		if b.in == in && in.file != "" && !f.outgrows(l.retained) {
			samples, retained, recent = samples+f.samples(b, l.retained), retained+l.retained, recent+l.recent
		}
	}
	if samples < fewestSamples || 4*recent <= retained {
		return 0
	}
	return retained
}

// leaking returns the functions that leak.
func (f fates) leaking() map[place]bool {
	found := map[place]bool{}
	for b, l := range f.lasting {
		if l.retained > 0 && !found[b.in] && f.leakIn(b.in) > 0 {
			found[b.in] = true
		}
	}
	return found
}

// of returns the shares of a bucket that are promoted and later freed, and that are retained.
func (f fates) of(b bucket) (promoted, retained float64, known bool) {
	b = fateBucket(b)
	samples := func(bytesPerTurn float64) float64 { return f.samples(b, bytesPerTurn) }
	made, lasting := f.made[b], f.lasting[b]
	if f.turns == 0 || samples(made) < fewestSamples {
		return 0, 0, false
	}
	if lasting == nil {
		return 0, 0, true
	}
	survived := lasting.survived / made
	// What lives for a small part of the time between two collections is seldom there for one.
	lifetime := lasting.recent / made * float64(f.aged)
	if survived < 0.2 || lasting.retained == 0 && lifetime+1 < 0.2*f.between {
		survived = 0
	}
	// A leak goes on in the later turns, as the compiler's own work does not.
	if samples(lasting.retained) >= fewestSamples && 4*lasting.recent > lasting.retained {
		retained = lasting.retained / made
	}
	if f.outgrows(retained * made) {
		survived, retained = max(survived, retained), 0
	}
	if retained > 0.8 {
		return 0, 1, true
	}
	if survived > 0.8 {
		survived = 1
	}
	if survived < 1.3*retained {
		survived = retained
	}
	return survived - retained, retained, true
}

// mixed reports whether some allocations of one function and size are promoted, and others do not.
func (f fates) mixed() bool {
	for b := range f.lasting {
		if promoted, _, _ := f.of(b); promoted > 0 && promoted < 1 {
			return true
		}
	}
	return false
}
