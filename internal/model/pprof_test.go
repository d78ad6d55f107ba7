package model

import (
	"bytes"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestARecordingSurvivesItsFile(t *testing.T) {
	frames := rapid.Custom(func(t *rapid.T) *Frame {
		line := rapid.IntRange(0, 9)
		return &Frame{rapid.String().Draw(t, "function"), rapid.SampledFrom([]string{"", "/é a.js"}).Draw(t, "file"), line.Draw(t, "line"), line.Draw(t, "column"), line.Draw(t, "start")}
	})
	samples := rapid.Custom(func(t *rapid.T) Sample {
		word := rapid.SampledFrom([]string{"", "a", "b c"})
		amount := rapid.Int64Range(0, 1<<48)
		return Sample{
			Stack: rapid.SliceOfN(frames, 1, 4).Draw(t, "stack"), Size: amount.Draw(t, "size"), Count: amount.Draw(t, "count"), Bytes: amount.Draw(t, "bytes"),
			Kind: word.Draw(t, "kind"), Fate: Fate(word.Draw(t, "fate")), Thread: word.Draw(t, "thread"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		want := &Recording{
			Runtime: Runtime{Name: "node", Version: "20.1.0"}, Target: rapid.String().Draw(t, "target"), Turns: 3, Ms: 1.5, Interval: 4096,
			HeapBytes: new(int64(0)), GC: &GC{Minor: 2}, Series: Series{{Turns: 3, Bytes: 9}}, TurnBytes: Histogram{{3, 3}},
			Samples: rapid.SliceOfN(samples, 1, 5).Draw(t, "samples"),
		}
		var file bytes.Buffer
		if err := want.Write(&file); err != nil {
			t.Fatal(err)
		}
		whole := file.Bytes()
		if got, err := Read(bytes.NewReader(whole)); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("read %+v, %v; want %+v", got, err, want)
		}
		if _, err := Read(bytes.NewReader(whole[:rapid.IntRange(0, len(whole)-1).Draw(t, "cut")])); err == nil {
			t.Fatal("a truncated file opened")
		}
	})
}

// The file is as a release wrote it, and must never be written again.
func TestFormat1StillOpens(t *testing.T) {
	file, err := os.Open("testdata/format1.pb.gz")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	r, err := Read(file)
	if err != nil {
		t.Fatal(err)
	}
	count, _ := r.Allocations()
	if r.Runtime.Name != "node" || r.Turns != 4 || r.Warmup != 2000 || !r.Exact || r.Bytes() != 4*16*16384 || count != 4*16384 ||
		len(r.Series) != 4 || r.TurnBytes.Count() != 4 || r.GC == nil || len(r.Digest) != 32 ||
		r.Samples[0].Kind != KindHeapNumber || r.Samples[0].Stack[0].Function != "depthAt" {
		t.Errorf("read %d turns of %s: %d bytes in %d allocations, samples %+v", r.Turns, r.Runtime.Name, r.Bytes(), count, r.Samples)
	}
}

func TestImpossibleFiguresAreRefused(t *testing.T) {
	for name, r := range map[string]*Recording{
		"negative turns":      {Turns: -1},
		"steps that overflow": {Series: Series{{Bytes: 1 << 62}, {Bytes: 1 << 62}}},
		"too many bytes":      {Samples: []Sample{{Bytes: 1 << 62}}},
		"a deep stack":        {Samples: []Sample{{Stack: slices.Repeat([]*Frame{{}}, MaxDepth+1)}}},
	} {
		var file bytes.Buffer
		if err := r.Write(&file); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(&file); err == nil {
			t.Errorf("a file with %s opened", name)
		}
	}
}

func TestANewerFormatIsRefusedByName(t *testing.T) {
	if _, err := readComment([]string{commentPrefix + `{"format":3,"turns":"many"}`}); err == nil || !strings.Contains(err.Error(), "newer gcprof") {
		t.Errorf("got %v", err)
	}
}
