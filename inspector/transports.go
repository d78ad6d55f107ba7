package inspector

import (
	"bufio"
	"context"
	"encoding/json/v2"
	"io"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/chromedp"
)

// A textTransport carries each message as one piece of JSON.
type textTransport struct {
	receive func(context.Context) ([]byte, error)
	send    func(context.Context, []byte) error
	close   func() error
}

func (t textTransport) Read(ctx context.Context, message *cdproto.Message) error {
	text, err := t.receive(ctx)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, message, chromedp.DefaultUnmarshalOptions)
}

func (t textTransport) Write(ctx context.Context, message *cdproto.Message) error {
	text, err := json.Marshal(message, chromedp.DefaultMarshalOptions)
	if err != nil {
		return err
	}
	return t.send(ctx, text)
}

func (t textTransport) Close() error { return t.close() }

// OverLines speaks the protocol over a stream that carries one JSON message a line.
func OverLines(stream io.ReadWriteCloser) *Conn {
	lines := bufio.NewReader(stream)
	return New(textTransport{
		receive: func(context.Context) ([]byte, error) { return lines.ReadBytes('\n') },
		send: func(_ context.Context, text []byte) error {
			_, err := stream.Write(append(text, '\n'))
			return err
		},
		close: stream.Close,
	})
}

// A Tunnel is a connection to a thread whose messages travel inside another
// connection's, as a worker's do inside its parent's.
type Tunnel struct {
	*Conn
	incoming chan string
	gone     context.Context
	hangup   func()
}

// NewTunnel returns a connection that hands each outgoing message to send.
func NewTunnel(send func(ctx context.Context, message string) error) *Tunnel {
	t := &Tunnel{incoming: make(chan string)}
	t.gone, t.hangup = context.WithCancel(context.Background())
	t.Conn = New(textTransport{
		receive: func(context.Context) ([]byte, error) {
			select {
			case text := <-t.incoming:
				return []byte(text), nil
			case <-t.gone.Done():
				return nil, io.EOF
			}
		},
		send:  func(ctx context.Context, text []byte) error { return send(ctx, string(text)) },
		close: func() error { t.hangup(); return nil },
	})
	return t
}

// Deliver passes on a message that came from the thread.
func (t *Tunnel) Deliver(message string) {
	select {
	case t.incoming <- message:
	case <-t.gone.Done():
	}
}

// Hangup reports that the thread has gone. Messages already delivered still arrive.
func (t *Tunnel) Hangup() { t.hangup() }
