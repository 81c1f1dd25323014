package replica

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/marrow/marrow/internal/bell"
)

// A survey asks Sentinels, or a Cluster's nodes, how things stand: each second, and whenever someone needs to know.
type survey struct {
	replica *Replica
	login   login
	lines   map[string]*line // by address; only its goroutine uses them
	wanted  bell.Bell

	mu      sync.Mutex
	next    *round // it has not begun
	failure error  // of the last round
}

type round struct {
	done chan struct{}
	err  error
}

func newSurvey(r *Replica, as login) *survey {
	return &survey{replica: r, login: as, lines: map[string]*line{}, wanted: bell.New(), next: &round{done: make(chan struct{})}}
}

// start calls look for each round. Like the first sync, it waits for one to succeed.
func (s *survey) start(ctx context.Context, look func() error) error {
	r := s.replica
	r.survey = s
	r.workers.Go(func() {
		for {
			select {
			case <-r.Done():
				return
			case <-s.wanted:
			case <-time.After(beat):
			}
			s.conduct(look)
		}
	})
	var tried progress
	for pause := r.timing.leastPause; ; pause = min(2*pause, r.timing.mostPause) {
		err := s.fresh(ctx)
		if err == nil {
			return nil
		} else if ctx.Err() != nil {
			return errors.Join(ctx.Err(), tried.LastError)
		}
		if tried.fail(err); tried.refused || tried.failures > r.timing.retries {
			return err
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

func (s *survey) conduct(look func() error) {
	s.mu.Lock()
	this := s.next
	s.next = &round{done: make(chan struct{})}
	s.mu.Unlock()
	this.err = look()
	for addr, l := range s.lines {
		if !l.used {
			l.end()
			delete(s.lines, addr)
		}
		l.used = false
	}
	s.mu.Lock()
	s.failure = this.err
	s.mu.Unlock()
	close(this.done)
}

// fresh waits for a round that begins after the call.
func (s *survey) fresh(ctx context.Context) error {
	s.mu.Lock()
	next := s.next
	s.mu.Unlock()
	s.wanted.Ring()
	select {
	case <-next.done:
		return cmp.Or(s.replica.Err(), next.err)
	case <-ctx.Done():
		return ctx.Err()
	case <-s.replica.Done():
		return s.replica.Err()
	}
}

// err returns why the last round failed. A replica of one address has a nil survey.
func (s *survey) err() error {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failure
}

// askAll puts a question to several servers at once. It returns when it has enough answers or all that it will get,
// and gives stragglers a second after the first. With no answer, the error is a refusal if there was one.
func askAll[T any](s *survey, addrs []string, enough int, ask func(*conn) (T, error)) (answers []T, err error) {
	type result struct {
		answer T
		err    error
	}
	results := make(chan result, len(addrs))
	for _, addr := range addrs {
		s.line(addr).put(func(l *line) {
			var got result
			if err := l.use(func(c *conn) (err error) { got.answer, err = ask(c); return err }); err != nil {
				got.err = fmt.Errorf("%s: %w", addr, err)
			}
			results <- got
		})
	}
	var late <-chan time.Time
	for left := len(addrs); left > 0 && len(answers) < enough; left-- {
		select {
		case got := <-results:
			if got.err == nil {
				if answers = append(answers, got.answer); late == nil {
					late = time.After(beat)
				}
			} else if !isRefusal(err) {
				err = got.err
			}
		case <-late:
			return answers, nil
		case <-s.replica.Done():
			return nil, s.replica.Err()
		}
	}
	if len(answers) > 0 {
		return answers, nil
	}
	return nil, err
}
