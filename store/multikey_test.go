package store_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
)

// The store is large enough to prefetch, and the lists of keys lie on both sides of a batch.
func TestCommandsOnManyKeysMatchAMap(t *testing.T) {
	const size = 20_000
	for _, opts := range []store.Options{{}, {MaxKeys: 2 * size}} {
		db, rng, model := open(t, opts), rand.New(rand.NewPCG(1, 0)), map[string]string{}
		fill(t, db, 0, size, "0", 0)
		for i := range size {
			model[keyN(i)] = "0"
		}
		for range 200 {
			var (
				keys, pairs []string
				values      []store.Maybe[string]
				present     int64
			)
			for range 1 + rng.IntN(40) {
				key := keyN(rng.IntN(200))
				value, ok := model[key]
				if keys, values = append(keys, key), append(values, store.Maybe[string]{Value: value, OK: ok}); ok {
					present++
				}
				pairs = append(pairs, key, strconv.Itoa(rng.IntN(1000)))
			}
			require.Equal(t, values, must(db.MGet(keys...)))
			require.Equal(t, present, must(db.Touch(keys...)))
			must(db.RPush("list", keys...))
			require.Equal(t, values, must(db.SortValues("list", store.Sort{By: "nosort", Get: []string{"*"}})))
			must(db.Del("list"))
			if before := len(model); rng.IntN(2) == 0 {
				for _, key := range keys {
					delete(model, key)
				}
				require.EqualValues(t, before-len(model), must(db.Del(keys...)))
				continue
			}
			require.Equal(t, present == 0, must(db.MSetNX(pairs...)))
			require.NoError(t, db.MSet(pairs...))
			for pair := range slices.Chunk(pairs, 2) {
				model[pair[0]] = pair[1]
			}
		}
		require.NoError(t, store.Audit(db))
	}
}

func TestReusingARecordLeavesReturnedStringsAlone(t *testing.T) {
	db, rng := open(t, store.Options{}), rand.New(rand.NewPCG(2, 0))
	for range 100 {
		key, value := "a", strings.Repeat("v", 1+rng.IntN(1<<rng.IntN(14)))
		require.NoError(t, db.Set(key, value, 0))
		var got, want []string
		for i := range 30 {
			switch rng.IntN(8) {
			case 0:
				got, want = append(got, must(db.GetRange(key, 1, -1))), append(want, value[1:])
			case 1:
				got, want = append(got, must(db.RandomKey())), append(want, key)
			case 2:
				must(db.Expire(key, time.Hour))
			case 3:
				must(db.Persist(key))
			case 4:
				next := strings.Repeat("k", rng.IntN(12)) + strconv.Itoa(i)
				require.NoError(t, db.Rename(key, next))
				key = next
			case 5:
				must(db.SetRange(key, int64(len(value)+2), "x"))
				value += "\x00\x00x"
			default:
				value += strconv.Itoa(i)
				require.EqualValues(t, len(value), must(db.Append(key, strconv.Itoa(i))))
			}
		}
		require.NoError(t, store.Audit(db))
		require.Equal(t, append(want, value), append(got, must(db.GetDel(key))))
	}
}

func TestReusingARecordLeavesReturnedFieldsAlone(t *testing.T) {
	db := open(t, store.Options{})
	for size := range 64 { // some of which leave slack
		value := strings.Repeat("0123456789", 7)[:size]
		for _, c := range []struct {
			read func() string
			want string
		}{
			{func() string { return must(db.RandomKey()) }, "key"},
			{func() string { return must(db.HGet("key", "field")) }, value},
			{func() string { return must(db.HVals("key"))[0] }, value},
		} {
			must(db.HSet("key", "field", value))
			got := c.read()
			must(db.Expire("key", time.Hour))
			require.NoError(t, db.Rename("key", "other"))
			require.Equal(t, c.want, got)
			must(db.Persist("other"))
			require.Equal(t, c.want, got)
			must(db.Del("other"))
		}
	}
}
