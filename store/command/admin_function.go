package command

// functionCommands answer as a Redis into which no library has been loaded.
var functionCommands = []Spec{
	{Name: "function", Arity: -2},
	{Name: "function|delete", Arity: 3, Flags: Write | NoScript, Run: refuseWith("ERR Library not found")},
	{Name: "function|flush", Arity: -2, Flags: Write | NoScript, Run: functionFlush},
	{Name: "function|list", Arity: -2, Flags: NoScript, Run: functionList},
	helpSpec("function",
		"DELETE <library>", "Fails, as marrow cannot load a library of functions.",
		"FLUSH [ASYNC|SYNC]", "Succeeds, with nothing to do.",
		"LIST [LIBRARYNAME <pattern>] [WITHCODE]", "An empty list."),
}

// moduleCommands are for clients that ask what the server has loaded.
var moduleCommands = []Spec{
	{Name: "module", Arity: -2},
	{Name: "module|list", Arity: 2, Flags: Admin | NoScript, Run: func(*Call) Reply { return Array() }},
	helpSpec("module", "LIST", "An empty list, as marrow loads no modules."),
}

func functionFlush(c *Call) Reply {
	switch mode := c.Args[2:]; {
	case len(mode) > 1:
		return errSubcommandSyntax(c.Args)
	case len(mode) == 1 && !is(mode[0], "SYNC") && !is(mode[0], "ASYNC"):
		return Errorf("ERR FUNCTION FLUSH only supports SYNC|ASYNC option")
	}
	return OK()
}

func functionList(c *Call) Reply {
	var withCode, named bool
	p := c.parse(2)
	for p.more() {
		switch {
		case !withCode && p.word("WITHCODE"):
			withCode = true
		case !named && p.word("LIBRARYNAME"):
			if !p.more() {
				p.fail(Errorf("ERR library name argument was not given"))
			}
			named, _ = true, p.next()
		default:
			p.fail(Errorf("ERR Unknown argument %s", clip(p.next(), shown)))
		}
	}
	if p.failed() {
		return p.err
	}
	return Array()
}
