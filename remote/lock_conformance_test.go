package remote_test

import (
	"math"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/limit"
	"github.com/marrow/marrow/limit/limittest"
	"github.com/marrow/marrow/lock"
	"github.com/marrow/marrow/lock/locktest"
	"github.com/marrow/marrow/remote"
)

func conforms(t *testing.T, client redis.UniversalClient) {
	t.Run("lock", func(t *testing.T) {
		locktest.Run(t, locktest.Config{New: func(t *testing.T) lock.Backend { return locksOn(t, client) }})
	})
	t.Run("limit", func(t *testing.T) {
		limittest.Run(t, limittest.Config{New: func(t *testing.T) limit.Backend { return limitsOn(t, client) }})
	})
}

func TestLocksAndLimitsConform(t *testing.T) {
	t.Parallel()
	t.Run("Redis with TLS and a user", func(t *testing.T) {
		t.Parallel()
		conforms(t, clientWith(t, testenv.RedisEngine.Secure(t).Options()))
	})
	t.Run("Valkey", func(t *testing.T) {
		t.Parallel()
		conforms(t, testenv.Valkey(t))
	})
}

func TestRedlockConforms(t *testing.T) {
	t.Parallel()
	clients := []redis.UniversalClient{testenv.Redis(t), testenv.Valkey(t), testenv.Redis(t)}
	locktest.Run(t, locktest.Config{Unordered: true, New: func(t *testing.T) lock.Backend {
		return redlockOn(t, remote.RedlockOptions{Timeout: time.Minute, RestartDelay: math.MaxInt64}, clients...)
	}})
}

func redlockOn(t *testing.T, o remote.RedlockOptions, clients ...redis.UniversalClient) *remote.Redlock {
	return closing(t, func() (*remote.Redlock, error) { return remote.NewRedlock(clients, o) })
}
