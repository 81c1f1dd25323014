package command

import (
	"strings"
	"sync"
)

// errorStats counts error replies by their first word.
type errorStats struct {
	mu     sync.Mutex
	total  int64
	byCode map[string]*int64
}

const (
	// Scripts can invent codes without end. As in Redis, one too many leaves only tooManyCodes until a reset.
	mostErrorCodes = 128
	tooManyCodes   = "ERRORSTATS_DISABLED"
	longestCode    = 31
)

func (s *errorStats) add(text string) {
	code, _, ok := strings.Cut(text[:min(len(text), longestCode)], " ")
	if !ok {
		code = "ERR"
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.total++
	switch count := s.byCode[code]; {
	case len(s.byCode) == 1 && s.byCode[tooManyCodes] != nil:
	case count != nil:
		*count++
	case len(s.byCode) == mostErrorCodes:
		s.byCode = map[string]*int64{tooManyCodes: new(int64(1))}
	case s.byCode == nil:
		s.byCode = map[string]*int64{}
		fallthrough
	default:
		s.byCode[strings.Clone(code)] = new(int64(1))
	}
}

func (s *errorStats) reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.total, s.byCode = 0, nil
}
