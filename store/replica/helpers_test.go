package replica_test

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/portrait"
	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store/replica"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errOf[T any](_ T, err error) error { return err }

// patient returns a context that only a hang outlasts.
func patient(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func at(addr string) *redis.UniversalOptions {
	return &redis.UniversalOptions{Addrs: []string{addr}, ReadTimeout: time.Minute, MaxRetryBackoff: 20 * time.Millisecond}
}

func open(t testing.TB, primary *redis.UniversalOptions, opts replica.Options) *replica.Replica {
	t.Helper()
	r, err := replica.Open(patient(t), primary, opts)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, r.Close()) })
	return r
}

// catchUp outlasts connections that the test has broken.
func catchUp(t testing.TB, r *replica.Replica) {
	t.Helper()
	ctx := patient(t)
	for r.CatchUp(ctx) != nil {
		require.NoError(t, r.Err())
		require.NoError(t, ctx.Err(), "%+v", r.Status())
	}
}

// lasting leaves out what may expire while it is compared.
func lasting() portrait.View {
	soon := time.Now().Add(time.Minute).UnixMilli()
	return portrait.View{Now: soon, Receipts: soon}
}

func keysOf(t testing.TB, n *testenv.Node, v portrait.View) portrait.Keys {
	t.Helper()
	n.Do("SAVE")
	return v.OfFile(t, filepath.Join(n.Dir, "dump.rdb"))
}

func eachEngine(t *testing.T, test func(*testing.T, testenv.Engine)) {
	t.Parallel()
	for _, engine := range testenv.Engines {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			test(t, engine)
		})
	}
}
