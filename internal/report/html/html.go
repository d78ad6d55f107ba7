// Package html writes a recording or a comparison as one web page that needs no network.
//
// Go builds a plain view model and embeds it as JSON. The scripts in page/ draw it, and
// put users' text into the document only as text nodes.
package html

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"path"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

//go:embed page thirdparty
var assets embed.FS

// write renders the view as a whole page.
func write(w io.Writer, v *view) error {
	layout, err := template.ParseFS(assets, "page/page.html")
	if err != nil {
		return err
	}
	own, err := bundle("main.mjs")
	if err != nil {
		return err
	}
	licences, err := join("thirdparty/LICENSE-uPlot", "thirdparty/LICENSE-Prism")
	if err != nil {
		return err
	}
	libraries, err := join("thirdparty/uPlot.iife.min.js",
		"thirdparty/prism-core.min.js", "thirdparty/prism-clike.min.js", "thirdparty/prism-javascript.min.js")
	if err != nil {
		return err
	}
	style, err := join("thirdparty/uPlot.min.css", "page/style.css")
	if err != nil {
		return err
	}
	script := "/* This page includes uPlot and Prism.\n\n" + licences + "*/\n" + libraries + own
	hash := sha256.Sum256([]byte(script))
	return layout.Execute(w, map[string]any{
		"View":       v,
		"Style":      template.CSS(style),
		"Script":     template.JS(script),
		"ScriptHash": base64.StdEncoding.EncodeToString(hash[:]),
	})
}

// join concatenates assets. Browsers hash a script after dropping carriage returns,
// which a checkout on Windows may have added.
func join(names ...string) (string, error) {
	var all strings.Builder
	for _, name := range names {
		text, err := assets.ReadFile(name)
		if err != nil {
			return "", err
		}
		all.WriteString(strings.ReplaceAll(string(text), "\r", "") + "\n")
	}
	return all.String(), nil
}

// bundle joins a module in page/ and its imports into one script.
func bundle(entry string) (string, error) {
	embedded := api.Plugin{Name: "page", Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: "."}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			return api.OnResolveResult{Path: path.Base(args.Path), Namespace: "page"}, nil
		})
		build.OnLoad(api.OnLoadOptions{Filter: "."}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			text, err := join("page/" + args.Path)
			return api.OnLoadResult{Contents: &text}, err
		})
	}}
	result := api.Build(api.BuildOptions{
		EntryPoints: []string{entry}, Bundle: true, Format: api.FormatIIFE, Plugins: []api.Plugin{embedded},
	})
	if len(result.Errors) > 0 {
		return "", fmt.Errorf("bundling the report's scripts: %s", result.Errors[0].Text)
	}
	return string(result.OutputFiles[0].Contents), nil
}
