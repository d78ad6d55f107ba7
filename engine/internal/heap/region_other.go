//go:build !linux

package heap

// reserveRegion returns nil, so that vectors grow by copying in Go's heap.
func reserveRegion(*Heap, int) []byte { return nil }

func releasePages([]byte, int) {}
