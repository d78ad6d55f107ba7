package report

import (
	"slices"
	"strings"

	"gcprof/grouping"
	"gcprof/internal/model"
)

// This file keeps rows and frames that tell the reader nothing out of tables. JSON and pprof files have them all.

// isNoise reports whether a sampled site rounds to 0.0% of totalBytes, or is under 1% and smaller than its margin.
func isNoise(site grouping.Site, totalBytes int64) bool {
	share := float64(site.Bytes) / float64(max(totalBytes, 1))
	return site.Margin > 0 && (share < 0.0005 || share < 0.01 && site.Margin >= float64(site.Bytes))
}

var moduleLoaderFrame = &model.Frame{Function: "(module loader)"}

func isModuleLoaderFrame(frame *model.Frame) bool {
	return strings.HasPrefix(frame.File, "node:internal/modules/") || strings.HasPrefix(frame.File, "node:internal/bootstrap/")
}

func isProgramFrame(frame *model.Frame) bool {
	return frame.File != "" && !strings.HasPrefix(frame.File, "node:")
}

// foldModuleLoader returns a recording whose stacks end at a module's top level, and in which what Node's loader itself allocates is one site.
func foldModuleLoader(r *model.Recording) *model.Recording {
	folded := *r
	folded.Samples = slices.Clone(r.Samples)
	for i := range folded.Samples {
		sample := &folded.Samples[i]
		end := slices.IndexFunc(sample.Stack, isModuleLoaderFrame)
		if end < 0 {
			continue
		}
		for end > 0 && !isProgramFrame(sample.Stack[end-1]) {
			end--
		}
		if sample.Stack = sample.Stack[:end]; end == 0 {
			sample.Stack = []*model.Frame{moduleLoaderFrame}
			if sample.Kind != model.KindOffHeap {
				sample.Kind, sample.Size = "", 0
			}
		}
	}
	return &folded
}
