package grouping

import (
	"reflect"
	"slices"
	"testing"

	"gcprof/internal/model"

	"pgregory.net/rapid"
)

func TestSitesKeepEveryByteAndIgnoreTheOrderOfSamples(t *testing.T) {
	frames := rapid.Custom(func(t *rapid.T) *model.Frame {
		return &model.Frame{Function: rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "function")}
	})
	samples := rapid.Custom(func(t *rapid.T) model.Sample {
		size, count := 8*rapid.Int64Range(2, 5).Draw(t, "words"), rapid.Int64Range(1, 99).Draw(t, "count")
		kind := rapid.SampledFrom([]string{"", "closure"}).Draw(t, "kind")
		return model.Sample{Stack: rapid.SliceOfN(frames, 1, 4).Draw(t, "stack"), Kind: kind, Size: size, Count: count, Bytes: size * count}
	})
	rapid.Check(t, func(t *rapid.T) {
		r := &model.Recording{Exact: true, Samples: rapid.SliceOfN(samples, 1, 30).Draw(t, "samples")}
		depth := rapid.IntRange(1, 5).Draw(t, "depth")
		sites := Sites(r, depth)
		var bytes int64
		for i, site := range sites {
			bytes += site.Bytes
			if len(site.Frames) > depth || i > 0 && site.Bytes > sites[i-1].Bytes || site.Size != 0 && site.Bytes != site.Size*site.Count {
				t.Fatalf("site %d is %+v", i, site)
			}
		}
		slices.Reverse(r.Samples)
		if bytes != r.SampledBytes() || !reflect.DeepEqual(sites, Sites(r, depth)) {
			t.Fatalf("%d bytes of %d, or another order: %+v", bytes, r.SampledBytes(), sites)
		}
	})
}

func TestMarginFollowsTheNumberOfSamples(t *testing.T) {
	// 10,000 samples have a standard error of 1%.
	r := &model.Recording{Interval: 50_000, Samples: []model.Sample{{Stack: []*model.Frame{{}}, Size: 16, Count: 1, Bytes: 500e6}}}
	if share := Sites(r, 1)[0].Margin / 500e6; share < 0.0195 || share > 0.0197 {
		t.Errorf("the margin is %v of the bytes, want 1.96%%", share)
	}
}
