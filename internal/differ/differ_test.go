package differ

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"gcprof/internal/testenv"
)

// twoNodes is one Node on both sides. A case plants a difference by reading its side from process.argv[2].
func twoNodes(t *testing.T) Options {
	node := testenv.Program(t, "node")
	side := func(name string) Runtime {
		return Runtime{Name: name, Command: func(script string) []string { return []string{node, script, name} }}
	}
	return Options{Runtimes: [2]Runtime{side("left"), side("right")}, Timeout: time.Minute, Jobs: 2}
}

func runOne(t *testing.T, options Options, source string) Result {
	t.Helper()
	report, err := Run(t.Context(), []Case{Code("case", "const left = process.argv[2] === 'left';\n"+source)}, options)
	if err != nil {
		t.Fatal(err)
	}
	return report.Cases[0]
}

func TestPlantedDifferences(t *testing.T) {
	tests := []struct {
		name, source string
		want         []Difference
		failed       bool
	}{
		{"none", `console.log(__filename); throw new Error('both')`, []Difference{}, false},
		{"one byte", `console.log('a\nb' + (left ? 'c' : 'd'))`, []Difference{{Stdout, 4, 2}}, true},
		{"final newline", `process.stderr.write(left ? 'a' : 'a\n')`, []Difference{{Stderr, 2, 1}}, true},
		{"exit status only", `process.exitCode = left ? 0 : 3`, []Difference{{In: Status}}, true},
		{"a user's frame", `console.log('E\n    at f (/a.js:1:' + (left ? 1 : 2) + ')')`, []Difference{{Stdout, 21, 2}}, true},
		{"known", "// known difference: planted\nconsole.log(left)", []Difference{{Stdout, 1, 1}}, false},
		{"known but gone", "// known difference: planted\nconsole.log(1)", []Difference{}, true},
		{"files start afresh", `require('fs').writeFileSync(__dirname + '/made', '', {flag: 'wx'})`, []Difference{}, false},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got := runOne(t, twoNodes(t), test.source)
			if !reflect.DeepEqual(got.Differences, test.want) || got.Failed != test.failed || (got.Verdict == Same) != (len(test.want) == 0) {
				t.Errorf("got %+v, want the differences %v and failed=%v", got, test.want, test.failed)
			}
		})
	}
}

func TestHangDiffers(t *testing.T) {
	for _, source := range []string{`while (left);`, `for (;;);`} {
		options := twoNodes(t)
		options.Timeout = 300 * time.Millisecond
		got := runOne(t, options, source)
		if got.Verdict != Differs || got.Outcomes[0].Stopped != "timed out after 300ms" {
			t.Errorf("%s: got %+v", source, got)
		}
	}
}

func TestEndlessOutputIsStopped(t *testing.T) {
	got := runOne(t, twoNodes(t), `const write = () => process.stdout.write('x'.repeat(1 << 20), write); if (left) write()`)
	if got.Verdict != Differs || got.Outcomes[0].Stopped != errTooMuchOutput.Error() {
		t.Errorf("got %s, stopped by %q", got.Verdict, got.Outcomes[0].Stopped)
	}
}

// The grandchild holds a connection open, so its end is seen as the end of the connection.
func TestStoppedRunLeavesNoProcess(t *testing.T) {
	if os.PathSeparator != '/' {
		t.Skip("needs process groups")
	}
	options := twoNodes(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	source := `require('child_process').spawn(process.execPath, ['-e', 'net.connect(` + port + `, "127.0.0.1")'])`

	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() {
		_, err := Run(ctx, []Case{Code("case", source)}, options)
		listener.Close()
		done <- err
	}()
	connection, err := listener.Accept()
	cancel()
	if runErr := <-done; err != nil || !errors.Is(runErr, context.Canceled) {
		t.Fatalf("accept: %v; run: %v", err, runErr)
	}
	defer connection.Close()
	_ = connection.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := connection.Read(make([]byte, 1)); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the grandchild still runs")
	}
}

func TestMask(t *testing.T) {
	tests := []struct{ text, want string }{
		{"E\n    at f (/a.js:1:2)\n    at Module._load (node:internal/modules/cjs/loader:1:2)\n", "E\n    at f (/a.js:1:2)\n"},
		{"E\n    at /a.js:1:2\n    at async node:internal/x:1:2\n    at node:fs:3:4 {\n  a: 1\n}\n", "E\n    at /a.js:1:2 {\n  a: 1\n}\n"},
		{"node:internal/x:12\n  throw err;\n  ^\n\nE\n\nNode.js v24.1.0\n", "E\n\n"},
		{"/a.js:1\nthrow 1\n^\n1\n\ngcprof engine\n", "/a.js:1\nthrow 1\n^\n1\n\n"},
		{"E\n    at Array.map (<anonymous>)\n    at f (/node:a.js:1:2)\nNode.js v1 is old\n", ""},
	}
	for _, test := range tests {
		if test.want == "" {
			test.want = test.text
		}
		if got := maskStderr(test.text); got != test.want {
			t.Errorf("masking %q gives %q, want %q", test.text, got, test.want)
		}
	}
}

func writeTree(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestLoad(t *testing.T) {
	root := writeTree(t, map[string]string{
		"a.js": "// Known difference: why\r\n", "_helper.js": "", "notes.txt": "", "types.d.ts": "", "node_modules/p/index.js": "",
		"b/main.mjs": "", "b/part.mjs": "",
		"c/many.cases": "\ufeff// About these.\r\n=== one\r\n1\r\n\r\n=== two\n--- main.mjs\n2\n--- lib/x.js\n3\n",
	})
	got, err := Load(root)
	if err != nil {
		t.Fatal(err)
	}
	at := func(name string) string { return filepath.Join(root, name) }
	want := []Case{
		{Name: at("a.js"), Path: at("a.js"), Known: "why"},
		{Name: at("b/main.mjs"), Path: at("b/main.mjs")},
		{Name: at("c/many.cases") + ":2: one", Home: at("c"), Files: []File{{"main.js", "1\n"}}},
		{Name: at("c/many.cases") + ":5: two", Home: at("c"), Files: []File{{"main.mjs", "2\n"}, {"lib/x.js", "3\n"}}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestLoadRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"":                              "holds no cases",
		"console.log(1)\n=== a\n1":      ":1: code outside a case",
		"=== a\n=== b\n1":               `:1: the case "a" is empty`,
		"=== a\n--- ../x.js\n1":         `:2: the file "../x.js" is outside its case`,
		"=== a\n1\n--- main.js\n2\n3\n": `:3: the case already has a file "main.js"`,
	} {
		if _, err := Load(writeTree(t, map[string]string{"x.cases": text})); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func table(left, right string) string {
	status := 0
	result := compare(Case{Name: "case"}, [2]Outcome{{Stdout: left, Status: &status}, {Stdout: right, Status: &status}})
	return result.Text([2]string{"A", "B"}, 60)
}

func TestTable(t *testing.T) {
	long := strings.Repeat("-", 40)
	got := table("1\n2\n3\n"+long+"é!\nend\n", "1\n2\n3\n"+long+"è\x1b[2J\nextra\nend\n")
	want := `DIFFERS  case
  stdout, first at byte 48 (line 4): 0xa9 against 0xa8
         A                        | B
      2  2                        | 2
      3  3                        | 3
      4  …---------------é!       ≠ …---------------è\x1b[2J
                         ^                          ^
                                  ≠ extra
      5  end                      | end
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestTableMarksEveryDifferenceAndStaysText(t *testing.T) {
	text := rapid.Map(rapid.SliceOf(rapid.SampledFrom([]string{"a", "b", "\n", "\r", "\x1b", "é", "漢", "\xff", "\u202e"})),
		func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		shared := text.Draw(t, "shared")
		left, right := shared+text.Draw(t, "left"), shared+text.Draw(t, "right")
		got := table(left, right)
		if strings.Contains(got, "^") != (left != right) || strings.ContainsAny(got, "\r\x1b\u202e") || !utf8.ValidString(got) {
			t.Fatalf("got %q", got)
		}
	})
}
