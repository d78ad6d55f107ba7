package compare

import (
	"strings"
	"testing"

	"gcprof/internal/launch"
	"gcprof/internal/testenv"
)

func TestHiddenStateIsNeverTheSame(t *testing.T) {
	for _, c := range []struct {
		shape, change string
		status        Status
		summary       string
	}{
		{"private", "changed", Differs, "first after turn 3, at world.#x: 4 became -4"},
		{"private", "", Same, "bit for bit, after each of 10 turns"},
		{"iterator", "changed", Differs, "first after turn 3, at [0].x: 4 became -4"},
		{"named", "changed", Differs, "first after turn 3, at [Symbol(total)]: 4 became -4"},
		{"undefined", "changed", Unknown, "output(state) returned undefined"},
		{"weak", "changed", Unknown, "output(state).cache is a WeakMap"},
		{"partlyWeak", "changed", Differs, "first after turn 3, at x: 4 became -4"},
		{"briefly", "", Unknown, "output(state).pending is a promise"},
		{"closure", "changed", Unknown, "a captured variable or an array's holes differ, at read"},
		{"closure", "", Same, "bit for bit"},
		{"class", "changed", Unknown, "at bodies[0]: Object became Body"},
	} {
		options := few(1, 5, 5)
		options.Threshold = new(1000.0)
		output := compareOnNode(t, launch.Spec{Target: "hidden-state.cjs"}, c.shape, c.shape+" "+c.change, options).Output
		if output.Status != c.status || !strings.Contains(output.Summary(), c.summary) {
			t.Errorf("%s %s: got %s (%s), expected %s (%s)", c.shape, c.change, output.Status, output.Summary(), c.status, c.summary)
		}
	}
}

func TestPrivateFieldIsLocatedOnDeno(t *testing.T) {
	deno := testenv.Program(t, "deno")
	createSide := func(args ...string) Target {
		return Target{Spec: launch.Spec{Target: "testdata/hidden-state.cjs", Runtime: deno, Args: args}}
	}
	result, err := Targets(t.Context(), createSide("private"), createSide("private", "changed"), few(1, 5, 5))
	if err != nil {
		t.Fatal(err)
	}
	if actual, expected := result.Output.Summary(), "first after turn 3, at world.#x: 4 became -4"; actual != expected {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}

func TestSavedDigests(t *testing.T) {
	type saved struct {
		digest, unknown string
		version         int
	}
	for _, c := range []struct {
		before, after saved
		status        Status
		detail        string
	}{
		{saved{"aabb", "", 2}, saved{"aabb", "", 2}, Same, "by its digest"},
		{saved{"aabb", "", 2}, saved{"ccbb", "", 2}, Differs, "by its digest"},
		{saved{"aabb", "", 2}, saved{"aacc", "", 2}, Unknown, "the data is equal"},
		{saved{"aabb", "", 0}, saved{"aabb", "", 2}, Unknown, "different hashes"},
		{saved{"aabb", "", 2}, saved{"ccdd", "", 0}, Unknown, "different hashes"},
		{saved{"aabb", "", 0}, saved{"aabb", "", 0}, Same, "format 1"},
		{saved{"aabb", "", 0}, saved{"aacc", "", 0}, Differs, "format 1"},
		{saved{"aabb", "", 2}, saved{"", "a is a WeakMap", 2}, Unknown, "a is a WeakMap"},
	} {
		createRuns := func(s saved) []*recording {
			return []*recording{{Digest: s.digest, DigestUnknown: s.unknown, DigestVersion: s.version}}
		}
		if output := finalOutput(createRuns(c.before), createRuns(c.after)); output.Status != c.status || !strings.Contains(output.Detail, c.detail) {
			t.Errorf("%v against %v: got %+v, expected %s (%s)", c.before, c.after, output, c.status, c.detail)
		}
	}
}
