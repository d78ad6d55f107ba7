package compiler

import (
	"regexp"
	"strings"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/file"
	"github.com/grafana/sobek/parser"
)

// The parser does not know some recent syntax. Where it stops at that, the text is rewritten as
// something that it knows, of the same length so that positions hold, and is parsed again.
// compiler.disguises keeps what stood at each such place.

// maxDisguises bounds how often one text is parsed again.
const maxDisguises = 2000

var (
	importCall    = regexp.MustCompile(`\bimport\s*\(`)
	importOfAsync = regexp.MustCompile(`(?m)^import\s+(async)\s*(?:,|from\b)`)
)

// disguise returns the text with the cause of the parser's error rewritten, if that is valid syntax.
func (c *compiler) disguise(text string, refusal *parser.Error, g goal) (string, bool) {
	idx := file.Idx(refusal.Offset + 1)
	before := c.indexBefore(idx)
	var at file.Idx
	var original, replacement string
	switch previous := c.tokenAt(before); {
	case strings.HasPrefix(refusal.Message, "dynamic import requires"):
		// The parser complains after the call. Should the last import( before that be inside a
		// string, the validator finds its disguise unused.
		if calls := importCall.FindAllStringIndex(text[:min(refusal.Offset, len(text))], -1); calls != nil {
			at, original, replacement = file.Idx(calls[len(calls)-1][0]+1), "import", "$mport"
		}
	case g.module && importOfAsync.MatchString(text[:min(refusal.Offset, len(text))]):
		at, original, replacement = file.Idx(importOfAsync.FindStringSubmatchIndex(text)[2]+1), "async", "$sync"
	case g.module && previous == "with" && c.tokenAt(idx) == "{":
		at, original = before, "with"
		replacement = c.blankAttributes(at)
	case g.module && c.tokenAt(idx) == "with":
		at, original = idx, "with"
		replacement = c.blankAttributes(at)
	case previous == "using" && startsOperand(c.tokenAt(idx)) && c.onOneLine(before, idx):
		at, original, replacement = before, "using", "const"
		if await := c.indexBefore(at); c.tokenAt(await) == "await" && c.onOneLine(await, at) {
			original = "await using"
			text = text[:await-1] + "     " + text[await+4:]
		}
	}
	if _, again := c.disguises[at]; again || replacement == "" || len(c.disguises) == maxDisguises {
		return "", false
	}
	if c.disguises == nil {
		c.disguises = map[file.Idx]string{}
	}
	c.disguises[at] = original
	return text[:at-1] + replacement + text[int(at)-1+len(replacement):], true
}

func (c *compiler) onOneLine(from, to file.Idx) bool {
	return !strings.ContainsAny(c.source[from-1:to-1], "\n\r")
}

// blankAttributes returns a semicolon and spaces to stand for `with { type: "json" }`, or "" if
// that is not what is there. The host tells a module's type from its file's name.
func (c *compiler) blankAttributes(with file.Idx) string {
	specifier, idx := c.tokenBefore(with), c.indexAfter(with)
	if specifier == "" || !isQuote(specifier[0]) || c.tokenAt(idx) != "{" {
		return ""
	}
	keys := map[string]bool{}
	for idx = c.indexAfter(idx); c.tokenAt(idx) != "}"; {
		colon := c.indexAfter(idx)
		key, text := c.tokenAt(idx), c.tokenAfter(colon)
		if !startsOperand(key) || c.tokenAt(colon) != ":" || text == "" || !isQuote(text[0]) {
			return ""
		}
		if key = strings.Trim(key, `"'`); keys[key] {
			c.fail(idx, "Import attribute has duplicate key '%s'", key)
		}
		keys[key] = true
		if idx = c.indexAfter(c.indexAfter(colon)); c.tokenAt(idx) == "," {
			idx = c.indexAfter(idx)
		} else if c.tokenAt(idx) != "}" {
			return ""
		}
	}
	return ";" + strings.Repeat(" ", int(idx-with))
}

// A usingKind tells how a declaration disposes of its values.
type usingKind uint8

const (
	notUsing usingKind = iota
	syncUsing
	asyncUsing
)

// usingAt tells what the const declaration at idx really is.
func (c *compiler) usingAt(idx file.Idx) usingKind {
	switch c.disguises[idx] {
	case "using":
		return syncUsing
	case "await using":
		return asyncUsing
	}
	return notUsing
}

func (c *compiler) usingOf(statement ast.Statement) usingKind {
	if s, ok := statement.(*ast.LexicalDeclaration); ok {
		return c.usingAt(s.Idx)
	}
	return notUsing
}

// keywordAt returns how the constant declaration at idx was written.
func (v *validator) keywordAt(idx file.Idx) string {
	if v.usingAt(idx) == notUsing {
		return "const"
	}
	return v.disguises[idx]
}

// checkUsingTarget checks one binding of the declaration at idx, if that is a using declaration.
func (v *validator) checkUsingTarget(idx file.Idx, target ast.Expression) {
	if _, simple := target.(*ast.Identifier); !simple && v.usingAt(idx) != notUsing {
		v.unexpected(target.Idx0())
	}
	if v.usingAt(idx) == asyncUsing {
		v.noteAwait(idx)
	}
}

// refuseUsingIn fails on a using declaration among statements that have no end of their own to dispose at.
func (v *validator) refuseUsingIn(list []ast.Statement) {
	for _, statement := range list {
		if v.usingOf(statement) != notUsing {
			v.unexpected(v.indexAfter(statement.Idx0()))
		}
	}
}
