package chromium

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	cdptarget "github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"gcprof/inspector"
	"gcprof/internal/launch/instance"
	"gcprof/internal/process"
)

// browserNames are the names and places under which a Chromium is installed.
var browserNames = []string{
	"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge", "msedge",
	"/Applications/Chromium.app/Contents/MacOS/Chromium",
	"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	`C:\Program Files\Google\Chrome\Application\chrome.exe`,
	`C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe`,
}

// Find returns the path of an installed browser.
func Find() (string, error) {
	for _, name := range browserNames {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("a page needs Chromium, Chrome or Edge, and none is on PATH; install one, or give its path with --runtime")
}

// A browser is a Chromium of gcprof's own, with a new profile and one blank tab.
// gcprof talks to it through a pipe, so it opens no port.
type browser struct {
	session *chromedp.Browser
	tab     *inspector.Target
	close   func() // ends its processes and removes its folders
}

func startBrowser(ctx context.Context, config instance.Config) (*browser, error) {
	var profile string
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(config.RuntimePath),
		chromedp.Env(append(shortTempDir(), config.Env...)...),
		chromedp.Flag("headless", !config.Headed),
		chromedp.Flag("no-sandbox", os.Getuid() == 0), // as root it does not start otherwise
		chromedp.Flag("js-flags", strings.Join(config.V8Flags, " ")),
		chromedp.Flag("host-resolver-rules", "MAP *"+siteDomain+" 127.0.0.1"),
		chromedp.Flag("password-store", "basic"),
		chromedp.Flag("autoplay-policy", "no-user-gesture-required"),
		chromedp.Flag("disable-features", "Translate,OptimizationHints,MediaRouter,NetworkTimeServiceQuerying,SpareRendererForSitePerProcess"),
		chromedp.WindowSize(1280, 800),
		chromedp.ModifyCmdFunc(func(cmd *exec.Cmd) {
			detachBrowser(cmd)
			for _, arg := range cmd.Args {
				if dir, found := strings.CutPrefix(arg, "--user-data-dir="); found {
					profile = dir
				}
			}
		}),
	}
	for _, flag := range []string{
		"enable-precise-memory-info", // the heap counter, exact and uncached
		"enable-unsafe-swiftshader",  // WebGL on a machine without a GPU
		"disable-background-timer-throttling", "disable-backgrounding-occluded-windows", "disable-renderer-backgrounding", "disable-hang-monitor",
		"no-first-run", "no-default-browser-check", "use-mock-keychain", "mute-audio", "disable-extensions", "disable-default-apps", "disable-breakpad",
		"disable-background-networking", "disable-component-update", "disable-sync", "disable-quic", "disable-dev-shm-usage",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	// The browser outlives an interruption, so that the samples can be fetched.
	allocated, free := chromedp.NewExecAllocator(context.WithoutCancel(ctx), options...)
	owner, kill := chromedp.NewContext(allocated, chromedp.WithBrowserOption(chromedp.WithBrowserErrorf(func(string, ...any) {})))
	defer context.AfterFunc(ctx, kill)()

	_, err := chromedp.Targets(owner) // starts it
	// A browser that is killed leaves behind the folder of the socket that marks its profile as in use.
	socket, _ := os.Readlink(filepath.Join(profile, "SingletonSocket"))
	b := &browser{session: chromedp.FromContext(owner).Browser, close: func() {
		kill()
		free()
		if filepath.Base(socket) == "SingletonSocket" {
			os.RemoveAll(filepath.Dir(socket))
		}
	}}
	if err == nil {
		b.tab, err = openTab(owner, b.session)
	}
	if err != nil {
		b.close()
		lines := strings.Split(strings.TrimSpace(err.Error()), "\n")
		if config.Headed && strings.Contains(err.Error(), "$DISPLAY") {
			lines = []string{"--headed needs a display"}
		}
		return nil, cmp.Or(context.Cause(ctx), fmt.Errorf("%s did not start: %s", filepath.Base(config.RuntimePath), lines[len(lines)-1]))
	}
	return b, nil
}

// openTab attaches to the tab that the browser starts with.
func openTab(ctx context.Context, session *chromedp.Browser) (*inspector.Target, error) {
	tabs := make(chan *inspector.Target, 1)
	inspector.FollowTargets(ctx, session, func(tab *inspector.Target) { tabs <- tab })
	created := cdp.Events(ctx, session, cdptarget.TargetCreated)
	if _, err := cdp.Call(ctx, session, cdptarget.SetDiscoverTargets, cdptarget.SetDiscoverTargetsParams{Discover: true}); err != nil {
		return nil, err
	}
	for event, err := range created {
		if err != nil || event.TargetInfo.Type != "page" {
			continue
		}
		if _, err := cdp.Call(ctx, session, cdptarget.AttachToTarget, cdptarget.AttachToTargetParams{TargetID: event.TargetInfo.TargetID, Flatten: new(false)}); err != nil {
			return nil, err
		}
		select {
		case tab := <-tabs:
			return tab, nil
		case <-ctx.Done():
		}
	}
	return nil, errors.New("it opened no tab")
}

// detachBrowser keeps a Ctrl-C at the terminal from the browser. On Windows, chromedp has put the pipes in the attributes.
func detachBrowser(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = process.NewSession()
	}
}

// shortTempDir returns the environment for a browser that would not start with
// the user's TMPDIR: it makes a socket there, whose path has a limit of about 100 bytes.
func shortTempDir() []string {
	if len(os.Getenv("TMPDIR")) > 50 {
		return []string{"TMPDIR=/tmp"}
	}
	return nil
}
