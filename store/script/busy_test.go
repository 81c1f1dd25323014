package script_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/script"
)

// A stage has a client whose scripts stand still in redis.log until told to go on, and another client.
type stage struct {
	first, other    client
	reached, resume chan struct{}
}

func newStage(t *testing.T, threshold time.Duration) stage {
	s := stage{reached: make(chan struct{}), resume: make(chan struct{})}
	engine := newEngine(t, store.Options{}, script.Options{BusyThreshold: threshold, Logger: onLog(func(string) {
		s.reached <- struct{}{}
		<-s.resume
	})})
	s.first, s.other = connect(t, engine), connect(t, engine)
	return s
}

// start runs a script as far as its redis.log. The function lets it go on, and returns its reply.
func (s stage) start(source string) (finish func() string) {
	reply := make(chan string)
	go func() { reply <- s.first.eval(source) }()
	<-s.reached
	return func() string {
		s.resume <- struct{}{}
		return <-reply
	}
}

func TestOthersWaitAndThenGetBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStage(t, 0)
		finish, start := s.start(`redis.log(3, "") return 1`), time.Now()
		assert.Equal(t, "(error) BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE.", s.other.do("PING"))
		assert.Equal(t, 5*time.Second, time.Since(start))
		for _, args := range [][]string{{"GET", "k"}, {"WATCH", "k"}, {"SHUTDOWN"}} {
			assert.Contains(t, s.other.do(args...), "BUSY")
		}
		assert.Contains(t, s.other.do("SHUTDOWN", "NOSAVE"), "turned off")
		assert.Equal(t, 5*time.Second, time.Since(start))
		assert.Equal(t, "1", finish())
		assert.Equal(t, "PONG", s.other.do("PING"))
	})
}

func TestAClientWithAWatchCanStillKill(t *testing.T) {
	for _, name := range []string{"UNWATCH", "DISCARD", "RESET", "EXEC"} {
		synctest.Test(t, func(t *testing.T) {
			s := newStage(t, 0)
			s.other.do("WATCH", "k")
			if name != "UNWATCH" {
				s.other.do("MULTI")
			}
			finish := s.start(`redis.log(3, "") while true do end`)
			s.other.do(name)
			assert.Equal(t, "OK", s.other.do("SCRIPT", "KILL"), name)
			assert.Contains(t, finish(), "killed by user")
		})
	}
}

func TestOthersGoOnWhenAScriptEndsInTime(t *testing.T) {
	for _, threshold := range []string{"0", "3600001"} {
		synctest.Test(t, func(t *testing.T) {
			s := newStage(t, time.Millisecond)
			assert.Equal(t, "OK", s.other.do("CONFIG", "SET", "lua-time-limit", threshold))
			assert.Equal(t, `["busy-reply-threshold" "`+threshold+`"]`, s.other.do("CONFIG", "GET", "busy-reply-threshold"))
			finish := s.start(`redis.log(3, "") redis.call("set", "k", "v")`)

			ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
			defer cancel()
			_, err := s.other.Do(ctx, "PING")
			assert.ErrorIs(t, err, context.DeadlineExceeded)

			reply := make(chan string)
			go func() { reply <- s.other.do("GET", "k") }()
			synctest.Wait()
			assert.Equal(t, "(nil)", finish())
			assert.Equal(t, `"v"`, <-reply)
		})
	}
}

func TestWaitersGoBeforeTheNextScript(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStage(t, 0)
		go func() {
			s.first.eval(`redis.log(3, "")`)
			s.first.eval(`redis.log(3, "")`)
		}()
		<-s.reached
		reply := make(chan string)
		go func() { reply <- s.other.do("PING") }()
		synctest.Wait()
		s.resume <- struct{}{}
		assert.Equal(t, "PONG", <-reply)
		s.resume <- <-s.reached
		synctest.Wait()
	})
}

func TestKillCannotBeCaught(t *testing.T) {
	for name, source := range endless {
		synctest.Test(t, func(t *testing.T) {
			s := newStage(t, 0)
			finish := s.start(`redis.log(3, "") ` + source)
			assert.Equal(t, "OK", s.other.do("SCRIPT", "KILL"))
			assert.Regexp(t, `^\(error\) ERR Script killed by user with SCRIPT KILL\.\.\. script: \w{40}, on @user_script:1\.$`, finish(), name)
			assert.Contains(t, s.other.do("SCRIPT", "KILL"), "NOTBUSY")
			assert.Equal(t, "1", s.other.eval("return 1"))
		})
	}
}

func TestAKilledScriptNeverWrites(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStage(t, 0)
		finish := s.start(`redis.log(3, "") redis.pcall("set", "k", "v")`)
		assert.Equal(t, "OK", s.other.do("SCRIPT", "KILL"))
		assert.Contains(t, finish(), "killed by user")
		assert.Equal(t, "0", s.other.do("EXISTS", "k"))
	})
}

func TestAScriptThatWroteIsUnkillable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStage(t, 0)
		finish := s.start(`redis.call("set", "k", "v") redis.log(3, "") for i = 1, 1e5 do end return 1`)
		assert.Contains(t, s.other.do("SCRIPT", "KILL"), "UNKILLABLE")
		assert.Equal(t, "1", finish())
	})
}

func TestScriptsAreAtomic(t *testing.T) {
	engine := newEngine(t, store.Options{}, script.Options{BusyThreshold: -1})
	var clients sync.WaitGroup
	for range 8 {
		c := connect(t, engine)
		clients.Go(func() {
			for range 200 {
				assert.Equal(t, "OK", c.eval(`return redis.call("set", "n", (redis.call("get", "n") or 0) + 1)`))
				c.do("INCR", "n")
			}
		})
	}
	clients.Wait()
	assert.Equal(t, `"3200"`, connect(t, engine).do("GET", "n"))
}
