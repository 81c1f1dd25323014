package command_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/difftest"
	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

// logServer is a real server whose files a test reads and writes.
type logServer struct {
	t    *testing.T
	conn *redis.Conn
	dir  string
}

func newLogServer(t *testing.T, client *redis.Client) logServer {
	s := logServer{t, client.Conn(), client.ConfigGet(t.Context(), "dir").Val()["dir"]}
	t.Cleanup(func() { _ = s.conn.Close() })
	return s
}

func (s logServer) try(args ...string) *redis.Cmd {
	all := make([]any, len(args))
	for i, arg := range args {
		all[i] = arg
	}
	return s.conn.Do(s.t.Context(), all...)
}

func (s logServer) do(args ...string) { require.NoError(s.t, s.try(args...).Err(), args) }

func (s logServer) info(name string) string {
	_, rest, _ := strings.Cut(s.conn.Info(s.t.Context()).Val(), "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

// replay returns what the server makes of a log, and how many of its commands it refused.
func (s logServer) replay(log []byte, v view) (all contents, refused string) {
	folder := filepath.Join(s.dir, "appendonlydir")
	require.NoError(s.t, os.MkdirAll(folder, 0o700))
	require.NoError(s.t, os.WriteFile(filepath.Join(folder, "log"), log, 0o600))
	require.NoError(s.t, os.WriteFile(filepath.Join(folder, "appendonly.aof.manifest"), []byte("file log seq 1 type i\n"), 0o600))
	s.do("DEBUG", "SET-ACTIVE-EXPIRE", "0")
	s.do("CONFIG", "RESETSTAT")
	s.do("DEBUG", "LOADAOF")
	return s.contents(v), s.info("unexpected_error_replies")
}

func (s logServer) contents(v view) contents {
	s.do("SAVE")
	return v.OfFile(s.t, filepath.Join(s.dir, "dump.rdb"))
}

// rewrite starts a new log, and returns its base.
func (s logServer) rewrite() []byte {
	s.do("BGREWRITEAOF")
	s.awaitRewrite()
	return s.file("*.base.aof")
}

func (s logServer) awaitRewrite() {
	require.Eventually(s.t, func() bool {
		return s.info("aof_rewrite_in_progress") == "0" && s.info("aof_rewrite_scheduled") == "0"
	}, time.Minute, time.Millisecond)
}

func (s logServer) file(pattern string) []byte {
	paths, err := filepath.Glob(filepath.Join(s.dir, "appendonlydir", pattern))
	require.NoError(s.t, err)
	data, err := os.ReadFile(slices.Max(paths))
	require.NoError(s.t, err)
	return data
}

func TestEffectsReplayInRedis(t *testing.T) {
	testenv.SkipIfShort(t)
	server, grammars := newLogServer(t, testenv.Redis(t)), writingGrammars(t, "time", "time")
	for name, text := range rareEpisodes {
		want, log, v := runRare(t, text)
		got, _ := server.replay(log, v)
		requireSame(t, want, got, log, name)
	}
	for _, seed := range effectSeeds(2 * len(grammars)) {
		calls, r := episodeOf(grammars, seed)
		tiny := r.IntN(2) == 0
		// Short TTLs have run out when Redis replays them, but idempotent IDs have not lapsed.
		tr := trial{
			opts: store.Options{Encodings: difftest.Setup{Tiny: tiny}.Encodings()}, start: time.Now().Add(-20 * time.Second),
			step: func() time.Duration { return time.Duration(r.IntN(60)) * time.Millisecond },
		}
		v := view{Registers: tiny, Receipts: time.Now().UnixMilli() + 60_000}
		want := tr.run(t, calls, func() view { v.Now = tr.end; return v })
		got, refused := server.replay(tr.log, v)
		requireSame(t, want, got, tr.log, fmt.Sprint("seed ", seed))
		require.Equal(t, "0", refused, "seed %d", seed)
	}
}

// A server's log does not always give it back its own data. Each key must be as it was, or as the server replays it.
func TestEffectsOfRealServersReplay(t *testing.T) {
	testenv.SkipIfShort(t)
	for name, start := range map[string]func(testing.TB) *redis.Client{"redis": testenv.Redis, "valkey": testenv.Valkey} {
		t.Run(name, func(t *testing.T) {
			writer, reader := newLogServer(t, start(t)), newLogServer(t, start(t))
			writer.do("CONFIG", "SET", "hz", "500", "aof-use-rdb-preamble", "no", "appendfsync", "no", "appendonly", "yes")
			writer.awaitRewrite()
			grammars := writingGrammars(t, "time", "time", "valkey")
			for _, seed := range effectSeeds(len(grammars)) {
				calls, _ := episodeOf(grammars, seed)
				before := len(writer.file("*.incr.aof"))
				writer.play(calls)
				for _, log := range [][]byte{writer.file("*.incr.aof")[before:], writer.rewrite()} {
					v := view{Receipts: time.Now().UnixMilli() + 60_000, AnyLag: name == "valkey"}
					want, refused := reader.replay(log, v)
					if refused != "0" && name == "valkey" { // it garbles a key called NX
						continue
					}
					got := replayLog(t, log, object.Config{}, time.Now(), v)
					if !maps.Equal(want, got) {
						was := writer.contents(v)
						for _, key := range slices.Concat(slices.Collect(maps.Keys(want)), slices.Collect(maps.Keys(got))) {
							if got[key] == was[key] {
								want[key] = was[key]
							}
						}
					}
					requireSame(t, want, got, log, fmt.Sprint("seed ", seed))
				}
			}
		})
	}
}

// play runs calls on an empty server. Those that could block go inside a transaction.
func (s logServer) play(calls [][]string) {
	s.do("DEBUG", "SET-ACTIVE-EXPIRE", "1")
	s.do("SELECT", "0")
	s.do("FLUSHALL")
	queued := false
	for _, args := range calls {
		name := strings.ToLower(args[0])
		if name == "hgetdel" && len(args) > 2 {
			args[2] = "FIELDS" // Valkey takes any word here, and logs it
		}
		if queued = name == "multi" || queued && name != "exec"; queued || !mayBlock(name) {
			s.try(args...)
			continue
		}
		s.do("MULTI")
		s.try(args...)
		s.try("EXEC")
	}
	s.do("DEBUG", "SET-ACTIVE-EXPIRE", "0")
	s.do("PING") // by when the log has been written
}
