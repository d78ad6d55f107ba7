package tune

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gcprof/internal/launch"
	"gcprof/internal/model"
)

// semiSpaceSizesMB are the young-generation sizes to measure. A small one shortens each scavenge; a large one lets more objects die first.
var semiSpaceSizesMB = []int{2, 16, 64, 128}

const (
	// The old-generation sizes are multiples of the defaults' peak RSS, rounded up to oldSpaceStepMB.
	oldSpaceStepMB, maxOldSpaceMB = 64, 2048
	// assumedPeakMB stands in for a peak RSS that is unknown.
	assumedPeakMB = 256
)

// A Candidate is one set of V8 flags with its runs.
type Candidate struct {
	V8Flags []string // none for the runtime's defaults
	Runs    []*model.Recording
	// Failure is why a run crashed or was incomplete. Such a candidate has no runs.
	Failure string
}

// listCandidates returns the sizes to measure for a program whose run with the defaults is pilot.
func listCandidates(pilot *model.Recording) (candidates []*Candidate) {
	for _, size := range semiSpaceSizesMB {
		// V8 grows and shrinks the young generation between these limits, so a maximum alone may change nothing.
		candidates = append(candidates, &Candidate{V8Flags: []string{fmt.Sprint("--min-semi-space-size=", size), fmt.Sprint("--max-semi-space-size=", size)}})
	}
	peakMB := float64(assumedPeakMB)
	if pilot.PeakRSSBytes != nil {
		peakMB = float64(*pilot.PeakRSSBytes) / (1 << 20)
	}
	factors := []float64{2}
	if pilot.GC.Major > 0 {
		factors = []float64{1.25, 2.5}
	}
	var sizes []int
	for _, factor := range factors {
		sizes = append(sizes, min(int(math.Ceil(factor*peakMB/oldSpaceStepMB))*oldSpaceStepMB, maxOldSpaceMB))
	}
	for _, size := range slices.Compact(sizes) {
		// V8 starts no major collection until the old generation has reached this size.
		candidates = append(candidates, &Candidate{V8Flags: []string{fmt.Sprint("--initial-old-space-size=", size)}})
	}
	return candidates
}

// RuntimeFlags returns the arguments that give the candidate's V8 flags to the result's runtime.
func (r *Result) RuntimeFlags(c *Candidate) []string {
	switch {
	case len(c.V8Flags) == 0:
		return []string{}
	case r.Runtime().Name == launch.Deno:
		return []string{"--v8-flags=" + strings.Join(c.V8Flags, ",")}
	case r.Runtime().Name == launch.Chromium:
		return []string{"--js-flags=" + strings.Join(c.V8Flags, " ")}
	}
	return c.V8Flags
}

// RecommendedCommand returns the start of a command line with the recommended flags: the program's own arguments follow it.
func (r *Result) RecommendedCommand() []string {
	command := []string{r.Runtime().Name}
	if r.Runtime().Name == launch.Deno {
		command = append(command, "run")
	}
	return append(command, r.RuntimeFlags(r.Recommended)...)
}
