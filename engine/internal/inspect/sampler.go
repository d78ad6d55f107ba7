package inspect

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
)

const defaultInterval = 32768

type samplerParams struct {
	SamplingInterval                 *float64
	IncludeObjectsCollectedByMinorGC bool
	IncludeObjectsCollectedByMajorGC bool
	CountAll                         bool `json:"gcprofCountAll"`
}

// options returns what the heap is to record.
func (p *samplerParams) options() (options heap.ProfileOptions) {
	options.Drop[heap.DiedYoung] = !p.IncludeObjectsCollectedByMinorGC
	options.Drop[heap.Promoted] = !p.IncludeObjectsCollectedByMajorGC
	if !p.CountAll {
		options.Interval = *cmp.Or(p.SamplingInterval, new(float64(defaultInterval)))
	}
	return options
}

func (s *Session) startSampling(_ *command, p samplerParams) (any, error) {
	if p.SamplingInterval != nil && *p.SamplingInterval <= 0 {
		return nil, errors.New("the sampling interval must be above 0")
	}
	if s.target.sampler == nil { // as in V8, a second start changes nothing
		s.target.sampler = &p
		options := p.options()
		if p.CountAll {
			options.IsProgram = s.target.isProgram
		}
		s.agent.StartProfile(options)
	}
	return nil, nil
}

// isProgram tells the program's stacks from those of gcprof's own code. Its functions have names that
// start with gcprof$, and only those that start with gcprof$turn call the program.
func (t *Target) isProgram(path uint32) (found bool) {
	for path != 0 {
		var location uint64
		path, location = t.Agent.SplitPath(path)
		frame := t.Agent.Locate(location)
		if strings.HasPrefix(frame.Function, "gcprof$") {
			return found && strings.HasPrefix(frame.Function, "gcprof$turn")
		}
		found = found || frame.File != "" && !strings.HasPrefix(frame.File, "node:")
	}
	return found
}

func (t *Target) stopSampler() {
	t.sampler = nil
	t.Agent.StopProfile()
}

func (s *Session) stopSampling(c *command) (any, error) {
	defer s.target.stopSampler()
	return s.getSamplingProfile(c)
}

func (s *Session) getSamplingProfile(*command) (any, error) {
	if s.target.sampler == nil {
		return nil, errors.New("the sampling heap profiler was not started")
	}
	return object{"profile": newProfile(s.agent, s.target.sampler.options())}, nil
}

// profile is HeapProfiler.SamplingHeapProfile.
type profile struct {
	Head    *node    `json:"head"`
	Samples []sample `json:"samples"`
	Sites   []site   `json:"gcprofSites,omitzero"`
}

// node is the calls of one function under its parent's.
type node struct {
	CallFrame callFrame `json:"callFrame"`
	SelfSize  int       `json:"selfSize"`
	ID        int       `json:"id"`
	Children  []*node   `json:"children"`
}

// callFrame is where a function starts, counted from 0.
type callFrame struct {
	FunctionName string `json:"functionName"`
	ScriptID     string `json:"scriptId"`
	URL          string `json:"url"`
	LineNumber   int    `json:"lineNumber"`
	ColumnNumber int    `json:"columnNumber"`
}

type sample struct {
	Size    int `json:"size"`
	NodeID  int `json:"nodeId"`
	Ordinal int `json:"ordinal"`
}

// site counts the allocations of one kind and fate at one place in a node's function, counted from 1.
type site struct {
	NodeID int    `json:"nodeId"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Kind   string `json:"kind"`
	Fate   string `json:"fate"`
	Size   int    `json:"size"`
	Count  int    `json:"count"`
	Bytes  int    `json:"bytes"`
}

func newProfile(a *ecmascript.Agent, options heap.ProfileOptions) *profile {
	t := tree{agent: a, places: map[uint32]place{}, children: map[edge]*node{}}
	t.root = &node{CallFrame: callFrame{"(root)", "0", "", -1, -1}, ID: 1, Children: []*node{}}
	p := &profile{Head: t.root, Samples: []sample{}}
	if options.Interval == 0 {
		p.addSites(&t, a.Profile(), options)
	} else {
		p.addSamples(&t, a.Profile(), options.Interval)
	}
	return p
}

func (p *profile) addSites(t *tree, tallies []heap.Tally, options heap.ProfileOptions) {
	p.Sites = []site{}
	for _, tally := range tallies {
		at := t.placeOf(tally.Path)
		for fate, amount := range tally.Fates {
			if amount.Count == 0 || options.Drop[fate] {
				continue
			}
			p.Sites = append(p.Sites, site{at.node.ID, at.line, at.column, tally.Kind.String(), heap.Fate(fate).String(), tally.Size, amount.Count, amount.Bytes})
			if tally.Kind != heap.KindOffHeap {
				at.node.SelfSize += amount.Bytes
			}
		}
	}
}

// addSamples scales as V8 does: a sample stands for as many allocations as it takes, on average, to get one sampled.
func (p *profile) addSamples(t *tree, tallies []heap.Tally, interval float64) {
	scaled := func(size, samples int) int {
		return size * int(float64(samples)/-math.Expm1(-float64(size)/interval)+0.5)
	}
	type group struct {
		node *node
		size int
	}
	counts := map[group]int{}
	slices.SortFunc(tallies, func(x, y heap.Tally) int { return x.Ordinal - y.Ordinal })
	for _, tally := range tallies {
		n := t.placeOf(tally.Path).node
		counts[group{n, tally.Size}]++
		p.Samples = append(p.Samples, sample{scaled(tally.Size, 1), n.ID, tally.Ordinal})
	}
	for g, samples := range counts {
		g.node.SelfSize += scaled(g.size, samples)
	}
}

// tree turns the heap's paths, which have a step for each call site, into nodes, which have one for each function.
type tree struct {
	agent    *ecmascript.Agent
	root     *node
	places   map[uint32]place
	children map[edge]*node
}

type place struct {
	node         *node
	line, column int
}

type edge struct {
	parent *node
	frame  callFrame
}

func (t *tree) placeOf(path uint32) place {
	if path == 0 {
		return place{node: t.child(t.root, callFrame{"(program)", "0", "", -1, -1})}
	}
	at, ok := t.places[path]
	if !ok {
		parent := t.root
		callers, location := t.agent.SplitPath(path)
		if callers != 0 {
			parent = t.placeOf(callers).node
		}
		f := t.agent.Locate(location)
		at = place{t.child(parent, callFrame{f.Function, "0", f.File, f.FunctionLine - 1, f.FunctionColumn - 1}), f.Line, f.Column}
		t.places[path] = at
	}
	return at
}

func (t *tree) child(parent *node, frame callFrame) *node {
	n, ok := t.children[edge{parent, frame}]
	if !ok {
		n = &node{CallFrame: frame, ID: t.root.ID + 1 + len(t.children), Children: []*node{}}
		t.children[edge{parent, frame}] = n
		parent.Children = append(parent.Children, n)
	}
	return n
}
