package rdb

import (
	"slices"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/stream"
)

var defaultWindow = stream.New().Window()

func (e Encoder) streamKind() kind {
	switch {
	case e.version.has(Redis88):
		return kindStreamNacked
	case e.version.has(Redis86):
		return kindStreamIDMP
	case e.version.has(Redis72):
		return kindStreamActive
	}
	return kindStreamCounted
}

func (e Encoder) checkStream(snap *stream.Snapshot, k kind) refusal {
	switch {
	case k < kindStreamIDMP && len(snap.Producers) > 0:
		return "a stream's idempotent IDs"
	case k < kindStreamIDMP && snap.Window != defaultWindow:
		return "a stream's window for idempotent IDs"
	case k < kindStreamNacked && slices.ContainsFunc(snap.Groups, func(g stream.GroupSnapshot) bool { return len(g.Nacked) > 0 }):
		return "stream entries that XNACK has released"
	case slices.ContainsFunc(snap.Nodes, func(n stream.NodeSnapshot) bool { return !e.portable(n.Listpack) }):
		return "a stream field or value of a length that older servers misread"
	}
	return ""
}

func (e Encoder) appendStream(dst []byte, s *object.Stream) ([]byte, kind, refusal) {
	snap, k := s.Snapshot(), e.streamKind()
	if refused := e.checkStream(&snap, k); refused != "" {
		return dst, 0, refused
	}
	dst = appendNumber(roomFor(dst, s), len(snap.Nodes))
	for _, n := range snap.Nodes {
		dst = appendBlob(appendRawID(append(dst, rawIDSize), n.Base), n.Listpack)
	}
	dst = appendID(appendNumber(dst, s.Len()), snap.LastID)
	dst = appendNumber(appendID(appendID(dst, snap.FirstID), snap.MaxDeletedID), snap.EntriesAdded)
	dst = appendNumber(dst, len(snap.Groups))
	for i := range snap.Groups {
		dst = appendGroup(dst, &snap.Groups[i], k)
	}
	if k >= kindStreamIDMP {
		dst = appendLedger(dst, &snap)
	}
	return dst, k, ""
}

func appendGroup(dst []byte, g *stream.GroupSnapshot, k kind) []byte {
	dst = appendNumber(appendID(appendText(dst, g.Name), g.LastID), g.EntriesRead)
	all := g.Pending
	if len(g.Nacked) > 0 {
		all = slices.Concat(g.Pending, g.Nacked)
		slices.SortFunc(all, func(a, b stream.Pending) int { return a.ID.Compare(b.ID) })
	}
	dst = appendNumber(dst, len(all))
	for i := range all {
		p := &all[i]
		dst = appendNumber(appendTime(appendRawID(dst, p.ID), p.Time), p.Deliveries)
	}
	dst = appendConsumers(dst, g, k)
	if k >= kindStreamNacked {
		dst = appendNumber(dst, len(g.Nacked))
		for _, p := range g.Nacked {
			dst = appendRawID(dst, p.ID)
		}
	}
	return dst
}

// appendConsumers leaves a gap after each consumer, and fills those with the IDs of their pending entries.
func appendConsumers(dst []byte, g *stream.GroupSnapshot, k kind) []byte {
	gaps := make(map[string]int, len(g.Consumers))
	dst = appendNumber(dst, len(g.Consumers))
	for _, c := range g.Consumers {
		if dst = appendTime(appendText(dst, c.Name), c.Seen); k >= kindStreamActive {
			dst = appendTime(dst, c.Active)
		}
		dst = appendNumber(dst, c.Pending)
		gaps[c.Name] = len(dst)
		dst = append(dst, make([]byte, c.Pending*rawIDSize)...)
	}
	for rest := g.Pending; len(rest) > 0; {
		name := rest[0].Consumer
		filled := dst[:gaps[name]]
		for ; len(rest) > 0 && rest[0].Consumer == name; rest = rest[1:] {
			filled = appendRawID(filled, rest[0].ID)
		}
		gaps[name] = len(filled)
	}
	return dst
}

func appendLedger(dst []byte, snap *stream.Snapshot) []byte {
	dst = appendNumber(appendNumber(appendNumber(dst, snap.Window.Seconds()), snap.Window.Size), len(snap.Producers))
	for _, p := range snap.Producers {
		dst = appendNumber(appendText(dst, p.Name), len(p.Receipts))
		for _, r := range p.Receipts {
			dst = appendID(appendText(dst, r.IID), r.ID)
		}
	}
	return appendNumber(appendNumber(dst, snap.Recorded), snap.Duplicates)
}

func appendID(dst []byte, id stream.ID) []byte { return appendNumber(appendNumber(dst, id.Ms), id.Seq) }

func appendRawID(dst []byte, id stream.ID) []byte {
	return be.AppendUint64(be.AppendUint64(dst, id.Ms), id.Seq)
}
