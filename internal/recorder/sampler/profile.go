// Package sampler starts and fetches V8's sampling heap profiler, and decodes its
// profiles into stacks with true allocation sizes.
package sampler

import (
	"net/url"
	"path/filepath"
	"strings"

	"gcprof/internal/model"
)

// A Profile is V8's sampling heap profile, as the protocol and .heapprofile files have it.
type Profile struct {
	Head    *Node       `json:"head"`
	Samples []RawSample `json:"samples"`
	Sites   []RawSite   `json:"gcprofSites"` // in place of Samples, from a runtime that counts
}

// A Node is a call of a function under its parent's.
type Node struct {
	ID        int       `json:"id"`
	CallFrame CallFrame `json:"callFrame"`
	SelfSize  float64   `json:"selfSize"`
	Children  []*Node   `json:"children"`
}

// A CallFrame is a function's start, counted from 0.
type CallFrame struct {
	FunctionName string `json:"functionName"`
	URL          string `json:"url"`
	LineNumber   int    `json:"lineNumber"`
	ColumnNumber int    `json:"columnNumber"`
}

// A RawSample is one sampled allocation. Its Size is the object's only in a census.
type RawSample struct {
	NodeID  int     `json:"nodeId"`
	Size    float64 `json:"size"`
	Ordinal float64 `json:"ordinal"`

	// ObjectSize is the true size, which v8.startHeapProfile reports and the protocol does not.
	ObjectSize int64 `json:"objectSize"`
}

// A RawSite is an exact count of like allocations at one position in a node's function.
type RawSite struct {
	NodeID int        `json:"nodeId"`
	Line   int        `json:"line"`
	Column int        `json:"column"`
	Kind   string     `json:"kind"`
	Fate   model.Fate `json:"fate"`
	Size   int64      `json:"size"`
	Count  int64      `json:"count"`
	Bytes  int64      `json:"bytes"`
}

// Frame converts to gcprof's conventions.
func (c CallFrame) Frame() model.Frame {
	frame := model.Frame{Function: c.FunctionName, File: filePath(c.URL)}
	if frame.Function == "" {
		frame.Function = "(anonymous)"
	}
	if c.LineNumber >= 0 {
		frame.Line, frame.Column, frame.Start = c.LineNumber+1, c.ColumnNumber+1, c.LineNumber+1
	}
	return frame
}

// filePath turns a file: URL into a path, and leaves any other name as it is.
func filePath(name string) string {
	if !strings.HasPrefix(name, "file:") {
		return name
	}
	parsed, err := url.Parse(name)
	if err != nil {
		return name
	}
	if drive := strings.TrimPrefix(parsed.Path, "/"); filepath.VolumeName(drive) != "" {
		return filepath.FromSlash(drive)
	}
	return parsed.Path
}

// MapURLs replaces the script URL of every frame.
func (p *Profile) MapURLs(mapURL func(url string) string) {
	var visit func(*Node)
	visit = func(node *Node) {
		node.CallFrame.URL = mapURL(node.CallFrame.URL)
		for _, child := range node.Children {
			visit(child)
		}
	}
	if p.Head != nil {
		visit(p.Head)
	}
}
