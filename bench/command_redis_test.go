package bench

import (
	"bytes"
	"fmt"
	"net"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
)

// redisSide runs cases on Redis. It does not parse replies, so as to keep the server busy.
type redisSide struct {
	tb      testing.TB
	control *redis.Client
	conn    net.Conn
	out, in []byte
	serial  int
}

func newRedisSide(tb testing.TB) *redisSide {
	r := &redisSide{tb: tb, control: testenv.Redis(tb)}
	r.conn = must(net.Dial("unix", r.control.Options().Addr))
	tb.Cleanup(func() { check(r.conn.Close()) })
	return r
}

func appendCall(dst []byte, args []string) []byte {
	header := func(kind byte, n int) { dst = append(strconv.AppendInt(append(dst, kind), int64(n), 10), "\r\n"...) }
	header('*', len(args))
	for _, arg := range args {
		header('$', len(arg))
		dst = append(append(dst, arg...), "\r\n"...)
	}
	return dst
}

func (r *redisSide) queue(calls ...[]string) {
	for _, args := range calls {
		r.out = appendCall(r.out, args)
	}
}

// send writes the queue, for Redis to work on meanwhile.
func (r *redisSide) send() {
	check(r.conn.SetDeadline(time.Now().Add(5 * time.Minute)))
	must(r.conn.Write(r.out))
	r.out = r.out[:0]
}

// flush sends the queue as one pipeline, and lends the replies, with that of a last PING.
func (r *redisSide) flush() []byte {
	const end = "the end of the pipeline"
	r.queue([]string{"PING", end}) // even a subscriber may send it
	return r.exchange(end)
}

// ask makes one call. A transaction would queue flush's PING, but its replies are short enough for one read.
func (r *redisSide) ask(c commandCase, args []string) []byte {
	if r.queue(args); c.family == "transactions" {
		return r.exchange("")
	}
	return r.flush()
}

// exchange sends the queue, and reads until the last line ends as given. Of a megabyte or more, it keeps only the end.
func (r *redisSide) exchange(end string) []byte {
	r.send()
	for r.in = slices.Grow(r.in[:0], 1<<20); !bytes.HasSuffix(r.in, []byte(end+"\r\n")); {
		if len(r.in) == cap(r.in) {
			r.in = append(r.in[:0], r.in[len(r.in)-len(end)-2:]...)
		}
		r.in = r.in[:len(r.in)+must(r.conn.Read(r.in[len(r.in):cap(r.in)]))]
	}
	return r.in
}

func (r *redisSide) pipeline(c commandCase, turns int) {
	for range turns {
		for _, batch := range c.turn(&r.serial) {
			r.queue(batch...)
		}
	}
	r.flush()
}

// measure repeats a case for a while, so many turns to a pipeline, and returns what Redis says a
// timed call took, less the reading of the clock that this includes.
//
// Redis subtracts two readings in whole microseconds, so a call of 100 ns counts as 1 µs one time
// in ten. The mean is right, given enough ticks.
func (r *redisSide) measure(c commandCase, length time.Duration, turns int) figures {
	const enoughTicks = 100
	ctx := r.tb.Context()
	check(r.control.ConfigResetStat(ctx).Err())
	var calls, micros float64
	for begun := time.Now(); micros == 0 || micros < enoughTicks && time.Since(begun) < 4*length; {
		for start, first := time.Now(), true; first || time.Since(start) < length; first = false {
			r.pipeline(c, turns)
		}
		info := r.control.InfoMap(ctx, "commandstats", "errorstats")
		require.Empty(r.tb, must(info.Result())["Errorstats"], c.shape)
		must(fmt.Sscanf(info.Item("Commandstats", "cmdstat_"+c.command), "calls=%f,usec=%f", &calls, &micros))
	}
	took := 1000 * micros / calls
	// Redis may read a cheaper clock than Go does, so the correction has a bound.
	return figures{"ns/op": max(took-float64(clockCost()), took/2), "usec_per_call": took / 1000}
}
