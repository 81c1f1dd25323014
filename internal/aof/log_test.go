package aof

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/vfs/vfstest"
)

var modes = []Fsync{Always, EverySecond, No}

// withLog runs a test on fake time, with a log in the file "/1".
func withLog(t *testing.T, mode Fsync, test func(t *testing.T, disk *vfstest.FS, l *Log)) {
	t.Run(mode.String(), func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			disk := vfstest.New()
			l := NewLog(create(t, disk, "/1"), End{}, mode)
			defer func() {
				_ = l.Close()
				assert.Zero(t, disk.Handles())
			}()
			test(t, disk, l)
		})
	})
}

func slow(kind vfstest.Kind, delay time.Duration) vfstest.Hook {
	return func(op vfstest.Op) error {
		if op.Kind == kind {
			time.Sleep(delay)
		}
		return nil
	}
}

func written(t *testing.T, disk *vfstest.FS) []string {
	return read(t, contents(t, disk.Kill(), "/1")).units
}

func durable(t *testing.T, disk *vfstest.FS) []string {
	return written(t, disk.PowerCut(vfstest.Lost, 0))
}

func TestWhatEachModePromises(t *testing.T) {
	for _, mode := range modes {
		withLog(t, mode, func(t *testing.T, disk *vfstest.FS, l *Log) {
			p := add(l, "SET a 1")
			assert.Empty(t, written(t, disk))
			require.NoError(t, l.Wait(p))
			assert.Equal(t, []string{"select 0; SET a 1"}, written(t, disk))
			assert.Equal(t, mode == Always, len(durable(t, disk)) == 1)

			add(l, "SET b 2")
			time.Sleep(3 * writeDelay)
			assert.Len(t, written(t, disk), 2)
			time.Sleep(syncDelay)
			assert.Equal(t, mode != No, len(durable(t, disk)) == 2)

			ops := disk.Ops()
			time.Sleep(time.Hour)
			assert.Equal(t, ops, disk.Ops(), "an idle log does nothing")

			require.NoError(t, l.Sync(t.Context(), add(l, "SET c 3")))
			assert.Len(t, durable(t, disk), 3)
			assert.Equal(t, l.Position(), l.Synced())

			add(l, "SET d 4")
			require.NoError(t, l.Close())
			assert.Len(t, durable(t, disk), 4)
			size := int64(len(contents(t, disk, "/1")))
			stats := l.Stats()
			assert.Equal(t, Stats{Size: size, Appended: size, Writes: 4, Syncs: stats.Syncs}, stats)
			assert.ErrorIs(t, l.Wait(add(l, "SET e 5")), ErrClosed)
			assert.ErrorIs(t, l.Sync(t.Context(), l.Switch(create(t, disk, "/2"))), ErrClosed)
			assert.NoError(t, l.Close())
		})
	}
}

func TestSetMode(t *testing.T) {
	withLog(t, No, func(t *testing.T, disk *vfstest.FS, l *Log) {
		require.NoError(t, l.Wait(add(l, "SET a 1")))
		time.Sleep(time.Minute)
		l.SetMode(EverySecond)
		time.Sleep(syncDelay + writeDelay)
		assert.Len(t, durable(t, disk), 1)
		l.SetMode(Always)
		require.NoError(t, l.Wait(add(l, "SET b 2")))
		assert.Len(t, durable(t, disk), 2)
	})
}

func TestSelects(t *testing.T) {
	withLog(t, No, func(t *testing.T, disk *vfstest.FS, l *Log) {
		l.Append([]byte(commands("DEL a")), 12, 12)
		l.Append([]byte(commands("MULTI", "DEL b", "SELECT 3", "DEL c", "EXEC")), 12, 3)
		l.Append([]byte(commands("DEL d")), 3, 3)
		require.NoError(t, l.Wait(add(l, "DEL e")))
		assert.Equal(t, []string{"select 12; DEL a", "DEL b; SELECT 3; DEL c", "DEL d", "select 0; DEL e"}, written(t, disk))
	})
}

func TestASlowFsyncHoldsUpOnlyThoseWhoAskForIt(t *testing.T) {
	withLog(t, EverySecond, func(t *testing.T, disk *vfstest.FS, l *Log) {
		disk.SetHook(slow(vfstest.Sync, time.Minute))
		add(l, "SET a 1")
		time.Sleep(2 * syncDelay)
		start := time.Now()
		require.NoError(t, l.Wait(add(l, "SET b 2")))
		assert.Zero(t, time.Since(start))

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		assert.ErrorIs(t, l.Sync(ctx, add(l, "SET c 3")), context.DeadlineExceeded)
		assert.Len(t, written(t, disk), 3)
		require.NoError(t, l.Sync(t.Context(), l.Position()))
		assert.Len(t, durable(t, disk), 3)
	})
}

func TestWritersShareFsyncs(t *testing.T) {
	withLog(t, Always, func(t *testing.T, disk *vfstest.FS, l *Log) {
		disk.SetHook(slow(vfstest.Sync, time.Millisecond))
		const writers, rounds = 50, 20
		var all sync.WaitGroup
		for range writers {
			all.Go(func() {
				for range rounds {
					assert.NoError(t, l.Wait(add(l, "INCR n")))
				}
			})
		}
		all.Wait()
		assert.Len(t, durable(t, disk), writers*rounds)
		assert.LessOrEqual(t, l.Stats().Syncs, int64(2*rounds+1))
	})
}

func TestPaceBoundsTheBacklogAndBuffersShrink(t *testing.T) {
	withLog(t, Always, func(t *testing.T, disk *vfstest.FS, l *Log) {
		unit := []byte(encode("SET", "k", strings.Repeat("v", 1000)))
		for range 2000 {
			l.Append(unit, 0, 0)
			l.Pace()
			require.LessOrEqual(t, l.Stats().Backlog, int64(maxBacklog))
		}
		assert.Zero(t, l.Stats().Syncs)
		assert.Less(t, l.Stats().Writes, int64(10))
		for range 2000 {
			l.Append(unit, 0, 0)
		}
		time.Sleep(time.Second)
		synctest.Wait()
		assert.Len(t, written(t, disk), 4000)
		assert.LessOrEqual(t, cap(l.queue.buf)+cap(l.queue.spare), 2*idleBuffer)
	})
}

func TestSwitch(t *testing.T) {
	withLog(t, No, func(t *testing.T, disk *vfstest.FS, l *Log) {
		next := create(t, disk, "/2")
		var ops []string
		disk.SetHook(func(op vfstest.Op) error {
			ops = append(ops, string(op.Kind)+op.Path)
			return nil
		})
		add(l, "SET a 1")
		p := l.Switch(next)
		add(l, "SET b 2")
		assert.Empty(t, ops)
		require.NoError(t, l.Wait(p))
		disk.SetHook(nil)
		assert.Equal(t, []string{"write/1", "sync/1", "close/1", "write/2"}, ops)
		assert.Equal(t, []string{"select 0; SET a 1"}, durable(t, disk))
		assert.Equal(t, []string{"select 0; SET b 2"}, read(t, contents(t, disk, "/2")).units)
		assert.Len(t, contents(t, disk, "/2"), int(l.Stats().Size))
	})
}

func TestAFailedFsyncIsFinal(t *testing.T) {
	for _, mode := range modes {
		withLog(t, mode, func(t *testing.T, disk *vfstest.FS, l *Log) {
			safe := add(l, "SET a 1")
			require.NoError(t, l.Sync(t.Context(), safe))
			disk.SetHook(vfstest.FailAll(vfstest.Sync, vfstest.ErrIO))
			p := add(l, "SET b 2")
			assert.Equal(t, mode == Always, l.Wait(p) != nil)
			assert.ErrorIs(t, l.Sync(t.Context(), p), vfstest.ErrIO)
			<-l.Failed()
			disk.SetHook(nil)
			assert.ErrorIs(t, l.Sync(t.Context(), p), ErrSync)
			assert.NoError(t, l.Wait(safe))
			assert.ErrorIs(t, l.Wait(add(l, "SET c 3")), vfstest.ErrIO)
			next := create(t, disk, "/2")
			ops := disk.Ops()
			assert.ErrorIs(t, l.Wait(l.Switch(next)), vfstest.ErrIO)
			assert.Equal(t, ops, disk.Ops())
			assert.ErrorIs(t, l.Close(), vfstest.ErrIO)
			assert.Equal(t, safe, l.Synced())
			assert.Len(t, written(t, disk), map[Fsync]int{Always: 1, EverySecond: 2, No: 2}[mode])
		})
	}
}

type halfWriter struct{ memoryFile }

func (*halfWriter) Write(b []byte) (int, error) { return len(b) / 2, nil }

func TestASilentShortWriteFails(t *testing.T) {
	l := NewLog(&halfWriter{}, End{}, No)
	assert.ErrorIs(t, l.Wait(add(l, "SET a 1")), io.ErrShortWrite)
	assert.ErrorIs(t, l.Close(), io.ErrShortWrite)
}

// A history numbers the units of many writers in the order of the log.
type history struct {
	mu              sync.Mutex
	log             *Log
	appended, acked int
}

func (h *history) write(size int) {
	h.mu.Lock()
	h.appended++
	n := h.appended
	p := h.log.Append([]byte(encode("SET", fmt.Sprint(n), strings.Repeat("v", size))), 0, 0)
	h.mu.Unlock()
	h.ack(n, p)
}

func (h *history) ack(n int, p bridge.Position) {
	if h.log.Wait(p) == nil {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.acked = max(h.acked, n)
	}
}

// survivors checks that the files hold a prefix of the history, and returns its length.
func survivors(t *testing.T, disk *vfstest.FS) (n int) {
	for _, name := range []string{"/1", "/2", "/3"} {
		res := read(t, contents(t, disk, name))
		assert.Nil(t, res.damage)
		for _, unit := range res.units {
			n++
			assert.True(t, strings.HasPrefix(strings.TrimPrefix(unit, "select 0; "), fmt.Sprintf("SET %d ", n)))
		}
	}
	return n
}

func TestACrashOrFailureAtAnyOperationLeavesAPrefix(t *testing.T) {
	for seed := range uint64(120) {
		if testing.Short() && seed%4 != 0 {
			continue
		}
		mode := modes[seed%3]
		withLog(t, mode, func(t *testing.T, disk *vfstest.FS, l *Log) {
			h, second, third := history{log: l}, create(t, disk, "/2"), create(t, disk, "/3")
			fatal := disk.Ops() + int(seed/3)
			disk.SetHook(func(op vfstest.Op) error {
				h.mu.Lock()
				acked := h.acked
				h.mu.Unlock()
				assert.GreaterOrEqual(t, survivors(t, disk.Kill()), acked)
				if n := survivors(t, disk.PowerCut(vfstest.Cut, seed)); mode == Always {
					assert.GreaterOrEqual(t, n, acked)
				}
				if op.Kind != vfstest.Close {
					time.Sleep(70 * time.Millisecond)
				}
				return vfstest.FailAt(fatal, vfstest.ErrShortWrite)(op)
			})
			var all sync.WaitGroup
			for writer := range uint64(4) {
				all.Go(func() {
					rng := rand.New(rand.NewPCG(seed, writer))
					for i := range 6 {
						time.Sleep(time.Duration(rng.IntN(300)) * time.Millisecond)
						if writer == 0 && i%3 == 1 {
							l.Switch([]File{second, third}[i/3])
						}
						h.write(rng.IntN(80) / 79 * largeUnit)
					}
				})
			}
			all.Wait()
			err := l.Close()
			assert.Equal(t, disk.Ops() > fatal, err != nil)
			assert.GreaterOrEqual(t, survivors(t, disk.Kill()), h.acked)
			if err == nil {
				assert.Equal(t, 24, survivors(t, disk.PowerCut(vfstest.Lost, 0)))
			}
		})
	}
}

func TestCloseAmongWriters(t *testing.T) {
	for round := range 60 {
		disk := vfstest.New()
		disk.Put("/2", nil)
		disk.Put("/3", nil)
		h := history{log: NewLog(create(t, disk, "/1"), End{}, modes[round%3])}
		var all sync.WaitGroup
		for writer := range 8 {
			all.Go(func() {
				for i := 0; h.log.Err() == nil; i++ {
					h.write(1)
					if writer == 0 {
						h.log.SetMode(modes[i%3])
					}
					if i == 20 {
						assert.NoError(t, h.log.Close())
					}
				}
			})
		}
		all.Wait()
		assert.GreaterOrEqual(t, survivors(t, disk.PowerCut(vfstest.Lost, 0)), h.acked)
	}
}
