package lock

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"
)

// A hold is one grant from the back end. It has one [Lease], and one more for each re-entry.
// The Locker's mutex guards what changes.
type hold struct {
	booking
	locker      *Locker
	name, token string
	kind        Kind
	fence       int64
	ttl         time.Duration
	limit       instant // set by MaxHold

	deadline atomic.Int64 // the instant at which the holder is told
	renewAt  instant      // never, while a renewal is under way or none is wanted
	failure  error        // of the last renewal
	leases   *Lease       // those not unlocked, newest first
	cause    error        // why it ended
	first    Lease
}

// safeUntil keeps back a hundredth of a lease, for a late timer and for clocks that run at different rates.
func safeUntil(sent instant, valid time.Duration) instant { return sent.add(valid - valid/100) }

func (h *hold) overdue() bool { return int64(h.locker.holds.now()) >= h.deadline.Load() }

func (h *hold) schedule() { h.locker.holds.book(h, min(h.renewAt, instant(h.deadline.Load()))) }

// planRenewal follows a grant of ttl. There is no need for another once MaxHold is reached.
func (h *hold) planRenewal(sent instant, ttl, valid time.Duration) {
	if sent.add(ttl) < h.limit {
		h.renewAt = sent.add(valid / 3)
	}
}

// tend is the watchdog. A renewal has a goroutine of its own, so that the deadline holds if it hangs.
func (h *hold) tend(instant) {
	if h.check() == nil {
		h.renewAt = never
		h.schedule()
		h.locker.busy.Go(h.renew)
	}
}

// check returns why the hold has ended, if it has. It does not wait for a timer to say so.
func (h *hold) check() error {
	switch {
	case h.cause != nil || !h.overdue():
	case h.failure != nil:
		h.end(fmt.Errorf("%w: %q could not be renewed: %w", ErrLost, h.name, h.failure))
	default:
		h.end(fmt.Errorf("%w: %q ran out", ErrLost, h.name))
	}
	return h.cause
}

func (h *hold) end(cause error) {
	if h.cause != nil {
		return
	}
	h.cause = cause
	h.locker.holds.cancel(h)
	for lease := h.leases; lease != nil; lease = lease.older {
		lease.end(cause)
	}
}

// renew makes one attempt, short enough to leave time for more, and plans the next.
func (h *hold) renew() {
	l := h.locker
	var e extension
	err := l.attempt(l.life, min(l.timeout, h.ttl/3), func(ctx context.Context) (err error) {
		e, err = h.extend(ctx, h.ttl)
		return err
	})

	l.mu.Lock()
	defer l.mu.Unlock()
	if h.record(e, err) != nil {
		return
	}
	if h.failure = err; err == nil {
		h.planRenewal(e.sent, e.ttl, e.valid)
	} else {
		h.renewAt = l.holds.now().add(min(h.ttl/20, time.Second))
	}
	h.schedule()
}

// An extension is a call of [Backend.Extend] and its result.
type extension struct {
	sent       instant
	ttl, valid time.Duration
}

func (h *hold) extend(ctx context.Context, ttl time.Duration) (e extension, err error) {
	e.sent = h.locker.holds.now()
	if e.ttl = min(ttl, time.Duration(h.limit-e.sent)); e.ttl <= 0 {
		return e, ErrNotHeld
	}
	e.valid, err = h.locker.backend.Extend(ctx, h.name, h.token, e.ttl)
	return e, err
}

// record takes in an extension, and returns why the hold has ended, if it has. Nothing revives one.
func (h *hold) record(e extension, err error) error {
	switch {
	case h.check() != nil:
	case err == nil:
		h.deadline.Store(max(h.deadline.Load(), int64(safeUntil(e.sent, e.valid))))
		h.schedule()
	case errors.Is(err, ErrNotHeld), errors.Is(err, ErrClosed):
		h.end(fmt.Errorf("%w: %q is gone from the back end", ErrLost, h.name))
	}
	return h.cause
}
