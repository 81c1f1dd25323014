package store

import (
	"context"
	"runtime"
	"sync"

	"github.com/marrow/marrow/rdb"
)

// A snapshot is the store as it was at one instant, the cut, written while writes go on and with no fork.
// At the cut each space gets a [backlog] of the regions of its table. Walkers then save the regions a
// few at a time, and a write to a key whose region is still to do saves that region first.
type snapshot struct {
	engine   *engine
	encoder  rdb.Encoder
	backlogs [][]*backlog // by shard
	out      spool
}

// maxWalkers is about as many as one file can keep up with.
const maxWalkers = 4

// Snapshot is for the bridge.
func (e *engine) Snapshot(ctx context.Context, w *rdb.Writer, atCut func(changes int64)) error {
	select {
	case e.saving <- struct{}{}:
		defer func() { <-e.saving }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	s, err := e.beginSnapshot(ctx, w, atCut)
	if err != nil {
		return err
	}
	return s.run()
}

// Rereads is for the bridge.
func (e *engine) Rereads() int64 { return e.rereads.Load() }

// beginSnapshot takes the cut. Unless it fails, [snapshot.run] must follow.
func (e *engine) beginSnapshot(ctx context.Context, w *rdb.Writer, atCut func(changes int64)) (*snapshot, error) {
	var (
		s     = &snapshot{engine: e, encoder: w.Encoder()}
		stats Stats
		err   error
	)
	e.alone(func() {
		switch {
		case e.closed.Load():
			err = ErrClosed
		case ctx.Err() != nil:
			err = context.Cause(ctx)
		default:
			stats = e.stats()
			s.out.init(ctx, w, stats.UsedMemory, s.cut())
			atCut(stats.Changes)
		}
	})
	if err != nil {
		return nil, err
	}
	s.out.start(&stats)
	return s, nil
}

func (s *snapshot) run() error {
	var walkers sync.WaitGroup
	n := min(runtime.GOMAXPROCS(0), maxWalkers, len(s.backlogs))
	for first := range n {
		walkers.Go(func() { s.walk(first, n) })
	}
	walkers.Wait()
	s.detach()
	return s.out.finish()
}

// cut needs every shard to be locked. It returns the number of backlogs.
func (s *snapshot) cut() (n int) {
	e := s.engine
	s.backlogs = make([][]*backlog, len(e.shards))
	for sh := range e.each(e.allShards()) {
		for sp := range e.spacesOf(sh) {
			if sp.table.Len() > 0 {
				sp.unsaved = newBacklog(s, sp)
				s.backlogs[sh.index] = append(s.backlogs[sh.index], sp.unsaved)
				n++
			}
		}
	}
	return n
}

// walk saves every stride-th shard. It goes round them, so that each is unlocked for most of the time.
func (s *snapshot) walk(first, stride int) {
	for busy := true; busy; {
		busy = false
		for i := first; i < len(s.backlogs) && s.out.ctx.Err() == nil; i += stride {
			if s.engine.closed.Load() {
				s.out.stop(ErrClosed)
			} else if s.step(&s.engine.shards[i]) {
				busy = true
				s.out.catchUp()
				runtime.Gosched() // writers wait behind it, on a machine with few cores
			}
		}
	}
	s.out.catchUp()
}

// step saves a little of a shard, and reports false if nothing was left.
func (s *snapshot) step(sh *shard) bool {
	sh.lock.Hold()
	defer sh.lock.Unlock()
	for _, b := range s.backlogs[sh.index] {
		if b.advance() {
			return true
		}
	}
	return false
}

// detach leaves the store as it was before the cut.
func (s *snapshot) detach() {
	for sh := range s.engine.each(s.engine.allShards()) {
		sh.lock.Hold()
		for sp := range s.engine.spacesOf(sh) {
			sp.unsaved = nil
		}
		for _, b := range s.backlogs[sh.index] {
			s.out.add(b.db, b.encoded)
		}
		sh.lock.Unlock()
	}
}
