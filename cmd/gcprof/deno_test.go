//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"gcprof/internal/testenv"
)

func denoFile(t *testing.T, name string) string {
	t.Helper()
	testenv.Program(t, "deno")
	return filepath.Join("testdata", "deno", name)
}

func TestDenoWorkloadUsesItsImportMap(t *testing.T) {
	v := profile(t, denoFile(t, "workload.ts"), "--runtime=deno", "--warmup=100", "--turns=400")
	within(t, "a turn", *v.PerTurn.Bytes, 400_000, 0.02)
	if v.Runtime.Name != "deno" || v.Digest == nil || *v.GC.PauseMs > *v.Total.Ms {
		t.Errorf("runtime %v, digest %v, paused for %v of %v ms", v.Runtime, v.Digest, *v.GC.PauseMs, *v.Total.Ms)
	}
}

func TestDenoProgramByTurnIsStillTheMainModule(t *testing.T) {
	v := profile(t, "--turn=step", "--warmup=100", "--turns=400", "--", "deno", "run", "-A", denoFile(t, "program.ts"))
	within(t, "a step", *v.PerTurn.Bytes, 400_000, 0.02)
}

func TestDenoProgramThatAwaitsFilesIsRecordedToItsEnd(t *testing.T) {
	v := profile(t, denoFile(t, "reads.ts"), "--runtime=deno")
	within(t, "the garbage", under(v, "makePoints"), 200e6, 0.05)
}

func TestDenoWorkersAreLabelled(t *testing.T) {
	v := profile(t, denoFile(t, "workers.ts"), "--runtime=deno")
	within(t, "the worker", onThread(v, "worker workers.ts"), 80e6, 0.05)
}

func TestKilledDenoKeepsItsWindows(t *testing.T) {
	kill := func(c *call) {
		for _, p := range c.started() {
			_ = p.Kill()
		}
	}
	v, _ := runToEnd(t, 137, "sampled again", kill, "--turn=step", "--warmup=0", "--interval=1kB", denoFile(t, "endless.ts"), "--runtime=deno")
	if !v.Partial || under(v, "step") < 400_000 {
		t.Errorf("partial is %v, with %v bytes", v.Partial, under(v, "step"))
	}
}

// The command grants no permission, and the measurement needs none.
func TestEveryEndingOnDenoKeepsTheRecording(t *testing.T) {
	for _, c := range []struct {
		ending string
		act    func(*call)
		status int
	}{
		{ending: "return"},
		{ending: "exit", status: 3},
		{ending: "throw", status: 1},
		{ending: "throw later", status: 1},
		{ending: "spin", act: send(os.Interrupt), status: 130},
		{ending: "wait", act: send(syscall.SIGTERM), status: 143},
	} {
		t.Run(c.ending, func(t *testing.T) {
			v, output := runToEnd(t, c.status, "stepped", c.act, "--", "deno", "run", denoFile(t, "program.ts"), c.ending)
			var sites float64
			for _, site := range v.Sites {
				sites += float64(site.Bytes)
				if at := site.Frames[0]; at.Function == "makePoints" && (filepath.Base(at.File) != "garbage.ts" || *at.Line != 9) {
					t.Errorf("makePoints is at %s:%d", at.File, *at.Line)
				}
			}
			within(t, "the sites", sites, 200e6, 0.05)
			if v.Partial || strings.Contains(output, "ebugger") {
				t.Errorf("partial is %v, and the output %q", v.Partial, output)
			}
		})
	}
}
