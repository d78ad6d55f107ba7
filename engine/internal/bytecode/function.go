// Package bytecode defines the stack machine's instructions and the compiled
// form of functions, scripts and modules. It knows no runtime values: the
// compiler writes this format and the vm links it before running it.
package bytecode

import (
	"github.com/grafana/sobek/unistring"
)

// Name is a JavaScript string, which may hold lone surrogates.
type Name = unistring.String

// The first local slots of every frame. The other locals follow the parameters.
const (
	ThisSlot       = 0
	ScopeSlot      = 1 // the scope that the function closed over
	FirstParameter = 2
)

// MaxSlots bounds a frame's locals and operand stack together.
const MaxSlots = 1<<16 - 16

// An Instruction is one operation. The meaning of A, B and C stands beside each Op.
type Instruction struct {
	Op      Op
	A, B, C int32
	// Position is the byte offset in the source that errors and allocations are charged to.
	Position int32
	// Handler is the label that an exception goes to, or 0 to leave the function.
	// A handler starts with nothing but the exception on the stack.
	Handler int32
}

// Flags describe what sort of function some code is.
type Flags uint16

// The flags of a Function.
const (
	Strict Flags = 1 << iota
	Arrow
	Method // a method, an accessor or a class's initializer
	Generator
	Async
	ClassConstructor
	Derived
	TopLevel // a script, a module or eval code
)

// A Function is the compiled code of a function, a script, a module or an eval.
type Function struct {
	Name Name
	// InferredName names an anonymous function in stack traces, such as "Body.update".
	InferredName string
	Flags        Flags
	Source       string // what Function.prototype.toString returns
	Position     int32  // the byte offset that profiles give as the function's start
	Length       int    // the "length" property
	Parameters   int    // formal parameters, without a rest parameter
	Locals       int    // local slots, with this, the scope and the parameters
	Labels       int    // labels are numbered from 1 up to this

	Code      []Instruction
	Numbers   []float64
	Names     []Name
	Functions []*Function
	KeyLists  [][]Name // the keys of object literals
	Templates []Template
	// EvalScopes holds the compiler's view of the scope of each direct eval.
	EvalScopes []any
	// MappedParameters gives each parameter's index in the function's scope, or
	// -1 for one that a later parameter of the same name hides.
	MappedParameters []int
	// Globals is what a script or eval declares in the global environment.
	Globals *Globals
}

// Is reports whether the function has any of the flags.
func (f *Function) Is(flags Flags) bool { return f.Flags&flags != 0 }

// IsConstructor reports whether new may be applied to the function.
func (f *Function) IsConstructor() bool {
	return f.Is(ClassConstructor) || !f.Is(Arrow|Method|Generator|Async|TopLevel)
}

// A Template is the strings of a tagged template.
type Template struct {
	Raw    []Name
	Cooked []*Name // nil where an escape is not valid
}

// Globals lists the global declarations of a script or eval.
type Globals struct {
	Vars, Functions, Lets, Consts []Name
	// BlockFunctions become variables unless a global let or const has the name (Annex B.3.2).
	BlockFunctions []Name
	Deletable      bool
}

// A Module is a compiled ECMAScript module. Both of its functions close over
// one scope, which the vm makes when it links the module.
type Module struct {
	Hoist      *Function // creates the function declarations
	Body       *Function
	ScopeSize  int
	ScopeHoles int
	Requests   []Name // specifiers, in source order
	Imports    []Import
	Exports    []Export
	Stars      []int // the requests of export * declarations
}

// An Import names an export of a requested module, or its namespace.
type Import struct {
	Request   int
	Name      Name
	Namespace bool
	Position  int32
}

// An Export is a variable of the module's scope or, when Import is not nil, a re-export.
type Export struct {
	Name   Name
	Index  int
	Import *Import
}
