package persist

import (
	"context"
	"io"
	"maps"
	"strconv"
	"time"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/recovery"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
)

// WriteSnapshot writes every database of any store to w, as an RDB file that shows one instant. Writes to the
// store go on meanwhile, but a slow w slows them, and w must not use the store. Do not call it inside a transaction.
//
// A folder that holds the result as dump.rdb can be opened.
func WriteSnapshot(ctx context.Context, w io.Writer, db *store.DB, opts rdb.WriteOptions) error {
	return snapshot(ctx, w, db, opts, recovery.Note{}, nil)
}

// snapshot calls atCut at that instant, unless it is nil, with the store locked.
func snapshot(ctx context.Context, dst io.Writer, db *store.DB, opts rdb.WriteOptions, note recovery.Note, atCut func(changes int64)) error {
	note.Limits = recovery.LimitsOf(db)
	aux := map[string]string{"ctime": strconv.FormatInt(time.Now().Unix(), 10), recovery.NoteName: note.String()}
	maps.Copy(aux, opts.Aux)
	opts.Aux = aux
	w, err := rdb.NewWriter(dst, opts)
	if err != nil {
		return err
	}
	if atCut == nil {
		atCut = func(int64) {}
	}
	if err := bridge.Snapshot(ctx, db, w, atCut); err != nil {
		return err
	}
	return w.Close()
}
