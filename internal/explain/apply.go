package explain

import (
	"math"
	"slices"

	"gcprof/internal/model"
)

// A piece is a share of a bucket that has one fate.
type piece struct {
	share
	fate model.Fate
}

// withFates splits a bucket's shares by fate. What lasts goes first to the sources that the markers saw lasting.
func (a *attribution) withFates(b bucket, shares []share) (pieces []piece) {
	promoted, retained, known := a.fates.of(b)
	if retained > 0 && (a.traced[b.in] || retained < 1 && slices.ContainsFunc(shares, func(s share) bool { return s.op != shares[0].op })) {
		// Only the markers can say which of several lines leaks; see applyLeaks.
		retained, known = 0, retained < 0.5
	}
	var all, likelyToLast float64
	for _, s := range shares {
		all += a.live[s.source]
	}
	lasts := func(s share) bool { return all == 0 || a.live[s.source] > 0.25*all*s.bytes }
	for _, s := range shares {
		if lasts(s) {
			likelyToLast += s.bytes
		}
	}
	for _, s := range shares {
		if !known {
			pieces = append(pieces, piece{s, ""})
			continue
		}
		lasting := promoted + retained
		if lasting > 0 && lasting < 1 {
			if lasting = min(lasting/likelyToLast, 1); !lasts(s) {
				lasting = 0
			} else if lasting > 0.8 {
				lasting = 1
			}
		}
		kept := lasting * retained / max(promoted+retained, 1e-9)
		for i, fraction := range []float64{1 - lasting, lasting - kept, kept} {
			if fraction > 1e-9 {
				pieces = append(pieces, piece{share{s.source, s.bytes * fraction}, fateOrder[i]})
			}
		}
	}
	return pieces
}

var fateOrder = []model.Fate{model.DiedYoung, model.Promoted, model.Retained}

// apply gives the plain recording its lines, kinds and fates, and returns the parts that have a line.
func (a *attribution) apply() (parts []part) {
	a.plain.Samples, parts = a.locateSamples(a.plain.Samples)
	if late := a.plain.LateWarmup; late != nil {
		late.Samples, _ = a.locateSamples(late.Samples) // findings are of the measured turns
	}
	a.plain.Lines = true
	parts = a.applyLeaks(parts)
	return append(parts, a.applyStorage(commonFates(parts))...)
}

// locateSamples splits samples by line, kind and fate.
func (a *attribution) locateSamples(unlocated []model.Sample) (samples []model.Sample, parts []part) {
	type division struct {
		pieces   []piece
		estimate bool
	}
	type key struct {
		bucket
		native string
	}
	divisions := map[key]division{}
	for _, sample := range unlocated {
		b, what := bucketOf(sample), a.allocation(sample)
		d, seen := divisions[key{b, what.native}]
		if !seen {
			shares, estimate := a.divideWithSpikes(b, what)
			if shares == nil {
				shares = []share{{bytes: 1}}
			}
			d = division{a.withFates(b, shares), estimate}
			divisions[key{b, what.native}] = d
		}
		// Rounding the running sum keeps the total exact.
		var done float64
		for _, p := range d.pieces {
			split := sample
			portion := func(whole int64) int64 {
				return int64(math.Round(float64(whole)*(done+p.bytes)) - math.Round(float64(whole)*done))
			}
			split.Bytes, split.Count, split.Fate = portion(sample.Bytes), min(sample.Count, max(portion(sample.Count), 1)), p.fate
			if done += p.bytes; split.Bytes == 0 {
				continue
			}
			if p.op != nil && b != (bucket{}) { // a stack of built-ins alone has no frame to move
				found := locate(&split, p.source)
				found.estimate, found.sample = d.estimate, len(samples)
				parts = append(parts, found)
			}
			samples = append(samples, split)
		}
	}
	return samples, parts
}

// locate moves a sample to its source's line.
func locate(sample *model.Sample, s source) part {
	found := part{source: s, fate: sample.Fate}
	stack, _ := scriptFrames(sample.Stack)
	at := s.op.at
	if found.inlined = placeOf(*stack[0]) != placeOf(s.op.in.frame); !found.inlined {
		at.Function, stack = stack[0].Function, stack[1:]
	}
	found.calledBy = nativeOnTop(stack)
	sample.Stack, sample.Kind = slices.Concat([]*model.Frame{&at}, stack), s.kind
	if isFolded := sample.Size >= 2*s.size && sample.Size <= largestFold && s.kind != kindGrowth && s.kind != kindString; isFolded && s.size > 0 {
		found.folded, sample.Size, sample.Count = sample.Size, s.size, max(sample.Bytes/s.size, 1)
	} else if sample.Size == 0 && s.kind == model.KindHeapNumber {
		sample.Size, sample.Count = s.size, max(sample.Bytes/s.size, 1)
	}
	found.size, found.bytes, found.count = sample.Size, sample.Bytes, sample.Count
	return found
}

// applyStorage adds the sites of off-heap bytes, which the sampler does not see.
// Storage has the fate of the typed array that owns it.
func (a *attribution) applyStorage(fateOf map[*operation]model.Fate) (parts []part) {
	var seen float64
	for _, sample := range a.storage {
		seen += float64(sample.Bytes)
	}
	counted, scale := float64(offHeap(a.plain)), a.scale
	isRough := !a.comparable || counted > 0 && seen*scale > 1.25*counted
	if a.plain.OffHeapBytes != nil && seen > 0 && (isRough || seen*scale > 0.8*counted) {
		scale = counted / seen
	}
	for _, sample := range a.storage {
		t, _ := tagOf(sample)
		ops := a.segment(t.marker).operations
		at := slices.IndexFunc(ops, (*operation).needsValue)
		sample.Size = sample.Bytes / max(sample.Count, 1)
		sample.Bytes, sample.Count = int64(math.Round(float64(sample.Bytes)*scale)), int64(math.Ceil(float64(sample.Count)*scale-0.01))
		if stack, _ := scriptFrames(sample.Stack); at < 0 || sample.Bytes == 0 || stack == nil {
			continue
		}
		sample.Fate = fateOf[ops[at]]
		found := locate(&sample, source{op: ops[at], kind: model.KindOffHeap, size: sample.Size})
		found.estimate = isRough
		parts, a.plain.Samples = append(parts, found), append(a.plain.Samples, sample)
	}
	return parts
}
