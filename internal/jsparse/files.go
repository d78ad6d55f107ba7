package jsparse

import (
	"path/filepath"

	"github.com/evanw/esbuild/pkg/api"
)

// SelectLoader returns the esbuild loader for a file's extension.
func SelectLoader(path string) api.Loader {
	switch filepath.Ext(path) {
	case ".ts", ".mts", ".cts":
		return api.LoaderTS
	case ".tsx":
		return api.LoaderTSX
	case ".jsx":
		return api.LoaderJSX
	}
	return api.LoaderJS
}

// IsTypeScript reports whether path has a TypeScript extension.
func IsTypeScript(path string) bool {
	loader := SelectLoader(path)
	return loader == api.LoaderTS || loader == api.LoaderTSX
}

// ResolveImport returns the file that specifier names when importer imports it, or ""
// for a built-in or missing module. Beyond Node's rules it follows TypeScript's: no
// extension, .js for .ts, and the paths of tsconfig.json.
func ResolveImport(specifier, importer string) string {
	return resolveSpecifier(specifier, importer, api.ResolveJSImportStatement)
}

func resolveSpecifier(specifier, importer string, kind api.ResolveKind) (path string) {
	resolver := api.Plugin{Name: "resolve", Setup: func(build api.PluginBuild) {
		build.OnStart(func() (api.OnStartResult, error) {
			found := build.Resolve(specifier, api.ResolveOptions{Importer: importer, ResolveDir: filepath.Dir(importer), Kind: kind})
			if !found.External {
				path = found.Path
			}
			return api.OnStartResult{}, nil
		})
	}}
	api.Build(api.BuildOptions{Bundle: true, Platform: api.PlatformNode, Plugins: []api.Plugin{resolver}})
	return path
}
