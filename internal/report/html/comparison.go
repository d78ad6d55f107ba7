package html

import (
	"io"
	"slices"

	"gcprof/internal/compare"
	"gcprof/internal/model"
)

const (
	// minComparedBytes is the least that a site must have on one side to get a row.
	minComparedBytes = 0.5
	// offHeapSiteName stands for off-heap bytes that the counters measured and no sample holds.
	offHeapSiteName = "(off-heap, site unknown)"
)

// Comparison writes the page for a comparison, with a differential flame graph.
func Comparison(w io.Writer, r *compare.Result, summary Summary, depth int) error {
	before, after := r.Before.Runs[0], r.After.Runs[0]
	match := r.Matcher()
	b := newBuilder(summary, depth, func(f model.Frame) any { return match(f) })
	b.Compared, b.PerTurn, b.Lines, b.HasClearChange = true, r.PerTurn(), after.Lines, r.Verdict == compare.Better || r.Verdict == compare.Worse
	b.addTimeline("before", before)
	b.addTimeline("after", after)

	// The side after goes first, so that a box shows the current code wherever it still exists.
	for _, run := range r.After.Runs {
		for _, s := range run.Samples {
			b.addStack(s.Thread, s.Stack, 0)
		}
	}
	afterFrameCount := len(b.frames)
	b.addTables(func(depth int) table {
		t := table{Depth: depth, Sites: []site{}}
		for _, s := range appendOffHeapSite(r.Sites(depth), r) {
			if max(s.Before, s.After) >= minComparedBytes {
				t.Sites = append(t.Sites, site{
					Frames: b.internFrames(s.Frames), Samples: b.addComparedSamples(s),
					Kind: s.Kind, Size: s.Size, Thread: s.Thread, Clear: s.Clear, Moved: s.Moved,
				})
			}
		}
		return t
	})

	files := sourceCache{}
	for name, text := range r.Before.Sources {
		files[name] = &sourceFile{lines: splitLines(text)}
	}
	b.addSources(func(f model.Frame) (*excerpt, string) {
		if b.frameIndexes[f] < afterFrameCount {
			return files.quoteCurrent(f, after.Started)
		}
		return files.quoteRemoved(f, before.Started)
	})
	return write(w, &b.view)
}

// appendOffHeapSite adds a site for the off-heap counters, unless the runtime attributes those bytes to sites.
func appendOffHeapSite(sites []compare.Site, r *compare.Result) []compare.Site {
	if r.OffHeap == nil || slices.ContainsFunc(sites, func(s compare.Site) bool { return s.Kind == model.KindOffHeap }) {
		return sites
	}
	f := model.Frame{Function: offHeapSiteName}
	samples := []*model.Sample{{Stack: []*model.Frame{&f}, Bytes: 1}}
	return append(sites, compare.Site{Frames: []model.Frame{f}, Kind: model.KindOffHeap, Change: *r.OffHeap, Samples: [2][]*model.Sample{samples, samples}})
}

// addComparedSamples divides a site's bytes before and after among the boxes of its stacks, and returns the
// indexes of the new samples. The flame graph therefore has the table's medians and the table's merged sites.
func (b *builder) addComparedSamples(s compare.Site) (indexes []int) {
	var mergedStack []*model.Frame
	if s.Moved {
		mergedStack = b.findHeaviestStack(s)
	}
	indexByBox := map[int]int{}
	for side, sideBytes := range []float64{s.Before, s.After} {
		var total float64
		for _, member := range s.Samples[side] {
			total += float64(member.Bytes)
		}
		for _, member := range s.Samples[side] {
			stack, bytes := member.Stack, sideBytes*float64(member.Bytes)/max(total, 1)
			if s.Moved {
				stack = mergedStack
			}
			boxIndex := b.addStack(s.Thread, stack, bytes)
			index, found := indexByBox[boxIndex]
			if !found {
				index = len(b.Samples)
				indexByBox[boxIndex], indexes, b.Samples = index, append(indexes, index), append(b.Samples, sample{Box: boxIndex})
			}
			*[]*float64{&b.Samples[index].Before, &b.Samples[index].Bytes}[side] += bytes
		}
	}
	for _, index := range indexes {
		b.Samples[index].Before, b.Samples[index].Bytes = roundValue(b.Samples[index].Before), roundValue(b.Samples[index].Bytes)
	}
	return indexes
}

// findHeaviestStack returns the stack of the site's largest sample among those that start with the site's frames.
func (b *builder) findHeaviestStack(s compare.Site) []*model.Frame {
	isSameFunction := func(x *model.Frame, y model.Frame) bool { return b.identify(*x) == b.identify(y) }
	var heaviest model.Sample
	for _, member := range slices.Concat(s.Samples[:]...) {
		if member.Bytes >= heaviest.Bytes && slices.EqualFunc(member.Stack[:min(len(s.Frames), len(member.Stack))], s.Frames, isSameFunction) {
			heaviest = *member
		}
	}
	return heaviest.Stack
}
