package bench

import (
	"context"
	"errors"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/buntdb"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/persist"
)

// persistCounts are the sizes of the persist suite. To pick one, use -filter '=1M'.
func persistCounts() []count {
	if testing.Short() {
		return []count{100e3}
	}
	return []count{1e6, 10e6}
}

// numberedKey spells the 16-byte key that redis-benchmark makes of i. It borrows buf.
func numberedKey(buf *[16]byte, i int) string {
	copy(buf[:], "key:")
	for at := len(buf) - 1; at >= len("key:"); at, i = at-1, i/10 {
		buf[at] = '0' + byte(i%10)
	}
	return mem.String(buf[:])
}

var prose = letters(rand.New(rand.NewPCG(1, 1)), 1<<16+usualSize.value)

// someValue returns 32 random letters.
func someValue(i int) string { return prose[i*31%(1<<16):][:usualSize.value] }

// A dataset is the commands that build it. Each is valid until the next.
type dataset = iter.Seq[[]string]

func stringData(n count) dataset {
	return func(yield func([]string) bool) {
		var key [16]byte
		args := []string{"SET", "", ""}
		for i := range int(n) {
			if args[1], args[2] = numberedKey(&key, i), someValue(i); !yield(args) {
				return
			}
		}
	}
}

// adders give the command that adds item i to a collection of each type.
var adders = []struct {
	kind, command string
	item          func(i int) []string
}{
	{"hash", "HSET", func(i int) []string { return []string{text(uint32(i), 10), someValue(i)[:16]} }},
	{"list", "RPUSH", func(i int) []string { return []string{someValue(i)[:16]} }},
	{"set", "SADD", func(i int) []string { return []string{text(uint32(i), 16)} }},
	{"zset", "ZADD", func(i int) []string { return []string{strconv.Itoa(int(scoreOf(uint32(i)))), text(uint32(i), 16)} }},
	{"stream", "XADD", func(i int) []string { return []string{strconv.Itoa(i + 1), "field", someValue(i)[:16]} }},
}

// mixedData has n items. Of each 10,000, each type of collection has 1,000 in one key, each but the
// stream has 1,000 more in keys of 10, and 1,000 are strings with a deadline.
func mixedData(n count) dataset {
	return func(yield func([]string) bool) {
		var key [16]byte
		keys, more := 0, true
		add := func(adder, size int) {
			keys++
			args := []string{adders[adder].command, numberedKey(&key, keys)}
			for i := range size {
				if args = append(args, adders[adder].item(keys+i)...); i == size-1 || args[0] == "XADD" {
					more, args = more && yield(args), args[:2]
				}
			}
		}
		for range n / 10e3 {
			for adder := range adders {
				add(adder, 1000)
			}
			for i := range 400 {
				add(i%4, 10)
			}
			for range 1000 {
				keys++
				more = more && yield([]string{"SET", numberedKey(&key, keys), someValue(keys), "PXAT", "4102444800000"})
			}
		}
	}
}

func fill(db *store.DB, data dataset) {
	check(db.Batch(func(db *store.DB) error {
		for args := range data {
			must(command.Do(context.Background(), db, args...))
		}
		return nil
	}))
}

func fillBunt(db *buntdb.DB, n count) {
	for from := 0; from < int(n); from += 10e3 {
		check(db.Update(func(tx *buntdb.Tx) (err error) {
			for i := from; i < from+10e3 && err == nil; i++ {
				_, _, err = tx.Set(numberedKey(new([16]byte), i), someValue(i), nil)
			}
			return err
		}))
	}
}

// unprompted returns options under which no save or rewrite starts by itself.
func unprompted(opts persist.Options) persist.Options {
	opts.SaveRules, opts.RewriteRule = []persist.SaveRule{}, &persist.RewriteRule{}
	return opts
}

// saved returns a folder whose dump.rdb holds the data.
func saved(tb testing.TB, data dataset) string {
	dir := tb.TempDir()
	db := must(persist.Open(dir, unprompted(persist.Options{SnapshotOnly: true})))
	fill(db.DB, data)
	check(db.Close())
	return dir
}

// withDump returns a new folder with the dump.rdb of another. Nobody writes to that file, so a link will do.
func withDump(tb testing.TB, from string) string {
	dir := tb.TempDir()
	check(os.Link(filepath.Join(from, "dump.rdb"), filepath.Join(dir, "dump.rdb")))
	return dir
}

// redisOn starts Redis on a folder, and waits until it has loaded it.
func redisOn(tb testing.TB, dir string, ioThreads int, more ...string) *redis.Client {
	client := startRedis(tb, ioThreads, append([]string{"--dir", dir, "--auto-aof-rewrite-percentage", "0"}, more...)...)
	for client.InfoMap(tb.Context(), "persistence").Item("Persistence", "loading") != "0" {
		time.Sleep(100 * time.Millisecond)
		if err := client.Ping(tb.Context()).Err(); !redis.IsLoadingError(err) {
			require.NoError(tb, err)
		}
	}
	return client.WithTimeout(5 * time.Minute)
}

// A scope is a [testing.TB] whose servers and folders end early, so that the next contender has the machine to itself.
type scope struct {
	testing.TB
	ctx      context.Context
	cleanups []func()
}

func (s *scope) Context() context.Context { return s.ctx }
func (s *scope) Cleanup(f func())         { s.cleanups = append(s.cleanups, f) }

func (s *scope) TempDir() string {
	dir := s.TB.TempDir()
	s.Cleanup(func() { check(os.RemoveAll(dir)) })
	return dir
}

func within(tb testing.TB, body func(testing.TB)) {
	ctx, cancel := context.WithCancel(tb.Context())
	s := &scope{TB: tb, ctx: ctx}
	defer func() {
		cancel()
		for _, cleanup := range slices.Backward(s.cleanups) {
			cleanup()
		}
		debug.FreeOSMemory()
	}()
	body(s)
}

// single reports one implementation's figures.
func single(b *testing.B, shape, impl string, measure func(testing.TB) figures) {
	compare(b, shape, []string{impl}, func(b *testing.B) []figures {
		results := make([]figures, 1)
		within(b, func(tb testing.TB) { results[0] = measure(tb) })
		return results
	})
}

// syncFile makes a file durable, so that its writeback falls on nobody's time.
func syncFile(path string) {
	f := must(os.OpenFile(path, os.O_WRONLY, 0))
	check(errors.Join(f.Sync(), f.Close()))
}
