package cache_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/cache"
)

type options = cache.Options[string, int]

var (
	errDown = errors.New("the source is down")
	forever = context.Background()
)

// open gives a cache a bound if it has none, and closes it with the test.
func open[K comparable, V any](t *testing.T, opts cache.Options[K, V]) *cache.Cache[K, V] {
	t.Helper()
	if opts.MaxEntries == 0 && opts.MaxCost == 0 {
		opts.MaxEntries = 1000
	}
	c, err := cache.New(opts)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, c.Close()) })
	return c
}

// bubble runs a subtest with fake time.
func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func own(_ string, value int) int64 { return int64(value) }

func name(i int) string { return fmt.Sprint("key", i) }

// diary collects what callbacks are told.
type diary struct {
	mu    sync.Mutex
	lines []string
}

func (d *diary) note(words ...any) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lines = append(d.lines, "["+strings.TrimSpace(fmt.Sprintln(words...))+"]")
}

func (d *diary) removed(key string, value int, why cache.Reason) { d.note(key, value, why) }
func (d *diary) failed(key string, err error)                    { d.note(key, err) }

func (d *diary) take() (lines []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	lines, d.lines = d.lines, nil
	return lines
}

type outcome struct {
	value int
	err   error
}

type loader = func(context.Context, string) (int, error)

func outcomeOf(value int, err error) outcome { return outcome{value, err} }

func giving(value int, err error) loader {
	return func(context.Context, string) (int, error) { return value, err }
}

// slow is a source whose loads wait for the test to answer them.
type slow struct {
	answers        chan outcome
	calls, running atomic.Int32
}

func newSlow() *slow { return &slow{answers: make(chan outcome)} }

func (s *slow) load(ctx context.Context, _ string) (int, error) {
	s.calls.Add(1)
	s.running.Add(1)
	defer s.running.Add(-1)
	select {
	case o := <-s.answers:
		return o.value, o.err
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func (s *slow) answer(value int, err error) {
	s.answers <- outcome{value, err}
	synctest.Wait()
}

// begin starts a call, and returns once it is blocked or done.
func begin[T any](call func() T) <-chan T {
	result := make(chan T, 1)
	go func() { result <- call() }()
	synctest.Wait()
	return result
}

func beginLoad(ctx context.Context, c *cache.Cache[string, int], key string, load loader) <-chan outcome {
	return begin(func() outcome { return outcomeOf(c.Load(ctx, key, load)) })
}

// bothWays runs a test with a context that cannot end, whose loads run on the caller's goroutine, and with one that can.
func bothWays(t *testing.T, test func(*testing.T, context.Context)) {
	t.Helper()
	bubble(t, "endless", func(t *testing.T) { test(t, forever) })
	bubble(t, "cancellable", func(t *testing.T) { test(t, t.Context()) })
}
