package cache

import (
	"sync"
	"time"

	"github.com/marrow/marrow/internal/chore"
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
		c.running.Go(func() { chore.Run(fn) })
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
		chore.Run(fn)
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
