package html_test

import (
	"context"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func testURLState(t *testing.T, browser context.Context) {
	address := saveRecordingPage(t, newStutterRecording(t))
	const snapshot = `JSON.stringify([
		document.querySelector("#search").value, document.querySelector("#depth").value, document.documentElement.style.colorScheme,
		document.querySelector("[aria-sort]").outerHTML, document.querySelector(".highlight").hidden || document.querySelector(".highlight").style.cssText,
		...["#boxes", "#sites tbody", "#excerpts", "#selection"].map((selector) => document.querySelector(selector).innerHTML)])`

	t.Run("a reload and Back restore each state", func(t *testing.T) {
		page := openTab(t, browser, address)
		var snapshots []string
		for i, change := range []func(){
			func() { page.click("#worst li") },
			func() { page.click("#zoom-in") },
			func() { page.press("#search", "game") },
			func() { page.press("#depth", "1") },
			func() { page.press("#sites th:last-child button", kb.Enter) },
			func() { page.click("#boxes button:nth-child(2)") },
			func() { page.click("#sites tbody tr:last-child") },
		} {
			snapshots = append(snapshots, page.evaluate(snapshot))
			if change(); page.evaluate(snapshot) == snapshots[i] {
				t.Fatalf("change %d had no effect", i)
			}
		}
		page.press("#theme", kb.Enter)
		last := page.evaluate(snapshot)
		page.reload()
		page.expectValue(snapshot, last)
		for i := len(snapshots) - 1; i >= 0; i-- {
			page.goBack()
			page.expectValue(snapshot, snapshots[i])
		}
	})
	t.Run("a query stays text, and invalid parameters take their defaults", func(t *testing.T) {
		page := openTab(t, browser, address+"#turns=9..3&zoom=x&depth=77&sort=none&box=99&site=99&rows=-1&outside=true&theme=%")
		page.expectValue(siteNames, "move,autosave")
		page.expect("#excerpts summary", "move")
		const query = "<b>&depth=1#%"
		page.press("#search", query)
		page.reload()
		page.expectValue("[document.querySelector('#search').value, document.querySelector('#depth').value]", query+",3")
	})
}

func testKeyboard(t *testing.T, browser context.Context) {
	address := saveRecordingPage(t, newPhasedRecording(t, 3000))

	t.Run("the timeline", func(t *testing.T) {
		page := openTab(t, browser, address)
		page.press("#charts", kb.Home)
		page.expect("#selection", "turns 0 to 9 (warm-up): 9 kB a turn, 5 ms a turn")
		page.press("#charts", kb.ArrowRight)
		page.expect("#selection", "turn 10: 6 kB, 1 ms, 1 minor and 0 major collections in 500 µs")
		page.do(chromedp.KeyEvent(kb.ArrowRight+kb.ArrowRight, chromedp.KeyModifiers(chromedp.ModifierShift)), chromedp.KeyEvent("+"))
		page.expectValue("location.hash", "#turns=10..12&zoom=0..54")
		page.press("#charts", kb.End)
		page.expectValue("location.hash", "#turns=109..109&zoom=55..109")
		page.press("#charts", kb.Escape)
		page.expectValue("location.hash", "")
	})
	t.Run("the flame graph", func(t *testing.T) {
		page := openTab(t, browser, address)
		page.press("#boxes button", kb.ArrowDown+kb.ArrowDown)
		page.expect("#box", "soak wét world.js:5: 3 kB a turn, 75% of all")
		page.press(":focus", kb.Enter)
		page.expectValue("[document.activeElement.textContent, document.activeElement.style.width]", "soak3 kB,100%")
		page.press(":focus", kb.Escape+"/")
		page.expectValue("document.activeElement.id", "search")
		page.press(":focus", kb.Backspace+"paint") // chromedp types the slash even though its keydown is cancelled
		page.expect("#boxes .match", "paint")
		page.expect("#site-count", "1 of 1")
	})
	t.Run("the sites sort, regroup and show their source", func(t *testing.T) {
		page := openTab(t, browser, address)
		page.expect("#excerpts .marked", "3 kB5  return")
		page.press("#sites th:last-child button", kb.Enter)
		page.expect("#sites tbody tr", "600 B")
		page.press("#depth", "1")
		page.expect("#sites tbody tr", "1 kB")
		page.press("#sites tbody tr", kb.ArrowDown)
		page.expect("#excerpts summary", "soak")
	})
	t.Run("tabbing through the sites keeps the chosen source", func(t *testing.T) {
		page := openTab(t, browser, address)
		page.press("#boxes button", kb.ArrowDown+kb.Enter)
		page.press("#sites th:last-child button", kb.Tab)
		page.expectValue("document.activeElement.matches('#sites tbody tr')", "true")
		page.expect("#excerpts summary", "turn")
		page.press(":focus", kb.Enter)
		page.expect("#excerpts summary", "soak")
	})
}
