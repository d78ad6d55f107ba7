package revision

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// A repository is a working tree, and the variables that git needs for it.
type repository struct {
	tree        string
	environment []string
}

// locationVariables override git's search for a repository. Git sets them for a hook, and they are
// wrong in any other directory: with GIT_DIR alone, git takes the current directory for the tree's root.
var locationVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}

// findRepository returns the innermost repository that holds dir. GIT_DIR and GIT_WORK_TREE together also name one.
func findRepository(ctx context.Context, dir string) (repository, error) {
	tree, err := repository{tree: dir}.runGit(ctx, "rev-parse", "--show-toplevel")
	if gitDirectory, workTree := os.Getenv("GIT_DIR"), os.Getenv("GIT_WORK_TREE"); gitDirectory != "" && workTree != "" && !errors.Is(err, exec.ErrNotFound) {
		if workTree = resolve(workTree); isUnder(workTree, resolve(dir)) && (err != nil || isUnder(resolve(tree), workTree)) {
			return repository{workTree, []string{"GIT_DIR=" + resolve(gitDirectory), "GIT_WORK_TREE=" + workTree}}, nil
		}
	}
	return repository{tree: resolve(tree)}, err
}

// runGit returns git's stdout, or the first line of its stderr as the error.
func (r repository) runGit(ctx context.Context, args ...string) (string, error) {
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(locationVariables, name)
	})
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = r.tree, append(inherited, r.environment...), &stderr
	stdout, err := cmd.Output()
	if message, _, _ := strings.Cut(stderr.String(), "\n"); err != nil && message != "" {
		return "", errors.New(strings.TrimPrefix(message, "fatal: "))
	}
	return strings.TrimSuffix(string(stdout), "\n"), err
}
