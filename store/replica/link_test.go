package replica_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/auth"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/replica"
)

func TestOpenNamesABadOption(t *testing.T) {
	good := newFake().options()
	for field, opts := range map[string]replica.Options{
		"MaxKeys": {Store: store.Options{MaxKeys: 1}}, "MaxMemory": {Store: store.Options{MaxMemory: 1 << 30}},
		"Timeout": {Timeout: -1}, "AnnouncePort": {AnnouncePort: 1 << 16},
	} {
		assert.ErrorContains(t, errOf(replica.Open(t.Context(), good, opts)), field)
	}
	good.DB = 16
	assert.ErrorContains(t, errOf(replica.Open(t.Context(), good, replica.Options{})), "DB is 16")
	assert.ErrorContains(t, errOf(replica.Open(t.Context(), nil, replica.Options{})), "nil")
}

func TestOpenFailsWithTheCause(t *testing.T) {
	file := snapshot("k", "v")
	start := "+FULLRESYNC " + firstID + " 0\r\n"
	for _, c := range []struct {
		answer, want string
		tries        int
	}{
		{"-ERR unknown command 'PSYNC'\r\n", "unknown command", 1},
		{"HTTP/1.1 400 \x1b[2J\r\n", `HTTP/1.1 400 \x1b[2J`, 1},
		{"+CONTINUE " + firstID + "\r\n", "CONTINUE", 1},
		{"+FULLRESYNC short 0\r\n", "FULLRESYNC short", 1},
		{"+FULLRESYNC " + firstID + " -1\r\n", "FULLRESYNC", 1},
		{"+" + strings.Repeat("x", 1<<20), "too long", 1},
		{start + "-ERR BGSAVE failed\r\n", "BGSAVE failed", 1},
		{start + "$-1\r\n", "its header", 1},
		{start + "$EOF:short\r\n", "its header", 1},
		{start + "$9\r\n" + file, "9 were announced", 1},
		{start + "$EOF:" + endMark + "\r\n" + file + firstID, "end mark", 1},
		{sized(firstID, 0, strings.Replace(file, "\x01v", "\x01w", 1)), "checksum", 1},
		{sized(firstID, 0, "REDIS9999"), "9999", 1},
		{sized(firstID, 0, handMade("\xfe\x10\x00\x01k\x01v")), "database 16", 1},
		{sized(firstID, 0, handMade("\xfa\x0erepl-stream-db\x0299")), "no database 99", 1},
		{sized(firstID, 0, handMade("\xf5\x04code")), "SkipUnsupported", 1},
		{start + "$99\r\nREDIS00" + hangUp, "closed the connection", 4},
		{"", "silent for 1m0s", 4},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := newFake()
			f.answers = []string{c.answer}
			assert.ErrorContains(t, errOf(replica.Open(t.Context(), f.options(), replica.Options{})), c.want)
			assert.Len(t, f.all("PSYNC"), c.tries, c.want)
		})
	}
}

func TestOpenWaitsForAPrimaryThatIsNotReady(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFake()
		f.answers = []string{"-LOADING Redis is loading\r\n"}
		err := errOf(replica.Open(patient(t), f.options(), replica.Options{}))
		require.ErrorIs(t, err, context.DeadlineExceeded)
		require.ErrorContains(t, err, "LOADING")
		assert.InDelta(t, 90, len(f.all("PSYNC")), 40, "it backs off to about a try a second")

		f.answers = []string{"-NOMASTERLINK not yet\r\n", "-BUSY script\r\n", marked(firstID, 7, snapshot("k", "v"))}
		ctx, cancel := context.WithCancel(t.Context())
		r := must(replica.Open(ctx, f.options(), replica.Options{}))
		cancel()
		f.send(wire("SET k later"))
		assert.Equal(t, "later", must(r.Get("k")), "it outlives Open's context")
		require.NoError(t, r.DB.Close())
		assert.ErrorIs(t, r.Err(), store.ErrClosed)
		assert.ErrorIs(t, errOf(r.Get("k")), store.ErrClosed)
		assert.ErrorIs(t, r.CatchUp(t.Context()), store.ErrClosed)
		assert.Equal(t, replica.Stopped, r.Status().State)
	})
}

type streamed struct{ subscribers int }

func (s *streamed) Subscribe(auth.CredentialsListener) (auth.Credentials, auth.UnsubscribeFunc, error) {
	s.subscribers++
	return auth.NewBasicCredentials("streamed", "secret"), func() error { s.subscribers--; return nil }, nil
}

func TestCredentialsAreSentAndNeverShown(t *testing.T) {
	stream := new(streamed)
	for want, set := range map[string]func(*redis.UniversalOptions){
		"AUTH secret":     func(*redis.UniversalOptions) {},
		"AUTH ann secret": func(o *redis.UniversalOptions) { o.Username = "ann" },
		"AUTH plain secret": func(o *redis.UniversalOptions) {
			o.CredentialsProvider = func() (string, string) { return "plain", "secret" }
		},
		"AUTH streamed secret": func(o *redis.UniversalOptions) { o.StreamingCredentialsProvider = stream },
		"AUTH context secret": func(o *redis.UniversalOptions) {
			o.CredentialsProviderContext = func(context.Context) (string, string, error) { return "context", "secret", nil }
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := newFake()
			f.replies["auth"] = "-ERR unknown command 'AUTH', with args beginning with: 'secret'\r\n"
			primary := f.options()
			primary.Password = "secret"
			set(primary)
			err := errOf(replica.Open(t.Context(), primary, replica.Options{}))
			require.ErrorContains(t, err, "unknown command")
			assert.NotContains(t, err.Error(), "secret")
			assert.Equal(t, []string{want}, f.all(""))
		})
	}
	assert.Zero(t, stream.subscribers)
}

func TestNoMistakeShowsAPassword(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFake()
		f.replies["auth"] = "-ERR unknown command `AUTH`, with args beginning with: `secret`\r\n" // as Redis 6 has it
		primary := f.options()
		primary.Password = "secret"
		err := errOf(replica.Open(t.Context(), primary, replica.Options{}))
		require.ErrorContains(t, err, "unknown command")
		assert.NotContains(t, err.Error(), "secret")

		for _, addr := range []string{"redis://ann:secret@primary:6379", "secret@primary:6379", "redis://primary?password=secret"} {
			primary.Addrs = []string{addr}
			err = errOf(replica.Open(t.Context(), primary, replica.Options{}))
			require.ErrorContains(t, err, "Addrs")
			assert.NotContains(t, err.Error(), "secret")
		}
	})
}

func TestAFalseKeyCountCostsLittle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, body := newFake(), ""
		for db := range store.Databases {
			body += fmt.Sprintf("\xfe%c\xfb\x80\x10\x00\x00\x00\x00\x00\x01k\x01v", db)
		}
		f.answers = []string{marked(firstID, 0, handMade(body))}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		r := open(t, f.options(), replica.Options{})
		runtime.ReadMemStats(&after)
		assert.EqualValues(t, store.Databases, r.Stats().Keys)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(64<<20), "for 16 claims of 268 million keys")
	})
}

func TestALinkResumesAtAnyByte(t *testing.T) {
	units := []string{wire("SELECT 1"), wire("INCR n"), wire("MULTI", "INCR n", "SELECT 2", "INCR n", "EXEC"), wire("ping"), wire("INCR n")}
	stream := strings.Join(units, "")
	for cut := range len(stream) {
		following(t, replica.Options{}, func(t *testing.T, f *fake, r *replica.Replica) {
			whole := 0
			for i := 0; whole+len(units[i]) <= cut; i++ {
				whole += len(units[i])
			}
			one, two := must(r.Select(1)), must(r.Select(2))
			f.send(stream[:cut])
			n, _ := one.Get("n")
			require.Equal(t, n == "2", must(two.Exists("n")) == 1, "half a transaction shows")

			f.drop("+CONTINUE " + secondID + "\r\n" + stream[whole:])
			require.NoError(t, r.WaitOffset(patient(t), int64(100+len(stream))))
			require.Equal(t, fmt.Sprint("PSYNC ", firstID, " ", 101+whole), f.last("PSYNC"))
			require.Equal(t, []string{"2", "2"}, []string{must(one.Get("n")), must(two.Get("n"))})
			s := r.Status()
			require.Equal(t, []any{replica.Streaming, secondID, int64(1), int64(1)}, []any{s.State, s.ID, s.FullSyncs, s.PartialSyncs})
		})
	}
}

func TestAResyncShowsOnlyOnceItIsWhole(t *testing.T) {
	following(t, replica.Options{}, func(t *testing.T, f *fake, r *replica.Replica) {
		f.send(wire("SELECT 5"))
		resume := fmt.Sprint("PSYNC ", firstID, " ", r.Status().Offset+1)
		answer := marked(secondID, 7, handMade("\xfa\x0erepl-stream-db\x013\x00\x03new\x01v"))
		f.drop(answer[:len(answer)-45]+hangUp, answer[:len(answer)-1])
		time.Sleep(30 * time.Second)
		assert.Equal(t, resume, f.last("PSYNC"))
		assert.Equal(t, []string{"k"}, must(r.Keys("*")))
		assert.Equal(t, replica.Syncing, r.Status().State)
		assert.Equal(t, firstID, r.Status().ID)

		f.send("e" + wire("SET next v"))
		assert.Equal(t, []string{"new"}, must(r.Keys("*")))
		assert.Equal(t, []string{"next"}, must(must(r.Select(3)).Keys("*")))
		assert.EqualValues(t, 7+len(wire("SET next v")), r.Status().Offset)

		f.drop(sized(firstID, 0, "junk, and more junk"))
		<-r.Done()
		assert.ErrorIs(t, errOf(r.Get("new")), rdb.ErrVersion)
	})
}

// counted counts the newlines that are sent by themselves.
type counted struct {
	net.Conn
	newlines *atomic.Int64
}

func (c counted) Write(p []byte) (int, error) {
	if string(p) == "\n" {
		c.newlines.Add(1)
	}
	return c.Conn.Write(p)
}

func TestALongLoadKeepsTheLinkAlive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, newlines := newFake(), new(atomic.Int64)
		primary, plain := f.options(), f.options().Dialer
		primary.Dialer = func(ctx context.Context, network, addr string) (net.Conn, error) {
			return counted{must(plain(ctx, network, addr)), newlines}, nil
		}
		r := open(t, primary, replica.Options{})
		answer := fullSync(secondID, 0, "k", "new")
		f.drop(answer[:len(answer)-10])
		for _, c := range []byte(answer[len(answer)-10:]) {
			time.Sleep(30 * time.Second)
			f.send(string([]byte{c}))
		}
		assert.Equal(t, "new", must(r.Get("k")))
		assert.InDelta(t, 300, newlines.Load(), 3)
	})
}

func TestASilentLinkIsDialledAgain(t *testing.T) {
	following(t, replica.Options{Timeout: 20 * time.Second}, func(t *testing.T, f *fake, r *replica.Replica) {
		f.with(func() { f.answers = []string{"-WRONGPASS for now\r\n", "+CONTINUE " + firstID + "\r\n"} })
		time.Sleep(19 * time.Second)
		f.send(wire("ping"))
		time.Sleep(19 * time.Second)
		require.NoError(t, r.Status().LastError)
		time.Sleep(time.Second + time.Millisecond)
		require.ErrorIs(t, r.Status().LastError, os.ErrDeadlineExceeded)
		time.Sleep(time.Second)
		assert.EqualValues(t, 1, r.Status().PartialSyncs)
		assert.Len(t, f.all("INFO"), 2, "a user who may not is asked once for each connection")
	})
}

func TestAcknowledgements(t *testing.T) {
	getAck, half := wire("SET k v", "REPLCONF GETACK *"), wire("MULTI", "SET k half")
	following(t, replica.Options{CountInWait: true}, func(t *testing.T, f *fake, _ *replica.Replica) {
		time.Sleep(5 * time.Second)
		f.send(getAck + half)
		want, before := fmt.Sprint("REPLCONF ACK ", 100+len(getAck)-1), len(f.all("REPLCONF ACK"))
		assert.Equal(t, want, f.last("REPLCONF ACK"))
		time.Sleep(10 * time.Second)
		assert.Len(t, f.all("REPLCONF ACK"), before+10)
		assert.Equal(t, want, f.last("REPLCONF ACK"))
	})
	following(t, replica.Options{}, func(t *testing.T, f *fake, r *replica.Replica) {
		f.send(getAck)
		time.Sleep(5 * time.Second)
		assert.Equal(t, "REPLCONF ACK 0", f.last("REPLCONF ACK"))

		f.send(wire("CLUSTER SETSLOT 1 STABLE"))
		f.send(getAck)
		want := fmt.Sprint("REPLCONF ACK ", r.Status().Offset)
		assert.Equal(t, want, f.last("REPLCONF ACK"))
		f.send(getAck)
		time.Sleep(5 * time.Second)
		assert.Equal(t, want, f.last("REPLCONF ACK"))
	})
}

func TestLagAndCatchUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, set := newFake(), wire("SET k new")
		f.has(firstID, 100)
		r := open(t, f.options(), replica.Options{})
		time.Sleep(10*time.Second + time.Millisecond)
		assert.Equal(t, time.Millisecond, r.Status().Lag)

		f.has(firstID, 100+len(set))
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		require.ErrorIs(t, r.CatchUp(ctx), context.DeadlineExceeded)
		assert.Equal(t, 5*time.Second+time.Millisecond, r.Status().Lag)
		assert.EqualValues(t, len(set), r.Status().Behind)
		f.send(set)
		require.NoError(t, r.CatchUp(t.Context()))
		assert.Zero(t, r.Status().Lag)

		f.has(secondID, 5) // it has restarted, and our offset means nothing
		done := make(chan error, 1)
		go func() { done <- r.CatchUp(t.Context()) }()
		synctest.Wait()
		require.Empty(t, done)
		thirdID := strings.Repeat("c", 40)
		f.has(thirdID, 0) // as a first PSYNC changes it again
		f.drop(fullSync(thirdID, 0, "k", "restarted"))
		require.NoError(t, <-done)
		assert.Equal(t, "restarted", must(r.Get("k")))

		for _, reply := range []string{"$3\r\nabc\r\n", "$99999999999\r\n", ":1\r\n", "-NOPERM no\r\n"} {
			f.with(func() { f.replies["info"] = reply })
			err := r.CatchUp(t.Context())
			assert.ErrorContains(t, err, "INFO was answered")
			assert.NoError(t, r.Err())
		}
	})
}
