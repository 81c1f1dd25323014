package stream

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// ErrCorrupt is wrapped by every error of [FromSnapshot].
var ErrCorrupt = errors.New("stream: corrupt snapshot")

func corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrCorrupt, fmt.Errorf(format, args...))
}

// Snapshot is a stream's whole state but its Limits, in the terms of Redis's RDB format.
type Snapshot struct {
	Nodes                []NodeSnapshot
	FirstID              ID // of the first entry, or zero; FromSnapshot ignores it
	LastID, MaxDeletedID ID
	EntriesAdded         int64
	Groups               []GroupSnapshot

	Window               Window
	Producers            []ProducerSnapshot
	Recorded, Duplicates int64
}

// NodeSnapshot is one node.
type NodeSnapshot struct {
	Base     ID
	Listpack []byte
}

// GroupSnapshot is one group.
type GroupSnapshot struct {
	Name        string
	LastID      ID
	EntriesRead int64
	Consumers   []ConsumerInfo // FromSnapshot ignores their counts
	Pending     []Pending      // those that have an owner, in order of ID
	Nacked      []Pending      // the others, in the order in which they were given up
}

// ProducerSnapshot is one producer's idempotent IDs, oldest first.
type ProducerSnapshot struct {
	Name     string
	Receipts []Receipt
}

// Receipt ties an idempotent ID to an entry.
type Receipt struct {
	IID string
	ID  ID
}

// Snapshot returns the stream's state. The listpacks are lent until the next change.
func (s *Stream) Snapshot() Snapshot {
	snap := Snapshot{
		Nodes:  make([]NodeSnapshot, 0, s.nodes.Len()),
		LastID: s.lastID, MaxDeletedID: s.maxDeletedID, EntriesAdded: s.added,
		Window: s.ledger.window, Recorded: s.ledger.recorded, Duplicates: s.ledger.duplicates,
	}
	snap.FirstID, _ = s.edge(forward)
	for n := range s.nodes.Values() {
		snap.Nodes = append(snap.Nodes, NodeSnapshot{n.base, n.pack.Bytes()})
	}
	for g := range s.Groups() {
		snap.Groups = append(snap.Groups, g.snapshot())
	}
	for p := range s.ledger.all() {
		producer := ProducerSnapshot{Name: p.name}
		for r := p.oldest; r != nil; r = r.next {
			producer.Receipts = append(producer.Receipts, Receipt{r.iid, r.id})
		}
		snap.Producers = append(snap.Producers, producer)
	}
	return snap
}

func (g *Group) snapshot() GroupSnapshot {
	snap := GroupSnapshot{Name: g.name, LastID: g.lastID, EntriesRead: g.read, Pending: slices.Grow([]Pending(nil), g.pending.Len())}
	for c := range g.Consumers() {
		snap.Consumers = append(snap.Consumers, c.Info())
	}
	for p := range g.pending.all {
		if p.owner != nil {
			snap.Pending = append(snap.Pending, p.describe())
		}
	}
	for p := g.unowned.next; p != &g.unowned; p = p.next {
		snap.Nacked = append(snap.Nacked, p.describe())
	}
	return snap
}

// Clone returns a copy that shares nothing with the stream.
func (s *Stream) Clone() *Stream {
	clone := &Stream{Limits: s.Limits, lastID: s.lastID, maxDeletedID: s.maxDeletedID, added: s.added}
	for n := range s.nodes.Values() {
		twin := *n
		twin.pack = n.pack.Clone()
		clone.attach(&twin)
	}
	for g := range s.Groups() {
		_ = clone.restoreGroup(g.snapshot()) // a group's own snapshot is sound
	}
	clone.ledger = ledger{window: s.ledger.window, recorded: s.ledger.recorded, duplicates: s.ledger.duplicates}
	for p := range s.ledger.all() {
		for r := p.oldest; r != nil; r = r.next {
			clone.ledger.insert(p.name, r.iid, r.id, r.expires)
		}
	}
	return clone
}

// FromSnapshot checks all of a snapshot, and returns a stream that shares nothing with it.
// A zero Window, as from a file that has none, gives the default.
func FromSnapshot(snap Snapshot) (*Stream, error) {
	s := New()
	for _, stored := range snap.Nodes {
		n, err := loadNode(stored)
		if err != nil {
			return nil, err
		}
		if s.tail != nil && !s.tail.last.Less(n.base) {
			return nil, corrupt("node %v is out of order", n.base)
		}
		s.attach(n)
	}
	if err := s.SetCounters(snap.LastID, snap.EntriesAdded, ID{}); err != nil {
		return nil, corrupt("%w", err)
	}
	s.added, s.maxDeletedID = snap.EntriesAdded, snap.MaxDeletedID // XSETID can set a count that then wraps around
	for _, g := range snap.Groups {
		if err := s.restoreGroup(g); err != nil {
			return nil, err
		}
	}
	if err := s.restoreLedger(snap); err != nil {
		return nil, err
	}
	return s, nil
}

// EstimateReads works out how many entries each group has read, for a snapshot from before that was counted.
func (s *Stream) EstimateReads() {
	first, _ := s.edge(forward)
	for g := range s.Groups() {
		if g.read = 0; s.added > 0 {
			g.read = s.ordinal(g.lastID, first)
		}
	}
}

func (s *Stream) restoreGroup(snap GroupSnapshot) error {
	g, added := s.AddGroup(snap.Name)
	if !added {
		return corrupt("group %q appears twice", snap.Name)
	}
	g.lastID, g.read = snap.LastID, max(snap.EntriesRead, Unknown)
	for _, info := range snap.Consumers {
		c, added := g.AddConsumer(info.Name, info.Seen)
		if c.active = info.Active; !added {
			return corrupt("consumer %q appears twice", info.Name)
		}
	}
	for i, p := range slices.Concat(snap.Pending, snap.Nacked) {
		var owner *Consumer
		if i >= len(snap.Pending) {
			p.Time = 0
		} else if owner = g.Consumer(p.Consumer); owner == nil {
			return corrupt("%v is pending for the unknown consumer %q", p.ID, p.Consumer)
		}
		if g.pending.get(p.ID) != nil {
			return corrupt("%v is pending twice", p.ID)
		}
		g.track(p.ID, owner, max(p.Time, 0), max(p.Deliveries, 0))
	}
	return nil
}

func (s *Stream) restoreLedger(snap Snapshot) error {
	if snap.Window != (Window{}) {
		if err := s.SetWindow(snap.Window); err != nil {
			return corrupt("%w", err)
		}
	}
	l := &s.ledger
	l.recorded, l.duplicates = snap.Recorded, snap.Duplicates
	for _, p := range snap.Producers {
		for _, r := range p.Receipts {
			if l.find(p.Name, r.IID, math.MinInt64) != nil {
				return corrupt("idempotent ID %q appears twice", r.IID)
			}
			l.insert(p.Name, r.IID, r.ID, l.expiry(r.ID))
		}
	}
	return nil
}
