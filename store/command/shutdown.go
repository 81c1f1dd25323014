package command

// ShutdownArgs is the options of SHUTDOWN.
type ShutdownArgs struct {
	Save, NoSave, Force bool
	// Busy means that a script holds the store, and is about to be stopped. NoSave is then set.
	Busy bool
}

func shutdown(c *Call) Reply {
	args, abort, p := ShutdownArgs{Busy: c.conn.busy}, false, c.parse(1)
	now := false // there is no replica to wait for
	for p.more() {
		switch {
		case p.word("SAVE"):
			args.Save = true
		case p.word("NOSAVE"):
			args.NoSave = true
		case p.word("FORCE"):
			args.Force = true
		case p.word("NOW"):
			now = true
		case p.word("ABORT"):
			abort = true
		default:
			p.fail(errSyntax)
		}
	}
	switch e := c.engine; {
	case p.failed(), args.Save && args.NoSave, abort && (args.Save || args.NoSave || args.Force || now):
		return errSyntax
	case abort:
		return Errorf("ERR No shutdown in progress.")
	case e.shutdown == nil:
		return Errorf("ERR SHUTDOWN is turned off: the program that embeds marrow decides when it ends")
	case e.disk == nil && args.Save && !args.Force:
		return errNoDisk(c)
	case e.disk != nil && e.disk.Stop(args) != nil:
		return Errorf("ERR Errors trying to SHUTDOWN. Check logs.")
	}
	if args.Busy && c.engine.disk != nil {
		c.engine.abandoned.Store(true)
	}
	c.conn.hangUp(true)
	for _, hook := range c.engine.shutdown {
		hook()
	}
	return Reply{}
}
