package main

import (
	"cmp"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"gcprof/internal/launch"
	"gcprof/internal/report"
)

const defaultAttachTime = 10 * time.Second

func newAttachCommand() *cobra.Command {
	var record recordFlags
	var show showFlags
	var output outputFlag
	cmd := &cobra.Command{
		Use:   "attach [flags] ADDRESS|PID",
		Short: "Profile a process that is already running",
		Long: `Attach profiles a running Node or Deno process for --duration (default 10s), then
leaves it running as it was.

ADDRESS is its inspector's: HOST:PORT, :PORT or ws://…. Given the PID of a Node
process, gcprof opens its inspector, and closes it again afterwards.

--turn takes a method, an export or an interval's callback, as in World.step.`,
		Example: `  gcprof attach 4242 --duration 10s
  gcprof attach 127.0.0.1:9229 --duration 1m -o server.pb.gz`,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one process, by its PID or its inspector's address")
			}
			if err := output.check(); err != nil {
				return err
			}
			ctx, stop := interruptible()
			defer stop()
			progress := report.NewProgress(os.Stderr)
			progress.Start("")
			record.options.Progress = progress.Update
			record.options.Duration = cmp.Or(record.options.Duration, defaultAttachTime)
			recording, err := launch.Record(ctx, launch.Spec{Target: args[0], Attaches: true, Turn: record.turn}, record.options)
			progress.Clear()
			if recording != nil {
				err = cmp.Or(saveAndShow(recording, &output, &show), err)
			}
			return err
		},
	}
	record.addTurns(cmd)
	record.addSampling(cmd)
	show.add(cmd)
	show.turns.addSlowThreshold(cmd)
	output.add(cmd)
	return cmd
}
