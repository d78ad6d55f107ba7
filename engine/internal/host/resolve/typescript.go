package resolve

import (
	"path/filepath"
	"slices"

	"github.com/evanw/esbuild/pkg/api"
)

// IsTypeScript reports whether a file is TypeScript, by its name.
func IsTypeScript(path string) bool {
	return slices.Contains([]string{".ts", ".mts", ".cts", ".tsx"}, filepath.Ext(path))
}

// resolveTypeScript finds the file that TypeScript means by a specifier which Node's rules do not resolve, such as
// one in the paths of tsconfig.json. It returns "" if there is none, or if the importer is not TypeScript.
func resolveTypeScript(specifier, importer string) (path string) {
	if !IsTypeScript(importer) {
		return ""
	}
	resolver := api.Plugin{Name: "resolve", Setup: func(build api.PluginBuild) {
		build.OnStart(func() (api.OnStartResult, error) {
			options := api.ResolveOptions{Importer: importer, ResolveDir: filepath.Dir(importer), Kind: api.ResolveJSImportStatement}
			if found := build.Resolve(specifier, options); !found.External {
				path = found.Path
			}
			return api.OnStartResult{}, nil
		})
	}}
	api.Build(api.BuildOptions{Bundle: true, Platform: api.PlatformNode, Plugins: []api.Plugin{resolver}})
	return path
}
