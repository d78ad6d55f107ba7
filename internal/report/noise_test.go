package report

import (
	"strings"
	"testing"

	"gcprof/internal/model"
)

func TestTableOmitsNoiseAndTheModuleLoader(t *testing.T) {
	topLevel, rare := &model.Frame{Function: "(anonymous)", File: "/game.js", Line: 1}, &model.Frame{Function: "rare", File: "/game.js", Line: 9}
	compile, read := &model.Frame{Function: "Module._compile", File: "node:internal/modules/cjs/loader"}, &model.Frame{Function: "readFileSync", File: "node:fs"}
	r := &model.Recording{Interval: 32_768, Samples: []model.Sample{
		{Stack: []*model.Frame{topLevel, compile}, Size: 40, Count: 1e6, Bytes: 40e6},
		{Stack: []*model.Frame{read, compile, topLevel}, Size: 40, Count: 1e5, Bytes: 4e6},
		{Stack: []*model.Frame{compile}, Size: 80, Count: 1e4, Bytes: 8e5},
		{Stack: []*model.Frame{rare}, Size: 40, Count: 10, Bytes: 400},
	}}
	var out strings.Builder
	if err := Write(&out, r, Options{Format: Table, Depth: 3, Top: 8}); err != nil {
		t.Fatal(err)
	}
	for text, expectedCount := range map[string]int{"game.js:1": 1, "(module loader)": 1, "110,000": 1, "1 more site": 1, "_compile": 0, "rare": 0} {
		if count := strings.Count(out.String(), text); count != expectedCount {
			t.Errorf("%q occurs %d times, expected %d, in:\n%s", text, count, expectedCount, &out)
		}
	}
}
