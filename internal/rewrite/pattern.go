package rewrite

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/grafana/sobek/ast"

	"gcprof/internal/jsparse"
	"gcprof/internal/model"
)

// A pattern names a function: step, World.step, file.js:step, or file.js:12 for the one that starts on that line.
type pattern struct {
	text              string
	file, owner, name string
	line              int
}

func parsePattern(text string) pattern {
	p := pattern{text: text, name: text}
	if colon := strings.LastIndexByte(text, ':'); colon >= 0 {
		p.file, p.name = filepath.ToSlash(filepath.Clean(text[:colon])), text[colon+1:]
		for strings.HasPrefix(p.file, "../") {
			p.file = p.file[len("../"):]
		}
		if line, err := strconv.Atoi(p.name); err == nil {
			p.line, p.name = line, ""
		}
	}
	if parts := strings.Split(strings.Replace(p.name, ".prototype.", ".", 1), "."); len(parts) > 1 {
		p.owner, p.name = parts[len(parts)-2], parts[len(parts)-1]
	}
	return p
}

// A candidate is a function, with its name and place in the file that the user wrote.
type candidate struct {
	*jsparse.Function
	owner, name, file string
	line              int
}

func (c candidate) fullName() string {
	return strings.TrimPrefix(c.owner+"."+c.name, ".")
}

func candidates(script *Script) []candidate {
	tree, err := script.Parse()
	if err != nil {
		return nil
	}
	var all []candidate
	isMapped := script.Maps.Map(script.Location) != nil
	for _, f := range tree.Functions[1:] {
		c := candidate{Function: f, owner: f.Owner, name: f.Name, file: script.Location}
		if isMapped {
			frame := script.Frame(f)
			c.owner = script.findOriginalOwner(tree, f)
			c.name, c.file, c.line = strings.TrimPrefix(frame.Function, "(anonymous)"), frame.File, frame.Line
		} else {
			c.line, _ = script.Position(f.EntryOffset)
		}
		c.file, _, _ = strings.Cut(c.file, "?")
		// Line 0 is a compiler's helper. A getter that tsx makes for an export bears the name of what it returns.
		if _, returnsName := f.Result.(*ast.Identifier); c.line > 0 && !returnsName {
			all = append(all, c)
		}
	}
	return all
}

// find returns the script's functions that the pattern matches.
func (p pattern) find(script *Script) []candidate {
	mayBeMinified := !InLibrary(script.Location) && script.Maps.Map(script.Location) != nil
	if !mayBeMinified && (!strings.Contains(script.Source, p.name) || p.line != 0 && !p.matchesFile(script.Location)) {
		return nil
	}
	found := slices.DeleteFunc(candidates(script), func(c candidate) bool { return !p.matches(c) })
	if p.line != 0 {
		return found[:min(1, len(found))]
	}
	// With its file, a plain name means the plain function rather than a method.
	plain := slices.DeleteFunc(slices.Clone(found), func(c candidate) bool { return c.Owner != "" })
	if p.file != "" && len(plain) > 0 {
		return plain
	}
	return found
}

func (p pattern) matchesFile(file string) bool {
	file = filepath.ToSlash(file)
	return p.file == "" || file == p.file || strings.HasSuffix(file, "/"+p.file)
}

func (p pattern) matches(c candidate) bool {
	switch {
	case !p.matchesFile(c.file):
		return false
	case p.line != 0:
		return c.line == p.line
	case p.owner != "" && p.owner != c.owner && p.owner != c.Owner:
		return false
	}
	literal, _ := c.Node.(*ast.FunctionLiteral)
	return c.name == p.name || literal != nil && literal.Name != nil && literal.Name.Name.String() == p.name
}

// Definitions returns where the functions start that name matches, as it would for
// --turn, in a file and those that it imports. It runs nothing.
func Definitions(path, name string) (starts []model.Frame) {
	built := api.Build(api.BuildOptions{
		EntryPoints: []string{path}, AbsWorkingDir: filepath.Dir(path), Outdir: filepath.Dir(path), Bundle: true, TreeShaking: api.TreeShakingFalse,
		Platform: api.PlatformNode, Format: api.FormatESModule, Sourcemap: api.SourceMapInline, Supported: lowered,
	})
	if len(built.OutputFiles) == 0 {
		return nil
	}
	for _, c := range parsePattern(name).find(NewScript(path, string(built.OutputFiles[0].Contents), nil)) {
		starts = append(starts, model.Frame{Function: c.name, File: c.file, Start: c.line})
	}
	return starts
}
