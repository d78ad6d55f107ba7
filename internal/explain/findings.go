package explain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"gcprof/internal/model"
	"gcprof/internal/rewrite"
)

// An Explanation is what a closer look found. Bytes are totals for the recording's turns.
type Explanation struct {
	Findings []Finding `json:"findings"` // largest first
	Latent   []Finding `json:"latent"`   // garbage that only V8's inlining prevents

	Located   float64  `json:"located"`   // the share of all bytes, on the heap and off it, that have a line
	Estimated float64  `json:"estimated"` // the share whose line is an estimate
	Notes     []string `json:"notes"`
}

// A Finding is garbage that has one cause. In its texts, code stands between backticks.
type Finding struct {
	Rule   string `json:"rule,omitempty"` // empty where the evidence supports none
	Title  string `json:"title"`
	Kind   string `json:"kind,omitempty"`
	Detail string `json:"detail,omitempty"` // such as an object's fields

	Bytes       int64      `json:"bytes"`
	Allocations int64      `json:"allocations,omitempty"`
	Share       float64    `json:"share"` // of all garbage, which for a latent finding includes its own
	Fate        model.Fate `json:"fate,omitempty"`
	Estimate    bool       `json:"estimate"` // the lines could not be checked against the plain run

	Places  []Place `json:"places"`            // largest first
	Callers []Place `json:"callers,omitempty"` // calls that lead there

	Why    string `json:"why,omitempty"`
	Fix    string `json:"fix,omitempty"`
	Before string `json:"before,omitempty"` // an example of the fix
	After  string `json:"after,omitempty"`
}

// A Place is an expression in the user's source.
type Place struct {
	Function  string `json:"function"`
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndColumn int    `json:"end_column"` // just after it, or at the end of its first line
	Bytes     int64  `json:"bytes"`
	Label     string `json:"label,omitempty"`

	Source       string `json:"source,omitempty"`        // the line, or the part of a long one that is around the place
	SourceColumn int    `json:"source_column,omitempty"` // of its first character
}

const extrasName = "explain"

// From returns the explanation that is stored with a recording, or nil.
func From(r *model.Recording) *Explanation {
	var e *Explanation
	if json.Unmarshal(r.Extras[extrasName], &e) != nil || e == nil {
		return nil
	}
	if slices.ContainsFunc(e.Latent, func(f Finding) bool { return len(f.Places) == 0 }) {
		return nil // the file is damaged
	}
	return e
}

func (e *Explanation) store(r *model.Recording) (err error) {
	if r.Extras == nil {
		r.Extras = map[string]json.RawMessage{}
	}
	r.Extras[extrasName], err = json.Marshal(e)
	return err
}

const (
	smallestShare = 0.005
	mostFindings  = 50
	mostPlaces    = 12
)

// A writer turns parts into findings.
type writer struct {
	program *program
	total   int64 // all garbage
	offHeap int64 // the part of it that is outside the heap
	turns   int
	watched int // the turns that a leak was seen to last; 0 if that is not known
	slot    int64
	perRun  func(*operation) float64 // HeapNumbers each time it runs; 0 if unknown
	lines   map[string][]string
}

type groupKey struct {
	rule, kind, class string
	in                place
}

type group struct {
	rule  rule
	parts []part
}

func (w *writer) findings(parts []part) []Finding {
	unoptimised := unoptimisedFunctions(parts)
	fateOf := commonFates(parts)
	makesKey, ownsStorage := map[*function]bool{}, map[*operation]bool{}
	for _, p := range parts {
		ownsStorage[p.op] = ownsStorage[p.op] || p.kind == model.KindOffHeap
		makesKey[p.op.in] = makesKey[p.op.in] || p.caller != nil && p.caller.key
	}
	groups := map[groupKey]*group{}
	var order []*group
	for _, p := range parts {
		fate := fateOf[p.op]
		if p.fate == model.Retained || fate == model.Retained {
			fate = p.fate // a leak is a finding of its own, however small a part of the line
		}
		r := ruleFor(evidence{
			operation: p.op, kind: p.kind, fate: fate, calledBy: p.calledBy, makesKey: makesKey[p.op.in], unoptimised: unoptimised[p.op.in],
			ownsStorage: ownsStorage[p.op],
		})
		key := groupKey{rule: r.name, kind: p.kind, in: placeOf(p.op.at)}
		if len(w.line(p.op.at)) <= longestLine {
			key.in.column = 0 // only in minified code does one line hold unrelated things
		}
		switch {
		case r.name == "accessor" && p.op.in.outer.file != "":
			key.in = p.op.in.outer
		case r.anyKind:
			key.kind = ""
		case r.wide:
			key.in = placeOf(p.op.in.frame)
		case p.op.form == formNew:
			key.in, key.class = placeOf(p.op.in.frame), p.op.name
		case p.kind == kindContext:
			key.kind = kindClosure
		}
		if groups[key] == nil {
			groups[key] = &group{rule: r}
			order = append(order, groups[key])
		}
		groups[key].parts = append(groups[key].parts, p)
	}
	findings := []Finding{}
	for _, g := range order {
		f := w.finding(g)
		isLeak := f.Rule == "leak" && f.Bytes >= smallestLeak*int64(w.turns)
		if f.Share >= smallestShare && f.Bytes >= int64(w.turns) || isLeak {
			findings = append(findings, f)
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return findings[:min(len(findings), mostFindings)]
}

// unoptimisedFunctions finds those in which several statements box doubles with no operation to explain it.
func unoptimisedFunctions(parts []part) map[*function]bool {
	boxes := slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return p.kind != model.KindHeapNumber })
	all, bare, statements := map[*function]int64{}, map[*function]int64{}, map[*function]int{}
	for _, p := range boxes {
		all[p.op.in] += p.bytes
	}
	for _, op := range largest(boxes, func(p part) *operation { return p.op }) {
		if f := op.key.in; op.key.form == formStatement && 50*op.bytes > all[f] {
			bare[f] += op.bytes
			statements[f]++
		}
	}
	found := map[*function]bool{}
	for f, bytes := range bare {
		found[f] = statements[f] >= 4 && 2*bytes > all[f]
	}
	return found
}

// commonFates returns the fate of most of each operation's bytes.
func commonFates(parts []part) map[*operation]model.Fate {
	byOperation := map[*operation][]part{}
	for _, p := range parts {
		byOperation[p.op] = append(byOperation[p.op], p)
	}
	found := map[*operation]model.Fate{}
	for op, its := range byOperation {
		found[op] = commonFate(its)
	}
	return found
}

func commonFate(parts []part) model.Fate {
	known := slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return p.fate == "" })
	fate, _ := first(largest(known, func(p part) model.Fate { return p.fate }))
	return fate
}

// A sum is the bytes of the parts that have one key.
type sum[K comparable] struct {
	key   K
	bytes int64
}

// largest adds up parts by a key, and returns the sums largest first.
func largest[K comparable](parts []part, key func(part) K) (sums []sum[K]) {
	index := map[K]int{}
	for _, p := range parts {
		at, seen := index[key(p)]
		if !seen {
			at, index[key(p)] = len(sums), len(sums)
			sums = append(sums, sum[K]{key: key(p)})
		}
		sums[at].bytes += p.bytes
	}
	slices.SortStableFunc(sums, func(a, b sum[K]) int { return cmp.Compare(b.bytes, a.bytes) })
	return sums
}

func first[K comparable](sums []sum[K]) (key K, bytes int64) {
	if len(sums) == 0 {
		return key, 0
	}
	return sums[0].key, sums[0].bytes
}

func (w *writer) finding(g *group) Finding {
	f := Finding{Rule: g.rule.name, Title: g.rule.title, Fate: commonFate(g.parts), Before: g.rule.before, After: g.rule.after}
	var estimated int64
	for _, p := range g.parts {
		f.Bytes, f.Allocations = f.Bytes+p.bytes, f.Allocations+p.count
		if p.estimate {
			estimated += p.bytes
		}
	}
	f.Share, f.Estimate = float64(f.Bytes)/float64(max(w.total, 1)), 4*estimated > f.Bytes
	f.Kind, _ = first(largest(g.parts, func(p part) string { return p.kind }))
	operations := largest(g.parts, func(p part) *operation { return p.op })
	main := operations[0].key
	f.Why, f.Fix, f.Detail = main.fillIn(g.rule.why), main.fillIn(g.rule.fix), w.detail(main, g.parts)
	if g.rule.name == "leak" && w.watched > 0 {
		f.Why = strings.Replace(f.Why, "many turns", fmt.Sprintf("%d turns", w.watched), 1)
	}
	for _, op := range operations[:min(len(operations), mostPlaces)] {
		if op.key == main || 100*op.bytes >= f.Bytes {
			at := w.place(op.key, op.bytes)
			if boxes := w.perRun(op.key); f.Kind == model.KindHeapNumber && boxes >= 1.5 && op.key.form != formIterate {
				at.Label = fmt.Sprintf("%.0f each time", boxes)
			}
			f.Places = append(f.Places, at)
		}
	}
	for _, caller := range largest(g.parts, func(p part) *operation { return p.caller }) {
		// A caller matters where the fix is partly its own, or the line is a library's.
		matters := main.inResult || main.returned || main.form == formReturn || main.in.constructs ||
			caller.key != nil && rewrite.InLibrary(main.at.File) && !rewrite.InLibrary(caller.key.at.File)
		if caller.key != nil && matters && 20*caller.bytes >= f.Bytes && len(f.Callers) < mostPlaces {
			f.Callers = append(f.Callers, w.place(caller.key, caller.bytes))
		}
	}
	return f
}

// detail says what more there is to say of a finding's kind.
func (w *writer) detail(op *operation, parts []part) string {
	var details []string
	kinds := map[string]bool{}
	for _, p := range parts {
		kinds[p.kind] = true
	}
	size, bytes := first(largest(parts, func(p part) int64 { return p.size }))
	switch {
	case len(kinds) > 1 && !kinds[""]:
		details = append(details, strings.Join(slices.Sorted(maps.Keys(kinds)), " and "))
	case kinds[kindIterator] && op.pairs:
		details = append(details, "entry pairs")
	case kinds[kindObject] && op.form == formNew && op.name != "" && op.name != "constructor":
		details = append(details, "new "+op.name)
	case kinds[kindObject] && len(op.fields) > 0:
		shown := op.fields
		if len(shown) > 6 {
			shown = append(slices.Clone(shown[:5]), "…")
		}
		details = append(details, "{"+strings.Join(shown, ", ")+"}")
		// One box's worth could as well be the memento that V8 puts after an object in code that it has not optimised.
		if extra := size - w.slot*int64(3+len(op.fields)); extra > w.slot+8 && extra%(w.slot+8) == 0 && extra/(w.slot+8) <= int64(len(op.fields)) {
			details = append(details, fmt.Sprintf("with %d of its doubles' boxes folded into the same allocation", extra/(w.slot+8)))
		}
	}
	if folded, its := first(largest(parts, func(p part) int64 { return p.folded })); folded > 0 && 2*its > bytes {
		details = append(details, fmt.Sprintf("folded by V8 into allocations of %d bytes", folded))
	}
	if isInlined, _ := first(largest(parts, func(p part) bool { return p.inlined })); isInlined {
		details = append(details, "inlined in its caller")
	}
	return strings.Join(details, ", ")
}

var lineBreak = regexp.MustCompile("\r\n|[\r\n\u2028\u2029]")

// longestLine is the most that is shown of a line, in UTF-16 units.
const longestLine = 160

// line returns the text of a frame's line, or "" if that is not known.
func (w *writer) line(at model.Frame) string {
	if w.lines[at.File] == nil {
		w.lines[at.File] = lineBreak.Split(w.program.sources[at.File], -1)
	}
	if at.Line < 1 || at.Line > len(w.lines[at.File]) {
		return ""
	}
	return w.lines[at.File][at.Line-1]
}

func (w *writer) place(op *operation, bytes int64) Place {
	at := Place{Function: op.in.name, File: op.at.File, Line: op.at.Line, Column: op.at.Column, EndColumn: op.at.Column + 1, Bytes: bytes}
	line := utf16.Encode([]rune(w.line(op.at)))
	if at.Column < 1 || at.Column > len(line) {
		return at
	}
	// A compiler may have changed the text, which leaves only its start known.
	rest, text := string(utf16.Decode(line[at.Column-1:min(len(line), at.Column-1+longestText)])), strings.TrimRight(op.text, " \t;{")
	if !strings.HasPrefix(rest, text) || text == "" || strings.HasSuffix(text, "[") || strings.HasSuffix(text, "(") {
		text = expressionAt(rest)
	}
	from := 0
	if len(line) > longestLine {
		from = max(0, min(at.Column-1-longestLine/4, len(line)-longestLine))
	}
	to := min(len(line), from+longestLine)
	at.Source, at.SourceColumn, at.EndColumn = string(utf16.Decode(line[from:to])), from+1, min(at.Column+rewrite.Width(text), to+1)
	return at
}

// expressionAt returns the start of a text, up to where brackets and punctuation suggest that an expression ends.
func expressionAt(text string) string {
	depth := 0
	for i, c := range text {
		switch {
		case strings.ContainsRune("([{", c):
			depth++
		case depth == 0 && i > 0 && strings.ContainsRune(")]};,", c):
			return text[:i]
		case strings.ContainsRune(")]}", c):
			depth--
		}
	}
	return strings.TrimRight(text, " \t{")
}

func ratio(part, whole int64) float64 {
	return math.Min(float64(part)/float64(max(whole, 1)), 1)
}
