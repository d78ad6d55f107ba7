package compare

import (
	"bytes"
	"fmt"
	"hash/crc64"
	"slices"
	"strconv"
	"strings"
)

const (
	keptBytes  = 1 << 20 // of what a program prints; the rest is only hashed
	shownBytes = 60      // of a line that differs
)

var crcTable = crc64.MakeTable(crc64.ECMA)

// A printout is what a program wrote to a stream.
type printout struct {
	start []byte
	size  int64
	sum   uint64
}

func (p *printout) Write(data []byte) (int, error) {
	p.start = append(p.start, data[:min(len(data), keptBytes-len(p.start))]...)
	p.size += int64(len(data))
	p.sum = crc64.Update(p.sum, crcTable, data)
	return len(data), nil
}

// printedOutput compares what programs print, which is all the output that they have.
func printedOutput(before, after []*run) Output {
	all := slices.Concat(before, after)
	if !slices.ContainsFunc(all, func(r *run) bool { return r.printed.size > 0 }) {
		return Output{Status: Unknown, Detail: "the program printed nothing to compare"}
	}
	digest := func(r *run) string { return fmt.Sprint(r.printed.size, r.printed.sum) }
	stopped := slices.ContainsFunc(all, func(r *run) bool { return r.stopped })
	if stopped {
		// Each run printed a little more or less before it was stopped.
		shortest := slices.Min(mapRuns(all, func(r *run) int { return len(r.printed.start) }))
		digest = func(r *run) string { return string(r.printed.start[:shortest]) }
	}
	o := compareDigests(mapRuns(before, digest), mapRuns(after, digest), "by what the program prints")
	switch {
	case o.Status == Same && stopped:
		return Output{Status: Unknown, Detail: "the program was stopped before its end; give --turns enough to reach it"}
	case o.Status == Differs && o.isDeterministic():
		o.First = firstLine(before[0].printed.start, after[0].printed.start)
	}
	return o
}

// firstLine finds the first line that differs, or returns nil.
func firstLine(before, after []byte) *Difference {
	at := 0
	for at < len(before) && at < len(after) && before[at] == after[at] {
		at++
	}
	if at == len(before) && at == len(after) {
		return nil
	}
	from := max(bytes.LastIndexByte(before[:at], '\n')+1, at-shownBytes/2)
	show := func(text []byte) string {
		if from == len(text) {
			return "nothing"
		}
		line, _, _ := strings.Cut(string(text[from:min(len(text), from+shownBytes)]), "\n")
		return strconv.Quote(strings.ToValidUTF8(line, ""))
	}
	return &Difference{Path: fmt.Sprintf("line %d", 1+bytes.Count(before[:at], []byte("\n"))), Before: show(before), After: show(after)}
}
