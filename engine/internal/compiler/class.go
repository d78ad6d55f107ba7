package compiler

import (
	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/unistring"

	"gcprof/engine/internal/bytecode"
)

// A class holds the hidden variables of a class's scope.
type class struct {
	literal            *ast.ClassLiteral
	instance, static   side
	defaultConstructor bool
	keys               map[*ast.FieldDefinition]*variable // computed keys, evaluated once
}

// A side is what the instances, or the class itself, get.
type side struct {
	home *variable
	// brand is a private name that marks the owners of private methods, or nil if there are none.
	brand *variable
	// initializer holds the function that defines the instances' fields, or is nil.
	initializer *variable
	elements    []ast.ClassElement // fields and static blocks
}

// A privateName says how a #name is stored. Methods and accessors live in the
// class's scope, and the object only carries the brand, as in V8.
type privateName struct {
	key                    *variable // the field's name, or the brand
	method, getter, setter *variable
}

func (p *privateName) isField() bool { return p.method == nil && p.getter == nil && p.setter == nil }

func (k *class) side(static bool) *side {
	if static {
		return &k.static
	}
	return &k.instance
}

func privateText(id *ast.PrivateIdentifier) name {
	return unistring.NewFromString("#" + id.Name.String())
}

func isConstructor(m *ast.MethodDefinition) bool {
	key, ok := m.Key.(*ast.StringLiteral)
	return ok && !m.Static && !m.Computed && key.Value == "constructor"
}

// class pushes a class's constructor.
func (c *compiler) class(literal *ast.ClassLiteral, n naming) {
	defer func(strict bool) { c.fn.strict = strict }(c.fn.strict)
	c.fn.strict = true
	defer c.release(c.fn.nextTemporary)
	c.at(literal.Class)
	s := c.enterScope()
	var binding *variable
	if literal.Name != nil {
		binding = s.declare(literal.Name.Name, kindConst)
		n = naming{text: literal.Name.Name}
	}
	position := c.offset(literal.Class)
	if literal.SuperClass != nil {
		c.expression(literal.SuperClass)
		position = c.position
	} else {
		c.emit(bytecode.Hole)
	}
	k := c.declareClass(literal, n.text)
	c.constructor(k, n)
	c.position = position
	c.emit(bytecode.NewClass)
	c.emitVariable(opInitVariable, k.instance.home)
	c.emitVariable(opInitVariable, k.static.home)
	for _, element := range literal.Body {
		c.classElement(k, element)
	}
	if k.instance.initializer != nil {
		c.fieldInitializer(k, &k.instance, "<instance_members_initializer>")
		c.emitVariable(opInitVariable, k.instance.initializer)
	}
	constructor := func() { c.emitVariable(opGetVariable, k.static.home) }
	if binding != nil {
		constructor()
		c.emitVariable(opInitVariable, binding)
	}
	c.addBrand(k.static.brand, constructor)
	if len(k.static.elements) > 0 {
		constructor()
		c.fieldInitializer(k, &k.static, "<static_initializer>")
		c.callAndDiscard(0)
	}
	constructor()
	c.exitScope()
}

func (c *compiler) callAndDiscard(arguments int32) {
	c.emit(bytecode.Call, arguments, 0, c.name(""))
	c.emit(bytecode.Pop)
}

// declareClass declares the hidden variables and creates the private names.
func (c *compiler) declareClass(literal *ast.ClassLiteral, className name) *class {
	s := c.scope
	k := &class{literal: literal, keys: map[*ast.FieldDefinition]*variable{}}
	k.instance.home, k.static.home = s.hidden("%prototype", kindConst), s.hidden("%class", kindConst)
	for _, element := range literal.Body {
		switch e := element.(type) {
		case *ast.ClassStaticBlock:
			k.static.elements = append(k.static.elements, e)
		case *ast.FieldDefinition:
			k.side(e.Static).elements = append(k.side(e.Static).elements, e)
			if id, ok := e.Key.(*ast.PrivateIdentifier); ok {
				v := c.declarePrivate(id, nil)
				v.private.key = v
				c.newPrivateName(v, v.name)
			}
		case *ast.MethodDefinition:
			if id, ok := e.Key.(*ast.PrivateIdentifier); ok {
				owner := k.side(e.Static)
				if owner.brand == nil {
					owner.brand = s.hidden("%brand", kindConst)
					c.newPrivateName(owner.brand, className)
				}
				c.declarePrivateMethod(id, e.Kind, owner.brand)
			}
		}
	}
	if len(k.instance.elements) > 0 {
		k.instance.initializer = s.hidden("%fields", kindConst)
	}
	return k
}

func (c *compiler) newPrivateName(v *variable, description name) {
	c.emit(bytecode.NewPrivateName, c.name(description))
	c.emitVariable(opInitVariable, v)
}

// declarePrivate declares a #name, which may exist already if completes says that it is half of an accessor.
func (c *compiler) declarePrivate(id *ast.PrivateIdentifier, completes func(*privateName) bool) *variable {
	v := c.scope.declare(privateText(id), kindConst)
	if v.private == nil {
		v.private = &privateName{}
	} else if completes == nil || !completes(v.private) {
		c.fail(id.Idx, "Identifier '%s' has already been declared", v.name)
	}
	return v
}

func (c *compiler) declarePrivateMethod(id *ast.PrivateIdentifier, kind ast.PropertyKind, brand *variable) {
	v := c.declarePrivate(id, func(p *privateName) bool {
		return p.key == brand && p.method == nil && kind != ast.PropertyKindMethod && *p.function(kind) == nil
	})
	v.private.key = brand
	*v.private.function(kind) = c.scope.hidden(v.name, kindConst)
}

func (p *privateName) function(kind ast.PropertyKind) **variable {
	switch kind {
	case ast.PropertyKindGet:
		return &p.getter
	case ast.PropertyKindSet:
		return &p.setter
	}
	return &p.method
}

func (c *compiler) constructor(k *class, n naming) {
	literal := k.literal
	flags := bytecode.Method | bytecode.ClassConstructor
	if literal.SuperClass != nil {
		flags |= bytecode.Derived
	}
	d := description{flags: flags, position: literal.Class}
	k.defaultConstructor = true
	for _, element := range literal.Body {
		if m, ok := element.(*ast.MethodDefinition); ok && isConstructor(m) {
			if !k.defaultConstructor {
				c.fail(m.Idx, "A class may only have one constructor")
			}
			d, k.defaultConstructor = c.describeFunction(m.Body, flags), false
		}
	}
	if k.defaultConstructor && literal.SuperClass != nil {
		d.parameters = &ast.ParameterList{Rest: &ast.Identifier{Name: "%rest"}}
		d.generate = func() {
			c.superConstructor()
			c.emit(bytecode.GetLocal, c.fn.rest)
			c.emit(bytecode.ConstructSpread, 0, 0, c.name("Super constructor"))
			c.bindThis()
			c.emit(bytecode.Pop)
		}
	}
	d.source, d.start, d.home, d.class = literal.Source, literal.Class, k.instance.home, k
	c.namedClosure(d, n, bytecode.PlainMethod)
}

// classElement defines a method, or evaluates the computed key of a field.
func (c *compiler) classElement(k *class, element ast.ClassElement) {
	switch e := element.(type) {
	case *ast.FieldDefinition:
		if _, private := e.Key.(*ast.PrivateIdentifier); private {
			return
		}
		if _, known := fieldName(e.Key); !known {
			k.keys[e] = c.scope.hidden("%key", kindConst)
			c.propertyKey(e.Key)
			c.emitVariable(opInitVariable, k.keys[e])
		}
	case *ast.MethodDefinition:
		home := k.side(e.Static).home
		if id, private := e.Key.(*ast.PrivateIdentifier); private {
			c.method(e.Body, e.Kind, home, naming{text: privateText(id)})
			c.emitVariable(opInitVariable, *c.privateName(id).function(e.Kind))
		} else if !isConstructor(e) {
			defer c.release(c.fn.nextTemporary)
			c.emitVariable(opGetVariable, home)
			c.method(e.Body, e.Kind, home, c.keyNaming(e.Key))
			c.emit(bytecode.DefineMethod, methodKinds[e.Kind], 0)
		}
	}
}

// fieldInitializer pushes a method that defines one side's fields and runs its static blocks.
func (c *compiler) fieldInitializer(k *class, s *side, title name) {
	d := description{
		name: title, flags: bytecode.Method, start: k.literal.Class, position: k.literal.Class,
		home: s.home, initializer: true,
	}
	each := d
	d.generate = func() {
		for _, element := range s.elements {
			c.this()
			switch e := element.(type) {
			case *ast.FieldDefinition:
				c.field(k, e)
			case *ast.ClassStaticBlock:
				each.body, each.vars = e.Block.List, e.DeclarationList
				c.closure(each)
				c.callAndDiscard(0)
			}
		}
	}
	c.closure(d)
}

// field pops an object and defines the field on it.
func (c *compiler) field(k *class, e *ast.FieldDefinition) {
	value := func(n naming) {
		if e.Initializer == nil {
			c.emit(bytecode.Undefined)
		} else {
			c.namedExpression(e.Initializer, n)
		}
		c.at(e.Idx)
	}
	if id, ok := e.Key.(*ast.PrivateIdentifier); ok {
		c.emitVariable(opGetVariable, c.privateName(id).key)
		value(naming{text: privateText(id)})
		c.emit(bytecode.DefinePrivate)
		return
	}
	if key, ok := fieldName(e.Key); ok {
		value(naming{text: key})
		c.emit(bytecode.DefineField, c.name(key))
		return
	}
	key := func() { c.emitVariable(opGetVariable, k.keys[e]) }
	key()
	value(naming{key: key})
	c.emit(bytecode.DefineElement)
}

// initializeInstance gives this the class's brand and fields.
func (c *compiler) initializeInstance(k *class) {
	c.addBrand(k.instance.brand, c.this)
	if k.instance.initializer != nil {
		c.this()
		c.emitVariable(opGetVariable, k.instance.initializer)
		c.callAndDiscard(0)
	}
}

func (c *compiler) addBrand(brand *variable, object func()) {
	if brand != nil {
		object()
		c.emitVariable(opGetVariable, brand)
		c.emit(bytecode.True)
		c.emit(bytecode.DefinePrivate)
	}
}

func (c *compiler) privateName(id *ast.PrivateIdentifier) *privateName {
	text := privateText(id)
	for s := c.scope; s != nil; s = s.parent {
		if v := s.byName[text]; v != nil {
			return v.private
		}
	}
	c.fail(id.Idx, "Private field '%s' must be declared in an enclosing class", text)
	return nil
}

// checkBrand throws unless the object, depth places below the top, has the class's private methods.
func (c *compiler) checkBrand(p *privateName, depth int32) {
	c.emit(bytecode.Pick, depth)
	c.emitVariable(opGetVariable, p.key)
	c.emit(bytecode.GetPrivate, 0, 1)
	c.emit(bytecode.Pop)
}

// getPrivate replaces the object on the stack with its private member.
func (c *compiler) getPrivate(id *ast.PrivateIdentifier) {
	p := c.privateName(id)
	c.at(id.Idx)
	if p.isField() {
		c.emitVariable(opGetVariable, p.key)
		c.emit(bytecode.GetPrivate)
		return
	}
	c.checkBrand(p, 0)
	switch {
	case p.method != nil:
		c.emit(bytecode.Pop)
		c.emitVariable(opGetVariable, p.method)
	case p.getter != nil:
		c.emitVariable(opGetVariable, p.getter)
		c.emit(bytecode.Call, 0, 0, c.name(""))
	default:
		c.throwError(bytecode.TypeError, "'"+privateText(id).String()+"' was defined without a getter")
	}
}

// setPrivate pops an object and a value for its private member.
func (c *compiler) setPrivate(id *ast.PrivateIdentifier) {
	p := c.privateName(id)
	value := c.save()
	defer c.release(value)
	if p.isField() {
		c.emitVariable(opGetVariable, p.key)
		c.emit(bytecode.GetLocal, value)
		c.emit(bytecode.SetPrivate)
		return
	}
	c.checkBrand(p, 0)
	switch {
	case p.setter != nil:
		c.emitVariable(opGetVariable, p.setter)
		c.emit(bytecode.GetLocal, value)
		c.callAndDiscard(1)
		return
	case p.method != nil:
		c.throwError(bytecode.TypeError, "Private method '"+privateText(id).String()+"' is not writable")
	default:
		c.throwError(bytecode.TypeError, "'"+privateText(id).String()+"' was defined without a setter")
	}
	c.emit(bytecode.Pop)
}
