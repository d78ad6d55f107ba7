package vm_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
)

// A generator writes random programs that stir up what the linker reasons about: locals that
// change while they wait on the stack, values of every type in each operator, and every way out of a statement.
type generator struct {
	*rand.Rand
	depth int
	loops int
	names int
}

// The grammar's symbols are in angle brackets. Its first few rules for each end the recursion.
var grammar = map[string]struct {
	leaves int
	rules  []string
}{
	"variable": {7, []string{"a", "b", "c", "d", "captured", "hoisted", "second"}},
	"literal": {18, []string{
		"0", "1", "2", "(-1)", "(-0)", "0.5", "3.75", "2147483647", "4294967296", "1e21", "NaN",
		"'7'", "''", "'a string of some length'", "true", "null", "undefined", "noisy",
	}},
	"target": {3, []string{"<variable>", "<variable>", "point.x", "list[<expression> & 7]", "floats[1]", "ints[<expression> & 3]", "point.guarded", "shapes[<expression> & 3].x"}},
	"binary": {19, strings.Fields("+ - * / % & | ^ << >> >>> < <= > >= == != === !==")},
	"assign": {9, strings.Fields("= = += -= *= |= ||= &&= ??=")},
	"expression": {4, []string{
		"<variable>", "<variable>", "<literal>", "<target>",
		"(<expression> <binary> <expression>)", "(<expression> <binary> <expression>)", "(<expression> <binary> <literal>)",
		"(<expression> * <expression> + <expression>)", "(<expression> - <expression> * <expression>)",
		"(<target> <assign> <expression>)", "(<target> <assign> <expression>)", "(<target>++)", "(--<target>)",
		"(-<expression>)", "(~<expression>)", "(!<expression>)", "(+<expression>)", "(typeof <expression> === 'number')",
		"(<expression> && <expression>)", "(<expression> || <expression>)", "(<expression> ?? <expression>)",
		"(<expression> ? <expression> : <expression>)", "(<expression>, <expression>)", "(<expression>)?.length",
		"log(<expression>, <expression>)", "log.call(<expression>, <expression>)", "log(...[<expression>], <expression>)",
		"Math.floor(<expression>)", "Math.max(<expression>, <expression>)", "Math.abs(<expression>)", "Math.imul(<expression>, <expression>)",
		"new Point(<expression>).x", "({ x: <expression>, y: <expression> }).x", "[<expression>, <expression>][1]",
		"(list.push(<expression>), list.pop())", "(yield <expression>)", "(yield* [<expression>])", "(() => captured++)()",
		"`${<expression>}`.length", "arguments[<expression> & 3]", "risky(<expression>)",
	}},
	"statement": {4, []string{
		"<target> <assign> <expression>;", "log(<expression>);", "<expression>;", "<exit>",
		"<statement> <statement>", "<statement> <statement> <statement>", "var hoisted = <expression>;",
		"if (<expression>) { <statement> } else { <statement> }", "if (<expression>) { <statement> }",
		"{ let d = <literal>; <statement> }", "{ let captured = a; <statement> later.push(() => captured); }",
		"[<target>, <target>] = [<expression>, <expression>];", "[<target>, <target> = <expression>] = closing();",
		"({ x: <target> = <expression> } = point);",
		"try { <statement> } catch (c) { <statement> }", "try { <statement> } finally { <statement> }",
		"switch (<expression>) { case 1: <statement> default: <statement> case <expression>: <statement> }",
		"for (let <name> = 0; <same> < 3; <same>++) { <body> }", "for (b of [<expression>, 1.5]) { <body> }",
		"for (const _ of closing()) { <body> }", "for (a in point) { <body> }", "do { <body> } while (false);",
	}},
}

func (g *generator) expand(symbol string) string {
	switch symbol {
	case "name":
		g.names++
		fallthrough
	case "same":
		return fmt.Sprintf("i%d", g.names)
	case "body":
		g.loops++
		defer func() { g.loops-- }()
		return g.expand("statement")
	case "exit":
		exits := []string{"return <expression>;", "throw <expression>;", "break;", "continue;"}
		return g.fill("if (<expression>) " + exits[g.IntN(2+2*min(g.loops, 1))])
	}
	choices := grammar[symbol]
	limit := len(choices.rules)
	if g.depth++; g.IntN(7) < g.depth-2 {
		limit = choices.leaves
	}
	defer func() { g.depth-- }()
	return g.fill(choices.rules[g.IntN(limit)])
}

var symbols = regexp.MustCompile(`<[a-z]+>`)

func (g *generator) fill(rule string) string {
	return symbols.ReplaceAllStringFunc(rule, func(symbol string) string { return g.expand(strings.Trim(symbol, "<>")) })
}

// randomProgram returns a call of exercise, from testdata/exercise.js, with the function that a seed stands for.
func randomProgram(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	return g.fill("exercise(function* (first, second) { let a = first, b = <literal>, c = 2.5, d = 3, captured = 1; var hoisted; " +
		"later.push(() => captured); <statement> <statement> <statement> <statement> <statement> log(a, b, c, d, hoisted, second); })")
}
