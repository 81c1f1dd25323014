package persist

import (
	"context"
	"errors"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/recovery"
	"github.com/marrow/marrow/store"
)

// Replay holds the whole store while it reads, or a write that came meanwhile would be lost.
func (d disk) Replay(ctx context.Context, view *store.DB) error {
	release, err := d.db.hold(ctx)
	if err != nil {
		return err
	}
	defer release()
	return view.AtomicAll(func(tx *store.Tx) error {
		logged, err := d.db.readLog(ctx)
		if err != nil {
			return err
		}
		bridge.Overdraw(tx)
		err = tx.FlushAll()
		for index, stats := range logged.Stats().Databases {
			if err == nil && stats.Keys > 0 {
				err = copyDatabase(tx, logged, index)
			}
		}
		return errors.Join(err, logged.Close())
	})
}

func copyDatabase(to *store.Tx, from *store.DB, index int) (err error) {
	if to, err = to.Select(index); err != nil {
		return err
	}
	if from, err = from.Select(index); err != nil {
		return err
	}
	keys, err := from.Keys("*")
	for _, key := range keys {
		value, expireAt, err := from.Export(key)
		if err == nil {
			err = to.Import(key, value, expireAt)
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) { // it has just expired
			return err
		}
	}
	return err
}

// readLog loads the folder into a new store, and changes no file. The caller has the turn, and closes the store.
func (db *DB) readLog(ctx context.Context) (*store.DB, error) {
	if err := db.Sync(); err != nil {
		return nil, err
	}
	files, err := recovery.Survey(db.folder.FS, db.Dir())
	if err != nil {
		return nil, err
	}
	now := db.Options()
	loaded, err := files.Load(ctx, recovery.Options{
		Store:           store.Options{Encodings: now.Encodings, Now: now.Now},
		SkipUnsupported: db.opts.SkipUnsupported,
	})
	if err != nil {
		return nil, err
	}
	loaded.Recovery.Finish(nil)
	return loaded.DB, nil
}
