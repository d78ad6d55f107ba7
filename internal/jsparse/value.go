package jsparse

import (
	"maps"
	"slices"

	"github.com/grafana/sobek/ast"
)

// A value is what static analysis knows about a JavaScript value.
type value struct {
	properties map[string]*value
	// bases have further properties: a prototype, a spread, an export *, or the branches of a condition.
	bases []*value

	isUnknown    bool // nothing is known but the properties assigned since
	isDynamic    bool // it has properties with unknown names
	isExports    bool // it is module or module.exports
	omitsDefault bool // it is the result of export *

	text     *string  // of a string
	keysOf   *value   // of the array that Object.keys returns
	closure  *closure // of a function or a class's constructor
	builtin  string   // the name of a global, such as Object.assign
	instance *value   // of a class: its methods and fields

	load   func() *value // of a lazy value, until it is resolved
	loaded *value
}

type closure struct {
	parameters *ast.ParameterList
	body       ast.Node
	scope      *scope
	isArrow    bool
	isActive   bool
}

func newObject() *value                 { return &value{} }
func newUnknown() *value                { return &value{isUnknown: true} }
func newString(text string) *value      { return &value{text: &text} }
func newLazy(load func() *value) *value { return &value{load: load} }

// resolve loads a lazy value. One that depends on itself is unknown.
func (v *value) resolve() *value {
	if v != nil && v.load != nil {
		load := v.load
		v.load, v.loaded = nil, newUnknown()
		v.loaded = load().resolve()
	}
	if v != nil && v.loaded != nil {
		return v.loaded
	}
	return v
}

func (v *value) isLazy() bool { return v.load != nil || v.loaded != nil }

func (v *value) inherit(base *value) { v.bases = append(v.bases, base) }

func (v *value) setProperty(name string, property *value) {
	if v.properties == nil {
		v.properties = map[string]*value{}
	}
	v.properties[name] = property
}

// listHolders returns v and its transitive bases, each once. For the key "default" it leaves out those of an export *.
func (v *value) listHolders(key string) []*value {
	holders := []*value{v.resolve()}
	visited := map[*value]bool{holders[0]: true}
	for i := 0; i < len(holders); i++ {
		for _, base := range slices.Backward(holders[i].bases) {
			if base = base.resolve(); !visited[base] && (key != "default" || !base.omitsDefault) {
				holders, visited[base] = append(holders, base), true
			}
		}
	}
	return holders
}

// findProperty returns nil if v is not known to have the property.
func (v *value) findProperty(name string) *value {
	for _, holder := range v.listHolders(name) {
		if property := holder.properties[name]; property != nil {
			return property
		}
	}
	return nil
}

// getProperty is lazy where the lookup could load another file.
func (v *value) getProperty(name string) *value {
	switch {
	case v.properties[name] != nil:
		return v.properties[name]
	case v.builtin != "":
		return &value{builtin: v.builtin + "." + name, isUnknown: true}
	case name == "prototype" && v.instance != nil:
		return v.instance
	case !v.isLazy() && len(v.bases) == 0:
		return newUnknown()
	}
	return newLazy(func() *value {
		if property := v.findProperty(name); property != nil {
			return property
		}
		return newUnknown()
	})
}

func (v *value) listKeys() (keys []string, isDynamic bool) {
	for _, holder := range v.listHolders("") {
		keys = append(keys, slices.Sorted(maps.Keys(holder.properties))...)
		isDynamic = isDynamic || holder.isDynamic || holder.isUnknown
	}
	return keys, isDynamic
}

// mergeValues returns a value that stands for either of two, of which one may be nil.
func mergeValues(first, second *value) *value {
	switch {
	case first == nil || first == second:
		return second
	case second == nil:
		return first
	case second.closure != nil && (first.isUnknown || first.isLazy() || first.closure != nil), second.isExports:
		// Compilers define a helper as existing || function () {...}.
		return second
	case first.isExports:
		return first
	}
	return &value{bases: []*value{first, second}}
}

// A scope holds the variables of a function or a block.
type scope struct {
	parent     *scope
	variables  map[string]*value
	isFunction bool
	result     *value // what the function returns
}

func newScope(parent *scope, isFunction bool) *scope {
	return &scope{parent: parent, variables: map[string]*value{}, isFunction: isFunction}
}

// findOwner returns the scope that declares name, or else the outermost.
func (s *scope) findOwner(name string) *scope {
	for s.parent != nil && s.variables[name] == nil {
		s = s.parent
	}
	return s
}

func (s *scope) findFunctionScope() *scope {
	for !s.isFunction {
		s = s.parent
	}
	return s
}

func (s *scope) getVariable(name string) *value {
	if found := s.findOwner(name).variables[name]; found != nil {
		return found
	}
	return &value{builtin: name, isUnknown: true}
}
