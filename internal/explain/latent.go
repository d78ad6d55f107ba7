package explain

import (
	"cmp"
	"slices"

	"gcprof/internal/model"
)

const mostLatent = 5

// A hazard is a function's HeapNumbers, or all else that it allocates.
type hazard struct {
	in    place
	boxes bool
}

// hazardsOf adds up a run without inlining, over as many turns as the plain run had.
func hazardsOf(plain, separate *model.Recording) map[hazard]float64 {
	hazards := map[hazard]float64{}
	scale := float64(max(plain.Turns, 1)) / float64(max(separate.Turns, 1))
	for _, sample := range separate.Samples {
		if stack, _ := scriptFrames(sample.Stack); stack != nil {
			hazards[hazard{placeOf(*stack[0]), sample.Kind == model.KindHeapNumber}] += scale * float64(sample.Bytes)
		}
	}
	return hazards
}

// latent returns the functions that would allocate much more than the plain run's parts say they do.
func (w *writer) latent(hazards map[hazard]float64, parts []part, unlocated int64) []Finding {
	now, ever := map[hazard]float64{}, map[place]float64{}
	for _, p := range parts {
		if in := placeOf(p.op.in.frame); p.kind != model.KindOffHeap {
			now[hazard{in, p.kind == model.KindHeapNumber}] += float64(p.bytes)
			ever[in] += float64(p.bytes)
		}
	}
	// Garbage that has only moved from one function to another is not latent.
	added := -float64(w.total - w.offHeap)
	for _, bytes := range hazards {
		added += bytes
	}
	findings := []Finding{}
	// What has no line may be any of these functions' own.
	least := max(0.05*float64(w.total), 2048*float64(w.turns), float64(unlocated), 256<<10)
	for h, bytes := range hazards {
		// Boxes that were folded into an object count among its bytes, so the function's sum must rise too.
		more := min(bytes-now[h], hazards[hazard{h.in, true}]+hazards[hazard{h.in, false}]-ever[h.in], added)
		if f := w.program.functions[h.in]; f != nil && more > least && more > 0.25*now[h] {
			findings = append(findings, w.latentFinding(f, h.boxes, int64(more)))
		}
	}
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Places[0].Line, b.Places[0].Line))
	})
	return findings[:min(len(findings), mostLatent)]
}

func comparePlaces(a, b place) int {
	return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.line, b.line), cmp.Compare(a.column, b.column))
}

func (w *writer) latentFinding(f *function, boxes bool, bytes int64) Finding {
	finding := Finding{Rule: "latent", Title: "objects that V8 does away with by inlining", Bytes: bytes, Share: float64(bytes) / float64(w.total+bytes), Estimate: true}
	what := allocation{slot: w.slot}
	if boxes {
		finding.Kind, finding.Title = model.KindHeapNumber, "doubles that cross calls which V8 inlines today"
		what.size, what.boxed = w.slot+8, true
	}
	// With no markers in that run, a line is known only if the source leaves no choice.
	op, kind := f.onlyCandidate(what)
	if op == nil {
		op = &operation{in: f, at: f.frame}
	} else {
		finding.Kind = kind
	}
	finding.Places = []Place{w.place(op, bytes)}
	return finding
}
