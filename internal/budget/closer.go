package budget

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gcprof/internal/launch"
	"gcprof/internal/model"
	"gcprof/internal/recorder/sampler"
	"gcprof/internal/rewrite"
)

const (
	// A limit below this many samples could be exceeded unseen, or by luck alone.
	leastSamples = 100
	// A census takes as many turns as have about this many bytes, and at least censusTurns.
	censusBytes = 16e6
	censusTurns = 3
	// Past this column a line holds many functions, so it does not identify one.
	minifiedColumn = 200
	// truncationSlack is how many of a stack's frames may be gcprof's own, which a recording leaves out.
	truncationSlack = 8
	// scopeNoiseBytes is what the optimiser adds to a turn's calls of a function that allocates nothing.
	scopeNoiseBytes = 64
)

// chooseNoFoldingFlags returns the V8 flags with which every object is an allocation of its own.
func chooseNoFoldingFlags(runtime model.Runtime) []string {
	const firstNodeWithMaglevFolding = 23
	if major, _ := strconv.Atoi(strings.Split(runtime.Version, ".")[0]); runtime.Name == "node" && major < firstNodeWithMaglevFolding {
		return []string{"--no-turbo-allocation-folding"}
	}
	return []string{"--no-turbo-allocation-folding", "--maglev-allocation-folding=0"}
}

// A closerLook makes the further runs that keep a limit on part of the garbage from
// passing only because the sampler missed that part, or V8 inlined it.
type closerLook struct {
	measurement
	plain, census, notInlined *model.Recording
}

// sameTurns returns a measurement of the turns that the plain run measured.
func (c *closerLook) sameTurns() measurement {
	m := c.measurement
	if c.plain.Turns > 0 {
		m.options.Warmup, m.options.Turns, m.options.Duration = &c.plain.Warmup, c.plain.Turns, 0
	}
	return m
}

// amount adds up a value over the samples, a turn. Where a limit of so many bytes is
// too small for the sampler to see, it also counts every allocation of a few turns.
func (c *closerLook) amount(ctx context.Context, limitBytes float64, value func(model.Sample) int64) (float64, error) {
	sampled := sum(c.plain, value)
	if c.plain.Exact || limitBytes >= perTurn(c.plain, leastSamples*float64(c.plain.Interval)) {
		return sampled, nil
	}
	if c.census == nil {
		m := c.sameTurns()
		m.options.Exact, m.options.Interval = true, 0
		m.options.Turns = min(m.options.Turns, max(censusTurns, int(censusBytes/max(perTurn(c.plain, float64(c.plain.Bytes())), 1))))
		var err error
		if c.census, _, err = m.record(ctx); err != nil {
			return 0, err
		}
	}
	return max(sampled, sum(c.census, value)), nil
}

func sum(r *model.Recording, value func(model.Sample) int64) float64 {
	var total int64
	for _, s := range r.Samples {
		total += value(s)
	}
	return perTurn(r, float64(total))
}

func bytesIf(counts func(model.Sample) bool) func(model.Sample) int64 {
	return func(s model.Sample) int64 {
		if counts(s) {
			return s.Bytes
		}
		return 0
	}
}

func isHeapNumber(s model.Sample) bool { return s.Kind == model.KindHeapNumber }

// heapNumbers counts them in a run in which V8 does not fold a box into the allocation of its neighbour, and returns that run.
func (c *closerLook) heapNumbers(ctx context.Context, limit float64) (count float64, unfolded *model.Recording, err error) {
	counter := c
	if !c.plain.Lines && c.plain.Bytes() > 0 {
		counter = &closerLook{measurement: c.sameTurns()}
		counter.spec.V8Flags = slices.Concat(c.spec.V8Flags, chooseNoFoldingFlags(c.plain.Runtime))
		if counter.plain, _, err = counter.record(ctx); err != nil {
			return 0, nil, err
		}
	}
	count, err = counter.amount(ctx, limit*heapNumberSize, func(s model.Sample) int64 {
		if isHeapNumber(s) {
			return s.Count
		}
		return 0
	})
	return count, counter.plain, err
}

// function returns the bytes a turn made by a function and all that it calls, and which samples show them.
func (c *closerLook) function(ctx context.Context, name string, limit float64) (float64, func(model.Sample) bool, error) {
	starts := c.definitions(name)
	isNamed := func(f *model.Frame) bool {
		// V8 calls a function that was assigned to a property "Body.update", and a method only "update".
		startsHere := func(start model.Frame) bool { return start.File == f.File && start.Start == f.Start }
		return f.Function == name || strings.HasSuffix(f.Function, "."+name) || f.Column < minifiedColumn && slices.ContainsFunc(starts, startsHere)
	}
	under := func(s model.Sample) bool { return slices.ContainsFunc(s.Stack, isNamed) }
	bytes, err := c.amount(ctx, limit, bytesIf(under))
	if err != nil {
		return 0, nil, err
	}
	if c.plain.Runtime.Name != launch.Engine && c.notInlined == nil {
		m := c.sameTurns()
		m.spec.V8Flags = slices.Concat(m.spec.V8Flags, launch.NoInlining)
		if c.notInlined, _, err = m.record(ctx); err != nil {
			return 0, nil, err
		}
	}
	apart, counts := 0.0, under
	if c.notInlined != nil {
		// Once inlined, a function's garbage is charged to a caller. It is no more than the
		// function makes with inlining off, and no more than its callers were charged.
		apart, counts = sum(c.notInlined, bytesIf(under)), chargedFor(c.notInlined, isNamed)
		bytes = max(bytes, min(apart, sum(c.plain, bytesIf(counts))))
	}
	// Neither a stack that V8 has truncated nor off-heap bytes show their function, so the counters are read around its calls.
	isTruncated := func(s model.Sample) bool { return len(s.Stack) >= sampler.MaxStackDepth-truncationSlack && !under(s) }
	hidden := sum(c.plain, bytesIf(isTruncated))
	if !c.plain.Lines {
		hidden += perTurn(c.plain, float64(c.plain.Garbage()-c.plain.Bytes()))
	}
	if bytes == 0 && apart == 0 && len(starts) == 0 {
		return 0, nil, fmt.Errorf("%s has no function named %q; use the name that gcprof run shows", c.spec.Name(), name)
	}
	if hidden > 0 {
		m := c.sameTurns()
		m.spec.Scope, m.options.EveryTurn = name, true
		scoped, _, err := m.record(ctx)
		if err != nil {
			return 0, nil, fmt.Errorf("counting the deep stacks and off-heap bytes of %s: %w", name, err)
		}
		if scopedBytes := perTurn(scoped, float64(scoped.ScopedBytes)); scopedBytes > bytes+scopeNoiseBytes {
			visible := counts
			return min(scopedBytes, bytes+hidden), func(s model.Sample) bool { return visible(s) || isTruncated(s) }, nil
		}
	}
	return bytes, counts, nil
}

// chargedFor returns a test for the samples of a plain run that may be a function's:
// those under it, and those of any caller or callee that it has with inlining off.
func chargedFor(notInlined *model.Recording, isNamed func(*model.Frame) bool) func(model.Sample) bool {
	related := map[model.Frame]bool{}
	for _, s := range notInlined.Samples {
		if slices.ContainsFunc(s.Stack, isNamed) {
			for _, frame := range s.Stack {
				related[*frame] = true
			}
		}
	}
	return func(s model.Sample) bool {
		return slices.ContainsFunc(s.Stack, isNamed) || len(s.Stack) > 0 && related[*s.Stack[0]]
	}
}

// definitions looks for a function from the target's file, and then from those that the
// samples name, which a page or a computed import may have loaded.
func (c *closerLook) definitions(name string) []model.Frame {
	file, cleanUp, _ := c.spec.File() // a URL has none
	defer cleanUp()
	files := []string{file}
	for _, s := range c.plain.Samples {
		for _, frame := range s.Stack {
			if !rewrite.InLibrary(frame.File) && !slices.Contains(files, frame.File) {
				files = append(files, frame.File)
			}
		}
	}
	for _, file := range files {
		if !filepath.IsAbs(file) {
			continue
		}
		if starts := rewrite.Definitions(file, name); len(starts) > 0 {
			return starts
		}
	}
	return nil
}
