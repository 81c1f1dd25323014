package store

import (
	"time"

	"github.com/marrow/marrow/internal/expiry"
)

// With [Options.AutoCompact], a shard that shrinks sets a timer, and that looks at the whole store. A pass costs
// time in proportion to what is left, and comes only after a share of that has gone: O(1) for each byte deleted.
const (
	leastShrinkage = 1 << 20
	holdsPerRest   = 4 // of about 70 µs each, so that a pass takes about a quarter of one core
)

func hasShrunk(held, peak int64) bool { return held <= peak-peak/4 }

// noteSize follows every change to the bytes that a shard holds.
func (e *engine) noteSize(sh *shard) {
	if sh.held.bytes >= sh.peak {
		sh.peak = sh.held.bytes
	} else if e.opts.AutoCompact {
		e.compactSoon(sh)
	}
}

func (e *engine) compactSoon(sh *shard) {
	if hasShrunk(sh.held.bytes, sh.peak) {
		e.compactor.timer.Wake(e.clock.Second()*1000 + 2000) // by when a run of deletions may have ended
	}
}

func (e *engine) compactIfShrunk() (next int64) {
	var (
		held, peak int64
		passive    bool
	)
	for sh := range e.each(e.allShards()) {
		sh.lock.Hold()
		held, peak, passive = held+sh.held.bytes, peak+sh.peak, e.passive
		sh.lock.Unlock()
	}
	switch {
	case !e.current().AutoCompact || peak-held < leastShrinkage || !hasShrunk(held, peak):
		return expiry.Never
	case passive:
		return e.clock.Millis() + 1000
	}
	holds := 0
	_, _ = e.compact(compactHold, func() error { // it fails only when it is no longer wanted
		if holds++; holds%holdsPerRest == 0 {
			time.Sleep(time.Millisecond)
		}
		if !e.current().AutoCompact {
			return errSwitchedOff
		}
		return nil
	})
	return expiry.Never
}

var errSwitchedOff = invalid("AutoCompact is off")
