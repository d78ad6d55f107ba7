package timeline

import (
	"math"

	"gcprof/internal/model"
)

const (
	// trendBlockCount is the number of equal blocks in each of the last two quarters of a warm-up.
	trendBlockCount = 6
	// trendNoiseBytes is a change of garbage a turn that is smaller than any object.
	trendNoiseBytes = 8
	// trendStandardErrors is how many standard errors of the difference its noise may explain.
	trendStandardErrors = 2.5
)

// A Trend is the change in garbage a turn from the third quarter of some turns to the fourth.
type Trend struct {
	From, To float64
	noise    float64
}

// MeasureTrend compares the last two quarters of a series. The differences between neighbouring blocks of
// turns give the noise, so that spikes and random variation count as noise, and a step or a slope does not.
func MeasureTrend(series model.Series) Trend {
	blocks := series.Coarsen(4 * trendBlockCount)
	blocks = blocks[len(blocks)/2:]
	if len(blocks) < 2 {
		return Trend{}
	}
	var sumOfSquares float64
	for i := 1; i < len(blocks); i++ {
		sumOfSquares += math.Pow(blocks[i].Garbage()-blocks[i-1].Garbage(), 2)
	}
	variance := sumOfSquares / 2 / float64(len(blocks)-1)
	return Trend{
		From: blocks[:len(blocks)/2].Sum().Garbage(), To: blocks[len(blocks)/2:].Sum().Garbage(),
		noise: trendStandardErrors*math.Sqrt(4*variance/float64(len(blocks))) + trendNoiseBytes,
	}
}

// Exceeds reports whether the change is larger than its noise plus a share of the garbage.
func (t Trend) Exceeds(share float64) bool {
	return math.Abs(t.To-t.From) > t.noise+share*max(t.From, t.To)
}
