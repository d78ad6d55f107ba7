package tune

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gcprof/internal/launch"
	"gcprof/internal/recorder"
	"gcprof/internal/testenv"
)

// stepSource allocates 2 to 4 MB a call, and keeps 100 MB outside the heap.
const stepSource = `const storage = new Uint8Array(100e6).fill(1);
function step() { for (let i = 0; i < 500; i++) globalThis.sink = [storage, new Array(1000).fill(i)]; }
`

func newTestRunner(t *testing.T, spec launch.Spec) *runner {
	spec.Dir = t.TempDir()
	for name, text := range map[string]string{
		"workload.mjs": stepSource + "export { step as turn };",
		"program.cjs":  stepSource + "setInterval(step, 1);",
		"page.html":    "<script>" + stepSource + "requestAnimationFrame(function frame() { step(); requestAnimationFrame(frame); });</script>",
		"leak.mjs":     "const kept = []; export function turn() { for (let i = 0; i < 2000; i++) kept.push(new Array(1000).fill(i)); }",
		"package.json": `{"scripts": {"start": "node program.cjs"}}`,
	} {
		if err := os.WriteFile(filepath.Join(spec.Dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return &runner{spec: spec, plan: recorder.Options{TimingOnly: true, Warmup: new(1), Turns: 15}, timeout: 5 * time.Minute}
}

func TestHeapFlagsReachEveryKindOfTarget(t *testing.T) {
	for name, newSpec := range map[string]func(*testing.T) launch.Spec{
		"npm start": func(t *testing.T) launch.Spec {
			return launch.Spec{Command: []string{testenv.Program(t, "npm"), "start"}, Turn: "step"}
		},
		"command on Node 20": func(t *testing.T) launch.Spec {
			return launch.Spec{Command: []string{testenv.Node(t, 20), "--max-semi-space-size=8", "program.cjs"}, Turn: "step"}
		},
		"deno": func(t *testing.T) launch.Spec {
			return launch.Spec{Target: "workload.mjs", Runtime: testenv.Program(t, "deno")}
		},
		"chromium": func(t *testing.T) launch.Spec {
			return launch.Spec{Target: "page.html", Runtime: testenv.Program(t, "chromium")}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newTestRunner(t, newSpec(t))
			for _, test := range []struct{ sizeMB, minCount, maxCount int }{{2, 10, 100}, {128, 0, 1}} {
				recording, err := r.record(t.Context(), []string{fmt.Sprint("--min-semi-space-size=", test.sizeMB), fmt.Sprint("--max-semi-space-size=", test.sizeMB)})
				if err != nil {
					t.Fatal(err)
				}
				if gc := recording.GC; gc.Minor < test.minCount || gc.Minor > test.maxCount || gc.Forced > 0 {
					t.Errorf("a semi-space of %d MiB gave %+v; expected %d to %d minor collections, and none forced", test.sizeMB, gc, test.minCount, test.maxCount)
				}
				if _, err := os.Stat("/proc/self/status"); err == nil && (recording.PeakRSSBytes == nil || *recording.PeakRSSBytes < 100e6 || *recording.PeakRSSBytes > 1e9) {
					t.Errorf("peak RSS is %v; expected 100 MB to 1 GB", recording.PeakRSSBytes)
				}
			}
		})
	}
}

func TestOutOfMemoryIsAFailure(t *testing.T) {
	t.Parallel()
	r := newTestRunner(t, launch.Spec{Target: "leak.mjs", Runtime: testenv.Program(t, "node")})
	if _, err := r.record(t.Context(), []string{"--max-old-space-size=32", "--max-semi-space-size=2"}); err == nil || !strings.Contains(err.Error(), "out of memory") {
		t.Errorf("got %v, expected an out-of-memory error", err)
	}
}
