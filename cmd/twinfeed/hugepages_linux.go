package main

import (
	"runtime/debug"
	"syscall"
)

// preferHugePages asks for huge pages under the first part of the heap, which many systems give only on request.
// A page of a feed reads small objects from all over the cache, and much of its time would go into translating addresses.
//
// The block is never touched, so it takes no memory. The runtime keeps its addresses, and the advice stays with them.
func preferHugePages(bytes int64) {
	_ = syscall.Madvise(make([]byte, min(bytes, 1<<30)), syscall.MADV_HUGEPAGE) // A kernel without them is merely slower.
	debug.FreeOSMemory()
}
