package command_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

func invalidation(keys ...string) string { return fmt.Sprintf(`["invalidate" %q]`, keys) }

func TestTrackingHearsOfEveryKindOfChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, store.Options{MaxKeys: 2, Policy: store.VolatileRandom})
		v := s.visit("HELLO 3", "CLIENT TRACKING ON", "GET k")
		require.NoError(t, s.Set("k", "1", 0))
		require.NoError(t, s.Set("k", "2", time.Second))
		v.heard(invalidation("k"))

		v.must("GET k")
		time.Sleep(2 * time.Second)
		v.heard(invalidation("k"))

		v.must("SET k v EX 100", "GET k", "SET a v", "SET b v")
		v.heard(invalidation("k"))

		v.must("GET a", "FLUSHDB", "SET a v")
		v.heard(`["invalidate" (nil)]`)

		v.must("HSET h f 1 g 2", "HEXPIRE h 1 FIELDS 1 f", "HGETALL h")
		time.Sleep(2 * time.Second)
		v.heard(invalidation("h"))
	})
}

func TestTrackingRedirect(t *testing.T) {
	s := newSite(t, store.Options{})
	target, writer := s.visit("SUBSCRIBE __redis__:invalidate"), s.visit()
	v := s.visit("HELLO 3", "CLIENT TRACKING ON REDIRECT "+target.id, "MGET a b")
	writer.must("SET a 1")
	target.heard(`["subscribe" "__redis__:invalidate" 1]`, `["message" "__redis__:invalidate" ["a"]]`)
	target.must("QUIT")
	writer.must("SET b 1")
	v.heard(`["tracking-redir-broken" ` + target.id + `]`)
	assert.Contains(t, v.say("CLIENT TRACKINGINFO"), "broken_redirect")
}

func TestTrackingBroadcast(t *testing.T) {
	s := newSite(t, store.Options{})
	v := s.visit("HELLO 3", "CLIENT TRACKING ON BCAST PREFIX a: PREFIX b: NOLOOP", "SET a:own 1")
	s.visit("MULTI", "MSET b:2 v c:1 v b:1 v", "SET a:1 v", "DEL b:1", "EXEC")
	require.NoError(t, s.Set("a:go", "v", 0))
	v.heard(invalidation("a:1"), invalidation("b:1", "b:2"), invalidation("a:go"))
	v.must("CLIENT TRACKING OFF")
	require.NoError(t, s.Set("a:go", "v", 0))
	v.heard()
}

func TestTrackingOutlastsAReadThatWrites(t *testing.T) {
	s := newSite(t, store.Options{})
	v := s.visit("HELLO 3", "PFADD h a", "CLIENT TRACKING ON NOLOOP", "PFCOUNT h")
	s.visit("PFADD h b")
	v.heard(invalidation("h"))
}

func TestTrackingTableIsBounded(t *testing.T) {
	s := newSite(t, store.Options{})
	v := s.visit("HELLO 3", "CONFIG SET tracking-table-max-keys 10", "CLIENT TRACKING ON")
	for i := range 100 {
		v.must("GET " + strconv.Itoa(i))
	}
	assert.Len(t, v.pushes(), 90)
	v.must("CONFIG SET tracking-table-max-keys 3")
	assert.Len(t, v.pushes(), 7)
	s.visit("CLIENT TRACKING ON", "MGET x x", "CLIENT TRACKING OFF")
	assert.Regexp(t, `tracking_total_keys:3\\r\\ntracking_total_items:3\\r`, v.say("INFO stats"))
	v.must("CLIENT TRACKING OFF")
	assert.Contains(t, v.say("INFO stats"), "tracking_total_items:0")
}

// Each client caches what it reads and drops what it is told to, while others write. What it is left with must be current.
func TestTrackingLeavesNothingStale(t *testing.T) {
	const keys = 4
	s := newSite(t, store.Options{})
	s.visit("CONFIG SET tracking-table-max-keys 3")
	clients := []visitor{s.visit("HELLO 3", "CLIENT TRACKING ON"), s.visit("HELLO 3", "CLIENT TRACKING ON"), s.visit("HELLO 3", "CLIENT TRACKING ON BCAST")}
	caches := []map[string]string{{}, {}, {}}
	catchUp := func(i int) {
		for _, push := range clients[i].pushes() {
			for key := range caches[i] {
				if strings.Contains(push, strconv.Quote(key)) || strings.Contains(push, "nil") {
					delete(caches[i], key)
				}
			}
		}
	}
	writer, checked := s.visit(), 0
	for round := range uint64(1000) {
		var group sync.WaitGroup
		key := func(r *rand.Rand) string { return strconv.Itoa(r.IntN(keys)) }
		for i, v := range clients {
			group.Go(func() {
				r := rand.New(rand.NewPCG(round, uint64(i)))
				for range 10 {
					k := key(r)
					caches[i][k] = v.say("GET " + k)
					catchUp(i)
				}
			})
		}
		r := rand.New(rand.NewPCG(round, 99))
		for range 5 {
			_, err := s.Incr(key(r))
			require.NoError(t, err)
			writer.must([]string{"FLUSHALL", "INCR " + key(r)}[min(r.IntN(20), 1)])
		}
		group.Wait()
		for i, cache := range caches {
			catchUp(i)
			for k, cached := range cache {
				require.Equal(t, writer.say("GET "+k), cached, "round %d, client %d, key %s", round, i, k)
				checked++
			}
		}
	}
	assert.Greater(t, checked, 100)
}

// A write that lands just after a read, and before that command is over, must still be heard of.
func TestTrackingNotesAKeyBeforeReadingIt(t *testing.T) {
	racy := command.Extension{Groups: []command.Group{{Name: "test", Specs: []command.Spec{{
		Name: "racyget", Arity: 2, Flags: command.ReadOnly, Keys: []command.KeySpec{{First: 1}},
		Run: func(c *command.Call) command.Reply {
			value, _ := c.DB.Get(c.Args[1])
			assert.NoError(t, c.DB.Set(c.Args[1], "newer", 0))
			return command.Bulk(value)
		},
	}}}}}
	newSite(t, store.Options{}, racy).visit("HELLO 3", "CLIENT TRACKING ON", "RACYGET k").heard(invalidation("k"))
}

func TestTrackingDoesNotLetABlockedReadBeCached(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, store.Options{})
		v := s.visit("HELLO 3", "CLIENT TRACKING ON")
		reply := v.start("XREAD BLOCK 0 STREAMS s $")
		synctest.Wait()
		s.visit("XADD s 1 f v")
		assert.Contains(t, <-reply, "1-0")
		v.heard(invalidation("s"), invalidation("s")) // the write's, and one that follows the reply
	})
}

func TestNoLoopHearsOfFieldsThatItsOwnReadFindsExpired(t *testing.T) {
	for _, mode := range []string{"", "BCAST"} {
		synctest.Test(t, func(t *testing.T) {
			s := newSite(t, store.Options{LazyExpiry: true})
			v := s.visit("HELLO 3", "HSET h a 1 b 2", "HEXPIRE h 1 FIELDS 1 a", "CLIENT TRACKING ON NOLOOP "+mode, "HGETALL h")
			time.Sleep(2 * time.Second)
			v.must("HGET h a")
			v.heard(invalidation("h"))
			v.must("HGETALL h", "HSET h c 3")
			v.heard()
		})
	}
}

func TestTrackingTableIsBoundedInBytes(t *testing.T) {
	v, long := newSite(t, store.Options{}).visit("CLIENT TRACKING ON"), strings.Repeat("k", 50<<20)
	for i := range 4 {
		v.Pipeline(t.Context(), []string{"GET", long[i:]})
	}
	assert.Contains(t, v.say("INFO stats"), `tracking_total_keys:2\r`)
}
