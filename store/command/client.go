package command

import "strings"

const clientFlags = NoScript | anyState | Stateful

var clientCommands = []Spec{
	{Name: "client", Arity: -2},
	{Name: "client|id", Arity: 2, Flags: clientFlags, Run: clientID},
	{Name: "client|getname", Arity: 2, Flags: clientFlags, Run: clientGetName},
	{Name: "client|setname", Arity: 3, Flags: clientFlags, Run: clientSetName},
	{Name: "client|setinfo", Arity: 4, Flags: clientFlags, Run: clientSetInfo},
	{Name: "client|reply", Arity: 3, Flags: clientFlags, Run: clientReply},
	{Name: "client|no-evict", Arity: 3, Flags: clientFlags | Admin, Run: clientNoEvict},
	{Name: "client|no-touch", Arity: 3, Flags: clientFlags, Run: clientNoTouch},
	{Name: "client|info", Arity: 2, Flags: clientFlags, Run: clientInfo},
	{Name: "client|list", Arity: -2, Flags: clientFlags | Admin, Run: clientList},
	{Name: "client|kill", Arity: -3, Flags: clientFlags | Admin, Run: clientKill},
	{Name: "client|unblock", Arity: -3, Flags: clientFlags | Admin, Run: clientUnblock},
	{Name: "client|pause", Arity: -3, Flags: clientFlags | Admin, Run: clientPause},
	{Name: "client|unpause", Arity: 2, Flags: clientFlags | Admin, Run: clientUnpause},
	{Name: "client|tracking", Arity: -3, Flags: clientFlags, Run: clientTracking},
	{Name: "client|caching", Arity: 3, Flags: clientFlags, Run: clientCaching},
	{Name: "client|getredir", Arity: 2, Flags: clientFlags, Run: clientGetRedir},
	{Name: "client|trackinginfo", Arity: 2, Flags: clientFlags, Run: clientTrackingInfo},
	helpSpec("client",
		"CACHING (YES|NO)", "Under OPTIN or OPTOUT, say whether to track the next command's keys.",
		"GETNAME", "Return this connection's name.",
		"GETREDIR", "Return the ID that invalidations go to: 0 for this connection, -1 if tracking is off.",
		"ID", "Return this connection's ID.",
		"INFO", "Describe this connection.",
		"KILL <addr>", "Close the connection from an address.",
		"KILL [ID <id>] [ADDR <addr>] [LADDR <addr>] [TYPE <type>] [USER <name>] [MAXAGE <seconds>] [SKIPME (YES|NO)]",
		"Close the connections that pass every filter.",
		"LIST [TYPE (NORMAL|PUBSUB) | ID <id> ...]", "Describe connections, one a line.",
		"NO-EVICT (ON|OFF)", "Set a flag that has no effect, as connections are never evicted.",
		"NO-TOUCH (ON|OFF)", "Keep this connection's reads from counting toward eviction.",
		"PAUSE <milliseconds> [WRITE|ALL]", "Hold back the writes, or all commands, of every connection.",
		"REPLY (ON|OFF|SKIP)", "Send replies, drop them, or drop the next one.",
		"SETINFO (LIB-NAME|LIB-VER) <value>", "Say which library this connection uses.",
		"SETNAME <name>", "Name this connection.",
		"TRACKING (ON|OFF) [REDIRECT <id>] [BCAST] [PREFIX <prefix>]... [OPTIN] [OPTOUT] [NOLOOP]",
		"Be told when keys that this connection may have cached change.",
		"TRACKINGINFO", "Describe this connection's tracking.",
		"UNBLOCK <id> [TIMEOUT|ERROR]", "End a connection's blocking command.",
		"UNPAUSE", "End a pause."),
}

var errClientName = Errorf("ERR Client names cannot contain spaces, newlines or special characters.")

// isLabel reports whether a text can be a field of CLIENT LIST.
func isLabel(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}

func clientID(c *Call) Reply { return Int(int64(c.conn.id)) }

func clientGetName(c *Call) Reply {
	if c.conn.name == "" {
		return Null()
	}
	return Bulk(c.conn.name)
}

func clientSetName(c *Call) Reply {
	if !isLabel(c.Args[2]) {
		return errClientName
	}
	c.conn.edit(func(p *profile) { p.name = strings.Clone(c.Args[2]) })
	return OK()
}

func clientSetInfo(c *Call) Reply {
	attribute, value, field := c.Args[2], c.Args[3], &c.conn.libName
	switch {
	case is(attribute, "lib-ver"):
		field = &c.conn.libVersion
	case !is(attribute, "lib-name"):
		return Errorf("ERR Unrecognized option '%s'", clip(attribute, shown))
	}
	if !isLabel(value) {
		return Errorf("ERR %s cannot contain spaces, newlines or special characters.", attribute)
	}
	c.conn.edit(func(*profile) { *field = strings.Clone(value) })
	return OK()
}

func clientReply(c *Call) Reply {
	switch conn, mode := c.conn, c.Args[2]; {
	case is(mode, "ON"):
		conn.replies = replyOn
	case is(mode, "OFF"):
		conn.replies = replyOff
	case !is(mode, "SKIP"):
		return errSyntax
	case conn.replies != replyOff:
		conn.replies = replySkipNext
	}
	return OK()
}

// clientSwitch sets a field of the profile by ON or OFF.
func clientSwitch(c *Call, field *bool) Reply {
	on := is(c.Args[2], "ON")
	if !on && !is(c.Args[2], "OFF") {
		return errSyntax
	}
	c.conn.edit(func(*profile) { *field = on })
	return OK()
}

// clientNoEvict only sets a flag, since no client is ever evicted.
func clientNoEvict(c *Call) Reply { return clientSwitch(c, &c.conn.noEvict) }

func clientNoTouch(c *Call) Reply {
	reply := clientSwitch(c, &c.conn.noTouch)
	c.conn.sign(c.DB)
	c.conn.sign(c.conn.call.DB) // another view, in EXEC
	return reply
}

func clientUnblock(c *Call) Reply {
	why := errTimedOut
	switch {
	case len(c.Args) > 4:
		return errSubcommandSyntax(c.Args)
	case len(c.Args) == 3 || is(c.Args[3], "TIMEOUT"):
	case is(c.Args[3], "ERROR"):
		why = errUnblocked
	default:
		return Errorf("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR")
	}
	p := c.parse(2)
	target := c.engine.clients.find(uint64(p.int()))
	if p.failed() {
		return p.err
	}
	return Int(oneIf(target != nil && target.interrupt(why)))
}
