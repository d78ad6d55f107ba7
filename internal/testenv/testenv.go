// Package testenv finds the real runtimes and npm packages that tests run against.
// A test that needs a missing one skips with the reason, and fails instead when CI=true.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// NodeVersions are the major versions of Node that gcprof supports.
var NodeVersions = []int{20, 22, 24, 26}

// Missing skips the test for want of what, or fails it when CI=true.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("needs %s, which CI must install", what)
	}
	t.Skipf("needs %s", what)
}

// Program returns the path of a program on PATH, such as node, deno, chromium or git.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name+" on PATH")
	}
	return path
}

// Node returns the path of a Node of the given major version: the one that the
// variable GCPROF_NODE<major> names, or the one on PATH if it has that version.
func Node(t testing.TB, major int) string {
	t.Helper()
	version := strconv.Itoa(major)
	if path := os.Getenv("GCPROF_NODE" + version); path != "" {
		return path
	}
	if path, err := exec.LookPath("node"); err == nil {
		if out, err := exec.Command(path, "--version").Output(); err == nil && strings.HasPrefix(string(out), "v"+version+".") {
			return path
		}
	}
	Missing(t, "Node "+version+" (set GCPROF_NODE"+version+" to its path)")
	return ""
}

// EachNode runs test as a subtest on every supported version of Node.
func EachNode(t *testing.T, test func(t *testing.T, node string, major int)) {
	t.Helper()
	for _, major := range NodeVersions {
		t.Run("node"+strconv.Itoa(major), func(t *testing.T) { test(t, Node(t, major), major) })
	}
}

// Path returns the absolute path of a file given relative to the repository's root.
func Path(t testing.TB, name string) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return filepath.Join(dir, name)
		}
	}
	t.Fatal("no go.mod above the test's folder")
	return ""
}

// Packages requires that `npm ci` has installed the named packages at the repository's root.
func Packages(t testing.TB, names ...string) {
	t.Helper()
	for _, name := range names {
		if _, err := os.Stat(Path(t, filepath.Join("node_modules", name))); err != nil {
			Missing(t, "the npm package "+name+" (run npm ci)")
		}
	}
}
