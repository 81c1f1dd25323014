package store

import (
	"iter"
	"math"
	"strings"

	"github.com/marrow/marrow/internal/glob"
	"github.com/marrow/marrow/internal/record"
)

// pageSize is how many items an iterator fetches under one hold of a lock.
const pageSize = 128

// keyOf returns a key to hand out. It is copied if lending it would keep a large value alive.
func keyOf(entry *record.Entry) string {
	if key, _, ok := entry.Short(); ok {
		entry.Mark(entry.Usage(), true)
		return key
	}
	return strings.Clone(entry.Key())
}

// matches applies the pattern of a scan, in which "" means everything.
func matches(pattern, s string) bool {
	return pattern == "" || pattern == "*" || glob.Match(pattern, s)
}

// scanCount checks the count of a scan, in which 0 means Redis's default.
func scanCount(count int64) (int, error) {
	switch {
	case count < 0:
		return 0, errNegativeCount
	case count == 0:
		return 10, nil
	}
	return int(min(count, math.MaxInt32)), nil
}

// appendFound adds to a page of a scan, which it allocates once if the scan visits about count of size items.
func appendFound[T any](page []T, item T, count, size int) []T {
	const overshoot = 8
	if page == nil {
		page = make([]T, 0, min(size, min(count, pageSize)+overshoot))
	}
	return append(page, item)
}

// paged turns a scan into an iterator that holds no lock while the loop body runs. An error comes last.
func paged[T any](scan func(cursor uint64) ([]T, uint64, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for cursor := uint64(0); ; {
			page, next, err := scan(cursor)
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range page {
				if !yield(item, nil) {
					return
				}
			}
			if cursor = next; cursor == 0 {
				return
			}
		}
	}
}

// Keys returns the keys that match a glob pattern, such as "user:*", in no order.
// It holds up every other caller while it runs; [DB.KeysSeq] does not.
func (c *commands) Keys(pattern string) (keys []string, err error) {
	err = c.transact(wholeStore, shared, func(c *commands) error {
		for entry := range c.live {
			if pattern == "*" || glob.Match(pattern, entry.Key()) {
				keys = append(keys, keyOf(entry))
			}
		}
		return nil
	})
	return keys, err
}

// KeysSeq yields the keys of a whole [DB.Scan]. The loop body may use the store. An error ends the loop.
func (c *commands) KeysSeq(match string) iter.Seq2[string, error] {
	return paged(func(cursor uint64) ([]string, uint64, error) { return c.Scan(cursor, match, pageSize) })
}

// Scan looks at about count keys (0 means 10), and returns those that match a glob
// pattern ("" means all) with the cursor for the next call. Start with cursor 0 and
// stop when 0 comes back; a page before that may be empty. A key that is present
// throughout is returned exactly once.
func (c *commands) Scan(cursor uint64, match string, count int64) (keys []string, next uint64, err error) {
	return c.ScanType(cursor, match, count, "")
}

// ScanType is [DB.Scan] for keys of one [DB.Type], in any letter case.
func (c *commands) ScanType(cursor uint64, match string, count int64, keyType string) (keys []string, next uint64, err error) {
	left, err := scanCount(count)
	if err != nil {
		return nil, 0, err
	}
	if c.tx != nil {
		if err := c.tx.coversAll(nil); err != nil {
			return nil, 0, err
		}
	}
	var overdue []string
	defer func() {
		for _, key := range overdue {
			c.reap(c.engine.hash(key), key)
		}
	}()
	visit := func(entry *record.Entry) {
		switch left--; {
		case !matches(match, entry.Key()):
		case c.expired(entry):
			if !c.engine.isHeld() {
				overdue = append(overdue, keyOf(entry))
			}
		case keyType == "" || strings.EqualFold(keyType, string(typeOf(entry))):
			keys = appendFound(keys, keyOf(entry), max(left, 0), pageSize)
		}
	}
	const cursorBits = 38 // a shard's own cursor, below the shard's number
	for shards := uint64(len(c.spaces)); cursor>>cursorBits < shards; {
		if left <= 0 {
			return keys, cursor, nil
		}
		i := cursor >> cursorBits
		position := c.scanShard(int(i), cursor&(1<<cursorBits-1), &left, visit)
		if cursor = i<<cursorBits | position; position == 0 {
			cursor += 1 << cursorBits
		}
	}
	if c.engine.closed.Load() {
		return nil, 0, c.engine.whyClosed()
	}
	return keys, 0, nil
}

// scanShard goes on with a shard's scan until it ends, or visit has counted left down to 0.
func (c *commands) scanShard(i int, position uint64, left *int, visit func(*record.Entry)) uint64 {
	defer c.holdShard(i).done()
	for table := &c.spaces[i].table; table.Len() > 0; {
		if position = table.Scan(position, visit); position == 0 || *left <= 0 {
			return position
		}
	}
	return 0
}
