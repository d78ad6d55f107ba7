//go:build unix

package process

import (
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// NewSession returns the attributes of a process in a session of its own, which unlike a process group can still read the terminal.
func NewSession() *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Setsid: true}
	dieWithParent(attributes)
	return attributes
}

// Signal signals the process and all that it started.
func (p *Process) Signal(sig os.Signal) {
	_ = syscall.Kill(-p.cmd.Process.Pid, sig.(syscall.Signal)) // they may all have gone
}

// forwardResizes tells the process of changes to the terminal, which its own session does not hear of.
func forwardResizes(p *Process) (stop func()) {
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	go func() {
		for sig := range resized {
			p.terminal.copySize()
			p.Signal(sig)
		}
	}()
	return func() { signal.Stop(resized); close(resized) }
}

func killedBy(state *os.ProcessState) os.Signal {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return status.Signal()
	}
	return nil
}

func signalStatus(sig os.Signal) int { return 128 + int(sig.(syscall.Signal)) }

func signalName(sig os.Signal) string { return unix.SignalName(sig.(syscall.Signal)) }

// OpenInspector asks a Node process to open its inspector.
func OpenInspector(pid int) error { return syscall.Kill(pid, syscall.SIGUSR1) }

// NewDaemon returns the attributes of a process that outlives gcprof and its process group.
func NewDaemon() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
