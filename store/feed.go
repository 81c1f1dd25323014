package store

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/pubsub"
	"github.com/marrow/marrow/internal/record"
)

// The feed tells others of each change, under the lock of the key that changed: watches and
// blocked callers through the key's audience, and attachments as observers. The cursor reports
// every write. Commands add only the names of their keyspace events, with [cursor.notify].

// feed is the part that is not kept by shard. While it is unused a write pays a few loads for it.
type feed struct {
	events    atomic.Uint32
	observers atomic.Pointer[[]*bridge.Observer] // replaced, never edited; nil if there are none

	_       cacheLine
	hub     pubsub.Hub
	blocked atomic.Int64 // callers now waiting

	mu            sync.Mutex // held to replace observers, and for subscriptions
	subscriptions map[*Subscription]struct{}
}

// PubSub is for the bridge.
func (e *engine) PubSub() *pubsub.Hub { return &e.feed.hub }

// Observe is for the bridge.
func (e *engine) Observe(o bridge.Observer) (stop func()) {
	e.feed.editObservers(func(all []*bridge.Observer) []*bridge.Observer { return append(all, &o) })
	return func() {
		e.feed.editObservers(func(all []*bridge.Observer) []*bridge.Observer {
			return slices.DeleteFunc(all, func(other *bridge.Observer) bool { return other == &o })
		})
	}
}

func (f *feed) editObservers(edit func([]*bridge.Observer) []*bridge.Observer) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if all := edit(slices.Clone(f.observing())); len(all) > 0 {
		f.observers.Store(&all)
	} else {
		f.observers.Store(nil)
	}
}

func (f *feed) observing() []*bridge.Observer {
	if all := f.observers.Load(); all != nil {
		return *all
	}
	return nil
}

// heard reports whether anyone may care about a change in a locked shard.
func (e *engine) heard(sh *shard) bool {
	return sh.audiences.Len() > 0 || e.feed.observers.Load() != nil
}

// signal reports a change to a key. The commands are nil if it was the store's own doing.
func (e *engine) signal(c *commands, sh *shard, db int, key string) {
	if a := sh.audiences.Get(place{db, key}); a != nil {
		a.spoilWatches()
		a.wake(c, sh)
	}
	var caller uint64
	if c != nil {
		caller = c.caller().ID
	}
	for _, o := range e.feed.observing() {
		(*o).KeyChanged(db, key, caller)
	}
}

// lose reports that a key is about to expire or be evicted.
func (e *engine) lose(sh *shard, sp *space, entry *record.Entry, why Reason) {
	if sh.unit != nil {
		sh.log(sp.db, "DEL", entry.Key())
	}
	if e.heard(sh) {
		e.signal(nil, sh, sp.db, entry.Key())
	}
	class := ExpiredEvents
	if why == Evicted {
		class = EvictedEvents
	}
	if e.wants(class) {
		e.publishEvent(sp.db, entry.Key(), why.String())
	}
}

// signalAll reports that the keys of a space are about to leave, or to join, a database.
func (c *commands) signalAll(sh *shard, sp *space, db int) {
	for at, a := range sh.audiences.All() {
		if at.db != db {
			continue
		}
		if entry, _ := sp.locate(c.engine.hash(at.key), at.key); entry != nil {
			if sp.db == db || !c.expired(entry) {
				a.spoilWatches()
			}
			a.wake(c, sh)
		}
	}
}

func (e *engine) signalFlush() {
	for _, o := range e.feed.observing() {
		(*o).Flushed()
	}
}

// place names a key in a database.
type place struct {
	db  int
	key string
}

// audience is those who care about one key, whether it exists or not. Its shard's lock guards it.
type audience struct {
	place
	watches    []*Watch
	firstWatch [1]*Watch // room for watches, while there is only one
	dismissed  bool      // its key may have another by now
	queue
}

var spareAudiences = sync.Pool{New: func() any { return new(audience) }}

// audienceOf returns a key's audience, which must then be given a member.
func (sh *shard) audienceOf(db int, key string) *audience {
	a := sh.audiences.Get(place{db, key})
	if a == nil {
		a = spareAudiences.Get().(*audience)
		a.place, a.watches = place{db, strings.Clone(key)}, a.firstWatch[:0]
		sh.audiences.Add(a.place, a)
	}
	return a
}

// dismiss forgets an audience if its last member has left. One that had only watches is then reused,
// so the caller must not touch it again. An errand may still refer to one that had a waiter.
func (sh *shard) dismiss(a *audience) {
	if len(a.watches) == 0 && a.waiters.Len() == 0 && !a.dismissed {
		a.dismissed = true
		if sh.audiences.Delete(a.place); !a.joined {
			*a = audience{}
			spareAudiences.Put(a)
		}
	}
}
