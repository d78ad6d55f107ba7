package process

import (
	"fmt"
	"os"
	"strings"
)

// ReadPeakRSS returns the peak resident set size of a running process in bytes, or 0 on a system without Linux's /proc.
func ReadPeakRSS(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // no file leaves no field
	_, field, _ := strings.Cut(string(status), "\nVmHWM:")
	var kibibytes int64
	_, _ = fmt.Sscan(field, &kibibytes)
	return kibibytes << 10
}
