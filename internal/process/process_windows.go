package process

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func NewSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// Signal ends the process and all that it started, since Windows has no gentler signal for them.
func (p *Process) Signal(os.Signal) {
	select {
	case <-p.exited:
	default:
		_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(p.cmd.Process.Pid)).Run()
	}
}

func forwardResizes(*Process) (stop func()) { return func() {} }

func killedBy(*os.ProcessState) os.Signal { return nil }

func signalStatus(sig os.Signal) int { return 128 + int(sig.(syscall.Signal)) }

func signalName(sig os.Signal) string { return sig.String() }

func OpenInspector(int) error {
	return errors.New("on Windows, start node with --inspect and give its address")
}

// A terminalProxy is not needed on Windows, where a new process group keeps the console.
type terminalProxy struct{}

func shareTerminal(*exec.Cmd) *terminalProxy { return nil }

func (*terminalProxy) close() {}

// NewDaemon returns the attributes of a process that outlives gcprof and its process group.
func NewDaemon() *syscall.SysProcAttr { return NewSession() }
