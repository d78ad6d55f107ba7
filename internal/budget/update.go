package budget

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"strings"
)

// DefaultHeadroom is how far above today's figures an updated limit lies.
const DefaultHeadroom = 0.1

// Update measures a budget's target, and returns an outcome whose budget has today's
// figures plus headroom. A budget with no limit gets one on bytes.
func (c Checker) Update(ctx context.Context, b Budget, headroom float64) (*Outcome, error) {
	m := c.measurement(b.withZeroLimits())
	o, err := c.checkWarm(ctx, m, b.withZeroLimits())
	if err != nil {
		return nil, err
	}
	if o.coverage != nil {
		return nil, fmt.Errorf("cannot write a budget for %s: %w", m.spec.Name(), o.coverage)
	}
	r := o.Recording
	b = o.Budget
	for i := range o.Limits {
		l := &o.Limits[i]
		l.Limit, l.Blame = roundUp(l.Measured*(1+headroom)), nil
		switch l.Key {
		case KeyBytes:
			b.Bytes = new(Size(l.Limit))
		case KeyLargestTurn:
			// The counters charge what the optimiser allocates to whichever turn it ends in.
			if l.Limit = roundUp(l.Measured * (1 + headroom)); !r.Exact {
				l.Limit = roundUp(l.Limit + 2*oneOffBytes)
			}
			b.LargestTurn = new(Size(l.Limit))
		case KeyLongestPause:
			// A pause varies from run to run far more than garbage does.
			l.Limit = roundUp(2 * l.Measured * (1 + headroom))
			b.LongestPause = new(Milliseconds(l.Limit))
		case KeyAllocations:
			b.Allocations = new(l.Limit)
		case KeyHeapNumbers:
			b.HeapNumbers = new(l.Limit)
		case KeyFunctions:
			b.Functions[l.Function] = Size(l.Limit)
		}
	}
	// The figures hold for this runtime and these turns, which a faster or slower machine would choose otherwise.
	b.Turn, b.Args = m.spec.Turn, m.spec.Args
	if b.Runtime == "" || c.Spec.Runtime != "" {
		b.Runtime = r.Runtime.Name
	}
	if r.Turns > 0 && (totalGarbage(r) > oneOffBytes || m.options.Warmup != nil || m.options.Turns > 0) {
		b.Warmup, b.Turns = &r.Warmup, &r.Turns
	}
	o.Budget = b
	return o, nil
}

// withZeroLimits returns the budget at its strictest, so that a check takes its closest look.
func (b Budget) withZeroLimits() Budget {
	if b.Bytes != nil || !b.hasLimit() {
		b.Bytes = new(Size(0))
	}
	if b.LargestTurn != nil {
		b.LargestTurn = new(Size(0))
	}
	if b.LongestPause != nil {
		b.LongestPause = new(Milliseconds(0))
	}
	if b.Allocations != nil {
		b.Allocations = new(0.0)
	}
	if b.HeapNumbers != nil {
		b.HeapNumbers = new(0.0)
	}
	functions := map[string]Size{}
	for name := range b.Functions {
		functions[name] = 0
	}
	b.Functions = functions
	return b
}

// roundUp gives a whole number of at most three digits that count.
func roundUp(x float64) float64 {
	unit := math.Pow(10, max(0, math.Floor(math.Log10(max(x, 1)))-2))
	return max(0, math.Ceil(x/unit-1e-9)*unit) // 400 × 1.1 is a hair over 440
}

// Name returns how the file names a target that the user named from the working directory.
func (f *File) Name(target string) string {
	if isFile(target) {
		file, _ := filepath.Abs(target)
		dir, _ := filepath.Abs(filepath.Dir(f.Path))
		relative, _ := filepath.Rel(dir, file)
		return filepath.ToSlash(cmp.Or(relative, file))
	}
	return target
}

// Select returns the indexes of a target's budgets, or of all if target is empty.
func (f *File) Select(target string) (indexes []int) {
	for i, b := range f.Budgets {
		name := portable(b.Target)
		if isFile(name) && !filepath.IsAbs(name) {
			name = filepath.Join(filepath.Dir(f.Path), name)
		}
		if target == "" || f.Name(name) == f.Name(target) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func isFile(target string) bool {
	return !strings.HasPrefix(target, "sim:") && !strings.Contains(target, "://")
}
