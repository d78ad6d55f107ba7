package tune

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"gcprof/internal/model"
)

// A behaviour is the true figures of a simulated candidate, for 1,000 turns of 1 ms plus its pauses.
type behaviour struct {
	minorMs, majorMs, longestMs float64
	scriptMs                    float64 // added to the run's time
	minorCount                  int     // 10 if it is 0
	failingRun                  int     // the run that crashes, from 1
}

var defaultBehaviour = behaviour{minorMs: 300, majorMs: 200, longestMs: 20}

// simulate searches among three candidates, of which "--special" has the behaviour. Each figure of a run has noise with that sigma.
func simulate(t *testing.T, seed uint64, sigma float64, defaults, special behaviour) *Result {
	t.Helper()
	random, specialRunCount := rand.New(rand.NewPCG(seed, 1)), 0
	addNoise := func(value float64) float64 { return value * math.Exp(sigma*random.NormFloat64()) }
	s := &session{began: time.Now(), Defaults: &Candidate{}, Candidates: []*Candidate{{V8Flags: []string{"--a"}}, {V8Flags: []string{"--special"}}, {V8Flags: []string{"--b"}}}}
	s.record = func(_ context.Context, flags []string) (*model.Recording, error) {
		b := defaults
		if len(flags) > 0 && flags[0] == "--special" {
			if b, specialRunCount = special, specialRunCount+1; specialRunCount == b.failingRun {
				return nil, errors.New("out of memory")
			}
		}
		r := &model.Recording{Turns: 1000, GC: &model.GC{}}
		for _, c := range []model.Collection{{Kind: model.Minor, PauseMs: addNoise(b.minorMs)}, {Kind: model.Major, PauseMs: addNoise(b.majorMs)}} {
			if c.PauseMs > 0 {
				r.GC.AddCollection(c)
				r.Collections = append(r.Collections, c)
			}
		}
		r.GC.Minor *= cmp.Or(b.minorCount, 10)
		r.GC.LongestPauseMs, r.Ms = addNoise(b.longestMs), addNoise(1000+b.scriptMs)+r.GC.PauseMs
		r.TurnNanos.Add(int64(addNoise(5e6)), 1000)
		return r, nil
	}
	if err := s.search(t.Context()); err != nil {
		t.Fatal(err)
	}
	return &s.Result
}

func TestRecommendationNeedsClearGain(t *testing.T) {
	for name, test := range map[string]struct {
		defaults, special  behaviour
		sigma              float64
		minCount, maxCount int // of recommendations in 100 searches
	}{
		"shorter pauses":                 {defaultBehaviour, behaviour{minorMs: 60, majorMs: 100, longestMs: 20}, 0.1, 95, 100},
		"shorter longest pause":          {defaultBehaviour, behaviour{minorMs: 300, majorMs: 200, longestMs: 5}, 0.1, 95, 100},
		"noise alone":                    {defaultBehaviour, defaultBehaviour, 0.4, 0, 2},
		"no collections":                 {behaviour{}, behaviour{}, 0.4, 0, 0},
		"negligible pauses":              {behaviour{minorMs: 5, longestMs: 0.5}, behaviour{minorMs: 1, longestMs: 0.1}, 0.1, 0, 0},
		"longer longest pause":           {defaultBehaviour, behaviour{minorMs: 60, majorMs: 100, longestMs: 60}, 0.1, 0, 0},
		"slower turns":                   {defaultBehaviour, behaviour{minorMs: 60, majorMs: 100, longestMs: 20, scriptMs: 1500}, 0.1, 0, 0},
		"postponed major collections":    {defaultBehaviour, behaviour{minorMs: 300, longestMs: 2}, 0.1, 0, 0},
		"postponed, but better anyway":   {defaultBehaviour, behaviour{minorMs: 20, longestMs: 2}, 0.1, 95, 100},
		"run ends before a second minor": {behaviour{minorMs: 300, longestMs: 200}, behaviour{minorMs: 160, longestMs: 200, minorCount: 1}, 0.1, 0, 0},
		"crash in a later run":           {defaultBehaviour, behaviour{minorMs: 60, majorMs: 100, longestMs: 20, failingRun: 6}, 0.1, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			count := 0
			for seed := range uint64(100) {
				r := simulate(t, seed, test.sigma, test.defaults, test.special)
				if r.Recommended != nil && (test.minCount == 0 || r.Recommended == r.Candidates[1]) {
					count++
				}
				if hasFailed := r.Candidates[1].Failure != ""; hasFailed != (test.special.failingRun > 0) {
					t.Fatalf("seed %d: the failure is %q", seed, r.Candidates[1].Failure)
				}
			}
			if count < test.minCount || count > test.maxCount {
				t.Errorf("%d of 100 searches recommended flags; expected %d to %d", count, test.minCount, test.maxCount)
			}
		})
	}
}
