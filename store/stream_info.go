package store

import (
	"iter"
	"time"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/stream"
)

// XInfoStream describes a stream.
type XInfoStream struct {
	stream.Info
	FirstEntry, LastEntry Maybe[XMessage]
}

// XInfoStream describes a stream, or gives [ErrNotFound].
func (c *commands) XInfoStream(key string) (info XInfoStream, err error) {
	err = streams.view(c, key, func(s *object.Stream) error {
		info.Info = s.Info(c.now())
		info.FirstEntry.Value, info.FirstEntry.OK = s.First()
		info.LastEntry.Value, info.LastEntry.OK = s.Last()
		return nil
	})
	return info, err
}

// XInfoGroups describes a stream's groups in order of name, or gives [ErrNotFound].
func (c *commands) XInfoGroups(key string) (groups []stream.GroupInfo, err error) {
	err = streams.view(c, key, func(s *object.Stream) error {
		for g := range s.Groups() {
			groups = append(groups, g.Info())
		}
		return nil
	})
	return orEmpty(groups, err)
}

// XInfoConsumer describes a consumer.
type XInfoConsumer struct {
	Name     string
	Pending  int64
	Idle     time.Duration // since it last asked for entries
	Inactive time.Duration // since it last got any to acknowledge, or -1 ms if it never has
}

// XInfoConsumers describes a group's consumers in order of name. It may fail with [ErrNotFound] or [ErrNoGroup].
func (c *commands) XInfoConsumers(key, group string) (consumers []XInfoConsumer, err error) {
	err = c.viewGroup(key, group, func(g *stream.Group) {
		now := c.now()
		for consumer := range g.Consumers() {
			info, inactive := consumer.Info(), -time.Millisecond
			if info.Active != stream.Unknown {
				inactive = millisSince(info.Active, now)
			}
			consumers = append(consumers, XInfoConsumer{info.Name, int64(info.Pending), millisSince(info.Seen, now), inactive})
		}
	})
	return orEmpty(consumers, err)
}

// XInfoStreamFull describes a stream with its entries and groups.
type XInfoStreamFull struct {
	stream.Info
	Entries   []XMessage
	GroupList []XInfoStreamGroup
}

// XInfoStreamGroup describes a group with its pending entries and consumers.
type XInfoStreamGroup struct {
	stream.GroupInfo
	PendingList  []stream.Pending
	ConsumerList []XInfoStreamConsumer
}

// XInfoStreamConsumer describes a consumer with its pending entries.
type XInfoStreamConsumer struct {
	stream.ConsumerInfo
	PendingList []stream.Pending
}

// XInfoStreamFull describes a stream with up to count of its entries, and of
// each pending list, where 0 means all. It may give [ErrNotFound].
func (c *commands) XInfoStreamFull(key string, count int64) (info XInfoStreamFull, err error) {
	if count < 0 {
		return info, errNegativeCount
	}
	err = streams.view(c, key, func(s *object.Stream) error {
		info.Info, info.Entries = s.Info(c.now()), s.Range(XID{}, stream.MaxID(), streamCount(count))
		for g := range s.Groups() {
			group := XInfoStreamGroup{GroupInfo: g.Info(), PendingList: firstPending(g.Pending, count)}
			for consumer := range g.Consumers() {
				group.ConsumerList = append(group.ConsumerList, XInfoStreamConsumer{consumer.Info(), firstPending(consumer.Pending, count)})
			}
			info.GroupList = append(info.GroupList, group)
		}
		return nil
	})
	return info, err
}

func firstPending(between func(start, end XID) iter.Seq[stream.Pending], count int64) (list []stream.Pending) {
	for p := range between(XID{}, stream.MaxID()) {
		if list = append(list, p); int64(len(list)) == count {
			break
		}
	}
	return list
}
