package sampler

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gcprof/internal/model"
)

// MaxStackDepth is the depth at which V8 truncates a stack, keeping the innermost frames.
const MaxStackDepth = 128

// Parameters say how a Profile was taken.
type Parameters struct {
	Interval       int64 // 0 if unknown, which leaves sizes and counts unknown
	HeapNumberSize int64 // 16, or 12 with pointer compression

	// TurnName is the name of the program's turn function, if it has one.
	TurnName string
	// Include, if set, selects the estimates that Read returns.
	Include func(Estimate) bool
}

// A Relation is what a stack shows of whether it ran in a turn.
type Relation int

// The relations. After an await, a turn's stack no longer has the call of the turn.
const (
	Unrelated  Relation = iota
	InTurn              // it is under a call of the turn
	TurnCallee          // it starts in a function that also runs under the turn
	TurnCaller          // it starts in a function that calls the turn, and is not under that call
)

// A Key identifies like allocations.
type Key struct {
	Stack *Stack
	Size  int64
	Kind  string
	Fate  model.Fate
}

// An Estimate is the allocations of one size at one node of a profile.
type Estimate struct {
	Key
	Count, Bytes float64
	SampleCount  int // 0 where the runtime counted

	Relation   Relation
	EpochDigit int          // of the trampoline on its stack, or -1; where the runtime counted, the digits of all of them
	Root       *model.Frame // the outermost frame in the program's scripts, or nil
	Truncated  bool         // the stack has lost its outermost frames
}

// A Window is a decoded profile, without gcprof's own allocations.
type Window struct {
	Interval  int64
	Estimates []Estimate
	// Order has the index in Estimates of each sample, in the order of allocation.
	Order []int32
	// HasLines says that the runtime counted, so that an innermost frame has the allocating line.
	HasLines bool
}

// Read returns the program's allocations in the profile.
func (p *Profile) Read(parameters Parameters) []model.Sample {
	estimates := new(StackTable).decodeEstimates(p, parameters).estimates
	indexes, sums := make(map[Key]int, len(estimates)), make([]Estimate, 0, len(estimates))
	for _, e := range estimates {
		switch index, seen := indexes[e.Key]; {
		case parameters.Include != nil && !parameters.Include(e):
		case seen:
			sums[index].Count, sums[index].Bytes = sums[index].Count+e.Count, sums[index].Bytes+e.Bytes
		default:
			indexes[e.Key], sums = len(sums), append(sums, e)
		}
	}
	samples := make([]model.Sample, len(sums))
	for i, sum := range sums {
		samples[i] = sum.NewSample(sum.Count, sum.Bytes)
	}
	return samples
}

// NewSample rounds an amount of the key's allocations to a sample.
func (k Key) NewSample(count, bytes float64) model.Sample {
	sample := model.Sample{Stack: k.Stack.Frames(), Size: k.Size, Kind: k.Kind, Fate: k.Fate, Bytes: int64(math.Round(bytes))}
	if count > 0 {
		sample.Count = max(1, int64(math.Round(count)))
	}
	return sample
}

// Decode decodes one of a run's profiles. It sorts the profile's samples.
func (t *StackTable) Decode(p *Profile, parameters Parameters) Window {
	d := t.decodeEstimates(p, parameters)
	window := Window{Interval: parameters.Interval, Estimates: d.estimates, HasLines: p.Sites != nil}
	indexes := make(map[groupKey]int32, len(d.estimates))
	for index, key := range d.groupKeys {
		indexes[key] = int32(index)
	}
	slices.SortFunc(p.Samples, func(a, b RawSample) int { return cmp.Compare(a.Ordinal, b.Ordinal) })
	for _, sample := range p.Samples {
		if index, found := indexes[groupKeyOf(sample)]; found {
			window.Order = append(window.Order, index)
		}
	}
	return window
}

// A groupKey identifies the samples of a sizeGroup.
type groupKey struct {
	nodeID               int
	reported, objectSize int64
}

func groupKeyOf(sample RawSample) groupKey {
	return groupKey{sample.NodeID, int64(sample.Size), sample.ObjectSize}
}

// groupSamples returns each node's samples, by their sizes.
func groupSamples(samples []RawSample) map[int][]sizeGroup {
	const scanLimit = 8 // most nodes have few sizes, and a scan finds those sooner than a map
	groups, overflow := map[int][]sizeGroup{}, map[groupKey]int{}
	for _, sample := range samples {
		key, nodeGroups := groupKeyOf(sample), groups[sample.NodeID]
		index := slices.IndexFunc(nodeGroups[:min(scanLimit, len(nodeGroups))], func(g sizeGroup) bool {
			return g.reported == key.reported && g.objectSize == key.objectSize
		})
		if index < 0 && len(nodeGroups) >= scanLimit {
			var found bool
			if index, found = overflow[key]; !found {
				index, overflow[key] = -1, len(nodeGroups)
			}
		}
		if index < 0 {
			groups[key.nodeID] = append(nodeGroups, sizeGroup{reported: key.reported, objectSize: key.objectSize, n: 1})
		} else {
			nodeGroups[index].n++
		}
	}
	return groups
}

type decoder struct {
	Parameters
	table     *StackTable
	sizer     sizer
	groups    map[int][]sizeGroup
	sites     map[int][]RawSite         // nil unless the runtime counted
	frames    map[CallFrame]model.Frame // spares parsing a URL for every node
	estimates []Estimate
	groupKeys []groupKey // of each estimate
}

func (t *StackTable) decodeEstimates(p *Profile, parameters Parameters) *decoder {
	d := &decoder{Parameters: parameters, table: t, groups: groupSamples(p.Samples), frames: map[CallFrame]model.Frame{}}
	if p.Head == nil {
		return d
	}
	d.sizer = sizer{interval: d.Interval, align: alignment(d.HeapNumberSize), candidates: map[int64][]int64{}}
	if p.Sites != nil {
		d.sites = map[int][]RawSite{}
		for _, site := range p.Sites {
			d.sites[site.NodeID] = append(d.sites[site.NodeID], site)
		}
	}
	d.estimates = make([]Estimate, 0, len(d.groups)+len(p.Sites))
	for _, node := range p.Head.Children {
		d.visit(node, path{Estimate: Estimate{EpochDigit: -1}, depth: 1})
	}
	for i := range d.estimates {
		switch e := &d.estimates[i]; {
		case e.Relation == InTurn || e.Root == nil:
		case t.callees[e.Root] || d.TurnName != "" && strings.HasSuffix("."+e.Root.Function, "."+d.TurnName):
			e.Relation = TurnCallee
		case t.callers[e.Root]:
			e.Relation = TurnCaller
		}
	}
	return d
}

// A path is what the nodes above one imply for its allocations.
type path struct {
	Estimate
	depth int
	isOwn bool
}

func (d *decoder) frameOf(node *Node) model.Frame {
	frame, known := d.frames[node.CallFrame]
	if !known {
		frame = node.CallFrame.Frame()
		d.frames[node.CallFrame] = frame
	}
	return frame
}

func (d *decoder) visit(node *Node, at path) {
	frame := d.frameOf(node)
	isEvaluation := frame.File == "" && frame.Line == 1 && slices.ContainsFunc(node.Children, func(child *Node) bool { return IsOwnFrame(d.frameOf(child)) })
	switch digit, isTrampoline := parseEpochDigit(frame); {
	case isTrampoline:
		for outer := at.Stack; outer != nil && at.Relation != InTurn; outer = outer.outer {
			d.table.callers[outer.frame] = true
		}
		if d.sites != nil && at.EpochDigit >= 0 && at.Root == nil {
			digit += at.EpochDigit * EpochDigitCount
		}
		at.Stack, at.Root, at.Relation, at.EpochDigit, at.isOwn = nil, nil, InTurn, digit, false
	case isEvaluation || IsOwnFrame(frame):
		at.isOwn = true
	case !at.isOwn && !IsCallerFrame(frame):
		at.Stack, at.Truncated = d.table.Push(at.Stack, frame), at.depth >= MaxStackDepth
		if at.Root == nil && isUserFrame(frame) {
			at.Root = at.Stack.frame
		}
		if at.Relation == InTurn {
			d.table.callees[at.Stack.frame] = true
		}
		d.addEstimates(node, at.Estimate)
	}
	at.depth++
	for _, child := range node.Children {
		d.visit(child, at)
	}
}

func (d *decoder) addEstimates(node *Node, template Estimate) {
	add := func(e Estimate, key groupKey) {
		d.estimates, d.groupKeys = append(d.estimates, e), append(d.groupKeys, key)
	}
	groups := d.groups[node.ID]
	switch {
	case d.sites != nil:
		for _, site := range d.sites[node.ID] {
			e, frame := template, *template.Stack.frame
			if site.Line != 0 {
				frame.Line, frame.Column = site.Line, site.Column
			}
			e.Key = Key{d.table.Push(template.Stack.outer, frame), site.Size, site.Kind, site.Fate}
			e.Count, e.Bytes = float64(site.Count), float64(site.Bytes)
			add(e, groupKey{})
		}
	case node.SelfSize <= 0:
	case len(groups) == 0:
		template.Bytes = node.SelfSize
		add(template, groupKey{})
	default:
		d.sizer.resolve(groups, node.SelfSize)
		for _, g := range groups {
			e := template
			e.Size, e.Count, e.Bytes, e.SampleCount = g.size, g.count, g.bytes, int(g.n)
			if g.size != 0 && g.size == d.HeapNumberSize {
				e.Kind = model.KindHeapNumber
			}
			add(e, groupKey{node.ID, g.reported, g.objectSize})
		}
	}
}
