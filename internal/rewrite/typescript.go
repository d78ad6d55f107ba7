package rewrite

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/evanw/esbuild/pkg/api"
)

// lowered is the syntax that not every supported runtime has. All else is left
// as written, since lowering it would change what it allocates.
var lowered = map[string]bool{"decorators": false, "using": false}

// Compiled is a TypeScript file as JavaScript.
type Compiled struct {
	Code   string // ends with its source map
	Module bool   // it is an ES module, not CommonJS
}

var (
	needsCommonJS = regexp.MustCompile(`(?m)^[^/\n]*(\brequire(\.main\b|\()|\b__dirname\b|\b__filename\b|\bmodule\.exports\b)`)
	needsModule   = regexp.MustCompile(`\bimport\.meta\b`)
)

// CompileTypeScript compiles a file as its tsconfig.json says. Unless commonJS
// is set, its name and its syntax decide which kind of module it is.
func CompileTypeScript(path string, commonJS bool) (Compiled, error) {
	options := api.BuildOptions{
		EntryPoints: []string{path}, AbsWorkingDir: filepath.Dir(path), Outfile: path + ".js",
		Sourcemap: api.SourceMapInline, Metafile: true, Supported: lowered, Charset: api.CharsetUTF8,
	}
	if commonJS || filepath.Ext(path) == ".cts" {
		options.Format, options.Platform = api.FormatCommonJS, api.PlatformNode
	}
	built := api.Build(options)
	if len(built.Errors) > 0 {
		if at := built.Errors[0].Location; at != nil {
			return Compiled{}, fmt.Errorf("%s at %s:%d:%d", built.Errors[0].Text, filepath.Join(filepath.Dir(path), at.File), at.Line, at.Column+1)
		}
		return Compiled{}, fmt.Errorf("%s in %s", built.Errors[0].Text, path)
	}
	var meta struct {
		Inputs map[string]struct{ Format string }
	}
	if err := json.Unmarshal([]byte(built.Metafile), &meta); err != nil {
		return Compiled{}, err
	}
	compiled := Compiled{Code: string(built.OutputFiles[0].Contents)}
	for _, input := range meta.Inputs {
		compiled.Module = input.Format == "esm" && options.Format != api.FormatCommonJS
	}
	// Much TypeScript is written with import and export, and compiled to CommonJS.
	if compiled.Module && needsCommonJS.MatchString(compiled.Code) && !needsModule.MatchString(compiled.Code) {
		if common, err := CompileTypeScript(path, true); err == nil {
			return common, nil
		}
	}
	return compiled, nil
}
