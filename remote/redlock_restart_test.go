package remote_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/remote"
)

// byDefault differs from the defaults only in its patience with a loaded machine.
var byDefault = remote.RedlockOptions{Timeout: time.Minute}

func granted(t *testing.T, b *remote.Redlock, name string, ttl time.Duration) bool {
	c := newClaim(name, mutexShape)
	c.TTL = ttl
	g, err := b.Acquire(t.Context(), c)
	if err != nil {
		require.ErrorIs(t, err, remote.ErrNoQuorum)
	}
	return g.Fence > 0
}

func TestRedlockServerThatRestartsGivesNoSecondHolder(t *testing.T) {
	t.Parallel()
	for _, snapshot := range []bool{false, true} {
		s := newServers(t, 3)
		fresh := func(cutOff ...int) *remote.Redlock { return redlockOn(t, byDefault, s.clients(t, cutOff...)...) }
		veteran := fresh()
		require.True(t, granted(t, veteran, "first", time.Minute), "new servers vote at once")
		if snapshot {
			s[1].Do("SAVE")
		}
		require.True(t, granted(t, fresh(2), "n", time.Minute))
		s[1].Restart()
		for i, b := range []*remote.Redlock{veteran, fresh(), fresh(0)} {
			assert.False(t, granted(t, b, "n", time.Minute), "client %d", i)
		}
		assert.True(t, granted(t, fresh(), "free", time.Minute), "the others still make a quorum")

		s[0].Restart()
		assert.False(t, granted(t, fresh(), "n", time.Minute), "one survivor shows that the set is not new")
		s[2].Restart()
		assert.False(t, granted(t, veteran, "n", time.Minute), "and so does a client's memory")
	}
}

func TestRedlockServersVoteAgainAfterRestartDelay(t *testing.T) {
	t.Parallel()
	s := newServers(t, 3)
	_, err := s.redlock(t, 0).Acquire(t.Context(), newClaim("n", mutexShape))
	assert.ErrorContains(t, err, "RestartDelay", "the server that is missing may know of a holder")

	b := redlockOn(t, remote.RedlockOptions{Timeout: time.Minute, RestartDelay: time.Second}, s.clients(t, 0)...)
	testenv.Await(t, "a grant", func() bool { return granted(t, b, "n", time.Second) })
}

func TestRedlockFinishesAFoundingThatWasCutShort(t *testing.T) {
	t.Parallel()
	s := newServers(t, 3)
	clients := s.clients(t)
	for _, client := range clients[1:] {
		client.AddHook(onCommand(func(ctx context.Context, cmd redis.Cmder, next redis.ProcessHook) error {
			if args := cmd.Args(); cmd.Name() == "evalsha" && len(args) == 7 && args[3] == "marrow:lock:" && args[6] != int64(0) {
				return assert.AnError
			}
			return next(ctx, cmd)
		}))
	}
	require.False(t, granted(t, redlockOn(t, byDefault, clients...), "n", time.Minute))
	assert.Positive(t, s[0].Client.PTTL(t.Context(), "marrow:lock:").Val())

	clients = s.clients(t)
	slices.Reverse(clients)
	assert.True(t, granted(t, redlockOn(t, byDefault, clients...), "n", time.Minute))
}
