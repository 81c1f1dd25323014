package replica

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// In two cases a shard's stream does not tell what became of its keys. The shard is then copied again.
var (
	errSortInDoubt   = errors.New("a SORT read keys of a slot that two shards share, so the shard is copied again")
	errImportInDoubt = errors.New("an import left its stream's database in doubt, so the shard is copied again")
)

// readsByPattern reports whether a command may read keys that it does not name, and so another shard's copies.
func readsByPattern(args []string) bool {
	return is(args[0], "sort") && slices.ContainsFunc(args[2:], func(arg string) bool { return strings.Contains(arg, "*") })
}

// checked ends the connection if a command may have come out differently here.
func (p *player) checked(err error) error {
	if err != nil || !p.inDoubt {
		return err
	}
	p.distrust()
	return errSortInDoubt
}

// screen reports whether to pass over a command. Valkey 9.1 relays the SELECTs of an atomic import among its own, and
// goes on as if it had not. So on a shard that uses several databases, nothing can be applied until the import is over.
func (p *player) screen(args []string) (skip bool, err error) {
	s := p.shard
	if s == nil {
		return false, nil
	}
	ends := false
	switch name := args[0]; {
	case is(name, "select"):
		s.manyDatabases = s.manyDatabases || len(args) > 1 && args[1] != "0"
	case is(name, "cluster") && len(args) > 2 && is(args[1], "syncslots") && !is(args[2], "conf"): // CONF is all that Redis sends
		s.importing, ends = true, is(args[2], "finish")
	}
	if s.importing && s.manyDatabases && !p.muted {
		p.muted = true
		p.distrust()
	}
	if s.importing = s.importing && !ends; ends && p.muted {
		return true, errImportInDoubt
	}
	return p.muted && !isAny(args[0], "replconf", "cluster"), nil
}

// splitMSetEx returns a command for each key. Valkey 9.1 takes an MSETEX whatever its keys' slots, and whoever owns them.
func splitMSetEx(args []string) (each [][]string) {
	count, err := strconv.Atoi(args[1])
	if err != nil || count < 1 || count > (len(args)-2)/2 {
		return [][]string{args} // which fails
	}
	end := 2 + 2*count
	options := slices.DeleteFunc(slices.Clone(args[end:]), func(arg string) bool { return isAny(arg, "nx", "xx") }) // they held
	for pair := range slices.Chunk(args[2:end], 2) {
		each = append(each, slices.Concat([]string{args[0], "1"}, pair, options))
	}
	return each
}
