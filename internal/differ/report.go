package differ

import (
	"fmt"
	"strings"
)

// A Report holds the results of one run of the differ.
type Report struct {
	Schema   int       `json:"schema"`
	Runtimes [2]string `json:"runtimes"`
	// Same, Differs and Known count the cases; a known difference counts only as Known.
	Same    int `json:"same"`
	Differs int `json:"differs"`
	Known   int `json:"known"`
	// Failed counts the differences that are not known and the known ones that have gone.
	Failed int      `json:"failed"`
	Cases  []Result `json:"cases"`
}

func newReport(runtimes [2]Runtime, results []Result) *Report {
	report := &Report{Schema: 1, Runtimes: [2]string{runtimes[0].Name, runtimes[1].Name}, Cases: results}
	for _, result := range results {
		switch {
		case result.Verdict == Same:
			report.Same++
		case result.Known != "":
			report.Known++
		default:
			report.Differs++
		}
		if result.Failed {
			report.Failed++
		}
	}
	return report
}

// Text returns the result's line and, if it failed, its differences side by side under the runtimes' names.
// width is the number of columns available, or 0 if that is not known.
func (result Result) Text(names [2]string, width int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%-8s %s%s%s\n", result.Verdict, visible(result.Name), digestNote(result), knownNote(result))
	if result.Failed {
		for _, difference := range result.Differences {
			writeDifference(&text, names, result.Outcomes, difference, width)
		}
	}
	return text.String()
}

// digestNote says what a workload's SAME rests on.
func digestNote(result Result) string {
	if digest := result.Outcomes[0].text(Digest); result.Verdict == Same && digest != "" {
		return "  (digest " + visible(digest) + ")"
	}
	return ""
}

func knownNote(result Result) string {
	switch {
	case result.Known == "":
		return ""
	case result.Failed:
		return fmt.Sprintf("  (FAILED: no longer differs; remove its mark %q)", "known difference: "+result.Known)
	default:
		return "  (known: " + visible(result.Known) + ")"
	}
}

// Summary returns the line that counts the verdicts.
func (r *Report) Summary() string {
	summary := fmt.Sprintf("%s against %s: %d same, %d different", visible(r.Runtimes[0]), visible(r.Runtimes[1]), r.Same, r.Differs)
	if r.Known > 0 {
		summary += fmt.Sprintf(", %d known to differ", r.Known)
	}
	if stale := r.Failed - r.Differs; stale > 0 {
		summary += fmt.Sprintf(", %d wrongly marked as known to differ", stale)
	}
	return summary
}
