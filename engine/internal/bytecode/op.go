package bytecode

// An Op is an operation of the stack machine.
type Op uint8

// Beside each operation stands its stack picture: what it pops, then what it
// pushes, with the top on the right. "..." is A operands.
const (
	// Constants and the stack.

	Label     Op = iota // - → -; marks the place of label A
	Undefined           // - → undefined
	Null                // - → null
	True                // - → true
	False               // - → false
	Hole                // - → hole
	Number              // - → number; Numbers[A]
	String              // - → string; Names[A]
	BigInt              // - → bigint; the decimal digits in Names[A]
	Pop                 // x → -
	Pick                // - → x; copies the operand A places below the top
	Nip                 // x y → y

	// Variables. A place is a local that holds a scope, plus a count of parent links << 16.

	GetLocal             // - → x; local A
	SetLocal             // x → -; local A
	TeeLocal             // x → x; local A
	CheckInitialized     // x → x; throws on a hole; C names the variable
	NewScope             // parent → scope; A slots, of which the B after the parent start as holes
	CopyScope            // scope → scope; of A slots
	GetScoped            // - → x; slot A of the scope at place B; C names the variable
	SetScoped            // x → -; likewise
	InitScoped           // x → -; likewise, and may fill a hole
	BindThis             // x → -; InitScoped, or SetLocal A if B is -1, but only into a hole
	GetImport            // - → x; Imports[A] of the module; C names the variable
	GetGlobal            // - → x; Names[A]; undefined instead of an error if B is 1
	SetGlobal            // x → -; Names[A]; leaves a let or const alone if B is 1
	InitGlobal           // x → -; the global let or const Names[A]
	DeleteGlobal         // - → bool; Names[A]
	DeclareGlobals       // - → -; Function.Globals
	DefineGlobalFunction // function → -; Names[A]
	NewEvalVariables     // - → object; holds what a sloppy eval declares
	DeclareEvalVariable  // object → -; Names[A]
	HasBinding           // object → object bool; Names[A]; heeds Symbol.unscopables if B is 1
	GetBinding           // object → x; Names[A]
	SetBinding           // object x → x; Names[A]
	BindingThis          // object function → this function

	// Operators.

	Add                // x y → z
	Subtract           // x y → z
	Multiply           // x y → z
	Divide             // x y → z
	Remainder          // x y → z
	Power              // x y → z
	BitAnd             // x y → z
	BitOr              // x y → z
	BitXor             // x y → z
	ShiftLeft          // x y → z
	ShiftRight         // x y → z
	ShiftRightUnsigned // x y → z
	Less               // x y → bool
	LessEqual          // x y → bool
	Greater            // x y → bool
	GreaterEqual       // x y → bool
	Equal              // x y → bool
	StrictEqual        // x y → bool
	InstanceOf         // x y → bool
	In                 // key object → bool
	Not                // x → bool
	Negate             // x → y
	BitNot             // x → y
	Increment          // x → y
	Decrement          // x → y
	ToNumber           // x → number
	ToNumeric          // x → numeric
	ToString           // x → string
	ToPropertyKey      // x → key
	ToObject           // x → object
	Typeof             // x → string
	TypeofIs           // x → bool; whether typeof x is Names[A]

	// Control. A is the label; a jump to an earlier label is a safepoint.

	Jump               // - → -
	Leave              // - → -; jumps to a statement, dropping all operands
	JumpIfTrue         // x → -
	JumpIfFalse        // x → -
	JumpIfNullish      // x → -
	JumpIfNotNullish   // x → -
	JumpIfNotUndefined // x → -
	Return             // x → -
	Throw              // x → -; B is 1 when the exception is only passed on
	ThrowError         // - → -; an error of ErrorKind B with the message Names[A]

	// Properties.

	GetField               // object → x; Names[A]
	SetField               // object x → -; Names[A]
	DefineField            // object x → -; Names[A]
	GetElement             // object key → x; B is 1 when the object is an array that stands in for arguments
	SetElement             // object key x → -
	DefineElement          // object key x → -
	Delete                 // object key → bool
	GetPrivate             // object name → x; B is 1 when the name is a class's brand
	SetPrivate             // object name x → -
	DefinePrivate          // object name x → -
	HasPrivate             // object name → bool
	NewPrivateName         // - → name; described by Names[A]
	GetPrototype           // object → prototype
	GetSuper               // this key prototype → x
	SetSuper               // this key prototype x → -
	ThrowNotDestructurable // x → -; Names[A] is x's source text and Names[B] the first key

	// Literals and classes.

	ObjectLiteral       // ... → object; A values for the keys KeyLists[B]; room for C more, or C is LocalObject
	CloneObject         // source → object; a literal that starts with a spread
	SetLiteralPrototype // object prototype → -
	CopyProperties      // object source → -
	RestProperties      // source keys → object
	ArrayLiteral        // ... → array; A elements; B holds ArrayFlags
	Append              // array x → array; B likewise
	AppendSpread        // array iterable → array; Names[C] is the iterable's source text
	RegExp              // - → regexp; pattern Names[A], flags Names[B]
	TemplateObject      // - → array; Templates[A]
	Closure             // scope → function; Functions[A]
	NameFunction        // function key → function; with the prefix of MethodKind A
	DefineMethod        // object key function → -; of MethodKind A; enumerable if B is 1
	NewClass            // heritage constructor → constructor prototype; the heritage is a hole when there is none

	// Calls. A counts the arguments, and Names[C] is the callee's source text.

	Call            // this function ... → result
	New             // undefined function ... → result
	Construct       // newTarget function ... → result
	CallSpread      // this function array → result
	ConstructSpread // newTarget function array → result; the function is its own newTarget if B is 1
	CallEval        // this function array scope → result; a direct eval in EvalScopes[A] if the function is eval
	DynamicImport   // specifier options → promise
	ImportMeta      // - → object

	// The start and end of a function.

	CoerceThis         // - → -; boxes a sloppy function's this
	Callee             // - → function
	NewTarget          // - → x
	Arguments          // - → arguments rest; those that the ArgumentsFlags in A ask for
	MapArguments       // arguments scope → -
	PassArguments      // array this function → x; the arguments object, unless the function is apply or slice.call and the array, its argument A, will do
	GlobalThis         // - → object
	CheckDerivedResult // x → object

	// Iteration. Locals B and B+1 hold the state; Names[C] is the iterable's source text.

	GetIterator          // iterable → -; of IteratorKind A
	IteratorStep         // - → x; or jumps to A, pushing nothing, when done
	IteratorValue        // - → x; undefined when done; only steps if A is 1
	IteratorRest         // - → array
	IteratorClose        // - → -; swallows errors if A is 1
	CheckIteratorResult  // result → result
	NewResources         // - → resources, for using declarations
	UseResource          // x resources → x; A is 1 for await using
	DisposeResources     // resources exception threw → result; A is 1 if the result is to be awaited
	Delegate             // x mode → result bool; calls next, throw or return; x and false if there is no such method
	ArraysIteratePlainly // - → bool; whether nobody can observe iteration over an array
	ForInStart           // object → -
	ForInStep            // - → key; or jumps to A, pushing nothing, when done

	// Coroutines. Local B holds the coroutine.

	NewCoroutine // - → -
	InitialYield // - → -; returns the generator
	Yield        // x → x mode; A is 1 in yield*, where a throw also arrives as a ResumeMode
	Await        // x → x
	ResolveAsync // x → promise
	RejectAsync  // x → promise

	// OpCount is the number of operations.
	OpCount
)

// ErrorKind is the operand of ThrowError.
const (
	TypeError = iota
	ReferenceError
)

// MethodKind is the operand of DefineMethod and NameFunction.
const (
	PlainMethod = iota
	Getter
	Setter
)

// LocalObject marks an ObjectLiteral that never leaves its function, so that no profile counts it.
const LocalObject = -1

// ArrayFlags say what a profile leaves out of an ArrayLiteral, because V8 does without it.
const (
	HiddenArray   = 1 << iota // all of it; it only carries arguments
	LocalArray                // the array itself, which never leaves its function
	LocalElements             // its elements, unless they are doubles
)

// ArgumentsFlags are the operand of Arguments.
const (
	UnmappedArguments = 1 << iota
	SloppyArguments
	ArrayArguments // a hidden array in place of the object
	RestArray
	HiddenRestArray // never leaves the function, so no profile counts it
)

// IteratorKind is the operand of GetIterator.
const (
	// LoopIterator is used only through IteratorStep and IteratorClose, so it need not be an object.
	LoopIterator = iota
	SyncIterator
	AsyncIterator
)

// ResumeMode says how a generator is resumed.
const (
	ResumeNext = iota
	ResumeThrow
	ResumeReturn
)
