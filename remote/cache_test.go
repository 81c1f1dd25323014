package remote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/sony/gobreaker/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/cache"
	"github.com/marrow/marrow/internal/testenv"
)

type cacheLocal = cache.Options[string, string]

// cacheRules are those of the doc comment.
const cacheRules = "~c#* &c#* +eval +evalsha +get +set +del +pttl +scan +info +publish +subscribe +ping"

func cacheUser(server *testenv.Node, rules string) {
	args := []any{"ACL", "SETUSER", "least", "on", ">secret"}
	for rule := range strings.FieldsSeq(rules) {
		args = append(args, rule)
	}
	server.Do(args...)
}

func cacheAsUser(conn *redis.UniversalOptions) *redis.UniversalOptions {
	conn.Username, conn.Password = "least", "secret"
	return conn
}

func TestCacheLevelsOverTLSWithTheLeastRights(t *testing.T) {
	t.Parallel()
	for _, engine := range testenv.Engines {
		server := engine.Secure(t)
		cacheUser(server.Node, cacheRules)
		a, b := cacheOpen(t, cacheAsUser(server.Options()), cacheOptions{}), cacheOpen(t, cacheAsUser(server.Options()), cacheOptions{})
		keys := []string{"", "plain", "\x00\xff\r\n {tag} *#", strings.Repeat("long", 10_000)}
		for _, key := range keys {
			assert.Empty(t, b.get(key))
			assert.Equal(t, "1"+key, a.load(key, "1"+key))
			assert.Equal(t, "1"+key, b.load(key, "unasked"))
			assert.Equal(t, "1"+key, b.load(key, "unasked"))
			a.set(key, "2")
			a.catchUp()
			b.catchUp()
			assert.True(t, a.local.Contains(key), "an instance keeps its own write")
			assert.Equal(t, "2", b.get(key))
			assert.True(t, b.local.Contains(key))
			b.delete(key)
			b.set(key, "")
			b.catchUp()
			assert.True(t, b.local.Contains(key), "nor does its own delete come back to it")
			b.delete(key)
			a.catchUp()
			assert.Equal(t, "3", a.load(key, "3"))
		}
		s := b.Stats()
		assert.Equal(t, []int64{4, 12, 8, 4, 0, 0}, []int64{s.Local.Hits, s.Local.Misses, s.RemoteHits, s.RemoteMisses, s.SourceLoads, s.Errors})
		require.NoError(t, b.Clear(t.Context()))
		a.catchUp()
		assert.Empty(t, a.get("plain"))
		assert.Zero(t, server.Client.DBSize(t.Context()).Val())
	}
}

func TestCacheSaysWhichRightIsMissing(t *testing.T) {
	t.Parallel()
	server := testenv.RedisEngine.Node(t)
	cacheUser(server, cacheRules+" -info")
	strict, trusting := cacheOpen(t, cacheAsUser(cacheAt(server.Addr)), cacheOptions{}), cacheOpen(t, cacheAsUser(cacheAt(server.Addr)), cacheOptions{TrustFailover: true})
	trusting.set("k", "1")
	assert.ErrorContains(t, strict.Set(t.Context(), "k", "1"), "'info'")

	deaf := cacheStart(t, cacheAsUser(cacheAt(server.Addr)), cacheOptions{Name: "other"})
	testenv.Await(t, "a refusal", func() bool { return deaf.Stats().Errors > 0 })
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorContains(t, deaf.Ready(ended), "NOPERM")
}

func TestCacheLoadMany(t *testing.T) {
	server, a, b := cachePair(t, cacheOptions{Local: cacheLocal{NotFoundTTL: time.Minute}})
	want, keys := map[string]string{}, []string{"absent"}
	for i := range 2*farBatch + 1 {
		key := fmt.Sprint(i)
		keys, want[key] = append(keys, key), key
	}
	var asked []string
	load := func(_ context.Context, keys []string) (map[string]string, error) {
		asked = append(asked, keys...)
		return maps.Clone(want), nil
	}
	a.set("0", "0")
	b.catchUp()
	for _, in := range []*cacheInstance{b, a, b} {
		got, err := in.LoadMany(t.Context(), keys, load)
		require.NoError(t, err)
		assert.Equal(t, want, got)
		assert.Equal(t, len(keys), in.Stats().Local.Entries)
	}
	assert.Equal(t, slices.Delete(slices.Clone(keys), 1, 2), asked)
	assert.LessOrEqual(t, server.Client.PTTL(t.Context(), "c#absent").Val(), time.Minute)
	b.set("absent", "made")
	a.catchUp()
	assert.Equal(t, "made", a.load("absent", "unasked"))
}

func TestCacheForgetsNotFoundUnlessAsked(t *testing.T) {
	server, a, _ := cachePair(t, cacheOptions{})
	_, err := a.Load(t.Context(), "k", cacheNothing)
	assert.ErrorIs(t, err, cache.ErrNotFound)
	assert.Zero(t, server.Client.DBSize(t.Context()).Val())
	assert.Equal(t, "1", a.load("k", "1"))
}

func TestCacheCopiesDoNotOutliveRedis(t *testing.T) {
	server, a, b := cachePair(t, cacheOptions{Local: cacheLocal{TTL: time.Hour}})
	brief := cacheOpen(t, cacheAt(server.Addr), cacheOptions{TTL: 200 * time.Millisecond})
	require.NoError(t, a.SetWithTTL(t.Context(), "set", "1", 200*time.Millisecond))
	b.catchUp()
	b.get("set")
	brief.load("loaded", "1")
	_, _ = b.Load(t.Context(), "loaded", cacheNothing)
	for _, key := range []string{"set", "loaded"} {
		testenv.Await(t, "expiry", func() bool { return server.Client.Exists(t.Context(), "c#"+key).Val() == 0 })
		assert.Empty(t, a.get(key)+b.get(key)+brief.get(key))
	}
}

func TestCacheRefreshesAheadFromTheSource(t *testing.T) {
	server, a, b := cachePair(t, cacheOptions{TTL: time.Hour, Local: cacheLocal{RefreshAhead: time.Hour - 2*time.Second, Jitter: 1e-9}})
	a.load("k", "1")
	testenv.Await(t, "a refresh", func() bool { return a.load("k", "2") == "2" })
	assert.Equal(t, "2", b.get("k"))
	assert.Greater(t, server.Client.PTTL(t.Context(), "c#k").Val(), 58*time.Minute)
}

func TestCacheBreakerGuardsOnlyTheSource(t *testing.T) {
	trips := &gobreaker.Settings{Timeout: time.Hour, ReadyToTrip: func(n gobreaker.Counts) bool { return n.ConsecutiveFailures >= 2 }}
	_, a, b := cachePair(t, cacheOptions{Local: cacheLocal{Breaker: trips}})
	for _, key := range []string{"x", "y"} {
		b.load(key, "shared")
		_, err := a.Load(t.Context(), "k", func(context.Context, string) (string, error) { return "", assert.AnError })
		assert.ErrorIs(t, err, assert.AnError)
		assert.Equal(t, "shared", a.load(key, "unasked"))
	}
	_, err := a.Load(t.Context(), "k", cacheNothing)
	assert.ErrorIs(t, err, gobreaker.ErrOpenState)
}

// cachePicky refuses the value "bad".
type cachePicky struct{ JSON[string] }

func (p cachePicky) Encode(value string) ([]byte, error) {
	if value == "bad" {
		return nil, assert.AnError
	}
	return p.JSON.Encode(value)
}

func TestCacheReportsAndReplacesWhatItCannotRead(t *testing.T) {
	server, plain, _ := cachePair(t, cacheOptions{})
	a, b := cacheOpen(t, cacheAt(server.Addr), cacheOptions{Codec: cachePicky{}}), cacheOpen(t, cacheAt(server.Addr), cacheOptions{Codec: cachePicky{}})
	plain.set("undecodable", "no JSON")
	server.Do("SET", "c#short", "x")
	server.Do("LPUSH", "c#list", "x")
	a.catchUp()
	for _, key := range []string{"undecodable", "short", "list"} {
		assert.Empty(t, a.get(key))
		assert.Equal(t, "1", a.load(key, "1"))
		assert.Equal(t, "1", b.get(key))
	}
	assert.True(t, a.told(ErrDecode))

	assert.ErrorIs(t, a.Set(t.Context(), "list", "bad"), ErrEncode)
	b.catchUp()
	assert.Empty(t, b.get("list"), "the old value is gone all the same")
	assert.Equal(t, "bad", a.load("list", "bad"))
	assert.True(t, a.told(ErrEncode))
}

func TestCacheClearsOnlyItsOwnKeys(t *testing.T) {
	server, a, _ := cachePair(t, cacheOptions{Name: `[ab]*?\`})
	other := cacheOpen(t, cacheAt(server.Addr), cacheOptions{Name: "a-z"})
	a.set("k", "1")
	other.set("k", "1")
	require.NoError(t, a.Clear(t.Context()))
	assert.Equal(t, []string{"a-z#k"}, server.Client.Keys(t.Context(), "*").Val())
}

func TestCacheHitsAllocateNothing(t *testing.T) {
	a := cacheOpen(t, cacheAt(testenv.RedisEngine.Node(t).Addr), cacheOptions{})
	a.set("k", "1")
	ctx := t.Context()
	assert.Zero(t, testing.AllocsPerRun(10_000, func() {
		_, _, _ = a.Get(ctx, "k")
		_, _ = a.Load(ctx, "k", cacheNothing)
	}))
}

func TestCacheAfterClose(t *testing.T) {
	_, a, _ := cachePair(t, cacheOptions{})
	a.set("k", "1")
	require.NoError(t, errors.Join(a.Close(), a.Close()))
	ctx := t.Context()
	_, _, getErr := a.Get(ctx, "k")
	_, loadErr := a.Load(ctx, "k", cacheNothing)
	for _, err := range []error{getErr, loadErr, a.Set(ctx, "k", "2"), a.Delete(ctx, "k"), a.Clear(ctx), a.Ready(ctx)} {
		assert.ErrorIs(t, err, cache.ErrClosed)
	}
	assert.NoError(t, a.client.Ping(ctx).Err())
}

func TestCacheNamesABadOption(t *testing.T) {
	client := redis.NewClient(&redis.Options{Addr: testenv.RedisEngine.Node(t).Addr})
	defer func() { _ = client.Close() }()
	for field, spoil := range map[string]func(*cacheOptions){
		"Name":         func(o *cacheOptions) { o.Name = "{a}" },
		"TTL":          func(o *cacheOptions) { o.TTL = -1 },
		"Timeout":      func(o *cacheOptions) { o.Timeout = -1 },
		"MaxStale":     func(o *cacheOptions) { o.MaxStale = 3 },
		"Sliding":      func(o *cacheOptions) { o.Local.Sliding = true },
		"Jitter":       func(o *cacheOptions) { o.Local.Jitter = math.NaN() },
		"RefreshAhead": func(o *cacheOptions) { o.Local.RefreshAhead = time.Hour },
		"MaxEntries":   func(o *cacheOptions) { o.Local.MaxEntries = 0 },
	} {
		opts := cacheOptions{Name: "c", Local: cacheLocal{MaxEntries: 1}}
		spoil(&opts)
		_, err := NewCache(client, opts)
		assert.ErrorIs(t, err, cache.ErrInvalid)
		assert.ErrorContains(t, err, field)
	}
}

func cacheRoundTrip[V any](t *testing.T, value V) {
	t.Helper()
	data, err := Gob[V]{}.Encode(value)
	require.NoError(t, err)
	got, err := Gob[V]{}.Decode(data)
	require.NoError(t, err)
	assert.Equal(t, value, got)
}

func TestGobKeepsAValueOrRefusesIt(t *testing.T) {
	type row struct {
		Name   string
		Count  *int
		hidden int
	}
	cacheRoundTrip(t, []byte("\xff"))
	cacheRoundTrip(t, 0)
	cacheRoundTrip(t, (*row)(nil))
	cacheRoundTrip(t, &row{Name: "\xff", Count: new(1)})
	cacheRoundTrip[any](t, "text")
	for _, lossy := range []row{{hidden: 1}, {Count: new(0)}} {
		_, err := Gob[row]{}.Encode(lossy)
		assert.ErrorContains(t, err, "would drop")
	}
}

func FuzzCacheNotice(f *testing.F) {
	f.Add(notice{true, anonymous, 7, "key"}.String())
	f.Add(noticeOfAll)
	f.Fuzz(func(t *testing.T, text string) {
		if n, ok := parseNotice(text); ok {
			assert.Equal(t, text, n.String())
		}
	})
}

func TestCacheCanBeClosedByItsOwnCallback(t *testing.T) {
	t.Parallel()
	down := func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("down") }
	client := redis.NewClient(&redis.Options{Addr: "127.0.0.1:0", Dialer: down, MaxRetries: -1, DialerRetries: 1})
	t.Cleanup(func() { _ = client.Close() })
	made, closed := make(chan *Cache[string], 1), make(chan error, 1)
	c, err := NewCache(client, CacheOptions[string]{Name: "n", Local: cache.Options[string, string]{
		MaxEntries: 1,
		OnError:    func(string, error) { closed <- (<-made).Close() },
	}})
	require.NoError(t, err)
	made <- c
	require.NoError(t, <-closed)
	assert.ErrorIs(t, c.Ready(t.Context()), cache.ErrClosed)
	assert.NoError(t, c.Close())
}
