package main

import (
	"context"
	"fmt"
	"os"
	"runtime/pprof"

	"github.com/dop251/goja"
	"github.com/spf13/cobra"
	"modernc.org/quickjs"

	"gcprof/engine"
)

// readSum is the script that fetches what a program has left as its result.
const readSum = "String(globalThis.sum)"

// embedded holds the engines that are Go libraries. Each starts afresh, runs a script and its promise jobs, and returns its sum.
var embedded = map[string]func(script string) (string, error){
	ours:       func(script string) (string, error) { return runOurs(script, false) },
	"counting": func(script string) (string, error) { return runOurs(script, true) },
	"modernc": func(script string) (string, error) {
		runtime, err := quickjs.NewVM()
		if err != nil {
			return "", err
		}
		defer runtime.Close()
		if _, err := runtime.Eval(script, quickjs.EvalGlobal); err != nil {
			return "", err
		}
		if _, err := runtime.ExecutePendingJobs(); err != nil {
			return "", err
		}
		result, err := runtime.Eval(readSum, quickjs.EvalGlobal)
		return fmt.Sprint(result), err
	},
	"goja": func(script string) (string, error) {
		runtime := goja.New()
		if _, err := runtime.RunString(script); err != nil {
			return "", err
		}
		result, err := runtime.RunString(readSum)
		return fmt.Sprint(result), err
	},
}

// runOurs runs a script on gcprof's engine, which counts every allocation at its site if asked, as gcprof run has it do.
func runOurs(script string, counting bool) (string, error) {
	e := engine.New(engine.Options{})
	if counting {
		e.CountAllocations()
	}
	if err := e.Eval(context.Background(), "program.js", script, nil); err != nil {
		return "", err
	}
	var sum string
	err := e.Eval(context.Background(), "sum.js", readSum, &sum)
	return sum, err
}

// newScriptCommand gives an embedded engine a process of its own, like the other engines.
func newScriptCommand() *cobra.Command {
	var profile string
	command := &cobra.Command{
		Use:   "script ENGINE FILE",
		Short: "Run one script on an embedded engine and print the global sum that it leaves",
		Args:  cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			run, ok := embedded[args[0]]
			if !ok {
				return fmt.Errorf("%s is not an embedded engine", args[0])
			}
			script, err := os.ReadFile(args[1])
			if err != nil {
				return err
			}
			if profile != "" {
				file, err := os.Create(profile)
				if err != nil {
					return err
				}
				defer file.Close()
				if err := pprof.StartCPUProfile(file); err != nil {
					return err
				}
				defer pprof.StopCPUProfile()
			}
			result, err := run(string(script))
			fmt.Println(result)
			return err
		},
	}
	command.Flags().StringVar(&profile, "cpuprofile", "", "write a CPU profile of the engine to this `file`")
	return command
}
