package command

import (
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/stream"
)

var xInfoCommands = []Spec{
	{Name: "xinfo", Arity: -2},
	{Name: "xinfo|consumers", Arity: 4, Flags: ReadOnly, Keys: secondKey(reads), Run: xInfoConsumers},
	{Name: "xinfo|groups", Arity: 3, Flags: ReadOnly, Keys: secondKey(reads), Run: xInfoGroups},
	{Name: "xinfo|stream", Arity: -3, Flags: ReadOnly, Keys: secondKey(reads), Run: xInfoStream},
	helpSpec("xinfo",
		"CONSUMERS <key> <groupname>",
		"Describe a group's consumers.",
		"GROUPS <key>",
		"Describe a stream's groups.",
		"STREAM <key> [FULL [COUNT <count>]]",
		"Describe a stream. FULL adds its groups, and 10 of its entries and of each pending list.",
	),
}

func xInfoConsumers(c *Call) Reply {
	consumers, err := c.DB.XInfoConsumers(c.Args[2], c.Args[3])
	if err != nil {
		return failNeeding(err, errKeyMissing)
	}
	return arrayOf(consumers, func(c store.XInfoConsumer) Reply {
		return Map(
			Bulk("name"), Bulk(c.Name),
			Bulk("pending"), Int(c.Pending),
			Bulk("idle"), Int(c.Idle.Milliseconds()),
			Bulk("inactive"), Int(c.Inactive.Milliseconds()),
		)
	})
}

func xInfoGroups(c *Call) Reply {
	groups, err := c.DB.XInfoGroups(c.Args[2])
	if err != nil {
		return failNeeding(err, errKeyMissing)
	}
	return arrayOf(groups, func(g stream.GroupInfo) Reply {
		return Map(
			Bulk("name"), Bulk(g.Name),
			Bulk("consumers"), Int(int64(g.Consumers)),
			Bulk("pending"), Int(int64(g.Pending)),
			Bulk("last-delivered-id"), idReply(g.LastID),
			Bulk("entries-read"), ifKnown(g.EntriesRead, g.EntriesRead != stream.Unknown),
			Bulk("lag"), ifKnown(g.Lag, g.LagKnown),
		)
	})
}

func ifKnown(n int64, known bool) Reply {
	if !known {
		return Null()
	}
	return Int(n)
}

func xInfoStream(c *Call) Reply {
	if len(c.Args) > 3 {
		return xInfoFull(c)
	}
	info, err := c.DB.XInfoStream(c.Args[2])
	if err != nil {
		return failNeeding(err, errKeyMissing)
	}
	return streamInfoReply(info)
}

// streamFacts is what both forms of XINFO STREAM begin with.
var streamFacts = [...]struct {
	name  string
	value func(*stream.Info) Reply
}{
	{"length", func(s *stream.Info) Reply { return Int(int64(s.Length)) }},
	{"radix-tree-keys", func(s *stream.Info) Reply { return Int(int64(s.Nodes)) }},
	{"radix-tree-nodes", func(s *stream.Info) Reply { return Int(int64(s.TreeNodes)) }},
	{"last-generated-id", func(s *stream.Info) Reply { return idReply(s.LastID) }},
	{"max-deleted-entry-id", func(s *stream.Info) Reply { return idReply(s.MaxDeletedID) }},
	{"entries-added", func(s *stream.Info) Reply { return Int(s.EntriesAdded) }},
	{"recorded-first-entry-id", func(s *stream.Info) Reply { return idReply(s.FirstID) }},
	{"idmp-duration", func(s *stream.Info) Reply { return Int(int64(s.Window.Seconds())) }},
	{"idmp-maxsize", func(s *stream.Info) Reply { return Int(int64(s.Window.Size)) }},
	{"pids-tracked", func(s *stream.Info) Reply { return Int(int64(s.Producers)) }},
	{"iids-tracked", func(s *stream.Info) Reply { return Int(int64(s.Receipts)) }},
	{"iids-added", func(s *stream.Info) Reply { return Int(s.Recorded) }},
	{"iids-duplicates", func(s *stream.Info) Reply { return Int(s.Duplicates) }},
}

func streamFact(info *stream.Info, i int) Reply {
	if i%2 == 0 {
		return Bulk(streamFacts[i/2].name)
	}
	return streamFacts[i/2].value(info)
}

var streamInfoReply = records(KindMap, 2*len(streamFacts)+6, streamInfoItem)

func streamInfoItem(s *store.XInfoStream, i int) Reply {
	switch i - 2*len(streamFacts) {
	case 0:
		return Bulk("groups")
	case 1:
		return Int(int64(s.Groups))
	case 2:
		return Bulk("first-entry")
	case 3:
		return maybeMessage(&s.FirstEntry)
	case 4:
		return Bulk("last-entry")
	case 5:
		return maybeMessage(&s.LastEntry)
	}
	return streamFact(&s.Info, i)
}

func maybeMessage(m *store.Maybe[store.XMessage]) Reply {
	if !m.OK {
		return Null()
	}
	return messageReply(&m.Value)
}

func xInfoFull(c *Call) Reply {
	p, count := c.parse(3), int64(-1)
	full := p.word("FULL")
	if full && len(p.rest) == 2 && p.word("COUNT") {
		count = p.int()
	}
	if !full || p.more() {
		p.fail(errSubcommandSyntax(c.Args))
	}
	if p.failed() {
		return onceFound(c.DB, c.Args[2], object.TypeStream, errKeyMissing, p.err)
	}
	if count < 0 {
		count = 10
	}
	info, err := c.DB.XInfoStreamFull(c.Args[2], count)
	if err != nil {
		return failNeeding(err, errKeyMissing)
	}
	items := make([]Reply, 0, 2*len(streamFacts)+4)
	for i := range 2 * len(streamFacts) {
		items = append(items, streamFact(&info.Info, i))
	}
	return Map(append(items,
		Bulk("entries"), messageArray.of(info.Entries),
		Bulk("groups"), arrayOf(info.GroupList, fullGroupReply),
	)...)
}

func fullGroupReply(g store.XInfoStreamGroup) Reply {
	return Map(
		Bulk("name"), Bulk(g.Name),
		Bulk("last-delivered-id"), idReply(g.LastID),
		Bulk("entries-read"), ifKnown(g.EntriesRead, g.EntriesRead != stream.Unknown),
		Bulk("lag"), ifKnown(g.Lag, g.LagKnown),
		Bulk("pel-count"), Int(int64(g.Pending)),
		Bulk("nacked-count"), Int(int64(g.Nacked)),
		Bulk("pending"), arrayOf(g.PendingList, func(p stream.Pending) Reply {
			return Array(idReply(p.ID), Bulk(p.Consumer), Int(p.Time), Int(p.Deliveries))
		}),
		Bulk("consumers"), arrayOf(g.ConsumerList, fullConsumerReply),
	)
}

func fullConsumerReply(c store.XInfoStreamConsumer) Reply {
	return Map(
		Bulk("name"), Bulk(c.Name),
		Bulk("seen-time"), Int(c.Seen),
		Bulk("active-time"), Int(c.Active),
		Bulk("pel-count"), Int(int64(c.Pending)),
		Bulk("pending"), arrayOf(c.PendingList, func(p stream.Pending) Reply {
			return Array(idReply(p.ID), Int(p.Time), Int(p.Deliveries))
		}),
	)
}
