// Package node starts a command and follows every Node thread in it, or attaches to a process that is running.
package node

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"gcprof/inspector"
	"gcprof/internal/launch/instance"
	"gcprof/internal/process"
	"gcprof/internal/recorder"
	"gcprof/internal/recorder/meter"
)

// OldestVersion is the first whose V8 can keep the samples of collected objects.
const OldestVersion = 20

// preloadTimeout is how long a new thread may take to run the preload.
const preloadTimeout = 30 * time.Second

var (
	versionPattern = regexp.MustCompile(`^v?(\d+)\.\d+\.\d+`)
	permissionFlag = regexp.MustCompile(`^--(experimental-)?permission$`)
)

// CheckVersion reports whether the output of --version is Node's, with an error if that is too old.
func CheckVersion(version string) (isNode bool, err error) {
	parts := versionPattern.FindStringSubmatch(version)
	if parts == nil {
		return false, nil
	}
	if major, _ := strconv.Atoi(parts[1]); major < OldestVersion {
		return true, fmt.Errorf("this Node is %s, too old to sample collected objects; use Node %d or later, or --runtime engine", version, OldestVersion)
	}
	return true, nil
}

// A program is a command whose Node processes each load preload.cjs through NODE_OPTIONS, and call back on a loopback port
// with a secret from their environment. The port only carries replies to gcprof's own commands, so no one else can run code through it.
type program struct {
	*instance.Program
	processCount atomic.Int32
}

// Start starts the config's command, file or workload.
func Start(_ context.Context, config instance.Config) (instance.Instance, error) {
	args := config.Command
	switch {
	case config.Loop == recorder.Driven:
		args = slices.Concat([]string{config.RuntimePath}, config.V8Flags, []string{filepath.Join(config.ScriptDirectory, "workload-main.cjs")})
	case len(args) == 0:
		args = slices.Concat([]string{config.RuntimePath}, config.V8Flags, []string{config.File}, config.Args)
	}
	if slices.ContainsFunc(slices.Concat(config.Command, strings.Fields(os.Getenv("NODE_OPTIONS"))), permissionFlag.MatchString) {
		if !slices.Contains(slices.Concat(config.Command, strings.Fields(os.Getenv("NODE_OPTIONS"))), "--allow-inspector") {
			return nil, errors.New("under --permission, gcprof needs --allow-inspector --allow-worker --allow-net --allow-fs-read=* (Node 25 or later); add those, or leave out --permission")
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	secret := rand.Text()
	preloadFlag := `--require "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(config.ScriptDirectory, "preload.cjs")) + `"`
	env := []string{
		strings.TrimSpace("NODE_OPTIONS=" + preloadFlag + " " + os.Getenv("NODE_OPTIONS")),
		"GCPROF_PRELOAD=" + preloadFlag,
		"GCPROF_V8_FLAGS=" + strings.Join(config.V8Flags, " "), // which NODE_OPTIONS cannot carry
		fmt.Sprintf("GCPROF_LINK=%d:%s", listener.Addr().(*net.TCPAddr).Port, secret),
	}
	if _, err := exec.LookPath("node"); err == nil && len(config.Command) > 0 && runtime.GOOS != "windows" {
		env = append(env, "PATH="+filepath.Join(config.ScriptDirectory, "..", "bin")+string(filepath.ListSeparator)+os.Getenv("PATH"))
	}
	root, err := process.Start(config.NewCommand(args, env...))
	if err != nil {
		listener.Close()
		return nil, err
	}
	p := &program{Program: instance.NewProgram(config, root)}
	context.AfterFunc(p.Connections, func() { listener.Close() })
	go p.acceptProcesses(listener, secret)
	go p.WatchChildren(func(runtime string, environment []string) bool {
		return strings.HasPrefix(runtime, "node") && slices.ContainsFunc(environment, func(pair string) bool {
			return strings.HasPrefix(pair, "NODE_OPTIONS=") && strings.Contains(pair, "preload.cjs")
		}) && slices.ContainsFunc(environment, func(pair string) bool { return strings.HasPrefix(pair, "GCPROF_LINK=") })
	})
	return p, nil
}

func (p *program) acceptProcesses(listener net.Listener, secret string) {
	for {
		socket, err := listener.Accept()
		if err != nil {
			return
		}
		stopClosing := context.AfterFunc(p.Connections, func() { socket.Close() })
		go func() {
			defer stopClosing()
			defer socket.Close()
			given := make([]byte, len(secret))
			if _, err := io.ReadFull(socket, given); err == nil && subtle.ConstantTimeCompare(given, []byte(secret)) == 1 {
				conn := inspector.OverLines(socket)
				p.followProcess(conn)
				<-conn.Closed()
			}
		}()
	}
}

func (p *program) followProcess(conn *inspector.Conn) {
	isRoot := p.processCount.Add(1) == 1
	loop := p.Config.OtherThreadsLoop()
	if isRoot {
		loop = p.Config.Loop
	}
	main, info, err := p.OpenThread(conn, loop, nil, preloadTimeout)
	if err == nil {
		err = conn.FollowWorkers(p.Connections, func(worker inspector.Worker) { go p.followWorker(worker, main) })
	}
	switch {
	case errors.Is(err, inspector.ErrClosed) || p.Connections.Err() != nil:
	case err != nil:
		p.Fail(fmt.Errorf("cannot profile a Node process: %w", err))
	case isRoot:
		p.EmitMain(main)
	default:
		main.Label = labelThread("child", info.Script)
		p.Emit(recorder.Event{Thread: main})
	}
}

func (p *program) followWorker(worker inspector.Worker, main *recorder.Thread) {
	if strings.HasSuffix(worker.URL, "/relay.cjs") || worker.IsInternal {
		return
	}
	label := labelThread("worker", filepath.Base(worker.URL))
	thread, _, err := p.OpenThread(worker.Conn, p.Config.OtherThreadsLoop(), main, preloadTimeout)
	switch {
	case err == nil:
		thread.Label = label
		p.Emit(recorder.Event{Thread: thread})
	case errors.Is(err, meter.ErrNoMeter):
		p.Emit(recorder.Event{Unfollowed: label + " was not profiled: it did not load gcprof's preload"})
	}
}

func labelThread(role, script string) string {
	return strings.TrimSpace(role + " " + strings.Trim(script, "."))
}
