package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gcprof/internal/report"
	"gcprof/internal/testenv"
	"gcprof/sim"
)

func TestTheEngineGivesTheKnownAnswers(t *testing.T) {
	for file, want := range map[string]struct {
		kind           string
		bytes, offHeap float64
	}{
		"accessor.cjs": {"HeapNumber", 16384 * 16, 0},
		"buffers.cjs":  {"ArrayBuffer storage", 96 + 88, 65536},
		"entries.cjs":  {"array", 32_000, 0},
		"regrow.cjs":   {"array growth", 28_600, 0},
		"spikes.cjs":   {"object", 50_000, 0},
		"views.cjs":    {"typed-array view", 64 * 96, 0},
	} {
		v := profile(t, workload(file), "--runtime=engine", "--warmup=200", "--turns=200")
		within(t, file+": bytes a turn", *v.PerTurn.Bytes, want.bytes, 0.005)
		within(t, file+": off-heap bytes a turn", *v.PerTurn.OffHeapBytes, want.offHeap, 0)
		if kind := *v.Sites[0].Kind; kind != want.kind || !v.Exact {
			t.Errorf("%s: the largest site is of kind %s (exact: %v), want %s", file, kind, v.Exact, want.kind)
		}
	}
}

func TestTheEngineCountsATurnThatSpansCollections(t *testing.T) {
	v := profile(t, workload("flood.cjs"), "--runtime=engine", "--warmup=1", "--turns=2")
	within(t, "bytes a turn", *v.PerTurn.Bytes, 20e6, 0)
	within(t, "the site's bytes a turn", *v.Sites[0].BytesPerTurn, 20e6, 0)
}

// bytesIn adds up the sites whose allocating line is in a file.
func bytesIn(v report.View, file string) (bytes int64) {
	for _, site := range v.Sites {
		if strings.HasSuffix(filepath.ToSlash(site.Frames[0].File), file) {
			bytes += site.Bytes
		}
	}
	return bytes
}

func TestTheEngineShowsTheLessonsAlikeInEveryRun(t *testing.T) {
	t.Parallel()
	runs := map[string]report.View{}
	for _, variant := range sim.Variants {
		runs[variant] = profile(t, "sim:"+variant, "--runtime=engine", "--warmup=1", "--turns=2")
	}
	for _, lesson := range sim.Lessons[:2] {
		before, after := bytesIn(runs[lesson.Before], lesson.BeforeFile), bytesIn(runs[lesson.After], lesson.AfterFile)
		if before-after < 2e6 {
			t.Errorf("%s: %d bytes before and %d after", lesson.Title, before, after)
		}
	}
	if again := profile(t, "sim:before", "--runtime=engine", "--warmup=1", "--turns=2"); !reflect.DeepEqual(again.Sites, runs["before"].Sites) {
		t.Error("two runs have different sites")
	}
	testenv.Program(t, "node")
	want := *profile(t, "sim:before", "--runtime=node", "--warmup=1", "--turns=2").Digest
	for variant, v := range runs {
		if *v.Digest != want {
			t.Errorf("sim:%s has the digest %s on the engine and %s on Node", variant, *v.Digest, want)
		}
	}
}

// byFunction adds up the bytes a turn of each function. V8 gives its built-ins frames of their own, and the engine does not.
func byFunction(v report.View) map[string]float64 {
	bytes := map[string]float64{}
	for _, site := range v.Sites {
		if at := slices.IndexFunc(site.Frames, func(f report.FrameView) bool { return f.File != "" }); at >= 0 && !site.OffHeap {
			name := site.Frames[at].Function
			bytes[name[strings.LastIndex(name, ".")+1:]] += *site.BytesPerTurn
		}
	}
	return bytes
}

func largest(bytes map[string]float64) string {
	return slices.MaxFunc(slices.Collect(maps.Keys(bytes)), func(x, y string) int { return int(bytes[x] - bytes[y]) })
}

// Without Maglev, Node reaches its last tier in fewer turns. With -v the test prints the rows of the table in docs/engine.md.
func TestTheEnginePredictsNodeWithoutInlining(t *testing.T) {
	t.Parallel()
	node := filepath.Join(t.TempDir(), "node")
	flags := "--no-turbo-inlining --no-maglev --no-concurrent-recompilation --no-concurrent-osr"
	writeExecutable(t, node, fmt.Sprintf("#!/bin/sh\nexec '%s' %s \"$@\"\n", testenv.Node(t, 26), flags))
	libraries := []string{"cannon-es", "d3-force", "gl-matrix", "immer", "matter-js", "mobx", "planck", "rot-js", "three"}
	testenv.Packages(t, libraries...)
	for _, name := range append([]string{"sim:before", "sim:after"}, libraries...) {
		args, share := []string{name, "--warmup=16", "--turns=2"}, 0.1
		if !strings.HasPrefix(name, "sim:") {
			args, share = []string{testenv.Path(t, "examples/libraries/"+name+".mjs"), "--warmup=200", "--turns=30"}, 0.25
		}
		ours, theirs := profile(t, append(args, "--runtime=engine")...), profile(t, append(args, "--runtime", node, "--interval=4096")...)
		within(t, name+": bytes a turn", *ours.PerTurn.Bytes, *theirs.PerTurn.Bytes, share)
		onNode := byFunction(theirs)
		got, want := largest(byFunction(ours)), largest(onNode)
		// Sampling can swap two functions that are nearly equal.
		if onNode[got] < 0.95*onNode[want] || *ours.Digest != *theirs.Digest {
			t.Errorf("%s: %s is largest and the digest is %s, but on Node they are %s and %s", name, got, *ours.Digest, want, *theirs.Digest)
		}
		t.Logf("| %s | %.0f | %.0f | %+.1f%% | `%s` |", name, *ours.PerTurn.Bytes, *theirs.PerTurn.Bytes, 100*(*ours.PerTurn.Bytes / *theirs.PerTurn.Bytes - 1), got)
	}
}

func expectNodeDigest(t *testing.T, path string) {
	t.Helper()
	testenv.Program(t, "node")
	onEngine := profile(t, path, "--runtime=engine", "--warmup=0", "--turns=60")
	if onNode := profile(t, path, "--runtime=node", "--warmup=0", "--turns=60"); *onEngine.Digest != *onNode.Digest {
		t.Errorf("%s has the digest %s on the engine and %s on Node", path, *onEngine.Digest, *onNode.Digest)
	}
}

func TestTheEngineRunsAWebAssemblyPhysicsLibrary(t *testing.T) {
	t.Parallel()
	testenv.Packages(t, "@dimforge/rapier3d-compat")
	expectNodeDigest(t, testenv.Path(t, "examples/libraries/rapier.mjs"))
}

func TestTheEngineHonoursTSConfig(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	for name, text := range map[string]string{
		"tsconfig.base.json": "\ufeff{\r\n// A comment\r\n" + `"compilerOptions": {"experimentalDecorators": true, "useDefineForClassFields": false,
			"paths": {"@physics": ["./packages/physics/src"], "@physics/*": ["./packages/physics/src/*"]},}}`,
		"packages/physics/tsconfig.json": `{"extends": "../../tsconfig.base.json"}`,
		"packages/physics/src/index.ts":  `export * from './body.js'`,
		"packages/physics/src/paths.ts":  `export const directoryType: string = typeof __dirname`,
		"packages/physics/src/body.ts": `
			export const events: string[] = [];
			const tracked = (_prototype: object, key: string) => void events.push('decorated ' + key);
			class Base { set mass(value: number) { events.push('assigned ' + value) } }
			export class Body extends Base { @tracked x = 0; mass = 2; unassigned?: number }`,
		"packages/game/tsconfig.json": `{"extends": "../../tsconfig.base.json"}`,
		"packages/game/main.ts": `
			import { Body, events } from '@physics';
			import { directoryType } from '@physics/paths';
			if (events.length === 0 || directoryType !== 'string') throw new Error('the imports are incomplete');
			export const setup = () => new Body();
			export const turn = (body: Body) => void body.x++;
			export const output = (body: Body) => [Object.entries(body), events];`,
	} {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	expectNodeDigest(t, filepath.Join(root, "packages/game/main.ts"))
}
