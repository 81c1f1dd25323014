package store_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
)

func TestScanPageHoldsOnlyItsMatches(t *testing.T) {
	for _, size := range []int{20, 2000} {
		db := open(t, store.Options{})
		for i := range size {
			name := "m" + strconv.Itoa(i)
			_, err := db.SAdd("set", name)
			require.NoError(t, err)
			_, err = db.HSet("hash", name, "value")
			require.NoError(t, err)
		}
		check := func(want, page []string, err error) {
			require.NoError(t, err)
			require.Equal(t, want, page)
			require.LessOrEqual(t, cap(page), 64)
			for _, hidden := range page[len(page):cap(page)] {
				require.Empty(t, hidden)
			}
		}
		members, _, err := db.SScan("set", 0, "m7", 1e6)
		check([]string{"m7"}, members, err)
		pairs, _, err := db.HScan("hash", 0, "m7", 1e6)
		check([]string{"m7", "value"}, pairs, err)
	}
}
