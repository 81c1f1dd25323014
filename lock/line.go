package lock

import (
	"container/list"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/marrow/marrow/internal/bell"
)

// A line is the callers of one Locker that await a name. The Locker's mutex guards it.
type line struct {
	name    string
	shape   Shape
	waiters list.List // of *waiter
	wake    bell.Bell // from the back end, for the first waiter
	unwatch func()    // set by the first waiter

	dismissed chan struct{} // closed once all have the same outcome
	outcome   error
}

type waiter struct {
	weight  int
	place   *list.Element
	called  bell.Bell // it has become the first, or is invited
	invited bool      // there seems to be room for it and all before it
}

// An answer is what a waiter learns from asking the back end.
type answer struct {
	done       bool
	free       int // if done, the weight that is left for those behind
	retryAfter time.Duration
}

// A question asks the back end on a waiter's behalf. Only the first in line may take a place there.
type question func(first bool) (answer, error)

// await joins a name's line, and asks whenever the answer may have changed, until it is done.
func (l *Locker) await(ctx context.Context, name string, shape Shape, weight int, ask question) error {
	w := &waiter{weight: weight, called: bell.New()}
	q, err := l.join(name, shape, w)
	if err != nil {
		return err
	}
	var last answer
	defer func() { l.leave(q, w, last.free) }()
	for !last.done && err == nil {
		select {
		case <-w.called:
		case <-q.dismissed:
		case <-ctx.Done():
		case <-l.life.Done():
		}
		if err := l.interrupted(ctx); err != nil {
			return err
		}
		switch first, dismissed := l.standing(q, w); {
		case dismissed:
			return q.outcome
		case first:
			last, err = l.lead(ctx, q, ask)
		default:
			last, err = ask(false)
			last.free = 0
		}
	}
	return err
}

// lead waits as the first in line. What holds for all behind it, an open latch or a back end
// that is down, it tells them at once, so that they need not find it out one by one.
func (l *Locker) lead(ctx context.Context, q *line, ask question) (answer, error) {
	a, err := l.watchAndAsk(ctx, q, ask)
	if a.done && q.shape.Kind == KindLatch || err != nil && ctx.Err() == nil && !errors.Is(err, errLate) {
		l.dismiss(q, err)
	}
	return a, err
}

func (l *Locker) watchAndAsk(ctx context.Context, q *line, ask question) (answer, error) {
	if q.unwatch == nil {
		err := l.call(ctx, func(ctx context.Context) error {
			stop, err := l.backend.Watch(ctx, q.name, q.wake.Ring)
			if err == nil {
				q.unwatch = stop
			}
			return err
		})
		if err != nil {
			return answer{}, err
		}
	}
	for {
		select {
		case <-q.wake: // the question below covers it
		default:
		}
		a, err := ask(true)
		if a.done || err != nil {
			return a, err
		}
		var retry <-chan time.Time
		if a.retryAfter > 0 {
			retry = time.After(a.retryAfter)
		}
		select {
		case <-q.wake:
		case <-retry:
		case <-ctx.Done():
		case <-l.life.Done():
		}
		if err := l.interrupted(ctx); err != nil {
			return answer{}, err
		}
	}
}

func (l *Locker) join(name string, shape Shape, w *waiter) (*line, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	q, ok := l.lines.Get(name)
	if !ok {
		q = &line{name: strings.Clone(name), shape: shape, wake: bell.New(), dismissed: make(chan struct{})}
		l.lines.Set(q.name, q)
		w.called.Ring()
	}
	if err := q.shape.match(name, shape); err != nil {
		return nil, err
	}
	w.place = q.waiters.PushBack(w)
	return q, nil
}

func (l *Locker) standing(q *line, w *waiter) (first, dismissed bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return q.waiters.Front() == w.place, q.isDismissed()
}

func (q *line) isDismissed() bool {
	select {
	case <-q.dismissed:
		return true
	default:
		return false
	}
}

func (l *Locker) dismiss(q *line, outcome error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	q.outcome = outcome
	close(q.dismissed)
	l.lines.Delete(q.name)
}

func (l *Locker) leave(q *line, w *waiter, free int) {
	l.mu.Lock()
	wasFirst := q.waiters.Front() == w.place
	q.waiters.Remove(w.place)
	empty := q.waiters.Len() == 0
	switch {
	case q.isDismissed():
	case empty:
		l.lines.Delete(q.name)
	case wasFirst:
		q.advance(free)
	}
	l.mu.Unlock()
	if empty && q.unwatch != nil {
		q.unwatch()
	}
}

// advance calls the new first, and invites those behind it for whom there is room too.
// They ask together: one at a time, a line of readers might grow faster than it drains.
func (q *line) advance(free int) {
	e := q.waiters.Front()
	e.Value.(*waiter).called.Ring()
	for ; e != nil; e = e.Next() {
		w := e.Value.(*waiter)
		if free -= w.weight; free < 0 || w.invited {
			return
		}
		w.invited = true
		w.called.Ring()
	}
}
