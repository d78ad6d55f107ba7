package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"gcprof/engine/internal/ecmascript"
)

// A result is a test's name, and why it failed if it did.
type result struct {
	name    string
	failure error
}

// expectations is the set of tests that are known to fail. A folder stands for every test under it.
type expectations map[string]bool

func parseExpectations(text string) expectations {
	expected := expectations{}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			expected[line] = true
		}
	}
	return expected
}

func (e expectations) covers(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if e[name] {
			return true
		}
	}
	return false
}

// formatExpectations lists the failures in scope, naming a folder once if nothing in it passes.
func formatExpectations(results []result) string {
	hasPass := map[string]bool{".": true}
	for _, r := range results {
		for name := r.name; r.failure == nil && name != "."; name = path.Dir(name) {
			hasPass[name] = true
		}
	}
	lines := []string{"# Tests, and whole folders, that the engine is known to fail. Written by -save."}
	for _, r := range results {
		if name := r.name; r.failure != nil && inScope(name) {
			for !hasPass[path.Dir(name)] {
				name = path.Dir(name)
			}
			lines = append(lines, name)
		}
	}
	return strings.Join(slices.Compact(lines), "\n") + "\n"
}

// printSurprises lists what was not expected, and reports whether there was nothing of the kind.
// A Go panic is never expected.
func printSurprises(out io.Writer, results []result, expected expectations, verbose bool) (asExpected bool) {
	asExpected = true
	for _, r := range results {
		var panicked *ecmascript.InternalError
		mayFail := expected.covers(r.name) || !inScope(r.name)
		switch {
		case errors.As(r.failure, &panicked):
			asExpected = false
			fmt.Fprintf(out, "PANIC %s: %v\n%s\n", r.name, panicked.Cause, panicked.GoStack)
		case r.failure != nil && (verbose || !mayFail):
			asExpected = asExpected && mayFail
			fmt.Fprintf(out, "FAIL %s: %.200s\n", r.name, strings.Join(strings.Fields(r.failure.Error()), " "))
		case r.failure == nil && expected.covers(r.name):
			asExpected = false
			fmt.Fprintf(out, "FIXED %s\n", r.name)
		}
	}
	return asExpected
}

type tally struct{ passed, total int }

func (t *tally) add(r result) {
	t.total++
	if r.failure == nil {
		t.passed++
	}
}

func (t *tally) print(out io.Writer, label string) {
	if t.total > 0 {
		fmt.Fprintf(out, "%6d of %6d  %5.1f%%  %s\n", t.passed, t.total, 100*float64(t.passed)/float64(t.total), label)
	}
}

func printSummary(out io.Writer, results []result, depth int) {
	var scoped, all tally
	folders := map[string]*tally{}
	for _, r := range results {
		parts := strings.Split(path.Dir(r.name), "/")
		folder := path.Join(parts[:max(1, min(depth, len(parts)))]...)
		if folders[folder] == nil {
			folders[folder] = &tally{}
		}
		folders[folder].add(r)
		all.add(r)
		if inScope(r.name) {
			scoped.add(r)
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		folders[folder].print(out, folder)
	}
	scoped.print(out, "in scope")
	if all != scoped {
		all.print(out, "in all")
	}
}
