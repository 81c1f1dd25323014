package store_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
)

func TestBadDecimalsChangeNothing(t *testing.T) {
	db := open(t, store.Options{})
	require.NoError(t, db.Set("k", "1e4932", 0))
	type args = store.IncrEXArgs[string]
	for want, err := range map[error]error{
		store.ErrNotFloat:        errOf(db.IncrEXDecimal("k", args{By: "1", UBound: store.Some("many")})),
		store.ErrNotFinite:       errOf(db.IncrByDecimal("k", "1e4932")),
		store.ErrOverflow:        errOf(db.IncrEXDecimal("k", args{By: "0", UBound: store.Some("-1e4932"), Saturate: true})),
		store.ErrInvalidArgument: errOf(db.IncrEXFloat("k", store.IncrEXArgs[float64]{LBound: store.Some(math.NaN())})),
	} {
		require.ErrorIs(t, err, want)
	}
	assert.Equal(t, "1e4932", must(db.Get("k")))
}

func ExampleDB_IncrByDecimal() {
	db, _ := store.Open(store.Options{})
	defer func() { _ = db.Close() }()

	_ = db.Set("total", "9007199254740993", 0) // no float64 holds this
	total, _ := db.IncrByDecimal("total", "0.5")
	fmt.Println(total)
	// Output: 9007199254740993.5
}
