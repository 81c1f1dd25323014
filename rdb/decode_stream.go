package rdb

import (
	"slices"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/stream"
)

// keep is append, except while skimming.
func keep[T any](d *decoder, all []T, one T) []T {
	if d.skim {
		return nil
	}
	return append(all, one)
}

func (d *decoder) id() stream.ID { return stream.ID{Ms: d.number(), Seq: d.number()} }

func rawID(b []byte) stream.ID { return stream.ID{Ms: be.Uint64(b), Seq: be.Uint64(b[8:])} }

func (d *decoder) rawID() stream.ID { return rawID(d.fixed(rawIDSize)) }

func (d *decoder) stream(k kind) object.Value {
	snap := stream.Snapshot{Nodes: d.streamNodes()}
	length := int64(d.number())
	snap.LastID, snap.EntriesAdded = d.id(), length
	if k >= kindStreamCounted {
		snap.FirstID, snap.MaxDeletedID, snap.EntriesAdded = d.id(), d.id(), int64(d.number())
	}
	for n := d.size(); d.more(&n); {
		snap.Groups = keep(d, snap.Groups, d.group(k))
	}
	if k >= kindStreamIDMP {
		d.ledger(&snap)
	}
	if !d.building() {
		return nil
	}
	s, err := object.LoadStream(d.cfg, snap)
	switch d.check(err); {
	case err != nil:
	case int64(s.Len()) != length:
		d.corrupt("a stream of %d entries says that it has %d", s.Len(), length)
	case k < kindStreamCounted:
		s.EstimateReads()
	}
	return s
}

func (d *decoder) streamNodes() (nodes []stream.NodeSnapshot) {
	for n := d.size(); d.more(&n); {
		switch base, packed := d.blob(), d.blob(); {
		case !d.building():
		case len(base) != rawIDSize:
			d.corrupt("a stream node's ID has %d bytes", len(base))
		default:
			nodes = append(nodes, stream.NodeSnapshot{Base: rawID(base), Listpack: packed})
		}
	}
	return nodes
}

func (d *decoder) group(k kind) stream.GroupSnapshot {
	g := stream.GroupSnapshot{Name: d.text(), LastID: d.id()}
	if k >= kindStreamCounted {
		g.EntriesRead = int64(d.number())
	}
	pending := d.pendingList()
	for n := d.size(); d.more(&n); {
		c := stream.ConsumerInfo{Name: d.text(), Seen: d.time()}
		if c.Active = c.Seen; k >= kindStreamActive {
			c.Active = d.time()
		}
		g.Consumers = keep(d, g.Consumers, c)
		d.claim(pending, func(p *stream.Pending) { p.Consumer = c.Name })
	}
	if k >= kindStreamNacked {
		d.claim(pending, func(p *stream.Pending) {
			p.Nacked = true
			g.Nacked = append(g.Nacked, *p)
		})
	}
	if slices.Contains(pending.claimed, false) {
		d.corrupt("a pending entry has no consumer")
	}
	g.Pending = slices.DeleteFunc(pending.entries, func(p stream.Pending) bool { return p.Nacked })
	return g
}

// pendingList is a group's pending entries in order of ID. Each must be claimed once, by a consumer or as released.
type pendingList struct {
	entries []stream.Pending
	claimed []bool
}

func (d *decoder) pendingList() pendingList {
	n := d.size()
	entries := make([]stream.Pending, 0, d.room(n))
	for d.more(&n) {
		entries = keep(d, entries, stream.Pending{ID: d.rawID(), Time: d.time(), Deliveries: int64(d.number())})
	}
	slices.SortFunc(entries, func(a, b stream.Pending) int { return a.ID.Compare(b.ID) })
	return pendingList{entries, make([]bool, len(entries))}
}

// claim reads a list of IDs, and hands take the pending entry of each.
func (d *decoder) claim(pending pendingList, take func(*stream.Pending)) {
	for n := d.size(); d.more(&n); {
		id := d.rawID()
		switch i, found := slices.BinarySearchFunc(pending.entries, id, func(p stream.Pending, id stream.ID) int { return p.ID.Compare(id) }); {
		case !d.building():
		case !found || pending.claimed[i]:
			d.corrupt("stream entry %v is not pending, or is claimed twice", id)
		default:
			pending.claimed[i] = true
			take(&pending.entries[i])
		}
	}
}

func (d *decoder) ledger(snap *stream.Snapshot) {
	snap.Window = stream.WindowOf(d.size(), d.size())
	d.check(snap.Window.Validate())
	for n := d.size(); d.more(&n); {
		p := stream.ProducerSnapshot{Name: d.text()}
		for n := d.size(); d.more(&n); {
			p.Receipts = keep(d, p.Receipts, stream.Receipt{IID: d.text(), ID: d.id()})
		}
		if len(p.Receipts) > 0 {
			snap.Producers = append(snap.Producers, p)
		}
	}
	snap.Recorded, snap.Duplicates = int64(d.number()), int64(d.number())
}
