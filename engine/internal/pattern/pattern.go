// Package pattern is ECMAScript's regular expressions (clause 22.2), apart from any heap.
// It checks a pattern and translates it for dlclark/regexp2. It matches the plainer patterns itself;
// for the rest it converts between that library's runes and JavaScript's UTF-16 indexes.
package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/dlclark/regexp2/v2"

	"gcprof/engine/internal/value"
)

// A Pattern is a valid regular expression. It is not safe for concurrent use.
type Pattern struct {
	Source value.Text
	Flags  Flags
	Groups int          // how many groups capture, apart from the whole match
	Names  []NamedGroup // in the order of their first appearance

	translation string

	// Programs are compiled on first use, since most patterns in a library never run.
	searching, anchored *regexp2.Regexp
	built               bool
	steps               *step // nil if only regexp2 can match the pattern
	bounds              Match // where the steps note a match
}

// A NamedGroup is a name and the groups that have it. At most one of them takes part in a match.
type NamedGroup struct {
	Name    string
	Numbers []int
}

// Parse checks a pattern. Its error has the message of V8's SyntaxError.
func Parse(source value.Text, flags Flags) (*Pattern, error) {
	t, err := translate(appendRunes(nil, source, flags.CodePoints()), flags)
	if err != nil {
		return nil, syntaxError(source, flags, err)
	}
	return &Pattern{Source: source, Flags: flags, Groups: t.groups, Names: t.names, translation: string(t.out)}, nil
}

func syntaxError(source value.Text, flags Flags, cause error) error {
	return fmt.Errorf("%s: /%s/%s: %w", "Invalid regular expression", source, flags, cause)
}

// maxBacktracking is how many words of choices a match may keep: 128 MB.
const maxBacktracking = 16 << 20

// ErrTooManyChoices is the error of a match that outgrows its backtracking stack.
var ErrTooManyChoices = regexp2.ErrBacktrackingStackLimit

var surrogateEscape = regexp.MustCompile(`\\u\{?d[89a-f][0-9a-f]{2}`)

func (p *Pattern) options() regexp2.RegexOptions {
	options := regexp2.ECMAScript
	for flag, option := range map[Flags]regexp2.RegexOptions{
		IgnoreCase:            regexp2.IgnoreCase,
		Multiline:             regexp2.Multiline,
		DotAll:                regexp2.Singleline,
		Unicode | UnicodeSets: regexp2.Unicode,
	} {
		if p.Flags.Has(flag) {
			options |= option
		}
	}
	return options
}

func (p *Pattern) compile(anchored bool) (*regexp2.Regexp, error) {
	expression := p.translation
	if anchored {
		// Only under its Unicode option does regexp2 take \G for the place where the search starts.
		expression = `(?u:\G)(?:` + expression + ")"
	} else if surrogateEscape.MatchString(expression) {
		// regexp2 keeps a pattern's leading characters as UTF-8, which loses surrogates.
		// An optional start that can never match hides them from it.
		expression = `(?:[\s\S]\b\B)??(?:` + expression + ")"
	}
	program, err := regexp2.Compile(expression, p.options(), regexp2.OptionMaxBacktrackingStackSize(maxBacktracking))
	if err != nil {
		return nil, syntaxError(p.Source, p.Flags, err)
	}
	program.MatchTimeout = firstAttempt
	return program, nil
}

// A Match is where a pattern matched: the start and end of the whole, and then of each group,
// in code units. A group that took no part has -1 for both.
type Match []int

// Start returns where a group starts; group 0 is the whole match.
func (m Match) Start(group int) int { return m[2*group] }

// End returns where a group ends.
func (m Match) End(group int) int { return m[2*group+1] }

// A Matcher runs patterns, and keeps what can be reused from one search to the next.
// The zero value is ready to use.
type Matcher struct {
	// Poll, if set, is called often while a slow search goes on. It may panic to abandon the search.
	Poll func()

	subjects subjectCache
}

// Find appends to buffer the first match at or after from, or with anchored the match exactly
// there. It returns nil if there is none.
func (m *Matcher) Find(p *Pattern, text value.Text, from int, anchored bool, buffer Match) (Match, error) {
	if !p.built {
		p.buildSteps()
	}
	if p.steps != nil && (!text.Wide() || !p.Flags.CodePoints()) {
		if match, finished := searchSteps(p, text, from, anchored, buffer); finished {
			return match, nil
		}
		p.steps = nil
	}
	program := &p.searching
	if anchored {
		program = &p.anchored
	}
	if *program == nil {
		var err error
		if *program, err = p.compile(anchored); err != nil {
			return nil, err
		}
	}
	subject := m.subjects.get(text, p.Flags.CodePoints())
	match, err := subject.search(*program, from, buffer)
	if err != nil && errors.Is(err, regexp2.ErrMatchTimeout) {
		// The slow search owns the program and the subject from here, since it may be abandoned.
		slow, own := *program, m.subjects.release(subject)
		*program = nil
		return m.searchSlowly(slow, own, from)
	}
	return match, err
}

const (
	firstAttempt = 100 * time.Millisecond
	pollPeriod   = 5 * time.Millisecond
)

// searchSlowly keeps a long search interruptible. regexp2 stops only at a deadline, so the search
// starts again with ever later ones, on another goroutine, which ends at the next one if abandoned.
func (m *Matcher) searchSlowly(program *regexp2.Regexp, s *subject, from int) (Match, error) {
	type result struct {
		match Match
		err   error
	}
	results := make(chan result, 1)
	attempt := func() {
		program.MatchTimeout *= 4
		match, err := s.search(program, from, nil)
		results <- result{match, err}
	}
	ticker := time.NewTicker(pollPeriod)
	defer ticker.Stop()
	go attempt()
	for {
		select {
		case r := <-results:
			if !errors.Is(r.err, regexp2.ErrMatchTimeout) {
				return r.match, r.err
			}
			go attempt()
		case <-ticker.C:
			if m.Poll != nil {
				m.Poll()
			}
		}
	}
}
