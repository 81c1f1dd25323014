package command

import (
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/stream"
)

var xinfoCommands = []Spec{
	{Name: "xinfo", Arity: -2},
	{Name: "xinfo|consumers", Arity: 4, Flags: ReadOnly, Keys: secondKey(reads), Run: xinfoConsumers},
	{Name: "xinfo|groups", Arity: 3, Flags: ReadOnly, Keys: secondKey(reads), Run: xinfoGroups},
	{Name: "xinfo|stream", Arity: -3, Flags: ReadOnly, Keys: secondKey(reads), Run: xinfoStream},
	helpSpec("xinfo",
		"CONSUMERS <key> <groupname>",
		"Describe a group's consumers.",
		"GROUPS <key>",
		"Describe a stream's groups.",
		"STREAM <key> [FULL [COUNT <count>]]",
		"Describe a stream. FULL adds its groups, and 10 of its entries and of each pending list.",
	),
}

func xinfoConsumers(c *Call) Reply {
	consumers, err := c.DB.XInfoConsumers(c.Args[2], c.Args[3])
	if err != nil {
		return failNeeding(err, errNoStream)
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

func xinfoGroups(c *Call) Reply {
	groups, err := c.DB.XInfoGroups(c.Args[2])
	if err != nil {
		return failNeeding(err, errNoStream)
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

func xinfoStream(c *Call) Reply {
	if len(c.Args) > 3 {
		return xinfoFull(c)
	}
	info, err := c.DB.XInfoStream(c.Args[2])
	if err != nil {
		return failNeeding(err, errNoStream)
	}
	edge := func(m *store.Maybe[store.XMessage]) Reply {
		if !m.OK {
			return Null()
		}
		return messageReply(&m.Value)
	}
	return streamInfoReply(&info.Info,
		Bulk("groups"), Int(int64(info.Groups)),
		Bulk("first-entry"), edge(&info.FirstEntry),
		Bulk("last-entry"), edge(&info.LastEntry),
	)
}

func streamInfoReply(info *stream.Info, more ...Reply) Reply {
	return Map(append(append(make([]Reply, 0, 26+len(more)),
		Bulk("length"), Int(int64(info.Length)),
		Bulk("radix-tree-keys"), Int(int64(info.Nodes)),
		Bulk("radix-tree-nodes"), Int(int64(info.TreeNodes)),
		Bulk("last-generated-id"), idReply(info.LastID),
		Bulk("max-deleted-entry-id"), idReply(info.MaxDeletedID),
		Bulk("entries-added"), Int(info.EntriesAdded),
		Bulk("recorded-first-entry-id"), idReply(info.FirstID),
		Bulk("idmp-duration"), Int(int64(info.Window.Seconds)),
		Bulk("idmp-maxsize"), Int(int64(info.Window.Size)),
		Bulk("pids-tracked"), Int(int64(info.Producers)),
		Bulk("iids-tracked"), Int(int64(info.Receipts)),
		Bulk("iids-added"), Int(info.Recorded),
		Bulk("iids-duplicates"), Int(info.Duplicates),
	), more...)...)
}

func xinfoFull(c *Call) Reply {
	p, count := c.parse(3), int64(-1)
	full := p.word("FULL")
	if full && len(p.rest) == 2 && p.word("COUNT") {
		count = p.int()
	}
	if !full || p.more() {
		p.fail(errSubcommandSyntax(c.Args))
	}
	if p.failed() {
		return c.onceFound(c.Args[2], "stream", errNoStream, p.err)
	}
	if count < 0 {
		count = 10
	}
	info, err := c.DB.XInfoStreamFull(c.Args[2], count)
	if err != nil {
		return failNeeding(err, errNoStream)
	}
	return streamInfoReply(&info.Info,
		Bulk("entries"), messagesReply(info.Entries),
		Bulk("groups"), arrayOf(info.GroupList, fullGroupReply),
	)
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
