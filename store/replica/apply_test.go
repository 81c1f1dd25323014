package replica_test

import (
	"context"
	"errors"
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
	"github.com/marrow/marrow/store/replica"
)

func TestACommandThatCannotBeAppliedStopsAllReads(t *testing.T) {
	for _, c := range []struct{ stream, want string }{
		{wire("FROB k"), `"FROB" at offset 100`},
		{wire("LPUSH k v"), "WRONGTYPE"},
		{wire("SELECT 16"), "no database 16"},
		{wire("SET k"), "wrong number"},
		{wire("EXEC"), "out of place"},
		{wire("MULTI", "MULTI"), "out of place"},
		{wire("MULTI", "SET k half", "INCR k", "EXEC"), `"INCR" at offset 100`},
		{wire("DEBUG SLEEP 9"), "never holds"},
		{wire("FUNCTION LOAD code"), "SkipUnsupported"},
		{wire("JSON.SET j $ 1"), "SkipUnsupported"},
		{wire("BF.ADD filter x"), "SkipUnsupported"},
		{"*1\r\n$-5\r\n", "makes no sense after offset 100"},
		{"*1\r\n$99999999999\r\n", "makes no sense"},
	} {
		following(t, replica.Options{}, func(t *testing.T, f *fake, r *replica.Replica) {
			blocked, other := make(chan error), must(r.Select(1))
			go func() { blocked <- errOf(r.XRead(t.Context(), store.XReadArgs{Streams: []string{"s"}, Block: true})) }()
			f.send(c.stream)
			for i, err := range []error{
				r.Err(), <-blocked, r.Status().LastError, r.CatchUp(t.Context()), r.WaitOffset(t.Context(), 0), errOf(r.Get("k")),
				errOf(other.Get("missing")), errOf(r.MGet("k", "j")), errOf(r.DBSize()), errOf(r.HGetAll("h")), errOf(r.PFCount("p")),
			} {
				assert.ErrorIs(t, err, replica.ErrStopped, i)
				assert.ErrorContains(t, err, c.want, i)
			}
			conn := command.New(r.DB, r.Commands()).Conn()
			defer conn.Close()
			assert.ErrorContains(t, errOf(conn.Do(t.Context(), "GET", "k")), "MASTERDOWN")
			assert.Contains(t, must(conn.Do(t.Context(), "INFO")).Text(), "marrow_link_state:stopped")
			time.Sleep(time.Hour)
			assert.Len(t, f.all("PSYNC"), 1)
		})
	}
}

func TestServeStaleKeepsAllButHalfATransaction(t *testing.T) {
	following(t, replica.Options{ServeStale: true}, func(t *testing.T, f *fake, r *replica.Replica) {
		f.send(wire("SET k before", "FROB", "SET k after"))
		failed, ok := errors.AsType[*replica.CommandError](r.Err())
		require.True(t, ok)
		assert.Equal(t, "FROB", failed.Command)
		assert.Equal(t, failed.Offset, r.Status().Offset)
		assert.Equal(t, "before", must(r.Get("k")))
	})
	following(t, replica.Options{ServeStale: true}, func(t *testing.T, f *fake, r *replica.Replica) {
		f.send(wire("MULTI", "SET k half", "FROB", "EXEC"))
		assert.ErrorIs(t, errOf(r.Get("k")), replica.ErrStopped)
	})
}

func TestSkipUnsupported(t *testing.T) {
	following(t, replica.Options{SkipUnsupported: true}, func(t *testing.T, f *fake, r *replica.Replica) {
		f.drop(sized(secondID, 0, handMade("\xf5\x04code\x00\x01k\x01v")))
		time.Sleep(time.Second)
		f.send(wire("FUNCTION LOAD code", "MULTI", "JSON.SET j $ 1", "RENAME j k", "SET a 1", "EXEC", "BF.ADD j x", "DEL j", "BF.ADD j y"))
		require.NoError(t, r.Err())
		assert.ElementsMatch(t, []string{"a"}, must(r.Keys("*")))
		assert.EqualValues(t, 6, r.Status().Skipped)
		assert.Contains(t, r.Status().LastSkipped, "BF.ADD")
		f.send(wire("FROB k"))
		assert.ErrorIs(t, r.Err(), replica.ErrStopped)
	})
}

func TestASkippedKeyLeavesNoOtherKeyWrong(t *testing.T) {
	following(t, replica.Options{SkipUnsupported: true}, func(t *testing.T, f *fake, r *replica.Replica) {
		f.send(wire("JSON.SET j $ 1", "COPY j k REPLACE", "SELECT 1", "SET there old", "SELECT 0", "MULTI", "COPY j there DB 1 REPLACE", "EXEC"))
		assert.Zero(t, r.Stats().Keys)
		f.send(wire("RENAME k m", "MSETEX 1 m xx XX", "SET j new XX", "COPY j c"))
		require.NoError(t, r.Err())
		for key, want := range map[string]string{"m": "xx", "j": "new", "c": "new"} {
			assertValue(t, r, key, want)
		}
	})
}

func TestThePrimaryAloneEndsAKey(t *testing.T) {
	following(t, replica.Options{}, func(t *testing.T, f *fake, r *replica.Replica) {
		f.send(wire("SET n 1 PXAT " + strconv.FormatInt(time.Now().UnixMilli()+1000, 10)))
		assert.Equal(t, "1", must(r.Get("n")))
		time.Sleep(2 * time.Second)
		f.send(wire("INCR n"))
		assert.ErrorIs(t, errOf(r.Get("n")), store.ErrNotFound)
		f.send(wire("PERSIST n"))
		assert.Equal(t, "2", must(r.Get("n")))

		f.send(string(command.Strings("RESTORE-ASKING", "moved", "0", must(r.Dump("n"))).AppendRESP(nil, 2)))
		f.send(wire("SWAPDB 0 1", "SET other v", "SELECT 1", "UNLINK k"))
		assert.ElementsMatch(t, []string{"n", "moved"}, must(must(r.Select(1)).Keys("*")))
		f.send(wire("FLUSHDB ASYNC", "ping"))
		assert.EqualValues(t, 1, r.Stats().Keys)
		assert.ErrorIs(t, r.Set("k", "v", 0), replica.ErrReadOnly)
		assert.ErrorIs(t, r.FlushAll(), replica.ErrReadOnly)
	})
}

func TestReadersSeeWholeTransactionsInOrder(t *testing.T) {
	following(t, replica.Options{}, func(t *testing.T, f *fake, r *replica.Replica) {
		f.send(wire("MSET a 0 b 0 c 0"))
		var reader sync.WaitGroup
		reader.Go(func() {
			for c := 0; c < 2000; {
				got := must(r.MGet("a", "b", "c"))
				c = must(strconv.Atoi(got[2].Value))
				if !assert.Equal(t, got[0], got[1]) || !assert.Contains(t, []int{c, c + 1}, must(strconv.Atoi(got[0].Value))) {
					return
				}
			}
		})
		must(f.link.Write([]byte(strings.Repeat(wire("MULTI", "INCR a", "INCR b", "EXEC", "INCR c"), 2000))))
		reader.Wait()
	})
}

// FuzzPrimary gives a replica any bytes for an answer to PSYNC. It must end or wait, and never crash.
func FuzzPrimary(f *testing.F) {
	f.Add(fullSync(firstID, 1, "k", "v"), wire("SELECT 1", "MULTI", "RPUSH l a", "EXEC", "REPLCONF GETACK *", "CLUSTER SETSLOT"))
	f.Add(marked(firstID, 1, handMade("\xfb\x05\x00\x00\x01k\x01v")), wire("DEL k", "ping", "PUBLISH c m", "BLPOP l 0", "FLUSHALL"))
	f.Add("+CONTINUE\r\n", "*2\r\n$3\r\nDEL")
	f.Fuzz(func(t *testing.T, answer, stream string) {
		synctest.Test(t, func(t *testing.T) {
			primary := newFake()
			primary.answers = []string{answer + stream}
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			r, err := replica.Open(ctx, primary.options(), replica.Options{SkipUnsupported: len(stream)%2 == 0})
			if err != nil {
				return
			}
			synctest.Wait()
			assert.Equal(t, r.Err() != nil, errors.Is(errOf(r.DBSize()), replica.ErrStopped))
			require.NoError(t, r.Close())
		})
	})
}
