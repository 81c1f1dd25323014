package command

import (
	"slices"

	"github.com/marrow/marrow/internal/num"
)

// KeySpec says where some of a command's keys are. Indexes count the name as 0.
type KeySpec struct {
	Access Access

	// The keys start at First, or with a Keyword, just after its first use from there on.
	First   int
	Keyword string

	// With Counted, that argument is the number of keys that follow it. Otherwise the
	// last key is Last arguments further on, or if that is negative, so far from the end.
	Counted bool
	Last    int
	Step    int  // 0 means 1
	Half    bool // only the first half are keys, as in XREAD

	// Find replaces all of that for a command, such as SORT, that has to be parsed. It returns indexes.
	Find func(args []string) []int
}

// Access is what a command does to a key: the flags of Redis's key specifications, in its order.
type Access uint16

// One of the first four, with any of the rest.
const (
	KeyRO Access = 1 << iota
	KeyRW
	KeyOW
	KeyRM
	KeyAccess
	KeyUpdate
	KeyInsert
	KeyDelete
	KeyNotKey // a shard channel
	KeyIncomplete
	KeyVariable
)

// The usual accesses.
const (
	peeks      = KeyRO // learns only about the value, as its length
	reads      = KeyRO | KeyAccess
	updates    = KeyRW | KeyUpdate
	modifies   = KeyRW | KeyAccess | KeyUpdate
	inserts    = KeyRW | KeyInsert
	deletes    = KeyRW | KeyDelete
	pops       = KeyRW | KeyAccess | KeyDelete
	overwrites = KeyOW | KeyUpdate
)

// oneKey is for a command whose only key is its first argument.
func oneKey(access Access) []KeySpec { return []KeySpec{{Access: access, First: 1}} }

// twoKeys is for a command whose keys are its first two arguments.
func twoKeys(first, second Access) []KeySpec {
	return []KeySpec{{Access: first, First: 1}, {Access: second, First: 2}}
}

// allKeys is for a command whose arguments are all keys.
func allKeys(access Access) []KeySpec { return []KeySpec{{Access: access, First: 1, Last: -1}} }

// countedKeys is for a command whose keys follow their number, which is at this index.
func countedKeys(access Access, at int) []KeySpec {
	return []KeySpec{{Access: access, First: at, Counted: true}}
}

// keysThenTimeout is for a blocking pop.
var keysThenTimeout = []KeySpec{{Access: pops, First: 1, Last: -2}}

// secondKey is for a subcommand whose only key is its first argument.
func secondKey(access Access) []KeySpec { return []KeySpec{{Access: access, First: 2}} }

// eachKey visits the index of each key, and reports whether the arguments have the shape that it expects.
func (k *KeySpec) eachKey(args []string, visit func(i int)) bool {
	if k.Find != nil {
		for _, i := range k.Find(args) {
			visit(i)
		}
		return true
	}
	first, step := k.First, max(k.Step, 1)
	if k.Keyword != "" {
		for first < len(args) && !is(args[first], k.Keyword) {
			first++
		}
		if first++; first >= len(args) {
			return true
		}
	}
	last := first + k.Last
	switch {
	case first >= len(args):
		return k.Last < 0 && !k.Counted && !k.Half // an open-ended list may be empty
	case k.Counted:
		n, ok := num.ParseInt(args[first])
		if !ok || n < 0 || n > int64((len(args)-first-1)/step) {
			return false
		}
		first, last = first+1, first+int(n)*step
	case k.Half:
		last = first + (len(args)-first)/2 - 1
	case k.Last < 0:
		last = len(args) + k.Last
	}
	for i := first; i <= min(last, len(args)-1); i += step {
		visit(i)
	}
	return last < len(args)
}

// ambiguous reports whether the keyword comes more than once. The first may then be a
// name, such as that of a consumer, or be overruled by the last, as GEORADIUS's STORE is.
func (k *KeySpec) ambiguous(args []string) bool {
	if k.Keyword == "" {
		return false
	}
	i := slices.IndexFunc(args, func(arg string) bool { return is(arg, k.Keyword) })
	return i >= 0 && containsWord(args[i+1:], k.Keyword)
}

// appendKeys appends the keys that a call names, and reports whether it is sure to have found them all.
func (s *Spec) appendKeys(keys, args []string) (_ []string, ok bool) {
	ok = true
	for i := range s.Keys {
		if k := &s.Keys[i]; k.Access&KeyNotKey == 0 {
			ok = k.eachKey(args, func(i int) { keys = append(keys, args[i]) }) && !k.ambiguous(args) && ok
		}
	}
	return keys, ok
}
