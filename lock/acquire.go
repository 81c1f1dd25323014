package lock

import (
	"context"
	"errors"
	"fmt"
)

var errLate = errors.New("the lease was over when the reply came")

// A target is a name, and how it is to be locked.
type target struct {
	locker *Locker
	name   string
	shape  Shape
	terms  Terms
}

// A request is one call of Lock or its like.
type request struct {
	locker *Locker
	claim  Claim
	grant  Grant
	sent   instant // before the call that brought the grant
	traces bool    // the back end may know the token
}

func (t target) acquire(ctx context.Context, weight int, wait bool) (*Lease, error) {
	l := t.locker
	terms, err := t.terms.or(l.defaults)
	if err != nil {
		return nil, err
	}
	awaited, err := l.enter(ctx, t.name, t.shape)
	if err != nil {
		return nil, err
	}
	defer l.busy.Done()
	if weight < 1 || weight > t.shape.Capacity {
		return nil, fmt.Errorf("%w: cannot take %d from %v", ErrInvalid, weight, t.shape)
	}

	r := request{locker: l, claim: Claim{Shape: t.shape, Weight: weight, TTL: terms.TTL}}
	r.claim.Name, r.claim.Token = l.newToken(t.name)
	var lease *Lease
	if err = r.obtain(ctx, awaited, wait); err == nil {
		lease, err = r.hold(ctx, terms)
	}
	if err != nil && r.traces {
		l.abandon(ctx, r.claim.Name, r.claim.Token)
	}
	return lease, err
}

func (r *request) obtain(ctx context.Context, awaited, wait bool) error {
	if !awaited {
		if a, err := r.ask(ctx, false); a.done || err != nil {
			return err
		}
	}
	if !wait {
		return ErrBusy
	}
	return r.locker.await(ctx, r.claim.Name, r.claim.Shape, r.claim.Weight, func(first bool) (answer, error) { return r.ask(ctx, first) })
}

func (r *request) ask(ctx context.Context, takePlace bool) (answer, error) {
	l := r.locker
	if takePlace {
		r.claim.Patience = l.timeout
	}
	err := l.call(ctx, func(ctx context.Context) (err error) {
		r.sent = l.holds.now()
		r.grant, err = l.backend.Acquire(ctx, r.claim)
		granted := err == nil && r.grant.Fence != 0
		r.traces = r.traces || granted || takePlace || !isAnswer(err)
		if granted && l.local == nil && l.holds.now() >= safeUntil(r.sent, r.grant.Valid) {
			return errLate
		}
		return err
	})
	if err != nil {
		return answer{}, err
	}
	return answer{done: r.grant.Fence != 0, free: r.grant.Free, retryAfter: r.grant.RetryAfter}, nil
}

// hold puts a grant in the watchdog's care.
func (r *request) hold(ctx context.Context, terms Terms) (*Lease, error) {
	l := r.locker
	h := &hold{
		locker: l, name: r.claim.Name, token: r.claim.Token, kind: r.claim.Shape.Kind, fence: r.grant.Fence,
		ttl: terms.TTL, limit: r.sent.add(terms.MaxHold), renewAt: never,
	}
	if !terms.Fixed {
		h.planRenewal(r.sent, terms.TTL, r.grant.Valid)
	}
	h.deadline.Store(int64(safeUntil(r.sent, r.grant.Valid)))

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.life.Err() != nil {
		return nil, ErrClosed
	}
	h.schedule()
	return h.lend(ctx), nil
}
