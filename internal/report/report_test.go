package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
)

var (
	saved = time.Unix(4_000_000_000, 0)
	usual = Options{Name: "dump.rdb", Separator: ":", Depth: 3, Top: 20}
)

type putter func(key string, value object.Value, ttl time.Duration)

func writeDump(tb testing.TB, dst io.Writer, fill func(put putter, db *int)) {
	w, err := rdb.NewWriter(dst, rdb.WriteOptions{Aux: map[string]string{"ctime": fmt.Sprint(saved.Unix())}})
	require.NoError(tb, err)
	var db int
	fill(func(key string, value object.Value, ttl time.Duration) {
		e := rdb.Entry{DB: db, Key: key, Value: value}
		if ttl != 0 {
			e.ExpireAt = saved.Add(ttl)
		}
		if err := w.Write(e); err != nil {
			tb.Error(err)
		}
	}, &db)
	assert.NoError(tb, w.Close())
}

func dump(tb testing.TB, fill func(put putter, db *int)) []byte {
	var b bytes.Buffer
	writeDump(tb, &b, fill)
	return b.Bytes()
}

func read(tb testing.TB, file []byte) *Report {
	r, err := Read(bytes.NewReader(file), usual)
	require.NoError(tb, err)
	return r
}

// load fills a real store, in which nothing expires.
func load(t *testing.T, file []byte, cfg object.Config) *store.DB {
	db, err := store.Open(store.Options{Encodings: cfg, LazyExpiry: true, Now: func() time.Time { return time.UnixMilli(1) }})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	recovery := bridge.Recover(db)
	require.NoError(t, recovery.Load(rdb.NewReader(bytes.NewReader(file), rdb.ReadOptions{Encodings: &cfg, SkipUnsupported: true}), int64(len(file))))
	recovery.Settle()
	recovery.Finish(nil)
	return db
}

func word(rng *rand.Rand, n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = 'g' + byte(rng.IntN(20))
	}
	return string(b)
}

type fixture struct {
	key   string
	value object.Value
	ttl   time.Duration
}

func mixed(put putter, db *int) {
	for i, e := range mixedKeys() {
		*db = i / 700
		put(e.key, e.value, e.ttl)
	}
}

// mixedKeys has collections on both sides of each threshold.
var mixedKeys = sync.OnceValue(func() (keys []fixture) {
	put := func(key string, value object.Value, ttl time.Duration) { keys = append(keys, fixture{key, value, ttl}) }
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 12 {
		hash, set, ints, zset, list := new(object.Hash), new(object.Set), new(object.Set), new(object.ZSet), new(object.List)
		longest := []int{10, 100, 10, 200}[i%4]
		for j := range 40 * (i + 1) {
			hash.SetAll(fmt.Sprint("f", j), word(rng, 1+rng.IntN(longest)), fmt.Sprint(j), fmt.Sprint(j))
			set.Add(word(rng, longest))
			ints.AddAll(fmt.Sprint(int64(3*j)<<(3*i)), fmt.Sprint(-3*j-1), fmt.Sprint(-3*j-2))
			_, _ = zset.Add(word(rng, longest), float64(j)/4)
			list.PushBack(strings.Repeat(word(rng, 8), 12), fmt.Sprint(j))
		}
		if i%3 == 0 {
			hash.SetDeadline("f1", saved.UnixMilli())
		}
		if i == 5 {
			_, _ = zset.Add("signed", math.Copysign(0, -1))
			list.PushBack(strings.Repeat("plain", 4000), "last")
		}
		for name, value := range map[string]object.Value{"hash": hash, "set": set, "ints": ints, "zset": zset, "list": list} {
			put(fmt.Sprint(name, ":", i), value, time.Duration(i%2)*time.Hour)
		}
		for j := range 80 {
			put(fmt.Sprintf("text:%d:%d", i, j), object.NewString(word(rng, j)), time.Duration(j%3)*time.Minute)
		}
		put(fmt.Sprint("number:", i), object.NewString(fmt.Sprint(i)), 0)
	}
	return keys
})

func TestTotalIsThatOfARealStore(t *testing.T) {
	testenv.SkipIfShort(t)
	tiny := func(keys int) func(putter, *int) {
		return func(put putter, _ *int) {
			for i := range keys {
				put(strconv.Itoa(i), object.NewString("sixteen.."), 0)
			}
		}
	}
	for name, fill := range map[string]func(putter, *int){"mixed": mixed, "10": tiny(10), "1,000": tiny(1000), "50,000": tiny(50_000)} {
		t.Run(name, func(t *testing.T) {
			file := dump(t, fill)
			r := read(t, file)
			before := testenv.LiveHeap()
			db := load(t, file, defaults)
			heap := testenv.LiveHeap() - before
			runtime.KeepAlive(file)
			t.Logf("report %d, UsedMemory %d, heap %d", r.Memory, db.Stats().UsedMemory, heap)
			assert.InEpsilon(t, db.Stats().UsedMemory, r.Memory, 0.1)
			if r.Memory > 1<<20 { // below that, the runtime's own allocations show
				assert.InEpsilon(t, heap, r.Memory, 0.1)
			}
		})
	}
}

// agree compares every key, and every sum, with a store that has loaded the file.
func agree(t *testing.T, file []byte) {
	opts := usual
	opts.Top = MaxTop
	r, err := Read(bytes.NewReader(file), opts)
	require.NoError(t, err)
	db := load(t, file, defaults)
	require.Equal(t, db.Stats().Keys, r.Keys)
	assert.InEpsilon(t, db.Stats().UsedMemory, r.Memory, 0.1)
	for _, key := range r.Biggest {
		view, err := db.Select(key.DB)
		require.NoError(t, err)
		memory, err := view.MemoryUsage(unquote(key.Name))
		require.NoError(t, err, key)
		encoding, _ := view.ObjectEncoding(unquote(key.Name))
		require.EqualValues(t, encoding, key.Encoding, key)
		switch {
		case key.Encoding == object.Skiplist || key.Encoding == object.Hashtable: // their shapes depend on chance
			require.InEpsilon(t, memory, key.Memory, 0.25, key)
		case r.Keys > 100: // and so does a key's share of a table that has several
			require.InDelta(t, memory, key.Memory, 24, key)
		default:
			require.Equal(t, memory, key.Memory, key)
		}
	}
	for _, groups := range [][]Group{r.Types, r.Encodings, r.Databases, r.Prefixes, r.TTLs} {
		assert.Equal(t, Usage{r.Keys, r.KeyMemory}, sum(groups))
	}
}

func sum(groups []Group) (total Usage) {
	for _, g := range groups {
		total.add(g.Usage)
	}
	return total
}

func unquote(name string) string {
	if text, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return text
	}
	return name
}

func TestKeysAreThoseOfARealStore(t *testing.T) { agree(t, dump(t, mixed)) }

func TestPublicFiles(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Data(t, "rdb"), "*.rdb"))
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			file, err := os.ReadFile(path)
			require.NoError(t, err)
			agree(t, file)
		})
	}
}

func apply(cfg *object.Config, o Option) {
	for _, s := range o.Settings {
		reflect.ValueOf(cfg).Elem().FieldByName(s.Field).SetInt(int64(s.Value))
	}
}

func dataMemory(db *store.DB) (bytes int64) {
	for _, d := range db.Stats().Databases {
		bytes += d.DataMemory
	}
	return bytes
}

func TestSavingsAreReal(t *testing.T) {
	testenv.SkipIfShort(t)
	for _, family := range []string{"hash", "set", "ints", "zset", "list"} {
		t.Run(family, func(t *testing.T) {
			file := dump(t, func(put putter, _ *int) {
				for _, e := range mixedKeys() {
					if strings.HasPrefix(e.key, family) {
						put(e.key, e.value, e.ttl)
					}
				}
			})
			r := read(t, file)
			require.GreaterOrEqual(t, len(r.Thresholds), 3)
			before := dataMemory(load(t, file, defaults))
			for _, o := range r.Thresholds {
				cfg := defaults
				apply(&cfg, o)
				db := load(t, file, cfg)
				if o.NeedsRewrite {
					rewriteLists(t, db)
				}
				t.Log(o, before-dataMemory(db))
				assert.InDelta(t, before-dataMemory(db), o.Saving, math.Abs(float64(o.Saving))/20+float64(before)/100, o)
			}
		})
	}
}

func rewriteLists(t *testing.T, db *store.DB) {
	keys, err := db.Keys("list:*")
	require.NoError(t, err)
	for _, key := range keys {
		items, _ := db.LRange(key, 0, -1)
		_, _ = db.Del(key)
		_, err = db.RPush(key, items...)
		require.NoError(t, err)
	}
}

func TestSuggestionsAddUp(t *testing.T) {
	testenv.SkipIfShort(t)
	file := dump(t, mixed)
	r, cfg := read(t, file), defaults
	var saving int64
	for _, o := range r.Thresholds {
		if o.Suggested {
			apply(&cfg, o)
			saving += o.Saving
		}
	}
	assert.Greater(t, saving, r.Memory/4)
	assert.InEpsilon(t, r.Memory-saving, load(t, file, cfg).Stats().UsedMemory, 0.03)
	assert.Contains(t, string(r.Text()), "    CONFIG SET list-compress-depth 1\n")
}

func TestSuggestTakesTheMildestThatWillDo(t *testing.T) {
	options := []Option{{Saving: 50}, {Saving: 95}, {Saving: 100}, {Saving: 900, NeedsRewrite: true}}
	suggest(options, 100_000)
	assert.False(t, slices.ContainsFunc(options, func(o Option) bool { return o.Suggested }), "under 1%")
	suggest(options, 1000)
	assert.Equal(t, []Option{{Saving: 50}, {Saving: 95, Suggested: true}, {Saving: 100}}, options[:3])
}

func TestGiantListIsTriedInPieces(t *testing.T) {
	list, item := new(object.List), strings.Repeat("an item", 140)
	for range (pieceSize + 1<<20) / len(item) {
		list.PushBack(item)
	}
	file := dump(t, func(put putter, _ *int) { put("queue", list, 0) })
	r, cfg := read(t, file), defaults
	apply(&cfg, r.Thresholds[0])
	assert.InEpsilon(t, r.Memory-load(t, file, cfg).Stats().UsedMemory, r.Thresholds[0].Saving, 0.01)
}

func TestGiantKeyAmongOthers(t *testing.T) {
	noise := make([]byte, giantBatch)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	agree(t, dump(t, func(put putter, _ *int) {
		put("before", object.NewString("1"), 0)
		put("giant", object.NewString(string(noise)), 0)
		put("after", object.NewString("2"), 0)
	}))
}

func TestTTLsCountFromTheDump(t *testing.T) {
	r := read(t, dump(t, func(put putter, _ *int) {
		for i, ttl := range []time.Duration{-time.Millisecond, time.Minute - time.Millisecond, time.Minute, 59 * time.Minute, 2 * day, 400 * day, 0} {
			put(fmt.Sprint(i), object.NewString("v"), ttl)
		}
	}))
	var counts []int64
	for _, g := range r.TTLs {
		counts = append(counts, g.Keys)
	}
	assert.Equal(t, []int64{1, 1, 2, 0, 1, 0, 0, 1, 1}, counts)
	assert.True(t, r.TimeIsOwn)
	assert.Equal(t, saved.UTC(), r.Time)
}

func TestPodiumAgainstASort(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, places := range []int{1, 7, 2000} {
		p, all := podium{places: places}, []Key(nil)
		for i := range 1000 {
			key := Key{Name: word(rng, 2), DB: i, Memory: rng.Int64N(50)}
			if all = append(all, key); p.admits(&key) {
				p.add(key)
			}
		}
		slices.SortFunc(all, func(a, b Key) int { return cmp.Or(int(b.Memory-a.Memory), strings.Compare(a.Name, b.Name), a.DB-b.DB) })
		assert.Equal(t, all[:min(places, len(all))], p.ranking())
	}
}

func TestWhatAStoreCannotHold(t *testing.T) {
	const module = "\x07\x01m\x81\x30\x16\xe5\xa2\x89\xbe\xf8\x04\x00"
	file := "REDIS0011" + strings.Repeat(module, 3) + "\xfe\x53\x88\x00\x01k\x01v\xff" + strings.Repeat("\x00", 8)
	r := read(t, []byte(file+"*1\r\n$4\r\nPING\r\n"))
	assert.Equal(t, []Skipped{{"module value MBbloom--", 3}}, r.Skipped)
	assert.Equal(t, "1024 and up", r.Databases[0].Name)
	assert.Equal(t, 5000, r.Biggest[0].DB)
	for _, note := range []string{"would refuse this file", "MBbloom-- (3)", "More data follows", "does not say when"} {
		assert.Contains(t, string(r.Text()), note)
	}
	assert.NotContains(t, string(read(t, []byte(file+strings.Repeat("c0ffee42", 5))).Text()), "More data")
}

func FuzzRead(f *testing.F) {
	file := dump(f, func(put putter, _ *int) {
		hash, list, zset := new(object.Hash), new(object.List), new(object.ZSet)
		hash.Set("f", strings.Repeat("v", 70))
		list.PushBack("a", "1")
		_, _ = zset.Add(strings.Repeat("m", 70), 1)
		put("a:1:b", hash, time.Hour)
		put("l", list, 0)
		put("z", zset, 0)
	})
	f.Add(file[:len(file)-8])
	f.Fuzz(func(t *testing.T, file []byte) {
		if r, err := Read(bytes.NewReader(append(slices.Clone(file), make([]byte, 8)...)), usual); err == nil {
			assert.Equal(t, r.Keys, sum(r.Prefixes).Keys+r.OtherPrefixes.Keys)
			assert.NotContains(t, string(r.Text()), "\x1b")
			_, err = r.JSON()
			assert.NoError(t, err)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	const keys = 200_000
	rng := rand.New(rand.NewPCG(5, 6))
	for name, key := range map[string]func(int) string{
		"ids":   func(i int) string { return fmt.Sprintf("user:%d:cart", i) },
		"names": func(int) string { return "user:" + word(rng, 10) + ":cart" },
	} {
		b.Run(name, func(b *testing.B) {
			file := dump(b, func(put putter, _ *int) {
				for i := range keys {
					put(key(i), object.NewString(word(rng, 32)), 0)
				}
			})
			b.SetBytes(int64(len(file)))
			for b.Loop() {
				read(b, file)
			}
		})
	}
}
