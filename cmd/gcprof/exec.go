package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"gcprof/engine"
	"gcprof/internal/rewrite"
)

// maxHeapVariable reaches the engine through every command that starts it.
const maxHeapVariable = "GCPROF_MAX_HEAP"

type execFlags struct {
	inspect, inspectWait, publish                    string
	preloads                                         []string
	maxHeap                                          string
	exposeGC, stress, rewrite                        bool
	noAnnexB, noSharedMemory, noWeakRefs, restricted bool
}

func newExecCommand() *cobra.Command {
	var f execFlags
	cmd := &cobra.Command{
		Use:   "exec [flags] FILE [-- ARGS]",
		Short: "Run a script on the embedded engine",
		Long: `Exec runs a .js, .mjs, .cjs or .ts file on gcprof's own JavaScript engine, as node
would, without profiling it. With --inspect, any DevTools Protocol client can profile it.`,
		Example: `  gcprof exec script.mjs -- --level 3
  gcprof exec --inspect game.js         then: gcprof attach :9229`,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name the file to run; see gcprof exec --help")
			}
			return f.run(cmd, args[0], args[1:])
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.inspect, "inspect", "", "serve the DevTools Protocol at this loopback `ADDRESS`")
	flags.StringVar(&f.inspectWait, "inspect-wait", "", "the same, and start when a client says to")
	flags.StringVar(&f.publish, "inspect-publish-uid", "stderr,http", "stderr alone keeps the inspector's secret URL off /json/list")
	flags.StringArrayVarP(&f.preloads, "require", "r", nil, "load this `MODULE` first")
	flags.StringVar(&f.maxHeap, "max-heap", cmp.Or(os.Getenv(maxHeapVariable), "2GiB"), "end the program if more than these `BYTES` are alive; or set "+maxHeapVariable)
	flags.BoolVar(&f.exposeGC, "expose-gc", false, "define the global function gc")
	flags.BoolVar(&f.noAnnexB, "no-annex-b", false, "remove the legacy built-ins and function declarations of Annex B")
	flags.BoolVar(&f.noSharedMemory, "no-shared-memory", false, "remove SharedArrayBuffer and Atomics")
	flags.BoolVar(&f.noWeakRefs, "no-weak-refs", false, "remove WeakRef and FinalizationRegistry")
	flags.BoolVar(&f.restricted, "restricted", false, "deny eval and file access, other than loading the program's modules")
	flags.BoolVar(&f.stress, "stress-gc", false, "collect at every safepoint, to test the engine")
	flags.BoolVar(&f.rewrite, "rewrite", false, "let the gcprof that started this one rewrite the scripts")
	flags.Lookup("inspect").NoOptDefVal = engine.DefaultInspectAddress
	flags.Lookup("inspect-wait").NoOptDefVal = engine.DefaultInspectAddress
	flags.Lookup("stress-gc").Hidden = true
	flags.Lookup("rewrite").Hidden = true
	return cmd
}

func (f *execFlags) run(cmd *cobra.Command, file string, args []string) error {
	limit, err := humanize.ParseBytes(f.maxHeap)
	if err != nil || limit < 1<<20 || limit > math.MaxInt/2 {
		return fmt.Errorf("--max-heap and %s take a size of at least 1MiB, such as 512MiB, not %q", maxHeapVariable, f.maxHeap)
	}
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no file %s", file)
	}
	if file, err = filepath.Abs(file); err != nil {
		return err
	}
	postponeGoCollection()
	e := engine.New(engine.Options{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Argv: append([]string{file}, args...), Env: os.Environ(),
		Version: cmd.Root().Version, HeapLimit: int(limit), ExposeGC: f.exposeGC, Stress: f.stress, Transform: f.transform(),
		DisableAnnexB: f.noAnnexB, DisableSharedMemory: f.noSharedMemory, DisableWeakRefs: f.noWeakRefs, Restricted: f.restricted,
	})
	finish := func() error { return nil }
	if address := cmp.Or(f.inspectWait, f.inspect); address != "" {
		options := engine.InspectOptions{Address: address, Wait: f.inspectWait != "", Unlisted: f.publish == "stderr"}
		if finish, err = e.Inspect(options); err != nil {
			return err
		}
	}
	status, err := e.RunFile(cmd.Context(), file, f.preloads...)
	if errors.Is(err, engine.ErrHeapLimit) { // a client that waits for the program to answer would never disconnect
		return fmt.Errorf("%w; raise it with %s=8GiB, say", err, maxHeapVariable)
	}
	if err = cmp.Or(err, finish()); err == nil && status != 0 {
		return exitStatus(status)
	}
	return err
}

// postponeGoCollection keeps Go's collector out of start-up. The interpreter's stack alone would set it off, to find no garbage.
func postponeGoCollection() {
	percent := debug.SetGCPercent(-1)
	time.AfterFunc(20*time.Millisecond, func() { debug.SetGCPercent(percent) })
}

// transform returns the load hook for --turn, which leaves alone gcprof's own scripts, beside the preload.
func (f *execFlags) transform() func(path, source string) (string, error) {
	mailbox := os.Getenv(rewrite.MailboxVariable)
	if !f.rewrite || mailbox == "" || len(f.preloads) == 0 {
		return nil
	}
	own, _ := filepath.EvalSymlinks(filepath.Dir(f.preloads[0]))
	var asking sync.Mutex
	return func(path, source string) (string, error) {
		if filepath.Dir(path) == own {
			return source, nil
		}
		asking.Lock()
		defer asking.Unlock()
		return rewrite.Ask(mailbox, path, source)
	}
}
