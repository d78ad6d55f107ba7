package launch

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gcprof/internal/launch/chromium"
	"gcprof/internal/launch/deno"
	"gcprof/internal/launch/embedded"
	"gcprof/internal/launch/instance"
	"gcprof/internal/launch/node"
	"gcprof/internal/process"
)

// The runtimes' names.
const (
	Node     = "node"
	Deno     = "deno"
	Chromium = "chromium"
	Engine   = "engine"
)

// NoInlining is the V8 flags with which every function keeps a frame, and so is charged its own garbage.
var NoInlining = []string{"--no-turbo-inlining", "--no-maglev-inlining"}

// A Runtime is a program that runs JavaScript.
type Runtime struct {
	Name string
	Path string
}

// A startFunc starts or finds a program.
type startFunc func(context.Context, instance.Config) (instance.Instance, error)

var startFuncs = map[string]startFunc{Node: node.Start, Deno: deno.Start, Engine: embedded.Start, Chromium: chromium.Start}

// Command is the command line that runs a file without profiling it; nil for a browser.
func (r Runtime) Command(file string, args ...string) []string {
	runArgs, runsFiles := map[string][]string{Node: nil, Deno: deno.RunArgs, Engine: embedded.RunArgs}[r.Name]
	if !runsFiles {
		return nil
	}
	return slices.Concat([]string{r.Path}, runArgs, []string{file}, args)
}

var runtimeWithoutSampler = regexp.MustCompile(`(?i)^(bun|firefox|safari)\b`)

func checkHasSampler(command string) error {
	if name := runtimeWithoutSampler.FindString(filepath.Base(command)); name != "" {
		return fmt.Errorf("%s has no sampling heap profiler, which only V8 offers; use --runtime node, deno, chromium or engine", name)
	}
	return nil
}

// FindRuntime finds a runtime by name or path. No name means Node if it is on
// PATH, and otherwise the embedded engine.
func FindRuntime(name string) (Runtime, error) {
	if name == "" {
		name = Node
		if _, err := exec.LookPath(Node); err != nil {
			name = Engine
		}
	}
	if name == Engine {
		self, err := os.Executable()
		return Runtime{Engine, self}, err
	}
	if err := checkHasSampler(name); err != nil {
		return Runtime{}, err
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return Runtime{}, fmt.Errorf("cannot find the runtime %q; --runtime takes node, engine, deno, chromium or the path of one", name)
	}
	if path, err = filepath.Abs(path); err != nil {
		return Runtime{}, err
	}
	version, err := process.ReadVersion(path)
	switch isNode, tooOld := node.CheckVersion(version); {
	case isNode:
		return Runtime{Node, path}, tooOld
	case strings.HasPrefix(version, "deno "):
		return Runtime{Deno, path}, nil
	case strings.Contains(version, "Chrom") || strings.Contains(version, "Edge"):
		return Runtime{Chromium, path}, nil
	case err != nil:
		return Runtime{}, err
	}
	return Runtime{}, fmt.Errorf("%s is not Node, Deno or Chromium, going by its --version", path)
}

// findBrowser finds the browser that --runtime names, or any if it names none.
func findBrowser(name string) (Runtime, error) {
	if name == "" || name == Chromium {
		path, err := chromium.Find()
		return Runtime{Chromium, path}, err
	}
	found, err := FindRuntime(name)
	if err == nil && found.Name != Chromium {
		err = fmt.Errorf("%s cannot run a page; leave out --runtime, or name a Chromium", name)
	}
	return found, err
}
