package pipe

import (
	"net"
	"os"
	"sync"
	"time"
)

// A side is the readers of a stream, or its writers. The stream's mutex guards it.
type side struct {
	changed  sync.Cond
	closed   bool
	deadline time.Time
	timer    *time.Timer
	alarm    time.Time // when the timer rings; zero if it is not set
}

func (s *side) setDeadline(t time.Time) error {
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	if s.closed {
		return net.ErrClosed
	}
	s.deadline = t
	s.changed.Broadcast()
	return nil
}

// err says why this side may not go on.
func (s *side) err() error {
	switch {
	case s.closed:
		return net.ErrClosed
	case !s.deadline.IsZero() && time.Until(s.deadline) <= 0:
		return os.ErrDeadlineExceeded
	}
	return nil
}

// wait returns after a change, and no later than the deadline. Clients put their deadline
// off before each call, so a timer that will ring too early is left alone.
func (s *side) wait() {
	if !s.deadline.IsZero() && (s.alarm.IsZero() || s.deadline.Before(s.alarm)) {
		s.alarm = s.deadline
		if s.timer == nil {
			s.timer = time.AfterFunc(time.Until(s.alarm), s.ring)
		} else {
			s.timer.Reset(time.Until(s.alarm))
		}
	}
	s.changed.Wait()
}

func (s *side) ring() {
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	s.alarm = time.Time{}
	s.changed.Broadcast()
}
