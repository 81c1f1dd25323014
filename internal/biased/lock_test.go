package biased

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

func newLock() *Lock {
	l := new(Lock)
	Init([]*Lock{new(Lock), l})
	return l
}

func read(l *Lock, times int) {
	for range times {
		l.RLock().Unlock()
	}
}

func TestBiasComesWithReadsAndGoesWithAWrite(t *testing.T) {
	l := newLock()
	read(l, int(l.count)*readsPerLane)
	l.Hold()
	lane := l.RLock() // would wait for ever without the bias
	assert.NotSame(t, &l.mu, lane)
	lane.Unlock()
	l.Unlock()

	l.Lock()
	assert.False(t, l.biased.Load())
	l.Unlock()
}

func TestReadersNeverSeeHalfAWrite(t *testing.T) {
	l := newLock()
	var a, b int
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for range 20 {
				read(l, int(l.count)*readsPerLane)
				lane := l.RLock()
				before := a
				runtime.Gosched()
				assert.Equal(t, before, b)
				lane.Unlock()

				l.Lock()
				a++
				runtime.Gosched()
				b++
				l.Unlock()
			}
		})
	}
	wg.Wait()
	assert.Equal(t, 160, b)
}

func TestDrainLosesNoCount(t *testing.T) {
	const readers, each = 4, 5000
	l := newLock()
	var wg sync.WaitGroup
	for range readers {
		wg.Go(func() {
			for i := range each {
				lane := l.RLock()
				lane.Counts[i%2]++
				lane.Unlock()
			}
		})
	}
	var total [2]int64
	drain := func(lock func()) {
		lock()
		defer l.Unlock()
		sums := l.Drain()
		total[0], total[1] = total[0]+sums[0], total[1]+sums[1]
	}
	for range 50 {
		drain(l.Hold)
		runtime.Gosched()
		drain(l.Lock)
	}
	wg.Wait()
	drain(l.Hold)
	assert.Equal(t, [2]int64{readers * each / 2, readers * each / 2}, total)
}

func TestGroupExcludesEveryOtherWayToLock(t *testing.T) {
	const n, rounds = 64, 2000
	locks := make([]*Lock, n)
	for i := range locks {
		locks[i] = new(Lock)
	}
	Init(locks)
	group := locks[0].Group()

	var balances [n]int // they always sum to 0
	var wg sync.WaitGroup
	for worker := range 8 {
		wg.Go(func() {
			rng := rand.New(rand.NewPCG(1, uint64(worker)))
			for range rounds {
				low := rng.IntN(n - 1)
				high := low + 1 + rng.IntN(n-1-low)
				switch rng.IntN(4) {
				case 0:
					group.LockAll()
					balances[low]++
					balances[high]--
					locks[low].Unlock()
					group.Park(^locks[low].bit)
				case 1:
					group.HoldAll()
					sum := 0
					for _, b := range balances {
						sum += b
					}
					group.Park(^uint64(0))
					assert.Zero(t, sum)
				case 2:
					locks[low].Lock()
					balances[low]--
					runtime.Gosched()
					locks[high].Lock()
					balances[high]++
					locks[low].Unlock()
					locks[high].Unlock()
				default:
					read(locks[low], int(locks[low].count)*readsPerLane)
					lane := locks[low].RLock()
					before := balances[low]
					runtime.Gosched()
					assert.Equal(t, before, balances[low])
					lane.Unlock()
				}
			}
		})
	}
	wg.Wait()
}

func TestAChoreGivesWayAfterOneStep(t *testing.T) {
	l := newLock()
	steps := func() int { return len(slices.Collect(l.Chore(8))) }
	l.Lock()
	assert.Equal(t, 8, steps())

	var reader sync.WaitGroup
	for step := range l.Chore(8) {
		assert.Zero(t, step)
		reader.Go(func() { read(l, 1) })
		for l.waiting.Load() == 0 {
			runtime.Gosched()
		}
	}
	assert.Equal(t, 1, steps(), "a lock that is always wanted still gets its chores done")
	assert.False(t, l.chore.Load())
	l.Unlock()
	reader.Wait()
}

func TestAChoreGivesWayToTheGroup(t *testing.T) {
	l := newLock()
	l.Lock()
	var all sync.WaitGroup
	for step := range l.Chore(8) {
		assert.Zero(t, step)
		all.Go(func() { l.Group().LockAll(); l.Group().Park(0b11) })
		for l.waiting.Load() == 0 {
			runtime.Gosched()
		}
	}
	l.Unlock()
	all.Wait()
	read(l, 1)
}
