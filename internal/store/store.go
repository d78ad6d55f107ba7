// Package store writes gcprof's files: atomically, and never over an earlier
// one unless the user named it.
package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/natefinch/atomic"
)

// Check reports now whether a file could be written later. An empty path stands
// for a new file in the working directory.
func Check(path string) error {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return fmt.Errorf("cannot write %s: it is a folder", path)
	case err == nil && !info.Mode().IsRegular():
		return nil
	case err == nil && info.Mode().Perm()&0o222 == 0:
		return fmt.Errorf("cannot write %s: it is read-only", path)
	}
	trial, err := os.CreateTemp(filepath.Dir(path), ".gcprof-")
	if err != nil {
		if path == "" {
			return fmt.Errorf("cannot save the recording in this folder (%w); name another place with -o", errors.Unwrap(err))
		}
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	trial.Close()
	return os.Remove(trial.Name())
}

// Write replaces the file with all that write writes, or leaves it as it was.
func Write(path string, write func(io.Writer) error) error {
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, content.Bytes(), 0) // a device or a pipe must not be replaced
	}
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		path = linked
	}
	if err := atomic.WriteFile(path, &content); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if info == nil {
		return os.Chmod(path, 0o644)
	}
	return nil
}

var notPlain = regexp.MustCompile(`[^\pL\pN_]+`)

// WriteNew writes a pprof file in the working directory, under the first free
// name made from the target's, and returns that name.
func WriteNew(target string, write func(io.Writer) error) (string, error) {
	words := strings.Fields(target + " run")
	base := filepath.Base(words[max(0, len(words)-2)])
	stem := []rune(strings.Trim(notPlain.ReplaceAllString(strings.TrimSuffix(base, filepath.Ext(base)), "-"), "-"))
	for n := 1; ; n++ {
		path := fmt.Sprintf("gcprof-%s-%d.pb.gz", string(stem[:min(len(stem), 40)]), n)
		claim, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return "", err
		}
		claim.Close()
		if err := Write(path, write); err != nil {
			os.Remove(path)
			return "", err
		}
		return path, nil
	}
}
