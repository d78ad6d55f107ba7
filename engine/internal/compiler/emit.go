package compiler

import (
	"math"
	"slices"
	"sync"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/file"
	"github.com/grafana/sobek/unistring"

	"gcprof/engine/internal/bytecode"
)

type name = bytecode.Name

// Placeholders, which expand.go replaces. For a variable, A indexes
// function.references. The base in the pictures is the object of a with
// statement or an eval; it is on the stack only where there may be one.
const (
	opGetVariable      = bytecode.OpCount + iota // - → x; no ReferenceError if B is 1
	opGetCallee                                  // - → this function
	opResolveVariable                            // - → base
	opGetResolved                                // base → base x
	opSetResolved                                // base x → -; keeps x if B is 1
	opDropResolved                               // base x → x
	opSetOuter                                   // x → -; sets a var from a function in a block
	opInitVariable                               // x → -
	opPeekArguments                              // - → x; opGetVariable of arguments, for a use that cannot tell it from an array
	opIndexedArguments                           // follows the GetElement of such a use
	opPassArguments                              // x → x; for the argument of apply or slice.call, B places above the callee
	opInitHome                                   // x → x; only if a method uses super
	opBindThis                                   // x → -
	opDeleteVariable                             // - → bool
	opEnterScope                                 // A indexes function.scopes
	opExitScope
	opCopyScope
	opCurrentScope // - → scope
	opPrologue     // enters the function's own scope and fills its implicit variables
	opDeclareOuter // declares the variables of a script or eval
)

// A function is the state of one function's compilation.
type function struct {
	out    *bytecode.Function
	parent *function
	scope  *scope // the outermost, which holds the parameters
	strict bool   // may be set for a while, inside a class
	eval   bool
	module bool

	draft
	borrowed *draft // where draft goes back to, until the function is sealed
	scopes   []*scope
	names    map[name]int32
	numbers  map[uint64]int32
	handler  int32
	controls []*control

	nextTemporary, temporaryLimit int32
	// These are local slots, or 0 when the function has no use for them.
	completion, coroutine, rest, result int32
	epilogue                            int32 // the label that a return goes to, if any

	ownName          name // of a named function expression
	simpleParameters bool
	restIsLocal      bool        // the rest parameter's array never leaves the function
	parameters       []*variable // nil for a pattern
	home             *variable   // the object whose prototype super means
	class            *class      // in a constructor
	initializer      bool        // of fields, or a static block
	blockFunctions   map[*ast.FunctionLiteral]bool
	evalVariables    []name // what a sloppy eval adds to its caller
}

// A draft is what grows as a function is compiled. It is written into reused memory, and copied out once at its final size.
type draft struct {
	code       []bytecode.Instruction
	references []reference
}

var drafts = sync.Pool{New: func() any { return new(draft) }}

func (fn *function) seal() {
	if spare := fn.borrowed; spare != nil {
		*spare = draft{fn.code[:0], fn.references[:0]}
		fn.draft, fn.borrowed = draft{slices.Clone(fn.code), slices.Clone(fn.references)}, nil
		clear(spare.references[:len(fn.references)])
		drafts.Put(spare)
	}
}

func (c *compiler) beginFunction(out *bytecode.Function) *function {
	fn := &function{out: out, parent: c.fn, strict: out.Is(bytecode.Strict), borrowed: drafts.Get().(*draft)}
	fn.draft = *fn.borrowed
	fn.nextTemporary = int32(bytecode.FirstParameter + out.Parameters)
	fn.temporaryLimit = fn.nextTemporary
	fn.scope = &scope{parent: c.scope, fn: fn, holdsVars: true}
	c.functions = append(c.functions, fn)
	c.fn, c.scope = fn, fn.scope
	return fn
}

func (c *compiler) endFunction() {
	c.fn.seal()
	c.fn, c.scope = c.fn.parent, c.fn.scope.parent
}

// receiver returns the nearest function that has its own this.
func (fn *function) receiver() *function {
	for fn.parent != nil && (fn.eval || fn.out.Is(bytecode.Arrow)) {
		fn = fn.parent
	}
	return fn
}

// emit appends an instruction, with up to three operands.
func (c *compiler) emit(op bytecode.Op, operands ...int32) {
	var all [3]int32
	copy(all[:], operands)
	c.fn.code = append(c.fn.code, bytecode.Instruction{
		Op: op, A: all[0], B: all[1], C: all[2], Position: c.position, Handler: c.fn.handler,
	})
}

// at sets the position of the instructions that follow.
func (c *compiler) at(idx file.Idx) {
	if idx > 0 {
		c.position = c.offset(idx)
	}
}

func (c *compiler) emitAt(idx file.Idx, op bytecode.Op, operands ...int32) {
	c.at(idx)
	c.emit(op, operands...)
}

func (fn *function) newLabel() int32 {
	fn.out.Labels++
	return int32(fn.out.Labels)
}

func (c *compiler) newLabel() int32   { return c.fn.newLabel() }
func (c *compiler) place(label int32) { c.emit(bytecode.Label, label) }
func (c *compiler) dup()              { c.emit(bytecode.Pick, 0) }

func (fn *function) nameIndex(text name) int32 {
	index, ok := fn.names[text]
	if !ok {
		if fn.names == nil {
			fn.names = map[name]int32{}
		}
		index = int32(len(fn.out.Names))
		fn.names[text] = index
		fn.out.Names = append(fn.out.Names, text)
	}
	return index
}

func (fn *function) numberIndex(number float64) int32 {
	index, ok := fn.numbers[math.Float64bits(number)]
	if !ok {
		if fn.numbers == nil {
			fn.numbers = map[uint64]int32{}
		}
		index = int32(len(fn.out.Numbers))
		fn.numbers[math.Float64bits(number)] = index
		fn.out.Numbers = append(fn.out.Numbers, number)
	}
	return index
}

func (c *compiler) name(text name) int32   { return c.fn.nameIndex(text) }
func (c *compiler) text(text string) int32 { return c.name(unistring.NewFromString(text)) }
func (c *compiler) number(number float64)  { c.emit(bytecode.Number, c.fn.numberIndex(number)) }

func (c *compiler) throwError(kind int32, message string) {
	c.emit(bytecode.ThrowError, c.text(message), kind)
}

// temporary reserves a local slot until release is called with it or an earlier one.
func (c *compiler) temporary() int32 {
	fn := c.fn
	fn.nextTemporary++
	fn.temporaryLimit = max(fn.temporaryLimit, fn.nextTemporary)
	return fn.nextTemporary - 1
}

func (c *compiler) release(slot int32) { c.fn.nextTemporary = slot }

// save pops the top operand into a new temporary.
func (c *compiler) save() int32 {
	slot := c.temporary()
	c.emit(bytecode.SetLocal, slot)
	return slot
}

func flag(set bool) int32 {
	if set {
		return 1
	}
	return 0
}
