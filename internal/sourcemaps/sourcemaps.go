// Package sourcemaps turns positions in generated JavaScript into the files,
// lines and function names that the user wrote. It reads inline, external and
// index maps.
package sourcemaps

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"gcprof/internal/model"
)

// A Resolver finds and keeps the source maps of scripts. It is not safe for concurrent use.
type Resolver struct {
	load     Loader
	scripts  map[string]*script // nil for a script without a usable map
	embedded map[string]string  // the original files that the maps carry
	texts    map[string]*text   // nil for an original file that cannot be read
	broken   []string
}

type script struct {
	*Map
	text *text
}

// New returns a Resolver that reads through load, or through ReadFile if that is nil.
func New(load Loader) *Resolver {
	if load == nil {
		load = ReadFile
	}
	return &Resolver{load: load, scripts: map[string]*script{}, embedded: map[string]string{}, texts: map[string]*text{}}
}

// Map returns a script's source map, or nil if it has none or a broken one.
func (r *Resolver) Map(file string) *Map {
	if s := r.script(file); s != nil {
		return s.Map
	}
	return nil
}

func (r *Resolver) script(file string) *script {
	s, seen := r.scripts[file]
	if seen || file == "" {
		return s
	}
	s, err := r.readScript(file)
	// Packages often name maps that they do not ship, and the user cannot mend that.
	isUnshipped := errors.Is(err, fs.ErrNotExist) && strings.Contains(filepath.ToSlash(file), "/node_modules/")
	if err != nil && !isUnshipped {
		r.broken = append(r.broken, fmt.Sprintf("%s (%v)", file, err))
	}
	r.scripts[file] = s
	return s
}

func (r *Resolver) readScript(file string) (*script, error) {
	data, err := r.load(file)
	if err != nil {
		return nil, nil // as for the runtime's own scripts
	}
	code := strings.TrimPrefix(string(data), byteOrderMark)
	reference, location := mapReference(code), file
	switch {
	case reference == "":
		return nil, nil
	case strings.HasPrefix(reference, "data:"):
		data, err = decodeDataURL(reference)
	default:
		location = resolve(file, reference)
		if !isURL(location) {
			location, _, _ = strings.Cut(location, "?")
		}
		data, err = r.load(location)
	}
	if err != nil {
		return nil, err
	}
	m, err := Parse(data, location)
	if err != nil {
		return nil, err
	}
	for _, source := range m.sources {
		if source.content != nil {
			r.embedded[source.file] = *source.content
		}
	}
	return &script{m, newText(code)}, nil
}

// Original returns where a position in a script came from. Without a map that
// covers it, it returns the position unchanged, and false.
func (r *Resolver) Original(file string, line, column int) (Position, bool) {
	if m := r.Map(file); m != nil {
		if position, found := m.Lookup(line, column); found {
			return position, true
		}
	}
	return Position{File: file, Line: line, Column: column}, false
}

// Source returns the text of a file that Original or Frame has named: the copy
// in its map if there is one, and otherwise the file.
func (r *Resolver) Source(file string) (string, bool) {
	content, found := r.embedded[file]
	if !found {
		// The loader would give what ran, which for a TypeScript file is not its text.
		load := ReadFile
		if isURL(file) {
			load = r.load
		}
		data, err := load(file)
		content, found = string(data), err == nil
	}
	return strings.TrimPrefix(content, byteOrderMark), found
}

func (r *Resolver) sourceText(file string) *text {
	t, seen := r.texts[file]
	if !seen {
		if content, found := r.Source(file); found {
			t = newText(content)
		}
		r.texts[file] = t
	}
	return t
}

// Frame returns a frame with its original file, position and function name.
func (r *Resolver) Frame(frame model.Frame) model.Frame {
	if frame.Line == 0 {
		return frame
	}
	s := r.script(frame.File)
	if s == nil {
		return frame
	}
	isTopLevel := frame.Line == 1 && frame.Column <= 1 && isAnonymous(frame.Function)
	if isTopLevel && len(s.sources) == 1 {
		frame.File = s.sources[0].file
		return frame
	}
	at, found := s.Lookup(frame.Line, frame.Column)
	if !found || isTopLevel {
		if slices.ContainsFunc(s.sources, func(from source) bool { return from.file == frame.File }) {
			// A helper that a loader added has the file's name, but is on none of its lines.
			frame.Line, frame.Column, frame.Start = 0, 0, 0
		}
		return frame
	}
	original := model.Frame{Function: frame.Function, File: at.File, Line: at.Line, Column: at.Column, Start: at.Line}
	if isAnonymous(frame.Function) {
		if name := r.nameInSource(at); name != "" && s.startsFunction(frame) {
			original.Function = name
		}
		return original
	}
	var defined int
	original.Function, defined = r.originalName(s, frame.Function, s.text.offset(frame.Line, frame.Column))
	if defined >= 0 && !s.startsFunction(frame) {
		if start, found := s.Lookup(s.text.position(defined)); found && start.File == at.File {
			original.Start = min(start.Line, at.Line)
		}
	}
	return original
}

// startsFunction tells a frame at a function's start from one at an allocation within it.
func (s *script) startsFunction(frame model.Frame) bool {
	after := s.text.content[s.text.offset(frame.Line, frame.Column):]
	return frame.Line == frame.Start && parametersAt().MatchString(after[:min(contextBytes, len(after))])
}

func isAnonymous(function string) bool { return function == "" || function == "(anonymous)" }

// Rewrite gives all of a recording's frames their original files, positions and
// names. Frames whose maps are broken stay as they are, with one warning for all.
// A recording must be rewritten only once.
func (r *Resolver) Rewrite(recording *model.Recording) {
	done := map[*model.Frame]bool{}
	originals := map[model.Frame]model.Frame{}
	for sample := range recording.AllSamples() {
		for _, frame := range sample.Stack {
			if done[frame] {
				continue
			}
			original, seen := originals[*frame]
			if !seen {
				original = r.Frame(*frame)
				originals[*frame] = original
			}
			*frame, done[frame] = original, true
		}
	}
	if len(r.broken) == 0 {
		return
	}
	which := slices.Min(r.broken)
	if len(r.broken) > 1 {
		which += fmt.Sprintf(" and of %d more", len(r.broken)-1)
	}
	recording.Warn("Positions are those of the generated code where the source map is unusable: that of " + which + ". Rebuild to get the original lines.")
}
