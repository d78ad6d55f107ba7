package host

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"gcprof/engine/internal/value"
	"gcprof/engine/internal/vm"
)

// maxCaretColumn is how far Node draws the line of carets.
const maxCaretColumn = 1020

// anonymousScript is what a header calls text that was given to eval or JSON.parse.
const anonymousScript = "<anonymous_script>"

// A place is part of one line of a script. Lines and columns count from 1, columns in UTF-16 units.
type place struct {
	name                 string
	text                 string // of the whole script; empty if it is not one of the program's
	line, column, length int
}

func (h *Host) placeOf(p vm.Position) place {
	switch {
	case p.Source == nil:
		return place{}
	case p.Eval:
		return place{anonymousScript, p.Source.Text, p.Line, p.Column, p.Length}
	}
	return place{p.Source.Name, h.sources[p.Source.Name], p.Line, p.Column, p.Length}
}

func (at place) sourceLine() (line string, found bool) {
	number := 0
	for line := range strings.Lines(at.text) {
		if number++; number == at.line {
			return strings.TrimRight(line, "\r\n"), true
		}
	}
	// The end of a script may be on a line that holds nothing.
	return "", number+1 == at.line && (number > 0 || at.name == anonymousScript)
}

// header returns the four lines that Node writes above a failure: file and line, source, caret and blank.
func (at place) header() string {
	line, found := at.sourceLine()
	if !found {
		return ""
	}
	units := value.TextOf(line)
	if at.length > 0 && at.column > units.Len() && at.name == anonymousScript {
		return fmt.Sprintf("%s:%d\n%s\n\n", at.name, at.line, line)
	}
	var carets strings.Builder
	for i := range min(at.column-1+max(at.length, 1), units.Len(), maxCaretColumn) {
		switch {
		case i >= at.column-1:
			carets.WriteByte('^')
		case units.At(i) == '\t':
			carets.WriteByte('\t')
		default:
			carets.WriteByte(' ')
		}
	}
	return fmt.Sprintf("%s:%d\n%s\n%s\n\n", at.name, at.line, line, carets.String())
}

var framePlace = regexp.MustCompile(`\n    at (?:async )?(?:[^\n]*? \()?([^\n]+):(\d+):(\d+)\)?(?:\n|$)`)

// firstPlace returns the place of a stack's first frame that has one.
func (h *Host) firstPlace(stack string) place {
	match := framePlace.FindStringSubmatch(stack)
	if match == nil {
		return place{}
	}
	line, _ := strconv.Atoi(match[2])
	column, _ := strconv.Atoi(match[3])
	return place{name: match[1], text: h.sources[match[1]], line: line, column: column}
}

// originHeader is the header of the place where an error was made, which stands for a rejection's unknown throw.
func (h *Host) originHeader(reason Value) string {
	if stack := h.agent.Stack(reason); stack.IsString() {
		return h.firstPlace(h.agent.GoString(stack)).header()
	}
	return ""
}

// faultHeader is the header of an error from eval or JSON.parse, which shows the text that they refused.
func (h *Host) faultHeader(err Value) string {
	fault, found := h.agent.FaultOf(err)
	if !found {
		return ""
	}
	return place{anonymousScript, fault.Text.String(), fault.Line, fault.Column, fault.Length}.header()
}

func (h *Host) syntaxHeader() string { return h.placeOf(h.machine.LastSyntaxError()).header() }

func (h *Host) throwHeader() string { return h.placeOf(h.machine.LastThrow()).header() }

// keepHeader writes a header into the stack of a thrown error, or keeps it for when the error is printed.
func (h *Host) keepHeader(thrown Value, header string, inStack bool) {
	h.enter("keepHeader", thrown.Caught(), h.agent.String(header), value.Bool(inStack))
}

// report deals with what a task threw, if it did. Unless the program has a listener for that, it ends.
func (h *Host) report(result Value) {
	if result.Thrown() {
		h.reportUncaught(result.Caught(), h.throwHeader(), false)
	}
}

func (h *Host) reportUncaught(thrown Value, header string, isRejection bool) {
	h.endIfThrown(h.enter("uncaught", thrown, h.agent.String(cmp.Or(h.faultHeader(thrown), header)), value.Bool(isRejection)))
}

func (h *Host) reportRejection(promise Value) {
	if h.agent.PromiseIsHandled(promise) {
		return
	}
	_, reason := h.agent.PromiseState(promise)
	h.report(h.enter("unhandledRejection", reason, h.agent.String(cmp.Or(h.faultHeader(reason), h.originHeader(reason))), promise))
}

// endIfThrown ends a program whose listener for uncaught errors has itself thrown.
func (h *Host) endIfThrown(result Value) {
	if !result.Thrown() {
		return
	}
	if h.enter("print", result.Caught(), h.agent.String(h.throwHeader())).Thrown() {
		_, _ = h.writeStandard(2, []byte(h.agent.Describe(result.Caught())+"\n"))
	}
	h.agent.Terminate(Exit{statusHandlerFailed})
}
