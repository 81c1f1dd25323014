package stream

import (
	"hash/maphash"
	"iter"
	"math"
	"strings"

	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/rax"
)

// ledger remembers which entry each producer's recent idempotent IDs stand for. What has
// lapsed is hidden at once, and freed by later additions.
type ledger struct {
	window               Window
	recorded, duplicates int64
	producers            *rax.Tree[*producer] // nil if there are none
	hand                 *producer            // the last that sweep visited
	bytes                int
}

type producer struct {
	name           string
	receipts       dict.Table[*receipt]
	oldest, newest *receipt
}

type receipt struct {
	iid     string
	hash    uint64
	id      ID
	expires int64 // never before that of an older receipt
	next    *receipt
}

var receiptSeed = maphash.MakeSeed()

func (p *producer) receipt(iid string) *receipt {
	if r := p.receipts.Find(maphash.String(receiptSeed, iid), func(r **receipt) bool { return (*r).iid == iid }); r != nil {
		return *r
	}
	return nil
}

func (l *ledger) memoryUsage() int { return l.bytes + treeSize(l.producers) }

func (l *ledger) producer(name string) (p *producer) {
	if l.producers != nil {
		p, _ = l.producers.Get(name)
	}
	return p
}

func (l *ledger) producerCount() int {
	if l.producers == nil {
		return 0
	}
	return l.producers.Len()
}

func (l *ledger) all() iter.Seq[*producer] {
	if l.producers == nil {
		return func(func(*producer) bool) {}
	}
	return l.producers.Values()
}

func (l *ledger) find(name, iid string, now int64) *receipt {
	if p := l.producer(name); p != nil {
		if r := p.receipt(iid); r != nil && r.expires > now {
			return r
		}
	}
	return nil
}

func (l *ledger) record(name, iid string, id ID, now int64) {
	l.sweep(now)
	if p := l.producer(name); p != nil {
		l.prune(p, now, l.window.Size-1)
	}
	// Redis looks for lapsed IDs once a second, so even that of an old entry is of use for a moment.
	const grace = 1000
	l.insert(name, iid, id, max(l.expiry(id), now+grace))
	l.recorded++
}

func (l *ledger) expiry(id ID) int64 {
	span := l.window.Duration.Milliseconds()
	return int64(min(id.Ms, uint64(math.MaxInt64-span))) + span
}

// insert is for an idempotent ID that is new to the producer.
func (l *ledger) insert(name, iid string, id ID, expires int64) {
	r := &receipt{iid: strings.Clone(iid), hash: maphash.String(receiptSeed, iid), id: id, expires: expires}
	p := l.producer(name)
	if p == nil {
		if l.producers == nil {
			l.producers = rax.New[*producer]()
		}
		p = &producer{name: strings.Clone(name), oldest: r, receipts: dict.NewTable(func(r **receipt) uint64 { return (*r).hash })}
		l.producers.Set(name, p)
		l.bytes += sizeOf[producer](name)
	} else {
		p.newest.next, r.expires = r, max(expires, p.newest.expires)
	}
	p.newest = r
	before := p.receipts.MemoryUsage()
	p.receipts.Insert(r.hash, r)
	l.bytes += sizeOf[receipt](iid) + p.receipts.MemoryUsage() - before
}

// prune drops a producer's lapsed receipts, all but the newest keep, and with the last the producer.
func (l *ledger) prune(p *producer, now int64, keep int) {
	for r := p.oldest; r != nil && (r.expires <= now || p.receipts.Len() > keep); r = r.next {
		before := p.receipts.MemoryUsage()
		p.receipts.Delete(r.hash, func(other **receipt) bool { return *other == r })
		l.bytes -= sizeOf[receipt](r.iid) + before - p.receipts.MemoryUsage()
		p.oldest = r.next
	}
	if p.oldest != nil {
		return
	}
	p.newest = nil
	l.bytes -= sizeOf[producer](p.name) + p.receipts.MemoryUsage()
	if l.producers.Delete(p.name); l.producers.Len() == 0 {
		l.producers, l.hand = nil, nil
	}
}

// sweep visits two producers, and so gains on a caller who makes one.
func (l *ledger) sweep(now int64) {
	var buf [64]byte
	for visits := min(2, l.producerCount()); visits > 0 && l.producers != nil; visits-- {
		if l.hand != nil && (l.producers.Len() > 1 || l.hand.oldest == nil) {
			_, l.hand, _ = l.producers.Higher(buf[:], l.hand.name)
		}
		if l.hand == nil {
			_, l.hand, _ = l.producers.First(buf[:])
		}
		l.prune(l.hand, now, l.window.Size)
	}
}

func (l *ledger) count(now int64) (producers, receipts int) {
	for p := range l.all() {
		live := p.receipts.Len()
		for r := p.oldest; r != nil && r.expires <= now; r = r.next {
			live--
		}
		producers, receipts = producers+min(live, 1), receipts+live
	}
	return producers, receipts
}
