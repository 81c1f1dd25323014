package evict

// TimelessBits is the width of a [Usage] without its second. That is all that Adaptive ranks by,
// so a caller that shows no idle times keeps no more, uses the methods here, and needs no clock.
const TimelessBits = orderBits

// Arrive is [Tracker.Admit] for a timeless usage.
func (t *Tracker) Arrive(s *Shard, hash uint64, residents int) Usage {
	return t.admitAdaptive(s, hash, residents)
}

// Current reports whether a key has been seen in this tick, so that [Tracker.Reuse] would change nothing.
func (t *Tracker) Current(u Usage) bool { return sighting(u).age(t.tick.Load()) == 0 }

// Reuse is [Tracker.Witness] and [Tracker.AfterRead] for a timeless usage.
func (t *Tracker) Reuse(u Usage, hash uint64) Usage {
	now := t.tick.Load()
	if t.counted(hash, now) {
		t.countReturn(sighting(u))
	}
	return Usage(sighting(u).returned(now))
}

// Heat is higher for a key that was used more often and more lately. Unlike a rank, it means something before any eviction.
func (t *Tracker) Heat(u Usage) float32 {
	return float32(1+u&stateMask>>gapBits) / float32(distinctGap+sighting(u).age(t.tick.Load()))
}
