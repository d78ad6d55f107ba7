package compiler

import (
	"strings"
	"testing"
)

func TestNestingIsToldFromLength(t *testing.T) {
	for nests, levels := range map[bool][]string{
		true: {"[", "!", "a => ", "a ? b : ", "typeof ", "new ", "a: ", "if (a) ", "if (a); else ", "if (a) {} else ", "f(a, ", "() => { a; "},
		false: {
			"f([1, (2)]); ", "function a() {}", "class A {} ", "if (a) { b } else { c } ", "f(a)\n", "const a = 'b'\n", "a++\n",
			"a = `b${c(d)}e`\n", "f(`${a}`, `${b}`)\n", "a, ", "// (((\n", "f('((', /\\)/);",
		},
	} {
		for _, level := range levels {
			if got := NestsTooDeeply(strings.Repeat(level, maxOpenTokens+1)); got != nests {
				t.Errorf("%q, repeated, gave %v", level, got)
			}
		}
	}
}
