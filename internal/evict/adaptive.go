package evict

import (
	"math"
	"math/bits"
)

// sighting is the Adaptive part of a [Usage]: the tick of the last access, and a state.
type sighting uint32

const (
	stateBits = 7 // 4 of reuse count above 3 of gap
	stateMask = 1<<stateBits - 1
	gapBits   = 3
	maxReuses = 15
	tickBits  = orderBits - stateBits
	tickMask  = 1<<tickBits - 1

	groups  = 5 // the bit lengths of a reuse count
	gaps    = 1 << gapBits
	classes = 1 + (groups-1)*gaps // keys never reused have no gap
	ages    = 2*tickBits + 2
)

const (
	// ticksPerTurn is how many ticks pass in as many admissions as there are keys.
	ticksPerTurn = 128
	// distinctGap is the least absence, in ticks, that makes a return more than an echo of the last.
	distinctGap = ticksPerTurn / 4
	// trackedKeys is about how many keys' worth of events the model counts.
	trackedKeys = 1024
)

// classOf maps a state to its row in the model.
var classOf = func() (table [stateMask + 1]uint8) {
	for state := gaps; state <= stateMask; state++ {
		table[state] = uint8(1 + (bits.Len(uint(state>>gapBits))-1)*gaps + state%gaps)
	}
	return table
}()

func (s sighting) class() uint8          { return classOf[s&stateMask] }
func (s sighting) age(now uint32) uint32 { return (now - uint32(s>>stateBits)) & tickMask }

// ageBin gives two bins for each doubling: a float's exponent and first fraction bit.
func ageBin(age uint32) uint32 {
	return (math.Float32bits(float32(int32(age+1)))>>22 - 254) & (ages - 1)
}

// binWidth returns the number of ages in a bin.
func binWidth(bin int) float32 {
	if bin < 2 {
		return float32(1 - bin)
	}
	return float32(int(1) << (bin/2 - 1))
}

// counted decides whether the model hears of an event. The tick is mixed in so that no key is always left out.
func (t *Tracker) counted(hash uint64, now uint32) bool {
	return (uint32(hash>>16)+now)&t.skip.Load() == 0
}

// Witness tells the model that a key with this usage has come back.
func (t *Tracker) Witness(u Usage, hash uint64) {
	if t.counted(hash, t.tick.Load()) {
		t.countReturn(sighting(u))
	}
}

func (t *Tracker) countReturn(s sighting) {
	if m, age := t.model.Load(), s.age(t.tick.Load()); m != nil && age != 0 {
		m.newHits[s.class()][ageBin(age)].Add(1)
	}
}

// returned gives the sighting of a key that has come back.
func (s sighting) returned(now uint32) sighting {
	age := s.age(now)
	if age == 0 {
		return s
	}
	reuses := uint32(s & stateMask >> gapBits)
	if reuses == 0 || age >= distinctGap {
		reuses = min(reuses+1, maxReuses)
	}
	gap := uint32(bits.Len32(age)-1) / 2
	return sighting(now&tickMask<<stateBits | reuses<<gapBits | gap)
}

func (t *Tracker) admitAdaptive(s *Shard, hash uint64, residents int) Usage {
	if s.Random()>>32*uint64(residents)>>32 < ticksPerTurn {
		t.sampleOneIn(residents / trackedKeys)
		t.pace.Store(uint32(min(refitAdmissions/max(residents, 1), maxPace)))
		t.tick.Add(1)
	}
	now := t.tick.Load()
	if last, ok := s.recall(hash); ok {
		t.Witness(Usage(last), hash)
		return Usage(last.returned(now))
	}
	return Usage(now & tickMask << stateBits)
}

// Evicted tells the policy that a key has been evicted from a shard that held so many.
func (t *Tracker) Evicted(s *Shard, hash uint64, u Usage, residents int) {
	if t.Order != Adaptive {
		return
	}
	m := t.model.Load()
	if m.interval.Load() == dormant {
		m.interval.CompareAndSwap(dormant, 0)
	}
	s.ghosts.fit(residents)
	if d, now := s.departed, t.tick.Load(); d.ok {
		if lost, ok := s.ghosts.add(d.hash, d.last); t.counted(d.hash, now) && ok {
			m.newLosses[lost.class()][ageBin(lost.age(now))].Add(1)
		}
	}
	s.departed = departure{hash, sighting(u & orderMask), true}
}

// Ranker scores keys under Adaptive, as of one moment.
type Ranker struct {
	ranks *ranks
	now   uint32
}

// Ranker returns the current model.
func (t *Tracker) Ranker() Ranker { return Ranker{t.model.Load().ranks.Load(), t.tick.Load()} }

// Rank orders keys by the hits that they are expected to give for each tick that they are kept.
func (r Ranker) Rank(u Usage) uint32 {
	return r.ranks[sighting(u).class()][ageBin(sighting(u).age(r.now))]
}

// PerByte divides a rank by a size, roughly: a float's bits are close to its logarithm.
func PerByte(rank uint32, size float32) uint32 { return rank + 1<<31 - math.Float32bits(size) }
