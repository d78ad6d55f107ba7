package resolve

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
)

// A manifest is what resolution needs of a package.json.
type manifest struct {
	path             string
	name, main, kind string
	exports, imports target
}

// A target is a value in "exports" or "imports": a string, a []target, a mapping, or nil.
type target any

// A mapping is a JSON object whose keys keep their order, which decides between conditions.
type mapping []entry

type entry struct {
	key    string
	target target
}

// manifestIn returns the package.json in a folder, or nil if it has none.
func (r *Resolver) manifestIn(folder string) (*manifest, *Error) {
	if known, found := r.packages[folder]; found {
		return known, nil
	}
	path := filepath.Join(folder, "package.json")
	text, err := os.ReadFile(path)
	if err != nil {
		r.packages[folder] = nil
		return nil, nil
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &fields); err != nil {
		return nil, fail("ERR_INVALID_PACKAGE_CONFIG", "Invalid package config %s.", path)
	}
	field := func(name string) target { return readTarget(json.NewDecoder(bytes.NewReader(fields[name]))) }
	found := &manifest{path: path, exports: field("exports"), imports: field("imports")}
	found.name, _ = field("name").(string)
	found.main, _ = field("main").(string)
	found.kind, _ = field("type").(string)
	r.packages[folder] = found
	return found, nil
}

// readTarget reads one value of JSON that is known to be valid or absent.
func readTarget(decoder *json.Decoder) target {
	token, _ := decoder.Token()
	switch token {
	case json.Delim('['):
		list := []target{}
		for decoder.More() {
			list = append(list, readTarget(decoder))
		}
		_, _ = decoder.Token()
		return list
	case json.Delim('{'):
		entries := mapping{}
		for decoder.More() {
			key, _ := readTarget(decoder).(string)
			entries = append(entries, entry{key, readTarget(decoder)})
		}
		_, _ = decoder.Token()
		return entries
	}
	if text, isText := token.(string); isText {
		return text
	}
	return nil
}

// enclosing returns the nearest package.json above a file, or nil.
func (r *Resolver) enclosing(path string) (*manifest, *Error) {
	for folder := filepath.Dir(path); filepath.Base(folder) != "node_modules"; folder = filepath.Dir(folder) {
		if found, err := r.manifestIn(folder); found != nil || err != nil || folder == filepath.Dir(folder) {
			return found, err
		}
	}
	return nil, nil
}

// PackageDirectory returns the directory of the nearest package.json above a file, or else the file's own.
func (r *Resolver) PackageDirectory(path string) string {
	if found, _ := r.enclosing(path); found != nil {
		path = found.path
	}
	return filepath.Dir(path)
}

// A Format says how a file is to be loaded.
type Format int

// The formats.
const (
	// Undeclared is a script whose name and package do not say; its syntax decides.
	Undeclared Format = iota
	CommonJS
	Module
	JSON
)

// FormatOf returns the format that a file's name or its package declares.
func (r *Resolver) FormatOf(path string) (Format, *Error) {
	switch filepath.Ext(path) {
	case ".cjs", ".cts":
		return CommonJS, nil
	case ".mjs", ".mts":
		return Module, nil
	case ".json":
		return JSON, nil
	}
	found, err := r.enclosing(path)
	switch {
	case found != nil && found.kind == "module":
		return Module, nil
	case found != nil && found.kind == "commonjs" && !IsTypeScript(path):
		// TypeScript is written with import and export even where it compiles to CommonJS.
		return CommonJS, nil
	}
	return Undeclared, err
}
