package ecmascript

import (
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Descriptor is a property descriptor (6.2.6). A field that it does not have is undefined, or an unset flag.
type Descriptor struct {
	Value, Get, Set Value
	// Flags holds Writable, Enumerable and Configurable.
	Flags heap.Flags
	Has   Fields
}

// Fields says which fields a descriptor has.
type Fields uint8

// The fields of a descriptor. The first three have the bits of the flags they stand for.
const (
	HasWritable Fields = 1 << iota
	HasEnumerable
	HasConfigurable
	HasValue
	HasGet
	HasSet
)

// Data returns a complete data descriptor.
func Data(v Value, flags heap.Flags) Descriptor {
	return Descriptor{Value: v, Flags: flags, Has: HasValue | HasWritable | HasEnumerable | HasConfigurable}
}

// Accessor returns a complete accessor descriptor.
func Accessor(get, set Value, flags heap.Flags) Descriptor {
	flags &= heap.Enumerable | heap.Configurable
	return Descriptor{Get: get, Set: set, Flags: flags, Has: HasGet | HasSet | HasEnumerable | HasConfigurable}
}

// IsAccessor reports whether d has a getter or a setter field.
func (d Descriptor) IsAccessor() bool { return d.Has&(HasGet|HasSet) != 0 }

// IsData reports whether d has a value or a writable field.
func (d Descriptor) IsData() bool { return d.Has&(HasValue|HasWritable) != 0 }

// Writable reports whether d says that the property is writable.
func (d Descriptor) Writable() bool { return d.Flags&heap.Writable != 0 }

// Enumerable reports whether d says that the property is enumerable.
func (d Descriptor) Enumerable() bool { return d.Flags&heap.Enumerable != 0 }

// Configurable reports whether d says that the property is configurable.
func (d Descriptor) Configurable() bool { return d.Flags&heap.Configurable != 0 }

// Complete fills in the fields that d does not have with their defaults.
func (d Descriptor) Complete() Descriptor {
	if d.IsAccessor() {
		return Accessor(d.Get, d.Set, d.Flags)
	}
	return Data(d.Value, d.Flags)
}

// over returns the complete descriptor that results from applying d to an existing property.
func (d Descriptor) over(current Descriptor) Descriptor {
	given := heap.Flags(d.Has) & heap.Plain
	d.Flags = d.Flags&given | current.Flags&^given
	if d.Has&HasValue == 0 {
		d.Value = current.Value
	}
	if d.Has&HasGet == 0 {
		d.Get = current.Get
	}
	if d.Has&HasSet == 0 {
		d.Set = current.Set
	}
	if !d.IsAccessor() && !d.IsData() {
		d.Has = current.Has
	}
	return d.Complete()
}

// IsCompatibleDescriptor reports whether d may be applied to a property that is current, or is not found.
func (a *Agent) IsCompatibleDescriptor(extensible bool, d, current Descriptor, found bool) bool {
	if !found {
		return extensible
	}
	if current.Configurable() {
		return true
	}
	next := d.over(current)
	switch {
	case next.IsAccessor() != current.IsAccessor(), (next.Flags^current.Flags)&^heap.Writable != 0:
		return false
	case current.IsAccessor():
		return next.Get == current.Get && next.Set == current.Set
	}
	return current.Writable() || !next.Writable() && a.SameValue(next.Value, current.Value)
}

// descriptorFields is in the order that the specification reads them.
var descriptorFields = [...]struct {
	key   Value
	field Fields
}{
	{heap.KeyEnumerable, HasEnumerable}, {heap.KeyConfigurable, HasConfigurable}, {heap.KeyValue, HasValue},
	{heap.KeyWritable, HasWritable}, {heap.KeyGet, HasGet}, {heap.KeySet, HasSet},
}

// ToPropertyDescriptor reads a descriptor from an object.
func (a *Agent) ToPropertyDescriptor(o Value) (d Descriptor, err Value) {
	if !o.IsObject() {
		return d, a.TypeError("Property description must be an object: %s", a.Describe(o))
	}
	for _, f := range descriptorFields {
		if has := a.HasProperty(o, f.key); has.Thrown() {
			return d, has
		} else if has == value.False {
			continue
		}
		d.Has |= f.field
		switch v := a.Get(o, f.key); {
		case v.Thrown():
			return d, v
		case f.field == HasValue:
			d.Value = v
		case f.field == HasGet:
			if d.Get = v; v != value.Undefined && !a.IsCallable(v) {
				return d, a.TypeError("Getter must be a function: %s", a.Describe(v))
			}
		case f.field == HasSet:
			if d.Set = v; v != value.Undefined && !a.IsCallable(v) {
				return d, a.TypeError("Setter must be a function: %s", a.Describe(v))
			}
		case a.ToBoolean(v):
			d.Flags |= heap.Flags(f.field)
		}
	}
	if d.IsAccessor() && d.IsData() {
		return d, a.TypeError("Invalid property descriptor. Cannot both specify accessors and a value or writable attribute")
	}
	return d, value.Undefined
}

// FromPropertyDescriptor returns a descriptor as an object.
func (a *Agent) FromPropertyDescriptor(d Descriptor) Value {
	o := a.NewPlainObject()
	add := func(field Fields, key, v Value) {
		if d.Has&field != 0 {
			a.AddProperty(o, key, v, heap.Plain)
		}
	}
	add(HasValue, heap.KeyValue, d.Value)
	add(HasWritable, heap.KeyWritable, value.Bool(d.Writable()))
	add(HasGet, heap.KeyGet, d.Get)
	add(HasSet, heap.KeySet, d.Set)
	add(HasEnumerable, heap.KeyEnumerable, value.Bool(d.Enumerable()))
	add(HasConfigurable, heap.KeyConfigurable, value.Bool(d.Configurable()))
	return o
}
