package store

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/marrow/marrow/rdb"
)

// spool takes a snapshot's bytes from those who encode them under locks, to whoever has the turn to write.
// That is usually a walker. A writer that finds it behind lends a hand, and far behind, waits for the disk.
type spool struct {
	w         *rdb.Writer
	ctx       context.Context
	stop      context.CancelCauseFunc
	turn      chan struct{} // holds a token while nobody is writing
	chunkSize int
	limit     int64
	waiting   atomic.Int64 // bytes in chunks
	kept      atomic.Int64 // bytes in spareLarge

	mu     sync.Mutex
	chunks []chunk
	pins   []*pin
	// Written buffers are used again, or their garbage would come to the size of the file.
	spare, spareLarge [][]byte
}

type chunk struct {
	db    int
	bytes []byte
}

func (s *spool) init(ctx context.Context, w *rdb.Writer, storeSize int64, backlogs int) {
	s.w, s.turn = w, make(chan struct{}, 1)
	s.ctx, s.stop = context.WithCancelCause(ctx)
	s.limit = min(max(storeSize/16, 256<<10), 64<<20)
	s.chunkSize = min(max(int(s.limit)/4/max(backlogs, 1), 512), 32<<10) // each backlog is filling one
}

// start announces the sizes of the databases, which lets a reader make its tables once.
func (s *spool) start(stats *Stats) {
	for db, d := range stats.Databases {
		if d.Keys > 0 {
			s.check(s.w.WriteSizeHint(db, int(d.Keys), int(d.VolatileKeys)))
		}
	}
	s.turn <- struct{}{}
}

func (s *spool) check(err error) {
	if err != nil {
		s.stop(err)
	}
}

func (s *spool) add(db int, bytes []byte) {
	if len(bytes) == 0 || s.ctx.Err() != nil {
		return
	}
	s.waiting.Add(int64(cap(bytes)))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.chunks = append(s.chunks, chunk{db, bytes})
}

// buffer returns an empty one, for about so many bytes or for a chunk.
func (s *spool) buffer(size int) []byte {
	if size > s.chunkSize {
		b := pop(&s.mu, &s.spareLarge)
		s.kept.Add(-int64(cap(b)))
		return slices.Grow(b, min(size, int(s.limit)))
	}
	if b := pop(&s.mu, &s.spare); b != nil {
		return b
	}
	return make([]byte, 0, s.chunkSize)
}

func (s *spool) recycle(b []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cap(b) == s.chunkSize {
		s.spare = append(s.spare, b[:0])
	} else if s.kept.Load()+int64(cap(b)) <= 2*s.limit {
		s.kept.Add(int64(cap(b)))
		s.spareLarge = append(s.spareLarge, b[:0])
	}
}

func (s *spool) postpone(p *pin) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pins = append(s.pins, p)
}

// pop returns the zero T from an empty stack.
func pop[T any](mu *sync.Mutex, stack *[]T) (top T) {
	mu.Lock()
	defer mu.Unlock()
	if n := len(*stack) - 1; n >= 0 {
		top, (*stack)[n] = (*stack)[n], top
		*stack = (*stack)[:n]
	}
	return top
}

func (s *spool) behind() bool { return s.waiting.Load() > s.limit/2 }

// catchUp is for a walker. It saves the pinned values, and writes what is waiting.
func (s *spool) catchUp() {
	for s.ctx.Err() == nil {
		s.pace(0)
		p := pop(&s.mu, &s.pins)
		if p == nil {
			return
		}
		p.save()
	}
}

// help is for a writer, once it has unlocked.
func (s *spool) help() { s.pace(s.limit / 2) }

// pace writes until only so many bytes are waiting, unless another is writing and there is room for more.
func (s *spool) pace(rest int64) {
	select {
	case <-s.turn:
	default:
		if s.waiting.Load() <= s.limit {
			return
		}
		select {
		case <-s.turn:
		case <-s.ctx.Done():
			return
		}
	}
	defer func() { s.turn <- struct{}{} }()
	s.write(rest)
}

// write needs the turn. It leaves what arrives meanwhile, so that it ends.
func (s *spool) write(rest int64) {
	for due := s.waiting.Load() - rest; due > 0 && s.ctx.Err() == nil; {
		c := pop(&s.mu, &s.chunks)
		if c.bytes == nil {
			return
		}
		s.check(s.w.WriteEncoded(c.db, c.bytes))
		due -= int64(cap(c.bytes))
		s.waiting.Add(-int64(cap(c.bytes)))
		s.recycle(c.bytes)
	}
}

// finish takes the turn for good, and writes the rest.
func (s *spool) finish() error {
	defer s.stop(nil) // which frees any writer that is still waiting
	<-s.turn
	s.write(0)
	return context.Cause(s.ctx)
}
