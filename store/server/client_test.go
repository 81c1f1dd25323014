package server

import (
	"io"
	"math/rand/v2"
	"net"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store/command"
)

// The model is a map. Requests are cut at random, and some block for a moment with others behind them.
func TestRandomPipelinesMatchAModel(t *testing.T) {
	onEveryLink(t, func(_ *testing.T, _ fixture, dial func() *peer) {
		rng, model, p := rand.New(rand.NewPCG(1, 2)), map[string]string{}, dial()
		for range testenv.Rounds(30) {
			var requests, replies strings.Builder
			for range rng.IntN(40) {
				key, text := strconv.Itoa(rng.IntN(5)), strings.Repeat("ab\r\n"[rng.IntN(4):], rng.IntN(1<<rng.IntN(18)))
				request, reply := array("ECHO", text), bulk(text)
				switch value, ok := model[key]; {
				case rng.IntN(40) == 0:
					request, reply = "BLPOP none 0.001\r\n", "*-1\r\n"
				case rng.IntN(3) == 0:
					request, reply, model[key] = array("SET", key, text), "+OK\r\n", text
				case ok && rng.IntN(2) == 0:
					request, reply = "MGET "+key+" "+key+"\n", array(value, value)
				}
				requests.WriteString(request)
				replies.WriteString(reply)
			}
			for rest := requests.String(); rest != ""; {
				n := min(len(rest), 1+rng.IntN(1<<rng.IntN(18)))
				p.send(rest[:n])
				rest = rest[n:]
			}
			p.expect(replies.String())
		}
	})
}

func TestProtocolErrorFollowsEarlierReplies(t *testing.T) {
	onEveryLink(t, func(t *testing.T, _ fixture, dial func() *peer) {
		got := dial().send("PING\r\n*1\r\nx\r\nPING\r\n").rest()
		assert.Equal(t, "+PONG\r\n-ERR Protocol error: expected '$', got 'x'\r\n", got)
	})
}

func TestHTTPRunsNothing(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, f fixture) {
		for _, first := range []string{"POST / HTTP/1.1", "GET / HTTP/1.0", "SET /k HTTP/1.1", "Host: localhost", "host:localhost", "post"} {
			assert.Empty(t, f.dial().send(first+"\r\n\r\nSET k v\r\n").rest(), first)
		}
		assert.Equal(t, ":0", f.dial().do("DBSIZE"))
	})
}

func TestHangUpIsSeenEvenRightBehindARequest(t *testing.T) {
	onEveryLink(t, func(t *testing.T, f fixture, dial func() *peer) {
		for i := range 60 {
			p := dial().send("PING\r\n").expect("+PONG\r\n")
			p.send([]string{"BLPOP q 0\r\nSET k v\r\n", "*2\r\n", "PING\r\n"}[i%3])
			if tcp, ok := p.Conn.(*net.TCPConn); ok && i%2 == 0 {
				require.NoError(t, tcp.SetLinger(0)) // Close then resets the connection
			}
			require.NoError(t, p.Close())
		}
		f.awaitClients(0)
		dial().send("RPUSH q a\r\nLLEN q\r\nGET k\r\n").expect(":1\r\n:1\r\n$-1\r\n")
	})
}

func TestClientThatStopsWritingGetsItsReplies(t *testing.T) {
	f := newFixture(t, Options{})
	dial := f.listen("tcp")
	for range 50 {
		p := dial().send("PING\r\n")
		require.NoError(t, p.Conn.(*net.TCPConn).CloseWrite())
		assert.Equal(t, "+PONG\r\n", p.rest())
	}
}

func TestClientThatStopsWritingWhileBlockedGetsItsEarlierReplies(t *testing.T) {
	f := newFixture(t, Options{})
	require.NoError(t, f.db.Set("k", megabyte, 0))
	p := f.listen("tcp")().send(strings.Repeat("GET k\r\n", 12) + "BLPOP q 0\r\nPING\r\n")
	require.NoError(t, p.Conn.(*net.TCPConn).CloseWrite())
	assert.Empty(t, p.expect(strings.Repeat(bulk(megabyte), 12)).rest())
}

func TestBlockingFlushesEarlierRepliesAndKeepsLaterRequests(t *testing.T) {
	onEveryLink(t, func(t *testing.T, f fixture, dial func() *peer) {
		long := strings.Repeat("x", 300_000)
		p := dial().send("PING\r\nBLPOP queue 0\r\n").expect("+PONG\r\n").send(array("ECHO", long))
		_, err := f.db.RPush("queue", "a")
		require.NoError(t, err)
		p.expect(array("queue", "a") + bulk(long))
	})
}

func TestPushesKeepTheirPlaceAmongReplies(t *testing.T) {
	push := func(text string) string { return ">1\r\n" + bulk(text) }
	var self *client
	var proceed chan struct{}
	slow := command.Spec{Name: "slow", Arity: 1, Run: func(*command.Call) command.Reply {
		<-proceed
		return command.OK()
	}}
	inBubble(t, Options{}, func(_ *testing.T, f fixture) {
		proceed = make(chan struct{})
		p := f.dial()
		synctest.Wait()
		for self = range f.clients {
			break
		}
		self.Push(command.Push(command.Bulk("idle")), 3)
		p.expect(push("idle")).send("PING\r\nSLOW\r\nPING\r\nBLPOP q 0\r\n")
		synctest.Wait()
		self.Push(command.Push(command.Bulk("running")), 3)
		close(proceed)
		p.expect("+PONG\r\n+OK\r\n" + push("running") + "+PONG\r\n")
		synctest.Wait()
		self.Push(command.Push(command.Bulk("blocked")), 3)
		p.expect(push("blocked"))
	}, slow)
}

func TestPushesFromAnotherGoroutineNeverSplitAReply(t *testing.T) {
	onEveryLink(t, func(t *testing.T, _ fixture, dial func() *peer) {
		const count = 300
		long := strings.Repeat("x", 20_000)
		p, publisher := dial().send("SUBSCRIBE c\r\n").expect(subscribed("c")), dial()
		for i := range count {
			publisher.send("PUBLISH c " + strconv.Itoa(i) + "\r\n")
			p.send(array("PING", long))
		}
		for messages, pongs := 0, 0; messages+pongs < 2*count; {
			head, err := p.in.Peek(2)
			require.NoError(t, err)
			if string(head) == "*2" {
				p.expect(array("pong", long))
				pongs++
			} else {
				p.expect(array("message", "c", strconv.Itoa(messages)))
				messages++
			}
		}
	})
}

func TestCloseUnderLoad(t *testing.T) {
	onEveryLink(t, func(t *testing.T, f fixture, dial func() *peer) {
		var peers sync.WaitGroup
		for _, requests := range []string{
			"BLPOP q 0\r\nBLMOVE q q LEFT LEFT 0.001\r\n",
			"RPUSH q a\r\nPUBLISH c m\r\nCLIENT LIST\r\n",
			"HELLO 3\r\nSUBSCRIBE c\r\nCLIENT TRACKING ON\r\nLLEN q\r\nRESET\r\n",
			"HELLO 3\r\nCLIENT TRACKING ON BCAST NOLOOP\r\nBLPOP q 0\r\nLLEN q\r\n",
			"WATCH q\r\nMULTI\r\nRPUSH q b\r\nEXEC\r\nCLIENT PAUSE 1 WRITE\r\n",
			"MONITOR\r\nPING\r\n",
		} {
			p := dial().send("PING\r\n").expect("+PONG\r\n")
			peers.Go(func() { _, _ = io.Copy(io.Discard, p) })
			peers.Go(func() {
				for err := error(nil); err == nil; runtime.Gosched() {
					_, err = io.WriteString(p, requests)
				}
			})
		}
		listener := dial().send("SUBSCRIBE c\r\n").expect(subscribed("c"))
		listener.expect(strings.Repeat(array("message", "c", "m"), 200))
		require.NoError(t, f.Close())
		peers.Wait()
		assert.Zero(t, f.db.Stats().BlockedCallers)
	})
}

func TestPipelineTakesOneWrite(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, f fixture) {
		p := f.dial().send(strings.Repeat("PING\r\n", 100)).expect(strings.Repeat("+PONG\r\n", 100))
		assert.Contains(t, p.do("INFO stats"), "total_writes_processed:1\r\n")
		assert.Equal(t, "+OK", p.do("CONFIG RESETSTAT"))
		assert.Contains(t, p.do("INFO stats"), "total_net_output_bytes:5\r\n")
	})
}

func roundTripper(tb testing.TB, kind string, depth int) func() {
	p := newFixture(tb, Options{}).listen(kind)()
	require.Equal(tb, "+OK", p.do("SET key value"))
	request := []byte(strings.Repeat(array("GET", "key"), depth))
	reply := make([]byte, depth*len(bulk("value")))
	return func() {
		_, _ = p.Write(request)
		if _, err := io.ReadFull(p.Conn, reply); err != nil {
			tb.Fatal(err)
		}
	}
}

func TestRequestsAllocateNothing(t *testing.T) {
	for _, kind := range []string{"memory", "tcp", "unix"} {
		// The margin is for the race detector, which empties pools at random.
		assert.Less(t, testing.AllocsPerRun(200, roundTripper(t, kind, 64)), 8.0, kind)
	}
}

func BenchmarkRoundTrip(b *testing.B) {
	for _, kind := range []string{"memory", "tcp", "unix", "wrapped"} {
		for _, depth := range []int{1, 64} {
			b.Run(kind+"/"+strconv.Itoa(depth), func(b *testing.B) {
				roundTrip := roundTripper(b, kind, depth)
				b.ReportAllocs()
				for b.Loop() {
					roundTrip()
				}
			})
		}
	}
}
