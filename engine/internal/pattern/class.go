package pattern

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// A charSet is a character class in regexp2's syntax. That has no operations on classes, so
// lookaheads stand in for them.
type charSet struct {
	members []byte   // what goes between one pair of brackets
	others  []string // expressions that each match one more kind of single character

	// sequences are the members that are not single characters, each as an expression, with its length.
	sequences      map[string]int
	mayHaveStrings bool // by the syntax alone, which is what decides an early error

	ranges []rune // for a property: the first and last code point of each range
}

const (
	anyCharacter = `[\s\S]`
	noCharacter  = `(?:(?!))`
)

// single returns an expression for the set's single characters.
func (s charSet) single() string {
	choices := s.others
	if len(s.members) > 0 {
		choices = append([]string{"[" + string(s.members) + "]"}, choices...)
	}
	switch {
	case len(choices) == 0:
		return noCharacter
	case len(s.others) == 0:
		return choices[0]
	}
	// The group is atomic because the choices may overlap, and trying another cannot help.
	return "(?>" + strings.Join(choices, "|") + ")"
}

// expression returns an atom that matches any member, trying the longest first.
func (s charSet) expression() string {
	if len(s.sequences) == 0 {
		return s.single()
	}
	choices := slices.SortedFunc(maps.Keys(s.sequences), func(a, b string) int {
		return cmp.Or(s.sequences[b]-s.sequences[a], strings.Compare(a, b))
	})
	longer := len(choices)
	if choices[longer-1] == "" {
		longer--
	}
	return "(?:" + strings.Join(slices.Insert(choices, longer, s.single()), "|") + ")"
}

func (s *charSet) addRange(first, last rune, codePoints bool) {
	s.members = appendLiteral(s.members, first, codePoints)
	if last != first {
		s.members = appendLiteral(append(s.members, '-'), last, codePoints)
	}
}

func (s *charSet) addString(text []rune) {
	if len(text) == 1 {
		s.addRange(text[0], text[0], true)
		return
	}
	var expression []byte
	for _, r := range text {
		expression = appendLiteral(expression, r, true)
	}
	s.add(charSet{sequences: map[string]int{string(expression): len(text)}, mayHaveStrings: true})
}

func (s *charSet) add(other charSet) {
	s.members = append(s.members, other.members...)
	s.others = append(s.others, other.others...)
	if s.sequences == nil {
		s.sequences = maps.Clone(other.sequences)
	} else {
		maps.Copy(s.sequences, other.sequences)
	}
	s.mayHaveStrings = s.mayHaveStrings || other.mayHaveStrings
}

// filter returns the members that are in other too, or else those that are not.
func (s charSet) filter(other charSet, shared bool) charSet {
	look := "(?!"
	if shared {
		look = "(?="
	}
	kept := maps.Clone(s.sequences)
	maps.DeleteFunc(kept, func(sequence string, _ int) bool {
		_, inOther := other.sequences[sequence]
		return inOther != shared
	})
	return charSet{
		others:         []string{look + other.single() + ")" + s.single()},
		sequences:      kept,
		mayHaveStrings: s.mayHaveStrings && (!shared || other.mayHaveStrings),
	}
}

func (s charSet) complement() charSet {
	if len(s.others) == 0 && len(s.members) > 0 {
		return charSet{others: []string{"[^" + string(s.members) + "]"}}
	}
	return charSet{others: []string{"(?!" + s.single() + ")" + anyCharacter}}
}

// complementBeforeFolding is \P under the u flag, where ignoring case adds to the complement.
func (s charSet) complementBeforeFolding() (rest charSet) {
	next := rune(0)
	for bounds := range slices.Chunk(s.ranges, 2) {
		if bounds[0] > next {
			rest.addRange(next, bounds[0]-1, true)
		}
		next = bounds[1] + 1
	}
	if next <= unicode.MaxRune {
		rest.addRange(next, unicode.MaxRune, true)
	}
	return rest
}

// class translates what follows an opening bracket.
func (t *translator) class() {
	set := t.classContents()
	if len(set.others) == 1 && set.others[0][0] == '[' && len(set.members)+len(set.sequences) == 0 {
		t.write(set.others[0]) // regexp2 repeats a bare class much faster than a group
	} else {
		t.write(set.expression())
	}
}

func (t *translator) classContents() (set charSet) {
	t.descend()
	negated := t.eat("^")
	if t.flags.Has(UnicodeSets) {
		set = t.setExpression()
	} else {
		set = t.union(t.classAtom)
	}
	if !t.eat("]") {
		t.fail("Unterminated character class")
	}
	t.depth--
	if !negated {
		return set
	}
	if set.mayHaveStrings {
		t.fail("Negated character class may contain strings")
	}
	if len(set.members)+len(set.others) == 0 {
		return charSet{others: []string{anyCharacter}}
	}
	return set.complement()
}

// An operand is one item of a class. Only one that is a plain character can bound a range.
type operand struct {
	charSet
	character   rune
	isCharacter bool
}

func (t *translator) characterOperand(r rune) operand {
	item := operand{character: r, isCharacter: true}
	item.addRange(r, r, t.flags.CodePoints())
	return item
}

func (t *translator) atClassEnd() bool { return t.peek() == ']' || t.peek() == endOfPattern }

// union reads items and ranges up to the closing bracket.
func (t *translator) union(read func() operand) (set charSet) {
	for !t.atClassEnd() {
		t.addItem(&set, read(), read)
	}
	return set
}

// addItem adds an item to a union, or the range that starts with it.
func (t *translator) addItem(set *charSet, first operand, read func() operand) {
	sets := t.flags.Has(UnicodeSets)
	if sets && (t.sees("--") || t.sees("&&")) {
		t.fail("Invalid set operation in character class")
	}
	if !t.sees("-") || !sets && t.sees("-]") || t.peekAt(1) == endOfPattern {
		set.add(first.charSet)
		return
	}
	t.at++
	switch last := read(); {
	case first.isCharacter && last.isCharacter:
		if first.character > last.character {
			t.fail("Range out of order in character class")
		}
		set.addRange(first.character, last.character, t.flags.CodePoints())
	case t.flags.CodePoints():
		t.fail("Invalid character class")
	default:
		set.add(first.charSet)
		set.addRange('-', '-', false)
		set.add(last.charSet)
	}
}

func (t *translator) classAtom() operand {
	if !t.eat(`\`) {
		return t.characterOperand(max(t.next(), 0))
	}
	if set, ok := t.classEscape("Invalid property name in character class"); ok {
		return operand{charSet: set}
	}
	return t.characterOperand(t.characterEscape(true))
}

// setExpression reads a class under the v flag: a union, an intersection or a subtraction.
func (t *translator) setExpression() (set charSet) {
	if t.atClassEnd() {
		return set
	}
	first := t.setOperand()
	operator := "--"
	if t.sees("&&") {
		operator = "&&"
	}
	if !t.sees(operator) {
		t.addItem(&set, first, t.setOperand)
		set.add(t.union(t.setOperand))
		return set
	}
	depth := t.depth
	for set = first.charSet; !t.atClassEnd(); t.descend() {
		if !t.eat(operator) {
			t.fail("Invalid set operation in character class")
		} else if operator == "&&" && t.sees("&") {
			t.fail("Invalid character in character class")
		}
		set = set.filter(t.setOperand().charSet, operator == "&&")
	}
	t.depth = depth
	return set
}

func (t *translator) setOperand() operand {
	switch {
	case t.eat("["):
		return operand{charSet: t.classContents()}
	case t.eat(`\q{`):
		return operand{charSet: t.stringDisjunction()}
	case t.sees(`\`):
		return t.classAtom()
	}
	return t.characterOperand(t.setCharacter())
}

func (t *translator) setCharacter() rune {
	r := t.next()
	switch {
	case r == '\\':
		return t.characterEscape(true)
	case r == endOfPattern:
		t.fail("Unterminated character class")
		return 0
	case strings.ContainsRune("()[]{}/-|", r):
		t.fail("Invalid character in character class")
	case r == t.peek() && strings.ContainsRune("&!#$%*+,.:;<=>?@^`~", r):
		t.fail("Invalid set operation in character class")
	}
	return r
}

// stringDisjunction reads what follows \q{.
func (t *translator) stringDisjunction() (set charSet) {
	var text []rune
	for t.err == nil {
		if closed := t.eat("}"); closed || t.eat("|") {
			set.addString(text)
			if text = nil; closed {
				break
			}
			continue
		}
		r := t.setCharacter()
		if t.flags.Has(IgnoreCase) {
			r = leastOfCase(r)
		}
		text = append(text, r)
	}
	return set
}

// leastOfCase picks one of the characters that equal r when case is ignored, so that such strings compare equal.
func leastOfCase(r rune) rune {
	least := r
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		least = min(least, other)
	}
	return least
}
