package pattern

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"gcprof/engine/internal/value"
	"gcprof/internal/testenv"
)

var cases = flag.Int("cases", 4000, "random patterns to compare with Node")

type search struct {
	Source, Subject []uint16
	Flags           string
	From            int
}

func (s search) run(m *Matcher) string {
	flags, _ := ParseFlags(s.Flags)
	p, err := Parse(value.UTF16(s.Source), flags)
	if err != nil {
		return err.Error()
	}
	match, err := m.Find(p, value.UTF16(s.Subject), s.From, flags.Has(Sticky), nil)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(match)
}

// generator draws patterns that are mostly valid, from few enough characters that they often match.
type generator struct {
	*rand.Rand
	sets bool
}

func (g generator) pick(choices string) string {
	fields := strings.Fields(choices)
	return fields[g.IntN(len(fields))]
}

func (g generator) several(most int, draw func() string) string {
	var all strings.Builder
	for range g.IntN(most + 1) {
		all.WriteString(draw())
	}
	return all.String()
}

func (g generator) class(depth int) string {
	item := func() string {
		if g.sets && g.IntN(3) == 0 {
			if depth > 0 && g.IntN(2) == 0 {
				return g.class(depth - 1)
			}
			return g.pick(`\q{ab|c} \q{ab|abc|} \q{a}`)
		}
		return g.pick(`a b c A é 😀 \d \w \W \s \b \- \p{Lu} \P{Ll} \x61 \u0062 \cJ`)
	}
	contents := g.several(3, item) + g.pick("a-c 0-9 b B")
	if g.sets && g.IntN(2) == 0 {
		contents = item() + g.pick("&& --") + item()
	}
	return g.pick("[ [ [^") + contents + "]"
}

func (g generator) pattern(depth int) string {
	return g.several(4, func() string {
		var atom string
		switch n := g.IntN(40); {
		case n == 0:
			return g.pick(`( ) [ ] { } * ? \ \k \c \u \x \p \8 \01 \377 {2,1} {1 (? (?<1 [b-a] [\d-x] (?ii: (?-: \u{110000} [a&&&b] [\1] [\k] \-`)
		case n < 7:
			return g.pick(`^ $ \b \B | | |`)
		case n < 12:
			atom = g.class(2)
		case n < 21 && depth > 0:
			atom = g.pick(`( ( ( (?: (?: (?= (?! (?<= (?<! (?<x> (?<y> (?i: (?-i: (?ms:`) + g.pattern(depth-1) + ")"
		default:
			atom = g.pick(`a a a b b c A é 😀 . . \w \W \d \s \n \1 \2 \k<x> \p{L} \ud83d \u{1f600}`)
		}
		if g.IntN(3) == 0 {
			atom += g.pick(`* + ? *? +? ?? {2} {0,2} {1,}? {0}`)
		}
		return atom
	})
}

func (g generator) runsSearch() search {
	run := func() string {
		return g.pick(`a a b B é . \w \W [^a] [ab] ab`) + strings.Trim(g.pick("- - * + ? *? +? {2} {1,2}?"), "-")
	}
	source := g.several(4, func() string { return fmt.Sprintf(g.pick("%s %s %s %s (%s) (%s) (%s){0} ^%s %s$"), run()) })
	subject := value.TextOf(g.several(12, func() string { return g.pick("a a b A É ,") }))
	return search{value.TextOf(source).Units(), subject.Units(), strings.Trim(g.pick("- - i y u"), "-"), g.IntN(subject.Len()/2 + 1)}
}

func (g generator) search() search {
	if g.IntN(3) == 0 {
		return g.runsSearch()
	}
	flags := g.pick("- - u v") + g.pick("- - i") + g.pick("- - m s y")
	g.sets = flags[0] == 'v'
	subject := value.TextOf(g.several(8, func() string {
		return []string{"a", "a", "b", "ab", "c", "A", "1", " ", "\n", "É", "😀"}[g.IntN(11)]
	}))
	from := 0
	if !subject.Wide() {
		from = g.IntN(subject.Len()/2 + 1)
	}
	return search{value.TextOf(g.pattern(3)).Units(), subject.Units(), strings.ReplaceAll(flags, "-", ""), from}
}

// v8Deviates recognises the cases in which Node 26 does not follow the specification: it lets a
// group repeat the name of one around it, folds no case in \q{}, and finds empty matches inside
// a surrogate pair.
func (s search) v8Deviates(got, want string) bool {
	var start int
	_, _ = fmt.Sscanf(want, "[%d", &start)
	return strings.HasSuffix(got, "Duplicate capture group name") ||
		strings.HasPrefix(s.Flags, "vi") && strings.Contains(value.UTF16(s.Source).String(), `\q`) ||
		strings.ContainsAny(s.Flags, "uv") && start < len(s.Subject) && s.Subject[start]>>10 == 0xdc00>>10
}

func TestSameAsNode(t *testing.T) {
	g := generator{Rand: rand.New(rand.NewPCG(1, 2))}
	searches := make([]search, *cases)
	for i := range searches {
		searches[i] = g.search()
	}
	input, _ := json.Marshal(searches)
	cmd := exec.CommandContext(t.Context(), testenv.Node(t, 26), "testdata/exec.cjs")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	if err := json.Unmarshal(output, &want); err != nil {
		t.Fatal(err)
	}
	var m Matcher
	for i, s := range searches {
		got := s.run(&m)
		// A reference to a missing group is found last, so another error in the pattern may be named instead.
		otherError := got[0] != '[' && (strings.HasSuffix(want[i], "Invalid escape") || strings.HasSuffix(want[i], "named reference"))
		if got != want[i] && !otherError && !s.v8Deviates(got, want[i]) {
			t.Errorf("/%s/%s on %q from %d: %s, on Node %s",
				value.UTF16(s.Source), s.Flags, value.UTF16(s.Subject), s.From, got, want[i])
		}
	}
}

func mustParse(t *testing.T, source string) *Pattern {
	t.Helper()
	p, err := Parse(value.TextOf(source), 0)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestEndlessSearchCanBeAbandoned(t *testing.T) {
	m := Matcher{Poll: func() { panic("stop") }}
	p := mustParse(t, `^(a|a?)+\1b$`)
	defer func() {
		if reason := recover(); reason != "stop" {
			t.Fatalf("the search ended with %v", reason)
		}
		if match, err := m.Find(p, value.TextOf("aab"), 0, false, nil); match == nil || err != nil {
			t.Errorf("the next search gave %v, %v", match, err)
		}
	}()
	_, _ = m.Find(p, value.TextOf(strings.Repeat("a", 80)+"cb"), 0, false, nil)
}

func TestWalkHandsOverWhenSlow(t *testing.T) {
	var m Matcher
	p := mustParse(t, `(a*)(a*)(a*)b`)
	match, err := m.Find(p, value.TextOf(strings.Repeat("a", 60)+" ab"), 0, false, nil)
	if fmt.Sprint(match) != "[61 63 61 62 62 62 62 62]" || err != nil {
		t.Errorf("got %v, %v", match, err)
	}
}

func TestLimits(t *testing.T) {
	for _, source := range []string{strings.Repeat("(?:", 1e6), strings.Repeat("[", 1e6), "[a" + strings.Repeat("--b", 1e6), strings.Repeat("()", 1e6)} {
		if _, err := Parse(value.TextOf(source), UnicodeSets); err == nil {
			t.Errorf("%.20s… was accepted", source)
		}
	}
	var m Matcher
	if _, err := m.Find(mustParse(t, `(?:a|bc)*$`), value.TextOf(strings.Repeat("a", 1e7)), 0, false, nil); !errors.Is(err, ErrTooManyChoices) {
		t.Errorf("ten million choices gave %v", err)
	}
}
