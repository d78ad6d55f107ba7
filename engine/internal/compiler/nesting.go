package compiler

import (
	"slices"
	"strings"
)

// maxOpenTokens is far more than any statement that a person or a bundler writes has outside its closed brackets.
const maxOpenTokens = 100_000

var (
	prefixWords = strings.Fields("typeof void delete new await yield async do class keyof readonly")
	infixWords  = strings.Fields("else in instanceof extends as satisfies")
	// headWords have a statement after their parentheses.
	headWords = strings.Fields("if for while with await")
)

// NestsTooDeeply reports whether JavaScript or TypeScript could overflow the stack of a parser that sets no limit
// of its own, as esbuild's does not. It bounds the depth by the tokens of the statements and list items still open.
func NestsTooDeeply(text string) bool {
	type bracket struct {
		start  int // of the statement or item around it
		isHead bool
	}
	var brackets []bracket
	open, start, previous := 0, 0, ""
	complete := false // a statement could end here
	for text = skipBlanks(text); text != ""; {
		token := firstToken(text)
		text = skipBlanks(text[len(token):])
		isWord, isInfix := inWord(rune(token[0])), slices.Contains(infixWords, token)
		if complete && isWord && !isInfix || previous == "," || previous == ";" && !isInfix {
			open = start
		}
		if open++; open > maxOpenTokens {
			return true
		}
		switch last := len(brackets) - 1; {
		case token == "(" || token == "[" || token == "{":
			brackets = append(brackets, bracket{start, slices.Contains(headWords, previous)})
			start, complete = open, false
		case (token == ")" || token == "]" || token == "}") && last >= 0:
			open, start, complete = start, brackets[last].start, !brackets[last].isHead
			brackets = brackets[:last]
		default:
			complete = isWord && !isInfix && !slices.Contains(prefixWords, token) || isQuote(token[0]) || token[0] == '`' || token == "++" || token == "--"
		}
		previous = token
	}
	return false
}
