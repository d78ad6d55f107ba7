package pattern

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Limits on a pattern, beyond which it is refused as a syntax error.
const (
	maxNesting = 1000
	maxGroups  = 1<<15 - 1
)

const endOfPattern = -1

// A translator checks a pattern against the grammar of clause 22.2.1 and Annex B.1.2, and writes
// it in a plain subset of regexp2's syntax: groups have only numbers, and every character that
// could be misread is escaped. Its error messages are V8's.
type translator struct {
	source []rune
	at     int
	flags  Flags
	out    []byte
	err    error

	groups       int
	names        []NamedGroup
	nameIndex    map[string]int
	disjunctions []disjunction
	depth        int

	// What a backreference means depends on groups that come after it, so a pattern that has
	// one is read twice. The second reading has the first as its preview.
	preview        *translator
	backreferences bool
}

// A disjunction that is still open, as the counts of groups before it and before its present alternative.
type disjunction struct{ start, alternative int }

func translate(source []rune, flags Flags) (*translator, error) {
	t := &translator{source: source, flags: flags}
	t.pattern()
	if t.err == nil && t.backreferences {
		t = &translator{source: source, flags: flags, preview: t}
		t.pattern()
	}
	return t, t.err
}

// fail keeps the first error, and skips to the end so that every loop stops.
func (t *translator) fail(message string) {
	if t.err == nil {
		t.err = errors.New(message)
	}
	t.at = len(t.source)
}

func (t *translator) peekAt(offset int) rune {
	if t.at+offset >= len(t.source) {
		return endOfPattern
	}
	return t.source[t.at+offset]
}

func (t *translator) peek() rune { return t.peekAt(0) }

func (t *translator) next() rune {
	r := t.peek()
	if r != endOfPattern {
		t.at++
	}
	return r
}

func (t *translator) sees(prefix string) bool {
	for i := range len(prefix) {
		if t.peekAt(i) != rune(prefix[i]) {
			return false
		}
	}
	return true
}

func (t *translator) eat(prefix string) bool {
	if !t.sees(prefix) {
		return false
	}
	t.at += len(prefix)
	return true
}

func (t *translator) write(text string) { t.out = append(t.out, text...) }

// descend counts one more level of nesting; the caller takes it off again.
func (t *translator) descend() {
	if t.depth++; t.depth > maxNesting {
		t.fail("Regular expression too large")
	}
}

// appendLiteral writes one character so that regexp2 reads nothing else into it, in a class or outside.
func appendLiteral(out []byte, r rune, codePoints bool) []byte {
	switch {
	case isLetter(r):
		return append(out, byte(r))
	case codePoints:
		return append(strconv.AppendInt(append(out, `\u{`...), int64(r), 16), '}')
	}
	const hex = "0123456789abcdef"
	return append(out, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
}

func (t *translator) literal(r rune) { t.out = appendLiteral(t.out, r, t.flags.CodePoints()) }

// writeCaseless writes a huge set that ignoring case does not change, and spares regexp2 the
// ten milliseconds that it would take to find that out.
func (t *translator) writeCaseless(set string) { t.write("(?-i:" + set + ")") }

func (t *translator) pattern() {
	t.disjunction()
	if t.peek() == ')' {
		t.fail("Unmatched ')'")
	}
}

func (t *translator) disjunction() {
	t.descend()
	t.disjunctions = append(t.disjunctions, disjunction{t.groups, t.groups})
	for t.peek() != endOfPattern && t.peek() != ')' {
		if t.eat("|") {
			t.write("|")
			t.disjunctions[len(t.disjunctions)-1].alternative = t.groups
		} else if t.atom() {
			t.quantifier()
		}
	}
	t.disjunctions = t.disjunctions[:len(t.disjunctions)-1]
	t.depth--
}

// atom translates an atom or an assertion, and reports whether a quantifier may follow it.
func (t *translator) atom() (quantifiable bool) {
	if _, _, isQuantifier := t.bounds(); isQuantifier {
		t.fail("Nothing to repeat")
		return false
	}
	switch r := t.next(); r {
	case '^', '$':
		t.out = append(t.out, byte(r))
		return false
	case '.':
		t.writeCaseless(".")
	case '(':
		return t.group()
	case '[':
		t.class()
	case '\\':
		return t.atomEscape()
	case '{', '}', ']':
		if t.flags.CodePoints() {
			t.fail("Lone quantifier brackets")
		}
		t.literal(r)
	case endOfPattern:
	default:
		t.literal(r)
	}
	return true
}

const unbounded = math.MaxInt32

func (t *translator) quantifier() {
	least, most, ok := t.bounds()
	if !ok {
		t.refuseIncompleteQuantifier()
		return
	}
	if least > most {
		t.fail("numbers out of order in {} quantifier")
	}
	// No subject is as long as unbounded, so counts near it all mean the same.
	t.write("{" + strconv.Itoa(min(least, unbounded-1)) + ",")
	if most < unbounded {
		t.write(strconv.Itoa(most))
	}
	t.write("}")
	if t.eat("?") {
		t.write("?")
	}
}

func (t *translator) refuseIncompleteQuantifier() {
	if t.peek() == '{' && t.flags.CodePoints() {
		t.fail("Incomplete quantifier")
	}
}

// bounds reads a quantifier's counts. If there is no quantifier, it reads nothing.
func (t *translator) bounds() (least, most int, ok bool) {
	start := t.at
	switch t.next() {
	case '*':
		return 0, unbounded, true
	case '+':
		return 1, unbounded, true
	case '?':
		return 0, 1, true
	case '{':
		if least, ok = t.decimal(); !ok {
			break
		}
		most = least
		if t.eat(",") {
			if most, ok = t.decimal(); !ok {
				most = unbounded
			}
		}
		if t.eat("}") {
			return least, most, true
		}
	}
	t.at = start
	return 0, 0, false
}

func (t *translator) decimal() (n int, ok bool) {
	for ; isDigit(t.peek()); ok = true {
		n = min(10*n+int(t.next()-'0'), unbounded)
	}
	return n, ok
}

// group translates what follows an opening parenthesis.
func (t *translator) group() (quantifiable bool) {
	outerFlags, closing := t.flags, ")"
	quantifiable = true
	switch start := t.at; {
	case t.eat("?=") || t.eat("?!"):
		// Annex B lets a lookahead be repeated, which regexp2 allows only for a group around it.
		t.write("(?:(" + string(t.source[start:t.at]))
		quantifiable, closing = !t.flags.CodePoints(), "))"
	case t.eat("?<=") || t.eat("?<!"):
		t.write("(" + string(t.source[start:t.at]))
		quantifiable = false
	case t.eat("?<"):
		t.openCapture()
		t.declare(t.groupName())
	case t.eat("?"):
		t.modifiers()
	default:
		t.openCapture()
	}
	t.disjunction()
	if !t.eat(")") {
		t.fail("Unterminated group")
	}
	t.write(closing)
	t.flags = outerFlags
	if !quantifiable {
		if _, _, repeated := t.bounds(); repeated {
			t.fail("Invalid quantifier")
		}
		t.refuseIncompleteQuantifier()
	}
	return quantifiable
}

func (t *translator) openCapture() {
	if t.groups++; t.groups > maxGroups {
		t.fail("Too many captures")
	}
	t.write("(")
}

// declare names the group just opened. Two groups may share a name only if they are in different
// alternatives of one disjunction, so that at most one of them takes part in a match.
func (t *translator) declare(name string) {
	index, taken := t.nameIndex[name]
	if !taken {
		if t.nameIndex == nil {
			t.nameIndex = map[string]int{}
		}
		t.nameIndex[name] = len(t.names)
		t.names = append(t.names, NamedGroup{Name: name, Numbers: []int{t.groups}})
		return
	}
	group := &t.names[index]
	previous := group.Numbers[len(group.Numbers)-1]
	if !slices.ContainsFunc(t.disjunctions, func(d disjunction) bool { return d.start < previous && previous <= d.alternative }) {
		t.fail("Duplicate capture group name")
	}
	group.Numbers = append(group.Numbers, t.groups)
}

// modifiers translates the "ims-ims:" of a group that does not capture.
func (t *translator) modifiers() {
	var added, removed Flags
	changed := &added
	for !t.eat(":") {
		switch r := t.next(); r {
		case 'i', 'm', 's':
			flag := Flags(1 << strings.IndexRune(flagLetters, r))
			if (added | removed).Has(flag) {
				t.fail("Repeated flag in flag group")
			}
			*changed |= flag
		case '-':
			if changed == &removed {
				t.fail("Multiple dashes in flag group")
			}
			changed = &removed
		default:
			t.fail("Invalid group")
			return
		}
	}
	if changed == &removed && added|removed == 0 {
		t.fail("Invalid flag group")
	}
	t.flags = t.flags&^removed | added
	t.write("(?" + added.String())
	if removed != 0 {
		t.write("-" + removed.String())
	}
	t.write(":")
}

func isDigit(r rune) bool  { return r >= '0' && r <= '9' }
func isLetter(r rune) bool { return r|0x20 >= 'a' && r|0x20 <= 'z' }
