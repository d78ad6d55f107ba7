package revision

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// checkInstallations refuses the layouts in which the revision would run code that is not its own.
func (in *installer) checkInstallations(ctx context.Context) error {
	checked := map[string]bool{}
	for _, found := range in.installations {
		for _, l := range found.links {
			if _, isInstalled := in.findInstallation(l.target); isInstalled || isUnder(in.tree, l.target) || !isDirectory(l.target) {
				continue
			}
			if err := in.checkSharedInstallation(found, l); err != nil {
				return err
			}
			if err := in.checkExternalPackage(ctx, l, checked); err != nil {
				return err
			}
		}
	}
	return in.checkCopiedPackages(ctx)
}

// checkSharedInstallation fails if node_modules belongs to another checkout, and l to that one's workspace.
func (in *installer) checkSharedInstallation(found installation, l link) error {
	relative, err := filepath.Rel(filepath.Dir(found.source), l.target)
	if err == nil && slices.Contains(in.manifests, filepath.Join(filepath.Dir(found.path), relative, "package.json")) {
		return fmt.Errorf("%s is another checkout's, so both sides would run %s; install the packages in this one", found.path, l.target)
	}
	return nil
}

// checkExternalPackage fails if a package outside the repository would find the working tree's packages from its real path.
func (in *installer) checkExternalPackage(ctx context.Context, l link, checked map[string]bool) error {
	for _, dir := range append([]string{l.target}, listAncestors(l.target)...) {
		path := filepath.Join(dir, "node_modules")
		if checked[path] || !isDirectory(path) {
			continue
		}
		checked[path] = true
		found, err := readInstallation(ctx, path)
		if err != nil {
			return err
		}
		if in.linksToProject(found) {
			return fmt.Errorf("%s links to %s, which can import the working tree through %s; install that package instead, or name both targets", l.path, l.target, path)
		}
	}
	return nil
}

type manifest struct {
	Name                 string            `json:"name"`
	Dependencies         map[string]string `json:"dependencies"`
	DevDependencies      map[string]string `json:"devDependencies"`
	OptionalDependencies map[string]string `json:"optionalDependencies"`
}

// checkCopiedPackages fails if a local dependency that has changed is installed as a copy, which both sides would run.
func (in *installer) checkCopiedPackages(ctx context.Context) error {
	manifests, directoryByName := make([]manifest, len(in.manifests)), map[string]string{}
	for i, path := range in.manifests {
		content, _ := os.ReadFile(in.mirror(path))
		_ = json.Unmarshal(content, &manifests[i]) // an invalid one, such as a test's fixture, installs nothing
		directoryByName[manifests[i].Name] = filepath.Dir(path)
	}
	for i, m := range manifests {
		dependencies := map[string]string{}
		for _, group := range []map[string]string{m.DevDependencies, m.OptionalDependencies, m.Dependencies} {
			maps.Copy(dependencies, group)
		}
		for _, name := range slices.Sorted(maps.Keys(dependencies)) {
			var source string
			if version := dependencies[name]; strings.HasPrefix(version, "workspace:") {
				source = directoryByName[name]
			} else if strings.HasPrefix(version, "file:") || strings.HasPrefix(version, ".") {
				source = filepath.Join(filepath.Dir(in.manifests[i]), strings.TrimPrefix(version, "file:"))
			}
			installed := findInstalledPackage(in.manifests[i], name)
			if _, isCopy := in.findInstallation(installed); !isCopy || !slices.Contains(in.manifests, filepath.Join(source, "package.json")) {
				continue
			}
			// Unlike git diff, diff-index never refreshes the user's index. With a patch it compares contents.
			changes, err := in.repository.runGit(ctx, "diff-index", "--patch", in.commit, "--", source)
			if err != nil {
				return err
			}
			if changes != "" {
				return fmt.Errorf("%s has changed, but both sides would run its copy in %s; install it as a link, or name both targets", source, installed)
			}
		}
	}
	return nil
}

// findInstalledPackage returns the real path of the package that importer gets for name, or "".
func findInstalledPackage(importer, name string) string {
	for _, dir := range listAncestors(importer) {
		if path := filepath.Join(dir, "node_modules", name); exists(path) {
			return resolve(path)
		}
	}
	return ""
}
