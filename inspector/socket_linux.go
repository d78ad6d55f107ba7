package inspector

import (
	"net"
	"syscall"
)

// acknowledge sends the acknowledgement that the kernel is delaying. A failure costs only that delay.
func acknowledge(conn *net.TCPConn) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 1) })
	}
}
