package store

import (
	"context"
	"strings"
	"time"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/stream"
)

// XReadGroupArgs says what to read as a consumer. The fields that it shares with [XReadArgs] mean the same.
type XReadGroupArgs struct {
	Group, Consumer string

	Streams []string
	From    []XStart
	Count   int64
	Block   bool
	Timeout time.Duration

	// NoAck keeps new entries from becoming pending.
	NoAck bool
	// Claim first takes the pending entries that were given up, or have been idle for so long. It applies with [XNew].
	// Such a message has its Claimed set.
	Claim Maybe[time.Duration]
}

// XReadGroup is [DB.XRead] for a consumer, which it creates if need be. Each new entry goes to one consumer
// of the group, and is pending until [DB.XAck]. A stream that is read with [XAfter] is always in the result.
//
// It fails with [ErrNoGroup] if a stream or its group is missing, or goes while it waits.
//
// A full store is emptied by reading, so consumers and pending entries, at about 150 bytes each, may pass
// MaxMemory. Once it is a sixteenth over with nothing to evict, a read that would add more gets [ErrOOM].
// Acknowledging, claiming, and reading with NoAck or [XAfter] still work, and so bring it back.
func (c *commands) XReadGroup(ctx context.Context, a XReadGroupArgs) ([]XStream, error) {
	r, err := c.newStreamRead(a)
	for _, from := range r.From {
		if from.kind == startLast {
			err = invalid("XLast is not for XReadGroup")
		}
	}
	switch {
	case err != nil:
	case a.Claim.Value < 0:
		err = invalid("Claim is negative")
	case r.Block:
		r.Block = c.tx == nil
		err = c.block(ctx, wait{keys: a.Streams, timeout: a.Timeout, typ: object.TypeStream, orGone: true, attempt: r.deliver})
		r.stopAlarm()
	case len(a.Streams) == 1:
		err = r.deliver(c)
	default:
		err = c.writing(a.Streams, r.deliver)
	}
	return r.result(err)
}

func (r *streamRead) deliver(c *commands) error {
	if len(r.Streams) > 1 { // so that a failure delivers nothing
		for _, key := range r.Streams {
			if err := c.viewGroup(key, r.Group, func(*stream.Group) {}); err != nil {
				return orNoGroup(key, r.Group, err)
			}
		}
	}
	for i, key := range r.Streams {
		k := c.cursor()
		err := k.asConsumer(key, r.Group, r.Consumer, false, func(m member) bool { return r.deliverFrom(k, m, r.From[i]) })
		if err != nil {
			return err
		}
	}
	if r.got == nil && r.refused {
		return ErrOOM
	}
	if r.got == nil && r.Block && r.mayClaim(c.now()) {
		r.setAlarm(c)
	}
	return orNotFound(r.got != nil, nil)
}

func (r *streamRead) deliverFrom(k *cursor, m member, from XStart) (changed bool) {
	got, count := XStream{Stream: m.key}, streamCount(r.Count)
	if from.kind == startAfter {
		got.History = true
		got.Messages, _ = orEmpty(m.History(from.after, count, m.now), nil)
		k.logDeliveries(m, got.Messages, true)
		if r.got = append(r.got, got); len(got.Messages) > 0 {
			k.c.engine.rereads.Add(1)
		}
		return false // Redis does not count a repeated delivery
	}
	if r.mayClaim(m.now) {
		got.Messages = m.ClaimIdle(r.Claim.Value, count, m.now)
		k.logDeliveries(m, got.Messages, false)
	}
	switch claimed := len(got.Messages); {
	case !r.NoAck && !k.mayOverdraw(0):
		r.refused = r.refused || m.Behind()
	case claimed == 0:
		got.Messages = r.readNew(k, m, count)
	case claimed != count:
		got.Messages = append(got.Messages, r.readNew(k, m, count-claimed)...)
	}
	if len(got.Messages) > 0 {
		r.got = append(r.got, got)
	}
	return len(got.Messages) > 0
}

func (r *streamRead) readNew(k *cursor, m member, count int) []XMessage {
	messages := m.Read(count, r.NoAck, m.now)
	k.logRead(m, messages, r.NoAck)
	return messages
}

// mayClaim reports whether any entry could be idle enough. One that was given up counts as idle since 1970.
func (r *streamRead) mayClaim(now int64) bool {
	return r.Claim.OK && r.Claim.Value.Milliseconds() <= now
}

// setAlarm arranges another attempt for when a pending entry will have been idle long enough.
func (r *streamRead) setAlarm(c *commands) {
	r.stopAlarm()
	soonest, due := time.Duration(0), -1
	for i, key := range r.Streams {
		_ = c.cursor().openGroup(key, r.Group, func(g *stream.Group) bool { // the attempt has just found it
			if wait, ok := g.UntilIdle(r.Claim.Value, c.now()); ok && (due < 0 || wait < soonest) {
				soonest, due = wait, i
			}
			return false
		})
	}
	if due < 0 {
		return
	}
	db, key := c.engine.view(c.db), strings.Clone(r.Streams[due])
	r.alarm = time.AfterFunc(soonest, func() {
		k := db.housekeeping().cursor()
		_ = k.write(key, func() error { k.wake(key); return nil }) // closing the store ends the wait too
	})
}

func (r *streamRead) stopAlarm() {
	if r.alarm != nil {
		r.alarm.Stop()
	}
}
