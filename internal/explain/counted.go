package explain

import (
	"gcprof/internal/jsparse"
	"gcprof/internal/model"
	"gcprof/internal/rewrite"
	"gcprof/internal/sourcemaps"
)

// partsOfCounted explains a recording that came with its own lines, kinds and
// fates. All that is left to find is the operation on each line.
func partsOfCounted(p *program, r *model.Recording) (parts []part) {
	byLine, read := map[place][]*operation{}, map[string]bool{}
	for _, sample := range r.Samples {
		stack, native := scriptFrames(sample.Stack)
		if stack == nil {
			continue
		}
		at := *stack[0]
		if !read[at.File] {
			read[at.File] = true
			for _, op := range p.readFile(at.File) {
				line := place{file: op.at.File, line: op.at.Line}
				byLine[line] = append(byLine[line], op)
			}
		}
		what := allocation{size: sample.Size, slot: 8, boxed: sample.Kind == model.KindHeapNumber, native: native}
		op := nearest(byLine[place{file: at.File, line: at.Line}], at, sample.Kind, what)
		if native != "" && op != nil && at.Line == at.Start {
			// Only the innermost frame has its line, and that is the runtime's.
			op = op.in.onlyCall(native)
		}
		if op != nil {
			parts = append(parts, part{op: op, kind: sample.Kind, size: sample.Size, bytes: sample.Bytes, count: sample.Count, fate: sample.Fate})
		}
	}
	return parts
}

// onlyCall returns the function's call of that name, if it has just one.
func (f *function) onlyCall(name string) (only *operation) {
	for _, op := range f.operations {
		if op.name == name && (op.form == formCall || op.form == formNew) {
			if only != nil {
				return nil
			}
			only = op
		}
	}
	return only
}

// readFile returns the operations of all functions in a file on disk.
func (p *program) readFile(file string) (operations []*operation) {
	data, err := sourcemaps.ReadFile(file)
	code := string(data)
	if jsparse.IsTypeScript(file) {
		var compiled rewrite.Compiled
		compiled, err = rewrite.CompileTypeScript(file, false)
		code = compiled.Code
	}
	if err != nil {
		return nil
	}
	script := rewrite.NewScript(file, code, nil)
	in, err := parse(script)
	if err != nil {
		return nil
	}
	for _, syntax := range in.tree.Functions {
		f := cut(newReader(in, syntax, in.script.Frame(syntax))).function
		p.keep(f, script)
		operations = append(operations, f.operations...)
	}
	return operations
}

// nearest returns the operation of a line that best fits a kind and a position:
// the innermost around the column of those that can make that kind.
func nearest(operations []*operation, at model.Frame, kind string, what allocation) (best *operation) {
	bestScore, column := -1, at.Column
	for _, op := range operations {
		its, quality := op.explains(what)
		score := 0
		if op.in.frame.Start == at.Start {
			score += 8 * longestText
		}
		if its == kind && quality > cannot || kind == model.KindOffHeap && op.needsValue() || op.form == formClosure && kind == kindContext || op.name == "yield" && kind == kindObject {
			score += 4 * longestText
		}
		if width := rewrite.Width(op.text); op.at.Column <= column && column <= op.at.Column+width {
			score += 3*longestText - width
			if op.at.Column == column && op.form != formStatement {
				score += longestText
			}
		}
		if score > bestScore {
			best, bestScore = op, score
		}
	}
	return best
}
