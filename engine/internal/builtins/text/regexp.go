package text

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/pattern"
	"gcprof/engine/internal/value"
)

var (
	keyExec      = heap.StaticKey("exec")
	keyFlags     = heap.StaticKey("flags")
	keyGroups    = heap.StaticKey("groups")
	keyIndex     = heap.StaticKey("index")
	keyIndices   = heap.StaticKey("indices")
	keyInput     = heap.StaticKey("input")
	keyLastIndex = heap.StaticKey("lastIndex")
	keySource    = heap.StaticKey("source")
)

// flagKeys name the accessor of each flag, from the lowest bit of [pattern.Flags] up.
var flagKeys = [...]Value{
	heap.StaticKey("hasIndices"), heap.StaticKey("global"), heap.StaticKey("ignoreCase"), heap.StaticKey("multiline"),
	heap.StaticKey("dotAll"), heap.StaticKey("unicode"), heap.StaticKey("unicodeSets"), heap.StaticKey("sticky"),
}

// regexps is what the RegExp functions of one realm share. An instance's slot 0 holds its Pattern.
type regexps struct {
	matcher pattern.Matcher
	parsed  map[patternKey]*pattern.Pattern
	last    lastMatch
	guard   guard
	// literals is a direct-mapped cache in front of parsed.
	literals [256]literal
}

type literal struct {
	source, flags Value
	pattern       *pattern.Pattern
}

type patternKey struct {
	source value.Text
	flags  pattern.Flags
}

// maxParsed bounds the cache that spares a literal in a loop from being compiled each time round.
const maxParsed = 1024

func installRegExp(a *agent) {
	r := &regexps{matcher: pattern.Matcher{Poll: a.Poll}, parsed: map[patternKey]*pattern.Pattern{}}
	constructor, proto := a.DefineClass("RegExp", 2, r.construct, ecmascript.RegExpConstructor, ecmascript.RegExpPrototype)
	constructor.Method("escape", 1, escapeForPattern)
	constructor.Species()
	a.SetIntrinsic(ecmascript.RegExpLiteral, a.NewFunction("", 2, r.evaluateLiteral))
	r.last.install(a, constructor)

	proto.Method("exec", 1, r.execMethod)
	proto.Getter("flags", flagsGetter)
	for bit, key := range flagKeys {
		proto.Accessor(key, flagGetter(key, 1<<bit), nil)
	}
	proto.Getter("source", sourceGetter)
	proto.Method("compile", 2, r.compile)
	proto.Method("toString", 0, regexpToString)
	proto.Method("test", 1, onRegExp("test", r.test))
	proto.SymbolMethod(heap.SymbolMatch, 1, onRegExp("@@match", r.match))
	proto.SymbolMethod(heap.SymbolMatchAll, 1, onRegExp("@@matchAll", r.matchAll))
	proto.SymbolMethod(heap.SymbolReplace, 2, onRegExp("@@replace", r.replace))
	proto.SymbolMethod(heap.SymbolSearch, 1, onRegExp("@@search", r.search))
	proto.SymbolMethod(heap.SymbolSplit, 2, onRegExp("@@split", r.split))
	iteratorPrototype(a, matchIteratorPrototype, "RegExp String Iterator", r.nextMatch)
	r.guard.record(a, proto.Object)
}

func isRegExp(a *agent, v Value) bool { return a.ClassOf(v) == heap.ClassRegExp }

func patternOf(a *agent, regexp Value) *pattern.Pattern {
	return a.Foreign(a.Internal(regexp, 0)).(*pattern.Pattern)
}

func (r *regexps) construct(a *agent, c call) Value {
	source, flags, newTarget := c.Arg(0), c.Arg(1), c.NewTarget
	actsAsRegExp := a.IsRegExp(source)
	if actsAsRegExp.Thrown() {
		return actsAsRegExp
	}
	if newTarget.IsUndefined() {
		newTarget = c.Callee
		if actsAsRegExp == value.True && flags.IsUndefined() {
			if constructor := a.Get(source, heap.KeyConstructor); constructor.Thrown() {
				return constructor
			} else if constructor == newTarget {
				return source
			}
		}
	}
	if isRegExp(a, source) {
		source, flags = originals(a, source, flags)
	} else if original := source; actsAsRegExp == value.True {
		if source = a.Get(original, keySource); source.Thrown() {
			return source
		} else if flags.IsUndefined() {
			flags = a.Get(original, keyFlags)
		}
		if flags.Thrown() {
			return flags
		}
	}
	proto := a.PrototypeFromConstructor(newTarget, ecmascript.RegExpPrototype)
	if proto.Thrown() {
		return proto
	}
	p, err := r.parse(a, source, flags)
	if err.Thrown() {
		return err
	}
	return r.newRegExp(a, proto, p)
}

func (r *regexps) newRegExp(a *agent, proto Value, p *pattern.Pattern) Value {
	regexp := a.NewInstance(heap.ClassRegExp, proto, a.NewForeign(p))
	a.Silence++ // V8 keeps lastIndex inside the object
	a.AddField(regexp, r.guard.shape, value.Zero)
	a.Silence--
	return regexp
}

// evaluateLiteral is the native behind a regular expression literal. Its arguments are interned strings.
func (r *regexps) evaluateLiteral(a *agent, c call) Value {
	cached := &r.literals[(c.Args[0]+c.Args[1]*31)*0x9E3779B97F4A7C15>>56]
	if cached.source != c.Args[0] || cached.flags != c.Args[1] {
		p, err := r.parse(a, c.Args[0], c.Args[1])
		if err.Thrown() {
			return err
		}
		*cached = literal{c.Args[0], c.Args[1], p}
	}
	return r.newRegExp(a, a.Intrinsic(ecmascript.RegExpPrototype), cached.pattern)
}

// originals returns the source of a RegExp, and its flags unless others are given.
func originals(a *agent, regexp, flags Value) (Value, Value) {
	a.Silence++
	defer func() { a.Silence-- }()
	p := patternOf(a, regexp)
	if flags.IsUndefined() {
		flags = a.String(p.Flags.String())
	}
	return a.NewString(p.Source), flags
}

func textOrEmpty(a *agent, v Value) (value.Text, Value) {
	if v.IsUndefined() {
		return value.Text{}, value.Undefined
	}
	return a.ToText(v)
}

func (r *regexps) parse(a *agent, sourceValue, flagsValue Value) (*pattern.Pattern, Value) {
	source, err := textOrEmpty(a, sourceValue)
	if err.Thrown() {
		return nil, err
	}
	letters, err := textOrEmpty(a, flagsValue)
	if err.Thrown() {
		return nil, err
	}
	flags, ok := pattern.ParseFlags(letters.String())
	if !ok {
		return nil, a.SyntaxError("Invalid flags supplied to RegExp constructor '%s'", letters)
	}
	key := patternKey{source, flags}
	if p := r.parsed[key]; p != nil {
		return p, value.Undefined
	}
	p, invalid := pattern.Parse(source, flags)
	if invalid != nil {
		return nil, a.SyntaxError("%s", invalid)
	}
	if len(r.parsed) == maxParsed {
		clear(r.parsed)
	}
	r.parsed[key] = p
	return p, value.Undefined
}

func (r *regexps) compile(a *agent, c call) Value {
	source, flags := c.Arg(0), c.Arg(1)
	if !isRegExp(a, c.This) {
		return incompatible(a, "RegExp.prototype.compile", c.This)
	}
	if isRegExp(a, source) {
		if !flags.IsUndefined() {
			return a.TypeError("Cannot supply flags when constructing one RegExp from another")
		}
		source, flags = originals(a, source, flags)
	}
	p, err := r.parse(a, source, flags)
	if err.Thrown() {
		return err
	}
	a.SetInternal(c.This, 0, a.NewForeign(p))
	if err := setLastIndex(a, c.This, 0); err.Thrown() {
		return err
	}
	return c.This
}

// notRegExp is what an accessor gives for a receiver that is no RegExp: a default on the prototype, else an error.
func notRegExp(a *agent, receiver, key, onPrototype Value) Value {
	switch {
	case receiver == a.Intrinsic(ecmascript.RegExpPrototype):
		return onPrototype
	case receiver.IsObject():
		return a.TypeError("RegExp.prototype.%s getter called on non-RegExp object", a.Describe(key))
	}
	return a.TypeError("RegExp.prototype.%s getter called on non-object %s", a.Describe(key), a.Describe(receiver))
}

func flagGetter(key Value, flag pattern.Flags) ecmascript.NativeFunc {
	return func(a *agent, c call) Value {
		if !isRegExp(a, c.This) {
			return notRegExp(a, c.This, key, value.Undefined)
		}
		return value.Bool(patternOf(a, c.This).Flags.Has(flag))
	}
}

func flagsGetter(a *agent, c call) Value {
	if !c.This.IsObject() {
		return notRegExp(a, c.This, keyFlags, value.Undefined)
	}
	var flags pattern.Flags
	for bit, key := range flagKeys {
		if set := a.Get(c.This, key); set.Thrown() {
			return set
		} else if a.ToBoolean(set) {
			flags |= 1 << bit
		}
	}
	return a.String(flags.String())
}

var lineBreakEscapes = map[uint16]string{'\n': "n", '\r': "r", 0x2028: "u2028", 0x2029: "u2029"}

// sourceGetter returns the pattern in a form that can stand between the slashes of a literal.
func sourceGetter(a *agent, c call) Value {
	empty := a.Key("(?:)")
	if !isRegExp(a, c.This) {
		return notRegExp(a, c.This, keySource, empty)
	}
	source := patternOf(a, c.This).Source
	if source.Len() == 0 {
		return empty
	}
	var out value.Builder
	var escaped, inClass bool
	for i := range source.Len() {
		unit := source.At(i)
		spelling, isLineBreak := lineBreakEscapes[unit]
		if !escaped && (isLineBreak || unit == '/' && !inClass) {
			out.WriteUnit('\\')
		}
		if isLineBreak {
			out.WriteString(spelling)
		} else {
			out.WriteUnit(unit)
		}
		if !escaped && (unit == '[' || unit == ']') {
			inClass = unit == '['
		}
		escaped = !escaped && unit == '\\'
	}
	return a.NewString(out.Text())
}

func regexpToString(a *agent, c call) Value {
	if !c.This.IsObject() {
		return incompatible(a, "RegExp.prototype.toString", c.This)
	}
	out := output{agent: a}
	for _, key := range [...]Value{keySource, keyFlags} {
		text, err := a.ToText(a.Get(c.This, key))
		if err.Thrown() {
			return err
		}
		out.writeASCII("/")
		out.write(text)
	}
	return out.finish()
}

// escapeForPattern is RegExp.escape.
func escapeForPattern(a *agent, c call) Value {
	if !c.Arg(0).IsString() {
		return a.TypeError("input argument must be a string")
	}
	out := output{agent: a}
	text := a.Text(c.Arg(0))
	for i := 0; i < text.Len() && !out.overflow; {
		r, size := text.CodePointAt(i)
		alphanumeric := r >= '0' && r <= '9' || r|0x20 >= 'a' && r|0x20 <= 'z'
		unsafe := size == 1 && (ecmascript.IsSpace(uint16(r)) || utf16.IsSurrogate(r) || strings.ContainsRune(",-=<>#&!%:;@~'`\"", r))
		switch {
		case r == '/' || strings.ContainsRune(pattern.SyntaxCharacters, r):
			out.writeASCII(`\` + string(r))
		case r >= '\t' && r <= '\r':
			out.writeASCII(`\` + string("tnvfr"[r-'\t']))
		case unsafe && r > 0xff:
			out.writeASCII(fmt.Sprintf(`\u%04x`, r))
		case unsafe || alphanumeric && i == 0:
			out.writeASCII(fmt.Sprintf(`\x%02x`, r))
		default:
			out.write(text.Slice(i, i+size))
		}
		i += size
	}
	return out.finish()
}
