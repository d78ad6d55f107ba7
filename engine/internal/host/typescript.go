package host

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/go-sourcemap/sourcemap"

	"gcprof/engine/internal/compiler"
	"gcprof/engine/internal/host/resolve"
	"gcprof/engine/internal/value"
	"gcprof/engine/internal/vm"
)

var (
	commonJSUsePattern = regexp.MustCompile(`(?m)^[^/\n]*(\brequire(\.main\b|\()|\b__dirname\b|\b__filename\b|\bmodule\.exports\b)`)
	importMetaPattern  = regexp.MustCompile(`\bimport\.meta\b`)
)

// buildTypeScript compiles one file as its tsconfig.json says. The output files are the source map and the code.
func buildTypeScript(path, text string, format api.Format) api.BuildResult {
	options := api.BuildOptions{
		AbsWorkingDir: filepath.Dir(path), Outfile: path + ".js", Format: format,
		Platform: api.PlatformNode, Target: api.ES2024, Charset: api.CharsetUTF8,
		Sourcemap: api.SourceMapExternal, SourcesContent: api.SourcesContentExclude,
	}
	loader := api.LoaderTS
	if filepath.Ext(path) == ".tsx" {
		loader = api.LoaderTSX
	}
	// esbuild looks for tsconfig.json only above an entry point that exists.
	if _, err := os.Stat(path); err != nil {
		options.Stdin = &api.StdinOptions{Contents: text, Sourcefile: filepath.Base(path), Loader: loader}
		return api.Build(options)
	}
	options.EntryPoints = []string{path}
	options.Plugins = []api.Plugin{{Name: "source", Setup: func(build api.PluginBuild) {
		build.OnLoad(api.OnLoadOptions{Filter: ".*"}, func(api.OnLoadArgs) (api.OnLoadResult, error) {
			return api.OnLoadResult{Contents: &text, Loader: loader}, nil
		})
	}}}
	return api.Build(options)
}

// compileTypeScript replaces a source's text with JavaScript, and has every position reported in the original.
func (h *Host) compileTypeScript(path string, source *vm.Source) Value {
	if compiler.NestsTooDeeply(source.Text) {
		return h.agent.SyntaxError("Maximum nesting depth exceeded in %s", path)
	}
	path = fileOf(path)
	format := api.FormatDefault
	if filepath.Ext(path) == ".cts" {
		format = api.FormatCommonJS
	}
	result := buildTypeScript(path, source.Text, format)
	if len(result.Errors) > 0 {
		return h.throwBuildError(result.Errors[0], path, source)
	}
	// Much TypeScript is written with import and export, and compiled to CommonJS.
	declared, _ := h.resolver.FormatOf(path) // The loader has reported any error.
	if code := result.OutputFiles[1].Contents; declared == resolve.Undeclared && moduleStatement.Match(code) &&
		commonJSUsePattern.Match(code) && !importMetaPattern.Match(code) {
		if asCommonJS := buildTypeScript(path, source.Text, api.FormatCommonJS); len(asCommonJS.Errors) == 0 {
			result = asCommonJS
		}
	}
	source.Text = string(result.OutputFiles[1].Contents)
	positions, err := sourcemap.Parse("", result.OutputFiles[0].Contents)
	if err != nil {
		return value.Undefined // A file of nothing but types has no positions.
	}
	source.MapPosition = func(line, column int) (int, int) {
		if _, _, originalLine, originalColumn, ok := positions.Source(line, column-1); ok {
			return originalLine, originalColumn + 1
		}
		return line, column
	}
	return value.Undefined
}

func (h *Host) throwBuildError(message api.Message, path string, source *vm.Source) Value {
	at := cmp.Or(message.Location, &api.Location{File: filepath.Base(path)})
	if file := filepath.Join(filepath.Dir(path), at.File); file != path {
		return h.agent.SyntaxError("%s at %s:%d:%d", message.Text, file, at.Line, at.Column+1)
	}
	failure := h.agent.SyntaxError("%s", message.Text)
	if message.Location != nil {
		column := value.TextOf(at.LineText[:at.Column]).Len() + 1
		h.keepHeader(failure, place{source.Name, source.Text, at.Line, column, at.Length}.header(), true)
	}
	return failure
}
