package store

import "github.com/marrow/marrow/internal/evict"

func (c *commands) cursor() *cursor { return &cursor{c: c} }

// write calls fn with the cursor at a key that is locked. If fn passes on the error of [cursor.admit] it may be
// called again, so it must change nothing before it has been admitted.
// The cursor is no argument of fn, as that would move it to the heap.
func (k *cursor) write(key string, fn func() error) error {
	var g grant
	defer k.abandon()
	for {
		if err := k.lock(key, &g); err != nil {
			return err
		}
		if again, err := k.unlock(fn(), &g); !again {
			return err
		}
	}
}

// writeWhole is [cursor.write] for a function that may read, replace or delete the value, but never edits it.
func (k *cursor) writeWhole(key string, fn func() error) error {
	k.whole = true
	return k.write(key, fn)
}

// lock points the cursor at a key. Unless it fails, [cursor.unlock] must follow.
func (k *cursor) lock(key string, g *grant) error {
	c, e := k.c, k.c.engine
	k.aim(e.hash(key))
	if c.tx == nil {
		e.guard.check()
		k.sh.lock.Lock()
		if k.locked = true; !g.room.isZero() {
			e.redeem(k.sh, g)
		}
		if e.closed.Load() || e.guarded() {
			if err := k.barred(g); err != nil {
				return err
			}
		}
		if k.sh.evicting {
			k.sh.evicting = false
			evict.Prefetch(&k.sp.sampler, &k.sp.table, &k.sh.history, k.hash)
		}
	} else if err := c.tx.covers(k.hash); err != nil {
		return err
	} else if err := c.tx.permit(); err != nil {
		return err
	} else if err := c.tx.mayWrite(); err != nil {
		return err
	}
	k.find(key)
	return nil
}

// barred ends a write before it starts, if the store has closed or refuses writes.
func (k *cursor) barred(g *grant) error {
	e, err := k.c.engine, k.c.refusal()
	if e.closed.Load() {
		err = e.whyClosed()
	} else if err == nil {
		return nil
	}
	e.unlock(k.sh)
	k.locked = false
	e.finish(g)
	return err
}

// unlock ends a write that had this outcome, and says whether it has made room to try it again.
func (k *cursor) unlock(outcome error, g *grant) (again bool, err error) {
	if !k.locked {
		return false, outcome
	}
	e, sh := k.c.engine, k.sh
	k.locked = false
	if sh.grown && e.budget.counted(sh.pending).isZero() { // it reserved, or evicted, just what it added
		sh.settle()
	}
	if outcome == nil && sh.quiet() && sh.unit == nil && g.errands == nil && !e.tracker.RefitDue() {
		sh.lock.Unlock()
		return false, nil
	}
	return k.conclude(outcome, g)
}

// conclude is unlock for a write that has left more to do.
func (k *cursor) conclude(outcome error, g *grant) (again bool, err error) {
	c, e, sh := k.c, k.c.engine, k.sh
	k.silent, k.timed = false, false // for another try
	keep, wanted, overdrawn := spared{identity(k.hash, k.sp.db)}, sh.wanted, sh.grown && sh.pending.grows()
	if overdrawn {
		e.repayLocally(sh, keep)
	}
	position := e.commit(sh)
	g.errands = append(g.errands, e.unlock(sh)...)
	if overdrawn {
		e.repay(keep, g)
	}
	e.finish(g)
	if outcome != errNoRoom { //nolint:errorlint // never wrapped
		return false, c.acknowledge(position, outcome)
	}
	return e.retry(wanted, keep, g), ErrOOM
}

// abandon releases the lock during a panic.
func (k *cursor) abandon() {
	if k.locked {
		k.c.engine.unlock(k.sh)
	}
}

func (k *cursor) aim(hash uint64) {
	i := k.c.engine.shardOf(hash)
	k.sh, k.sp, k.hash = &k.c.engine.shards[i], &k.c.spaces[i], hash
}

// find looks the key up, and removes it if it has expired.
func (k *cursor) find(key string) {
	k.c.used(key)
	unsaved := k.sp.unsaved
	if unsaved != nil {
		unsaved.preserve(k.sh, k.hash)
	}
	k.entry, k.slot = k.sp.locate(k.hash, key)
	if k.entry != nil && k.c.expired(k.entry) {
		if !k.c.engine.following { // or its primary may yet make it last
			k.c.engine.remove(k.sh, k.sp, k.entry, k.slot, Expired)
		}
		k.entry = nil
	}
	if unsaved != nil {
		unsaved.guard(k)
	}
}

// seek points the cursor at a key, inside a transaction that holds its lock.
func (k *cursor) seek(c *commands, hash uint64, key string) {
	k.c = c
	k.aim(hash)
	k.find(key)
}

// seek returns a new cursor from [cursor.seek].
func (c *commands) seek(hash uint64, key string) (k cursor) {
	k.seek(c, hash, key)
	return k
}

// seekWhole is [commands.seek] under the rule of [cursor.writeWhole].
func (c *commands) seekWhole(hash uint64, key string) (k cursor) {
	k.whole = true
	k.seek(c, hash, key)
	return k
}
