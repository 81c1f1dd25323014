package evict

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/clock"
)

func TestBinWidthsMatchAgeBin(t *testing.T) {
	var counted [ages]float32
	for age := range uint32(tickMask) {
		counted[ageBin(age)]++
	}
	for bin := range ages - 2 {
		assert.Equal(t, counted[bin], binWidth(bin), "bin %d", bin)
	}
}

func TestRankAgesMatchesTryingEveryHorizon(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var odds, got [ages]float32
		for bin := range odds {
			odds[bin] = 0.001 + rng.Float32()*rng.Float32()*rng.Float32()
		}
		rankAges(&got, &odds)
		for from := 2; from < ages; from++ {
			s := stay{odds[from] / 2, binWidth(from) / 2 * (1 - odds[from]/4)}
			best := s.hits / s.time
			for bin := from + 1; bin < ages; bin++ {
				s = s.then(stay{odds[bin], binWidth(bin) * (1 - odds[bin]/2)})
				best = max(best, s.hits/s.time)
			}
			require.InEpsilon(t, best, got[from], 1e-3)
		}
	}
}

func TestGhostsForgetTheOldestFirst(t *testing.T) {
	g := make(ghosts, 1)
	hash := func(i int) uint64 { return uint64(i) << orderBits }
	for i := 1; i <= ways+1; i++ {
		lost, ok := g.add(hash(i), sighting(i))
		require.Equal(t, i > ways, ok)
		require.EqualValues(t, i/(ways+1), lost)
	}
	for i := 1; i <= ways+1; i++ {
		s, ok := g.take(hash(i))
		require.Equal(t, i > 1, ok)
		require.True(t, !ok || s == sighting(i))
	}
	assert.Equal(t, ghosts{{}}, g)
}

func TestLRURanksOlderKeysLower(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	var c clock.Clock
	c.Init(func() time.Time { return now })
	var tracker Tracker
	tracker.Init(&c)
	tracker.Configure(Config{Order: LRU})
	tracker.tick.Store(orderMask - 2) // about to wrap

	var usages []Usage
	for _, pause := range []time.Duration{1000 * time.Hour, time.Hour, time.Minute, time.Second, 0, 0, 0} {
		usages = append(usages, tracker.Admit(new(Shard), 0, 1))
		now = now.Add(pause)
	}
	var ranks []uint32
	for _, u := range usages {
		ranks = append(ranks, tracker.Rank(u))
	}
	assert.IsIncreasing(t, ranks)
}

func TestAnEvictedKeyIsRecalledOnceHoweverSoon(t *testing.T) {
	for later := range uint64(3) {
		var tracker Tracker
		var s Shard
		tracker.Configure(Config{Order: Adaptive})
		for i := range later + 1 {
			tracker.Evicted(&s, (i+1)<<orderBits, Usage(i+7), 100)
		}
		last, ok := s.recall(1 << orderBits)
		assert.True(t, ok)
		assert.EqualValues(t, 7, last)
		tracker.Evicted(&s, 9<<orderBits, 0, 100)
		_, ok = s.recall(1 << orderBits)
		assert.False(t, ok)
	}
}
