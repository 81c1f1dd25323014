package expiry

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/internal/clock"
)

const (
	// Rest is the least time between sweeps, so that each finds a batch of work.
	Rest = 100 * time.Millisecond

	// maxSleep bounds how late a sweep can be after the system clock is set forward.
	maxSleep = time.Hour
)

// Sweeper calls a function when a deadline passes. Between calls it is only a
// timer, and with no deadline pending it is nothing at all.
type Sweeper struct {
	due   atomic.Int64 // the deadline that the timer is set for
	doing atomic.Int64 // the deadline that a running sweep was started for
	swept atomic.Int64 // no key has a deadline before this
	clock *clock.Clock
	sweep func() (next int64)

	mu       sync.Mutex
	timer    *time.Timer
	restEnds time.Time
	running  bool
	stopped  bool
	done     sync.WaitGroup
}

// Init sets the function to call, which returns the next deadline or [Never].
func (s *Sweeper) Init(c *clock.Clock, sweep func() (next int64)) {
	s.clock, s.sweep = c, sweep
	s.due.Store(Never)
	s.doing.Store(Never)
	s.swept.Store(-Never)
}

// Wake asks for a sweep once the deadline has passed.
func (s *Sweeper) Wake(deadline int64) {
	if deadline < s.due.Load() {
		s.schedule(deadline)
	}
}

// Due returns the earliest deadline that no sweep has finished with, or [Never].
func (s *Sweeper) Due() int64 { return max(min(s.due.Load(), s.doing.Load()), s.swept.Load()) }

// Swept notes that the keys which expired before now are gone, perhaps ahead of the timer.
func (s *Sweeper) Swept(now int64) { s.swept.Store(now) }

func (s *Sweeper) schedule(deadline int64) {
	now := s.clock.Millis()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.arm(deadline, now)
}

func (s *Sweeper) arm(deadline, now int64) {
	deadline = min(deadline, s.due.Load())
	s.due.Store(deadline)
	if s.running || s.stopped || deadline == Never {
		return
	}
	limit := maxSleep
	if s.clock.IsCustom() {
		limit = Rest
	}
	wait := time.Duration(min(deadline, now+limit.Milliseconds())-now+1) * time.Millisecond
	wait = max(wait, time.Until(s.restEnds))
	if s.timer == nil {
		s.timer = time.AfterFunc(wait, s.run)
	} else {
		s.timer.Reset(wait)
	}
}

func (s *Sweeper) run() {
	if !s.begin() {
		return
	}
	defer s.done.Done()
	next := s.sweep()
	now := s.clock.Millis()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.running, s.restEnds = false, time.Now().Add(Rest)
	s.arm(next, now)
	s.doing.Store(Never)
}

func (s *Sweeper) begin() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running || s.stopped {
		return false
	}
	s.running = true
	s.doing.Store(s.due.Load())
	s.due.Store(Never)
	s.done.Add(1)
	return true
}

// Stop cancels future sweeps and waits for one in progress.
func (s *Sweeper) Stop() {
	s.Cancel()
	s.done.Wait()
}

// Cancel is [Sweeper.Stop] without the wait, so a sweep may call it.
func (s *Sweeper) Cancel() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopped = true
	if s.timer != nil {
		s.timer.Stop()
	}
}
