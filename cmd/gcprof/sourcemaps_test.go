package main

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"gcprof/internal/testenv"
)

func TestRunsAreAttributedToTypeScript(t *testing.T) {
	testenv.Program(t, "node")
	source := testenv.Path(t, "internal/sourcemaps/testdata/game/main.ts")
	check := func(t *testing.T, args ...string) {
		v := profile(t, append([]string{"--exact", "--fold", "--focus=shapes", "--depth=1"}, args...)...)
		lines := map[string]int{}
		for _, site := range v.Sites {
			if at := site.Frames[0]; filepath.Base(at.File) == "shapes.ts" && at.Line != nil {
				lines[at.Function] = cmp.Or(lines[at.Function], *at.Line) // the largest site's: a class's fields have its name too
			}
		}
		if lines["Particle"] != 11 || lines["makeWake"] != 20 || lines["makeSpray"] != 24 {
			t.Errorf("the functions of shapes.ts start at %v", lines)
		}
	}
	t.Run("a one-line minified bundle", func(t *testing.T) {
		bundle := filepath.Join(t.TempDir(), "game.min.js")
		built := api.Build(api.BuildOptions{
			EntryPoints: []string{source}, Outfile: bundle, Write: true, Bundle: true, Sourcemap: api.SourceMapLinked,
			MinifyWhitespace: true, MinifyIdentifiers: true, MinifySyntax: true,
		})
		if _, err := os.Stat(bundle); err != nil {
			t.Fatal(built.Errors)
		}
		check(t, bundle)
		if v := profile(t, bundle, "--turn=Particle.rename", "--warmup=0"); *v.Turns != 2 {
			t.Errorf("the method of a renamed class had %d turns", *v.Turns)
		}
	})
	for _, runtime := range []string{"node", "deno"} {
		t.Run("as it is, on "+runtime, func(t *testing.T) {
			testenv.Program(t, runtime)
			check(t, source, "--runtime="+runtime)
		})
	}
	t.Run("as it is, on the engine", func(t *testing.T) {
		for _, args := range [][]string{nil, {"--turn=advance", "--warmup=0"}} {
			v := profile(t, append(args, source, "--runtime=engine", "--focus=makeSpray", "--depth=1")...)
			if at := v.Sites[0].Frames[0]; filepath.Base(at.File) != "shapes.ts" || *at.Line != 25 {
				t.Errorf("%v: makeSpray allocates at %s:%d", args, at.File, *at.Line)
			}
		}
	})
	t.Run("tsx", func(t *testing.T) {
		testenv.Packages(t, "tsx")
		check(t, "--", "node", "--require", testenv.Path(t, "node_modules/tsx/dist/cjs/index.cjs"), source)
	})
}
