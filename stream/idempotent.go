package stream

import (
	"encoding/binary"
	"errors"
	"iter"
	"math"
	"math/bits"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/marrow/marrow/rax"
)

// The reasons for which a window or a receipt is refused.
var (
	ErrBadWindow    = errors.New("stream: a window is 1 to 86400 seconds and 1 to 10000 entries")
	ErrNoEntry      = errors.New("stream: no such entry")
	ErrOtherReceipt = errors.New("stream: the producer has used that idempotent ID for another entry")
)

// The largest window.
const (
	MaxWindowSeconds = 86400
	MaxWindowSize    = 10000
)

// Window says how long a stream remembers the idempotent IDs of its entries, and how many for each producer.
type Window struct {
	Seconds, Size int
}

// Validate returns [ErrBadWindow] if the window is out of range.
func (w Window) Validate() error {
	if w.Seconds < 1 || w.Seconds > MaxWindowSeconds || w.Size < 1 || w.Size > MaxWindowSize {
		return ErrBadWindow
	}
	return nil
}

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
	receipts       rax.Tree[*receipt]
	oldest, newest *receipt
}

type receipt struct {
	iid     string
	id      ID
	expires int64 // never before that of an older receipt
	next    *receipt
}

func (l *ledger) memoryUsage() int { return l.bytes + treeSize(l.producers) }

// Window returns the stream's window.
func (s *Stream) Window() Window { return s.ledger.window }

// SetWindow changes the window. If it differs, all idempotent IDs are forgotten.
func (s *Stream) SetWindow(w Window) error {
	if err := w.Validate(); err != nil {
		return err
	}
	if l := &s.ledger; w != l.window {
		*l = ledger{window: w, recorded: l.recorded, duplicates: l.duplicates}
	}
	return nil
}

// AddOnce adds an entry under [Stream.NextID], unless its producer has used the same
// idempotent ID within the window. In that case it returns the first entry's ID.
func (s *Stream) AddOnce(producer, iid string, now int64, values ...string) (id ID, added bool, err error) {
	if r := s.ledger.find(producer, iid, now); r != nil {
		s.ledger.duplicates++
		return r.id, false, nil
	}
	id = s.NextID(now)
	if err := s.Add(id, values...); err != nil {
		return ID{}, false, err
	}
	s.ledger.record(producer, iid, id, now)
	return id, true, nil
}

// ContentID derives an idempotent ID from an entry's pairs, in whatever order they are. It equals that of IDMPAUTO.
func ContentID(values ...string) string {
	var sum, xor xxh3.Uint128
	le, buf := binary.LittleEndian, make([]byte, 0, 256)
	for field, value := range (Entry{Values: values}).All() {
		buf = append(le.AppendUint64(append(buf[:0], field...), uint64(len(field))), value...)
		h := xxh3.Hash128(buf)
		sum, xor = xxh3.Uint128{Hi: sum.Hi + h.Hi, Lo: sum.Lo + h.Lo}, xxh3.Uint128{Hi: xor.Hi ^ h.Hi, Lo: xor.Lo ^ h.Lo}
	}
	return string(le.AppendUint64(le.AppendUint64(buf[:0], sum.Lo^bits.RotateLeft64(xor.Hi, 1)), sum.Hi^bits.RotateLeft64(xor.Lo, 1)))
}

// Record gives an entry that is in the stream an idempotent ID, as if [Stream.AddOnce] had added it.
func (s *Stream) Record(producer, iid string, id ID, now int64) error {
	switch r := s.ledger.find(producer, iid, now); {
	case !s.Contains(id):
		return ErrNoEntry
	case r == nil:
		s.ledger.record(producer, iid, id, now)
	case r.id != id:
		return ErrOtherReceipt
	}
	return nil
}

// Recall returns the entry for which a producer has used an idempotent ID within the window.
func (s *Stream) Recall(producer, iid string, now int64) (ID, bool) {
	if r := s.ledger.find(producer, iid, now); r != nil {
		return r.id, true
	}
	return ID{}, false
}

// Replay is [Stream.Record] for one who repeats a log, at any later time. An earlier
// use of the idempotent ID must have lapsed by then, and so must all before that; no other does.
func (s *Stream) Replay(producer, iid string, id ID) {
	l := &s.ledger
	if p := l.producer(producer); p != nil {
		keep := l.window.Size - 1
		if old, ok := p.receipts.Get(iid); ok {
			for keep = 0; old.next != nil; old = old.next {
				keep++
			}
		}
		l.prune(p, math.MinInt64, keep)
	}
	l.insert(producer, iid, id, l.expiry(id))
	l.recorded++
}

// ReplayDuplicate counts an entry that [Stream.AddOnce] kept out.
func (s *Stream) ReplayDuplicate() { s.ledger.duplicates++ }

// Sweep frees the lapsed idempotent IDs of the next two producers. [Stream.AddOnce] does that too.
func (s *Stream) Sweep(now int64) { s.ledger.sweep(now) }

func (l *ledger) producer(name string) (p *producer) {
	if l.producers != nil {
		p, _ = l.producers.Get(name)
	}
	return p
}

func (l *ledger) all() iter.Seq[*producer] {
	if l.producers == nil {
		return func(func(*producer) bool) {}
	}
	return l.producers.Values()
}

func (l *ledger) find(name, iid string, now int64) *receipt {
	if p := l.producer(name); p != nil {
		if r, ok := p.receipts.Get(iid); ok && r.expires > now {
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
	span := int64(l.window.Seconds) * 1000
	return int64(min(id.Ms, uint64(math.MaxInt64-span))) + span
}

// insert reports whether the idempotent ID is new to the producer, as it must be.
func (l *ledger) insert(name, iid string, id ID, expires int64) bool {
	r := &receipt{iid: strings.Clone(iid), id: id, expires: expires}
	p := l.producer(name)
	if p == nil {
		if l.producers == nil {
			l.producers = rax.New[*producer]()
		}
		p = &producer{name: strings.Clone(name), oldest: r}
		l.producers.Set(name, p)
		l.bytes += sizeOf[producer](name)
	} else {
		p.newest.next, r.expires = r, max(expires, p.newest.expires)
	}
	p.newest = r
	before := p.receipts.MemoryUsage()
	added := p.receipts.Set(iid, r)
	l.bytes += sizeOf[receipt](iid) + p.receipts.MemoryUsage() - before
	return added
}

// prune drops a producer's lapsed receipts, all but the newest keep, and with the last the producer.
func (l *ledger) prune(p *producer, now int64, keep int) {
	for r := p.oldest; r != nil && (r.expires <= now || p.receipts.Len() > keep); r = r.next {
		before := p.receipts.MemoryUsage()
		p.receipts.Delete(r.iid)
		l.bytes -= sizeOf[receipt](r.iid) + before - p.receipts.MemoryUsage()
		p.oldest = r.next
	}
	if p.oldest != nil {
		return
	}
	p.newest = nil
	l.bytes -= sizeOf[producer](p.name)
	if l.producers.Delete(p.name); l.producers.Len() == 0 {
		l.producers, l.hand = nil, nil
	}
}

// sweep visits two producers, and so gains on a caller who makes one.
func (l *ledger) sweep(now int64) {
	var buf [64]byte
	for visits := 0; visits < 2 && l.producers != nil; visits++ {
		if l.hand != nil {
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
