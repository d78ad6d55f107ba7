package host

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/host/resolve"
	"gcprof/engine/internal/value"
	"gcprof/engine/internal/vm"
)

var (
	keyDefault  = heap.StaticKey("default")
	keyESModule = heap.StaticKey("__esModule")
)

// modules is the state of the two loaders that lib/module.js does not hold.
type modules struct {
	byURL      map[string]*vm.Module
	isCommonJS map[string]bool // by URL
	// compiledEarly holds CommonJS files that an import has compiled, to learn what they are, and that have yet to run.
	compiledEarly map[string]*heap.Handle
	lastPrepared  preparedFile

	// mainURL and evaluation are set when the main module is an ES module.
	mainURL    string
	evaluation *heap.Handle
}

func (h *Host) initModules() {
	h.modules = modules{byURL: map[string]*vm.Module{}, isCommonJS: map[string]bool{}, compiledEarly: map[string]*heap.Handle{}}
	h.machine.Host.Resolve = func(referrer *vm.Source, specifier string) (*vm.Module, Value) {
		from := ""
		if referrer != nil {
			from = referrer.Name
		}
		return h.importModule(specifier, fileOf(from))
	}
	h.machine.Host.ImportMeta = h.fillImportMeta
}

// importModule finds and compiles a module. In Node that happens away from the importer's stack, so an error shows none of it.
func (h *Host) importModule(specifier, from string) (*vm.Module, Value) {
	location, failure := h.resolver.Import(specifier, from)
	if failure != nil {
		return nil, h.withLoaderStack(h.throwResolution(failure))
	}
	if module := h.modules.byURL[location]; module != nil {
		return module, value.Undefined
	}
	module, err := h.loadModule(location)
	if err.Thrown() {
		return nil, h.withLoaderStack(err)
	}
	h.modules.byURL[location] = module
	return module, value.Undefined
}

func (h *Host) loadModule(location string) (*vm.Module, Value) {
	if strings.HasPrefix(location, "node:") {
		return h.importBuiltin(location)
	}
	if strings.HasPrefix(location, "data:") {
		return h.importData(location)
	}
	if !strings.HasPrefix(location, "file:") {
		scheme, _, _ := strings.Cut(location, ":")
		return nil, h.unsupported("import of " + scheme + ": URLs")
	}
	path, _ := resolve.SplitURL(location)
	if filepath.Ext(path) == ".json" {
		return h.machine.SyntheticModule(location, []string{"default"}, func(module *vm.Module) Value {
			data := h.Require(path)
			if data.Thrown() {
				return data
			}
			return h.setExports(module, data, nil)
		}), value.Undefined
	}
	text, err := h.readSource(path)
	if err.Thrown() {
		return nil, err
	}
	if body := h.compileCommonJS(path, text); body.Thrown() {
		return nil, body
	} else if body != value.Undefined {
		return h.importCommonJS(location, path, text, body), value.Undefined
	}
	source, err := h.prepare(path, location, text)
	if err.Thrown() {
		return nil, err
	}
	return h.compileModule(source)
}

// compileModule leaves the stack of a syntax error bare, and keeps its header for when it is printed.
func (h *Host) compileModule(source vm.Source) (*vm.Module, Value) {
	module, err := h.machine.CompileModule(source)
	if err.Thrown() {
		h.keepHeader(err, h.syntaxHeader(), false)
	}
	return module, err
}

func (h *Host) importData(location string) (*vm.Module, Value) {
	if denied := h.machine.CheckCodeGeneration(); denied.Thrown() {
		return nil, denied
	}
	mediaType, text, _ := strings.Cut(strings.TrimPrefix(location, "data:"), ",")
	if !strings.Contains(mediaType, "/javascript") {
		return nil, h.unsupported("import of data: URLs that are not JavaScript")
	}
	if decoded, err := url.PathUnescape(text); err == nil {
		text = decoded
	}
	if strings.HasSuffix(mediaType, ";base64") {
		text = validUTF8(encode(value.TextOf(text), "base64"))
	}
	h.sources[location] = text
	return h.compileModule(vm.Source{Name: location, Text: text})
}

func (h *Host) importBuiltin(location string) (*vm.Module, Value) {
	a := h.agent
	exports := h.requireBuiltin(location)
	if exports.Thrown() {
		return nil, exports
	}
	keys, err := a.EnumerableOwnKeys(exports)
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = a.Describe(key)
	}
	return h.machine.SyntheticModule(location, append([]string{"default"}, names...), func(module *vm.Module) Value {
		return h.setExports(module, h.requireBuiltin(location), names)
	}), err
}

func (h *Host) fillImportMeta(module *vm.Module, meta Value) {
	a := h.agent
	location := module.Source().Name
	path := fileOf(location)
	locate := a.NewFunction("resolve", 1, func(a *ecmascript.Agent, c ecmascript.Call) Value {
		specifier, err := a.ToGoString(c.Arg(0))
		if err.Thrown() {
			return err
		}
		found, failure := h.resolver.Locate(specifier, path)
		if failure != nil {
			return h.throwResolution(failure)
		}
		return a.String(found)
	})
	for _, f := range []field{
		{"dirname", a.String(filepath.Dir(path))},
		{"filename", a.String(path)},
		{"main", value.Bool(location == h.modules.mainURL)},
		{"resolve", locate},
		{"url", a.String(location)},
	} {
		a.Put(meta, a.Key(f.name), f.value, heap.Plain)
	}
}

// runMainModule starts the main module once the caller has returned. As in Node, one with top-level await
// starts in a job, so that its promise jobs come before its ticks.
func (h *Host) runMainModule(location string) {
	h.modules.mainURL = location
	h.loop.starts = append(h.loop.starts, func() Value {
		module, err := h.importModule(location, fileOf(location))
		if !err.Thrown() {
			err = h.link(module)
		}
		if err.Thrown() {
			return h.reportMainFailure(err.Caught())
		}
		if !module.HasTopLevelAwait() {
			return h.evaluateMain(module)
		}
		h.agent.EnqueueJob(func(*ecmascript.Agent, [4]Value) Value { return h.evaluateMain(module) })
		return value.Undefined
	})
}

func (h *Host) evaluateMain(module *vm.Module) Value {
	a := h.agent
	promise := h.machine.Evaluate(module)
	if promise.Thrown() {
		return h.reportMainFailure(promise.Caught())
	}
	h.modules.evaluation = a.NewHandle(promise)
	failed := a.NewFunction("", 1, func(_ *ecmascript.Agent, c ecmascript.Call) Value { return h.reportMainFailure(c.Arg(0)) })
	a.PerformThen(promise, value.Undefined, failed)
	return value.Undefined
}

func (h *Host) reportMainFailure(reason Value) Value {
	h.explainCommonJSGlobal(reason)
	h.reportUncaught(reason, h.originHeader(reason), true)
	return value.Undefined
}

// unsettledStatus is the exit status of a program whose event loop is empty: 0, unless its main module still awaits.
func (h *Host) unsettledStatus() int {
	if h.modules.evaluation == nil {
		return 0
	}
	if state, _ := h.agent.PromiseState(h.modules.evaluation.Value); state != ecmascript.Pending {
		return 0
	}
	_, _ = h.writeStandard(2, fmt.Appendf(nil, "Warning: Detected unsettled top-level await in %s\n", h.modules.mainURL))
	return statusUnsettled
}

// requireModule evaluates an ES module for require, and returns its namespace.
func (h *Host) requireModule(path string) Value {
	a := h.agent
	module, err := h.importModule(resolve.FileURL(path), path)
	if err.Thrown() {
		return err
	}
	namespace := h.evaluateNow(module)
	if namespace.Thrown() || a.HasProperty(namespace, keyDefault) == value.False || a.HasProperty(namespace, keyESModule) == value.True {
		return namespace
	}
	// Code that was compiled from ES modules looks for this mark before it takes the default export.
	text := fmt.Sprintf("export * from %[1]q; export { default } from %[1]q; export const __esModule = true", resolve.FileURL(path))
	if module, err = h.machine.CompileModule(vm.Source{Name: "node:module", Text: text}); err.Thrown() {
		return err
	}
	return h.evaluateNow(module)
}

func (h *Host) evaluateNow(module *vm.Module) Value {
	a := h.agent
	if err := h.link(module); err.Thrown() {
		return err
	}
	if module.HasTopLevelAwait() {
		return h.throwCoded("Error", "ERR_REQUIRE_ASYNC_MODULE", "require() cannot be used on an ESM graph with top-level await. Use import() instead.", "")
	}
	if module.Status() == vm.Evaluating {
		return h.throwCoded("Error", "ERR_REQUIRE_CYCLE_MODULE", "Cannot require() ES Module "+fileOf(module.Source().Name)+" in a cycle.", "")
	}
	promise := h.machine.Evaluate(module)
	if promise.Thrown() {
		return promise
	}
	a.MarkPromiseHandled(promise)
	if state, reason := a.PromiseState(promise); state == ecmascript.Rejected {
		return value.Throw(reason)
	}
	return h.machine.Namespace(module)
}
