package command

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// clients is an Engine's connections, and what they share.
type clients struct {
	// Every command reads these two, so they are kept away from what changes often.
	monitors snapshot[*Conn]
	pause    atomic.Pointer[pause]
	_        [64]byte

	mu       sync.RWMutex // also held to change monitors and pause
	byID     map[uint64]*Conn
	accepted atomic.Int64
	tracker  tracker
}

// snapshot is a list that is read without a lock. Its pointer is nil while it is empty.
type snapshot[T any] struct{ atomic.Pointer[[]T] }

func (s *snapshot[T]) all() []T {
	if all := s.Load(); all != nil {
		return *all
	}
	return nil
}

// edit replaces the list with a changed copy. Editors must take turns.
func (s *snapshot[T]) edit(change func([]T) []T) {
	if all := change(slices.Clone(s.all())); len(all) > 0 {
		s.Store(&all)
	} else {
		s.Store(nil)
	}
}

func (cs *clients) add(c *Conn) {
	cs.accepted.Add(1)
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.byID == nil {
		cs.byID = map[uint64]*Conn{}
	}
	cs.byID[c.id] = c
}

func (cs *clients) remove(c *Conn) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	delete(cs.byID, c.id)
}

// find returns nil if there is no such client.
func (cs *clients) find(id uint64) *Conn {
	cs.mu.RLock()
	defer cs.mu.RUnlock()
	return cs.byID[id]
}

// list returns the clients, oldest first.
func (cs *clients) list() []*Conn {
	cs.mu.RLock()
	all := slices.Collect(maps.Values(cs.byID))
	cs.mu.RUnlock()
	slices.SortFunc(all, func(a, b *Conn) int { return cmp.Compare(a.id, b.id) })
	return all
}

func (cs *clients) count(matches func(*Conn) bool) (n int64) {
	cs.mu.RLock()
	defer cs.mu.RUnlock()
	for _, c := range cs.byID {
		n += oneIf(matches(c))
	}
	return n
}

func (e *Engine) pausedClients() int64 {
	return e.clients.count(func(c *Conn) bool { w := c.currentWait(); return w != nil && w.paused })
}

// clientsExtension readies the Engine for connections, and returns their settings and statistics.
func (e *Engine) clientsExtension() Extension {
	cs, t := &e.clients, &e.clients.tracker
	t.engine = e
	t.maxKeys.Store(defaultTrackedKeys)
	maxKeys := IntSetting("tracking-table-max-keys", &t.maxKeys, 0, math.MaxInt64)
	set := maxKeys.Set
	maxKeys.Set = func(value string) error {
		defer t.trim("")
		return set(value)
	}
	return Extension{Settings: []Setting{maxKeys}, Info: []InfoSection{
		{Name: "Clients", Fields: numbers(cs.describeClients)},
		{Name: "Stats", Fields: numbers(cs.describeStats), Reset: func() { cs.accepted.Store(0) }},
	}}
}

func numbers(fields func(add func(string, int64))) func(func(name, value string)) {
	return func(add func(name, value string)) {
		fields(func(name string, n int64) { add(name, decimal(n)) })
	}
}

func (cs *clients) describeClients(add func(string, int64)) {
	add("connected_clients", cs.count(func(*Conn) bool { return true }))
	add("tracking_clients", cs.count(func(c *Conn) bool { return c.describe().tracking.on }))
	add("pubsub_clients", cs.count((*Conn).isSubscribed))
	add("watching_clients", cs.count(func(c *Conn) bool { return c.describe().watched > 0 }))
}

func (cs *clients) describeStats(add func(string, int64)) {
	add("total_connections_received", cs.accepted.Load())
	add("tracking_total_keys", cs.tracker.keys.Load())
	add("tracking_total_items", cs.tracker.items.Load())
	add("tracking_total_prefixes", int64(len(cs.tracker.prefixes.all())))
}
