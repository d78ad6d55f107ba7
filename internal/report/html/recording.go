package html

import (
	"encoding/binary"
	"io"
	"math"

	"gcprof/grouping"
	"gcprof/internal/model"
)

// Recording writes the page for one recording, with its site table at the given depth.
func Recording(w io.Writer, r *model.Recording, summary Summary, depth int) error {
	b := newBuilder(summary, depth, func(f model.Frame) any {
		return model.Frame{Function: f.Function, File: f.File, Start: f.Start}
	})
	b.PerTurn, b.Lines, b.FirstTurn, b.TurnCount = r.Turns > 0, r.Lines, r.Warmup, max(r.Turns, 1)
	b.addTimeline("", r)
	inside := []sampleSet{b.addSamples(r, false)}
	if r.LateWarmup != nil {
		inside = append(inside, b.addSamples(r.LateWarmup, true))
	}
	var outside []sampleSet
	if summary.HasOutsideSites {
		outside = append(outside, b.addSamples(r.Outside, false))
	}
	b.addTables(func(depth int) table {
		return table{Depth: depth, Sites: b.buildSites(inside, depth), OutsideSites: b.buildSites(outside, depth)}
	})
	files := sourceCache{}
	b.addSources(func(f model.Frame) (*excerpt, string) { return files.quoteCurrent(f, r.Started) })
	return write(w, &b.view)
}

// A sampleSet is a recording whose samples start at firstIndex in the view.
type sampleSet struct {
	*model.Recording
	firstIndex int
}

func (b *builder) addSamples(r *model.Recording, isWarmup bool) sampleSet {
	set := sampleSet{r, len(b.Samples)}
	for _, s := range r.Samples {
		converted := sample{Box: b.addStack(s.Thread, s.Stack, float64(s.Bytes)), Bytes: float64(s.Bytes), IsWarmup: isWarmup}
		for part := range s.SplitByTurns() {
			for _, share := range part.Turns {
				converted.Turns = append(converted.Turns, int64(share.First), int64(share.Count), share.Bytes)
			}
		}
		b.Samples = append(b.Samples, converted)
	}
	return set
}

// A siteKey identifies a site within one table.
type siteKey struct {
	frames, kind, thread string
	size                 int64
}

func newSiteKey(frameIndexes []int, kind, thread string, size int64) siteKey {
	var frames []byte
	for _, index := range frameIndexes {
		frames = binary.AppendUvarint(frames, uint64(index))
	}
	return siteKey{string(frames), kind, thread, size}
}

// buildSites groups each set on its own, as the terminal does, and joins the sites that they have in common.
func (b *builder) buildSites(sets []sampleSet, depth int) []site {
	sites, siteIndexes := []site{}, map[siteKey]int{}
	for _, set := range sets {
		setIndexes := map[siteKey]int{}
		for _, s := range grouping.Sites(set.Recording, depth) {
			frames := b.internFrames(s.Frames)
			key := newSiteKey(frames, s.Kind, s.Thread, s.Size)
			if _, found := siteIndexes[key]; !found {
				siteIndexes[key] = len(sites)
				sites = append(sites, site{Frames: frames, Kind: s.Kind, Size: s.Size, Thread: s.Thread, Bytes: s.Bytes, Count: s.Count, Margin: math.Round(s.Margin)})
			}
			setIndexes[key] = siteIndexes[key]
		}
		var frames []int
		for i, s := range set.Samples {
			frames = frames[:0]
			for _, f := range s.Stack[:min(depth, len(s.Stack))] {
				frames = append(frames, b.internStackFrame(f).index)
			}
			key := newSiteKey(frames, s.Kind, s.Thread, s.Size)
			if _, found := setIndexes[key]; !found {
				key.size = 0 // the site of mixed sizes
			}
			owner := &sites[setIndexes[key]]
			owner.Samples = append(owner.Samples, set.firstIndex+i)
		}
	}
	return sites
}
