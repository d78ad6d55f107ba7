// Package process starts, signals and stops a command together with all that it starts in turn.
package process

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// GracePeriod is how long a process may take to end after it was asked to.
const GracePeriod = 3 * time.Second

// An ExitError reports a program that failed or was killed.
type ExitError struct {
	Status int // 128+N for signal N
	Reason string
	// WasKilled says that it died of SIGKILL, which leaves no time to fetch anything.
	WasKilled bool
}

func (e *ExitError) Error() string { return e.Reason }

// Interrupted, as the cause of a cancelled context, is a signal that gcprof got.
// A program gets it too, once its samples are safe.
type Interrupted struct{ Signal os.Signal }

func (Interrupted) Error() string { return "interrupted" }

// Status is the exit status of a process that the signal killed.
func (i Interrupted) Status() int { return signalStatus(i.Signal) }

// A Command says what to start.
type Command struct {
	Args           []string
	Name           string   // for errors; the executable's by default
	Dir            string   // empty for gcprof's own
	Env            []string // added to gcprof's own environment
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// A Process is a started command, with all that it starts in turn.
type Process struct {
	name     string
	cmd      *exec.Cmd
	exited   chan struct{}
	terminal *terminalProxy // nil if gcprof has no terminal
}

// Start starts a command apart from the terminal's signals, so that a Ctrl-C
// reaches gcprof first and the samples can be fetched before it is passed on.
func Start(c Command) (*Process, error) {
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Dir, c.Stdin, c.Stdout, c.Stderr
	cmd.Env = append(cmd.Environ(), c.Env...)
	cmd.SysProcAttr = NewSession()
	cmd.WaitDelay = time.Second // for output that a grandchild holds open
	terminal := shareTerminal(cmd)
	if err := cmd.Start(); err != nil {
		terminal.close()
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
			return nil, fmt.Errorf("%s: no such command", c.Args[0])
		}
		return nil, err
	}
	p := &Process{name: cmp.Or(c.Name, filepath.Base(c.Args[0])), cmd: cmd, terminal: terminal, exited: make(chan struct{})}
	go func() {
		defer close(p.exited)
		stop := forwardResizes(p)
		defer stop()
		_ = cmd.Wait() // Failure reads the status
	}()
	return p, nil
}

// PID is the ID of the command's own process.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Exited is closed when that process has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Stop gives the process until the timeout to end by itself, then kills all that is left of it.
func (p *Process) Stop(timeout time.Duration) {
	select {
	case <-p.exited:
	case <-time.After(timeout):
	}
	p.Signal(os.Kill)
	<-p.exited
	p.terminal.close()
}

// Failure describes how an ended process failed, or is nil if it did not.
func (p *Process) Failure() error {
	state := p.cmd.ProcessState
	if signal := killedBy(state); signal != nil {
		return &ExitError{signalStatus(signal), fmt.Sprintf("%s was killed by %s", p.name, signalName(signal)), signal == os.Kill}
	}
	if state.Success() {
		return nil
	}
	return &ExitError{Status: state.ExitCode(), Reason: fmt.Sprintf("%s exited with status %d", p.name, state.ExitCode())}
}
