package grouping

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gcprof/internal/model"
)

// A Filter narrows what a report shows. The zero value shows everything.
type Filter struct {
	Focus  *regexp.Regexp // keep only stacks with a function or file that matches
	Ignore *regexp.Regexp // drop stacks with one that does
	Fold   bool           // charge the runtime's and libraries' frames to the user's frame that called them
}

// Apply returns the recording as the filter shows it, and leaves r unchanged.
// Where stacks are left out, the totals are those of the rest, and the figures
// that cannot be split by stack become unknown.
func (f Filter) Apply(r *model.Recording) *model.Recording {
	if f == (Filter{}) {
		return r
	}
	shown := *r
	shown.Samples, shown.Warnings = nil, slices.Clone(r.Warnings)
	shown.Extras = nil // what was worked out from all the stacks, such as explain's findings
	if r.Outside != nil {
		shown.Outside = f.Apply(r.Outside)
	}
	if r.LateWarmup != nil {
		shown.LateWarmup = f.Apply(r.LateWarmup)
	}
	if r.Whole != nil {
		shown.Whole = f.Apply(r.Whole)
	}
	focused, ignored, foreign := matcher(f.Focus), matcher(f.Ignore), cached(IsForeign)
	for _, sample := range r.Samples {
		if f.Focus != nil && !slices.ContainsFunc(sample.Stack, focused) || f.Ignore != nil && slices.ContainsFunc(sample.Stack, ignored) {
			continue
		}
		// A stack with none of the user's frames has nowhere to be folded into.
		if f.Fold && slices.ContainsFunc(sample.Stack, foreign) {
			if own := slices.DeleteFunc(slices.Clone(sample.Stack), foreign); len(own) > 0 {
				sample.Stack = own
			}
		}
		shown.Samples = append(shown.Samples, sample)
	}
	if len(shown.Samples) < len(r.Samples) {
		forgetTotals(&shown)
		share := 100 * float64(shown.SampledBytes()) / float64(max(r.SampledBytes(), 1))
		shown.Warn(fmt.Sprintf("--focus and --ignore leave %.3g%% of the heap bytes; the totals are of that part, and times and collections of the whole run", share))
	}
	return &shown
}

// forgetTotals drops what the counters said of all stacks together.
func forgetTotals(r *model.Recording) {
	r.HeapBytes, r.OffHeapBytes, r.Sampled = nil, nil, nil
	r.Series, r.WarmupSeries, r.TurnBytes, r.TurnGarbage = nil, nil, nil, nil
	for _, sample := range r.Samples {
		if sample.Kind == model.KindOffHeap {
			if r.OffHeapBytes == nil {
				r.OffHeapBytes = new(int64)
			}
			*r.OffHeapBytes += sample.Bytes
		}
	}
}

// IsForeign reports whether a frame is in code that the user did not write: a
// built-in, the runtime's own scripts, or an installed package.
func IsForeign(frame *model.Frame) bool {
	file := filepath.ToSlash(frame.File)
	if file == "" {
		return frame.Line == 0 // with a line, it is evaluated code
	}
	for _, prefix := range []string{"node:", "ext:", "npm:", "jsr:", "https://jsr.io/", "node_modules/"} {
		if strings.HasPrefix(file, prefix) {
			return true
		}
	}
	return strings.Contains(file, "/node_modules/") || strings.Contains(file, "/deno/npm/")
}

func matcher(pattern *regexp.Regexp) func(*model.Frame) bool {
	return cached(func(frame *model.Frame) bool {
		return pattern.MatchString(frame.Function) || pattern.MatchString(filepath.ToSlash(frame.File))
	})
}

// cached asks test once about each frame, since stacks share them.
func cached(test func(*model.Frame) bool) func(*model.Frame) bool {
	answers := map[*model.Frame]bool{}
	return func(frame *model.Frame) bool {
		answer, known := answers[frame]
		if !known {
			answer = test(frame)
			answers[frame] = answer
		}
		return answer
	}
}
