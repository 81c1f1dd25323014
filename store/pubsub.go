package store

import "github.com/marrow/marrow/internal/pubsub"

// Publish sends a message to the subscribers of a channel and of the patterns that match it, and
// returns the number of deliveries. It never waits for them. All databases share their channels.
func (c *commands) Publish(channel, message string) (int64, error) {
	return c.publish(pubsub.Channel, channel, message)
}

// SPublish is [DB.Publish] for a shard channel, which only SSubscribe hears.
func (c *commands) SPublish(channel, message string) (int64, error) {
	return c.publish(pubsub.Shard, channel, message)
}

func (c *commands) publish(kind pubsub.Kind, channel, message string) (int64, error) {
	if _, err := growth(channel, message); err != nil {
		return 0, err
	}
	return askHub(c, func(h *pubsub.Hub) int64 { return int64(h.Publish(kind, channel, message)) })
}

// PubSubChannels returns, in order, the channels that have a subscriber and match a glob, where "" matches all.
func (c *commands) PubSubChannels(pattern string) ([]string, error) {
	return c.channels(pubsub.Channel, pattern)
}

// PubSubShardChannels is [DB.PubSubChannels] for shard channels.
func (c *commands) PubSubShardChannels(pattern string) ([]string, error) {
	return c.channels(pubsub.Shard, pattern)
}

func (c *commands) channels(kind pubsub.Kind, pattern string) ([]string, error) {
	if pattern == "" {
		pattern = "*"
	}
	return askHub(c, func(h *pubsub.Hub) []string { return h.Topics(kind, pattern) })
}

// PubSubNumSub counts the subscribers of each channel in turn, leaving out those to patterns.
func (c *commands) PubSubNumSub(channels ...string) ([]int64, error) {
	return c.numSub(pubsub.Channel, channels)
}

// PubSubShardNumSub is [DB.PubSubNumSub] for shard channels.
func (c *commands) PubSubShardNumSub(channels ...string) ([]int64, error) {
	return c.numSub(pubsub.Shard, channels)
}

func (c *commands) numSub(kind pubsub.Kind, channels []string) ([]int64, error) {
	return askHub(c, func(h *pubsub.Hub) []int64 {
		counts := make([]int64, len(channels))
		for i, channel := range channels {
			counts[i] = int64(h.Subscribers(kind, channel))
		}
		return counts
	})
}

// PubSubNumPat counts the distinct patterns that have a subscriber.
func (c *commands) PubSubNumPat() (int64, error) {
	return askHub(c, func(h *pubsub.Hub) int64 { return int64(h.Len(pubsub.Pattern)) })
}

func askHub[T any](c *commands, ask func(*pubsub.Hub) T) (answer T, err error) {
	switch {
	case c.engine.closed.Load():
		return answer, c.engine.whyClosed()
	case c.tx != nil && c.tx.done:
		return answer, ErrTxDone
	}
	return ask(&c.engine.feed.hub), nil
}
