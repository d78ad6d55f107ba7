package compiler_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/compiler"
	"gcprof/internal/testenv"
)

// A snippet is written on one line, with \n for a line break, and after "module " if it is a module.
type snippet struct {
	Text   string
	Module bool
}

func newSnippet(line string) snippet {
	text, module := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "module ")
	return snippet{strings.ReplaceAll(text, `\n`, "\n"), module}
}

func (s snippet) compile() (err error) {
	if s.Module {
		_, err = compiler.Module(s.Text)
	} else {
		_, err = compiler.Dialect{}.Script(s.Text)
	}
	return err
}

func TestSyntaxErrorsAreNodes(t *testing.T) {
	lines, err := os.ReadFile("testdata/syntax-errors.txt")
	if err != nil {
		t.Fatal(err)
	}
	// After the blank line come those that are refused in other words, or underlined otherwise.
	alike, _, _ := strings.Cut(string(lines), "\n\n")
	var snippets []snippet
	for line := range strings.Lines(string(lines)) {
		if line != "\n" {
			snippets = append(snippets, newSnippet(line))
		}
	}
	input, _ := json.Marshal(snippets)
	cmd := exec.CommandContext(t.Context(), testenv.Node(t, 26), "--experimental-vm-modules", "testdata/syntax-errors.cjs")
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	var want []struct{ Message, Underlined string }
	if err := json.Unmarshal(output, &want); err != nil {
		t.Fatal(err)
	}
	for i, s := range snippets {
		var got *compiler.SyntaxError
		if !errors.As(s.compile(), &got) {
			t.Errorf("%q compiles; Node says %s", s.Text, want[i].Message)
			continue
		}
		if i > strings.Count(alike, "\n") {
			continue
		}
		start := min(got.Offset, len(s.Text))
		underlined := s.Text[strings.LastIndexByte(s.Text[:start], '\n')+1:start] + "«" + s.Text[start:start+got.Length] + "»"
		if got.Message != want[i].Message || want[i].Underlined != "" && underlined != want[i].Underlined {
			t.Errorf("%q: %s: %s; on Node %s: %s", s.Text, underlined, got.Message, want[i].Underlined, want[i].Message)
		}
	}
}

func TestSyntaxThatTheParserLacks(t *testing.T) {
	for _, line := range []string{
		`module import a from './a.json' with { type: 'json' }; import './b.json' with { "type": "json", }\na`,
		`module export * from './a.json'\nwith { /* why */ type: 'json' }`,
		`module import async from 'async'; async.each()`,
		`import('./a.json', { with: { type: 'json' } }).then(() => import('b'))`,
		`{ using a = b, c = d; } for (using e of f); var using; using\nx`,
		`async function f() { await using a = b; for (await using c of d); }`,
	} {
		if err := newSnippet(line).compile(); err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestAwaitInShortArrowIsNotTopLevel(t *testing.T) {
	for text, want := range map[string]bool{"const f = async () => await 1": false, "await 1": true} {
		module, err := compiler.Module(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := module.Body.Is(bytecode.Async); got != want {
			t.Errorf("%s: asynchronous = %v", text, got)
		}
	}
}
