package command

func watch(c *Call) Reply {
	t := &c.conn.transaction
	var err error
	switch {
	case t.open:
		return Errorf("ERR WATCH inside MULTI is not allowed")
	case t.watch == nil:
		t.watch, err = c.DB.Watch(c.Args[1:]...)
	case !t.watch.Spoiled():
		err = t.watch.Add(c.DB, c.Args[1:]...)
	}
	if err == nil && t.watch.Len() > c.conn.watched {
		const perKey = 450 // in the store's tables
		t.watchBytes += int64(totalLen(c.Args[1:])) + perKey*int64(t.watch.Len()-c.conn.watched)
		c.conn.edit(func(p *profile) { p.watch, p.watched = t.watch, t.watch.Len() })
	}
	return done(err)
}

func unwatch(c *Call) Reply {
	c.conn.unwatch()
	return OK()
}

func (c *Conn) unwatch() {
	t := &c.transaction
	switch {
	case t.watch == nil:
	case c.busy:
		go t.watch.Close() // the client must stay free to send SCRIPT KILL
	default:
		t.watch.Close()
	}
	t.watch, t.watchBytes = nil, 0
	if c.watched > 0 {
		c.edit(func(p *profile) { p.watch, p.watched = nil, 0 })
	}
}
