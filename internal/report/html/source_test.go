package html

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gcprof/internal/model"
)

func TestQuotesOnlyTheFunction(t *testing.T) {
	lines := splitLines("\ufefffunction turn() {\r\n  soak();\r\n}\r\nfunction soak() {\r\n  return [];\r\n}\r\nconst elsewhere = 1;\r\n")
	got := quote(lines, model.Frame{Line: 5, Start: 4})
	if got.First != 4 || len(got.Lines) != 3 || got.Lines[2] != "}" {
		t.Errorf("quoted %+v", got)
	}
}

func TestQuotesOnlySourceFiles(t *testing.T) {
	name := filepath.Join(t.TempDir(), "notes.txt")
	if err := os.WriteFile(name, []byte("private"), 0o644); err != nil {
		t.Fatal(err)
	}
	if lines := readSource(name).lines; lines != nil {
		t.Errorf("read %q", lines)
	}
}

func TestClipsMinifiedLinesAroundTheColumn(t *testing.T) {
	got := clip(strings.Repeat("é", 5000)+"new Vec()"+strings.Repeat("x", 5000), 10_000)
	if !strings.Contains(got, "new Vec()") || len(got) > maxLineLength+10 {
		t.Errorf("clipped to %q", got)
	}
}
