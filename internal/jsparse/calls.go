package jsparse

import (
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/grafana/sobek/ast"
)

// These bound the analysis of each call or loop at the top level, which may be a whole
// program's main function. A call beyond them has an unknown result.
const (
	maxCallDepth = 6
	maxStepCount = 50_000
)

func (e *evaluator) enterBoundedRegion(run func()) {
	if e.callDepth == 0 {
		e.remainingSteps = maxStepCount
	}
	e.callDepth++
	run()
	e.callDepth--
}

func (e *evaluator) evaluateCall(n *ast.CallExpression, s *scope) *value {
	receiver, method := newUnknown(), ""
	var callee *value
	if member, isMember := n.Callee.(*ast.DotExpression); isMember {
		receiver, method = e.evaluate(member.Left, s), member.Identifier.Name.String()
		callee = receiver.getProperty(method)
	} else {
		callee = e.evaluate(n.Callee, s)
	}
	arguments := e.evaluateList(n.ArgumentList, s)
	first := getArgument(arguments, 0)
	_, isImport := n.Callee.(*ast.DynamicImportExpression)
	switch {
	case isImport && first.text != nil:
		return e.module.importModule(*first.text, api.ResolveJSDynamicImport)
	case callee.builtin == "require" && first.text != nil:
		return e.module.importModule(*first.text, api.ResolveJSRequireCall)
	case method == "call" && receiver.closure != nil && len(arguments) > 0:
		return e.callFunction(receiver, first, arguments[1:])
	case method == "forEach" && first.closure != nil:
		e.forEachKey(receiver.keysOf, func(key *value) { e.callFunction(first, newUnknown(), []*value{key}) })
		return newObject()
	case strings.HasPrefix(callee.builtin, "Object.") || strings.HasPrefix(callee.builtin, "Reflect."):
		_, name, _ := strings.Cut(callee.builtin, ".")
		return e.callObjectFunction(name, arguments)
	case callee.builtin == "Symbol" || callee.builtin == "Symbol.for":
		return &value{builtin: "Symbol.result"}
	}
	return e.callFunction(callee, receiver, arguments)
}

func isSymbol(key *value) bool { return strings.HasPrefix(key.builtin, "Symbol.") }

func getArgument(arguments []*value, index int) *value {
	if index < len(arguments) {
		return arguments[index]
	}
	return newObject()
}

func (e *evaluator) callFunction(callee, receiver *value, arguments []*value) *value {
	function := callee.closure
	if function == nil || function.isActive || e.callDepth >= maxCallDepth || e.callDepth > 0 && e.remainingSteps <= 0 {
		// An unknown function may add to the exports, unless it only prints them.
		for _, argument := range arguments {
			if argument.isExports && !strings.HasPrefix(callee.builtin, "console.") {
				e.module.getExports().isDynamic = true
			}
		}
		return newUnknown()
	}
	s := newScope(function.scope, true)
	if !function.isArrow {
		s.variables["this"] = receiver
	}
	for i, parameter := range function.parameters.List {
		e.bindPattern(parameter.Target, getArgument(arguments, i), func(name string, bound *value) { s.variables[name] = bound })
	}
	e.bindPattern(function.parameters.Rest, newUnknown(), func(name string, bound *value) { s.variables[name] = bound })
	function.isActive = true
	e.enterBoundedRegion(func() { e.execute(function.body, s) })
	function.isActive = false
	if s.result == nil {
		return newObject()
	}
	return s.result
}

func (e *evaluator) constructInstance(class *value, arguments []*value) *value {
	if class.isLazy() {
		return newLazy(func() *value { return e.constructInstance(class.resolve(), arguments) })
	}
	if class.instance == nil {
		return newUnknown()
	}
	instance := &value{bases: []*value{class.instance}}
	if class.closure != nil {
		instance.inherit(e.callFunction(class, instance, arguments))
	}
	return instance
}

// callObjectFunction models the functions of Object and Reflect that list or define properties.
func (e *evaluator) callObjectFunction(name string, arguments []*value) *value {
	object, second := getArgument(arguments, 0), getArgument(arguments, 1)
	switch name {
	case "keys", "getOwnPropertyNames", "ownKeys":
		return &value{keysOf: object}
	case "create":
		return &value{bases: []*value{object, second}}
	case "assign", "defineProperties", "setPrototypeOf":
		object.bases = slices.Concat(object.bases, arguments[min(1, len(arguments)):])
	case "defineProperty":
		descriptor := getArgument(arguments, 2)
		property := descriptor.getProperty("value")
		if getter := descriptor.properties["get"]; getter != nil {
			property = newLazy(func() *value { return e.callFunction(getter.resolve(), object, nil) })
		}
		defineProperty(object, second, property)
	case "set":
		defineProperty(object, second, getArgument(arguments, 2))
	case "freeze", "seal", "preventExtensions":
	default:
		return newUnknown()
	}
	return object
}
