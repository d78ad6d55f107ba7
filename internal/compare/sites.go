package compare

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gcprof/internal/model"
)

// A Site is a site on both sides, in bytes per turn.
type Site struct {
	Frames []model.Frame // innermost first; as they are after, if the site is still there
	Kind   string        // empty if unknown
	Size   int64         // of one allocation; 0 if unknown or various
	Thread string
	Change
	Moved bool // it joins a callee and a caller between which the optimiser moved the blame

	Samples [2][]*model.Sample // of all runs before, and of all runs after
}

// A Function is what stays of a frame when its lines move or its file gets another name.
type Function struct{ Name, File string }

// Matcher returns a function that gives the same for a frame before and that frame after.
// A file's name counts only if both sides have it, and its folder never does.
func (r *Result) Matcher() func(model.Frame) Function {
	sides := map[string][2]bool{}
	base := map[string]string{}
	for i, side := range []Side{r.Before, r.After} {
		seen := map[*model.Frame]bool{}
		for _, run := range side.Runs {
			for _, sample := range run.Samples {
				for _, frame := range sample.Stack {
					if seen[frame] {
						continue
					}
					seen[frame] = true
					base[frame.File] = path.Base(filepath.ToSlash(frame.File))
					has := sides[base[frame.File]]
					has[i] = true
					sides[base[frame.File]] = has
				}
			}
		}
	}
	return func(frame model.Frame) Function {
		if file := base[frame.File]; sides[file] == [2]bool{true, true} {
			return Function{frame.Function, file}
		}
		return Function{Name: frame.Function}
	}
}

// A tally gathers a site's bytes from every run.
type tally struct {
	Site
	runs     [2][]float64 // by side and run
	variance float64      // of the difference of the sides' means, from sampling
	heaviest [2]struct {
		bytes int64
		stack []*model.Frame
	}
	functions []Function // the heaviest whole stack of the heavier side
}

func (t *tally) difference() (difference float64) {
	for side, sign := range []float64{-1, 1} {
		for _, bytes := range t.runs[side] {
			difference += sign * bytes / float64(len(t.runs[side]))
		}
	}
	return difference
}

// Sites matches the sides' sites of the given depth. Clear changes come first, largest first.
func (r *Result) Sites(depth int) []Site {
	tolerance := r.tolerance() / 2
	tallies := joinMovedBlame(r.tallies(depth), tolerance)
	sites := make([]Site, len(tallies))
	for i, t := range tallies {
		sites[i] = t.Site
		sites[i].Change = estimate(t.runs[0], t.runs[1], marginOfVariance(t.variance), tolerance)
		sites[i].Clear = sites[i].Clear && !r.Withdrawn
	}
	rank := func(s Site) float64 {
		if s.Clear {
			return math.Abs(s.Difference())
		}
		return 0
	}
	slices.SortStableFunc(sites, func(a, b Site) int {
		return cmp.Or(cmp.Compare(rank(b), rank(a)), cmp.Compare(max(b.Before, b.After), max(a.Before, a.After)))
	})
	return sites
}

func (r *Result) tallies(depth int) []*tally {
	match := r.Matcher()
	keys := map[*model.Frame]string{}
	byKey := map[string]*tally{}
	var tallies []*tally
	for side, runs := range [][]*recording{r.Before.Runs, r.After.Runs} {
		for i, run := range runs {
			weight := perTurn(run, 1/float64(len(runs)))
			for sampleIndex, sample := range run.Samples {
				var key strings.Builder
				key.WriteString(sample.Kind + "\x00" + sample.Thread)
				for _, frame := range sample.Stack[:min(depth, len(sample.Stack))] {
					if keys[frame] == "" {
						keys[frame] = fmt.Sprintf("%q", match(*frame))
					}
					key.WriteString(keys[frame])
				}
				t := byKey[key.String()]
				if t == nil {
					t = &tally{Kind: sample.Kind, Size: sample.Size, Thread: sample.Thread}
					t.runs = [2][]float64{make([]float64, len(r.Before.Runs)), make([]float64, len(r.After.Runs))}
					byKey[key.String()], tallies = t, append(tallies, t)
				}
				if t.Size != sample.Size {
					t.Size = 0
				}
				t.runs[side][i] += perTurn(run, float64(sample.Bytes))
				t.Samples[side] = append(t.Samples[side], &run.Samples[sampleIndex])
				t.variance += run.Variance(sample) * weight * weight
				if heaviest := &t.heaviest[side]; sample.Bytes > heaviest.bytes {
					heaviest.bytes, heaviest.stack = sample.Bytes, sample.Stack
				}
			}
		}
	}
	for _, t := range tallies {
		shown, heavier := t.heaviest[1].stack, t.heaviest[1].stack
		if shown == nil {
			shown = t.heaviest[0].stack
		}
		if t.difference() < 0 {
			heavier = t.heaviest[0].stack
		}
		for _, frame := range shown[:min(depth, len(shown))] {
			t.Frames = append(t.Frames, *frame)
		}
		t.functions = mapRuns(heavier, func(frame *model.Frame) Function { return match(*frame) })
	}
	return tallies
}

// maxMoves bounds the search for moved blame to the largest changes.
const maxMoves = 500

// joinMovedBlame joins a site that gained with one that lost where their stacks are the
// same but for inlined frames, which V8 leaves out.
func joinMovedBlame(tallies []*tally, tolerance float64) []*tally {
	size := make(map[*tally]float64, len(tallies))
	for _, t := range tallies {
		size[t] = math.Abs(t.difference())
	}
	slices.SortStableFunc(tallies, func(a, b *tally) int { return cmp.Compare(size[b], size[a]) })
	largest := tallies[:min(len(tallies), maxMoves)]
	for i, t := range largest {
		for j := i + 1; t != nil && j < len(largest); j++ {
			other := largest[j]
			if other == nil || size[other] <= tolerance/10 || other.Kind != t.Kind || other.Thread != t.Thread {
				continue
			}
			cancels := math.Abs(t.difference()+other.difference()) < math.Abs(t.difference())
			if cancels && (isInlined(t.functions, other.functions) || isInlined(other.functions, t.functions)) {
				t.absorb(other)
				largest[j] = nil
			}
		}
	}
	return slices.DeleteFunc(tallies, func(t *tally) bool { return t == nil })
}

// isInlined reports whether short is long with some frames left out.
func isInlined(short, long []Function) bool {
	if len(short) == 0 {
		return false
	}
	for _, function := range long {
		if len(short) > 0 && short[0] == function {
			short = short[1:]
		}
	}
	return len(short) == 0
}

func (t *tally) absorb(other *tally) {
	// The longer stack names the function that really allocates.
	if !t.Moved && len(other.functions) > len(t.functions) && math.Abs(other.difference()) > math.Abs(t.difference())/2 {
		t.Frames = other.Frames
	}
	for side := range t.runs {
		t.Samples[side] = append(t.Samples[side], other.Samples[side]...)
		for i, bytes := range other.runs[side] {
			t.runs[side][i] += bytes
		}
	}
	t.variance += other.variance
	if t.Size != other.Size {
		t.Size = 0
	}
	t.Moved = true
}
