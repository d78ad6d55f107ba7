// Package slowturns finds the slowest and the largest turns of a recording, their causes and their sites,
// and restricts a recording to a range of turns. It does no I/O and does not modify its arguments.
package slowturns

import (
	"cmp"
	"slices"

	"gcprof/grouping"
	"gcprof/internal/model"
)

// Options limits an analysis. A zero field takes its default.
type Options struct {
	Depth     int // frames in a site; default grouping.DefaultDepth
	TurnCount int // rows in each list; default 10
	SiteCount int // sites in a row; default 5

	CountsOnly bool // leave the lists empty
}

// A Cause says where a turn's time above the median went.
type Cause string

// The causes.
const (
	CauseGC      Cause = "gc"      // pauses make up half or more of it
	CauseScript  Cause = "script"  // the turn's own code, or the operating system while that ran
	CauseOutside Cause = "outside" // the interval before the turn
	CauseUnknown Cause = ""        // the recording has no GC events
)

// An Analysis describes the turns that stand out in a recording.
type Analysis struct {
	ThresholdMs   float64 // a turn longer than this is slow
	MedianMs      float64
	MedianGarbage int64 // heap plus off-heap bytes

	TurnCount int // the measured turns, and those of Recording.LateWarmup
	SlowCount int
	GCCount   int // slow turns with CauseGC
	// MeasuredSlowCount is SlowCount without the turns of the warm-up.
	MeasuredSlowCount int
	// HasCauses is false if the recording has no GC events, which leaves GCCount unknown.
	HasCauses bool
	// HasGarbage is false if the recording does not tell how its garbage divides among turns.
	HasGarbage bool
	// IsApproximate says that some slow turns are stored only as ranges, so the counts are estimates.
	IsApproximate bool

	// Slowest and Largest are worst first, and include turns that are neither slow nor large.
	// Largest is empty unless HasGarbage is set.
	Slowest, Largest []Turn
}

// A Turn is one row of a list: a single turn, or the worst of some that recur.
type Turn struct {
	Index        int     // from 0, warm-up included
	Ms           float64 // its duration plus DelayMs
	DelayMs      float64 // how much longer than usual the interval before it was
	GCMs         float64 // the pauses within Ms
	Bytes        int64
	OffHeapBytes int64
	Cause        Cause

	IsSlow   bool // Ms exceeds the threshold
	IsLarge  bool // its garbage is a spike; see model.IsGarbageSpike
	IsWarmup bool

	Sites      []grouping.Site // its own, or the mean of those that recur; largest first, and empty if it has no samples
	Pause      *Pause          // its longest pause; nil if it has none
	Recurrence *Recurrence     // nil for a single turn

	hasMajor bool
}

// Garbage is the turn's heap plus off-heap bytes.
func (t Turn) Garbage() int64 { return t.Bytes + t.OffHeapBytes }

// A Pause is a collection, and what was allocated since the previous collection of its generation.
type Pause struct {
	Kind      model.CollectionKind
	Ms        float64
	SinceTurn int             // the turn of the previous collection, or the first one recorded
	Garbage   int64           // heap plus off-heap bytes from SinceTurn to the pause's turn, inclusive
	Sites     []grouping.Site // of those turns, largest first
	// IsEstimate says that the pause is in the warm-up, and Sites are those of as many measured turns.
	IsEstimate bool
}

// A Recurrence is a spike that repeats.
type Recurrence struct {
	Period      int  // in turns
	IsExact     bool // if false, Period is the median interval
	Count       int
	First, Last int // turn indexes
}

// Analyze returns nil if the recording has no series of turns. The threshold is r.SlowThresholdMs if that is set.
// For a result of Restrict, the lists and counts are of the range, and the threshold, medians and periods of the whole run.
func Analyze(r *model.Recording, o Options) *Analysis {
	if r.Turns == 0 || len(r.Series) == 0 {
		return nil
	}
	o.Depth, o.TurnCount, o.SiteCount = cmp.Or(o.Depth, grouping.DefaultDepth), cmp.Or(o.TurnCount, 10), cmp.Or(o.SiteCount, 5)
	t := newTimeline(cmp.Or(r.Whole, r))
	b := newBaseline(t, r.SlowThresholdMs)
	selected := t.getRange()
	if r.Whole != nil {
		selected = Range{r.Warmup, r.Warmup + r.Turns - 1}
	}
	a := &Analysis{ThresholdMs: b.thresholdMs, MedianMs: b.medianMs, MedianGarbage: b.medianGarbage, TurnCount: selected.Count(), HasCauses: b.hasCauses, HasGarbage: b.hasGarbage}
	all := b.classifyTurns(t)
	turns := slices.DeleteFunc(slices.Clone(all), func(turn Turn) bool { return !selected.Contains(turn.Index) })
	if a.countSlowTurns(t, b, turns, selected); o.CountsOnly {
		return a
	}
	groups := findRecurrences(t, b, all)
	a.Slowest = t.selectRows(turns, o, func(turn Turn) float64 { return turn.Ms }, groups.findByTime)
	if b.hasGarbage {
		a.Largest = t.selectRows(turns, o, func(turn Turn) float64 { return float64(turn.Garbage()) }, groups.findByGarbage)
	}
	return a
}

// selectRows returns the turns with the highest values, with one turn for each group.
func (t *timeline) selectRows(turns []Turn, o Options, getValue func(Turn) float64, findGroup func(Turn) *group) (rows []Turn) {
	measuredMembers := map[*group][]Turn{}
	for _, turn := range turns {
		if g := findGroup(turn); g != nil && !turn.IsWarmup {
			measuredMembers[g] = append(measuredMembers[g], turn)
		}
	}
	turns = slices.Clone(turns)
	slices.SortStableFunc(turns, func(a, b Turn) int { return cmp.Compare(getValue(b), getValue(a)) })
	isListed := map[*group]bool{}
	for _, turn := range turns {
		if len(rows) == o.TurnCount {
			break
		}
		members := []Turn{turn}
		if g := findGroup(turn); g != nil {
			// A measured turn represents its group, since it has samples.
			if isListed[g] || turn.IsWarmup && measuredMembers[g] != nil {
				continue
			}
			if isListed[g], turn.Recurrence = true, &g.Recurrence; !turn.IsWarmup {
				members = measuredMembers[g]
			}
		}
		turn.Sites, turn.Pause = t.findMeanSites(members, o), t.findPause(turn, o)
		rows = append(rows, turn)
	}
	return rows
}

// ListWorst returns the rows that deserve a reader's attention: up to rowCount slow ones, then the
// slowest recurring one if it is not among them, and then those of up to rowCount large ones that are not listed yet.
func (a *Analysis) ListWorst(rowCount int) (rows []Turn) {
	addRow := func(turn Turn) {
		if !slices.ContainsFunc(rows, func(row Turn) bool {
			return row.Index == turn.Index || row.Recurrence != nil && row.Recurrence == turn.Recurrence
		}) {
			rows = append(rows, turn)
		}
	}
	hasRecurring := false
	for i, turn := range a.Slowest {
		if turn.IsSlow && (i < rowCount || !hasRecurring && turn.Recurrence != nil) {
			addRow(turn)
			hasRecurring = hasRecurring || turn.Recurrence != nil
		}
	}
	for _, turn := range a.Largest[:min(len(a.Largest), rowCount)] {
		accountedBytes := turn.OffHeapBytes
		for _, site := range turn.Sites {
			accountedBytes += site.Bytes - int64(site.Margin)
		}
		// A small spike that no site accounts for is the compiler's.
		if turn.IsLarge && (turn.Garbage()-a.MedianGarbage > model.MaxCompilerBytes || turn.Recurrence != nil || 2*accountedBytes >= turn.Garbage()) {
			addRow(turn)
		}
	}
	return rows
}

// countSlowTurns counts the individual turns, and estimates the slow ones among those stored as ranges.
func (a *Analysis) countSlowTurns(t *timeline, b baseline, turns []Turn, selected Range) {
	addTurns := func(index, slowCount, gcCount int) {
		a.SlowCount, a.GCCount = a.SlowCount+slowCount, a.GCCount+gcCount
		if index >= t.recording.Warmup {
			a.MeasuredSlowCount += slowCount
		}
	}
	for _, turn := range turns {
		if turn.IsSlow && turn.Cause == CauseGC {
			addTurns(turn.Index, 1, 1)
		} else if turn.IsSlow {
			addTurns(turn.Index, 1, 0)
		}
	}
	for i, step := range t.steps {
		turnRange := t.getStepRange(i)
		// A batch of quick turns has its sum as the bound of its slowest turn.
		isBatch := step.MaxMs >= step.Ms
		if step.Turns < 2 || isBatch || step.LongestMs() <= b.thresholdMs || turnRange.intersect(selected).Count() == 0 {
			continue
		}
		a.IsApproximate = true
		gcCount := 0
		for index := turnRange.First; index <= turnRange.Last; index++ {
			if pause, found := t.pauses[index]; found && b.medianMs+pause.PauseMs > b.thresholdMs {
				gcCount++
			}
		}
		addTurns(turnRange.First, max(gcCount, 1), gcCount)
	}
	if a.IsApproximate && selected == t.getRange() {
		histogramCount := 0
		for _, bin := range t.recording.TurnNanos {
			if float64(bin.Max)/1e6 > b.thresholdMs {
				histogramCount += int(bin.Count)
			}
		}
		addTurns(t.recording.Warmup, max(0, histogramCount-a.MeasuredSlowCount), 0)
	}
}
