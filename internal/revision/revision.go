// Package revision lays out a git revision in a temporary directory, where it runs with
// the user's node_modules. The user's tree, index and stash are only read.
package revision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"gcprof/internal/model"
)

// A Checkout is a revision's files. Close removes them.
type Checkout struct {
	name string // the revision, as the user named it
	temp string
	tree string // the root of the user's working tree
	root string // its counterpart

	repository repository
	commit     string
}

// Open checks out a revision of the repository that holds dir.
func Open(ctx context.Context, dir, name string) (*Checkout, error) {
	repo, err := findRepository(ctx, dir)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("--base needs git on PATH; install it, or name both targets")
	} else if err != nil {
		return nil, fmt.Errorf("--base needs a git repository at %s: %w", dir, err)
	}
	commit, err := repo.runGit(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("git has no revision %q; check the name, or fetch it if this clone is shallow", name)
	}
	temp, err := os.MkdirTemp("", "gcprof-base-")
	if err != nil {
		return nil, err
	}
	// The copy lies as deep as the tree, so that Node's search through the directories above finds the same.
	c := &Checkout{name: name, temp: resolve(temp), tree: repo.tree, repository: repo, commit: commit}
	c.root = c.mirror(c.tree)
	if err := c.export(ctx, repo, commit); err != nil {
		return nil, errors.Join(fmt.Errorf("checking out %s: %w", name, err), c.Close())
	}
	if err := c.installPackages(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("--base cannot run %s: %w", name, err), c.Close())
	}
	return c, nil
}

// Close removes the checkout.
func (c *Checkout) Close() error { return os.RemoveAll(c.temp) }

// Find returns the revision's counterpart of a file or directory in the working tree.
func (c *Checkout) Find(name string) (string, error) {
	name = resolve(name)
	if !isUnder(c.tree, name) {
		return "", fmt.Errorf("%s is outside the repository at %s", name, c.tree)
	}
	if _, err := os.Stat(c.mirror(name)); err != nil {
		return "", fmt.Errorf("%s has no %s; name a revision in which it is committed", c.name, filepath.Base(name))
	}
	return c.mirror(name), nil
}

// CheckIsolation fails if a recording of the revision has a frame in the working tree's
// own code. A path that a program or a script builds can still lead there.
func (c *Checkout) CheckIsolation(recordings []*model.Recording) error {
	// gcprof's own scripts and the checkout are in these, which may be inside the working tree.
	cacheDirectory, _ := os.UserCacheDir() // without one, the scripts are in the temporary directory
	excluded := slices.DeleteFunc([]string{resolve(os.TempDir()), resolve(cmp.Or(cacheDirectory, os.TempDir()))}, func(dir string) bool { return isUnder(dir, c.tree) })
	checked := map[string]bool{}
	for _, r := range recordings {
		for _, sample := range r.Samples {
			for _, frame := range sample.Stack {
				file := frame.File
				if !checked[file] && c.isProjectPath(file) && !slices.ContainsFunc(excluded, func(dir string) bool { return isUnder(dir, file) }) {
					return fmt.Errorf("the run of %s executed %s from the working tree; load it by a relative path, or name both targets in place of --base", c.name, file)
				}
				checked[file] = true
			}
		}
	}
	return nil
}

// isProjectPath reports whether a resolved path is in the working tree, outside any node_modules.
func (c *Checkout) isProjectPath(path string) bool {
	relative, err := filepath.Rel(c.tree, path)
	return err == nil && filepath.IsLocal(relative) && !slices.Contains(strings.Split(relative, string(filepath.Separator)), "node_modules")
}

// Rename gives the frames of recordings git's names for the checkout's files, which will soon be gone.
func (c *Checkout) Rename(recordings []*model.Recording) {
	for _, r := range recordings {
		for _, sample := range r.Samples {
			for _, frame := range sample.Stack {
				frame.File = c.describe(frame.File)
			}
		}
	}
}

// ReadSources applies read to each of the checkout's files in recordings. The keys are the names that Rename gives them.
func (c *Checkout) ReadSources(recordings []*model.Recording, read func(path string) string) map[string]string {
	sources := map[string]string{}
	for _, r := range recordings {
		for _, sample := range r.Samples {
			for _, frame := range sample.Stack {
				name := c.describe(frame.File)
				if _, found := sources[name]; !found && name != frame.File {
					sources[name] = read(frame.File)
				}
			}
		}
	}
	return sources
}

// describe returns git's name for a file in the checkout, such as "main:./sim.js". Other names stay as they are.
func (c *Checkout) describe(name string) string {
	if !strings.HasPrefix(name, c.root+string(filepath.Separator)) {
		return name
	}
	return c.name + ":." + filepath.ToSlash(strings.TrimPrefix(name, c.root))
}

func (c *Checkout) mirror(name string) string {
	return filepath.Join(c.temp, "files", strings.TrimPrefix(name, filepath.VolumeName(name)))
}

// export writes a commit's files through an index of its own, and then those of the submodules that the user has.
func (c *Checkout) export(ctx context.Context, repo repository, commit string) error {
	tree := repo.tree
	if err := os.MkdirAll(c.mirror(tree), 0o700); err != nil {
		return err
	}
	indexDirectory, err := os.MkdirTemp(c.temp, "index-")
	if err != nil {
		return err
	}
	repo.environment = append(slices.Clone(repo.environment), "GIT_INDEX_FILE="+filepath.Join(indexDirectory, "index"))
	runWithIndex := func(args ...string) (string, error) {
		settings := []string{"-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c", "core.fsmonitor=false"}
		return repo.runGit(ctx, append(settings, args...)...)
	}
	if _, err := runWithIndex("read-tree", commit); err != nil {
		return err
	}
	if _, err := runWithIndex("checkout-index", "--all", "--prefix="+filepath.ToSlash(c.mirror(tree))+"/"); err != nil {
		return err
	}
	entries, err := runWithIndex("ls-files", "--stage", "-z")
	if err != nil {
		return err
	}
	for entry := range strings.SplitSeq(entries, "\x00") {
		metadata, name, _ := strings.Cut(entry, "\t")
		if submodule := filepath.Join(tree, name); strings.HasPrefix(metadata, "160000 ") && exists(filepath.Join(submodule, ".git")) {
			if err := c.export(ctx, repository{tree: submodule}, strings.Fields(metadata)[1]); err != nil {
				return fmt.Errorf("submodule %s: %w", name, err)
			}
		}
	}
	return nil
}
