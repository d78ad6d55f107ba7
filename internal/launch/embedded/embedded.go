// Package embedded starts a program or a workload on gcprof's own engine, which is this same binary, run as gcprof exec.
package embedded

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"gcprof/inspector"
	"gcprof/internal/launch/instance"
	"gcprof/internal/recorder"
)

// RunArgs is the arguments before the name of a file that is to run without a profiler.
var RunArgs = []string{"exec", "--"}

// Start starts the config's file or workload. The engine has no V8 to take flags.
func Start(ctx context.Context, config instance.Config) (instance.Instance, error) {
	file, args := config.File, config.Args
	if config.Loop == recorder.Driven {
		file, args = filepath.Join(config.ScriptDirectory, "workload-main.cjs"), nil
	}
	preload := []string{"--rewrite", "--require", filepath.Join(config.ScriptDirectory, "engine-preload.cjs")}
	command := config.NewCommand(slices.Concat([]string{config.RuntimePath, "exec"}, instance.InspectorFlags, preload, []string{"--", file}, args))
	command.Name = "the engine"
	p, conn, err := instance.StartInspected(ctx, config, command)
	if err != nil {
		return nil, err
	}
	go func() {
		main, _, err := p.OpenThread(conn, config.Loop, nil, 0)
		if err != nil {
			if !errors.Is(err, inspector.ErrClosed) {
				p.Fail(err)
			}
			return
		}
		p.EmitMain(main)
		select {
		case <-main.Exited():
			conn.Close() // the engine does not exit before that
		case <-conn.Closed():
		}
	}()
	return p, nil
}
