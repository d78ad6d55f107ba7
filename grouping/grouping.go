// Package grouping turns a recording's samples into sites: the last few stack
// frames plus the kind of thing allocated.
package grouping

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strings"

	"gcprof/internal/model"
)

// DefaultDepth is the number of frames in a site unless the user chooses.
const DefaultDepth = 3

// A Site is all the allocations of one kind under the same innermost frames, on one thread.
// Where the kind is unknown, each size that matters stands in for it.
type Site struct {
	Frames []model.Frame // innermost first
	Kind   string        // empty if unknown
	Size   int64         // of one allocation; 0 if unknown or various
	Thread string
	Bytes  int64
	Count  int64                // allocations; 0 if unknown
	Margin float64              // half the 95% interval of Bytes; 0 where all were counted
	Fates  map[model.Fate]int64 // bytes by fate; nil if unknown
}

// OffHeap reports whether the site's bytes are outside the JavaScript heap.
func (s Site) OffHeap() bool { return s.Kind == model.KindOffHeap }

// A size keeps a site of its own if it makes this share of the bytes of unknown
// kind under its frames. The rest, such as strings of every length, share one.
const sizeShare = 0.1

// Sites groups the samples by their innermost depth frames, largest first.
func Sites(r *model.Recording, depth int) []Site {
	members := byStack(r.Samples, depth)
	sites := make([]Site, 0, len(members))
	for len(members) > 0 {
		end := 1
		for end < len(members) && members[end].stack == members[0].stack {
			end++
		}
		sites = appendSites(sites, r, members[:end])
		members = members[end:]
	}
	// Ties stay in the order of their frames, kinds, sizes and threads, so that equal recordings list alike.
	order := make([]ranked, len(sites))
	for i := range sites {
		order[i] = ranked{sites[i].Bytes, i}
	}
	slices.SortFunc(order, func(a, b ranked) int { return cmp.Or(cmp.Compare(b.bytes, a.bytes), cmp.Compare(a.index, b.index)) })
	largestFirst := make([]Site, len(sites))
	for i, site := range order {
		largestFirst[i] = sites[site.index]
	}
	return largestFirst
}

type ranked struct {
	bytes int64
	index int
}

// appendSites appends the sites of samples that have the same frames.
func appendSites(sites []Site, r *model.Recording, members []member) []Site {
	type sized struct {
		thread string
		size   int64 // 0 for all sizes together
	}
	unknown := map[sized]int64{} // bytes of unknown kind
	for _, m := range members {
		if m.Kind == "" && m.Size != 0 {
			unknown[sized{m.Thread, m.Size}] += m.Bytes
			unknown[sized{m.Thread, 0}] += m.Bytes
		}
	}
	for i, m := range members {
		if m.Kind == "" && m.Size != 0 && float64(unknown[sized{m.Thread, m.Size}]) >= sizeShare*float64(unknown[sized{m.Thread, 0}]) {
			members[i].size = m.Size
		}
	}
	slices.SortFunc(members, compareMembers)
	for len(members) > 0 {
		first, uncounted := members[0], false
		site := Site{Frames: make([]model.Frame, len(first.stack)/rankBytes), Kind: first.Kind, Size: first.Size, Thread: first.Thread}
		for i := range site.Frames {
			site.Frames[i] = *first.Stack[i]
		}
		for ; len(members) > 0 && compareMembers(first, members[0]) == 0; members = members[1:] {
			site.add(*members[0].Sample, r.Variance(*members[0].Sample))
			uncounted = uncounted || members[0].Count == 0
		}
		if site.Margin = 1.96 * math.Sqrt(site.Margin); uncounted {
			site.Count = 0
		}
		sites = append(sites, site)
	}
	return sites
}

// add takes in a sample. Margin holds the variance until all are in.
func (s *Site) add(sample model.Sample, variance float64) {
	s.Bytes += sample.Bytes
	s.Count += sample.Count
	s.Margin += variance
	if s.Size != sample.Size {
		s.Size = 0
	}
	if sample.Fate != "" {
		if s.Fates == nil {
			s.Fates = map[model.Fate]int64{}
		}
		s.Fates[sample.Fate] += sample.Bytes
	}
}

// A member is a sample on its way to a site.
type member struct {
	*model.Sample
	stack string // the ranks of its innermost frames, which compare as the frames do
	size  int64  // if that tells its site from others
}

const rankBytes = 4

func compareMembers(a, b member) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.size, b.size), cmp.Compare(a.Thread, b.Thread))
}

// byStack returns the samples in the order of their innermost frames.
func byStack(samples []model.Sample, depth int) []member {
	ranks := rankFrames(samples, depth)
	members := make([]member, len(samples))
	var stack []byte
	for i := range samples {
		stack = stack[:0]
		for _, frame := range innermost(samples[i], depth) {
			stack = binary.BigEndian.AppendUint32(stack, ranks[frame])
		}
		members[i] = member{Sample: &samples[i], stack: string(stack)}
	}
	slices.SortFunc(members, func(a, b member) int { return strings.Compare(a.stack, b.stack) })
	return members
}

func innermost(sample model.Sample, depth int) []*model.Frame {
	return sample.Stack[:min(depth, len(sample.Stack))]
}

// rankFrames numbers the frames by their places, and equal frames alike.
func rankFrames(samples []model.Sample, depth int) map[*model.Frame]uint32 {
	ranks := map[*model.Frame]uint32{}
	for _, sample := range samples {
		for _, frame := range innermost(sample, depth) {
			ranks[frame] = 0
		}
	}
	frames := slices.SortedFunc(maps.Keys(ranks), func(a, b *model.Frame) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), cmp.Compare(a.Function, b.Function), cmp.Compare(a.Start, b.Start))
	})
	var rank uint32
	for i, frame := range frames {
		if i > 0 && *frame != *frames[i-1] {
			rank++
		}
		ranks[frame] = rank
	}
	return ranks
}
