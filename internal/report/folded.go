package report

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"gcprof/internal/model"
)

// writeFolded writes whole stacks, outermost first, with their bytes, as flame-graph tools read them.
func writeFolded(w io.Writer, r *model.Recording) error {
	clean := func(text string) string { return strings.ReplaceAll(Text(text), ";", ",") }
	names := map[*model.Frame]string{}
	bytes := map[string]int64{}
	var parts []string
	index, measured := 0, *r
	measured.LateWarmup = nil
	for sample := range measured.AllSamples() {
		if parts, index = parts[:0], index+1; index > len(r.Samples) {
			parts = append(parts, "[outside turns]")
		}
		if sample.Thread != "" {
			parts = append(parts, "["+clean(sample.Thread)+"]")
		}
		for _, frame := range slices.Backward(sample.Stack) {
			if names[frame] == "" {
				names[frame] = clean(strings.TrimSpace(frame.Function + " " + Place(*frame)))
			}
			parts = append(parts, names[frame])
		}
		bytes[strings.Join(parts, ";")] += sample.Bytes
	}
	out := bufio.NewWriter(w)
	for _, stack := range slices.Sorted(maps.Keys(bytes)) {
		fmt.Fprintf(out, "%s %d\n", stack, bytes[stack])
	}
	return out.Flush()
}
