package html

import (
	"math"
	"slices"

	"gcprof/internal/model"
)

// depths are the choices of the site table's control, besides the one that the user asked for.
var depths = []int{1, 2, 3, 4, 6, 10}

// A builder fills a view, and indexes its frames, files and boxes.
type builder struct {
	view
	frames       []model.Frame // parallel to view.Frames
	weights      []float64     // the bytes under each frame
	frameIndexes map[model.Frame]int
	fileIndexes  map[string]int
	boxIndexes   map[boxKey]int

	identify    func(model.Frame) any // frames with equal results share a box
	functionIDs map[any]int
	stackFrames map[*model.Frame]stackFrame
}

type boxKey struct{ parent, functionID int }

// A stackFrame caches the lookups for a frame that samples share.
type stackFrame struct{ index, functionID int }

func newBuilder(summary Summary, depth int, identify func(model.Frame) any) *builder {
	b := &builder{
		Summary: summary, Depth: depth, TurnCount: 1, Boxes: []box{{}}, identify: identify,
		frameIndexes: map[model.Frame]int{},
		fileIndexes:  map[string]int{},
		boxIndexes:   map[boxKey]int{},
		functionIDs:  map[any]int{},
		stackFrames:  map[*model.Frame]stackFrame{},
	}
	b.internFrame(model.Frame{Function: "all"})
	clear(b.frameIndexes) // the built-in Promise.all has an equal frame, and is not the root
	return b
}

// internFrame returns a frame's index in the view.
func (b *builder) internFrame(f model.Frame) int {
	index, found := b.frameIndexes[f]
	if found {
		return index
	}
	file, found := b.fileIndexes[f.File]
	if !found {
		file = len(b.Files)
		b.fileIndexes[f.File] = file
		b.Files = append(b.Files, f.File)
	}
	b.frameIndexes[f] = len(b.Frames)
	b.Frames = append(b.Frames, frame{Function: f.Function, File: file, Line: f.Line})
	b.frames, b.weights = append(b.frames, f), append(b.weights, 0)
	return len(b.Frames) - 1
}

func (b *builder) internFrames(frames []model.Frame) []int {
	indexes := make([]int, len(frames))
	for i, f := range frames {
		indexes[i] = b.internFrame(f)
	}
	return indexes
}

func (b *builder) internStackFrame(f *model.Frame) stackFrame {
	interned, found := b.stackFrames[f]
	if !found {
		key := b.identify(*f)
		if b.functionIDs[key] == 0 {
			b.functionIDs[key] = len(b.functionIDs) + 1
		}
		interned = stackFrame{b.internFrame(*f), b.functionIDs[key]}
		b.stackFrames[f] = interned
	}
	return interned
}

// addStack returns the index of a stack's innermost box, and adds bytes to the weights of its frames.
// A box shows the first frame that reaches it.
func (b *builder) addStack(thread string, stack []*model.Frame, bytes float64) (boxIndex int) {
	if thread != "" {
		frameIndex := b.internFrame(model.Frame{Function: thread})
		boxIndex = b.internBox(boxIndex, stackFrame{frameIndex, -frameIndex})
	}
	for _, f := range slices.Backward(stack) {
		interned := b.internStackFrame(f)
		b.weights[interned.index] += bytes
		boxIndex = b.internBox(boxIndex, interned)
	}
	return boxIndex
}

func (b *builder) internBox(parent int, f stackFrame) int {
	key := boxKey{parent, f.functionID}
	if b.boxIndexes[key] == 0 {
		b.boxIndexes[key] = len(b.Boxes)
		b.Boxes = append(b.Boxes, box{Parent: parent, Frame: f.index})
	}
	return b.boxIndexes[key]
}

// addTables adds a table for each depth of the control, up to the first that truncates no stack.
func (b *builder) addTables(buildTable func(depth int) table) {
	all := append(slices.Clone(depths), b.Depth)
	slices.Sort(all)
	for _, depth := range slices.Compact(all) {
		t := buildTable(depth)
		b.Tables = append(b.Tables, t)
		isTruncated := func(s site) bool { return len(s.Frames) >= depth }
		if depth >= b.Depth && !slices.ContainsFunc(t.Sites, isTruncated) && !slices.ContainsFunc(t.OutsideSites, isTruncated) {
			return
		}
	}
}

// roundValue rounds to five significant digits, which keeps the page small.
func roundValue(x float64) float64 {
	if x == 0 || math.Abs(x) >= 1e4 {
		return math.Round(x)
	}
	scale := math.Pow(10, 4-math.Floor(math.Log10(math.Abs(x))))
	return math.Round(x*scale) / scale
}
