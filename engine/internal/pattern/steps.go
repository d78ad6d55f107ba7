package pattern

import (
	"math"
	"slices"

	"github.com/dlclark/regexp2/v2/syntax"
)

// Most patterns that run often are small and plain. Such a pattern becomes a graph of steps that is
// matched in place, several times faster than regexp2 can start. The graph is built from regexp2's
// own tree, so both agree on what each class holds.

type stepKind uint8

const (
	greedyRun stepKind = iota
	lazyRun
	possessiveRun
	captureEdge
	captureReset
	backreference
	choice
	atomicGroup
	lookahead
	precededBy
	atBeginning
	atEnd
	atLineStart
	atLineEnd
	atBoundary
	accept
)

type byteSet [256]bool

type step struct {
	kind    stepKind
	negated bool // for an assertion
	next    *step
	// starts holds every byte that a match from this step on can begin with. It is nil if the match may be empty.
	starts *byteSet

	set         *byteSet
	holds       func(rune) bool // asked about the units beyond set
	least, most int
	slot        int     // of a Match
	groups      []int   // that capture within an atomic group or a lookahead
	branches    []*step // of a choice, in order; or the one body of a group, which ends in its own accept
}

const maxSteps = 512

// buildSteps gives the pattern its steps, if it has nothing that they cannot express.
func (p *Pattern) buildSteps() {
	p.built = true
	tree, err := syntax.Parse(p.translation, syntax.ParseOptions{RegexOptions: syntax.RegexOptions(p.options())})
	if err != nil {
		return
	}
	var b stepBuilder
	if first := b.build(tree.Root, &step{kind: accept}); !b.failed {
		p.steps, p.bounds = first, make(Match, 2*p.Groups+2)
	}
}

// A stepBuilder works from the end of a pattern to its start, so that each step is made knowing the next.
type stepBuilder struct {
	count  int
	failed bool
}

func (b *stepBuilder) fail(next *step) *step {
	b.failed = true
	return next
}

// add puts before next a step that takes no text, unless the caller says otherwise through starts.
func (b *stepBuilder) add(s step, next *step) *step {
	if b.count++; b.count > maxSteps {
		b.failed = true
	}
	s.next, s.starts = next, next.starts
	return &s
}

func union(x, y *byteSet) *byteSet {
	if x == nil || y == nil {
		return nil
	}
	both := *x
	for unit, held := range y {
		both[unit] = both[unit] || held
	}
	return &both
}

// class returns a step with the characters that a node matches.
func class(kind stepKind, node *syntax.RegexNode) step {
	if node.Set == nil && !node.IsNotoneFamily() {
		return character(kind, node.Ch)
	}
	s := step{kind: kind, set: new(byteSet), holds: func(r rune) bool { return r != node.Ch }}
	if node.Set != nil {
		s.holds = node.Set.CharIn
	}
	for unit := range s.set {
		s.set[unit] = s.holds(rune(unit))
	}
	return s
}

func character(kind stepKind, wanted rune) step {
	s := step{kind: kind, set: new(byteSet), holds: func(r rune) bool { return r == wanted }}
	if int(wanted) < len(s.set) {
		s.set[wanted] = true
	}
	return s
}

func (b *stepBuilder) run(s step, least, most int, next *step) *step {
	run := b.add(s, next)
	if run.least, run.most, run.starts = least, most, s.set; least == 0 {
		run.starts = union(s.set, next.starts)
	}
	return run
}

var assertions = map[syntax.NodeType]step{
	syntax.NtBeginning: {kind: atBeginning}, syntax.NtEnd: {kind: atEnd}, syntax.NtEndZ: {kind: atEnd},
	syntax.NtBol: {kind: atLineStart}, syntax.NtEol: {kind: atLineEnd},
	syntax.NtECMABoundary: {kind: atBoundary}, syntax.NtNonECMABoundary: {kind: atBoundary, negated: true},
}

// build returns the first of the steps that match node and go on to next.
func (b *stepBuilder) build(node *syntax.RegexNode, next *step) *step {
	if b.failed || len(node.Str) > maxSteps {
		return b.fail(next)
	}
	switch node.T {
	case syntax.NtOne, syntax.NtNotone, syntax.NtSet:
		return b.run(class(possessiveRun, node), 1, 1, next)
	case syntax.NtOneloop, syntax.NtNotoneloop, syntax.NtSetloop:
		return b.run(class(greedyRun, node), node.M, node.N, next)
	case syntax.NtOnelazy, syntax.NtNotonelazy, syntax.NtSetlazy:
		return b.run(class(lazyRun, node), node.M, node.N, next)
	case syntax.NtOneloopatomic, syntax.NtNotoneloopatomic, syntax.NtSetloopatomic:
		return b.run(class(possessiveRun, node), node.M, node.N, next)
	case syntax.NtMulti:
		for _, wanted := range slices.Backward(node.Str) {
			next = b.run(character(possessiveRun, wanted), 1, 1, next)
		}
	case syntax.NtCapture:
		next = b.build(node.Children[0], b.add(step{kind: captureEdge, slot: 2*node.M + 1}, next))
		return b.add(step{kind: captureEdge, slot: 2 * node.M}, next)
	case syntax.NtRef:
		b.failed = node.Options&syntax.IgnoreCase != 0
		next = b.add(step{kind: backreference, slot: 2 * node.M}, next)
		next.starts = nil
	case syntax.NtConcatenate:
		for _, child := range slices.Backward(node.Children) {
			next = b.build(child, next)
		}
	case syntax.NtAlternate:
		branches := make([]*step, len(node.Children))
		for i, child := range node.Children {
			branches[i] = b.build(child, next)
		}
		return b.add(step{}, next).choose(branches...)
	case syntax.NtLoop, syntax.NtLazyloop:
		return b.loop(node, next)
	case syntax.NtAtomic, syntax.NtPosLook, syntax.NtNegLook:
		return b.group(node, next)
	case syntax.NtEmpty, syntax.NtUpdateBumpalong:
	default:
		assertion, known := assertions[node.T]
		b.failed = !known
		return b.add(assertion, next)
	}
	return next
}

func (s *step) choose(branches ...*step) *step {
	s.kind, s.branches, s.starts = choice, branches, branches[0].starts
	for _, branch := range branches[1:] {
		s.starts = union(s.starts, branch.starts)
	}
	return s
}

// loop unrolls a repeated group. One that can match nothing has rules of its own, which are left to regexp2.
func (b *stepBuilder) loop(node *syntax.RegexNode, next *step) *step {
	body, exit := node.Children[0], next
	if body.ComputeMinLength() == 0 {
		return b.fail(next)
	}
	groups := appendGroups(nil, body)
	once := func(then *step) *step {
		first := b.build(body, then)
		for _, group := range groups {
			first = b.add(step{kind: captureReset, slot: 2*group + 1}, first)
		}
		return first
	}
	optional := func(fork, again *step) *step {
		if node.T == syntax.NtLazyloop {
			return fork.choose(exit, again)
		}
		return fork.choose(again, exit)
	}
	if node.N == math.MaxInt32 {
		fork := b.add(step{}, exit)
		fork.starts = nil // until its branches are known
		next = optional(fork, once(fork))
	} else {
		for i := node.M; i < node.N && !b.failed; i++ {
			next = optional(b.add(step{}, exit), once(next))
		}
	}
	for i := 0; i < node.M && !b.failed; i++ {
		next = once(next)
	}
	return next
}

// group builds what is matched once and never backtracked into.
func (b *stepBuilder) group(node *syntax.RegexNode, next *step) *step {
	body := node.Children[0]
	var s step
	switch behind := node.Options&syntax.RightToLeft != 0; {
	case behind && (body.T == syntax.NtOne || body.T == syntax.NtNotone || body.T == syntax.NtSet):
		s = class(precededBy, body)
	case behind:
		return b.fail(next)
	default:
		s = step{kind: lookahead, groups: appendGroups(nil, body), branches: []*step{b.build(body, &step{kind: accept})}}
	}
	s.negated = node.T == syntax.NtNegLook
	if next = b.add(s, next); node.T == syntax.NtAtomic {
		next.kind, next.starts = atomicGroup, s.branches[0].starts
	}
	return next
}

// appendGroups appends the numbers of the groups that capture within a node.
func appendGroups(groups []int, node *syntax.RegexNode) []int {
	if node.T == syntax.NtCapture {
		groups = append(groups, node.M)
	}
	for _, child := range node.Children {
		groups = appendGroups(groups, child)
	}
	return groups
}
