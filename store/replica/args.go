package replica

import (
	"slices"
	"strings"

	"github.com/marrow/marrow/internal/slot"
)

// is reports whether a word of a command is the given one, in any letter case.
func is(name, lower string) bool { return len(name) == len(lower) && strings.EqualFold(name, lower) }

func isAny(name string, lower ...string) bool {
	return slices.ContainsFunc(lower, func(other string) bool { return is(name, other) })
}

// slotOf returns the slot of a write's keys, which a Cluster makes sure is one.
func slotOf(args []string) int {
	if len(args) > 2 && isAny(args[0], "xgroup", "bitop", "msetex", "lmpop", "zmpop", "pfdebug") {
		return slot.Of(args[2])
	}
	return slot.Of(args[1])
}

func isDelete(args []string) bool { return len(args) > 1 && isAny(args[0], "del", "unlink") }
