package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/tidwall/buntdb"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store/persist"
)

var (
	fsyncs     = []persist.Fsync{persist.Always, persist.EverySecond, persist.No}
	buntFsyncs = map[persist.Fsync]buntdb.SyncPolicy{persist.Always: buntdb.Always, persist.EverySecond: buntdb.EverySecond, persist.No: buntdb.Never}
)

// The logged writes overwrite random keys of a full store, with no rewrite going on.
func BenchmarkLoggedWrites(b *testing.B) {
	for _, n := range persistCounts() {
		writes{keys: n, writers: 50}.run(b, embedded, redisWrites, buntWrites)
	}
}

func BenchmarkLoggedWritesAlone(b *testing.B) {
	writes{keys: persistCounts()[0], writers: 1}.run(b, embedded, redisWrites, buntWrites)
}

func BenchmarkServeLogged(b *testing.B) {
	writes{keys: persistCounts()[0], writers: 50, pipelines: []int{1, 16}}.run(b, served, redisWrites)
}

type writes struct {
	keys      count
	writers   int
	pipelines []int
	dir       func() string // has the keys in a dump.rdb
}

// A logger is a contender. It opens once, and then measures each mode.
type logger struct {
	name string
	open func(testing.TB, writes) func(mode persist.Fsync, pipeline int) figures
}

func (w writes) run(b *testing.B, contenders ...logger) {
	within(b, func(tb testing.TB) {
		w.dir = sync.OnceValue(func() string { return saved(tb, stringData(w.keys)) })
		for _, c := range contenders {
			within(b, func(tb testing.TB) { w.each(b, tb, c) })
		}
	})
}

func (w writes) each(b *testing.B, owner testing.TB, c logger) {
	var measure func(persist.Fsync, int) figures
	for i := range max(len(w.pipelines), 1) {
		for _, mode := range fsyncs {
			shape, pipeline := fmt.Sprintf("keys=%s/fsync=%s", w.keys, mode), 1
			if w.pipelines != nil {
				pipeline = w.pipelines[i]
				shape += fmt.Sprintf("/pipeline=%d", pipeline)
			}
			compare(b, shape, []string{c.name}, func(b *testing.B) []figures {
				if c.name == "redis" || w.pipelines != nil {
					testenv.RedisTool(b, "redis-benchmark") // without it, skips only this figure
				}
				if measure == nil {
					measure = c.open(owner, w)
				}
				return []figures{measure(mode, pipeline)}
			})
		}
	}
}

// writeTime is long enough to hold an fsync in the mode that makes one a second.
func writeTime() time.Duration {
	_, length := pace(1, 1200*time.Millisecond)
	return length
}

// spread runs a writer on each goroutine until during returns, and counts their writes.
func (w writes) spread(write func(writer int, key, value string), during func()) float64 {
	var wg sync.WaitGroup
	var stop atomic.Bool
	var total atomic.Int64
	start := time.Now()
	for writer := range w.writers {
		wg.Go(func() {
			var key [16]byte
			var n int64
			for ; !stop.Load(); n++ {
				i := rand.IntN(int(w.keys))
				write(writer, numberedKey(&key, i), someValue(i+int(n)))
			}
			total.Add(n)
		})
	}
	during()
	stop.Store(true)
	wg.Wait()
	return float64(total.Load()) / time.Since(start).Seconds()
}

func (w writes) rate(write func(_ int, key, value string)) figures {
	return figures{"writes/s": w.spread(write, func() { time.Sleep(writeTime()) })}
}

var embedded = logger{"marrow", func(tb testing.TB, w writes) func(persist.Fsync, int) figures {
	db := must(persist.Open(withDump(tb, w.dir()), unprompted(persist.Options{})))
	tb.Cleanup(func() { check(db.Close()) })
	return func(mode persist.Fsync, _ int) figures {
		check(db.Sync())
		check(db.SetFsync(mode))
		return w.rate(func(_ int, key, value string) { check(db.Set(key, value, 0)) })
	}
}}

var buntWrites = logger{"buntdb", func(tb testing.TB, w writes) func(persist.Fsync, int) figures {
	path := filepath.Join(tb.TempDir(), "bunt.db")
	db := must(buntdb.Open(path))
	tb.Cleanup(func() { check(db.Close()) })
	check(db.SetConfig(buntdb.Config{SyncPolicy: buntdb.Never, AutoShrinkDisabled: true}))
	fillBunt(db, w.keys)
	return func(mode persist.Fsync, _ int) figures {
		syncFile(path)
		check(db.SetConfig(buntdb.Config{SyncPolicy: buntFsyncs[mode], AutoShrinkDisabled: true}))
		return w.rate(func(_ int, key, value string) {
			check(db.Update(func(tx *buntdb.Tx) error {
				_, _, err := tx.Set(strings.Clone(key), value, nil) // it keeps the key that it is given
				return err
			}))
		})
	}
}}

var served = logger{"marrow", func(tb testing.TB, w writes) func(persist.Fsync, int) figures {
	server := startMarrow(tb, "--dir", withDump(tb, w.dir()))
	check(server.ConfigSet(tb.Context(), "auto-aof-rewrite-percentage", "0").Err())
	return func(mode persist.Fsync, pipeline int) figures { return w.drive(tb, server, mode, pipeline) }
}}

// redisWrites runs Redis with and without I/O threads, and keeps the faster.
var redisWrites = logger{"redis", func(tb testing.TB, w writes) func(persist.Fsync, int) figures {
	start := func(threads int) *redis.Client {
		dir := withDump(tb, w.dir())
		check(os.Rename(filepath.Join(dir, "dump.rdb"), onlyPart(dir, "appendonly.aof.1.base.rdb", 'b')))
		return redisOn(tb, dir, threads, "--appendonly", "yes")
	}
	plain, threaded := start(1), start(ioThreads)
	return func(mode persist.Fsync, pipeline int) figures {
		first, second := w.drive(tb, plain, mode, pipeline), w.drive(tb, threaded, mode, pipeline)
		if second["writes/s"] > first["writes/s"] {
			first, second["io-threads"] = second, float64(ioThreads)
		}
		return first
	}
}}

// drive has redis-benchmark write for about writeTime.
func (w writes) drive(tb testing.TB, server *redis.Client, mode persist.Fsync, pipeline int) figures {
	setMode := func(mode persist.Fsync) { check(server.ConfigSet(tb.Context(), "appendfsync", mode.String()).Err()) }
	setMode(mode)
	l := loadTest{name: "SET", pipeline: pipeline, requests: 200 * w.writers * pipeline, options: []string{
		"-c", strconv.Itoa(w.writers), "-r", strconv.Itoa(int(w.keys)), "-d", strconv.Itoa(usualSize.value),
	}}
	l.requests = max(int(l.send(tb, server)["req/s"]*writeTime().Seconds()), l.requests)
	result := figures{"writes/s": l.send(tb, server)["req/s"]}
	setMode(persist.Always) // leaves the next run no dirty pages
	check(server.Set(tb.Context(), "sync", "", 0).Err())
	return result
}
