package lock

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

const (
	attempts = 3
	backoff  = 50 * time.Millisecond // before the second attempt, on average; it then doubles

	// grace is how long a caller that gives up waits for the back end to forget it.
	grace = 50 * time.Millisecond
)

// isAnswer reports whether asking again would get the same.
func isAnswer(err error) bool {
	return err == nil || errors.Is(err, ErrNotHeld) || errors.Is(err, ErrMismatch) || errors.Is(err, ErrInvalid) || errors.Is(err, ErrClosed)
}

// attempt makes one call to the back end.
func (l *Locker) attempt(ctx context.Context, timeout time.Duration, op func(context.Context) error) error {
	if l.local != nil {
		return op(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return op(ctx)
}

// retry repeats a call until it is answered, the attempts are used up or the context ends.
func (l *Locker) retry(ctx context.Context, op func(context.Context) error) error {
	for n, pause := 1, backoff; ; n, pause = n+1, 2*pause {
		err := l.attempt(ctx, l.timeout, op)
		switch {
		case isAnswer(err):
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case n == attempts:
			return fmt.Errorf("lock: back end failed %d times: %w", attempts, err)
		}
		select {
		case <-time.After(pause/2 + rand.N(pause)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// call is retry that Close cuts short.
func (l *Locker) call(ctx context.Context, op func(context.Context) error) error {
	if l.local != nil {
		return l.retry(ctx, op)
	}
	both, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(l.life, cancel)()
	err := l.retry(both, op)
	if isAnswer(err) {
		return err
	}
	return cmp.Or(l.interrupted(ctx), err)
}

// interrupted returns the reason, if any, why a caller must stop.
func (l *Locker) interrupted(ctx context.Context) error {
	if l.life.Err() != nil {
		return ErrClosed
	}
	return ctx.Err()
}

// detach returns a context for the back end that does not end with the caller's.
func (l *Locker) detach(ctx context.Context) context.Context {
	if l.local != nil { // it reads no values
		return context.Background()
	}
	return context.WithoutCancel(ctx)
}

// release reports whether the back end knew the token. After an attempt that
// failed it is taken to have, since that attempt may be what removed it.
func (l *Locker) release(ctx context.Context, name, token string) (known bool, err error) {
	tries := 0
	err = l.retry(ctx, func(ctx context.Context) error {
		tries++
		return l.backend.Release(ctx, name, token)
	})
	if errors.Is(err, ErrNotHeld) {
		return tries > 1, nil
	}
	return err == nil, err
}

// abandon removes whatever a claim may have left in the back end. If it cannot, that lapses.
func (l *Locker) abandon(ctx context.Context, name, token string) {
	ctx = l.detach(ctx)
	if l.local != nil {
		_, _ = l.release(ctx, name, token)
		return
	}
	done := make(chan struct{})
	l.busy.Go(func() {
		defer close(done)
		_, _ = l.release(ctx, name, token)
	})
	select {
	case <-done:
	case <-time.After(grace):
	}
}
