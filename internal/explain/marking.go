package explain

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gcprof/internal/rewrite"
)

//go:embed markers.js
var markersSource string

// An attention is how closely a function is looked at.
type attention int

const (
	ignored  attention = iota
	read               // its operations are listed, but it runs unchanged
	inlined            // it gets markers only where it plainly allocates
	complete           // every statement gets one
)

// A program is the source that a closer look has read and marked.
type program struct {
	wanted  map[place]attention
	files   map[string]bool // that have a wanted function
	storage bool            // also mark any function that can make ArrayBuffer storage

	functions map[place]*function
	segments  []*segment // by marker; there is no marker 0
	sources   map[string]string
}

func newProgram() *program {
	return &program{
		wanted: map[place]attention{}, files: map[string]bool{},
		functions: map[place]*function{}, segments: []*segment{nil}, sources: map[string]string{},
	}
}

func (p *program) want(at place, level attention) {
	p.wanted[at], p.files[at.file] = max(level, p.wanted[at]), true
}

// edit is the rewrite.Editor that puts markers in the wanted functions.
func (p *program) edit(script *rewrite.Script) {
	isUsers := !rewrite.InLibrary(script.Location)
	if !p.files[script.Location] && (!p.storage || !isUsers) && script.Maps.Map(script.Location) == nil {
		return
	}
	in, err := parse(script)
	if err != nil {
		return // the session warns of it
	}
	first := len(p.segments)
	var functions []string
	var cutters []*cutter
	for _, syntax := range in.tree.Functions {
		frame := in.script.Frame(syntax)
		level := p.wanted[placeOf(frame)]
		seeksStorage := level < inlined && p.storage && syntax.Node != nil && (isUsers || p.files[frame.File])
		if level == ignored && !seeksStorage {
			continue
		}
		r := newReader(in, syntax, frame)
		r.lean = level != complete
		c := cut(r)
		p.keep(r.function, script)
		if level >= inlined || seeksStorage && slices.ContainsFunc(r.operations, (*operation).needsValue) {
			if weights := p.number(c); weights != "" {
				functions, cutters = append(functions, strconv.Quote(weights)), append(cutters, c)
			}
		}
	}
	if len(cutters) == 0 {
		return
	}
	script.Insert(in.tree.PrologueEnd(in.tree.Functions[0].Body, 0), fmt.Sprintf(";gcprof$markers().define(%d,[%s],gcprof$markers);", first, strings.Join(functions, ",")))
	// Where a function and one inside it end together, the inner one must close first. They never start together.
	for _, c := range slices.Backward(cutters) {
		for _, in := range c.insertions {
			if in.text != "" {
				script.Insert(in.offset, in.text)
			}
		}
	}
	script.Append(markersSource)
}

// keep remembers a function, and the text of the files that it is in.
func (p *program) keep(f *function, script *rewrite.Script) {
	p.functions[placeOf(f.frame)] = f
	for _, op := range f.operations {
		if _, known := p.sources[op.at.File]; !known {
			p.sources[op.at.File], _ = script.Maps.Source(op.at.File)
		}
	}
}

// number gives each of a function's segments its marker, and returns a digit of base 36 for each:
// its claim on the messages, which is larger if it plainly allocates.
func (p *program) number(c *cutter) string {
	var weights strings.Builder
	for i := range c.insertions {
		in := &c.insertions[i]
		s := in.segment
		if s == nil {
			continue
		}
		if c.lean && in.text == " @;" && !slices.ContainsFunc(s.operations, (*operation).isPlain) {
			in.text = ";" // a later insertion may start the statement with a parenthesis
			continue
		}
		in.text = strings.Replace(in.text, markerSign, "gcprof$"+strconv.Itoa(len(p.segments)), 1)
		p.segments = append(p.segments, s)
		switch {
		case slices.ContainsFunc(s.operations, (*operation).isPush):
			weights.WriteByte('z') // few of its runs allocate, but those allocate much
		case slices.ContainsFunc(s.operations, func(op *operation) bool { return op.form != formSum && op.form != formElement }):
			weights.WriteByte('8')
		default:
			weights.WriteByte('1')
		}
	}
	return weights.String()
}
