package lock_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/lock"
)

// A caller is a request to the model, and the real call that goes with it.
type caller struct {
	*pending
	weight int
	ttl    time.Duration
	ends   time.Time
	cancel context.CancelFunc
}

// model is a first-come semaphore with fixed leases.
type model struct {
	free          int
	holders, line []*caller
}

func (m *model) admit(now time.Time) {
	for len(m.line) > 0 && m.line[0].weight <= m.free {
		c := m.line[0]
		c.ends, m.free = now.Add(c.ttl), m.free-c.weight
		m.holders, m.line = append(m.holders, c), m.line[1:]
	}
}

func (m *model) release(i int) *caller {
	c := m.holders[i]
	m.holders, m.free = slices.Delete(m.holders, i, i+1), m.free+c.weight
	return c
}

func TestAgainstModel(t *testing.T) {
	const permits = 5
	for seed := range uint64(8) {
		synctest.Test(t, func(t *testing.T) {
			rng, m := rand.New(rand.NewPCG(seed, 0)), model{free: permits}
			s := newLocker(t, lock.Options{}).Semaphore("s", permits)
			for step := range 300 {
				c := &caller{weight: 1 + rng.IntN(permits)/(1+rng.IntN(3)), ttl: time.Duration(1+rng.IntN(9)) * time.Second}
				fixed := s.With(lock.Terms{TTL: c.ttl, Fixed: true})
				switch op := rng.IntN(10); {
				case op < 4:
					ctx, cancel := context.WithCancel(t.Context())
					c.cancel, c.pending = cancel, start(ctx, func(ctx context.Context) (*lock.Lease, error) { return fixed.Acquire(ctx, c.weight) })
					m.line = append(m.line, c)
				case op < 5:
					c.pending = start(t.Context(), func(ctx context.Context) (*lock.Lease, error) { return fixed.TryAcquire(ctx, c.weight) })
					if len(m.line) == 0 && c.weight <= m.free {
						m.line = append(m.line, c)
					} else {
						require.ErrorIs(t, errOf(c.result()), lock.ErrBusy)
					}
				case op < 7 && len(m.holders) > 0:
					require.NoError(t, m.release(rng.IntN(len(m.holders))).lease.Unlock())
				case op < 8 && len(m.line) > 0:
					i := rng.IntN(len(m.line))
					m.line[i].cancel()
					require.ErrorIs(t, errOf(m.line[i].result()), context.Canceled)
					m.line = slices.Delete(m.line, i, i+1)
				default:
					time.Sleep(time.Second)
					for i, holder := range slices.Backward(m.holders) {
						if !holder.ends.After(time.Now()) {
							require.ErrorIs(t, context.Cause(m.release(i).lease.Context()), lock.ErrLost)
						}
					}
				}
				m.admit(time.Now())
				for _, c := range m.line {
					require.True(t, c.waiting(), "seed %d, step %d", seed, step)
				}
				for _, c := range m.holders {
					require.False(t, c.waiting(), "seed %d, step %d", seed, step)
					require.NoError(t, held(t)(c.result()).Context().Err())
				}
			}
		})
	}
}

// A referee checks each new holder against the leases that have not been told of a loss.
type referee struct {
	mu          sync.Mutex
	writers     map[*lock.Lease]bool
	writerFence int64
	grants      int
}

func (r *referee) admit(t *testing.T, lease *lock.Lease, writer bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if lease.Context().Err() != nil {
		return
	}
	for other, writes := range r.writers {
		if other.Context().Err() != nil {
			delete(r.writers, other)
		} else {
			assert.False(t, writer || writes, "two holders overlap")
		}
	}
	assert.Greater(t, lease.Fence(), r.writerFence)
	if r.writers[lease] = writer; writer {
		r.writerFence = lease.Fence()
	}
	r.grants++
}

func TestNoOverlapOnABadNetwork(t *testing.T) {
	for seed := range uint64(10) {
		synctest.Test(t, func(t *testing.T) {
			shared, judge := newLocal(t), referee{writers: map[*lock.Lease]bool{}}
			var wg sync.WaitGroup
			for process := range uint64(3) {
				b, rng := &flaky{Local: shared}, rand.New(rand.NewPCG(seed, process))
				faults := []fault{{fail: true}, {hang: true}, {loseReply: true}, {slowReply: 400 * time.Millisecond}, {}, {}, {}}
				b.set(func(string) fault { return faults[rng.IntN(len(faults))] })
				m := newLocker(t, lock.Options{Backend: b, TTL: time.Second, Timeout: time.Second / 2}).RWMutex("m")
				for worker := range uint64(3) {
					wg.Go(func() { contend(t, m, &judge, rand.New(rand.NewPCG(seed, 10*process+worker))) })
				}
			}
			wg.Wait()
			assert.Greater(t, judge.grants, 30)
			time.Sleep(time.Minute)
			held(t)(newLocker(t, lock.Options{Backend: shared}).Mutex("m").TryLock(t.Context())) // nothing is left
		})
	}
}

func contend(t *testing.T, m lock.RWMutex, judge *referee, rng *rand.Rand) {
	for range 40 {
		ctx, cancel := context.WithTimeout(t.Context(), time.Duration(rng.Int64N(int64(20*time.Second))))
		form := rng.IntN(4)
		lease, err := []func(context.Context) (*lock.Lease, error){m.Lock, m.RLock, m.TryLock, m.TryRLock}[form](ctx)
		if cancel(); err == nil {
			judge.admit(t, lease, form%2 == 0)
			time.Sleep(time.Duration(rng.Int64N(int64(3 * time.Second))))
			_ = lease.Unlock()
		}
	}
}
