package host

import (
	"math/big"
	"sync"

	"gcprof/engine/internal/value"
)

// A family is a main thread and its workers.
type family struct {
	// output keeps their writes to stdout and stderr apart.
	output sync.Mutex

	mu         sync.Mutex
	ports      map[int]*port
	lastPort   int
	lastThread int
}

func newFamily() *family { return &family{ports: map[int]*port{}} }

// A port is one end of a channel. Its number goes from thread to thread in a message.
type port struct {
	peer  int
	owner *Host // nil while it is on its way
	// ticket is the owner's waiter, which is called once for each message and for the peer's closing.
	ticket   int
	messages []message
}

// A message is the tokens of lib/internal/clone.js, as Go values that belong to no heap.
type message []any

// bytesToken is an ArrayBuffer or a SharedArrayBuffer in a message.
type bytesToken struct {
	data   []byte
	shared bool
}

func (h *Host) portNatives() []native {
	f := h.thread.family
	// locked makes a native whose first argument is a port. It does nothing if the port is closed.
	locked := func(run func(*port, call) Value) func(call) Value {
		return func(c call) Value {
			f.mu.Lock()
			defer f.mu.Unlock()
			if p := f.ports[c.integer(0)]; p != nil {
				return run(p, c)
			}
			return value.Undefined
		}
	}
	return []native{
		{"newChannel", func(call) Value {
			first, second := f.newChannel()
			return h.agent.ArrayOf(value.Int(first), value.Int(second))
		}},
		{"adoptPort", locked(func(p *port, _ call) Value {
			p.owner, p.ticket = h, 0
			return value.Undefined
		})},
		{"releasePort", locked(func(p *port, _ call) Value {
			p.owner, p.ticket = nil, 0
			return value.Undefined
		})},
		{"listen", locked(func(p *port, c call) Value { return value.Int(h.listen(p, c.Arg(1))) })},
		{"send", locked(func(p *port, c call) Value {
			if peer := f.ports[p.peer]; peer != nil {
				peer.messages = append(peer.messages, h.export(c.Arg(1)))
				peer.notify()
			}
			return value.Undefined
		})},
		{"receive", locked(func(p *port, _ call) Value { return h.receive(p) })},
		{"closePort", locked(func(_ *port, c call) Value {
			f.close(c.integer(0))
			return value.Undefined
		})},
	}
}

func (f *family) newChannel() (first, second int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.lastPort += 2
	first, second = f.lastPort-1, f.lastPort
	f.ports[first], f.ports[second] = &port{peer: second}, &port{peer: first}
	return first, second
}

func (p *port) notify() {
	if p != nil && p.ticket != 0 {
		p.owner.notify(p.ticket)
	}
}

func (f *family) close(number int) {
	f.ports[f.ports[number].peer].notify()
	delete(f.ports, number)
}

func (f *family) closePortsOf(h *Host) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for number, p := range f.ports {
		if p.owner == h {
			f.close(number)
		}
	}
}

func (h *Host) listen(p *port, callback Value) int {
	w := h.loop.add(callback)
	w.repeats, p.ticket = true, w.ticket
	// One call more than there are messages notices a peer that has closed already.
	for range len(p.messages) + 1 {
		p.notify()
	}
	return w.ticket
}

func (h *Host) receive(p *port) Value {
	if len(p.messages) == 0 {
		if h.thread.family.ports[p.peer] == nil {
			return value.Null
		}
		return value.Undefined
	}
	first := p.messages[0]
	p.messages[0], p.messages = nil, p.messages[1:]
	tokens := make([]Value, len(first))
	for i, token := range first {
		tokens[i] = h.importToken(token)
	}
	return h.agent.ArrayOf(tokens...)
}

// export takes an array of tokens out of the heap. Its buffers are private copies or shared, so their bytes need no copy.
func (h *Host) export(tokens Value) message {
	a := h.agent
	exported := make(message, a.ArrayLength(tokens))
	for i := range exported {
		switch token := a.Element(tokens, i); {
		case token.IsNumber():
			exported[i] = a.Float(token)
		case token.IsString():
			exported[i] = a.Text(token)
		case token.IsBigInt():
			exported[i] = a.BigInt(token)
		case token.Tag() == value.TagBuffer:
			exported[i] = bytesToken{a.Buffers[token.Index()].Data, a.Buffers[token.Index()].Shared}
		case token == value.Null || token.IsBool():
			exported[i] = token
		default: // also whatever a program's own valueOf has slipped in, which would point into this heap
			exported[i] = value.Undefined
		}
	}
	return exported
}

func (h *Host) importToken(token any) Value {
	a := h.agent
	switch token := token.(type) {
	case float64:
		return a.Number(token)
	case value.Text:
		return a.NewString(token)
	case *big.Int:
		return a.NewBigInt(token)
	case bytesToken:
		if !token.shared {
			return h.newBuffer(token.data)
		}
		buffer := a.NewBuffer(0, -1)
		a.Buffers[buffer.Index()].Data, a.Buffers[buffer.Index()].Shared = token.data, true
		return buffer
	}
	return token.(Value)
}
