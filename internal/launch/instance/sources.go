package instance

import (
	"context"
	"encoding/json/v2"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/debugger"
	"github.com/chromedp/chromedp"

	"gcprof/inspector"
	"gcprof/internal/model"
	"gcprof/internal/recorder/sampler"
	"gcprof/internal/sourcemaps"
)

// Sources holds what the runtime ran, where that is not what is on disk. It is safe for concurrent use.
type Sources struct{ byLocation sync.Map }

// Store keeps the text of a script or a source map.
func (s *Sources) Store(location, text string) { s.byLocation.Store(location, text) }

// Load returns a text that was stored, or else the file on disk.
func (s *Sources) Load(location string) ([]byte, error) {
	if text, found := s.byLocation.Load(location); found {
		return []byte(text.(string)), nil
	}
	return sourcemaps.ReadFile(location)
}

// KeepCompiled asks a thread for its scripts if the recording shows that a
// loader, such as tsx or Deno's own, has compiled some of them in memory.
func (s *Sources) KeepCompiled(conn *inspector.Conn, recording *model.Recording) {
	if recording == nil {
		return
	}
	files := ListFiles(recording)
	for file := range files {
		if slices.Contains([]string{".ts", ".mts", ".cts", ".tsx", ".jsx", ".coffee"}, filepath.Ext(file)) {
			ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
			defer cancel()
			s.keep(ctx, conn, listMappedScripts(ctx, conn), files)
			return
		}
	}
}

// keep fetches those of the scripts that are among the files. A thread that does not answer leaves positions as they are.
func (s *Sources) keep(ctx context.Context, conn *inspector.Conn, scripts map[string]cdp.ScriptID, files map[string]bool) {
	for file, id := range scripts {
		if !files[file] {
			continue
		}
		if source, err := cdp.Call(ctx, conn, debugger.GetScriptSource, debugger.GetScriptSourceParams{ScriptID: id}); err == nil {
			s.byLocation.Store(file, source.ScriptSource)
		}
	}
}

// ListFiles returns the files of a recording's frames.
func ListFiles(recording *model.Recording) map[string]bool {
	files := map[string]bool{}
	for sample := range recording.AllSamples() {
		for _, frame := range sample.Stack {
			files[frame.File] = true
		}
	}
	return files
}

// listMappedScripts lists a thread's scripts that name a source map, by file. It turns the debugger on, which the measurement must be over for.
func listMappedScripts(ctx context.Context, conn *inspector.Conn) map[string]cdp.ScriptID {
	parsed, unsubscribe := conn.Subscribe(debugger.ScriptParsed.Method)
	defer unsubscribe()
	// Enabling it announces every script. One more, with a name of gcprof's, marks the end of the list.
	const last = "gcprof:last"
	enabled := conn.Send(ctx, debugger.Enable.Method, nil, nil)
	conn.Send(ctx, debugger.SetSkipAllPauses.Method, debugger.SetSkipAllPausesParams{Skip: true}, nil)
	if conn.Evaluate(ctx, "//# sourceURL="+last, nil) != nil || enabled() != nil {
		return nil
	}
	scripts := map[string]cdp.ScriptID{}
	for {
		var script struct {
			ID        cdp.ScriptID `json:"scriptId"`
			URL       string       `json:"url"`
			Map       string       `json:"sourceMapURL"`
			StartLine int          `json:"startLine"` // above 0 for a script inside a page
		}
		select {
		case <-ctx.Done():
			return scripts
		case event := <-parsed:
			if json.Unmarshal(event, &script, chromedp.DefaultUnmarshalOptions) != nil || script.URL == last {
				return scripts
			}
		}
		if script.Map != "" && script.StartLine == 0 {
			scripts[sampler.CallFrame{URL: script.URL}.Frame().File] = script.ID
		}
	}
}
