package cache

import (
	"context"
	"errors"

	"github.com/sony/gobreaker/v2"
)

// source shields whatever the loaders read from.
type source struct {
	slots   chan struct{} // nil without MaxLoads
	breaker *gobreaker.TwoStepCircuitBreaker[struct{}]
}

// errUnwanted is the outcome of a load that was cancelled, which says nothing of the source.
var errUnwanted = errors.New("cache: the load was cancelled")

func newSource(maxLoads int, settings *gobreaker.Settings) (s source) {
	if maxLoads > 0 {
		s.slots = make(chan struct{}, maxLoads)
	}
	if settings != nil {
		own, excluded := *settings, settings.IsExcluded
		own.IsExcluded = func(err error) bool { return errors.Is(err, errUnwanted) || excluded != nil && excluded(err) }
		if successful := own.IsSuccessful; successful != nil {
			own.IsSuccessful = func(err error) bool { return err == nil || successful(err) }
		}
		s.breaker = gobreaker.NewTwoStepCircuitBreaker[struct{}](own)
	}
	return s
}

func (s *source) isOpen() bool { return s.breaker != nil && s.breaker.State() == gobreaker.StateOpen }

// call runs fetch in its turn, if the breaker allows.
func (s *source) call(j *job, fetch func() error) error {
	if s.slots != nil {
		if s.isOpen() {
			return gobreaker.ErrOpenState
		}
		select {
		case s.slots <- struct{}{}:
			defer func() { <-s.slots }()
		case <-j.state().urgent:
		case <-j.Done():
		}
		if j.Err() != nil {
			return context.Cause(j)
		}
	}
	if s.breaker == nil {
		return fetch()
	}
	done, err := s.breaker.Allow()
	if errors.Is(err, gobreaker.ErrTooManyRequests) && s.inLoader(j.parent) {
		return fetch() // it is part of a trial load, which could otherwise never succeed
	}
	if err != nil {
		return err
	}
	err = errGoexit // unless it returns
	defer func() { done(verdict(j, err)) }()
	err = fetch()
	return err
}

// inLoader reports whether a context comes from one of this source's loaders, and has not outlived it.
func (s *source) inLoader(ctx context.Context) bool {
	j := jobOf(ctx, s)
	return j != nil && !j.state().finished.Load()
}

// verdict is what the breaker hears of a loader's error.
func verdict(j *job, err error) error {
	switch cause := context.Cause(j); {
	case err == nil || errors.Is(err, ErrNotFound):
		return nil
	case errors.Is(cause, context.DeadlineExceeded):
		return cause
	case cause != nil || errors.Is(err, context.Canceled):
		return errUnwanted
	}
	return err
}
