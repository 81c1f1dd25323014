package server

import (
	"errors"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

// A slowJournal makes nothing safe until the test says so.
type slowJournal struct {
	mu             sync.Mutex
	changed        sync.Cond
	appended, safe bridge.Position
	open           bool // every unit is safe at once
	waits          int
	err            error
}

func (j *slowJournal) change(edit func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	edit()
	j.changed.Broadcast()
}

func (j *slowJournal) Append([]byte, int, int) (p bridge.Position) {
	j.change(func() {
		j.appended++
		p = j.appended
	})
	return p
}

func (j *slowJournal) Wait(p bridge.Position) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	for j.waits++; p > j.safe && !j.open; j.changed.Wait() {
		if j.err != nil {
			return j.err
		}
	}
	return nil
}

func (j *slowJournal) Pace() {}

func (j *slowJournal) Err() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.err
}

func (j *slowJournal) sync() { j.change(func() { j.safe = j.appended }) }
func (j *slowJournal) fail() { j.change(func() { j.err = errors.New("no space") }) }

const misconf = "-MISCONF Errors writing to the AOF file: no space\r\n"

var big = strings.Repeat("x", 300<<10)

// withJournal serves a store that has the keys big and list, with no extension.
func withJournal(t *testing.T, test func(t *testing.T, f fixture, j *slowJournal)) {
	synctest.Test(t, func(t *testing.T) {
		db, err := store.Open(store.Options{})
		require.NoError(t, err)
		recovery, j := bridge.Recover(db), new(slowJournal)
		j.changed.L = &j.mu
		require.NoError(t, db.Set("big", big, 0))
		_, err = db.RPush("list", "a")
		require.NoError(t, err)
		recovery.Settle()
		recovery.Finish(j)
		s := New(db, Options{})
		test(t, fixture{s, db, t}, j)
		j.change(func() { j.open = true })
		require.NoError(t, errors.Join(s.Close(), db.Close()))
	})
}

func (p *peer) expectSilence() *peer {
	p.tb.Helper()
	require.NoError(p.tb, p.SetReadDeadline(time.Now().Add(time.Second)))
	_, err := p.in.Peek(1)
	require.ErrorIs(p.tb, err, os.ErrDeadlineExceeded)
	require.NoError(p.tb, p.SetReadDeadline(time.Now().Add(time.Minute)))
	return p
}

// Each pipeline has the replies that come before its first write's, and the rest.
var loggedPipelines = map[string]struct{ requests, before, after string }{
	"writes":       {"SET a 1\nINCR a\nGET a\n", "", "+OK\r\n:2\r\n" + bulk("2")},
	"read first":   {"ECHO x\nSET a 1\n", bulk("x"), "+OK\r\n"},
	"large reply":  {"SET a 1\nGET big\n", "", "+OK\r\n" + bulk(big)},
	"large write":  {"GETDEL big\n", "", bulk(big)},
	"many replies": {"SET a 1\n" + strings.Repeat("GETRANGE big 0 49999\n", 9), "", "+OK\r\n" + strings.Repeat(bulk(big[:50000]), 9)},
	"pop":          {"BLPOP list 0\n", "", array("list", "a")},
	"then blocked": {"SET a 1\nBLPOP none 0.1\n", "", "+OK\r\n*-1\r\n"},
	"then waiting": {"SET a 1\nWAIT 1 100\n", "", "+OK\r\n:0\r\n"},
	"then pushes":  {"SET a 1\nSUBSCRIBE c\n", "", "+OK\r\n" + subscribed("c")},
	"quit":         {"SET a 1\nQUIT\n", "", "+OK\r\n+OK\r\n"},
	"bad request":  {"SET a 1\n*x\r\n", "", "+OK\r\n-ERR Protocol error"},
	"exec":         {"MULTI\nSELECT 1\nSET a 1\nEXEC\n", "+OK\r\n+QUEUED\r\n+QUEUED\r\n", "*2\r\n+OK\r\n+OK\r\n"},
	"watched exec": {"WATCH a\nMULTI\nSET a 1\nEXEC\n", "+OK\r\n+OK\r\n+QUEUED\r\n", "*1\r\n+OK\r\n"},
	"script":       {"EVAL \"return redis.call('INCR','a')\" 0\n", "", ":1\r\n"},
	"replies off":  {"CLIENT REPLY OFF\nSET a 1\nCLIENT REPLY ON\n", "", "+OK\r\n"},
	"select":       {"SELECT 2\nSET a 1\nRESET\n", "+OK\r\n", "+OK\r\n+RESET\r\n"},
	"after reset":  {"RESET\nCLIENT NO-TOUCH ON\nFLUSHALL\n", "+RESET\r\n+OK\r\n", "+OK\r\n"},
}

func TestNoReplyComesBeforeTheLogIsSafe(t *testing.T) {
	for name, tc := range loggedPipelines {
		t.Run(name, func(t *testing.T) {
			withJournal(t, func(t *testing.T, f fixture, j *slowJournal) {
				p := f.dial().send(tc.requests).expectSilence()
				assert.Equal(t, "+PONG", f.dial().do("PING"))
				assert.Equal(t, ":0", f.dial().do("EXISTS none"), "no lock is held")
				j.sync()
				p.expect(tc.before + tc.after)
				assert.Equal(t, 1, j.waits)
			})
		})
	}
}

func TestAFailedLogAcknowledgesNothing(t *testing.T) {
	for name, tc := range loggedPipelines {
		t.Run(name, func(t *testing.T) {
			withJournal(t, func(t *testing.T, f fixture, j *slowJournal) {
				p := f.dial().send(tc.requests).expectSilence()
				j.fail()
				assert.Equal(t, tc.before+misconf, p.rest())
			})
		})
	}
}

func TestTheLogsErrorNeverSplitsAReply(t *testing.T) {
	withJournal(t, func(t *testing.T, f fixture, j *slowJournal) {
		p := f.dial().send("GET big\nSET a 1\n").expect(strings.TrimSuffix(bulk(big), "\r\n")).expectSilence()
		j.fail()
		assert.Equal(t, "\r\n"+misconf, p.rest())
	})
}

func TestAWokenClientWaitsForItsPop(t *testing.T) {
	withJournal(t, func(_ *testing.T, f fixture, j *slowJournal) {
		p := f.dial().send("BLPOP q 0\n").expectSilence()
		f.dial().send("RPUSH q job\n").expectSilence()
		j.change(func() { j.safe = 1 }) // the push
		p.expectSilence()
		j.sync()
		p.expect(array("q", "job"))
	})
}

func TestMessagesWaitBehindAnAcknowledgement(t *testing.T) {
	for _, fails := range []bool{false, true} {
		withJournal(t, func(t *testing.T, f fixture, j *slowJournal) {
			p := f.dial().send("SET a 1\nSUBSCRIBE c\n").expectSilence()
			assert.Equal(t, ":1", f.dial().do("PUBLISH c hello"))
			if p.expectSilence(); fails {
				j.fail()
				assert.Equal(t, misconf, p.rest())
			} else {
				j.sync()
				p.expect("+OK\r\n" + subscribed("c") + array("message", "c", "hello"))
			}
		})
	}
}

func TestOnlyReadsGoOnAfterTheLogFails(t *testing.T) {
	withJournal(t, func(t *testing.T, f fixture, j *slowJournal) {
		queued := f.dial().send("MULTI\nSET b 1\n").expect("+OK\r\n+QUEUED\r\n")
		f.dial().send("SET a 1\n").expectSilence()
		j.fail()
		assert.Contains(t, queued.do("EXEC"), "-EXECABORT Transaction discarded because of: MISCONF")
		p := f.dial()
		p.send("SET a 2\nPING\nGET a\n").expect(misconf + misconf + bulk("1"))
		p.send("MULTI\nGET a\nEXEC\n").expect("+OK\r\n+QUEUED\r\n*1\r\n" + bulk("1"))
		assert.Equal(t, "1", p.do(`EVAL "return redis.call('GET','a')" 0`))
		assert.Contains(t, p.do(`EVAL "return redis.call('DEL','a')" 0`), strings.TrimSpace(misconf))
		assert.Equal(t, "1", p.do("GET a"))
		assert.Subset(t, strings.Fields(p.do("INFO persistence")), []string{"aof_enabled:1", "aof_last_write_status:err"})
		assert.Contains(t, p.do("SAVE"), "needs the extension")
		p.send("CONFIG GET appendonly\n").expect(array("appendonly", "yes"))
	})
}

func TestCallsFromGoWaitForTheLog(t *testing.T) {
	withJournal(t, func(t *testing.T, f fixture, j *slowJournal) {
		conn := f.engine.Conn()
		defer conn.Close()
		for _, outcome := range []error{nil, store.ErrLogFailed} {
			errs := make(chan error, 2)
			go func() {
				_, err := conn.Do(t.Context(), "INCR", "a")
				errs <- err
			}()
			go func() {
				_, err := command.Do(t.Context(), f.db, "INCR", "b")
				errs <- err
			}()
			synctest.Wait()
			require.Empty(t, errs)
			if outcome == nil {
				j.sync()
			} else {
				j.fail()
			}
			assert.ErrorIs(t, <-errs, outcome)
			assert.ErrorIs(t, <-errs, outcome)
		}
		reply, err := conn.Do(t.Context(), "GET", "a")
		require.NoError(t, err)
		assert.Equal(t, "2", reply.Text())
	})
}
