// Package inspector is a DevTools Protocol client for one JavaScript thread.
//
// It builds on chromedp's dispatcher and cdproto's commands, and uses none of
// chromedp's high-level calls, which need the Target domain that Node lacks.
// A Conn is a [cdp.Session], so any command works through [cdp.Call].
package inspector

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// ErrClosed is the error of a call whose thread went away before it answered.
var ErrClosed = errors.New("the inspector connection closed")

// A Conn is a connection to one thread's inspector. It is safe for concurrent use.
type Conn struct {
	// URL is the address that Dial connected to; empty for any other connection.
	URL string

	browser   *chromedp.Browser
	transport *orderedTransport
	stop      context.CancelFunc
	sending   sync.Mutex
}

// New speaks the protocol over any transport, and closes it when the Conn is closed.
func New(transport chromedp.Transport) *Conn {
	ctx, stop := context.WithCancel(context.Background())
	c := &Conn{transport: &orderedTransport{Transport: transport, written: make(chan struct{}, 1)}, stop: stop}
	// chromedp logs the events of Node's own domains as unknown; callers learn of real faults from their calls.
	// Its error is always nil.
	c.browser, _ = chromedp.NewBrowserTransport(ctx, c.transport, chromedp.WithBrowserErrorf(func(string, ...any) {}))
	return c
}

// Close ends the session. V8 then stops any sampling that the session started.
func (c *Conn) Close() {
	c.stop()
	<-c.Closed()
}

// Closed is closed once the connection has ended, from either side.
func (c *Conn) Closed() <-chan struct{} { return c.browser.LostConnection }

// Subscribe returns the parameters of each later event of that name, in order.
// The channel is closed after the last event of a connection that has ended.
func (c *Conn) Subscribe(method string) (<-chan jsontext.Value, func()) {
	return c.browser.Subscribe(method)
}

// Call sends a command and waits for its result.
func (c *Conn) Call(ctx context.Context, method string, params, result any) error {
	return c.Send(ctx, method, params, result)()
}

// Send returns once the command is on its way, with a function that waits for
// its result. A busy thread serves commands that were sent together in one
// interruption, with none of its own code between them.
func (c *Conn) Send(ctx context.Context, method string, params, result any) (wait func() error) {
	c.sending.Lock()
	defer c.sending.Unlock()
	select {
	case <-c.transport.written: // left by a call that gave up
	default:
	}
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		err = c.browser.Call(ctx, method, params, result)
		switch {
		case err == nil:
		case ctx.Err() != nil:
			err = context.Cause(ctx)
		case errors.Is(err, context.Canceled): // chromedp's mark of a lost connection
			err = ErrClosed
		case strings.Contains(err.Error(), "Cannot find context"): // a process that only waits for its inspector to leave
			err = ErrClosed
		default:
			err = fmt.Errorf("%s: %w", method, err)
		}
	}()
	select {
	case <-c.transport.written:
	case <-done:
	}
	return func() error { <-done; return err }
}

// orderedTransport adds the order that chromedp does not promise: it tells Send
// when its command is next to be written, and shows a watcher events of different
// names as they came.
type orderedTransport struct {
	chromedp.Transport
	writing sync.Mutex
	written chan struct{}
	watcher atomic.Pointer[func(*cdproto.Message)]
}

// watch shows see each incoming message, and then nil when the connection ends.
func (t *orderedTransport) watch(see func(*cdproto.Message)) { t.watcher.Store(&see) }

func (t *orderedTransport) Read(ctx context.Context, message *cdproto.Message) error {
	err := t.Transport.Read(ctx, message)
	if see := t.watcher.Load(); see != nil {
		if err != nil {
			message = nil
		}
		(*see)(message)
	}
	return err
}

func (t *orderedTransport) Write(ctx context.Context, message *cdproto.Message) error {
	t.writing.Lock()
	defer t.writing.Unlock()
	// Told afterwards, Send could have its reply first, and take the late news for that of its next command.
	select {
	case t.written <- struct{}{}:
	default:
	}
	return t.Transport.Write(ctx, message)
}

// An Exception is an error that evaluated JavaScript threw.
type Exception struct {
	Text string // usually the error's stack
}

func (e *Exception) Error() string {
	line, _, _ := strings.Cut(e.Text, "\n")
	return line
}

// Evaluate runs an expression in the thread's global scope, and decodes its
// value as JSON into result, unless that is nil.
func (c *Conn) Evaluate(ctx context.Context, expression string, result any) error {
	return c.SendEvaluate(ctx, runtime.EvaluateParams{Expression: expression}, result)()
}

// EvaluateWithRequire is Evaluate for an expression that uses Node's require.
func (c *Conn) EvaluateWithRequire(ctx context.Context, expression string, result any) error {
	return c.SendEvaluate(ctx, runtime.EvaluateParams{Expression: expression, IncludeCommandLineAPI: new(true)}, result)()
}

// Await is Evaluate for an expression that gives a promise.
func (c *Conn) Await(ctx context.Context, expression string, result any) error {
	return c.SendEvaluate(ctx, runtime.EvaluateParams{Expression: expression, AwaitPromise: new(true)}, result)()
}

// SendEvaluate is to Evaluate what Send is to Call.
func (c *Conn) SendEvaluate(ctx context.Context, params runtime.EvaluateParams, result any) (wait func() error) {
	params.ReturnByValue = new(true)
	var reply runtime.EvaluateResult
	replied := c.Send(ctx, runtime.Evaluate.Method, params, &reply)
	return func() error {
		if err := replied(); err != nil {
			return err
		}
		if thrown := reply.ExceptionDetails; thrown != nil {
			if thrown.Exception != nil && thrown.Exception.Description != "" {
				return &Exception{thrown.Exception.Description}
			}
			return &Exception{thrown.Text}
		}
		if result == nil || reply.Result == nil || len(reply.Result.Value) == 0 {
			return nil
		}
		return json.Unmarshal(reply.Result.Value, result, chromedp.DefaultUnmarshalOptions)
	}
}

var _ cdp.Session = (*Conn)(nil)
