package sourcemaps_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/evanw/esbuild/pkg/api"
	"pgregory.net/rapid"

	"gcprof/internal/model"
	"gcprof/internal/sourcemaps"
)

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func loader(scripts map[string]string) sourcemaps.Loader {
	return func(location string) ([]byte, error) {
		if script, found := scripts[location]; found {
			return []byte(script), nil
		}
		return sourcemaps.ReadFile(location)
	}
}

func TestLookup(t *testing.T) {
	const index = "\uFEFF" + `{"version": 3, "sections": [
		{"offset": {"line": 0, "column": 0}, "map": {"version": 3, "sources": ["a.ts"], "names": ["first"], "mappings": "AAAAA,UACA,K"}},
		{"offset": {"line": 0, "column": 100}, "map": {"version": 3, "sourceRoot": "../lib", "sources": ["b.ts"], "names": ["second"], "mappings": "EAIAA;IACE;;"}}]}`
	m, err := sourcemaps.Parse([]byte(index), "http://host/dist/all.js.map")
	if err != nil {
		t.Fatal(err)
	}
	a, b := "http://host/dist/a.ts", "http://host/lib/b.ts"
	for _, c := range []struct {
		why          string
		line, column int
		want         sourcemaps.Position
	}{
		{"a named segment", 1, 1, sourcemaps.Position{File: a, Line: 1, Column: 1, Name: "first"}},
		{"a name holds only at its start", 1, 5, sourcemaps.Position{File: a, Line: 1, Column: 1}},
		{"the next segment", 1, 11, sourcemaps.Position{File: a, Line: 2, Column: 1}},
		{"a segment with no source", 1, 16, sourcemaps.Position{}},
		{"a section's column offset", 1, 103, sourcemaps.Position{File: b, Line: 5, Column: 1, Name: "second"}},
		{"the offset holds only on the first line", 2, 5, sourcemaps.Position{File: b, Line: 6, Column: 3}},
		{"no falling back to the line before", 2, 4, sourcemaps.Position{}},
		{"past the end", 9, 1, sourcemaps.Position{}},
	} {
		if got, found := m.Lookup(c.line, c.column); got != c.want || found != (c.want.File != "") {
			t.Errorf("%s: got %+v, %v; want %+v", c.why, got, found, c.want)
		}
	}
}

func TestBrokenMapsKeepGeneratedPositionsWithOneWarning(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "cut.map"), `{"version": 3, "sour`)
	writeFile(t, filepath.Join(dir, "range.map"), `{"version": 3, "sources": ["a.ts"], "mappings": "AEAA"}`)
	scripts := map[string]string{
		filepath.Join(dir, "plain.js"):                `const text = "//# sourceMappingURL=cut.map";`,
		filepath.Join(dir, "node_modules", "some.js"): "f()\n//# sourceMappingURL=unshipped.map",
	}
	for i, reference := range []string{"cut.map", "range.map", "missing.map", "data:application/json;base64,!!", "."} {
		scripts[filepath.Join(dir, fmt.Sprint(i, ".js"))] = "f()\r\n//# sourceMappingURL=" + reference + "\r\n"
	}
	recording := &model.Recording{}
	for file := range scripts {
		recording.Samples = append(recording.Samples, model.Sample{Stack: []*model.Frame{{Function: "f", File: file, Line: 1, Column: 2}}})
	}
	sourcemaps.New(loader(scripts)).Rewrite(recording)
	for _, sample := range recording.Samples {
		if frame := *sample.Stack[0]; scripts[frame.File] == "" || frame.Line != 1 || frame.Column != 2 {
			t.Errorf("frame changed to %+v", frame)
		}
	}
	if len(recording.Warnings) != 1 || !strings.Contains(recording.Warnings[0], "0.js") || !strings.Contains(recording.Warnings[0], "4 more") {
		t.Errorf("warnings: %q", recording.Warnings)
	}
}

// The engine's frames, and those of explain, are at an allocation and not at its function's start.
func TestAllocationsInAMinifiedScriptFindTheirFunctionAndLine(t *testing.T) {
	file := filepath.Join(t.TempDir(), "game.ts")
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(1, 30).Draw(t, "functions")
		padding := rapid.StringOfN(rapid.SampledFrom([]rune("xé🌍")), 0, 300, -1).Draw(t, "padding")
		var source strings.Builder
		for i := range count {
			fmt.Fprintf(&source, "function make%d(size: number) {\n  log(%q, size);\n  return new Thing%[1]d;\n}\nkeep(make%[1]d);\n", i, padding)
		}
		code := string(api.Transform(source.String(), api.TransformOptions{
			Loader: api.LoaderTS, Sourcefile: "game.ts", Sourcemap: api.SourceMapInline, Format: api.FormatIIFE,
			MinifyWhitespace: true, MinifyIdentifiers: true, Charset: api.CharsetUTF8,
		}).Code)
		i := rapid.IntRange(0, count-1).Draw(t, "function")
		before, _, _ := strings.Cut(code, fmt.Sprintf("new Thing%d}", i))
		name, _, _ := strings.Cut(before[strings.LastIndex(before, "function ")+len("function "):], "(")
		frame := model.Frame{Function: name, File: file, Line: 1, Column: len(utf16.Encode([]rune(before))) + 1, Start: 1}

		got := sourcemaps.New(loader(map[string]string{file: code})).Frame(frame)
		if want := (model.Frame{Function: fmt.Sprint("make", i), File: file, Line: 5*i + 3, Column: 10, Start: 5*i + 1}); got != want {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}

func FuzzRewrite(f *testing.F) {
	f.Add("function a(){}", `{"version":3,"sources":["a.ts"],"sourcesContent":["function go() {}"],"names":["go"],"mappings":"AAAA,SAASA"}`, "a", 1, 11)
	f.Add("x.y=()=>1", `{"version":3,"sections":[{"offset":{"line":0,"column":2},"map":{"sources":["a"],"mappings":"AAAA"}}]}`, "x.y", 1, 5)
	f.Fuzz(func(t *testing.T, code, sourceMap, name string, line, column int) {
		scripts := map[string]string{"http://host/a.js": code + "\n//# sourceMappingURL=a.map", "http://host/a.map": sourceMap}
		frame := model.Frame{Function: name, File: "http://host/a.js", Line: line, Column: column, Start: line}
		got := sourcemaps.New(func(location string) ([]byte, error) { return []byte(scripts[location]), nil }).Frame(frame)
		if got != frame && (got.Line < 0 && line >= 0 || got.Column < 0 && column >= 0) {
			t.Errorf("%+v became %+v", frame, got)
		}
	})
}
