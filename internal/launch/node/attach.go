package node

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"gcprof/inspector"
	"gcprof/internal/launch/instance"
	"gcprof/internal/model"
	"gcprof/internal/recorder"
	"gcprof/internal/recorder/meter"
)

// attachTimeout bounds each step of reaching a process, and of leaving it.
const attachTimeout = 10 * time.Second

// An attachment is a process of Node, Deno or the embedded engine that gcprof did not start.
type attachment struct {
	*instance.Emitter
	config          instance.Config
	conn            *inspector.Conn
	openedInspector bool
	dismissWatchdog func()

	mu      sync.Mutex
	threads []*recorder.Thread
}

// Attach finds a process that is already running. The config's Name is its PID or its inspector's address.
func Attach(ctx context.Context, config instance.Config) (instance.Instance, error) {
	ctx, cancel := context.WithTimeoutCause(context.WithoutCancel(ctx), attachTimeout, errors.New("it did not answer; it may be stopped, or blocked outside JavaScript"))
	defer cancel()
	a := &attachment{Emitter: instance.NewEmitter(), config: config}
	pid, err := strconv.Atoi(config.Name)
	if err == nil {
		a.conn, a.openedInspector, err = connectToProcess(ctx, pid)
	} else {
		a.conn, err = connectToAddress(ctx, config.Name)
	}
	if err != nil {
		a.Close()
		return nil, fmt.Errorf("cannot attach to %s: %w", config.Name, err)
	}
	if a.dismissWatchdog, err = startWatchdog(a.conn.URL, a.openedInspector); err == nil {
		err = a.followMain(ctx)
	}
	if err != nil {
		a.Stop()
		return nil, fmt.Errorf("cannot attach to %s: %w", config.Name, err)
	}
	return a, nil
}

func (a *attachment) followMain(ctx context.Context) error {
	main, err := a.openThread(ctx, a.conn, "main", nil)
	if _, isThrown := errors.AsType[*inspector.Exception](err); isThrown {
		return fmt.Errorf("it is not Node %d or later, or Deno (%w)", OldestVersion, err)
	} else if err != nil {
		return err
	}
	if a.config.Turn != "" {
		if err := wrapTurn(ctx, main, a.config.Turn); err != nil {
			return err
		}
	}
	go func() {
		a.Emit(recorder.Event{Thread: main})
		// Deno has no NodeWorker domain; its main thread is still recorded.
		_ = a.conn.FollowWorkers(a.Context, func(worker inspector.Worker) {
			if !worker.IsInternal {
				go a.followWorker(worker, main)
			}
		})
		select {
		case <-main.Exited():
		case <-a.conn.Closed():
		case <-a.Context.Done():
		}
		a.Close()
	}()
	return nil
}

func (a *attachment) followWorker(worker inspector.Worker, main *recorder.Thread) {
	label := labelThread("worker", filepath.Base(worker.URL))
	thread, err := a.openThread(a.Context, worker.Conn, label, main)
	if err == nil {
		a.Emit(recorder.Event{Thread: thread})
	} else if !errors.Is(err, inspector.ErrClosed) {
		a.Emit(recorder.Event{Unfollowed: fmt.Sprintf("%s was not profiled: %v", label, err)})
	}
}

func (a *attachment) openThread(ctx context.Context, conn *inspector.Conn, label string, main *recorder.Thread) (*recorder.Thread, error) {
	if err := meter.Inject(ctx, conn); err != nil {
		return nil, err
	}
	thread, err := recorder.Open(ctx, conn, a.config.Loop, main)
	if err != nil {
		return nil, err
	}
	thread.Label, thread.KeepSources = label, func(r *model.Recording) { a.config.Sources.KeepCompiled(conn, r) }
	a.mu.Lock()
	defer a.mu.Unlock()
	a.threads = append(a.threads, thread)
	return thread, nil
}

// Signal implements Instance. The process goes on.
func (a *attachment) Signal(os.Signal) {}

// Stop implements Instance.
func (a *attachment) Stop() instance.Outcome {
	a.Close()
	ctx, cancel := context.WithTimeout(context.Background(), attachTimeout)
	defer cancel()
	var leaving sync.WaitGroup
	a.mu.Lock()
	for _, thread := range a.threads {
		leaving.Go(func() { _ = meter.Uninstall(ctx, thread.Conn) }) // it may have ended
	}
	a.mu.Unlock()
	if leaving.Wait(); a.openedInspector {
		closeInspector(a.conn)
	}
	a.conn.Close()
	a.dismissWatchdog()
	return a.Outcome()
}

// wrapTurn makes each call of a function a turn, if the program calls it through a property or a timer.
func wrapTurn(ctx context.Context, thread *recorder.Thread, name string) error {
	if thread.Meter.Info.Name != "node" {
		return fmt.Errorf("--turn needs Node, and this is %s; start the program with gcprof run instead", thread.Meter.Info.Name)
	}
	var refusal string
	if err := thread.Conn.EvaluateWithRequire(ctx, instance.Inject("attach-turn.cjs", name, "require"), &refusal); err != nil || refusal == "" {
		return err
	}
	return fmt.Errorf("--turn %s %s; start the program with gcprof run instead, which can wrap any function", name, refusal)
}

// connectToAddress connects to ws://…, or to the inspector that HOST:PORT lists.
func connectToAddress(ctx context.Context, address string) (*inspector.Conn, error) {
	if strings.HasPrefix(address, "ws://") || strings.HasPrefix(address, "wss://") {
		return inspector.Dial(ctx, address)
	}
	host := strings.TrimSuffix(strings.TrimPrefix(address, "http://"), "/")
	if strings.HasPrefix(host, ":") {
		host = "127.0.0.1" + host
	}
	if !strings.Contains(host, ":") {
		return nil, errors.New("it is not a PID, HOST:PORT or a ws:// address")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+host+"/json/list", nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request) // no proxy, no redirect
	if err != nil {
		return nil, fmt.Errorf("no inspector answers there (%w); start node with --inspect, or give its PID", err)
	}
	defer response.Body.Close()
	var listed []struct {
		Address string `json:"webSocketDebuggerUrl"`
	}
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&listed) != nil || len(listed) == 0 {
		return nil, errors.New("it lists no inspector; give the ws:// address that the process printed")
	}
	// Only the path is taken from the list: the host is the one that the user named.
	socket, err := url.Parse(listed[0].Address)
	if err != nil {
		return nil, err
	}
	return inspector.Dial(ctx, "ws://"+host+socket.EscapedPath())
}
