package lock

import (
	"context"
	"time"
)

// Latch opens once it has been counted down so many times, and stays open. It needs no setting up:
// waiting and counting may come in any order. Use a new name for each round.
//
// A latch is forgotten, and so starts again, once nobody has counted it down or waited for it
// for its time to live.
type Latch struct {
	locker *Locker
	name   string
	shape  Shape
	ttl    time.Duration
}

// Latch returns the latch of this name, which opens at count arrivals and has a day to live.
func (l *Locker) Latch(name string, count int) Latch {
	return Latch{l, name, Shape{KindLatch, count}, defaultLatchTTL}
}

// WithTTL returns the same latch with another time to live.
func (t Latch) WithTTL(ttl time.Duration) Latch { t.ttl = ttl; return t }

// CountDown counts one arrival, and returns how many are still to come.
// If it fails, the arrival may or may not have been counted.
func (t Latch) CountDown(ctx context.Context) (remaining int, err error) {
	_, token := t.locker.newToken("")
	return t.once(ctx, token, t.ttl)
}

// Remaining returns how many arrivals are still to come. Zero means that the latch is open.
func (t Latch) Remaining(ctx context.Context) (int, error) { return t.once(ctx, "", 0) }

// Wait returns once the latch is open, or the context ends.
func (t Latch) Wait(ctx context.Context) error {
	awaited, err := t.enter(ctx)
	if err != nil {
		return err
	}
	defer t.locker.busy.Done()
	ask := func(bool) (answer, error) {
		tally, err := t.send(ctx, "", t.ttl)
		again := t.ttl / 3 // keeps the arrivals so far alive
		if tally.RetryAfter > 0 {
			again = min(again, tally.RetryAfter)
		}
		return answer{done: err == nil && tally.Remaining == 0, retryAfter: again}, err
	}
	if !awaited {
		if a, err := ask(false); a.done || err != nil {
			return err
		}
	}
	return t.locker.await(ctx, t.name, t.shape, 1, ask)
}

func (t Latch) enter(ctx context.Context) (awaited bool, err error) {
	if err := required("a latch's TTL", t.ttl); err != nil {
		return false, err
	}
	return t.locker.enter(ctx, t.name, t.shape)
}

func (t Latch) once(ctx context.Context, token string, ttl time.Duration) (remaining int, err error) {
	if _, err := t.enter(ctx); err != nil {
		return t.shape.Capacity, err
	}
	defer t.locker.busy.Done()
	tally, err := t.send(ctx, token, ttl)
	if err != nil {
		return t.shape.Capacity, err // not 0, which would read as open
	}
	return tally.Remaining, nil
}

func (t Latch) send(ctx context.Context, token string, ttl time.Duration) (tally Tally, err error) {
	err = t.locker.call(ctx, func(ctx context.Context) (err error) {
		tally, err = t.locker.backend.CountDown(ctx, Arrival{Name: t.name, Count: t.shape.Capacity, Token: token, TTL: ttl})
		return err
	})
	return tally, err
}
