package command

import (
	"slices"
	"strings"
)

// builtinGroups returns every command that needs no extension.
func builtinGroups() []Group {
	return []Group{
		{"generic", slices.Concat(keyCommands, dumpCommands, sortCommands, objectCommands)},
		{"string", slices.Concat(stringCommands, lcsCommands)},
		{"list", listCommands},
		{"hash", hashCommands},
		{"set", setCommands},
		{"sorted-set", zsetCommands},
		{"stream", streamCommands},
		{"bitmap", bitmapCommands},
		{"hyperloglog", hyperLogLogCommands},
		{"geo", geoCommands},
		{"bf", bloomCommands},
		{"cf", cuckooCommands},
		{"pubsub", pubSubCommands},
		{"transactions", transactionCommands},
		{"connection", connectionCommands},
		{"server", slices.Concat(databaseCommands, adminCommands, diskCommands, monitorCommands)},
		{"scripting", functionCommands},
	}
}

// table holds the commands, and finds them by name.
type table struct {
	specs []*Spec // by id, subcommands too
	index
}

// newTable copies the groups. Of two commands with one name, the later stays.
func newTable(groups []Group) *table {
	t, ids := new(table), map[string]int{}
	for i := range groups {
		for _, spec := range groups[i].Specs {
			spec.prepare(&groups[i])
			id, seen := ids[spec.Name]
			if !seen {
				id, t.specs = len(t.specs), append(t.specs, nil)
			}
			spec.id, ids[spec.Name], t.specs[id] = id, id, &spec
		}
	}
	for _, spec := range t.specs {
		if name, _, nested := strings.Cut(spec.Name, "|"); nested {
			if id, ok := ids[name]; ok {
				t.specs[id].subcommands = append(t.specs[id].subcommands, spec)
			}
		}
	}
	t.index = newIndex(t.topLevel())
	return t
}

// prepare fills in what a table's copy of a Spec needs.
func (s *Spec) prepare(group *Group) {
	s.Name, s.group, s.subcommands, s.subindex = strings.ToLower(s.Name), group, nil, nil
	s.word = spell(s.Name[strings.IndexByte(s.Name, '|')+1:])
	if s.unary != nil || s.binary != nil || s.ternary != nil {
		s.others, s.Run = s.Run, s.runByCount
	}
}

// surround applies an [Extension.Around], unless that is nil.
func (t *table) surround(around func(*Call, func(*Call) Reply) Reply) {
	for _, spec := range t.specs {
		if run := spec.Run; around != nil && run != nil && spec.Flags&(Write|MayReplicate) != 0 {
			spec.Run = func(c *Call) Reply { return around(c, run) }
		}
	}
}

// named returns a command that is not a subcommand, or nil.
func (t *table) named(name string) *Spec { return t.lookup([]string{name}) }

// find returns the command that args call for. If they cannot run, it returns an
// error reply too; the Spec is then nil if there is no such command.
func (t *table) find(args []string) (*Spec, Reply) {
	switch spec := t.lookup(args); {
	case spec.runs(len(args)):
		return spec, Reply{}
	case spec != nil:
		return spec, errArity(spec.Name)
	case len(args) == 0:
		return nil, errUnknown([]string{""})
	case t.named(args[0]) != nil:
		return nil, errUnknownSubcommand(args)
	}
	return nil, errUnknown(args)
}
