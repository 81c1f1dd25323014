package command_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
)

func TestAuthentication(t *testing.T) {
	const (
		noAuth    = "(error) NOAUTH Authentication required."
		wrongPass = "(error) WRONGPASS invalid username-password pair or user is disabled."
	)
	password := "secret"
	v := visitor{Conn: newSite(t, store.Options{}).engine.Attach(nil, func() string { return password }), tb: t}
	defer v.Close()
	v.expect("GET k", noAuth, "MULTI", noAuth, "SUBSCRIBE c", noAuth,
		"AUTH secre", wrongPass, "AUTH ada secret", wrongPass, "HELLO 3 AUTH default no", wrongPass)
	assert.Contains(t, v.say("HELLO 3"), "NOAUTH HELLO")
	assert.False(t, v.Authenticated())
	assert.Equal(t, 2, v.Protocol())

	v.expect("AUTH secret", "OK", "AUTH no", wrongPass, "PING", "PONG", "RESET", "RESET", "PING", noAuth)
	v.must("HELLO 3 AUTH default secret")
	assert.Equal(t, 3, v.Protocol())
	password = "another"
	v.expect("PING", "PONG", "RESET", "RESET", "AUTH secret", wrongPass)
	password = ""
	v.expect("PING", "PONG")
}

func TestClientReply(t *testing.T) {
	v := newSite(t, store.Options{}).visit()
	v.expect("CLIENT REPLY SKIP", "", "INCR n", "", "INCR n", "2",
		"CLIENT REPLY OFF", "", "NOSUCH", "", "CLIENT REPLY SKIP", "", "INCR n", "", "INCR n", "", "SUBSCRIBE c", "", "RESET", "RESET")
	v.heard(`["subscribe" "c" 1]`)
}

func TestClientListAndKill(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, store.Options{})
		old := s.visit("CLIENT SETNAME old", "SELECT 3", "WATCH a b", "MULTI", "GET a")
		time.Sleep(10 * time.Second)
		listener, blocked, admin := s.visit("SUBSCRIBE c"), s.visit(), s.visit()
		reply := blocked.start("BLPOP q 0")
		synctest.Wait()

		assert.Regexp(t, `name=old age=10 idle=10 flags=x db=3 .* multi=1 watch=2 .* cmd=get `, admin.say("CLIENT LIST ID "+old.id))
		assert.Regexp(t, `^"id=`+listener.id+` [^\\]*flags=P db=0 sub=1 [^\\]*\\n"$`, admin.say("CLIENT LIST TYPE pubsub"))
		assert.Regexp(t, `flags=b .* cmd=blpop `, admin.say("CLIENT LIST ID "+blocked.id))
		assert.Regexp(t, `connected_clients:4.*pubsub_clients:1.*watching_clients:1`, admin.say("INFO clients"))

		admin.expect("CLIENT KILL MAXAGE 5", "1", "CLIENT KILL TYPE pubsub", "1", "PUBLISH c m", "0", "CLIENT KILL local:"+blocked.id, "OK",
			"CLIENT KILL USER default", "0", "RPUSH q a", "1", "LLEN q", "1", "CLIENT KILL SKIPME no", "1")
		assert.Contains(t, <-reply, "(error)")
		_, err := admin.Do(t.Context(), "PING")
		assert.ErrorIs(t, err, store.ErrClosed)
		_, err = listener.Receive(t.Context())
		assert.ErrorIs(t, err, store.ErrClosed)
	})
}

func TestClientUnblock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, store.Options{})
		v, admin := s.visit(), s.visit()
		for how, want := range map[string]string{"": "(nil)", "ERROR": "(error) UNBLOCKED client unblocked via CLIENT UNBLOCK"} {
			reply := v.start("BZPOPMIN z 0")
			synctest.Wait()
			admin.expect("CLIENT UNBLOCK "+v.id+" "+how, "1", "CLIENT UNBLOCK "+v.id, "0")
			assert.Equal(t, want, <-reply)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := v.Do(ctx, "BLPOP", "q", "0")
		assert.ErrorIs(t, err, context.DeadlineExceeded)
	})
}

func TestClientPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, store.Options{})
		writer, queuer, admin := s.visit(), s.visit("MULTI", "INCR n"), s.visit("CLIENT PAUSE 60000 WRITE", "CLIENT PAUSE 1 WRITE")
		wrote, executed := writer.start("INCR n"), queuer.start("EXEC")
		time.Sleep(time.Second)
		admin.expect("GET n", "(nil)", "CLIENT UNBLOCK "+writer.id, "0")
		assert.Contains(t, admin.say("INFO clients"), "blocked_clients:2")
		admin.expect("CLIENT UNPAUSE", "OK", "GET n", `"2"`)
		assert.Contains(t, []string{"1[2]", "2[1]"}, <-wrote+<-executed)

		start := time.Now()
		admin.expect("MULTI", "OK", "CLIENT PAUSE 500", "QUEUED", "INCR n", "QUEUED", "EXEC", "[OK 3]")
		assert.Zero(t, time.Since(start))
		writer.expect("PING", "PONG")
		assert.Equal(t, 500*time.Millisecond, time.Since(start))
	})
}

func TestClientNoTouch(t *testing.T) {
	s := newSite(t, store.Options{Policy: store.AllKeysLFU, LFU: &store.LFU{}})
	v := s.visit("SET k v", "CLIENT NO-TOUCH ON", "SELECT 0")
	before := v.say("OBJECT FREQ k")
	v.must("GET k", "MULTI", "GET k", "EXEC")
	v.expect("OBJECT FREQ k", before, "CLIENT NO-TOUCH OFF", "OK", "GET k", `"v"`)
	assert.NotEqual(t, before, v.say("OBJECT FREQ k"))
}

func TestMonitor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, store.Options{})
		v, monitor := s.visit("SELECT 2"), s.visit("MONITOR")
		v.say("AUTH ada secret")
		v.must("MULTI", "SET k \"\xff\a", "EXEC", "CONFIG GET maxmemory")
		from := "946684800.000000 [2 local:" + v.id + "] "
		monitor.heard(from+`"AUTH" "(redacted)" "(redacted)"`, from+`"MULTI"`, from+`"SET" "k" "\"\xff\a"`, from+`"EXEC"`)
		monitor.expect("GET k", "(error) ERR Replica can't interact with the keyspace", "RESET", "RESET")
		v.must("PING")
		monitor.heard()
	})
}

func TestSlowReceiverIsCutOff(t *testing.T) {
	s := newSite(t, store.Options{})
	v, megabyte := s.visit("SUBSCRIBE c"), strings.Repeat("x", 1<<20)
	for range 40 {
		_, err := s.Publish("c", megabyte)
		require.NoError(t, err)
	}
	received := 0
	_, err := v.Receive(t.Context())
	for ; err == nil; received++ {
		_, err = v.Receive(t.Context())
	}
	assert.ErrorIs(t, err, store.ErrSlowSubscriber)
	assert.Equal(t, store.DefaultBacklog>>20, received)
	_, err = v.Do(t.Context(), "PING")
	assert.ErrorIs(t, err, store.ErrClosed)
}

func TestSubscribeInsideExec(t *testing.T) {
	v := newSite(t, store.Options{}).visit("HELLO 3", "MULTI", "SUBSCRIBE a b", "PUBLISH a m")
	v.expect("EXEC", `[["subscribe" "a" 1] 1]`)
	v.heard(`["subscribe" "b" 2]`, `["message" "a" "m"]`)
}

func TestClientListNamesAClientOnce(t *testing.T) {
	v := newSite(t, store.Options{}).visit()
	assert.Equal(t, 1, strings.Count(v.say("CLIENT LIST ID "+v.id+" "+v.id), "laddr="))
}

func TestKilledWhileBlocked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, store.Options{})
		v := s.visit()
		time.AfterFunc(time.Second, func() { s.visit("CLIENT KILL ID " + v.id) })
		_, err := v.Do(t.Context(), "BLPOP", "q", "0")
		assert.ErrorIs(t, err, store.ErrClosed)
	})
}
