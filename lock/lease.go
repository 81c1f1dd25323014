package lock

import (
	"cmp"
	"context"
	"fmt"
	"time"
)

// Lease is a lock, or a share of one, that has been taken. Any goroutine may use or unlock it.
type Lease struct {
	hold   *hold
	values context.Context

	// The Locker's mutex guards these.
	older *Lease
	cause error
	ctx   *leaseContext // made on first use
}

func (h *hold) lend(values context.Context) *Lease {
	lease := &h.first
	if lease.hold != nil {
		lease = new(Lease)
	}
	*lease = Lease{hold: h, values: values, older: h.leases}
	h.leases = lease
	return lease
}

// Name returns the name of the lock.
func (s *Lease) Name() string { return s.hold.name }

// Token returns the owner token, by which the back end tells this holder from all others.
func (s *Lease) Token() string { return s.hold.token }

// Fence returns a number above that of every earlier lease on the name. A resource that
// refuses numbers below the highest that it has seen is safe from a holder that was paused.
func (s *Lease) Fence() int64 { return s.hold.fence }

// Context returns a context that ends with the lease. Its [context.Cause] is then [ErrLost],
// [ErrUnlocked] or [ErrClosed]. It has the values of the context that the lock was taken
// with, but does not end with that one.
func (s *Lease) Context() context.Context {
	l := s.hold.locker
	l.mu.Lock()
	defer l.mu.Unlock()
	if s.ctx == nil {
		ctx, cancel := context.WithCancelCause(context.WithoutCancel(s.values))
		s.ctx = &leaseContext{ctx, cancel, s}
	}
	if cause := s.check(); cause != nil {
		s.ctx.cancel(cause)
	}
	return s.ctx
}

// Extend makes the lease last at least ttl from now, within [Terms.MaxHold].
// It returns [ErrNotHeld] if the lease has ended.
func (s *Lease) Extend(ctx context.Context, ttl time.Duration) error {
	if err := required("ttl", ttl); err != nil {
		return err
	}
	if err := s.enter(); err != nil {
		return err
	}
	h, l := s.hold, s.hold.locker
	defer l.busy.Done()
	var e extension
	err := l.call(ctx, func(ctx context.Context) (err error) {
		e, err = h.extend(ctx, ttl)
		return err
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	return cmp.Or(notHeld(h.record(e, err)), err)
}

// enter admits a call on a live lease, which must end with busy.Done.
func (s *Lease) enter() error {
	l := s.hold.locker
	l.mu.Lock()
	defer l.mu.Unlock()
	if cause := s.check(); cause != nil {
		return notHeld(cause)
	}
	l.busy.Add(1)
	return nil
}

// Unlock ends the lease's context, and then releases the lock. [ErrNotHeld] means that the
// lease had ended before, so the work may not have been alone. After any other error the
// lease is no longer renewed, and lapses.
//
// It takes no context, so that it works when the caller's has ended. [Options.Timeout] limits it.
func (s *Lease) Unlock() error {
	h, l := s.hold, s.hold.locker
	last, cause := s.giveUp()
	if !last {
		return notHeld(cause)
	}
	defer l.busy.Done()
	ctx := l.detach(s.values)
	if cause != nil {
		l.abandon(ctx, h.name, h.token) // a renewal whose reply was lost may have kept it
		return notHeld(cause)
	}
	known, err := l.release(ctx, h.name, h.token)
	if err == nil && !known {
		return notHeld(ErrLost)
	}
	return err
}

// giveUp ends the lease, and says why it had ended already. If it was its hold's last,
// the caller must release that, and then call busy.Done.
func (s *Lease) giveUp() (last bool, cause error) {
	h, l := s.hold, s.hold.locker
	l.mu.Lock()
	defer l.mu.Unlock()
	cause = s.check()
	s.end(ErrUnlocked)
	for link := &h.leases; *link != nil; link = &(*link).older {
		if *link == s {
			*link, s.older = s.older, nil
			last = h.leases == nil && l.life.Err() == nil
			break
		}
	}
	if last {
		h.end(ErrUnlocked)
		l.busy.Add(1)
	}
	return last, cause
}

// check returns why the lease has ended, if it has.
func (s *Lease) check() error {
	cause := s.hold.check()
	return cmp.Or(s.cause, cause)
}

func (s *Lease) end(cause error) {
	if s.cause == nil {
		if s.cause = cause; s.ctx != nil {
			s.ctx.cancel(cause)
		}
	}
}

func notHeld(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w (%w)", ErrNotHeld, cause)
}

type leaseContext struct {
	context.Context
	cancel context.CancelCauseFunc
	lease  *Lease
}

// Err reads the clock, so that a process which was paused learns of its loss before any timer has run.
func (c *leaseContext) Err() error {
	if h := c.lease.hold; c.Context.Err() == nil && h.overdue() {
		h.locker.mu.Lock()
		defer h.locker.mu.Unlock()
		_ = h.check()
	}
	return c.Context.Err()
}

// reentry is the context key of the lease on a reentrant mutex.
type reentry struct {
	locker *Locker
	name   string
}

func (c *leaseContext) Value(key any) any {
	if h := c.lease.hold; h.kind == KindReentrantMutex && key == (reentry{h.locker, h.name}) {
		return c.lease
	}
	return c.Context.Value(key)
}
