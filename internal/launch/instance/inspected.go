package instance

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"regexp"
	"time"

	"gcprof/inspector"
	"gcprof/internal/process"
)

// InspectorFlags open an inspector on a free loopback port. Its address has a secret
// in it, which other users of the machine cannot read while it is off the HTTP list.
var InspectorFlags = []string{"--inspect=127.0.0.1:0", "--inspect-publish-uid=stderr"}

var (
	inspectorAddressPattern = regexp.MustCompile(`Debugger listening on (ws://\S+)`)
	inspectorLogPattern     = regexp.MustCompile(`(Debugger (listening on|ending on|attached|session (started|ended))|For help, see: https://nodejs\.org|Waiting for the debugger to disconnect|Visit chrome://inspect|Deno is waiting for debugger|Program finished\. Waiting for inspector).*\r?\n$`)
)

// An inspectorLogFilter passes on a runtime's stderr without its inspector's log, and picks the inspector's address out of that.
type inspectorLogFilter struct {
	output  io.Writer
	address chan string
	line    []byte
}

func (f *inspectorLogFilter) Write(text []byte) (int, error) {
	for line := range bytes.Lines(text) {
		if f.line = append(f.line, line...); line[len(line)-1] == '\n' || len(f.line) > 4096 {
			f.flush()
		}
	}
	return len(text), nil
}

func (f *inspectorLogFilter) flush() {
	if match := inspectorAddressPattern.FindSubmatch(f.line); match != nil {
		select {
		case f.address <- string(match[1]):
		default:
		}
	}
	if rest := inspectorLogPattern.ReplaceAll(f.line, nil); len(rest) > 0 {
		_, _ = f.output.Write(rest) // a closed stderr must not stop the run
	}
	f.line = f.line[:0]
}

// StartInspected starts a runtime that announces its inspector on stderr, and connects to it until the program is stopped.
func StartInspected(ctx context.Context, config Config, command process.Command) (*Program, *inspector.Conn, error) {
	filter := &inspectorLogFilter{output: cmp.Or[io.Writer](command.Stderr, io.Discard), address: make(chan string, 1)}
	command.Stderr = filter
	root, err := process.Start(command)
	if err != nil {
		return nil, nil, err
	}
	select {
	case address := <-filter.address:
		var conn *inspector.Conn
		if conn, err = inspector.Dial(ctx, address); err == nil {
			p := NewProgram(config, root)
			p.AfterExit = filter.flush
			context.AfterFunc(p.Connections, conn.Close)
			return p, conn, nil
		}
		// Deno opens its inspector before it finds that it cannot load the script.
		select {
		case <-root.Exited():
			err = cmp.Or(root.Failure(), err)
		case <-time.After(time.Second):
		}
	case <-root.Exited():
		err = errors.New(cmp.Or(root.Failure(), errors.New("the runtime ended")).Error() + " before its inspector opened")
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	root.Stop(0)
	filter.flush()
	return nil, nil, err
}
