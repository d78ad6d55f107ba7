package compiler

import (
	"slices"
	"strings"

	"github.com/grafana/sobek/file"
	"github.com/grafana/sobek/parser"

	"gcprof/engine/internal/value"
)

// This file gives the parser's errors V8's words and V8's underlining.

// v8Wording has V8's message for each of the parser's that needs no more than other words.
var v8Wording = map[string]string{
	"Unexpected token ILLEGAL":                                     invalidToken,
	"Illegal numeric literal":                                      invalidToken,
	"export not supported in script":                               "Unexpected token 'export'",
	"export only allowed in global scope":                          "Unexpected token 'export'",
	"Already saw a default in switch":                              "More than one default clause in switch statement",
	"Invalid left-hand side in for-in or for-of":                   "Invalid left-hand side in for-loop",
	"Invalid destructuring binding target":                         "Invalid destructuring assignment target",
	"Invalid binding rest":                                         "`...` must be followed by an identifier in declaration contexts",
	"Comma is not allowed here":                                    "Rest element must be last element",
	"Illegal continue statement":                                   "Illegal continue statement: no surrounding iteration statement",
	"You can't use new with import()":                              "Cannot use new with import",
	"Invalid template literal on optional chain":                   "Invalid tagged template on optional chain",
	"for-in loop variable declaration may not have an initializer": "for-in loop variable declaration may not have an initializer.",
}

const invalidToken = "Invalid or unexpected token"

// failAsV8 fails with what V8 says about the error that the parser found in text.
func (c *compiler) failAsV8(text string, refusal *parser.Error, g goal) {
	idx, message := file.Idx(refusal.Offset+1), refusal.Message
	c.failOnStructure(idx, message)
	if worded, ok := v8Wording[message]; ok {
		c.fail(idx, "%s", worded)
	}
	switch {
	case message == "import not supported in script" && c.tokenAfter(idx) == ".":
		c.fail(c.indexAfter(c.indexAfter(idx)), "Cannot use 'import.meta' outside a module")
	case message == "import not supported in script":
		c.fail(idx, "Cannot use import statement outside a module")
	case message == "import only allowed in global scope":
		c.unexpected(c.indexAfter(idx))
	case strings.HasPrefix(message, "Label "):
		c.fail(idx, "%s", strings.Replace(message, "already exists", "has already been declared", 1))
	case strings.HasPrefix(message, "Undefined label"):
		c.fail(c.indexAfter(idx), "%s", message)
	case strings.HasPrefix(message, "Logical expressions and coalesce"):
		c.unexpected(idx)
	case !strings.HasPrefix(message, "Unexpected"):
		c.fail(idx, "%s", message)
	}
	c.failOnToken(text, idx, message, g)
}

// failOnStructure fails for the errors that V8 underlines over more than a token.
func (c *compiler) failOnStructure(idx file.Idx, message string) {
	switch token := c.tokenAt(idx); message {
	case "Invalid left-hand side in assignment":
		if token != "++" && token != "--" {
			c.failOver(idx, c.lengthUntil(idx, isAssignment), message)
		} else if after := c.indexAfter(idx); startsOperand(c.tokenAt(after)) && c.onOneLine(idx, after) {
			c.fail(after, "Invalid left-hand side expression in prefix operation")
		}
		c.fail(c.indexBefore(idx), "Invalid left-hand side expression in postfix operation")
	case "Getter must not have any formal parameters.", "Setter must have exactly one formal parameter.":
		c.failOver(idx, c.lengthUntil(idx, func(token string) bool { return token == "{" }), message)
	case "Lexical declaration cannot appear in a single-statement context":
		if token == "const" {
			c.unexpected(idx)
		}
	case "Unexpected token ILLEGAL":
		if token == "=>" {
			c.unexpected(idx)
		}
	}
}

func isAssignment(token string) bool {
	return strings.HasSuffix(token, "=") && !slices.Contains([]string{"==", "===", "!=", "!==", "<=", ">="}, token)
}

// failOnToken fails for a token that the parser did not expect. V8 often blames what came before.
func (c *compiler) failOnToken(text string, idx file.Idx, message string, g goal) {
	before := c.indexBefore(idx)
	switch named := strings.TrimPrefix(message, "Unexpected token "); {
	case named != c.tokenAt(idx) && named == c.tokenAt(before):
		c.unexpected(before) // the parser had moved on before it complained
	case c.tokenAt(idx) == "" || message == "Unexpected end of input":
		if afterArgument(text, g) {
			c.fail(c.indexBefore(file.Idx(len(text)+1)), "missing ) after argument list")
		}
		c.unexpected(file.Idx(len(text) + 1))
	case c.tokenAt(before) == "function" && c.tokenAt(idx) == "(":
		c.fail(before, "Function statements require a function name")
	case c.tokenAt(idx) == "await":
		c.fail(idx, "Unexpected reserved word")
	case c.tokenAt(before) == "await" && !g.module && startsOperand(c.tokenAt(idx)):
		c.fail(before, "await is only valid in async functions and the top level bodies of modules")
	case c.tokenAt(before) == "await" && startsOperand(c.tokenAt(idx)):
		c.fail(before, "Unexpected reserved word")
	case afterArgument(text[:idx-1], g):
		c.fail(before, "missing ) after argument list")
	case message == "Unexpected reserved word":
		c.fail(idx, "%s", message)
	}
	c.unexpected(idx)
}

func startsOperand(token string) bool {
	return token != "" && (inWord(rune(token[0])) || isQuote(token[0]) || token == "{")
}

// afterArgument reports whether text stops just after an argument of a call. Only there can it go on
// with a spread and a closing parenthesis.
func afterArgument(text string, g goal) bool {
	// An open template or comment takes any ending.
	goesOn := func(ending string) bool {
		_, refusal := parseText(text+ending, g)
		return refusal == nil || refusal.Offset >= len(text+ending)-1 && refusal.Message == "Unexpected end of input"
	}
	return goesOn("\n, ...0)") && !goesOn("\n, ...0]")
}

// reservedWords are those that V8 calls tokens; other words are identifiers to it.
var reservedWords = strings.Fields(`async get of set break case catch class const continue debugger default delete do else export extends false
	finally for function if import in instanceof new null return super switch this throw true try typeof var void while with`)

// unexpected fails on the token at idx.
func (c *compiler) unexpected(idx file.Idx) {
	switch token := c.tokenAt(idx); {
	case token == "":
		c.fail(idx, "Unexpected end of input")
	case startsNumber(token):
		c.fail(idx, "Unexpected number")
	case isQuote(token[0]):
		c.fail(idx, "Unexpected string")
	case token[0] == '`':
		c.fail(idx, "Unexpected template string")
	case (inWord(rune(token[0])) || token[0] == '#' || token[0] >= 0x80) && !slices.Contains(reservedWords, token):
		c.fail(idx, "Unexpected identifier '%s'", token)
	default:
		c.fail(idx, "Unexpected token '%s'", token)
	}
}

// failOver is fail for an error that covers so many bytes, rather than one token.
func (c *compiler) failOver(idx file.Idx, length int, message string) {
	panic(&SyntaxError{Message: message, Offset: int(c.offset(idx)), Length: value.TextOf(c.from(idx)[:length]).Len()})
}
