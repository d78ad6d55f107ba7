package host

import (
	"fmt"
	"regexp"
	"strings"

	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
	"gcprof/engine/internal/vm"
)

// What Node's loader adds to the errors of ES modules.

var (
	missingExport  = regexp.MustCompile(`^The requested module '(.*)' does not provide an export named '(.*)'$`)
	importedNames  = regexp.MustCompile(`\{.*\}`)
	commonJSGlobal = regexp.MustCompile(`^ReferenceError: (require|module|exports|__filename|__dirname) is not defined\n`)
)

const commonJSAdvice = `Named export '%[2]s' not found. The requested module '%[1]s' is a CommonJS module, which may not support all module.exports as named exports.
CommonJS modules can always be imported via the default export, for example using:

import pkg from '%[1]s';
`

// withLoaderStack replaces the frames of a thrown error with the loader's own.
func (h *Host) withLoaderStack(thrown Value) Value {
	a := h.agent
	if stack := a.Stack(thrown.Caught()); stack.IsString() {
		heading, _, _ := strings.Cut(a.GoString(stack), "\n    at ")
		a.Set(thrown.Caught(), heap.KeyStack, a.String(heading+"\n    at import (node:module)"))
	}
	return thrown
}

// link links a module. An import that no export answers has the header in its stack, without the blank line.
func (h *Host) link(module *vm.Module) Value {
	a := h.agent
	err := h.machine.Link(module)
	if !err.Thrown() {
		return err
	}
	if match := missingExport.FindStringSubmatch(a.Describe(a.Peek(err.Caught(), heap.KeyMessage))); match != nil {
		at := h.placeOf(h.machine.LastSyntaxError())
		if location, _ := h.resolver.Import(match[1], fileOf(at.name)); h.modules.isCommonJS[location] {
			advice := fmt.Sprintf(commonJSAdvice, match[1], match[2])
			line, _ := at.sourceLine()
			if names := importedNames.FindString(line); names != "" {
				advice += "const " + strings.ReplaceAll(names, " as ", ": ") + " = pkg;\n"
			}
			a.Set(err.Caught(), heap.KeyMessage, a.String(advice))
		}
		h.keepHeader(err, strings.TrimSuffix(at.header(), "\n"), true)
	}
	return h.withLoaderStack(err)
}

// explainCommonJSGlobal adds to the error of an ES module that uses require or its like.
func (h *Host) explainCommonJSGlobal(err Value) {
	a := h.agent
	stack := a.Stack(err)
	if stack == value.Undefined {
		return
	}
	match := commonJSGlobal.FindStringSubmatch(a.GoString(stack))
	if match == nil || !strings.HasPrefix(h.firstPlace(a.GoString(stack)).name, "file:") {
		return
	}
	message := match[1] + " is not defined in ES module scope"
	if match[1] == "require" {
		message += ", you can use import instead"
	}
	a.Set(err, heap.KeyMessage, a.String(message))
	a.Set(err, heap.KeyStack, a.String("ReferenceError: "+message+"\n"+a.GoString(stack)[len(match[0]):]))
}
