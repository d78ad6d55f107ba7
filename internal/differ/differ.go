// Package differ runs programs on two JavaScript runtimes and says whether they behave the same:
// the same stdout, stderr and exit status, and for a workload the same digest.
package differ

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// Options say how cases are run.
type Options struct {
	Runtimes [2]Runtime
	// Timeout bounds each run of a case on one runtime.
	Timeout time.Duration
	// Jobs is how many cases run at once.
	Jobs int
	// Turns is how many turns of a workload are run before its digest is taken.
	Turns int
	// Show, if set, gets each result in the order of the cases, as soon as it and those before it are ready.
	Show func(Result)
}

// A Verdict says how the two runs of a case compare.
type Verdict string

// The verdicts. A run that did not finish, or whose output could not be read, is never the same as another.
const (
	Same    Verdict = "SAME"
	Differs Verdict = "DIFFERS"
)

// An Outcome is what one runtime did with a case. Its streams are masked.
type Outcome struct {
	Stdout string `json:"stdout"`
	Stderr string `json:"stderr"`
	// Status is the exit status, 128+N for signal N, or nil if the run was stopped.
	Status *int `json:"status"`
	// Stopped says why the run was ended early.
	Stopped string `json:"stopped,omitempty"`
	// Digest is nil unless the case is a workload that ran to its end.
	Digest *string `json:"digest"`
	// WorkloadError says why a workload gave no digest.
	WorkloadError string `json:"workload_error,omitempty"`

	isDigestUnknown bool
}

// An Aspect is one of the things that are compared.
type Aspect string

// The aspects, in the order in which differences are listed.
const (
	Stdout Aspect = "stdout"
	Stderr Aspect = "stderr"
	Status Aspect = "status"
	Digest Aspect = "digest"
)

// text returns the aspect as it is compared and shown.
func (o Outcome) text(aspect Aspect) string {
	switch aspect {
	case Stdout:
		return o.Stdout
	case Stderr:
		return o.Stderr
	case Status:
		if o.Status == nil {
			return o.Stopped
		}
		return fmt.Sprint(*o.Status)
	default:
		if o.Digest == nil {
			return o.WorkloadError
		}
		return *o.Digest
	}
}

// A Difference is an aspect in which the two runs disagree.
type Difference struct {
	In Aspect `json:"in"`
	// Byte and Line count from 1 and place the first differing byte in a masked stream.
	Byte int `json:"byte,omitempty"`
	Line int `json:"line,omitempty"`
}

// A Result is the comparison of one case.
type Result struct {
	Name    string  `json:"name"`
	Verdict Verdict `json:"verdict"`
	// Known is the reason given for a known difference.
	Known string `json:"known,omitempty"`
	// Failed is set for a difference that is not known, and for a known one that has gone.
	Failed      bool         `json:"failed"`
	Differences []Difference `json:"differences"`
	Outcomes    [2]Outcome   `json:"outcomes"`
}

// Run compares every case and returns the results in the order of the cases.
// It returns an error only when a comparison could not be made at all.
func Run(parent context.Context, cases []Case, options Options) (*Report, error) {
	results := make([]Result, len(cases))
	group, ctx := errgroup.WithContext(parent)
	group.SetLimit(max(options.Jobs, 1))
	var mu sync.Mutex
	shown := 0
	for i, c := range cases {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			result, err := runCase(ctx, c, options)
			mu.Lock()
			defer mu.Unlock()
			for results[i] = result; options.Show != nil && shown < len(results) && results[shown].Verdict != ""; shown++ {
				options.Show(results[shown])
			}
			return err
		})
	}
	if err := cmp.Or(group.Wait(), context.Cause(parent)); err != nil {
		return nil, err
	}
	return newReport(options.Runtimes, results), nil
}

// runCase runs the two sides one after the other at the same path, so that file names
// in their output agree and neither sees files that the other is writing.
func runCase(ctx context.Context, c Case, options Options) (Result, error) {
	scratch := ""
	if c.Path == "" {
		var err error
		if scratch, err = newScratch(c.Home); err != nil {
			return Result{}, fmt.Errorf("cannot make a folder for %s: %w", c.Name, err)
		}
		defer os.RemoveAll(scratch)
	}
	var outcomes [2]Outcome
	for side, runtime := range options.Runtimes {
		script, err := c.script(scratch)
		if err != nil {
			return Result{}, fmt.Errorf("cannot write the files of %s: %w", c.Name, err)
		}
		if outcomes[side], err = observe(ctx, runtime, script, options); err != nil {
			return Result{}, err
		}
	}
	return compare(c, outcomes), nil
}

// newScratch makes a temporary folder that sees the npm packages that home sees.
func newScratch(home string) (string, error) {
	home, err := filepath.Abs(home)
	if err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp("", "gcprof-differ-")
	if err != nil {
		return "", err
	}
	for ; home != filepath.Dir(home); home = filepath.Dir(home) {
		packages := filepath.Join(home, "node_modules")
		if _, err := os.Stat(packages); err == nil {
			// Where links are not allowed, only a case that imports a package notices, and says so.
			_ = os.Symlink(packages, filepath.Join(scratch, "node_modules"))
			break
		}
	}
	return scratch, nil
}

// script returns the absolute path of the file to run, after writing the case afresh under scratch if it is not on disk.
func (c Case) script(scratch string) (string, error) {
	if strings.HasPrefix(c.Path, simPrefix) {
		return c.Path, nil
	}
	if c.Path != "" {
		return filepath.Abs(c.Path)
	}
	folder := filepath.Join(scratch, "case")
	if err := os.RemoveAll(folder); err != nil {
		return "", err
	}
	for _, file := range c.Files {
		path := filepath.Join(folder, file.Name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return "", err
		}
		if err := os.WriteFile(path, []byte(file.Source), 0o644); err != nil {
			return "", err
		}
	}
	return filepath.Join(folder, c.Files[0].Name), nil
}

func compare(c Case, outcomes [2]Outcome) Result {
	result := Result{Name: c.Name, Verdict: Same, Known: c.Known, Differences: []Difference{}, Outcomes: outcomes}
	for _, aspect := range []Aspect{Stdout, Stderr, Status, Digest} {
		left, right := outcomes[0].text(aspect), outcomes[1].text(aspect)
		isUnknown := aspect == Status && outcomes[0].Status == nil || aspect == Digest && outcomes[0].isDigestUnknown
		if left == right && !isUnknown {
			continue
		}
		difference := Difference{In: aspect}
		if aspect == Stdout || aspect == Stderr {
			shared := sharedPrefix(left, right)
			difference.Byte = shared + 1
			difference.Line = strings.Count(left[:shared], "\n") + 1
		}
		result.Verdict = Differs
		result.Differences = append(result.Differences, difference)
	}
	result.Failed = (result.Verdict == Differs) != (c.Known != "")
	return result
}

// sharedPrefix returns how many bytes two texts have in common at their start.
func sharedPrefix(left, right string) int {
	n := 0
	for n < len(left) && n < len(right) && left[n] == right[n] {
		n++
	}
	return n
}
