package ecmascript

import (
	"math/big"

	"gcprof/engine/internal/value"
)

// One multiplication, division or conversion of a huge BigInt can take minutes, and math/big cannot be
// stopped in the middle of it.

// SlowBigIntBits is the size from which such an operation is worth a goroutine of its own.
const SlowBigIntBits = 1 << 18

// Compute runs work, which must not touch the heap, on another goroutine, and polls until it is done.
// An interruption ends the wait, and leaves the work to finish unseen.
func (a *Agent) Compute(work func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	for {
		select {
		case <-done:
			return
		case <-a.Wake():
			a.Poll()
		}
	}
}

// BigIntText writes a BigInt in a radix.
func (a *Agent) BigIntText(v Value, radix int) string {
	n := a.BigInt(v)
	if n.BitLen() < SlowBigIntBits {
		return n.Text(radix)
	}
	var text string
	a.Compute(func() { text = n.Text(radix) })
	return text
}

// parseBigInt is [StringToBigInt] for a string of any length.
func (a *Agent) parseBigInt(text value.Text) (*big.Int, bool) {
	const bitsInDigit = 4
	if text.Len() < SlowBigIntBits/bitsInDigit {
		return StringToBigInt(text)
	}
	var n *big.Int
	var ok bool
	a.Compute(func() { n, ok = StringToBigInt(text) })
	return n, ok
}
