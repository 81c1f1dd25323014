package command

import (
	"math/bits"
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

// table finds commands by name, in any letter case, without allocating.
type table struct {
	specs []*Spec // by id, subcommands too
	slots []*Spec // open addressing, at most a quarter full
}

// newTable copies the groups. Of two commands with one name, the later stays.
func newTable(groups []Group) *table {
	t, ids := new(table), map[string]int{}
	for i := range groups {
		for _, spec := range groups[i].Specs {
			spec.Name, spec.group, spec.subcommands = strings.ToLower(spec.Name), &groups[i], nil
			id, seen := ids[spec.Name]
			if !seen {
				id, t.specs = len(t.specs), append(t.specs, nil)
			}
			spec.id, ids[spec.Name], t.specs[id] = id, id, &spec
		}
	}
	t.slots = make([]*Spec, 4<<bits.Len(uint(len(t.specs))))
	for _, spec := range t.specs {
		if name, _, nested := strings.Cut(spec.Name, "|"); !nested {
			*t.slot(name) = spec
		} else if id, ok := ids[name]; ok {
			t.specs[id].subcommands = append(t.specs[id].subcommands, spec)
		}
	}
	return t
}

// surround applies an [Extension.Around], unless that is nil.
func (t *table) surround(around func(*Call, func(*Call) Reply) Reply) {
	for _, spec := range t.specs {
		if run := spec.Run; around != nil && run != nil && spec.Flags&(Write|MayReplicate) != 0 {
			spec.Run = func(c *Call) Reply { return around(c, run) }
		}
	}
}

func (t *table) slot(name string) **Spec {
	hash := uint32(len(name))
	for i := range min(len(name), 24) {
		hash = (hash ^ uint32(name[i]|0x20)) * 0x01000193
	}
	for i := hash >> 16; ; i++ {
		if slot := &t.slots[i&uint32(len(t.slots)-1)]; *slot == nil || is(name, (*slot).Name) {
			return slot
		}
	}
}

// named returns a command that is not a subcommand, or nil.
func (t *table) named(name string) *Spec { return *t.slot(name) }

func (s *Spec) subcommand(name string) *Spec {
	for _, sub := range s.subcommands {
		if is(name, sub.Name[len(s.Name)+1:]) {
			return sub
		}
	}
	return nil
}

// lookup returns the command or subcommand that args name, or nil.
func (t *table) lookup(args []string) *Spec {
	if len(args) == 0 {
		return nil
	}
	spec := t.named(args[0])
	if spec != nil && spec.subcommands != nil && len(args) > 1 {
		return spec.subcommand(args[1])
	}
	return spec
}

// runnable is find for a caller that has no use for the error.
func (t *table) runnable(args []string) *Spec {
	if spec := t.lookup(args); spec != nil && spec.accepts(len(args)) && spec.Run != nil {
		return spec
	}
	return nil
}

// find returns the command that args call for. If they cannot run, it returns an
// error reply too; the Spec is then nil if there is no such command.
func (t *table) find(args []string) (*Spec, Reply) {
	if spec := t.runnable(args); spec != nil {
		return spec, Reply{}
	}
	switch spec := t.lookup(args); {
	case spec != nil:
		return spec, errArity(spec.Name)
	case len(args) == 0:
		return nil, errUnknown([]string{""})
	case t.named(args[0]) != nil:
		return nil, errUnknownSubcommand(args)
	}
	return nil, errUnknown(args)
}
