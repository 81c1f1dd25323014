package limit

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// A line is the callers that wait on one key. Only the one whose turn it is has a timer.
type line struct {
	key     string
	turn    chan struct{} // full while someone has the turn; a channel serves its senders in order
	waiters int           // guarded by the Limiter's mutex

	// These are written with both the turn and the mutex, and read with either.
	failures int // how often the back end has failed
	failure  error
}

// Wait is [Limiter.WaitN] with a cost of 1.
func (l *Limiter) Wait(ctx context.Context, key string) error { return l.WaitN(ctx, key, 1) }

// WaitN blocks until the cost has been spent. A key's waiters go in order of arrival, though
// [Limiter.AllowN] does not queue behind them. Nothing is reserved, so one that gives up has
// spent nothing. When its turn comes and the wait would outlast the context, it fails at once
// with an error that is [context.DeadlineExceeded].
func (l *Limiter) WaitN(ctx context.Context, key string, cost int) error {
	if err := l.checkCost(cost); err != nil {
		return err
	}
	if cost == 0 || !l.awaited(key) {
		if d, err := l.AllowN(ctx, key, cost); d.Allowed || err != nil {
			return err
		}
	}
	q, failures := l.join(key)
	defer l.leave(q)
	select {
	case q.turn <- struct{}{}:
		defer func() { <-q.turn }()
	case <-ctx.Done():
		return ctx.Err()
	case <-l.life.Done():
		return ErrClosed
	}
	if q.failures > failures { // so that a line does not sit out one timeout for each waiter
		return q.failure
	}
	return l.lead(ctx, q, cost)
}

func (l *Limiter) lead(ctx context.Context, q *line, cost int) error {
	for {
		d, err := l.AllowN(ctx, q.key, cost)
		if err != nil && ctx.Err() == nil && !endsWithin(ctx, 0) { // a socket can meet a deadline before its context does
			l.fail(q, err)
		}
		if d.Allowed || err != nil {
			return err
		}
		if endsWithin(ctx, d.RetryAfter) {
			return fmt.Errorf("limit: would have to wait %v: %w", d.RetryAfter, context.DeadlineExceeded)
		}
		select {
		case <-time.After(d.RetryAfter):
		case <-ctx.Done():
			return ctx.Err()
		case <-l.life.Done():
			return ErrClosed
		}
	}
}

func endsWithin(ctx context.Context, d time.Duration) bool {
	deadline, ok := ctx.Deadline()
	return ok && time.Until(deadline) <= d
}

func (l *Limiter) awaited(key string) bool {
	if l.waiting.Load() == 0 {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	_, ok := l.lines.Get(key)
	return ok
}

func (l *Limiter) join(key string) (q *line, failures int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	q, ok := l.lines.Get(key)
	if !ok {
		q = &line{key: strings.Clone(key), turn: make(chan struct{}, 1)}
		l.lines.Set(q.key, q)
	}
	q.waiters++
	l.waiting.Add(1)
	return q, q.failures
}

func (l *Limiter) fail(q *line, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	q.failures++
	q.failure = err
}

func (l *Limiter) leave(q *line) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting.Add(-1)
	if q.waiters--; q.waiters == 0 {
		l.lines.Delete(q.key)
	}
}
