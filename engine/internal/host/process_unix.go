//go:build unix

package host

import (
	"syscall"
	"time"
)

func cpuTime() (user, system time.Duration) {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for a bad argument.
	return time.Duration(usage.Utime.Nano()), time.Duration(usage.Stime.Nano())
}

func access(path string, mode int) error { return syscall.Access(path, uint32(mode)) }
