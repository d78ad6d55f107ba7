package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"gcprof/internal/model"
	"gcprof/internal/recorder"
	"gcprof/internal/recorder/meter"
	"gcprof/internal/recorder/sampler"
)

const (
	windowSamples  = 100_000 // of the program's own allocations, in a run with markers
	windowMessages = 24_000
	largestStep    = 2048 // the largest interval at which messages are still cheap
	windowTime     = 600 * time.Millisecond
	fetchTime      = 10 * time.Second
)

// A plan paces the later runs by what the plain run showed.
type plan struct {
	plain    *model.Recording
	took     time.Duration   // the plain run, without its watch for fates
	expected map[int64]int64 // its bytes by size
}

func newPlan(plain *model.Recording, took time.Duration) plan {
	p := plan{plain: plain, took: took, expected: map[int64]int64{}}
	for _, sample := range plain.Samples {
		p.expected[sample.Size] += sample.Bytes
	}
	return p
}

func (p plan) bytesPerTurn() float64 {
	return float64(p.plain.Bytes()) / float64(max(p.plain.Turns, 1))
}

// fewestTurns is how many turns it takes to see the garbage of a program whose turns are not alike.
func (p plan) fewestTurns() int {
	garbage := float64(p.plain.Bytes()+offHeap(p.plain)) / float64(max(p.plain.Turns, 1))
	spike := float64(p.plain.TurnGarbage.Quantile(0.999))
	// A few kilobytes in a quiet loop are the compiler's.
	if garbage < 64 || spike < 3*garbage {
		return 1
	}
	return min(int(math.Ceil(2*spike/garbage)), p.plain.Turns)
}

func offHeap(r *model.Recording) int64 {
	if r.OffHeapBytes == nil {
		return 0
	}
	return *r.OffHeapBytes
}

// runTurns runs up to so many turns. After the fewest it stops at a time limit, and at four times that in any case.
func runTurns(ctx context.Context, t *recorder.Thread, fewest, most int, limit time.Duration) (turns int, err error) {
	for began := time.Now(); turns < most && err == nil; {
		if spent := time.Since(began); turns >= fewest && spent >= limit || turns > 0 && spent >= 4*limit {
			break
		}
		var slice recorder.Slice
		slice, err = t.RunSlice(ctx, meter.Plan{Turns: most - turns, Ms: 40})
		turns += slice.TurnCount
	}
	return turns, err
}

// warmUp runs turns until they make as much garbage as the plain run's did, which is
// the sign that V8 has optimised them alike. It leaves turns for a program that ends.
func (p plan) warmUp(ctx context.Context, t *recorder.Thread, window int, limit time.Duration) (turns int, err error) {
	most := p.plain.Warmup + max(p.plain.Turns-2*window, 0)/2
	if t.Loop == recorder.Driven && p.plain.Turns > 100 {
		most += p.plain.Turns // the optimiser may be later than it was
	}
	alike := 0
	for began := time.Now(); turns < most && err == nil && time.Since(began) < limit; {
		var slice recorder.Slice
		slice, err = t.RunSlice(ctx, meter.Plan{Turns: most - turns, Ms: 50})
		turns += slice.TurnCount
		if alike++; math.Abs(float64(slice.HeapBytes)/float64(max(slice.TurnCount, 1))-p.bytesPerTurn()) > 0.02*p.bytesPerTurn()+16 {
			alike = 0
		}
		if alike >= 4 && (turns >= p.plain.Warmup || time.Since(began) > limit/3) {
			break
		}
	}
	return turns, err
}

// stopSampling fetches the profile even if the run is being stopped.
func stopSampling(ctx context.Context, t *recorder.Thread) (*sampler.Profile, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), fetchTime)
	defer cancel()
	return t.StopSampling(ctx)
}

// withoutInlining measures a run in which V8 inlines nothing.
func (p plan) withoutInlining(ctx context.Context, t *recorder.Thread, r *model.Recording) error {
	fewest := p.fewestTurns()
	most := min(p.plain.Turns, max(fewest, p.plain.Turns/5, 3))
	var err error
	if r.Warmup, err = p.warmUp(ctx, t, most, max(2*p.took/5, 700*time.Millisecond)); err != nil {
		return err
	}
	interval := sampler.DistinctInterval(max(int64(p.bytesPerTurn()*float64(most)/10_000), 2048), t.Meter.Info.HeapNumberSize)
	if err := t.StartSampling(ctx, interval, sampler.KeepAll); err != nil {
		return err
	}
	turns, ranErr := runTurns(ctx, t, fewest, most, windowTime/2)
	profile, err := stopSampling(ctx, t)
	if err == nil {
		r.Turns, r.Interval, r.Samples = turns, interval, profile.Read(t.SamplerParameters(interval))
	}
	return cmp.Or(ranErr, err)
}

// A listening is one window in which the markers speak.
type listening struct {
	sizes    *sampler.SizeReader
	messages int
	ratio    float64 // of the markers' runs to come, to those since they last spoke
	what     tagKind // tagSegment, or a tag for what stays alive
}

func markers(ctx context.Context, t *recorder.Thread, call string) error {
	return t.Conn.Evaluate(ctx, "(() => {"+markersSource+"\ngcprof$markers()."+call+"})()", nil)
}

// listen adds to the recording what the markers say while run runs.
func (l listening) listen(ctx context.Context, t *recorder.Thread, r *model.Recording, run func() error) error {
	keep, what := sampler.KeepAll, cmp.Or(l.what, tagSegment)
	if what != tagSegment {
		keep = sampler.KeepLive
	}
	if err := t.StartSampling(ctx, l.sizes.Interval, keep); err != nil {
		return err
	}
	ranErr := markers(ctx, t, fmt.Sprintf("listen(%d, %d, %g, %t)", messageBytes(l.sizes.Interval), l.messages, l.ratio, what != tagSegment))
	if ranErr == nil {
		ranErr = run()
	}
	profile, err := stopSampling(ctx, t)
	if err != nil {
		return cmp.Or(ranErr, err)
	}
	if what == tagSegment {
		r.Interval = l.sizes.Interval
	}
	r.Samples = append(r.Samples, readMessages(profile, l.sizes, what).samples(profile, t.SamplerParameters(l.sizes.Interval))...)
	return cmp.Or(ranErr, markers(ctx, t, "silence()"))
}

// withMarkers measures a run with markers. Where the fates call for it, it also finds whose allocations stay alive.
func (p plan) withMarkers(f fates) probe {
	return func(ctx context.Context, t *recorder.Thread, r *model.Recording) error {
		if p.plain.Turns == 0 {
			return p.listenToProgram(ctx, t, r)
		}
		fewest := p.fewestTurns()
		most := max(fewest, min(p.plain.Turns/2, 2000, int(windowSamples*24/(p.bytesPerTurn()+1))))
		warm, err := p.warmUp(ctx, t, most, max(p.took*3/4, time.Second))
		if err != nil {
			return err
		}
		l := listening{messages: windowMessages, ratio: float64(most) / float64(max(warm, 1))}
		l.sizes = sampler.NewSizeReader(min(int64(p.bytesPerTurn()*float64(most)/windowSamples), largestStep), t.Meter.Info.HeapNumberSize, p.expected)
		err = l.listen(ctx, t, r, func() (err error) {
			r.Turns, err = runTurns(ctx, t, fewest, most, windowTime)
			return err
		})
		if err == nil && len(f.leaking()) > 0 {
			// Messages grow with the interval, and these are all kept; samples of the dead cost only time.
			turns := max(min(f.aged/2, 200), fewest)
			interval := min(int64(p.bytesPerTurn()*float64(turns+f.aged)/(2*windowSamples)), largestStep/4)
			kept := listening{what: tagKept, messages: windowMessages / 4, sizes: sampler.NewSizeReader(interval, t.Meter.Info.HeapNumberSize, p.expected)}
			var aged int
			// Anything younger may be no leak.
			if turns, aged, err = kept.listenToSurvivors(ctx, t, r, fewest, turns, f.aged, longestWait/3); aged >= f.aged {
				r.Samples = append(r.Samples, model.Sample{Kind: tag{what: tagKeptTurns, extra: turns}.String()})
			}
		}
		if err == nil && f.mixed() {
			l.what, l.messages = tagLive, windowMessages/4
			_, _, err = l.listenToSurvivors(ctx, t, r, fewest, r.Turns, max(r.Turns, 2), windowTime/8)
		}
		return err
	}
}

// listenToSurvivors listens for up to so many turns, and keeps what is alive some turns later. It returns how many it heard, and waited for.
func (l listening) listenToSurvivors(ctx context.Context, t *recorder.Thread, r *model.Recording, fewest, most, later int, limit time.Duration) (turns, aged int, err error) {
	// The markers pace themselves by their runs since they last spoke.
	counted, err := runTurns(ctx, t, fewest, max(most/4, fewest), windowTime/4)
	if err != nil {
		return 0, 0, err
	}
	l.ratio = float64(most) / float64(max(counted, 1))
	err = l.listen(ctx, t, r, func() (err error) {
		turns, err = runTurns(ctx, t, fewest, most, windowTime)
		if err = cmp.Or(err, markers(ctx, t, "silence()")); err == nil {
			aged, err = runTurns(ctx, t, later, later, limit)
		}
		return err
	})
	return turns, aged, err
}

// listensThroughout reports whether a program without turns allocates little enough
// to be sampled densely from start to end.
func (p plan) listensThroughout() bool { return p.plain.Bytes() <= windowSamples*256 }

// listenToProgram listens to a program without turns: throughout, or for moments spread over its run.
func (p plan) listenToProgram(ctx context.Context, t *recorder.Thread, r *model.Recording) error {
	const moments, moment = 10, 25 * time.Millisecond
	running, stop := context.WithTimeout(ctx, max(5*p.took/4, 1500*time.Millisecond))
	defer stop()
	var ended error
	done := make(chan struct{})
	start := func() {
		defer close(done)
		_, ended = t.RunSlice(running, meter.Plan{Whole: true})
	}
	wait := func(length time.Duration) bool {
		select {
		case <-done:
			return false
		case <-time.After(length):
			return true
		}
	}
	var err error
	if p.listensThroughout() {
		l := listening{sizes: sampler.NewSizeReader(p.plain.Bytes()/windowSamples, t.Meter.Info.HeapNumberSize, p.expected), messages: windowMessages / 8}
		err = l.listen(ctx, t, r, func() error { start(); return nil })
	} else {
		go start()
		gap := max(time.Duration(p.plain.Ms*1e6)/moments, 5*time.Millisecond)
		l := listening{sizes: sampler.NewSizeReader(128, t.Meter.Info.HeapNumberSize, p.expected), messages: windowMessages / moments / 2}
		for err == nil && wait(gap) {
			l.ratio = float64(moment) / float64(gap) / 10 // sampling so densely slows it about that much
			err = l.listen(ctx, t, r, func() error { wait(moment); return nil })
			gap += gap / 8
		}
	}
	if err != nil {
		return err
	}
	if <-done; errors.Is(ended, context.DeadlineExceeded) && ctx.Err() == nil {
		return nil
	}
	return ended
}
