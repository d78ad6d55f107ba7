package launch

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// shellRedirection finds a command line that writes a file without the program's help.
var shellRedirection = regexp.MustCompile(`>[^&]|\btee\b`)

// Effects is a log of what the runs of a program do outside themselves; see effects.cjs.
type Effects struct {
	directory    string
	isRedirected bool
	shellCommand string // that redirects output to a file
}

// NewEffects returns an empty log, which must be closed.
func NewEffects() (*Effects, error) {
	directory, err := os.MkdirTemp("", "gcprof-effects-")
	return &Effects{directory: directory}, err
}

// Close removes the log, and all that redirected runs have written.
func (e *Effects) Close() { os.RemoveAll(e.directory) }

// Redirected returns the Effects of runs whose writes go to temporary copies of the files.
func (e *Effects) Redirected() *Effects { return &Effects{directory: e.directory, isRedirected: true} }

func (e *Effects) logPath() string { return filepath.Join(e.directory, "log") }

// An effect is a line of the log.
type effect struct {
	Write        bool   `json:"write"`
	Listen       string `json:"listen"` // a port, or the path of a socket
	Connect      string `json:"connect"`
	Irreversible string `json:"irreversible"`
}

// An EffectSummary is what a program has done so far.
type EffectSummary struct {
	WroteFiles bool
	// Irreversible completes "the program …" with an effect that another run would repeat, or is empty.
	Irreversible string
}

// Read sums up the log.
func (e *Effects) Read() (summary EffectSummary) {
	text, _ := os.ReadFile(e.logPath()) // there is none until the first effect
	var effects []effect
	for line := range bytes.Lines(text) {
		var next effect
		if json.Unmarshal(line, &next) == nil {
			effects = append(effects, next)
		}
	}
	if e.shellCommand != "" {
		summary.Irreversible = fmt.Sprintf("is started by %.60q, which writes a file", e.shellCommand)
	}
	for _, next := range slices.Backward(effects) {
		summary.WroteFiles = summary.WroteFiles || next.Write
		if next.Irreversible != "" {
			summary.Irreversible = next.Irreversible
		} else if next.Connect != "" && !slices.Contains(effects, effect{Listen: next.Connect}) {
			summary.Irreversible = "connected to a server that it did not start, at " + next.Connect
		}
	}
	return summary
}
