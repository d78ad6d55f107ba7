package inspector

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
)

// A Target is a browser's page or worker.
type Target struct {
	*Tunnel
	Type, URL, Title string

	mu         sync.Mutex
	unanswered int
	lastHeard  time.Time
}

// FollowTargets calls found, in a goroutine of its own, for each target that the
// parent attaches to from now on, until the context or the parent ends. The
// attaching must not be flat: chromedp passes flat sessions only to its own tabs,
// which turn on domains that cost the page time and memory.
func FollowTargets(ctx context.Context, parent cdp.Session, found func(*Target)) {
	var targets sync.Map
	attached := cdp.Events(ctx, parent, target.AttachedToTarget)
	received := cdp.Events(ctx, parent, target.ReceivedMessageFromTarget)
	detached := cdp.Events(ctx, parent, target.DetachedFromTarget)
	go func() {
		for event, err := range attached {
			if err == nil {
				t := newTarget(parent, event)
				targets.Store(event.SessionID, t)
				go found(t)
			}
		}
		for _, t := range targets.Range {
			t.(*Target).Hangup()
		}
	}()
	go func() {
		for event, err := range received {
			if t, known := targets.Load(event.SessionID); known && err == nil {
				t.(*Target).deliver(event.Message)
			}
		}
	}()
	go func() {
		for event, err := range detached {
			if t, known := targets.LoadAndDelete(event.SessionID); known && err == nil {
				t.(*Target).Hangup()
			}
		}
	}()
}

func newTarget(parent cdp.Session, event target.EventAttachedToTarget) *Target {
	t := &Target{Type: event.TargetInfo.Type, URL: event.TargetInfo.URL, Title: event.TargetInfo.Title}
	t.Tunnel = NewTunnel(func(ctx context.Context, message string) error {
		t.count(1)
		err := parent.Call(ctx, "Target.sendMessageToTarget", map[string]any{"sessionId": event.SessionID, "message": message}, nil)
		if err != nil {
			t.Hangup()
		}
		return err
	})
	return t
}

func (t *Target) deliver(message string) {
	if strings.HasPrefix(message, `{"id":`) {
		t.count(-1)
	}
	t.Deliver(message)
}

func (t *Target) count(change int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.unanswered == 0 || change < 0 {
		t.lastHeard = time.Now()
	}
	t.unanswered += change
}

// Silence is how long the target has owed an answer without giving any. Unlike
// Node, a browser serves most commands only between two tasks.
func (t *Target) Silence() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.unanswered <= 0 {
		return 0
	}
	return time.Since(t.lastHeard)
}
