package command_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/difftest"
)

// dumpSetup adds to junkSetup, so that with tiny thresholds each value leaves its compact encoding.
var dumpSetup = []string{
	"RPUSH list1 c d e f g h 300 i j k", "SADD set1 c d 5", "HSET hash1 c 1 d 2 e 3", "HEXPIRE hash1 2000 FIELDS 1 d",
	"ZADD zset1 1 c 2.5 d 3 7", "XADD stream1 3-1 c d", "XADD stream1 IDMP p i * a b", "XDEL stream1 2-1",
	"XREADGROUP GROUP g1 bob STREAMS stream1 >", "XNACK stream1 g1 FAIL IDS 1 3-1",
}

// A damaged payload that is accepted must be a value like any other: commands work on it, and it can be saved and loaded again.
func TestWhatRestoreAcceptsIsSafe(t *testing.T) {
	var calls [][]string
	for _, group := range []string{"list", "set", "hash", "zset", "stream"} {
		calls = append(calls, readGrammar(t, filesIn(t, "grammar")[group]).Samples(10)...)
	}
	r := rand.New(rand.NewPCG(*firstSeed, 0))
	for _, key := range []string{"list1", "set1", "set2", "hash1", "zset1", "stream1"} {
		uses := slices.DeleteFunc(slices.Clone(calls), func(args []string) bool { return !slices.Contains(args, key) })
		for _, tiny := range []bool{false, true} {
			require.Positive(t, restoreDamaged(t, r, key, tiny, uses), "nothing like %s was accepted", key)
		}
	}
}

func restoreDamaged(t *testing.T, r *rand.Rand, key string, tiny bool, uses [][]string) (accepted int) {
	s := newSubject(t, difftest.Setup{Protocol: 2, Tiny: tiny})
	defer s.Close()
	var damaged []byte
	do := func(args ...string) string {
		var reply []byte
		require.NotPanics(t, func() { reply, _ = s.Do(time.Unix(1e9, 0), args) }, "%q after restoring %q", args, damaged)
		return string(reply)
	}
	dump := func() string {
		_, payload, _ := strings.Cut(do("DUMP", key), "\r\n")
		return strings.TrimSuffix(payload, "\r\n")
	}
	for _, line := range slices.Concat(junkSetup, dumpSetup) {
		require.NotEqual(t, "-", do(strings.Fields(line)...)[:1], line)
	}
	sound := dump()
	for range 10 * *episodeCount {
		damaged = []byte(sound)
		clear(damaged[len(damaged)-8:]) // no checksum
		for range 1 + r.IntN(2) {
			at := r.IntN(len(damaged) - 10)
			damaged[at] = []byte{damaged[at] + 1, damaged[at] - 1, 0, 0x7f, 0xff, byte(r.Int())}[r.IntN(6)]
		}
		if do("RESTORE", key, "0", string(damaged), "REPLACE") != "+OK\r\n" {
			continue
		}
		accepted++
		for range 12 {
			do(uses[r.IntN(len(uses))]...)
		}
		if again := dump(); again != "" {
			require.Equal(t, "+OK\r\n", do("RESTORE", key, "0", again, "REPLACE"), "after restoring %q", damaged)
		}
	}
	return accepted
}
