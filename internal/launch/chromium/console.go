package chromium

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"

	"gcprof/internal/launch/instance"
)

// A console passes on what a page and its workers log or throw, and the files that they fail to load.
type console struct {
	stdout, stderr io.Writer
	tidy           func(string) string // turns the URLs of served files into paths

	mu          sync.Mutex
	failure     string // the first uncaught error, or script that did not load
	lastFailure string
	closed      bool
}

var scriptURL = regexp.MustCompile(`\.[cm]?[jt]sx?(\?|$)`)

func (c *console) follow(ctx context.Context, t *pageThread) {
	instance.HandleEvents(ctx, t, runtime.ConsoleAPICalled, func(call runtime.EventConsoleAPICalled) {
		to := c.stdout
		if call.Type == "error" || call.Type == "warning" || call.Type == "assert" {
			to = c.stderr
		}
		if len(call.Args) > 0 && call.Type != "clear" && call.Type != "endGroup" {
			c.print(to, format(call.Args), false)
		}
	})
	instance.HandleEvents(ctx, t, runtime.ExceptionThrown, func(thrown runtime.EventExceptionThrown) {
		details := thrown.ExceptionDetails
		text := details.Text
		if details.Exception != nil {
			text += " " + describe(details.Exception)
		}
		if !strings.Contains(text, "\n") && details.URL != "" {
			text += fmt.Sprintf(" at %s:%d:%d", details.URL, details.LineNumber+1, details.ColumnNumber+1)
		}
		c.print(c.stderr, text, true)
	})
	instance.HandleEvents(ctx, t, log.EntryAdded, func(added log.EventEntryAdded) {
		entry := added.Entry
		if entry.Level == "error" && entry.Source != "worker" && !strings.HasSuffix(entry.URL, "/favicon.ico") {
			c.print(c.stderr, strings.TrimPrefix(entry.URL+": "+entry.Text, ": "), scriptURL.MatchString(entry.URL))
		}
	})
}

func (c *console) print(to io.Writer, text string, isFailure bool) {
	// A page may come from anywhere, so it does not get to drive the terminal.
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, c.tidy(text))
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed || isFailure && text == c.lastFailure { // a loop may fail alike in every turn
		return
	}
	if isFailure {
		line, _, _ := strings.Cut(text, "\n")
		c.failure, c.lastFailure = cmp.Or(c.failure, line), text
	}
	if to != nil {
		fmt.Fprintln(to, text)
	}
}

// close ends the output, and returns the first failure.
func (c *console) close() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	return c.failure
}

var placeholder = regexp.MustCompile(`%[sdifoOc]`)

// format writes the arguments of a console call as one text.
func format(args []*runtime.RemoteObject) string {
	text, rest := describe(args[0]), args[1:]
	text = placeholder.ReplaceAllStringFunc(text, func(mark string) string {
		if len(rest) == 0 {
			return mark
		}
		value := rest[0]
		if rest = rest[1:]; mark == "%c" {
			return ""
		}
		return describe(value)
	})
	for _, value := range rest {
		text += " " + describe(value)
	}
	return text
}

func describe(value *runtime.RemoteObject) string {
	var text string
	switch {
	case value.Type == "string" && json.Unmarshal(value.Value, &text) == nil:
		return text
	case value.Preview == nil || value.Subtype != "" && value.Subtype != "array":
		return cmp.Or(value.Description, string(value.Value), string(value.Type))
	}
	var parts []string
	for _, property := range value.Preview.Properties {
		if value.Subtype == "array" {
			parts = append(parts, property.Value)
		} else {
			parts = append(parts, property.Name+": "+property.Value)
		}
	}
	if value.Preview.Overflow {
		parts = append(parts, "…")
	}
	if value.Subtype == "array" {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
