package html_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/systeminfo"
	"github.com/chromedp/chromedp"

	"gcprof/internal/model"
	"gcprof/internal/report"
)

// BenchmarkOpen times Chromium from navigation to the first painted frame, for a million turns.
func BenchmarkOpen(b *testing.B) {
	browser := startBrowser(b)
	for _, siteCount := range []int{500, 10_000} {
		address := saveRecordingPage(b, newLongRecording(siteCount))
		b.Run(fmt.Sprint("sites=", siteCount), func(b *testing.B) {
			openTab(b, browser, address).do(nextFrame) // which also lets the browser finish starting
			startSeconds := getBrowserCPUSeconds(b, browser)
			for b.Loop() {
				page := openTab(b, browser, address)
				page.do(nextFrame, nextFrame)
				page.expect("#site-count", "of "+report.Count(float64(siteCount)))
			}
			b.ReportMetric((getBrowserCPUSeconds(b, browser)-startSeconds)/float64(b.N), "browser-cpu-s/op")
		})
	}
}

// newLongRecording has a million turns, with the most steps and about the most shares of turns that the recorder keeps.
func newLongRecording(siteCount int) *model.Recording {
	sharesPerSite := 150_000 / siteCount
	shareWidth := 1_000_000 / sharesPerSite
	random := rand.New(rand.NewPCG(1, 2))
	r := &model.Recording{Interval: 1024, GC: &model.GC{}}
	for r.Turns < 1_000_000 || len(r.Series) < model.MaxSteps {
		step := model.Step{Turns: 1, StartMs: r.Ms, Bytes: random.Int64N(1e6), Ms: random.ExpFloat64(), Minor: random.IntN(2)}
		r.Series, r.Turns, r.Ms = r.Series.Append(step), r.Turns+1, r.Ms+step.Ms
	}
	r.HeapBytes = new(r.Series.Sum().Bytes)
	frames := make([]*model.Frame, siteCount)
	for i := range frames {
		frames[i] = &model.Frame{Function: fmt.Sprint("function", i), File: fmt.Sprintf("/src/file%d.js", i/20), Line: i}
		sample := model.Sample{Count: 1000, Bytes: 1 + random.Int64N(1e8)}
		for index := i; index > 0; index /= 2 {
			sample.Stack = append(sample.Stack, frames[index])
		}
		for j := range sharesPerSite {
			sample.Turns = append(sample.Turns, model.TurnShare{First: j * shareWidth, Count: shareWidth, Bytes: 1})
		}
		r.Samples = append(r.Samples, sample)
	}
	return r
}

// getBrowserCPUSeconds sums the CPU time of the browser's processes, which depends less on the machine's load than elapsed time does.
func getBrowserCPUSeconds(b *testing.B, browser context.Context) (seconds float64) {
	result, err := chromedp.CallBrowser(browser, systeminfo.GetProcessInfo, cdp.Empty{})
	if err != nil {
		b.Fatal(err)
	}
	for _, process := range result.ProcessInfo {
		seconds += process.CPUTime
	}
	return seconds
}
