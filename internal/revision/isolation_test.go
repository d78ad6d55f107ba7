package revision

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gcprof/internal/launch"
)

func linkPath(t *testing.T, target, path string) {
	t.Helper()
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), createLink(target, path)); err != nil {
		t.Fatal(err)
	}
}

func commitAll(t *testing.T, tree string) {
	t.Helper()
	run(t, tree, "git", "add", ".")
	run(t, tree, "git", "commit", "-qm", "commit")
}

// createWorkspace returns a repository whose package physics exports "old" at HEAD and "new" in the working tree.
func createWorkspace(t *testing.T) (tree string) {
	t.Helper()
	tree = filepath.Join(resolve(t.TempDir()), "repo")
	write(t, filepath.Join(tree, ".gitignore"), "node_modules")
	write(t, filepath.Join(tree, "package.json"), `{"dependencies": {"physics": "file:packages/physics"}}`)
	write(t, filepath.Join(tree, "packages/physics/package.json"), `{"name": "physics"}`)
	write(t, filepath.Join(tree, "packages/physics/index.js"), "module.exports = 'old'")
	write(t, filepath.Join(tree, "src/print.js"), "console.log(require(process.argv[2]))")
	run(t, tree, "git", "init", "-q")
	commitAll(t, tree)
	write(t, filepath.Join(tree, "packages/physics/index.js"), "module.exports = 'new'")
	return tree
}

const reexportPhysics = "module.exports = require('physics')"

// importAtHead returns what a module exports in a checkout of HEAD.
func importAtHead(t *testing.T, tree, specifier string) string {
	t.Helper()
	checkout, err := Open(t.Context(), filepath.Join(tree, "src"), "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	defer checkout.Close()
	script, err := checkout.Find(filepath.Join(tree, "src/print.js"))
	if err != nil {
		t.Fatal(err)
	}
	return run(t, tree, "node", script, specifier)
}

func TestDependenciesGetTheRevisionsPackages(t *testing.T) {
	for layout, install := range map[string]func(t *testing.T, tree, physics string){
		"npm": func(t *testing.T, tree, physics string) {
			linkPath(t, physics, filepath.Join(tree, "node_modules/physics"))
			write(t, filepath.Join(tree, "node_modules/plugin/index.js"), "module.exports = require('@scope/inner')")
			write(t, filepath.Join(tree, "node_modules/@scope/inner/index.js"), reexportPhysics)
		},
		"pnpm": func(t *testing.T, tree, physics string) {
			store := filepath.Join(tree, "node_modules/.pnpm/plugin@1/node_modules")
			write(t, filepath.Join(store, "plugin/index.js"), reexportPhysics)
			linkPath(t, physics, filepath.Join(store, "physics"))
			linkPath(t, filepath.Join(store, "plugin"), filepath.Join(tree, "src/node_modules/plugin"))
		},
		"above the repository": func(t *testing.T, tree, physics string) {
			linkPath(t, physics, filepath.Join(tree, "../node_modules/physics"))
			write(t, filepath.Join(tree, "../node_modules/plugin/index.js"), reexportPhysics)
		},
		"linked node_modules": func(t *testing.T, tree, physics string) {
			linkPath(t, physics, filepath.Join(tree, "../volume/node_modules/physics"))
			write(t, filepath.Join(tree, "../volume/node_modules/plugin/index.js"), reexportPhysics)
			linkPath(t, filepath.Join(tree, "../volume/node_modules"), filepath.Join(tree, "node_modules"))
		},
	} {
		t.Run(layout, func(t *testing.T) {
			tree := createWorkspace(t)
			install(t, tree, filepath.Join(tree, "packages/physics"))
			if actual := importAtHead(t, tree, "plugin"); actual != "old" {
				t.Errorf("the revision got %q", actual)
			}
			if actual := run(t, tree, "node", "src/print.js", "plugin"); actual != "new" {
				t.Errorf("after Close, the working tree got %q", actual)
			}
		})
	}
}

func TestCommittedAbsoluteLinkLeadsToTheRevision(t *testing.T) {
	tree := createWorkspace(t)
	if err := os.Symlink(filepath.Join(tree, "packages/physics"), filepath.Join(tree, "src/physics")); err != nil {
		t.Skip("needs symbolic links:", err)
	}
	run(t, tree, "git", "add", "src")
	run(t, tree, "git", "commit", "-qm", "link")
	if actual := importAtHead(t, tree, "./physics"); actual != "old" {
		t.Errorf("the revision got %q", actual)
	}
}

func TestSeparateGitDirectory(t *testing.T) {
	tree := createWorkspace(t)
	gitDirectory := filepath.Join(tree, "../repo.git")
	if err := os.Rename(filepath.Join(tree, ".git"), gitDirectory); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GIT_DIR", gitDirectory)
	t.Setenv("GIT_WORK_TREE", tree)
	if actual := importAtHead(t, tree, "../packages/physics"); actual != "old" {
		t.Errorf("the revision got %q", actual)
	}
}

func TestUncertainLayoutsAreRefused(t *testing.T) {
	for expected, install := range map[string]func(t *testing.T, tree string){
		"both sides would run its copy": func(t *testing.T, tree string) {
			write(t, filepath.Join(tree, "node_modules/physics/index.js"), "module.exports = 'new'")
		},
		"is another checkout's": func(t *testing.T, tree string) {
			other := createWorkspace(t)
			linkPath(t, filepath.Join(other, "packages/physics"), filepath.Join(other, "node_modules/physics"))
			linkPath(t, filepath.Join(other, "node_modules"), filepath.Join(tree, "node_modules"))
		},
		"can import the working tree": func(t *testing.T, tree string) {
			plugin := filepath.Join(tree, "../plugin")
			linkPath(t, filepath.Join(tree, "packages/physics"), filepath.Join(plugin, "node_modules/physics"))
			linkPath(t, plugin, filepath.Join(tree, "node_modules/plugin"))
		},
	} {
		t.Run(expected, func(t *testing.T) {
			tree := createWorkspace(t)
			install(t, tree)
			if _, err := Open(t.Context(), tree, "HEAD"); err == nil || !strings.Contains(err.Error(), expected) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestUnchangedCopyAndIndependentLinkAreAccepted(t *testing.T) {
	tree := createWorkspace(t)
	commitAll(t, tree)
	// The file is newer than the index, with the same content.
	write(t, filepath.Join(tree, "packages/physics/index.js"), "module.exports = 'new'")
	write(t, filepath.Join(tree, "node_modules/physics/index.js"), "module.exports = 'new'")
	write(t, filepath.Join(tree, "../plugin/index.js"), "module.exports = 'plugin'")
	linkPath(t, filepath.Join(tree, "../plugin"), filepath.Join(tree, "node_modules/plugin"))
	if actual := importAtHead(t, tree, "plugin"); actual != "plugin" {
		t.Errorf("the revision got %q", actual)
	}
}

func TestAbsolutePathsAreRedirected(t *testing.T) {
	tree := createWorkspace(t)
	write(t, filepath.Join(tree, "untracked.bin"), "")
	t.Chdir(tree)
	t.Setenv("NODE_PATH", filepath.Join(tree, "packages"))
	createCommand := func(root string) []string {
		return []string{"node", filepath.Join(root, "src/print.js"), "--source=" + filepath.Join(root, "src"), filepath.Join(tree, "untracked.bin"), "a=b"}
	}
	checkout, spec, err := OpenFor(t.Context(), launch.Spec{Command: createCommand(tree)}, "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	defer checkout.Close()
	if actual, expected := strings.Join(spec.Command, " "), strings.Join(createCommand(checkout.root), " "); actual != expected {
		t.Errorf("got %s, expected %s", actual, expected)
	}
	if actual, expected := strings.Join(spec.Env, " "), "NODE_PATH="+filepath.Join(checkout.root, "packages"); actual != expected {
		t.Errorf("got %s, expected %s", actual, expected)
	}
}

func TestCopyFileKeepsContentAndMode(t *testing.T) {
	source, destination := filepath.Join(t.TempDir(), "a"), filepath.Join(t.TempDir(), "b")
	if err := cmp.Or(os.WriteFile(source, []byte("script"), 0o700), copyFile(source, destination)); err != nil {
		t.Fatal(err)
	}
	content, _ := os.ReadFile(destination)
	original, _ := os.Stat(source)
	if copied, _ := os.Stat(destination); string(content) != "script" || copied.Mode() != original.Mode() {
		t.Errorf("got %q with mode %v", content, copied.Mode())
	}
}
