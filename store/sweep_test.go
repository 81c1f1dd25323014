package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
)

func TestOneSweepTakesEveryDueFieldOfHashesOfAnySize(t *testing.T) {
	withoutSweeps(t, store.Options{}, func(t *testing.T, db *store.DB, clock *manualClock) {
		sizes := []int{1, 64, 65, 500, 5000}
		for _, n := range sizes {
			for i := range n {
				setFor(db, keyN(n), time.Duration(1+i*7919%1000)*time.Millisecond, keyN(i), "v")
			}
			setFor(db, keyN(n), time.Hour, "kept", "v")
		}
		clock.advance(time.Minute)
		store.Sweep(db)
		assert.EqualValues(t, 5630, db.Stats().ExpiredFields)
		for _, n := range sizes {
			assert.Equal(t, []string{"kept"}, must(db.HKeys(keyN(n))))
		}
		require.NoError(t, store.Audit(db))
	})
}
