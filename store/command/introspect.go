package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/marrow/marrow/internal/glob"
)

var introspectionCommands = []Spec{
	{Name: "command", Arity: -1, Flags: anyState, Run: commandInfo},
	{Name: "command|count", Arity: 2, Flags: anyState, Run: commandCount},
	{Name: "command|docs", Arity: -2, Flags: anyState, Run: commandDocs},
	{Name: "command|getkeys", Arity: -3, Flags: anyState, Run: commandGetKeys},
	{Name: "command|getkeysandflags", Arity: -3, Flags: anyState, Run: commandGetKeysAndFlags},
	{Name: "command|info", Arity: -2, Flags: anyState, Run: commandInfo},
	{Name: "command|list", Arity: -2, Flags: anyState, Run: commandList},
	helpSpec("command",
		"COUNT", "The number of commands.",
		"DOCS [<command> ...]", "The group and the subcommands of each command.",
		"GETKEYS <command> [<argument> ...]", "The keys that a call names.",
		"GETKEYSANDFLAGS <command> [<argument> ...]", "The same, with what the call does to each.",
		"INFO [<command> ...]", "The arity, flags and key positions of each command. So does COMMAND alone.",
		"LIST [FILTERBY MODULE|ACLCAT|PATTERN <filter>]", "The names of commands and subcommands."),
}

// topLevel returns the commands that are not subcommands.
func (t *table) topLevel() []*Spec {
	return slices.DeleteFunc(slices.Clone(t.specs), func(s *Spec) bool { return strings.Contains(s.Name, "|") })
}

// byFullName finds "get" or "config|get", or returns nil.
func (t *table) byFullName(name string) *Spec {
	name, sub, nested := strings.Cut(name, "|")
	spec := t.named(name)
	if spec != nil && nested {
		return spec.subindex.lookup([]string{sub})
	}
	return spec
}

// distinct returns the commands that some names stand for, each once.
func (t *table) distinct(names []string) (specs []*Spec) {
	for _, name := range names {
		if spec := t.byFullName(name); spec != nil && !slices.Contains(specs, spec) {
			specs = append(specs, spec)
		}
	}
	return specs
}

func commandCount(c *Call) Reply { return Int(int64(len(c.engine.table.topLevel()))) }

func commandInfo(c *Call) Reply {
	table := c.engine.table
	if len(c.Args) <= 2 {
		return arrayOf(table.topLevel(), (*Spec).describe)
	}
	specs := make([]*Spec, len(c.Args)-2)
	for i, name := range c.Args[2:] {
		specs[i] = table.byFullName(name)
	}
	return arrayOf(specs, (*Spec).describe)
}

func commandDocs(c *Call) Reply {
	if len(c.Args) == 2 {
		return docsOf(c.engine.table.topLevel())
	}
	return docsOf(c.engine.table.distinct(c.Args[2:]))
}

func docsOf(specs []*Spec) Reply {
	return pairsOf(specs, func(s *Spec) (Reply, Reply) {
		docs := []Reply{Bulk("summary"), Bulk(s.summary()), Bulk("group"), Bulk(s.group.Name)}
		if s.subcommands != nil {
			docs = append(docs, Bulk("subcommands"), docsOf(s.subcommands))
		}
		return Bulk(s.Name), Map(docs...)
	}).as(KindMap)
}

// summary says in words what the table knows.
func (s *Spec) summary() string {
	if s.Run == nil {
		return "Has subcommands, which its HELP lists."
	}
	var effect, least string
	switch {
	case s.Flags&Write != 0:
		effect = "Writes. "
	case s.Flags&ReadOnly != 0:
		effect = "Only reads. "
	}
	if s.Arity < 0 {
		least = " or more"
	}
	return fmt.Sprintf("%sArguments: %d%s.", effect, max(s.Arity, -s.Arity)-1-strings.Count(s.Name, "|"), least)
}

func commandList(c *Call) Reply {
	p, keep := c.parse(2), func(*Spec) bool { return true }
	if p.option("FILTERBY", 2) {
		switch kind, filter := p.next(), strings.ToLower(p.next()); {
		case is(kind, "MODULE"):
			keep = func(*Spec) bool { return false }
		case is(kind, "ACLCAT"):
			keep = func(s *Spec) bool { return slices.Contains(s.categories(), filter) }
		case is(kind, "PATTERN"):
			keep = func(s *Spec) bool { return glob.Match(filter, s.Name) }
		default:
			p.fail(errSyntax)
		}
	}
	if !p.end() {
		return p.err
	}
	var names []string
	for _, spec := range c.engine.table.specs {
		if keep(spec) {
			names = append(names, spec.Name)
		}
	}
	return Strings(names...)
}

func commandGetKeys(c *Call) Reply {
	return keysOfCall(c, func(key string, _ Access) Reply { return Bulk(key) })
}

func commandGetKeysAndFlags(c *Call) Reply {
	return keysOfCall(c, func(key string, access Access) Reply { return Array(Bulk(key), access.describe()) })
}

func keysOfCall(c *Call, shape func(key string, access Access) Reply) Reply {
	args := c.Args[2:]
	spec, _ := c.engine.table.find(args)
	switch {
	case spec == nil:
		return Errorf("ERR Invalid command specified")
	case !slices.ContainsFunc(spec.Keys, func(k KeySpec) bool { return k.Access&KeyNotKey == 0 }):
		return Errorf("ERR The command has no key arguments")
	case !spec.accepts(len(args)):
		return Errorf("ERR Invalid number of arguments specified for command")
	}
	var keys []Reply
	for i := range spec.Keys {
		k := &spec.Keys[i]
		access := k.accessOf(spec.Name, args)
		if !k.eachKey(args, func(i int) { keys = append(keys, shape(args[i], access)) }) && k.Counted {
			keys = nil
			break
		}
	}
	if keys == nil && spec.Flags&NoMandatoryKeys == 0 {
		return Errorf("ERR Invalid arguments specified for command")
	}
	return Array(keys...)
}

// accessOf narrows the access of the few commands whose arguments decide it.
func (k *KeySpec) accessOf(command string, args []string) Access {
	has := func(from int, words ...string) bool {
		return slices.ContainsFunc(args[min(from, len(args)):], func(arg string) bool { return containsWord(words, arg) })
	}
	compares := func(from int) bool { return has(from, "IFEQ", "IFNE", "IFDEQ", "IFDNE") }
	switch {
	case command == "set" && !has(3, "GET") && compares(3):
		return updates
	case command == "set" && !has(3, "GET"):
		return overwrites
	case command == "bitfield" && onlyGetsFields(args[2:]):
		return reads
	case command == "delex" && !compares(2):
		return KeyRM | KeyDelete
	}
	return k.Access &^ (KeyVariable | KeyIncomplete)
}

func onlyGetsFields(operations []string) bool {
	p := parser{rest: operations}
	for {
		switch {
		case p.option("GET", 2):
			p.rest = p.rest[2:]
		case p.option("OVERFLOW", 1):
			p.next()
		default:
			return !p.more()
		}
	}
}
