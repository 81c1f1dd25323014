package biased

import "sync"

// Lane is a mutex, with two counters for whoever holds it. They are narrow
// to keep lanes small: the holder must note elsewhere when one wraps.
type Lane struct {
	sync.Mutex
	Counts [2]uint32
}

// Drain returns the sums of the counters of all lanes, and zeroes them. The caller holds the lock.
func (l *Lock) Drain() (sums [2]int64) {
	drain := func(lane *Lane) {
		sums[0], sums[1] = sums[0]+int64(lane.Counts[0]), sums[1]+int64(lane.Counts[1])
		lane.Counts = [2]uint32{}
	}
	drain(&l.mu)
	if !l.lanesUsed {
		return sums
	}
	for i := range l.count {
		lane := &l.lanes[i*l.stride]
		lane.Lock()
		drain(lane)
		lane.Unlock()
	}
	l.lanesUsed = l.biased.Load()
	return sums
}
