package remote

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/marrow/marrow/lock"
)

// Acquire implements [lock.Backend]. One round collects votes, and a second records the highest of
// their fences on a quorum, where the next holder must come across it.
func (b *Redlock) Acquire(ctx context.Context, c lock.Claim) (lock.Grant, error) {
	if err := cmp.Or(ctx.Err(), b.checkTTL(c.TTL)); err != nil {
		return lock.Grant{}, err
	}
	round, began := b.rounds.Add(1), time.Now()
	votes, err := b.collect(ctx, c, round)
	if err == nil && len(votes.yes) >= b.quorum(c.Shape) {
		fence := votes.highest()
		if err = b.record(ctx, c, fence); err == nil {
			return lock.Grant{Fence: fence * fenceScale, Valid: b.valid(c.TTL)}, nil
		}
	}
	if len(votes.no)+len(votes.mismatches) < len(b.seats) {
		b.giveBack(ctx, c, round)
	}
	if err != nil {
		return lock.Grant{}, err
	}
	return lock.Grant{RetryAfter: votes.retryAfter(len(b.seats)-b.quorum(c.Shape), time.Since(began))}, nil
}

func (b *Redlock) collect(ctx context.Context, c lock.Claim, round int64) (ballot, error) {
	quorum, timeout := b.quorum(c.Shape), b.timeout(c.TTL)
	c.TTL = 3 * min(timeout, longestWait) // a vote need only outlast both rounds
	c.Patience = 0                        // lines in different orders would deadlock
	ask := func(ctx context.Context, s *seat) (scriptReply, error) {
		return s.acquire(ctx, c, round, s.voter(b.options.RestartDelay))
	}
	votes, err := b.poll(ctx, timeout, quorum, ask)
	if err == nil && errors.Is(votes.require(votes.answered(), quorum), errYoung) && b.admitFounders(ctx, timeout) {
		votes, err = b.poll(ctx, timeout, quorum, ask)
	}
	return votes, cmp.Or(err, b.mismatch(votes, c.Name, c.Shape), votes.require(votes.answered(), quorum))
}

func (b *Redlock) record(ctx context.Context, c lock.Claim, fence int64) error {
	quorum := b.quorum(c.Shape)
	votes, err := b.poll(ctx, b.timeout(c.TTL), quorum, func(ctx context.Context, s *seat) (scriptReply, error) {
		return s.extend(ctx, c.Name, c.Token, c.TTL, fence)
	})
	return cmp.Or(err, votes.require(len(votes.yes), quorum))
}

// giveBack also goes to servers that did not answer, and goes on if the context has ended. It names
// its round, so that if it is late it cannot take a vote from the token's next attempt.
func (b *Redlock) giveBack(ctx context.Context, c lock.Claim, round int64) {
	_, _ = b.poll(ctx, b.timeout(c.TTL), 0, func(ctx context.Context, s *seat) (scriptReply, error) {
		return s.release(ctx, c.Name, c.Token, round)
	})
}

// mismatch disregards a minority, which may only have missed a release.
func (b *Redlock) mismatch(votes ballot, name string, shape lock.Shape) error {
	if len(votes.mismatches) <= len(b.seats)-b.majority() {
		return nil
	}
	return votes.mismatches[0].mismatch(name, shape)
}

// Extend implements [lock.Backend]. It also asks for the votes that the lease lacks, so that one
// which began with a bare quorum outlives the loss of a server.
func (b *Redlock) Extend(ctx context.Context, name, token string, ttl time.Duration) (time.Duration, error) {
	if err := cmp.Or(ctx.Err(), b.checkTTL(ttl)); err != nil {
		return 0, err
	}
	votes, err := b.poll(ctx, b.timeout(ttl), b.majority(), func(ctx context.Context, s *seat) (scriptReply, error) {
		return s.extend(ctx, name, token, ttl, 0)
	})
	if err != nil {
		return 0, err
	}
	c := lock.Claim{Name: name, Token: token, TTL: ttl}
	if len(votes.yes) > 0 {
		lease := votes.yes[0].values
		c.Shape, c.Weight = shapeOf(lease[1], lease[2]), int(lease[3])
	}
	quorum := b.quorum(c.Shape)
	if len(votes.no) > len(b.seats)-quorum {
		return 0, lock.ErrNotHeld
	}
	err = votes.require(len(votes.yes), quorum)
	// A server that lagged may be the one that a semaphore's larger quorum needs.
	if len(votes.yes) > 0 && (len(votes.no) > 0 || err != nil) && b.widen(ctx, c, votes.highest()) == nil {
		err = nil
	}
	if err != nil {
		return 0, err
	}
	return b.valid(ttl), nil
}

func (b *Redlock) widen(ctx context.Context, c lock.Claim, fence int64) error {
	if _, err := b.collect(ctx, c, b.rounds.Add(1)); err != nil {
		return err
	}
	return b.record(ctx, c, fence)
}

// Release implements [lock.Backend].
func (b *Redlock) Release(ctx context.Context, name, token string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	votes, err := b.poll(ctx, b.timeout(longestWait), b.majority(), func(ctx context.Context, s *seat) (scriptReply, error) {
		return s.release(ctx, name, token, lastRound)
	})
	if err == nil && len(votes.no) > len(b.seats)-b.majority() {
		return lock.ErrNotHeld
	}
	return cmp.Or(err, votes.require(votes.answered(), b.majority()))
}
