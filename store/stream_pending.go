package store

import (
	"cmp"
	"errors"
	"math"
	"time"

	"github.com/marrow/marrow/stream"
)

// XAck ends entries' being pending in a group, and returns how many were. A missing stream or group has none.
func (c *commands) XAck(key, group string, ids ...XID) (n int64, err error) {
	k := c.cursor()
	err = k.openGroup(key, group, func(g *stream.Group) bool {
		for _, id := range ids {
			if g.Ack(id) {
				n++
			}
		}
		if n > 0 {
			k.log("XACK", key).text(group).id(ids...)
		}
		return n > 0
	})
	if err != nil && errors.Is(err, ErrNoGroup) {
		return 0, nil
	}
	return n, ignoreMissing(err)
}

// XNackArgs says which entries to give up.
type XNackArgs struct {
	Stream, Group string
	IDs           []XID
	// Mode says what becomes of an entry's count of deliveries, unless RetryCount sets that.
	Mode       stream.NackMode
	RetryCount Maybe[int64]
	// Force also takes entries that are in the stream but not pending.
	Force bool
}

// XNack leaves pending entries with no owner, to be claimed at once and before
// all others, and returns how many. It may fail with [ErrNoGroup].
func (c *commands) XNack(a XNackArgs) (n int64, err error) {
	if a.RetryCount.Value < 0 {
		return 0, errNegativeCount
	}
	options := stream.NackOptions{Mode: a.Mode, SetDeliveries: a.RetryCount.OK, Deliveries: a.RetryCount.Value, Force: a.Force}
	var refusal error
	k := c.cursor()
	err = k.openGroup(a.Stream, a.Group, func(g *stream.Group) bool {
		if a.Force && !k.mayOverdraw(0) {
			refusal = ErrOOM
			return false
		}
		for _, id := range a.IDs {
			if g.Nack(id, options) {
				n++
				k.wake(a.Stream)
			}
		}
		if n > 0 {
			k.logNack(&a)
		}
		return n > 0
	})
	return n, cmp.Or(orNoGroup(a.Stream, a.Group, err), refusal)
}

// XPending sums up a group's pending entries.
type XPending struct {
	Count         int64
	Lower, Higher XID                   // zero if there are none
	Consumers     []stream.ConsumerInfo // those that have any, in order of name
}

// XPending sums up a group's pending entries. It may fail with [ErrNoGroup].
func (c *commands) XPending(key, group string) (sum XPending, err error) {
	err = c.viewGroup(key, group, func(g *stream.Group) {
		n, lower, higher := g.PendingSpan()
		if sum = (XPending{Count: int64(n), Lower: lower, Higher: higher}); n == 0 {
			return
		}
		for consumer := range g.Consumers() {
			if info := consumer.Info(); info.Pending > 0 {
				sum.Consumers = append(sum.Consumers, info)
			}
		}
	})
	return sum, orNoGroup(key, group, err)
}

// XPendingExtArgs says which pending entries to list. Whatever is left unset is no limit.
type XPendingExtArgs struct {
	Stream, Group string
	Idle          time.Duration // at least
	Start         XID
	End           Maybe[XID]
	Count         Maybe[int64]
	Consumer      Maybe[string]
}

// XPendingExt describes a pending entry. One that was given up has no Consumer, and an Idle of -1 ms.
type XPendingExt struct {
	ID         XID
	Consumer   string
	Idle       time.Duration
	RetryCount int64 // how often it has been delivered
}

// XPendingExt lists pending entries in order of ID. It may fail with [ErrNoGroup].
func (c *commands) XPendingExt(a XPendingExtArgs) (list []XPendingExt, err error) {
	err = c.viewGroup(a.Stream, a.Group, func(g *stream.Group) {
		const usualPage = 16
		now, count, end := c.now(), a.Count.Or(math.MaxInt64), a.End.Or(stream.MaxID())
		if count <= 0 {
			return
		}
		keep := func(p stream.Pending) bool {
			idle := millisSince(p.Time, now)
			if p.Nacked {
				idle = -time.Millisecond
			} else if idle < a.Idle {
				return true
			}
			if list == nil {
				list = make([]XPendingExt, 0, min(count, usualPage))
			}
			list = append(list, XPendingExt{p.ID, p.Consumer, idle, p.Deliveries})
			return int64(len(list)) < count
		}
		if !a.Consumer.OK {
			g.Pending(a.Start, end)(keep)
		} else if consumer := g.Consumer(a.Consumer.Value); consumer != nil {
			consumer.Pending(a.Start, end)(keep)
		}
	})
	return orEmpty(list, orNoGroup(a.Stream, a.Group, err))
}

func millisSince(then, now int64) time.Duration {
	return time.Duration(max(now-then, 0)) * time.Millisecond
}

// XClaimArgs says which pending entries a consumer is to take.
type XClaimArgs struct {
	Stream, Group, Consumer string
	Messages                []XID
	// MinIdle passes over the entries that were delivered more recently.
	MinIdle time.Duration

	// Idle backdates the new delivery, unless Time dates it. A date in the future, or before 1970, means now.
	Idle time.Duration
	Time time.Time
	// RetryCount sets the count of deliveries.
	RetryCount Maybe[int64]
	// Force also takes entries that are in the stream but not pending.
	Force bool
	// LastID moves the group on to that ID, if it is behind.
	LastID XID
}

// XClaim gives pending entries to a consumer, which it creates if need be, and returns them.
// Those that have been deleted stop being pending. It may fail with [ErrNoGroup], or
// like [DB.XReadGroup], with [ErrOOM] for a new consumer or for Force.
func (c *commands) XClaim(a XClaimArgs) ([]XMessage, error) { return c.claim(&a, false) }

// XClaimJustID is [DB.XClaim] that returns no fields, and does not count as a delivery.
func (c *commands) XClaimJustID(a XClaimArgs) ([]XID, error) {
	messages, err := c.claim(&a, true)
	if err != nil {
		return nil, err
	}
	return idsOf(messages), nil
}

func idsOf(messages []XMessage) []XID {
	ids := make([]XID, len(messages))
	for i, m := range messages {
		ids[i] = m.ID
	}
	return ids
}

func (c *commands) claim(a *XClaimArgs, justID bool) (messages []XMessage, err error) {
	if a.RetryCount.Value < 0 {
		return nil, errNegativeCount
	}
	k := c.cursor()
	err = k.asConsumer(a.Stream, a.Group, a.Consumer, a.Force, func(m member) bool {
		options := stream.ClaimOptions{
			MinIdle: a.MinIdle, Idle: a.Idle, Force: a.Force, JustID: justID, LastID: a.LastID,
			SetDeliveries: a.RetryCount.OK, Deliveries: a.RetryCount.Value,
		}
		if !a.Time.IsZero() {
			if c.replaying() { // the clock may have gone back since
				m.now = max(m.now, a.Time.UnixMilli())
			}
			options.Idle = time.UnixMilli(m.now).Sub(a.Time)
		}
		var changed bool
		k.logBeforeClaim(m, a)
		if messages, changed = m.Claim(a.Messages, options, m.now); changed && (a.Force || options.Idle > 0) {
			k.wake(a.Stream) // one who waits to claim may now do so sooner
		}
		k.logDeliveries(m, messages, false)
		return changed
	})
	return orEmpty(messages, err)
}

// XAutoClaimArgs says where to look for idle entries.
type XAutoClaimArgs struct {
	Stream, Group, Consumer string
	MinIdle                 time.Duration
	Start                   XID
	// Count is the most entries to claim or find deleted, after looking at up to ten times as many. Zero means 100.
	Count int64
	// JustID leaves the fields out, and does not count as a delivery.
	JustID bool
}

// XAutoClaim is the result of [DB.XAutoClaim].
type XAutoClaim struct {
	Messages []XMessage
	Deleted  []XID // entries that were gone, and have stopped being pending
	Next     XID   // the Start for the next call, or zero at the end
}

// XAutoClaim is [DB.XClaim] for the idle entries from Start on.
func (c *commands) XAutoClaim(a XAutoClaimArgs) (got XAutoClaim, err error) {
	if a.Count < 0 {
		return got, errNegativeCount
	}
	k := c.cursor()
	err = k.asConsumer(a.Stream, a.Group, a.Consumer, false, func(m member) bool {
		got.Messages, got.Deleted, got.Next = m.AutoClaim(a.Start, a.MinIdle, streamCount(cmp.Or(a.Count, 100)), a.JustID, m.now)
		if k.logDeliveries(m, got.Messages, false); len(got.Deleted) > 0 {
			k.log("XACK", a.Stream).text(a.Group).id(got.Deleted...)
		}
		return len(got.Messages)+len(got.Deleted) > 0
	})
	return got, err
}
