package revision

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An installation is one of the user's node_modules directories.
type installation struct {
	path   string // beside a directory of the working tree, or above it
	source string // path, resolved
	links  []link // at any depth
}

type link struct{ path, target string }

// cacheDirectories, in node_modules, hold what tools compiled from the working tree.
var cacheDirectories = []string{".cache", ".tmp", ".vite", ".vite-temp", ".vitest"}

func isCache(path string) bool {
	return slices.Contains(cacheDirectories, filepath.Base(path)) && filepath.Base(filepath.Dir(path)) == "node_modules"
}

func readInstallation(ctx context.Context, path string) (installation, error) {
	found := installation{path: path, source: resolve(path)}
	err := filepath.WalkDir(found.source, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && isCache(path) {
			return filepath.SkipDir
		}
		target, err := readLink(path, entry)
		if err != nil {
			return err
		}
		if target != "" {
			found.links = append(found.links, link{path, target})
		}
		return ctx.Err()
	})
	return found, err
}

// An installer gives a checkout the user's packages.
type installer struct {
	*Checkout
	installations []installation
	manifests     []string // the working tree's path for each package.json of the revision

	// Node resolves a package's imports from its real path. So if any link leads into the working tree, each
	// package needs a real path in the checkout. Otherwise a link to the user's package is enough, and is faster.
	clonesPackages bool
	pendingLinks   []link
}

// installPackages gives each directory of the checkout, and each above it, the node_modules that the user's has.
func (c *Checkout) installPackages(ctx context.Context) error {
	in := installer{Checkout: c}
	directories, err := in.scanCheckout()
	if err != nil {
		return err
	}
	for _, dir := range listAncestors(c.tree) {
		if manifest := filepath.Join(dir, "package.json"); exists(manifest) {
			if err := copyFile(manifest, c.mirror(manifest)); err != nil {
				return err
			}
		}
		directories = append(directories, dir)
	}
	for _, dir := range directories {
		if path := filepath.Join(dir, "node_modules"); isDirectory(path) {
			found, err := readInstallation(ctx, path)
			if err != nil {
				return err
			}
			in.installations = append(in.installations, found)
		}
	}
	in.clonesPackages = slices.ContainsFunc(in.installations, in.linksToProject)
	if err := in.checkInstallations(ctx); err != nil {
		return err
	}
	for _, found := range in.installations {
		if err := in.installDirectory(ctx, found.source, c.mirror(found.path)); err != nil {
			return err
		}
	}
	// Links come last, so that nothing is written through one into the user's files.
	for _, pending := range in.pendingLinks {
		if err := createLink(pending.target, pending.path); err != nil {
			return err
		}
	}
	return nil
}

// scanCheckout returns the working tree's path for each directory of the revision. It also notes the
// manifests, and redirects committed links that name the working tree by an absolute path.
func (in *installer) scanCheckout() (directories []string, err error) {
	err = filepath.WalkDir(in.root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		original := filepath.Join(in.tree, strings.TrimPrefix(path, in.root))
		switch target, _ := readLink(path, entry); { // a link that cannot be followed leads nowhere
		case target != "" && isUnder(in.tree, target) && !isUnder(in.temp, target):
			if err := os.Remove(path); err != nil {
				return err
			}
			return createLink(in.mirror(target), path)
		case entry.IsDir() && entry.Name() == "node_modules":
			return filepath.SkipDir
		case entry.IsDir():
			directories = append(directories, original)
		case entry.Name() == "package.json":
			in.manifests = append(in.manifests, original)
		}
		return nil
	})
	return directories, err
}

// findInstallation returns the installation that holds a resolved path.
func (in *installer) findInstallation(path string) (installation, bool) {
	for _, found := range in.installations {
		if isUnder(found.source, path) {
			return found, true
		}
	}
	return installation{}, false
}

func (in *installer) linksToProject(found installation) bool {
	return slices.ContainsFunc(found.links, func(l link) bool { return in.isProjectPath(l.target) && !isUnder(found.source, l.target) })
}

// redirectLink returns where a link to target must lead in the checkout.
func (in *installer) redirectLink(target string) string {
	if found, isInstalled := in.findInstallation(target); isInstalled && in.clonesPackages {
		return filepath.Join(in.mirror(found.path), strings.TrimPrefix(target, found.source))
	} else if !isInstalled && in.isProjectPath(target) {
		return in.mirror(target)
	}
	return target
}

// installDirectory reproduces source at destination, and keeps the packages that are committed there.
func (in *installer) installDirectory(ctx context.Context, source, destination string) error {
	if info, err := os.Lstat(destination); err == nil && !info.IsDir() {
		return nil // a committed link
	}
	entries, err := os.ReadDir(source)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(destination, 0o700); err != nil {
		return err
	}
	for _, entry := range entries {
		from, to := filepath.Join(source, entry.Name()), filepath.Join(destination, entry.Name())
		target, err := readLink(from, entry)
		_, statErr := os.Lstat(to)
		switch isCommitted := statErr == nil; {
		case err != nil || isCache(to):
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), "@") || entry.Name() == ".bin" || in.clonesPackages && !isCommitted):
			err = in.installDirectory(ctx, from, to)
		case isCommitted:
		case target != "":
			in.pendingLinks = append(in.pendingLinks, link{to, in.redirectLink(target)})
		case entry.IsDir():
			in.pendingLinks = append(in.pendingLinks, link{to, from})
		case filepath.Base(destination) == "node_modules":
			// Package managers rewrite their state files in place, which a hard link would pass on to the user's.
			err = copyFile(from, to)
		default:
			err = cloneFile(from, to)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
