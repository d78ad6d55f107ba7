package pattern

import (
	"slices"
	"unsafe"

	"gcprof/engine/internal/value"
)

// maxWalkDepth bounds the choices that a walk keeps open on Go's stack.
const maxWalkDepth = 20_000

// A walk follows a pattern's steps over a string. It gives up when its budget is spent, since only
// regexp2's searches can be interrupted.
type walk[Unit uint8 | uint16] struct {
	text   []Unit
	match  Match
	end    int // where the last accept was reached
	budget int
}

// searchSteps reports whether it finished. If it did, it gives what [Matcher.Find] gives.
func searchSteps(p *Pattern, text value.Text, from int, anchored bool, buffer Match) (match Match, finished bool) {
	data := unsafe.StringData(text.Bytes())
	if text.Wide() {
		return searchUnits(p, unsafe.Slice((*uint16)(unsafe.Pointer(data)), text.Len()), from, anchored, buffer)
	}
	return searchUnits(p, unsafe.Slice(data, text.Len()), from, anchored, buffer)
}

func searchUnits[Unit uint8 | uint16](p *Pattern, text []Unit, from int, anchored bool, buffer Match) (match Match, finished bool) {
	w := walk[Unit]{text: text, match: p.bounds, budget: 4096 + 32*len(text)}
	for i := range w.match {
		w.match[i] = -1
	}
	first, last := p.steps.next, len(text) // after the edge of the whole match
	if anchored || first.kind == atBeginning {
		last = from
	}
	for at := from; at <= last; at++ {
		if at = findStart(first, text, at, last); at > last {
			break
		}
		found := w.matches(first, at, 0)
		if w.budget < 0 {
			return nil, false
		} else if !found {
			// A later start within an unbounded leading run would try only the ends that have just failed.
			if first.most == unbounded && first.kind != lazyRun && last > at {
				at = w.endOfRun(first, at, unbounded)
			}
			continue
		}
		w.match[0] = at
		for end := 3; end < len(w.match); end += 2 {
			if w.match[end] < 0 {
				w.match[end-1] = -1
			}
		}
		return append(buffer, w.match...), true
	}
	return nil, true
}

func mayStart[Unit uint8 | uint16](s *step, text []Unit, at int) bool {
	return s.starts == nil || at < len(text) && (uint16(text[at]) > 0xFF || s.starts[uint8(text[at])])
}

func holdsUnit[Unit uint8 | uint16](s *step, unit Unit) bool {
	if uint16(unit) > 0xFF {
		return s.holds(rune(unit))
	}
	return s.set[uint8(unit)]
}

// matches reports whether the steps from s on match at a place. If not, it leaves the captures as they were.
func (w *walk[Unit]) matches(s *step, at, depth int) bool {
	if w.budget--; w.budget < 0 || depth > maxWalkDepth {
		w.budget = -1
		return false
	}
	for text := w.text; ; s = s.next {
		switch s.kind {
		case possessiveRun, greedyRun:
			shortest := at + s.least
			if s.most == 1 && at < len(text) && holdsUnit(s, text[at]) {
				at++
			} else if s.most > 1 {
				at = w.endOfRun(s, at, s.most)
			}
			if at < shortest {
				return false
			}
			for ; s.kind == greedyRun && at > shortest; at-- {
				if mayStart(s.next, text, at) && w.matches(s.next, at, depth+1) {
					return true
				}
			}
		case lazyRun:
			return w.matchesLazily(s, at, depth)
		case captureEdge, captureReset:
			old := w.match[s.slot]
			if w.match[s.slot] = at; s.kind == captureReset {
				w.match[s.slot] = -1
			}
			if w.matches(s.next, at, depth+1) {
				return true
			}
			w.match[s.slot] = old
			return false
		case backreference:
			if end := w.match[s.slot+1]; end >= 0 {
				captured := text[w.match[s.slot]:end]
				if w.budget -= len(captured); len(captured) > len(text)-at || !slices.Equal(captured, text[at:][:len(captured)]) {
					return false
				}
				at += len(captured)
			}
		case choice:
			for _, branch := range s.branches {
				if mayStart(branch, text, at) && w.matches(branch, at, depth+1) {
					return true
				}
			}
			return false
		case atomicGroup, lookahead:
			if len(s.groups) > 0 {
				return w.matchesCapturingGroup(s, at, depth)
			}
			if w.matches(s.branches[0], at, depth+1) == s.negated {
				return false
			} else if s.kind == atomicGroup {
				at = w.end
			}
		case accept:
			w.end = at
			return true
		default:
			if w.asserts(s, at) == s.negated {
				return false
			}
		}
	}
}

// matchesCapturingGroup is matches for an atomic group or a lookahead, whose captures it undoes if what follows fails.
func (w *walk[Unit]) matchesCapturingGroup(s *step, at, depth int) bool {
	saved := make([]int, 0, 16)
	for _, group := range s.groups {
		saved = append(saved, w.match[2*group], w.match[2*group+1])
	}
	if w.matches(s.branches[0], at, depth+1) != s.negated {
		if s.kind == atomicGroup {
			at = w.end
		}
		if w.matches(s.next, at, depth+1) {
			return true
		}
	}
	for i, group := range s.groups {
		w.match[2*group], w.match[2*group+1] = saved[2*i], saved[2*i+1]
	}
	return false
}

// findStart returns the first position from at on where a match from s may start, or one beyond last.
func findStart[Unit uint8 | uint16](s *step, text []Unit, at, last int) int {
	if starts := s.starts; starts != nil {
		for _, unit := range text[at:min(last+1, len(text))] {
			if uint16(unit) > 0xFF || starts[uint8(unit)] {
				return at
			}
			at++
		}
		return last + 1
	}
	return at
}

func (w *walk[Unit]) asserts(s *step, at int) bool {
	switch s.kind {
	case precededBy:
		return at > 0 && holdsUnit(s, w.text[at-1])
	case atBeginning:
		return at == 0
	case atEnd:
		return at == len(w.text)
	case atLineStart:
		return at == 0 || endsLine(rune(w.text[at-1]))
	case atLineEnd:
		return at == len(w.text) || endsLine(rune(w.text[at]))
	}
	return (at > 0 && isWordCharacter(rune(w.text[at-1]))) != (at < len(w.text) && isWordCharacter(rune(w.text[at])))
}

func endsLine(r rune) bool        { return r == '\n' || r == '\r' || r == '\u2028' || r == '\u2029' }
func isWordCharacter(r rune) bool { return isLetter(r) || isDigit(r) || r == '_' }

func (w *walk[Unit]) matchesLazily(run *step, start, depth int) bool {
	at := w.endOfRun(run, start, run.least)
	for ; at-start >= run.least && w.budget >= 0; at++ {
		if mayStart(run.next, w.text, at) && w.matches(run.next, at, depth+1) {
			return true
		} else if at-start == run.most || at == len(w.text) || !holdsUnit(run, w.text[at]) {
			break
		}
		w.budget--
	}
	return false
}

func (w *walk[Unit]) endOfRun(run *step, start, most int) int {
	rest := w.text[start:]
	rest = rest[:min(len(rest), most)]
	length := 0
	for length < len(rest) && holdsUnit(run, rest[length]) {
		length++
	}
	w.budget -= length
	return start + length
}
