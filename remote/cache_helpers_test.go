package remote

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/cache"
	"github.com/marrow/marrow/internal/testenv"
)

type cacheOptions = CacheOptions[string]

// cacheInstance is one process of a service, with a client of its own.
type cacheInstance struct {
	*Cache[string]
	t       *testing.T
	client  redis.UniversalClient
	meddler atomic.Pointer[func(next func() error) error]
	mu      sync.Mutex
	heard   []error
}

func cacheAt(addr string) *redis.UniversalOptions {
	return &redis.UniversalOptions{Addrs: []string{addr}, ReadTimeout: time.Minute}
}

// cacheStart starts an instance. Unless told otherwise, it is too patient to mistake a loaded machine for a fault.
func cacheStart(t *testing.T, conn *redis.UniversalOptions, opts cacheOptions) *cacheInstance {
	t.Helper()
	in := &cacheInstance{t: t, client: redis.NewUniversalClient(conn)}
	in.client.AddHook(in)
	opts.Name, opts.Local.MaxEntries = cmp.Or(opts.Name, "c"), 10_000
	opts.Timeout, opts.MaxStale = cmp.Or(opts.Timeout, time.Minute), cmp.Or(opts.MaxStale, time.Minute)
	opts.Local.OnError = func(_ string, err error) {
		in.mu.Lock()
		defer in.mu.Unlock()
		in.heard = append(in.heard, err)
	}
	var err error
	in.Cache, err = NewCache(in.client, opts)
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = in.client.Close(), in.Close() })
	return in
}

func cacheOpen(t *testing.T, conn *redis.UniversalOptions, opts cacheOptions) *cacheInstance {
	t.Helper()
	in := cacheStart(t, conn, opts)
	in.ready()
	return in
}

// cachePair returns two instances on a new server.
func cachePair(t *testing.T, opts cacheOptions) (server *testenv.Node, a, b *cacheInstance) {
	t.Helper()
	t.Parallel()
	server = testenv.RedisEngine.Node(t)
	return server, cacheOpen(t, cacheAt(server.Addr), opts), cacheOpen(t, cacheAt(server.Addr), opts)
}

func (in *cacheInstance) ready() {
	in.t.Helper()
	ctx, cancel := context.WithTimeout(in.t.Context(), time.Minute)
	defer cancel()
	require.NoError(in.t, in.Ready(ctx))
}

// calm waits until the instance uses Redis again, and owes it nothing.
func (in *cacheInstance) calm() {
	in.t.Helper()
	testenv.Await(in.t, "an instance to recover", func() bool {
		s := in.Stats()
		return s.Live && s.Pending == 0 && in.failing.Load() == nil
	})
}

// load returns a key's value, given what the source has now.
func (in *cacheInstance) load(key, source string) string {
	in.t.Helper()
	value, err := in.Load(in.t.Context(), key, func(context.Context, string) (string, error) { return source, nil })
	require.NoError(in.t, err)
	return value
}

// get returns "" for a miss.
func (in *cacheInstance) get(key string) string {
	in.t.Helper()
	value, _, err := in.Get(in.t.Context(), key)
	require.NoError(in.t, err)
	return value
}

func (in *cacheInstance) set(key, value string) {
	in.t.Helper()
	require.NoError(in.t, in.Set(in.t.Context(), key, value))
}

func (in *cacheInstance) delete(key string) {
	in.t.Helper()
	require.NoError(in.t, in.Delete(in.t.Context(), key))
}

// catchUp waits until the instance has heard all that was published so far.
func (in *cacheInstance) catchUp() {
	in.t.Helper()
	require.NoError(in.t, in.local.Set("marker", ""))
	require.NoError(in.t, in.client.Publish(in.t.Context(), in.far.prefix, notice{from: anonymous, key: "marker"}.String()).Err())
	testenv.Await(in.t, "a message", func() bool { return !in.local.Contains("marker") })
}

func (in *cacheInstance) told(target error) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.ContainsFunc(in.heard, func(err error) bool { return errors.Is(err, target) })
}

// slowLoad returns once a load has read the source. The load goes on when finish is called.
func (in *cacheInstance) slowLoad(key, source string) (finish func()) {
	reached, resume := make(chan struct{}), make(chan struct{})
	wait := cacheBegin(in.t, func() error {
		_, err := in.Load(in.t.Context(), key, func(context.Context, string) (string, error) {
			close(reached)
			<-resume
			return source, nil
		})
		return err
	})
	<-reached
	return func() { close(resume); wait() }
}

// hold returns once call's first script is about to be sent, or has had its reply. The call goes on when finish is called.
func (in *cacheInstance) hold(sent bool, call func() error) (finish func()) {
	reached, resume := make(chan struct{}), make(chan struct{})
	in.meddler.Store(new(func(next func() error) (err error) {
		if sent {
			err = next()
		}
		close(reached)
		if <-resume; !sent {
			err = next()
		}
		return err
	}))
	wait := cacheBegin(in.t, call)
	<-reached
	return func() { close(resume); wait() }
}

func cacheBegin(t *testing.T, call func() error) (wait func()) {
	done := make(chan error, 1)
	go func() { done <- call() }()
	return func() { require.NoError(t, <-done) }
}

func (*cacheInstance) DialHook(next redis.DialHook) redis.DialHook { return next }

func (*cacheInstance) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (in *cacheInstance) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if cmd.Name() == "evalsha" {
			if meddle := in.meddler.Swap(nil); meddle != nil {
				return (*meddle)(func() error { return next(context.WithoutCancel(ctx), cmd) })
			}
		}
		return next(ctx, cmd)
	}
}

func cacheNothing(context.Context, string) (string, error) { return "", cache.ErrNotFound }
