package compiler

import (
	"errors"
	"strings"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/parser"
)

// A goal says what sort of text is being parsed.
type goal struct {
	module bool
	eval   bool
	strict bool   // a direct eval in strict code
	caller *scope // the scope of a direct eval
}

// parse returns the tree of c.source, or fails.
func (c *compiler) parse(g goal) *ast.Program {
	text := withoutHashbang(c.source)
	for {
		program, refusal := parseText(text, g)
		if refusal == nil {
			c.validate(program, g)
			return program
		}
		disguised, ok := c.disguise(text, refusal, g)
		if !ok {
			c.failAsV8(text, refusal, g)
		}
		text = disguised
	}
}

// parseText returns a tree, or the parser's first error.
func parseText(text string, g goal) (*ast.Program, *parser.Error) {
	options := []parser.Option{parser.WithDisableSourceMaps}
	if g.module {
		options = append(options, parser.IsModule)
	}
	program, err := parser.ParseFile(nil, "", text, parser.IgnoreRegExpErrors, options...)
	if list, ok := errors.AsType[parser.ErrorList](err); ok {
		return nil, list[0]
	}
	return program, nil
}

// withoutHashbang turns a first line such as #!/bin/node into a comment of the same length.
func withoutHashbang(text string) string {
	if strings.HasPrefix(text, "#!") {
		return "//" + text[2:]
	}
	return text
}
