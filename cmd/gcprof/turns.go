package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"gcprof/internal/model"
	"gcprof/internal/slowturns"
)

// turnFlags are the flags that select turns, and decide which are slow.
type turnFlags struct {
	slowThreshold time.Duration
	turnRange     *slowturns.Range
}

func (f *turnFlags) addSlowThreshold(cmd *cobra.Command) {
	cmd.Flags().Var(durationFlag(&f.slowThreshold), "slow-threshold", "a turn longer than this is slow (default: chosen from the run)")
}

func (f *turnFlags) addTurnRange(cmd *cobra.Command) {
	cmd.Flags().Var(&checked{"A..B", "", func(text string) error {
		turnRange, err := slowturns.ParseRange(text)
		f.turnRange = &turnRange
		return err
	}}, "turn-range", "show only these turns, inclusive, counted from 0 with the warm-up")
}

// applyThreshold stores --slow-threshold in the recording, so that it is saved with it.
func (f *turnFlags) applyThreshold(r *model.Recording) {
	if f.slowThreshold > 0 {
		r.SlowThresholdMs = f.getThresholdMs()
	}
}

// getThresholdMs returns 0 without --slow-threshold.
func (f *turnFlags) getThresholdMs() float64 {
	return float64(f.slowThreshold) / float64(time.Millisecond)
}

// selectTurns returns the part of the recording that --turn-range names, or all of it.
func (f *turnFlags) selectTurns(r *model.Recording) (*model.Recording, error) {
	if f.turnRange == nil {
		return r, nil
	}
	part, err := slowturns.Restrict(r, *f.turnRange)
	if err != nil {
		return nil, fmt.Errorf("--turn-range: %w", err)
	}
	return part, nil
}
