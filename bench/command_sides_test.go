package bench

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/script"
)

func openStore(tb testing.TB) *store.DB {
	db := must(store.Open(store.Options{}))
	tb.Cleanup(func() { check(db.Close()) })
	return db
}

// marrowSide runs cases in this process. It is its own Conn's transport.
type marrowSide struct {
	db     *store.DB
	conn   *command.Conn
	wire   []byte // the last reply, or push, in RESP2
	serial int
}

func newMarrowSide(tb testing.TB) *marrowSide {
	m := &marrowSide{db: openStore(tb)}
	m.conn = command.New(m.db, script.Commands(script.Options{})).Attach(m, nil)
	tb.Cleanup(m.conn.Close)
	return m
}

func (m *marrowSide) Push(message command.Reply, _ int) { m.wire = message.AppendRESP(m.wire[:0], 2) }
func (*marrowSide) Block(func()) (resume func())        { return func() {} }
func (*marrowSide) Close(bool)                          {}
func (*marrowSide) Describe() command.Peer              { return command.Peer{} }

// run makes some calls, and stops at an error.
func (m *marrowSide) run(calls [][]string, onConn, encode bool) (err error) {
	ctx := context.Background()
	for _, args := range calls {
		var reply command.Reply
		if onConn {
			reply, err = m.conn.Do(ctx, args...)
		} else {
			reply, err = command.Do(ctx, m.db, args...)
		}
		if err != nil {
			return fmt.Errorf("marrow: %s: %w", args[0], err)
		}
		if encode && reply.Kind() != command.KindNone {
			m.wire = reply.AppendRESP(m.wire[:0], 2)
		}
	}
	return nil
}

// measure repeats a case for a while, and returns the nanoseconds that a timed call took.
func (m *marrowSide) measure(c commandCase, length time.Duration, encode bool) float64 {
	var spent time.Duration
	count, start, onConn := 0, time.Now(), c.needsConn()
	for count == 0 || time.Since(start) < length {
		for calls, timed := range c.turn(&m.serial) {
			before := time.Since(start)
			check(m.run(calls, onConn || !timed, encode))
			if timed {
				spent, count = spent+time.Since(start)-before, count+len(calls)
			}
		}
	}
	return float64(spent) / float64(count)
}

// redisSide runs cases on Redis. It does not parse replies, so as to keep the server busy.
type redisSide struct {
	control *redis.Client
	conn    net.Conn
	out, in []byte
	serial  int
}

func newRedisSide(tb testing.TB) *redisSide {
	r := &redisSide{control: testenv.Redis(tb)}
	r.conn = must(net.Dial("unix", r.control.Options().Addr))
	tb.Cleanup(func() { check(r.conn.Close()) })
	return r
}

func (r *redisSide) queue(calls ...[]string) {
	for _, args := range calls {
		r.out = fmt.Appendf(r.out, "*%d\r\n", len(args))
		for _, arg := range args {
			r.out = fmt.Appendf(r.out, "$%d\r\n%s\r\n", len(arg), arg)
		}
	}
}

// flush sends the queue as one pipeline, and lends the replies, with that of a last PING.
func (r *redisSide) flush() []byte {
	const end = "the end of the pipeline"
	r.queue([]string{"PING", end}) // even a subscriber may send it
	return r.exchange(end)
}

// ask makes one call. A transaction would queue flush's PING, but its replies are short enough for one read.
func (r *redisSide) ask(c commandCase, args []string) []byte {
	if r.queue(args); c.group == "transactions" {
		return r.exchange("")
	}
	return r.flush()
}

// exchange sends the queue, and reads until the last line ends as given.
func (r *redisSide) exchange(end string) []byte {
	check(r.conn.SetDeadline(time.Now().Add(time.Minute)))
	must(r.conn.Write(r.out))
	for r.out, r.in = r.out[:0], r.in[:0]; !bytes.HasSuffix(r.in, []byte(end+"\r\n")); {
		r.in = slices.Grow(r.in, 64<<10)
		r.in = r.in[:len(r.in)+must(r.conn.Read(r.in[len(r.in):cap(r.in)]))]
	}
	return r.in
}

// pipeline runs some turns of a case, and returns how long that took.
func (r *redisSide) pipeline(c commandCase, turns int) time.Duration {
	for range turns {
		for calls := range c.turn(&r.serial) {
			r.queue(calls...)
		}
	}
	start := time.Now()
	r.flush()
	return time.Since(start)
}

// measure repeats a case for a while, and returns the nanoseconds that Redis says a timed call took.
func (r *redisSide) measure(tb testing.TB, c commandCase, length time.Duration, turns int) float64 {
	ctx := tb.Context()
	check(r.control.ConfigResetStat(ctx).Err())
	var calls, micros float64
	for start := time.Now(); micros == 0; { // Redis counts whole microseconds
		for r.pipeline(c, turns); time.Since(start) < length; {
			r.pipeline(c, turns)
		}
		info := r.control.InfoMap(ctx, "commandstats", "errorstats")
		require.Empty(tb, must(info.Result())["Errorstats"])
		must(fmt.Sscanf(info.Item("Commandstats", "cmdstat_"+c.command), "calls=%f,usec=%f", &calls, &micros))
	}
	return 1000 * micros / calls
}

// loadCase gives both sides a case's data, and nothing else.
func loadCase(c commandCase, m *marrowSide, r *redisSide) {
	data := c.data()
	check(m.run(data, true, false))
	r.queue(data...)
	r.flush()
	m.serial, r.serial = 0, 0
}
