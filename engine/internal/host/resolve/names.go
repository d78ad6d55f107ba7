package resolve

import (
	"regexp"
	"strings"
	"sync"
)

// The forms in which Node sees a CommonJS export without running the module. Each is tried just after its keyword.
const (
	identifier = `([\pL_$][\pL\pN_$]*)`
	quoted     = `["']([^"'\n]*)["']`
	required   = `require\s*\(\s*` + quoted + `\s*\)`
	blank      = `(?:\s|//[^\n]*|/\*(?s:.*?)\*/)*`
)

var (
	namedExport  = onFirstUse(`^\s*(?:\.\s*` + identifier + `|\[\s*` + quoted + `\s*\])\s*=[^=]`)
	definedName  = onFirstUse(`^\s*,\s*` + quoted + `\s*,\s*\{`)
	wholeExports = onFirstUse(`^\s*=\s*(?:` + required + `|\{)`)
	starExport   = onFirstUse(`^(?:Star)?\s*\(\s*` + required)
	literalEntry = onFirstUse(`^` + blank + `(?:\.\.\.\s*(?:` + required + `|[\w$]+)|` +
		identifier + `(\s*:\s*[\pL_$][\pL\pN_$]*|\s*:)?|` + quoted + `\s*:\s*[\pL_$][\pL\pN_$]*)` + blank + `(,?)`)
)

// formWindow is the most text that one form may take, which keeps the search linear.
const formWindow = 4096

// Exports are the names that an ES module can import from a CommonJS one.
type Exports struct {
	Names []string
	// Passed are the specifiers of the modules whose names it passes on.
	Passed []string
}

// ScanExports finds the exports of a CommonJS module in its text. It does not skip comments and strings,
// so it may find a name that Node does not; importing such a name gives undefined.
func ScanExports(source string) Exports {
	var found Exports
	for _, at := range endsOf(source, "exports") {
		rest := window(source, at)
		before := source[:at-len("exports")]
		if match := namedExport().FindStringSubmatch(rest); match != nil {
			found.Names = append(found.Names, match[1]+match[2])
		} else if match := definedName().FindStringSubmatch(rest); match != nil && strings.Contains(before[max(len(before)-32, 0):], "defineProperty") {
			found.Names = append(found.Names, match[1])
		} else if match := wholeExports().FindStringSubmatch(rest); match != nil && strings.HasSuffix(before, "module.") {
			if match[1] != "" {
				found.Passed = append(found.Passed, match[1])
			} else {
				found.scanLiteral(source, at+len(match[0]))
			}
		}
	}
	for _, at := range endsOf(source, "__export") {
		if match := starExport().FindStringSubmatch(window(source, at)); match != nil {
			found.Passed = append(found.Passed, match[1])
		}
	}
	return found
}

// scanLiteral reads an object literal's keys, as far as their values are plain names.
func (e *Exports) scanLiteral(source string, at int) {
	for {
		match := literalEntry().FindStringSubmatch(window(source, at))
		if match == nil {
			return
		}
		passed, name, assigned, quotedName, comma := match[1], match[2], match[3], match[4], match[5]
		switch {
		case strings.HasSuffix(assigned, ":"):
			return
		case passed != "":
			e.Passed = append(e.Passed, passed)
		case name+quotedName != "":
			e.Names = append(e.Names, name+quotedName)
		}
		if comma == "" {
			return
		}
		at += len(match[0])
	}
}

func window(source string, at int) string { return source[at:min(at+formWindow, len(source))] }

// endsOf returns the offset after each place where a word starts.
func endsOf(source, word string) []int {
	var ends []int
	for at := 0; ; {
		i := strings.Index(source[at:], word)
		if i < 0 {
			return ends
		}
		start := at + i
		at = start + len(word)
		if start == 0 || !isWordByte(source[start-1]) {
			ends = append(ends, at)
		}
	}
}

func isWordByte(b byte) bool {
	return b == '_' || b == '$' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

// onFirstUse keeps a pattern with Unicode classes, which is slow to compile, out of start-up.
func onFirstUse(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
