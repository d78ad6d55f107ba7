package heap

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// reserveRegion returns address space that lasts as long as h, or nil. A page takes memory once it is written.
func reserveRegion(h *Heap, bytes int) []byte {
	region, err := unix.Mmap(-1, 0, bytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err != nil {
		return nil
	}
	_ = unix.Madvise(region, unix.MADV_HUGEPAGE) // only a hint
	runtime.AddCleanup(h, func(region []byte) { _ = unix.Munmap(region) }, region)
	return region
}

// releasePages gives back the memory of a region's pages from an offset on.
func releasePages(region []byte, offset int) {
	if offset += -offset & (os.Getpagesize() - 1); offset < len(region) {
		_ = unix.Madvise(region[offset:], unix.MADV_DONTNEED)
	}
}
