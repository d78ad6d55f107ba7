// Package rewrite changes scripts as a runtime loads them. The user's files are
// never touched, every line keeps its number, and columns can be moved back.
package rewrite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/evanw/esbuild/pkg/api"

	"gcprof/internal/jsparse"
	"gcprof/internal/model"
	"gcprof/internal/sourcemaps"
)

// An Editor looks at a script and calls its Insert and Append. A session calls
// its editors for one script at a time.
type Editor func(*Script)

// A Script is JavaScript on its way into a runtime.
type Script struct {
	Location string // an absolute path or a URL
	Source   string

	// Maps leads from this script to the files that it was made from.
	Maps *sourcemaps.Resolver

	edits    []edit
	appended string
	code     string // as served
	lines    []int
	last     struct{ offset, line, column int }
	tree     *jsparse.Tree
	parseErr error
	earlier  *Script // at the same location, as the scripts inside one page are
}

// An edit puts text in place of so many bytes at an offset.
type edit struct {
	offset, removed int
	text            string
}

// NewScript returns a script whose external source map, if it has one, is read
// through load, or from disk if that is nil.
func NewScript(location, source string, load sourcemaps.Loader) *Script {
	if load == nil {
		load = sourcemaps.ReadFile
	}
	maps := sourcemaps.New(func(wanted string) ([]byte, error) {
		if wanted == location {
			return []byte(source), nil
		}
		return load(wanted)
	})
	return &Script{Location: location, Source: source, Maps: maps}
}

// Parse returns the script's tree.
func (s *Script) Parse() (*jsparse.Tree, error) {
	if s.tree == nil && s.parseErr == nil {
		s.tree, s.parseErr = jsparse.Parse(s.Source)
	}
	return s.tree, s.parseErr
}

// Insert adds text, which must be one line of ASCII, at a byte offset. Insertions
// at one offset appear in the order in which they were made.
func (s *Script) Insert(offset int, text string) {
	s.edits = append(s.edits, edit{offset: offset, text: text})
}

// Append adds whole statements after the last line, once.
func (s *Script) Append(code string) {
	if !strings.Contains(s.appended, code) {
		s.appended += "\n;" + code
	}
}

// InLibrary reports whether a file belongs to a package rather than to the user.
func InLibrary(location string) bool {
	return strings.Contains(strings.ReplaceAll(location, `\`, "/"), "/node_modules/")
}

// Code returns the source with all changes made.
func (s *Script) Code() string {
	slices.SortStableFunc(s.edits, func(a, b edit) int { return cmp.Compare(a.offset, b.offset) })
	var code strings.Builder
	copied := 0
	for _, e := range s.edits {
		code.WriteString(s.Source[copied:max(copied, e.offset)])
		code.WriteString(e.text)
		copied = max(copied, e.offset+e.removed)
	}
	return code.String() + s.Source[copied:] + s.appended
}

func (s *Script) lineStarts() []int {
	if s.lines == nil {
		s.lines = []int{0}
		for i, r := range s.Source {
			isBareReturn := r == '\r' && !strings.HasPrefix(s.Source[i:], "\r\n")
			if r == '\n' || isBareReturn || r == '\u2028' || r == '\u2029' {
				s.lines = append(s.lines, i+len(string(r)))
			}
		}
	}
	return s.lines
}

// Width is the length of a text in UTF-16 units, which V8's columns count.
func Width(text string) (units int) {
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

// Position returns the line and column of a byte offset, counted from 1.
func (s *Script) Position(offset int) (line, column int) {
	starts := s.lineStarts()
	line, _ = slices.BinarySearch(starts, offset+1)
	// A minified script is one long line, so counting goes on from the last position.
	switch last := s.last; {
	case last.line != line:
		column = Width(s.Source[starts[line-1]:offset]) + 1
	case last.offset <= offset:
		column = last.column + Width(s.Source[last.offset:offset])
	default:
		column = last.column - Width(s.Source[offset:last.offset])
	}
	s.last.offset, s.last.line, s.last.column = offset, line, column
	return line, column
}

// holding returns the latest script at this one's location whose code has begun by a line, or else the first.
func (s *Script) holding(line int) *Script {
	for ; s != nil && s.earlier != nil; s = s.earlier {
		if starts := s.lineStarts(); line >= 1 && line <= len(starts) && strings.TrimSpace(s.Source[:starts[min(line, len(starts)-1)]]) != "" {
			break
		}
	}
	return s
}

// restoreColumn returns the column in Source of a position in Code.
func (s *Script) restoreColumn(line, column int) int {
	starts := s.lineStarts()
	if line < 1 || line > len(starts) {
		return column
	}
	first, _ := slices.BinarySearchFunc(s.edits, starts[line-1], func(e edit, offset int) int { return cmp.Compare(e.offset, offset) })
	at, original, shift := starts[line-1], 1, 0
	for _, e := range s.edits[first:] {
		if line < len(starts) && e.offset >= starts[line] {
			break
		}
		original += Width(s.Source[at:e.offset])
		at = e.offset
		if column < original+shift+len(e.text) {
			return min(column-shift, original)
		}
		shift += len(e.text) - Width(s.Source[e.offset:e.offset+e.removed])
	}
	return column - shift
}

// A Session rewrites the scripts of one run, and remembers them.
type Session struct {
	editors []Editor

	mu       sync.Mutex
	scripts  map[string]*Script
	warnings []string
}

// NewSession returns a session that applies those of the editors that are not nil.
func NewSession(editors ...Editor) *Session {
	return &Session{editors: slices.DeleteFunc(editors, func(e Editor) bool { return e == nil }), scripts: map[string]*Script{}}
}

// PrependEditor adds an editor before the others. It must be called before any script is rewritten.
func (s *Session) PrependEditor(editor Editor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.editors = slices.Insert(s.editors, 0, editor)
}

const byteOrderMark = "\ufeff"

// Rewrite returns what the runtime should run in place of source. For load, see NewScript.
func (s *Session) Rewrite(location, source string, load sourcemaps.Loader) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	text := strings.TrimPrefix(source, byteOrderMark)
	script := s.scripts[location]
	// Each thread loads a script again, and some runtimes pass one through two hooks.
	if script == nil || text != script.Source && text != script.code {
		earlier := script
		script = NewScript(location, text, load)
		script.earlier = earlier
		s.edit(script)
		s.scripts[location] = script
	}
	if script.code == text {
		return source
	}
	return script.code
}

func (s *Session) edit(script *Script) {
	if err := script.editWith(s.editors); err != nil {
		script.edits, script.appended, script.parseErr = nil, "", err
	}
	script.code, script.tree = script.Code(), nil
	if script.parseErr != nil {
		s.warnings = append(s.warnings, "gcprof cannot parse "+script.Location+" ("+script.parseErr.Error()+"), so it ran unchanged")
	}
	if script.code == script.Source {
		return
	}
	if broken := api.Transform(script.code, api.TransformOptions{}).Errors; len(broken) > 0 {
		s.warnings = append(s.warnings, "gcprof cannot rewrite "+script.Location+" ("+broken[0].Text+"), so it ran unchanged")
		script.code, script.edits = script.Source, nil
	}
}

// editWith turns a panic into an error. The parser's nodes panic on some syntax, and
// a program must not be left waiting for a script.
func (s *Script) editWith(editors []Editor) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	for _, editor := range editors {
		editor(s)
	}
	return nil
}

// Used reports whether any script has come to Rewrite.
func (s *Session) Used() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.scripts) > 0
}

// Source returns a script as it came to Rewrite.
func (s *Session) Source(location string) (string, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if script := s.scripts[location]; script != nil {
		return script.Source, true
	}
	return "", false
}

// Restore moves the columns of a recording's frames back to where they were before
// Rewrite, and warns of scripts that could not be rewritten.
func (s *Session) Restore(recording *model.Recording) {
	s.mu.Lock()
	defer s.mu.Unlock()
	done := map[*model.Frame]bool{}
	for sample := range recording.AllSamples() {
		for _, frame := range sample.Stack {
			if script := s.scripts[frame.File].holding(frame.Line); script != nil && len(script.edits) > 0 && !done[frame] {
				frame.Column, done[frame] = script.restoreColumn(frame.Line, frame.Column), true
			}
		}
	}
	for _, warning := range s.warnings {
		recording.Warn(warning)
	}
}
