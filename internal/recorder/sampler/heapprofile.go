package sampler

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math/bits"
	"strings"

	"gcprof/internal/model"
)

// ReadHeapProfile reads the JSON of a .heapprofile file, as DevTools and
// node --heap-prof write it. Such a file has no turns, times or collections.
func ReadHeapProfile(data []byte) (*model.Recording, error) {
	var file struct {
		Profile
		Reply *Profile `json:"profile"` // from a script that saved the protocol's whole reply
	}
	if err := json.Unmarshal(data, &file, jsontext.AllowInvalidUTF8(true)); err != nil {
		if strings.Contains(err.Error(), "exceeded max depth") {
			return nil, model.ErrTooDeep
		}
		return nil, fmt.Errorf("truncated, or not a .heapprofile (%.200s)", err.Error())
	}
	p := &file.Profile
	if file.Reply != nil {
		p = file.Reply
	}
	if p.Head == nil {
		return nil, errors.New("JSON that is not a .heapprofile or a performance trace; in DevTools, record with Memory > Allocation sampling, or in Performance")
	}
	var s profileSummary
	if err := s.addTree(p.Head, 0); err != nil {
		return nil, err
	}
	if err := s.addSamples(p.Samples); err != nil {
		return nil, err
	}
	p.Sites = nil
	r := &model.Recording{Runtime: s.inferRuntime(), Interval: s.inferInterval()}
	parameters := Parameters{Interval: r.Interval, HeapNumberSize: 16}
	if s.compressed {
		parameters.HeapNumberSize = 12
	}
	if r.Interval == Census {
		r.Exact, r.Interval = true, 0
	}
	r.Samples = p.Read(parameters)
	r.Warn("a .heapprofile may lack collected objects, which are the garbage: node --heap-prof keeps only what is alive at the end, " +
		"and so does DevTools unless told to include objects discarded by GC; gcprof run counts them all")
	return r, nil
}

// A profileSummary validates a profile, and gathers the evidence of how it was taken.
type profileSummary struct {
	selfBytes, reportedBytes float64
	smallest                 int64 // report
	compressed               bool  // a size is not a multiple of 8
	node, deno, page         bool  // it has scripts of that runtime
}

func (s *profileSummary) addTree(node *Node, depth int) error {
	if depth > model.MaxDepth {
		return model.ErrTooDeep
	}
	if node == nil {
		return errors.New("it is damaged: a node is null")
	}
	if s.selfBytes += node.SelfSize; node.SelfSize < 0 || s.selfBytes > model.MaxBytes {
		return errors.New("it is damaged: a node's size is out of range")
	}
	url := node.CallFrame.URL
	s.node = s.node || strings.HasPrefix(url, "node:")
	s.deno = s.deno || strings.HasPrefix(url, "ext:")
	s.page = s.page || strings.HasPrefix(url, "http")
	for _, child := range node.Children {
		if err := s.addTree(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (s *profileSummary) addSamples(samples []RawSample) error {
	for _, sample := range samples {
		if s.reportedBytes += sample.Size; sample.Size < 0 || s.reportedBytes > model.MaxBytes {
			return errors.New("it is damaged: a sample's size is out of range")
		}
		size := int64(sample.Size)
		if s.smallest == 0 || size < s.smallest {
			s.smallest = size
		}
		s.compressed = s.compressed || size%8 != 0
	}
	return nil
}

func (s *profileSummary) inferRuntime() model.Runtime {
	switch {
	case s.deno:
		return model.Runtime{Name: "deno"}
	case s.node:
		return model.Runtime{Name: "node"}
	case s.page:
		return model.Runtime{Name: "chromium"}
	}
	return model.Runtime{Name: model.UnknownRuntime}
}

// inferInterval works out the sampling interval, which the file does not state, or
// returns 0. A small object's report is just above the interval, and every
// tool's default is a power of two, up to a mebibyte.
func (s *profileSummary) inferInterval() int64 {
	if s.smallest <= 0 || s.page && !s.deno && !s.compressed { // too few sizes to tell how large a HeapNumber is
		return 0
	}
	if s.smallest <= 24 && s.reportedBytes == s.selfBytes {
		return Census
	}
	if below := int64(1) << (bits.Len64(uint64(s.smallest)) - 1); below >= 4096 && below <= 1<<20 && s.smallest > below && s.smallest-below <= 32 {
		return below
	}
	return 0
}
