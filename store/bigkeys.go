package store

import (
	"context"
	"runtime"
	"strings"

	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/internal/topk"
	"github.com/marrow/marrow/object"
)

// BigKeysArgs says which keys [DB.BigKeys] is to find. The zero value asks for the ten that take the most memory.
type BigKeysArgs struct {
	Count int         // 0 means 10
	ByLen bool        // rank by BigKey.Len, and not by Bytes
	Type  object.Type // unless empty, only keys of this type, in any letter case
	Match string      // unless empty, only keys that match this glob pattern
}

// BigKey describes a key by its size.
type BigKey struct {
	DB       int
	Key      string
	Type     object.Type
	Encoding object.Encoding
	Len      int64 // a collection's items, or a string's bytes
	Bytes    int64 // as [DB.MemoryUsage]
}

// BigKeys returns the largest keys of all databases, largest first, as redis-cli's --memkeys and --bigkeys do.
//
// It looks at every key, a few hundred to each hold of a lock, and keeps only the winners. That is no use of a key, and
// no hit. As in [DB.Scan], a key that is written meanwhile is seen as it was at some time during the call.
func (db *DB) BigKeys(ctx context.Context, args BigKeysArgs) ([]BigKey, error) {
	count, err := scanCount(int64(args.Count))
	switch {
	case err != nil:
		return nil, err
	case db.tx != nil:
		return nil, errInTransaction
	}
	e, found := db.engine, topk.NewLargest[BigKey](count)
	for sh := range e.each(e.allShards()) {
		for sp := range e.spacesOf(sh) {
			for cursor, more := uint64(0), true; more; more = cursor != 0 {
				if err := context.Cause(ctx); err != nil {
					return nil, err
				}
				cursor = db.weighSome(sh, sp, cursor, &args, found)
				found.Prune()
				runtime.Gosched()
			}
		}
	}
	if e.closed.Load() {
		return nil, e.whyClosed()
	}
	return found.Sorted(), nil
}

// weighSome does one hold's worth of a scan, and returns the next cursor.
func (c *commands) weighSome(sh *shard, sp *space, cursor uint64, args *BigKeysArgs, found *topk.Largest[BigKey]) uint64 {
	defer c.holdShard(sh.index).done()
	left := 256
	visit := func(entry *record.Entry) {
		if left--; args.Type != "" && !strings.EqualFold(string(args.Type), string(typeOf(entry))) {
			return
		}
		score := sp.memoryOf(entry)
		if args.ByLen {
			score = c.engine.lenOf(entry)
		}
		if found.Wants(score) && matches(args.Match, entry.Key()) && !c.expired(entry) {
			found.Add(score, BigKey{
				DB: sp.db, Key: strings.Clone(entry.Key()), Type: typeOf(entry), Encoding: encodingOf(entry),
				Len: c.engine.lenOf(entry), Bytes: sp.memoryOf(entry),
			})
		}
	}
	for more := true; more; more = cursor != 0 && left > 0 {
		cursor = sp.table.Scan(cursor, visit)
	}
	return cursor
}

func (e *engine) lenOf(entry *record.Entry) int64 {
	if t, err := textOf(entry); err == nil {
		return int64(t.len())
	}
	return int64(e.objectOf(entry).Len())
}
