//go:build !windows

package revision

import (
	"os"
	"path/filepath"
)

func evaluateLinks(path string) (string, error) { return filepath.EvalSymlinks(path) }

func createLink(target, path string) error { return os.Symlink(target, path) }
