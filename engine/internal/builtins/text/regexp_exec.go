package text

import (
	"errors"
	"strconv"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/pattern"
	"gcprof/engine/internal/value"
)

// A guard tells whether a RegExp is as the engine made it. Then no script can see the steps of
// the specification's algorithms, and they can skip the property reads and the result objects.
type guard struct {
	shape       uint32                       // of a new RegExp
	resultShape uint32                       // of the named properties of exec's result
	originals   map[Value]*ecmascript.Native // exec, and the getters that flags depends on

	epoch  uint32 // when the prototype was last checked
	intact bool
	exec   heap.Place
}

func (g *guard) record(a *agent, proto Value) {
	g.shape = a.Transition(heap.EmptyShape, keyLastIndex, heap.Writable)
	g.resultShape = a.NewTaggedShape(keyIndex, keyInput, keyGroups)
	g.originals = map[Value]*ecmascript.Native{}
	for _, key := range append(flagKeys[:], keyFlags, keyExec) {
		place, _ := a.Find(proto, key)
		g.originals[key] = nativeAt(a, place)
	}
	g.epoch = a.Epoch - 1
}

// nativeAt returns the code of the built-in method or getter at a place, if there is one.
func nativeAt(a *agent, place heap.Place) *ecmascript.Native {
	f := a.Cell(place.Block, place.Slot)
	if place.Flags&heap.Accessor != 0 {
		f = a.Getter(place)
	}
	if f.Tag() != value.TagNative {
		return nil
	}
	return a.NativeOf(f)
}

// plain returns the pattern of a RegExp that nothing has been done to, and otherwise nil.
func (g *guard) plain(a *agent, regexp Value) *pattern.Pattern {
	if !isRegExp(a, regexp) {
		return nil
	}
	record := a.Objects[regexp.Index()]
	if record.Shape != g.shape || record.Proto != a.Intrinsic(ecmascript.RegExpPrototype) || !a.Cell(record.Slots, 0).IsInt() {
		return nil
	}
	if g.epoch != a.Epoch {
		g.intact = true
		for key, original := range g.originals {
			found := a.Lookup(regexp, key)
			g.intact = g.intact && found.Exists && nativeAt(a, found.Place) == original &&
				(found.Place.Flags&heap.Accessor == 0) == (key == keyExec)
		}
		g.epoch, g.exec = a.Epoch, a.Lookup(regexp, keyExec).Place
		a.NoteCached(g.exec.Block, value.Undefined)
	}
	// Assigning to exec does not change the epoch.
	if !g.intact || nativeAt(a, g.exec) != g.originals[keyExec] {
		return nil
	}
	return patternOf(a, regexp)
}

func (r *regexps) getLastIndex(a *agent, regexp Value) (int, Value) {
	if record := &a.Objects[regexp.Index()]; record.Shape == r.guard.shape {
		if index := a.Cell(record.Slots, 0); index.IsInt() {
			return max(index.Int(), 0), value.Undefined
		}
	}
	return a.ToLength(a.Get(regexp, keyLastIndex))
}

func setLastIndex(a *agent, regexp Value, index int) Value {
	if isRegExp(a, regexp) {
		if place, _ := a.Find(regexp, keyLastIndex); place.Flags&heap.Writable != 0 {
			a.StoreField(regexp, place, value.Int(index))
			return value.Undefined
		}
	}
	return a.Set(regexp, keyLastIndex, value.Int(index))
}

// find searches, and notes a match for RegExp.$1 and its like. The match is good until the next search.
func (r *regexps) find(a *agent, p *pattern.Pattern, text value.Text, from int, anchored bool) (pattern.Match, Value) {
	if from > text.Len() {
		return nil, value.Undefined
	}
	match, err := r.matcher.Find(p, text, from, anchored, r.last.match[:0])
	switch {
	case match != nil:
		r.last = lastMatch{input: text, subject: text, match: match}
	case err == nil:
	case errors.Is(err, pattern.ErrTooManyChoices):
		return nil, a.StackOverflow()
	default:
		return nil, a.SyntaxError("%s", err)
	}
	return match, value.Undefined
}

// advance is RegExpBuiltinExec without its result: it searches from lastIndex, and updates that.
func (r *regexps) advance(a *agent, regexp, s Value) (*pattern.Pattern, pattern.Match, Value) {
	from, err := r.getLastIndex(a, regexp)
	if err.Thrown() {
		return nil, nil, err
	}
	p := patternOf(a, regexp)
	stateful := p.Flags.Has(pattern.Global | pattern.Sticky)
	if !stateful {
		from = 0
	}
	match, err := r.find(a, p, a.Text(s), from, p.Flags.Has(pattern.Sticky))
	switch {
	case err.Thrown() || !stateful:
	case match == nil:
		err = setLastIndex(a, regexp, 0)
	default:
		err = setLastIndex(a, regexp, match.End(0))
	}
	return p, match, err
}

// appendCaptures appends the string of the whole match, and that of each group or undefined.
func appendCaptures(a *agent, to []Value, s Value, match pattern.Match) []Value {
	for group := range len(match) / 2 {
		if match.Start(group) < 0 {
			to = append(to, value.Undefined)
		} else {
			to = append(to, a.Substring(s, match.Start(group), match.End(group)))
		}
	}
	return to
}

// namedGroups returns the object that maps each name to its group's element of byNumber, or undefined.
func namedGroups(a *agent, p *pattern.Pattern, byNumber []Value) Value {
	if len(p.Names) == 0 {
		return value.Undefined
	}
	groups := a.ObjectCreate(value.Null)
	for _, group := range p.Names {
		v := value.Undefined
		for _, number := range group.Numbers {
			if !byNumber[number].IsUndefined() {
				v = byNumber[number]
			}
		}
		a.CreateDataProperty(groups, a.TextKey(value.TextOf(group.Name)), v)
	}
	return groups
}

func (r *regexps) builtinExec(a *agent, regexp, s Value) Value {
	p, match, err := r.advance(a, regexp, s)
	if err.Thrown() {
		return err
	} else if match == nil {
		return value.Null
	}
	captures := appendCaptures(a, make([]Value, 0, 16), s, match)
	result := a.NewArrayOf(captures...)
	a.NewBackingOf(result, a.Intrinsic(ecmascript.ArrayPrototype), r.guard.resultShape, value.Int(match.Start(0)), s, namedGroups(a, p, captures))
	if p.Flags.Has(pattern.HasIndices) {
		for group, capture := range captures {
			if !capture.IsUndefined() {
				captures[group] = a.ArrayOf(value.Int(match.Start(group)), value.Int(match.End(group)))
			}
		}
		indices := a.ArrayOf(captures...)
		a.Put(indices, keyGroups, namedGroups(a, p, captures), heap.Plain)
		a.Put(result, keyIndices, indices, heap.Plain)
	}
	return result
}

func (r *regexps) execMethod(a *agent, c call) Value {
	if !isRegExp(a, c.This) {
		return incompatible(a, "RegExp.prototype.exec", c.This)
	}
	s := a.ToString(c.Arg(0))
	if s.Thrown() {
		return s
	}
	return r.builtinExec(a, c.This, s)
}

// exec is RegExpExec, which uses the object's own exec method if it has one.
func (r *regexps) exec(a *agent, regexp, s Value) Value {
	if r.guard.plain(a, regexp) != nil {
		return r.builtinExec(a, regexp, s)
	}
	method := a.Get(regexp, keyExec)
	switch {
	case method.Thrown():
		return method
	case !a.IsCallable(method):
		return r.execMethod(a, call{This: regexp, Args: []Value{s}})
	}
	result := a.Call(method, regexp, s)
	if result.Thrown() || result.IsObject() || result == value.Null {
		return result
	}
	return a.TypeError("%s is not an object or null", a.Describe(result))
}

// lastMatch is behind the legacy properties of the RegExp constructor.
type lastMatch struct {
	input, subject value.Text
	match          pattern.Match
}

func (l *lastMatch) group(number int) value.Text {
	if 2*number >= len(l.match) || l.match.Start(number) < 0 {
		return value.Text{}
	}
	return l.subject.Slice(l.match.Start(number), l.match.End(number))
}

func (l *lastMatch) install(a *agent, constructor ecmascript.Builder) {
	l.match = pattern.Match{0, 0}
	define := func(read func() value.Text, write ecmascript.NativeFunc, names ...string) {
		key := a.Key(names[0])
		constructor.Accessor(key, func(a *agent, _ call) Value { return a.NewString(read()) }, write)
		for _, alias := range names[1:] {
			accessor, _, _ := a.GetOwnProperty(constructor.Object, key)
			a.DefineOwnProperty(constructor.Object, a.Key(alias), accessor)
		}
	}
	setInput := func(a *agent, c call) Value {
		text, err := a.ToText(c.Arg(0))
		if !err.Thrown() {
			l.input = text
		}
		return err
	}
	define(func() value.Text { return l.input }, setInput, "input", "$_")
	define(func() value.Text { return l.group(0) }, nil, "lastMatch", "$&")
	define(func() value.Text { return l.group(max(len(l.match)/2-1, 1)) }, nil, "lastParen", "$+")
	define(func() value.Text { return l.subject.Slice(0, l.match.Start(0)) }, nil, "leftContext", "$`")
	define(func() value.Text { return l.subject.Slice(l.match.End(0), l.subject.Len()) }, nil, "rightContext", "$'")
	for number := 1; number <= 9; number++ {
		define(func() value.Text { return l.group(number) }, nil, "$"+strconv.Itoa(number))
	}
}
