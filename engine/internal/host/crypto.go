package host

import (
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"hash"

	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

var hashes = map[string]func() hash.Hash{
	"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
}

// classOpaque is an object that carries Go data for the library.
var classOpaque = heap.NewClass("External", 32)

func (h *Host) wrap(data any) Value {
	return h.agent.NewInstance(classOpaque, value.Null, h.agent.NewForeign(data))
}

func (c call) unwrap(i int) any { return c.agent.Foreign(c.agent.Internal(c.Arg(i), 0)) }

func (h *Host) cryptoNatives() []native {
	return []native{
		{"newHash", func(c call) Value {
			if create := hashes[c.text(0)]; create != nil {
				return h.wrap(create())
			}
			return value.Undefined
		}},
		{"updateHash", func(c call) Value {
			c.unwrap(0).(hash.Hash).Write(c.bytes(1))
			return value.Undefined
		}},
		{"sumHash", func(c call) Value { return h.newBuffer(c.unwrap(0).(hash.Hash).Sum(nil)) }},
		{"fillRandom", func(c call) Value {
			_, _ = rand.Read(c.bytes(0)) // It never fails.
			return value.Undefined
		}},
	}
}
