package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/lock"
)

// A seat is one server of a [Redlock].
type seat struct {
	*Locks
	index   int
	runID   atomic.Pointer[string] // the first that it gave
	founder atomic.Bool            // that run may vote while it is young
	failing atomic.Bool            // its last call failed
}

// A ballot is the servers' replies to one question.
type ballot struct {
	yes, no, mismatches []scriptReply
	failures            []error
}

func (v ballot) answered() int { return len(v.yes) + len(v.no) + len(v.mismatches) }

func byFirstValue(a, b scriptReply) int { return cmp.Compare(a.values[0], b.values[0]) }

func (v ballot) highest() int64 { return slices.MaxFunc(v.yes, byFirstValue).values[0] }

func (v ballot) require(got, quorum int) error {
	if got >= quorum {
		return nil
	}
	return errors.Join(append([]error{fmt.Errorf("%w: %d, where %d are needed", ErrNoQuorum, got, quorum)}, v.failures...)...)
}

// retryAfter is when a lease in the way lapses. If leases stand in the way on no more servers than can
// be spared, the vote may have split. The wait is then short and random, and grows with the age of the
// rival's offer, whose owner may have died.
func (v ballot) retryAfter(spare int, took time.Duration) time.Duration {
	lapse, backOff := longestWait, longestWait
	if len(v.mismatches) > 0 {
		backOff = maxVoteTimeout
	}
	for _, r := range v.no {
		lapse = min(lapse, waitOf(r.values[0]))
		if age := waitOf(r.values[1]); age > 0 {
			backOff = min(backOff, age+rand.N(age+4*took))
		} else {
			spare--
		}
	}
	if spare < 0 {
		return lapse
	}
	return min(lapse, backOff)
}

type vote struct {
	scriptReply
	err     error
	awaited bool
}

func (v *ballot) count(one vote) {
	switch {
	case one.err != nil:
		v.failures = append(v.failures, one.err)
	case one.status == statusYes:
		v.yes = append(v.yes, one.scriptReply)
	case one.status == statusMismatch:
		v.mismatches = append(v.mismatches, one.scriptReply)
	default:
		v.no = append(v.no, one.scriptReply)
	}
}

type question func(context.Context, *seat) (scriptReply, error)

// poll asks every server at once. It waits for those that have been failing only while they could
// decide the vote, so a dead one costs a single timeout. Calls that it does not wait for go on.
func (b *Redlock) poll(ctx context.Context, timeout time.Duration, quorum int, ask question) (v ballot, err error) {
	votes, awaited, err := b.send(context.WithoutCancel(ctx), timeout, ask)
	if err != nil {
		return v, err
	}
	for open := len(b.seats); open > 0; open-- {
		lost := len(v.yes)+open < quorum && v.answered() >= quorum
		if awaited == 0 && (len(v.yes) >= quorum || lost) {
			break
		}
		select {
		case one := <-votes:
			if v.count(one); one.awaited {
				awaited--
			}
		case <-ctx.Done():
			return v, ctx.Err()
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return v, b.unusable()
}

func (b *Redlock) unusable() error {
	if b.life.Err() != nil {
		return lock.ErrClosed
	}
	return b.repeated
}

func (b *Redlock) send(ctx context.Context, timeout time.Duration, ask question) (votes chan vote, awaited int, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.unusable(); err != nil {
		return nil, 0, err
	}
	votes = make(chan vote, len(b.seats))
	for _, s := range b.seats {
		healthy := !s.failing.Load()
		if healthy {
			awaited++
		}
		b.calls.Go(func() {
			reply, err := b.call(ctx, s, timeout, ask)
			votes <- vote{reply, err, healthy}
		})
	}
	return votes, awaited, nil
}

func (b *Redlock) call(ctx context.Context, s *seat, timeout time.Duration, ask question) (reply scriptReply, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	defer context.AfterFunc(b.life, cancel)()
	if err = b.identify(ctx, s); err == nil {
		reply, err = ask(ctx, s)
	}
	s.failing.Store(err != nil)
	switch {
	case err == nil:
		return reply, nil
	case ctx.Err() != nil: // the caller's own context has not ended, so this must not look as if it had
		return reply, fmt.Errorf("server %d: no reply within %v", s.index, timeout)
	}
	return reply, fmt.Errorf("server %d: %w", s.index, err)
}
