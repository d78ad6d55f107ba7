package vm

import (
	"slices"

	"gcprof/engine/internal/value"
)

// This file is clause 16.2.1.5.3: modules run depth first, a cycle completes as one, and top-level await delays only what depends on it.

// An evaluation is a module's progress through Evaluate.
type evaluation struct {
	visit, ancestor int
	cycleRoot       *Module
	// asyncOrder is positive while the module waits or runs asynchronously, and ranks those that become ready together.
	asyncOrder   int
	pending      int
	asyncParents []*Module
	failed       bool
	// failure is what the module threw, and promise what Evaluate returned.
	failure, promise Value
}

// Evaluate runs a linked module after all that it imports, and returns a promise of its completion.
func (m *Machine) Evaluate(module *Module) Value {
	if module.status >= EvaluatingAsync && module.cycleRoot != nil {
		module = module.cycleRoot
	}
	if module.promise != value.Undefined {
		return module.promise
	}
	module.promise = m.a.NewPromise()
	var stack []*Module
	switch thrown := m.evaluateInner(module, &stack); {
	case thrown.Thrown():
		for _, failed := range stack {
			failed.status, failed.failed, failed.failure = Evaluated, true, thrown.Caught()
		}
		m.a.RejectPromise(module.promise, thrown.Caught())
	case module.asyncOrder == 0:
		m.a.ResolvePromise(module.promise, value.Undefined)
	}
	return module.promise
}

func (m *Machine) evaluateInner(module *Module, stack *[]*Module) Value {
	if module.failed {
		return value.Throw(module.failure)
	}
	if module.status != Linked {
		return value.Undefined
	}
	m.moduleClock++
	module.status, module.visit, module.ancestor = Evaluating, m.moduleClock, m.moduleClock
	*stack = append(*stack, module)
	for _, required := range module.requested {
		if thrown := m.evaluateInner(required, stack); thrown.Thrown() {
			return thrown
		}
		if required.status != Evaluating {
			if required = required.cycleRoot; required.failed {
				return value.Throw(required.failure)
			}
		} else if slices.Contains(*stack, required) { // else an outer Evaluate is running it
			module.ancestor = min(module.ancestor, required.ancestor)
		}
		if required.asyncOrder > 0 {
			module.pending++
			required.asyncParents = append(required.asyncParents, module)
		}
	}
	if module.pending > 0 || module.awaits() {
		m.moduleClock++
		module.asyncOrder = m.moduleClock
	}
	if module.pending == 0 {
		if thrown := m.execute(module); thrown.Thrown() {
			return thrown
		}
	}
	for done := module.ancestor != module.visit; !done; {
		member := (*stack)[len(*stack)-1]
		*stack, done = (*stack)[:len(*stack)-1], member == module
		if member.status, member.cycleRoot = Evaluated, module; member.asyncOrder > 0 {
			member.status = EvaluatingAsync
		}
	}
	return value.Undefined
}

// execute runs a module's body, or starts it if it awaits.
func (m *Machine) execute(module *Module) Value {
	if module.synthetic != nil {
		return module.synthetic(module)
	}
	result := m.a.Call(m.instantiate(m.newCode(module.record.Body, module.unit), module.scope), value.Undefined)
	if module.awaits() && !result.Thrown() {
		m.then(result, value.Int(module.index), m.natives.moduleFinished)
	}
	return result
}

func (m *Machine) finishAsyncModule(index, outcome Value, fulfilled bool) Value {
	module := m.modules[index.Int()]
	if !fulfilled {
		m.failAsyncModule(module, outcome)
		return value.Undefined
	}
	if module.status == Evaluated {
		return value.Undefined
	}
	m.completeAsyncModule(module)
	ready := module.gatherReady(nil)
	slices.SortFunc(ready, func(x, y *Module) int { return x.asyncOrder - y.asyncOrder })
	for _, parent := range ready {
		if parent.status == Evaluated {
			continue
		}
		if thrown := m.execute(parent); thrown.Thrown() {
			m.failAsyncModule(parent, thrown.Caught())
		} else if !parent.awaits() {
			m.completeAsyncModule(parent)
		}
	}
	return value.Undefined
}

// gatherReady appends the modules that wait for nothing else once this one is done.
func (module *Module) gatherReady(ready []*Module) []*Module {
	for _, parent := range module.asyncParents {
		if parent.failed || parent.cycleRoot.failed || slices.Contains(ready, parent) {
			continue
		}
		if parent.pending--; parent.pending == 0 {
			if ready = append(ready, parent); !parent.awaits() {
				ready = parent.gatherReady(ready)
			}
		}
	}
	return ready
}

func (m *Machine) completeAsyncModule(module *Module) {
	if module.status, module.asyncOrder = Evaluated, 0; module.promise != value.Undefined {
		m.a.ResolvePromise(module.promise, value.Undefined)
	}
}

func (m *Machine) failAsyncModule(module *Module, failure Value) {
	if module.status == Evaluated {
		return
	}
	module.status, module.asyncOrder, module.failed, module.failure = Evaluated, 0, true, failure
	if module.promise != value.Undefined {
		m.a.RejectPromise(module.promise, failure)
	}
	for _, parent := range module.asyncParents {
		m.failAsyncModule(parent, failure)
	}
}
