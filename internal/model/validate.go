package model

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// MaxDepth is the deepest stack that a file may hold. V8 cuts stacks at 128 frames.
const MaxDepth = 512

// MaxBytes bounds a value in a file, so that sums of values cannot overflow.
const MaxBytes = 1 << 53

// ErrTooDeep is the error of a file with a stack deeper than MaxDepth.
var ErrTooDeep = fmt.Errorf("it has a stack deeper than the %d frames that gcprof reads", MaxDepth)

// validate refuses a recording from a file whose values no run could have produced.
func (r *Recording) validate() error {
	damaged := func(what string) error { return fmt.Errorf("it is damaged: %s out of range", what) }
	var samples, steps magnitude
	for s := range r.AllSamples() {
		if len(s.Stack) > MaxDepth {
			return ErrTooDeep
		}
		samples.add(float64(s.Bytes), float64(s.Count))
	}
	if samples > MaxBytes {
		return damaged("its samples are")
	}
	for _, step := range slices.Concat(r.WarmupSeries, r.Series) {
		if step.Turns < 0 {
			return damaged("its turns are")
		}
		steps.add(float64(step.Turns), float64(step.Bytes), float64(step.OffHeap), step.Ms, step.PauseMs)
	}
	if min(r.Turns, r.Warmup, r.IndividualTurnCount) < 0 || steps > MaxBytes {
		return damaged("its turns are")
	}
	if r.Interval < 0 || r.Ms < 0 || r.Ms > MaxBytes {
		return damaged("its interval or time is")
	}
	for _, part := range []*Recording{r.Outside, r.LateWarmup} {
		if part == nil {
			continue
		}
		if part.Outside != nil || part.LateWarmup != nil {
			return errors.New(`it is damaged: "outside" or "late_warmup" is nested`)
		}
		if err := part.validate(); err != nil {
			return err
		}
	}
	return nil
}

// A magnitude adds up absolute values.
type magnitude float64

func (m *magnitude) add(values ...float64) {
	for _, value := range values {
		*m += magnitude(math.Abs(value))
	}
}
