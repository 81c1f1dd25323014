package server

import (
	"math"
	"time"

	"github.com/marrow/marrow/store/command"
)

// busy is the idle time of a client that the server is not waiting for, to write or to read.
const busy = -1

func (s *Server) timeoutSetting() command.Setting {
	setting := command.IntSetting("timeout", &s.settings.timeout, 0, math.MaxInt32)
	set := setting.Set
	setting.Set = func(value string) error {
		defer s.startReaping()
		return set(value)
	}
	return setting
}

// startReaping gives the timeout a goroutine, from the first time that one is set.
func (s *Server) startReaping() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.reaping || s.closed() || s.settings.timeout.Load() == 0 {
		return
	}
	s.reaping = true
	s.running.Go(func() {
		for tick := time.Tick(time.Second); ; {
			select {
			case <-s.ctx.Done():
				return
			case <-tick:
				s.reap()
			}
		}
	})
}

func (s *Server) reap() {
	timeout := s.settings.timeout.Load()
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := range s.clients {
		idle := c.idle.Load()
		if idle != busy && c.idle.CompareAndSwap(idle, idle+1) && timeout > 0 && idle >= timeout && !c.session.AwaitsPushes() {
			c.Close(false)
		}
	}
}
