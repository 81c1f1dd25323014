package command

import (
	"errors"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
)

func debugReload(c *Call, args []string) Reply {
	for _, arg := range args {
		if !containsWord([]string{"MERGE", "NOFLUSH", "NOSAVE"}, arg) {
			return Errorf("ERR DEBUG RELOAD only supports the MERGE, NOFLUSH and NOSAVE options.")
		}
	}
	if containsWord(args, "NOSAVE") || containsWord(args, "NOFLUSH") && !containsWord(args, "MERGE") {
		return Errorf("ERR DEBUG RELOAD cannot load dump.rdb into a running store: NOSAVE, and NOFLUSH without MERGE, are not supported")
	}
	for index, keys := range c.everyKey() {
		db, err := c.DB.Select(index)
		for i := 0; i < len(keys) && err == nil; i++ {
			// One key at a time, so that the log never holds the whole store as one unit.
			err = db.Atomic(keys[i:i+1], func(tx *store.Tx) error { return reload(tx, keys[i]) })
		}
		if err != nil {
			return Fail(err)
		}
	}
	if disk := c.engine.disk; disk != nil {
		return done(disk.Save(c.InTx))
	}
	return OK()
}

// everyKey returns the keys of each database that has any, even those that have expired.
func (c *Call) everyKey() map[int][]string {
	keys := map[int][]string{}
	c.unnoticed(func(tx *store.Tx) Reply {
		for view, names := range keysByDatabase(tx) {
			keys[view.Index()] = names
		}
		return OK()
	})
	return keys
}

// reload replaces a value with what a snapshot of it would load as.
func reload(tx *store.Tx, key string) error {
	bridge.Overdraw(tx)
	value, expireAt, err := tx.Export(key)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	payload, err := rdb.Dump(value, 0)
	if err != nil {
		return err
	}
	if value, err = rdb.Restore(payload, new(tx.Options().Encodings)); err != nil {
		return err
	}
	return tx.Import(key, value, expireAt)
}

func debugLoadAOF(c *Call, _ []string) Reply {
	switch {
	case !c.engine.diskState().Logs:
		return Errorf("ERR DEBUG LOADAOF needs a store with an append-only file")
	case c.InTx:
		return errNotInMulti
	}
	return done(c.engine.disk.Replay(c.Context, c.DB))
}
