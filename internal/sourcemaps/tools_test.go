package sourcemaps_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"gcprof/internal/model"
	"gcprof/internal/sourcemaps"
	"gcprof/internal/testenv"
)

func node(t *testing.T, dir string, args ...string) []byte {
	t.Helper()
	cmd := exec.Command(testenv.Program(t, "node"), args...)
	cmd.Dir, cmd.Stderr = dir, t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("node %v: %v\n%s", args, err, out)
	}
	return out
}

func esbuild(kind api.SourceMap, content api.SourcesContent) func(*testing.T, string) []string {
	return func(t *testing.T, dir string) []string {
		result := api.Build(api.BuildOptions{
			AbsWorkingDir: dir, EntryPoints: []string{"main.ts"}, Outfile: "dist/main.js", Write: true, Bundle: true,
			MinifyWhitespace: true, MinifyIdentifiers: true, MinifySyntax: true, Charset: api.CharsetUTF8,
			Sourcemap: kind, SourcesContent: content,
		})
		if len(result.Errors) > 0 {
			t.Fatal(result.Errors)
		}
		return nil
	}
}

func TestFramesOfRealToolsGoBackToTheirTypeScript(t *testing.T) {
	tool := func(t *testing.T, name, file string) string {
		testenv.Packages(t, name)
		return testenv.Path(t, filepath.Join("node_modules", name, file))
	}
	// Each builds dist/main.js, or returns the flags with which Node runs main.ts.
	builds := map[string]func(t *testing.T, dir string) []string{
		"esbuild minified, inline":                   esbuild(api.SourceMapInline, api.SourcesContentInclude),
		"esbuild minified, external, with no source": esbuild(api.SourceMapLinked, api.SourcesContentExclude),
		"tsc": func(t *testing.T, dir string) []string {
			node(t, dir, tool(t, "typescript", "bin/tsc"), "--noCheck", "--lib", "es5", "--sourceMap", "--target", "es2022", "--module", "commonjs", "--outDir", "dist", "main.ts")
			return nil
		},
		"vite minified": func(t *testing.T, dir string) []string {
			config := `export default {build: {sourcemap: true, rollupOptions: {input: "main.ts", output: {entryFileNames: "main.js"}}}}`
			writeFile(t, filepath.Join(dir, "vite.config.mjs"), config)
			node(t, dir, tool(t, "vite", "bin/vite.js"), "build", "--logLevel", "error")
			return nil
		},
		"tsx": func(t *testing.T, _ string) []string {
			return []string{"--require", tool(t, "tsx", "dist/cjs/index.cjs")}
		},
	}
	for name, build := range builds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			temp, err := filepath.EvalSymlinks(t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			dir := filepath.Join(temp, "my café")
			if err := os.CopyFS(dir, os.DirFS("testdata/game")); err != nil {
				t.Fatal(err)
			}
			entry := filepath.Join(dir, "dist", "main.js")
			flags := build(t, dir)
			if flags != nil {
				entry = filepath.Join(dir, "main.ts")
			}
			var seen struct {
				Frames  []*model.Frame
				Scripts map[string]string
			}
			if err := json.Unmarshal(node(t, dir, append(flags, testenv.Path(t, "internal/sourcemaps/testdata/frames.cjs"), entry)...), &seen); err != nil {
				t.Fatal(err)
			}
			recording := &model.Recording{Samples: []model.Sample{{Stack: seen.Frames}}}
			sourcemaps.New(loader(seen.Scripts)).Rewrite(recording)

			var got []string
			for _, frame := range seen.Frames {
				file, _ := filepath.Rel(dir, frame.File)
				got = append(got, fmt.Sprintf("%s %s:%d", frame.Function, file, frame.Line))
			}
			for _, want := range []string{
				"advance main.ts:7", "rename shapes.ts:7", "Particle shapes.ts:11", "get copy shapes.ts:15", "makeWake shapes.ts:20", "makeSpray shapes.ts:24",
			} {
				if !slices.Contains(got, want) {
					t.Errorf("no frame %q among %q", want, got)
				}
			}
			if len(recording.Warnings) > 0 {
				t.Errorf("warnings: %q", recording.Warnings)
			}
		})
	}
}
