package compiler

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/grafana/sobek/file"

	"gcprof/engine/internal/pattern"
)

// The parser keeps its lexer to itself. These functions look at single tokens near a place where
// one is known to start, which is enough to word an error and to underline it.

// punctuators lists those of more than one character, each before its own prefixes.
var punctuators = strings.Fields(">>>= ... === !== **= <<= >>= >>> &&= ||= ??= => == != <= >= && || ?? ?. ++ -- += -= *= /= %= &= |= ^= ** << >>")

func isQuote(c byte) bool { return c == '"' || c == '\'' }

func inWord(r rune) bool { return pattern.IsIdentifierPart(r) || r == '\\' }

func startsNumber(text string) bool {
	text = strings.TrimPrefix(text, ".")
	return text != "" && text[0] >= '0' && text[0] <= '9'
}

// firstToken returns the token that text starts with. Of a template it returns the first piece.
func firstToken(text string) string {
	if text == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(text)
	switch {
	case isQuote(text[0]) || first == '`':
		return quoted(text)
	case startsNumber(text):
		return text[:len(text)-len(strings.TrimLeftFunc(text, func(r rune) bool { return inWord(r) || r == '.' }))]
	case inWord(first) || first == '#':
		return text[:len(text)-len(strings.TrimLeftFunc(text[size:], inWord))]
	}
	for _, punctuator := range punctuators {
		if strings.HasPrefix(text, punctuator) {
			return punctuator
		}
	}
	return text[:size]
}

// quoted returns a string literal up to its closing quote, or to the end of the line if it has none.
func quoted(text string) string {
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == text[0]:
			return text[:i+1]
		case c == '\n' || c == '\r':
			return text[:i]
		case text[0] == '`' && strings.HasPrefix(text[i:], "${"):
			return text[:i+2]
		}
	}
	return text
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }

// skipBlanks removes white space and comments from the start of text.
func skipBlanks(text string) string {
	for {
		text = strings.TrimLeftFunc(text, isBlank)
		switch {
		case strings.HasPrefix(text, "//"):
			_, text, _ = strings.Cut(text, "\n")
		case strings.HasPrefix(text, "/*"):
			_, text, _ = strings.Cut(text[2:], "*/")
		default:
			return text
		}
	}
}

// from returns the source from an index on.
func (c *compiler) from(idx file.Idx) string {
	return c.source[min(max(int(idx)-1, 0), len(c.source)):]
}

func (c *compiler) tokenAt(idx file.Idx) string { return firstToken(c.from(idx)) }

// indexAfter returns where the token starts that follows the one at idx.
func (c *compiler) indexAfter(idx file.Idx) file.Idx {
	rest := skipBlanks(c.from(idx)[len(c.tokenAt(idx)):])
	return file.Idx(len(c.source) - len(rest) + 1)
}

func (c *compiler) tokenAfter(idx file.Idx) string { return c.tokenAt(c.indexAfter(idx)) }

// lengthUntil returns the length of the tokens from idx to just before one, outside brackets, that ends them.
func (c *compiler) lengthUntil(idx file.Idx, ends func(token string) bool) (length int) {
	for at, depth := idx, 0; ; at = c.indexAfter(at) {
		token := c.tokenAt(at)
		switch {
		case token == "" || depth <= 0 && ends(token):
			return length
		case strings.Contains("([{", token):
			depth++
		case strings.Contains(")]}", token):
			depth--
		}
		length = int(at-idx) + len(token)
	}
}

// indexBefore returns where the word, string or other character before idx starts. It takes the
// end of a comment for a token, so it serves only where a wrong answer is harmless.
func (c *compiler) indexBefore(idx file.Idx) file.Idx {
	before := strings.TrimRightFunc(c.source[:len(c.source)-len(c.from(idx))], isBlank)
	start := len(strings.TrimRightFunc(before, inWord))
	if last := len(before) - 1; start == len(before) && last >= 0 {
		if start = last; isQuote(before[last]) || before[last] == '`' {
			start = max(strings.LastIndexByte(before[:last], before[last]), 0)
		}
	}
	return file.Idx(start + 1)
}

func (c *compiler) tokenBefore(idx file.Idx) string { return c.tokenAt(c.indexBefore(idx)) }
