package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gcprof/internal/model"
)

// A leak can be a thousandth of a function's garbage, and of the same size as the rest. So
// the plain run only says which functions leak, and the markers say which of their lines.

// A leak is a source whose allocations the markers saw outlast the watch for fates.
type leak struct {
	source
	sample  model.Sample // one of them
	perTurn float64      // bytes
	home    place        // the function that leaks it in the plain run
}

// takeLeak notes a sample that was kept, if one of the functions that it may belong to leaks in the plain run too.
func (a *attribution) takeLeak(found source, sample model.Sample, homes []place, turns int) {
	leaking := slices.DeleteFunc(slices.Clone(homes), func(in place) bool { return a.fates.leakIn(in) == 0 })
	if len(leaking) == 0 || turns == 0 {
		return
	}
	for _, in := range leaking {
		a.traced[in] = true
	}
	at := slices.IndexFunc(a.leaks, func(l leak) bool { return l.op == found.op && l.kind == found.kind })
	if at < 0 {
		at, a.leaks = len(a.leaks), append(a.leaks, leak{source: found, sample: sample, home: leaking[0]})
	}
	a.leaks[at].perTurn += float64(sample.Bytes) / float64(turns)
}

// smallestLeak is the bytes a turn below which what lasts is not reported.
const smallestLeak = 16

// untracedLeaks says which functions leak although no line of theirs is known to.
func (a *attribution) untracedLeaks(parts []part) (notes []string) {
	if slices.ContainsFunc(parts, func(p part) bool { return p.fate == model.Retained }) {
		return nil // through inlining, that may be any function's
	}
	for in := range a.fates.leaking() {
		if f, bytes := a.program.functions[in], a.fates.leakIn(in); f != nil && bytes >= 4*smallestLeak {
			notes = append(notes, fmt.Sprintf("about %.0f bytes a turn from %s were still alive %d turns later, but their line is unknown", bytes, f.name, a.fates.aged))
		}
	}
	slices.Sort(notes)
	return notes
}

// sizeOf returns a leak's bytes a turn. The markers' figure may rest on a few samples, so it is
// averaged with what the plain run's function leaks beyond its other lines, as far as that is like it.
func (a *attribution) sizeOf(l leak) float64 {
	plain := a.fates.leakIn(l.home) + l.perTurn
	for _, other := range a.leaks {
		if other.home == l.home && !a.fates.outgrows(other.perTurn) {
			plain -= other.perTurn
		}
	}
	return (l.perTurn + min(max(plain, l.perTurn/3), 3*l.perTurn)) / 2
}

// applyLeaks marks as retained what each leak's line keeps, in the parts and in their samples.
func (a *attribution) applyLeaks(parts []part) []part {
	add := func(p part, sample model.Sample) {
		p.sample = len(a.plain.Samples)
		parts, a.plain.Samples = append(parts, p), append(a.plain.Samples, sample)
	}
	for _, l := range a.leaks {
		isIts := func(p part) bool {
			return p.op == l.op && (p.kind == model.KindHeapNumber) == (l.kind == model.KindHeapNumber) && p.fate != model.Retained
		}
		var made float64
		for _, p := range parts {
			if isIts(p) {
				made += float64(p.bytes)
			}
		}
		kept, fate := a.sizeOf(l)*float64(a.plain.Turns), model.Retained
		if a.fates.outgrows(l.perTurn) {
			kept, fate = l.perTurn*float64(a.plain.Turns), model.Promoted
		}
		for i, p := range slices.Clone(parts) {
			if !isIts(p) {
				continue
			}
			sample := a.plain.Samples[p.sample]
			p.fate, sample.Fate = fate, fate
			if share := kept / made; share > 0.5 {
				parts[i], a.plain.Samples[p.sample] = p, sample
			} else if p.bytes, p.count = int64(share*float64(p.bytes)), int64(share*float64(p.count)); p.count > 0 {
				sample.Bytes, sample.Count = p.bytes, p.count
				parts[i].bytes, parts[i].count = parts[i].bytes-p.bytes, parts[i].count-p.count
				a.plain.Samples[p.sample].Bytes, a.plain.Samples[p.sample].Count = parts[i].bytes, parts[i].count
				add(p, sample)
			}
		}
		// A line that makes very little can escape the plain run's samples.
		if missed := kept - made; missed > made && missed < smallestShare*float64(a.plain.Bytes()) {
			sample := l.sample
			sample.Bytes, sample.Fate = int64(missed), fate
			sample.Count = int64(math.Ceil(missed / float64(cmp.Or(sample.Size, sample.Bytes, 1))))
			found := locate(&sample, l.source)
			add(found, sample)
		}
	}
	return parts
}
