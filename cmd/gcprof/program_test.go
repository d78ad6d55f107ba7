//go:build unix

package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"

	"gcprof/internal/testenv"
)

func program(name string) string { return filepath.Join("testdata", "programs", name) }

func TestFollowsWorkersAndChildren(t *testing.T) {
	testenv.EachNode(t, func(t *testing.T, node string, _ int) {
		v := profile(t, program("family.cjs"), "--runtime", node)
		byThread := map[string]float64{}
		for _, site := range v.Sites {
			if site.Frames[0].Function == "litter" {
				byThread[site.Thread] += float64(site.Bytes)
			}
		}
		within(t, "the main thread", byThread["main"], 40e6, 0.05)
		within(t, "the workers", byThread["worker family.cjs"], 200e6, 0.05)
		within(t, "the children", byThread["child family.cjs"], 120e6, 0.05)
		within(t, "the total", *v.Total.Bytes, 360e6, 0.05)
		if v.Turns != nil || v.PerTurn.Bytes != nil || *v.PerSecond.Bytes <= 0 || v.Partial {
			t.Errorf("turns %v, per turn %v, per second %v, partial %v", v.Turns, v.PerTurn.Bytes, *v.PerSecond.Bytes, v.Partial)
		}
	})
}

func TestEveryEndingKeepsTheRecording(t *testing.T) {
	testenv.Program(t, "node")
	for _, c := range []struct {
		name, ending string
		signal       os.Signal
		status       int
		partial      bool
	}{
		{name: "process.exit", ending: "exit", status: 7},
		{name: "uncaught error", ending: "throw", status: 1},
		{name: "Ctrl-C in a loop", ending: "spin", signal: os.Interrupt, status: 130},
		{name: "SIGTERM while idle", ending: "idle", signal: syscall.SIGTERM, status: 143},
		{name: "SIGKILL", ending: "kill", status: 137, partial: true},
		{name: "out of memory", ending: "hoard", status: 134, partial: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			call := newCall(t, "run", program("ending.cjs"), "--", c.ending)
			call.Env = append(call.Env, "NODE_OPTIONS=--max-old-space-size=64")
			call.Stderr = nil
			stderr, _ := call.StderrPipe()
			if err := call.Start(); err != nil {
				t.Fatal(err)
			}
			line, _ := bufio.NewReader(stderr).ReadString('\n')
			pid, err := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(line, "ready")))
			if err != nil {
				t.Fatalf("the program said %q", line)
			}
			if c.signal != nil {
				_ = call.Process.Signal(c.signal)
			}
			_, _ = io.Copy(&call.stderr, stderr)
			_ = call.Wait()

			v := call.view(t, c.status)
			if within(t, "the garbage", under(v, "litter"), 80e6, 0.05); v.Partial != c.partial {
				t.Errorf("partial is %v", v.Partial)
			}
			file, _ := os.ReadFile(call.recording)
			if _, err := pprof.ParseData(file); err != nil {
				t.Errorf("pprof cannot open the recording: %v", err)
			}
			if left, _ := os.ReadDir(call.temp); len(left) > 0 || syscall.Kill(pid, 0) == nil {
				t.Errorf("left behind: files %v, or process %d", left, pid)
			}
		})
	}
}

func TestAttachLeavesTheProcessAsItWas(t *testing.T) {
	testenv.EachNode(t, func(t *testing.T, node string, _ int) {
		server := exec.Command(node, "--inspect-port=0", program("server.cjs"))
		stdin, _ := server.StdinPipe()
		stdout, _ := server.StdoutPipe()
		if err := server.Start(); err != nil {
			t.Fatal(err)
		}
		defer func() { stdin.Close(); _ = server.Wait() }()
		replies := bufio.NewScanner(stdout)
		ask := func() string {
			_, _ = io.WriteString(stdin, "\n")
			replies.Scan()
			return replies.Text()
		}
		ask()

		call := newCall(t, "attach", strconv.Itoa(server.Process.Pid), "--duration=1m")
		if err := call.Start(); err != nil {
			t.Fatal(err)
		}
		for began := time.Now(); ask() != "measured open"; time.Sleep(10 * time.Millisecond) {
			if time.Since(began) > time.Minute {
				t.Fatalf("gcprof never attached: %s", &call.stderr)
			}
		}
		_ = call.Process.Signal(os.Interrupt)
		_ = call.Wait()
		within(t, "the garbage", under(call.view(t, 130), "litter"), 50e6, 0.05)
		if state := ask(); state != "alone closed" {
			t.Errorf("afterwards the process is %q", state)
		}
	})
}

func TestAttachSignalsOnlyNode(t *testing.T) {
	other := exec.Command(testenv.Program(t, "cat"))
	stdin, _ := other.StdinPipe()
	if err := other.Start(); err != nil {
		t.Fatal(err)
	}
	out, _ := exec.Command("gcprof", "attach", strconv.Itoa(other.Process.Pid), "-o", filepath.Join(t.TempDir(), "out.pb.gz")).CombinedOutput()
	stdin.Close()
	if err := other.Wait(); err != nil || !strings.Contains(string(out), "not Node") {
		t.Errorf("the other process ended with %v, and gcprof said %q", err, out)
	}
}
