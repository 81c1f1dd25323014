package main

import (
	"net"
	"os"
	"runtime"
	"slices"
)

// ballastSize keeps a small heap from being collected every few hundred large replies.
// The ballast is never written, so it takes no memory, but so much garbage may gather.
const ballastSize = 16 << 20

// tuneRuntime suits Go's runtime to a server, wherever the environment has not spoken.
func tuneRuntime(addrs []net.Addr) (undo func()) {
	// Local clients need about as much processor time as the server. If its threads
	// compete with theirs, the kernel parks one or the other for milliseconds at a time.
	procs := runtime.GOMAXPROCS(0)
	if os.Getenv("GOMAXPROCS") == "" && !slices.ContainsFunc(addrs, isExposed) {
		runtime.GOMAXPROCS(min(procs, (runtime.NumCPU()+1)/2))
	}
	var ballast []byte
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, ballastSize)
	}
	return func() {
		runtime.GOMAXPROCS(procs)
		runtime.KeepAlive(ballast)
	}
}

func isExposed(addr net.Addr) bool {
	tcp, ok := addr.(*net.TCPAddr)
	return ok && !tcp.IP.IsLoopback()
}
