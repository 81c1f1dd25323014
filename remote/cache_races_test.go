package remote

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
)

func TestCacheSlowLoadsStoreNothingOld(t *testing.T) {
	server, a, b := cachePair(t, cacheOptions{})
	for key, meanwhile := range map[string]func(key string){
		"deleted here":  a.delete,
		"deleted there": b.delete,
		"set here":      func(key string) { a.set(key, "new") },
		"set there":     func(key string) { b.set(key, "new") },
		"cleared":       func(string) { require.NoError(t, b.Clear(t.Context())) },
		"lease evicted": func(key string) { server.Do("DEL", "c#"+key) },
		"new epoch":     func(string) { server.Do("DEBUG", "CHANGE-REPL-ID") },
		"leased again": func(key string) {
			b.delete(key)
			_, _ = b.Load(t.Context(), key, func(context.Context, string) (string, error) { return "", assert.AnError })
		},
	} {
		finish := a.slowLoad(key, "old")
		meanwhile(key)
		finish()
		assert.Equal(t, "new", a.load(key, "new"), key)
		assert.Equal(t, "new", b.load(key, "unasked"), key)
		a.catchUp()
	}
}

// go-redis repeats a command whose reply was lost.
func TestCacheRepeatedReadRevivesNoLease(t *testing.T) {
	_, a, b := cachePair(t, cacheOptions{})
	a.load("scripts", "are loaded")
	sent, repeat, repeated, reply := make(chan struct{}), make(chan struct{}), make(chan struct{}), make(chan struct{})
	a.meddler.Store(new(func(next func() error) error {
		_ = next()
		close(sent)
		<-repeat
		defer func() { close(repeated); <-reply }()
		return next()
	}))
	wait := cacheBegin(t, func() error {
		_, err := a.Load(t.Context(), "k", func(context.Context, string) (string, error) { return "new", nil })
		return err
	})
	<-sent
	finish := b.slowLoad("k", "old") // it shares the lease
	a.delete("k")
	close(repeat)
	<-repeated
	finish()
	close(reply)
	wait()
	b.catchUp()
	assert.Equal(t, "new", b.load("k", "new"))
}

func TestCacheLoadsAtOnceAgreeWithRedis(t *testing.T) {
	_, a, b := cachePair(t, cacheOptions{})
	first, second := a.slowLoad("k", "a's"), b.slowLoad("k", "b's")
	first()
	second()
	assert.Equal(t, []string{"a's", "a's"}, []string{a.get("k"), b.get("k")})
}

func TestCacheSlowRepliesStoreNothingOld(t *testing.T) {
	_, a, b := cachePair(t, cacheOptions{})
	a.load("scripts", "are loaded")
	for name, call := range map[string]func() error{
		"Get":  func() error { _, _, err := a.Get(t.Context(), "k"); return err },
		"Load": func() error { _, err := a.Load(t.Context(), "k", cacheNothing); return err },
		"Set":  func() error { return a.Set(t.Context(), "k", "old") },
	} {
		for _, writer := range []*cacheInstance{b, a} {
			if name == "Set" && writer == a { // those take turns
				continue
			}
			b.set("k", "old")
			a.catchUp()
			finish := a.hold(true, call)
			writer.set("k", "new")
			a.catchUp()
			finish()
			assert.Equal(t, "new", a.get("k"), name)
		}
	}
}

func TestCacheSetThatReachesRedisLastWins(t *testing.T) {
	_, a, b := cachePair(t, cacheOptions{})
	finish := a.hold(false, func() error { return a.Set(t.Context(), "k", "a's") })
	b.set("k", "b's")
	finish()
	a.catchUp()
	b.catchUp()
	assert.Equal(t, []string{"a's", "a's"}, []string{a.get("k"), b.get("k")})
}

func TestCacheUndoesASetThatLandsAfterItFailed(t *testing.T) {
	server, a, b := cachePair(t, cacheOptions{})
	a.set("k", "first")
	ctx, cancel := context.WithCancel(t.Context())
	land := a.hold(false, func() error { assert.ErrorIs(t, a.Set(ctx, "k", "late"), context.Canceled); return nil })
	cancel()
	testenv.Await(t, "the retry", func() bool { return server.Client.Exists(t.Context(), "c#k").Val() == 0 })
	a.calm()
	a.set("k", "new")
	land()
	testenv.Await(t, "the undoing", func() bool { return server.Client.Exists(t.Context(), "c#k").Val() == 0 })
	b.catchUp()
	assert.Equal(t, "new", b.load("k", "new"))
}

func TestCacheDropsAllOnAGap(t *testing.T) {
	server, b, _ := cachePair(t, cacheOptions{})
	proxy := testenv.NewProxy(t, server.Addr)
	a := cacheOpen(t, cacheAt(proxy.Addr), cacheOptions{Local: cacheLocal{GuardKeys: 100}})
	a.load("held", "old")
	finish := a.slowLoad("loading", "old")
	require.NoError(t, a.Guard().Seed(func(func(string, error) bool) {}))
	proxy.Refuse()
	b.delete("held")
	b.delete("loading")
	testenv.Await(t, "the gap", func() bool { return a.Stats().Gaps == 1 })
	finish()
	assert.Equal(t, []string{"new", "new", "new"}, []string{a.load("held", "new"), a.load("loading", "new"), a.load("unseeded", "new")})

	b.delete("held")
	proxy.Heal()
	a.calm()
	assert.Equal(t, "newer", a.load("held", "newer"), "what was cached offline is dropped too")
}

func TestCacheThroughABlackhole(t *testing.T) {
	server, b, _ := cachePair(t, cacheOptions{})
	proxy := testenv.NewProxy(t, server.Addr)
	a := cacheOpen(t, cacheAt(proxy.Addr), cacheOptions{Timeout: 300 * time.Millisecond, MaxStale: 600 * time.Millisecond})
	a.load("held", "old")
	b.set("mine", "old")
	proxy.Blackhole()
	b.delete("held")
	testenv.Await(t, "the silence to be found", func() bool { return a.load("held", "new") == "new" })
	assert.True(t, a.told(context.DeadlineExceeded))
	for i := range 1000 { // five minutes, if each waited
		assert.Equal(t, "1", a.load(fmt.Sprint(i), "1"))
	}
	testenv.Await(t, "a copy to be kept", func() bool { return !a.Stats().Live && a.load("offline", "1") == a.load("offline", "2") })
	testenv.Await(t, "but not for long", func() bool { return a.load("offline", "3") == "3" })

	assert.ErrorIs(t, a.Delete(t.Context(), "mine"), context.DeadlineExceeded)
	assert.Equal(t, "new", a.load("mine", "new"))
	proxy.Heal()
	a.calm()
	b.catchUp()
	assert.Equal(t, "new", b.load("mine", "new"))

	proxy.Blackhole()
	assert.Error(t, a.Set(t.Context(), "mine", "newer"))
	assert.ErrorContains(t, a.Close(), "invalidations are lost")
}

func TestCacheCutOffKeepsNoLoadSlowerThanMaxStale(t *testing.T) {
	const maxStale = 200 * time.Millisecond
	server, b, _ := cachePair(t, cacheOptions{})
	proxy := testenv.NewProxy(t, server.Addr)
	proxy.Refuse()
	a := cacheStart(t, cacheAt(proxy.Addr), cacheOptions{MaxStale: maxStale})
	finish := a.slowLoad("k", "old")
	b.delete("k")
	time.Sleep(maxStale)
	finish()
	assert.Equal(t, "new", a.load("k", "new"))
}

func TestCacheDoesNotReadWhatItFailedToDelete(t *testing.T) {
	server, b, _ := cachePair(t, cacheOptions{})
	cacheUser(server, cacheRules+" -del")
	a := cacheOpen(t, cacheAsUser(cacheAt(server.Addr)), cacheOptions{})
	a.set("k", "old")
	b.set("other", "old")
	assert.Error(t, a.Delete(t.Context(), "k"))
	assert.Equal(t, "new", a.load("k", "new"))
	assert.Equal(t, 1, a.Stats().Pending)

	for i := range maxDebts {
		a.debts.add(fmt.Sprint(i), a.serial.Add(1))
	}
	assert.Equal(t, 2, a.Stats().Pending, "a Clear stands for all but the last")
	cacheUser(server, "+del")
	a.calm()
	b.catchUp()
	assert.Empty(t, b.get("k")+b.get("other"))
}

func TestCacheOnAFullServer(t *testing.T) {
	server, a, b := cachePair(t, cacheOptions{})
	a.set("k", "old")
	b.catchUp()
	server.Do("CONFIG", "SET", "maxmemory", 1)
	assert.Equal(t, "1", b.load("missing", "1"))
	assert.Equal(t, "old", b.load("k", "unasked"))
	assert.ErrorContains(t, a.Set(t.Context(), "k", "new"), "OOM")
	a.calm()
	b.catchUp()
	assert.Equal(t, "new", b.load("k", "new"))
}

// Two primaries take writes for a while, and then the instance of the old one comes over.
func TestCacheThroughAFailoverThatLosesWrites(t *testing.T) {
	t.Parallel()
	old := testenv.RedisEngine.Node(t)
	next := testenv.RedisEngine.Node(t, "--replicaof", "127.0.0.1", old.Port)
	testenv.Await(t, "the replica", func() bool { return next.Info("master_link_status") == "up" })
	proxy := testenv.NewProxy(t, old.Addr)
	a := cacheOpen(t, cacheAt(proxy.Addr), cacheOptions{})
	a.load("replicated", "old")
	finish := a.slowLoad("leased", "old")
	testenv.Await(t, "replication", func() bool { return next.Client.DBSize(t.Context()).Val() == 2 })
	b := cacheStart(t, cacheAt(next.Addr), cacheOptions{})
	testenv.Await(t, "a replica to be refused", func() bool { return b.Stats().Errors > 0 })
	assert.False(t, b.Stats().Live)
	next.Do("REPLICAOF", "NO", "ONE")
	b.calm()

	a.delete("replicated")
	assert.Equal(t, "new", b.load("replicated", "new"))
	b.load("filled", "old")
	a.delete("filled")
	proxy.Retarget(next.Addr)
	proxy.Drop()
	testenv.Await(t, "the gap", func() bool { return a.Stats().Gaps > 0 })
	a.calm()
	finish()
	b.catchUp()
	assert.Equal(t, []string{"new", "new"}, []string{b.load("filled", "new"), b.load("leased", "new")})

	a.set("kept", "1")
	gaps := a.Stats().Gaps
	proxy.Drop()
	testenv.Await(t, "the gap", func() bool { return a.Stats().Gaps > gaps })
	a.calm()
	assert.Equal(t, "1", b.get("kept"), "a gap without a failover repeats no write")
}
