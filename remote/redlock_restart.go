package remote

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/marrow/marrow/lock"
)

// A server that has been up for less than RestartDelay may have forgotten a vote, and so casts none, unless
// it is a founder. Servers become founders if at one moment all are young and none has voted. Each is marked
// before its first vote, so while one of them survives, a peer that comes back empty is not taken for new.

var (
	runIDScript = luaScript(evenIfFull, "server", "redlock_id")
	foundScript = luaScript(evenIfFull, "server", "redlock_found")
)

// checkTTL refuses a lease that could outlast the silence of a server that has forgotten it.
func (b *Redlock) checkTTL(ttl time.Duration) error {
	if delay := b.options.RestartDelay; delay > 0 && ttl > delay {
		return fmt.Errorf("%w: a TTL of %v is over Redlock's RestartDelay of %v", lock.ErrInvalid, ttl, delay)
	}
	return nil
}

// admitFounders learns which servers are founders, makes them all so if they are new, and reports whether there are any.
func (b *Redlock) admitFounders(ctx context.Context, timeout time.Duration) bool {
	digest := b.digest() // first, so that these runs were all up before any is found unmarked
	votes := b.pollFounders(ctx, timeout, 0)
	foreign := func(r scriptReply) bool { return isFounder(r) && r.values[1] != digest }
	if digest != 0 && len(votes.yes) == len(b.seats) && !slices.ContainsFunc(votes.yes, foreign) {
		votes = b.pollFounders(ctx, timeout, digest)
	}
	return slices.ContainsFunc(votes.yes, isFounder)
}

func isFounder(r scriptReply) bool { return r.values[0] == 1 }

// pollFounders also marks the servers, unless digest is zero. Its failures show again in the vote that follows.
func (b *Redlock) pollFounders(ctx context.Context, timeout time.Duration, digest int64) ballot {
	votes, _ := b.poll(ctx, timeout, len(b.seats), func(ctx context.Context, s *seat) (scriptReply, error) {
		r, err := runScript(ctx, s.client, foundScript, s.prefix, *s.runID.Load(), millis(b.options.RestartDelay), digest)
		if isFounder(r) {
			s.founder.Store(true)
		}
		return r, err
	})
	return votes
}

// digest stands for the servers' run IDs in any order, and is exact in Lua. It is zero until all are known.
func (b *Redlock) digest() int64 {
	ids := make([]string, len(b.seats))
	for i, s := range b.seats {
		id := s.runID.Load()
		if id == nil {
			return 0
		}
		ids[i] = *id
	}
	slices.Sort(ids)
	return int64(xxh3.HashString(strings.Join(ids, " "))>>16) + 1
}

// voter says which servers may vote. The zero value lets any.
type voter struct {
	minUptime time.Duration
	founder   string // the run ID that need not wait
}

func (s *seat) voter(minUptime time.Duration) voter {
	if s.founder.Load() {
		return voter{minUptime, *s.runID.Load()}
	}
	return voter{minUptime: minUptime}
}

// identify comes before a seat's first vote, so that no server votes twice.
func (b *Redlock) identify(ctx context.Context, s *seat) error {
	if s.runID.Load() != nil {
		return nil
	}
	id, err := bounded(ctx, func(ctx context.Context) (string, error) {
		return runIDScript.Run(ctx, s.client, []string{s.prefix}).Text() // the key picks one node of a Cluster
	})
	if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, other := range b.seats {
		if known := other.runID.Load(); id != "" && other != s && known != nil && *known == id {
			b.repeated = sameServer(other.index, s.index)
			return b.repeated
		}
	}
	s.runID.CompareAndSwap(nil, &id)
	return nil
}

func sameServer(a, b int) error {
	return fmt.Errorf("%w: Redlock's servers %d and %d are the same", lock.ErrInvalid, min(a, b), max(a, b))
}
