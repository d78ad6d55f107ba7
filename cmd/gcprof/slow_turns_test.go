package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gcprof/internal/report"
	"gcprof/internal/testenv"
)

// spikeSource allocates in every turn, more in every 10th, and most in turn 25, which an automatic warm-up includes.
const spikeSource = `const sink = [null];
function moveUnits() { for (let i = 0; i < 5_000; i++) sink[0] = { a: i, b: i }; }
function rebuild() { for (let i = 0; i < 50_000; i++) sink[0] = { x: i, y: i }; }
function autosave() {
  let count = 0;
  while (count++ < 400_000) sink[0] = { p: count, q: count };
}
function turn(state, index) {
  moveUnits();
  if (index % 10 === 9) rebuild();
  if (index === 25) autosave();
}
`

func writeSpikeTarget(t *testing.T, name, source string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(source), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// checkSpikes checks the two rows of largest_turns that spikeSource causes.
func checkSpikes(t *testing.T, v report.View) {
	t.Helper()
	if len(v.LargestTurns) < 2 {
		t.Fatalf("largest_turns is %+v, expected two rows or more", v.LargestTurns)
	}
	single, recurring := v.LargestTurns[0], v.LargestTurns[1]
	if single.Index != 25 || single.Recurrence != nil || len(single.Sites) == 0 || single.Sites[0].Frames[0].Function != "autosave" {
		t.Errorf("the largest turn is %+v, expected turn 25 by autosave", single)
	}
	// V8 may inline rebuild into turn.
	if recurring.Recurrence == nil || recurring.Recurrence.Period != 10 || recurring.Index%10 != 9 || len(recurring.Sites) == 0 {
		t.Errorf("the second largest is %+v with %+v, expected every 10th turn", recurring, recurring.Recurrence)
	}
}

func TestSpikesHaveTheirTurnsAndSites(t *testing.T) {
	t.Parallel()
	workload := writeSpikeTarget(t, "spikes.cjs", spikeSource+"exports.turn = turn;")
	for _, major := range []int{20, 26} {
		t.Run(fmt.Sprint("warm-up on node", major), func(t *testing.T) {
			t.Parallel()
			v := profile(t, workload, "--runtime", testenv.Node(t, major), "--turns", "100")
			if checkSpikes(t, v); *v.GC.Forced != 0 {
				t.Errorf("gc.forced is %d, expected 0", *v.GC.Forced)
			}
		})
	}
	t.Run("explain", func(t *testing.T) {
		t.Parallel()
		c := newCall(t, "explain", workload, "--runtime", testenv.Node(t, 26), "--warmup", "20", "--turns", "60")
		_ = c.Run() // view checks the status
		v := c.view(t, 0)
		if checkSpikes(t, v); !t.Failed() && *v.LargestTurns[0].Sites[0].Frames[0].Line != 6 {
			t.Errorf("the spike is on line %d, expected 6", *v.LargestTurns[0].Sites[0].Frames[0].Line)
		}
	})
	t.Run("page", func(t *testing.T) {
		t.Parallel()
		testenv.Program(t, "chromium")
		const loop = `let index = 0;
cancelAnimationFrame(requestAnimationFrame(() => { index = 1000; }));
requestAnimationFrame(function frame() { turn(null, index++); requestAnimationFrame(frame); });`
		v := profile(t, writeSpikeTarget(t, "spikes.html", "<script>"+spikeSource+loop+"</script>"), "--warmup", "10", "--turns", "60")
		if checkSpikes(t, v); v.SlowTurns.ThresholdMs > 21 {
			t.Errorf("threshold_ms is %v, expected about a frame interval", v.SlowTurns.ThresholdMs)
		}
	})
	t.Run("engine", func(t *testing.T) {
		t.Parallel()
		// In 300 turns, the epochs' identifiers use all three trampolines.
		source := strings.NewReplacer("5_000", "500", "50_000", "5_000", "400_000", "40_000").Replace(spikeSource)
		v := profile(t, writeSpikeTarget(t, "spikes.cjs", source+"exports.turn = turn;"), "--runtime", "engine", "--warmup", "0", "--turns", "300")
		if checkSpikes(t, v); !t.Failed() {
			within(t, "autosave in turn 25", float64(v.LargestTurns[0].Sites[0].Bytes), 1_600_000, 0.001)
			within(t, "moveUnits in turn 25", float64(v.LargestTurns[0].Sites[1].Bytes), 20_000, 0.01)
			within(t, "rebuild in every 10th turn", float64(v.LargestTurns[1].Sites[0].Bytes), 200_000, 0.001)
		}
	})
}
