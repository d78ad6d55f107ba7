package builtins_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"gcprof/engine/internal/heap"
	"gcprof/internal/testenv"
)

// transcriptScript returns a script whose value is one line for each call that it makes.
func transcriptScript(t *testing.T, name, effort string) string {
	t.Helper()
	script := "const effort = " + effort + ";\n"
	for _, file := range []string{"prelude", name} {
		script += readFile(t, "testdata/transcripts/"+file+".js")
	}
	return script + "transcript.join('\\n').toWellFormed()"
}

func compareTranscripts(t *testing.T, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	if len(gotLines) != len(wantLines) || len(gotLines) < 20 {
		t.Fatalf("got %d lines, want %d", len(gotLines), len(wantLines))
	}
	differences := 0
	for i := 0; i < len(gotLines) && differences < 25; i++ {
		if gotLines[i] != wantLines[i] {
			differences++
			_, result, _ := strings.Cut(wantLines[i], "→")
			t.Errorf("%s, want%s", gotLines[i], result)
		}
	}
}

func compareWithNode(t *testing.T, name, zone string) {
	location, err := time.LoadLocation(zone)
	if err != nil {
		testenv.Missing(t, "the time zone "+zone)
	}
	defer func(local *time.Location) { time.Local = local }(time.Local)
	time.Local = location

	script := transcriptScript(t, name, "1")
	cmd := exec.CommandContext(t.Context(), testenv.Node(t, 26), "--print")
	cmd.Env, cmd.Stdin, cmd.Stderr = append(os.Environ(), "TZ="+zone), strings.NewReader(script), os.Stderr
	want, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	compareTranscripts(t, newEngine(heap.Options{}).run(t, script), strings.TrimSuffix(string(want), "\n"))
}

func TestTranscriptsAreNodes(t *testing.T) {
	for _, name := range []string{"numbers", "strings", "json"} {
		t.Run(name, func(t *testing.T) { compareWithNode(t, name, "UTC") })
	}
	for _, zone := range []string{"UTC", "Europe/Berlin", "America/New_York"} {
		t.Run("dates/"+zone, func(t *testing.T) { compareWithNode(t, "dates", zone) })
	}
}

func TestTranscriptsSurviveTheCollector(t *testing.T) {
	for _, name := range []string{"numbers", "strings", "json", "dates"} {
		t.Run(name, func(t *testing.T) {
			script := transcriptScript(t, name, "0.02")
			compareTranscripts(t, newEngine(heap.Options{Stress: true}).run(t, script), newEngine(heap.Options{}).run(t, script))
		})
	}
}
