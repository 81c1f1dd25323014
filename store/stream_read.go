package store

import (
	"context"
	"time"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/stream"
)

// XStart is a place in a stream to read from. The zero XStart is [XNew].
type XStart struct {
	after XID
	kind  startKind
}

type startKind uint8

const (
	startNew startKind = iota
	startAfter
	startLast
)

// XNew starts at the entries that have yet to be added, Redis's "$". For [DB.XReadGroup] it is ">":
// those that have yet to be delivered to the group.
func XNew() XStart { return XStart{} }

// XAfter starts at the entries above an ID, or with the zero ID, at the first.
// For [DB.XReadGroup] it means those of them that are pending for the consumer.
func XAfter(id XID) XStart { return XStart{id, startAfter} }

// XLast starts at the last entry, Redis's "+". It is not for [DB.XReadGroup].
func XLast() XStart { return XStart{kind: startLast} }

// in returns the ID after which to start.
func (from XStart) in(s *object.Stream) XID {
	if from.kind == startNew {
		return s.LastID()
	}
	if from.kind == startLast {
		if last, ok := s.Last(); ok {
			from.after, _ = last.ID.Prev()
		}
	}
	return from.after
}

// XStream is what a read got from one stream.
type XStream struct {
	Stream   string
	Messages []XMessage
	History  bool // [DB.XReadGroup] read it with [XAfter], so the Messages are the consumer's own pending ones
}

// XReadArgs says what to read.
type XReadArgs struct {
	Streams []string
	// From has a start for each of Streams. Nil means [XNew] for all.
	From []XStart
	// Count is the most entries to get from each stream. Zero is no limit.
	Count int64
	// Block waits for an entry if there is none.
	Block bool
	// Timeout bounds that wait, and implies Block. Zero is for ever.
	Timeout time.Duration
}

// streamRead is one call of XRead or XReadGroup, which may take many attempts.
type streamRead struct {
	XReadGroupArgs
	got []XStream
	one [1]XStart // backs From

	refused bool // there are new entries, but no room for them to be pending

	// A pending entry turns idle with no write to wake a caller who waits to claim it. The keys' locks guard this.
	alarm *time.Timer
}

func (c *commands) newStreamRead(a XReadGroupArgs) (r *streamRead, err error) {
	a.Block = a.Block || a.Timeout != 0
	r = &streamRead{XReadGroupArgs: a}
	switch {
	case len(a.Streams) == 0:
		err = errNoKeys
	case a.Count < 0:
		err = errNegativeCount
	case a.From != nil && len(a.From) != len(a.Streams):
		err = invalid("From must have a start for each of Streams")
	case c.repeatedBytes(a.Streams) > maxRepeatedBytes:
		err = invalid("the streams that a read names again may hold 1 GiB in all")
	}
	r.From = append(r.one[:0], make([]XStart, len(a.Streams))...)
	copy(r.From, a.From)
	return r, err
}

// repeatedBytes sums the sizes of the keys that a long list names again, once for each time.
func (c *commands) repeatedBytes(keys []string) (bytes int64) {
	d := newDistinct(len(keys))
	for i := 0; i < len(keys) && d != nil; i++ {
		if !d.first(keys[i]) {
			size, _ := c.MemoryUsage(keys[i]) // the read will meet any error again
			bytes += size
		}
	}
	return bytes
}

func (r *streamRead) result(err error) ([]XStream, error) {
	if err != nil {
		return nil, err
	}
	return r.got, nil
}

// XRead returns entries from those of the streams that have any, or [ErrNotFound]. With Block it waits
// as [DB.BLPop] does, but every waiter gets the entry.
func (c *commands) XRead(ctx context.Context, a XReadArgs) ([]XStream, error) {
	r, err := c.newStreamRead(XReadGroupArgs{Streams: a.Streams, From: a.From, Count: a.Count, Block: a.Block, Timeout: a.Timeout})
	switch {
	case err != nil:
	case r.Block:
		err = c.housekeeping().block(ctx, wait{keys: a.Streams, timeout: a.Timeout, typ: object.TypeStream, attempt: r.read})
	case len(a.Streams) == 1:
		err = r.read(c)
	default:
		err = c.reading(a.Streams, r.read)
	}
	return r.result(err)
}

func (r *streamRead) read(c *commands) error {
	for i, key := range r.Streams {
		after := r.From[i].after
		err := streams.view(c, key, func(s *object.Stream) error {
			after = r.From[i].in(s)
			if start, ok := after.Next(); ok && after.Less(s.LastID()) {
				if messages := s.Range(start, stream.MaxID(), streamCount(r.Count)); len(messages) > 0 {
					r.got = append(r.got, XStream{Stream: key, Messages: messages})
				}
			}
			return nil
		})
		if ignoreMissing(err) != nil {
			return err
		}
		if r.From[i].kind == startNew { // later attempts must not pass over what has come since
			r.From[i] = XAfter(after)
		}
	}
	return orNotFound(r.got != nil, nil)
}
