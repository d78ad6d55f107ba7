package host

import (
	"cmp"
	"io"
	"os"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"gcprof/engine/internal/value"
)

// nodeVersion is the Node whose behaviour the differ's corpus holds the engine to.
const nodeVersion = "24.16.0"

// nodeNames are Node's words for systems and processors, where they are not Go's.
var nodeNames = map[string]string{"windows": "win32", "solaris": "sunos", "amd64": "x64", "386": "ia32", "ppc64le": "ppc64"}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func (h *Host) processConstants() []field {
	return []field{
		{"timeOrigin", h.agent.Number(float64(h.started.UnixMicro()) / 1000)},
		{"processorCount", value.Int(runtime.NumCPU())},
	}
}

func (h *Host) processNatives() []native {
	a := h.agent
	return []native{
		{"now", func(call) Value { return a.TempNumber(milliseconds(time.Since(h.started))) }},
		{"processFacts", h.processFacts},
		{"memoryUsage", h.memoryUsage},
		{"cpuUsage", func(call) Value {
			user, system := cpuTime()
			return h.object(field{"user", value.Int(int(user.Microseconds()))}, field{"system", value.Int(int(system.Microseconds()))})
		}},
		{"cwd", func(call) Value {
			folder, err := os.Getwd()
			return h.outcome(a.String(folder), err, "uv_cwd")
		}},
		{"chdir", func(c call) Value {
			if h.options.Restricted {
				return h.denyAccess("chdir '" + c.text(0) + "'")
			}
			return h.outcome(value.Undefined, os.Chdir(c.text(0)), "chdir", c.text(0))
		}},
		{"exit", func(c call) Value {
			a.Terminate(Exit{c.integer(0)})
			return value.Undefined
		}},
		{"write", h.write},
		{"terminalWidth", func(c call) Value { return value.Int(terminalWidth(h.standardWriter(c.integer(0)))) }},
		{"hasColors", func(c call) Value { return value.Bool(h.hasColors(c.integer(0))) }},
	}
}

func (h *Host) processFacts(call) Value {
	a := h.agent
	env := a.NewPlainObject()
	for _, variable := range h.options.Env {
		if name, text, found := strings.Cut(variable, "="); found {
			a.CreateDataProperty(env, a.ToPropertyKey(a.String(name)), a.String(text))
		}
	}
	executable, _ := os.Executable() // It is empty where the system cannot say.
	return h.object(
		field{"versions", h.object(field{"node", a.String(nodeVersion)}, field{"gcprof", a.String(cmp.Or(h.options.Version, "devel"))})},
		field{"arch", a.String(cmp.Or(nodeNames[runtime.GOARCH], runtime.GOARCH))},
		field{"platform", a.String(cmp.Or(nodeNames[runtime.GOOS], runtime.GOOS))},
		field{"env", env},
		field{"argv", h.stringArray(append([]string{executable}, h.options.Argv...))},
		field{"argv0", a.String(os.Args[0])},
		field{"execPath", a.String(executable)},
		field{"pid", value.Int(os.Getpid())},
		field{"ppid", value.Int(os.Getppid())},
	)
}

// memoryUsage gives the engine's own figures, not those that V8 would have.
func (h *Host) memoryUsage(call) Value {
	mapped := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(mapped)
	buffers := 0
	for i := range h.agent.Buffers {
		buffers += cap(h.agent.Buffers[i].Data)
	}
	used := value.Int(h.agent.Size() - buffers)
	return h.object(
		field{"rss", value.Int(int(mapped[0].Value.Uint64() - mapped[1].Value.Uint64()))},
		field{"heapTotal", used},
		field{"heapUsed", used},
		field{"external", value.Int(buffers)},
		field{"arrayBuffers", value.Int(buffers)},
	)
}

// standardWriter returns stdout or stderr by its descriptor, and nil for any other.
func (h *Host) standardWriter(descriptor int) io.Writer {
	switch descriptor {
	case 1:
		return cmp.Or(h.options.Stdout, io.Discard)
	case 2:
		return cmp.Or(h.options.Stderr, io.Discard)
	}
	return nil
}

// terminalWidth is 0 for anything but a terminal.
func terminalWidth(w io.Writer) int {
	file, isFile := w.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	width, _, _ := term.GetSize(int(file.Fd()))
	return max(width, 1)
}

func (h *Host) hasColors(descriptor int) bool {
	for _, variable := range h.options.Env {
		if level, isForced := strings.CutPrefix(variable, "FORCE_COLOR="); isForced {
			return slices.Contains([]string{"", "1", "2", "3", "true"}, level)
		}
	}
	isRefused := slices.ContainsFunc(h.options.Env, func(variable string) bool {
		return strings.HasPrefix(variable, "NO_COLOR=") || variable == "TERM=dumb"
	})
	return !isRefused && terminalWidth(h.standardWriter(descriptor)) > 0
}
