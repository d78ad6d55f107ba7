package main

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/compiler"
)

// A suite is a checkout of test262. Tests are named by their path under its test folder.
type suite struct {
	files fs.FS
	// harness maps the name of a harness file to a function that compiles it once.
	harness sync.Map
}

func newSuite(files fs.FS) *suite { return &suite{files: files} }

// inScope reports whether the engine means to pass a test.
func inScope(name string) bool {
	return strings.HasPrefix(name, "language/") ||
		strings.HasPrefix(name, "built-ins/") && !strings.HasPrefix(name, "built-ins/Temporal/")
}

// list returns the tests under some folders in order, or those in scope if there are none.
func (s *suite) list(folders []string) ([]string, error) {
	if len(folders) == 0 {
		names, err := s.list([]string{"."})
		return slices.DeleteFunc(names, func(name string) bool { return !inScope(name) }), err
	}
	var names []string
	for _, folder := range folders {
		err := fs.WalkDir(s.files, path.Join("test", folder), func(name string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(name, ".js") && !strings.Contains(name, "_FIXTURE") {
				names = append(names, strings.TrimPrefix(name, "test/"))
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func (s *suite) read(name string) (string, error) {
	text, err := fs.ReadFile(s.files, path.Join("test", name))
	return string(text), err
}

// A harnessFile is a helper script, compiled once for all the agents that run it.
type harnessFile struct {
	text string
	code *bytecode.Function
}

func (s *suite) harnessFile(name string) (harnessFile, error) {
	compile, _ := s.harness.LoadOrStore(name, sync.OnceValues(func() (harnessFile, error) {
		text, err := fs.ReadFile(s.files, path.Join("harness", name))
		if err != nil {
			return harnessFile{}, err
		}
		code, err := compiler.Dialect{}.Script(string(text))
		return harnessFile{string(text), code}, err
	}))
	return compile.(func() (harnessFile, error))()
}

// A test is one file, and what its front matter says.
type test struct {
	name, text string

	Includes []string
	Flags    []string
	Features []string
	// Negative is the error that the test must end with, and whether from parse, resolution or runtime.
	Negative struct{ Phase, Type string }
}

func (s *suite) load(name string) (*test, error) {
	text, err := s.read(name)
	if err != nil {
		return nil, err
	}
	_, rest, _ := strings.Cut(text, "/*---")
	frontMatter, _, found := strings.Cut(rest, "---*/")
	if !found {
		return nil, errors.New("no front matter")
	}
	t := &test{name: name, text: text}
	if err := yaml.Unmarshal([]byte(frontMatter), t); err != nil {
		return nil, fmt.Errorf("front matter: %w", err)
	}
	return t, nil
}

func (t *test) is(flag string) bool { return slices.Contains(t.Flags, flag) }

// harness returns the files to run before the test.
func (t *test) harness() []string {
	if t.is("raw") {
		return nil
	}
	files := []string{"assert.js", "sta.js"}
	if t.is("async") {
		files = append(files, "doneprintHandle.js")
	}
	return append(files, t.Includes...)
}

// prologues returns what to put before the text, for each mode in which the test must pass.
func (t *test) prologues() []string {
	const strict = "\"use strict\";\n"
	switch {
	case t.is("onlyStrict"):
		return []string{strict}
	case t.is("noStrict"), t.is("raw"), t.is("module"):
		return []string{""}
	}
	return []string{"", strict}
}

// run returns why a test fails, or nil.
func (s *suite) run(name string, o options) error {
	t, err := s.load(name)
	if err != nil {
		return err
	}
	for _, prologue := range t.prologues() {
		if err := execute(s, t, prologue, o); err != nil && prologue != "" {
			return fmt.Errorf("strict: %w", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}
