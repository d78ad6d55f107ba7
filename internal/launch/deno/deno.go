// Package deno starts a program or a workload on Deno, and follows its workers.
package deno

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"gcprof/inspector"
	"gcprof/internal/launch/instance"
	"gcprof/internal/recorder"
)

// sloppyImports lets a file name its imports as it may on the other runtimes: ./world or ./world.js for world.ts.
const sloppyImports = "--sloppy-imports"

// RunArgs is the arguments before the name of a file that is to run as it would on Node.
var RunArgs = []string{"run", "--allow-all", sloppyImports}

// IsDeno reports whether a command's name is Deno's.
func IsDeno(command string) bool { return strings.TrimSuffix(filepath.Base(command), ".exe") == "deno" }

const (
	// isWorkerReady is needed since a worker's inspector answers before Deno has set the worker up.
	isWorkerReady = "globalThis.Deno?.pid > 0 && process.versions.deno !== undefined"
	startTimeout  = time.Minute
	loadBuiltin   = "(name) => process.getBuiltinModule(name)"
)

type program struct {
	*instance.Program
	main    *recorder.Thread
	workers sync.Map // the threads that are open
}

// Start starts the config's command, file or workload. Deno waits for gcprof before it runs any script.
func Start(ctx context.Context, config instance.Config) (instance.Instance, error) {
	args, directory, err := buildCommandLine(config)
	if err != nil {
		return nil, err
	}
	// See node-counters.cjs for why ArrayBuffers must be freed inside the collection.
	v8Flags := slices.Concat([]string{"--no-concurrent-array-buffer-sweeping"}, config.V8Flags, strings.Fields(os.Getenv("DENO_V8_FLAGS")))
	command := config.NewCommand(args, "DENO_V8_FLAGS="+strings.Join(v8Flags, ","), "DENO_NO_UPDATE_CHECK=1")
	command.Dir = directory
	started, conn, err := instance.StartInspected(ctx, config, command)
	if err != nil {
		return nil, err
	}
	p := &program{Program: started}
	p.BeforeStopping = p.secureWorkers
	go p.WatchChildren(func(string, []string) bool { return false })
	go p.followMain(conn)
	return p, nil
}

func (p *program) followMain(conn *inspector.Conn) {
	ctx := p.Connections
	err := instance.AwaitTrue(ctx, conn, "'gcprof$start' in globalThis", startTimeout)
	if err == nil {
		p.main, err = p.openThread(conn, "main", p.Config.Loop)
	}
	if err == nil {
		go askForWorkers(ctx, conn)
		err = conn.FollowWorkers(ctx, func(worker inspector.Worker) { go p.followWorker(worker) })
	}
	// Deno opens its inspector before it finds that a script is missing or does not parse.
	if errors.Is(err, inspector.ErrClosed) || ctx.Err() != nil {
		return
	} else if err != nil {
		p.Fail(fmt.Errorf("this Deno cannot be measured; gcprof needs Deno 2.8 or later (%w)", err))
		return
	}
	p.EmitMain(p.main)
	select {
	case <-p.main.Exited():
		conn.Close() // Deno does not exit before that
	case <-ctx.Done():
	}
}

func (p *program) openThread(conn *inspector.Conn, id string, loop recorder.Loop) (*recorder.Thread, error) {
	settings := map[string]any{"id": id, "isWorker": p.main != nil, "isWorkload": loop == recorder.Driven, "effectsLog": p.Config.EffectsLog}
	if err := conn.Evaluate(p.Connections, instance.Inject("deno.cjs", settings, loadBuiltin), nil); err != nil {
		return nil, err
	}
	thread, _, err := p.OpenThread(conn, loop, p.main, startTimeout)
	return thread, err
}

func (p *program) followWorker(worker inspector.Worker) {
	label := "worker " + filepath.Base(worker.URL)
	var thread *recorder.Thread
	err := instance.AwaitTrue(p.Connections, worker.Conn, isWorkerReady, startTimeout)
	if err == nil {
		thread, err = p.openThread(worker.Conn, worker.ID, p.Config.OtherThreadsLoop())
	}
	if err != nil {
		p.Emit(recorder.Event{Unfollowed: label + " ended before Deno let gcprof profile it"})
		return
	}
	thread.Label = label
	p.workers.Store(thread, true)
	if p.Emit(recorder.Event{Thread: thread}); p.Config.Loop == recorder.Whole {
		p.Emit(recorder.Event{Unfollowed: "Deno does not hold a new worker back for gcprof, so what it allocated in its first moments may be missing"})
	}
	<-worker.Closed()
	p.workers.Delete(thread)
}

// secureWorkers fetches what all workers hold, since one of them is about to be terminated.
func (p *program) secureWorkers() {
	var securing sync.WaitGroup
	for thread := range p.workers.Range {
		securing.Go(thread.(*recorder.Thread).Secure)
	}
	securing.Wait()
}

// askForWorkers keeps asking until the connection ends, since Deno announces only the workers that it has when asked.
func askForWorkers(ctx context.Context, conn *inspector.Conn) {
	for range time.Tick(20 * time.Millisecond) {
		if conn.Call(ctx, "NodeWorker.enable", map[string]bool{"waitForDebuggerOnStart": false}, nil) != nil {
			return
		}
	}
}
