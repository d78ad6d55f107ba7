package jsparse

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// Exports lists what a file exports.
type Exports struct {
	// Names is the sorted union of the properties of the module's namespace, of its
	// default export and of that one's default, without "default" and "__esModule".
	Names []string
	// Dynamic reports that there may be more names, which only running the file would show.
	Dynamic bool
}

// Has reports whether name is in Names.
func (e Exports) Has(name string) bool { return slices.Contains(e.Names, name) }

// ReadExports finds the exports of an ES module or a CommonJS file, in JavaScript or
// TypeScript, and follows its re-exports. It runs nothing.
//
// If names are given, Names is limited to them, and a large file that cannot export
// any of them is not parsed. With a *SyntaxError, which may be in a re-exported file,
// Names is a best effort. Source that is nested too deeply gives [ErrNestingLimit].
func ReadExports(path string, names ...string) (Exports, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return Exports{}, err
	}
	source, err := readSource(path)
	if err != nil {
		return Exports{}, err
	}
	// Node resolves a module's imports from its real path.
	importer, err := filepath.EvalSymlinks(path)
	if err != nil {
		return Exports{}, err
	}
	if len(names) > 0 && len(source) > prefilterMinBytes && !mayExport(importer, source, names) {
		return Exports{}, nil
	}
	graph := moduleGraph{modules: map[string]*module{}}
	holder := graph.analyzeModule(path, importer, source).getNamespace()

	var exports Exports
	for range 3 {
		if holder = holder.resolve(); holder == nil {
			break
		}
		keys, isDynamic := holder.listKeys()
		exports.Names, exports.Dynamic = append(exports.Names, keys...), exports.Dynamic || isDynamic
		holder = holder.findProperty("default")
	}
	exports.Names = slices.DeleteFunc(exports.Names, func(name string) bool {
		return name == "default" || name == "__esModule" || len(names) > 0 && !slices.Contains(names, name)
	})
	slices.Sort(exports.Names)
	exports.Names = slices.Compact(exports.Names)
	return exports, graph.err
}

func readSource(path string) (string, error) {
	content, err := os.ReadFile(path)
	return strings.TrimPrefix(string(content), "\ufeff"), err
}

// prefilterMinBytes is the size below which parsing takes only milliseconds.
const prefilterMinBytes = 256 << 10

var specifierPatterns = []*regexp.Regexp{
	regexp.MustCompile(`require\s*\(\s*["']([^"'\n]+)["']`),
	regexp.MustCompile(`from\s*["']([^"'\n]+)["']`),
}

// mayExport is false only if source neither contains one of names nor imports a file that could.
func mayExport(importer, source string, names []string) bool {
	if !strings.Contains(source, "export") {
		return false
	}
	if slices.ContainsFunc(names, func(name string) bool { return containsIdentifier(source, name) }) {
		return true
	}
	visited := map[string]bool{}
	for _, pattern := range specifierPatterns {
		for _, match := range pattern.FindAllStringSubmatch(source, -1) {
			if !visited[match[1]] && ResolveImport(match[1], importer) != "" {
				return true
			}
			visited[match[1]] = true
		}
	}
	return false
}

// containsIdentifier finds name other than at the end of a longer word, as turn is in return.
func containsIdentifier(source, name string) bool {
	for {
		before, after, found := strings.Cut(source, name)
		if !found {
			return false
		}
		if before == "" || before[len(before)-1] < 'a' || before[len(before)-1] > 'z' {
			return true
		}
		source = after
	}
}

// A moduleGraph holds the modules that one call of ReadExports has analyzed, by real path.
type moduleGraph struct {
	modules map[string]*module
	err     error // the first
}

type module struct {
	graph      *moduleGraph
	path       string
	namespace  *value // of an ES module
	commonJS   *value // the object that CommonJS calls module
	isESModule bool
}

func (g *moduleGraph) analyzeModule(path, realPath, source string) *module {
	m := &module{graph: g, path: realPath, namespace: newObject(), commonJS: newObject()}
	g.modules[realPath] = m
	body, err := parseFile(path, source)
	if _, isSyntaxError := errors.AsType[*SyntaxError](err); err != nil && !isSyntaxError {
		err = fmt.Errorf("%s: %w", path, err)
	}
	if g.err == nil {
		g.err = err
	}
	m.evaluate(body)
	return m
}

// getNamespace returns what import * gives.
func (m *module) getNamespace() *value {
	if m.isESModule {
		return m.namespace
	}
	namespace := newObject()
	namespace.setProperty("default", m.getExports())
	namespace.inherit(m.getExports())
	return namespace
}

// getExports returns what require gives.
func (m *module) getExports() *value {
	if m.isESModule {
		return m.namespace
	}
	return m.commonJS.getProperty("exports")
}

// importModule returns a lazy value, so that only files which the exports depend on are parsed.
func (m *module) importModule(specifier string, kind api.ResolveKind) *value {
	return newLazy(func() *value {
		path := resolveSpecifier(specifier, m.path, kind)
		imported := m.graph.modules[path]
		if imported == nil {
			source, err := readSource(path)
			if extension := filepath.Ext(path); err != nil || extension == ".json" || extension == ".node" {
				return newUnknown()
			}
			imported = m.graph.analyzeModule(path, path, source)
		}
		if kind == api.ResolveJSRequireCall {
			return imported.getExports()
		}
		return imported.getNamespace()
	})
}
