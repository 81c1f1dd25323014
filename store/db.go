package store

import "github.com/marrow/marrow/internal/bridge"

// Databases is the number of databases in a store, as in Redis.
const Databases = 16

// DB is one database of a store. [Open] gives number 0, and [DB.Select] the others.
type DB struct{ commands }

// commands carries every command, for both [DB] and [Tx].
type commands struct {
	engine *engine
	spaces []space // this database's share of each shard
	db     int
	tx     *txn // nil unless locks are already held
	owner  bool // closing it closes the store
	upkeep bool // see [commands.housekeeping]
	anchor
}

// anchor is embedded under a name that keeps it out of the API.
type anchor = bridge.Anchor

func (c *commands) caller() bridge.Caller { return bridge.CallerAt(&c.anchor) }

func (e *engine) view(db int) commands {
	return commands{engine: e, spaces: e.database(db), db: db, anchor: bridge.NewAnchor(e)}
}

// Open returns an empty store, or an error that names a bad option. Close it when
// done: while any key has a TTL, a timer keeps the store from being collected.
func Open(opts Options) (*DB, error) {
	opts = opts.withDefaults()
	if err := opts.validate(); err != nil {
		return nil, err
	}
	db := &DB{newEngine(opts).view(0)}
	db.owner = true
	return db, nil
}

// Close waits for running commands and sweeps, and frees every key without calling
// OnRemove. Blocked callers and subscribers get [ErrClosed].
// A second call does nothing, and nor does closing a view from [DB.Select].
func (db *DB) Close() error {
	switch {
	case !db.owner:
	case db.engine.closer != nil:
		return db.engine.closer()
	default:
		db.engine.close()
	}
	return nil
}

// InterceptClose is for the bridge.
func (e *engine) InterceptClose(closer func() error) (closeStore func()) {
	e.closer = closer
	return e.close
}

// Select returns a view of another database, from 0 to 15. All share one budget.
func (db *DB) Select(index int) (*DB, error) {
	fixed := db.engine.fixed.Load()
	c, err := db.in(index)
	if err != nil {
		return nil, err
	}
	if e := db.engine; e.fixed.Load() > fixed && db.tx == nil { // a new database takes some room
		var g grant
		e.guard.check()
		e.repay(nil, &g)
		e.finish(&g)
	}
	return &DB{commands: c}, nil
}

// in returns the same commands, under the same locks, for another database.
func (c *commands) in(index int) (commands, error) {
	switch {
	case c.engine.closed.Load():
		return commands{}, c.engine.whyClosed()
	case index < 0 || index >= Databases:
		return commands{}, invalid("database index is not between 0 and 15")
	}
	return commands{engine: c.engine, spaces: c.engine.database(index), db: index, tx: c.tx, anchor: c.anchor}, nil
}

// Index returns the number of the database that the commands act on.
func (c *commands) Index() int { return c.db }
