package command_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

// splitCalls reads calls with a semicolon between each two.
func splitCalls(text string) (calls [][]string) {
	for call := range strings.SplitSeq(text, ";") {
		calls = append(calls, strings.Fields(call))
	}
	return calls
}

// rareEpisodes are those that random calls seldom make. A second passes before each call, and nothing is swept.
var rareEpisodes = map[string]string{
	"a key outlives its last field":   "HSETEX h PX 1500 FIELDS 2 a 1 b 2; EXPIRE h 900; HSETEX h KEEPTTL FIELDS 2 a 3 b 4",
	"a field is saved in time":        "HSETEX h PX 2500 FIELDS 2 a 1 b 2; HPERSIST h FIELDS 1 a; HGETEX h PERSIST FIELDS 1 b",
	"a write meets an expired field":  "HSET h z 0; HSETEX h PX 5 FIELDS 2 a 1 b 2; HINCRBY h a 7; HSETNX h b 8",
	"a read takes the last field":     "HSETEX h PX 1500 FIELDS 1 a 1; EXPIRE h 900; HGET h a; HSET h b 1",
	"a group has read more than all":  "XADD s 1 a 1; XADD s 2 a 1; XGROUP CREATE s g 1 ENTRIESREAD 2; XREADGROUP GROUP g c STREAMS s >",
	"a history has a deleted entry":   "XADD s 1 a 1; XADD s 2 a 1; XGROUP CREATE s g 0; XREADGROUP GROUP g c STREAMS s >; XDEL s 1; XREADGROUP GROUP g c STREAMS s 0",
	"a trim passes a pending entry":   "XADD s 1 a 1; XADD s 2 a 1; XADD s 3 a 1; XGROUP CREATE s g 2; XCLAIM s g c 0 1 FORCE; XTRIM s MAXLEN 0 ACKED",
	"a sketch is edited as a string":  "PFADD p a b c d e f g h i j k l m n o p; APPEND p x; PFADD p q; PFADD r a b c d e f g h i j k l m n o p; SETRANGE r 17 x",
	"a failed BITFIELD pads a string": "BITFIELD b OVERFLOW FAIL INCRBY u2 100 7",
}

func runRare(t *testing.T, text string) (want contents, log []byte, v view) {
	tr := trial{opts: store.Options{LazyExpiry: true}, start: time.Now().Add(-20 * time.Second), step: func() time.Duration { return time.Second }}
	want = tr.run(t, splitCalls(text), func() view { return view{Now: tr.end} })
	require.NotEmpty(t, want)
	return want, tr.log, view{Now: tr.end}
}

func TestEffectsOfRareEpisodes(t *testing.T) {
	for name, text := range rareEpisodes {
		want, log, v := runRare(t, text)
		requireSame(t, want, replayLog(t, log, otherEncodings(false), time.Now(), v), log, name)
	}
}

func TestEffectsOfImport(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	db, log := openLogged(t, store.Options{LazyExpiry: true, Now: func() time.Time { return now }})
	defer func() { require.NoError(t, db.Close()) }()
	for _, args := range splitCalls("SET string a; RPUSH list a; SADD set a; ZADD zset 1 a; HSETEX hash EX 5 FIELDS 1 a 1; " +
		"XADD stream IDMP p i * a 1; XGROUP CREATE stream g 0; XREADGROUP GROUP g c STREAMS stream >; BF.ADD bloom a; CF.ADD cuckoo a") {
		_, err := command.Do(t.Context(), db, args...)
		require.NoError(t, err)
	}
	keys, err := db.Keys("*")
	require.NoError(t, err)
	for _, key := range keys {
		value, _, err := db.Export(key)
		require.NoError(t, err)
		require.NoError(t, db.Import("new "+key, value, now.Add(time.Hour)))
	}
	require.NoError(t, db.Import("blank bloom", new(object.Bloom), time.Time{}))
	require.NoError(t, db.Import("blank cuckoo", new(object.Cuckoo), time.Time{}))
	require.NoError(t, db.Import("list", object.NewList(object.DefaultConfig()), time.Time{}))
	require.NoError(t, db.Import("set", object.NewString("a"), now.Add(-time.Hour)))
	_, err = db.BFAdd("blank bloom", "a")
	require.NoError(t, err)

	v := view{Now: now.UnixMilli(), Receipts: now.UnixMilli()}
	want := v.OfStore(t, db)
	require.Len(t, want, 2*len(keys))
	requireSame(t, want, replayLog(t, log.all(), otherEncodings(false), now.AddDate(1, 0, 0), v), log.all(), "")
}

// Redis logs these forms, and refuses them from a client. On replay it drops the last entry, which marrow keeps.
func TestEffectsOnlyInRedisLogs(t *testing.T) {
	var log []byte
	calls := splitCalls("XADD s IDMP p i 1000-0 a 1; XADD s IDMP p i * a 2; XADD s MAXLEN = 5 LIMIT 9 IDMP p i 900000-0 a 3")
	db, _ := openLogged(t, store.Options{})
	defer func() { require.NoError(t, db.Close()) }()
	for i, args := range calls {
		_, err := command.Do(t.Context(), db, args...)
		require.Equal(t, i != 1, err != nil)
		log = command.Strings(args...).AppendRESP(log, 2)
	}
	require.Equal(t, contents{"0 s": `stream until 0
last 900000-0, deleted 0-0, added 2, window {1m40s 100}, recorded 2
1000-0 ["a" "1"]
900000-0 ["a" "3"]
receipt "p" "i" 900000-0`}, replayLog(t, log, object.Config{}, time.Now(), view{Receipts: 100_000}))
}
