package engine_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"reflect"
	"slices"
	"testing"

	"gcprof/engine"
	"gcprof/internal/testenv"
)

// count returns what the third call of the script's function turn allocates, by "line kind".
func count(t *testing.T, options engine.Options, source string) (bytes map[string]int, all []engine.Allocations) {
	e := engine.New(options)
	eval[any](t, e, source+"; turn(); turn()")
	stop := e.CountAllocations()
	eval[any](t, e, "void turn()")
	bytes, all = map[string]int{}, stop()
	for _, a := range all {
		if len(a.Stack) > 1 {
			bytes[fmt.Sprint(a.Stack[0].Line, " ", a.Kind)] += a.Bytes
		}
	}
	return bytes, all
}

func TestKnownGarbage(t *testing.T) {
	for name, test := range map[string]struct {
		source string
		want   map[string]int
	}{
		"doubles stay unboxed in locals, fields and arrays": {
			`const body = { x: 0.5 }, list = [0.5], column = new Float64Array(1);
			function turn() { for (let i = 0; i < 9; i++) column[0] = list[0] = body.x = Math.sqrt(body.x + list[0] + i) }`,
			map[string]int{},
		},
		"a double is boxed as a result, a captured variable and a Map value": {
			`let total = 0; const map = new Map([[0, 0]]);
			const half = (n) => n + 0.5;
			function turn() { for (let i = 0; i < 9; i++) { half(i);
				total = i + 0.25;
				map.set(0, i + 0.75) } }`,
			map[string]int{"2 HeapNumber": 9 * 16, "4 HeapNumber": 9 * 16, "5 HeapNumber": 9 * 16},
		},
		"an emptied array grows again": {
			`const pool = [];
			function turn() { pool.length = 0;
				for (let i = 0; i < 100; i++) pool.push(i) }`,
			map[string]int{"3 array growth": 4*16 + 8*(17+43+82+140)},
		},
		"a view is on the heap and a copy's bytes are not": {
			`const row = new Float64Array(128);
			function turn() { row.subarray(0, 64);
				row.slice() }`,
			map[string]int{"2 typed-array view": 96, "3 typed-array view": 96, "3 ArrayBuffer": 88, "3 ArrayBuffer storage": 1024},
		},
		"each step of a generator makes a result": {
			`const steps = (function* () { for (;;)
				yield 1 })();
			function turn() { steps.next(); steps.next() }`,
			map[string]int{"2 iterator": 2 * 40},
		},
		"walking a Map makes a pair for each entry, and walking an array makes nothing": {
			`const map = new Map([[1, 1], [2, 2]]), list = [1, 2];
			function turn() { for (const [key, value] of map);
				for (const item of list); const [first] = list }`,
			map[string]int{"2 array": 2 * 64},
		},
	} {
		for _, stress := range []bool{false, true} {
			if got, _ := count(t, engine.Options{Stress: stress}, test.source); !maps.Equal(got, test.want) {
				t.Errorf("%s (stress %v): got %v, want %v", name, stress, got, test.want)
			}
		}
	}
}

const threeFates = `const kept = [], recent = []; let last;
	function turn() {
		for (let i = 0; i < 200_000; i++) {
			last = { young: i };
			if (i < 1000) kept[i] = { retained: i };
			if (i < 1000) recent[i] = { promoted: i };
		}
		recent.fill(0); last = null;
	}`

// What the script's floor protects is not known to have been promoted, so some of that counts as dying young.
func TestFatesAreKnownAndTheSameInEveryRun(t *testing.T) {
	_, all := count(t, engine.Options{}, threeFates)
	counts := map[string]int{}
	for _, a := range all {
		if len(a.Stack) > 1 {
			counts[fmt.Sprint(a.Stack[0].Line, " ", a.Fate)] += a.Count
		}
	}
	if counts["4 died young"] < 199_900 || counts["5 retained"] != 1000 || counts["6 promoted"] < 500 {
		t.Errorf("got %v", counts)
	}
	if _, again := count(t, engine.Options{}, threeFates); !reflect.DeepEqual(all, again) {
		t.Errorf("one run gave %v and the next %v", all, again)
	}
}

func TestAWorkingSetIsNotRetained(t *testing.T) {
	for _, size := range []int{10, 2000} { // with and without collections
		_, all := count(t, engine.Options{}, fmt.Sprintf(`const latest = new Array(%d).fill(null), history = [], numbers = [];
			function turn() { history.length = numbers.length = 0; for (let t = 0; t < 500; t++) {
				for (let i = 0; i < latest.length; i++) latest[i] = { i };
				history.push({ t });
				numbers.push(t) } }`, size))
		var retained []string
		for _, a := range all {
			if len(a.Stack) > 1 && a.Fate == "retained" {
				retained = append(retained, fmt.Sprint(a.Stack[0].Line, " ", a.Kind))
			}
		}
		if slices.Sort(retained); !slices.Equal(retained, []string{"4 array growth", "4 object", "5 array growth"}) {
			t.Errorf("with %d objects, these are retained: %q", size, retained)
		}
	}
}

// Versions of Node differ from each other by a word or two in some of the larger objects.
func TestWeightsMatchACensusOnNode(t *testing.T) {
	var ours map[string]int
	if err := json.Unmarshal([]byte(runFile(t, engine.Options{}, "testdata/weights.cjs")), &ours); err != nil || len(ours) == 0 {
		t.Fatal(ours, err)
	}
	testenv.EachNode(t, func(t *testing.T, node string, _ int) {
		out, err := exec.Command(node, "--no-turbo-inlining", "--no-concurrent-recompilation", "testdata/weights.cjs").Output()
		var census map[string]int
		if err != nil || json.Unmarshal(out, &census) != nil {
			t.Fatalf("%v: %s", err, out)
		}
		for name, got := range ours {
			slack := 0
			if got >= 88 {
				slack = 16
			}
			if want := census[name]; got < want-slack || got > want+slack {
				t.Errorf("%s weighs %d bytes here and %d on Node", name, got, want)
			}
		}
	})
}

func TestALibraryGivesTheSameOutputInStressMode(t *testing.T) {
	testenv.Packages(t, "gl-matrix")
	workload := testenv.Path(t, "examples/libraries/gl-matrix.mjs")
	want := runFile(t, engine.Options{}, "testdata/turns.mjs", workload, "1")
	if got := runFile(t, engine.Options{Stress: true}, "testdata/turns.mjs", workload, "1"); got != want {
		t.Errorf("got %.200s, want %.200s", got, want)
	}
}
