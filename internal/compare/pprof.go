package compare

import (
	"io"

	"gcprof/internal/model"

	"github.com/google/pprof/profile"
)

// WriteDiff writes after − before as a gzipped pprof file, in the form that pprof's
// -diff_base makes. Each side is its mean run, scaled to the turns of the side after.
func (r *Result) WriteDiff(w io.Writer) error {
	match := r.Matcher()
	shown := map[Function]*model.Frame{}
	var profiles []*profile.Profile
	for i, side := range []Side{r.After, r.Before} {
		for _, run := range side.Runs {
			// pprof subtracts only equal frames, so each function gets one: as it is after, if it is still there.
			aligned := *run
			aligned.Outside, aligned.LateWarmup = nil, nil
			aligned.Samples = mapRuns(run.Samples, func(s model.Sample) model.Sample {
				s.Turns = nil
				s.Stack = mapRuns(s.Stack, func(frame *model.Frame) *model.Frame {
					if shown[match(*frame)] == nil {
						shown[match(*frame)] = frame
					}
					return shown[match(*frame)]
				})
				return s
			})
			p, err := aligned.Profile()
			if err != nil {
				return err
			}
			scale := perTurn(run, float64(max(r.After.Runs[0].Turns, 1))) / float64(len(side.Runs))
			if i == 1 {
				scale = -scale
				p.SetLabel("pprof::base", []string{"true"})
			}
			p.Scale(scale)
			p.Comments, p.DurationNanos = nil, 0
			profiles = append(profiles, p)
		}
	}
	diff, err := profile.Merge(profiles)
	if err != nil {
		return err
	}
	return diff.Write(w)
}
