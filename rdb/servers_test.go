package rdb_test

import (
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/rdb"
)

var seeds = flag.Int("seeds", 3, "how many sets of random values to exchange with a server in each version")

type server struct {
	t    *testing.T
	conn *redis.Conn
	path string
}

func serve(t *testing.T, client *redis.Client) server {
	s := server{t, client.Conn(), filepath.Join(filepath.Dir(client.Options().Addr), "dump.rdb")}
	s.do("CONFIG", "SET", "rdbcompression", "yes")
	return s
}

func (s server) do(args ...any) any {
	s.t.Helper()
	reply, err := s.conn.Do(s.t.Context(), args...).Result()
	require.NoError(s.t, err, "%.60q", args)
	return reply
}

func (s server) texts(args ...any) (texts []string) {
	for _, item := range s.do(args...).([]any) {
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}

func (s server) load(file []byte) {
	s.t.Helper()
	require.NoError(s.t, os.WriteFile(s.path, file, 0o600))
	s.do("DEBUG", "RELOAD", "NOSAVE")
}

func (s server) save() []byte {
	s.do("SAVE")
	return must(os.ReadFile(s.path))
}

// contents is the function of that name for a key of the server's, as its commands show it.
func (s server) contents(key string, typ object.Type) (items []string) {
	switch typ {
	case object.TypeString:
		return []string{s.do("GET", key).(string)}
	case object.TypeList:
		return s.texts("LRANGE", key, 0, -1)
	case object.TypeSet:
		return slices.Sorted(slices.Values(s.texts("SMEMBERS", key)))
	case object.TypeZSet:
		for pair := range slices.Chunk(s.texts("ZRANGE", key, 0, -1, "WITHSCORES"), 2) {
			items = append(items, fmt.Sprintf("%q %v", pair[0], must(strconv.ParseFloat(pair[1], 64))))
		}
	case object.TypeHash:
		pairs := s.texts("HGETALL", key)
		args := []any{"HPEXPIRETIME", key, "FIELDS", len(pairs) / 2}
		for pair := range slices.Chunk(pairs, 2) {
			args = append(args, pair[0])
		}
		for i, deadline := range s.do(args...).([]any) {
			items = append(items, fmt.Sprintf("%q %q %d", pairs[2*i], pairs[2*i+1], max(deadline.(int64), 0)))
		}
		slices.Sort(items)
	default: // whatever the server saves of a stream, it has understood
		return contents(must(rdb.Restore([]byte(s.do("DUMP", key).(string)), nil)))
	}
	return items
}

// holds checks that the server has just these keys.
func (s server) holds(entries []rdb.Entry, sameEncoding bool) {
	s.t.Helper()
	keys := 0
	for _, e := range entries {
		if !e.ExpireAt.IsZero() && e.ExpireAt.Before(time.Now()) {
			continue
		}
		keys++
		s.do("SELECT", e.DB)
		require.Equal(s.t, string(e.Value.Type()), s.do("TYPE", e.Key), e.Key)
		if sameEncoding && e.Value.Type() != object.TypeString { // a string's depends on its key
			assert.Equal(s.t, string(e.Value.Encoding()), s.do("OBJECT", "ENCODING", e.Key), e.Key)
		}
		assert.Equal(s.t, max(e.ExpireAt.UnixMilli(), -1), s.do("PEXPIRETIME", e.Key), e.Key)
		assert.Equal(s.t, contents(e.Value), s.contents(e.Key, e.Value.Type()), e.Key)
	}
	for db := range 16 {
		s.do("SELECT", db)
		keys -= int(s.do("DBSIZE").(int64))
	}
	assert.Zero(s.t, keys)
}

func TestPublicFilesGiveWhatRedisGives(t *testing.T) {
	paths := must(filepath.Glob(testenv.Data(t, "rdb/*.rdb")))
	require.NotEmpty(t, paths)
	s := serve(t, testenv.Redis(t))
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			s.t = t
			file := must(os.ReadFile(path))
			entries, err := read(file, rdb.ReadOptions{SkipUnsupported: true})
			require.NoError(t, err)
			s.load(file)
			s.holds(entries, true)
			s.load(write(t, rdb.WriteOptions{}, entries...))
			s.holds(entries, false)
		})
	}
}

func TestServersLoadOurFilesAndWeTheirs(t *testing.T) {
	for name, c := range map[string]struct {
		start    func(testing.TB) *redis.Client
		versions []rdb.Version
	}{
		"Redis":  {testenv.Redis, versions[:5]},
		"Valkey": {testenv.Valkey, []rdb.Version{rdb.Redis70, rdb.Redis72, rdb.Valkey9}},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, c.start(t))
			s.do("CONFIG", "SET", "sanitize-dump-payload", "yes")
			for i, version := range c.versions {
				values := awkwardValues()
				for seed := range uint64(*seeds) {
					values = append(values, newMaker(seed+1000*uint64(i), version).values()...)
				}
				want := newMaker(0, version).entries(values)
				file := write(t, rdb.WriteOptions{Version: version}, want...)
				if version == rdb.Redis70 {
					forgetActivity(want)
				}
				s.load(file)
				s.holds(must(read(file, rdb.ReadOptions{})), name == "Redis")
				s.do("CONFIG", "SET", "maxmemory-policy", []string{"allkeys-lru", "allkeys-lfu"}[i%2]) // each has an opcode
				require.Equal(t, byName(want), byName(must(read(s.save(), rdb.ReadOptions{}))), version)
				for _, e := range want {
					s.do("RESTORE", "copy", 0, must(rdb.Dump(e.Value, version)), "REPLACE")
					require.Equal(t, contents(e.Value), contents(must(rdb.Restore([]byte(s.do("DUMP", "copy").(string)), nil))))
				}
			}
		})
	}
}

// awkwardValues have a listpack entry whose backlen is all ones, and a deadline that has been taken away.
func awkwardValues() []object.Value {
	cfg, text := object.DefaultConfig(), strings.Repeat("x", 16378)
	cfg.ListMaxListpackSize, cfg.HashMaxListpackValue, cfg.SetMaxListpackValue, cfg.ZSetMaxListpackValue = -5, math.MaxInt32, math.MaxInt32, math.MaxInt32
	list, hash, set, zset, untimed := object.NewList(cfg), object.NewHash(cfg), object.NewSet(cfg), object.NewZSet(cfg), object.NewHash(cfg)
	list.PushBack("", text, "1")
	hash.SetAll("a", text, "b", "c")
	set.AddAll(text, "a")
	must(zset.Add(text, 1))
	untimed.Set("f", "v")
	untimed.AllowDeadlines()
	return []object.Value{list, hash, set, zset, untimed}
}

func TestWhatMarrowCannotHoldIsNamed(t *testing.T) {
	s := serve(t, testenv.Redis(t))
	s.do("FUNCTION", "LOAD", "#!lua name=tools\nredis.register_function('one', function() return 1 end)")
	for db, call := range [][]any{
		{"ARSET", "array", 0, "short", 1, 3.5, strings.Repeat("long", 30)}, {"ARINSERT", "ring", "x"},
		{"VADD", "vectors", "VALUES", 2, 1, 2, "e"}, {"SET", "kept", "v"},
	} {
		s.do("SELECT", db)
		s.do(call...)
	}
	file := s.save()
	_, err := read(file, rdb.ReadOptions{})
	assert.ErrorContains(t, err, `unsupported function library "tools"`)

	r := rdb.NewReader(strings.NewReader(string(file)), rdb.ReadOptions{SkipUnsupported: true})
	assert.Equal(t, []rdb.Entry{{DB: 3, Key: "kept", Value: object.NewString("v")}}, must(readAll(r)))
	assert.Equal(t, []rdb.Unsupported{
		{Feature: rdb.FunctionLibrary, Name: "tools"}, {Feature: rdb.Array, Key: "array"}, {Feature: rdb.Array, DB: 1, Key: "ring"},
		{Feature: rdb.ModuleValue, Name: "vectorset", DB: 2, Key: "vectors"},
	}, r.Skipped())
}
