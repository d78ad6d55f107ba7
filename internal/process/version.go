package process

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// ReadVersion returns what an executable prints for --version. If it fails with a message, as Node
// does for a bad NODE_OPTIONS, the error has the first line of that.
func ReadVersion(path string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "--version")
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	if failure, hasFailed := errors.AsType[*exec.ExitError](err); hasFailed && len(failure.Stderr) > 0 {
		line, _, _ := bytes.Cut(failure.Stderr, []byte("\n"))
		return "", fmt.Errorf("%s --version failed: %s", filepath.Base(path), line)
	}
	return strings.TrimSpace(string(output)), nil
}
