package explain

import (
	"cmp"
	"slices"
	"strings"

	"gcprof/internal/model"
)

// The kinds that a closer look tells apart, besides those of package sampling.
const (
	kindObject     = "object"
	kindArray      = "array"
	kindGrowth     = "array growth"
	kindClosure    = "closure"
	kindContext    = "context"
	kindString     = "string"
	kindIterator   = "iterator"
	kindView       = "typed-array view"
	kindTypedArray = "typed array"
	kindPromise    = "promise"
	kindTable      = "hash table"
	kindRegExp     = "regular expression"
	kindBigInt     = "BigInt"
)

// kindsByName is what the built-ins of these names make.
var kindsByName = byName(map[string]string{
	kindGrowth:   "push unshift splice",
	kindView:     "subarray DataView",
	kindIterator: "next entries keys values [Symbol.iterator] matchAll",
	kindTable:    "set add delete clear Map Set WeakMap WeakSet",
	kindPromise:  "then catch finally resolve reject all allSettled race any Promise",
	kindClosure:  "bind",
	kindBigInt:   "BigInt asIntN asUintN",
	kindRegExp:   "RegExp",
	kindArray:    "Array map filter flat flatMap from of concat sort toSorted toReversed split fill getOwnPropertyNames hypot exec match",
	kindString: "String join toString toFixed toPrecision stringify substring substr padStart padEnd repeat replace replaceAll " +
		"toUpperCase toLowerCase trim fromCharCode charAt toLocaleString",
	kindObject: "assign create fromEntries parse structuredClone",
})

func byName(lists map[string]string) map[string]string {
	kinds := map[string]string{}
	for kind, names := range lists {
		for name := range strings.FieldsSeq(names) {
			kinds[name] = kind
		}
	}
	return kinds
}

// An allocation is what the sampler knows of one.
type allocation struct {
	size   int64  // 0 if unknown
	slot   int64  // the size of a pointer
	boxed  bool   // it has the size of a HeapNumber
	native string // the built-in that made it, if that has a frame
	values [valueTypes]bool
}

func (a allocation) slots(least, most int64) bool {
	return a.size == 0 || a.size >= least*a.slot && a.size <= most*a.slot
}

// A fit is how well an operation explains an allocation.
type fit int

const (
	cannot fit = iota
	could
	likely
	certain
)

// explains returns the kind that the allocation has if this operation made it, and how well that fits.
func (op *operation) explains(a allocation) (string, fit) {
	if a.boxed {
		return model.KindHeapNumber, op.boxes()
	}
	when := func(condition bool, f fit) fit {
		if !condition {
			return cannot
		}
		return f
	}
	direct := a.native == ""
	switch op.form {
	case formObject:
		return kindObject, when(direct, certain)
	case formArray:
		return kindArray, when(direct, certain)
	case formNew, formCall:
		return op.callMakes(a)
	case formClosure:
		if a.size == 0 || a.slots(7, 8) {
			return kindClosure, when(direct, certain)
		}
		return kindContext, when(direct && op.in.captures && a.slots(5, 64), could)
	case formContext:
		return kindContext, when(direct && a.slots(5, 64), likely)
	case formString:
		return kindString, certain
	case formSum:
		return kindString, when(!op.in.hasBigInts, could)
	case formRegExp:
		return kindRegExp, when(direct && a.slots(6, 8), certain)
	case formElement:
		return kindGrowth, when(direct && !a.slots(0, 8) || a.size == 0, likely)
	case formField:
		if op.name == "length" {
			return kindGrowth, when(direct, likely)
		}
		return "", when(direct, could) // perhaps room for a new property
	case formIterate:
		if a.size == 0 || a.slots(3, 20) {
			return kindIterator, likely + when(a.native == "next", 1)
		}
		return kindArray, could
	case formKeys, formArguments:
		return kindArray, when(direct, likely)
	case formAwait, formResume:
		if op.name == "yield" {
			return kindIterator, likely
		}
		return kindPromise, likely
	}
	return "", cannot
}

func (op *operation) boxes() fit {
	switch op.form {
	case formCall, formNew:
		if op.doubles == 0 && !hostObjects.MatchString(op.receiver) {
			return could
		}
		return certain
	case formObject, formArray, formField, formCaptured:
		return certain
	case formReturn, formElement, formIterate, formAwait:
		return likely
	}
	return cannot
}

func (op *operation) callMakes(a allocation) (string, fit) {
	kind, quality := kindsByName[op.name], likely
	if a.native == op.name {
		quality = certain
	}
	switch {
	case op.receiver == "Math" && a.native == "":
		return map[bool]string{true: kindArray}[op.name == "max" || op.name == "min"], could // of the arguments
	case op.name == "splice" && op.operands <= 2:
		return kindArray, quality // of what it removed
	case a.values[valueString]:
		return kindString, quality
	case a.values[valueStorage] || a.values[valueView] && op.name != "subarray" && op.operands <= 1:
		return kindTypedArray, quality
	case a.values[valueView]:
		return kindView, quality
	case a.values[valueArray] || op.receiver == "Object" && kind == kindIterator:
		return kindArray, quality
	case op.form == formNew && op.needsValue() && !slices.Contains(typeVariables, op.name):
		return kindTypedArray, quality
	case op.form == formNew && (kind == "" || kind == kindObject) && kindsByName[a.native] == "":
		return kindObject, certain
	case a.native != "" && a.native != op.name && kindsByName[a.native] != "":
		return kindsByName[a.native], could
	case op.form == formCall && kind == kindTable && a.slots(1, 11) && a.size != 0:
		return "", could // too small for one, so this is another set or add
	case op.form == formCall && a.native == "" && !capitalised.MatchString(op.receiver) && (kind == kindTable || kind == kindObject) || kind == "":
		// A function of the program's, whatever its name. It was inlined, and had no markers.
		return "", could
	}
	return kind, quality
}

// choose returns the operation of a segment that made an allocation, and the kind.
func (s *segment) choose(a allocation) (*operation, string) {
	a.values = s.values
	best, kind, quality := s.statement, "", cannot
	if a.boxed {
		kind = model.KindHeapNumber
	}
	for _, op := range s.operations {
		if its, f := op.explains(a); f > cannot && f >= quality {
			best, kind, quality = op, its, f
		}
	}
	if quality <= could && a.native == "" && a.slots(3, 64) && s.statement.in.hasBigInts && bigInt.MatchString(s.statement.text) {
		return s.statement, kindBigInt
	}
	// The optimiser can put an allocation off until the end of its statement.
	for _, op := range s.statement.siblings {
		if its, f := op.explains(a); (quality == cannot || best.form == formField && quality == could) && !a.boxed && f == certain {
			return op, its
		}
	}
	// A context is made on entering a function or a block, where no marker is.
	if quality <= could && a.native == "" && !a.boxed && best.form != formCall {
		if op := s.statement.in.nextClosure(s.statement); op != nil && op.in.captures && a.slots(5, 64) {
			return op, kindContext
		}
	}
	if kind == "" {
		kind = kindsByName[a.native]
	}
	return best, kind
}

// nextClosure returns the function's first closure that is not before an operation, or else its first.
func (f *function) nextClosure(after *operation) (found *operation) {
	for _, op := range f.operations {
		if op.form == formClosure {
			if cmp.Or(cmp.Compare(op.at.Line, after.at.Line), cmp.Compare(op.at.Column, after.at.Column)) >= 0 {
				return op
			}
			found = cmp.Or(found, op)
		}
	}
	return found
}

func (f *function) hasCalls() bool {
	return slices.ContainsFunc(f.operations, func(op *operation) bool { return op.form == formCall || op.form == formNew })
}

// isOneLine reports whether all that can allocate in a function is on one line, with no call that could be inlined.
func (f *function) isOneLine() bool {
	line := 0
	for i := 0; f != nil && i < len(f.operations); i++ {
		if op := f.operations[i]; op.text != "}" {
			if line = cmp.Or(line, op.at.Line); op.at.Line != line || op.form == formCall || op.form == formNew {
				return false
			}
		}
	}
	return line != 0
}

// onEntry returns what makes an allocation before a function's first statement.
func (f *function) onEntry(a allocation) (*operation, string) {
	for _, form := range []form{formResume, formArguments, formClosure} {
		at := slices.IndexFunc(f.operations, func(op *operation) bool { return op.form == form })
		if at >= 0 && !a.boxed {
			if kind, quality := f.operations[at].explains(a); quality > cannot {
				return f.operations[at], kind
			}
		}
	}
	return nil, ""
}

// onlyPush returns the function's push, if all that it has are on one line.
func (f *function) onlyPush() (only *operation) {
	for _, op := range f.operations {
		if op.isPush() {
			if only != nil && only.at.Line != op.at.Line {
				return nil
			}
			only = op
		}
	}
	return only
}

func (op *operation) isPush() bool { return op.form == formCall && op.name == "push" }

// smallestGrowth is the slots that an empty array takes when it is first pushed to.
const smallestGrowth = 19

// onlyCandidate returns the operation that must have made an allocation, if the source leaves no choice.
func (f *function) onlyCandidate(a allocation) (only *operation, kind string) {
	if push := f.onlyPush(); push != nil && a.size > largestFold && (a.native == "" || a.native == "push") &&
		!slices.ContainsFunc(f.operations, func(op *operation) bool {
			return kindsByName[op.name] == kindArray || kindsByName[op.name] == kindTable || op.form == formElement
		}) {
		return push, kindGrowth
	}
	best := could
	for _, op := range f.operations {
		its, quality := op.explains(a)
		if a.size == 0 {
			quality = min(quality, likely) // without a size, nothing is more certain than the rest
		}
		switch {
		case its == "" || quality < best || quality == could:
		case quality > best:
			only, kind, best = op, its, quality
		case only != nil && only.at.Line != op.at.Line:
			only = nil
		case its != kind:
			kind = ""
		}
	}
	return only, kind
}
