package html_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"gcprof/internal/model"
)

func testComparison(t *testing.T, browser context.Context) {
	t.Run("a site that fell", func(t *testing.T) {
		before, after := newPhasedRecording(t, 3000), newPhasedRecording(t, 1000)
		before.Samples = append(before.Samples, model.Sample{Stack: []*model.Frame{{Function: "negligible"}}, Bytes: 1})
		before.OffHeapBytes, after.OffHeapBytes = new(int64), new(int64)
		page := openTab(t, browser, saveComparisonPage(t, compareRecordings(t, before, after)))
		page.expect("#figures .good", "better")
		page.expect("#changes .good", "-50.0%")
		page.expect("#boxes", "soak−2 kB")
		page.expect("#sites tbody tr", "−2 kB3 kB1 kB")
		page.expect("#site-count", "3 of 3")
	})
	t.Run("the flame graph and the table agree on a merged site", func(t *testing.T) {
		for afterBytes, change := range map[int64]string{3000: "~", 2000: "−1 kB"} {
			inlined := newPhasedRecording(t, 3000)
			inlined.Samples[0].Stack = inlined.Samples[0].Stack[1:]
			page := openTab(t, browser, saveComparisonPage(t, compareRecordings(t, inlined, newPhasedRecording(t, afterBytes))))
			page.expect("#sites tbody tr", "soak")
			page.expect("#sites tbody tr", change+"3 kB")
			page.expect("#boxes", "turn"+change+"soak"+change)
			page.press("#boxes button", kb.ArrowDown+kb.ArrowDown)
			page.expect("#box", "soak wét world.js:5: 3 kB → ")
		}
	})
	t.Run("an off-heap fix", func(t *testing.T) {
		before, after := newPhasedRecording(t, 3000), newPhasedRecording(t, 3000)
		before.OffHeapBytes, after.OffHeapBytes = new(int64(13_100_000)), new(int64(0))
		page := openTab(t, browser, saveComparisonPage(t, compareRecordings(t, before, after)))
		page.expect("#boxes", "all−131 kB(off-heap, site unknown)−131 kB")
		page.expect("#sites tbody tr", "−131 kB131 kB0 B")
	})
	t.Run("a removed site shows its old source or none", func(t *testing.T) {
		before, after := newStutterRecording(t), newStutterRecording(t)
		after.Samples, after.HeapBytes = after.Samples[:1], new(int64(4_000_000))
		removed := before.Samples[1].Stack[0]
		removed.File = writeSource(t, "game.js", strings.Repeat("unrelated();\n", 10))
		before.Started = time.Now().Add(-time.Hour)
		result := compareRecordings(t, before, after)
		page := openTab(t, browser, saveComparisonPage(t, result))
		page.expect("#excerpts [open]", "autosave game.js:8Only the side before has this code")

		removed.File = "main:./game.js"
		result.Before.Sources = map[string]string{removed.File: gameSource}
		page = openTab(t, browser, saveComparisonPage(t, result))
		page.expect("#excerpts [open] .marked", "return JSON.stringify(world)")
	})
}
