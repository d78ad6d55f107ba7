package sourcemaps

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
)

// A Position is a place in an original file. Lines and columns count from 1,
// columns in UTF-16 units, as V8 counts them.
type Position struct {
	File         string
	Line, Column int
	Name         string // the original identifier there, if the map names one
}

// A Map is a decoded source map. An index map is flattened into one.
//
// It is decoded here because go-sourcemap cannot tell which segment answered a
// lookup, so it takes unmapped code for the line before, and it misplaces the
// columns of index maps.
type Map struct {
	sources  []source
	names    []string
	segments []segment // in generated order
}

type source struct {
	file    string
	content *string
}

// A segment starts a stretch of one generated line. Its numbers count from 0;
// source and name are -1 where there is none.
type segment struct {
	line, column                     int32
	source, sourceLine, sourceColumn int32
	name                             int32
}

type encodedMap struct {
	Version        int       `json:"version"`
	SourceRoot     string    `json:"sourceRoot"`
	Sources        []string  `json:"sources"`
	SourcesContent []*string `json:"sourcesContent"`
	Names          []any     `json:"names"` // some tools write numbers
	Mappings       string    `json:"mappings"`
	Sections       []struct {
		Offset struct{ Line, Column int32 }
		Map    *encodedMap
	} `json:"sections"`
}

// Parse decodes a source map. Its sources are resolved against location, the
// path or URL of the map, or of the script if the map is inline.
func Parse(data []byte, location string) (*Map, error) {
	data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	if bytes.HasPrefix(data, []byte(")]}")) { // a server's guard against running it as a script
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	var encoded encodedMap
	if err := json.Unmarshal(data, &encoded); err != nil {
		return nil, fmt.Errorf("not the JSON of a source map: %w", err)
	}
	if encoded.Version != 3 {
		return nil, errors.New("not a source map of version 3")
	}
	m := &Map{}
	if err := m.add(&encoded, location, 0, 0); err != nil {
		return nil, err
	}
	slices.SortStableFunc(m.segments, func(a, b segment) int {
		return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(a.column, b.column))
	})
	return m, nil
}

// add appends a map, or a section, that starts at the given generated place.
func (m *Map) add(encoded *encodedMap, location string, line, column int32) error {
	for _, section := range encoded.Sections {
		if section.Map == nil {
			return errors.New("a section has no map")
		}
		at := segment{line: line + section.Offset.Line, column: section.Offset.Column, source: -1, name: -1}
		if section.Offset.Line == 0 {
			at.column += column
		}
		if at.line < 0 || at.column < 0 {
			return errors.New("a section's offset is out of range")
		}
		m.segments = append(m.segments, at) // ends the section before
		if err := m.add(section.Map, location, at.line, at.column); err != nil {
			return err
		}
	}
	if err := m.addSegments(encoded, line, column); err != nil {
		return err
	}
	root := encoded.SourceRoot
	if root != "" && !strings.HasSuffix(root, "/") {
		root += "/"
	}
	for i, name := range encoded.Sources {
		if !isURL(name) {
			name = root + name
		}
		s := source{file: resolve(location, name)}
		if i < len(encoded.SourcesContent) {
			s.content = encoded.SourcesContent[i]
		}
		m.sources = append(m.sources, s)
	}
	for _, name := range encoded.Names {
		text, _ := name.(string)
		m.names = append(m.names, text)
	}
	return nil
}

// addSegments decodes the mappings. It runs before their sources and names are appended.
func (m *Map) addSegments(encoded *encodedMap, line, firstColumn int32) error {
	m.segments = slices.Grow(m.segments, strings.Count(encoded.Mappings, ","))
	// Each field is written as the difference from its last value.
	fields := [5]int64{0: int64(firstColumn)}
	limits := [5]int64{math.MaxInt32, int64(len(encoded.Sources)), math.MaxInt32, math.MaxInt32, int64(len(encoded.Names))}
	for group := range strings.SplitSeq(encoded.Mappings, ";") {
		for text := range strings.SplitSeq(group, ",") {
			count, ok := addFields(&fields, text)
			for i := range count {
				ok = ok && fields[i] >= 0 && fields[i] < limits[i]
			}
			if !ok || count == 2 || count == 3 {
				return fmt.Errorf("its mappings are damaged at generated line %d", line+1)
			}
			s := segment{line: line, column: int32(fields[0]), source: -1, name: -1}
			if count >= 4 {
				s.source, s.sourceLine, s.sourceColumn = int32(len(m.sources))+int32(fields[1]), int32(fields[2]), int32(fields[3])
			}
			if count == 5 {
				s.name = int32(len(m.names)) + int32(fields[4])
			}
			if count > 0 {
				m.segments = append(m.segments, s)
			}
		}
		line++
		fields[0] = 0
	}
	return nil
}

const base64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

// addFields adds one segment's numbers to fields. A number is base 64 digits of
// five bits, lowest first, with a sixth that says more follow; its lowest bit is its sign.
func addFields(fields *[5]int64, text string) (count int, ok bool) {
	var value int64
	shift := 0
	for i := range len(text) {
		digit := int64(strings.IndexByte(base64Digits, text[i]))
		if digit < 0 || count == len(fields) || shift > 30 {
			return count, false
		}
		value |= digit & 31 << shift
		shift += 5
		if digit&32 == 0 {
			fields[count] += value >> 1 * (1 - 2*(value&1))
			count, value, shift = count+1, 0, 0
		}
	}
	return count, shift == 0
}

// Lookup returns where a generated position came from. Both count from 1.
// Code that the map does not cover, such as a bundler's helpers, has no origin.
func (m *Map) Lookup(line, column int) (Position, bool) {
	s, found := m.segmentAt(line, column)
	if !found {
		return Position{}, false
	}
	position := Position{File: m.sources[s.source].file, Line: int(s.sourceLine) + 1, Column: int(s.sourceColumn) + 1}
	if s.name >= 0 && int(s.column) == column-1 {
		position.Name = m.names[s.name]
	}
	return position, true
}

// segmentAt returns the last segment of the line that starts at or before the column.
func (m *Map) segmentAt(line, column int) (segment, bool) {
	after := sort.Search(len(m.segments), func(i int) bool {
		return cmp.Or(cmp.Compare(int(m.segments[i].line), line-1), cmp.Compare(int(m.segments[i].column), column-1)) > 0
	})
	if after == 0 {
		return segment{}, false
	}
	s := m.segments[after-1]
	return s, int(s.line) == line-1 && s.source >= 0
}
