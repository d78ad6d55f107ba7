package budget

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"gcprof/internal/model"
)

// Milliseconds is a duration in gcprof.json.
type Milliseconds float64

// MarshalText writes the duration with its unit.
func (ms Milliseconds) MarshalText() ([]byte, error) {
	return []byte(strconv.FormatFloat(float64(ms), 'f', -1, 64) + " ms"), nil
}

// UnmarshalJSON reads a number of milliseconds, or a string with a unit.
func (ms *Milliseconds) UnmarshalJSON(data []byte) error {
	text, err := strconv.Unquote(string(data))
	if err != nil {
		text = string(data) + "ms"
	}
	duration, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil || duration < 0 {
		return fmt.Errorf(`%s is not a duration; write one such as "8 ms"`, data)
	}
	*ms = Milliseconds(float64(duration) / float64(time.Millisecond))
	return nil
}

// newPauseFilter returns a test for the samples that were allocated between the longest pause and the
// previous collection of its generation. Samples whose turns are unknown pass it.
func newPauseFilter(r *model.Recording) func(model.Sample) bool {
	var longest model.Collection
	for _, c := range r.Collections {
		if !c.Forced && c.PauseMs > longest.PauseMs {
			longest = c
		}
	}
	return func(s model.Sample) bool {
		return s.Turns == nil || slices.ContainsFunc(s.Turns, func(share model.TurnShare) bool {
			return share.First <= longest.Turn && share.First+share.Count > longest.SinceTurn
		})
	}
}
