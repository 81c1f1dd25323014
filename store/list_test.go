package store_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store"
)

func listItems(n int) []string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf("item:%011d", i)
	}
	return items
}

func TestListKeepsItsTTLThroughConversionsAndRotation(t *testing.T) {
	db := open(t, store.Options{})
	must(db.RPush("l", "a"))
	must(db.Expire("l", time.Hour))
	must(db.RPush("l", listItems(1000)...))
	assert.Equal(t, "quicklist", must(db.ObjectEncoding("l")))
	require.NoError(t, db.LTrim("l", 0, 0))
	assert.Equal(t, "listpack", must(db.ObjectEncoding("l")))
	assert.Equal(t, "a", must(db.RPopLPush("l", "l")))
	_, hasTTL, err := db.TTL("l")
	require.NoError(t, err)
	assert.True(t, hasTTL)

	assert.Equal(t, "a", must(db.LPop("l")))
	assert.Zero(t, must(db.Exists("l")))
	assert.NoError(t, store.Audit(db))
}

func TestAMoveIsOneChange(t *testing.T) {
	db := open(t, store.Options{})
	must(db.RPush("from", "a", "b"))
	before := db.Stats().Changes
	must(db.RPopLPush("from", "to"))
	assert.Equal(t, before+1, db.Stats().Changes)
}

func TestFailedListCommandsChangeNothing(t *testing.T) {
	db := open(t, store.Options{MaxKeys: 2})
	must(db.RPush("l", "a", "b"))
	require.NoError(t, db.Set("text", "v", 0))

	assert.ErrorIs(t, errOf(db.RPopLPush("l", "text")), store.ErrWrongType)
	assert.ErrorIs(t, errOf(db.RPopLPush("l", "third")), store.ErrOOM)
	assert.ErrorIs(t, errOf(db.RPopLPush("missing", "text")), store.ErrNotFound)
	assert.ErrorIs(t, errOf(db.LPush("l")), store.ErrInvalidArgument)
	assert.ErrorIs(t, db.LSet("l", 2, strings.Repeat("x", 9000)), store.ErrIndexOutOfRange)
	assert.ErrorIs(t, db.LSet("missing", 0, "x"), store.ErrNotFound)
	_, _, err := db.LMPop("LEFT", 1)
	assert.ErrorIs(t, err, store.ErrInvalidArgument)

	assert.Equal(t, []string{"a", "b"}, must(db.LRange("l", 0, -1)))
	assert.Equal(t, "listpack", must(db.ObjectEncoding("l")))
}

func TestMovingALastItemNeedsNoRoomForAKey(t *testing.T) {
	for _, policy := range []store.Policy{store.NoEviction, store.AllKeysLRU} {
		db := open(t, store.Options{MaxKeys: 2, Policy: policy})
		must(db.RPush("jobs", "a"))
		require.NoError(t, db.Set("text", "v", 0))
		assert.ErrorIs(t, errOf(db.RPopLPush("jobs", "text")), store.ErrWrongType)
		assert.NoError(t, errOf(db.RPopLPush("jobs", "running")))
		assert.ElementsMatch(t, []string{"running", "text"}, must(db.Keys("*")))
		assert.NoError(t, store.Audit(db))
	}
}

func TestFullStoreCanDrainAList(t *testing.T) {
	db := open(t, store.Options{MaxMemory: 1 << 20})
	var err error
	pushed := 0
	for ; err == nil; pushed++ {
		_, err = db.RPush("l", strings.Repeat("x", 100))
	}
	require.ErrorIs(t, err, store.ErrOOM)
	for range pushed - 1 {
		must(db.LPop("l"))
	}
	assert.Zero(t, must(db.DBSize()))
	assert.NoError(t, store.Audit(db))
}

func TestConcurrentListMovesLoseNothing(t *testing.T) {
	db := open(t, store.Options{})
	items := listItems(600)
	must(db.RPush("0", items...))
	parallel(4, func(worker int) {
		for i := range 2000 {
			from, to := strconv.Itoa((i/400+worker)%2), strconv.Itoa(i%3%2)
			if _, err := db.RPopLPush(from, to); err != nil {
				assert.ErrorIs(t, err, store.ErrNotFound)
			}
		}
	})
	all := append(must(db.LRange("0", 0, -1)), must(db.LRange("1", 0, -1))...)
	slices.Sort(all)
	assert.Equal(t, items, all)
	assert.NoError(t, store.Audit(db))
}

func TestLRangeSeqHoldsNoLock(t *testing.T) {
	db := open(t, store.Options{})
	for _, n := range []int{1, 512, 1300} {
		key, want := keyN(n), listItems(n)
		must(db.RPush(key, want...))
		var got []string
		for item, err := range db.LRangeSeq(key, 0, -1) {
			require.NoError(t, err)
			require.NoError(t, db.LSet(key, int64(len(got)), "overwritten.item"))
			got = append(got, item)
		}
		assert.Equal(t, want, got)
	}
}

func TestLRangeSeqEndsThoughTheListGrows(t *testing.T) {
	for _, r := range [][2]int64{{0, -1}, {3, 1026}, {-600, -2}, {5, 4}, {2000, 3000}, {math.MinInt64, math.MaxInt64}} {
		db := open(t, store.Options{})
		must(db.RPush("l", listItems(1300)...))
		want, got := must(db.LRange("l", r[0], r[1])), []string{}
		for item, err := range db.LRangeSeq("l", r[0], r[1]) {
			require.NoError(t, err)
			require.Less(t, len(got), len(want))
			must(db.RPush("l", item))
			got = append(got, item)
		}
		assert.Equal(t, want, got, r)
	}
}

func Example_workQueue() {
	db, _ := store.Open(store.Options{})
	defer func() { _ = db.Close() }()

	_, _ = db.RPush("jobs", "resize", "upload")
	job, _ := db.LMove("jobs", "running", "LEFT", "RIGHT") // the job is never in neither list
	waiting, _ := db.LRange("jobs", 0, -1)
	done, _ := db.LRem("running", 1, job)
	fmt.Println(job, waiting, done)
	// Output: resize [upload] 1
}

func BenchmarkList(b *testing.B) {
	const item = "item:00000000005"
	for _, n := range []int{10, 300, 100_000} {
		for _, c := range []struct {
			name string
			run  func(db *store.DB)
		}{
			{"RPush+LPop", func(db *store.DB) { must(db.RPush("l", item)); must(db.LPop("l")) }},
			{"LPush+RPop", func(db *store.DB) { must(db.LPush("l", item)); must(db.RPop("l")) }},
			{"LIndex", func(db *store.DB) { must(db.LIndex("l", int64(n/2))) }},
			{"LRange100", func(db *store.DB) { must(db.LRange("l", 0, 99)) }},
			{"LPos", func(db *store.DB) { must(db.LPos("l", item, store.LPosArgs{})) }},
			{"LMoveAndBack", func(db *store.DB) { must(db.RPopLPush("l", "m")); must(db.RPopLPush("m", "l")) }},
		} {
			b.Run(fmt.Sprint(c.name, "/", n), func(b *testing.B) {
				db := open(b, store.Options{})
				must(db.RPush("l", listItems(n)...))
				for b.Loop() {
					c.run(db)
				}
			})
		}
	}
}

func BenchmarkListMemory(b *testing.B) {
	const total = 200_000
	for _, n := range []int{10, 100, 1000, total} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			items := listItems(n)
			for b.Loop() {
				db := must(store.Open(store.Options{}))
				base := testenv.LiveHeap()
				for i := range total {
					must(db.RPush(keyN(i/n), items[i%n]))
				}
				b.ReportMetric(float64(testenv.LiveHeap()-base)/total, "B/item")
				require.NoError(b, db.Close())
			}
		})
	}
}
