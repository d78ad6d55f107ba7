package host

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gcprof/engine/internal/host/resolve"
	"gcprof/engine/internal/value"
	"gcprof/engine/internal/vm"
)

// moduleStatement finds a line that only an ES module can have.
var moduleStatement = regexp.MustCompile(`(?m)^\s*(export\b|import\s*[\w{*"'])`)

func (h *Host) moduleNatives() []native {
	a := h.agent
	return []native{
		{"folderOf", func(c call) Value { return a.String(filepath.Dir(c.text(0))) }},
		{"fileURL", func(c call) Value { return a.String(resolve.FileURL(c.text(0))) }},
		{"packageFolders", func(c call) Value { return h.stringArray(resolve.PackageFolders(c.text(0))) }},
		{"resolveRequire", func(c call) Value {
			switch path, err := h.resolver.Require(c.text(0), fileOf(c.text(1))); {
			case err != nil:
				return h.throwResolution(err)
			case path != "":
				return a.String(path)
			}
			return value.Undefined
		}},
		{"readSource", func(c call) Value {
			text, err := h.readSource(c.text(0))
			if err.Thrown() {
				return err
			}
			return a.String(text)
		}},
		{"compileCommonJS", func(c call) Value {
			if denied := h.checkModuleText(c.text(1), c.text(0)); denied.Thrown() {
				return denied
			}
			return h.compileCommonJS(c.text(1), c.text(0))
		}},
		{"requireModule", func(c call) Value { return h.requireModule(c.text(0)) }},
		{"runMainModule", func(c call) Value {
			h.runMainModule(c.text(0))
			return value.Undefined
		}},
	}
}

// fileOf returns the path of a script by its name. A script that has none stands in the working folder.
func fileOf(name string) string {
	if strings.HasPrefix(name, "file:") {
		name, _ = resolve.SplitURL(name)
	}
	if filepath.IsAbs(name) {
		return name
	}
	folder, _ := os.Getwd() // Without one, only built-in modules and absolute paths are found.
	return filepath.Join(folder, "[eval]")
}

func (h *Host) throwResolution(err *resolve.Error) Value {
	return h.throwCoded("Error", err.Code, err.Message, err.URL)
}

// getScriptName returns the name that Node's stack traces give a CommonJS file.
func getScriptName(path string) string {
	if resolve.IsTypeScript(path) {
		return resolve.FileURL(path)
	}
	return path
}

// compileCommonJS returns the function that is a module's body, or undefined if the file is an ES module.
func (h *Host) compileCommonJS(path, text string) Value {
	if early := h.modules.compiledEarly[path]; early != nil {
		delete(h.modules.compiledEarly, path)
		h.agent.Release(early)
		if h.sources[getScriptName(path)] == text {
			return early.Value
		}
	}
	format, failure := h.resolver.FormatOf(path)
	if failure != nil {
		return h.throwResolution(failure)
	}
	if format == resolve.Module {
		return value.Undefined
	}
	source, err := h.prepare(path, getScriptName(path), text)
	if err.Thrown() {
		return err
	}
	body := h.machine.CompileFunction(source, "exports", "require", "module", "__filename", "__dirname")
	if !body.Thrown() {
		return body
	}
	header := h.syntaxHeader()
	if format == resolve.Undeclared && h.isModuleSyntax(source) {
		return value.Undefined
	}
	h.keepHeader(body, header, true)
	return body
}

func (h *Host) isModuleSyntax(source vm.Source) bool {
	if moduleStatement.MatchString(source.Text) {
		return true
	}
	_, err := h.machine.CompileModule(source)
	return !err.Thrown()
}

// importCommonJS makes the module through which an ES module sees a CommonJS one, whose body is compiled.
func (h *Host) importCommonJS(location, path, text string, body Value) *vm.Module {
	a := h.agent
	source, _ := h.prepare(path, getScriptName(path), text) // It succeeded when the body was compiled.
	h.modules.isCommonJS[location] = true
	h.modules.compiledEarly[path] = a.NewHandle(body)
	names := h.exportNames(path, source.Text, map[string]bool{})
	names = slices.DeleteFunc(names, func(name string) bool { return name == "default" || name == "module.exports" })
	slices.Sort(names)
	names = slices.Compact(names)
	return h.machine.SyntheticModule(location, append(slices.Clip(names), "default", "module.exports"), func(module *vm.Module) Value {
		exports := h.Require(path)
		if exports.Thrown() {
			return exports
		}
		module.SetExport("module.exports", exports)
		return h.setExports(module, exports, names)
	})
}

// setExports makes exports the default export, and each of its named properties an export too.
func (h *Host) setExports(module *vm.Module, exports Value, names []string) Value {
	module.SetExport("default", exports)
	for _, name := range names {
		v := value.Undefined
		if key := h.agent.ToPropertyKey(h.agent.String(name)); exports.IsObject() && h.agent.HasOwnProperty(exports, key) == value.True {
			v = h.agent.Get(exports, key)
		}
		if v.Thrown() {
			v = value.Undefined // A getter that throws matters only to a program that uses it.
		}
		module.SetExport(name, v)
	}
	return value.Undefined
}

func (h *Host) exportNames(path, text string, seen map[string]bool) []string {
	seen[path] = true
	found := resolve.ScanExports(text)
	for _, specifier := range found.Passed {
		other, _ := h.resolver.Require(specifier, path)
		if text, err := h.readSource(other); !err.Thrown() && !seen[other] {
			found.Names = append(found.Names, h.exportNames(other, text, seen)...)
		}
	}
	return found.Names
}
