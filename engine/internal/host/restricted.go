package host

import (
	"path/filepath"
	"slices"
	"strings"

	"gcprof/engine/internal/host/resolve"
	"gcprof/engine/internal/value"
)

// This file is what [Options.Restricted] takes away from the host.

var moduleExtensions = strings.Fields(".js .cjs .mjs .json .ts .cts .mts .tsx")

func (h *Host) denyAccess(operation string) Value {
	return h.throwCoded("Error", "ERR_ACCESS_DENIED", "Access to the file system is disabled in restricted mode: "+operation, "")
}

// restrictFileNatives keeps only the operations on descriptors, of which a program then has the standard three.
func (h *Host) restrictFileNatives(natives []native) []native {
	for i, n := range natives {
		if h.options.Restricted && !slices.Contains([]string{"read", "readAll", "close", "sync", "fstat"}, n.name) {
			natives[i].run = func(c call) Value { return h.denyAccess(n.name + " '" + c.text(0) + "'") }
		}
	}
	return natives
}

// allowEntryPoint lets a restricted program load a file that the embedder names, and the modules of its package.
func (h *Host) allowEntryPoint(path string) {
	if !h.options.Restricted {
		return
	}
	path = resolve.RealPath(path)
	h.options.moduleRoots = slices.Concat(h.options.moduleRoots,
		[]string{path, h.resolver.PackageDirectory(path)}, resolve.PackageFolders(filepath.Dir(path)))
}

// checkModuleAccess throws if a restricted program may not load the file at path.
func (h *Host) checkModuleAccess(path string) Value {
	if !h.options.Restricted {
		return value.Undefined
	}
	realPath := resolve.RealPath(path)
	for _, root := range h.options.moduleRoots {
		relative, err := filepath.Rel(resolve.RealPath(root), realPath)
		if relative == "." || err == nil && filepath.IsLocal(relative) && slices.Contains(moduleExtensions, filepath.Ext(realPath)) {
			return value.Undefined
		}
	}
	return h.denyAccess("'" + path + "' is not a module of the program's package or of its node_modules")
}

// checkModuleText throws if a restricted program asks to compile text that is not the content of the file at path.
func (h *Host) checkModuleText(path, text string) Value {
	if !h.options.Restricted {
		return value.Undefined
	}
	if content, err := h.readSource(path); err.Thrown() || content != text {
		return h.machine.CheckCodeGeneration()
	}
	return value.Undefined
}
