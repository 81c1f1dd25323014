package cache

import (
	"context"
	"errors"
	"sync/atomic"
)

// batch is the flights that one call of a loader will answer.
type batch[K comparable, V any] struct {
	job
	flights    []*flight[K, V]
	wanted     atomic.Int32 // the flights that still have a waiter
	background bool         // it is a refresh
	inline     bool         // it runs on the goroutine of the caller that started it
}

func (c *Cache[K, V]) initBatch(ctx context.Context, b *batch[K, V], background bool) {
	b.parent, b.source, b.background = ctx, &c.source, background
	// A caller that cannot be cancelled has no reason to leave, and saves a goroutine. But a loader must be seen to wait.
	b.inline = !background && ctx.Done() == nil && jobOf(ctx, nil) == nil
}

// launch makes f a key's flight, in a locked shard. Its first waiter is the caller, or the refresh itself.
func (c *Cache[K, V]) launch(sh *shard[K, V], b *batch[K, V], f *flight[K, V], hash uint64, key K) {
	f.key, f.hash, f.batch = key, hash, b
	if b.inline || b.background {
		f.waiters++
	} else {
		f.join()
	}
	b.flights = append(b.flights, f)
	b.wanted.Add(1)
	sh.flights.Insert(hash, f)
}

// detach runs a batch on a goroutine of its own. If the cache is closing, Close answers its flights.
func (c *Cache[K, V]) detach(b *batch[K, V], run func()) {
	if b.background {
		c.orphan(b)
	}
	c.chores.start(run)
}

// orphan limits a batch that has lost its first caller. Otherwise a loader that hangs would
// block a busy key for ever, as new callers would keep joining before the old ones left.
func (c *Cache[K, V]) orphan(b *batch[K, V]) {
	if b.Err() == nil {
		b.setTimer(c.chores.after(c.opts.OrphanTimeout, func() {
			if b.Err() == nil {
				c.settle(b, context.DeadlineExceeded, func() { b.abort(context.DeadlineExceeded) })
			}
		}))
	}
}

// run has fetch fill in a batch's flights, and answers them however it ends.
func (c *Cache[K, V]) run(b *batch[K, V], fetch func() error) {
	var err error = errGoexit
	defer func() {
		if p := recover(); p != nil {
			err = panicked(p)
		}
		c.settle(b, err, b.finish)
	}()
	err = c.fill(b, fetch)
}

func (c *Cache[K, V]) fill(b *batch[K, V], fetch func() error) error {
	if err := c.source.call(&b.job, fetch); err != nil {
		return err
	}
	for _, f := range b.flights {
		if !f.found {
			continue
		}
		cost, err := c.weigh(f.key, f.value)
		f.cost, f.tooBig = cost, err != nil
		c.filter.add(f.hash)
	}
	return nil
}

// settle answers every flight and ends the job before any callback runs, as one may load those keys.
func (c *Cache[K, V]) settle(b *batch[K, V], err error, end func()) {
	var (
		removed []removal[K, V]
		unheard []K
	)
	failed := err != nil && !errors.Is(err, ErrNotFound)
	for _, f := range b.flights {
		answered := c.land(f, err, failed, &removed)
		if failed && answered && b.background || !answered && isPanic(err) {
			unheard = append(unheard, f.key)
		}
	}
	end()
	c.report(removed)
	for _, key := range unheard {
		c.complain(key, err)
	}
	if c.tracker.RefitDue() {
		c.learn()
	}
}

// land stores a flight's result and answers it in one hold of the lock, so that a
// newcomer finds either the flight or the entry. It returns false if it came too late.
func (c *Cache[K, V]) land(f *flight[K, V], err error, failed bool, removed *[]removal[K, V]) bool {
	if err == nil && !f.found {
		err = ErrNotFound
	}
	sh := c.lock(f.hash)
	for !failed && !f.defeated && !c.keep(sh, f, err == nil) {
		sh.giveWay(removed)
	}
	inTime := !f.answered
	if inTime {
		if sh.counts.loads++; failed {
			sh.counts.loadErrors++
		}
	}
	f.answer(err)
	sh.ground(f)
	*removed = append(*removed, sh.release()...)
	return inTime
}

// keep stores what a loader found, or that it found nothing. Its result is that of [tables.Put].
func (c *Cache[K, V]) keep(sh *shard[K, V], f *flight[K, V], found bool) bool {
	ttl := c.opts.NotFoundTTL
	if found {
		ttl = c.opts.TTL
	}
	if f.ownTTL && (found || f.ttl != 0 && ttl != 0) {
		ttl = f.ttl
	}
	if found && ttl >= 0 && !f.tooBig {
		return c.storage.Put(sh, f.hash, f.key, f.value, c.termsFor(ttl, f.cost))
	}
	c.storage.Drop(sh, f.hash, f.key)
	if found || ttl <= 0 {
		return true
	}
	cost, fits := c.weighAbsent(f.key)
	if !fits {
		return true
	}
	var none V
	terms := c.expiring(ttl, cost)
	terms.state |= absentBit
	return c.storage.Put(sh, f.hash, f.key, none, terms)
}
