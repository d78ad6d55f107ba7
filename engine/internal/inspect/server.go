package inspect

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/coder/websocket"
)

// DefaultAddress is where Node's inspector listens too.
const DefaultAddress = "127.0.0.1:9229"

const (
	maxMessageBytes = 64 << 20
	// patience is how long a client may keep the program, or its own request, waiting.
	patience = time.Minute
)

// Server offers a target over a WebSocket. Whoever knows its URL can run code as this user, so it listens
// only on loopback, and the URL holds a secret.
type Server struct {
	target  *Target
	secret  string
	listed  bool
	address net.Addr
	http    *http.Server
	stop    context.CancelFunc
}

// Listen serves target at HOST:PORT, HOST or PORT. If listed is false, /json/list keeps the URL from
// the machine's other users.
func Listen(address string, target *Target, listed bool) (*Server, error) {
	address, err := loopbackAddress(address)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("starting the inspector: %w; give another port, or 0 for any", err)
	}
	ctx, stop := context.WithCancel(context.Background())
	s := &Server{target: target, secret: newUUID(), listed: listed, address: listener.Addr(), stop: stop}
	s.http = &http.Server{Handler: s, ReadHeaderTimeout: patience, BaseContext: func(net.Listener) context.Context { return ctx }}
	go s.http.Serve(listener) //nolint:errcheck // it returns only once Close is called
	return s, nil
}

func loopbackAddress(address string) (string, error) {
	host, port, _ := net.SplitHostPort(DefaultAddress)
	if h, p, err := net.SplitHostPort(address); err == nil {
		if port = p; h != "" {
			host = h
		}
	} else if _, err := strconv.Atoi(address); err == nil {
		port = address
	} else if address != "" {
		host = strings.Trim(address, "[]")
	}
	if host == "localhost" {
		host = "127.0.0.1"
	}
	if ip, err := netip.ParseAddr(host); err != nil || !ip.IsLoopback() {
		return "", fmt.Errorf("the inspector can run any code, so it listens only on loopback, not on %q; use 127.0.0.1:PORT and an SSH tunnel", host)
	}
	return net.JoinHostPort(host, port), nil
}

func newUUID() string {
	var id [16]byte
	rand.Read(id[:])
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}

// URL returns the WebSocket's address.
func (s *Server) URL() string { return "ws://" + s.address.String() + "/" + s.secret }

// Close stops listening and drops every client.
func (s *Server) Close() error {
	s.stop()
	return s.http.Close()
}

// isLocalHost reports whether a Host header is localhost or an IP address. Any other name may be a web
// page's own, pointed at this machine to get round the same-origin policy.
func isLocalHost(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	ip, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil && !ip.IsUnspecified() || strings.EqualFold(host, "localhost")
}

// ServeHTTP answers the discovery requests, and upgrades the one for the secret path.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch path := strings.Trim(r.URL.Path, "/"); {
	case !isLocalHost(r.Host):
		http.Error(w, "the Host header must be an IP address or localhost", http.StatusBadRequest)
	case subtle.ConstantTimeCompare([]byte(path), []byte(s.secret)) == 1:
		s.serveSocket(w, r)
	case s.listed && (path == "json" || path == "json/list"):
		writeJSON(w, []object{{
			"id": s.secret, "type": "node", "description": "gcprof engine", "title": s.target.Title, "url": s.target.URL,
			"webSocketDebuggerUrl": "ws://" + r.Host + "/" + s.secret,
		}})
	case s.listed && path == "json/version":
		writeJSON(w, object{"Browser": "gcprof/" + s.target.Version, "Protocol-Version": "1.1"})
	case s.listed && path == "json/protocol":
		writeJSON(w, describeProtocol())
	default:
		http.NotFound(w, r)
	}
}

func writeJSON(w http.ResponseWriter, body any) {
	w.Header().Set("Content-Type", "application/json; charset=UTF-8")
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	// The secret, not the origin, says who may connect: DevTools is a page of another origin.
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	defer socket.CloseNow() //nolint:errcheck // it may be closed already
	socket.SetReadLimit(maxMessageBytes)
	session := s.target.Connect(func(message []byte) {
		ctx, cancel := context.WithTimeout(r.Context(), patience)
		defer cancel()
		_ = socket.Write(ctx, websocket.MessageText, message) // a failure closes the socket, which ends the loop below
	})
	defer session.Close()
	for {
		_, message, err := socket.Read(r.Context())
		if err != nil {
			return
		}
		session.Dispatch(message)
	}
}
