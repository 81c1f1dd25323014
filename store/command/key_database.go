package command

import (
	"math"

	"github.com/marrow/marrow/store"
)

var databaseCommands = []Spec{
	{Name: "dbsize", Arity: 1, Flags: ReadOnly | Fast | WholeStore, Run: dbSize},
	{Name: "flushall", Arity: -1, Flags: Write | Dangerous | WholeStore, Run: flushAll},
	{Name: "flushdb", Arity: -1, Flags: Write | Dangerous | WholeStore, Run: flushing((*store.DB).FlushDB)},
	{Name: "swapdb", Arity: 3, Flags: Write | Fast | Dangerous | WholeStore, Run: swapDB},
}

var (
	errNoSuchDB = Errorf("ERR DB index is out of range")
	errFirstDB  = Errorf("ERR invalid first DB index")
	errSecondDB = Errorf("ERR invalid second DB index")
)

func isDatabase(index int64) bool { return index >= 0 && index < store.Databases }

// database reads the index of one that exists.
func (p *parser) database() int {
	index := p.ranged(math.MinInt32, math.MaxInt32)
	p.require(isDatabase(index), errNoSuchDB)
	return int(index)
}

func dbSize(c *Call) Reply { return integer(c.DB.DBSize()) }

// flushing leaves the keys to the collector, with SYNC or ASYNC. As in Redis,
// they count as freed lazily unless a transaction has asked for SYNC, the default.
func flushing(flush func(*store.DB) error) func(*Call) Reply {
	return func(c *Call) Reply {
		p := c.parse(1)
		async := !p.word("SYNC") && p.word("ASYNC")
		if !p.end() {
			return p.err
		}
		if c.conn == nil || c.InTx && !async {
			return done(flush(c.DB))
		}
		return done(c.DB.AtomicAll(func(tx *store.Tx) error {
			before, _ := tx.Stats() // it fails only without the whole store
			err := flush((*store.DB)(tx))
			after, _ := tx.Stats()
			c.engine.lazyFreed.Add(before.Keys - after.Keys)
			return err
		}))
	}
}

func flushAll(c *Call) Reply {
	reply := flushing((*store.DB).FlushAll)(c)
	if !reply.IsError() && c.engine.diskState().HasSaveRules {
		_ = c.engine.disk.Save(c.InTx) // the keys are gone either way, and INFO shows a failure
	}
	return reply
}

func swapDB(c *Call) Reply {
	p := c.parse(1)
	first, second := p.intIn(math.MinInt32, math.MaxInt32, errFirstDB), p.intIn(math.MinInt32, math.MaxInt32, errSecondDB)
	if p.require(isDatabase(first) && isDatabase(second), errNoSuchDB); p.failed() {
		return p.err
	}
	return done(c.DB.SwapDB(int(first), int(second)))
}
