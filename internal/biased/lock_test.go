package biased

import (
	"runtime"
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
