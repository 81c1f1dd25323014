package persist_test

// Each folder in testdata/fixtures was written by a version of marrow, and every later one must open it.
// Never write one again. When a format changes, add another:
//
//	go test ./store/persist -run Fixture -fixture v2

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/difftest"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/persist"
)

var newFixture = flag.String("fixture", "", "first write a fixture with this `name`")

// fixtureWrites make every type in each of its encodings, under tiny thresholds.
var fixtureWrites = []string{
	"SET text hello\r\n\x00\xff", "INCRBY number -42", "SETRANGE long 60 end", "SET later soon PXAT 7258118400000",
	"RPUSH list a 2", "RPUSH biglist a b c d e f g h i j k l m", "LPOP biglist",
	"SADD integers 1 70000", "SADD set a b", "SADD bigset a b c d e", "SUNIONSTORE union integers set",
	"ZADD zset 1.5 a -inf b", "ZADD bigzset 1 a 2 b 3 c 4 d 5 e", "GEOADD places 13.361389 38.115556 Palermo",
	"HSET hash a 1", "HSET bighash a 1 b 2 c 3 d 4 e 5", "PEXPIREAT hash 7258118400001",
	"HSET fields a 1 b 2", "HPEXPIREAT fields 7258118400002 FIELDS 1 a",
	"HSET bigfields a 1 b 2 c 3 d 4 e 5", "HPEXPIREAT bigfields 7258118400003 FIELDS 1 e",
	"XADD stream 1-1 a 1", "XADD stream 2-1 b 2", "XADD stream 3-1 c 3", "XADD stream 4-1 d 4", "XDEL stream 2-1",
	"XGROUP CREATE stream group 0", "XREADGROUP GROUP group reader COUNT 2 STREAMS stream >", "XACK stream group 1-1",
	"PFADD visitors a b c", "BF.RESERVE bloom 0.001 2", "BF.MADD bloom a b c", "CF.RESERVE cuckoo 16", "CF.INSERT cuckoo ITEMS a a b c", "CF.DEL cuckoo c",
	"SET gone 1", "DEL gone",
}

// fixtureKeys are what fixtureWrites leave, in the words of a [surveyor].
var fixtureKeys = map[string]string{
	"text":      `string ["hello\r\n\x00\xff"]`,
	"number":    `string ["-42"]`,
	"long":      `string ["` + strings.Repeat(`\x00`, 60) + `end"]`,
	"later":     `string ["soon"] until 7258118400000`,
	"list":      `list ["a" "2"]`,
	"biglist":   `list ["b" "c" "d" "e" "f" "g" "h" "i" "j" "k" "l" "m"]`,
	"integers":  `set ["1" "70000"]`,
	"set":       `set ["a" "b"]`,
	"bigset":    `set ["a" "b" "c" "d" "e"]`,
	"union":     `set ["1" "70000" "a" "b"]`,
	"zset":      `zset ["b" "-inf" "a" "1.5"]`,
	"bigzset":   `zset ["a" "1" "b" "2" "c" "3" "d" "4" "e" "5"]`,
	"places":    `zset ["Palermo" "3479099956230698"]`,
	"hash":      `hash ["a=1"] until 7258118400001`,
	"bighash":   `hash ["a=1" "b=2" "c=3" "d=4" "e=5"]`,
	"fields":    `hash ["a=1 until 7258118400002" "b=2"]`,
	"bigfields": `hash ["a=1" "b=2" "c=3" "d=4" "e=5 until 7258118400003"]`,
	"stream": `stream ["1-1" "a" "1" "3-1" "c" "3" "4-1" "d" "4" "last-generated-id" "4-1" "max-deleted-entry-id" "2-1" ` +
		`"entries-added" "4" "group" "group" "3-1" "reader" "1" "consumers" "1" "last-delivered-id" "3-1"]`,
	"visitors": `string ["HYLL\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x80` + "`" + `\xf3\x80P\xb1\x84K\xfb\x80BZ"]`,
	"bloom":    `MBbloom-- ["Capacity" "6" "Number of filters" "2" "Number of items inserted" "3" "Expansion rate" "2"]`,
	"cuckoo": `MBbloomCF ["Number of buckets" "8" "Number of filters" "1" "Number of items inserted" "3" "Number of items deleted" "1" ` +
		`"Bucket size" "2" "Expansion rate" "1" "Max iterations" "20"]`,
}

// writeFixture leaves database 0 in the base, 7 in the increment, and both in dump.rdb. Only the log has the last transaction.
func writeFixture(t *testing.T, dir string) {
	require.NoDirExists(t, dir)
	db, err := persist.Open(dir, persist.Options{Store: store.Options{Encodings: difftest.Setup{Tiny: true}.Encodings()}})
	require.NoError(t, err)
	ask := askerOf(db.DB)
	require.NoError(t, ask.lines(fixtureWrites...))
	require.NoError(t, db.Rewrite())
	require.NoError(t, ask.lines("SELECT 7"))
	require.NoError(t, ask.lines(fixtureWrites...))
	require.NoError(t, db.Save())
	require.NoError(t, ask.lines("MULTI", "SELECT 14", "SET first 1", "SELECT 15", "SET second 2", "EXEC"))
	require.NoError(t, db.Close())
	require.NoError(t, os.Remove(filepath.Join(dir, "marrow.lock")))
}

func TestFixturesOpen(t *testing.T) {
	root := filepath.Join("testdata", "fixtures")
	if *newFixture != "" {
		writeFixture(t, filepath.Join(root, *newFixture))
	}
	dumped := map[string]string{}
	for key, value := range fixtureKeys {
		dumped["0 "+key], dumped["7 "+key] = value, value
	}
	logged := maps.Clone(dumped)
	logged["14 first"], logged["15 second"] = `string ["1"]`, `string ["2"]`

	fixtures, err := os.ReadDir(root)
	require.NoError(t, err)
	require.NotEmpty(t, fixtures)
	for _, fixture := range fixtures {
		for removed, want := range map[string]map[string]string{"nothing": logged, "dump.rdb": logged, "appendonlydir": dumped} {
			t.Run(fixture.Name()+" without "+removed, func(t *testing.T) {
				dir := t.TempDir()
				require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Join(root, fixture.Name()))))
				require.NoError(t, os.RemoveAll(filepath.Join(dir, removed)))
				expectFixture(t, dir, maps.Clone(want))
			})
		}
	}
}

// expectFixture opens a folder twice, with a write in between.
func expectFixture(t *testing.T, dir string, want map[string]string) {
	for range 2 {
		db, err := persist.Open(dir, persist.Options{OnError: func(err error) { t.Error(err) }})
		require.NoError(t, err)
		s := surveyor{t: t, ask: readerOf(db.DB)}
		assert.Equal(t, want, s.survey())
		for _, index := range []string{"0", "7"} {
			s.must("SELECT", index)
			assert.Equal(t, []string{"1", "1", "1", "0"}, s.must("BF.MEXISTS", "bloom", "a", "b", "c", "d"))
			assert.Equal(t, []string{"1", "1", "0"}, s.must("CF.MEXISTS", "cuckoo", "a", "b", "c"))
		}
		require.NoError(t, db.Set("new", "1", 0))
		want["0 new"] = `string ["1"]`
		require.NoError(t, db.Close())
	}
}
