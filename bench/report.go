package main

import (
	"bufio"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
)

type reportOptions struct {
	megabytes, runs int
	gcprof, pprof   string
}

func newReportCommand() *cobra.Command {
	var o reportOptions
	command := &cobra.Command{
		Use:   "report",
		Short: "Measure gcprof report on large files, beside go tool pprof -top, and print a Markdown table",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return o.compare() },
	}
	command.Flags().IntVar(&o.megabytes, "megabytes", 50, "the size of the smaller .heapprofile; the larger is ten times that")
	command.Flags().IntVar(&o.runs, "runs", 3, "how often to run each; the least of each figure counts")
	return command
}

func (o reportOptions) compare() error {
	directory, err := os.MkdirTemp("", "gcprof-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(directory)
	if o.gcprof, err = buildGcprof(directory); err != nil {
		return err
	}
	// Running pprof's own binary keeps the go command's start-up out of its time.
	pprof, err := exec.Command("go", "tool", "-n", "pprof").Output()
	if err != nil {
		return fmt.Errorf("building pprof: %w", err)
	}
	o.pprof = strings.TrimSpace(string(pprof))

	fmt.Println("| File | Size | `report`: time | CPU | memory | `pprof -top`: time | CPU | memory |\n|---|--:|--:|--:|--:|--:|--:|--:|")
	heapProfile, recording := filepath.Join(directory, "a.heapprofile"), filepath.Join(directory, "a.pb.gz")
	if _, err := costOf(1, o.gcprof, "run", "sim:before", "-o", recording); err != nil {
		return err
	}
	if err := o.row("Recording of `sim:before`", recording); err != nil {
		return err
	}
	for _, shape := range []struct {
		name           string
		samplesPerNode int
	}{{"many samples", 200}, {"many stacks", 2}} {
		for _, times := range []int{1, 10} {
			if err := writeHeapProfile(heapProfile, times*o.megabytes*1e6, shape.samplesPerNode); err != nil {
				return err
			}
			if err := o.row("`.heapprofile`, "+shape.name, heapProfile); err != nil {
				return err
			}
			if _, err := costOf(1, o.gcprof, "report", heapProfile, "-o", recording); err != nil {
				return err
			}
			if err := o.row("The same as a recording", recording); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o reportOptions) row(name, file string) error {
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	own, err := costOf(o.runs, o.gcprof, "report", file)
	if err != nil {
		return err
	}
	peer := "| |"
	if filepath.Ext(file) == ".gz" {
		cost, err := costOf(o.runs, o.pprof, "-top", file)
		if err != nil {
			return err
		}
		peer = cost.String()
	}
	fmt.Printf("| %s | %s | %s | %s |\n", name, humanize.Bytes(uint64(info.Size())), own, peer)
	return nil
}

type commandCost struct {
	wall, cpu time.Duration
	peakBytes int64 // 0 if unknown
}

func (c commandCost) String() string {
	memory := "unknown"
	if c.peakBytes > 0 {
		memory = humanize.Bytes(uint64(c.peakBytes))
	}
	return fmt.Sprintf("%.3f s | %.3f s | %s", c.wall.Seconds(), c.cpu.Seconds(), memory)
}

// costOf runs a command several times, and keeps the least of each figure.
func costOf(runs int, program string, args ...string) (commandCost, error) {
	least := commandCost{math.MaxInt64, math.MaxInt64, math.MaxInt64}
	for range runs {
		command, began := exec.Command(program, args...), time.Now()
		if out, err := command.CombinedOutput(); err != nil {
			return least, fmt.Errorf("%v: %w: %s", command, err, out)
		}
		ended := command.ProcessState
		least = commandCost{min(least.wall, time.Since(began)), min(least.cpu, ended.UserTime()+ended.SystemTime()), min(least.peakBytes, peakMemory(ended))}
	}
	return least, nil
}

// peakMemory is the most that a process had resident, or 0 where the system does not say it in kibibytes.
func peakMemory(ended *os.ProcessState) int64 {
	if runtime.GOOS != "linux" {
		return 0
	}
	return 1024 * reflect.ValueOf(ended.SysUsage()).Elem().FieldByName("Maxrss").Int() // Windows has no such field to compile against
}

// writeHeapProfile writes a seeded profile of about that many bytes, as V8 would at its default
// interval for a program of 5,000 functions with stacks up to 40 deep. No runtime makes one to a given size.
func writeHeapProfile(path string, bytes, samplesPerNode int) error {
	const interval, functions, deepest = 32768, 5000, 40
	const nodeBytes, sampleBytes = 193, 47 // of JSON, about
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	out, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 2))
	estimate := func(size, samples int) int {
		return size * int(math.Round(float64(samples)/-math.Expm1(-float64(size)/interval)))
	}
	sizeOf := func(function uint16, which int) int { // a function allocates two sizes, with as many samples of each
		return [2]int{16 + 8*int(function%3), 40 + 8*int(function%11)}[which]
	}
	var called []uint16 // by node
	var writeNode func(nodes, depth int)
	writeNode = func(nodes, depth int) {
		function := uint16(random.IntN(functions))
		called = append(called, function)
		fmt.Fprintf(out, `{"callFrame":{"functionName":"update%d","scriptId":"%d","url":"file:///game/src/systems/part%[2]d.js","lineNumber":%d,"columnNumber":17},"selfSize":%d,"id":%d,"children":[`,
			function, function/20, function%20*30, estimate(sizeOf(function, 0), samplesPerNode/2)+estimate(sizeOf(function, 1), samplesPerNode/2), len(called))
		for left := nodes - 1; left > 0; {
			share := 1
			if depth < deepest {
				share += random.IntN(left)
			}
			writeNode(share, depth+1)
			if left -= share; left > 0 {
				fmt.Fprint(out, ",")
			}
		}
		fmt.Fprint(out, "]}")
	}
	fmt.Fprint(out, `{"head":{"callFrame":{"functionName":"(root)","scriptId":"0","url":"","lineNumber":-1,"columnNumber":-1},"selfSize":0,"id":0,"children":[`)
	writeNode(bytes/(nodeBytes+samplesPerNode*sampleBytes), 1)
	fmt.Fprint(out, `]},"samples":[`)
	const prime = 1<<31 - 1 // steps through the samples out of order
	for i := range len(called) * samplesPerNode {
		if i > 0 {
			fmt.Fprint(out, ",")
		}
		sample := i * prime % (len(called) * samplesPerNode)
		node := sample / samplesPerNode
		fmt.Fprintf(out, `{"size":%d,"nodeId":%d,"ordinal":%d}`, estimate(sizeOf(called[node], sample%2), 1), node+1, sample+1)
	}
	fmt.Fprint(out, "]}")
	return out.Flush()
}
