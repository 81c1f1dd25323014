package bridge

import (
	"context"

	"github.com/marrow/marrow/rdb"
)

type snapshotter interface {
	Snapshot(ctx context.Context, w *rdb.Writer, atCut func(changes int64)) error
	Rereads() int64
}

// Snapshot writes every key of a store as of one instant, while writes go on. Keys that have expired but are not
// yet freed are included. It does not close w, which writers that it slows down may call too, one at a time.
//
// At that instant it calls atCut with every shard locked, and with the store's count of changes.
// It waits for any other snapshot, and must not be called inside a transaction. Closing the store ends it with an error.
func Snapshot(ctx context.Context, v View, w *rdb.Writer, atCut func(changes int64)) error {
	return EngineOf(v).(snapshotter).Snapshot(ctx, w, atCut)
}

// Rereads counts the times that a stream's consumer was given its pending entries again.
// A snapshot shows that, though the store's count of changes leaves it out, as Redis's does.
func Rereads(v View) int64 { return EngineOf(v).(snapshotter).Rereads() }
