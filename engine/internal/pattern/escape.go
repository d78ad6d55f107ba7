package pattern

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// SyntaxCharacters are those that mean something in a pattern unless they are escaped.
const SyntaxCharacters = `^$\.*+?()[]{}|`

// atomEscape translates what follows a backslash outside a class.
func (t *translator) atomEscape() (quantifiable bool) {
	switch r := t.peek(); {
	case r == 'b' || r == 'B':
		t.out = append(t.out, '\\', byte(t.next()))
		return false
	case r == 'D' || r == 'S' || r == 'W' && !t.flags.CodePoints():
		t.writeCaseless(`\` + string(t.next()))
	case r >= '1' && r <= '9' && t.numberedReference():
	case r == 'k' && t.namedReference():
	default:
		if set, ok := t.classEscape("Invalid property name"); ok {
			t.write(set.expression())
		} else {
			t.literal(t.characterEscape(false))
		}
	}
	return true
}

// numberedReference translates \1 and its like, unless there is no such group.
func (t *translator) numberedReference() bool {
	start := t.at
	number, _ := t.decimal()
	if number > t.groups {
		t.backreferences = true
		if t.preview != nil && number > t.preview.groups {
			t.at = start
			return false
		}
	}
	t.write(`(?:\` + strconv.Itoa(number) + ")")
	return true
}

// hasNames reports whether \k starts a named reference.
func (t *translator) hasNames() bool {
	t.backreferences = true
	return t.flags.CodePoints() || t.preview != nil && len(t.preview.names) > 0
}

func (t *translator) namedReference() bool {
	if !t.hasNames() {
		return false
	}
	if !t.eat("k<") {
		t.fail("Invalid named reference")
	}
	name := t.groupName()
	if t.preview == nil {
		return true
	}
	index, ok := t.preview.nameIndex[name]
	if !ok {
		t.fail("Invalid named capture referenced")
		return true
	}
	// Of several groups with one name, those that took no part match nothing.
	t.write("(?:")
	for _, number := range t.preview.names[index].Numbers {
		t.write(`\` + strconv.Itoa(number))
	}
	t.write(")")
	return true
}

// groupName reads a name and the ">" after it.
func (t *translator) groupName() string {
	var name []rune
	for len(name) == 0 || !t.eat(">") {
		r := t.next()
		if r == '\\' && t.eat("u") {
			var ok bool
			if r, ok = t.unicodeEscape(true); !ok {
				t.fail("Invalid Unicode escape")
			}
		} else if pair := utf16.DecodeRune(r, t.peek()); pair != unicode.ReplacementChar {
			r = pair
			t.at++
		}
		if !IsIdentifierPart(r) || len(name) == 0 && !IsIdentifierStart(r) {
			t.fail("Invalid capture group name")
			break
		}
		name = append(name, r)
	}
	return string(name)
}

// characterEscape reads what follows a backslash, where that stands for one character.
func (t *translator) characterEscape(inClass bool) rune {
	strict := t.flags.CodePoints()
	r := t.next()
	switch {
	case r == endOfPattern:
		t.fail(`\ at end of pattern`)
		return 0
	case strings.ContainsRune("tnvfr", r):
		return '\t' + rune(strings.IndexRune("tnvfr", r))
	case r == 'b':
		return '\b'
	case r == 'c':
		return t.controlEscape(inClass)
	case r == '0' && !isDigit(t.peek()):
		return 0
	case r >= '0' && r <= '7' && !strict:
		return t.octalEscape(r)
	case r == '0' || inClass && r >= '1' && r <= '7':
		t.fail("Invalid decimal escape")
	case r == 'x':
		if code, ok := t.hexDigits(2); ok {
			return code
		}
	case r == 'u':
		if code, ok := t.unicodeEscape(strict); ok {
			return code
		} else if strict {
			t.fail("Invalid Unicode escape")
		}
	}
	if strict && !t.mayEscape(r, inClass) || r == 'k' && t.hasNames() {
		t.fail("Invalid escape")
	}
	return r
}

// mayEscape reports whether a character may be escaped to stand for itself, under the u or v flag.
func (t *translator) mayEscape(r rune, inClass bool) bool {
	if inClass && (r == '-' || t.flags.Has(UnicodeSets) && strings.ContainsRune("&!#%,:;<=>@`~", r)) {
		return true
	}
	return r == '/' || strings.ContainsRune(SyntaxCharacters, r)
}

func (t *translator) controlEscape(inClass bool) rune {
	r := t.peek()
	if isLetter(r) || inClass && !t.flags.CodePoints() && (isDigit(r) || r == '_') {
		return t.next() % 32
	}
	if t.flags.CodePoints() {
		t.fail("Invalid Unicode escape")
		return 0
	}
	t.at-- // The backslash stands for itself, and the c is read again.
	return '\\'
}

func (t *translator) octalEscape(first rune) rune {
	code := first - '0'
	for digits := 1; digits < 3 && code < 0o40 && t.peek() >= '0' && t.peek() <= '7'; digits++ {
		code = 8*code + t.next() - '0'
	}
	return code
}

// unicodeEscape reads what follows \u, or nothing if that is malformed.
func (t *translator) unicodeEscape(codePoints bool) (code rune, ok bool) {
	if codePoints && t.eat("{") {
		for digit, more := t.hexDigits(1); more && code <= unicode.MaxRune; digit, more = t.hexDigits(1) {
			code, ok = 16*code+digit, true
		}
		return code, ok && code <= unicode.MaxRune && t.eat("}")
	}
	code, ok = t.hexDigits(4)
	if end := t.at; ok && codePoints && t.eat(`\u`) {
		trail, _ := t.hexDigits(4)
		if pair := utf16.DecodeRune(code, trail); pair != unicode.ReplacementChar {
			return pair, true
		}
		t.at = end
	}
	return code, ok
}

// hexDigits reads exactly count digits, or nothing.
func (t *translator) hexDigits(count int) (code rune, ok bool) {
	for i := range count {
		switch r := t.peekAt(i); {
		case isDigit(r):
			code = 16*code + r - '0'
		case r|0x20 >= 'a' && r|0x20 <= 'f':
			code = 16*code + (r | 0x20) - 'a' + 10
		default:
			return 0, false
		}
	}
	t.at += count
	return code, true
}

// classEscape reads what follows a backslash, if that stands for a set such as \d or \p{Letter}.
func (t *translator) classEscape(badProperty string) (set charSet, ok bool) {
	switch r := t.peek(); r {
	case 'd', 'D', 's', 'S', 'w', 'W':
		return charSet{members: []byte{'\\', byte(t.next())}}, true
	case 'p', 'P':
		if !t.flags.CodePoints() {
			break
		}
		t.at++
		set, ok = property(t.propertyName())
		if !ok || set.mayHaveStrings && (r == 'P' || !t.flags.Has(UnicodeSets)) {
			t.fail(badProperty)
		} else if r == 'P' && t.flags.Has(UnicodeSets) {
			set = set.complement()
		} else if r == 'P' {
			set = set.complementBeforeFolding()
		}
		return set, true
	}
	return charSet{}, false
}

// propertyName reads the braces after \p, and returns "" if they are malformed.
func (t *translator) propertyName() string {
	if !t.eat("{") {
		return ""
	}
	start := t.at
	for r := t.peek(); isLetter(r) || isDigit(r) || r == '_' || r == '='; r = t.peek() {
		t.at++
	}
	if !t.eat("}") {
		return ""
	}
	return string(t.source[start : t.at-1])
}
