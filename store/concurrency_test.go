package store_test

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store"
)

// registers is the model of three counters, where "" is a missing key.
type registers [3]string

// step is one command, as the store does it and as the model does.
type step struct {
	run   func(*store.DB) string
	model func(registers) (string, registers)
}

func randomStep(rng *rand.Rand, keys []string) step {
	i := rng.IntN(3)
	j, value := (i+1+rng.IntN(2))%3, strconv.Itoa(rng.IntN(1000))
	a, b := keys[i], keys[j]
	get := step{
		func(db *store.DB) string { v, _ := db.Get(a); return v },
		func(r registers) (string, registers) { return r[i], r },
	}
	steps := []step{get, get, get, {
		func(db *store.DB) string { must(0, db.Set(a, value, 0)); return "" },
		func(r registers) (string, registers) { r[i] = value; return "", r },
	}, {
		func(db *store.DB) string { return strconv.FormatInt(must(db.Incr(a)), 10) },
		func(r registers) (string, registers) {
			n, _ := strconv.Atoi(r[i])
			r[i] = strconv.Itoa(n + 1)
			return r[i], r
		},
	}, {
		func(db *store.DB) string { v := must(db.MGet(a, b)); return v[0].Value + "," + v[1].Value },
		func(r registers) (string, registers) { return r[i] + "," + r[j], r },
	}, {
		func(db *store.DB) string { must(0, db.MSet(a, value, b, value)); return "" },
		func(r registers) (string, registers) { r[i], r[j] = value, value; return "", r },
	}, {
		func(db *store.DB) string { must(db.Del(a, b)); return "" },
		func(r registers) (string, registers) { r[i], r[j] = "", ""; return "", r },
	}, {
		func(db *store.DB) string { return strconv.FormatBool(db.Rename(a, b) == nil) },
		func(r registers) (string, registers) {
			if r[i] == "" {
				return "false", r
			}
			r[i], r[j] = "", r[i]
			return "true", r
		},
	}, {
		func(db *store.DB) (old string) {
			must(0, db.Atomic([]string{a, b}, func(tx *store.Tx) error {
				old, _ = tx.GetDel(a)
				runtime.Gosched()
				return tx.Set(b, value, 0)
			}))
			return old
		},
		func(r registers) (old string, _ registers) { old, r[i], r[j] = r[i], "", value; return old, r },
	}}
	return steps[rng.IntN(len(steps))]
}

func TestHistoriesAreLinearizable(t *testing.T) {
	model := porcupine.Model{
		Init: func() any { return registers{} },
		Step: func(state, input, output any) (bool, any) {
			want, next := input.(step).model(state.(registers))
			return want == output, next
		},
	}
	keys := []string{"a", "b", "c"}
	for seed := range uint64(20) {
		db := open(t, store.Options{Seed: seed + 1})
		var clock atomic.Int64
		histories := make([][]porcupine.Operation, 4)
		parallel(len(histories), func(w int) {
			rng := rand.New(rand.NewPCG(seed, uint64(w)))
			for n := range 200 {
				if n%20 == 0 {
					for range 300 { // enough reads to bias a lock
						_, _ = db.Get(keys[w%3])
					}
				}
				s, call := randomStep(rng, keys), clock.Add(1)
				output := s.run(db)
				histories[w] = append(histories[w], porcupine.Operation{ClientId: w, Input: s, Call: call, Output: output, Return: clock.Add(1)})
			}
		})
		require.Equal(t, porcupine.Ok, porcupine.CheckOperationsTimeout(model, slices.Concat(histories...), time.Minute), "seed %d", seed)
	}
}

func TestReturnedStringsNeverChange(t *testing.T) {
	type loan struct{ got, copied string }
	var log removalLog
	for _, onRemove := range []func(store.Removal){nil, log.add} {
		db := open(t, store.Options{MaxKeys: 6, Policy: store.Adaptive, OnRemove: onRemove})
		loans := make([][]loan, 4)
		parallel(len(loans), func(w int) {
			rng := rand.New(rand.NewPCG(7, uint64(w)))
			keep := func(s string, _ error) { loans[w] = append(loans[w], loan{s, strings.Clone(s)}) }
			for range 2000 {
				key := keyN(rng.IntN(8))
				value := []byte(strings.Repeat(strconv.Itoa(1+rng.IntN(9)), []int{6, 6, 300}[rng.IntN(3)]))
				switch rng.IntN(10) {
				case 0:
					keep(db.Get(key))
				case 1:
					keep(db.GetRange(key, 1, 4))
				case 2:
					keep(db.GetSet(key, string(value)))
				case 3:
					keep(db.GetEx(key, time.Duration(rng.IntN(2))*time.Hour))
				case 4:
					keep(db.RandomKey())
				case 5:
					_, _ = db.Incr(key)
				case 6:
					must(db.SetRange(key, 2, "77"))
				default:
					assert.NoError(t, db.SetBytes(key, value, 0))
					clear(value)
				}
			}
		})
		for _, value := range must(db.MGet(must(db.Keys("*"))...)) {
			require.NotContains(t, value.Value, "\x00\x00\x00", "a value shares the caller's bytes")
		}
		require.NoError(t, db.Close())
		runtime.GC()
		for _, l := range slices.Concat(loans...) {
			require.Equal(t, l.copied, l.got)
		}
	}
}

func TestScanSeesStableKeysOnce(t *testing.T) {
	db := open(t, store.Options{})
	const stable = 3000
	fill(t, db, 0, stable, "v", 0)
	seen, added := map[string]int{}, stable
	for key, err := range db.KeysSeq("key:*") {
		require.NoError(t, err)
		seen[key]++
		if len(seen) < stable { // the tables grow, and then shrink
			fill(t, db, added, added+5, "v", 0)
			added += 5
		} else if added > stable {
			for range 10 {
				added = max(added-1, stable)
				must(db.Del(keyN(added)))
			}
		}
	}
	for i := range stable {
		require.Equal(t, 1, seen[keyN(i)])
	}
}

func TestCloseStopsEveryone(t *testing.T) {
	before := runtime.NumGoroutine()
	db := must(store.Open(store.Options{MaxKeys: 500, Policy: store.Adaptive}))
	view := must(db.Select(1))
	require.NoError(t, view.Close())
	require.NoError(t, view.Set("k", "v", time.Hour), "closing a view leaves the store open")

	var writes atomic.Int64
	parallel(8, func(w int) {
		for i := 0; ; i++ {
			if writes.Add(1) == 5000 {
				assert.NoError(t, db.Close())
			}
			if err := db.Set(keyN(i*8+w), "v", time.Millisecond); err != nil {
				assert.ErrorIs(t, err, store.ErrClosed)
				return
			}
		}
	})
	assert.NoError(t, db.Close())

	_, _, scanErr := db.Scan(0, "", 0)
	for _, err := range []error{
		errOf(view.Get("k")), errOf(db.MGet("a", "b")), errOf(db.Exists("k")), errOf(db.Type("k")), errOf(db.DBSize()),
		errOf(db.Select(2)), scanErr, db.FlushAll(), db.AtomicAll(func(*store.Tx) error { return errors.New("ran") }),
	} {
		assert.ErrorIs(t, err, store.ErrClosed)
	}
	testenv.AwaitGoroutines(t, before)
}
