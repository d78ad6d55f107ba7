package model

import (
	"os"
	"testing"
)

func TestCoverageNamesWhatIsMissing(t *testing.T) {
	for name, c := range map[string]struct {
		change       func(*Recording)
		required     GapKind
		isCovered    bool
		isLowerBound bool
	}{
		"whole":              {change: func(*Recording) {}, required: GapOffHeap, isCovered: true},
		"partial":            {change: func(r *Recording) { r.Partial = "killed" }},
		"unsettled":          {change: func(r *Recording) { r.AddGap(GapWarmup, "rising") }},
		"thread":             {change: func(r *Recording) { r.AddGap(GapThread, "a child") }, isLowerBound: true},
		"off-heap":           {change: func(r *Recording) { r.OffHeapBytes = nil }, required: GapOffHeap, isLowerBound: true},
		"off-heap, unneeded": {change: func(r *Recording) { r.OffHeapBytes = nil }, required: GapSites, isCovered: true},
		"sites":              {change: func(r *Recording) { r.AddGap(GapSites, "another sampler") }, required: GapSites},
		"largest turn":       {change: func(*Recording) {}, required: GapLargestTurn},
	} {
		r := &Recording{Turns: 10, OffHeapBytes: new(int64(0))}
		c.change(r)
		if err := r.CheckCoverage(c.required); (err == nil) != c.isCovered || IsLowerBound(err) != c.isLowerBound {
			t.Errorf("%s: the error is %v", name, err)
		}
	}
}

// The file has 40 turns of 400 kB after 2,000 of warm-up, except that turn 2025 allocates 9 MB.
func TestFormat2Opens(t *testing.T) {
	file, err := os.Open("testdata/format2.pb.gz")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	r, err := Read(file)
	if err != nil {
		t.Fatal(err)
	}
	var spikeBytes int64
	for _, sample := range r.Samples {
		for _, share := range sample.Turns {
			if share.First == 2025 && share.Count == 1 {
				spikeBytes += share.Bytes
			}
		}
	}
	if len(r.Series) != 40 || r.Series[25].Bytes < 9e6 || len(r.Collections) != r.GC.Minor || spikeBytes < 8e6 || spikeBytes > 10e6 {
		t.Errorf("%d steps, %d collections and %d sampled bytes in the spike", len(r.Series), len(r.Collections), spikeBytes)
	}
}
