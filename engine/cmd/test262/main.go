// Test262 runs the ECMAScript conformance suite on the embedded engine.
//
// Usage:
//
//	go run ./engine/cmd/test262 [flags] CHECKOUT [FOLDER|FILE...]
//
// CHECKOUT is a copy of github.com/tc39/test262, and the other arguments are
// relative to its test folder. With none, it runs what is in scope: language
// and built-ins, without Temporal. The exit status is 1 if a test in scope
// does not do what expected_failures.txt says, and 2 if nothing could be run.
package main

import (
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

//go:embed expected_failures.txt
var expectedFailures string

const defaultTimeout = 30 * time.Second

type options struct {
	stress, verbose        bool
	sample, workers, depth int
	seed                   uint64
	timeout                time.Duration
	save                   string
}

func main() {
	// Each test makes a new heap and drops it, so Go's collector would otherwise run all the time.
	debug.SetGCPercent(800)
	debug.SetMemoryLimit(heapLimit)
	asExpected, err := run(os.Args[1:], parseExpectations(expectedFailures), os.Stdout)
	switch {
	case err != nil:
		fmt.Fprintln(os.Stderr, "test262:", err)
		os.Exit(2)
	case !asExpected:
		os.Exit(1)
	}
}

func run(args []string, expected expectations, out io.Writer) (asExpected bool, err error) {
	var o options
	flags := flag.NewFlagSet("test262", flag.ExitOnError)
	flags.BoolVar(&o.stress, "stress", false, "collect at every safepoint")
	flags.BoolVar(&o.verbose, "v", false, "print the expected failures too")
	flags.IntVar(&o.sample, "sample", 0, "run only `N` tests, drawn from those expected to pass")
	flags.Uint64Var(&o.seed, "seed", 1, "seed of the sample")
	flags.IntVar(&o.workers, "j", runtime.GOMAXPROCS(0), "tests to run at once")
	flags.IntVar(&o.depth, "depth", 2, "folder levels in the summary")
	flags.DurationVar(&o.timeout, "timeout", defaultTimeout, "limit for each run of a test")
	flags.StringVar(&o.save, "save", "", "write the list of failures in scope to `FILE`")
	if err := flags.Parse(args); err != nil {
		return false, err
	}
	if flags.NArg() == 0 {
		return false, errors.New("give the path of a test262 checkout, and optionally folders under its test folder")
	}
	s := newSuite(os.DirFS(flags.Arg(0)))
	names, err := s.list(flags.Args()[1:])
	if err != nil {
		return false, fmt.Errorf("cannot list the tests in %s: %w", flags.Arg(0), err)
	}
	if o.sample > 0 {
		names = sample(slices.DeleteFunc(names, expected.covers), o.sample, o.seed)
	}
	results := s.runAll(names, o)
	asExpected = printSurprises(out, results, expected, o.verbose)
	printSummary(out, results, o.depth)
	if o.save != "" {
		err = os.WriteFile(o.save, []byte(formatExpectations(results)), 0o644)
	}
	return asExpected, err
}

func sample(names []string, size int, seed uint64) []string {
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	names = names[:min(size, len(names))]
	slices.Sort(names)
	return names
}

func (s *suite) runAll(names []string, o options) []result {
	results := make([]result, len(names))
	var group errgroup.Group
	group.SetLimit(max(o.workers, 1))
	for i, name := range names {
		group.Go(func() error {
			results[i] = result{name, s.run(name, o)}
			return nil
		})
	}
	group.Wait() //nolint:errcheck // failures are in results
	return results
}
