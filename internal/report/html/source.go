package html

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"gcprof/internal/model"
)

const (
	maxExcerpts     = 600      // frames that get their source, heaviest first
	maxExcerptLines = 40       // of a long function
	linesAround     = 8        // an allocating line far into a function
	maxLineLength   = 200      // in characters; minified files have one long line
	maxSourceSize   = 32 << 20 // in bytes
)

// A recording may come from anyone and a page may go to anyone, so only files that
// can hold JavaScript are quoted.
var sourceName = regexp.MustCompile(`(?i)\.([cm]?[jt]sx?|html?|vue|svelte)$`)

// V8 also ends a line at a lone CR and at Unicode's separators.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2028", "\n", "\u2029", "\n")

type sourceFile struct {
	lines    []string
	modified time.Time // zero for a file of a git revision
}

// A sourceCache holds files by the name that frames have for them.
type sourceCache map[string]*sourceFile

// addSources sets the source of the heaviest frames to the excerpt and the note that quoteFrame returns.
func (b *builder) addSources(quoteFrame func(model.Frame) (*excerpt, string)) {
	order := make([]int, len(b.frames))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(b.weights[j], b.weights[i]) })
	for _, i := range order[:min(len(order), maxExcerpts)] {
		b.Frames[i].Source, b.Frames[i].SourceNote = quoteFrame(b.frames[i])
	}
}

// findFile returns the file that has a frame's line, or nil.
func (c sourceCache) findFile(f model.Frame) *sourceFile {
	if c[f.File] == nil {
		c[f.File] = readSource(f.File)
	}
	if f.Line < 1 || f.Line > len(c[f.File].lines) {
		return nil
	}
	return c[f.File]
}

// quoteCurrent quotes a frame from its file on disk, with a note if the file is newer than the recording.
func (c sourceCache) quoteCurrent(f model.Frame, recorded time.Time) (source *excerpt, note string) {
	file := c.findFile(f)
	if file == nil {
		return nil, ""
	}
	if !recorded.IsZero() && file.modified.After(recorded) {
		note = "The file has changed since the recording."
	}
	return quote(file.lines, f), note
}

// quoteRemoved quotes a frame that only the side before has. A file that may be newer than that side
// is not quoted, since the frame's line can now hold other code.
func (c sourceCache) quoteRemoved(f model.Frame, recorded time.Time) (source *excerpt, note string) {
	switch file := c.findFile(f); {
	case file == nil:
		return nil, ""
	case file.modified.After(recorded):
		return nil, "Only the side before has this code, and its file may have changed since that recording."
	default:
		return quote(file.lines, f), "Source of the side before."
	}
}

// readSource returns a file with no lines if the source cannot be had.
func readSource(name string) *sourceFile {
	if !filepath.IsAbs(name) || !sourceName.MatchString(name) {
		return &sourceFile{}
	}
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxSourceSize {
		return &sourceFile{}
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return &sourceFile{}
	}
	return &sourceFile{splitLines(string(text)), info.ModTime()}
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(lineEnds.Replace(strings.TrimPrefix(text, "\ufeff")), "\n")
}

// ReadSource returns the text of a file that a page may quote. It returns "" for any other file.
func ReadSource(name string) string { return strings.Join(readSource(name).lines, "\n") }

// quote returns the function around a frame's line, as far as indentation tells where it ends.
func quote(lines []string, f model.Frame) *excerpt {
	start := f.Line
	if f.Start >= 1 && f.Start < f.Line {
		start = f.Start
	}
	first := start
	if f.Line-start > maxExcerptLines-linesAround {
		first = f.Line - linesAround
	}
	indent := indentation(lines[start-1])
	e := &excerpt{First: first}
	for number := first; number <= len(lines) && len(e.Lines) < maxExcerptLines; number++ {
		line, column := lines[number-1], 0
		if number == f.Line {
			column = f.Column
		}
		text := strings.TrimSpace(line)
		ended := number > f.Line && text != "" && indentation(line) <= indent && text != "{"
		if !ended || strings.ContainsAny(text[:1], "})") {
			e.Lines = append(e.Lines, clip(line, column))
		}
		if ended && !strings.HasPrefix(text, ")") {
			break
		}
	}
	return e
}

func indentation(line string) int {
	return len(line) - len(strings.TrimLeft(line, " \t"))
}

// clip shortens a long line to the part around a column.
func clip(line string, column int) string {
	if len(line) <= maxLineLength {
		return line
	}
	from := min(max(column-maxLineLength/4, 0), len(line)-maxLineLength)
	part := strings.ToValidUTF8(line[from:from+maxLineLength], "")
	if from > 0 {
		part = "…" + part
	}
	if from+maxLineLength < len(line) {
		part += "…"
	}
	return part
}
