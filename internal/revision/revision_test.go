package revision

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gcprof/internal/testenv"
)

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	if program == "git" {
		args = append([]string{"-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"}, args...)
	}
	cmd := exec.Command(testenv.Program(t, program), args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestRevisionRunsWithItsOwnCodeAndTheUsersPackages(t *testing.T) {
	above := t.TempDir()
	repo := filepath.Join(above, "mon dépôt")
	write(t, filepath.Join(above, "node_modules/hoisted/index.js"), "module.exports = 'hoisted'")
	write(t, filepath.Join(repo, "node_modules/library/index.js"), "module.exports = 'library'")
	write(t, filepath.Join(repo, ".gitignore"), "node_modules")
	write(t, filepath.Join(repo, ".gitattributes"), "app export-ignore")
	write(t, filepath.Join(repo, "core/index.js"), "module.exports = 'old core'")
	write(t, filepath.Join(repo, "vendor/index.js"), "module.exports = 'old vendor'")
	write(t, filepath.Join(repo, "app/main.js"), "console.log(['hoisted', 'library', '@me/core', '../vendor'].map(require).join())")
	write(t, filepath.Join(repo, "node_modules/@me/.keep"), "")
	if err := os.Symlink("../../core", filepath.Join(repo, "node_modules/@me/core")); err != nil {
		t.Skip("needs symbolic links:", err)
	}
	for _, dir := range []string{filepath.Join(repo, "vendor"), repo} {
		run(t, dir, "git", "init", "-q")
		run(t, dir, "git", "add", ".")
		run(t, dir, "git", "commit", "-qm", "first")
	}
	write(t, filepath.Join(repo, "core/index.js"), "module.exports = 'new core'")
	write(t, filepath.Join(repo, "vendor/index.js"), "module.exports = 'new vendor'")
	write(t, filepath.Join(repo, "app/new.js"), "")
	run(t, repo, "git", "add", "core")
	index, _ := os.ReadFile(filepath.Join(repo, ".git/index"))

	c, err := Open(t.Context(), filepath.Join(repo, "app"), "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	main, err := c.Find(filepath.Join(repo, "app/main.js"))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := run(t, repo, "node", main), "hoisted,library,old core,old vendor"; got != want {
		t.Errorf("the revision printed %q, want %q", got, want)
	}
	if got := c.describe(main); got != "HEAD:./app/main.js" {
		t.Errorf("describe = %q", got)
	}
	if _, err := c.Find(filepath.Join(repo, "app/new.js")); err == nil || !strings.Contains(err.Error(), "HEAD has no new.js") {
		t.Errorf("finding a new file: %v", err)
	}
	if err := c.Close(); err != nil || exists(main) {
		t.Errorf("Close left the checkout: %v", err)
	}
	if after, _ := os.ReadFile(filepath.Join(repo, ".git/index")); string(after) != string(index) {
		t.Error("the user's index changed")
	}
	if got, want := run(t, repo, "node", "app/main.js"), "hoisted,library,new core,new vendor"; got != want {
		t.Errorf("the working tree printed %q, want %q", got, want)
	}
	if _, err := Open(t.Context(), repo, "--all"); err == nil || !strings.Contains(err.Error(), "no revision") {
		t.Errorf("an unknown revision: %v", err)
	}
}
