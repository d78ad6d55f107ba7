// Command bench measures gcprof side by side with its peers. It is a module of
// its own so that they stay out of gcprof's go.mod. Run it in this directory:
//
//	go run .         everything
//	go run . engine  one part; see --help
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"
)

func main() {
	parts := []*cobra.Command{newProfilerCommand(), newReportCommand(), newEngineCommand(), newHeapCommand()}
	root := &cobra.Command{
		Use: "bench", Short: "Measure gcprof against its peers: every part, or the one that is named",
		Args: cobra.NoArgs, SilenceUsage: true, SilenceErrors: true,
		RunE: func(command *cobra.Command, _ []string) error {
			for _, part := range parts {
				fmt.Printf("\n## %s\n\n", part.Name())
				if err := part.RunE(command, nil); err != nil {
					return err
				}
			}
			return nil
		},
	}
	root.AddCommand(append(parts, newScriptCommand())...)
	if err := root.Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
}

// buildGcprof builds the command in a directory, and returns its path.
func buildGcprof(directory string) (string, error) {
	path := filepath.Join(directory, "gcprof")
	if out, err := exec.Command("go", "build", "-C", "..", "-o", path, "./cmd/gcprof").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building gcprof: %s", out)
	}
	return path, nil
}
