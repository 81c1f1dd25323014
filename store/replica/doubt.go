package replica

import (
	"errors"
	"slices"
	"strings"

	"github.com/marrow/marrow/internal/slot"
)

var (
	errRangeInDoubt = errors.New("a ZRANGESTORE had a negative offset, so the primary is copied again")
	errStoreInDoubt = errors.New("a GEORADIUS named a destination in another slot, so the shard is copied again")
)

// distrust makes the next sync a full one. Until then nobody catches up with the link, and its lag grows.
func (p *player) distrust() { p.update(func(progress *progress) { progress.ID = "" }) }

// vet ends the connection before a command whose words do not tell what it did on the primary.
func (p *player) vet(args []string) (err error) {
	switch {
	case storesFromNegativeOffset(args):
		err = errRangeInDoubt
	case p.shard != nil && slices.ContainsFunc(radiusTargets(args), func(key string) bool { return slot.Of(key) != slotOf(args) }):
		err = errStoreInDoubt
	default:
		return nil
	}
	p.distrust()
	return err
}

// storesFromNegativeOffset finds a range that Valkey 9.1 counts from the far end of a skiplist, and takes as empty in a listpack.
// Which of the two the primary has depends on its settings and on the key's past.
func storesFromNegativeOffset(args []string) bool {
	if !is(args[0], "zrangestore") {
		return false
	}
	for i := 5; i+1 < len(args); i++ {
		if is(args[i], "limit") && strings.HasPrefix(args[i+1], "-") {
			return true
		}
	}
	return false
}

// radiusTargets returns each destination that a GEORADIUS names. It writes the last, which COMMAND GETKEYS may leave out,
// and which Redis 8.8 then lets lie in any slot.
func radiusTargets(args []string) (keys []string) {
	if !is(args[0], "georadius") && !is(args[0], "georadiusbymember") {
		return nil
	}
	for i := 5; i+1 < len(args); i++ {
		if isAny(args[i], "store", "storedist") {
			i++
			keys = append(keys, args[i])
		}
	}
	return keys
}
