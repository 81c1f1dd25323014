package command_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

// BenchmarkStream runs commands on a stream of 100,000 entries, and encodes their replies.
func BenchmarkStream(b *testing.B) {
	const entries = 100_000
	db, err := store.Open(store.Options{})
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, db.Close()) })
	var wire []byte
	do := func(args ...string) command.Reply {
		reply, err := command.Do(b.Context(), db, args...)
		if err != nil {
			b.Fatal(err)
		}
		wire = reply.AppendRESP(wire[:0], 2)
		return reply
	}
	for i := range entries {
		do("XADD", "s", strconv.Itoa(1_700_000_000_000+i), "sensor", strconv.Itoa(i), "temperature", "19.8")
	}
	do("XGROUP", "CREATE", "s", "g", "0")

	for _, c := range [][2]string{
		{"XADD", "XADD plain * sensor 1234 temperature 19.8"},
		{"XADD_MAXLEN", "XADD capped MAXLEN 1000 * sensor 1234 temperature 19.8"},
		{"XLEN", "XLEN s"},
		{"XRANGE_1", "XRANGE s 1700000050030 + COUNT 1"},
		{"XRANGE_100", "XRANGE s 1700000050030 + COUNT 100"},
		{"XREVRANGE_10", "XREVRANGE s + - COUNT 10"},
		{"XREAD_1", "XREAD STREAMS s 1700000099998"},
		{"XPENDING", "XPENDING s g"},
		{"XINFO", "XINFO STREAM s"},
	} {
		b.Run(c[0], func(b *testing.B) {
			for args := strings.Fields(c[1]); b.Loop(); {
				do(args...)
			}
		})
	}
	for _, count := range []string{"1", "100"} {
		b.Run("XREADGROUP_XACK_"+count, func(b *testing.B) {
			for ack := []string{"XACK", "s", "g"}; b.Loop(); ack = ack[:3] {
				for m := range do("XREADGROUP", "GROUP", "g", "c", "COUNT", count, "STREAMS", "s", ">").At(0).At(1).All() {
					ack = append(ack, m.At(0).Text())
				}
				if len(ack) > 3 {
					do(ack...)
				} else {
					do("XGROUP", "SETID", "s", "g", "0")
				}
			}
		})
	}
}
