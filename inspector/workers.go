package inspector

import (
	"context"
	"encoding/json/v2"
	"strings"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/chromedp"
)

// A Worker is a worker thread of a Node process.
type Worker struct {
	*Conn
	ID    string // its threadId
	Title string // "[worker 2]", and its name if it has one
	URL   string

	// IsInternal says that it is Node's own, such as the thread of module hooks.
	IsInternal bool
}

// workerEvent has the fields of every event in Node's NodeWorker domain, which cdproto lacks.
type workerEvent struct {
	SessionID  string `json:"sessionId"`
	Message    string `json:"message"`
	WorkerInfo struct {
		WorkerID string `json:"workerId"`
		Title    string `json:"title"`
		URL      string `json:"url"`
	} `json:"workerInfo"`
}

// FollowWorkers calls found for each worker thread that a Node process has or
// starts, until the connection ends. Found must not block.
func (c *Conn) FollowWorkers(ctx context.Context, found func(Worker)) error {
	tunnels := map[string]*Tunnel{}
	c.transport.watch(func(message *cdproto.Message) {
		if message == nil {
			for _, tunnel := range tunnels {
				tunnel.Hangup()
			}
			return
		}
		var event workerEvent
		if message.Method == "" || message.Method.Domain() != "NodeWorker" || json.Unmarshal(message.Params, &event, chromedp.DefaultUnmarshalOptions) != nil {
			return
		}
		tunnel := tunnels[event.SessionID]
		switch {
		case message.Method == "NodeWorker.attachedToWorker" && tunnel == nil: // Deno repeats itself
			tunnel = NewTunnel(func(ctx context.Context, text string) error {
				c.Send(ctx, "NodeWorker.sendMessageToWorker", map[string]string{"sessionId": event.SessionID, "message": text}, nil)
				return nil
			})
			tunnels[event.SessionID] = tunnel
			found(Worker{tunnel.Conn, event.WorkerInfo.WorkerID, event.WorkerInfo.Title, event.WorkerInfo.URL, strings.HasPrefix(event.WorkerInfo.URL, "node:") || strings.Contains(event.WorkerInfo.URL, "internal/modules/")})
		case tunnel == nil:
		case message.Method == "NodeWorker.receivedMessageFromWorker":
			tunnel.Deliver(event.Message)
		case message.Method == "NodeWorker.detachedFromWorker":
			tunnel.Hangup()
			delete(tunnels, event.SessionID)
		}
	})
	return c.Call(ctx, "NodeWorker.enable", map[string]bool{"waitForDebuggerOnStart": false}, nil)
}
