package heap

// A path is a call stack, interned as a small integer: a location, and the path of its callers.
// A location is whatever the interpreter uses to name an instruction. Path 0 is the empty stack.

type pathNode struct {
	location uint64
	parent   uint32
}

type pathEdge struct {
	location     uint64
	parent, path uint32
}

type pathTable struct {
	nodes []pathNode
	edges []pathEdge // open-addressed; path is 0 in a free slot
	used  int
}

func (t *pathTable) slot(parent uint32, location uint64) *pathEdge {
	mask := uint32(len(t.edges) - 1)
	for i := hashBits(Value(location + uint64(parent)<<20)); ; i++ {
		if e := &t.edges[i&mask]; e.path == 0 || e.location == location && e.parent == parent {
			return e
		}
	}
}

// Path returns the path of an instruction that runs under the callers in parent. A location that is
// already in parent gives the path that ends there, so recursion adds no paths.
func (h *Heap) Path(parent uint32, location uint64) uint32 {
	t := &h.paths
	if 2*t.used >= len(t.edges) {
		t.grow()
	}
	edge := t.slot(parent, location)
	if edge.path == 0 {
		path := parent
		for path != 0 && t.nodes[path].location != location {
			path = t.nodes[path].parent
		}
		if path == 0 {
			path = uint32(len(t.nodes))
			t.nodes = append(t.nodes, pathNode{location, parent})
		}
		*edge = pathEdge{location, parent, path}
		t.used++
	}
	return edge.path
}

func (t *pathTable) grow() {
	if t.nodes == nil {
		t.nodes = make([]pathNode, 1)
	}
	old := t.edges
	t.edges = make([]pathEdge, max(2*len(old), 1024))
	for _, edge := range old {
		if edge.path != 0 {
			*t.slot(edge.parent, edge.location) = edge
		}
	}
}

// SplitPath returns the callers and the innermost location of a path other than 0.
func (h *Heap) SplitPath(path uint32) (parent uint32, location uint64) {
	node := h.paths.nodes[path]
	return node.parent, node.location
}
