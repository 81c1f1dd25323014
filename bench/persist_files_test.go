package bench

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/buntdb"

	"github.com/marrow/marrow/store/persist"
)

// BenchmarkSaveAndLoad times a save with its fsync, and a load from the page cache into fresh memory.
// Each contender loads files in the form that it writes itself.
func BenchmarkSaveAndLoad(b *testing.B) {
	for _, mixed := range []bool{false, true} {
		compressions := []string{"no", "yes"}
		for _, n := range persistCounts() {
			within(b, func(tb testing.TB) {
				f := files{name: "strings/keys=" + n.String(), data: stringData(n), rounds: 1}
				if mixed {
					f.name, f.data = "mix/items="+n.String(), mixedData(n)
				}
				if n <= 1e6 {
					f.rounds, _ = pace(3, 0)
				}
				f.dir = sync.OnceValue(func() string { return saved(tb, f.data) })
				f.marrow(b)
				compressions = f.redis(b, compressions)
				if !mixed {
					f.bunt(b, n)
				}
			})
		}
	}
}

// files are the measurements of one dataset.
type files struct {
	name   string
	data   dataset
	dir    func() string // has it in a dump.rdb
	rounds int
}

// time returns the median time of a job that leaves a file, and may return what to do after it.
func (f files) time(path string, job func() (after func() error)) figures {
	return interleave(f.rounds, func() figures {
		debug.FreeOSMemory()
		start := time.Now()
		after := job()
		took := time.Since(start)
		if after != nil {
			check(after())
		}
		return figures{"ms": took.Seconds() * 1e3, "MB": megabytes(path)}
	})[0]
}

func megabytes(path string) float64 { return float64(must(os.Stat(path)).Size()) / 1e6 }

var firstIncrement = filepath.Join("appendonlydir", "appendonly.aof.1.incr.aof")

func (f files) marrow(b *testing.B) {
	snapshots, log := unprompted(persist.Options{SnapshotOnly: true}), unprompted(persist.Options{})
	single(b, "save/"+f.name, "marrow", func(tb testing.TB) figures {
		db := must(persist.Open(withDump(tb, f.dir()), snapshots))
		defer func() { check(db.CloseNoSave()) }()
		return f.time(filepath.Join(db.Dir(), "dump.rdb"), func() func() error { check(db.Save()); return nil })
	})
	single(b, "load/"+f.name, "marrow", func(testing.TB) figures {
		dir := f.dir()
		return f.time(filepath.Join(dir, "dump.rdb"), func() func() error { return must(persist.Open(dir, snapshots)).CloseNoSave })
	})
	single(b, "replay/"+f.name, "marrow", func(tb testing.TB) figures {
		dir := tb.TempDir()
		db := must(persist.Open(dir, log))
		fill(db.DB, f.data)
		check(db.Close())
		return f.time(filepath.Join(dir, firstIncrement), func() func() error { return must(persist.Open(dir, log)).Close })
	})
}

// redis tries each setting of rdbcompression, and returns those that won anything, for the next size to try.
func (f files) redis(b *testing.B, compressions []string) (winners []string) {
	dirs := map[string]string{}
	best := func(measure func(compression string) figures) (best figures) {
		var winner string
		for _, compression := range compressions {
			if result := measure(compression); best == nil || result["ms"] < best["ms"] {
				best, winner = result, compression
			}
		}
		if winner == "yes" {
			best["compressed"] = 1
		}
		if !slices.Contains(winners, winner) {
			winners = append(winners, winner)
		}
		return best
	}
	within(b, func(outer testing.TB) {
		var saves figures
		save := func(tb testing.TB) figures {
			if saves != nil {
				return saves
			}
			dir := withDump(tb, f.dir())
			client := redisOn(tb, dir, 1)
			saves = best(func(compression string) figures {
				check(client.ConfigSet(tb.Context(), "rdbcompression", compression).Err())
				defer func() { dirs[compression] = withDump(outer, dir) }()
				return f.time(filepath.Join(dir, "dump.rdb"), func() func() error { check(client.Save(tb.Context()).Err()); return nil })
			})
			return saves
		}
		single(b, "save/"+f.name, "redis", save)
		single(b, "load/"+f.name, "redis", func(tb testing.TB) figures {
			within(tb, func(tb testing.TB) { save(tb) })
			return best(func(compression string) figures { return f.redisLoad(tb, dirs[compression], "dump.rdb") })
		})
	})
	single(b, "replay/"+f.name, "redis", func(tb testing.TB) figures {
		return f.redisLoad(tb, plainLog(tb, f.data), firstIncrement, "--appendonly", "yes")
	})
	if winners == nil {
		return compressions
	}
	return winners
}

var loadTime = regexp.MustCompile(`DB loaded from (?:disk|append only file): ([\d.]+) seconds`)

// redisLoad returns the time that Redis itself reports, which leaves out the start of its process.
func (f files) redisLoad(tb testing.TB, dir, file string, options ...string) figures {
	return interleave(f.rounds, func() (result figures) {
		within(tb, func(tb testing.TB) {
			log := filepath.Join(tb.TempDir(), "log")
			client := redisOn(tb, dir, 1, append(options, "--logfile", log)...)
			require.Positive(tb, must(client.DBSize(tb.Context()).Result()))
			match := loadTime.FindSubmatch(must(os.ReadFile(log)))
			require.NotNil(tb, match)
			result = figures{"ms": must(strconv.ParseFloat(string(match[1]), 64)) * 1e3, "MB": megabytes(filepath.Join(dir, file))}
		})
		return result
	})[0]
}

// plainLog returns a folder with the log that Redis would write, which has no checksums.
func plainLog(tb testing.TB, data dataset) string {
	dir := tb.TempDir()
	file := must(os.Create(onlyPart(dir, filepath.Base(firstIncrement), 'i')))
	w := bufio.NewWriterSize(file, 1<<20)
	for args := range data {
		must(fmt.Fprintf(w, "*%d\r\n", len(args)))
		for _, arg := range args {
			line := strconv.AppendInt(append(w.AvailableBuffer(), '$'), int64(len(arg)), 10)
			must(w.Write(append(append(append(line, "\r\n"...), arg...), "\r\n"...)))
		}
	}
	check(errors.Join(w.Flush(), file.Sync(), file.Close()))
	return dir
}

// onlyPart writes the manifest of a log with one file, a base or an increment, and returns that file's path.
func onlyPart(dir, name string, kind rune) string {
	dir = filepath.Join(dir, "appendonlydir")
	check(os.Mkdir(dir, 0o700))
	check(os.WriteFile(filepath.Join(dir, "appendonly.aof.manifest"), fmt.Appendf(nil, "file %s seq 1 type %c\n", name, kind), 0o600))
	return filepath.Join(dir, name)
}

// bunt has only strings, and one format for snapshots and logs.
func (f files) bunt(b *testing.B, n count) {
	within(b, func(tb testing.TB) {
		var path string
		save := sync.OnceValue(func() figures {
			path = filepath.Join(tb.TempDir(), "bunt.db")
			db := must(buntdb.Open(":memory:"))
			defer func() { check(db.Close()) }()
			fillBunt(db, n)
			return f.time(path, func() func() error {
				file := must(os.Create(path))
				check(errors.Join(db.Save(file), file.Sync(), file.Close()))
				return nil
			})
		})
		load := sync.OnceValue(func() figures {
			save()
			return f.time(path, func() func() error { return must(buntdb.Open(path)).Close })
		})
		single(b, "save/"+f.name, "buntdb", func(testing.TB) figures { return save() })
		for _, job := range []string{"load/", "replay/"} {
			single(b, job+f.name, "buntdb", func(testing.TB) figures { return load() })
		}
	})
}
