package command

import (
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

var xGroupCommands = []Spec{
	{Name: "xgroup", Arity: -2},
	{Name: "xgroup|create", Arity: -5, Flags: Write | DenyOOM, Keys: secondKey(inserts), Run: xGroupCreate},
	{Name: "xgroup|setid", Arity: -5, Flags: Write, Keys: secondKey(updates), Run: xGroupSetID},
	{Name: "xgroup|destroy", Arity: 4, Flags: Write, Keys: secondKey(deletes), ternary: func(db *store.DB, _, key, group string) Reply {
		deleted, err := db.XGroupDestroy(key, group)
		return xGroupReply(err, Int(oneIf(deleted)))
	}},
	{Name: "xgroup|createconsumer", Arity: 5, Flags: Write | DenyOOM, Keys: secondKey(inserts), Run: func(c *Call) Reply {
		added, err := c.DB.XGroupCreateConsumer(c.Args[2], c.Args[3], c.Args[4])
		return xGroupReply(err, Int(oneIf(added)))
	}},
	{Name: "xgroup|delconsumer", Arity: 5, Flags: Write, Keys: secondKey(deletes), Run: func(c *Call) Reply {
		pending, err := c.DB.XGroupDelConsumer(c.Args[2], c.Args[3], c.Args[4])
		return xGroupReply(err, Int(pending))
	}},
	helpSpec("xgroup",
		"CREATE <key> <groupname> <id|$> [MKSTREAM] [ENTRIESREAD <count>]",
		"Add a group that starts after the ID. MKSTREAM creates a missing stream.",
		"CREATECONSUMER <key> <groupname> <consumer>",
		"Add a consumer to a group.",
		"DELCONSUMER <key> <groupname> <consumer>",
		"Delete a consumer, and forget what is pending for it.",
		"DESTROY <key> <groupname>",
		"Delete a group.",
		"SETID <key> <groupname> <id|$> [ENTRIESREAD <count>]",
		"Move a group, so that it goes on after the ID.",
	),
}

var (
	errEntriesRead = Errorf("ERR value for ENTRIESREAD must be positive or -1")
	errGroupKey    = Errorf("ERR The XGROUP subcommand requires the key to exist. " +
		"Note that for CREATE you may want to use the MKSTREAM option to create an empty stream automatically.")
)

func xGroupReply(err error, r Reply) Reply {
	if err != nil {
		return failNeeding(err, errGroupKey)
	}
	return r
}

// groupOptions reads all of XGROUP CREATE or SETID but the ID.
func (p *parser) groupOptions(args []string, create bool) store.XGroupArgs {
	a := store.XGroupArgs{Stream: args[2], Group: args[3]}
	for p.more() {
		switch {
		case create && p.word("MKSTREAM"):
			a.MkStream = true
		case p.option("ENTRIESREAD", 1):
			a.EntriesRead = store.Some(p.int())
			p.require(a.EntriesRead.Value >= -1, errEntriesRead)
		default:
			p.fail(errSubcommandSyntax(args))
		}
	}
	return a
}

func xGroupCreate(c *Call) Reply {
	const mostArgs = 8
	p := c.parse(5)
	a := p.groupOptions(c.Args, true)
	if p.failed() {
		return p.err
	}
	if len(c.Args) > mostArgs {
		p.fail(errSubcommandSyntax(c.Args))
	} else if c.Args[4] != "$" {
		a.Start = store.XAfter(p.idFrom(c.Args[4]))
	}
	switch {
	case !p.failed():
		return xGroupReply(c.DB.XGroupCreateArgs(a), OK())
	case a.MkStream:
		return onceFound(c.DB, a.Stream, object.TypeStream, p.err, p.err)
	}
	return onceFound(c.DB, a.Stream, object.TypeStream, errGroupKey, p.err)
}

func xGroupSetID(c *Call) Reply {
	const mostArgs = 7
	p := c.parse(5)
	a := p.groupOptions(c.Args, false)
	if p.failed() {
		return p.err
	}
	if len(c.Args) > mostArgs {
		p.fail(errSubcommandSyntax(c.Args))
	} else if c.Args[4] != "$" {
		a.Start = store.XAfter(p.looseID(c.Args[4], 0))
	}
	if p.failed() {
		_, err := c.DB.XInfoConsumers(a.Stream, a.Group)
		return xGroupReply(err, p.err)
	}
	return xGroupReply(c.DB.XGroupSetIDArgs(a), OK())
}
