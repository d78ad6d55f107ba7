// Package jsparse is the profiler's adapter over the JavaScript parser. It finds a
// file's type, its exports and its functions, and runs nothing.
package jsparse

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/file"
	"github.com/grafana/sobek/parser"
)

// A Tree is a parsed script, with the exact extent of each node.
type Tree struct {
	// Functions has the script's top level first, and then every function in source order.
	Functions []*Function

	source string
	shift  int // from the parser's indexes to offsets

	// masked is the source with comments and the insides of literals blanked, so
	// that every bracket in it is one.
	masked []byte
}

// A Span is a range of byte offsets.
type Span struct{ Start, End int }

// Contains reports whether other lies within the span.
func (s Span) Contains(other Span) bool { return s.Start <= other.Start && other.End <= s.End }

// Syntax that the parser lacks, and that other text of the same length can stand in for.
var (
	importAttributes = regexp.MustCompile(`(\b(?:from|import)\s*(?:"[^"\n]*"|'[^'\n]*'))(\s*(?:with|assert)\s*\{[^{}]*\})`)
	usingDeclaration = regexp.MustCompile(`\b((?:await\s+)?)using(\s+[\w$]+\s*=)`)
)

func withoutNewSyntax(text string) string {
	text = importAttributes.ReplaceAllStringFunc(text, func(match string) string {
		kept := importAttributes.FindStringSubmatch(match)[1]
		return kept + strings.Repeat(" ", len(match)-len(kept))
	})
	return usingDeclaration.ReplaceAllStringFunc(text, func(match string) string {
		parts := usingDeclaration.FindStringSubmatch(match)
		return "const" + strings.Repeat(" ", len(parts[1])) + parts[2]
	})
}

// Parse parses an ES module or a CommonJS script.
func Parse(source string) (t *Tree, err error) {
	// The parser and its nodes panic on some text, and a script must then load unchanged.
	defer func() {
		if cause := recover(); cause != nil {
			t, err = nil, fmt.Errorf("%v", cause)
		}
	}()
	text := commentOutShebang(source)
	body, shift, err := parseBody(text)
	if err != nil {
		if body, shift, err = parseBody(withoutNewSyntax(text)); err != nil {
			return nil, err
		}
	}
	t = &Tree{source: source, shift: shift, masked: []byte(text)}
	for _, statement := range body {
		t.blankLiterals(statement)
	}
	t.blankComments()
	t.findFunctions(body)
	return t, nil
}

func commentOutShebang(source string) string {
	if strings.HasPrefix(source, "#!") {
		return "//" + source[len("#!"):]
	}
	return source
}

// parseBody parses an ES module or, failing that, the body of a CommonJS wrapper.
func parseBody(text string) (body []ast.Statement, shift int, err error) {
	program, err := parser.ParseFile(nil, "", text, parser.IgnoreRegExpErrors, parser.WithDisableSourceMaps, parser.IsModule)
	if err == nil {
		return program.Body, -1, nil
	}
	const opening = "function wrapper(){"
	program, notScript := parser.ParseFile(nil, "", opening+text+"\n}", parser.IgnoreRegExpErrors, parser.WithDisableSourceMaps)
	if notScript == nil && len(program.Body) == 1 {
		return program.Body[0].(*ast.FunctionDeclaration).Function.Body.List, -1 - len(opening), nil
	}
	if isNestingError(err) || isNestingError(notScript) {
		return nil, 0, ErrNestingLimit
	}
	if list := parser.ErrorList(nil); errors.As(err, &list) {
		err = fmt.Errorf("line %d: %s", 1+strings.Count(text[:min(list[0].Offset, len(text))], "\n"), list[0].Message)
	}
	return nil, 0, err
}

// Children yields the nodes directly under a node.
func Children(node ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) { yieldFields(reflect.ValueOf(node).Elem(), yield) }
}

var declarationList = reflect.TypeFor[[]*ast.VariableDeclaration]()

func yieldFields(record reflect.Value, yield func(ast.Node) bool) bool {
	for i := range record.NumField() {
		if !yieldValue(record.Field(i), yield) {
			return false
		}
	}
	return true
}

func yieldValue(v reflect.Value, yield func(ast.Node) bool) bool {
	switch v.Kind() {
	case reflect.Interface:
		return v.IsNil() || yieldValue(v.Elem(), yield)
	case reflect.Slice:
		// A function's list of declarations repeats nodes of its body.
		for i := 0; i < v.Len() && v.Type() != declarationList; i++ {
			if !yieldValue(v.Index(i), yield) {
				return false
			}
		}
	case reflect.Pointer:
		if v.IsNil() || v.Elem().Kind() != reflect.Struct || !v.CanInterface() {
			return true
		}
		if node, isNode := v.Interface().(ast.Node); isNode {
			return yield(node)
		}
		return v.Elem().Type().PkgPath() != declarationList.Elem().Elem().PkgPath() || yieldFields(v.Elem(), yield)
	case reflect.Struct:
		if declaration, found := v.Addr().Interface().(*ast.LexicalDeclaration); found {
			return yield(declaration)
		}
	}
	return true
}

// Offset converts one of the parser's indexes.
func (t *Tree) Offset(index file.Idx) int { return int(index) + t.shift }

func (t *Tree) blankLiterals(node ast.Node) {
	switch node.(type) {
	case *ast.StringLiteral, *ast.RegExpLiteral:
		t.blank(t.Offset(node.Idx0()), t.Offset(node.Idx1()))
	case *ast.TemplateElement:
		// The parser starts it a character late, and changes its line ends.
		_, first := utf8.DecodeLastRune(t.masked[:t.Offset(node.Idx0())])
		start := t.Offset(node.Idx0()) - first
		t.blank(start, start+len(templateText.Find(t.masked[start:])))
	case *ast.ImportDeclaration:
		t.blankSpecifier(t.Offset(node.Idx0()))
	default:
		if export, found := node.(*ast.ExportDeclaration); found && export.FromClause != nil {
			t.blankSpecifier(t.Offset(node.Idx0()))
		}
		for child := range Children(node) {
			t.blankLiterals(child)
		}
	}
}

var templateText = regexp.MustCompile("^(?s:\\\\.|[^\\\\`])*?(`|\\$\\{)")

func (t *Tree) blank(start, end int) { copy(t.masked[start:end], strings.Repeat("_", end-start)) }

var specifier = regexp.MustCompile(`\b(?:from|import)\s*("[^"\n]*"|'[^'\n]*')`)

// blankSpecifier blanks the name of a module, which has no node, and may hold slashes.
func (t *Tree) blankSpecifier(from int) {
	if at := specifier.FindSubmatchIndex(t.masked[from:]); at != nil {
		t.blank(from+at[2], from+at[3])
	}
}

var comment = regexp.MustCompile(`//[^\r\n]*|(?s:/\*.*?\*/)`)

func (t *Tree) blankComments() {
	for _, at := range comment.FindAllIndex(t.masked, -1) {
		copy(t.masked[at[0]:], strings.Repeat(" ", at[1]-at[0]))
	}
}

// NextToken returns the offset of the first token at or after an offset, and its first byte.
func (t *Tree) NextToken(offset int) (int, byte) {
	for ; offset < len(t.masked); offset++ {
		if t.masked[offset] > ' ' {
			return offset, t.masked[offset]
		}
	}
	return offset, 0
}

// PreviousToken returns the offset of the last byte of the token before an offset, and that byte.
func (t *Tree) PreviousToken(offset int) (int, byte) {
	for offset--; offset >= 0; offset-- {
		if t.masked[offset] > ' ' {
			return offset, t.masked[offset]
		}
	}
	return 0, 0
}

// start returns the offset of a node's first token, other than a parenthesis.
func (t *Tree) start(node ast.Node) int {
	first := node
	switch n := node.(type) {
	case *ast.TemplateLiteral:
		if n.Tag != nil {
			first = n.Tag
		}
	case *ast.UnaryExpression:
		if n.Postfix {
			first = n.Operand
		}
	case *ast.CallExpression:
		// The parser gives the import of import(name) no position.
		if _, isImport := n.Callee.(*ast.DynamicImportExpression); isImport {
			return bytes.LastIndex(t.masked[:t.Offset(n.LeftParenthesis)], []byte("import"))
		}
		first = n.Callee
	case *ast.AssignExpression, *ast.BinaryExpression, *ast.BracketExpression, *ast.ConditionalExpression, *ast.DotExpression,
		*ast.PrivateDotExpression, *ast.SequenceExpression, *ast.ExpressionStatement, *ast.OptionalChain, *ast.Optional, *ast.ExpressionBody:
		for first = range Children(node) {
			break
		}
	}
	if first != node {
		return t.start(first)
	}
	return t.Offset(node.Idx0())
}

// end returns the offset after a node's last token, other than a parenthesis around it or a semicolon.
func (t *Tree) end(node ast.Node) int {
	var last ast.Node
	switch n := node.(type) {
	case *ast.NewExpression:
		if n.RightParenthesis > 0 {
			return t.Offset(n.RightParenthesis) + 1
		}
		last = n.Callee
	case *ast.PrivateDotExpression:
		return t.Offset(n.Identifier.Idx) + len(KeyName(&n.Identifier, false))
	case *ast.UnaryExpression:
		if last = n.Operand; n.Postfix {
			end := t.end(last)
			return end + bytes.IndexAny(t.masked[end:], "+-") + len("++")
		}
	case *ast.AssignExpression, *ast.BinaryExpression, *ast.ConditionalExpression, *ast.SequenceExpression, *ast.AwaitExpression, *ast.YieldExpression,
		*ast.OptionalChain, *ast.Optional, *ast.SpreadElement, *ast.Binding, *ast.ExpressionStatement, *ast.VariableStatement, *ast.LexicalDeclaration,
		*ast.ReturnStatement, *ast.ThrowStatement, *ast.IfStatement, *ast.ForStatement, *ast.ForInStatement, *ast.ForOfStatement, *ast.WhileStatement,
		*ast.WithStatement, *ast.LabelledStatement:
		for child := range Children(node) {
			last = child
		}
	}
	if last != nil {
		return t.end(last)
	}
	return t.Offset(node.Idx1())
}

// Span returns the extent of an expression. The parser drops parentheses, so that
// by its indexes alone (a + b).c would start at a.
func (t *Tree) Span(node ast.Node) Span {
	span := Span{t.start(node), t.end(node)}
	depth, lowest := 0, 0
	for _, c := range t.masked[span.Start:span.End] {
		switch c {
		case '(':
			depth++
		case ')':
			depth--
			lowest = min(lowest, depth)
		}
	}
	for range -lowest {
		span.Start, _ = t.PreviousToken(span.Start)
	}
	for range depth - lowest {
		span.End, _ = t.NextToken(span.End)
		span.End++
	}
	return span
}

// StatementStart returns where a statement starts.
func (t *Tree) StatementStart(statement ast.Statement) int {
	start := t.start(statement)
	for at, c := t.PreviousToken(start); c == '('; at, c = t.PreviousToken(at) {
		start = at
	}
	return start
}

// StatementSpan returns the extent of a statement, with its semicolon.
func (t *Tree) StatementSpan(statement ast.Statement) Span {
	span := Span{t.StatementStart(statement), t.end(statement)}
	at, c := t.NextToken(span.End)
	for ; c == ')'; at, c = t.NextToken(at + 1) {
		span.End = at + 1
	}
	if last := t.masked[span.End-1]; c == ';' && last != ';' {
		span.End = at + 1
	}
	return span
}

// Text returns the source of a span.
func (t *Tree) Text(span Span) string { return t.source[span.Start:span.End] }

// PrologueEnd returns where a statement can be put that is to run before a list of
// them, which is after any directive such as 'use strict'. The text to put there
// must start with a semicolon.
func (t *Tree) PrologueEnd(list []ast.Statement, fallback int) int {
	for _, statement := range list {
		if expression, found := statement.(*ast.ExpressionStatement); found {
			if _, isDirective := expression.Expression.(*ast.StringLiteral); isDirective {
				continue
			}
		}
		return t.StatementStart(statement)
	}
	return fallback
}
