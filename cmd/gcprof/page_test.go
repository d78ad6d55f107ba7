//go:build unix

package main

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"
	"github.com/shirou/gopsutil/v4/process"

	"gcprof/internal/model"
	"gcprof/internal/report"
	"gcprof/internal/testenv"
)

func page(t *testing.T, name string) string {
	t.Helper()
	testenv.Program(t, "chromium")
	return filepath.Join("testdata", "pages", name)
}

// started lists the live processes that a call has started, going by the TMPDIR that they inherit or name.
func (c *call) started() (found []*process.Process) {
	all, _ := process.Processes()
	for _, p := range all {
		line, _ := p.Cmdline()
		env, _ := p.Environ()
		if int(p.Pid) != c.Process.Pid && (strings.Contains(line, c.temp) || slices.Contains(env, "TMPDIR="+c.temp)) {
			found = append(found, p)
		}
	}
	return found
}

// ended is view, and also checks that pprof opens the recording and that nothing is left behind.
func (c *call) ended(t *testing.T, status int) report.View {
	t.Helper()
	v := c.view(t, status)
	file, _ := os.ReadFile(c.recording)
	if _, err := pprof.ParseData(file); err != nil {
		t.Errorf("pprof cannot open the recording: %v", err)
	}
	// A process that has been killed takes a moment to go.
	for began := time.Now(); len(c.started()) > 0 && time.Since(began) < 10*time.Second; {
		time.Sleep(50 * time.Millisecond)
	}
	if files, _ := os.ReadDir(c.temp); len(files) > 0 || len(c.started()) > 0 {
		t.Errorf("left behind: files %v, processes %v", files, c.started())
	}
	return v
}

// runToEnd runs gcprof run. If act is set, it is called once the program has printed the cue.
func runToEnd(t *testing.T, status int, cue string, act func(*call), args ...string) (report.View, string) {
	t.Helper()
	c := newCall(t, "run", args...)
	c.Stderr = nil
	pipe, _ := c.StderrPipe()
	if err := c.Start(); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(io.TeeReader(pipe, &c.stderr)); lines.Scan(); {
		if act != nil && lines.Text() == cue {
			act(c)
		}
	}
	_ = c.Wait() // ended checks the status
	return c.ended(t, status), c.stderr.String()
}

func send(signal os.Signal) func(*call) { return func(c *call) { _ = c.Process.Signal(signal) } }

func onThread(v report.View, thread string) (bytes float64) {
	for _, site := range v.Sites {
		if site.Thread == thread {
			bytes += float64(site.Bytes)
		}
	}
	return bytes
}

func TestPageFramesAreTurns(t *testing.T) {
	args := []string{page(t, "frames.html"), "--warmup=20", "--turns=60", "--interval=1kB"}
	v, output := runToEnd(t, 0, "", nil, args...)
	// A busy browser may lose its trace. The total must be right even so, but the rest takes another run.
	for tries := 1; v.GC.Minor == nil; tries++ {
		if within(t, "a frame, by samples", *v.PerTurn.Bytes, 320_000, 0.05); tries == 3 {
			t.Fatalf("three runs had no collections: %q", v.Warnings)
		}
		v, output = runToEnd(t, 0, "", nil, args...)
	}
	if v.Runtime.Name != "chromium" || v.Runtime.Version == "" || *v.Turns != 60 || *v.Warmup != 20 {
		t.Fatalf("runtime %v, %d turns after %d", v.Runtime, *v.Turns, *v.Warmup)
	}
	within(t, "a frame", *v.PerTurn.Bytes, 320_000, 0.05)
	within(t, "the median frame", v.TurnBytes.Median, 320_000, 0.02)
	within(t, "the callback", under(v, "makePoints"), 60*200_000, 0.05)
	numbers := v.Sites[slices.IndexFunc(v.Sites, func(s report.SiteView) bool { return s.Frames[0].Function == "makeNumbers" })]
	within(t, "the awaiting loop's numbers", *numbers.AllocationsPerTurn, 10_000, 0.05)
	if at := numbers.Frames[0]; *numbers.Kind != model.KindHeapNumber || *numbers.Size != 12 || filepath.Base(at.File) != "garbage.js" || *at.Line != 8 {
		t.Errorf("they are %s of %d bytes, at %s:%d", *numbers.Kind, *numbers.Size, at.File, *at.Line)
	}
	if *v.GC.Minor == 0 || *v.GC.Major != 0 || *v.PerTurn.OffHeapBytes != 0 {
		t.Errorf("%d minor and %d major collections, %v bytes off the heap", *v.GC.Minor, *v.GC.Major, *v.PerTurn.OffHeapBytes)
	}
	if !strings.Contains(output, "frames 2 {of: both}\n") {
		t.Errorf("the page's console is missing from %q", output)
	}
}

func TestEndlessPageWithAWorkerEndsByItself(t *testing.T) {
	v, _ := runToEnd(t, 0, "", nil, page(t, "worker.html"), "--warmup=10")
	turns := float64(*v.Turns)
	within(t, "the page", onThread(v, "page")/turns, 200_000, 0.05)
	within(t, "the worker", onThread(v, "worker physics.js")/turns, 400_000, 0.05+1/turns) // one message may be on its way
}

func TestPageWithoutFramesIsProfiledWhole(t *testing.T) {
	v, _ := runToEnd(t, 0, "", nil, page(t, "once.html"))
	within(t, "the page", onThread(v, "page"), 20e6, 0.05)
	within(t, "the terminated worker", onThread(v, "worker physics.js"), 40e6, 0.05)
	if v.Turns != nil || v.Total.OffHeapBytes != nil || *v.GC.Minor == 0 {
		t.Errorf("turns %v, off the heap %v, %d collections", v.Turns, v.Total.OffHeapBytes, *v.GC.Minor)
	}
}

func TestTurnFunctionsInPages(t *testing.T) {
	t.Run("inline script", func(t *testing.T) {
		v := profile(t, page(t, "inline.html"), "--turn=step", "--warmup=10", "--turns=100")
		within(t, "a step", v.TurnBytes.Median, 100_000, 0.02)
		within(t, "its sites", under(v, "step"), 100*100_000, 0.05)
		if at := v.Sites[0].Frames[0]; *at.Line != 6 || *at.Column != 16 || under(v, "tick") > 0 {
			t.Errorf("step is at %d:%d, and its caller made %v bytes inside turns", *at.Line, *at.Column, under(v, "tick"))
		}
	})
	t.Run("worker", func(t *testing.T) {
		v := profile(t, page(t, "worker.html"), "--turn=simulate", "--warmup=5", "--turns=30")
		within(t, "the worker", onThread(v, "worker physics.js")/30, 400_000, 0.05)
		within(t, "a step, with the page's frame", *v.PerTurn.Bytes, 400_000+onThread(v, "page")/30, 0.05)
		if onThread(v, "page") == 0 {
			t.Error("the page's thread is not included")
		}
	})
}

func TestPageDoesNotPassBuffersOffAsHeap(t *testing.T) {
	v := profile(t, page(t, "buffers.html"), "--warmup=10", "--turns=80", "--interval=1kB")
	within(t, "a frame", *v.PerTurn.Bytes, 200_000, 0.05)
	if v.PerTurn.OffHeapBytes != nil || !strings.Contains(strings.Join(v.Warnings, ""), model.KindOffHeap) {
		t.Errorf("off the heap %v, warnings %q", v.PerTurn.OffHeapBytes, v.Warnings)
	}
}

func TestPageLoadsTypeScriptAndMayReload(t *testing.T) {
	v := profile(t, page(t, "typed.html"), "--warmup=5", "--turns=10")
	if at := v.Sites[0].Frames[0]; at.Function != "draw" || filepath.Base(at.File) != "typed.ts" || *at.Line != 8 {
		t.Errorf("the largest site is %s at %s:%d", at.Function, at.File, *at.Line)
	}
}

func TestEveryEndingOfAPageKeepsTheRecording(t *testing.T) {
	t.Run("error", func(t *testing.T) {
		v, output := runToEnd(t, 1, "", nil, page(t, "throws.html"), "--warmup=0", "--turns=100")
		// With no warm-up, the first frames hold the compiler's pages too.
		within(t, "the garbage", under(v, "makePoints"), 90*200_000, 0.1)
		if *v.Turns != 90 || !regexp.MustCompile(`RangeError: fell off the world\n +at draw \(/.*throws.html:8:`).MatchString(output) {
			t.Errorf("%d turns, and the output %q", *v.Turns, output)
		}
	})
	t.Run("Ctrl-C", func(t *testing.T) {
		v, _ := runToEnd(t, 130, "spinning", send(os.Interrupt), page(t, "spins.html"))
		within(t, "the garbage", under(v, "makePoints"), 20e6, 0.05)
	})
	t.Run("SIGTERM", func(t *testing.T) {
		v, _ := runToEnd(t, 143, "frame 90", send(syscall.SIGTERM), page(t, "counts.html"), "--warmup=0", "--turns=100000", "--interval=4kB")
		within(t, "a frame", *v.PerTurn.Bytes, 200_000, 0.05)
		within(t, "its sites", under(v, "makePoints")/float64(*v.Turns), 200_000, 0.07)
		if warnings := strings.Join(v.Warnings, ""); strings.Contains(warnings, model.KindOffHeap) {
			t.Errorf("a page with no buffers has the warnings %q", warnings)
		}
	})
	t.Run("killed", func(t *testing.T) {
		kill := func(c *call) {
			for _, p := range c.started() {
				if line, _ := p.Cmdline(); strings.Contains(line, "--type=renderer") {
					_ = p.Kill()
				}
			}
		}
		v, _ := runToEnd(t, 2, "frame 90", kill, page(t, "counts.html"), "--warmup=0", "--turns=100000")
		if !v.Partial || *v.Turns == 0 {
			t.Errorf("partial is %v, with %d turns", v.Partial, *v.Turns)
		}
	})
}

// While a server is slow, gcprof asks the tab to pause, which must not disturb the page that then arrives.
func TestCheckOfAPageOnASlowServer(t *testing.T) {
	files := http.FileServer(http.Dir(filepath.Dir(page(t, "inline.html"))))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		time.Sleep(time.Second)
		files.ServeHTTP(w, request)
	}))
	defer server.Close()
	check := exec.Command("gcprof", "check", server.URL+"/inline.html", "--turn=step", "--warmup=10", "--turns=100", "--max=90kB")
	out, _ := check.CombinedOutput()
	if check.ProcessState.ExitCode() != 1 || !regexp.MustCompile(`(?s)OVER +garbage a turn +(9[5-9]|10[0-5])\b.*step inline.html:6`).Match(out) {
		t.Errorf("%v: %s", check.ProcessState, out)
	}
}

func TestPagesThatDoNotLoad(t *testing.T) {
	testenv.Program(t, "chromium")
	server, gone := httptest.NewServer(http.NotFoundHandler()), httptest.NewServer(nil)
	defer server.Close()
	gone.Close()
	for address, want := range map[string]string{server.URL: "status 404", gone.URL: "is its server running?"} {
		c := newCall(t, "run", address)
		_ = c.Run()
		if left, _ := os.ReadDir(c.temp); c.ProcessState.ExitCode() != 2 || !strings.Contains(c.stderr.String(), want) || len(left) > 0 {
			t.Errorf("%s: %v, left %v: %s", address, c.ProcessState, left, &c.stderr)
		}
	}
}

func TestThreeSceneUnderVite(t *testing.T) {
	testenv.Program(t, "chromium")
	testenv.Packages(t, "vite", "three")
	dir, config := testenv.Path(t, "examples/three-vite"), filepath.Join(t.TempDir(), "vite.config.mjs")
	if err := os.WriteFile(config, []byte(`export default { cacheDir: import.meta.dirname + "/node_modules/.vite" }`), 0o644); err != nil {
		t.Fatal(err)
	}
	vite := exec.Command(testenv.Program(t, "node"), testenv.Path(t, "node_modules/vite/bin/vite.js"), "--config", config, "--host=127.0.0.1", "--port=0")
	vite.Dir, vite.Env, vite.Stderr = dir, append(os.Environ(), "NO_COLOR=1"), t.Output()
	log, _ := vite.StdoutPipe()
	if err := vite.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = vite.Process.Signal(syscall.SIGTERM); _ = vite.Wait() }()
	var address []byte
	for lines := bufio.NewScanner(log); address == nil && lines.Scan(); {
		address = bytes.Clone(regexp.MustCompile(`http://127\S+`).Find(lines.Bytes()))
	}

	c := newCall(t, "run", string(address), "--warmup=10", "--turns=20", "--fold", "--depth=1")
	c.Dir = dir
	_ = c.Run() // view checks the status
	v := c.view(t, 0)
	// Each of 500 birds gets at least two new vectors, of 24 bytes and three 12-byte numbers.
	if perFrame := under(v, "steer") / 20; perFrame < 0.95*500*2*60 {
		t.Errorf("steer makes %v bytes a frame", perFrame)
	}
	at := v.Sites[slices.IndexFunc(v.Sites, func(s report.SiteView) bool { return s.Frames[0].Function == "steer" })].Frames[0]
	if at.File != "flock.ts" || *at.Line != 18 {
		t.Errorf("steer is at %s:%d", at.File, *at.Line)
	}
}
