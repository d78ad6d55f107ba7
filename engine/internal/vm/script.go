package vm

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"

	"gcprof/engine/internal/bytecode"
	"gcprof/engine/internal/compiler"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// A Source is a text to compile.
type Source struct {
	// Name is the path or URL that stack traces show.
	Name string
	Text string
	// LineOffset is added to every line, and ColumnOffset to the columns of the first.
	LineOffset, ColumnOffset int
	// MapPosition, if set, changes every position that is reported, as a source map does.
	MapPosition func(line, column int) (int, int)
}

// A Script is compiled code that can run many times.
type Script struct{ code *code }

func (m *Machine) newUnit(source Source) *unit { return &unit{source: &source, realm: m.realm()} }

// syntaxError turns the compiler's error into a thrown one.
func (m *Machine) syntaxError(u *unit, err error) Value {
	if refusal, ok := errors.AsType[*compiler.SyntaxError](err); ok {
		m.lastSyntaxError = u.position(int32(refusal.Offset))
		m.lastSyntaxError.Length = refusal.Length
	}
	thrown := m.a.SyntaxError("%s", err)
	if at := m.lastSyntaxError; u.eval {
		return m.a.WithFault(thrown, ecmascript.Fault{Text: value.TextOf(u.source.Text), Line: at.Line, Column: at.Column, Length: at.Length})
	}
	return thrown
}

// CompileScript compiles a classic script for the current realm.
func (m *Machine) CompileScript(source Source) (*Script, Value) {
	function, err := m.Dialect.Script(source.Text)
	if err != nil {
		return nil, m.syntaxError(m.newUnit(source), err)
	}
	return m.LoadScript(source, function), value.Undefined
}

// LoadScript is CompileScript for a source that is compiled already. Any number of machines may share the bytecode.
func (m *Machine) LoadScript(source Source, function *bytecode.Function) *Script {
	return &Script{m.newCode(function, m.newUnit(source))}
}

// Run runs a script and returns its completion value.
func (m *Machine) Run(script *Script) Value {
	return m.a.Call(m.instantiate(script.code, value.Undefined), value.Undefined)
}

// instantiate returns a closure that JavaScript never sees.
func (m *Machine) instantiate(c *code, scope Value) Value {
	m.h.Silence++
	defer func() { m.h.Silence-- }()
	return m.h.NewClosure(c.index, scope)
}

// RunScript compiles and runs a classic script.
func (m *Machine) RunScript(source Source) Value {
	script, thrown := m.CompileScript(source)
	if thrown.Thrown() {
		return thrown
	}
	return m.Run(script)
}

// CompileFunction returns a function whose body is the source, as CommonJS needs.
func (m *Machine) CompileFunction(source Source, parameters ...string) Value {
	u := m.newUnit(source)
	function, err := m.Dialect.Function("function ("+strings.Join(parameters, ", ")+")", source.Text)
	if err != nil {
		return m.syntaxError(u, err)
	}
	return m.newClosure(m.newCode(function, u), value.Undefined)
}

var functionKinds = [...]*coroutineKind{
	ecmascript.NormalFunction:         {keyword: "function", functionPrototype: ecmascript.FunctionPrototype},
	ecmascript.GeneratorFunction:      generators,
	ecmascript.AsyncFunction:          asyncFunctions,
	ecmascript.AsyncGeneratorFunction: asyncGenerators,
}

// DynamicFunction is the Function constructor, or that of another kind of function.
func (m *Machine) DynamicFunction(kind ecmascript.FunctionKind, arguments []Value, newTarget Value) Value {
	return m.dynamicFunction(functionKinds[kind], arguments, newTarget)
}

// dynamicFunction is CreateDynamicFunction.
func (m *Machine) dynamicFunction(kind *coroutineKind, arguments []Value, newTarget Value) Value {
	parts := make([]string, max(len(arguments), 1))
	for i, argument := range arguments {
		text, thrown := m.a.ToText(argument)
		if thrown.Thrown() {
			return thrown
		}
		parts[i] = sourceOf(text)
	}
	last := len(parts) - 1
	head := kind.keyword + " anonymous(" + strings.Join(parts[:last], ",") + "\n) "
	c, thrown := m.compileDynamic(head+"{\n"+parts[last]+"\n}", len(head), func(text string) (*bytecode.Function, error) {
		return m.Dialect.DynamicFunction(text, len(head))
	})
	if thrown.Thrown() {
		return thrown
	}
	f := m.newClosure(c, value.Undefined)
	if newTarget == value.Undefined {
		return f
	}
	prototype := m.a.PrototypeFromConstructor(newTarget, kind.functionPrototype)
	if prototype.Thrown() {
		return prototype
	}
	return or(m.a.SetPrototypeOf(f, prototype), f)
}

// sourceOf returns text for the parser, which takes only UTF-8. A lone surrogate can stand
// only in a literal or a comment, where its escape means the same.
func sourceOf(text value.Text) string {
	source := text.String()
	if !text.Wide() || !strings.ContainsRune(source, '\uFFFD') {
		return source
	}
	var escaped strings.Builder
	for i := 0; i < text.Len(); {
		r, size := text.CodePointAt(i)
		if i += size; utf16.IsSurrogate(r) {
			fmt.Fprintf(&escaped, `\u%04X`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// A dynamicKey finds code that was compiled before. Code is never freed, so an eval in a loop must not make more.
type dynamicKey struct {
	text   string
	how    any // the scope of a direct eval, or where a function's body starts
	origin location
	realm  *ecmascript.Realm
}

// What compiled code takes of Go's memory, roughly.
const (
	bytesPerUnit       = 2000
	bytesPerSourceByte = 30
)

// CheckCodeGeneration throws if the program may not compile strings.
func (m *Machine) CheckCodeGeneration() Value {
	if m.DisableCodeGeneration {
		return m.a.ThrowError(ecmascript.EvalErrorPrototype, "Code generation from strings disallowed for this context")
	}
	return value.Undefined
}

// compileDynamic compiles text that the running code has made, which imports as that code would.
func (m *Machine) compileDynamic(text string, how any, compile func(string) (*bytecode.Function, error)) (*code, Value) {
	if denied := m.CheckCodeGeneration(); denied.Thrown() {
		return nil, denied
	}
	key := dynamicKey{text, how, m.locationOf(m.frame()), m.a.Realm}
	if c := m.dynamic[key]; c != nil {
		return c, value.Undefined
	}
	u := m.newUnit(Source{Text: text})
	u.eval, u.origin = true, key.origin
	if caller := m.code().unit; caller != nil {
		u.source.Name, u.module = caller.source.Name, caller.module
	}
	bytes := bytesPerUnit + bytesPerSourceByte*len(text)
	m.a.Demand(m.dynamicBytes + bytes)
	function, err := compile(text)
	if err != nil {
		return nil, m.syntaxError(u, err)
	}
	m.dynamicBytes += bytes
	c := m.newCode(function, u)
	// A tagged template is a new one each time that its text is compiled.
	if !strings.Contains(text, "`") {
		m.dynamic[key] = c
	}
	return c, value.Undefined
}

var evalFunction = ecmascript.NewIntrinsic()

func (m *Machine) installEval() {
	a := m.a
	eval := a.NewFunction("eval", 1, func(a *ecmascript.Agent, c ecmascript.Call) Value {
		f, done := m.compileEval(c.Arg(0), nil, value.Undefined)
		if done {
			return f
		}
		return a.Call(f, value.Undefined)
	})
	a.SetIntrinsic(evalFunction, eval)
	a.Put(a.Global(), a.Key("eval"), eval, heap.Hidden)
}

// compileEval returns a function that runs the argument of eval, or else eval's result and true.
func (m *Machine) compileEval(argument Value, site any, scope Value) (f Value, done bool) {
	if !argument.IsString() {
		return argument, true
	}
	c, thrown := m.compileDynamic(sourceOf(m.h.Text(argument)), site, func(text string) (*bytecode.Function, error) {
		return m.Dialect.Eval(text, site)
	})
	if thrown.Thrown() {
		return thrown, true
	}
	return m.instantiate(c, scope), false
}

// callEval runs a call that is spelled eval(…), whose operands are this, the function, the arguments and the scope.
func (m *Machine) callEval(ip *instruction, w *window, x []Value, site any) *instruction {
	if x[1] != m.a.Intrinsic(evalFunction) {
		return m.callSpread(ip, x[0], x[1], x[2], false)
	}
	argument := value.Undefined
	if m.h.ArrayLength(x[2]) > 0 {
		argument = m.h.Element(x[2], 0)
	}
	f, done := m.compileEval(argument, site, x[3])
	if done {
		return m.finish(ip, w, f)
	}
	return m.callWith(ip, value.Undefined, f)
}
