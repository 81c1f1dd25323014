package store

import (
	"math/bits"
	"sync"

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
func (b *backlog) preserve(sh *shard, hash uint64) {
	worked := false
	if region := hash >> 32 >> b.shift; b.saved[region/64]>>(region%64)&1 == 0 {
		b.saved[region/64] |= 1 << (region % 64)
		b.find(region, region+1)
		worked = b.save()
	}
	if p := b.pins[hash]; p != nil {
		delete(b.pins, hash)
		p.save()
		worked = true
	}
	if out := &b.snapshot.out; worked && out.behind() {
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

// complete saves everything now, as the values are about to be handed to a callback that may change them.
func (b *backlog) complete() {
	for b.advance() {
	}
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

// pin is a large value that a walker will save with no lock held. Only a write to that very key has to wait for it.
type pin struct {
	once    sync.Once
	value   savedValue
	size    int // in memory
	backlog *backlog
}

func (b *backlog) pin(v savedValue, size int) bool {
	hash := b.snapshot.engine.hash(v.key)
	if b.pins[hash] != nil {
		return false // another key has the same hash
	}
	if b.pins == nil {
		b.pins = map[uint64]*pin{}
	}
	b.pins[hash] = &pin{value: v, size: size, backlog: b}
	b.snapshot.out.postpone(b.pins[hash])
	return true
}

func (p *pin) save() {
	p.once.Do(func() {
		s := p.backlog.snapshot
		s.out.add(p.backlog.db, s.encode(s.out.buffer(p.size), p.value))
		p.value = savedValue{}
	})
}
