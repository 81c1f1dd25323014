package store_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/invariants"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/stream"
)

// lastEffects is a journal that keeps only what was appended since it was last asked.
type lastEffects struct{ bytes []byte }

func (j *lastEffects) Append(unit []byte, _, _ int) bridge.Position {
	j.bytes = append(j.bytes, unit...)
	return 1
}

func (*lastEffects) Wait(bridge.Position) error { return nil }
func (*lastEffects) Pace()                      {}
func (*lastEffects) Err() error                 { return nil }

// take returns the arguments, with a space between each two.
func (j *lastEffects) take() string {
	var words []string
	for line := range strings.SplitSeq(strings.TrimSuffix(string(j.bytes), "\r\n"), "\r\n") {
		if !strings.HasPrefix(line, "*") && !strings.HasPrefix(line, "$") {
			words = append(words, line)
		}
	}
	j.bytes = j.bytes[:0]
	return strings.Join(words, " ")
}

// openLarge returns a store with a large value of each type. Its clock stands still at 1800000000000.
func openLarge(t *testing.T, j bridge.Journal) *store.DB {
	db := open(t, store.Options{Now: new(manualClock).now})
	require.NoError(t, db.Set("string", strings.Repeat("x", 5000), 0))
	require.NoError(t, db.XGroupCreateMkStream("stream", "g", store.XAfter(store.XID{})))
	for i := range 600 {
		item := keyN(i)
		must(db.RPush("list", item))
		must(db.SAdd("set", item))
		must(db.HSet("hash", item, "1"))
		must(db.ZAdd("zset", store.Z{Score: float64(i), Member: item}))
		must(db.PFAdd("hll", item))
		must(db.BFAdd("bloom", item))
		must(db.CFAdd("cuckoo", item))
		must(db.XAdd(store.XAddArgs{Stream: "stream", ID: store.XID{Ms: 1}, AutoSeq: true, Values: []string{"f", item}}))
	}
	recovery := bridge.Recover(db)
	recovery.Settle()
	recovery.Finish(j)
	return db
}

// smallEdits are run in order on the store of openLarge.
var smallEdits = []struct {
	effect string
	edit   func(*store.DB)
}{
	{"APPEND string y", func(db *store.DB) { must(db.Append("string", "y")) }},
	{"SETRANGE string 7 y", func(db *store.DB) { must(db.SetRange("string", 7, "y")) }},
	{"SETBIT string 0 1", func(db *store.DB) { must(db.SetBit("string", 0, 1)) }},
	{"", func(db *store.DB) { must(db.SetBit("string", 0, 1)) }},
	{"BITFIELD string SET u4 80000 0", func(db *store.DB) {
		must(db.BitField("string", store.BitField{Offset: 80000, Width: 4}.IncrBy(99, store.OverflowFail)))
	}},
	{"SET float 0.30000000000000004", func(db *store.DB) { must(db.IncrByFloat("float", 0.30000000000000004)) }},
	{"PFADD hll a b", func(db *store.DB) { must(db.PFAdd("hll", "a", "b")) }},
	{"PFCOUNT hll", func(db *store.DB) { must(db.PFCount("hll")) }},
	{"", func(db *store.DB) { must(db.PFCount("hll")) }},
	{"LPUSH list a b", func(db *store.DB) { must(db.LPush("list", "a", "b")) }},
	{"MULTI RPUSH other b LPOP list EXEC", func(db *store.DB) { must(db.LMove("list", "other", "LEFT", "RIGHT")) }},
	{"", func(db *store.DB) { must(0, db.LTrim("list", 0, -1)) }},
	{"", func(db *store.DB) { must(db.SAdd("set", keyN(1))) }},
	{"HSET hash key:1 3", func(db *store.DB) { must(db.HIncrBy("hash", keyN(1), 2)) }},
	{"HPEXPIREAT hash 1800000001000 FIELDS 1 key:1", func(db *store.DB) { must(db.HExpire("hash", time.Second, "key:1", "none")) }},
	{"HSETEX hash KEEPTTL FIELDS 1 key:1 3.5", func(db *store.DB) { must(db.HIncrByFloat("hash", keyN(1), 0.5)) }},
	{"ZADD zset 1e+300 key:2", func(db *store.DB) {
		must(db.ZAddGT("zset", store.Z{Score: -1, Member: "key:1"}, store.Z{Score: 1e300, Member: "key:2"}))
	}},
	{"ZREMRANGEBYRANK zset 2 299", func(db *store.DB) { must(db.ZRemRangeByScore("zset", store.Incl(3), store.Incl(300))) }},
	{"BF.MADD bloom new", func(db *store.DB) { must(db.BFAdd("bloom", "new")) }},
	{"CF.INSERT cuckoo NOCREATE ITEMS new", func(db *store.DB) { must(db.CFAdd("cuckoo", "new")) }},
	{"MULTI XADD stream 1800000000000-0 f v XTRIM stream MINID 1-100 EXEC", func(db *store.DB) {
		must(db.XAdd(store.XAddArgs{Stream: "stream", Values: []string{"f", "v"}, Trim: stream.MaxLen(450).Approximately()}))
	}},
	{
		"MULTI XGROUP CREATECONSUMER stream g c XCLAIM stream g c 0 1-100 1-101 TIME 1800000000000 RETRYCOUNT 1 FORCE JUSTID " +
			"XGROUP SETID stream g 1-101 ENTRIESREAD 102 EXEC",
		func(db *store.DB) {
			must(db.XReadGroup(context.Background(), store.XReadGroupArgs{Group: "g", Consumer: "c", Streams: []string{"stream"}, From: []store.XStart{store.XNew()}, Count: 2}))
		},
	},
	{"COPY set copy DB 0 REPLACE", func(db *store.DB) { must(db.Copy("set", "copy", 0, false)) }},
	{"RENAME copy moved", func(db *store.DB) { must(0, db.Rename("copy", "moved")) }},
	{"MOVE moved 1", func(db *store.DB) { must(db.Move("moved", 1)) }},
	{"SET imported text PXAT 1900000000000", func(db *store.DB) {
		must(0, db.Import("imported", object.NewString("text"), time.Unix(1_900_000_000, 0)))
	}},
}

func TestSmallEditsHaveSmallEffects(t *testing.T) {
	j := new(lastEffects)
	db := openLarge(t, j)
	for _, step := range smallEdits {
		step.edit(db)
		assert.Equal(t, step.effect, j.take())
	}
}

func TestEffectsAllocateNothing(t *testing.T) {
	if invariants.Enabled {
		t.Skip("the checks allocate")
	}
	j := &lastEffects{make([]byte, 0, 1<<20)}
	plain, logged := openLarge(t, nil), openLarge(t, j)
	field := store.BitField{Width: 9, Signed: true}
	read := store.XReadGroupArgs{Group: "g", Consumer: "c", Streams: []string{"stream"}, From: []store.XStart{store.XNew()}, Count: 2}
	for name, write := range map[string]func(db *store.DB, i int64, item string){
		"SET":    func(db *store.DB, _ int64, item string) { must(0, db.Set("k", item, time.Hour)) },
		"APPEND": func(db *store.DB, _ int64, item string) { must(db.Append("string", item)) },
		"SETBIT": func(db *store.DB, i int64, _ string) { must(db.SetBit("string", 9, int(i%2))) },
		"BITFIELD": func(db *store.DB, _ int64, _ string) {
			must(db.BitField("string", field.IncrBy(1, store.OverflowWrap)))
		},
		"PFADD":     func(db *store.DB, _ int64, item string) { must(db.PFAdd("hll", item)) },
		"RPUSH":     func(db *store.DB, _ int64, item string) { must(db.RPush("list", item, item)) },
		"LPOP":      func(db *store.DB, _ int64, _ string) { must(db.LPop("list")) },
		"SADD":      func(db *store.DB, _ int64, item string) { must(db.SAdd("set", item)) },
		"SREM":      func(db *store.DB, _ int64, _ string) { must(db.SPop("set")) },
		"HSET":      func(db *store.DB, i int64, _ string) { must(db.HIncrBy("hash", "n", i)) },
		"HPEXPIRE":  func(db *store.DB, _ int64, _ string) { must(db.HExpire("hash", time.Hour, "key:1")) },
		"ZADD":      func(db *store.DB, _ int64, _ string) { must(db.ZIncrBy("zset", 0.1, "key:1")) },
		"BF.MADD":   func(db *store.DB, _ int64, item string) { must(db.BFAdd("bloom", item)) },
		"CF.INSERT": func(db *store.DB, _ int64, item string) { must(db.CFAdd("cuckoo", item)) },
		"XCLAIM":    func(db *store.DB, _ int64, _ string) { must(db.XReadGroup(t.Context(), read)) },
		"XADD": func(db *store.DB, _ int64, item string) {
			must(db.XAdd(store.XAddArgs{Stream: "capped", Values: []string{"f", item}, Trim: stream.MaxLen(5)}))
		},
	} {
		allocations := func(db *store.DB) float64 {
			i := int64(0)
			return testing.AllocsPerRun(100, func() { i++; write(db, i, keyN(1000+int(i))) })
		}
		assert.LessOrEqual(t, allocations(logged), allocations(plain), name)
		assert.Contains(t, j.take(), name)
	}
}

func TestImportRefusesAFieldDeadlineThatNoLogCouldHold(t *testing.T) {
	h := object.NewHash(object.DefaultConfig())
	h.Set("f", "v")
	h.SetDeadline("f", store.MaxFieldDeadline+1)
	require.ErrorIs(t, open(t, store.Options{}).Import("h", h, time.Time{}), store.ErrInvalidArgument)
}
