//go:build !linux

package inspector

import "net"

func acknowledge(*net.TCPConn) {}
