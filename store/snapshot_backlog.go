package store

import (
	"math/bits"

	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/object"
)

// backlog is what a snapshot has yet to save of one space. Its shard's lock guards it.
//
// A region is a range of hashes, and so means the same keys however the table is resized. A new
// key is written like any other: its region is saved first, and the snapshot never sees it.
type backlog struct {
	snapshot *snapshot
	db       int                       // at the cut
	table    *dict.Table[record.Entry] // the space's, or after a flush, the one that it had

	saved   []uint64 // a bit for each region
	shift   int      // from a position to its region
	walked  int      // words of saved
	pins    map[uint64]*pin
	found   []*record.Entry
	encoded []byte
}

const (
	// A region holds between half of these and all, on average. A write may have to save one, and a walker does 64.
	regionKeys  = 8
	regionBytes = 2 << 10

	// shortestPinned is the size from which a value is not saved along with its neighbours.
	shortestPinned = 4 << 10
)

func newBacklog(s *snapshot, sp *space) *backlog {
	regions := min(max(sp.held.keys/regionKeys, sp.held.bytes/regionBytes), 2*sp.held.keys, 1<<31)
	level := max(bits.Len64(uint64(regions)), 6)
	return &backlog{snapshot: s, db: sp.db, table: &sp.table, saved: make([]uint64, 1<<(level-6)), shift: 32 - level}
}

// preserve comes before any change to the key with this hash, in a space that has a backlog.
// It only pins a large value: see [backlog.guard].
func (b *backlog) preserve(sh *shard, hash uint64) {
	if region := hash >> 32 >> b.shift; b.saved[region/64]>>(region%64)&1 == 0 {
		b.saved[region/64] |= 1 << (region % 64)
		b.find(region, region+1)
		if b.save() {
			b.pace(sh)
		}
	}
}

// pace has a writer that has added to the spool help to empty it, if that is behind.
func (b *backlog) pace(sh *shard) {
	if out := &b.snapshot.out; out.behind() {
		sh.errands = append(sh.errands, errand{pace: out})
	}
}

// advance saves the regions of one more word, and reports false if there was none.
func (b *backlog) advance() bool {
	if b.walked == len(b.saved) {
		return false
	}
	// In reversed bits, as in a scan, so that the file's order suits a table that grows as it is read.
	word := uint64(bits.Reverse32(uint32(b.walked))) * uint64(len(b.saved)) >> 32
	for rest := ^b.saved[word]; rest != 0; {
		from := bits.TrailingZeros64(rest)
		to := from + bits.TrailingZeros64(^(rest >> from))
		b.find(word*64+uint64(from), word*64+uint64(to))
		rest = rest >> to << to
	}
	b.saved[word] = ^uint64(0)
	b.walked++
	b.save()
	return true
}

func (b *backlog) find(from, to uint64) {
	b.table.Range(from<<b.shift, to<<b.shift, func(entry *record.Entry) { b.found = append(b.found, entry) })
}

// save encodes the entries found, and reports whether that filled a chunk.
func (b *backlog) save() (full bool) {
	warm(b.found)
	s := b.snapshot
	for _, entry := range b.found {
		const framing = 32
		size := entry.Size()
		if size >= shortestPinned && b.pin(s.engine.savedValue(entry), size) {
			continue
		}
		if cap(b.encoded)-len(b.encoded) < size+framing {
			s.out.add(b.db, b.encoded)
			b.encoded, full = s.out.buffer(size+framing), true
		}
		if key, value, ok := entry.Short(); ok {
			b.encoded = s.encoder.AppendString(b.encoded, key, value, entry.Deadline())
		} else {
			b.encoded = s.encode(b.encoded, s.engine.savedValue(entry))
		}
	}
	clear(b.found)
	b.found = b.found[:0]
	return full
}

// complete saves the rest of a table that has been flushed, as its values are about to be handed
// to a callback that may change them. No lock is held on entry.
func (b *backlog) complete(sh *shard) {
	for more := true; more && b.snapshot.out.ctx.Err() == nil; {
		sh.lock.Hold()
		more = b.advance()
		sh.lock.Unlock()
	}
	sh.lock.Hold() // if the snapshot has failed, a walker may be in its last step
	b.walked = len(b.saved)
	sh.lock.Unlock()
	for _, p := range b.pins {
		p.save()
	}
}

// savedValue is a key with its value, which it shares with the store.
type savedValue struct {
	key, text string
	object    object.Value // nil for a string
	deadline  int64
}

func (e *engine) savedValue(entry *record.Entry) savedValue {
	v := savedValue{key: entry.Key(), deadline: entry.Deadline()}
	if t, err := textOf(entry); err == nil {
		v.text = t.borrow()
	} else {
		v.object = e.objectOf(entry)
	}
	return v
}

func (s *snapshot) encode(dst []byte, v savedValue) []byte {
	if v.object == nil {
		return s.encoder.AppendString(dst, v.key, v.text, v.deadline)
	}
	more, err := s.encoder.Append(dst, v.key, v.object, v.deadline)
	if err != nil {
		s.out.stop(err)
		return dst
	}
	return more
}
