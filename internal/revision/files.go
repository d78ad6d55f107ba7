package revision

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// resolve returns a path as runtimes report it: absolute, and without links as far as it exists.
func resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := evaluateLinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

// readLink returns the final target of a symbolic link or a junction, which may not exist, or "" for any other entry.
func readLink(path string, entry fs.DirEntry) (string, error) {
	// Go reports a junction as irregular, like the other reparse points, for which Readlink fails.
	if entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) == 0 {
		return "", nil
	}
	target, err := os.Readlink(path)
	if err != nil && entry.Type()&fs.ModeSymlink == 0 {
		return "", nil
	} else if err != nil {
		return "", err
	}
	resolved, err := evaluateLinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		return resolve(target), nil
	} else if err != nil {
		return "", fmt.Errorf("following the link %s: %w", path, err)
	}
	return resolved, nil
}

// cloneFile gives a file a second real path: a hard link or, across file systems, a copy.
func cloneFile(source, destination string) error {
	if os.Link(source, destination) == nil {
		return nil
	}
	return copyFile(source, destination)
}

func copyFile(source, destination string) error {
	info, err := os.Stat(source)
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	input, err := os.Open(source)
	if err != nil {
		return err
	}
	defer input.Close()
	output, err := os.OpenFile(destination, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(output, input)
	return errors.Join(err, output.Close())
}

// listAncestors returns the directories above path, innermost first.
func listAncestors(path string) (ancestors []string) {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		ancestors = append(ancestors, filepath.Dir(path))
	}
	return ancestors
}

func isUnder(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
