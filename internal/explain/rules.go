package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gcprof/internal/model"
)

// A rule is a known cause of garbage. One that has a fix has a pair of files in
// examples/ whose test shows that the fix works.
type rule struct {
	name, title   string
	why, fix      string // in which {name}, {receiver}, {function} and {reset} are filled in from the operation
	before, after string

	applies func(e evidence) bool
	// wide makes one finding of all a function's lines, since they have one cause.
	wide bool
	// anyKind makes one finding of all that a line allocates under this rule.
	anyKind bool
}

// Evidence is what a rule goes by.
type evidence struct {
	*operation
	kind        string
	fate        model.Fate
	calledBy    string // a built-in
	makesKey    bool   // the result of its function is looked up by
	ownsStorage bool   // it also allocates outside the heap
	unoptimised bool   // its function boxes the results of plain arithmetic
}

func (e evidence) boxedBy(forms ...form) bool {
	return e.kind == model.KindHeapNumber && slices.Contains(forms, e.form)
}

func (e evidence) makesObject() bool {
	return e.kind == kindObject && (e.form == formObject || e.form == formNew)
}

// isBrief reports whether nothing speaks against reusing the object.
func (e evidence) isBrief() bool { return e.fate == model.DiedYoung || e.fate == "" }

// hostObjects are the usual names of things whose methods are the runtime's, and so not the user's to change.
var hostObjects = regexp.MustCompile(`(^|\.)(Math(\.\w+)?|Date|Number|JSON|performance|console|ctx|context|gl)$`)

// mayCallBuiltIn goes by names, and errs towards yes, which withholds advice.
func (e evidence) mayCallBuiltIn() bool {
	switch {
	case hostObjects.MatchString(e.receiver) || slices.Contains([]string{"parseFloat", "String", "Number", "structuredClone"}, e.name):
		return true
	case e.name == "set" || e.name == "get" || e.name == "has":
		return e.receiver != "" && e.operands <= 2
	case e.name == "add":
		return e.receiver != "" && e.operands == 1
	}
	return kindsByName[e.name] != "" && e.receiver != ""
}

// rules are tried in order.
var rules = []rule{
	{
		name: "leak", title: "kept, turn after turn", anyKind: true,
		why:     "These were still alive many turns later, and more keep coming. Unless something lets them go in the end, the heap grows for as long as the loop runs.",
		applies: func(e evidence) bool { return e.fate == model.Retained },
	},
	{
		name: "not-optimised", title: "doubles in a function that is not optimised", wide: true,
		why: "{function} boxes even the results of plain arithmetic. V8 does that in code that it has not optimised, because it is called too seldom, " +
			"is too large or keeps being deoptimised. A longer --warmup shows whether it passes.",
		applies: func(e evidence) bool { return e.kind == model.KindHeapNumber && e.unoptimised },
	},
	{
		name: "boxed-variable", title: "a double boxed in a local variable", wide: true,
		why: "Nothing on the line stores or passes the double. V8 boxes it here if the variable is not always a double, if it needs the box " +
			"further on, or if it has not optimised {function}.",
		applies: func(e evidence) bool { return e.boxedBy(formStatement) },
	},
	{
		name: "hypot", title: "a call of Math.hypot", anyKind: true,
		why:    "V8 does not compute `Math.hypot` in place. It boxes the arguments, copies them to an array, and boxes the result.",
		fix:    "Write the square root out. Its last bit can differ, and it overflows above 1e154, so check the output with gcprof compare.",
		before: "Math.hypot(dx, dy)", after: "Math.sqrt(dx * dx + dy * dy)",
		applies: func(e evidence) bool { return e.receiver == "Math" && e.name == "hypot" },
	},
	{
		name: "built-in-result", title: "a double returned from a built-in", wide: true,
		why: "V8 does not compute `{name}` in place, and each result comes back in a box.",
		applies: func(e evidence) bool {
			return e.boxedBy(formCall) && e.operands == 0 && hostObjects.MatchString(e.receiver)
		},
	},
	{
		name: "spread-call", title: "an array spread into a call's arguments", anyKind: true,
		why:    "The elements are copied to make the arguments, and each double among them goes in a box.",
		fix:    "Write the loop out.",
		before: "top = Math.max(...heights)", after: "top = -Infinity; for (const h of heights) top = Math.max(top, h)",
		applies: func(e evidence) bool {
			return e.form == formCall && e.receiver == "Math" && (e.name == "max" || e.name == "min")
		},
	},
	{
		name: "comparator", title: "a double returned to sort", wide: true,
		why:    "V8 never inlines a comparator, so each difference that {function} returns goes in a box, though sort needs only its sign.",
		fix:    "Return -1, 0 or 1, which need no box.",
		before: "return a.x - b.x", after: "return a.x < b.x ? -1 : a.x > b.x ? 1 : 0",
		applies: func(e evidence) bool {
			return e.boxedBy(formReturn) && (e.calledBy == "sort" || e.calledBy == "toSorted")
		},
	},
	{
		name: "accessor", title: "a double returned from an accessor that is not inlined", wide: true,
		why:    "A double can only leave a call in a box, unless V8 inlines the call. It does not where one call reaches several functions, or the caller has grown too large.",
		fix:    "Pass the typed array `{receiver}` itself to the code that calls this, and index it there.",
		before: "kernel((i) => rain[i])   // sum += field(i)", after: "kernel(rain)             // sum += field[i]",
		applies: func(e evidence) bool { return e.boxedBy(formReturn) && e.loads > 0 },
	},
	{
		name: "double-result", title: "a double returned from a call that is not inlined", wide: true,
		why:    "A double can only leave a call in a box, unless V8 inlines the call, and it did not inline {function}.",
		fix:    "Have {function} store its result in a Float64Array that the caller passes with an index, or move the caller's loop into it.",
		before: "out[i] = heightAt(i)", after: "heightAt(i, out)   // out[i] = ...",
		applies: func(e evidence) bool { return e.boxedBy(formReturn) },
	},
	{
		name: "column-arguments", title: "doubles from arrays passed to a call that is not inlined",
		why:    "Each double that is read from an array and passed to `{name}` goes in a box, since V8 did not inline the call.",
		fix:    "Pass `{name}` the store of typed arrays and the index, and read the values inside it.",
		before: "colour(height[i], flow[i], rain[i])", after: "colour(store, i)   // const height = store.height[i]",
		applies: func(e evidence) bool { return e.boxedBy(formCall) && 2*e.loads > e.operands && !e.mayCallBuiltIn() },
	},
	{
		name: "double-argument", title: "a computed double passed to a call that is not inlined", wide: true,
		why: "A double can only enter a call in a box, unless V8 inlines the call. It does not if `{name}` is large, is one of several " +
			"functions called from there, or comes after the caller has used up its allowance for inlining.",
		fix:    "Let the double cross in a slot of a scratch Float64Array, or convert it to the integer that `{name}` needs before the call.",
		before: "apply(body, mass * g)", after: "force[0] = mass * g; apply(body, force)",
		applies: func(e evidence) bool { return e.boxedBy(formCall) && e.doubles > 0 && !e.mayCallBuiltIn() },
	},
	{
		name: "large-integer", title: "an integer too large to be stored without a box",
		why:    "`>>>` makes numbers up to 2^32. V8 stores only those below 2^31 as they are, or 2^30 in a browser, and treats the rest as doubles.",
		fix:    "Keep the number in a Uint32Array.",
		before: "seed = (seed + step) >>> 0", after: "seed[0] += step   // const seed = new Uint32Array(1)",
		applies: func(e evidence) bool { return e.boxedBy(formCaptured, formField, formElement) && e.unsigned },
	},
	{
		name: "captured-double", title: "a double in a captured variable",
		why:    "`{name}` is shared with another function or belongs to the module, so it lives in the heap, and every double assigned to it gets a new box.",
		fix:    "Add up in a local variable and assign `{name}` once, or keep it in a Float64Array.",
		before: "for (...) total += mass[i]", after: "let sum = 0; for (...) sum += mass[i]; total = sum",
		applies: func(e evidence) bool { return e.boxedBy(formCaptured) },
	},
	{
		name: "double-field", title: "a double in a new object's field", wide: true,
		why:    "Each field of a new object that holds a double gets a box of its own. Assigning to that field later reuses the box.",
		fix:    "Keep the objects and assign to their fields, or keep the numbers in a Float64Array.",
		before: "body.velocity = new Vec(vx, vy)", after: "body.velocity.x = vx; body.velocity.y = vy",
		applies: func(e evidence) bool {
			return e.boxedBy(formObject) || e.boxedBy(formNew) && e.doubles > 0 && e.name != "Date" && kindsByName[e.name] == "" && !e.needsValue() ||
				e.boxedBy(formField) && e.in.constructs && e.receiver == "this"
		},
	},
	{
		name: "mixed-field", title: "a double in a field that has held other things",
		why: "V8 overwrites a double in place only in a field that has never held anything but numbers. If `{name}` has ever been null, " +
			"undefined or a class field without a value, in any object of this shape, or is new to the object, each assignment makes a box.",
		fix:    "Give `{name}` a number from the start, such as NaN, and never anything else.",
		before: "{ distance: null }", after: "{ distance: NaN }",
		applies: func(e evidence) bool { return e.boxedBy(formField) },
	},
	{
		name: "mixed-array", title: "a double stored among values of other types",
		why:    "An array holds doubles without boxes only while it has never held anything but numbers. One that has, or an object with computed keys, needs a box for each.",
		fix:    "Keep the numbers in a Float64Array, or in an array that is filled with a number, such as NaN, from the start.",
		before: "const cost = new Array(n).fill(null)", after: "const cost = new Float64Array(n).fill(NaN)",
		applies: func(e evidence) bool { return e.boxedBy(formElement) },
	},
	{
		name: "fresh-result", title: "a fresh object returned for each call",
		why:    "{function} makes a new object for its result, and V8 could not do away with it.",
		fix:    "Have the caller own one object and pass it in, for {function} to write into. Copy it where a result must be kept.",
		before: "return { top, left }", after: "out.top = top; out.left = left",
		applies: func(e evidence) bool {
			return e.returned && !e.in.collected && e.isBrief() && (e.makesObject() || e.form == formArray && e.kind == kindArray && e.operands > 0)
		},
	},
	{
		name: "fresh-argument", title: "a fresh object made to be passed to a call",
		why:    "The object is made for one call and soon dropped, and V8 could not do away with it.",
		fix:    "If the callee does not keep it, make one outside the loop and assign to its fields.",
		before: "push(body, { x: fx, y: fy })", after: "force.x = fx; force.y = fy; push(body, force)",
		applies: func(e evidence) bool { return e.passed && e.isBrief() && e.makesObject() },
	},
	{
		name: "replaced-object", title: "a fresh object in place of the last one",
		why:    "The object is stored, and replaced by the next one before it has grown old.",
		fix:    "If nothing else holds on to the old object, assign to its fields instead.",
		before: "unit.target = { x, y }", after: "unit.target.x = x; unit.target.y = y",
		applies: func(e evidence) bool { return e.stored && e.fate == model.DiedYoung && e.makesObject() },
	},
	{
		name: "closure-per-call", title: "a closure made on each call",
		why:    "The function is made anew each time this line runs, with a context for the variables that it captures.",
		fix:    "Declare it once, outside, and pass what it captured as arguments; or write the loop out.",
		before: "each(cells, (cell) => heal(cell, amount))", after: "each(cells, heal, amount)",
		applies: func(e evidence) bool {
			return (e.form == formClosure || e.form == formContext) && e.isBrief() && (e.kind == kindClosure || e.kind == kindContext)
		},
	},
	{
		name: "length-reset", title: "an array regrown after it is emptied",
		why:    "`{reset}` gives the array's storage away, so each refill grows it again from nothing, copying as it goes.",
		fix:    "Leave the length alone. Keep a count of your own, and assign by index.",
		before: "pool.length = 0; pool.push(x)", after: "count = 0; pool[count++] = x",
		applies: func(e evidence) bool { return e.kind == kindGrowth && e.reset != "" },
	},
	{
		name: "fresh-array", title: "an array built afresh each time",
		why:    "The array's storage is allocated, and copied each time that it outgrows it, only to be dropped soon after.",
		fix:    "If it is not kept, fill one long-lived array by index, with a count of your own.",
		before: "const near = units.filter(isNear)", after: "let n = 0; for (const u of units) if (isNear(u)) near[n++] = u",
		applies: func(e evidence) bool {
			builds := e.kind == kindGrowth && e.ownArray || (e.kind == kindArray || e.kind == kindGrowth) && slices.Contains(strings.Fields("map filter slice concat from Array"), e.name)
			return builds && e.isBrief()
		},
	},
	{
		name: "push-growth", title: "an array that grows",
		why:     "The first push gives an empty array room for 17 elements. Each time that it is full, it is copied to one half as large again.",
		applies: func(e evidence) bool { return e.kind == kindGrowth && e.isPush() },
	},
	{
		name: "string-key", title: "a string built to look something up", wide: true,
		why:    "Each lookup builds its key anew, and each piece and each join of the key is an allocation.",
		fix:    "Combine the parts into one small integer, and use that as the key.",
		before: "cells.get(x + ',' + y)", after: "cells.get(x * HEIGHT + y)",
		applies: func(e evidence) bool { return e.kind == kindString && (e.key || e.inResult && e.makesKey) },
	},
	{
		name: "object-entries", title: "an object's contents copied to an array", anyKind: true,
		why:    "`Object.keys`, `values` and `entries` make a new array on each call, and `entries` another for each property.",
		fix:    "If the keys seldom change, list them once and keep the list.",
		before: "for (const [name, n] of Object.entries(stock)) ...", after: "for (const name of NAMES) ... stock[name]",
		applies: func(e evidence) bool {
			calls := e.receiver == "Object" && slices.Contains([]string{"keys", "values", "entries"}, e.name)
			return e.isBrief() && (calls || e.form == formIterate && strings.Contains(e.text, "Object.entries("))
		},
	},
	{
		name: "sort-copy", title: "the working copy that sort makes",
		why:     "V8 sorts a copy of an array, with more room beside it for merging, and then writes the result back.",
		applies: func(e evidence) bool { return e.form == formCall && e.name == "sort" && e.kind == kindArray },
	},
	{
		name: "map-entries", title: "an entry pair for each step of a loop",
		why:    "Walking a Map, or any entries(), makes a [key, value] array for each entry.",
		fix:    "For a Map, call forEach with a function of (value, key), or walk only keys() or values(). For an array, count an index.",
		before: "for (const [id, unit] of units) ...", after: "units.forEach(visit)   // function visit(unit, id)",
		applies: func(e evidence) bool { return e.pairs && e.kind == kindIterator },
	},
	{
		name: "subarray", title: "a view made by subarray",
		why:    "A view shares its bytes with the array, but is itself an object of about a hundred bytes.",
		fix:    "Make the views once and keep them, or pass the whole array with an offset.",
		before: "grid.set(rows.subarray(from, to), at)", after: "grid.set(views[y], at)   // made once",
		applies: func(e evidence) bool { return e.kind == kindView && e.name == "subarray" },
	},
	{
		name: "typed-array-per-turn", title: "a typed array made each turn",
		why:    "Its storage is outside the heap, where the heap's own figures miss it. It must still be allocated, cleared and freed, and it brings collections on sooner.",
		fix:    "Allocate it once and reuse it, with set or fill. For a next state, keep two and swap them.",
		before: "const next = field.slice()", after: "next.set(field)   // made once",
		applies: func(e evidence) bool { return e.kind == model.KindOffHeap },
	},
	{
		name: "typed-array-per-turn", title: "a small typed array made each time",
		why:    "However few its elements, a typed array is several objects and about two hundred bytes.",
		fix:    "Allocate it once and reuse it as scratch space.",
		before: "const m = new Float32Array(16)", after: "const m = scratch   // made once",
		applies: func(e evidence) bool { return e.kind == kindTypedArray && !e.ownsStorage && e.isBrief() },
	},
}

// RulesWithFixes names the rules that say what to write instead.
func RulesWithFixes() (names []string) {
	for _, r := range rules {
		if r.fix != "" && !slices.Contains(names, r.name) {
			names = append(names, r.name)
		}
	}
	return names
}

// ruleFor returns the rule that the evidence supports, or one that only names the kind.
func ruleFor(e evidence) rule {
	for _, r := range rules {
		if r.applies(e) {
			return r
		}
	}
	return rule{wide: e.kind == kindString && e.inResult, title: cmp.Or(titles[e.kind], e.kind, "allocations of unknown kind")}
}

var titles = map[string]string{
	model.KindHeapNumber: "boxed doubles", kindObject: "a new object", kindArray: "a new array", kindGrowth: "an array that grows",
	kindClosure: "a new closure", kindContext: "variables that a closure captures", kindString: "a new string", kindIterator: "iterators and their results",
	kindView: "a typed-array view", kindTypedArray: "a new typed array", kindPromise: "promises and what awaits them", kindTable: "a Map or Set that grows or is rebuilt",
	kindBigInt: "BigInt arithmetic",
}

func (op *operation) fillIn(text string) string {
	function := "`" + op.in.name + "`"
	if op.in.name == "(anonymous)" {
		function = "this function"
	}
	filled := strings.NewReplacer(
		"`{name}`", quotedOr(op.name, "the callee"), " `{receiver}`", strings.TrimRight(" "+quotedOr(op.receiver, ""), " "), "{reset}", op.reset, "{function}", function,
	).Replace(text)
	if strings.HasPrefix(filled, "this function") {
		return "T" + filled[1:]
	}
	return filled
}

func quotedOr(name, otherwise string) string {
	if name == "" {
		return otherwise
	}
	return fmt.Sprintf("`%s`", name)
}
