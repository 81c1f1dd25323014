package store

import (
	"container/list"

	"github.com/marrow/marrow/object"
)

// A write that may satisfy blocked callers serves them itself, once its whole command or
// transaction is over and before it returns. They wake up with their results in hand.

// queue holds the callers blocked on one key, in order of arrival.
type queue struct {
	waiters list.List // of *waiter
	shards  shardSet  // those that their attempts need, and perhaps more
	orGone  int       // how many of them want to hear of the key's deletion
	ready   bool      // the key has changed, and someone is on the way to serve them
	joined  bool      // it has had a waiter
}

func (q *queue) join(w *waiter, shards shardSet) *list.Element {
	q.shards, q.joined = q.shards|shards, true
	if w.orGone {
		q.orGone++
	}
	return q.waiters.PushBack(w)
}

func (q *queue) leave(element *list.Element) {
	if q.waiters.Remove(element).(*waiter).orGone {
		q.orGone--
	}
	if q.waiters.Len() == 0 {
		q.shards, q.ready = 0, false
	}
}

// wake has the key's waiters served when the locks are released. A transaction's keys go in the order written.
func (a *audience) wake(c *commands, sh *shard) {
	if a.waiters.Len() == 0 {
		sh.dismiss(a)
		return
	}
	if a.ready {
		return
	}
	errands := &sh.errands
	if c != nil && c.tx != nil {
		errands = &c.tx.errands
	}
	a.ready, *errands = true, append(*errands, errand{serve: a})
}

// wake is for a silent change that blocked callers should look at.
func (k *cursor) wake(key string) {
	if a := k.sh.audiences.Get(place{k.sp.db, key}); a != nil {
		a.wake(k.c, k.sh)
	}
}

// serve gives each of a key's waiters an attempt, as one step. No lock is held on entry.
// It returns the errands that this leaves, so that a key made ready here waits behind those that already were.
func (e *engine) serve(a *audience) []errand {
	c, hash, g := e.view(a.db), e.hash(a.key), &grant{keepsErrands: true}
	for need := shardSet(1) << e.shardOf(hash); need != 0; {
		t := c.begin([]uint64{}, exclusive)
		t.shards, need = need, 0
		t.mayGrow, t.admitted = true, true // a waiter moves data, or adds a little; any excess is repaid
		// Closing the store has released them all.
		_ = t.run(nil, nil, func(c *commands) error {
			switch {
			case !a.ready:
			case a.shards&^t.shards != 0:
				need = a.shards
			default:
				c.serveInTurn(a, hash)
			}
			return nil
		}, g)
	}
	return g.errands
}

func (c *commands) serveInTurn(a *audience, hash uint64) {
	e, t := c.engine, c.tx
	for element, next := a.waiters.Front(), (*list.Element)(nil); element != nil; element = next {
		next = element.Next()
		var typ object.Type
		if entry := c.seekWhole(hash, a.key).entry; entry != nil {
			typ = typeOf(entry)
		} else if a.orGone == 0 {
			break
		}
		w := element.Value.(*waiter)
		if typ != w.typ && !w.orGone || w.ctx.Err() != nil {
			continue
		}
		c.anchor, w.anchor = w.anchor, c.anchor
		err := w.attempt(c)
		if c.anchor, w.anchor = w.anchor, c.anchor; !isMissing(err) {
			for _, key := range w.also {
				t.keep = append(t.keep, identity(e.hash(key), c.db))
			}
			e.release(w, err)
		}
	}
	a.ready, t.keep = false, t.keep.sorted()
}

// releaseAll ends every wait in a store that is closing, with all its shards locked.
func (e *engine) releaseAll() {
	for sh := range e.each(e.allShards()) {
		for _, a := range sh.audiences.All() {
			for a.waiters.Len() > 0 {
				e.release(a.waiters.Front().Value.(*waiter), e.whyClosed())
			}
		}
		sh.audiences.Clear()
	}
}
