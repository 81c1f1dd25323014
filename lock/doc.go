// Package lock gives leases on names: a [Mutex], a [ReentrantMutex], an [RWMutex],
// a [Semaphore], and a countdown [Latch].
//
// A [Locker] does the waiting, retrying and renewing. Who holds what is kept by a
// [Backend]: by default a [Local] one, inside this process.
//
// # Leases
//
// Taking a lock returns a [Lease]. It has a time to live, so that a holder that dies
// does not block the others for ever, and a watchdog renews it until it is unlocked.
// Do the guarded work under [Lease.Context], which ends before the lease does. A holder
// can be paused for longer than any lease, so a resource that must never see two holders
// also checks [Lease.Fence].
//
// The context given to Lock limits only the wait. The lease keeps its values, and outlives it.
//
// # Waiting
//
// The callers of one Locker are served in order of arrival. Only the first in line
// talks to the back end, where it holds a place among the firsts of other Lockers:
//
//	Locker A:  a3 a2 a1 --+
//	                      +--> back end:  line [b1 a1]  holders [h]
//	Locker B:     b2 b1 --+
//
// So a release wakes one goroutine in each Locker, however many wait, and nobody
// passes a waiting writer.
//
// Everything here is safe for concurrent use.
package lock
