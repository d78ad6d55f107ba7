package compiler

import (
	"slices"
	"strings"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/unistring"

	"gcprof/engine/internal/bytecode"
)

// A naming is the name that an anonymous function or class gets from where it stands.
type naming struct {
	text name
	// key, if not nil, pushes a computed key to use instead.
	key func()
}

func isAnonymousDefinition(expression ast.Expression) bool {
	switch e := expression.(type) {
	case *ast.FunctionLiteral:
		return e.Name == nil
	case *ast.ClassLiteral:
		return e.Name == nil
	case *ast.ArrowFunctionLiteral:
		return true
	}
	return false
}

func (c *compiler) namedExpression(expression ast.Expression, n naming) {
	if isAnonymousDefinition(expression) {
		c.definition(expression, n)
	} else {
		c.expression(expression)
	}
}

// definition pushes a function or class expression.
func (c *compiler) definition(expression ast.Expression, n naming) {
	var d description
	switch e := expression.(type) {
	case *ast.ClassLiteral:
		c.class(e, n)
		return
	case *ast.ArrowFunctionLiteral:
		d = c.describeArrow(e)
	case *ast.FunctionLiteral:
		d = c.describeFunction(e, 0)
		d.ownName = e.Name != nil
	}
	c.namedClosure(d, n, bytecode.PlainMethod)
}

var namePrefixes = [...]string{bytecode.Getter: "get ", bytecode.Setter: "set "}

func (c *compiler) namedClosure(d description, n naming, kind int32) {
	if d.name == "" && n.key == nil {
		d.name = n.text
		if kind != bytecode.PlainMethod {
			d.name = unistring.NewFromString(namePrefixes[kind] + n.text.String())
		}
	}
	c.closure(d)
	if n.key != nil {
		n.key()
		c.emit(bytecode.NameFunction, kind)
	}
}

func isSpreadOrHole(element ast.Expression) bool { return element == nil || isSpread(element) }

// array pushes an array of the elements. A hidden one only carries arguments.
func (c *compiler) array(elements []ast.Expression, hidden bool) {
	position := c.position
	plain := slices.IndexFunc(elements, isSpreadOrHole)
	if plain < 0 {
		plain = len(elements)
	}
	plain = min(plain, maxOperands)
	for _, element := range elements[:plain] {
		c.expression(element)
	}
	c.position = position
	c.emit(bytecode.ArrayLiteral, int32(plain), flag(hidden))
	for index, element := range elements[plain:] {
		switch e := element.(type) {
		case nil:
			c.emit(bytecode.Hole)
			c.emit(bytecode.Append, 0, flag(hidden))
		case *ast.SpreadElement:
			c.expression(e.Expression)
			text := c.name("")
			if !hidden || index == 0 && plain == len(elements)-1 { // V8 names only a call's one, last spread
				text = c.describe(e.Expression)
				if hidden {
					c.position = position
				}
			}
			c.emit(bytecode.AppendSpread, 0, flag(hidden), text)
		default:
			c.expression(e)
			c.emit(bytecode.Append, 0, flag(hidden))
		}
	}
}

// propertyKey pushes a key, converted at once if that could be observed.
func (c *compiler) propertyKey(key ast.Expression) {
	c.expression(key)
	if _, isString := key.(*ast.StringLiteral); !isString {
		c.emit(bytecode.ToPropertyKey)
	}
}

// keyNaming pushes a property's key and returns the naming for its value. The caller releases temporaries.
func (c *compiler) keyNaming(key ast.Expression) naming {
	c.propertyKey(key)
	if literal, ok := key.(*ast.StringLiteral); ok {
		return naming{text: literal.Value}
	}
	slot := c.temporary()
	c.emit(bytecode.TeeLocal, slot)
	return naming{key: func() { c.emit(bytecode.GetLocal, slot) }}
}

var methodKinds = map[ast.PropertyKind]int32{
	ast.PropertyKindMethod: bytecode.PlainMethod, ast.PropertyKindGet: bytecode.Getter, ast.PropertyKindSet: bytecode.Setter,
}

func (c *compiler) method(literal *ast.FunctionLiteral, kind ast.PropertyKind, home *variable, n naming) {
	d := c.describeFunction(literal, bytecode.Method)
	d.home = home
	c.namedClosure(d, n, methodKinds[kind])
}

func isPrototypeProperty(p *ast.PropertyKeyed) bool {
	key, ok := p.Key.(*ast.StringLiteral)
	return ok && !p.Computed && p.Kind == ast.PropertyKindValue && key.Value == "__proto__"
}

// plainKey returns the key of a data property or method whose place in the object is known now.
func plainKey(property ast.Property) (name, bool) {
	switch p := property.(type) {
	case *ast.PropertyShort:
		return p.Name.Name, true
	case *ast.PropertyKeyed:
		if !isPrototypeProperty(p) && p.Kind != ast.PropertyKindGet && p.Kind != ast.PropertyKindSet {
			return fieldName(p.Key)
		}
	}
	return "", false
}

// object makes the leading plain properties in one step, and adds the others one by one.
func (c *compiler) object(e *ast.ObjectLiteral) {
	home := c.enterScope().hidden(homeName, kindConst)
	var keys []name
	for _, property := range e.Value {
		key, ok := plainKey(property)
		if !ok || len(keys) == maxOperands/2 || slices.Contains(keys, key) {
			break
		}
		keys = append(keys, key)
		c.propertyValue(property, home, naming{text: key})
	}
	others := e.Value[len(keys):]
	if len(keys) == 0 && len(others) > 0 && isSpread(others[0]) {
		c.expression(others[0].(*ast.SpreadElement).Expression)
		c.emitAt(e.LeftBrace, bytecode.CloneObject)
		others = others[1:]
	} else {
		out := c.fn.out
		out.KeyLists = append(out.KeyLists, keys)
		c.emitAt(e.LeftBrace, bytecode.ObjectLiteral, int32(len(keys)), int32(len(out.KeyLists)-1), int32(len(others)))
	}
	c.emitVariable(opInitHome, home)
	for _, property := range others {
		c.dup()
		c.addProperty(property, home)
	}
	c.exitScope()
}

func (c *compiler) propertyValue(property ast.Property, home *variable, n naming) {
	switch p := property.(type) {
	case *ast.PropertyShort:
		if p.Initializer != nil {
			c.fail(p.Name.Idx, "Invalid shorthand property initializer")
		}
		c.expression(&p.Name)
	case *ast.PropertyKeyed:
		if p.Kind == ast.PropertyKindValue {
			c.namedExpression(p.Value, n)
		} else {
			c.method(p.Value.(*ast.FunctionLiteral), p.Kind, home, n)
		}
	}
}

// addProperty pops an object and gives it the property.
func (c *compiler) addProperty(property ast.Property, home *variable) {
	if key, ok := plainKey(property); ok {
		c.propertyValue(property, home, naming{text: key})
		c.emit(bytecode.DefineField, c.name(key))
		return
	}
	switch p := property.(type) {
	case *ast.SpreadElement:
		c.expression(p.Expression)
		c.emit(bytecode.CopyProperties)
	case *ast.PropertyKeyed:
		if isPrototypeProperty(p) {
			c.expression(p.Value)
			c.emit(bytecode.SetLiteralPrototype)
			return
		}
		defer c.release(c.fn.nextTemporary)
		c.propertyValue(p, home, c.keyNaming(p.Key))
		if p.Kind == ast.PropertyKindValue {
			c.emit(bytecode.DefineElement)
		} else {
			c.emit(bytecode.DefineMethod, methodKinds[p.Kind], 1)
		}
	}
}

func (c *compiler) template(e *ast.TemplateLiteral) {
	if e.Tag != nil {
		c.taggedTemplate(e)
		return
	}
	started := e.Elements[0].Parsed != "" || len(e.Expressions) == 0
	if started {
		c.emit(bytecode.String, c.name(e.Elements[0].Parsed))
	}
	for index, expression := range e.Expressions {
		c.expression(expression)
		c.emit(bytecode.ToString)
		if started {
			c.emit(bytecode.Add)
		}
		started = true
		if text := e.Elements[index+1].Parsed; text != "" {
			c.emit(bytecode.String, c.name(text))
			c.emit(bytecode.Add)
		}
	}
}

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (c *compiler) taggedTemplate(e *ast.TemplateLiteral) {
	var template bytecode.Template
	for _, element := range e.Elements {
		var cooked *name
		if element.Valid {
			cooked = &element.Parsed
		}
		template.Raw = append(template.Raw, unistring.NewFromString(lineEndings.Replace(element.Literal)))
		template.Cooked = append(template.Cooked, cooked)
	}
	c.callee(e.Tag, nil)
	out := c.fn.out
	out.Templates = append(out.Templates, template)
	c.emitAt(e.OpenQuote, bytecode.TemplateObject, int32(len(out.Templates)-1))
	for _, expression := range e.Expressions {
		c.expression(expression)
	}
	c.emitAt(e.OpenQuote, bytecode.Call, int32(len(e.Expressions)+1), 0, c.describe(e.Tag))
}
