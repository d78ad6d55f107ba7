//go:build unix

package process

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// A terminalProxy gives a command a pseudo-terminal as its /dev/tty, and relays it to gcprof's own. The command needs a
// session of its own so that Ctrl-C reaches gcprof first, and a terminal can control only one session.
type terminalProxy struct {
	real, master, slave *os.File
	saved               *unix.Termios // the real terminal's settings, while its input is relayed
	stopped             chan struct{}
	relaying            sync.WaitGroup
	closing             sync.Once
}

// shareTerminal prepares cmd, and returns nil if gcprof has no terminal. Only a command that has gcprof's stdin gets the keyboard.
func shareTerminal(cmd *exec.Cmd) *terminalProxy {
	real, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return nil
	}
	t := &terminalProxy{real: real, stopped: make(chan struct{})}
	settings, err := unix.IoctlGetTermios(int(real.Fd()), getTermios)
	if err == nil {
		t.master, t.slave, err = pty.Open()
	}
	if err != nil {
		real.Close()
		return nil
	}
	t.copySize()
	slaveSettings := *settings
	slaveSettings.Oflag &^= unix.OPOST                                      // the real terminal does that
	_ = unix.IoctlSetTermios(int(t.slave.Fd()), setTermios, &slaveSettings) // the defaults would do
	cmd.SysProcAttr.Setctty = true
	stdin, isFile := cmd.Stdin.(*os.File)
	if isFile && term.IsTerminal(int(stdin.Fd())) {
		cmd.Stdin = t.slave // whose descriptor, 0, is Ctty
	} else {
		cmd.ExtraFiles, cmd.SysProcAttr.Ctty = append(cmd.ExtraFiles, t.slave), 3+len(cmd.ExtraFiles)
	}
	t.relaying.Go(func() { _, _ = io.Copy(real, t.master) }) // it ends when the slave is closed
	foreground, err := unix.IoctlGetInt(int(real.Fd()), unix.TIOCGPGRP)
	if isFile && err == nil && foreground == syscall.Getpgrp() {
		raw := *settings
		raw.Lflag &^= unix.ICANON | unix.ECHO | unix.ISIG | unix.IEXTEN
		raw.Iflag &^= unix.ICRNL | unix.IXON
		raw.Cc[unix.VMIN], raw.Cc[unix.VTIME] = 0, 1 // a read returns after 0.1 s, so that the relay can be stopped
		if unix.IoctlSetTermios(int(real.Fd()), setTermios, &raw) == nil {
			t.saved = settings
			t.relaying.Go(t.relayInput)
		}
	}
	return t
}

func (t *terminalProxy) relayInput() {
	buffer := make([]byte, 4096)
	for {
		select {
		case <-t.stopped:
			return
		default:
		}
		count, err := unix.Read(int(t.real.Fd()), buffer)
		if err != nil && err != unix.EINTR { //nolint:errorlint // it is a bare errno
			return
		}
		input := buffer[:max(count, 0)]
		// Unless the command has put its terminal in raw mode, Ctrl-C is for gcprof, which passes it on.
		if settings, err := unix.IoctlGetTermios(int(t.slave.Fd()), getTermios); err == nil && settings.Lflag&unix.ISIG != 0 {
			if before, _, found := bytes.Cut(input, []byte{settings.Cc[unix.VINTR]}); found {
				input = before
				_ = syscall.Kill(0, syscall.SIGINT) // as the terminal would
			}
		}
		_, _ = t.master.Write(input) // the command may have gone
	}
}

func (t *terminalProxy) copySize() {
	if t != nil {
		_ = pty.InheritSize(t.real, t.master) // the size is a nicety
	}
}

func (t *terminalProxy) close() {
	if t == nil {
		return
	}
	t.closing.Do(func() {
		close(t.stopped)
		t.slave.Close()
		done := make(chan struct{})
		go func() { t.relaying.Wait(); close(done) }()
		select {
		case <-done:
		case <-time.After(time.Second): // a daemon still has the slave open
		}
		if t.saved != nil {
			_ = unix.IoctlSetTermios(int(t.real.Fd()), setTermios, t.saved) // nothing else could restore it
		}
		t.master.Close()
		t.real.Close()
	})
}
