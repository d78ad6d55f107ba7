package main

import (
	"errors"
	"os"
	"regexp"
	"runtime/debug"

	"github.com/spf13/cobra"

	"gcprof/internal/report"
	"gcprof/internal/saved"
)

func newReportCommand() *cobra.Command {
	var show showFlags
	var output outputFlag
	cmd := &cobra.Command{
		Use:   "report [flags] FILE...",
		Short: "Show saved profiles again; several are merged",
		Long: `Report shows a recording that gcprof saved, a .heapprofile from DevTools or
node --heap-prof, or the slow frames and pauses of a DevTools performance trace.
Several files from one runtime are merged into one report.`,
		Example: `  gcprof report gcprof-world-1.pb.gz --depth 1
  gcprof report gcprof-world-1.pb.gz --focus 'physics/' --fold
  gcprof report gcprof-world-1.pb.gz --turn-range 330..340
  gcprof report runs/*.pb.gz -o all.pb.gz
  gcprof report Heap.heapprofile --format json`,
		DisableFlagsInUseLine: true,
		RunE: func(_ *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New("name a recording or a .heapprofile to show; gcprof run makes one")
			}
			if output.path != "" {
				if err := output.check(); err != nil {
					return err
				}
			}
			debug.SetGCPercent(300) // nearly all that is read stays alive until it is shown
			recording, err := saved.Open(paths...)
			if err != nil {
				return err
			}
			if output.path != "" {
				return saveAndShow(recording, &output, &show)
			}
			show.turns.applyThreshold(recording)
			if recording, err = show.turns.selectTurns(recording); err != nil {
				return err
			}
			return report.Write(os.Stdout, recording, show.options())
		},
	}
	show.add(cmd)
	show.addFilter(cmd)
	show.turns.addTurnRange(cmd)
	show.turns.addSlowThreshold(cmd)
	cmd.Flags().StringVarP(&output.path, "output", "o", "", "also save the profiles, merged and unfiltered, as this pprof `FILE`")
	return cmd
}

// addFilter declares the flags that narrow what is shown. What is saved stays whole.
func (f *showFlags) addFilter(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(patternFlag(&f.filter.Focus), "focus", "show only stacks with a function or file that matches")
	flags.Var(patternFlag(&f.filter.Ignore), "ignore", "leave out stacks with a function or file that matches")
	flags.BoolVar(&f.filter.Fold, "fold", false, "charge built-ins, the runtime and node_modules to your frame that called them")
}

func patternFlag(into **regexp.Regexp) *checked {
	return &checked{"REGEXP", "", func(text string) (err error) {
		if text == "" {
			return errors.New("it must not be empty")
		}
		*into, err = regexp.Compile(text)
		return err
	}}
}
