package resolve

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"pgregory.net/rapid"
)

// The differ's corpus holds resolution to Node. These tests hold what it cannot set up or does not reach.

func TestAPathSurvivesItsURL(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		path := filepath.FromSlash("/a/" + rapid.StringMatching(`[a-z0-9 %#?é漢\[~+.]+`).Draw(t, "name"))
		if got, suffix := SplitURL(FileURL(path) + "?q#h"); got != path || suffix != "?q#h" {
			t.Fatalf("%s gives %q and %q", FileURL(path), got, suffix)
		}
	})
}

func TestPackages(t *testing.T) {
	root := RealPath(t.TempDir())
	for name, text := range map[string]string{
		"store/linked/index.js":             "",
		"node_modules/marked/package.json":  "\ufeff" + `{"main": "m.js"}`,
		"node_modules/marked/m.js":          "",
		"node_modules/broken/package.json":  `{"main": `,
		"node_modules/escapes/package.json": `{"exports": "./../marked/m.js"}`,
	} {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(filepath.Join(root, "store/linked"), filepath.Join(root, "node_modules/linked")); err != nil {
		t.Skip("needs symbolic links:", err)
	}
	resolver := New(func(string) bool { return false })
	for name, want := range map[string]string{
		"linked":  filepath.Join(root, "store/linked/index.js"),
		"marked":  filepath.Join(root, "node_modules/marked/m.js"),
		"broken":  "ERR_INVALID_PACKAGE_CONFIG",
		"escapes": "ERR_INVALID_PACKAGE_TARGET",
		"absent":  "",
	} {
		got, err := resolver.Require(name, filepath.Join(root, "main.js"))
		if err != nil {
			got = err.Code
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestScanExports(t *testing.T) {
	for source, want := range map[string]Exports{
		`exports.a = exports.b = 1; if (exports.c == 1) myexports.d = 1`:        {Names: []string{"a", "b"}},
		"module.exports = {\n  setup, // starts\n  'a b': x,\n  turn() {}, z }": {Names: []string{"setup", "a b", "turn"}},
		`module.exports = { a: 1, b }`:                                          {},
		`tslib.__exportStar(require("./x"), exports)`:                           {Passed: []string{"./x"}},
	} {
		if got := ScanExports(source); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", source, got, want)
		}
	}
}
