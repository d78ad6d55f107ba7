package pattern

import "strings"

// Flags are the letters after a regular expression.
type Flags uint8

// The flags, in the order in which they are printed.
const (
	HasIndices Flags = 1 << iota
	Global
	IgnoreCase
	Multiline
	DotAll
	Unicode
	UnicodeSets
	Sticky
)

const flagLetters = "dgimsuvy"

// ParseFlags reads flags. It refuses an unknown letter, a repeated one, and u together with v.
func ParseFlags(letters string) (flags Flags, ok bool) {
	for _, letter := range letters {
		at := strings.IndexRune(flagLetters, letter)
		if at < 0 || flags.Has(1<<at) {
			return 0, false
		}
		flags |= 1 << at
	}
	return flags, !flags.Has(Unicode) || !flags.Has(UnicodeSets)
}

// Has reports whether any of the given flags is set.
func (f Flags) Has(any Flags) bool { return f&any != 0 }

// CodePoints reports whether the pattern and its subject are read as code points, not code units.
func (f Flags) CodePoints() bool { return f.Has(Unicode | UnicodeSets) }

// String returns the letters of the flags.
func (f Flags) String() string {
	var letters []byte
	for at := range len(flagLetters) {
		if f.Has(1 << at) {
			letters = append(letters, flagLetters[at])
		}
	}
	return string(letters)
}
