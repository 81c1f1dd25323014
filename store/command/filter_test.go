package command_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/server"
)

func plainStore(tb testing.TB) *store.DB {
	db, err := store.Open(store.Options{})
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, db.Close()) })
	return db
}

// dialled returns a go-redis client of an empty store.
func dialled(t *testing.T, protocol int) *redis.Client {
	srv := server.New(plainStore(t), server.Options{})
	client := redis.NewClient(&redis.Options{Dialer: srv.Dial, Protocol: protocol})
	t.Cleanup(func() { _, _ = client.Close(), srv.Close() })
	return client
}

func resultOf[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestGoRedisReadsFilterReplies(t *testing.T) {
	for _, protocol := range []int{2, 3} {
		t.Run(strconv.Itoa(protocol), func(t *testing.T) {
			r, ctx := dialled(t, protocol), t.Context()
			require.NoError(t, r.BFReserveExpansion(ctx, "b", 0.001, 2, 3).Err())
			assert.True(t, resultOf(r.BFAdd(ctx, "b", "x").Result()))
			assert.Equal(t, []bool{false, true, true}, resultOf(r.BFMAdd(ctx, "b", "x", "y", "z").Result()))
			info := resultOf(r.BFInfo(ctx, "b").Result())
			assert.Equal(t, redis.BFInfo{Capacity: 8, Size: info.Size, Filters: 2, ItemsInserted: 3, ExpansionRate: 3}, info)
			assert.Equal(t, redis.BFInfo{Filters: 2}, resultOf(r.BFInfoFilters(ctx, "b").Result()))
			assert.Equal(t, []bool{true}, resultOf(r.BFInsert(ctx, "n", &redis.BFInsertOptions{Capacity: 5, Error: 0.1, NonScaling: true}, 1).Result()))
			assert.Zero(t, resultOf(r.BFInfoExpansion(ctx, "n").Result()))

			require.NoError(t, r.CFReserveWithArgs(ctx, "c", &redis.CFReserveOptions{Capacity: 1000, BucketSize: 4, MaxIterations: 9, Expansion: 3}).Err())
			assert.Equal(t, []bool{true, true}, resultOf(r.CFInsert(ctx, "c", nil, "x", "x").Result()))
			assert.Equal(t, []int64{0, 1}, resultOf(r.CFInsertNX(ctx, "c", &redis.CFInsertOptions{NoCreate: true}, "x", "y").Result()))
			assert.False(t, resultOf(r.CFAddNX(ctx, "c", "y").Result()))
			assert.True(t, resultOf(r.CFDel(ctx, "c", "y").Result()))
			cuckoo := resultOf(r.CFInfo(ctx, "c").Result())
			assert.Equal(t, redis.CFInfo{
				Size: cuckoo.Size, NumBuckets: 256, NumFilters: 1, NumItemsInserted: 2, NumItemsDeleted: 1, BucketSize: 4, ExpansionRate: 4, MaxIteration: 9,
			}, cuckoo)

			for d := resultOf(r.BFScanDump(ctx, "b", 0).Result()); d.Iter != 0; d = resultOf(r.BFScanDump(ctx, "b", d.Iter).Result()) {
				require.NoError(t, r.BFLoadChunk(ctx, "b2", d.Iter, d.Data).Err())
			}
			for d := resultOf(r.CFScanDump(ctx, "c", 0).Result()); d.Iter != 0; d = resultOf(r.CFScanDump(ctx, "c", d.Iter).Result()) {
				require.NoError(t, r.CFLoadChunk(ctx, "c2", d.Iter, d.Data).Err())
			}
			assert.Equal(t, []bool{true, false}, resultOf(r.BFMExists(ctx, "b2", "z", "other").Result()))
			assert.EqualValues(t, 3, resultOf(r.BFCard(ctx, "b2").Result()))
			assert.Equal(t, []bool{true, false}, resultOf(r.CFMExists(ctx, "c2", "x", "y").Result()))
			assert.EqualValues(t, 2, resultOf(r.CFCount(ctx, "c2", "x").Result()))
		})
	}
}

// flatText spells a reply on one line.
func flatText(r command.Reply) string {
	if r.IsNull() {
		return "nil"
	}
	if r.Len() == 0 {
		return r.Text()
	}
	var items []string
	for item := range r.All() {
		items = append(items, flatText(item))
	}
	return "[" + strings.Join(items, " ") + "]"
}

func TestFilterTexts(t *testing.T) {
	db := plainStore(t)
	for line := range strings.Lines(`SET s v > OK
BF.RESERVE b x 1 > ERR bad error rate
BF.RESERVE b 1 1 > ERR error rate must be in the range (0.000000, 1.000000)
BF.RESERVE b 1e-12 1 > ERR error rate must be at least 1e-09
BF.RESERVE b 0.1 x > ERR bad capacity
BF.RESERVE b 0.1 0 > ERR capacity must be in the range [1, 1073741824]
BF.RESERVE b 0.1 1 EXPANSION > ERR no expansion
BF.RESERVE b 0.1 1 EXPANSION x > ERR bad expansion
BF.RESERVE b 0.1 1 EXPANSION 32769 > ERR expansion must be in the range [0, 32768]
BF.RESERVE b 0.1 1 NONSCALING EXPANSION 2 > Nonscaling filters cannot expand
BF.RESERVE b 0.1 1 a b c d > ERR wrong number of arguments for 'bf.reserve' command
BF.RESERVE b 0.001 1073741824 > ERR could not create filter: it would pass 512 MiB
BF.RESERVE b 0.001 2 expansion 0 > OK
BF.RESERVE b 0.001 2 > ERR item exists
BF.MADD b 1 2 3 4 > [1 1 ERR non scaling filter is full]
BF.ADD b 3 > ERR non scaling filter is full
BF.INFO b expansion > [nil]
BF.INFO b other > Invalid information value
BF.INFO none > ERR not found
BF.CARD none > 0
BF.INSERT none NOCREATE ITEMS a > ERR not found
BF.INSERT none other ITEMS a > Unknown argument received
BF.INSERT none NOCREATE ITEMS > ERR wrong number of arguments for 'bf.insert' command
BF.INSERT none NOCREATE CAPACITY > ERR wrong number of arguments for 'bf.insert' command
BF.INSERT none CAPACITY 0 ITEMS a > Bad capacity
BF.INSERT none ERROR 2 ITEMS a > Bad error rate
BF.INSERT none EXPANSION -1 ITEMS a > Bad expansion
BF.ADD s a > WRONGTYPE Operation against a key holding the wrong kind of value
BF.MEXISTS s a b > [0 0]
BF.SCANDUMP b x > Second argument must be numeric
BF.LOADCHUNK none 1 x > ERR received bad data
CF.RESERVE c x > Bad capacity
CF.RESERVE c 7 BUCKETSIZE 4 > Capacity must be in the range [2 * BUCKETSIZE, 1073741824]
CF.RESERVE c 8 BUCKETSIZE x > Couldn't parse BUCKETSIZE
CF.RESERVE c 8 MAXITERATIONS 0 > MAXITERATIONS: value must be in the range [1, 65535]
CF.RESERVE c 8 EXPANSION > ERR wrong number of arguments for 'cf.reserve' command
CF.RESERVE c 4 EXPANSION 0 > OK
CF.INSERT c ITEMS a a a a a > [1 1 1 1 -1]
CF.INSERT c CAPACITY 3 ITEMS a > Capacity must be in the range [cf-bucket-size * 2, 1073741824]
CF.ADD c b > Filter is full
CF.DEL none a > Not found
CF.COUNT b a > 0
CF.EXISTS s a > 0
CF.SCANDUMP c 99 > [0 nil]
CF.LOADCHUNK c 0 x > Invalid position
CF.LOADCHUNK c 1 x > Invalid header
CF.LOADCHUNK c 99 x > Couldn't load chunk!
EXISTS none > 0`) {
		call, want, _ := strings.Cut(strings.TrimSpace(line), " > ")
		reply, _ := command.Do(t.Context(), db, strings.Fields(call)...)
		assert.Equal(t, want, flatText(reply), call)
	}
}
