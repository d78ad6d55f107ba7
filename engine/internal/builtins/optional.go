package builtins

import (
	"strings"

	"gcprof/engine/internal/ecmascript"
)

// The built-ins of the specification's optional parts, as paths from the global object.
var (
	AnnexB = strings.Fields(`escape unescape
		Date.prototype.getYear Date.prototype.setYear Date.prototype.toGMTString RegExp.prototype.compile
		String.prototype.substr String.prototype.trimLeft String.prototype.trimRight
		String.prototype.anchor String.prototype.big String.prototype.blink String.prototype.bold String.prototype.fixed
		String.prototype.fontcolor String.prototype.fontsize String.prototype.italics String.prototype.link
		String.prototype.small String.prototype.strike String.prototype.sub String.prototype.sup
		RegExp.input RegExp.$_ RegExp.lastMatch RegExp.$& RegExp.lastParen RegExp.$+ RegExp.leftContext RegExp.rightContext RegExp.$'
		RegExp.$1 RegExp.$2 RegExp.$3 RegExp.$4 RegExp.$5 RegExp.$6 RegExp.$7 RegExp.$8 RegExp.$9 RegExp.$` + "`")
	SharedMemory = []string{"SharedArrayBuffer", "Atomics"}
	WeakRefs     = []string{"WeakRef", "FinalizationRegistry"}
)

// Remove returns an installer that deletes the built-ins at the given paths. It must run after [Install].
func Remove(paths []string) func(*ecmascript.Agent) {
	return func(a *ecmascript.Agent) {
		for _, path := range paths {
			holder, names := a.Global(), strings.Split(path, ".")
			for _, name := range names[:len(names)-1] {
				holder = a.Get(holder, a.Key(name))
			}
			a.Delete(holder, a.Key(names[len(names)-1]))
		}
	}
}
