package meter

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"gcprof/inspector"
	"gcprof/internal/recorder/sampler"
)

// The global functions through which the meter sends the parts of a report, the last of which completes it.
const (
	profileBinding  = "gcprof$profile"
	readingsBinding = "gcprof$readings"
	reportBinding   = "gcprof$report"
)

// ErrNoMeter is Connect's error for a thread that has not installed the meter, or not yet.
var ErrNoMeter = errors.New("the thread has no meter")

// A Client talks to the meter of one thread.
type Client struct {
	Info RuntimeInfo
	// Reports is closed when the connection ends, a report cannot be decoded, or the client is closed. Err then says why.
	Reports <-chan *Report

	conn  *inspector.Conn
	close context.CancelFunc
	err   error
}

// Inject installs the meter in a running thread of Node, Deno or the embedded engine.
func Inject(ctx context.Context, conn *inspector.Conn) error {
	return conn.EvaluateWithRequire(ctx, Bundle(Scripts(), "install.cjs", "require")+".start()", nil)
}

// Uninstall removes a meter that Inject installed, if the thread has one.
func Uninstall(ctx context.Context, conn *inspector.Conn) error {
	var needsCollection bool
	if err := conn.Evaluate(ctx, "globalThis.gcprof?.uninstall()", &needsCollection); err != nil || !needsCollection || sampler.IsRunning(ctx, conn) {
		return err
	}
	// Only a full collection removes a stopped GCProfiler, and stopping the sampler forces one even in a thread that is busy.
	sampler.SendStart(ctx, conn, math.MaxInt32, sampler.KeepLive, false)
	_, err := sampler.SendStop(ctx, conn)()
	return err
}

// Connect subscribes to the reports of a thread that has the meter.
func Connect(ctx context.Context, conn *inspector.Conn) (*Client, error) {
	var info *RuntimeInfo
	if err := conn.Evaluate(ctx, "globalThis.gcprof?.info", &info); err != nil {
		return nil, err
	}
	if info == nil {
		return nil, ErrNoMeter
	}
	events, unsubscribe := conn.Subscribe(runtime.BindingCalled.Method)
	for _, name := range []string{profileBinding, readingsBinding, reportBinding} {
		conn.Send(ctx, runtime.AddBinding.Method, runtime.AddBindingParams{Name: name}, nil) // a failure shows in the next call
	}
	if err := conn.Evaluate(ctx, "gcprof.connect()", nil); err != nil {
		unsubscribe()
		return nil, err
	}
	reports := make(chan *Report, 4)
	open, cancel := context.WithCancel(context.Background())
	c := &Client{Info: *info, Reports: reports, conn: conn, close: cancel}
	go func() {
		defer unsubscribe()
		defer close(reports)
		c.err = decodeReports(open, events, reports)
	}()
	return c, nil
}

// Err says why Reports was closed.
func (c *Client) Err() error { return c.err }

// Close ends the subscription. The connection stays open.
func (c *Client) Close() { c.close() }

func decodeReports(ctx context.Context, events <-chan jsontext.Value, reports chan<- *Report) error {
	parts := map[string]string{}
	for {
		var called runtime.EventBindingCalled
		select {
		case <-ctx.Done():
			return inspector.ErrClosed
		case event, open := <-events:
			if !open {
				return inspector.ErrClosed
			}
			if err := json.Unmarshal(event, &called, chromedp.DefaultUnmarshalOptions); err != nil {
				return err
			}
		}
		if parts[called.Name] = called.Payload; called.Name != reportBinding {
			continue
		}
		report, err := decodeReport(parts)
		if err != nil {
			return fmt.Errorf("reading the meter's report: %w", err)
		}
		clear(parts)
		select {
		case <-ctx.Done():
		case reports <- report:
		}
	}
}

func decodeReport(parts map[string]string) (*Report, error) {
	var header struct {
		Report        `json:",inline"`
		OriginSeconds int64        `json:"originSeconds"`
		Rows          [][6]float64 `json:"collections"`
	}
	err := json.Unmarshal([]byte(parts[reportBinding]), &header, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	report := &header.Report
	report.Collections = decodeCollections(header.Rows)
	if report.Readings, err = DecodeReadings(parts[readingsBinding], header.OriginSeconds); err != nil {
		return nil, err
	}
	if text, found := parts[profileBinding]; found {
		report.Profile = &sampler.Profile{}
		err = json.Unmarshal([]byte(text), report.Profile, jsontext.AllowInvalidUTF8(true))
	}
	return report, err
}

// callUntilAccepted repeats a call that the meter refuses while it is itself at work.
func (c *Client) callUntilAccepted(ctx context.Context, expression string) error {
	for {
		var isAccepted bool
		if err := c.conn.Evaluate(ctx, expression, &isAccepted); err != nil || isAccepted {
			return err
		}
		time.Sleep(200 * time.Microsecond)
	}
}

// Begin begins a slice, and releases a thread that waits.
func (c *Client) Begin(ctx context.Context, plan Plan) error {
	text, err := json.Marshal(plan)
	if err != nil {
		return err
	}
	return c.callUntilAccepted(ctx, "gcprof.begin("+string(text)+")")
}

// Pause makes the slice end with the current turn.
func (c *Client) Pause(ctx context.Context) error { return c.conn.Evaluate(ctx, "gcprof.pause()", nil) }

// Stop ends the slice at once, with a report whose reason is Stopped.
func (c *Client) Stop(ctx context.Context) error {
	return c.callUntilAccepted(ctx, "gcprof.end('stopped')")
}

// Flush has the meter send a complete report if a slice is under way, and flush Node's trace in any case.
func (c *Client) Flush(ctx context.Context) error { return c.callUntilAccepted(ctx, "gcprof.flush()") }

// Poll has the meter send a report if one is due.
func (c *Client) Poll(ctx context.Context) error { return c.conn.Evaluate(ctx, "gcprof.poll()", nil) }

// SendResume lets a thread that waits at its start go on without a slice.
func (c *Client) SendResume() { c.send("gcprof.resume()") }

// SendRelease lets a thread go on, whatever it waits for.
func (c *Client) SendRelease() { c.send("gcprof.release()") }

// Detach lets the thread go on for good, and never wait again.
func (c *Client) Detach(ctx context.Context) error {
	return c.conn.Evaluate(ctx, "gcprof.detach()", nil)
}

// SendDetach is Detach for a thread that may be blocked.
func (c *Client) SendDetach() { c.send("globalThis.gcprof?.detach()") }

// send evaluates an expression without waiting for a thread that may be blocked, or gone.
func (c *Client) send(expression string) {
	c.conn.SendEvaluate(context.Background(), runtime.EvaluateParams{Expression: expression}, nil)
}

// ProbeOffHeap reports whether the off-heap counter has changed since the current turn began.
func (c *Client) ProbeOffHeap(ctx context.Context) (hasChanged bool, err error) {
	err = c.conn.Evaluate(ctx, "gcprof.probeOffHeap()", &hasChanged)
	return hasChanged, err
}

// StartOffHeapProfiler starts to record what each collection frees off the heap, and returns the time from which it does.
func (c *Client) StartOffHeapProfiler(ctx context.Context) (timeNs int64, err error) {
	err = c.conn.Evaluate(ctx, "gcprof.runUncounted(gcprof.counters.offHeapProfiler.start)", &timeNs)
	return timeNs, err
}

// An OffHeapProfile is the off-heap bytes that each minor and major collection freed, in order.
type OffHeapProfile struct {
	Freed     []float64 `json:"freed"`
	StopNs    int64     `json:"stopNs"`
	RestartNs int64     `json:"restartNs"` // the time from which a new profiler records, or 0
}

// StopOffHeapProfiler returns what the profiler has recorded.
func (c *Client) StopOffHeapProfiler(ctx context.Context, restarts bool) (profile OffHeapProfile, err error) {
	expression := fmt.Sprintf("gcprof.runUncounted(function gcprof$stop() { return gcprof.counters.offHeapProfiler.stop(%t); })", restarts)
	err = c.conn.Evaluate(ctx, expression, &profile)
	return profile, err
}

// RequestCollection has the meter's own sampler force a full collection between its next two windows.
func (c *Client) RequestCollection(ctx context.Context) error {
	return c.conn.Evaluate(ctx, "gcprof.counters.sampler.requestCollection()", nil)
}
