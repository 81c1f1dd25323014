package server

import (
	"io"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
)

var megabyte = strings.Repeat("x", 1<<20)

func TestLongPipelineWrittenBeforeAnyRead(t *testing.T) {
	onEveryLink(t, func(_ *testing.T, _ fixture, dial func() *peer) {
		const count = 2 * maxUnread >> 20
		p, request, reply := dial(), array("ECHO", megabyte), bulk(megabyte)
		for range count {
			p.send(request)
		}
		for range count {
			p.expect(reply)
		}
	})
}

func TestHugeReplyIsEncodedAsItIsRead(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, f fixture) {
		require.NoError(t, f.db.Set("k", megabyte, 0))
		before := testenv.LiveHeap()
		p := f.dial().send("MGET" + strings.Repeat(" k", 10_000) + "\r\n")
		synctest.Wait()
		assert.Less(t, testenv.LiveHeap()-before, int64(maxUnread+4<<20))
		p.expect("*10000\r\n")
		for range 2 * maxUnread >> 20 {
			p.expect(bulk(megabyte))
		}
		assert.Equal(t, "+PONG", f.dial().do("PING"))
	})
}

func TestClientsThatNeverReadShareALimit(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, f fixture) {
		require.NoError(t, f.db.Set("k", megabyte, 0))
		f.unread.Add(maxUnreadByAll)
		p := f.dial().send("GET k\r\nGET k\r\n")
		synctest.Wait()
		assert.LessOrEqual(t, f.unread.Load(), int64(maxUnreadByAll+2*chunkSize))
		p.expect(bulk(megabyte) + bulk(megabyte))
		f.unread.Add(-maxUnreadByAll)
	})
}

func TestQueryBufferLimit(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, f fixture) {
		admin := f.dial()
		assert.Equal(t, "+OK", admin.do("CONFIG SET client-query-buffer-limit 1mb"))
		many := strings.Repeat(array("SET", "k", megabyte[:1000]), 2000)
		for _, input := range []string{array("SET", "k", megabyte), "BLPOP q 0\r\n" + many, "MULTI\r\n" + many + "EXEC\r\n"} {
			p := f.dial()
			_, _ = io.WriteString(p, input)
			p.rest()
		}
		assert.Equal(t, ":0", admin.do("DBSIZE"))
		assert.Contains(t, admin.do("INFO stats"), "client_query_buffer_limit_disconnections:3\r\n")
	})
}

func TestBulkLimitIsLive(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, f fixture) {
		p := f.dial().send("CONFIG SET proto-max-bulk-len 1mb\r\n*1\r\n$1048577\r\n")
		assert.Equal(t, "+OK\r\n-ERR Protocol error: invalid bulk length\r\n", p.rest())
	})
}

func TestStrangersGetLittleRoom(t *testing.T) {
	inBubble(t, Options{Password: "p"}, func(t *testing.T, f fixture) {
		assert.Equal(t, "-ERR Protocol error: unauthenticated multibulk length\r\n", f.dial().send("*11\r\n").rest())
		assert.Equal(t, "-ERR Protocol error: unauthenticated bulk length\r\n", f.dial().send("*1\r\n$16385\r\n").rest())
		_, _ = io.WriteString(f.dial(), strings.Repeat("PING\n", 20_000))
		f.awaitClients(0)
		f.dial().send("AUTH p\r\n" + array("SET", "k", megabyte)).expect("+OK\r\n+OK\r\n")
	})
}

func TestReplyLimitClosesTheClient(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, f fixture) {
		require.NoError(t, f.db.Set("k", megabyte, 0))
		p := f.dial().send("CONFIG SET client-output-buffer-limit 'normal 2mb 0 0'\r\nGET k\r\n").expect("+OK\r\n" + bulk(megabyte))
		p.send("MGET k k k\r\nDEL k\r\n")
		f.awaitClients(0)
		assert.Equal(t, ":1", f.dial().do("EXISTS k"))
	})
}

func TestSlowSubscriberIsToldWhyItIsClosed(t *testing.T) {
	for limit, messages := range map[string]int{"5mb 0 0": 5, "0 2mb 4": 7} {
		inBubble(t, Options{}, func(t *testing.T, f fixture) {
			publisher := f.dial()
			assert.Equal(t, "+OK", publisher.do("CONFIG SET client-output-buffer-limit 'pubsub "+limit+"'"))
			late := f.dial().send("SUBSCRIBE c\r\n").expect(subscribed("c"))
			f.dial().send("SUBSCRIBE c\r\n").expect(subscribed("c")) // and never reads again
			for range messages + 1 {
				publisher.send(array("PUBLISH", "c", megabyte)).expect(":2\r\n")
				time.Sleep(time.Second)
			}
			assert.Equal(t, ":0", publisher.do("PUBLISH c gone"))
			late.expect(strings.Repeat(array("message", "c", megabyte), messages))
			assert.Equal(t, overrunNotice, late.rest())
			time.Sleep(linger)
			f.awaitClients(1)
		})
	}
}

func TestSlowSubscribersShareALimit(t *testing.T) {
	inBubble(t, Options{}, func(_ *testing.T, f fixture) {
		p := f.dial().send("SUBSCRIBE c\r\n").expect(subscribed("c"))
		f.unread.Add(maxPushedToAll)
		defer f.unread.Add(-maxPushedToAll)
		f.dial().send("PUBLISH c small\r\n" + array("PUBLISH", "c", megabyte)).expect(":1\r\n:1\r\n")
		p.expect(array("message", "c", "small") + overrunNotice)
	})
}

func TestSubscriptionsAndWatchesCountTowardTheQueryLimit(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, f fixture) {
		admin := f.dial()
		assert.Equal(t, "+OK", admin.do("CONFIG SET client-query-buffer-limit 1mb"))
		for _, name := range []string{"SUBSCRIBE", "WATCH"} {
			var distinct strings.Builder
			p := f.dial()
			for i := range 2000 {
				arg := strconv.Itoa(i) + megabyte[:1000]
				distinct.WriteString(array(name, arg))
				p.send(array(name, "same"+megabyte[:1000]) + array(name, arg) + "RESET\r\n")
			}
			go func() { _, _ = io.WriteString(p, "ECHO alive\r\n"+distinct.String()+"QUIT\r\n") }()
			assert.Equal(t, 1, strings.Count(p.rest(), "alive"), name)
		}
		assert.Contains(t, admin.do("INFO stats"), "client_query_buffer_limit_disconnections:2\r\n")
	})
}

func TestStrangerThatWaitsIsNotReadWithoutEnd(t *testing.T) {
	inBubble(t, Options{Password: "p"}, func(t *testing.T, f fixture) {
		f.dial().send("AUTH p\r\nCLIENT PAUSE 60000\r\n").expect("+OK\r\n+OK\r\n")
		p := f.dial().send("AUTH p\r\n")
		require.NoError(t, p.SetWriteDeadline(time.Now().Add(time.Second)))
		n, _ := io.WriteString(p, array("SET", "k", strings.Repeat(megabyte, 2)))
		assert.Less(t, n, len(megabyte))
		p.expect("+OK\r\n")
	})
}
