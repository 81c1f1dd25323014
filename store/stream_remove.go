package store

import (
	"slices"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/stream"
)

// XDel deletes entries, and returns how many there were. They stay pending wherever they are.
// A stream that loses its last entry still exists.
func (c *commands) XDel(key string, ids ...XID) (n int64, err error) {
	k := c.cursor()
	err = k.shortenStream(key, "xdel", func(s *object.Stream) bool {
		for _, id := range ids {
			if s.Delete(id, stream.KeepRef) == stream.Deleted {
				n++
			}
		}
		if n > 0 {
			k.log("XDEL", key).id(ids...)
		}
		return false
	})
	return n, err
}

// XDelEx is [DB.XDel] with a choice of what that means to the groups. It has an outcome for each ID.
func (c *commands) XDelEx(key string, mode stream.RefMode, ids ...XID) ([]stream.Outcome, error) {
	outcomes := slices.Repeat([]stream.Outcome{stream.Missing}, len(ids))
	k := c.cursor()
	err := k.shortenStream(key, "xdel", func(s *object.Stream) bool {
		before := s.MemoryUsage()
		for i, id := range ids {
			outcomes[i] = s.Delete(id, mode)
		}
		changed := slices.Contains(outcomes, stream.Deleted) || s.MemoryUsage() != before // an entry that was gone may still have been pending
		if changed {
			k.log("XDELEX", key).text(refModeName(mode)).countedIDs(ids)
		}
		return changed
	})
	if err != nil {
		return nil, err
	}
	return outcomes, nil
}

// XAckDel is [DB.XAck], and then [DB.XDelEx] for the entries that were pending. The others are [stream.Missing].
func (c *commands) XAckDel(key, group string, mode stream.RefMode, ids ...XID) ([]stream.Outcome, error) {
	outcomes := slices.Repeat([]stream.Outcome{stream.Missing}, len(ids))
	k := c.cursor()
	err := k.shortenStream(key, "xdel", func(s *object.Stream) (acked bool) {
		g := s.Group(group)
		for i, id := range ids {
			if g != nil && g.Ack(id) {
				acked, outcomes[i] = true, max(s.Delete(id, mode), stream.Deleted)
			}
		}
		if acked {
			k.log("XACKDEL", key).text(group, refModeName(mode)).countedIDs(ids)
		}
		return acked
	})
	if err != nil {
		return nil, err
	}
	return outcomes, nil
}

// shortenStream runs remove, unless the key is missing.
func (k *cursor) shortenStream(key, event string, remove func(*object.Stream) (groupsChanged bool)) error {
	return ignoreMissing(k.openStream(key, func(s *object.Stream) (bool, error) {
		before := s.Len()
		groupsChanged := remove(s)
		if s.Len() == before {
			return groupsChanged, nil
		}
		k.notify(key, StreamEvents, event)
		return true, nil
	}))
}

// XTrim removes a stream's oldest entries, and returns how many.
func (c *commands) XTrim(key string, trim stream.Trim) (n int64, err error) {
	k := c.cursor()
	err = k.shortenStream(key, "xtrim", func(s *object.Stream) bool {
		s.Limits = c.engine.opts.Encodings.StreamLimits()
		n = int64(k.trimStream(key, s, trim))
		return false
	})
	return n, err
}

// XTrimMaxLen is [DB.XTrim] down to exactly so many entries.
func (c *commands) XTrimMaxLen(key string, maxLen int64) (int64, error) {
	if maxLen < 0 {
		return 0, errNegativeCount
	}
	return c.XTrim(key, stream.MaxLen(maxLen))
}

// XTrimMinID is [DB.XTrim] for exactly the entries below an ID.
func (c *commands) XTrimMinID(key string, minID XID) (int64, error) {
	return c.XTrim(key, stream.MinID(minID))
}
