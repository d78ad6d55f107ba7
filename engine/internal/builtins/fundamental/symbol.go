package fundamental

import (
	"strings"

	"gcprof/engine/internal/builtins/internal/support"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Clause 20.4: Symbol objects.

func installSymbol(a *Agent) {
	constructor, proto := a.DefineClass("Symbol", 0, callSymbol, ecmascript.SymbolConstructor, ecmascript.SymbolPrototype)
	constructor.Method("for", 1, symbolFor)
	constructor.Method("keyFor", 1, symbolKeyFor)
	for _, symbol := range []Value{
		heap.SymbolAsyncIterator, heap.SymbolHasInstance, heap.SymbolIsConcatSpreadable, heap.SymbolIterator,
		heap.SymbolMatch, heap.SymbolMatchAll, heap.SymbolReplace, heap.SymbolSearch, heap.SymbolSpecies,
		heap.SymbolSplit, heap.SymbolToPrimitive, heap.SymbolToStringTag, heap.SymbolUnscopables,
		heap.SymbolDispose, heap.SymbolAsyncDispose,
	} {
		constructor.Constant(strings.TrimPrefix(a.GoString(a.SymbolDescription(symbol)), "Symbol."), symbol)
	}
	proto.Method("toString", 0, symbolToString)
	proto.Method("valueOf", 0, func(a *Agent, c Call) Value { return thisSymbol(a, c, "Symbol.prototype.valueOf") })
	proto.Getter("description", symbolDescription)
	proto.Tag("Symbol")
	toPrimitive := a.NewFunction("[Symbol.toPrimitive]", 1, func(a *Agent, c Call) Value {
		return thisSymbol(a, c, "Symbol.prototype [ @@toPrimitive ]")
	})
	a.Put(proto.Object, heap.SymbolToPrimitive, toPrimitive, heap.Configurable)
}

func callSymbol(a *Agent, c Call) Value {
	if !c.NewTarget.IsUndefined() {
		return a.TypeError("Symbol is not a constructor")
	}
	description := c.Arg(0)
	if !description.IsUndefined() {
		if description = a.ToString(description); description.Thrown() {
			return description
		}
	}
	return a.NewSymbol(description)
}

func symbolFor(a *Agent, c Call) Value {
	key, err := a.ToText(c.Arg(0))
	if err.Thrown() {
		return err
	}
	return a.SymbolFor(key)
}

func symbolKeyFor(a *Agent, c Call) Value {
	symbol := c.Arg(0)
	if !symbol.IsSymbol() {
		return a.TypeError("%s is not a symbol", a.Describe(symbol))
	}
	if !a.IsRegisteredSymbol(symbol) {
		return value.Undefined
	}
	return a.SymbolDescription(symbol)
}

func thisSymbol(a *Agent, c Call, method string) Value {
	switch {
	case c.This.IsSymbol():
		return c.This
	case a.ClassOf(c.This) == heap.ClassSymbol:
		return a.Internal(c.This, 0)
	}
	return a.TypeError("%s requires that 'this' be a Symbol", method)
}

func symbolToString(a *Agent, c Call) Value {
	symbol := thisSymbol(a, c, "Symbol.prototype.toString")
	if symbol.Thrown() {
		return symbol
	}
	description := a.SymbolDescription(symbol)
	if description.IsUndefined() {
		description = value.EmptyString
	}
	return support.Concat(a, a.Key("Symbol("), description, a.Key(")"))
}

func symbolDescription(a *Agent, c Call) Value {
	symbol := thisSymbol(a, c, "Symbol.prototype.description")
	if symbol.Thrown() {
		return symbol
	}
	return a.SymbolDescription(symbol)
}
