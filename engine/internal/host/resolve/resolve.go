// Package resolve finds the file that a require or an import names, by Node's rules.
// It knows nothing of the engine: it reads folders and package.json files.
package resolve

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An Error is a failure with one of Node's codes.
type Error struct {
	Code    string
	Message string
	// URL is the location of a module that was not found, if it has one.
	URL string
}

func (e *Error) Error() string { return e.Message }

func fail(code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// A Resolver keeps the package.json files that it has read. Its zero value is not usable; call New.
type Resolver struct {
	isBuiltin func(name string) bool
	packages  map[string]*manifest // by folder; nil where there is none
}

// New returns a Resolver. isBuiltin says which names are Node's own modules; they resolve to "node:NAME".
func New(isBuiltin func(name string) bool) *Resolver {
	return &Resolver{isBuiltin: isBuiltin, packages: map[string]*manifest{}}
}

// A request is one specifier on its way to a file.
type request struct {
	*Resolver
	from     string // the path of the file that asks
	isImport bool
}

// Require returns the real path of the file that require(specifier) loads in the file from, or "" if there is none.
func (r *Resolver) Require(specifier, from string) (string, *Error) {
	path, err := request{r, from, false}.resolve(specifier)
	if strings.HasPrefix(path, "node:") {
		return path, nil
	}
	if err != nil || !isFile(path) {
		if mapped := resolveTypeScript(specifier, from); mapped != "" {
			return mapped, nil
		}
		return "", err
	}
	return RealPath(path), nil
}

// Import returns the URL of the module that an import of specifier loads in the file from.
func (r *Resolver) Import(specifier, from string) (string, *Error) {
	location, err := r.importAsNode(specifier, from)
	if err != nil {
		if mapped := resolveTypeScript(specifier, from); mapped != "" {
			return FileURL(mapped), nil
		}
	}
	return location, err
}

func (r *Resolver) importAsNode(specifier, from string) (string, *Error) {
	location, err := r.Locate(specifier, from)
	if err != nil || !strings.HasPrefix(location, "file:") {
		return location, err
	}
	path, suffix := SplitURL(location)
	if IsTypeScript(from) && !isFile(path) {
		if source, _ := (request{r, from, true}).fileOrFolder(path); source != "" {
			path = source
		}
	}
	switch info, statErr := os.Stat(path); {
	case statErr != nil:
		err = fail("ERR_MODULE_NOT_FOUND", "Cannot find module '%s' imported from %s", path, from)
	case info.IsDir():
		err = fail("ERR_UNSUPPORTED_DIR_IMPORT", "Directory import '%s' is not supported resolving ES modules imported from %s", path, from)
	default:
		return FileURL(RealPath(path)) + suffix, nil
	}
	err.URL = location
	return "", err
}

// Locate is Import without the check that the file exists.
func (r *Resolver) Locate(specifier, from string) (string, *Error) {
	if isPath(specifier) || strings.HasPrefix(specifier, "file:") {
		path, suffix := SplitURL(specifier)
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(from), path)
		}
		return FileURL(filepath.Clean(path)) + suffix, nil
	}
	if scheme, _, found := strings.Cut(specifier, ":"); found && !strings.ContainsAny(scheme, "/#@") {
		return specifier, nil
	}
	path, err := request{r, from, true}.resolve(specifier)
	if err != nil || strings.HasPrefix(path, "node:") {
		return path, err
	}
	return FileURL(path), nil
}

func isPath(specifier string) bool {
	first, _, _ := strings.Cut(filepath.ToSlash(specifier), "/")
	return first == "." || first == ".." || filepath.IsAbs(specifier) || strings.HasPrefix(specifier, "/")
}

func (q request) resolve(specifier string) (string, *Error) {
	switch {
	case q.isBuiltin(specifier):
		return "node:" + strings.TrimPrefix(specifier, "node:"), nil
	case filepath.IsAbs(specifier):
		return q.fileOrFolder(specifier)
	case isPath(specifier):
		// Joining would drop a final slash, which says that only a folder will do.
		return q.fileOrFolder(filepath.Dir(q.from) + string(filepath.Separator) + specifier)
	case strings.HasPrefix(specifier, "#"):
		return q.packageImport(specifier)
	}
	return q.packageFile(specifier)
}

func (q request) packageFile(specifier string) (string, *Error) {
	name, subpath := splitPackage(specifier)
	own, err := q.enclosing(q.from)
	if err != nil {
		return "", err
	}
	if own != nil && own.name == name && own.exports != nil {
		return q.packageExport(own, subpath)
	}
	for _, packages := range PackageFolders(filepath.Dir(q.from)) {
		folder := filepath.Join(packages, name)
		found, err := q.manifestIn(folder)
		switch {
		case err != nil:
			return "", err
		case found != nil && found.exports != nil:
			return q.packageExport(found, subpath)
		case q.isImport && subpath != "." && exists(folder):
			return filepath.Join(folder, subpath), nil
		}
		if path, err := q.fileOrFolder(filepath.Join(folder, subpath)); path != "" || err != nil {
			return path, err
		}
	}
	if q.isImport {
		return "", fail("ERR_MODULE_NOT_FOUND", "Cannot find package '%s' imported from %s", name, q.from)
	}
	return "", nil
}

// splitPackage splits "@scope/name/a" into "@scope/name" and "./a".
func splitPackage(specifier string) (name, subpath string) {
	parts := 1
	if strings.HasPrefix(specifier, "@") {
		parts = 2
	}
	names := strings.Split(specifier, "/")
	name = strings.Join(names[:min(parts, len(names))], "/")
	return name, "." + specifier[len(name):]
}

// PackageFolders lists the node_modules folders that a file in folder searches, nearest first.
func PackageFolders(folder string) []string {
	var folders []string
	for {
		if filepath.Base(folder) != "node_modules" {
			folders = append(folders, filepath.Join(folder, "node_modules"))
		}
		parent := filepath.Dir(folder)
		if parent == folder {
			return folders
		}
		folder = parent
	}
}

// fileOrFolder tries a path as a file, with each extension, and as a package or a folder with an index.
func (q request) fileOrFolder(path string) (string, *Error) {
	namesFolder := slices.Contains([]string{"", ".", ".."}, path[strings.LastIndexAny(path, `/\`)+1:])
	path = filepath.Clean(path)
	if file := q.withExtension(path); file != "" && !namesFolder {
		return file, nil
	}
	found, err := q.manifestIn(path)
	if err != nil {
		return "", err
	}
	candidates := []string{"index"}
	if found != nil && found.main != "" {
		candidates = []string{found.main, filepath.Join(found.main, "index"), "index"}
	}
	for _, candidate := range candidates {
		if file := q.withExtension(filepath.Join(path, candidate)); file != "" {
			return file, nil
		}
	}
	return "", nil
}

func (q request) withExtension(path string) string {
	candidates := []string{path, path + ".js", path + ".json"}
	if IsTypeScript(q.from) {
		// TypeScript names a file with no extension, or with the one that it has after compilation.
		candidates = append(candidates, path+".ts")
		if stem, found := strings.CutSuffix(path, "js"); found {
			candidates = append(candidates, stem+"ts")
		}
	}
	if i := slices.IndexFunc(candidates, isFile); i >= 0 {
		return candidates[i]
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// RealPath follows symbolic links. A path that leads nowhere stays as it is.
func RealPath(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}

// FileURL returns the URL of an absolute path, spelt as Node spells it.
func FileURL(path string) string {
	var location strings.Builder
	location.WriteString("file://")
	if path = filepath.ToSlash(path); !strings.HasPrefix(path, "/") {
		location.WriteByte('/')
	}
	for _, b := range []byte(path) {
		if b <= ' ' || b >= '~' || strings.IndexByte("\"#%<>?[\\]^`{|}", b) >= 0 {
			fmt.Fprintf(&location, "%%%02X", b)
		} else {
			location.WriteByte(b)
		}
	}
	return location.String()
}

// SplitURL returns the path that a file URL or a relative URL names, and its query and fragment.
func SplitURL(location string) (path, suffix string) {
	path = strings.TrimPrefix(strings.TrimPrefix(location, "file:"), "//")
	if i := strings.IndexAny(path, "?#"); i >= 0 {
		path, suffix = path[:i], path[i:]
	}
	if decoded, err := url.PathUnescape(path); err == nil {
		path = decoded
	}
	if rest, rooted := strings.CutPrefix(path, "/"); rooted && filepath.VolumeName(rest) != "" {
		path = rest
	}
	return filepath.FromSlash(path), suffix
}
