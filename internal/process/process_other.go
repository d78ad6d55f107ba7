//go:build unix && !linux

package process

import (
	"syscall"

	"golang.org/x/sys/unix"
)

const getTermios, setTermios = unix.TIOCGETA, unix.TIOCSETA

// Only Linux ends a process with its parent. Elsewhere the injected scripts notice that gcprof has gone.
func dieWithParent(*syscall.SysProcAttr) {}
