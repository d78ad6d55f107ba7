package rewrite

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gcprof/internal/jsparse"
)

// Load hooks must wait for their answer without an event loop, in threads that no
// inspector reaches. Files are the one channel that allows that on every runtime
// and system. So a hook puts NAME.ask in a private folder, and waits for NAME.answer.

// MailboxVariable is the environment variable that has the folder's path.
const MailboxVariable = "GCPROF_REWRITE"

// A question is a script to rewrite or, with Specifier, an import to resolve.
type question struct {
	Location   string `json:"location"`
	Source     string `json:"source"`
	TypeScript bool   `json:"typescript"` // compile the file, and ignore Source
	CommonJS   bool   `json:"commonjs"`
	Specifier  string `json:"specifier"`
}

type answer struct {
	Source *string `json:"source,omitempty"` // nil if unchanged
	Module bool    `json:"module,omitempty"`
	Path   string  `json:"path,omitempty"`
	Error  string  `json:"error,omitempty"`
}

// A hook that has just asked is likely to ask again; an idle mailbox must cost nothing.
const (
	shortestPause = 100 * time.Microsecond
	longestPause  = 20 * time.Millisecond
)

// Serve answers load hooks in a new folder until stop is called, which removes it.
func (s *Session) Serve() (dir string, stop func(), err error) {
	if dir, err = os.MkdirTemp("", "gcprof-rewrite-"); err != nil {
		return "", nil, err
	}
	stopped, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for last := time.Now(); ; {
			select {
			case <-stopped:
				return
			case <-time.After(min(shortestPause+time.Since(last)/20, longestPause)):
			}
			if s.answerAll(dir) {
				last = time.Now()
			}
		}
	}()
	return dir, func() {
		close(stopped)
		<-done
		os.RemoveAll(dir)
	}, nil
}

func (s *Session) answerAll(dir string) (answered bool) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name, asks := strings.CutSuffix(filepath.Join(dir, entry.Name()), ".ask"); asks {
			var q question
			if err := take(name+".ask", &q); err == nil {
				_ = put(name+".answer", s.answer(q)) // the hook gives up by itself
			}
			answered = true
		}
	}
	return answered
}

func (s *Session) answer(q question) (a answer) {
	if q.Specifier != "" {
		return answer{Path: jsparse.ResolveImport(q.Specifier, q.Location)}
	}
	source := q.Source
	if q.TypeScript {
		compiled, err := CompileTypeScript(q.Location, q.CommonJS)
		if err != nil {
			return answer{Error: err.Error()}
		}
		source, a.Module = compiled.Code, compiled.Module
	}
	if code := s.Rewrite(q.Location, source, nil); q.TypeScript || code != source {
		a.Source = &code
	}
	return a
}

// Ask is the load hook of a runtime that is written in Go. It returns what the
// session that serves dir wants run for a file.
func Ask(dir, path, source string) (string, error) {
	name := filepath.Join(dir, fmt.Sprint(os.Getpid()))
	if err := put(name+".ask", question{Location: path, Source: source, TypeScript: jsparse.IsTypeScript(path)}); err != nil {
		return "", err
	}
	for ; ; time.Sleep(shortestPause) {
		var a answer
		switch err := take(name+".answer", &a); {
		case errors.Is(err, fs.ErrNotExist):
			if _, err := os.Stat(dir); err != nil {
				return "", err
			}
		case err != nil:
			return "", err
		case a.Error != "":
			return "", errors.New(a.Error)
		case a.Source == nil:
			return source, nil
		default:
			return *a.Source, nil
		}
	}
}

func put(file string, message any) error {
	data, err := json.Marshal(message)
	if err != nil {
		return err
	}
	if err := os.WriteFile(file+".part", data, 0o600); err != nil {
		return err
	}
	return os.Rename(file+".part", file)
}

func take(file string, message any) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return errors.Join(os.Remove(file), json.Unmarshal(data, message))
}
