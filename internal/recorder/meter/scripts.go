// Package meter is the script that runs inside each profiled thread, and its typed messages.
package meter

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
)

//go:embed js/*.cjs
var scripts embed.FS

// Scripts returns the meter's CommonJS modules by file name. They require each other from one directory.
func Scripts() map[string]string {
	sources := map[string]string{}
	entries, _ := fs.ReadDir(scripts, "js") // it is embedded
	for _, entry := range entries {
		source, _ := scripts.ReadFile("js/" + entry.Name())
		sources[entry.Name()] = string(source)
	}
	return sources
}

// Bundle returns an expression for the exports of the entry module, for a thread that cannot require files.
// loadBuiltin is an expression for the function that loads the runtime's own modules.
func Bundle(sources map[string]string, entry, loadBuiltin string) string {
	var modules strings.Builder
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		fmt.Fprintf(&modules, "%s: function gcprof$module(exports, require) {%s\n},", strconv.Quote("./"+name), sources[name])
	}
	return fmt.Sprintf(`(function gcprof$bundle(modules, loadBuiltin, loaded = {}) {
		function gcprof$require(name) {
			if (!modules[name]) return loadBuiltin(name);
			if (!loaded[name]) modules[name]((loaded[name] = {}), gcprof$require);
			return loaded[name];
		}
		return gcprof$require(%s);
	})({%s}, %s)`, strconv.Quote("./"+entry), &modules, loadBuiltin)
}
