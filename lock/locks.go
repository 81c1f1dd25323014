package lock

import "context"

const waiting, trying = true, false

// Mutex has one holder at a time.
type Mutex struct{ target }

// Mutex returns the mutex of this name.
func (l *Locker) Mutex(name string) Mutex {
	return Mutex{target{locker: l, name: name, shape: Shape{KindMutex, 1}}}
}

// With returns the same lock with other terms for its leases.
func (m Mutex) With(terms Terms) Mutex { m.terms = terms; return m }

// Lock waits its turn, or until the context ends. The context does not limit the lease.
func (m Mutex) Lock(ctx context.Context) (*Lease, error) { return m.acquire(ctx, 1, waiting) }

// TryLock returns [ErrBusy] where [Mutex.Lock] would wait.
func (m Mutex) TryLock(ctx context.Context) (*Lease, error) { return m.acquire(ctx, 1, trying) }

// ReentrantMutex is a mutex that its holder can take again. The holder is whoever calls with
// the [Lease.Context] of a live lease on it, or with a context made from that, in any goroutine.
// Each entry gets a Lease of its own, with the first one's token, fence and terms.
// The mutex is free once all are unlocked, in any order.
type ReentrantMutex struct{ target }

// ReentrantMutex returns the reentrant mutex of this name.
func (l *Locker) ReentrantMutex(name string) ReentrantMutex {
	return ReentrantMutex{target{locker: l, name: name, shape: Shape{KindReentrantMutex, 1}}}
}

// With returns the same lock with other terms for its leases.
func (m ReentrantMutex) With(terms Terms) ReentrantMutex { m.terms = terms; return m }

// Lock returns at once for the holder, and is [Mutex.Lock] for anyone else.
func (m ReentrantMutex) Lock(ctx context.Context) (*Lease, error) { return m.enter(ctx, waiting) }

// TryLock returns [ErrBusy] where [ReentrantMutex.Lock] would wait.
func (m ReentrantMutex) TryLock(ctx context.Context) (*Lease, error) { return m.enter(ctx, trying) }

func (m ReentrantMutex) enter(ctx context.Context, wait bool) (*Lease, error) {
	if outer, ok := ctx.Value(reentry{m.locker, m.name}).(*Lease); ok && ctx.Err() == nil {
		if lease := outer.again(ctx); lease != nil {
			return lease, nil
		}
	}
	return m.acquire(ctx, 1, wait)
}

// again returns another lease on the same hold, or nil if this one has ended.
func (s *Lease) again(ctx context.Context) *Lease {
	l := s.hold.locker
	l.mu.Lock()
	defer l.mu.Unlock()
	if s.check() != nil {
		return nil
	}
	return s.hold.lend(ctx)
}

// RWMutex has one writer or any number of readers. Readers that come after a waiting writer
// wait behind it, so a reader must not take the lock a second time, nor try to become a writer.
type RWMutex struct{ target }

// RWMutex returns the read-write mutex of this name.
func (l *Locker) RWMutex(name string) RWMutex {
	return RWMutex{target{locker: l, name: name, shape: Shape{KindRWMutex, MaxCapacity}}}
}

// With returns the same lock with other terms for its leases.
func (m RWMutex) With(terms Terms) RWMutex { m.terms = terms; return m }

// Lock waits to be the writer, as [Mutex.Lock] does.
func (m RWMutex) Lock(ctx context.Context) (*Lease, error) {
	return m.acquire(ctx, MaxCapacity, waiting)
}

// TryLock returns [ErrBusy] where [RWMutex.Lock] would wait.
func (m RWMutex) TryLock(ctx context.Context) (*Lease, error) {
	return m.acquire(ctx, MaxCapacity, trying)
}

// RLock waits to be a reader, as [Mutex.Lock] does.
func (m RWMutex) RLock(ctx context.Context) (*Lease, error) { return m.acquire(ctx, 1, waiting) }

// TryRLock returns [ErrBusy] where [RWMutex.RLock] would wait.
func (m RWMutex) TryRLock(ctx context.Context) (*Lease, error) { return m.acquire(ctx, 1, trying) }

// Semaphore lends out a fixed number of permits. A small request does not pass a large one that waits.
type Semaphore struct{ target }

// Semaphore returns the semaphore of this name, which has so many permits.
func (l *Locker) Semaphore(name string, permits int) Semaphore {
	return Semaphore{target{locker: l, name: name, shape: Shape{KindSemaphore, permits}}}
}

// With returns the same semaphore with other terms for its leases.
func (s Semaphore) With(terms Terms) Semaphore { s.terms = terms; return s }

// Acquire waits for n permits, as [Mutex.Lock] does. More than there are is [ErrInvalid].
func (s Semaphore) Acquire(ctx context.Context, n int) (*Lease, error) {
	return s.acquire(ctx, n, waiting)
}

// TryAcquire returns [ErrBusy] where [Semaphore.Acquire] would wait.
func (s Semaphore) TryAcquire(ctx context.Context, n int) (*Lease, error) {
	return s.acquire(ctx, n, trying)
}
