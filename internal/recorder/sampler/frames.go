package sampler

import (
	"strconv"
	"strings"

	"gcprof/internal/model"
)

// The prefixes of the names of gcprof's own JavaScript functions.
const (
	ownPrefix = "gcprof$"
	// turnPrefix starts the functions that call a turn. A trampoline's name ends in its epoch digit.
	turnPrefix = ownPrefix + "turn"
	// forwardPrefix starts the replacements of the runtime's functions, which call the originals for the program.
	forwardPrefix = ownPrefix + "forward"
)

// EpochDigitCount is the number of trampolines, after which an epoch's digit repeats.
const EpochDigitCount = 16

// IsOwnFrame reports whether a frame is in gcprof's injected code, and what runs under it too.
func IsOwnFrame(f model.Frame) bool {
	return strings.HasPrefix(f.Function, ownPrefix) && !IsCallerFrame(f)
}

// IsCallerFrame reports whether a frame is in gcprof's injected code, and calls the program's.
func IsCallerFrame(f model.Frame) bool {
	return strings.HasPrefix(f.Function, turnPrefix) || strings.HasPrefix(f.Function, forwardPrefix)
}

// parseEpochDigit returns the digit of a trampoline's frame. Every turn is called through one.
func parseEpochDigit(f model.Frame) (digit int, isTrampoline bool) {
	suffix, found := strings.CutPrefix(f.Function, turnPrefix)
	if !found {
		return 0, false
	}
	digit, err := strconv.Atoi(suffix)
	return digit, err == nil
}

// isUserFrame reports whether a frame is in a script of the program's, and not in a built-in or the runtime.
func isUserFrame(f model.Frame) bool {
	return f.File != "" && !strings.HasPrefix(f.File, "node:") && !strings.HasPrefix(f.File, "ext:")
}

// A Stack is a node in the tree of all stacks seen, so that equal stacks are one pointer.
type Stack struct {
	outer *Stack
	frame *model.Frame
}

// Frames lists the stack, innermost first.
func (s *Stack) Frames() []*model.Frame {
	depth := 0
	for node := s; node != nil; node = node.outer {
		depth++
	}
	frames := make([]*model.Frame, 0, depth)
	for node := s; node != nil; node = node.outer {
		frames = append(frames, node.frame)
	}
	return frames
}

// A StackTable interns the stacks of a run's profiles. It grows with the number of
// different stacks, not with the run. Its zero value is ready to use.
type StackTable struct {
	frames map[model.Frame]*model.Frame
	stacks map[Stack]*Stack

	// The functions that were seen above, and below, a call of the turn.
	callers, callees map[*model.Frame]bool
}

// Push returns the stack that has frame under outer, which may be nil.
func (t *StackTable) Push(outer *Stack, frame model.Frame) *Stack {
	if t.frames == nil {
		t.frames, t.stacks = map[model.Frame]*model.Frame{}, map[Stack]*Stack{}
		t.callers, t.callees = map[*model.Frame]bool{}, map[*model.Frame]bool{}
	}
	shared := t.frames[frame]
	if shared == nil {
		shared = new(frame)
		t.frames[frame] = shared
	}
	inner := t.stacks[Stack{outer, shared}]
	if inner == nil {
		inner = &Stack{outer, shared}
		t.stacks[*inner] = inner
	}
	return inner
}
