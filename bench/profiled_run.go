package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	psutil "github.com/shirou/gopsutil/v4/process"
)

type result struct {
	turnMs, nodeMB, ownMB float64
	wall                  time.Duration
	report                []byte
}

var measured = regexp.MustCompile(`measured (\S+) ms a turn, (\d+) kB`)

// runTogether runs a loop under each tool at once. Several have their JavaScript threads on one CPU.
func (o profilerOptions) runTogether(l loop, tools ...string) ([]result, error) {
	results, errs := make([]result, len(tools)), make([]error, len(tools))
	var ready, running sync.WaitGroup
	ready.Add(len(tools))
	for i, tool := range tools {
		running.Go(func() {
			markReady := sync.OnceFunc(ready.Done)
			defer markReady()
			results[i], errs[i] = runTimed(o.newCommand(tool, l), func(pid string) (err error) {
				if len(tools) > 1 {
					err = exec.Command("taskset", "--cpu-list", "--pid", "0", pid).Run()
				}
				markReady()
				ready.Wait()
				return err
			})
		})
	}
	running.Wait()
	return results, errors.Join(errs...)
}

func (o profilerOptions) newCommand(tool string, l loop) *exec.Cmd {
	warmup, turns := strconv.Itoa(l.turns/3), strconv.Itoa(l.turns)
	command := exec.Command(o.node, "profiler/peer.mjs", tool)
	if args, found := map[string][]string{
		"workload": {"profiler/timed.mjs", "--warmup", warmup, "--turns", turns},
		"whole":    {"profiler/peer.mjs", "--", "plain"},
		"turn":     {"profiler/peer.mjs", "--turn", "timed.mjs:turn", "--warmup", warmup, "--", "plain"},
	}[tool]; found {
		command = exec.Command(o.gcprof, append([]string{"run", "--runtime", o.node, "--format=json", "--depth=1", "-o", os.DevNull}, args...)...)
	}
	command.Env = append(os.Environ(), "WORKLOAD="+l.path, "SIZE="+strconv.Itoa(l.size), "WARMUP="+warmup, "TURNS="+turns)
	return command
}

// runTimed runs a command that loads timed.mjs, which waits until onReady has returned.
func runTimed(command *exec.Cmd, onReady func(pid string) error) (r result, err error) {
	var stdout, stderr bytes.Buffer
	command.Stdout = &stdout
	input, _ := command.StdinPipe()
	messages, _ := command.StderrPipe()
	began := time.Now()
	if err := command.Start(); err != nil {
		return r, err
	}
	ended := make(chan error)
	go func() {
		var readyErr error
		for lines := bufio.NewScanner(io.TeeReader(messages, &stderr)); lines.Scan(); {
			if pid, isReady := strings.CutPrefix(lines.Text(), "ready "); isReady {
				readyErr = errors.Join(onReady(pid), input.Close())
			}
		}
		ended <- errors.Join(readyErr, command.Wait())
	}()
	for isRunning := true; isRunning; {
		select {
		case err = <-ended:
			isRunning = false
		case <-time.After(250 * time.Millisecond):
			if memory, err := (&psutil.Process{Pid: int32(command.Process.Pid)}).MemoryInfo(); err == nil {
				r.ownMB = max(r.ownMB, float64(memory.RSS)/1e6)
			}
		}
	}
	found := measured.FindStringSubmatch(stderr.String())
	if err != nil || found == nil {
		return r, errors.Join(err, fmt.Errorf("it printed: %s", bytes.TrimSpace(stderr.Bytes())))
	}
	r.wall, r.report = time.Since(began), stdout.Bytes()
	r.turnMs, _ = strconv.ParseFloat(found[1], 64)
	kilobytes, _ := strconv.ParseFloat(found[2], 64)
	r.nodeMB = kilobytes * 1024 / 1e6
	return r, nil
}
