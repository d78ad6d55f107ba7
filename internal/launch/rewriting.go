package launch

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"gcprof/internal/jsparse"
	"gcprof/internal/launch/chromium"
	"gcprof/internal/launch/instance"
	"gcprof/internal/model"
	"gcprof/internal/rewrite"
	"gcprof/internal/sourcemaps"
)

// A turnError is that of a --turn that picks out no single function.
type turnError struct{ error }

// startRewriting sets the config's Session and the load hooks' environment, if the run has anything to rewrite.
func (r *Run) startRewriting() error {
	spec := r.spec
	compiles := jsparse.IsTypeScript(spec.Target) && !strings.HasPrefix(filepath.Base(spec.Runtime), Deno)
	if spec.Attaches || spec.Turn == "" && spec.Scope == "" && spec.Edit == nil && !compiles {
		return nil
	}
	editors := []rewrite.Editor{spec.Edit}
	if spec.Turn != "" {
		r.turn = rewrite.NewTurn(spec.Turn, func(err error) { r.cancel(turnError{err}) })
		editors = append(editors, r.turn.Edit)
	}
	if spec.Scope != "" {
		editors = append(editors, rewrite.NewScope(spec.Scope, func(err error) { r.cancel(turnError{err}) }).Edit)
	}
	r.config.Session = rewrite.NewSession(editors...)
	mailbox, stop, err := r.config.Session.Serve()
	if err != nil {
		return fmt.Errorf("making a directory for the load hooks: %w", err)
	}
	r.cleanUps = append(r.cleanUps, stop)
	r.config.Env = append(r.config.Env, rewrite.MailboxVariable+"="+mailbox, "GCPROF_TYPESCRIPT="+map[bool]string{true: "1"}[compiles])
	return nil
}

// loadScript returns a script as it was before any rewriting, or its source map.
func (r *Run) loadScript(location string) ([]byte, error) {
	if r.config.Session != nil {
		if source, found := r.config.Session.Source(location); found {
			return []byte(source), nil
		}
	}
	return r.config.Sources.Load(location)
}

// mapToOriginalSources gives a recording's frames the files, lines and names that the user wrote.
func (r *Run) mapToOriginalSources(recording *model.Recording) {
	if r.config.Session != nil {
		r.config.Session.Restore(recording)
	}
	maps := sourcemaps.New(r.loadScript)
	maps.Rewrite(recording)
	if !chromium.IsURL(r.spec.Target) {
		return
	}
	localFiles := map[string]string{}
	for file := range instance.ListFiles(recording) {
		localFiles[file] = r.findLocalCopy(file, maps)
	}
	for sample := range recording.AllSamples() {
		for _, frame := range sample.Stack {
			frame.File = cmp.Or(localFiles[frame.File], frame.File)
		}
	}
}

// findLocalCopy returns the file on disk that a development server has served at a URL, or "". It must have the very same text.
func (r *Run) findLocalCopy(address string, maps *sourcemaps.Resolver) string {
	parsed, err := url.Parse(address)
	if err != nil || !chromium.IsURL(address) {
		return ""
	}
	file, isAbsolute := strings.CutPrefix(parsed.Path, "/@fs") // as Vite serves what is outside its root
	if !isAbsolute {
		file, _ = filepath.Abs(filepath.Join(r.spec.Dir, "."+file)) // a failure leaves nothing to read
	}
	served, found := maps.Source(address)
	if onDisk, _ := maps.Source(file); !found || served == "" || onDisk != served {
		return ""
	}
	return file
}
