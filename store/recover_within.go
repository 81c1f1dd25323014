package store

import (
	"math"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/rdb"
)

// A load may pass a limit by half, and this much more. So its tables' slack never costs
// a key, and data that is only somewhat too large is refused with the whole of its need.
const (
	spareMemory = 4 << 20
	spareKeys   = 32 << 10
)

// LoadWithin is for the bridge.
func (r *recovery) LoadWithin(file *rdb.Reader, size int64, limits bridge.Need) (expired, evicted int64, err error) {
	e, opts := r.engine, r.opts
	opts.MaxMemory, opts.MaxKeys = loosened(limits.Memory, spareMemory), int(loosened(limits.Keys, spareKeys))
	e.alone(func() {
		e.configure(opts)
		e.passive = false
	})
	const smallestKey = 32 // bytes in memory
	s := shedder{engine: e, room: min(e.budget.maxBytes.Load()/smallestKey, e.budget.maxKeys.Load())}
	err = e.load(file, size, e, s.shed)
	e.alone(func() {
		for sh := range e.each(e.allShards()) {
			expired, evicted = expired+sh.expired, evicted+sh.evicted
		}
	})
	return expired, evicted, err
}

// loosened returns 0, which is no limit, for that and for one that is out of reach.
func loosened(limit, spare int64) int64 {
	if limit == 0 || limit > math.MaxInt/2 {
		return 0
	}
	return limit + limit/2 + spare
}

// shedder keeps a store near its limits while a snapshot is loaded.
type shedder struct {
	engine  *engine
	room    int64 // the keys that tables may still be sized for
	crowded bool
}

func (s *shedder) shed(next *rdb.Batch) error {
	e := s.engine
	if !e.budget.fits(tally{}) {
		if !s.crowded {
			s.crowded, s.room = true, 0
			e.Tighten()
		}
		e.sweep()
		var g grant
		fits := e.repay(nil, &g)
		if e.finish(&g); !fits {
			return s.excess()
		}
	}
	next.SizeHint = int(min(int64(next.SizeHint), s.room))
	s.room -= int64(next.SizeHint)
	return nil
}

// excess returns nil if what does not fit may be evicted yet, or is the room in tables that have just grown.
func (s *shedder) excess() (err error) {
	const slack = 16 // bytes for each key
	e := s.engine
	e.alone(func() {
		if need := e.unevictable(); !e.budget.admits(bridge.Need{Memory: need.Memory - slack*need.Keys, Keys: need.Keys}) {
			err = bridge.ExcessError(need)
		}
	})
	return err
}

func (b *budget) admits(need bridge.Need) bool {
	return need.Memory <= b.maxBytes.Load() && need.Keys <= b.maxKeys.Load()
}
