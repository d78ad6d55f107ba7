package text

import (
	"strings"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/pattern"
	"gcprof/engine/internal/value"
)

// Each method here has two forms: a quick one for a RegExp that its guard finds plain, and the
// specification's, which works through the object's exec method.

// onRegExp makes a method that takes any object and a string.
func onRegExp(name string, method func(a *agent, regexp, s, extra Value) Value) ecmascript.NativeFunc {
	return func(a *agent, c call) Value {
		if !c.This.IsObject() {
			return incompatible(a, "RegExp.prototype."+name, c.This)
		}
		s := a.ToString(c.Arg(0))
		if s.Thrown() {
			return s
		}
		return method(a, c.This, s, c.Arg(1))
	}
}

// declaredFlags is what an object's flags property says.
type declaredFlags struct {
	letters            Value
	global, codePoints bool
}

func readFlags(a *agent, regexp Value) (declaredFlags, Value) {
	letters := a.ToString(a.Get(regexp, keyFlags))
	if letters.Thrown() {
		return declaredFlags{}, letters
	}
	text := a.GoString(letters)
	return declaredFlags{letters, strings.Contains(text, "g"), strings.ContainsAny(text, "uv")}, value.Undefined
}

// nextIndex is AdvanceStringIndex.
func nextIndex(text value.Text, index int, codePoints bool) int {
	if !codePoints || index >= text.Len() {
		return index + 1
	}
	_, size := text.CodePointAt(index)
	return index + size
}

// skipIfEmpty moves lastIndex on after an empty match, and returns the matched string.
func skipIfEmpty(a *agent, regexp, s, result Value, codePoints bool) Value {
	matched := a.ToString(a.GetIndex(result, 0))
	if matched != value.EmptyString {
		return matched
	}
	index, err := a.ToLength(a.Get(regexp, keyLastIndex))
	if !err.Thrown() {
		err = a.Set(regexp, keyLastIndex, a.Number(float64(nextIndex(a.Text(s), index, codePoints))))
	}
	if err.Thrown() {
		return err
	}
	return matched
}

// execAll runs a global RegExp over all of s, and returns each result and its matched string.
func (r *regexps) execAll(a *agent, regexp, s Value, codePoints bool) (results, matched list, err Value) {
	for err = setLastIndex(a, regexp, 0); !err.Thrown(); a.Poll() {
		result := r.exec(a, regexp, s)
		if result.Thrown() || result == value.Null {
			return results, matched, result
		}
		err = skipIfEmpty(a, regexp, s, result, codePoints)
		results.add(a, result)
		matched.add(a, err)
	}
	return nil, nil, err
}

// findAll calls each with every match of a plain, global RegExp.
func (r *regexps) findAll(a *agent, regexp Value, p *pattern.Pattern, text value.Text, each func(pattern.Match) Value) Value {
	err := setLastIndex(a, regexp, 0)
	for from := 0; !err.Thrown(); a.Poll() {
		var match pattern.Match
		if match, err = r.find(a, p, text, from, p.Flags.Has(pattern.Sticky)); match == nil {
			break
		}
		if from = match.End(0); from == match.Start(0) {
			from = nextIndex(text, from, p.Flags.CodePoints())
		}
		err = each(match)
	}
	return err
}

func (r *regexps) test(a *agent, regexp, s, _ Value) Value {
	if r.guard.plain(a, regexp) != nil {
		_, match, err := r.advance(a, regexp, s)
		if err.Thrown() {
			return err
		}
		return value.Bool(match != nil)
	}
	result := r.exec(a, regexp, s)
	if result.Thrown() {
		return result
	}
	return value.Bool(result != value.Null)
}

func (r *regexps) match(a *agent, regexp, s, _ Value) Value {
	var matched list
	var err Value
	switch p := r.guard.plain(a, regexp); {
	case p == nil:
		var flags declaredFlags
		if flags, err = readFlags(a, regexp); err.Thrown() {
			break
		} else if !flags.global {
			return r.exec(a, regexp, s)
		}
		_, matched, err = r.execAll(a, regexp, s, flags.codePoints)
	case p.Flags.Has(pattern.Global):
		err = r.findAll(a, regexp, p, a.Text(s), func(match pattern.Match) Value {
			matched.add(a, a.Substring(s, match.Start(0), match.End(0)))
			return value.Undefined
		})
	default:
		return r.builtinExec(a, regexp, s)
	}
	if err.Thrown() {
		return err
	} else if len(matched) == 0 {
		return value.Null
	}
	return a.ArrayOf(matched...)
}

func (r *regexps) search(a *agent, regexp, s, _ Value) Value {
	if p := r.guard.plain(a, regexp); p != nil {
		switch match, err := r.find(a, p, a.Text(s), 0, p.Flags.Has(pattern.Sticky)); {
		case err.Thrown():
			return err
		case match == nil:
			return value.Int(-1)
		default:
			return value.Int(match.Start(0))
		}
	}
	previous := exchangeLastIndex(a, regexp, value.Zero)
	if previous.Thrown() {
		return previous
	}
	result := r.exec(a, regexp, s)
	if result.Thrown() {
		return result
	}
	if err := exchangeLastIndex(a, regexp, previous); err.Thrown() {
		return err
	} else if result == value.Null {
		return value.Int(-1)
	}
	return a.Get(result, keyIndex)
}

// exchangeLastIndex sets lastIndex, unless it has that value already, and returns the old one.
func exchangeLastIndex(a *agent, regexp, wanted Value) Value {
	old := a.Get(regexp, keyLastIndex)
	if !old.Thrown() && !a.SameValue(old, wanted) {
		if err := a.Set(regexp, keyLastIndex, wanted); err.Thrown() {
			return err
		}
	}
	return old
}

func (r *regexps) replace(a *agent, regexp, s, replacement Value) Value {
	out, err := newReplacer(a, s, replacement)
	if err.Thrown() {
		return err
	}
	if p := r.guard.plain(a, regexp); p != nil {
		err = r.replacePlain(a, regexp, p, &out)
	} else {
		err = r.replaceByExec(a, regexp, &out)
	}
	if err.Thrown() {
		return err
	}
	return out.finish()
}

// replacePlain replaces each match as it is found. That cannot be told from finding them all first,
// because the search uses nothing of the RegExp object that a replacing function could change.
func (r *regexps) replacePlain(a *agent, regexp Value, p *pattern.Pattern, out *replacer) Value {
	var captures []Value
	replace := func(match pattern.Match) Value {
		f := found{start: match.Start(0), end: match.End(0)}
		if out.literal {
			return out.replace(a, f)
		}
		if out.function.IsUndefined() { // V8 makes no strings for a template's captures
			a.Silence++
			defer func() { a.Silence-- }()
		}
		captures = appendCaptures(a, captures[:0], out.subject, match)
		f.captures, f.groups = captures, namedGroups(a, p, captures)
		return out.replace(a, f)
	}
	if p.Flags.Has(pattern.Global) {
		return r.findAll(a, regexp, p, out.text, replace)
	}
	_, match, err := r.advance(a, regexp, out.subject)
	if match == nil || err.Thrown() {
		return err
	}
	return replace(match)
}

func (r *regexps) replaceByExec(a *agent, regexp Value, out *replacer) Value {
	flags, err := readFlags(a, regexp)
	var results list
	if flags.global {
		results, _, err = r.execAll(a, regexp, out.subject, flags.codePoints)
	} else if !err.Thrown() {
		if err = r.exec(a, regexp, out.subject); err.IsObject() {
			results = list{err}
		}
	}
	for i := 0; i < len(results) && !err.Thrown(); i++ {
		var f found
		if f, err = readResult(a, results[i], out.text.Len()); !err.Thrown() {
			err = out.replace(a, f)
		}
	}
	return err
}

// readResult reads an occurrence from what an exec method returned.
func readResult(a *agent, result Value, length int) (f found, err Value) {
	count, err := a.LengthOfArrayLike(result)
	if err.Thrown() {
		return f, err
	}
	captures := list{a.ToString(a.GetIndex(result, 0))}
	if captures[0].Thrown() {
		return f, captures[0]
	}
	if f.start, err = toPosition(a, a.Get(result, keyIndex), length, 0); err.Thrown() {
		return f, err
	}
	for i := 1; i < count; i++ {
		capture := a.GetIndex(result, i)
		if !capture.IsUndefined() {
			capture = a.ToString(capture)
		}
		if capture.Thrown() {
			return f, capture
		}
		captures.add(a, capture)
	}
	f.end, f.captures, f.groups = f.start+a.StringLength(captures[0]), captures, a.Get(result, keyGroups)
	return f, f.groups
}

// A separator finds the first place at or after an index where a string splits. It starts at the
// string's end or later if there is none.
type separator func(from int) (f found, err Value)

func (r *regexps) split(a *agent, regexp, s, limitValue Value) Value {
	next, codePoints, err := r.separatorOf(a, regexp, s, limitValue)
	if err.Thrown() {
		return err
	}
	limit, err := toLimit(a, limitValue)
	if err.Thrown() {
		return err
	}
	text, parts, start := a.Text(s), make(list, 0, 32), 0
	for from := 0; len(parts) < limit && from < max(text.Len(), 1); a.Poll() {
		f, err := next(from)
		switch {
		case err.Thrown():
			return err
		case text.Len() == 0 && f.start == 0:
			return a.ArrayOf()
		case f.start >= text.Len():
			from = f.start + 1
		case f.end == start:
			from = nextIndex(text, f.start, codePoints)
		default:
			parts.add(a, a.Substring(s, start, max(start, f.start)))
			for _, capture := range f.captures {
				parts.add(a, capture)
			}
			start, from = f.end, f.end
		}
	}
	parts.add(a, a.Substring(s, start, text.Len()))
	return a.ArrayOf(parts[:min(len(parts), limit)]...)
}

func (r *regexps) separatorOf(a *agent, regexp, s, limit Value) (next separator, codePoints bool, err Value) {
	standard, text := a.Intrinsic(ecmascript.RegExpConstructor), a.Text(s)
	constructor := a.SpeciesConstructor(regexp, standard)
	if constructor.Thrown() {
		return nil, false, constructor
	}
	none := found{start: text.Len() + 1}
	if p := r.guard.plain(a, regexp); p != nil && constructor == standard && !limit.IsObject() {
		return func(from int) (found, Value) {
			match, err := r.find(a, p, text, from, false)
			if match == nil {
				return none, err
			}
			return found{start: match.Start(0), end: match.End(0), captures: appendCaptures(a, nil, s, match[2:])}, err
		}, p.Flags.CodePoints(), value.Undefined
	}

	flags, err := readFlags(a, regexp)
	if err.Thrown() {
		return nil, false, err
	}
	if !strings.Contains(a.GoString(flags.letters), "y") {
		flags.letters = a.Join(flags.letters, a.Char('y'))
	}
	sticky := a.Construct(constructor, constructor, regexp, flags.letters)
	return func(from int) (found, Value) {
		for ; from < max(text.Len(), 1); from = nextIndex(text, from, flags.codePoints) {
			if f, err := r.separatorAt(a, sticky, s, from); err != value.Null {
				return f, err
			}
		}
		return none, value.Undefined
	}, flags.codePoints, sticky
}

// separatorAt tries a sticky RegExp at one index. Its last result is null if there is no match.
func (r *regexps) separatorAt(a *agent, sticky, s Value, index int) (f found, err Value) {
	a.Poll()
	if s != value.EmptyString {
		if err = setLastIndex(a, sticky, index); err.Thrown() {
			return f, err
		}
	}
	result := r.exec(a, sticky, s)
	if !result.IsObject() || s == value.EmptyString {
		return f, result
	}
	f.start = index
	if f.end, err = toPosition(a, a.Get(sticky, keyLastIndex), a.StringLength(s), 0); err.Thrown() {
		return f, err
	}
	count, err := a.LengthOfArrayLike(result)
	var captures list
	for i := 1; i < count && !err.Thrown(); i++ {
		err = a.GetIndex(result, i)
		captures.add(a, err)
	}
	f.captures = captures
	if err.Thrown() {
		return f, err
	}
	return f, value.Undefined
}

var (
	classMatchIterator     = heap.NewClass("RegExp String Iterator", 48)
	matchIteratorPrototype = ecmascript.NewIntrinsic()
)

// The slots of matchAll's iterator.
const (
	iteratedRegExp = iota // undefined once it is done
	iteratedString
	iteratedGlobal
	iteratedCodePoints
)

func (r *regexps) matchAll(a *agent, regexp, s, _ Value) Value {
	constructor := a.SpeciesConstructor(regexp, a.Intrinsic(ecmascript.RegExpConstructor))
	if constructor.Thrown() {
		return constructor
	}
	flags, err := readFlags(a, regexp)
	if err.Thrown() {
		return err
	}
	matcher := a.Construct(constructor, constructor, regexp, flags.letters)
	if matcher.Thrown() {
		return matcher
	}
	index, err := a.ToLength(a.Get(regexp, keyLastIndex))
	if !err.Thrown() {
		err = setLastIndex(a, matcher, index)
	}
	if err.Thrown() {
		return err
	}
	return a.NewInstance(classMatchIterator, a.Intrinsic(matchIteratorPrototype), matcher, s, value.Bool(flags.global), value.Bool(flags.codePoints))
}

func (r *regexps) nextMatch(a *agent, iterator Value) Value {
	if a.ClassOf(iterator) != classMatchIterator {
		return a.TypeError("%%RegExpStringIterator%%.prototype.next method called on incompatible receiver %s", a.Describe(iterator))
	}
	regexp, s := a.Internal(iterator, iteratedRegExp), a.Internal(iterator, iteratedString)
	if regexp.IsUndefined() {
		return value.Hole
	}
	result := r.exec(a, regexp, s)
	switch {
	case result.Thrown():
	case result == value.Null:
		a.SetInternal(iterator, iteratedRegExp, value.Undefined)
		return value.Hole
	case a.Internal(iterator, iteratedGlobal) == value.False:
		a.SetInternal(iterator, iteratedRegExp, value.Undefined)
	default:
		if err := skipIfEmpty(a, regexp, s, result, a.Internal(iterator, iteratedCodePoints) == value.True); err.Thrown() {
			return err
		}
	}
	return result
}
