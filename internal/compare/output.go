package compare

import (
	"fmt"
	"slices"
)

// A Status says whether the sides' output is the same, bit for bit.
type Status string

// The statuses.
const (
	Same    Status = "same"
	Differs Status = "differs"
	Unknown Status = "unknown"
)

// Output is what is known of the sides' output.
type Output struct {
	Status        Status
	Detail        string      // what was compared, or why nothing could be
	First         *Difference // nil if none was found
	Deterministic *bool       // whether each side equals itself; nil if not tried
}

// Summary says in a line what lies behind the status.
func (o Output) Summary() string {
	if o.First != nil {
		return o.First.String()
	}
	return o.Detail
}

// A Difference is the first place where two outputs part.
type Difference struct {
	Turn   *int   `json:"turn"` // null for what a program prints
	Path   string `json:"path"` // such as "soil[12]" or "line 3"; empty for the whole value
	Before string `json:"before"`
	After  string `json:"after"`
}

// String says where the difference is, and what.
func (d *Difference) String() string {
	where := d.Path
	if d.Turn != nil {
		where = fmt.Sprintf("first after turn %d", *d.Turn)
		if d.Path != "" {
			where += ", at " + d.Path
		}
	}
	if d.Before == d.After {
		return where
	}
	return fmt.Sprintf("%s: %s became %s", where, d.Before, d.After)
}

// compareDigests compares what each run of each side gave.
func compareDigests(before, after []string, compared string) Output {
	varies := func(digests []string) bool { return len(slices.Compact(slices.Clone(digests))) > 1 }
	switch {
	case varies(before):
		return notDeterministic()
	case varies(after):
		return newlyNotDeterministic()
	}
	o := Output{Status: Same, Detail: compared}
	if before[0] != after[0] {
		o.Status = Differs
	}
	if len(before) > 1 && len(after) > 1 {
		o.Deterministic = new(true)
	}
	return o
}

func notDeterministic() Output {
	return Output{Status: Unknown, Deterministic: new(false),
		Detail: "not deterministic: the code before the change differs from itself; seed its random numbers and keep the clock out of its output"}
}

func newlyNotDeterministic() Output {
	return Output{Status: Differs, Deterministic: new(false), Detail: "the code after the change is not deterministic, and the code before it was"}
}

// An outputDigest is the hash of output(state) after one turn.
type outputDigest struct {
	Digest string `json:"digest"`
	// Unknown is the path and the cause of state that Digest does not cover.
	Unknown string `json:"unknown"`
}

// getData returns the first half of the digest, which covers only the data. The second
// half also covers classes, functions, captured variables and holes in arrays.
func (d outputDigest) getData() string { return d.Digest[:len(d.Digest)/2] }

// provesDifference reports whether the data differs. Digests that leave out different state prove nothing.
func (d outputDigest) provesDifference(other outputDigest) bool {
	return d.Unknown == other.Unknown && d.getData() != other.getData()
}

const codeDiffersDetail = "the data is equal, but a class, a function, a captured variable or an array's holes differ"

// findFinalDigestProblem says why the last turn's digests cannot be compared, or returns "".
func findFinalDigestProblem(before, after []*recording) string {
	hasNoOutput := func(run *recording) bool { return run.Digest == "" && run.DigestUnknown == "" }
	switch b, a := slices.ContainsFunc(before, hasNoOutput), slices.ContainsFunc(after, hasNoOutput); {
	case b && a:
		return "a workload must export output(state) to have its output compared"
	case b || a:
		return "only one side has a digest of output(state)"
	case before[0].Warmup+before[0].Turns != after[0].Warmup+after[0].Turns:
		return "the recordings end at different turns; give both the same --warmup and --turns"
	}
	return ""
}

// finalOutput compares the digests of output(state) after the last turn.
func finalOutput(before, after []*recording) Output {
	if problem := findFinalDigestProblem(before, after); problem != "" {
		return Output{Status: Unknown, Detail: problem}
	}
	all, version := slices.Concat(before, after), before[0].DigestVersion
	if i := slices.IndexFunc(all, func(run *recording) bool { return run.DigestUnknown != "" }); i >= 0 {
		return Output{Status: Unknown, Detail: all[i].DigestUnknown}
	}
	if slices.ContainsFunc(all, func(run *recording) bool { return run.DigestVersion != version }) {
		return Output{Status: Unknown, Detail: "the digests are from versions of gcprof with different hashes; record the older side again"}
	}
	compared := fmt.Sprintf("by its digest after %d turns", before[0].Warmup+before[0].Turns)
	getData := func(run *recording) string { return outputDigest{Digest: run.Digest}.getData() }
	if version == 0 {
		compared += ", which in format 1 covers only enumerable properties"
		getData = func(run *recording) string { return run.Digest }
	}
	o := compareDigests(mapRuns(before, getData), mapRuns(after, getData), compared)
	if o.Status == Same && slices.ContainsFunc(all, func(run *recording) bool { return run.Digest != all[0].Digest }) {
		o.Status, o.Detail = Unknown, codeDiffersDetail
	}
	return o
}

func (o Output) isDeterministic() bool { return o.Deterministic == nil || *o.Deterministic }
