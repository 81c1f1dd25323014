package store

import (
	"container/list"
	"context"
	"slices"
	"time"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/object"
)

// wait describes a command that can block.
type wait struct {
	keys    []string      // those that it waits on
	also    []string      // others that its attempt writes
	timeout time.Duration // 0 is for ever

	typ    object.Type // only a value of this type wakes it
	orGone bool        // so does the value's deletion or replacement

	// attempt is the command without blocking. It runs with all the keys locked, perhaps on the
	// goroutine of the write that woke it. ErrNotFound means go on waiting, and all else is the result.
	attempt func(*commands) error
}

// waitOn copies the list of keys, so that a caller who need not wait can keep it on the stack.
func waitOn(keys []string, timeout time.Duration, typ object.Type) wait {
	return wait{keys: append(make([]string, 0, len(keys)), keys...), timeout: timeout, typ: typ}
}

// waiter is a caller in the queues of its keys. The locks of all its keys guard it.
type waiter struct {
	wait
	ctx    context.Context
	anchor anchor   // its writes are its own, whoever makes them
	locked []string // keys and also
	seats  []seat   // nil once it has its result
	result chan error
}

type seat struct {
	shard    *shard
	audience *audience
	element  *list.Element
}

// block makes a command's attempts until one has a result. It returns [ErrNotFound] on timeout, and the
// context's error if that ends first; nothing has then been taken. In a transaction it never waits.
func (c *commands) block(ctx context.Context, on wait) error {
	switch {
	case len(on.keys) == 0:
		return errNoKeys
	case on.timeout < 0:
		return invalid("the timeout is negative")
	case ctx.Err() != nil:
		return ctx.Err()
	}
	locked := on.keys
	if len(on.also) > 0 {
		locked = slices.Concat(on.keys, on.also)
	}
	if c.tx != nil {
		return c.writing(locked, on.attempt)
	}
	if blocker, ok := ctx.(bridge.Blocker); ok {
		if err := c.takeTurn(&on, locked, nil); !isMissing(err) {
			return err
		}
		if ctx = blocker.Block(); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	var w *waiter
	err := c.takeTurn(&on, locked, func(c *commands) {
		w = &waiter{wait: on, ctx: ctx, anchor: c.anchor, locked: locked, result: make(chan error, 1)}
		c.enqueue(w)
	})
	if w == nil {
		return err
	}
	if err = c.await(w); err != nil || c.engine.journal == nil {
		return err
	}
	// Whoever served it holds this lock until the journal has the effect.
	sh := c.engine.shardFor(on.keys[0])
	sh.lock.Hold()
	position := sh.logged
	sh.lock.Unlock()
	return c.acknowledge(position, nil)
}

// mayGoFirst reports whether a valid call can try its first key as a plain command, since nobody is ahead of it.
func (c *commands) mayGoFirst(ctx context.Context, timeout time.Duration, keys []string) bool {
	return len(keys) > 0 && timeout >= 0 && c.tx == nil && c.engine.feed.blocked.Load() == 0 && ctx.Err() == nil
}

// takeTurn makes an attempt, behind any earlier callers who are about to be served.
// If it finds nothing it calls enqueue, unless that is nil, under the same locks.
func (c *commands) takeTurn(on *wait, locked []string, enqueue func(*commands)) error {
	for {
		var ahead *audience
		err := c.writing(locked, func(c *commands) error {
			if ahead = c.readyAmong(on.keys); ahead != nil {
				return nil
			}
			err := on.attempt(c)
			if enqueue != nil && isMissing(err) {
				enqueue(c)
			}
			return err
		})
		if ahead == nil {
			return err
		}
		c.engine.report([]errand{{serve: ahead}})
	}
}

func (c *commands) readyAmong(keys []string) *audience {
	e := c.engine
	if e.feed.blocked.Load() == 0 {
		return nil
	}
	for _, key := range keys {
		if a := e.shardFor(key).audiences.Get(place{c.db, key}); a != nil && a.ready {
			return a
		}
	}
	return nil
}

func (c *commands) enqueue(w *waiter) {
	e := c.engine
	for _, key := range w.keys {
		sh := e.shardFor(key)
		a := sh.audienceOf(c.db, key)
		if last := a.waiters.Back(); last == nil || last.Value != w { // a key may be given twice
			w.seats = append(w.seats, seat{sh, a, a.join(w, c.tx.shards)})
		}
	}
	e.feed.blocked.Add(1)
}

// release takes a waiter out of its queues, with its result.
func (e *engine) release(w *waiter, result error) {
	for _, s := range w.seats {
		s.audience.leave(s.element)
		s.shard.dismiss(s.audience)
	}
	w.seats = nil
	e.feed.blocked.Add(-1)
	w.result <- result
}

func (c *commands) await(w *waiter) error {
	var timedOut <-chan time.Time
	if w.timeout > 0 {
		timer := time.NewTimer(w.timeout)
		defer timer.Stop()
		timedOut = timer.C
	}
	reason := ErrNotFound
	select {
	case err := <-w.result:
		return err
	case <-timedOut:
	case <-w.ctx.Done():
		reason = w.ctx.Err()
	}
	// It may have been served meanwhile, and then the item must not be lost.
	_ = c.housekeeping().writing(w.locked, func(*commands) error { // closing the store releases it too
		if w.seats != nil {
			c.engine.release(w, reason)
		}
		return nil
	})
	return <-w.result
}

// blockFor is [commands.block] for an attempt that takes something from one key.
func blockFor[T any](ctx context.Context, c *commands, on wait, take func(*commands) (string, T, error)) (key string, value T, err error) {
	var got struct {
		key   string
		value T
	}
	on.attempt = func(c *commands) (err error) {
		got.key, got.value, err = take(c)
		return err
	}
	if err = c.block(ctx, on); err != nil {
		return key, value, err
	}
	return got.key, got.value, nil
}
