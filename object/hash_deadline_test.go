package object_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/object"
)

func ExampleHash_Expire() {
	var h object.Hash
	h.SetAll("name", "Ada", "token", "x1", "code", "42")
	h.SetDeadline("token", 2000)
	h.SetDeadline("code", 1000)
	fmt.Println(h.Encoding(), h.Soonest())

	h.Expire(1500, 10, func(field string) { fmt.Println(field, "has expired") })
	fmt.Println(h.Len(), h.Soonest())
	// Output:
	// listpackex 1000
	// code has expired
	// 2 2000
}

type timedValue struct {
	value    string
	deadline int64
}

type timedModel map[string]timedValue

func (m timedModel) live(now int64) map[string]string {
	live := map[string]string{}
	for field, v := range m {
		if v.deadline == 0 || v.deadline >= now {
			live[field] = v.value
		}
	}
	return live
}

func (m timedModel) soonest() (soonest int64) {
	for _, v := range m {
		if v.deadline != 0 {
			soonest = min(cmp.Or(soonest, v.deadline), v.deadline)
		}
	}
	return soonest
}

func TestHashDeadlinesAgainstMap(t *testing.T) {
	for _, spread := range []int{3, 40, 200} {
		rng := rand.New(rand.NewPCG(3, uint64(spread)))
		cfg := object.DefaultConfig()
		cfg.HashMaxListpackValue = 140
		h, model := object.NewHash(cfg), timedModel{}
		for step := range 4000 {
			field, value, now := keyedText(rng, spread), keyedText(rng, min(spread, 20+step/10)), rng.Int64N(1000)
			want, exists := model[field]
			got, deadline, ok := h.Lookup(field)
			require.Equal(t, want, timedValue{got, deadline})
			require.Equal(t, exists, ok)
			switch rng.IntN(13) {
			case 0:
				require.Equal(t, exists, h.Delete(field))
				delete(model, field)
			case 1, 2:
				require.Equal(t, !exists, h.Set(field, value))
				model[field] = timedValue{value, 0}
			case 3, 4:
				require.Equal(t, !exists, h.SetKeepingDeadline(field, value))
				model[field] = timedValue{value, want.deadline}
			case 5:
				due := len(model) - len(model.live(now/4))
				require.Equal(t, due, h.Overdue(now/4))
				require.Equal(t, min(due, 2), h.Expire(now/4, 2, func(field string) {
					require.Equal(t, model.soonest(), model[field].deadline)
					delete(model, field)
				}))
			case 6:
				got, ok = h.Take(field)
				require.Equal(t, []any{want.value, exists}, []any{got, ok})
				delete(model, field)
			case 7:
				if require.Equal(t, !exists, h.Add(field, value)); !exists {
					model[field] = timedValue{value, 0}
				}
			case 8:
				n, _ := strconv.ParseInt(want.value, 10, 64)
				isInt, store := !exists || want.value == strconv.FormatInt(n, 10), now%4 != 0
				require.Equal(t, isInt, h.UpdateInt(field, func(old int64) (int64, bool) { return old + now, store }))
				if isInt && store {
					model[field] = timedValue{strconv.FormatInt(n+now, 10), want.deadline}
				}
			default:
				if require.Equal(t, exists, h.SetDeadline(field, now-100)); exists {
					model[field] = timedValue{want.value, max(now-100, 0)}
				}
			}
			require.Equal(t, model.soonest(), h.Soonest())
			require.Equal(t, len(model), h.Len())
			if step%50 == 0 {
				h = h.Clone()
				seen := map[string]string{}
				pairs, _ := h.Scan(nil, 0, math.MaxInt, object.Fields|object.Values, now)
				for pair := range slices.Chunk(pairs, 2) {
					seen[pair[0]] = pair[1]
				}
				require.ElementsMatch(t, slices.Collect(maps.Keys(seen)), h.AppendTo(nil, object.Fields, now))
				require.ElementsMatch(t, slices.Collect(maps.Values(seen)), h.AppendTo(nil, object.Values, now))
				require.Equal(t, model.live(now), seen)
				require.Equal(t, model.live(0), maps.Collect(h.Sample(len(model), rng)))
			}
		}
	}
}

func TestListpackexKeepsRedisOrder(t *testing.T) {
	var h object.Hash
	order := func() string {
		return strings.Join(h.AppendTo(nil, object.Fields, 0), "")
	}
	h.SetAll("a", "1", "b", "2", "c", "3", "d", "4")
	h.SetDeadline("b", 10)
	h.SetDeadline("c", 10)
	h.SetDeadline("d", 20)
	assert.Equal(t, "cbda", order())
	h.SetKeepingDeadline("c", "5")
	h.Set("b", "6")
	h.Set("a", "7")
	assert.Equal(t, "cdab", order())
	h.SetDeadline("c", 0)
	h.SetDeadline("d", 0)
	assert.Equal(t, "abcd", order())
	assert.Equal(t, object.Listpackex, h.Encoding())

	var view object.Hash
	view.Wrap(nil, h.Packed(), true)
	assert.Equal(t, maps.Collect(h.All()), maps.Collect(view.All()))
}

func timedHash(n int) (*object.Hash, []string) {
	h, fields := object.NewHash(object.DefaultConfig()), numbered("field:", n)
	for i, field := range fields {
		h.Set(field, "value:"+strconv.Itoa(i))
		h.SetDeadline(field, 1<<40+int64(i))
	}
	return h, fields
}

func TestHashDeadlineMemoryIsTrueAndComesBack(t *testing.T) {
	const n = 50_000
	before := testenv.LiveHeap()
	h, _ := timedHash(n)
	assert.InEpsilon(t, testenv.LiveHeap()-before, h.MemoryUsage(), 0.03)
	t.Log(h.MemoryUsage()/n, "bytes a field")

	require.Equal(t, n-10, h.Expire(1<<40+n-10, n, nil))
	assert.Less(t, h.MemoryUsage(), 4096)
}

func BenchmarkHashSetDeadline(b *testing.B) {
	for _, n := range []int{10, 100, 100_000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			h, fields := timedHash(n)
			for i := 0; b.Loop(); i++ {
				h.SetDeadline(fields[i*7919%n], 1<<41+int64(i))
			}
		})
	}
}

// Each round expires one field of many, and puts it back with a later deadline.
func BenchmarkHashExpire(b *testing.B) {
	const n = 100_000
	h, fields := timedHash(n)
	for i := 0; b.Loop(); i++ {
		h.Expire(math.MaxInt64, 1, nil)
		h.Set(fields[i%n], "value")
		h.SetDeadline(fields[i%n], 1<<41+int64(i))
	}
}
