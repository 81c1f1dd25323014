package store

import (
	"iter"
	"math"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/stream"
)

// XID is the ID of a stream's entry.
type XID = stream.ID

// XMessage is a stream's entry: its ID, and its fields and values in order.
// If [XReadGroupArgs].Claim took it, Claimed says how idle it was, and how often delivered.
type XMessage = stream.Entry

var streams boxed[*object.Stream]

// emptyStreamSize is about the memory of a stream's key before its first entry.
const emptyStreamSize = 320

// streamCount turns a count into an int. To a stream, 0 is no limit.
func streamCount(count int64) int { return int(min(max(count, 0), math.MaxInt)) }

// openStream lets fn change a stream that exists, and otherwise gives ErrNotFound. It is never refused for room.
// Watchers hear of the change only if entries went. It hands fn the cursor for events and effects.
func (k *cursor) openStream(key string, fn func(*object.Stream) (changed bool, err error)) error {
	return k.write(key, func() error {
		k.sh.grown = true // so that any growth is repaid
		return streams.edit(k, key, 0, nil, func(s *object.Stream) (bool, error) {
			before := s.Len()
			changed, err := fn(s)
			k.silent = s.Len() == before
			return changed, err
		})
	})
}

// XAddArgs describes an entry to add.
type XAddArgs struct {
	Stream string
	// Values holds field, value, field, value and so on.
	Values []string
	// ID must be above the stream's last. The zero ID means the time now, or the next ID if that is higher.
	ID XID
	// AutoSeq keeps ID.Ms, and picks the next sequence number within it.
	AutoSeq bool
	// NoMkStream gives [ErrNotFound] rather than create the stream.
	NoMkStream bool
	// Trim is applied after adding, such as stream.MaxLen(1000).Approximately().
	Trim stream.Trim

	// With a ProducerID, a repeat of a recent IdempotentID adds nothing, and returns the first entry's ID.
	// An empty IdempotentID is derived from Values. The entry's ID must be left to the stream.
	ProducerID, IdempotentID string
}

// XAdd appends an entry to a stream, and returns its ID. It may fail with the errors
// of [stream.Stream.Add], such as [stream.ErrIDTooSmall].
func (c *commands) XAdd(a XAddArgs) (id XID, err error) {
	switch {
	case len(a.Values) == 0 || len(a.Values)%2 != 0:
		return id, invalid("want one or more pairs of field and value")
	case a.ProducerID == "" && a.IdempotentID != "":
		return id, invalid("IdempotentID needs a ProducerID")
	case a.ProducerID != "" && (a.AutoSeq || a.ID != XID{} && !c.replaying()):
		return id, invalid("ProducerID cannot go with ID or AutoSeq")
	case a.ProducerID != "" && a.IdempotentID == "":
		a.IdempotentID = stream.ContentID(a.Values...)
	}
	create := c.newStream
	if a.NoMkStream {
		create = nil
	}
	k := c.cursor()
	err = k.write(a.Stream, func() error {
		var added, trimmed bool
		err := streams.edit(k, a.Stream, a.growth(k), create, func(s *object.Stream) (_ bool, err error) {
			s.Limits = c.engine.opts.Encodings.StreamLimits()
			if id, added, err = a.addTo(c, s); added {
				k.logAdded(&a, id, s)
				trimmed = k.trimStream(a.Stream, s, a.Trim) > 0
			}
			return added, err
		})
		if added {
			k.notify(a.Stream, StreamEvents, "xadd")
		}
		if trimmed {
			k.notify(a.Stream, StreamEvents, "xtrim")
		}
		return err
	})
	if err != nil {
		return XID{}, err
	}
	return id, nil
}

func (c *commands) newStream() *object.Stream { return object.NewStream(c.engine.opts.Encodings) }

func (a *XAddArgs) growth(k *cursor) int {
	if !k.c.engine.budget.bounded {
		return 0
	}
	bytes := receiptSize(a.ProducerID, a.IdempotentID)
	if s, err := streams.open(k.entry); err == nil {
		return bytes + s.Growth(a.Values...)
	}
	return bytes + emptyStreamSize + new(stream.Stream).Growth(a.Values...)
}

// receiptSize is about the most that remembering an idempotent ID takes.
func receiptSize(producer, iid string) int {
	if producer == "" {
		return 0
	}
	return 128 + 2*(len(producer)+len(iid))
}

func (a *XAddArgs) addTo(c *commands, s *object.Stream) (id XID, added bool, err error) {
	now := c.now()
	switch id = a.ID; {
	case c.replaying() && (a.ProducerID != "" || id != XID{} && !a.AutoSeq):
		return a.replay(s)
	case a.ProducerID != "":
		return s.AddOnce(a.ProducerID, a.IdempotentID, now, a.Values...)
	case a.AutoSeq:
		id = s.NextSeq(id.Ms)
	case id == XID{}:
		id = s.NextID(now)
	}
	s.Sweep(now)
	err = s.Add(id, a.Values...)
	return id, err == nil, err
}

// XLen returns the number of entries in a stream, which is 0 if the key is missing.
func (c *commands) XLen(key string) (n int64, err error) {
	err = streams.view(c, key, func(s *object.Stream) error { n = int64(s.Len()); return nil })
	return n, ignoreMissing(err)
}

// XRange returns the entries from start to stop, both included. The zero ID and [stream.MaxID]
// take in all of them; [stream.ID.Next] and [stream.ID.Prev] leave an end out.
func (c *commands) XRange(key string, start, stop XID) ([]XMessage, error) {
	return c.XRangeN(key, start, stop, math.MaxInt64)
}

// XRangeN is [DB.XRange] for at most count entries.
func (c *commands) XRangeN(key string, start, stop XID, count int64) ([]XMessage, error) {
	return c.streamRange(key, start, stop, count, (*stream.Stream).Range)
}

// XRevRange is [DB.XRange] downward, so start is the higher ID.
func (c *commands) XRevRange(key string, start, stop XID) ([]XMessage, error) {
	return c.XRevRangeN(key, start, stop, math.MaxInt64)
}

// XRevRangeN is [DB.XRevRange] for at most count entries.
func (c *commands) XRevRangeN(key string, start, stop XID, count int64) ([]XMessage, error) {
	return c.streamRange(key, start, stop, count, (*stream.Stream).RevRange)
}

func (c *commands) streamRange(key string, start, stop XID, count int64, read func(*stream.Stream, XID, XID, int) []XMessage) (messages []XMessage, err error) {
	if count < 0 {
		return nil, errNegativeCount
	}
	err = streams.view(c, key, func(s *object.Stream) error {
		if count > 0 {
			messages = read(s.Stream, start, stop, streamCount(count))
		}
		return nil
	})
	return orEmpty(messages, ignoreMissing(err))
}

// XRangeSeq yields the entries of [DB.XRange], a page at a time, and none that are added after
// it starts. The loop body may use the store. An error ends the loop.
func (c *commands) XRangeSeq(key string, start, stop XID) iter.Seq2[XMessage, error] {
	return func(yield func(XMessage, error) bool) {
		from, to := start, stop
		// The cursor says only whether there is more.
		paged(func(uint64) (page []XMessage, more uint64, err error) {
			err = streams.view(c, key, func(s *object.Stream) error {
				if s.LastID().Less(to) {
					to = s.LastID()
				}
				page = s.Range(from, to, pageSize)
				return nil
			})
			if len(page) == pageSize && page[pageSize-1].ID != to {
				from, _ = page[pageSize-1].ID.Next()
				more = 1
			}
			return page, more, ignoreMissing(err)
		})(yield)
	}
}
