package store

// Tx has the commands of [DB], for use inside one call to [DB.Atomic] or [DB.AtomicAll],
// by one goroutine at a time.
type Tx struct{ commands }

// Atomic runs fn as one step, and returns its error. It has two traps:
//
//   - There is no rollback. As in Redis, writes made before an error or a panic stay.
//   - Inside fn, use only tx. A call on the DB can wait for ever on the locks that
//     fn holds; under the invariants build tag it panics instead.
//
// The function may use only the given keys, in any database; others give [ErrUndeclaredKey].
// While it runs no key expires, and none of its keys is evicted.
//
// A full store can refuse only its first write, not counting Del and the flushes. If the
// policy cannot evict, that write needs room for itself and for all the given keys that are
// missing. Later writes may pass the limits. Eviction repays that before Atomic returns.
// Without it, the store refuses writes that add to it until it is back under them, and
// refuses a transaction's other writes too while over MaxKeys or a sixteenth over MaxMemory.
//
// The exception is a write that would make one key's value too large for MaxMemory
// by itself, which is refused wherever it comes.
func (c *commands) Atomic(keys []string, fn func(tx *Tx) error) error {
	if len(keys) == 0 {
		return invalid("Atomic needs at least one key")
	}
	return c.runForeign(keys, fn)
}

// AtomicAll is [DB.Atomic] for any keys, and for commands such as Keys and
// FlushDB that have none. Every other caller waits while it runs.
func (c *commands) AtomicAll(fn func(tx *Tx) error) error { return c.runForeign(nil, fn) }

var errNilFunction = invalid("the transaction's function is nil")

func (c *commands) runForeign(keys []string, fn func(*Tx) error) error {
	if fn == nil {
		return errNilFunction
	}
	e, nested := c.engine, c.tx != nil
	if !nested && e.strict() && e.sweeper.Due() < e.clock.Millis() {
		e.guard.check()
		e.sweepWhile(func() bool { return !e.budget.fits(tally{keys: int64(max(len(keys), 1))}) })
	}
	return c.transact(keys, foreign, func(c *commands) error {
		c.now() // stop the clock here
		if !nested && e.strict() {
			c.tx.missing = int64(len(c.tx.declared)) - c.measure(keys).keys
		}
		defer c.engine.guard.enter()()
		if nested {
			return fn(&Tx{*c})
		}
		return fn(&c.tx.Tx)
	})
}

// Select returns the same transaction on another database.
func (tx *Tx) Select(index int) (*Tx, error) {
	if tx.tx.done {
		return nil, ErrTxDone
	}
	c, err := tx.in(index)
	if err != nil {
		return nil, err
	}
	return &Tx{c}, nil
}
