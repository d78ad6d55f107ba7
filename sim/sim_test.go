package sim_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gcprof/internal/testenv"
	"gcprof/sim"
)

// runJSON runs a script on Node and decodes the line that it prints.
func runJSON[T any](t *testing.T, node string, args ...string) T {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), node, args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("node %v: %v", args, err)
	}
	var result T
	if err := json.Unmarshal(out, &result); err != nil {
		t.Fatalf("node %v printed %q: %v", args, out, err)
	}
	return result
}

type vitalSigns struct {
	Digest                  string
	Finite                  bool
	Land, Rivers, Repainted int
}

func TestVariantsHaveOneOutputOnEveryNode(t *testing.T) {
	var want string
	testenv.EachNode(t, func(t *testing.T, node string, _ int) {
		for _, variant := range sim.Variants {
			got := runJSON[vitalSigns](t, node, "testdata/live.mjs", variant, "5").Digest
			if want == "" {
				want = got
			}
			if got != want {
				t.Errorf("%s has digest %s, want %s", variant, got, want)
			}
		}
	})
}

func TestWorldStaysAlive(t *testing.T) {
	got := runJSON[vitalSigns](t, testenv.Program(t, "node"), "testdata/live.mjs", "after", "120")
	if !got.Finite || got.Land < 4000 || got.Land > 12000 || got.Rivers < 20 || got.Repainted < 1000 {
		t.Errorf("want a finite island with rivers, whose picture still changes; got %+v", got)
	}
}

func TestScalarWrapperColoursAlike(t *testing.T) {
	got := runJSON[struct{ Tiles, Different int }](t, testenv.Program(t, "node"), "testdata/scalar-api.mjs")
	if got.Tiles != 128*128 || got.Different != 0 {
		t.Errorf("%d of %d tiles differ", got.Different, got.Tiles)
	}
}

func TestEachLessonChangesOneImport(t *testing.T) {
	code := func(variant string) string {
		source, err := fs.ReadFile(sim.FS, variant+".mjs")
		if err != nil {
			t.Fatal(err)
		}
		_, belowComment, _ := strings.Cut(string(source), "\n")
		return belowComment
	}
	for i, lesson := range sim.Lessons {
		if lesson.Before != sim.Variants[i] || lesson.After != sim.Variants[i+1] {
			t.Errorf("lesson %d leads from %s to %s, out of order", i, lesson.Before, lesson.After)
		}
		if strings.Replace(code(lesson.Before), lesson.BeforeFile, lesson.AfterFile, 1) != code(lesson.After) {
			t.Errorf("%s and %s differ in more than %s", lesson.Before, lesson.After, lesson.AfterFile)
		}
	}
}

func TestHoleNearlyHalvesTheFloodsWrites(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, sim.FS); err != nil {
		t.Fatal(err)
	}
	got := runJSON[sim.HeapsResult](t, testenv.Program(t, "node"), dir+"/"+sim.HeapsScript)
	if !got.SameOrder {
		t.Error("the heaps flood in different orders")
	}
	if ratio := float64(got.Hole.Writes) / float64(got.Swap.Writes); !(ratio > 0.5 && ratio < 0.7) {
		t.Errorf("the hole makes %d writes and swapping %d", got.Hole.Writes, got.Swap.Writes)
	}
	if len(got.Swap.FloodMS) == 0 || len(got.Hole.FloodMS) != len(got.Swap.FloodMS) {
		t.Errorf("got %d and %d timings", len(got.Swap.FloodMS), len(got.Hole.FloodMS))
	}
}

// A game is a series of steps on a heap: a cell to push, or pop.
type game struct {
	Keys  []int `json:"keys"`
	Steps []int `json:"steps"`
}

const pop = -1

// drawGame pushes every cell once and pops it again. Keys come from a small range, so many tie.
func drawGame(t *rapid.T) game {
	highest := rapid.IntRange(0, 20).Draw(t, "highest key")
	g := game{Keys: rapid.SliceOfN(rapid.IntRange(0, highest), 1, 200).Draw(t, "keys")}
	queued := 0
	for cell := range g.Keys {
		g.Steps = append(g.Steps, cell)
		queued++
		if rapid.IntRange(0, 3).Draw(t, "pop now") == 3 {
			g.Steps = append(g.Steps, pop)
			queued--
		}
	}
	g.Steps = append(g.Steps, slices.Repeat([]int{pop}, queued)...)
	return g
}

func TestHeapsPopAlike(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "node"), "testdata/heaps.mjs")
	cmd.Stderr = os.Stderr
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	ask, answers := json.NewEncoder(stdin), json.NewDecoder(stdout)

	rapid.Check(t, func(t *rapid.T) {
		g := drawGame(t)
		var got struct {
			Swap, Hole struct {
				Popped []int
				Writes int
			}
		}
		if err := ask.Encode(g); err != nil {
			t.Fatal(err)
		}
		if err := answers.Decode(&got); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(got.Swap.Popped, got.Hole.Popped) {
			t.Fatalf("swapping pops %v, the hole %v", got.Swap.Popped, got.Hole.Popped)
		}
		checkLowestFirst(t, g, got.Hole.Popped)

		// Both write once for each step. Each level of a sift then costs a swap two writes, and the hole one.
		swapSifts, holeSifts := got.Swap.Writes-len(g.Steps), got.Hole.Writes-len(g.Steps)
		if swapSifts != 2*holeSifts {
			t.Fatalf("sifts write %d times with swaps and %d with the hole, want half", swapSifts, holeSifts)
		}
	})
}

func checkLowestFirst(t *rapid.T, g game, popped []int) {
	var queued []int
	for _, step := range g.Steps {
		if step != pop {
			queued = append(queued, step)
			continue
		}
		cell := popped[0]
		at := slices.Index(queued, cell)
		if at < 0 || slices.ContainsFunc(queued, func(other int) bool { return g.Keys[other] < g.Keys[cell] }) {
			t.Fatalf("popped cell %d, which is not a lowest of %v", cell, queued)
		}
		queued, popped = slices.Delete(queued, at, at+1), popped[1:]
	}
}
