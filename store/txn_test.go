package store_test

import (
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
)

func TestAKeptTxNeverJoinsALaterTransaction(t *testing.T) {
	db := open(t, store.Options{})
	var users sync.WaitGroup
	for range 4 {
		users.Go(func() {
			var kept []*store.Tx
			for range 200 {
				assert.NoError(t, db.AtomicAll(func(tx *store.Tx) error {
					for _, old := range kept {
						bridge.Overdraw(old)
						assert.ErrorIs(t, errOf(old.Incr("n")), store.ErrTxDone)
						assert.ErrorIs(t, errOf(old.MGet("n", "m")), store.ErrTxDone)
						assert.False(t, old.Now().After(tx.Now()))
					}
					kept = []*store.Tx{tx, new(*tx), must(tx.Select(0))}
					return errOf(tx.Incr("n"))
				}))
			}
		})
	}
	users.Wait()
	assert.Equal(t, "800", must(db.Get("n")))
}

func TestAtomicAllSettlesEveryShardThatItComesTo(t *testing.T) {
	const users, rounds, keys = 4, 100, 97
	db, j := openJournaled(t, store.Options{MaxMemory: 1 << 30})
	var all sync.WaitGroup
	for user := range users {
		all.Go(func() {
			for round := range rounds {
				from, to := keyN((user+round)%keys), keyN((user+7*round+1)%keys)
				assert.NoError(t, db.AtomicAll(func(tx *store.Tx) error {
					must(tx.Decr(from))
					return errOf(tx.Incr(to))
				}))
				assert.NoError(t, errOf(db.Append("log:"+from, "x")))
			}
		})
	}
	all.Wait()

	sum, transactions := 0, 0
	for i := range keys {
		if text, err := db.Get(keyN(i)); err == nil {
			sum += must(strconv.Atoi(text))
		}
	}
	for _, unit := range j.units {
		if strings.HasPrefix(unit, "MULTI") {
			transactions++
		}
	}
	assert.Zero(t, sum)
	assert.Equal(t, users*rounds, transactions)
	assert.Len(t, j.units, 2*users*rounds)
	require.NoError(t, store.Audit(db))
}

func TestAtomicAllWaitsForTheWritesThatItHasSeen(t *testing.T) {
	db, j := openJournaled(t, store.Options{})
	for i := range 20 {
		require.NoError(t, db.Set(keyN(i), "v", 0))
		j.awaited = nil
		require.NoError(t, db.AtomicAll(func(tx *store.Tx) error {
			must(tx.Get(keyN(i)))
			return errOf(tx.Del("missing"))
		}))
		assert.Equal(t, []bridge.Position{bridge.Position(i + 1)}, j.awaited)
	}
}
