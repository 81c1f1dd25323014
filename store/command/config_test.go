package command_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

func ExampleIntSetting() {
	db, _ := store.Open(store.Options{})
	defer func() { _ = db.Close() }()
	var workers atomic.Int64
	conn := command.New(db, command.Extension{Settings: []command.Setting{command.IntSetting("workers", &workers, 0, 8)}}).Conn()
	defer conn.Close()

	fmt.Println(conn.Do(context.Background(), "CONFIG", "SET", "workers", "4", "maxmemory", "64mb"))
	fmt.Println(workers.Load(), db.Options().MaxMemory)
	// Output:
	// OK <nil>
	// 4 67108864
}

func TestSettingsReadValuesAsRedisDoes(t *testing.T) {
	redis, v := testenv.Redis(t), newSite(t, store.Options{}).visit()
	skipped := []string{"maxkeys", "maxmemory-policy", "hz", "save", "rdbcompression", "repl-backlog-size", "enable-debug-command", "list-max-listpack-size", "list-max-ziplist-size"}
	for _, s := range command.ConstantSettings() {
		if s.Set != nil {
			skipped = append(skipped, s.Name, s.Alias)
		}
	}
	values := []string{"-2", "-1", "0", "1", "7", "101", "007", "2KB", "3m", "1.5", "x", "YES", "no", "always", "Kx", "1 2", "100000000", "9223372036854775807"}
	for pair := range slices.Chunk(v.Pipeline(t.Context(), []string{"CONFIG", "GET", "*"}).Strings(), 2) {
		name := pair[0]
		if slices.Contains(skipped, name) {
			continue
		}
		require.Equal(t, map[string]string{name: pair[1]}, redis.ConfigGet(t.Context(), name).Val(), "the default")
		for _, value := range append(values, pair[1]) {
			_, got := v.Do(t.Context(), "CONFIG", "SET", name, value)
			assert.Equal(t, fmt.Sprint(redis.ConfigSet(t.Context(), name, value).Err()), fmt.Sprint(got), "%s %q", name, value)
			if want := redis.ConfigGet(t.Context(), name).Val()[name]; len(want) < 10 || math.MaxInt > math.MaxInt32 {
				assert.Equal(t, fmt.Sprintf("[%q %q]", name, want), v.say("CONFIG GET "+name), value)
			}
		}
	}
}

func TestConfigGet(t *testing.T) {
	newSite(t, store.Options{MaxKeys: 9}).visit().expect(
		"CONFIG GET MaxKeys maxk* nothing LFU-D?cay-*", `["MaxKeys" "9" "lfu-decay-time" "1"]`,
		"CONFIG GET list-max-*", `["list-max-listpack-size" "-2" "list-max-ziplist-size" "-2"]`,
		"CONFIG GET key-load-*", `[]`,
		"CONFIG GET key-load-delay", `["key-load-delay" "0"]`,
		"CONFIG GET dir *file*", `[]`,
	)
}

func TestConfigSetChangesAllOrNothing(t *testing.T) {
	const failed = "(error) ERR CONFIG SET failed (possibly related to argument "
	s := newSite(t, store.Options{})
	s.visit("MSET a 1 b 2 c 3").expect(
		"CONFIG SET maxkeys 1 maxmemory-policy adaptive hz 50 hz 60", failed+"'hz') - duplicate parameter",
		"CONFIG SET maxkeys 1 maxmemory-policy adaptive hz 50 appendonly yes", failed+"'appendonly') - marrow keeps no append-only file",
		"CONFIG SET hz 50 maxmemory-clients 200%", failed+"'maxmemory-clients') - percentage argument must be less or equal to 100",
		"CONFIG SET hz 50 save 1", failed+"'save') - Invalid save parameters",
		"CONFIG SET hz 50 maxkeys x", failed+"'maxkeys') - argument couldn't be parsed into an integer",
		"CONFIG SET hz 50 dir /", "(error) ERR Unknown option or number of arguments for CONFIG SET - 'dir'",
		"CONFIG SET hz 50 maxkeys", "(error) ERR syntax error",
		"CONFIG GET hz maxkeys", `["hz" "10" "maxkeys" "0"]`,
		"DBSIZE", "3",
		"CONFIG SET maxkeys 1 maxmemory-policy ADAPTIVE list-max-ziplist-size -9", "OK",
		"DBSIZE", "1",
	)
	assert.Equal(t, -5, s.Options().Encodings.ListMaxListpackSize)
}

func TestEverySettingTakesItsOwnValue(t *testing.T) {
	v := newSite(t, store.Options{}).visit()
	before := v.Pipeline(t.Context(), []string{"CONFIG", "GET", "*"})
	for pair := range slices.Chunk(before.Strings(), 2) {
		if _, err := v.Do(t.Context(), "CONFIG", "SET", pair[0], pair[1]); err != nil {
			assert.ErrorContains(t, err, "immutable")
		}
	}
	assert.Equal(t, before.String(), v.say("CONFIG GET *"))
}

func TestTheLargestThresholdsWork(t *testing.T) {
	v := newSite(t, store.Options{}).visit()
	for pair := range slices.Chunk(v.Pipeline(t.Context(), strings.Fields("CONFIG GET *-max-listpack-[ev]* *-max-intset-* *-max-bytes stream-node-* maxmemory maxkeys")).Strings(), 2) {
		v.must("CONFIG SET " + pair[0] + " 9223372036854775807")
	}
	v.expect("HSET h a 1 b 2", "2", "SADD s 1 2", "2", "SADD s a", "1", "ZADD z 1 a 2 b", "2", "PFADD p a", "1",
		"ZUNIONSTORE u 2 z s", "4", "OBJECT ENCODING u", `"listpack"`, "XADD x 1-1 f v", `"1-1"`)
}

func TestDoHasOnlyTheStoresSettings(t *testing.T) {
	s := newSite(t, store.Options{})
	_, err := command.Do(t.Context(), s.DB, "CONFIG", "SET", "maxmemory", "1")
	require.NoError(t, err)
	_, err = command.Do(t.Context(), s.DB, "SET", "k", "v")
	require.ErrorIs(t, err, store.ErrOOM)
	_, err = command.Do(t.Context(), s.DB, "CONFIG", "SET", "hz", "1")
	require.ErrorContains(t, err, "Unknown option")
}

func TestAdminCommandsRunInsideAndBesideTransactions(t *testing.T) {
	s := newSite(t, store.Options{})
	lines := []string{"CONFIG SET hz 5 maxmemory 1gb", "CONFIG GET *", "INFO everything", "CONFIG RESETSTAT", "MEMORY STATS", "DEBUG DIGEST", "TIME"}
	var wg sync.WaitGroup
	for _, script := range [][]string{lines, slices.Concat([]string{"MULTI"}, lines, []string{"EXEC"})} {
		v := s.visit()
		wg.Go(func() {
			for range 30 {
				for _, line := range script {
					assert.NotContains(t, v.say(line), "(error)")
				}
			}
		})
	}
	wg.Wait()
}
