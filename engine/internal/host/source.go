package host

import (
	"os"
	"strings"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/host/resolve"
	"gcprof/engine/internal/value"
	"gcprof/engine/internal/vm"
)

// readSource returns a file's text without its byte-order mark.
func (h *Host) readSource(path string) (string, Value) {
	if denied := h.checkModuleAccess(path); denied.Thrown() {
		return "", denied
	}
	data, err := os.ReadFile(path)
	return strings.TrimPrefix(validUTF8(data), "\ufeff"), h.outcome(value.Undefined, err, "open", path)
}

// A preparedFile is a file's text, and the JavaScript that it became.
type preparedFile struct {
	path, text string
	source     vm.Source
}

// prepare turns a file's text into JavaScript, which stack traces will call name.
func (h *Host) prepare(path, name, text string) (vm.Source, Value) {
	h.sources[name] = text
	// A file may be tried as CommonJS and then loaded as an ES module.
	if last := h.modules.lastPrepared; last.path == path && last.text == text {
		last.source.Name = name
		return last.source, value.Undefined
	}
	source := vm.Source{Name: name, Text: text}
	if h.options.Transform != nil {
		var err error
		if source.Text, err = h.options.Transform(path, text); err != nil {
			return source, h.agent.ThrowError(ecmascript.ErrorPrototype, "%v", err)
		}
	} else if resolve.IsTypeScript(path) {
		if err := h.compileTypeScript(path, &source); err.Thrown() {
			return source, err
		}
	}
	h.modules.lastPrepared = preparedFile{path, text, source}
	return source, value.Undefined
}
