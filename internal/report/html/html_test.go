package html_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"gcprof/internal/explain"
	"gcprof/internal/model"
	"gcprof/internal/report"
)

// TestInChromium shares one browser among all browser tests, since starting it dominates their time.
func TestInChromium(t *testing.T) {
	browser := startBrowser(t)
	t.Run("content", func(t *testing.T) { testContent(t, browser) })
	t.Run("selection", func(t *testing.T) { testSelection(t, browser) })
	t.Run("URL state", func(t *testing.T) { testURLState(t, browser) })
	t.Run("keyboard", func(t *testing.T) { testKeyboard(t, browser) })
	t.Run("layout", func(t *testing.T) { testLayout(t, browser) })
	t.Run("comparison", func(t *testing.T) { testComparison(t, browser) })
}

// newExplainedRecording has one finding, whose largest expression is not its first in the file.
func newExplainedRecording(t *testing.T) *model.Recording {
	r := newPhasedRecording(t, 3000)
	file := r.Samples[0].Stack[0].File
	stored, err := json.Marshal(explain.Explanation{Notes: []string{"a note of explain"}, Findings: []explain.Finding{{
		Title: markup, Bytes: 300_000, Fix: "Pass `" + markup + "` itself.", Before: "a()", After: "b()",
		Places: []explain.Place{
			{Function: "soak", File: file, Line: 5, Column: 10, EndColumn: 17, Bytes: 200_000, Source: "  return rain[i] + 1;", SourceColumn: 1},
			{Function: "turn", File: file, Line: 2, Column: 3, EndColumn: 9, Bytes: 100_000, Source: "  soak();", SourceColumn: 1},
		},
	}}})
	if err != nil {
		t.Fatal(err)
	}
	r.Extras = map[string]json.RawMessage{"explain": stored}
	return r
}

func testContent(t *testing.T, browser context.Context) {
	t.Run("users' text stays text", func(t *testing.T) {
		page := openTab(t, browser, saveRecordingPage(t, newExplainedRecording(t)))
		for _, selector := range []string{"title", "h1", ".warning + .warning", "#boxes", "#sites tbody", "#excerpts .marked", "#excerpts .advice code", "#findings h3"} {
			page.expect(selector, markup)
		}
		page.expectValue("document.images.length", "0")
		page.expectValue("[...document.querySelectorAll('.expression')].map(e => e.textContent).join('')", "soak()rain[i]")
	})
	t.Run("the page has the terminal's facts, warnings and findings", func(t *testing.T) {
		r := newExplainedRecording(t)
		r.AddGap(model.GapThread, "worker 2 was not measured")
		r.GC = &model.GC{Minor: 50, PauseMs: 25, Forced: 3}
		var terminal strings.Builder
		if err := report.Write(&terminal, r, report.Options{Format: report.Table, Depth: 3, Top: 10}); err != nil {
			t.Fatal(err)
		}
		page := openTab(t, browser, saveRecordingPage(t, r))
		pageText := page.evaluate("document.querySelector('main').innerText")
		for _, expected := range append(report.Warnings(r),
			"4 kB a turn", "unknown", "Phase 2", "turns 60 to 109", "digest ab", "3 more forced by gcprof", "worker 2 was not measured",
			"wét world.js:5:10 in soak", "a note of explain") {
			if !strings.Contains(pageText, expected) || !strings.Contains(terminal.String(), expected) {
				t.Errorf("expected %q in both the page:\n%s\nand the terminal:\n%s", expected, pageText, &terminal)
			}
		}
	})
	t.Run("garbage outside turns has its own sites", func(t *testing.T) {
		r := newStutterRecording(t)
		decode := &model.Frame{Function: "decodeInput"}
		r.Outside = &model.Recording{Turns: r.Turns, Exact: true, Samples: []model.Sample{{Stack: []*model.Frame{decode}, Count: 400, Bytes: 32_000_000}}}
		page := openTab(t, browser, saveRecordingPage(t, r))
		page.expect("#figures", "Outside80 kB a turn")
		page.expect("#sites tbody tr", "move")
		page.click("#outside")
		page.expect("#boxes", "all80 kBdecodeInput80 kB")
		page.expect("#sites tbody tr", "decodeInput")
		page.expectValue("location.hash", "#outside=true")
	})
	t.Run("search matches directories and never the root", func(t *testing.T) {
		address := saveRecordingPage(t, newPhasedRecording(t, 3000))
		page := openTab(t, browser, address)
		for query, expected := range map[string]string{"all": "0%", "PAINT": "10%", "rendering": "10%", "game/render": "10%", "soak": "75%"} {
			page.evaluate("document.querySelector('#search').select()")
			page.press("#search", query)
			page.expectValue("document.querySelector('#matched').textContent", expected+" matches")
		}
	})
	t.Run("an empty recording", func(t *testing.T) {
		page := openTab(t, browser, saveRecordingPage(t, &model.Recording{})+"#turns=3&box=9&site=2")
		page.press("#search", "x")
		page.expect("#boxes", "No allocation")
	})
	t.Run("a program without turns", func(t *testing.T) {
		r := newPhasedRecording(t, 3000)
		r.Turns, r.Warmup, r.WarmupSeries, r.Series = 0, 0, nil, model.Series{{Bytes: 100_000, Ms: 50}, {StartMs: 50, Bytes: 300_000, Ms: 50}}
		page := openTab(t, browser, saveRecordingPage(t, r))
		page.press("#charts", kb.End)
		page.expect("#step", "50 ms to 100 ms: 6 MB a second")
		page.expect("#boxes", "all400 kB")
	})
}
