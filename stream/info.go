package stream

import "iter"

// Info is what XINFO STREAM says of a stream, apart from its entries.
type Info struct {
	Length           int
	Nodes, TreeNodes int // the listpacks, and the nodes of the tree that holds them
	Groups           int

	FirstID      ID // zero if there is no entry
	LastID       ID
	MaxDeletedID ID // trimming does not count
	EntriesAdded int64

	Window              Window
	Producers, Receipts int   // the idempotent IDs that are remembered, and whose they are
	Recorded            int64 // all that ever were
	Duplicates          int64 // the entries that they have kept out
}

// Info describes the stream, in O(1) but for counting producers.
func (s *Stream) Info(now int64) Info {
	info := Info{
		Length: s.length, Nodes: s.nodes.Len(), TreeNodes: s.nodes.NodeCount(),
		LastID: s.lastID, MaxDeletedID: s.maxDeletedID, EntriesAdded: s.added,
		Window: s.ledger.window, Recorded: s.ledger.recorded, Duplicates: s.ledger.duplicates,
	}
	info.FirstID, _ = s.edge(forward)
	info.Producers, info.Receipts = s.ledger.count(now)
	if s.groups != nil {
		info.Groups = s.groups.Len()
	}
	return info
}

// GroupInfo describes a group.
type GroupInfo struct {
	Name             string
	LastID           ID
	EntriesRead, Lag int64 // either may be [Unknown]
	LagKnown         bool  // a wrong EntriesRead can make even a known Lag negative
	Consumers        int
	Pending, Nacked  int // Pending includes Nacked, which have no owner
}

// Info describes the group.
func (g *Group) Info() GroupInfo {
	info := GroupInfo{
		Name: g.name, LastID: g.lastID, EntriesRead: g.read,
		Consumers: g.consumers.Len(), Pending: g.pending.Len(), Nacked: g.nacked,
	}
	info.Lag, info.LagKnown = g.Lag()
	return info
}

// PendingSpan returns how many entries are pending, and the lowest and highest of their IDs.
func (g *Group) PendingSpan() (n int, first, last ID) {
	if n = g.pending.Len(); n > 0 {
		first, last = g.pending.first.slots[0].id, g.pending.highest().id
	}
	return n, first, last
}

// ConsumerInfo describes a consumer. Its times are in Unix milliseconds.
type ConsumerInfo struct {
	Name    string
	Seen    int64 // when it last asked for entries
	Active  int64 // when it last got any to acknowledge, or [Unknown]
	Pending int
}

// Info describes the consumer.
func (c *Consumer) Info() ConsumerInfo {
	return ConsumerInfo{c.name, c.seen, c.active, c.pending.Len()}
}

// Pending describes a pending entry.
type Pending struct {
	ID         ID
	Consumer   string
	Time       int64 // of its last delivery, in Unix milliseconds
	Deliveries int64
	Nacked     bool // it then has no Consumer or Time
}

// Pending yields the group's pending entries from start to end, both included. The loop body may change the group.
func (g *Group) Pending(start, end ID) iter.Seq[Pending] {
	return func(yield func(Pending) bool) { g.pending.describe(start, end, yield) }
}

// Pending is [Group.Pending] for those that the consumer owns.
func (c *Consumer) Pending(start, end ID) iter.Seq[Pending] {
	return func(yield func(Pending) bool) { c.pending.describe(start, end, yield) }
}

// Lookup describes an entry that is pending in the group.
func (g *Group) Lookup(id ID) (Pending, bool) {
	if p := g.pending.get(id); p != nil {
		return p.describe(), true
	}
	return Pending{}, false
}

func (l *pendingList) describe(start, end ID, yield func(Pending) bool) {
	l.from(start, func(p *pending) bool { return !end.Less(p.id) && yield(p.describe()) })
}

func (p *pending) describe() Pending {
	if p.owner == nil {
		return Pending{ID: p.id, Deliveries: p.deliveries, Nacked: true}
	}
	return Pending{ID: p.id, Consumer: p.owner.name, Time: p.time, Deliveries: p.deliveries}
}
