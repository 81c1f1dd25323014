package command

var connectionCommands = []Spec{
	{Name: "select", Arity: 2, Flags: Loading | Stale | Fast | Stateful, Run: selectDB},
	{Name: "hello", Arity: -1, Flags: NoScript | Stateful, Run: func(c *Call) Reply { c.RESP3 = c.Args[1] == "3"; return OK() }},
}

func selectDB(c *Call) Reply {
	p := c.parse(1)
	db, err := c.DB.Select(int(p.int()))
	if err == nil {
		c.DB = db
	}
	return done(err)
}
