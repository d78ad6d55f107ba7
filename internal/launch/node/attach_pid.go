package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	psutil "github.com/shirou/gopsutil/v4/process"

	"gcprof/inspector"
	"gcprof/internal/process"
)

var nodeExecutable = regexp.MustCompile(`^node(js)?[-\d.]*(\.exe)?$`)

// openTimeout is how long a signalled Node may take to open its inspector.
const openTimeout = 3 * time.Second

// connectToProcess connects to the inspector of a Node process, which it opens if need be.
// It only ever connects to ports on which that process listens.
func connectToProcess(ctx context.Context, pid int) (conn *inspector.Conn, opened bool, err error) {
	if pid <= 0 || pid > math.MaxInt32 {
		return nil, false, errors.New("it is not a PID")
	}
	p, err := psutil.NewProcessWithContext(ctx, int32(pid))
	if err != nil {
		return nil, false, errors.New("there is no such process (for a port, write :PORT)")
	}
	if err := verifyNode(ctx, p); err != nil {
		return nil, false, err
	}
	before, err := listeningAddresses(ctx, p)
	if err != nil {
		return nil, false, err
	}
	// An inspector that is open already ignores the signal, and is among the ports from before.
	if err := process.OpenInspector(pid); err != nil {
		return nil, false, err
	}
	usual := func(address string) bool { return strings.HasSuffix(address, ":9229") }
	for began := time.Now(); time.Since(began) < openTimeout && !slices.ContainsFunc(before, usual); time.Sleep(20 * time.Millisecond) {
		now, err := listeningAddresses(ctx, p)
		if err != nil {
			return nil, false, err
		}
		if conn := firstInspector(ctx, pid, slices.DeleteFunc(now, func(a string) bool { return slices.Contains(before, a) })); conn != nil {
			return conn, true, nil
		}
	}
	if conn := firstInspector(ctx, pid, before); conn != nil {
		return conn, false, nil
	}
	return nil, false, errors.New("it opened no inspector that answers; another process may have port 9229, or it may have a SIGUSR1 handler of its own")
}

// verifyNode makes sure of what the process is, since the signal would kill most other programs.
func verifyNode(ctx context.Context, p *psutil.Process) error {
	executable, err := p.ExeWithContext(ctx)
	if err != nil {
		return fmt.Errorf("cannot tell whether it is Node (%w)", err)
	}
	// Linux marks an executable that has been replaced, as by an upgrade. The running one is still at /proc.
	executable, isReplaced := strings.CutSuffix(executable, " (deleted)")
	if !nodeExecutable.MatchString(filepath.Base(executable)) {
		return fmt.Errorf("it is %s, not Node; start it with --inspect and give the address", filepath.Base(executable))
	}
	if isReplaced {
		executable = fmt.Sprintf("/proc/%d/exe", p.Pid)
	}
	version, err := process.ReadVersion(executable)
	isNode, tooOld := CheckVersion(version)
	if !isNode {
		return fmt.Errorf("it is not Node, going by its --version: %w", cmp.Or(err, errors.New(version)))
	}
	return tooOld
}

func listeningAddresses(ctx context.Context, p *psutil.Process) (addresses []string, err error) {
	sockets, err := p.ConnectionsWithContext(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot list its ports (%w)", err)
	}
	for _, socket := range sockets {
		if socket.Status != "LISTEN" {
			continue
		}
		host := socket.Laddr.IP
		if ip := net.ParseIP(host); ip == nil || ip.IsUnspecified() {
			host = "127.0.0.1"
		}
		addresses = append(addresses, net.JoinHostPort(host, strconv.Itoa(int(socket.Laddr.Port))))
	}
	return addresses, nil
}

// firstInspector returns a connection to the first address that is the inspector of that very process, or nil.
func firstInspector(ctx context.Context, pid int, addresses []string) *inspector.Conn {
	for _, address := range addresses {
		asking, cancel := context.WithTimeout(ctx, time.Second)
		conn, err := connectToAddress(asking, address)
		cancel()
		if err != nil {
			continue
		}
		// The port is this process's, so one that is blocked and does not answer is still ours to close.
		var reached int
		if err := conn.Evaluate(ctx, "process.pid", &reached); reached == pid || ctx.Err() != nil && err != nil {
			return conn
		}
		conn.Close()
	}
	return nil
}

// closeInspector asks the process to stop listening. It answers by hanging up. A
// blocked process still has the request, and closes its inspector when it can.
func closeInspector(conn *inspector.Conn) {
	ctx, cancel := context.WithTimeout(context.Background(), attachTimeout)
	defer cancel()
	_ = conn.Evaluate(ctx, "process._debugEnd()", nil)
}
