package compiler

import (
	"slices"

	"github.com/grafana/sobek/ast"

	"gcprof/engine/internal/bytecode"
)

// disposing compiles a body that may add resources to the local that it is given.
// However the body ends, they are disposed of.
func (c *compiler) disposing(kind usingKind, body func(resources int32)) {
	c.emit(bytecode.NewResources)
	resources := c.save()
	defer c.release(resources)
	c.tryFinally(func() { body(resources) }, func(f *finally) {
		c.emit(bytecode.GetLocal, resources)
		c.emit(bytecode.GetLocal, f.value)
		c.emit(bytecode.GetLocal, f.state)
		c.number(threw)
		c.emit(bytecode.StrictEqual)
		c.emit(bytecode.DisposeResources, flag(kind == asyncUsing))
		if kind == asyncUsing {
			nothingToAwait := c.newLabel()
			c.dup()
			c.emit(bytecode.JumpIfNullish, nothingToAwait)
			c.await()
			c.place(nothingToAwait)
		}
		c.emit(bytecode.Pop)
	})
}

// useTop adds the operand on top of the stack to the resources, and leaves it there.
func (c *compiler) useTop(kind usingKind, resources int32) {
	c.emit(bytecode.GetLocal, resources)
	c.emit(bytecode.UseResource, flag(kind == asyncUsing))
}

func (c *compiler) usingDeclaration(s *ast.LexicalDeclaration, resources int32) {
	for _, binding := range s.List {
		c.bind(binding.Target, true, func() {
			c.valueFor(binding.Target, binding.Initializer)
			c.at(binding.Initializer.Idx0())
			c.useTop(c.usingOf(s), resources)
		})
	}
}

// statementsWithUsing compiles the rest of a block, from its first using declaration.
func (c *compiler) statementsWithUsing(list []ast.Statement) {
	kind := syncUsing
	if slices.ContainsFunc(list, func(s ast.Statement) bool { return c.usingOf(s) == asyncUsing }) {
		kind = asyncUsing
	}
	c.disposing(kind, func(resources int32) {
		for _, statement := range list {
			if c.usingOf(statement) == notUsing {
				c.statement(statement, nil)
			} else {
				c.usingDeclaration(statement.(*ast.LexicalDeclaration), resources)
			}
		}
	})
}

// forWithUsing compiles a for statement whose head is a using declaration, in the scope of its head.
func (c *compiler) forWithUsing(s *ast.ForStatement, head *ast.LexicalDeclaration, labels []name) {
	c.disposing(c.usingOf(head), func(resources int32) {
		c.usingDeclaration(head, resources)
		c.loop(s.Test, s.Update, s.Body, labels, nil)
	})
}

// iterationWithUsing pops a resource into the loop's target, runs the body, and disposes of it.
func (c *compiler) iterationWithUsing(into *ast.ForDeclaration, body ast.Statement) {
	item := c.save()
	defer c.release(item)
	c.disposing(c.usingAt(into.Idx), func(resources int32) {
		c.emit(bytecode.GetLocal, item)
		c.useTop(c.usingAt(into.Idx), resources)
		c.bindTop(into.Target, true)
		c.body(body)
	})
}
