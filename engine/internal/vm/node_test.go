package vm_test

import (
	"flag"
	"os/exec"
	"strings"
	"testing"

	"gcprof/engine/internal/heap"
	"gcprof/internal/testenv"
)

var (
	programs  = flag.Uint64("programs", 400, "how many random programs to compare with Node")
	firstSeed = flag.Uint64("first", 0, "the seed of the first random program")
)

// onNode runs a script and returns what it printed.
func onNode(t *testing.T, script string) string {
	t.Helper()
	command := exec.Command(testenv.Node(t, 26), "-")
	command.Stdin = strings.NewReader(script)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %.2000s", err, output)
	}
	return string(output)
}

func TestNodeAgreesWithTheLanguageScripts(t *testing.T) {
	for _, path := range languageScripts(t) {
		script := read(t, "testdata/harness.js") + read(t, path) + "setImmediate(() => process.stdout.write(settle()))"
		if failures := onNode(t, script); failures != "" {
			t.Errorf("%s: %s", path, failures)
		}
	}
}

func TestRandomProgramsDoWhatTheyDoOnNode(t *testing.T) {
	surroundings := read(t, "testdata/exercise.js")
	var script strings.Builder
	for i := range *programs {
		script.WriteString("console.log(" + randomProgram(*firstSeed+i) + ");\n")
	}
	want := strings.Split(onNode(t, surroundings+script.String()), "\n")

	plain, stressed := newSession(t, heap.Options{}), newSession(t, heap.Options{Stress: true})
	stressed.a.StartProfile(heap.ProfileOptions{})
	plain.run("exercise.js", surroundings)
	stressed.run("exercise.js", surroundings)
	for i := range *programs {
		s, program := plain, randomProgram(*firstSeed+i)
		if i%20 == 0 {
			s = stressed
		}
		if got := s.run("random.js", program); got != want[i] {
			t.Fatalf("seed %d: %s\n got %.1500s\nwant %.1500s", *firstSeed+i, program, got, want[i])
		}
	}
}
