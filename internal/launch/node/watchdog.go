package node

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"gcprof/inspector"
	"gcprof/internal/process"
	"gcprof/internal/recorder/meter"
)

// A process that gcprof has attached to cannot notice that gcprof was killed, least of all in a busy loop.
// So a second process, the watchdog, waits on a pipe from gcprof, and cleans up if that closes without a word.

// watchdogVariable makes gcprof's executable act as the watchdog.
const watchdogVariable = "GCPROF_WATCHDOG"

// A watchdogOrder says what to clean up. It travels on the pipe, since the address has a secret in it.
type watchdogOrder struct {
	Address         string
	ClosesInspector bool
}

func startWatchdog(address string, closesInspector bool) (dismiss func(), err error) {
	dismiss = func() {}
	self, err := os.Executable()
	if err != nil {
		return dismiss, err
	}
	cmd := exec.Command(self)
	cmd.Env, cmd.SysProcAttr = append(os.Environ(), watchdogVariable+"=1"), process.NewDaemon()
	pipe, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return dismiss, fmt.Errorf("starting the watchdog: %w", err)
	}
	return func() {
		_ = cmd.Process.Kill() // it has nothing to finish
		_ = cmd.Wait()
	}, json.NewEncoder(pipe).Encode(watchdogOrder{address, closesInspector})
}

// IsWatchdog reports whether this process was started as the watchdog.
func IsWatchdog() bool { return os.Getenv(watchdogVariable) != "" }

// RunWatchdog reads its order, waits for the pipe to close, and then removes gcprof from the process.
func RunWatchdog(pipe io.Reader) {
	var order watchdogOrder
	if text, _ := io.ReadAll(pipe); json.Unmarshal(text, &order) != nil {
		return
	}
	// A process that is blocked outside JavaScript answers when it can.
	ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
	defer cancel()
	conn, err := inspector.Dial(ctx, order.Address)
	if err != nil {
		return // it has ended too
	}
	defer conn.Close()
	var workers sync.WaitGroup
	_ = conn.FollowWorkers(ctx, func(worker inspector.Worker) { // Deno has no such domain
		workers.Go(func() {
			ctx, cancel := context.WithTimeout(ctx, process.GracePeriod)
			defer cancel()
			_ = meter.Uninstall(ctx, worker.Conn) // it may have ended
		})
	})
	_ = meter.Uninstall(ctx, conn) // likewise
	if workers.Wait(); order.ClosesInspector {
		closeInspector(conn)
	}
}
