package revision

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"gcprof/internal/launch"
)

// OpenFor checks out a revision of the repository that a target or a command is in,
// and returns how to run it there.
func OpenFor(ctx context.Context, spec launch.Spec, name string) (*Checkout, launch.Spec, error) {
	dir := "."
	if spec.Target != "" {
		if !exists(spec.Target) {
			return nil, spec, fmt.Errorf("%s is not a file here; --base needs one in a git repository", spec.Target)
		}
		dir = filepath.Dir(resolve(spec.Target))
	}
	c, err := Open(ctx, dir, name)
	if err != nil {
		return nil, spec, err
	}
	// A target outside the working directory's repository keeps that directory; a command cannot.
	if spec.Dir, err = c.Find("."); spec.Target != "" {
		spec.Target, err = c.Find(spec.Target)
	}
	if err != nil {
		return nil, spec, errors.Join(err, c.Close())
	}
	spec.Args = c.redirectArguments(spec.Args)
	if len(spec.Command) > 0 {
		spec.Command = append([]string{c.redirectExecutable(spec.Command[0])}, c.redirectArguments(spec.Command[1:])...)
	}
	spec.Env = slices.Concat(spec.Env, c.redirectEnvironment())
	return c, spec, nil
}

// findCounterpart returns the checkout's copy of an absolute path in the working tree, or else path. What the
// revision lacks, such as an ignored toolchain, stays the user's. A link is tried as itself and then as its target.
func (c *Checkout) findCounterpart(path string) string {
	if filepath.IsAbs(path) {
		for _, candidate := range []string{filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path)), resolve(path)} {
			if isUnder(c.tree, candidate) && exists(c.mirror(candidate)) {
				return c.mirror(candidate)
			}
		}
	}
	return path
}

// redirectExecutable looks name up here, since a process is started from gcprof's own PATH.
func (c *Checkout) redirectExecutable(name string) string {
	if path, err := exec.LookPath(name); err == nil && c.findCounterpart(path) != path {
		return c.findCounterpart(path)
	}
	return name
}

// redirectArguments replaces arguments that are absolute paths, alone or as in --flag=PATH.
func (c *Checkout) redirectArguments(arguments []string) (redirected []string) {
	for _, argument := range arguments {
		if flag, value, found := strings.Cut(argument, "="); found && !filepath.IsAbs(argument) {
			redirected = append(redirected, flag+"="+c.findCounterpart(value))
		} else {
			redirected = append(redirected, c.findCounterpart(argument))
		}
	}
	return redirected
}

// redirectEnvironment overrides the variables that lead into the working tree when gcprof runs in an npm script.
func (c *Checkout) redirectEnvironment() (overrides []string) {
	for _, name := range []string{"PATH", "NODE_PATH", "INIT_CWD", "npm_config_local_prefix"} {
		paths := filepath.SplitList(os.Getenv(name))
		redirected := make([]string, len(paths))
		for i, path := range paths {
			redirected[i] = c.findCounterpart(path)
		}
		if !slices.Equal(paths, redirected) {
			overrides = append(overrides, name+"="+strings.Join(redirected, string(filepath.ListSeparator)))
		}
	}
	return overrides
}
