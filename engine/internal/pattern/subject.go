package pattern

import (
	"slices"

	"github.com/dlclark/regexp2/v2"

	"gcprof/engine/internal/value"
)

// A subject is a string in the form that regexp2 searches.
type subject struct {
	text       value.Text
	codePoints bool
	runes      []rune
	offsets    []int32 // the index of each rune in text, and the end; empty when each rune is one unit
}

// subjectCache keeps the last few subjects, because loops search one long string many times, with
// searches of short ones in between. A new subject replaces one of its own size class.
type subjectCache [6]*subject

func (c *subjectCache) get(text value.Text, codePoints bool) *subject {
	codePoints = codePoints && text.Wide()
	class := 0
	if text.Len() > 4096 {
		class = 4
	} else if text.Len() > 64 {
		class = 2
	}
	pair := c[class : class+2]
	if !pair[0].is(text, codePoints) {
		pair[0], pair[1] = pair[1], pair[0]
		if pair[0] == nil {
			pair[0] = new(subject)
		}
		if !pair[0].is(text, codePoints) {
			pair[0].load(text, codePoints)
		}
	}
	return pair[0]
}

// release takes a subject out of the cache, so that its memory is not reused.
func (c *subjectCache) release(s *subject) *subject {
	c[slices.Index(c[:], s)] = nil
	return s
}

func (s *subject) is(text value.Text, codePoints bool) bool {
	return s != nil && s.codePoints == codePoints && s.text == text
}

func (s *subject) load(text value.Text, codePoints bool) {
	s.text, s.codePoints = text, codePoints
	s.runes, s.offsets = appendRunes(s.runes[:0], text, codePoints), s.offsets[:0]
	if len(s.runes) == text.Len() {
		return
	}
	offset := int32(0)
	for _, r := range s.runes {
		s.offsets = append(s.offsets, offset)
		if offset++; r > 0xffff {
			offset++
		}
	}
	s.offsets = append(s.offsets, offset)
}

func appendRunes(runes []rune, text value.Text, codePoints bool) []rune {
	runes = slices.Grow(runes, text.Len())
	if !text.Wide() {
		for _, unit := range []byte(text.Bytes()) {
			runes = append(runes, rune(unit))
		}
		return runes
	}
	for at := 0; at < text.Len(); {
		r, size := rune(text.At(at)), 1
		if codePoints {
			r, size = text.CodePointAt(at)
		}
		runes, at = append(runes, r), at+size
	}
	return runes
}

func (s *subject) search(program *regexp2.Regexp, from int, buffer Match) (match Match, err error) {
	if len(s.offsets) > 0 {
		// An index in the middle of a surrogate pair stands for the pair.
		var exact bool
		if from, exact = slices.BinarySearch(s.offsets, int32(from)); !exact {
			from--
		}
	}
	err = program.FindRunesMatches(s.runes, from, func(view regexp2.MatchView) bool {
		match = buffer
		for group := range view.GroupCount() {
			switch start, length, tookPart := view.GroupRange(group); {
			case !tookPart:
				match = append(match, -1, -1)
			case len(s.offsets) > 0:
				match = append(match, int(s.offsets[start]), int(s.offsets[start+length]))
			default:
				match = append(match, start, start+length)
			}
		}
		return false
	})
	return match, err
}
