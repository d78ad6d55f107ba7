package host

import (
	"embed"
	"io/fs"
	"path"
	"slices"
	"strings"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
	"gcprof/engine/internal/vm"
)

//go:embed lib/*.js lib/*/*.js
var libraryFiles embed.FS

// nodeModules are the names that require and import take for Node's own, whether or not the engine has them.
var nodeModules = strings.Fields(`assert assert/strict async_hooks buffer child_process cluster console constants crypto
	dgram diagnostics_channel dns dns/promises domain events fs fs/promises http http2 https inspector inspector/promises
	module net os path path/posix path/win32 perf_hooks process punycode querystring readline readline/promises repl stream
	stream/consumers stream/promises stream/web string_decoder sys timers timers/promises tls trace_events tty url util
	util/types v8 vm wasi worker_threads zlib node:sea node:sqlite node:test node:test/reporters`)

var keyExports = heap.StaticKey("exports")

// library is the JavaScript in lib, and the modules that the embedder adds.
type library struct {
	// loaded holds the module object of each name that has started to load.
	loaded  map[string]*heap.Handle
	defined map[string]func() Value
	require *ecmascript.Native
	realm   *ecmascript.Realm
}

// A native is one function of the binding, which lib/internal/binding.d.ts describes.
// Only the library calls it, so it trusts the types of its arguments.
type native struct {
	name string
	run  func(call) Value
}

// A call is the arguments of a native.
type call struct {
	ecmascript.Call
	agent *ecmascript.Agent
}

func (c call) text(i int) string { return c.agent.Describe(c.Arg(i)) }
func (c call) flag(i int) bool   { return c.agent.ToBoolean(c.Arg(i)) }

// integer gives -1 for anything but a whole number.
func (c call) integer(i int) int {
	if !c.Arg(i).IsInt() {
		return -1
	}
	return c.Arg(i).Int()
}

// bytes returns a view's own bytes, or a string in UTF-8.
func (c call) bytes(i int) []byte {
	if v := c.Arg(i); v.Tag() == value.TagView {
		return c.agent.Views[v.Index()].Bytes()
	}
	return []byte(c.text(i))
}

func (h *Host) initLibrary() {
	h.library = library{
		loaded:  map[string]*heap.Handle{},
		defined: map[string]func() Value{"internal/binding": h.newBinding, "internal/wasm_binding": h.newWasmBinding},
		require: &ecmascript.Native{Name: "require", Length: 1, Func: h.requireFromLibrary},
		realm:   h.agent.Realm,
	}
	if result := h.load("internal/bootstrap"); result.Thrown() {
		panic("the engine's library does not start: " + h.agent.Describe(result.Caught()))
	}
}

// DefineModule adds a built-in module, under one of Node's names. create is called on its first use.
func (h *Host) DefineModule(name string, create func() Value) { h.library.defined[name] = create }

func (h *Host) newBinding() Value {
	binding := h.natives(slices.Concat(
		h.libraryNatives(), h.valueNatives(), h.encodingNatives(), h.cryptoNatives(), h.loopNatives(), h.processNatives(),
		h.moduleNatives(), h.scriptNatives(), h.portNatives(), h.workerNatives(),
	))
	for _, constant := range append(h.processConstants(),
		field{"files", h.natives(h.restrictFileNatives(h.fileNatives()))},
		field{"threadId", value.Int(h.thread.id)},
		field{"controlPort", value.Int(h.thread.controlPort)},
	) {
		h.agent.Build(binding).Value(constant.name, constant.value)
	}
	return binding
}

func (h *Host) natives(list []native) Value {
	holder := h.agent.Build(h.agent.NewPlainObject())
	for _, n := range list {
		holder.Method(n.name, 0, func(a *ecmascript.Agent, c ecmascript.Call) Value { return n.run(call{c, a}) })
	}
	return holder.Object
}

func (h *Host) libraryNatives() []native {
	return []native{
		{"builtinNames", func(call) Value { return h.stringArray(nodeModules) }},
		{"isBuiltin", func(c call) Value { return value.Bool(h.isBuiltin(c.text(0))) }},
		{"isLoaded", func(c call) Value { return value.Bool(h.library.loaded[c.text(0)] != nil) }},
		{"requireBuiltin", func(c call) Value { return h.requireBuiltin(c.text(0)) }},
	}
}

// isBuiltin reports whether a specifier is left to [Host.requireBuiltin], and not looked for on disk.
func (h *Host) isBuiltin(name string) bool {
	return strings.HasPrefix(name, "node:") || slices.Contains(nodeModules, name)
}

func (h *Host) requireBuiltin(specifier string) Value {
	name := strings.TrimPrefix(specifier, "node:")
	if !slices.Contains(nodeModules, name) && !slices.Contains(nodeModules, specifier) {
		return h.throwCoded("Error", "ERR_UNKNOWN_BUILTIN_MODULE", "No such built-in module: "+specifier, "")
	}
	if _, err := fs.Stat(libraryFiles, libraryPath(name)); err != nil && h.library.defined[name] == nil {
		return h.unsupported("module node:" + name)
	}
	return h.load(name)
}

func libraryPath(name string) string { return "lib/" + name + ".js" }

// requireFromLibrary is the library's own require, whose closure holds the folder of its file.
func (h *Host) requireFromLibrary(a *ecmascript.Agent, c ecmascript.Call) Value {
	return h.load(path.Join(a.GoString(a.Capture(c.Callee, 0)), a.Describe(c.Arg(0))))
}

// load returns the exports of a module of the library.
func (h *Host) load(name string) Value {
	a := h.agent
	if module := h.library.loaded[name]; module != nil {
		return a.Get(module.Value, keyExports)
	}
	// Node has its library in a snapshot, so loading it is no part of a program's garbage.
	a.Silence++
	callerRealm := a.Realm
	a.Realm = h.library.realm
	module := h.object(field{"exports", a.NewPlainObject()})
	h.library.loaded[name] = a.NewHandle(module)
	result := h.initialize(name, module)
	a.Realm = callerRealm
	a.Silence--
	if result.Thrown() {
		a.Release(h.library.loaded[name])
		delete(h.library.loaded, name)
		return result
	}
	return a.Get(module, keyExports)
}

func (h *Host) initialize(name string, module Value) Value {
	a := h.agent
	if create := h.library.defined[name]; create != nil {
		return a.Set(module, keyExports, create())
	}
	text, err := libraryFiles.ReadFile(libraryPath(name))
	if err != nil {
		return a.ReferenceError("%v", err)
	}
	body := h.machine.CompileFunction(vm.Source{Name: "node:" + name, Text: string(text)}, "module", "require")
	if body.Thrown() {
		return body
	}
	return a.Call(body, value.Undefined, module, a.NewNativeClosure(h.library.require, a.String(path.Dir(name))))
}

// enter calls a function of lib/internal/entry.js.
func (h *Host) enter(name string, args ...Value) Value {
	entry := h.load("internal/entry")
	if entry.Thrown() {
		return entry
	}
	return h.agent.Call(h.agent.Get(entry, h.agent.Key(name)), value.Undefined, args...)
}

// throwCoded throws an error of the named class with one of Node's codes. location may be empty.
func (h *Host) throwCoded(class, code, message, location string) Value {
	a := h.agent
	return throw(h.enter("codedError", a.String(class), a.String(code), a.String(message), a.String(location)))
}

// unsupported throws the error for a part of Node that the engine lacks.
func (h *Host) unsupported(what string) Value {
	return throw(h.enter("unsupported", h.agent.String(what)))
}

// throw throws an error that was just made, or what its making threw.
func throw(made Value) Value {
	if made.Thrown() {
		return made
	}
	return value.Throw(made)
}
