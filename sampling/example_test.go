package sampling_test

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"os/exec"
	"strings"
	"testing"
	"time"

	"gcprof/grouping"
	"gcprof/inspector"
	"gcprof/internal/testenv"
	"gcprof/sampling"
)

const program = `
const kept = [null];
console.log("started");
setInterval(function tick() { for (let i = 0; i < 100000; i++) kept[0] = { x: i, y: i }; }, 5);`

// largestSite starts Node, records it for a second, and names the function that made most garbage.
func largestSite(ctx context.Context) (string, error) {
	node := exec.CommandContext(ctx, "node", "--inspect=127.0.0.1:0", "--inspect-publish-uid=stderr", "-e", program)
	stdout, _ := node.StdoutPipe()
	stderr, _ := node.StderrPipe()
	if err := node.Start(); err != nil {
		return "", err
	}
	defer func() { _ = node.Process.Kill(); _ = node.Wait() }()
	announcement, _ := bufio.NewReader(stderr).ReadString('\n')
	_, _ = bufio.NewReader(stdout).ReadString('\n') // the meter needs a Node that has finished starting

	conn, err := inspector.Dial(ctx, strings.TrimSpace(strings.TrimPrefix(announcement, "Debugger listening on")))
	if err != nil {
		return "", err
	}
	defer conn.Close()
	if err := sampling.Inject(ctx, conn); err != nil {
		return "", err
	}
	thread, err := sampling.Open(ctx, conn, sampling.Whole)
	if err != nil {
		return "", err
	}
	recording, err := thread.Record(ctx, sampling.Options{Duration: time.Second})
	if err != nil {
		return "", err
	}
	return grouping.Sites(recording, 1)[0].Frames[0].Function, nil
}

// The three packages profile any process that has an inspector. Recording.Write would save the result as pprof.
func Example() {
	function, err := largestSite(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(function)
}

// The example has no Output comment because it needs Node; this runs it where there is one.
func TestExample(t *testing.T) {
	testenv.Program(t, "node")
	if function, err := largestSite(t.Context()); function != "tick" {
		t.Errorf("got %q, %v", function, err)
	}
}
