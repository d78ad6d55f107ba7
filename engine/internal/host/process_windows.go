package host

import (
	"os"
	"syscall"
	"time"
)

func cpuTime() (user, system time.Duration) {
	var created, exited, inKernel, inUser syscall.Filetime
	process, _ := syscall.GetCurrentProcess() // Neither fails for the current process.
	_ = syscall.GetProcessTimes(process, &created, &exited, &inKernel, &inUser)
	length := func(t syscall.Filetime) time.Duration {
		return time.Duration(int64(t.HighDateTime)<<32|int64(t.LowDateTime)) * 100
	}
	return length(inUser), length(inKernel)
}

// access only checks that the file exists, since Windows has no permission bits.
func access(path string, _ int) error {
	_, err := os.Stat(path)
	return err
}
