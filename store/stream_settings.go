package store

import (
	"cmp"
	"time"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/stream"
)

// XSetIDArgs holds the options of XSETID.
type XSetIDArgs struct {
	EntriesAdded Maybe[int64]
	MaxDeletedID XID // zero leaves it as it is
}

// XSetID sets the ID that a stream's next entry must be above. It may fail with [ErrNotFound],
// or the errors of [stream.Stream.SetCounters], such as [stream.ErrBelowEntry].
func (c *commands) XSetID(key string, lastID XID, a XSetIDArgs) error {
	if a.EntriesAdded.Or(0) < 0 {
		return invalid("EntriesAdded is negative")
	}
	k := c.cursor()
	return k.openStream(key, func(s *object.Stream) (bool, error) {
		if err := s.SetCounters(lastID, a.EntriesAdded.Or(-1), a.MaxDeletedID); err != nil {
			return false, err
		}
		k.logSetID(key, lastID, a)
		k.notify(key, StreamEvents, "xsetid")
		return true, nil
	})
}

// XCfgSetArgs says for how long a stream remembers idempotent IDs, and how many for each producer. Zero keeps a setting.
type XCfgSetArgs struct {
	Stream   string
	Duration time.Duration // whole seconds, up to a day
	MaxSize  int64         // up to 10000
}

// XCfgSet changes a stream's idempotency window, and if it differs forgets all idempotent IDs.
// It may fail with [ErrNotFound] or [stream.ErrBadWindow].
func (c *commands) XCfgSet(a XCfgSetArgs) error {
	if a.Duration%time.Second != 0 || a.Duration < 0 || a.Duration > stream.MaxWindowDuration || a.MaxSize < 0 || a.MaxSize > stream.MaxWindowSize {
		return stream.ErrBadWindow
	}
	k := c.cursor()
	return k.openStream(a.Stream, func(s *object.Stream) (bool, error) {
		old := s.Window()
		window := stream.Window{Duration: cmp.Or(a.Duration, old.Duration), Size: cmp.Or(int(a.MaxSize), old.Size)}
		if window != old {
			k.logWindow(a.Stream, window)
		}
		return window != old, s.SetWindow(window)
	})
}

// XIdmpRecord gives an entry that is in a stream an idempotent ID, as a log does when it is replayed.
// It may fail with [ErrNotFound], [stream.ErrNoEntry] or [stream.ErrOtherReceipt].
func (c *commands) XIdmpRecord(key, producerID, idempotentID string, id XID) error {
	if producerID == "" || idempotentID == "" {
		return invalid("the producer's ID or the idempotent ID is empty")
	}
	k := c.cursor()
	return k.write(key, func() error {
		k.silent = true
		return streams.edit(k, key, receiptSize(producerID, idempotentID), nil, func(s *object.Stream) (bool, error) {
			if c.replaying() {
				s.Replay(producerID, idempotentID, id)
				return true, nil
			}
			now := c.now()
			known := false
			if k.sh.unit != nil { // only the log needs to know
				_, known = s.Recall(producerID, idempotentID, now)
			}
			err := s.Record(producerID, idempotentID, id, now)
			if err == nil && !known {
				k.log("XIDMPRECORD", key).text(producerID, idempotentID).id(id)
			}
			return err == nil, err
		})
	})
}
