package command_test

import (
	"context"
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

func TestExecIsIsolatedAndWatchLosesNoUpdate(t *testing.T) {
	const workers, rounds = 4, 200
	s := newSite(t, store.Options{})
	s.visit("MSET a 0 b 0")
	var group sync.WaitGroup
	for range workers {
		v := s.visit()
		group.Go(func() {
			for done := 0; done < rounds; {
				v.say("WATCH a")
				a, _ := v.Do(t.Context(), "GET", "a")
				next := strconv.FormatInt(a.Int()+1, 10)
				v.expect("MULTI", "OK", "SET a "+next, "QUEUED", "INCR b", "QUEUED")
				if reply := v.say("EXEC"); reply != "(nil)" {
					assert.Equal(t, "[OK "+next+"]", reply)
					done++
				}
			}
		})
	}
	group.Wait()
	s.visit().expect("GET a", strconv.Quote(strconv.Itoa(workers*rounds)))
}

func TestExecLocksOnlyItsKeys(t *testing.T) {
	probe := command.Extension{Groups: []command.Group{{Name: "test", Specs: []command.Spec{{
		Name: "peek", Arity: 1,
		Run: func(c *command.Call) command.Reply {
			_, err := c.DB.Get("undeclared")
			return command.Fail(err)
		},
	}}}}}
	v := newSite(t, store.Options{}, probe).visit("MULTI", "GET a", "PEEK")
	reply, err := v.Do(t.Context(), "EXEC")
	require.NoError(t, err)
	assert.ErrorIs(t, reply.At(1).Err(), store.ErrUndeclaredKey)
	v.must("MULTI", "DBSIZE", "PEEK")
	v.expect("EXEC", "[0 (nil)]")
}

func TestWatchHearsOfExpiryAndGoWrites(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, store.Options{})
		v := s.visit("SET k v PX 10", "WATCH k", "MULTI")
		time.Sleep(11 * time.Millisecond)
		v.expect("EXEC", "(nil)", "WATCH k", "OK", "SELECT 1", "OK", "MULTI", "OK")
		require.NoError(t, s.Set("k", "v", 0))
		v.expect("EXEC", "(nil)", "MULTI", "OK", "EXEC", "[]")
	})
}

func TestExecWhenFull(t *testing.T) {
	s := newSite(t, store.Options{})
	reader, writer := s.visit("SET k v", "MULTI", "GET k"), s.visit("MULTI", "SET j v")
	s.visit("CONFIG SET maxmemory 1")
	reader.expect("EXEC", `["v"]`)
	writer.expect("EXEC", "(error) EXECABORT Transaction discarded because of: OOM command not allowed when used memory > 'maxmemory'.", "GET j", "(nil)")
}

func TestQueueIsBounded(t *testing.T) {
	v := newSite(t, store.Options{}).visit("MULTI", "INCR n")
	args, megabyte := []string{"DEL"}, strings.Repeat("x", 1<<20)
	for range command.MaxQueued >> 20 {
		args = append(args, megabyte)
	}
	_, err := v.Do(t.Context(), args...)
	assert.ErrorContains(t, err, "the transaction would hold more than")
	v.expect("EXEC", "(error) EXECABORT Transaction discarded because of previous errors.", "GET n", "(nil)")
}

func TestExecsReplyIsBounded(t *testing.T) {
	const fit = command.MaxQueued >> 20
	megabyte := command.Bulk(strings.Repeat("x", 1<<20))
	big := command.Extension{Groups: []command.Group{{Name: "test", Specs: []command.Spec{{
		Name: "big", Arity: 1, Run: func(*command.Call) command.Reply { return megabyte },
	}}}}}
	v := newSite(t, store.Options{}, big).visit("MULTI")
	for range fit + 1 {
		v.must("BIG")
	}
	v.must("INCR n")
	reply, err := v.Do(t.Context(), "EXEC")
	require.NoError(t, err)
	assert.False(t, reply.At(fit-1).IsError())
	assert.ErrorContains(t, reply.At(fit).Err(), "its reply was dropped")
	assert.Equal(t, int64(1), reply.At(fit+1).Int())
}

func BenchmarkConn(b *testing.B) {
	for _, c := range []struct{ name, setup, lines string }{
		{"PING", "PING", "PING"},
		{"GET", "PING", "GET k"},
		{"tracked GET", "CLIENT TRACKING ON", "GET k"},
		{"PUBLISH", "PING", "PUBLISH c m"},
		{"MULTI of two", "PING", "MULTI,INCR a,INCR b,EXEC"},
		{"WATCH", "PING", "WATCH k,UNWATCH"},
	} {
		b.Run(c.name, func(b *testing.B) {
			v := newSite(b, store.Options{}).visit("SET k v", c.setup)
			var calls [][]string
			for line := range strings.SplitSeq(c.lines, ",") {
				calls = append(calls, strings.Fields(line))
			}
			b.ReportAllocs()
			for b.Loop() {
				for _, args := range calls {
					v.Pipeline(context.Background(), args)
				}
			}
		})
	}
}

func TestUnwatchDoesNotWaitForAStoreThatIsBusy(t *testing.T) {
	var verdict command.Reply
	s := newSite(t, store.Options{}, command.Extension{Gate: func(*command.Call) command.Reply { return verdict }})
	v := s.visit("WATCH k")
	verdict = command.OK()
	require.NoError(t, s.AtomicAll(func(*store.Tx) error {
		v.expect("UNWATCH", "OK")
		return nil
	}))
}
