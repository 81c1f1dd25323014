package aof

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/vfs"
)

var benchUnit = []byte(encode("SET", "key:0123456789ab", strings.Repeat("v", 32)))

// BenchmarkWait sets the log beside one write call for each unit, under a mutex.
func BenchmarkWait(b *testing.B) {
	for _, writers := range []int{1, 2, 8, 50} {
		for _, mode := range []Fsync{No, Always} {
			b.Run(fmt.Sprintf("%d/%s/log", writers, mode), func(b *testing.B) {
				l := NewLog(benchFile(b), End{}, mode)
				crowd(b, writers, func() error { return l.Wait(l.Append(benchUnit, 0, 0)) })
				b.ReportMetric(float64(b.N)/float64(l.Stats().Writes), "units/write")
				require.NoError(b, l.Close())
			})
			b.Run(fmt.Sprintf("%d/%s/mutex", writers, mode), func(b *testing.B) {
				var mu sync.Mutex
				f := benchFile(b)
				crowd(b, writers, func() error {
					mu.Lock()
					defer mu.Unlock()
					if _, err := f.Write(benchUnit); err != nil || mode == No {
						return err
					}
					return f.Sync()
				})
				require.NoError(b, f.Close())
			})
		}
	}
}

func benchFile(b *testing.B) File {
	f, err := vfs.OS{}.Create(filepath.Join(b.TempDir(), "log"))
	require.NoError(b, err)
	return f
}

// crowd shares b.N writes among writers, and times one in 16.
func crowd(b *testing.B, writers int, write func() error) {
	samples := make([][]time.Duration, writers)
	var all sync.WaitGroup
	b.ResetTimer()
	for w := range writers {
		all.Go(func() {
			for i := w; i < b.N; i += writers {
				var start time.Time
				timed := i/writers%16 == 0
				if timed {
					start = time.Now()
				}
				if err := write(); err != nil {
					assert.NoError(b, err)
				}
				if timed {
					samples[w] = append(samples[w], time.Since(start))
				}
			}
		})
	}
	all.Wait()
	b.StopTimer()
	waits := slices.Concat(samples...)
	slices.Sort(waits)
	b.ReportMetric(float64(waits[len(waits)*999/1000].Microseconds()), "p99.9-µs")
}
