package engine_test

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"gcprof/engine"
	"gcprof/internal/testenv"
)

func TestAnotherClientProfilesAnEndlessLoop(t *testing.T) {
	node, program := testenv.Program(t, "node"), testenv.Path(t, "engine/testdata/endless.cjs")
	testenv.Packages(t, "chrome-remote-interface")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	announcements, stderr := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		defer stderr.Close()
		e := engine.New(engine.Options{Stderr: stderr, Argv: []string{program}})
		finish, err := e.Inspect(engine.InspectOptions{Address: "0", Wait: true})
		if err == nil {
			_, err = e.RunFile(ctx, program)
			err = cmp.Or(err, finish())
		}
		ended <- err
	}()
	line, _ := bufio.NewReader(announcements).ReadString('\n')
	go io.Copy(io.Discard, announcements) //nolint:errcheck // it only keeps the pipe open
	address, err := url.Parse(strings.TrimSpace(strings.TrimPrefix(line, "Debugger listening on")))
	if err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command(node, "testdata/client.cjs", address.Port()).CombinedOutput(); err != nil || string(out) != "flood 1 true\n" {
		t.Fatalf("%v: %s", err, out)
	}
	if err := <-ended; err != nil {
		t.Error(err)
	}
}
