package store_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/stream"
)

var (
	everyEvent     = must(store.ParseEvents("AKEnocmSTIV"))
	tightEncodings = object.Config{
		HashMaxListpackEntries: 4, HashMaxListpackValue: 20, SetMaxIntsetEntries: 3, SetMaxListpackEntries: 4, SetMaxListpackValue: 20,
		ZSetMaxListpackEntries: 4, ZSetMaxListpackValue: 20, ListMaxListpackSize: 6, ListCompressDepth: 1,
		StreamNodeMaxEntries: 3, HLLSparseMaxBytes: 70,
	}
)

func newPlayer(db *store.DB, seed, keys int) *player {
	return &player{Rand: rand.New(rand.NewPCG(9, uint64(seed))), db: db, keys: keys}
}

// isRoutine reports whether a random command may well have had this outcome, or one of some others.
func isRoutine(err error, others ...error) bool {
	routine := []error{
		store.ErrNotFound, store.ErrWrongType, store.ErrCorruptHLL, store.ErrNoGroup, store.ErrGroupExists,
		store.ErrWatchFailed, store.ErrLCSTooLarge, stream.ErrIDTooSmall,
	}
	return err == nil || slices.ContainsFunc(append(routine, others...), func(target error) bool { return errors.Is(err, target) })
}

func TestAccountsHoldUnderEveryKindOfCommand(t *testing.T) {
	for p, i := newPlayer(open(t, store.Options{}), 0, 1), 0; i < 1000; i++ {
		_, _ = p.play(plainMoves) // builds the tables that the whole process shares, such as geo's
	}
	for _, opts := range []store.Options{
		{Encodings: tightEncodings},
		{MaxMemory: 1 << 20, Policy: store.Adaptive, Encodings: tightEncodings},
		{MaxMemory: 1 << 20, Policy: store.Adaptive},
		{MaxMemory: 512 << 10, Policy: store.VolatileLFU},
		{MaxMemory: 512 << 10},
		{MaxKeys: 300, Policy: store.AllKeysLRU, Encodings: tightEncodings, OnRemove: func(store.Removal) {}},
	} {
		withoutSweeps(t, opts, func(t *testing.T, db *store.DB, clock *manualClock) {
			before := testenv.LiveHeap() - db.Stats().UsedMemory
			var refusal error
			if opts.Policy == store.NoEviction && opts.MaxMemory > 0 || opts.Policy == store.VolatileLFU {
				refusal = store.ErrOOM
			}
			parallel(4, func(w int) {
				p := newPlayer(db, w, 500)
				for range scaled(16_000) {
					clock.advance(2 * time.Microsecond)
					if _, err := p.play(plainMoves); !isRoutine(err, refusal) {
						t.Errorf("%v: %v", opts.Policy, err)
					}
				}
			})
			require.NoError(t, store.Audit(db))
			stats := db.Stats()
			assert.InDelta(t, testenv.LiveHeap()-before, stats.UsedMemory, float64(stats.UsedMemory/12+32<<10), "%+v", opts)
			if refusal != nil { // with nothing to evict, consumer groups may overdraw
				assert.LessOrEqual(t, stats.UsedMemory, opts.MaxMemory*17/16)
			} else if opts.MaxMemory > 0 {
				assert.LessOrEqual(t, stats.UsedMemory, opts.MaxMemory*101/100)
			}
		})
	}
}

// crowd plays on a store with real time, so with sweeps and timeouts, while its options and databases change.
// It stops after so many moves, or once the store is closed.
func crowd(t *testing.T, db *store.DB, seed, moves int, halfway func()) {
	var done atomic.Bool
	var others sync.WaitGroup
	play := func(p *player, moves []move) bool {
		_, err := p.play(moves)
		if !isRoutine(err, store.ErrOOM, store.ErrClosed) {
			t.Errorf("seed %d: %v", seed, err)
		}
		return !errors.Is(err, store.ErrClosed)
	}
	for w := range 6 {
		others.Go(func() {
			for p := newPlayer(db, seed*16+8+w, 12); !done.Load() && play(p, blockingMoves); {
				time.Sleep(patience / 10)
			}
		})
	}
	parallel(3, func(w int) {
		p := newPlayer(db, seed*16+w, 24)
		for i := 0; i < moves && play(p, plainMoves); i++ {
			if i%200 == 0 {
				play(p, upheavals)
			}
			if w == 0 && i == moves/2 {
				halfway()
			}
		}
	})
	done.Store(true)
	others.Wait()
}

func TestEverythingAtOnce(t *testing.T) {
	for seed := range 4 {
		var db *store.DB
		opts := store.Options{MaxMemory: int64(seed/2) << 18}
		if seed%2 == 1 {
			opts.OnRemove = func(r store.Removal) {
				object.Clone(r.Object) // which reads all of it
				_, _ = db.Exists(r.Key)
			}
		}
		db = open(t, opts)
		sub := must(db.PSubscribe("*"))
		var listener sync.WaitGroup
		listener.Go(func() {
			for m := range sub.Messages(context.Background()) {
				assert.False(t, isScribbled(m.Channel+m.Payload), "%q", m)
			}
		})
		crowd(t, db, seed, scaled(8000), func() {})
		require.NoError(t, store.Audit(db), "seed %d", seed)
		stats := db.Stats()
		assert.Zero(t, stats.BlockedCallers+stats.WatchedKeys)

		crowd(t, db, seed+100, scaled(1600), func() { assert.NoError(t, db.Close()) })
		listener.Wait()
	}
}

func isScribbled(s string) bool { return strings.Contains(s, strings.Repeat(scribble, 4)) }

func TestArgumentsAreNotKeptAndResultsNeverChange(t *testing.T) {
	type kept struct {
		result any
		text   string
	}
	for _, encodings := range []object.Config{{}, tightEncodings} {
		var all []kept
		keep := func(result any) {
			all = append(all, kept{result, fmt.Sprint(result)})
			require.False(t, isScribbled(all[len(all)-1].text), "%q", result)
		}
		opts := store.Options{Encodings: encodings}
		if encodings == tightEncodings {
			opts.OnRemove = func(r store.Removal) { keep([]string{r.Key, r.Value}) }
		}
		withoutSweeps(t, opts, func(t *testing.T, db *store.DB, clock *manualClock) {
			p := newPlayer(db, 0, 2)
			for range scaled(30_000) {
				clock.advance(20 * time.Microsecond)
				result, _ := p.play(plainMoves)
				if keep(result); len(all) < 1000 {
					continue
				}
				for _, k := range all {
					require.Equal(t, k.text, fmt.Sprint(k.result))
				}
				all = nil
			}
		})
	}
}
