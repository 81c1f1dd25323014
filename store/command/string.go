package command

var stringCommands = []Spec{
	{Name: "get", Arity: 2, Flags: ReadOnly | Fast, Keys: oneKey(reads), Run: get},
	{Name: "incrby", Arity: 3, Flags: Write | DenyOOM | Fast, Keys: oneKey(modifies), Run: incrBy},
}

func get(c *Call) Reply { return bulk(c.DB.Get(c.Args[1])) }

func incrBy(c *Call) Reply {
	p := c.parse(2)
	amount := p.int()
	if p.failed() {
		return p.err
	}
	return integer(c.DB.IncrBy(c.Args[1], amount))
}
