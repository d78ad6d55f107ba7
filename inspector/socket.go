package inspector

import (
	"context"
	"fmt"
	"net"
	"net/http"

	"github.com/coder/websocket"
)

// maxMessage is far more than the largest window of samples.
const maxMessage = 1 << 30

// Dial connects to a ws:// address. The context bounds only the connecting.
func Dial(ctx context.Context, url string) (*Conn, error) {
	direct := &http.Transport{DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return promptConn{conn.(*net.TCPConn)}, nil
	}}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	socket, _, err := websocket.Dial(ctx, url, &websocket.DialOptions{HTTPClient: &http.Client{Transport: direct, CheckRedirect: stay}})
	if err != nil {
		return nil, fmt.Errorf("connecting to the inspector: %w", err)
	}
	socket.SetReadLimit(maxMessage)
	conn := New(textTransport{
		receive: func(ctx context.Context) ([]byte, error) {
			_, text, err := socket.Read(ctx)
			return text, err
		},
		send:  func(ctx context.Context, text []byte) error { return socket.Write(ctx, websocket.MessageText, text) },
		close: socket.CloseNow,
	})
	conn.URL = url
	return conn, nil
}

// A promptConn acknowledges what it reads at once. Node holds a message back until the
// one before it is acknowledged, which would leave the profiled thread idle for 40 ms.
type promptConn struct{ *net.TCPConn }

func (c promptConn) Read(into []byte) (int, error) {
	n, err := c.TCPConn.Read(into)
	acknowledge(c.TCPConn)
	return n, err
}
