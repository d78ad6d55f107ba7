package html_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"gcprof/grouping"
	"gcprof/internal/model"
	"gcprof/internal/report"
	"gcprof/internal/slowturns"
)

const (
	plotArea     = "#charts .u-over"
	siteNames    = "[...document.querySelectorAll('#sites tbody b')].map(e => e.textContent)"
	urlParameter = "new URLSearchParams(location.hash.slice(1)).get"
)

func testSelection(t *testing.T, browser context.Context) {
	address := saveRecordingPage(t, newStutterRecording(t))

	t.Run("a click beside a spike selects it and filters the flame graph, the sites and the source", func(t *testing.T) {
		page := openTab(t, browser, address)
		page.expectValue(siteNames, "move,autosave")
		page.do(chromedp.MouseClickXY(page.getPoint(plotArea, 135.0/400)))
		page.expect("#selection", "turn 133: 910 kB, 31 ms")
		page.expect("#boxes", "all910 kBturn910 kBautosave900 kB")
		page.expectValue(siteNames, "autosave,move")
		page.expect("#excerpts .marked", "900 kB8  return JSON.stringify")

		page.do(chromedp.KeyEvent(kb.ArrowRight))
		page.expect("#selection", "turn 134: 10 kB")
		page.expectValue(siteNames, "move")
		page.click("#clear")
		page.expect("#boxes", "all12.2 kB")
	})
	t.Run("a drag selects a range", func(t *testing.T) {
		page := openTab(t, browser, address)
		fromX, y := page.getPoint(plotArea, 200.5/400)
		toX, _ := page.getPoint(plotArea, 250.5/400)
		page.do(chromedp.MouseEvent(chromedp.MousePressed, fromX, y, chromedp.ButtonLeft), chromedp.MouseEvent(chromedp.MouseMoved, toX, y, chromedp.ButtonLeft),
			chromedp.MouseEvent(chromedp.MouseReleased, toX, y, chromedp.ButtonLeft))
		page.expectValue("location.hash", "#turns=200..250")
		page.expectValue(siteNames, "move")
	})
	t.Run("the worst turns jump to their turn, and to the turns that filled the generation", func(t *testing.T) {
		page := openTab(t, browser, address+"#zoom=0..20")
		page.click("#worst li")
		page.expectValue("location.hash", "#turns=133..133&zoom=123..143")
		page.expect("#excerpts summary", "autosave")
		page.click("#worst li > button")
		page.expect("#selection", "turns 101 to 300")
		page.expect("#selection", "0 minor and 1 major collections in 20 ms")
	})
	t.Run("a worst turn of the warm-up has its own sites", func(t *testing.T) {
		r := newStutterRecording(t)
		r.Warmup, r.WarmupSeries, r.Collections = 20, model.Series{{Turns: 20, Bytes: 5_190_000, Ms: 119}}, nil
		r.LateWarmup = &model.Recording{Warmup: 15, Turns: 5, Exact: true, Series: slices.Repeat(model.Series{{Turns: 1, Bytes: 10_000, Ms: 1}}, 5), Samples: []model.Sample{
			{Stack: []*model.Frame{{Function: "loadLevel"}}, Count: 1, Bytes: 5_000_000, Turns: []model.TurnShare{{First: 17, Count: 1, Bytes: 1}}},
		}}
		for _, sample := range r.Samples {
			for i := range sample.Turns {
				sample.Turns[i].First += r.Warmup
			}
		}
		r.LateWarmup.Series[2] = model.Step{Turns: 1, Bytes: 5_000_000, Ms: 100}
		page := openTab(t, browser, saveRecordingPage(t, r))
		page.expectValue(siteNames, "move,autosave")
		page.click("#worst li")
		page.expect("#selection", "turn 17 (warm-up): 5 MB, 100 ms")
		page.expect("#boxes", "all5 MBloadLevel5 MB")
	})
	t.Run("a forced collection is marked", func(t *testing.T) {
		page := openTab(t, browser, address+"#turns=50")
		page.expect("#timeline .legend", "forced by gcprof")
		page.expect("#selection", "1 forced by gcprof")
	})
	t.Run("samples without turns are left out, and the page says so", func(t *testing.T) {
		page := openTab(t, browser, saveRecordingPage(t, newPhasedRecording(t, 3000))+"#turns=20..30")
		page.expect("#caveat", "turns are unknown")
		page.expect("#boxes", "No sample belongs")
	})
	t.Run("the sites are those of --turn-range", func(t *testing.T) {
		r := newStutterRecording(t)
		r.Samples[1].Turns = []model.TurnShare{{First: 120, Count: 30, Bytes: 1}} // a share that a selection must divide
		page := openTab(t, browser, saveRecordingPage(t, r))
		for _, turns := range []slowturns.Range{{First: 133, Last: 133}, {First: 100, Last: 125}, {First: 130, Last: 1000}} {
			part, err := slowturns.Restrict(r, turns)
			if err != nil {
				t.Fatal(err)
			}
			var expected []string
			for _, site := range grouping.Sites(part, 3) {
				expected = append(expected, report.Bytes(float64(site.Bytes)/float64(part.Turns)))
			}
			page.setFragment("#turns=" + turns.String())
			page.expectValue("[...document.querySelectorAll('#sites td:nth-child(3)')].map(e => e.textContent)", strings.Join(expected, ","))
		}
	})
	t.Run("equal spikes have equal heights in steps of any width", func(t *testing.T) {
		r := &model.Recording{Turns: 1000}
		for _, width := range []int{1, 199, 100, 100, 50, 550} {
			r.Series = append(r.Series, model.Step{Turns: width, Bytes: 1000, Ms: 1, MaxGarbage: 1000, MaxMs: 1})
		}
		page := openTab(t, browser, saveRecordingPage(t, r))
		page.do(nextFrame)
		const findTopRow = `(() => {
			const canvas = document.querySelector("#charts canvas"), area = document.querySelector("#charts .u-over");
			const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d", { willReadFrequently: true });
			copy.drawImage(canvas, 0, 0);
			const { data } = copy.getImageData(area.offsetLeft + %g * area.offsetWidth, 0, 1, canvas.height);
			return Array.from({ length: canvas.height }, (_, y) => data[4 * y] - data[4 * y + 2] > 60).indexOf(true);
		})()`
		narrowTop := page.evaluate(fmt.Sprintf(findTopRow, 0.42))
		if narrowTop == "-1" {
			t.Fatal("the chart has no line of garbage")
		}
		page.expectValue(fmt.Sprintf(findTopRow, 0.8), narrowTop)
	})
	t.Run("touch selects and zooms", func(t *testing.T) {
		page := openTab(t, browser, address)
		page.setViewport(390, 800, chromedp.EmulateTouch)
		x, y := page.getPoint(plotArea, 138.0/400)
		page.do(dispatchTouch(input.DispatchTouchEventTypeTouchStart, y, x), dispatchTouch(input.DispatchTouchEventTypeTouchEnd, y))
		page.waitUntil(urlParameter + "('turns') === '133..133'")
		x, y = page.getPoint(plotArea, 0.5)
		page.do(dispatchTouch(input.DispatchTouchEventTypeTouchStart, y, x-20, x+20), dispatchTouch(input.DispatchTouchEventTypeTouchMove, y, x-50, x+50),
			dispatchTouch(input.DispatchTouchEventTypeTouchMove, y, x-80, x+80), dispatchTouch(input.DispatchTouchEventTypeTouchEnd, y))
		page.waitUntil(urlParameter + "('zoom')?.split('..').reduce((first, last) => last - first + 1) === 100")
	})
}
