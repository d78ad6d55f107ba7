package launch

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gcprof/internal/jsparse"
	"gcprof/internal/launch/chromium"
	"gcprof/internal/launch/deno"
	"gcprof/internal/launch/instance"
	"gcprof/internal/launch/node"
	"gcprof/internal/recorder"
	"gcprof/internal/rewrite"
	"gcprof/sim"
)

// A Spec says what to run, and how.
type Spec struct {
	Target  string   // a file, a URL or sim:VARIANT
	Args    []string // for the target
	Command []string // in place of a Target: any command that starts Node or Deno
	Runtime string   // a name or a path; empty for the default
	Turn    string   // the function whose calls are turns, in a program

	// Attaches says that Target is the PID or the inspector's address of a process that is running.
	Attaches bool

	Dir     string   // the working directory; empty for gcprof's own
	Headed  bool     // show a page's window
	Env     []string // added to gcprof's own environment
	V8Flags []string

	// Scope, if set, names a function as Turn does, whose garbage the recording's ScopedBytes is to count.
	Scope string
	// Effects, if set, notes what the program does outside itself, and may redirect its writes.
	Effects *Effects
	// Edit, if set, changes scripts as they load.
	Edit rewrite.Editor

	Stdin          io.Reader // nil for none
	Stdout, Stderr io.Writer // nil to discard
}

// Name is the target as the user would write it.
func (s Spec) Name() string {
	if len(s.Command) > 0 {
		return strings.Join(s.Command, " ")
	}
	return s.Target
}

var htmlFile = regexp.MustCompile(`(?i)\.html?$`)

// IsPage reports whether a target is an .html file or a URL.
func IsPage(target string) bool { return chromium.IsURL(target) || htmlFile.MatchString(target) }

// File returns the absolute path of the target's file, unpacking it if it is the reference loop's.
func (s Spec) File() (path string, cleanUp func(), err error) {
	scriptDirectory, cleanUp, err := instance.Unpack()
	if err != nil {
		return "", func() {}, err
	}
	path, err = s.findFile(scriptDirectory)
	return path, cleanUp, err
}

func (s Spec) findFile(scriptDirectory string) (string, error) {
	if variant, isSim := strings.CutPrefix(s.Target, "sim:"); isSim {
		if !slices.Contains(sim.Variants, variant) {
			return "", fmt.Errorf("there is no sim:%s; the variants are sim:%s", variant, strings.Join(sim.Variants, ", sim:"))
		}
		return filepath.Join(scriptDirectory, "..", "sim", variant+".mjs"), nil
	}
	path := s.Target
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.Dir, path)
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s: no such file (to profile a command, put -- before it)", s.Target)
	case err != nil:
		return "", err
	case info.IsDir():
		return "", fmt.Errorf("%s is a directory; name the file to run", s.Target)
	}
	return filepath.Abs(path)
}

// resolve fills in the run's config from its spec, and returns what starts it.
func (r *Run) resolve() (start startFunc, err error) {
	spec, config := r.spec, &r.config
	if config.Loop = recorder.Whole; spec.Turn != "" {
		config.Loop = recorder.Calls
	}
	switch {
	case spec.Attaches:
		return node.Attach, nil
	case len(spec.Command) > 0:
		if err := checkHasSampler(spec.Command[0]); err != nil {
			return nil, err
		}
		if spec.Runtime != "" {
			return nil, errors.New("a command chooses its own runtime; leave out --runtime, or name a file instead")
		}
		if deno.IsDeno(spec.Command[0]) {
			return deno.Start, nil
		}
		return node.Start, nil
	case IsPage(spec.Target) && len(spec.Args) > 0:
		return nil, errors.New("a page takes no arguments; serve it, and put them in its URL")
	}
	if !chromium.IsURL(spec.Target) {
		if config.File, err = spec.findFile(config.ScriptDirectory); err != nil {
			return nil, err
		}
	}
	var runtime Runtime
	if IsPage(spec.Target) {
		if runtime, err = findBrowser(spec.Runtime); spec.Turn == "" {
			config.Loop = recorder.Frames
		}
	} else if runtime, err = FindRuntime(spec.Runtime); err == nil && runtime.Name == Chromium {
		err = fmt.Errorf("%s runs pages: name an .html file or a URL", runtime.Name)
	} else if err == nil {
		err = r.readExports()
	}
	config.RuntimePath = runtime.Path
	return startFuncs[runtime.Name], err
}

// readExports decides whether the run's file is a workload.
func (r *Run) readExports() error {
	exports, err := jsparse.ReadExports(r.config.File, "turn", "setup", "output")
	if errors.Is(err, jsparse.ErrNestingLimit) && jsparse.IsTypeScript(r.config.File) {
		return fmt.Errorf("%s: %w", r.spec.Target, err)
	}
	// Any other error is for the runtime to report, which may well parse what gcprof does not.
	switch {
	case r.spec.Turn != "":
	case exports.Has("turn"):
		r.config.Loop = recorder.Driven
	default:
		r.workloadExports = exports.Names
		if r.config.MayBeWorkload = exports.Dynamic || err != nil; r.config.MayBeWorkload {
			r.config.Env = append(r.config.Env, "GCPROF_MAY_BE_WORKLOAD=1")
		}
	}
	return nil
}
