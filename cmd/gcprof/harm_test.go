//go:build unix

package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"gcprof/internal/report"
	"gcprof/internal/testenv"
)

// Tests that gcprof leaves the user's files and processes as they would be without it.

func TestExplainLeavesTheFilesOfOneRun(t *testing.T) {
	t.Parallel()
	p := newProject(t, "log.txt", "earlier\n", "main.cjs", `ALLOCATE const fs = require('node:fs');
		const descriptor = fs.openSync('rows.csv', 'w');
		fs.appendFileSync('log.txt', 'started\n');
		function step(index) { allocate(40); fs.writeSync(descriptor, index + '\n'); }
		for (let i = 0; i < 3000; i++) step(i);
		fs.promises.appendFile('log.txt', 'ended\n');`)
	p.expectOutput(0, []string{"explain", "main.cjs", "--turn=step", "--warmup=500", "--turns=500"}, "main.cjs:2")
	if rowCount, log := strings.Count(p.readFile("rows.csv"), "\n"), p.readFile("log.txt"); rowCount != 3000 || log != "earlier\nstarted\nended\n" {
		t.Errorf("rows.csv has %d rows, and log.txt is %q", rowCount, log)
	}
}

func TestExplainDoesNotRerunAClientUnlessAsked(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	var connectionCount atomic.Int32
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			connectionCount.Add(1)
			connection.Close()
		}
	}()
	p := newProject(t, "client.cjs", fmt.Sprintf(`ALLOCATE function step() { allocate(40); }
		require('node:net').connect(%d, '127.0.0.1').resume().on('close', () => { for (let i = 0; i < 600; i++) step(); });`, listener.Addr().(*net.TCPAddr).Port))
	args := []string{"explain", "client.cjs", "--turn=step", "--warmup=300"}
	if p.expectOutput(0, args, "--rerun"); connectionCount.Load() != 1 {
		t.Errorf("%d connections, expected 1", connectionCount.Load())
	}
	if p.expectOutput(0, append(args, "--rerun")); connectionCount.Load() < 3 {
		t.Errorf("%d connections in all after --rerun", connectionCount.Load())
	}
}

func TestExplainFindsALineInAWorker(t *testing.T) {
	t.Parallel()
	p := newProject(t, "main.cjs", `ALLOCATE const { Worker, parentPort } = require('node:worker_threads');
		if (parentPort) parentPort.on('message', () => parentPort.postMessage(allocate(500)));
		else {
			const worker = new Worker(__filename);
			let remaining = 100;
			worker.on('message', () => (remaining-- > 0 ? worker.postMessage(0) : worker.terminate())).postMessage(0);
		}`)
	p.expectOutput(0, []string{"explain", "main.cjs"}, "main.cjs:2")
}

func TestBlockedWorkerCanBeTerminated(t *testing.T) {
	t.Parallel()
	testenv.EachNode(t, func(t *testing.T, node string, _ int) {
		p := newProject(t, "main.cjs", `const { Worker } = require('node:worker_threads');
			const source = 'require("node:worker_threads").parentPort.postMessage(0); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)';
			const worker = new Worker(source, { eval: true });
			worker.on('message', () => worker.terminate().then(() => console.log('terminated')));`)
		for range 3 {
			p.expectOutput(0, []string{"run", "main.cjs", "--runtime", node}, "terminated\n")
		}
	})
}

func TestPermissionModel(t *testing.T) {
	t.Parallel()
	p := newProject(t, "main.cjs", `const child = require('node:child_process').spawnSync(process.execPath, ['--permission', '-p', '"child ok"']);
		console.log(child.status, String(child.stdout));`)
	p.expectOutput(0, []string{"run", "main.cjs"}, "0 child ok", "was not profiled")
	p.expectOutput(2, []string{"run", "--", "node", "--permission", "--allow-fs-read=*", "main.cjs"}, "--allow-inspector")
}

func TestNodesComplaintIsShown(t *testing.T) {
	t.Parallel()
	p := newProject(t, "main.cjs", "")
	p.env = []string{"NODE_OPTIONS=--no-such-flag"}
	p.expectOutput(2, []string{"run", "main.cjs"}, "--no-such-flag is not allowed in NODE_OPTIONS")
}

func TestDamagedScriptCacheIsRepaired(t *testing.T) {
	t.Parallel()
	p := newProject(t, "main.cjs", "ALLOCATE allocate(10_000);")
	p.env = []string{"HOME=" + p.directory, "XDG_CACHE_HOME=" + filepath.Join(p.directory, "cache")}
	p.runProfile("main.cjs")
	damagedCount := 0
	_ = filepath.WalkDir(p.directory, func(path string, entry os.DirEntry, _ error) error {
		if entry.Name() == "meter.cjs" && os.WriteFile(path, []byte("}"), 0o644) == nil || entry.Name() == "relay.cjs" && os.Remove(path) == nil {
			damagedCount++
		}
		return nil
	})
	if damagedCount != 2 {
		t.Fatalf("damaged %d cached scripts, expected 2", damagedCount)
	}
	within(t, "the garbage", under(p.runProfile("main.cjs"), "allocate"), 10e6, 0.05)
}

func TestTargetOpensTheTerminal(t *testing.T) {
	t.Parallel()
	p := newProject(t, "main.cjs", `const fs = require('node:fs');
		const terminal = fs.openSync('/dev/tty', 'r+');
		fs.writeSync(terminal, 'name?\n');
		const answer = Buffer.alloc(64);
		fs.writeFileSync('answer.txt', answer.subarray(0, fs.readSync(terminal, answer)));`)
	command := p.newCommand("gcprof", "run", "main.cjs")
	terminal, err := pty.Start(command)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	var output strings.Builder
	for lines := bufio.NewScanner(io.TeeReader(terminal, &output)); lines.Scan(); {
		if strings.Contains(lines.Text(), "name?") {
			_, _ = io.WriteString(terminal, "typed\n")
		}
	}
	if err := command.Wait(); err != nil || p.readFile("answer.txt") != "typed\n" {
		t.Errorf("gcprof ended with %v, and the answer is %q\n%s", err, p.readFile("answer.txt"), &output)
	}
}

func TestCommandEndsWhenGcprofIsKilled(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "sh")
	p := newProject(t, "main.cjs", "require('node:fs').writeFileSync('pid.txt', String(process.pid)); for (;;);")
	command := p.newCommand("gcprof", "run", "--", "sh", "-c", "node main.cjs; true")
	// The pipe ends when the last process that has inherited it does.
	output, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	waitUntil(t, "the program runs", func() bool { return p.readFile("pid.txt") != "" })
	_ = command.Process.Kill()
	var hasEnded atomic.Bool
	go func() { _, _ = io.Copy(io.Discard, output); hasEnded.Store(true) }()
	t.Cleanup(func() {
		if pid, _ := strconv.Atoi(p.readFile("pid.txt")); !hasEnded.Load() {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		_ = command.Wait()
	})
	waitUntil(t, "the program has ended", hasEnded.Load)
}

// A server is a Node process that evaluates each line of its input.
type server struct {
	pid      string
	evaluate func(expression string) string
}

func startServer(p *project, node, source string) server {
	source = allocateSource + source + "\nrequire('node:readline').createInterface(process.stdin).on('line', (line) => console.log(eval(line))).on('close', process.exit);"
	if err := os.WriteFile(filepath.Join(p.directory, "server.cjs"), []byte(source), 0o644); err != nil {
		p.t.Fatal(err)
	}
	command := p.newCommand(node, "--inspect-port=0", "server.cjs")
	stdin, _ := command.StdinPipe()
	stdout, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { stdin.Close(); _ = command.Wait() })
	replies := bufio.NewScanner(stdout)
	s := server{strconv.Itoa(command.Process.Pid), func(expression string) string {
		_, _ = io.WriteString(stdin, expression+"\n")
		replies.Scan()
		return replies.Text()
	}}
	s.evaluate("0")
	return s
}

func TestAttachedProcessRecoversWhenGcprofIsKilled(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	s := startServer(p, testenv.Node(t, 26), "setInterval(allocate, 5, 100);")
	command := p.newCommand("gcprof", "attach", s.pid, "--duration=10m")
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	waitUntil(t, "gcprof measures", func() bool { return s.evaluate("globalThis.gcprof?.isMeasuring()") == "true" })
	_ = command.Process.Kill()
	_ = command.Wait()
	waitUntil(t, "the inspector is closed", func() bool { return s.evaluate("require('node:inspector').url()") == "undefined" })
	if reply := s.evaluate("typeof gcprof + typeof require('node:v8').startHeapProfile().stop()"); reply != "undefinedstring" {
		t.Errorf("the meter or the sampler is still there: %q", reply)
	}
}

func TestAttachedProcessKeepsItsOwnSampler(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	s := startServer(p, testenv.Node(t, 26), "const handle = require('node:v8').startHeapProfile(); setInterval(allocate, 5, 100);")
	p.expectOutput(0, []string{"attach", s.pid, "--duration=300ms"}, "heap sampler itself")
	if reply := s.evaluate("typeof JSON.parse(handle.stop()).head"); reply != "object" {
		t.Errorf("the program's own profile is %q", reply)
	}
}

func TestAttachTakesTurnWhereItCan(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	s := startServer(p, testenv.Node(t, 26), `class World { step() { allocate(100); } }
		const world = new World();
		const { step } = World.prototype;
		function inner() {}
		setInterval(() => { world.step(); inner(); }, 1);`)
	v := decodeOutput[report.View](p, 0, "attach", s.pid, "--turn=World.step", "--warmup=50", "--turns=100")
	if within(t, "the median turn", v.TurnBytes.Median, 100_000, 0.02); s.evaluate("step === World.prototype.step") != "true" {
		t.Error("the method was not restored")
	}
	p.expectOutput(2, []string{"attach", s.pid, "--turn=inner"}, "gcprof run")
}

func TestAttachAcceptsAReplacedExecutable(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	node, _ := filepath.EvalSymlinks(testenv.Node(t, 22))
	// A Node that is linked dynamically finds its libraries in ../lib.
	installed := filepath.Join(p.directory, "bin", "node")
	if err := errors.Join(os.Mkdir(filepath.Dir(installed), 0o755), os.Symlink(filepath.Join(node, "../../lib"), filepath.Join(p.directory, "lib"))); err != nil {
		t.Fatal(err)
	}
	if output, err := exec.Command("cp", node, installed).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	s := startServer(p, installed, "setInterval(allocate, 5, 100);")
	if err := os.Remove(installed); err != nil {
		t.Fatal(err)
	}
	if v := decodeOutput[report.View](p, 0, "attach", s.pid, "--duration=300ms"); *v.Total.Bytes == 0 {
		t.Error("no garbage was recorded")
	}
}
