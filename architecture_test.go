package gcprof

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// mayImport lists, for each part of the project, the other parts that it may import.
// A part includes the folders under it. docs/architecture.md says why.
var mayImport = map[string]string{
	"inspector":           "",
	"engine":              "",
	"sim":                 "",
	"internal/model":      "",
	"internal/process":    "",
	"internal/recorder":   "inspector internal/model",
	"sampling":            "inspector internal/model internal/recorder",
	"grouping":            "internal/model",
	"internal/slowturns":  "internal/model grouping",
	"internal/testenv":    "",
	"internal/store":      "",
	"internal/jsparse":    "",
	"internal/sourcemaps": "internal/model",
	"internal/rewrite":    "internal/model internal/jsparse internal/sourcemaps",
	"internal/launch":     "inspector internal/model internal/recorder internal/process sim internal/jsparse internal/sourcemaps internal/rewrite",
	"internal/saved":      "internal/recorder internal/model internal/sourcemaps internal/traceevent",
	"internal/revision":   "internal/model internal/recorder internal/process internal/launch",
	"internal/differ":     "internal/model sim internal/recorder internal/process internal/launch",
	"internal/explain":    "internal/model grouping internal/slowturns internal/jsparse internal/sourcemaps internal/rewrite internal/recorder internal/process internal/launch",
	"internal/compare":    "internal/model grouping internal/slowturns internal/saved internal/recorder internal/process internal/launch",
	"internal/budget":     "internal/model grouping internal/rewrite internal/recorder internal/process internal/launch",
	"internal/tune":       "internal/model internal/compare internal/recorder internal/launch",
	"internal/traceevent": "internal/model internal/recorder",
	"internal/demo":       "sim internal/compare internal/recorder internal/process internal/launch",
	"internal/report":     "internal/recorder internal/model grouping internal/slowturns sim internal/explain internal/compare internal/budget internal/demo internal/tune",
}

func partOf(path string) string {
	for part := range mayImport {
		if path == "gcprof/"+part || strings.HasPrefix(path, "gcprof/"+part+"/") {
			return part
		}
	}
	return ""
}

func TestImportsFlowOneWay(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		from := partOf(paths[0])
		if from == "" {
			if paths[0] != "gcprof" && paths[0] != "gcprof/cmd/gcprof" {
				t.Errorf("%s is not in the table", paths[0])
			}
			continue
		}
		for _, path := range paths[1:] {
			if to := partOf(path); to != "" && to != from && !slices.Contains(strings.Fields(mayImport[from]), to) {
				t.Errorf("%s imports %s", paths[0], path)
			}
		}
	}
}
