package explain

import (
	"cmp"
	"math"
	"slices"

	"gcprof/internal/model"
)

// The plain run says how much each function allocates, of each size. The run with
// markers only says how that divides among the function's lines.

// A bucket is the allocations of one size under one innermost function of the program's.
type bucket struct {
	in   place
	size int64
}

// scriptFrames drops the built-ins from the top of a stack, and names the one that the program called.
func scriptFrames(stack []*model.Frame) (rest []*model.Frame, native string) {
	for i, frame := range stack {
		if !isNative(frame.File) {
			return stack[i:], native
		}
		native = frame.Function
	}
	return nil, native
}

// nativeOnTop names the innermost frame if that is a built-in.
func nativeOnTop(stack []*model.Frame) string {
	if len(stack) > 0 && stack[0].File == "" {
		return stack[0].Function
	}
	return ""
}

func bucketOf(sample model.Sample) bucket {
	if stack, _ := scriptFrames(sample.Stack); stack != nil {
		return bucket{placeOf(*stack[0]), sample.Size}
	}
	return bucket{}
}

// A source is one cause of garbage, as the markers found it.
type source struct {
	op     *operation
	kind   string
	caller *operation // the call that led to op's function, if that has a marker
	size   int64
}

type share struct {
	source
	bytes float64
}

// A part is some of the plain run's garbage, with all that is known of it.
type part struct {
	source
	bytes, count int64
	sample       int // its index in the recording
	fate         model.Fate
	estimate     bool
	folded       int64 // the size of the one allocation that V8 made of several, if it did
	inlined      bool
	calledBy     string // the built-in that called its function, if one did
}

// An attribution holds what the markers said.
type attribution struct {
	program *program
	plain   *model.Recording
	fates   fates
	slot    int64

	scale      float64 // from the marked run's bytes to the plain run's
	comparable bool    // that comes from their turns or their whole lengths, and not from the bytes themselves
	interval   int64
	shares     map[place][]share
	marked     map[bucket]float64             // all bytes
	actual     map[bucket]float64             // the plain run's
	own        map[place]float64              // the same, of all sizes
	gain       map[place]float64              // see gains
	callbacks  map[place]*operation           // see callbacksOf
	sizes      map[*segment]map[int64]float64 // how many allocations of each size, boxes aside
	hazards    map[hazard]float64
	live       map[source]float64
	runs       map[*operation]float64
	counts     map[*operation]float64 // of HeapNumbers, in as many runs
	callees    map[*operation]*function
	storage    []model.Sample
	leaks      []leak
	traced     map[place]bool // functions whose leak has a line
	backup     *attribution   // from a run without inlining, for what this one cannot divide
	spikes     *attribution   // of the largest turns, if the other runs missed their lines
	keptTurns  int
}

func newAttribution(p *program, plain, separate, marked *model.Recording, f fates, comparable bool) *attribution {
	a := &attribution{
		program: p, plain: plain, fates: f, slot: 8, interval: marked.Interval, comparable: comparable,
		shares: map[place][]share{}, marked: map[bucket]float64{}, actual: map[bucket]float64{}, own: map[place]float64{}, traced: map[place]bool{},
		live: map[source]float64{}, runs: map[*operation]float64{}, counts: map[*operation]float64{}, callees: map[*operation]*function{},
		callbacks: p.callbacksOf(separate), sizes: map[*segment]map[int64]float64{}, hazards: hazardsOf(plain, separate),
	}
	a.scale = float64(max(plain.Turns, 1)) / float64(max(marked.Turns, 1))
	if !comparable {
		a.scale = float64(max(plain.SampledBytes(), 1)) / max(totalOf(marked), 1)
	}
	a.gain = gains(plain, marked, a.scale)
	for _, sample := range plain.Samples {
		a.actual[bucketOf(sample)] += float64(sample.Bytes)
		a.own[bucketOf(sample).in] += float64(sample.Bytes)
		if sample.Size%8 != 0 {
			a.slot = 4
		}
	}
	for _, sample := range marked.Samples {
		a.learn(sample)
	}
	for _, sample := range marked.Samples {
		a.take(sample)
	}
	return a
}

func (a *attribution) segment(marker int) *segment {
	if marker > 0 && marker < len(a.program.segments) {
		return a.program.segments[marker]
	}
	return nil
}

func (a *attribution) allocation(sample model.Sample) allocation {
	_, native := scriptFrames(sample.Stack)
	return allocation{size: sample.Size, slot: a.slot, boxed: sample.Size == a.slot+8, native: native}
}

// learn takes in what a segment did, which helps to explain what it allocated.
func (a *attribution) learn(sample model.Sample) {
	t, _ := tagOf(sample)
	switch s := a.segment(t.marker); {
	case t.what == tagKeptTurns:
		a.keptTurns = t.extra
	case s == nil:
	case t.what == tagValue && t.extra < valueTypes:
		if s.values[t.extra] = true; sample.Bytes > 0 {
			a.storage = append(a.storage, sample)
		}
	case t.what == tagSegment && sample.Size != a.slot+8:
		if a.sizes[s] == nil {
			a.sizes[s] = map[int64]float64{}
		}
		a.sizes[s][sample.Size] += float64(sample.Count)
	case t.what == tagRuns:
		for _, op := range s.operations {
			a.runs[op] += float64(sample.Count)
		}
		if call := a.callIn(a.segment(t.extra), s.statement, sample.Stack); call != nil {
			a.callees[call] = s.statement.in
		}
	}
}

// sourceIn returns what made a sample in a segment.
func (a *attribution) sourceIn(s *segment, caller int, sample model.Sample) source {
	found, what := source{size: sample.Size}, a.allocation(sample)
	if caller == afterCallback && !slices.ContainsFunc(s.operations, func(op *operation) bool { return op.form == formCall && op.name == what.native }) {
		return found
	}
	found.op, found.kind = s.choose(what)
	// An inlined function makes its context before its first marker.
	if call := s.lastCall(); a.callees[call] != nil && (found.kind == "" || found.kind == kindContext) {
		if op, kind := a.callees[call].onEntry(what); op != nil {
			return source{op, kind, call, sample.Size}
		}
	}
	stack, _ := scriptFrames(sample.Stack)
	// An inlined map or filter grows its result between two callbacks, after the last marker of one.
	if call := a.callbacks[placeOf(s.statement.in.frame)]; call != nil && placeOf(*stack[0]) != placeOf(s.statement.in.frame) && a.isStray(s, found) {
		return source{op: call, kind: kindArray, size: sample.Size}
	}
	found.caller = a.callIn(a.segment(caller), found.op, stack)
	return found
}

// isStray reports whether an allocation is too large and too rare to be the object that a segment makes.
func (a *attribution) isStray(s *segment, found source) bool {
	if found.size < smallestGrowth*a.slot || found.kind != "" && found.kind != kindObject {
		return false
	}
	return found.op.form != formObject && found.op.form != formNew || a.sizes[s][found.size] < 0.1*a.runs[found.op]
}

// callbacksOf returns, for each function that ran under the callback of a call such as filter, that call.
func (p *program) callbacksOf(separate *model.Recording) map[place]*operation {
	calls := map[place]*operation{}
	for _, sample := range separate.Samples {
		stack := slices.DeleteFunc(slices.Clone(sample.Stack), func(frame *model.Frame) bool { return isNative(frame.File) })
		for i, under := 1, 0; i < len(stack); i++ {
			if call := p.functions[placeOf(*stack[i])].callbackAt(*stack[i-1]); call != nil {
				for ; under < i; under++ {
					calls[placeOf(*stack[under])] = call
				}
			}
		}
	}
	return calls
}

// callbackAt returns the call that makes an array with a callback which starts at a frame, or nil.
func (f *function) callbackAt(frame model.Frame) *operation {
	if f == nil {
		return nil
	}
	return f.collectors[placeOf(frame)]
}

func (s *segment) lastCall() (call *operation) {
	for _, op := range s.operations {
		if op.form == formCall || op.form == formNew {
			call = op
		}
	}
	return call
}

func (a *attribution) take(sample model.Sample) {
	t, _ := tagOf(sample)
	stack, _ := scriptFrames(sample.Stack)
	if stack == nil {
		return
	}
	own, found := placeOf(*stack[0]), source{size: sample.Size}
	homes := []place{own}
	if host, was := a.formerHost(stack); was {
		homes = append(homes, host)
	}
	switch s := a.segment(t.marker); {
	case t.what == tagTotal:
		for _, home := range homes {
			a.marked[bucket{home, sample.Size}] += float64(sample.Bytes)
		}
	case t.what == tagEntry && a.program.functions[own] != nil:
		found.op, found.kind = a.program.functions[own].onEntry(a.allocation(sample))
	case (t.what == tagSegment || t.what == tagLive || t.what == tagKept) && s != nil:
		found = a.sourceIn(s, t.extra, sample)
	}
	if found.op == nil {
		return
	}
	if t.what == tagKept {
		a.takeLeak(found, sample, append(homes, placeOf(found.op.in.frame)), a.keptTurns)
		return
	}
	if t.what == tagLive {
		a.live[found] += float64(sample.Bytes)
		return
	}
	if found.kind == model.KindHeapNumber {
		a.counts[found.op] += float64(sample.Count)
		if found.op.form == formReturn {
			homes = homes[:1] // inlined, it would not be boxed
		}
	}
	// The other way round, a function may be inlined only in this run.
	if lexical := placeOf(found.op.in.frame); !slices.Contains(homes, lexical) && a.hasLost(lexical) {
		homes = append(homes, lexical)
	}
	for _, home := range homes {
		a.addShare(home, share{found, float64(sample.Bytes)})
	}
}

// formerHost returns the caller that a stack's function was inlined into in the plain
// run, if markers have cost it that: it has gained garbage, and the caller has lost some.
func (a *attribution) formerHost(stack []*model.Frame) (place, bool) {
	const deepest = 4
	if gain := a.gain[placeOf(*stack[0])]; gain > 0 {
		for _, frame := range stack[1:min(len(stack), deepest)] {
			if loss := -a.gain[placeOf(*frame)]; loss > 0.3*gain || a.hasLost(placeOf(*frame)) {
				return placeOf(*frame), true
			}
		}
	}
	return place{}, false
}

func totalOf(marked *model.Recording) (bytes float64) {
	for _, sample := range marked.Samples {
		if t, _ := tagOf(sample); t.what == tagTotal {
			bytes += float64(sample.Bytes)
		}
	}
	return bytes
}

// hasLost reports whether a function has far less garbage with markers.
func (a *attribution) hasLost(in place) bool { return -a.gain[in] > 0.3*a.own[in] }

// gains returns the bytes that markers add to each function that has far more garbage with them, and take from each that has clearly less.
func gains(plain, marked *model.Recording, scale float64) map[place]float64 {
	before, after := map[place]float64{}, map[place]float64{}
	for _, sample := range plain.Samples {
		before[bucketOf(sample).in] += float64(sample.Bytes)
	}
	for _, sample := range marked.Samples {
		if t, _ := tagOf(sample); t.what == tagTotal {
			after[bucketOf(sample).in] += float64(sample.Bytes)
		}
	}
	change := map[place]float64{}
	for at, bytes := range after {
		if bytes*scale > 1.3*before[at] {
			change[at] = bytes*scale - before[at]
		}
	}
	for at, bytes := range before {
		if after[at]*scale < 0.95*bytes {
			change[at] = after[at]*scale - bytes
		}
	}
	return change
}

func (a *attribution) addShare(in place, s share) {
	if at := slices.IndexFunc(a.shares[in], func(known share) bool { return known.source == s.source }); at >= 0 {
		a.shares[in][at].bytes += s.bytes
	} else {
		a.shares[in] = append(a.shares[in], s)
	}
}

// callIn returns the call in the segment that ran last before op's function was
// entered, if that is the call which entered it.
func (a *attribution) callIn(s *segment, op *operation, stack []*model.Frame) *operation {
	if s == nil || len(stack) == 0 {
		return nil
	}
	call := s.lastCall()
	if placeOf(*stack[0]) == placeOf(op.in.frame) {
		stack = stack[1:]
	}
	if call == nil || len(stack) == 0 || placeOf(*stack[0]) != placeOf(call.in.frame) {
		return nil
	}
	return call
}

// divide returns the sources of a bucket, by their share of it, and whether that is only an estimate.
func (a *attribution) divide(b bucket, what allocation) (shares []share, estimate bool) {
	if b == (bucket{}) {
		return nil, false // no script is on its stack
	}
	all := a.shares[b.in]
	for _, s := range all {
		if s.size == b.size {
			shares = append(shares, s)
		}
	}
	// A few allocations of the same size, by chance, do not explain many that V8 folded.
	if missing := a.actual[b]/a.scale - sumOf(shares); !what.boxed && (len(shares) == 0 || b.size <= largestFold && missing > 2*sumOf(shares)) {
		for _, s := range normalised(a.unclaimed(b, all)) {
			shares = append(shares, share{s.source, s.bytes * max(missing, 1)})
		}
	}
	if sumOf(shares) == 0 {
		if other := a.backup; other != nil && other.marked[b]*other.scale > 0.5*a.actual[b] {
			if shares, _ := other.divide(b, what); shares != nil {
				return shares, true
			}
		}
		// The source speaks only for garbage that stays with the function when nothing is inlined.
		if f := a.program.functions[b.in]; f != nil && (!f.hasCalls() || a.hazards[hazard{b.in, what.boxed}] > 0.7*a.actual[b]) {
			if op, kind := f.onlyCandidate(what); op != nil {
				return []share{{source{op: op, kind: kind, size: b.size}, 1}}, true
			}
		}
		return nil, false
	}
	shares = normalised(shares)
	oneLine := !slices.ContainsFunc(shares, func(s share) bool { return s.op.at.Line != shares[0].op.at.Line || s.op.in != shares[0].op.in })
	agrees := func(marked, actual float64) bool {
		noise := 3 * math.Sqrt(actual*(float64(a.plain.Interval)+a.scale*float64(a.interval)))
		// More garbage from the one line that makes any leaves no doubt of the line.
		return math.Abs(marked*a.scale-actual) <= 0.15*actual+noise || oneLine && marked*a.scale > actual
	}
	if !a.comparable || a.program.functions[b.in].isOneLine() || agrees(a.marked[b], a.actual[b]) {
		return shares, false
	}
	// V8 folds allocations differently from run to run, which leaves only sums to compare.
	markedAll, markedObjects := a.sums(a.marked, b.in)
	actualAll, actualObjects := a.sums(a.actual, b.in)
	return shares, !agrees(markedAll, actualAll) && (what.boxed || !agrees(markedObjects, actualObjects))
}

// undivided returns the bytes in marked functions for which there is no line.
func (a *attribution) undivided() (bytes float64) {
	for b, its := range a.actual {
		if shares, _ := a.divide(b, allocation{size: b.size, slot: a.slot, boxed: b.size == a.slot+8}); shares == nil && a.program.functions[b.in] != nil {
			bytes += its
		}
	}
	return bytes
}

// sums adds up all that a function allocates, and all but its HeapNumbers.
func (a *attribution) sums(buckets map[bucket]float64, in place) (all, objects float64) {
	for b, bytes := range buckets {
		if b.in == in {
			if all += bytes; b.size != a.slot+8 {
				objects += bytes
			}
		}
	}
	return all, objects
}

// unclaimed returns the sources for a size that the markers never saw: one that
// varies, is unknown, or is that of allocations which V8 folded into one. They are
// those whose own sizes the plain run has too little of.
func (a *attribution) unclaimed(b bucket, all []share) (shares []share) {
	for _, s := range all {
		its := bucket{b.in, s.size}
		spare := 1.0
		if a.actual[its] > 0 {
			spare = 1 - a.actual[its]/max(a.marked[its]*a.scale, 1)
		}
		fixedSize := s.op.form == formObject || s.op.form == formClosure || s.kind == model.KindHeapNumber
		varies := s.kind == kindGrowth || s.kind == kindTable || slices.ContainsFunc(all, func(o share) bool { return o.op == s.op && o.size > largestFold && o.size != s.size })
		switch {
		case s.size == b.size || b.size > largestFold && fixedSize:
		case b.size != 0 && b.size <= largestFold && s.size > b.size && s.size > largestFold:
		case b.size != 0 && b.size < s.size && fixedSize && s.op.form != formObject:
		case b.size > largestFold && !varies && b.size > 4*s.size && s.size > largestFold:
		case spare > 0.2 || b.size == 0 && s.kind != model.KindHeapNumber:
			shares = append(shares, share{s.source, s.bytes * max(spare, 0.01)})
		case b.size > largestFold && s.size > largestFold && varies || s.kind == kindGrowth && b.size >= smallestGrowth*a.slot && a.marked[b] > 0:
			shares = append(shares, s)
		}
	}
	// Boxes alone add up to no other size.
	if !slices.ContainsFunc(shares, func(s share) bool { return s.kind != model.KindHeapNumber }) && b.size%(a.slot+8) != 0 {
		return nil
	}
	return shares
}

// largestFold is the size above which an allocation is not taken for several folded into one.
const largestFold = 1024

func sumOf(shares []share) (sum float64) {
	for _, s := range shares {
		sum += s.bytes
	}
	return sum
}

// normalised makes shares add up to 1, largest first. It drops the crumbs that
// come from the compiler's own work, or from a marker that was missed.
func normalised(shares []share) []share {
	sum, byOperation := sumOf(shares), map[*operation]float64{}
	for _, s := range shares {
		byOperation[s.op] += s.bytes
	}
	shares = slices.DeleteFunc(shares, func(s share) bool { return byOperation[s.op] < 0.002*sum })
	sum = sumOf(shares)
	for i := range shares {
		shares[i].bytes /= sum
	}
	slices.SortStableFunc(shares, func(a, b share) int { return cmp.Compare(b.bytes, a.bytes) })
	return shares
}
