package report

import (
	"fmt"
	"slices"
	"strings"

	"gcprof/grouping"
	"gcprof/internal/model"
)

// This file words a recording's figures once, for the table and for Markdown.

const unknown = "unknown"

// A fact is one line of the summary.
type fact struct {
	name, value string
	details     []string
}

// Title says what ran, where and for how long.
func Title(r *model.Recording) []string {
	what := strings.TrimSpace(r.Runtime.Name + " " + r.Runtime.Version)
	if r.Target != "" {
		what = r.Target + " on " + what
	}
	parts := []string{what}
	switch {
	case r.Whole != nil && r.Turns == 1:
		parts = append(parts, fmt.Sprint("turn ", r.Warmup))
	case r.Whole != nil:
		parts = append(parts, fmt.Sprintf("turns %d to %d", r.Warmup, r.Warmup+r.Turns-1))
	case r.Turns > 0:
		parts = append(parts, fmt.Sprintf("%s after %s of warm-up", Plural(r.Turns, "turn"), Count(float64(r.Warmup))))
	case r.Ms > 0:
		parts = append(parts, Time(r.Ms))
	}
	switch {
	case r.Exact:
		parts = append(parts, "every allocation counted")
	case r.Interval > 0:
		parts = append(parts, "sampled every "+Bytes(float64(r.Interval)))
	}
	return parts
}

func facts(r *model.Recording) []fact {
	amount := func(name string, bytes int64) fact {
		switch {
		case r.Turns > 0:
			return fact{name: name, value: Bytes(float64(bytes)/float64(r.Turns)) + " a turn"}
		case r.Ms > 0:
			return fact{name, Bytes(float64(bytes)) + " in all", []string{Bytes(float64(bytes)/r.Ms*1000) + " a second"}}
		}
		return fact{name: name, value: Bytes(float64(bytes)) + " in all"}
	}
	garbage := amount("Garbage", r.Bytes())
	garbage.details = append(garbage.details, spread(r.TurnBytes, Bytes)...)
	if !r.HasBytes() {
		garbage = fact{name: "Garbage", value: unknown}
	}
	offHeap := fact{name: "Off-heap", value: unknown}
	if r.OffHeapBytes != nil {
		offHeap = amount("Off-heap", *r.OffHeapBytes)
		if *r.OffHeapBytes > 0 {
			offHeap.details = append(offHeap.details, model.KindOffHeap)
		}
	}
	list := []fact{garbage, offHeap}
	if r.Turns > 0 {
		nanos := func(ns float64) string { return Time(ns / 1e6) }
		list = append(list, fact{"Time", Time(r.Ms/float64(r.Turns)) + " a turn", spread(r.TurnNanos, nanos)})
	}
	list = append(list, gcFact(r))
	if slow, found := slowTurnsFact(r); found {
		list = append(list, slow)
	}
	if hasOutsideGarbage(r) {
		list = append(list, outsideFact(r.Outside))
	}
	if phases := r.Phases(); len(phases) > 1 {
		for i, phase := range phases {
			turns := fmt.Sprintf("turns %s to %s", Count(float64(phase.First)), Count(float64(phase.First+phase.Turns-1)))
			list = append(list, fact{fmt.Sprint("Phase ", i+1), Bytes(phase.Garbage()) + " a turn", []string{turns, Time(phase.Ms/float64(phase.Turns)) + " a turn"}})
		}
	}
	if r.Digest != "" {
		list = append(list, fact{name: "Output", details: []string{"digest " + r.Digest}})
	} else if r.DigestUnknown != "" {
		list = append(list, fact{"Output", unknown, []string{r.DigestUnknown}})
	}
	return list
}

func spread(h model.Histogram, write func(float64) string) []string {
	if len(h) == 0 {
		return nil
	}
	return []string{"median " + write(float64(h.Quantile(0.5))), "p99 " + write(float64(h.Quantile(0.99))), "largest " + write(float64(h.Quantile(1)))}
}

func gcFact(r *model.Recording) fact {
	gc := r.GC
	if gc == nil {
		return fact{name: "GC", value: unknown}
	}
	f := fact{name: "GC", value: describeCounts(gc)}
	if gc.Minor+gc.Major > 0 {
		paused := Time(gc.PauseMs) + " paused"
		if gc.TimeShare > 0 {
			paused += ", " + Percent(gc.TimeShare) + " of the time"
		}
		f.details = []string{paused, "longest " + Time(gc.LongestPauseMs)}
	}
	if gc.Forced > 0 {
		f.details = append(f.details, Count(float64(gc.Forced))+" more forced by gcprof")
	}
	return f
}

func describeCounts(gc *model.GC) string {
	if gc.Minor+gc.Major == 0 {
		return "no collections"
	}
	return fmt.Sprintf("%s minor, %s major", Count(float64(gc.Minor)), Count(float64(gc.Major)))
}

// hasOutsideGarbage reports whether a program allocates between its turns more than the optimiser does.
func hasOutsideGarbage(r *model.Recording) bool {
	const minBytesPerTurn, minShare = 16, 0.001
	return r.Outside != nil && r.Outside.Garbage() >= int64(minBytesPerTurn*r.Turns) && float64(r.Outside.Garbage()) > minShare*float64(r.Garbage())
}

func outsideFact(outside *model.Recording) fact {
	turns := float64(max(outside.Turns, 1))
	f := fact{"Outside", Bytes(float64(outside.Bytes())/turns) + " a turn", []string{"outside turns, between the calls"}}
	if offHeap := outside.Garbage() - outside.Bytes(); offHeap > 0 {
		f.details = append(f.details, Bytes(float64(offHeap)/turns)+" off-heap")
	}
	if outside.GC != nil && outside.GC.Minor+outside.GC.Major > 0 {
		f.details = append(f.details, describeCounts(outside.GC), Time(outside.GC.PauseMs)+" paused")
	}
	return f
}

// Warnings lists what could mislead a reader of the recording's figures.
func Warnings(r *model.Recording) []string {
	warnings := []string{}
	if r.Partial != "" {
		warnings = append(warnings, "partial recording: "+r.Partial)
	}
	if phases := r.Phases(); len(phases) > 1 {
		last := phases[len(phases)-1]
		warnings = append(warnings, fmt.Sprintf("garbage went from %s to %s a turn, so the means span %d phases; --warmup %d measures the last alone",
			Bytes(phases[0].Garbage()), Bytes(last.Garbage()), len(phases), last.First))
	}
	for _, gap := range r.Gaps {
		if gap.Detail != "" {
			warnings = append(warnings, gap.Detail)
		}
	}
	return append(warnings, r.Warnings...)
}

// notes lists what helps to read the figures.
func notes(r *model.Recording) (list []string) {
	if r.Runtime.Note != "" {
		list = append(list, r.Runtime.Note)
	}
	if r.HasGap(model.GapLargestTurn) && r.TurnBytes == nil {
		list = append(list, "garbage a turn includes other threads, whose share of each single turn is unknown")
	} else if !r.HasGap(model.GapLargestTurn) && r.IndividualTurnCount < r.Turns {
		list = append(list, "turns this quick are measured in batches, so p99 and largest are upper bounds; --every-turn measures each")
	}
	return list
}

// siteColumns are the headers of a table of sites, and siteCells a site's cells under all but the last.
func siteColumns(r *model.Recording) []string {
	if r.Turns > 0 {
		return []string{"Bytes/turn", "", "Share", "Allocs/turn", "Kind", "Site"}
	}
	return []string{"Bytes", "", "Share", "Allocs", "Kind", "Site"}
}

func siteCells(r *model.Recording, site grouping.Site, total int64) []string {
	turns := float64(max(r.Turns, 1))
	margin, count := "", "?"
	if site.Margin > 0 && site.Bytes > 0 {
		margin = fmt.Sprintf("±%.0f%%", max(1, 100*site.Margin/float64(site.Bytes)))
	}
	if site.Count > 0 {
		count = Count(float64(site.Count) / turns)
	}
	return []string{Bytes(float64(site.Bytes) / turns), margin, Percent(float64(site.Bytes) / float64(max(total, 1))), count, Kind(site)}
}

// Kind names what a site allocates, by its size if that is all that is known.
func Kind(site grouping.Site) string {
	switch {
	case site.Kind != "":
		return site.Kind
	case site.Size != 0:
		return Bytes(float64(site.Size)) + " each"
	case site.Count == 0:
		return "unknown"
	}
	return "mixed sizes"
}

// SiteParts writes a site's frames, innermost first, with a place after the first that has one.
func SiteParts(site grouping.Site) []string {
	var parts []string
	placed := false
	for _, frame := range site.Frames {
		part := frame.Function
		if place := Place(frame); place != "" && (!placed || frame.Function == "(anonymous)") {
			part, placed = part+" "+place, true
		}
		parts = append(parts, part)
	}
	if site.Thread != "" && len(parts) > 0 {
		parts[0] = "[" + site.Thread + "] " + parts[0]
	}
	return parts
}

// siteRows returns the cells of the largest sites, and the parts of each one's name.
func siteRows(r *model.Recording, o Options) (cells, names [][]string) {
	sites := grouping.Sites(foldModuleLoader(r), o.Depth)
	var total int64
	for _, site := range sites {
		total += site.Bytes
	}
	var signal, noise []grouping.Site
	for i, site := range sites {
		if i > 0 && isNoise(site, total) {
			noise = append(noise, site)
		} else {
			signal = append(signal, site)
		}
	}
	sites = slices.Concat(signal, noise)
	shown := len(signal)
	if o.Top > 0 && shown > o.Top && len(sites) > o.Top+1 {
		shown = o.Top
	}
	for _, site := range sites[:shown] {
		cells, names = append(cells, siteCells(r, site, total)), append(names, SiteParts(site))
	}
	if shown < len(sites) {
		var rest grouping.Site
		for _, site := range sites[shown:] {
			rest.Bytes, rest.Count = rest.Bytes+site.Bytes, rest.Count+site.Count
		}
		row := siteCells(r, rest, total)
		row[len(row)-1] = ""
		cells, names = append(cells, row), append(names, []string{Plural(len(sites)-shown, "more site")})
	}
	return cells, names
}
