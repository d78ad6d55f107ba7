package pattern

import (
	"slices"
	"sync"
)

func rangesOf(name string) func() []rune {
	return sync.OnceValue(func() []rune {
		ranges, _, _ := lookUpProperty(name)
		return ranges
	})
}

var identifierStarts, identifierParts = rangesOf("ID_Start"), rangesOf("ID_Continue")

func inRanges(ranges []rune, r rune) bool {
	at, onBound := slices.BinarySearch(ranges, r)
	return onBound || at%2 == 1
}

// IsIdentifierStart reports whether an identifier, or the name of a group, may start with r.
func IsIdentifierStart(r rune) bool {
	return isLetter(r) || r == '$' || r == '_' || r > 0x7f && inRanges(identifierStarts(), r)
}

// IsIdentifierPart reports whether r may stand in an identifier after its first character.
func IsIdentifierPart(r rune) bool {
	return IsIdentifierStart(r) || isDigit(r) || r > 0x7f && inRanges(identifierParts(), r)
}
