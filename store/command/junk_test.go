package command_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/difftest"
	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store"
)

// junkSetup makes a key of every type, with the names that the grammars use.
var junkSetup = []string{
	"SET str1 hello", "SET str2 9223372036854775807", "RPUSH list1 a b 1", "SADD set1 a b", "SADD set2 1 2",
	"HSET hash1 a 1 b x", "HEXPIRE hash1 1000 FIELDS 1 a", "ZADD zset1 1 a inf b", "GEOADD geo1 1 1 a 2 2 b", "PFADD hll1 a",
	"XADD stream1 1-1 a b", "XADD stream1 2-1 a b", "XGROUP CREATE stream1 g1 0", "XREADGROUP GROUP g1 ann COUNT 1 STREAMS stream1 >",
	"BF.ADD bloom a", "CF.ADD cuckoo a",
}

// junkWords has no number that is both valid as a size and large.
var junkWords = append(strings.Fields(`
	str1 str2 list1 set1 set2 hash1 zset1 geo1 hll1 stream1 bloom cuckoo missing
	0 0 1 1 2 3 -1 -2 0.5 -0 1e308 -1e308 1e-320 inf -inf nan 4294967296 -2147483649 9223372036854775 70368744177664
	9223372036854775807 9223372036854775806 -9223372036854775807 -9223372036854775808 18446744073709551615
	a * + - $ > ( [ (1 [a #1 #9223372036854775807 0-0 1-* 18446744073709551615-18446744073709551615 streams store`),
	"", "\x00", "\r\n", strings.Repeat("9", 400))

// junkModels has calls of the commands that no grammar covers.
var junkModels = []string{
	"BF.RESERVE missing 0.01 100 EXPANSION 2", "BF.RESERVE missing 0.01 1 NONSCALING", "BF.INFO bloom CAPACITY",
	"BF.INSERT missing CAPACITY 10 ERROR 0.1 EXPANSION 2 ITEMS a b", "BF.SCANDUMP bloom 0", "BF.LOADCHUNK bloom 1 a",
	"CF.RESERVE missing 100 BUCKETSIZE 2 MAXITERATIONS 5 EXPANSION 1", "CF.INSERT missing CAPACITY 10 ITEMS a b",
	"CF.INSERTNX cuckoo NOCREATE ITEMS a", "CF.SCANDUMP cuckoo 0", "CF.LOADCHUNK cuckoo 1 a",
	"DEBUG OBJECT list1", "DEBUG DIGEST-VALUE stream1 bloom", "DEBUG POPULATE 2 a 3", "COMMAND GETKEYS ZUNION 1 a",
	"CONFIG SET hash-max-listpack-value 1", "CONFIG SET list-max-listpack-size 1", "CONFIG SET slowlog-max-len 1",
}

// junkCall spoils a model, or without any makes a call up.
func junkCall(r *rand.Rand, name []string, models [][]string) []string {
	word := func() string { return junkWords[r.IntN(len(junkWords))] }
	args, changes := slices.Clone(name), r.IntN(6)
	if len(models) > 0 && r.IntN(8) > 0 {
		args, changes = slices.Clone(models[r.IntN(len(models))]), 1+r.IntN(2)
	}
	for range changes {
		switch i := len(name) + r.IntN(len(args)-len(name)+1); {
		case i == len(args) || len(models) == 0:
			args = append(args, word())
		case r.IntN(4) > 0:
			args[i] = word()
		default: // an option again, with another value
			args = slices.Insert(args, i, args[i], word())
		}
	}
	return args
}

func TestJunkGetsRedisErrors(t *testing.T) {
	models := map[string][][]string{}
	var calls [][]string
	for _, g := range allGrammars(t) {
		calls = append(calls, g.Samples(20)...)
	}
	for _, line := range junkModels {
		calls = append(calls, strings.Fields(line))
	}
	for _, args := range calls {
		for name := range commandsIn([][]string{args}) {
			models[name] = append(models[name], args)
		}
	}
	names, err := openSubject(t, difftest.Setup{Protocol: 2}).conn.Do(t.Context(), "COMMAND", "LIST")
	require.NoError(t, err)
	for i, name := range names.Strings() {
		if name != "client|pause" && name != "pfselftest" { // which would take too long
			r := rand.New(rand.NewPCG(*firstSeed, uint64(i)))
			for episode := range max(*episodeCount/4, 1) {
				throwJunk(t, episode%2 == 1, func() []string { return junkCall(r, strings.Split(name, "|"), models[name]) })
			}
		}
	}
}

// throwJunk sends some calls to a new store, half of them in a transaction.
func throwJunk(t *testing.T, tiny bool, next func() []string) {
	s := newSubject(t, difftest.Setup{Protocol: 2, Tiny: tiny})
	defer s.Close()
	do := func(args ...string) string {
		var reply []byte
		require.NotPanics(t, func() { reply, _ = s.Do(time.Unix(1e9, 0), args) }, "%q", args)
		return string(reply)
	}
	for _, line := range junkSetup {
		require.NotEqual(t, "-", do(strings.Fields(line)...)[:1], line)
	}
	for i := range testenv.Rounds(60) {
		args := next()
		var reply string
		if i%2 == 0 {
			reply = do(args...)
		} else {
			do("MULTI")
			reply = do(args...) + do("EXEC")
		}
		do("RESET")
		for _, own := range []error{store.ErrInvalidArgument, store.ErrUndeclaredKey} {
			if strings.Contains(reply, strings.TrimPrefix(own.Error(), "store: ")) {
				t.Errorf("%q: %q", args, reply)
				return
			}
		}
		if text, failed := strings.CutPrefix(reply, "-"); failed && !errorForm.MatchString(text) && !strings.Contains(args[0], ".") {
			t.Errorf("%q: %q", args, reply)
			return
		}
	}
}

// errorForm does not hold for the filters, since many of RedisBloom's errors have no code.
var errorForm = regexp.MustCompile(`^[A-Z]+ [^\r\n]+\r\n`)

func TestExecLocksKeysAfterARepeatedKeyword(t *testing.T) {
	v := newSite(t, store.Options{}).visit("GEOADD places 1 1 a")
	for i := range 8 { // so that some are in other shards
		key := "key" + strconv.Itoa(i)
		v.must("XGROUP CREATE "+key+" streams $ MKSTREAM", "MULTI",
			"XREADGROUP COUNT 1 GROUP streams streams STREAMS "+key+" >")
		assert.NotContains(t, v.say("EXEC"), "(error)")
		v.expect("MULTI", "OK", "GEORADIUS places 1 1 5 km STORE first STORE "+key, "QUEUED", "EXEC", "[1]")
	}
}
