package cache

import (
	"bytes"
	"reflect"
	"runtime"
	"runtime/debug"
	"sync"
	"time"
)

// chores owns a cache's goroutines and timers, but for the sweeper's.
type chores struct {
	mu       sync.Mutex
	stopped  bool
	stopping chan struct{}
	timers   map[*time.Timer]struct{}
	running  sync.WaitGroup
}

// start runs fn on a new goroutine, unless the cache is closing.
func (c *chores) start(fn func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.stopped {
		c.running.Go(func() { asChore(fn) })
	}
}

// after runs fn after a delay, unless the cache closes or cancel is called first.
func (c *chores) after(delay time.Duration, fn func()) (cancel func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped {
		return func() {}
	}
	var timer *time.Timer
	cancel = func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if timer.Stop() {
			c.running.Done()
		}
		if delete(c.timers, timer); len(c.timers) == 0 {
			c.timers = nil // a map never shrinks
		}
	}
	c.running.Add(1)
	timer = time.AfterFunc(delay, func() {
		defer c.running.Done()
		cancel()
		asChore(fn)
	})
	if c.timers == nil {
		c.timers = map[*time.Timer]struct{}{}
	}
	c.timers[timer] = struct{}{}
	return cancel
}

func (c *chores) stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped {
		return
	}
	c.stopped = true
	close(c.stopping)
	for timer := range c.timers {
		if timer.Stop() {
			c.running.Done()
		}
	}
	c.timers = nil
}

// asChore leaves its name on the stack of each goroutine that a Close would wait for.
//
//go:noinline
func asChore(fn func()) { fn() }

// inChore reports whether the caller is on such a goroutine. Callbacks have no context
// to say so, and this way only Close pays for the answer.
func inChore() bool {
	name := runtime.FuncForPC(reflect.ValueOf(asChore).Pointer()).Name()
	return bytes.Contains(debug.Stack(), []byte(name+"("))
}
