package command

import (
	"errors"

	"github.com/marrow/marrow/store"
)

var hyperLogLogCommands = []Spec{
	{Name: "pfadd", Arity: -2, Flags: Write | DenyOOM | Fast, Keys: oneKey(inserts), binary: pfAddOne, Run: pfAdd},
	{Name: "pfcount", Arity: -2, Flags: ReadOnly | MayReplicate, Keys: allKeys(KeyRW | KeyAccess), unary: pfCountOne, Run: pfCount},
	{Name: "pfmerge", Arity: -2, Flags: Write | DenyOOM, Run: pfMerge,
		Keys: []KeySpec{{Access: inserts | KeyAccess, First: 1}, {Access: reads, First: 2, Last: -1}}},
	{Name: "pfdebug", Arity: 3, Flags: Write | DenyOOM | Admin, Keys: []KeySpec{{Access: KeyRW | KeyAccess, First: 2}}, Run: pfDebug},
	{Name: "pfselftest", Arity: 1, Flags: Admin, Run: pfSelfTest},
}

var errCorruptHLL = Errorf("INVALIDOBJ Corrupted HLL object detected")

// unlessHLL is unless with the errors of a HyperLogLog.
func unlessHLL(err error, r Reply) Reply {
	switch {
	case err == nil:
		return r
	case errors.Is(err, store.ErrCorruptHLL):
		return errCorruptHLL
	case errors.Is(err, store.ErrNotHLL):
		return Fail(err).saying(store.ErrWrongType, "WRONGTYPE Key is not a valid HyperLogLog string value.")
	}
	return Fail(err)
}

func hllInteger(n int64, err error) Reply { return unlessHLL(err, Int(n)) }

func pfAddOne(db *store.DB, key, item string) Reply { return hllInteger(db.PFAdd(key, item)) }
func pfAdd(c *Call) Reply                           { return hllInteger(c.DB.PFAdd(c.Args[1], c.Args[2:]...)) }

func pfCountOne(db *store.DB, key string) Reply { return hllInteger(db.PFCount(key)) }
func pfCount(c *Call) Reply                     { return hllInteger(c.DB.PFCount(c.Args[1:]...)) }

func pfMerge(c *Call) Reply { return unlessHLL(c.DB.PFMerge(c.Args[1], c.Args[2:]...), OK()) }
