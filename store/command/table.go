package command

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"github.com/marrow/marrow/internal/mem"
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
			spec.prepare(&groups[i])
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

// prepare fills in what a table's copy of a Spec needs.
func (s *Spec) prepare(group *Group) {
	s.Name, s.group, s.subcommands = strings.ToLower(s.Name), group, nil
	s.word = s.Name[strings.IndexByte(s.Name, '|')+1:]
	s.ends, s.plain = endsOf(s.word), len(s.word) <= 8 && strings.Trim(s.word, "abcdefghijklmnopqrstuvwxyz") == ""
	if s.unary != nil || s.binary != nil {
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

func (t *table) slot(name string) **Spec {
	ends := endsOf(name)
	for i := (ends + uint64(len(name))) * 0x9e3779b97f4a7c15 >> 40; ; i++ {
		slot := &t.slots[i&uint64(len(t.slots)-1)]
		if spec := *slot; spec == nil || spec.resembles(name, ends) && (spec.plain || is(name, spec.word)) {
			return slot
		}
	}
}

func (s *Spec) resembles(word string, ends uint64) bool {
	return s.ends == ends && len(s.word) == len(word)
}

// endsOf packs the first and last four bytes of a name, with letters in lower case.
func endsOf(name string) uint64 {
	const lower = 0x2020202020202020
	switch b := mem.Bytes(name); {
	case len(b) >= 4:
		return uint64(binary.LittleEndian.Uint32(b)) | uint64(binary.LittleEndian.Uint32(b[len(b)-4:]))<<32 | lower
	case len(b) > 0:
		return uint64(b[0]) | uint64(b[len(b)/2])<<8 | uint64(b[len(b)-1])<<16 | lower
	}
	return lower
}

// named returns a command that is not a subcommand, or nil.
func (t *table) named(name string) *Spec { return *t.slot(name) }

func (s *Spec) subcommand(name string) *Spec {
	ends := endsOf(name)
	for _, sub := range s.subcommands {
		if sub.resembles(name, ends) && (sub.plain || is(name, sub.word)) {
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
