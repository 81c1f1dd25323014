package command

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/marrow/marrow/internal/bridge"
)

const (
	defaultTrackedKeys = 1_000_000
	maxTrackedBytes    = 128 << 20 // in those keys, unless their number has no limit
	trackerStripes     = 32
)

// tracker knows which clients may have cached which keys, in any database.
// It observes the store only while some client is tracking.
type tracker struct {
	engine      *Engine
	maxKeys     atomic.Int64 // 0 is no limit
	keys, items atomic.Int64 // an item is one client's note of one key
	keyBytes    atomic.Int64
	prefixes    snapshot[prefix]
	stripes     [trackerStripes]stripe

	mu      sync.Mutex // also held to change prefixes
	tickets map[*ticket]struct{}
	stop    func()
}

type stripe struct {
	mu      sync.Mutex
	readers map[string]readers
	_       [48]byte
}

// readers are those who have read a key since it last changed. Most keys have one.
type readers struct {
	key    string // the table's own copy
	first  *ticket
	others map[*ticket]struct{}
}

func (t *tracker) join(who *ticket, prefixes []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.tickets == nil {
		t.tickets, t.stop = map[*ticket]struct{}{}, bridge.EngineOf(t.engine.db).Observe(t)
	}
	t.tickets[who] = struct{}{}
	if len(prefixes) > 0 {
		t.prefixes.edit(func(all []prefix) []prefix { return addPrefixes(all, prefixes, who) })
	}
}

func (t *tracker) leave(who *ticket) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.prefixes.edit(func(all []prefix) []prefix { return dropPrefixes(all, who) })
	if delete(t.tickets, who); len(t.tickets) == 0 {
		t.stop()
		t.tickets, t.stop = nil, nil
		t.clear()
	}
}

func (t *tracker) stripeOf(key string) *stripe {
	return &t.stripes[xxh3.HashString(key)%trackerStripes]
}

// note copies the key.
func (t *tracker) note(key string, who *ticket) {
	if t.add(t.stripeOf(key), key, who) {
		t.trim(key)
	}
}

// add reports whether the key is new.
func (t *tracker) add(s *stripe, key string, who *ticket) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	r, known := s.readers[key]
	switch _, noted := r.others[who]; {
	case r.first == who || noted:
		return false
	case known:
		t.items.Add(r.add(who))
	default:
		if s.readers == nil {
			s.readers = map[string]readers{}
		}
		r = readers{key: strings.Clone(key), first: who}
		t.count(key, 1)
		t.items.Add(1)
	}
	s.readers[r.key] = r
	return !known
}

// add returns by how many the readers have grown. Now and then it drops those that have stopped tracking.
func (r *readers) add(who *ticket) int64 {
	before := len(r.others)
	switch {
	case r.first.conn.Load() == nil:
		r.first = who
		return 0
	case r.others == nil:
		r.others = map[*ticket]struct{}{}
	case rand.IntN(before+1) == 0:
		maps.DeleteFunc(r.others, func(other *ticket, _ struct{}) bool { return other.conn.Load() == nil })
	}
	r.others[who] = struct{}{}
	return int64(len(r.others) - before)
}

// forget drops a key, and tells its readers that it has changed. The stripe is locked.
func (t *tracker) forget(s *stripe, r readers, writer uint64) {
	var keeper *ticket
	message := Strings(r.key)
	tell := func(who *ticket) {
		// A read can write too, as PFCOUNT does. If NOLOOP hides that, the note must outlast it.
		if !who.invalidate(message, writer) && who.reading.Load() {
			keeper = who
		}
	}
	tell(r.first)
	for who := range r.others {
		tell(who)
	}
	if t.items.Add(-int64(len(r.others))); keeper != nil {
		s.readers[r.key] = readers{key: r.key, first: keeper}
		return
	}
	t.items.Add(-1)
	t.count(r.key, -1)
	if delete(s.readers, r.key); len(s.readers) == 0 {
		s.readers = nil // a map never shrinks
	}
}

func (t *tracker) count(key string, change int64) {
	t.keys.Add(change)
	t.keyBytes.Add(change * int64(len(key)))
}

func (t *tracker) overfull() bool {
	limit, keys := t.maxKeys.Load(), t.keys.Load()
	return limit > 0 && (keys > limit || keys > 1 && t.keyBytes.Load() > maxTrackedBytes)
}

// trim invalidates keys at random until the table is within its limit. It spares the newest.
func (t *tracker) trim(newest string) {
	for i := rand.Uint32(); t.overfull(); i++ {
		s := &t.stripes[i%trackerStripes]
		s.mu.Lock()
		for key, r := range s.readers {
			if key != newest {
				t.forget(s, r, 0)
				break
			}
		}
		s.mu.Unlock()
	}
}

func (t *tracker) clear() {
	for i := range t.stripes {
		s := &t.stripes[i]
		s.mu.Lock()
		for _, r := range s.readers {
			t.items.Add(-int64(1 + len(r.others)))
			t.count(r.key, -1)
		}
		s.readers = nil
		s.mu.Unlock()
	}
}

// KeyChanged implements [bridge.Observer].
func (t *tracker) KeyChanged(_ int, key string, writer uint64) {
	t.broadcast(key, writer)
	if t.keys.Load() == 0 {
		return
	}
	s := t.stripeOf(key)
	s.mu.Lock()
	defer s.mu.Unlock()
	if r, known := s.readers[key]; known {
		t.forget(s, r, writer)
	}
}

// Flushed implements [bridge.Observer].
func (t *tracker) Flushed() {
	t.clear()
	t.mu.Lock()
	all := slices.Collect(maps.Keys(t.tickets))
	t.mu.Unlock()
	for _, who := range all {
		who.invalidate(Null(), 0)
	}
}
