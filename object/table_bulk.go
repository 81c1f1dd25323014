package object

import (
	"iter"
	"runtime"
	"slices"
)

// Work on many items of a table goes a batch at a time. Each kind of load has a short loop of its own, so that
// the cache misses overlap. A table of up to cachedItems is likely to have none.
const (
	batchLen    = 32
	cachedItems = 4 << 10
)

// warm loads some items into the cache.
func (t *itemTable) warm(batch []tableItem) {
	if t.items.Len() <= cachedItems {
		return
	}
	var sum byte
	for _, it := range batch {
		sum += it.p.Bytes(1)[0]
	}
	runtime.KeepAlive(sum) // or the compiler drops the loads
}

// appendItems appends parts of those items that have no deadline before now.
func (t *itemTable) appendItems(dst []string, batch []tableItem, parts Parts, now int64) []string {
	t.warm(batch)
	if t.arity == setArity {
		dst = reserve(dst, len(batch))
		added := lengthen(&dst, len(batch))
		for i, it := range batch {
			added[i] = t.key(it)
		}
		return dst
	}
	for _, it := range batch {
		if now != longAgo && overdue(t.deadline(it), now) {
			continue
		}
		key, value := t.read(it)
		if parts&Fields != 0 {
			dst = append(dst, detach(key, value))
		}
		if parts&Values != 0 {
			dst = append(dst, value)
		}
	}
	return dst
}

// batches yields all the items, in a slice that it reuses.
func (t *itemTable) batches() iter.Seq[[]tableItem] {
	return func(yield func([]tableItem) bool) {
		batch := make([]tableItem, 0, 2*batchLen)
		for run := range t.items.Runs() {
			if len(batch)+len(run) > cap(batch) {
				if !yield(batch) {
					return
				}
				batch = batch[:0]
			}
			batch = append(batch, run...)
		}
		yield(batch)
	}
}

// appendAll is appendItems for the whole table.
func (t *itemTable) appendAll(dst []string, parts Parts, now int64) []string {
	for batch := range t.batches() {
		dst = t.appendItems(dst, batch, parts, now)
	}
	return dst
}

// appendPage is appendItems for about count items from the cursor on. It returns the next cursor.
func (t *itemTable) appendPage(dst []string, cursor uint64, count int, parts Parts, now int64) ([]string, uint64) {
	batch, cursor := t.step(make([]tableItem, 0, 2*batchLen), cursor)
	for cursor != 0 && len(batch) < count {
		batch, cursor = t.step(batch, cursor)
	}
	return t.appendItems(slices.Grow(dst, len(batch)*parts.len()), batch, parts, now), cursor
}

// hashAll appends the hashes of a batch of keys, and loads their buckets into the cache.
func (t *itemTable) hashAll(hashes []uint64, keys []string) []uint64 {
	for _, key := range keys {
		hashes = append(hashes, t.hash(key))
	}
	if t.items.Cap() > cachedItems {
		t.items.Prefetch(hashes)
	}
	return hashes
}

// insertAll is insert for a set's members.
func (t *itemTable) insertAll(keys []string) {
	for batch := range slices.Chunk(keys, batchLen) {
		for i, hash := range t.hashAll(make([]uint64, 0, batchLen), batch) {
			t.items.Insert(hash, t.allocate(hash, batch[i], ""))
		}
	}
}

// filter deletes from keys those that the table lacks, or with keep false, those that it has.
func (t *itemTable) filter(keys []string, keep bool) []string {
	n := 0
	for i, key := range keys {
		if i%batchLen == 0 && t.items.Len() > cachedItems {
			hashes := t.hashAll(make([]uint64, 0, batchLen), keys[i:min(i+batchLen, len(keys))])
			t.warm(t.guessAll(make([]tableItem, 0, batchLen), hashes))
		}
		if it, _ := t.locate(t.hash(key), key); (it != nil) == keep {
			keys[n] = key
			n++
		}
	}
	clear(keys[n:])
	return keys[:n]
}

// guessAll appends the items that searches for these hashes will look at first.
func (t *itemTable) guessAll(batch []tableItem, hashes []uint64) []tableItem {
	for _, hash := range hashes {
		if it, _ := t.items.Guess(hash); it != nil {
			batch = append(batch, *it)
		}
	}
	return batch
}
