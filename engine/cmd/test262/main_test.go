package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The checkout in testdata is a miniature of our own, in which each file's name says whether it should pass.
const checkout = "testdata"

func runQuietly(t *testing.T, expected string, args ...string) (output string, asExpected bool) {
	t.Helper()
	var out strings.Builder
	asExpected, err := run(args, parseExpectations(expected), &out)
	if err != nil {
		t.Fatal(err)
	}
	return out.String(), asExpected
}

func TestEachKindOfTestIsJudged(t *testing.T) {
	s := newSuite(os.DirFS(checkout))
	names, err := s.list([]string{"language/passes", "language/fails"})
	if err != nil || len(names) < 10 {
		t.Fatalf("listed %v, %v", names, err)
	}
	for _, stress := range []bool{false, true} {
		for _, r := range s.runAll(names, options{stress: stress, timeout: defaultTimeout}) {
			if (r.failure == nil) != strings.HasPrefix(r.name, "language/passes/") {
				t.Errorf("%s (stress %v): failure is %v", r.name, stress, r.failure)
			}
		}
	}
}

func TestAnEndlessTestTimesOut(t *testing.T) {
	output, asExpected := runQuietly(t, "", "-timeout", "20ms", checkout, "language/endless.js")
	if asExpected || !strings.Contains(output, "FAIL language/endless.js: timed out") {
		t.Errorf("as expected: %v, output:\n%s", asExpected, output)
	}
}

func TestSavedFailuresAreExpectedNextTime(t *testing.T) {
	file := filepath.Join(t.TempDir(), "failures.txt")
	if _, asExpected := runQuietly(t, "", "-save", file, checkout, "language/passes", "language/fails"); asExpected {
		t.Error("failures that are not listed were accepted")
	}
	saved, err := os.ReadFile(file)
	if err != nil || !strings.HasSuffix(string(saved), ".\nlanguage/fails\n") {
		t.Fatalf("saved %q, %v", saved, err)
	}
	if output, asExpected := runQuietly(t, string(saved), checkout, "language/passes", "language/fails"); !asExpected {
		t.Errorf("listed failures were not accepted:\n%s", output)
	}
	if output, asExpected := runQuietly(t, "language/passes", checkout, "language/passes"); asExpected || !strings.Contains(output, "FIXED") {
		t.Errorf("passes that are listed as failures were accepted:\n%s", output)
	}
}
