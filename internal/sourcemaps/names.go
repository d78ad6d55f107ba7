package sourcemaps

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// V8 names a function as the generated code does, and gives the place of its
// parameters. A map names identifiers, not functions. So the function's name is
// found in the generated text, and that identifier is looked up.

const (
	identifier = `#?[\p{L}_$][\p{L}\p{N}_$]*`
	// searchBytes is how far before a position its function's or class's name is sought.
	searchBytes = 256 << 10
	// contextBytes is how much text on each side of a name tells what it is.
	contextBytes = 200
)

var (
	leadingIdentifier = onFirstUse(`^` + identifier)
	// What follows a name that is given to a function: `=(a,b)=>`, `:function`, or a method's `(a,b){`.
	functionFollows = onFirstUse(`^\s*(?:[=:]\s*(?:async\b\s*)?(?:function\b|class\b|(?:` + identifier + `|\([^;]*?\))\s*=>)|\([^;()]*\)\s*\{)`)
	classFollows    = onFirstUse(`^\s*=\s*class\b`)
	parametersAt    = onFirstUse(`^(?:async\b\s*)?(?:\(|` + identifier + `\s*=>)`)
	// How original text names a function: before its start, or at it.
	assignedBefore = onFirstUse(`(` + identifier + `)\s*(?::[^=;{}()\n]+)?[=:]\s*(?:async\s*)?(?:function\s*\*?\s*)?\(?\s*$`)
	declaredBefore = onFirstUse(`\bfunction\b\s*\*?\s*(` + identifier + `)\s*$`)
	declaredAt     = onFirstUse(`^(?:export\s+(?:default\s+)?)?(?:async\s+)?function\b\s*\*?\s*(` + identifier + `)`)
)

func isIdentifierPart(r rune) bool {
	return r == '_' || r == '$' || r == '#' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

func hasWordSuffix(s, word string) bool {
	rest, found := strings.CutSuffix(strings.TrimRight(s, " \t\r\n*"), word)
	last, _ := utf8.DecodeLastRuneInString(rest)
	return found && !isIdentifierPart(last)
}

// lastUse returns the offset of the last whole word before end that accept agrees to, or -1.
func lastUse(code, word string, end int, accept func(before, after string) bool) int {
	floor := max(end-searchBytes, 0)
	for word != "" {
		at := strings.LastIndex(code[floor:end], word)
		if at < 0 {
			break
		}
		end = floor + at
		before, after := code[:end], code[end+len(word):]
		previous, _ := utf8.DecodeLastRuneInString(before)
		next, _ := utf8.DecodeRuneInString(after)
		if !isIdentifierPart(previous) && !isIdentifierPart(next) && accept(before, after[:min(contextBytes, len(after))]) {
			return end
		}
	}
	return -1
}

// definition returns the offset of the name of the function that starts at, or encloses, an offset; or -1.
func definition(code, name string, offset int) int {
	if hasWordSuffix(code[:offset], name) {
		return strings.LastIndex(code[:offset], name)
	}
	// A constructor goes by its class's name, and any of the class's methods may stand between them.
	isClass := hasWordSuffix(code[:offset], "constructor")
	if strings.HasPrefix(code[offset:], "class "+name) {
		return offset + len("class ")
	}
	return lastUse(code, name, offset, func(before, after string) bool {
		if hasWordSuffix(before, "class") || classFollows().MatchString(after) {
			return true
		}
		return !isClass && (hasWordSuffix(before, "function") || functionFollows().MatchString(after))
	})
}

// originalName translates V8's name for the function at a generated offset. It
// also returns the offset where that name is written, or -1.
func (r *Resolver) originalName(s *script, name string, offset int) (string, int) {
	space := strings.LastIndexByte(name, ' ') + 1 // "get size"
	parts := strings.Split(name[space:], ".")     // V8 infers "World.step" from World.prototype.step = function
	last := len(parts) - 1
	defined := definition(s.text.content, parts[last], offset)
	for i, at := last, defined; at >= 0; i-- {
		parts[i] = r.identifierAt(s, at, parts[i])
		if i == 0 {
			break
		}
		at = lastUse(s.text.content, parts[i-1], at, func(_, after string) bool { return strings.HasPrefix(after, ".") })
	}
	return name[:space] + strings.Join(parts, "."), defined
}

// Identifier returns the original of the identifier at a byte offset in a script, which is itself without a map.
func (r *Resolver) Identifier(file string, offset int, generated string) string {
	s := r.script(file)
	if s == nil || offset > len(s.text.content) {
		return generated
	}
	return r.identifierAt(s, offset, generated)
}

// identifierAt returns the original of the generated identifier at an offset.
func (r *Resolver) identifierAt(s *script, offset int, generated string) string {
	line, column := s.text.position(offset)
	if at, found := s.segmentAt(line, column); !found || int(at.column) != column-1 {
		return generated
	}
	position, _ := s.Lookup(line, column)
	if position.Name != "" {
		return position.Name
	}
	// A declaration can map to its keyword, so only a word that is plainly a name is taken.
	before, after := r.around(position)
	if name := leadingIdentifier().FindString(after); name != "" && (hasWordSuffix(before, "function") || hasWordSuffix(before, "class")) {
		return name
	}
	return generated
}

// nameInSource reads the name of a function that a tool has left nameless, or returns "".
func (r *Resolver) nameInSource(start Position) string {
	before, after := r.around(start)
	for _, match := range [][]string{declaredAt().FindStringSubmatch(after), declaredBefore().FindStringSubmatch(before), assignedBefore().FindStringSubmatch(before)} {
		if match != nil {
			return match[1]
		}
	}
	return ""
}

// around returns the original text on each side of a position.
func (r *Resolver) around(at Position) (before, after string) {
	t := r.sourceText(at.File)
	if t == nil {
		return "", ""
	}
	offset := t.offset(at.Line, at.Column)
	return t.content[max(offset-contextBytes, 0):offset], t.content[offset:min(offset+contextBytes, len(t.content))]
}

// onFirstUse keeps a pattern with Unicode classes, which is slow to compile, out of start-up.
func onFirstUse(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
