package explain

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gcprof/internal/model"
	"gcprof/internal/rewrite"
	"gcprof/internal/testenv"
)

// markEverything returns a file with markers in all its functions.
func markEverything(t *testing.T, file string, level attention) string {
	t.Helper()
	source, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	script := rewrite.NewScript(file, string(source), nil)
	tree, err := script.Parse()
	if err != nil {
		t.Fatal(err)
	}
	p := newProgram()
	for _, f := range tree.Functions {
		p.want(placeOf(script.Frame(f)), level)
	}
	session := rewrite.NewSession(p.edit)
	code := session.Rewrite(file, string(source), nil)
	var recording model.Recording
	if session.Restore(&recording); len(recording.Warnings) > 0 || len(p.segments) < len(tree.Functions)/2 {
		t.Fatalf("%d markers for %d functions; warnings: %q", len(p.segments), len(tree.Functions), recording.Warnings)
	}
	if lines := strings.Count(strings.TrimSuffix(code, "\n;"+markersSource), "\n"); lines != strings.Count(string(source), "\n") {
		t.Errorf("the number of lines changed to %d", lines)
	}
	return code
}

func output(t *testing.T, node, name, code string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(file, []byte(code), 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command(node, file).CombinedOutput()
	if err != nil || len(out) == 0 {
		t.Fatalf("%v: %.2000s", err, out)
	}
	return string(out)
}

func TestMarkersKeepMeaning(t *testing.T) {
	node := testenv.Program(t, "node")
	for _, c := range []struct{ file, library, use string }{
		{file: "internal/explain/testdata/syntax.cjs"},
		{"node_modules/matter-js/build/matter.min.js", "matter-js", `const M = module.exports, e = M.Engine.create();
			M.Composite.add(e.world, [M.Composites.stack(0, 0, 3, 3, 0, 0, (x, y) => M.Bodies.polygon(x, y, 5, 9)), M.Bodies.rectangle(0, 99, 400, 9, {isStatic: true})]);
			for (let i = 0; i < 60; i++) M.Engine.update(e);
			console.log(M.Composite.allBodies(e.world).map((b) => b.position));`},
		{"node_modules/cannon-es/dist/cannon-es.cjs.js", "cannon-es", `const w = new World({gravity: new Vec3(0, 0, -9)});
			for (const z of [0, 1, 2]) w.addBody(new Body({mass: z, shape: new Box(new Vec3(1, 1, 0.4)), position: new Vec3(z / 3, 0, z)}));
			for (let i = 0; i < 60; i++) w.step(1 / 60);
			console.log(w.bodies.map((b) => b.position));`},
	} {
		t.Run(filepath.Base(c.file), func(t *testing.T) {
			if c.library != "" {
				testenv.Packages(t, c.library)
			}
			file := testenv.Path(t, c.file)
			source, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			want := output(t, node, "plain.cjs", string(source)+"\n"+c.use)
			for _, level := range []attention{inlined, complete} {
				if got := output(t, node, "marked.cjs", markEverything(t, file, level)+"\n"+c.use); got != want {
					t.Errorf("with markers at level %d it prints\n%s\nand without\n%s", level, got, want)
				}
			}
		})
	}
}
