package store_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

func ExampleDB_HExpire() {
	now := time.Unix(1_800_000_000, 0)
	db, _ := store.Open(store.Options{Now: func() time.Time { return now }, LazyExpiry: true})
	defer func() { _ = db.Close() }()

	_, _ = db.HSet("user:1", "name", "Ada", "code", "4711")
	statuses, _ := db.HExpire("user:1", time.Minute, "code", "token")
	fmt.Println(statuses[0] == store.FieldUpdated, statuses[1] == store.FieldMissing)

	expiries, _ := db.HTTL("user:1", "code")
	fmt.Println(expiries[0].TTL)
	// Output:
	// true true
	// 1m0s
}

// eachHashEncoding runs a test with thresholds that give a listpackex, and then a hashtable.
func eachHashEncoding(t *testing.T, test func(t *testing.T, opts store.Options)) {
	for name, entries := range map[string]int{"listpackex": 512, "hashtable": 0} {
		opts := store.Options{Encodings: object.DefaultConfig()}
		opts.Encodings.HashMaxListpackEntries = entries
		t.Run(name, func(t *testing.T) { test(t, opts) })
	}
}

func setFor(db *store.DB, key string, ttl time.Duration, pairs ...string) {
	must(db.HSetEXWithArgs(key, store.HSetEXOptions{TTL: ttl}, pairs...))
}

func TestExpiredFieldIsHiddenBeforeItIsSwept(t *testing.T) {
	exported := func(db *store.DB, key string) bool {
		value, _, _ := db.Export(key)
		return value.(*object.Hash).Contains("f")
	}
	sees := map[string]func(*store.DB) bool{
		"HGet":         func(db *store.DB) bool { return errOf(db.HGet("h", "f")) == nil },
		"HMGet":        func(db *store.DB) bool { return must(db.HMGet("h", "kept", "f"))[1].OK },
		"HExists":      func(db *store.DB) bool { return must(db.HExists("h", "f")) },
		"HStrLen":      func(db *store.DB) bool { return must(db.HStrLen("h", "f")) > 0 },
		"HLen":         func(db *store.DB) bool { return must(db.HLen("h")) == 2 },
		"HGetAll":      func(db *store.DB) bool { return len(must(db.HGetAll("h"))) == 2 },
		"HGetAllSlice": func(db *store.DB) bool { return len(must(db.HGetAllSlice("h"))) == 4 },
		"HKeys":        func(db *store.DB) bool { return slices.Contains(must(db.HKeys("h")), "f") },
		"HVals":        func(db *store.DB) bool { return slices.Contains(must(db.HVals("h")), "7") },
		"HRandField":   func(db *store.DB) bool { return slices.Contains(must(db.HRandField("h", -99)), "f") },
		"HTTL":         func(db *store.DB) bool { return must(db.HTTL("h", "f"))[0].Exists },
		"HPersist":     func(db *store.DB) bool { return must(db.HPersist("h", "f"))[0] != store.FieldMissing },
		"HExpire":      func(db *store.DB) bool { return must(db.HExpire("h", time.Hour, "f"))[0] != store.FieldMissing },
		"HSet":         func(db *store.DB) bool { return must(db.HSet("h", "f", "new")) == 0 },
		"HSetNX":       func(db *store.DB) bool { return !must(db.HSetNX("h", "f", "new")) },
		"HDel":         func(db *store.DB) bool { return must(db.HDel("h", "f")) == 1 },
		"HGetDel":      func(db *store.DB) bool { return must(db.HGetDel("h", "f"))[0].OK },
		"HIncrBy":      func(db *store.DB) bool { return must(db.HIncrBy("h", "f", 1)) == 8 },
		"HIncrByFloat": func(db *store.DB) bool { return must(db.HIncrByFloat("h", "f", 1)) == 8 },
		"Export":       func(db *store.DB) bool { return exported(db, "h") },
		"Copy":         func(db *store.DB) bool { return must(db.Copy("h", "c", 0, true)) == 1 && exported(db, "c") },
		"HGetEX": func(db *store.DB) bool {
			return must(db.HGetEXWithArgs("h", store.HGetEXOptions{Persist: true}, "f"))[0].OK
		},
		"HSetEX": func(db *store.DB) bool {
			return must(db.HSetEXWithArgs("h", store.HSetEXOptions{FXX: true}, "f", "new"))
		},
		"HScan": func(db *store.DB) bool {
			page, _, _ := db.HScanNoValues("h", 0, "", 100)
			return slices.Contains(page, "f")
		},
		"Sort": func(db *store.DB) bool {
			must(db.RPush("list", "h"))
			return must(db.SortValues("list", store.Sort{By: "nosort", Get: []string{"*->f"}}))[0].OK
		},
		"Atomic": func(db *store.DB) (seen bool) {
			_ = db.Atomic([]string{"h"}, func(tx *store.Tx) error {
				seen = len(must(tx.HRandField("h", 5))) == 2 || errOf(tx.HGet("h", "f")) == nil
				return nil
			})
			return seen
		},
	}
	eachHashEncoding(t, func(t *testing.T, opts store.Options) {
		for name, sees := range sees {
			for _, late := range []time.Duration{0, time.Millisecond} {
				withoutSweeps(t, opts, func(t *testing.T, db *store.DB, clock *manualClock) {
					must(db.HSet("h", "kept", "v"))
					setFor(db, "h", time.Second, "f", "7")
					clock.advance(time.Second + late)
					assert.Equal(t, late == 0, sees(db), name)
					assert.NoError(t, store.Audit(db), name)
				})
			}
		}
	})
}

func TestSweeperFindsFieldsWhereverTheirHashGoes(t *testing.T) {
	eachHashEncoding(t, func(t *testing.T, opts store.Options) {
		synctest.Test(t, func(t *testing.T) {
			db := open(t, opts)
			for _, key := range []string{"renamed", "moved", "copied", "swapped", "given a TTL", "overwritten", "flushed"} {
				setFor(db, key, time.Second, "a", "1", "b", "2")
			}
			value, _, _ := db.Export("copied")
			require.NoError(t, db.Import("imported", value, time.Time{}))
			require.NoError(t, db.Rename("renamed", "anew"))
			require.NoError(t, db.Set("overwritten", strings.Repeat("x", 300), time.Minute))
			must(db.Expire("given a TTL", time.Hour))
			must(db.Copy("copied", "copy", 1, false))
			must(db.Move("moved", 1))
			must(db.Move("swapped", 2))
			must(db.Move("flushed", 4))
			require.NoError(t, db.SwapDB(2, 3))
			require.NoError(t, must(db.Select(4)).FlushDB())
			require.NoError(t, store.Audit(db))

			time.Sleep(2 * time.Second)
			assert.EqualValues(t, 1, db.Stats().Keys)
			assert.EqualValues(t, 7*2, db.Stats().ExpiredFields)
			assert.NoError(t, store.Audit(db))
		})
	})
}

func TestFieldExpiryIsTold(t *testing.T) {
	eachHashEncoding(t, func(t *testing.T, opts store.Options) {
		synctest.Test(t, func(t *testing.T) {
			var removals removalLog
			opts.KeyspaceEvents, opts.OnRemove = must(store.ParseEvents("KSgh")), removals.add
			db := open(t, opts)
			setFor(db, "h", time.Second, "a", "1")
			setFor(db, "h", 3*time.Second, "b", "2")
			sub, watch := must(db.PSubscribe("*")), must(db.Watch("h"))
			defer watch.Close()

			time.Sleep(2 * time.Second)
			assert.True(t, watch.Spoiled())
			assert.GreaterOrEqual(t, must(db.ObjectIdleTime("h")), time.Second, "a sweep is no use of the key")
			for _, want := range []string{"hexpired", "hexpired|1:a", "hexpired", "hexpired|1:b", "del"} {
				assert.Equal(t, want, must(sub.Receive(t.Context())).Payload)
			}
			synctest.Wait()
			assert.Len(t, removals.take(), 1)
		})
	})
}

func TestSweepOfALargeHashComesInSteps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const n = 20_000
		db := open(t, store.Options{KeyspaceEvents: must(store.ParseEvents("Kh"))})
		must(db.HSet("h", "kept", "v"))
		for i := range n {
			setFor(db, "h", time.Second, keyN(i), "v")
		}
		sub := must(db.PSubscribe("*"))
		for range n / 1000 {
			assert.Equal(t, "hexpired", must(sub.Receive(t.Context())).Payload)
		}
		synctest.Wait()
		assert.EqualValues(t, n, db.Stats().ExpiredFields)
		assert.Less(t, must(db.MemoryUsage("h")), int64(4096))
		assert.NoError(t, store.Audit(db))
	})
}

type modelField struct {
	value string
	until time.Time
}

func TestFieldTTLsAgainstModel(t *testing.T) {
	for seed := range uint64(4) {
		synctest.Test(t, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 7))
			opts := store.Options{Encodings: object.DefaultConfig(), MaxMemory: 1 << 20 * int64(seed%2)}
			opts.Encodings.HashMaxListpackEntries = 8
			db, models := open(t, opts), [3]map[string]modelField{{}, {}, {}}
			for step := range 1500 {
				i, field, ttl := rng.IntN(3), strconv.Itoa(rng.IntN(14)), time.Duration(1+rng.IntN(3000))*time.Millisecond
				key, model := keyN(i), models[i]
				maps.DeleteFunc(model, func(_ string, f modelField) bool { return !f.until.IsZero() && f.until.Before(time.Now()) })
				old, exists := model[field]
				switch rng.IntN(8) {
				case 0:
					require.Equal(t, !exists, must(db.HSet(key, field, "5")) == 1)
					model[field] = modelField{value: "5"}
				case 1, 2:
					setFor(db, key, ttl, field, "9")
					model[field] = modelField{"9", time.Now().Add(ttl)}
				case 3:
					model[field] = modelField{strconv.FormatInt(must(db.HIncrBy(key, field, 1)), 10), old.until}
				case 4:
					if must(db.HExpireWithArgs(key, ttl, store.HExpireArgs{LT: true}, field))[0] == store.FieldUpdated {
						require.True(t, exists && (old.until.IsZero() || time.Until(old.until) > ttl))
						model[field] = modelField{old.value, time.Now().Add(ttl)}
					}
				case 5:
					require.Equal(t, exists, must(db.HDel(key, field)) == 1)
					delete(model, field)
				case 6:
					time.Sleep(ttl / 10 / time.Millisecond * time.Millisecond)
					continue
				default:
					require.True(t, old.until.Equal(must(db.HTTL(key, field))[0].At))
				}
				want := map[string]string{}
				for field, f := range model {
					want[field] = f.value
				}
				require.Equal(t, want, must(db.HGetAll(key)))
				if step%20 == 0 {
					require.NoError(t, store.Audit(db))
				}
			}
		})
	}
}

func TestFieldTTLsUnderContention(t *testing.T) {
	db := open(t, store.Options{MaxMemory: 64 << 10, Policy: store.AllKeysLRU})
	parallel(4, func(worker int) {
		rng := rand.New(rand.NewPCG(uint64(worker), 8))
		for range 3000 {
			key, field := keyN(rng.IntN(300)), keyN(rng.IntN(20))
			setFor(db, key, time.Duration(1+rng.IntN(5))*time.Millisecond, field, strings.Repeat("v", rng.IntN(70)))
			must(db.HRandField(keyN(rng.IntN(300)), 2))
			must(db.HMGet(keyN(rng.IntN(300)), field))
			must(db.HExpire(key, time.Millisecond, keyN(0), keyN(1)))
		}
	})
	assert.LessOrEqual(t, db.Stats().UsedMemory, int64(64<<10))
	assert.NoError(t, store.Audit(db))
}

func TestFieldTTLArgumentsAreChecked(t *testing.T) {
	db := open(t, store.Options{})
	must(db.HSet("h", "f", "v"))
	for _, err := range []error{
		errOf(db.HExpire("h", -1, "f")),
		errOf(db.HExpire("h", time.Second)),
		errOf(db.HExpireAt("h", time.UnixMilli(store.MaxFieldDeadline+1), "f")),
		errOf(db.HExpireWithArgs("h", time.Second, store.HExpireArgs{XX: true, GT: true}, "f")),
		errOf(db.HTTL("h")),
		errOf(db.HGetEXWithArgs("h", store.HGetEXOptions{TTL: time.Second, Persist: true}, "f")),
		errOf(db.HSetEXWithArgs("h", store.HSetEXOptions{FNX: true, FXX: true}, "f", "w")),
		errOf(db.HSetEXWithArgs("h", store.HSetEXOptions{TTL: -1}, "f", "w")),
		errOf(db.HSetEXWithArgs("h", store.HSetEXOptions{}, "f")),
	} {
		assert.ErrorIs(t, err, store.ErrInvalidArgument)
	}
	assert.Equal(t, "listpack", must(db.ObjectEncoding("h")))

	watch := must(db.Watch("h"))
	defer watch.Close()
	assert.Equal(t, []store.FieldStatus{store.FieldMissing}, must(db.HExpire("h", time.Second, "other")))
	assert.False(t, watch.Spoiled())
	assert.Equal(t, []store.FieldStatus{store.FieldDeleted}, must(db.HExpireAt("h", time.Time{}, "f")))
	assert.Zero(t, must(db.Exists("h")))
}

func TestKeyOutlivesAnExpiredFieldThatIsSetAgain(t *testing.T) {
	withoutSweeps(t, store.Options{KeyspaceEvents: must(store.ParseEvents("Khg"))}, func(t *testing.T, db *store.DB, clock *manualClock) {
		must(db.HSetEXWithArgs("h", store.HSetEXOptions{TTL: time.Second}, "f", "old"))
		must(db.Expire("h", time.Hour))
		clock.advance(time.Minute)
		sub := must(db.PSubscribe("*"))
		assert.True(t, must(db.HSetEXWithArgs("h", store.HSetEXOptions{FNX: true, TTL: time.Second}, "f", "new")))
		for _, want := range []string{"hexpired", "hset", "hexpire"} {
			assert.Equal(t, want, must(sub.Receive(t.Context())).Payload)
		}
		ttl, _, _ := db.TTL("h")
		assert.Equal(t, 59*time.Minute, ttl)
		assert.NoError(t, store.Audit(db))
	})
}
