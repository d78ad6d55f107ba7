package model

import (
	"fmt"
	"slices"
	"strings"
)

// Merge adds up the recordings of separate runs, as if one had followed the
// other. Labels name them in errors. It refuses runs whose figures do not mean
// the same: those of different runtimes, or some with turns and some without.
func Merge(runs []Labelled) (*Recording, error) {
	if len(runs) == 1 {
		return runs[0].Recording, nil
	}
	first := runs[0]
	if named := slices.IndexFunc(runs, func(run Labelled) bool { return run.Runtime.Name != UnknownRuntime }); named >= 0 {
		first = runs[named]
	}
	for _, run := range runs {
		if run.Runtime.Name != first.Runtime.Name && run.Runtime.Name != UnknownRuntime {
			return nil, fmt.Errorf("%s ran on %s and %s on %s, which allocate differently; report them one at a time", first.Label, first.Runtime.Name, run.Label, run.Runtime.Name)
		}
		if (run.Turns == 0) != (first.Turns == 0) {
			return nil, fmt.Errorf("only one of %s and %s has turns, so they have no common mean; report them one at a time", first.Label, run.Label)
		}
	}
	all := combine(runs, false)
	all.Warnings = nil
	all.Runtime, all.Digest = first.Runtime, first.Digest
	all.DigestUnknown, all.DigestVersion = first.DigestUnknown, first.DigestVersion
	if first.Turns == 0 {
		all.Series, all.Ms = nil, 0
	}
	var targets, versions []string
	timed := true
	for _, run := range runs {
		for _, warning := range run.Warnings {
			all.Warn(warning)
		}
		if run.Turns == 0 {
			all.Series, all.Ms = all.Series.Append(run.Series...), all.Ms+run.Ms
		}
		if run.Digest != first.Digest {
			all.Digest = ""
		}
		if run.Lines != first.Lines {
			all.Warn("some of the merged recordings have allocating lines and some only where functions start, so one function may be two sites")
		}
		timed = timed && run.Ms > 0
		targets, versions = append(targets, run.Target), append(versions, run.Runtime.Version)
	}
	if !timed {
		all.Series, all.Ms = nil, 0
	}
	if slices.ContainsFunc(runs, func(run Labelled) bool { return !run.Exact && run.Interval == 0 }) {
		all.Interval = 0
	}
	all.Target = fmt.Sprint(len(runs), " recordings")
	if targets = distinct(targets); len(targets) == 1 {
		all.Target += " of " + targets[0]
	}
	versions = distinct(versions)
	if all.Runtime.Version = strings.Join(versions, ", "); len(versions) > 1 {
		all.Warn(fmt.Sprintf("the merged recordings are from different versions of %s (%s), which optimise and allocate differently", all.Runtime.Name, all.Runtime.Version))
	}
	return all, nil
}

// distinct sorts the texts, and drops repeats and the empty one.
func distinct(texts []string) []string {
	slices.Sort(texts)
	return slices.DeleteFunc(slices.Compact(texts), func(text string) bool { return text == "" })
}
