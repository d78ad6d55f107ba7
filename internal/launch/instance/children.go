package instance

import (
	"fmt"
	"path/filepath"
	"regexp"
	"time"

	psutil "github.com/shirou/gopsutil/v4/process"

	"gcprof/internal/recorder"
)

// childScanInterval is how often the program's processes are listed.
const childScanInterval = 200 * time.Millisecond

var javaScriptRuntime = regexp.MustCompile(`^(node(js)?[-\d.]*|deno|bun)(\.exe)?$`)

// WatchChildren announces each descendant of the root that runs JavaScript and whose environment shows that it is not followed.
func (p *Program) WatchChildren(isFollowed func(runtime string, environment []string) bool) {
	// A process that has forked and not yet started its own program looks like its parent, so each must be seen twice.
	sightings := map[int32]int{}
	for ticker := time.NewTicker(childScanInterval); ; {
		select {
		case <-p.Context.Done():
			ticker.Stop()
			return
		case <-ticker.C:
		}
		current := map[int32]int{}
		for _, child := range listDescendants(int32(p.Root.PID())) {
			if current[child.Pid] = sightings[child.Pid]; current[child.Pid] >= 2 {
				continue
			}
			executable, _ := child.Exe() // it may have ended, which leaves no name
			runtime := filepath.Base(executable)
			if !javaScriptRuntime.MatchString(runtime) {
				continue
			}
			if environment, err := child.Environ(); err != nil || len(environment) > 1 && isFollowed(runtime, environment) {
				continue
			}
			if current[child.Pid]++; current[child.Pid] == 2 {
				command, _ := child.Cmdline()
				p.Emit(recorder.Event{Unfollowed: fmt.Sprintf("the child process %.80q was not profiled: gcprof could not add itself to how it was started", command)})
			}
		}
		sightings = current
	}
}

func listDescendants(rootPID int32) (descendants []*psutil.Process) {
	pids, _ := psutil.Pids() // with none, there is nothing to report
	children := map[int32][]*psutil.Process{}
	for _, pid := range pids {
		child := &psutil.Process{Pid: pid}
		if parent, err := child.Ppid(); err == nil {
			children[parent] = append(children[parent], child)
		}
	}
	descendants = children[rootPID]
	for i := 0; i < len(descendants) && i < len(pids); i++ {
		descendants = append(descendants, children[descendants[i].Pid]...)
	}
	return descendants
}
