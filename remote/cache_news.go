package remote

import (
	"encoding/binary"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"
)

// notice is the message that a key has changed. Any other message stands for every key.
//
//	"s" for a Set or "d" | the sender's id: 16 | its serial number: 8, little-endian | key
type notice struct {
	set    bool
	from   string
	serial uint64
	key    string
}

const (
	idSize      = 16
	anonymous   = "................" // a sender that acts on its own notice too
	noticeOfAll = "*"
)

func (n notice) String() string {
	kind := "d"
	if n.set {
		kind = "s"
	}
	return kind + n.from + string(binary.LittleEndian.AppendUint64(nil, n.serial)) + n.key
}

func parseNotice(text string) (n notice, ok bool) {
	const serialAt, keyAt = 1 + idSize, 1 + idSize + 8
	if len(text) < keyAt || text[0] != 's' && text[0] != 'd' {
		return n, false
	}
	return notice{text[0] == 's', text[1:serialAt], binary.LittleEndian.Uint64([]byte(text[serialAt:keyAt])), text[keyAt:]}, true
}

func (c *Cache[V]) hear(_, text string) {
	switch n, ok := parseNotice(text); {
	case !ok:
		c.forgetAll()
	case n.from != c.id:
		c.forget(n.key)
	case n.set && c.debts.doubts(n.serial): // a Set that was given up on may have landed on top of a later write
		_ = c.postpone(n.key, errors.New("it came late"))
	default:
		return
	}
	c.counts.heard.Add(1)
}

// resume drops what was cached without a subscription, and defeats the loads that began without one.
func (c *Cache[V]) resume(string) {
	c.debts.recheck(c.serial.Add(1))
	c.chores.Ring()
	c.forgetAll()
	c.local.Guard().Lift()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.live.Store(true)
	close(c.ready)
}

func (c *Cache[V]) suspend(err error) {
	err = fmt.Errorf("remote: the cache has no subscription: %w", err)
	c.mu.Lock()
	wasLive := c.live.Swap(false)
	if c.lastGap = err; wasLive {
		c.ready = make(chan struct{})
	}
	if c.mu.Unlock(); wasLive {
		c.forgetAll()
		c.local.Guard().Lift()
		c.counts.gaps.Add(1)
	}
	c.complain("", err)
}

// unheardSince returns the time, or zero if there is a subscription. It comes before a value is read, however long that takes.
func (c *Cache[V]) unheardSince() time.Time {
	if c.live.Load() {
		return time.Time{}
	}
	return time.Now()
}

// changeCounts let a Get tell whether its key may have changed while it read Redis.
type changeCounts [256]atomic.Uint32

func (c *changeCounts) of(key string) *atomic.Uint32 { return &c[xxh3.HashString(key)%uint64(len(c))] }

func (c *Cache[V]) forget(key string) {
	c.changes.of(key).Add(1)
	c.local.Delete(key)
}

func (c *Cache[V]) forgetAll() {
	for i := range c.changes {
		c.changes[i].Add(1)
	}
	c.local.Clear()
}
