package reflection

import (
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Clause 10.5: the internal methods of a proxy.

var (
	trapGetPrototypeOf           = heap.StaticKey("getPrototypeOf")
	trapSetPrototypeOf           = heap.StaticKey("setPrototypeOf")
	trapIsExtensible             = heap.StaticKey("isExtensible")
	trapPreventExtensions        = heap.StaticKey("preventExtensions")
	trapGetOwnPropertyDescriptor = heap.StaticKey("getOwnPropertyDescriptor")
	trapDefineProperty           = heap.StaticKey("defineProperty")
	trapHas                      = heap.StaticKey("has")
	trapGet                      = heap.StaticKey("get")
	trapSet                      = heap.StaticKey("set")
	trapDeleteProperty           = heap.StaticKey("deleteProperty")
	trapOwnKeys                  = heap.StaticKey("ownKeys")
	trapApply                    = heap.StaticKey("apply")
	trapConstruct                = heap.StaticKey("construct")
)

type proxyMethods struct{}

func (proxyMethods) GetPrototypeOf(a *Agent, proxy Value) Value {
	t := findTrap(a, proxy, trapGetPrototypeOf)
	if t.absent() {
		return a.GetPrototypeOf(t.target)
	}
	proto := t.call(t.target)
	if proto.Thrown() {
		return proto
	}
	if !proto.IsObject() && proto != value.Null {
		return t.violation("trap returned neither object nor null")
	}
	if err := t.checkPrototype(proto, "proxy target is non-extensible but the trap did not return its actual prototype"); err.Thrown() {
		return err
	}
	return proto
}

func (proxyMethods) SetPrototypeOf(a *Agent, proxy, proto Value) Value {
	t := findTrap(a, proxy, trapSetPrototypeOf)
	if t.absent() {
		return a.SetPrototypeOf(t.target, proto)
	}
	if done := t.test(t.target, proto); done != value.True {
		return done
	}
	return t.checkPrototype(proto, "trap returned truish for setting a new prototype on the non-extensible proxy target")
}

// checkPrototype returns True unless the target is non-extensible and has another prototype.
func (t trap) checkPrototype(proto Value, complaint string) Value {
	if extensible := t.a.IsExtensible(t.target); extensible != value.False {
		return extensible
	}
	switch actual := t.a.GetPrototypeOf(t.target); {
	case actual.Thrown():
		return actual
	case actual != proto:
		return t.violation(complaint)
	}
	return value.True
}

func (proxyMethods) IsExtensible(a *Agent, proxy Value) Value {
	t := findTrap(a, proxy, trapIsExtensible)
	if t.absent() {
		return a.IsExtensible(t.target)
	}
	claimed := t.test(t.target)
	if claimed.Thrown() {
		return claimed
	}
	actual := a.IsExtensible(t.target)
	if !actual.Thrown() && actual != claimed {
		return t.violation("trap result does not reflect extensibility of proxy target (which is '%s')", actual)
	}
	return actual
}

func (proxyMethods) PreventExtensions(a *Agent, proxy Value) Value {
	t := findTrap(a, proxy, trapPreventExtensions)
	if t.absent() {
		return a.PreventExtensions(t.target)
	}
	if done := t.test(t.target); done != value.True {
		return done
	}
	switch extensible := a.IsExtensible(t.target); {
	case extensible.Thrown():
		return extensible
	case extensible == value.True:
		return t.violation("trap returned truish but the proxy target is extensible")
	}
	return value.True
}

func (proxyMethods) GetOwnProperty(a *Agent, proxy, key Value) (ecmascript.Descriptor, bool, Value) {
	t := findTrap(a, proxy, trapGetOwnPropertyDescriptor)
	if t.absent() {
		return a.GetOwnProperty(t.target, key)
	}
	var none ecmascript.Descriptor
	result := t.call(t.target, a.KeyToValue(key))
	switch {
	case result.Thrown():
		return none, false, result
	case result.IsUndefined():
		return none, false, t.checkAbsence(key, "undefined")
	case !result.IsObject():
		return none, false, t.violation("trap returned neither object nor undefined for property '%s'", key)
	}
	actual, err := t.targetProperty(key)
	if err.Thrown() {
		return none, false, err
	}
	claimed, err := a.ToPropertyDescriptor(result)
	if err.Thrown() {
		return none, false, err
	}
	claimed = claimed.Complete()
	switch {
	case !actual.admits(a, claimed):
		err = t.violation("trap returned descriptor for property '%s' that is incompatible with the existing property in the proxy target", key)
	case claimed.Configurable():
	case !actual.fixed():
		err = t.violation("trap reported non-configurability for property '%s' which is either non-existent or configurable in the proxy target", key)
	case claimed.IsData() && !claimed.Writable() && actual.Writable():
		err = t.violation("trap reported non-configurable and writable for property '%s' which is non-configurable, non-writable in the proxy target", key)
	}
	return claimed, !err.Thrown(), err
}

// A property is what a proxy's target says about one key.
type property struct {
	ecmascript.Descriptor
	found, targetExtensible bool
}

func (t trap) targetProperty(key Value) (property, Value) {
	descriptor, found, err := t.a.GetOwnProperty(t.target, key)
	if err.Thrown() {
		return property{}, err
	}
	extensible := t.a.IsExtensible(t.target)
	if extensible.Thrown() {
		return property{}, extensible
	}
	return property{descriptor, found, extensible == value.True}, value.Undefined
}

// fixed reports whether the property exists and is not configurable.
func (p property) fixed() bool {
	return p.found && !p.Configurable()
}

func (p property) admits(a *Agent, d ecmascript.Descriptor) bool {
	return a.IsCompatibleDescriptor(p.targetExtensible, d, p.Descriptor, p.found)
}

// checkAbsence throws if a trap denies, with the given answer, a property that the target cannot lose.
func (t trap) checkAbsence(key Value, answer string) Value {
	descriptor, found, err := t.a.GetOwnProperty(t.target, key)
	if err.Thrown() || !found {
		return err
	}
	if !descriptor.Configurable() {
		return t.violation("trap returned "+answer+" for property '%s' which is non-configurable in the proxy target", key)
	}
	switch extensible := t.a.IsExtensible(t.target); {
	case extensible.Thrown():
		return extensible
	case extensible == value.False:
		return t.violation("trap returned "+answer+" for property '%s' but the proxy target is not extensible", key)
	}
	return value.Undefined
}

func (proxyMethods) DefineOwnProperty(a *Agent, proxy, key Value, d ecmascript.Descriptor) Value {
	t := findTrap(a, proxy, trapDefineProperty)
	if t.absent() {
		return a.DefineOwnProperty(t.target, key, d)
	}
	if done := t.test(t.target, a.KeyToValue(key), a.FromPropertyDescriptor(d)); done != value.True {
		return done
	}
	actual, err := t.targetProperty(key)
	switch {
	case err.Thrown():
		return err
	case !actual.found && !actual.targetExtensible:
		return t.violation("trap returned truish for adding property '%s'  to the non-extensible proxy target", key)
	case !actual.admits(a, d):
		return t.violation("trap returned truish for adding property '%s'  that is incompatible with the existing property in the proxy target", key)
	case d.Has&ecmascript.HasConfigurable != 0 && !d.Configurable() && !actual.fixed():
		return t.violation("trap returned truish for defining non-configurable property '%s' which is either non-existent or configurable in the proxy target", key)
	case actual.fixed() && actual.Writable() && d.Has&ecmascript.HasWritable != 0 && !d.Writable():
		return t.violation("trap returned truish for defining non-configurable property '%s' which cannot be non-writable, unless there exists a corresponding non-configurable, non-writable own property of the target object.", key)
	}
	return value.True
}

func (proxyMethods) HasProperty(a *Agent, proxy, key Value) Value {
	t := findTrap(a, proxy, trapHas)
	if t.absent() {
		return a.HasProperty(t.target, key)
	}
	has := t.test(t.target, a.KeyToValue(key))
	if has == value.False {
		if err := t.checkAbsence(key, "falsish"); err.Thrown() {
			return err
		}
	}
	return has
}

func (proxyMethods) GetWithReceiver(a *Agent, proxy, key, receiver Value) Value {
	t := findTrap(a, proxy, trapGet)
	if t.absent() {
		return a.GetWithReceiver(t.target, key, receiver)
	}
	result := t.call(t.target, a.KeyToValue(key), receiver)
	if result.Thrown() {
		return result
	}
	actual, found, err := a.GetOwnProperty(t.target, key)
	switch {
	case err.Thrown():
		return err
	case !found || actual.Configurable():
	case actual.IsData() && !actual.Writable() && !a.SameValue(result, actual.Value):
		return t.violation("property '%s' is a read-only and non-configurable data property on the proxy target but the proxy did not return its actual value (expected '%s' but got '%s')", key, actual.Value, result)
	case actual.IsAccessor() && actual.Get.IsUndefined() && !result.IsUndefined():
		return t.violation("property '%s' is a non-configurable accessor property on the proxy target and does not have a getter function, but the trap did not return 'undefined' (got '%s')", key, result)
	}
	return result
}

func (proxyMethods) SetWithReceiver(a *Agent, proxy, key, v, receiver Value) Value {
	t := findTrap(a, proxy, trapSet)
	if t.absent() {
		return a.SetWithReceiver(t.target, key, v, receiver)
	}
	if done := t.test(t.target, a.KeyToValue(key), v, receiver); done != value.True {
		return done
	}
	actual, found, err := a.GetOwnProperty(t.target, key)
	switch {
	case err.Thrown():
		return err
	case !found || actual.Configurable():
	case actual.IsData() && !actual.Writable() && !a.SameValue(v, actual.Value):
		return t.violation("trap returned truish for property '%s' which exists in the proxy target as a non-configurable and non-writable data property with a different value", key)
	case actual.IsAccessor() && actual.Set.IsUndefined():
		return t.violation("trap returned truish for property '%s' which exists in the proxy target as a non-configurable and non-writable accessor property without a setter", key)
	}
	return value.True
}

func (proxyMethods) Delete(a *Agent, proxy, key Value) Value {
	t := findTrap(a, proxy, trapDeleteProperty)
	if t.absent() {
		return a.Delete(t.target, key)
	}
	if done := t.test(t.target, a.KeyToValue(key)); done != value.True {
		return done
	}
	if err := t.checkAbsence(key, "truish"); err.Thrown() {
		return err
	}
	return value.True
}

func (proxyMethods) OwnKeys(a *Agent, proxy Value) ([]Value, Value) {
	keys, err := collectOwnKeys(a, proxy)
	// V8 collects the keys of the target, and then those of the proxy.
	a.CountKeySet(len(keys), false)
	a.CountKeySet(len(keys), true)
	return keys, err
}

func collectOwnKeys(a *Agent, proxy Value) ([]Value, Value) {
	t := findTrap(a, proxy, trapOwnKeys)
	if t.absent() {
		return a.OwnKeys(t.target)
	}
	result := t.call(t.target)
	if result.Thrown() {
		return nil, result
	}
	keys, err := a.ListFromArrayLike(result)
	if err.Thrown() {
		return nil, err
	}
	a.CountList(len(keys)) // the trap's result
	a.CountList(len(keys)) // the target's non-configurable keys
	listed := make(map[Value]bool, len(keys))
	for i, key := range keys {
		if !key.IsString() && !key.IsSymbol() {
			return nil, a.TypeError("%s is not a valid property name", a.Describe(key))
		}
		keys[i] = a.ToPropertyKey(key)
		listed[keys[i]] = true
	}
	if len(listed) < len(keys) {
		return nil, t.violation("trap returned duplicate entries")
	}
	return keys, t.checkKeys(listed)
}

// checkKeys throws unless listed has every key that the target cannot lose,
// and no key that it cannot gain.
func (t trap) checkKeys(listed map[Value]bool) Value {
	extensible := t.a.IsExtensible(t.target)
	if extensible.Thrown() {
		return extensible
	}
	actual, err := t.a.OwnKeys(t.target)
	if err.Thrown() {
		return err
	}
	var missing []Value
	for _, key := range actual {
		descriptor, found, err := t.a.GetOwnProperty(t.target, key)
		if err.Thrown() {
			return err
		}
		if !listed[key] && (extensible == value.False || found && !descriptor.Configurable()) {
			missing = append(missing, key)
		}
	}
	if len(missing) > 0 {
		return t.violation("trap result did not include '%s'", missing[0])
	}
	if extensible == value.False && len(listed) > len(actual) {
		return t.violation("trap returned extra keys but proxy target is non-extensible")
	}
	return value.Undefined
}

// Call allocates nothing without a trap and leaves the collector free to move
// things, because the profiler's driver runs whole turns through such a proxy.
func (proxyMethods) Call(a *Agent, proxy, this Value, args []Value) Value {
	switch t := findTrap(a, proxy, trapApply); {
	case t.function.Thrown():
		return t.function
	case t.absent():
		return a.CallMoving(t.target, this, args...)
	default:
		return a.CallMoving(t.function, t.handler, t.target, this, a.ArrayOf(args...))
	}
}

func (proxyMethods) Construct(a *Agent, proxy, newTarget Value, args []Value) Value {
	t := findTrap(a, proxy, trapConstruct)
	if t.absent() {
		return a.Construct(t.target, newTarget, args...)
	}
	result := t.call(t.target, a.ArrayOf(args...), newTarget)
	if !result.Thrown() && !result.IsObject() {
		return t.violation("trap returned non-object ('%s')", result)
	}
	return result
}
