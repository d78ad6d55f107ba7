package budget

import (
	"bytes"
	"math"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"gcprof/internal/testenv"
)

func TestParseSize(t *testing.T) {
	for text, want := range map[string]Size{
		"0": 0, "0B": 0, "500kB": 5e5, "500 KB": 5e5, " 500\u00a0kb ": 5e5, "500k": 5e5, "500,000": 5e5, "500000 bytes": 5e5,
		"1.1MB": 11e5, ".5 mb": 5e5, "4.35 kB": 4350, "1KiB": 1024, "2 GiB": 2 << 30,
	} {
		if got, err := ParseSize(text); got != want || err != nil {
			t.Errorf("ParseSize(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"", "-1", "kB", "1,5 MB", "0,500 MB", "5 parsecs", "1e999", "NaN", "99999999999 GB", "5 5"} {
		if got, err := ParseSize(text); err == nil {
			t.Errorf("ParseSize(%q) = %d", text, got)
		}
	}
}

func TestSizesAreWrittenExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := Size(rapid.Int64Range(0, 9999).Draw(t, "digits") * rapid.SampledFrom([]int64{1, 10, 1e3, 1e4, 1e7}).Draw(t, "scale"))
		if got, err := ParseSize(size.String()); got != size || err != nil {
			t.Fatalf("%d is written %q and read as %d, %v", size, size, got, err)
		}
	})
}

const sample = `{
  "budgets": [
    {
      "target": "mon café/world.cjs",
      "warmup": 0,
      "bytes": "500 kB",
      "heap_numbers": 0,
      "functions": {
        "paint": "0 B"
      }
    }
  ]
}
`

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want, err := parse([]byte(sample))
	if err != nil {
		t.Fatal(err)
	}
	crlf := strings.ReplaceAll(sample, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for text, written := range map[string]string{
		sample: sample, "\ufeff" + crlf: crlf, utf16: crlf,
		strings.Replace(sample, `"500 kB"`, `"500KB"`, 1): sample, strings.Replace(sample, `"500 kB"`, "500000", 1): sample,
	} {
		got, err := parse([]byte(text))
		if err != nil || !reflect.DeepEqual(got.Budgets, want.Budgets) {
			t.Fatalf("%q reads as %+v, %v", text, got, err)
		}
		var again bytes.Buffer
		if err := got.Write(&again); err != nil || again.String() != written {
			t.Errorf("%q is written back as %q, %v", text, &again, err)
		}
	}
}

func TestMistakesAreErrors(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{`"bytes"`, `"byte"`, `line 6: unknown key "byte"; the keys here are target, args`},
		{`"bytes"`, `"Bytes"`, `unknown key "Bytes"`},
		{`"budgets"`, `"budget"`, `unknown key "budget"; the keys here are budgets`},
		{`"warmup": 0`, `"bytes": 1`, `line 6: "bytes" stands twice`},
		{`"500 kB"`, `null`, `line 6: "bytes" is null`},
		{`"500 kB"`, `"lots"`, `line 6: "lots" is not a size`},
		{`"0 B"`, `-1`, `"-1" is not a size`},
		{`"warmup": 0`, `"warmup": "0"`, `line 5: "warmup" must be a whole number`},
		{`"warmup": 0`, `"turns": 0`, `budget 1: "turns" must be at least 1`},
		{`"heap_numbers": 0`, `"heap_numbers": -1`, `negative`},
		{`"0 B"`, `"0 B",`, `line 9: JSON allows no comments, and no comma after a last item`},
		{`"warmup": 0`, `// "warmup": 0`, `line 5: JSON allows no comments`},
		{`"warmup": 0`, `warmup: 0`, `line 5: not valid JSON`},
		{`"target": "mon café/world.cjs",`, ``, `no "target"`},
		{sample, `[]`, `must hold {"budgets"`},
		{sample, ``, `not valid JSON`},
	} {
		if _, err := parse([]byte(strings.Replace(sample, c.from, c.to, 1))); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s: %v, want %s", c.to, err, c.want)
		}
	}
}

func TestHeadroomOnNothingIsZero(t *testing.T) {
	if got := roundUp(0); got != 0 || math.Signbit(got) {
		t.Errorf("0 rounds up to %v", got)
	}
}

func checker(t *testing.T) Checker {
	c := Checker{Depth: 3}
	c.Spec.Runtime = testenv.Program(t, "node")
	return c
}

func world(args ...string) Budget {
	return Budget{Target: `testdata\world.cjs`, Args: args, Warmup: new(5000), Turns: new(1000)}
}

func TestEachKindOfLimit(t *testing.T) {
	b := world()
	b.Bytes, b.LargestTurn, b.Allocations, b.HeapNumbers = new(Size(13_000)), new(Size(50_000)), new(20.0), new(0.0)
	b.Functions = map[string]Size{"pair": 0, "world.cjs:spawn": 5000, "Clock.tick": 0}
	o, err := checker(t).Check(t.Context(), b)
	if err != nil {
		t.Fatal(err)
	}
	want := map[string][2]float64{
		"bytes": {11_500, 12_500}, "largest_turn": {164_000, 250_000}, "heap_numbers": {0, 0},
		"allocations":   {24, 120}, // Node 26 folds four objects into one allocation
		"functionspair": {3400, 4600}, "functionsworld.cjs:spawn": {3400, 4600}, "functionsClock.tick": {0, 0},
	}
	for _, l := range o.Limits {
		if within := want[l.Key+l.Function]; l.Measured < within[0] || l.Measured > within[1] || l.Over() != (len(l.Blame) > 0) {
			t.Errorf("%s %s: %v with %d sites to blame, want %v", l.Key, l.Function, l.Measured, len(l.Blame), within)
		}
	}
	if len(o.Limits) != len(want) || !o.Over() {
		t.Errorf("got %+v", o.Limits)
	}
}

func TestZeroMeansNoGarbageOnOrOffTheHeap(t *testing.T) {
	for args, over := range map[string]bool{"clean": false, "clean off-heap": true} {
		b := Budget{Target: "testdata/world.cjs", Args: strings.Fields(args), Turns: new(5000), Bytes: new(Size(0))}
		o, err := checker(t).Check(t.Context(), b)
		if err != nil || o.Over() != over || over && (o.Limits[0].Measured < 8000 || !o.Limits[0].Blame[0].OffHeap()) {
			t.Errorf("%s: %+v, %v", args, o, err)
		}
	}
}

func TestWhatCannotBeCheckedNeverPasses(t *testing.T) {
	misspelt := world("clean")
	misspelt.Functions = map[string]Size{"retired": 1e9}
	for want, b := range map[string]Budget{`no function named "retired"`: misspelt, "has no limit": world()} {
		if _, err := checker(t).Check(t.Context(), b); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestUpdateLeavesHeadroom(t *testing.T) {
	o, err := checker(t).Update(t.Context(), world(), DefaultHeadroom)
	if err != nil {
		t.Fatal(err)
	}
	if ratio := float64(*o.Budget.Bytes) / o.Limits[0].Measured; ratio < 1.1 || ratio > 1.12 || o.Budget.Runtime != "node" || o.Over() {
		t.Errorf("%v for %v on %q", o.Budget.Bytes, o.Limits[0].Measured, o.Budget.Runtime)
	}
}
