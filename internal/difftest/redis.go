package difftest

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
)

// Redis is the server that is taken to be right.
type Redis struct {
	tb      testing.TB
	caller  *client // sends the calls
	id      string  // the caller's
	control *client
	events  *client
	recent  []call
}

// StartRedis starts a server for the length of the test.
func StartRedis(tb testing.TB) *Redis {
	tb.Helper()
	socket := testenv.Redis(tb).Options().Addr
	r := &Redis{tb: tb}
	for _, c := range []**client{&r.caller, &r.control, &r.events} {
		var err error
		*c, err = dial(socket)
		require.NoError(tb, err)
		tb.Cleanup(func() { _ = (*c).conn.Close() })
	}
	r.id = r.must(r.caller, "CLIENT", "ID").text
	r.must(r.events, "PSUBSCRIBE", EventPattern)
	return r
}

func (r *Redis) must(c *client, args ...string) value {
	v, err := c.do(args...)
	require.NoError(r.tb, err)
	return v
}

func (r *Redis) reset(s Setup) {
	r.must(r.caller, "RESET")
	r.must(r.caller, "FLUSHALL")
	r.must(r.caller, "SCRIPT", "FLUSH")
	r.must(r.caller, s.configSet()...)
	r.must(r.caller, "HELLO", strconv.Itoa(s.Protocol))
}

// ask runs a call, and returns all that came of it.
func (r *Redis) ask(c call) exchange {
	before := time.Now().UnixMilli()
	raw, err := r.reply(c.Args)
	require.NoError(r.tb, err, "Redis answered %s with %q, after %s", c, raw, r.recent)
	r.recent = append(r.recent[max(len(r.recent)-8, 0):], c)
	reply, err := parse(raw)
	require.NoError(r.tb, err)
	return exchange{Call: c, Time: clockOf(reply, before, time.Now().UnixMilli()), Reply: raw, Events: r.drain()}
}

// reply times out a call that blocks.
func (r *Redis) reply(args []string) ([]byte, error) {
	if err := r.caller.send(args...); err != nil {
		return nil, err
	}
	for start := time.Now(); r.caller.silent(time.Millisecond); {
		if time.Since(start) > patience {
			return nil, errors.New("timed out")
		}
		_, _ = r.control.do("CLIENT", "UNBLOCK", r.id) // refused while a script is busy
	}
	return r.caller.receive()
}

// drain returns the events so far: they reach the subscriber before the reply to its PING.
func (r *Redis) drain() (events []Event) {
	require.NoError(r.tb, r.events.send("PING"))
	require.NoError(r.tb, r.events.conn.SetReadDeadline(time.Now().Add(patience)))
	defer r.events.raw.Reset()
	for {
		v, err := readValue(r.events.in)
		require.NoError(r.tb, err)
		if v.items[0].text == "pong" {
			return events
		}
		events = append(events, Event{Channel: v.items[2].text, Key: v.items[3].text})
	}
}

var streamID = regexp.MustCompile(`^(\d{13})-\d+$`)

// clockOf returns when Redis ran a call, which a new stream ID gives away.
func clockOf(reply value, before, after int64) int64 {
	at := before
	for _, text := range reply.texts() {
		if m := streamID.FindStringSubmatch(text); m != nil {
			if ms, _ := strconv.ParseInt(m[1], 10, 64); ms <= after {
				at = max(at, ms)
			}
		}
	}
	return at
}

// Compare sends one call to Redis and to s, and describes how the replies differ, or returns "".
// The rules are as at the end of a grammar's line.
func (r *Redis) Compare(s Server, rules string, args ...string) string {
	c := checker{server: s}
	if m := c.check(r.ask(call{Args: args, Rules: rules})); m != nil {
		return fmt.Sprintf("%s\n%s", strings.Join(args, " "), m)
	}
	return ""
}
