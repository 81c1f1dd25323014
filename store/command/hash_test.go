package command_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store/command"
)

// The differential test leaves out two things: the order of a small hash's fields, and subkey events.
func TestFieldOrderAndSubkeyEventsAreRedis(t *testing.T) {
	calls := []string{
		"HSET K F 1 F 2", "HSETNX K F 3", "HINCRBY K F 1", "HINCRBYFLOAT K F 1", "HDEL K F F", "HGETDEL K FIELDS 2 F F",
		"HPEXPIREAT K T FIELDS 3 F F F", "HPEXPIREAT K T GT FIELDS 2 F F", "HPERSIST K FIELDS 2 F F",
		"HGETEX K PXAT T FIELDS 2 F F", "HGETEX K PERSIST FIELDS 2 F F",
		"HSETEX K PXAT T FIELDS 3 F 4 F 5 F 6", "HSETEX K KEEPTTL FIELDS 2 F 7 F 8", "HSETEX K FXX FIELDS 1 F 9",
	}
	pools := map[string][]string{
		"K": {"k", "k", "k", "a|b", "a\nb"}, "F": {"a", "b", "c", "d", "10", "", "x,y"},
		"T": {"1", "4102444800000", "4102444800000", "4102444800001", "4102444800002"},
	}
	history := func(client *redis.Client) (heard []string) {
		rng, ctx := rand.New(rand.NewPCG(1, 2)), t.Context()
		require.NoError(t, client.ConfigSet(ctx, "notify-keyspace-events", "AKEnSTIV").Err())
		sub := client.PSubscribe(ctx, "*")
		t.Cleanup(func() { _ = sub.Close() })
		resultOf(sub.Receive(ctx))
		for range 400 {
			var args []any
			for word := range strings.FieldsSeq(calls[rng.IntN(len(calls))]) {
				if pool := pools[word]; pool != nil {
					word = pool[rng.IntN(len(pool))]
				}
				args = append(args, word)
			}
			heard = append(heard, fmt.Sprint(args, resultOf(client.Do(ctx, args...).Result()), client.HKeys(ctx, args[1].(string)).Val()))
			client.Publish(ctx, "end", "")
			for m := resultOf(sub.ReceiveMessage(ctx)); m.Channel != "end"; m = resultOf(sub.ReceiveMessage(ctx)) {
				heard = append(heard, m.Channel+" "+m.Payload)
			}
		}
		return heard
	}
	want, got := history(testenv.Redis(t)), history(dialled(t, 3))
	for i := range min(len(want), len(got)) {
		require.Equal(t, want[i], got[i], "after %q", want[max(i-8, 0):i])
	}
	require.Len(t, got, len(want))
}

func BenchmarkHashAndFilters(b *testing.B) {
	for _, size := range []int{10, 1000} {
		for _, line := range []string{
			"HGET plain field:5", "HSET plain field:5 value:5", "HMGET plain field:1 field:2 field:3", "HGETALL plain",
			"HINCRBY plain n 1", "HINCRBYFLOAT plain n 0.5", "HRANDFIELD plain", "HRANDFIELD plain 5 WITHVALUES", "HSCAN plain 0",
			"HGET timed field:5", "HTTL timed FIELDS 1 field:5", "HEXPIRE timed 9000 FIELDS 1 field:5",
			"HGETEX timed EX 9000 FIELDS 1 field:5", "HSETEX timed EX 9000 FIELDS 1 field:5 value:5",
			"BF.ADD bloom field:5", "BF.EXISTS bloom field:5", "CF.ADDNX cuckoo field:5",
		} {
			b.Run(fmt.Sprint(size, "/", line), func(b *testing.B) {
				db, args := plainStore(b), strings.Fields(line)
				for i := range size {
					field, value := "field:"+strconv.Itoa(i), "value:"+strconv.Itoa(i)
					resultOf(db.HSet("plain", field, value))
					resultOf(command.Do(b.Context(), db, "HSETEX", "timed", "EX", strconv.Itoa(5000+i), "FIELDS", "1", field, value))
					resultOf(db.BFAdd("bloom", field))
					resultOf(db.CFAdd("cuckoo", field))
				}
				b.ReportAllocs()
				for ctx := b.Context(); b.Loop(); {
					resultOf(command.Do(ctx, db, args...))
				}
			})
		}
	}
}
