package clients

import (
	"cmp"
	"net"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/server"
)

func start(tb testing.TB, storeOpts store.Options, opts server.Options) (*store.DB, *server.Server) {
	db, err := store.Open(storeOpts)
	require.NoError(tb, err)
	srv := server.New(db, opts)
	tb.Cleanup(func() {
		require.NoError(tb, srv.Close())
		require.NoError(tb, db.Close())
	})
	return db, srv
}

func startPlain(tb testing.TB) (*store.DB, *server.Server) {
	return start(tb, store.Options{}, server.Options{})
}

func loopback(tb testing.TB) net.Listener {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	return ln
}

// serve returns the listener's address.
func serve(srv *server.Server, ln net.Listener) string {
	go func() { _ = srv.Serve(ln) }()
	return ln.Addr().String()
}

func goRedis(tb testing.TB, opts *redis.Options) *redis.Client {
	opts.Addr = cmp.Or(opts.Addr, "127.0.0.1:0") // a look-up of "localhost" must not happen in a synctest bubble
	opts.ReadTimeout = time.Minute               // or a stall makes go-redis send a command twice
	client := redis.NewClient(opts)
	tb.Cleanup(func() { _ = client.Close() })
	return client
}

// value is for a command that must succeed.
func value[T any](tb testing.TB, cmd interface{ Result() (T, error) }) T {
	tb.Helper()
	v, err := cmd.Result()
	require.NoError(tb, err)
	return v
}
