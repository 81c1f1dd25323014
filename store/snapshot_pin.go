package store

import (
	"strings"
	"sync"

	"github.com/marrow/marrow/internal/record"
)

// pin is a large value that a walker will save with no lock held. Only an edit of that very value has to wait for it.
type pin struct {
	once    sync.Once
	key     string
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
	b.pins[hash] = &pin{key: strings.Clone(v.key), value: v, size: size, backlog: b}
	b.snapshot.out.postpone(b.pins[hash])
	return true
}

func (p *pin) save() {
	p.once.Do(func() {
		if s := p.backlog.snapshot; s.out.ctx.Err() == nil {
			s.out.add(p.backlog.db, s.encode(s.out.buffer(p.size), p.value))
		}
		p.value = savedValue{}
	})
}

// guard keeps a write from changing the cursor's value while it is pinned.
func (b *backlog) guard(k *cursor) {
	switch p := b.pins[k.hash]; {
	case p == nil || k.entry == nil:
	case k.whole:
		k.entry.Mark(k.entry.Usage(), true) // so that a new value does not take its memory
	default:
		delete(b.pins, k.hash)
		p.save()
		b.pace(k.sh)
	}
}

// unpin returns the pin of an entry that is being dropped, or nil. The walkers still have it, and nothing will change the value.
func (b *backlog) unpin(sh *shard, entry *record.Entry) *pin {
	if b == nil || len(b.pins) == 0 {
		return nil
	}
	hash := b.snapshot.engine.hash(entry.Key())
	p := b.pins[hash]
	if p == nil || p.key != entry.Key() {
		return nil
	}
	delete(b.pins, hash)
	sh.spare = record.Spare{} // which an eviction may have taken from it
	return p
}
