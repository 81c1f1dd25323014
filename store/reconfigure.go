package store

import (
	"github.com/marrow/marrow/internal/evict"
	"github.com/marrow/marrow/object"
)

// Options change only while every shard is locked for writing. So code that holds a
// shard's lock reads engine.opts directly, and any other code asks [engine.current].

// current returns the options as last set, which must not be changed.
func (e *engine) current() *Options { return e.published.Load() }

// Options returns the options in force, with their defaults filled in. It takes no lock.
func (c *commands) Options() Options {
	opts := *c.engine.current()
	opts.LFU = new(*opts.LFU)
	return opts
}

// Reconfigure lets change edit the options of the whole store, which stands still meanwhile: change
// must not use it. Edits to OnRemove, Now and Seed are ignored. After an error nothing has changed.
//
// If the store is over its new limits it evicts as far as the policy allows, before Reconfigure
// returns or, inside [DB.AtomicAll], before that does. A new policy knows only when each key
// was last used, and learns the rest. A value meets new Encodings when it is next written.
//
// The number of shards stays as [Open] chose it, so a store that was opened
// with a small limit gains no concurrency from a larger one.
func (c *commands) Reconfigure(change func(*Options)) error {
	if change == nil {
		return invalid("the function that changes the options is nil")
	}
	return c.housekeeping().transact(wholeStore, exclusive, func(c *commands) error {
		e, opts := c.engine, c.Options()
		change(&opts)
		opts = opts.withDefaults()
		opts.OnRemove, opts.Now, opts.Seed = e.opts.OnRemove, e.opts.Now, e.opts.Seed
		if err := opts.validate(); err != nil {
			return err
		}
		if e.following && opts.bounded() {
			return errFollowerLimit
		}
		e.configure(opts)
		c.tx.reconfigured = true
		return nil
	})
}

// configure puts valid options in force.
func (e *engine) configure(opts Options) {
	resumed := e.opts.LazyExpiry && !opts.LazyExpiry
	compacts := !e.opts.AutoCompact && opts.AutoCompact
	rebudget := e.current() == nil || opts.MaxMemory != e.opts.MaxMemory || opts.MaxKeys != e.opts.MaxKeys || opts.Policy != e.opts.Policy
	e.opts.adopt(opts)
	e.published.Store(&opts)
	e.feed.events.Store(uint32(opts.KeyspaceEvents))

	model := e.tracker.MemoryUsage()
	e.tracker.Configure(opts.tracking())
	if rebudget {
		e.recount(opts)
		e.chargeFixed(e.tracker.MemoryUsage() - model)
	}
	if compacts {
		e.compactor.timer.Wake(e.clock.Millis())
	}
	if resumed {
		e.sweeper.Wake(e.clock.Millis())
	}
}

// recount gives the budget its new limits, and the figures that those need. Room that writers have claimed stays theirs.
func (e *engine) recount(opts Options) {
	before := e.budget.counted(e.posted())
	e.budget.configure(opts, len(e.shards))
	for sh := range e.each(e.allShards()) {
		e.refresh(sh)
	}
	e.budget.add(e.budget.counted(e.posted()).minus(before))
}

// posted returns all that the shards have told the budget, whether it was counting or not.
func (e *engine) posted() (total tally) {
	for sh := range e.each(e.allShards()) {
		total = total.plus(sh.held).minus(sh.pending)
		for sp := range e.spacesOf(sh) {
			total.lastingBytes += sp.floor
		}
	}
	return total
}

// refresh brings a shard's accounts into line with new options. The caller tells the budget.
func (e *engine) refresh(sh *shard) {
	if e.tracker.Order != evict.Adaptive {
		sh.history.Trim(0)
	}
	for sp := range e.spacesOf(sh) {
		sp.floor = 0
		if sp.table.Len() == 0 && sp.structure > 0 {
			e.reset(sh, sp)
		} else {
			e.count(sh, sp, tally{})
		}
	}
	sh.pending = tally{}
}

// takeIn makes a value from outside follow the store's thresholds, whatever they become.
func (e *engine) takeIn(value object.Value) object.Value {
	object.Follow(value, &e.opts.Encodings)
	return value
}

// letOut fixes the thresholds of a value that will be used without the store's locks.
func (e *engine) letOut(value object.Value) object.Value {
	object.Follow(value, &e.current().Encodings)
	return value
}
