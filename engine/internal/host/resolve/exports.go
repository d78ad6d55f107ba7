package resolve

import (
	"path/filepath"
	"slices"
	"strings"
)

func (q request) packageExport(m *manifest, subpath string) (string, *Error) {
	subpaths, _ := m.exports.(mapping)
	if len(subpaths) == 0 || !strings.HasPrefix(subpaths[0].key, ".") {
		subpaths = mapping{{".", m.exports}}
	}
	if chosen := q.lookUp(subpaths, subpath); chosen != "" {
		return m.file(chosen, "exports", subpath)
	}
	importer := ""
	if q.isImport {
		importer = " imported from " + q.from
	}
	if subpath == "." {
		return "", fail("ERR_PACKAGE_PATH_NOT_EXPORTED", `No "exports" main defined in %s%s`, m.path, importer)
	}
	return "", fail("ERR_PACKAGE_PATH_NOT_EXPORTED", `Package subpath '%s' is not defined by "exports" in %s%s`, subpath, m.path, importer)
}

func (q request) packageImport(specifier string) (string, *Error) {
	m, err := q.enclosing(q.from)
	if err != nil {
		return "", err
	}
	place := ""
	if m != nil {
		names, _ := m.imports.(mapping)
		switch chosen := q.lookUp(names, specifier); {
		case isPath(chosen) || strings.HasPrefix(chosen, "#"):
			return m.file(chosen, "imports", specifier)
		case chosen != "":
			return request{q.Resolver, m.path, q.isImport}.resolve(chosen)
		}
		place = " in package " + m.path
	}
	return "", fail("ERR_PACKAGE_IMPORT_NOT_DEFINED", `Package import specifier "%s" is not defined%s imported from %s`, specifier, place, q.from)
}

// file returns the path of a target, which must lie inside its package.
func (m *manifest) file(chosen, field, name string) (string, *Error) {
	if !strings.HasPrefix(chosen, "./") || slices.Contains(strings.Split(chosen, "/"), "..") {
		return "", fail("ERR_INVALID_PACKAGE_TARGET", `Invalid "%s" target "%s" defined for '%s' in the package config %s`, field, chosen, name, m.path)
	}
	return filepath.Join(filepath.Dir(m.path), chosen), nil
}

// lookUp returns the target for a name: that of its own key, or of the most specific pattern that matches it.
func (q request) lookUp(names mapping, name string) string {
	var best entry
	var bestPrefix, starred string
	for _, candidate := range names {
		prefix, suffix, isPattern := strings.Cut(candidate.key, "*")
		if !isPattern && candidate.key == name {
			chosen, _ := q.choose(candidate.target)
			return chosen
		}
		matches := isPattern && len(name) >= len(candidate.key) && strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix)
		if matches && (len(prefix) > len(bestPrefix) || len(prefix) == len(bestPrefix) && len(candidate.key) > len(best.key)) {
			best, bestPrefix, starred = candidate, prefix, name[len(prefix):len(name)-len(suffix)]
		}
	}
	chosen, _ := q.choose(best.target)
	return strings.ReplaceAll(chosen, "*", starred)
}

// choose applies conditions to a target. A null target is decided too: it hides the name.
func (q request) choose(t target) (chosen string, decided bool) {
	switch t := t.(type) {
	case string:
		return t, true
	case []target:
		for _, fallback := range t {
			if chosen, _ := q.choose(fallback); chosen != "" {
				return chosen, true
			}
		}
		return "", false
	case mapping:
		for _, option := range t {
			if !q.meets(option.key) {
				continue
			}
			if chosen, decided := q.choose(option.target); decided {
				return chosen, true
			}
		}
		return "", false
	}
	return "", true
}

func (q request) meets(condition string) bool {
	switch condition {
	case "default", "node", "module-sync":
		return true
	case "import":
		return q.isImport
	case "require":
		return !q.isImport
	}
	return false
}
