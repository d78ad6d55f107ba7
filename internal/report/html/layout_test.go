package html_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"gcprof/internal/model"
)

// visibleTexts evaluates to each visible text node's element and rectangles.
const visibleTexts = `[...document.querySelectorAll("body *")].filter((e) => e.checkVisibility()).flatMap((element) =>
	[...element.childNodes].filter((node) => node instanceof Text && node.data.trim()).map((node) => {
		const range = new Range();
		range.selectNode(node);
		return { element, text: node.data, rects: [...range.getClientRects()] };
	}))`

// cutNumbers evaluates to the texts with a digit that cross the right edge of the window, their section or their flame box.
const cutNumbers = visibleTexts + `.filter(({ element, text, rects }) => {
	const bounds = (element.closest("#boxes button, section, .figure") ?? document.body).getBoundingClientRect();
	return /\d/.test(text) && !element.matches("#boxes span") && rects.some((rect) => rect.top < bounds.bottom - 2 && rect.right > Math.min(bounds.right, innerWidth));
}).map(({ text }) => text)`

// lowContrastTexts evaluates to the texts whose WCAG contrast with their composited background is below 4.5:1.
const lowContrastTexts = `(() => {
	const ctx = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
	const paint = (colour) => {
		ctx.fillStyle = colour;
		ctx.fillRect(0, 0, 1, 1);
		const [r, g, b] = [...ctx.getImageData(0, 0, 1, 1).data].map((c) => (c / 255 <= 0.04045 ? c / 255 / 12.92 : ((c / 255 + 0.055) / 1.055) ** 2.4));
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const paintBackground = (element) => (element.parentElement && paintBackground(element.parentElement), paint(getComputedStyle(element).backgroundColor));
	const isOpaque = (element) => !element || (getComputedStyle(element).opacity === "1" && isOpaque(element.parentElement));
	return ` + visibleTexts + `.flatMap(({ element, text }) => {
		const ratio = paintBackground(element) / paint(getComputedStyle(element).color);
		return Math.max(ratio, 1 / ratio) < 4.5 || !isOpaque(element) ? text + " " + Math.max(ratio, 1 / ratio).toFixed(2) : [];
	});
})()`

func testLayout(t *testing.T, browser context.Context) {
	for name, address := range map[string]string{
		"findings":   saveRecordingPage(t, newExplainedRecording(t)) + "#",
		"slow turn":  saveRecordingPage(t, newStutterRecording(t)) + "#turns=133&search=autosave",
		"comparison": saveComparisonPage(t, compareRecordings(t, newPhasedRecording(t, 3000), newPhasedRecording(t, 0))) + "#",
	} {
		t.Run(name+" in both themes and at 390 px", func(t *testing.T) {
			page := openTab(t, browser, address)
			backgrounds := map[string]bool{}
			for range 2 {
				page.press("#theme", kb.Enter)
				backgrounds[page.evaluate("getComputedStyle(document.body).backgroundColor")] = true
				page.expectValue(lowContrastTexts, "")
			}
			if len(backgrounds) != 2 {
				t.Errorf("the backgrounds are %v, expected one for each theme", backgrounds)
			}
			page.setViewport(390, 800)
			page.expectValue(cutNumbers, "")
			page.expectValue("document.documentElement.scrollWidth <= innerWidth", "true")
		})
	}
	t.Run("choosing a box brings its source into view", func(t *testing.T) {
		r := newStutterRecording(t)
		for i := range 40 { // a deep stack makes the flame graph taller than the window
			r.Samples[1].Stack = append([]*model.Frame{{Function: fmt.Sprint("callee", i)}}, r.Samples[1].Stack...)
		}
		page := openTab(t, browser, saveRecordingPage(t, r))
		for _, width := range []int64{390, 1280} {
			page.setViewport(width, 600)
			page.setFragment(fmt.Sprint("#rows=", width))
			page.evaluate("scrollTo(0, 0)")
			page.click("#boxes button:nth-child(2)")
			page.expect("#excerpts .marked", "move();")
			page.expectValue("(({top, bottom}) => top >= 0 && bottom <= innerHeight)(document.querySelector('#excerpts .marked').getBoundingClientRect())", "true")
		}
	})
}
