package differ

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gcprof/sim"
)

// manyCasesExtension ends the name of a file that holds many cases.
const manyCasesExtension = ".cases"

// simPrefix starts the name of a variant of the reference loop.
const simPrefix = "sim:"

// scriptExtensions end the names of the files that a runtime can be given.
var scriptExtensions = []string{".js", ".cjs", ".mjs", ".ts", ".cts", ".mts"}

// knownComment is the comment that marks a case as a known difference.
var knownComment = regexp.MustCompile(`(?mi)^\x{feff}?[ \t]*//[ \t]*known difference:[ \t]*(\S.*?)\s*$`)

// A Case is one program to run on both runtimes.
type Case struct {
	Name string
	// Known is the reason why the runtimes are expected to differ, or empty.
	Known string
	// Path is the program, when it is a file on disk.
	Path string
	// Files are the program when it is not. They are written to a fresh folder for each run, and the first is run.
	Files []File
	// Home is the folder from which Files find their npm packages.
	Home string
}

// A File is one file of a case that has no files on disk.
type File struct {
	Name   string
	Source string
}

// Code returns the case that runs the given source text.
func Code(name, source string) Case {
	return Case{Name: name, Known: knownReason(source), Files: []File{{"main.js", source + "\n"}}, Home: "."}
}

// Load returns the cases in the given scripts, files of many cases and folders, in order.
func Load(paths ...string) ([]Case, error) {
	var cases []Case
	for _, path := range paths {
		if variant, isSim := strings.CutPrefix(path, simPrefix); isSim {
			if !slices.Contains(sim.Variants, variant) {
				return nil, fmt.Errorf("there is no %s; the variants are %s", path, strings.Join(sim.Variants, ", "))
			}
			cases = append(cases, Case{Name: path, Path: path})
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w; name a script or a folder, or give code with -e", path, errors.Unwrap(err))
		}
		load := loadFile
		if info.IsDir() {
			load = loadFolder
		}
		found, err := load(path)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("%s holds no cases: give a script, a %s file or a folder of them", path, manyCasesExtension)
		}
		cases = append(cases, found...)
	}
	return cases, nil
}

func loadFolder(root string) ([]Case, error) {
	var cases []Case
	add := func(path string) error {
		found, err := loadFile(path)
		cases = append(cases, found...)
		return err
	}
	// The final separator makes the walk follow a root that is a symbolic link.
	root += string(filepath.Separator)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("cannot list the cases: %w", err)
		case path != root && isIgnored(entry.Name()):
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		case !entry.IsDir():
			return add(path)
		}
		if main := mainScript(path); path != root && main != "" {
			if err := add(main); err != nil {
				return err
			}
			return fs.SkipDir
		}
		return nil
	})
	return cases, err
}

func isIgnored(name string) bool {
	return name == "node_modules" || name[0] == '.' || name[0] == '_' || strings.HasSuffix(name, ".d.ts")
}

// mainScript returns the script that makes a folder one case, or "" if there is none.
func mainScript(folder string) string {
	for _, extension := range scriptExtensions {
		path := filepath.Join(folder, "main"+extension)
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

func loadFile(path string) ([]Case, error) {
	extension := filepath.Ext(path)
	if extension != manyCasesExtension && !slices.Contains(scriptExtensions, extension) {
		return nil, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the case: %w", err)
	}
	if extension == manyCasesExtension {
		return parseCases(path, string(text))
	}
	return []Case{{Name: path, Known: knownReason(string(text)), Path: path}}, nil
}

// parseCases reads a file of many cases: "=== NAME" starts a case, and "--- FILE" one of its files.
func parseCases(path, text string) ([]Case, error) {
	var cases []Case
	for _, section := range splitSections(strings.TrimPrefix(text, "\ufeff"), "=== ", 1) {
		if section.title == "" {
			if !section.isBlank() && !isAllComments(section.body) {
				return nil, fmt.Errorf(`%s:%d: code outside a case: put a line "=== NAME" above it`, path, section.line)
			}
			continue
		}
		files, err := parseFiles(path, section)
		if err != nil {
			return nil, err
		}
		cases = append(cases, Case{
			Name:  fmt.Sprintf("%s:%d: %s", path, section.line, section.title),
			Known: knownReason(files[0].Source),
			Files: files,
			Home:  filepath.Dir(path),
		})
	}
	return cases, nil
}

func parseFiles(path string, whole section) ([]File, error) {
	var files []File
	for _, section := range splitSections(whole.body, "--- ", whole.line+1) {
		name := section.title
		if name == "" {
			if section.isBlank() {
				continue
			}
			name = "main.js"
		}
		if !filepath.IsLocal(name) {
			return nil, fmt.Errorf("%s:%d: the file %q is outside its case: use a name inside it", path, section.line, name)
		}
		if slices.ContainsFunc(files, func(f File) bool { return f.Name == name }) {
			return nil, fmt.Errorf("%s:%d: the case already has a file %q: rename one", path, section.line, name)
		}
		files = append(files, File{name, strings.TrimRight(section.body, "\r\n") + "\n"})
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s:%d: the case %q is empty: put its code on the next line", path, whole.line, whole.title)
	}
	return files, nil
}

// A section is the text under one marker line. The text above the first marker has no title.
type section struct {
	title string
	line  int
	body  string
}

func (s section) isBlank() bool { return strings.TrimSpace(s.body) == "" }

func splitSections(text, marker string, firstLine int) []section {
	sections := []section{{line: firstLine}}
	number, start, offset := firstLine, 0, 0
	for line := range strings.Lines(text) {
		offset += len(line)
		if title, ok := strings.CutPrefix(line, marker); ok && strings.TrimSpace(title) != "" {
			sections = append(sections, section{title: strings.TrimSpace(title), line: number})
			start = offset
		}
		sections[len(sections)-1].body = text[start:offset]
		number++
	}
	return sections
}

func isAllComments(text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "//") {
			return false
		}
	}
	return true
}

func knownReason(source string) string {
	if match := knownComment.FindStringSubmatch(source); match != nil {
		return match[1]
	}
	return ""
}
