package report_test

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"gcprof/grouping"
	"gcprof/internal/model"
	"gcprof/internal/recorder/sampler"
	"gcprof/internal/report"
)

// showEveryWay checks that whatever a reader accepts can be shown, merged and saved again.
func showEveryWay(t *testing.T, r *model.Recording) {
	for _, sample := range r.Samples {
		for _, frame := range sample.Stack {
			frame.File = strings.TrimLeft(frame.File, `/\`) // so that no source is read from this disk
		}
	}
	twice, err := model.Merge([]model.Labelled{{Label: "a", Recording: r}, {Label: "b", Recording: r}})
	if err != nil {
		t.Fatalf("it does not merge with itself: %v", err)
	}
	filter := grouping.Filter{Ignore: regexp.MustCompile("^turn$"), Fold: true}
	for _, shown := range []*model.Recording{r, twice, filter.Apply(r)} {
		for _, format := range []string{report.Table, report.JSON, report.Markdown, report.Folded} {
			var out bytes.Buffer
			err := report.Write(&out, shown, report.Options{Format: format, Depth: 2, Top: 3, Style: report.Style{Width: 60}})
			if err == nil && format == report.JSON && !json.Valid(out.Bytes()) {
				t.Errorf("this is not JSON: %s", &out)
			}
			if format == report.Table && bytes.ContainsRune(out.Bytes(), '\x1b') {
				t.Errorf("the file's text can control the terminal: %q", &out)
			}
		}
	}
	_ = report.Write(io.Discard, r, report.Options{Format: report.HTML, Depth: 2}) // it may refuse, but not panic
	if _, err := r.Profile(); err != nil {
		t.Errorf("it cannot be saved: %v", err)
	}
}

func FuzzHeapProfile(f *testing.F) {
	const tree = `{"head":{"callFrame":{"functionName":"(root)"},"id":1,"children":[
		{"callFrame":{"functionName":"turn","url":"node:a","lineNumber":3,"columnNumber":1},"selfSize":98368,"id":2,"children":[
		{"callFrame":{"url":"file:///node_modules/b/c.js","lineNumber":0},"selfSize":32,"id":3,"children":[]}]}]},`
	f.Add([]byte(tree + `"samples":[{"size":32784,"nodeId":2},{"size":32784,"nodeId":2},{"size":32800,"nodeId":2},{"size":900000,"nodeId":3}]}`))
	f.Add([]byte(`{"profile":` + tree + `"samples":[{"size":98368,"nodeId":2},{"size":12,"nodeId":3},{"size":20,"nodeId":3}]}}`))
	f.Fuzz(func(t *testing.T, file []byte) {
		if r, err := sampler.ReadHeapProfile(file); err == nil {
			showEveryWay(t, r)
		}
	})
}

func released(f *testing.F) *profile.Profile {
	file, err := os.ReadFile("../model/testdata/format1.pb.gz")
	if err != nil {
		f.Fatal(err)
	}
	p, err := profile.ParseData(file)
	if err != nil {
		f.Fatal(err)
	}
	return p
}

// unzipped is the form of a profile in which a changed byte is not caught by a checksum.
func unzipped(p *profile.Profile) *bytes.Buffer {
	var file bytes.Buffer
	_ = p.WriteUncompressed(&file) // a buffer takes all
	return &file
}

func FuzzRecording(f *testing.F) {
	p := released(f)
	p.Comments = []string{`#gcprof {"format":1,"turns":4,"interval":64}`}
	f.Add(unzipped(p).Bytes())
	f.Fuzz(func(t *testing.T, file []byte) {
		if r, err := model.Read(bytes.NewReader(file)); err == nil {
			showEveryWay(t, r)
		}
	})
}

// The description of the run is fuzzed apart, since pprof's encoding does not survive a change of its length.
func FuzzRecordingDescription(f *testing.F) {
	p := released(f)
	f.Add(strings.TrimPrefix(p.Comments[0], "#gcprof "))
	f.Add(`{"ms":9,"series":[{"b":50,"ms":3,"minor":1,"pause":1},{"b":-70,"o":9,"ms":-6},{"b":5,"ms":6}],"partial":"killed","warnings":["w"]}`)
	f.Add(`{"turns":8,"series":[{"n":4,"b":90},{"n":4,"b":90000}],"turn_bytes":[{"max":5,"n":2}],"gc":{"minor":1}}`)
	f.Add(`{"extras":{"explain":{"latent":[{"places":[]}]}}}`)
	f.Add(`{"turns":2,"extras":{"explain":{"findings":[{"title":"t","bytes":9,"fate":"retained","before":"a","places":[
		{"file":"a","line":2,"column":3,"end_column":5,"source":"  x = {}","source_column":1,"label":"l"}],"callers":[{"line":1}]}],"latent":[{"places":[{}]}]}}}`)
	f.Fuzz(func(t *testing.T, description string) {
		p.Comments = []string{"#gcprof " + description}
		if r, err := model.Read(unzipped(p)); err == nil {
			showEveryWay(t, r)
		}
	})
}
