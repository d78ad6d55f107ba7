package jsparse

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/parser"
)

// A SyntaxError is the first syntax error in a file. Line and Column count from 1.
type SyntaxError struct {
	File         string
	Line, Column int
	Message      string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
}

// parseFile returns the top-level statements of a JavaScript or TypeScript file, whose
// positions are not meaningful. With a *SyntaxError it returns those that it could recover.
func parseFile(path, source string) ([]ast.Statement, error) {
	source = commentOutShebang(source)
	if !IsTypeScript(path) {
		if body, err := parseStatements(source); err == nil || errors.Is(err, ErrNestingLimit) {
			return body, err
		}
	}
	if exceedsTokenLimit(source) {
		return nil, ErrNestingLimit
	}
	code, err := lowerSyntax(path, source)
	if err != nil {
		return recoverStatements(path, source), err
	}
	return parseStatements(withoutNewSyntax(code))
}

func parseStatements(source string) (body []ast.Statement, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			body, err = nil, fmt.Errorf("the parser failed: %v", cause)
		}
	}()
	body, _, err = parseBody(source)
	return body, err
}

// lowerSyntax removes types, JSX and the other syntax that sobek's parser lacks.
func lowerSyntax(path, source string) (string, error) {
	result := api.Transform(source, api.TransformOptions{
		Loader: SelectLoader(path), Sourcefile: path, Target: api.ES2022,
		// This form accepts parameter decorators too, and its helper passes the class through.
		TsconfigRaw: `{"compilerOptions": {"experimentalDecorators": true}}`,
	})
	if len(result.Errors) == 0 {
		return string(result.Code), nil
	}
	syntaxError := &SyntaxError{File: path, Message: result.Errors[0].Text}
	if location := result.Errors[0].Location; location != nil {
		syntaxError.Line, syntaxError.Column = location.Line, location.Column+1
	}
	return "", syntaxError
}

var unindentedLine = regexp.MustCompile(`(?m)^[\w$]`)

// recoverStatements parses each unindented statement separately, so that a syntax
// error affects only its own. Of that one it keeps the parser's partial tree.
func recoverStatements(path, source string) (body []ast.Statement) {
	start := 0
	for _, match := range append(unindentedLine.FindAllStringIndex(source, -1), []int{len(source)}) {
		chunk := source[start:match[0]]
		start = match[0]
		if IsTypeScript(path) {
			if code, err := lowerSyntax(path, chunk); err == nil {
				chunk = code
			}
		}
		body = append(body, parsePartially(chunk)...)
	}
	return body
}

func parsePartially(source string) []ast.Statement {
	// A panic of the parser only loses this chunk.
	defer func() { _ = recover() }()
	program, _ := parser.ParseFile(nil, "", source, parser.IgnoreRegExpErrors, parser.WithDisableSourceMaps, parser.IsModule)
	return program.Body
}
