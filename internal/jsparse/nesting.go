package jsparse

import (
	"errors"
	"regexp"
	"strings"
)

// ErrNestingLimit is the error for source that would overflow a parser's stack.
var ErrNestingLimit = errors.New("the source is nested too deeply: the limit is 10,000 levels, and 100,000 tokens in unfinished expressions")

// isNestingError reports whether sobek's parser stopped at its own limit of 10,000 levels.
func isNestingError(err error) bool {
	return err != nil && strings.Contains(err.Error(), "nesting depth")
}

const maxOpenTokenCount = 100_000

var tokenPattern = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[\w$]+|\S`)

// exceedsTokenLimit guards esbuild's parser, which has no depth limit. Its recursion
// depth is at most the token count of the statements and list items that are unfinished.
func exceedsTokenLimit(source string) bool {
	if len(source) <= maxOpenTokenCount {
		return false
	}
	countsAtBrackets := []int{0}
	openCount, previous := 0, ""
	for match := tokenPattern.FindStringIndex(source); match != nil; match = tokenPattern.FindStringIndex(source) {
		token := source[match[0]:match[1]]
		source = source[match[1]:]
		top := len(countsAtBrackets) - 1
		startsStatement := token == "const" || token == "let" || token == "export" || token == "import"
		if startsStatement || (previous == "," || previous == ";") && token != "else" {
			openCount = countsAtBrackets[top]
		}
		if openCount++; openCount > maxOpenTokenCount {
			return true
		}
		switch previous = token; {
		case token == "(" || token == "[" || token == "{":
			countsAtBrackets = append(countsAtBrackets, openCount)
		case (token == ")" || token == "]" || token == "}") && top > 0:
			openCount, countsAtBrackets = countsAtBrackets[top], countsAtBrackets[:top]
		}
	}
	return false
}
