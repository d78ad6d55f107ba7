package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"gcprof/internal/explain"
	"gcprof/internal/model"
	"gcprof/internal/report"
	"gcprof/internal/testenv"
)

// explained is what gcprof explain prints.
type explained struct {
	report.View
	explain.Explanation
}

func explainOf(t *testing.T, args ...string) (e explained) {
	t.Helper()
	c := newCall(t, "explain", args...)
	c.Env = nil // Chromium's socket needs a shorter path than a test's own TMPDIR has
	_ = c.Run() // view checks the status
	e.View = c.view(t, 0)
	if err := json.Unmarshal(c.stdout.Bytes(), &e.Explanation); err != nil {
		t.Fatal(err)
	}
	return e
}

func toExplain(name string) string { return filepath.Join("testdata", "explain", name) }

func (e explained) String() string {
	var text strings.Builder
	for _, f := range slices.Concat(e.Findings, e.Latent) {
		at := f.Places[0]
		fmt.Fprintf(&text, "\n%3.0f%% [%s] %s, %s, in %s at line %d: %s", 100*f.Share, f.Rule, f.Kind, f.Fate, at.Function, at.Line, strings.TrimSpace(at.Source))
	}
	return fmt.Sprintf("%s\nnotes: %q", &text, e.Notes)
}

// on returns the largest finding whose main place is on a line that has the text.
func (e explained) on(t *testing.T, text string) explain.Finding {
	t.Helper()
	at := slices.IndexFunc(e.Findings, func(f explain.Finding) bool { return strings.Contains(f.Places[0].Source, text) })
	if at < 0 {
		t.Fatalf("no finding is on %q:%v", text, e)
	}
	return e.Findings[at]
}

func (e explained) shareOf(rule string) (share float64) {
	for _, f := range e.Findings {
		if f.Rule == rule {
			share += f.Share
		}
	}
	return share
}

// largestIs checks the largest site and the first finding, which must have nearly all the garbage.
func (e explained) largestIs(t *testing.T, function string, line int, kind string) {
	t.Helper()
	if len(e.Findings) == 0 {
		t.Fatalf("no findings:%v", e)
	}
	if f := e.Findings[0]; f.Places[0].Function != function || f.Places[0].Line != line || f.Kind != kind || f.Share < 0.9 {
		t.Errorf("want %s in %s at line %d:%v", kind, function, line, e)
	}
	if site := e.Sites[0]; site.Frames[0].Function != function || *site.Frames[0].Line != line || site.Kind == nil || *site.Kind != kind {
		t.Errorf("the largest site is not %s in %s at line %d:%v", kind, function, line, e)
	}
}

func TestExplainFindsTheLessons(t *testing.T) {
	t.Parallel()
	steady := steadyNode(t, testenv.Program(t, "node"))
	before := explainOf(t, "sim:before", "--runtime", steady, "--warmup=30", "--turns=12")
	after := explainOf(t, "sim:after", "--runtime", steady, "--warmup=30", "--turns=12")
	for text, rule := range map[string]string{"(i) => ": "accessor", "colourTile(height[i]": "column-arguments", "return { top": "fresh-result"} {
		if f := before.on(t, text); f.Rule != rule || f.Fix == "" || f.Share < 0.08 {
			t.Errorf("want %s on %q:%v", rule, text, before)
		}
		if after.shareOf(rule) > 0 {
			t.Errorf("sim:after still has %s:%v", rule, after)
		}
	}

	out, err := exec.Command("go", "tool", "pprof", "-list", "colourTile", *before.Recording).CombinedOutput()
	if !regexp.MustCompile(`(?m)^ *[\d.]+[kM]B +[\d.]+[kM]B +\d+: +return \{ top`).Match(out) {
		t.Errorf("pprof -list does not mark the line (%v):\n%s", err, out)
	}
}

func TestExplainKnowsLinesAndKinds(t *testing.T) {
	for _, major := range []int{20, 26} {
		for _, c := range []struct {
			file, turns, function string
			line                  int
			kind                  string
		}{
			{"accessor.cjs", "100", "depthAt", 6, model.KindHeapNumber},
			{"buffers.cjs", "1000", "snapshot", 4, model.KindOffHeap},
			{"entries.cjs", "1000", "rank", 5, "iterator"},
			{"flood.cjs", "4", "flood", 4, "object"},
			{"regrow.cjs", "1000", "requeue", 5, "array growth"},
			{"spikes.cjs", "400", "replan", 4, "object"},
			{"views.cjs", "1000", "rows", 5, "typed-array view"},
		} {
			t.Run(fmt.Sprint("node", major, "/", c.file), func(t *testing.T) {
				t.Parallel()
				e := explainOf(t, workload(c.file), "--runtime", steadyNode(t, testenv.Node(t, major)), "--warmup", c.turns, "--turns", c.turns)
				e.largestIs(t, c.function, c.line, c.kind)
			})
		}
	}
}

// pairs names the folder of examples that proves each rule's fix, where that is not the rule's own name.
var pairs = map[string]string{"fresh-result": "fresh-object"}

func TestEachFixRemovesItsGarbage(t *testing.T) {
	steady := steadyNode(t, testenv.Program(t, "node"))
	for _, rule := range explain.RulesWithFixes() {
		t.Run(rule, func(t *testing.T) {
			t.Parallel()
			folder := rule
			if other, found := pairs[rule]; found {
				folder = other
			}
			args := func(file string) []string {
				return []string{testenv.Path(t, filepath.Join("examples", folder, file)), "--runtime", steady, "--warmup=600", "--turns=30"}
			}
			before, after := explainOf(t, args("before.mjs")...), profile(t, args("after.mjs")...)
			garbage := func(v report.View) float64 { return *v.PerTurn.Bytes + *v.PerTurn.OffHeapBytes }
			share, removed := before.shareOf(rule), 1-garbage(after)/garbage(before.View)
			if share < 0.1 || removed < 0.8*share {
				t.Errorf("the rule claims %.0f%% of the garbage, and its fix removes %.0f%%:%v", 100*share, 100*removed, before)
			}
			if *before.Digest != *after.Digest {
				t.Error("the fix changes the output")
			}
		})
	}
}

func TestExplainGivesNoAdviceOnLookalikes(t *testing.T) {
	e := explainOf(t, toExplain("lookalikes.cjs"), "--runtime", steadyNode(t, testenv.Program(t, "node")), "--warmup=1000", "--turns=200")
	for text, want := range map[string][2]string{
		"Math.random": {"built-in-result", "HeapNumber"}, "h = 1n": {"", "BigInt"}, "prices.set": {"", "HeapNumber"}, "units.map": {"", "object"},
		"text +=": {"", "string"},
	} {
		if f := e.on(t, text); f.Rule != want[0] || f.Kind != want[1] || f.Fix != "" {
			t.Errorf("want %q on %s:%v", want, text, e)
		}
	}
	if e.on(t, "Math.hypot").Rule != "hypot" || e.shareOf("mixed-field") > 0 {
		t.Errorf("a built-in's boxes are blamed on a field:%v", e)
	}
}

func TestExplainTellsFatesApart(t *testing.T) {
	steady := steadyNode(t, testenv.Program(t, "node"))
	for name, args := range map[string][]string{"workload": nil, "program": {"--turn=tick"}} {
		t.Run(name, func(t *testing.T) {
			file := toExplain("fates.cjs")
			if name == "program" {
				// Without the export it is no workload.
				source, _ := os.ReadFile(file)
				file = filepath.Join(t.TempDir(), "jeu vidéo.cjs")
				text := strings.NewReplacer("exports.turn = tick;", "", "\n", "\r\n").Replace(string(source))
				if err := os.WriteFile(file, []byte("\ufeff"+text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			e := explainOf(t, append(args, file, "--runtime", steady, "--warmup=2000", "--turns=1000")...)
			if f := e.on(t, "brief[0] ="); f.Fate != model.DiedYoung || f.Places[0].Line != 5 || f.Places[0].Column != 45 {
				t.Errorf("want what dies young at 5:45:%v", e)
			}
			if e.on(t, "history[now").Fate != model.Promoted {
				t.Errorf("a history of fixed length is promoted, and no leak:%v", e)
			}
			var leaked float64
			for _, f := range e.Findings {
				if f.Fate == model.Retained {
					if leaked += float64(f.Bytes) / 1000; f.Places[0].Line != 7 {
						t.Errorf("only line 7 leaks:%v", e)
					}
				}
			}
			// Twenty objects of 40 bytes, and at times the array's new storage.
			if leaked < 400 || leaked > 2400 {
				t.Errorf("the leak is %.0f bytes a turn, want about 800:%v", leaked, e)
			}
		})
	}
}

func TestExplainFindsLatentGarbage(t *testing.T) {
	e := explainOf(t, toExplain("late.cjs"), "--runtime", steadyNode(t, testenv.Program(t, "node")), "--warmup=1000", "--turns=200")
	if len(e.Findings) > 0 || len(e.Latent) != 1 || e.Latent[0].Places[0].Function != "depthAt" {
		t.Fatalf("want only latent garbage, in depthAt:%v", e)
	}
	within(t, "the latent bytes a turn", float64(e.Latent[0].Bytes)/200, 8192*16, 0.1)
}

func TestExplainSeesThroughInliningEverywhere(t *testing.T) {
	t.Parallel()
	turns := []string{"--warmup=300", "--turns=60"}
	for _, runtime := range []string{"node", "deno", "engine"} {
		t.Run(runtime, func(t *testing.T) {
			if runtime != "engine" {
				testenv.Program(t, runtime)
			}
			explainOf(t, append(turns, toExplain("flock.ts"), "--runtime", runtime)...).largestIs(t, "towards", 9, "object")
		})
	}
	t.Run("page", func(t *testing.T) {
		testenv.Program(t, "chromium")
		explainOf(t, toExplain("flock.html"), "--warmup=30", "--turns=20").largestIs(t, "towards", 9, "object")
	})
	t.Run("minified program", func(t *testing.T) {
		testenv.Program(t, "node")
		bundle := filepath.Join(t.TempDir(), "bundle.cjs")
		built := api.Build(api.BuildOptions{
			Stdin:  &api.StdinOptions{Contents: "import {turn} from './flock.ts'; for (let i = 0; i < 300; i++) turn(null, i);", ResolveDir: testenv.Path(t, "cmd/gcprof/testdata/explain")},
			Bundle: true, MinifyWhitespace: true, MinifyIdentifiers: true, Sourcemap: api.SourceMapLinked, Outfile: bundle, Write: true,
		})
		if len(built.Errors) > 0 {
			t.Fatal(built.Errors)
		}
		e := explainOf(t, bundle)
		if f := e.on(t, "return { x: to - from"); f.Places[0].Line != 9 || filepath.Base(f.Places[0].File) != "flock.ts" || f.Kind != "object" || f.Share < 0.8 {
			t.Errorf("want objects at flock.ts:9:%v", e)
		}
	})
}

func TestExplainFindsTheLinesOfLibraries(t *testing.T) {
	steady := steadyNode(t, testenv.Program(t, "node"))
	testenv.Packages(t, "matter-js", "cannon-es")
	for _, name := range []string{"matter-js", "cannon-es"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := explainOf(t, testenv.Path(t, "examples/libraries/"+name+".mjs"), "--runtime", steady, "--warmup=600", "--turns=300")
			if e.Located < 0.9 || !strings.Contains(e.Findings[0].Places[0].File, name) {
				t.Errorf("%.0f%% of the bytes have a line:%v", 100*e.Located, e)
			}
		})
	}
}

func TestCompareConfirmsTheAdviceOnALibrary(t *testing.T) {
	t.Parallel()
	steady := steadyNode(t, testenv.Program(t, "node"))
	testenv.Packages(t, "matter-js")
	workload, _ := os.ReadFile(testenv.Path(t, "examples/libraries/matter-js.mjs"))
	library, _ := os.ReadFile(testenv.Path(t, "node_modules/matter-js/build/matter.js"))
	copyWith := func(library []byte) string {
		folder := t.TempDir()
		for name, data := range map[string][]byte{"matter.cjs": library, "world.mjs": []byte(strings.Replace(string(workload), "'matter-js'", "'./matter.cjs'", 1))} {
			if err := os.WriteFile(filepath.Join(folder, name), data, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		return filepath.Join(folder, "world.mjs")
	}
	flags, before := []string{"--runtime", steady, "--warmup=600", "--turns=200"}, copyWith(library)
	e := explainOf(t, append(flags, before)...)
	if f := e.Findings[0]; f.Rule != "string-key" || f.Places[0].Function != "Pair.id" {
		t.Fatalf("the first advice is not an integer key in Pair.id:%v", e)
	}
	after := copyWith(regexp.MustCompile(`(body[AB]\.id)\.toString\(36\) \+ ':' \+ (body[AB]\.id)\.toString\(36\)`).ReplaceAll(library, []byte("$1 * 1024 + $2")))
	out, err := exec.Command("gcprof", append([]string{"compare", before, after, "--format=json"}, flags...)...).Output()
	var verdict struct {
		Output string
		Bytes  struct{ Before, After float64 } `json:"bytes_per_turn"`
	}
	if json.Unmarshal(out, &verdict) != nil || verdict.Output != "same" || verdict.Bytes.After > 0.8*verdict.Bytes.Before {
		t.Errorf("compare says %+v (%v)", verdict, err)
	}
}
