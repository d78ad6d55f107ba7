package main

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"testing"

	"gcprof/internal/testenv"
)

const digestModule = "internal/launch/instance/js/digest.cjs"

// The script asserts that no two different states have one digest. This test adds that
// each runtime gives the engine's digest wherever the engine gives one, and the same as the others.
func TestDigestsOfGeneratedStates(t *testing.T) {
	t.Parallel()
	var expected []string
	checkRuntime := func(t *testing.T, program string, args ...string) {
		var stderr bytes.Buffer
		command := exec.Command(program, append(args, "testdata/digest/states.cjs", testenv.Path(t, digestModule), "400")...)
		command.Stderr = &stderr
		stdout, err := command.Output()
		if err != nil {
			t.Fatalf("%v\n%s", err, &stderr)
		}
		var digests []string
		if err := json.Unmarshal(stdout, &digests); err != nil || len(digests) < 400 {
			t.Fatalf("got %d digests: %v", len(digests), err)
		}
		for i, digest := range digests[:len(expected)] {
			if expected[i] != "" && digest != expected[i] {
				t.Errorf("state %d has digest %q, expected %s", i, digest, expected[i])
			}
		}
		expected = digests
	}
	t.Run("engine", func(t *testing.T) { checkRuntime(t, "gcprof", "exec") })
	testenv.EachNode(t, func(t *testing.T, node string, _ int) { checkRuntime(t, node) })
	t.Run("deno", func(t *testing.T) { checkRuntime(t, testenv.Program(t, "deno"), "run", "--allow-all") })
}
