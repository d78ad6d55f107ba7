package sampler

import (
	"testing"

	"pgregory.net/rapid"

	"gcprof/internal/model"
)

// sampledNode is the profile that V8 gives for so many samples of each size in one function.
func sampledNode(interval int64, samples map[int64]int64) *Profile {
	node := &Node{ID: 2, CallFrame: CallFrame{FunctionName: "make", URL: "file:///a%20b.js"}}
	p := &Profile{Head: &Node{ID: 1, Children: []*Node{node}}}
	for size, n := range samples {
		node.SelfSize += float64(scaled(size, n, interval))
		for range n {
			p.Samples = append(p.Samples, RawSample{NodeID: 2, Size: float64(scaled(size, 1, interval))})
		}
	}
	return p
}

func TestARecoveredSizeIsNeverWrongAndHeapNumbersAreAlwaysFound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		interval := DistinctInterval(rapid.Int64Range(4000, 2_000_000).Draw(t, "interval"), 16)
		samples := map[int64]int64{16: rapid.Int64Range(1, 2000).Draw(t, "boxes")}
		size := 8 * rapid.Int64Range(3, 100).Draw(t, "words")
		samples[size] = rapid.Int64Range(100, 2000).Draw(t, "others")
		p := sampledNode(interval, samples)

		var bytes int64
		found := p.Read(Parameters{Interval: interval, HeapNumberSize: 16})
		for _, s := range found {
			bytes += s.Bytes
			if s.Size != 0 && samples[s.Size] == 0 || (s.Size == 16) != (s.Kind == model.KindHeapNumber) || s.Stack[0].File != "/a b.js" {
				t.Fatalf("got %+v from sizes %v", s, samples)
			}
		}
		if len(found) != 2 || found[0].Size != 16 && found[1].Size != 16 || max(bytes-int64(p.Head.Children[0].SelfSize), int64(p.Head.Children[0].SelfSize)-bytes) > 1 {
			t.Fatalf("got %+v from sizes %v", found, samples)
		}
	})
}

func TestSelfSizeSettlesSizesThatV8sDefaultIntervalConfuses(t *testing.T) {
	for _, size := range []int64{16, 24, 48, 32768} {
		found := sampledNode(32768, map[int64]int64{size: 500}).Read(Parameters{Interval: 32768, HeapNumberSize: 16})
		if len(found) != 1 || found[0].Size != size || found[0].Bytes != scaled(size, 500, 32768) {
			t.Errorf("objects of %d bytes read as %+v", size, found)
		}
	}
}
