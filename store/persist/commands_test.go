package persist_test

import (
	"bytes"
	"context"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/internal/vfs/vfstest"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/persist"
	"github.com/marrow/marrow/store/script"
)

// A console is a DB on a fake disk, with one connection.
type console struct {
	*persist.DB
	t         *testing.T
	disk      *vfstest.FS
	engine    *command.Engine
	conn      *command.Conn
	shutdowns *atomic.Int32
}

func newConsole(t *testing.T, disk *vfstest.FS, opts persist.Options) console {
	opts.OnError = func(error) {}
	db, err := persist.OpenOn(disk, "/data", opts)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	c := console{DB: db, t: t, disk: disk, shutdowns: new(atomic.Int32)}
	c.engine = command.New(db.DB, db.Commands(), script.Commands(script.Options{BusyThreshold: time.Millisecond}),
		command.Extension{Shutdown: func() { c.shutdowns.Add(1) }})
	return c.another()
}

func atConsole(t *testing.T, opts persist.Options, test func(t *testing.T, c console)) {
	synctest.Test(t, func(t *testing.T) { test(t, newConsole(t, vfstest.New(), opts)) })
}

func (c console) another() console {
	c.conn = c.engine.Conn()
	c.t.Cleanup(c.conn.Close)
	return c
}

func (c console) say(line string) string {
	reply, _ := c.conn.Do(context.Background(), strings.Fields(line)...) // an error is in the reply too
	return reply.String()
}

// expect takes commands and the starts of their replies in turn.
func (c console) expect(linesAndReplies ...string) {
	c.t.Helper()
	for i := 0; i < len(linesAndReplies); i += 2 {
		got, want := c.say(linesAndReplies[i]), linesAndReplies[i+1]
		assert.Equal(c.t, want, got[:min(len(got), len(want))], "%s: %s", linesAndReplies[i], got)
	}
}

func (c console) start(line string) <-chan string {
	reply := make(chan string, 1)
	go func() { reply <- c.say(line) }()
	synctest.Wait()
	return reply
}

func (c console) reports(fields ...string) {
	c.t.Helper()
	assert.Subset(c.t, strings.Fields(c.conn.Pipeline(c.t.Context(), []string{"INFO", "persistence"}).Text()), fields)
}

// stall holds up the fsyncs of files whose paths have a text.
func (c console) stall(text string) (resume func()) {
	resumed := make(chan struct{})
	c.disk.SetHook(func(op vfstest.Op) error {
		if op.Kind == vfstest.Sync && strings.Contains(op.Path, text) {
			<-resumed
		}
		return nil
	})
	return func() {
		close(resumed)
		synctest.Wait()
	}
}

// dumped returns the keys in dump.rdb, or nil if there is no such file.
func (c console) dumped() []string {
	file, ok := c.disk.Files()[filepath.FromSlash("/data/dump.rdb")]
	if !ok {
		return nil
	}
	keys := []string{}
	for entry, err := range rdb.NewReader(bytes.NewReader(file), rdb.ReadOptions{}).All() {
		require.NoError(c.t, err)
		keys = append(keys, entry.Key)
	}
	return keys
}

func (c console) afterPowerCut() console {
	return newConsole(c.t, c.disk.PowerCut(vfstest.Lost, 0), persist.Options{})
}

func TestCommandSave(t *testing.T) {
	atConsole(t, persist.Options{}, func(t *testing.T, c console) {
		c.expect("SET a 1", "OK", "LASTSAVE", "946684800")
		c.reports("rdb_changes_since_last_save:1", "rdb_saves:0", "rdb_last_bgsave_time_sec:-1", "aof_enabled:1")
		time.Sleep(time.Minute)
		c.expect("SAVE", "OK", "LASTSAVE", "946684860")
		c.reports("rdb_changes_since_last_save:0", "rdb_saves:1", "rdb_last_save_time:946684860")

		c.expect("SET b 1", "OK", "DEL a", "1", "BGSAVE", "Background saving started", "FLUSHALL", "OK")
		synctest.Wait()
		assert.Equal(t, []string{"b"}, c.dumped(), "the snapshot is of the time of BGSAVE")

		c.disk.SetHook(vfstest.FailAll(vfstest.Rename, vfstest.ErrIO))
		c.expect("SAVE", "(error) ERR", "SET c 1", "OK")
		c.reports("rdb_last_bgsave_status:err", "rdb_saves_consecutive_failures:1", "aof_last_write_status:ok")
	})
}

func TestCommandJobsTakeTurns(t *testing.T) {
	atConsole(t, persist.Options{}, func(_ *testing.T, c console) {
		const saving, scheduled = "(error) ERR Background save already in progress", "Background append only file rewriting scheduled"
		resume := c.stall("dump")
		c.expect("BGSAVE x", "(error) ERR syntax error", "BGSAVE", "Background saving started",
			"BGSAVE", saving, "BGSAVE SCHEDULE", saving, "SAVE", saving, "BGREWRITEAOF", scheduled, "BGREWRITEAOF", scheduled)
		time.Sleep(3 * time.Second)
		c.reports("rdb_bgsave_in_progress:1", "rdb_current_bgsave_time_sec:3", "aof_rewrite_scheduled:1")
		resume()
		c.reports("rdb_bgsave_in_progress:0", "rdb_last_bgsave_time_sec:3", "aof_rewrite_in_progress:0", "aof_rewrites:1")

		resume = c.stall("base")
		c.expect("BGREWRITEAOF", "Background append only file rewriting started")
		c.reports("aof_rewrite_in_progress:1", "aof_rewrite_scheduled:0")
		synctest.Wait()
		c.expect("BGREWRITEAOF", "(error) ERR Background append only file rewriting already in progress",
			"BGSAVE", "(error) ERR Another child process is active", "BGSAVE SCHEDULE", "Background saving scheduled")
		resume()
		c.reports("rdb_saves:2", "aof_rewrites:2")
	})
}

func TestCommandsInTransactionsAndScripts(t *testing.T) {
	atConsole(t, persist.Options{}, func(t *testing.T, c console) {
		c.expect("MULTI", "OK", "SAVE", "(error) ERR Command not allowed inside a transaction", "EXEC", "(error) EXECABORT")
		for _, line := range []string{"MULTI", "BGSAVE", "BGREWRITEAOF", "SET a 1", "CONFIG SET appendfsync no", "WAITAOF 1 1 0", "DEBUG RELOAD", "DEBUG LOADAOF", "INFO persistence"} {
			c.say(line)
		}
		c.expect("EXEC", "[Background saving scheduled Background append only file rewriting scheduled OK OK [1 0] OK (error) ERR Command not allowed")
		synctest.Wait()
		assert.Equal(t, []string{"a"}, c.dumped())
		c.reports("aof_rewrites:1")
		for _, name := range []string{"save", "bgsave", "bgrewriteaof", "shutdown"} {
			c.expect("EVAL return(redis.call('"+name+"')) 0", "(error) ERR This Redis command is not allowed from script")
		}
		c.expect("EVAL return{redis.call('lastsave'),redis.call('waitaof',1,1,0)} 0", "[946684800 [1 0]]")
	})
}

func TestCommandWaitAOF(t *testing.T) {
	atConsole(t, persist.Options{Fsync: persist.No}, func(t *testing.T, c console) {
		c.expect("WAITAOF 1 0 0", "[1 0]", "SET a 1", "OK", "WAITAOF 0 0 0", "[0 0]")
		c.afterPowerCut().expect("EXISTS a", "0")
		resume, other, id := c.stall("incr"), c.another(), c.say("CLIENT ID")
		c.expect("WAITAOF 1 0 50", "[0 0]")
		other.expect("WAITAOF 1 0 0", "[1 0]")
		for how, want := range map[string]string{"TIMEOUT": "[0 0]", "ERROR": "UNBLOCKED"} {
			reply := c.start("WAITAOF 1 0 0")
			other.expect("CLIENT UNBLOCK "+id+" "+how, "1")
			assert.Contains(t, <-reply, want)
		}
		reply := c.start("WAITAOF 1 0 0")
		require.Empty(t, reply)
		resume()
		assert.Equal(t, "[1 0]", <-reply)
		c.afterPowerCut().expect("EXISTS a", "1")

		c.expect("SET b 1", "OK", "WAITAOF 1 1 50", "[1 0]", "SET c 1", "OK")
		c.disk.SetHook(vfstest.FailAll(vfstest.Sync, vfstest.ErrIO))
		c.expect("WAITAOF 1 0 0", "(error) MISCONF Errors writing to the AOF file", "SET d 1", "(error) MISCONF", "GET c", `"1"`)
		c.reports("aof_last_write_status:err")
	})
}

func TestCommandsWithOnlySnapshots(t *testing.T) {
	atConsole(t, persist.Options{SnapshotOnly: true}, func(_ *testing.T, c console) {
		c.expect("BGREWRITEAOF", "(error) ERR there is no append-only file", "WAITAOF 1 0 0", "(error) ERR WAITAOF cannot be used",
			"DEBUG LOADAOF", "(error) ERR DEBUG LOADAOF needs", "CONFIG GET save", `["save" "3600 1 300 100 60 10000"]`, "SET a 1", "OK")
		c.reports("aof_enabled:0")
		c.disk.SetHook(vfstest.FailAll(vfstest.Write, vfstest.ErrFull))
		const refused = "(error) MISCONF Redis is configured to save RDB snapshots"
		c.expect("SAVE", "(error) ERR", "SET a 2", refused, "EVAL redis.call('del','a') 0", refused, "GET a", `"1"`)
		c.disk.SetHook(nil)
		c.expect("SAVE", "OK", "SET a 2", "OK")
	})
}

func TestCommandFlushAllSavesOnlyUnderRules(t *testing.T) {
	atConsole(t, persist.Options{}, func(t *testing.T, c console) {
		c.expect("SET a 1", "OK", "SAVE", "OK", "FLUSHALL", "OK")
		assert.Equal(t, []string{"a"}, c.dumped())
		c.expect("CONFIG SET save 1", "(error)")
		require.NoError(t, c.SetSaveRules([]persist.SaveRule{{After: time.Hour, Changes: 1}}))
		c.expect("FLUSHALL", "OK")
		assert.Equal(t, []string{}, c.dumped())

		resume := c.stall("dump")
		c.expect("SET b 1", "OK", "BGSAVE", "Background", "EVAL return(redis.call('flushall')) 0", "OK")
		resume()
		assert.Equal(t, []string{}, c.dumped())
	})
}

func TestCommandShutdown(t *testing.T) {
	const refusal = "(error) ERR Errors trying to SHUTDOWN. Check logs."
	for _, tc := range []struct {
		line                         string
		snapshotOnly, full           bool
		refused, savedNow, savedLast bool
	}{
		{line: "SHUTDOWN"},
		{line: "SHUTDOWN SAVE NOW", savedNow: true, savedLast: true},
		{line: "SHUTDOWN SAVE", full: true, refused: true},
		{line: "SHUTDOWN", snapshotOnly: true, savedNow: true, savedLast: true},
		{line: "SHUTDOWN NOSAVE", snapshotOnly: true},
		{line: "SHUTDOWN", snapshotOnly: true, full: true, refused: true, savedLast: true},
		{line: "SHUTDOWN FORCE", snapshotOnly: true, full: true, savedLast: true},
	} {
		atConsole(t, persist.Options{SnapshotOnly: tc.snapshotOnly}, func(t *testing.T, c console) {
			if c.expect("SET a 1", "OK"); tc.full {
				c.disk.SetHook(vfstest.FailAll(vfstest.Create, vfstest.ErrFull))
			}
			assert.Equal(t, tc.refused, c.say(tc.line) == refusal, "%+v", tc)
			assert.Equal(t, tc.refused, c.shutdowns.Load() == 0, "%+v", tc)
			assert.Equal(t, tc.savedNow, c.dumped() != nil, "%+v", tc)
			c.disk.SetHook(nil)
			require.NoError(t, c.Close())
			assert.Equal(t, tc.savedLast, c.dumped() != nil, "%+v", tc)
		})
	}
}

func TestCommandScriptIsNeverKeptHalfDone(t *testing.T) {
	run := func(c console, rounds string, whileRunning func()) error {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		sub, err := c.Subscribe("written")
		require.NoError(t, err)
		ended := make(chan error)
		go func() {
			_, err := c.conn.Do(ctx, "EVAL", "redis.call('set','a',1) redis.call('publish','written','') "+
				"for i = 1, "+rounds+" do end redis.call('set','b',1)", "0")
			ended <- err
		}()
		_, err = sub.Receive(ctx)
		require.NoError(t, err)
		whileRunning()
		stop()
		return <-ended
	}
	c := newConsole(t, vfstest.New(), persist.Options{})
	require.NoError(t, run(c, "1e6", func() {}))
	c.afterPowerCut().expect("EXISTS a b", "2")

	c = newConsole(t, vfstest.New(), persist.Options{})
	require.Error(t, run(c, "1e15", func() { c.another().say("SHUTDOWN NOSAVE") }))
	require.NoError(t, c.Close())
	c.afterPowerCut().expect("EXISTS a b", "0")
}

func TestCommandSettings(t *testing.T) {
	atConsole(t, persist.Options{}, func(t *testing.T, c console) {
		_, err := c.conn.Do(t.Context(), "CONFIG", "SET", "save", " 60 5  1 0", "appendfsync", "EverySec", "appendonly", "YES",
			"auto-aof-rewrite-percentage", "50", "auto-aof-rewrite-min-size", "1mb")
		require.NoError(t, err)
		for _, bad := range []string{
			"dir /tmp", "dbfilename x", "appendfilename x", "appenddirname x", "appendonly no", "appendonly x",
			"appendfsync x", "save x", "auto-aof-rewrite-min-size x", "appendfsync no auto-aof-rewrite-percentage -1",
		} {
			c.expect("CONFIG SET "+bad, "(error) ERR CONFIG SET failed")
		}
		status := c.Status()
		assert.Equal(t, persist.EverySecond, status.Fsync)
		assert.Equal(t, persist.RewriteRule{Percent: 50, MinSize: 1 << 20}, status.RewriteRule)
		c.expect("CONFIG GET save dir appendfsync auto-aof-rewrite-min-size",
			`["save" "60 5 1 0" "dir" "/data" "appendfsync" "everysec" "auto-aof-rewrite-min-size" "1048576"]`)
	})
}

func TestParseSaveRules(t *testing.T) {
	rules, err := persist.ParseSaveRules("9223372036854775807 0")
	require.NoError(t, err)
	assert.Greater(t, rules[0].After, 200*365*24*time.Hour)
	rules, err = persist.ParseSaveRules(" ")
	require.NoError(t, err)
	assert.Equal(t, []persist.SaveRule{}, rules)
	for _, bad := range []string{"1", "1 1 1", "0 1", "1 -1", "x 1", "1 x", "1.5 1"} {
		_, err := persist.ParseSaveRules(bad)
		assert.ErrorIs(t, err, store.ErrInvalidArgument, bad)
	}
}

func TestCommandDebugReloads(t *testing.T) {
	for _, reload := range []string{"DEBUG RELOAD", "DEBUG LOADAOF"} {
		atConsole(t, persist.Options{}, func(t *testing.T, c console) {
			c.expect("SET a 1 EX 100", "OK", "BF.ADD f x", "1", "SELECT 3", "OK", "XADD x 1-1 a b", `"1-1"`,
				"HSETEX h EX 9 FIELDS 1 f v", "1", "SET s 1", "OK", "APPEND s 2", "2")
			digest := c.say("DEBUG DIGEST")
			require.NoError(t, c.Rewrite())
			c.expect(reload, "OK", "DEBUG DIGEST", digest, "OBJECT ENCODING s", `"int"`, "SELECT 0", "OK", "TTL a", "100")
			assert.Equal(t, reload == "DEBUG RELOAD", c.dumped() != nil)
			c.afterPowerCut().expect("DEBUG DIGEST", digest)
		})
	}
}

func TestCommandInfoAndSettingsHaveRedisNames(t *testing.T) {
	redis := testenv.Redis(t)
	require.NoError(t, redis.ConfigSet(t.Context(), "appendonly", "yes").Err())
	theirs := redis.Info(t.Context(), "persistence").Val()
	extension := newConsole(t, vfstest.New(), persist.Options{}).Commands()
	extension.Info[0].Fields(func(name, _ string) { assert.Contains(t, theirs, "\n"+name+":") })
	for _, setting := range extension.Settings {
		assert.Contains(t, redis.ConfigGet(t.Context(), setting.Name).Val(), setting.Name)
	}
}
