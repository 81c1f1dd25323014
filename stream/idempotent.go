package stream

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"time"

	"github.com/zeebo/xxh3"
)

// The reasons for which a window or a receipt is refused.
var (
	ErrBadWindow    = errors.New("stream: a window is 1 to 86400 whole seconds and 1 to 10000 entries")
	ErrNoEntry      = errors.New("stream: no such entry")
	ErrOtherReceipt = errors.New("stream: the producer has used that idempotent ID for another entry")
)

// The largest window.
const (
	MaxWindowDuration = 24 * time.Hour
	MaxWindowSize     = 10000
)

// Window says how long a stream remembers the idempotent IDs of its entries, and how many for each producer.
type Window struct {
	Duration time.Duration // whole seconds
	Size     int
}

// WindowOf returns a window from Redis's settings. However many the seconds, they do not wrap around.
func WindowOf(seconds, size int) Window {
	return Window{time.Duration(max(min(seconds, math.MaxInt32), math.MinInt32)) * time.Second, size}
}

// Seconds returns the Duration as Redis gives it.
func (w Window) Seconds() int { return int(w.Duration / time.Second) }

// Validate returns [ErrBadWindow] if the window is out of range.
func (w Window) Validate() error {
	if w.Duration <= 0 || w.Duration > MaxWindowDuration || w.Duration%time.Second != 0 || w.Size < 1 || w.Size > MaxWindowSize {
		return ErrBadWindow
	}
	return nil
}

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
	case s.visit(new(row), id) == nil:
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

// Replay is [Stream.Record] for repeating a log at any later time, so it takes no clock. If the producer
// has used the idempotent ID before, that use had lapsed: it is forgotten, with all that are older.
func (s *Stream) Replay(producer, iid string, id ID) {
	l := &s.ledger
	if p := l.producer(producer); p != nil {
		keep := l.window.Size - 1
		if old := p.receipt(iid); old != nil {
			for keep = 0; old.next != nil; old = old.next {
				keep++
			}
		}
		l.prune(p, math.MinInt64, keep)
	}
	l.insert(producer, iid, id, l.expiry(id))
	l.recorded++
}

// ReplayDuplicate counts, while a log is repeated, an entry that [Stream.AddOnce] kept out.
func (s *Stream) ReplayDuplicate() { s.ledger.duplicates++ }

// Sweep frees the lapsed idempotent IDs of the next two producers. [Stream.AddOnce] does that too.
func (s *Stream) Sweep(now int64) { s.ledger.sweep(now) }
