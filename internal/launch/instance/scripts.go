package instance

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"

	"gcprof/internal/recorder/meter"
	"gcprof/sim"
)

//go:embed js/*.cjs js/*.mjs bin/node
var scripts embed.FS

// Inject returns an expression that runs one of gcprof's scripts, and calls its start with the settings. It is for threads that
// cannot require files. The script may require the meter's modules, those below, and through loadBuiltin the runtime's own.
func Inject(name string, settings any, loadBuiltin string) string {
	sources := meter.Scripts()
	for _, name := range []string{name, "notices.cjs", "effects.cjs"} {
		source, _ := scripts.ReadFile("js/" + name) // it is embedded
		sources[name] = string(source)
	}
	return fmt.Sprintf("%s.start(%s)", meter.Bundle(sources, name, loadBuiltin), EncodeJSON(settings))
}

// Unpack puts gcprof's scripts (in js/ and bin/) and the reference loop (in sim/) on disk,
// and returns the path of js/. They go to the user's cache, under a name made
// from their content, so that the paths in a recording of the sim still open later.
func Unpack() (scriptDirectory string, cleanUp func(), err error) {
	files := map[string][]byte{}
	for name, source := range meter.Scripts() {
		files["js/"+name] = []byte(source)
	}
	for prefix, tree := range map[string]fs.FS{"": scripts, "sim": sim.FS} {
		err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files[path.Join(prefix, name)], err = fs.ReadFile(tree, name)
			}
			return err
		})
		if err != nil {
			return "", nil, err
		}
	}
	if cache, err := os.UserCacheDir(); err == nil {
		// Run in a directory named gcprof, pprof -list would cut a path after any directory of that name, and lose the file.
		root := filepath.Join(cache, "gcprof-scripts", hashFiles(files))
		if writeFiles(files, root) == nil {
			return filepath.Join(root, "js"), func() {}, nil
		}
	}
	// Containers and CI runners often have no home to write to.
	root, err := os.MkdirTemp("", "gcprof-")
	if err != nil {
		return "", nil, err
	}
	return filepath.Join(root, "js"), func() { os.RemoveAll(root) }, writeFiles(files, root)
}

func hashFiles(files map[string][]byte) string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(hash, "%s %d %s", name, len(files[name]), files[name])
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:4])
}

// writeFiles writes those of the files that are missing from root, or damaged. Another gcprof may be doing the same.
func writeFiles(files map[string][]byte, root string) error {
	for name, content := range files {
		file := filepath.Join(root, name)
		if existing, err := os.ReadFile(file); err != nil || !bytes.Equal(existing, content) {
			if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
				return err
			}
			if err := atomic.WriteFile(file, bytes.NewReader(content)); err != nil {
				return err
			}
		}
		if path.Dir(name) == "bin" {
			if err := os.Chmod(file, 0o700); err != nil {
				return err
			}
		}
	}
	return nil
}
