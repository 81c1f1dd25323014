package shell

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/marrow/marrow/inspect"
	"github.com/marrow/marrow/internal/escape"
	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store"
)

// A user is a session whose two outputs go to one screen.
type user struct {
	*Session
	t      *testing.T
	screen *strings.Builder
}

func newUser(t *testing.T) user {
	t.Helper()
	db, err := store.Open(store.Options{})
	require.NoError(t, err)
	return userOf(t, db)
}

func userOf(t *testing.T, db *store.DB) user {
	screen := new(strings.Builder)
	u := user{New(db, Options{Out: screen, Err: screen}), t, screen}
	t.Cleanup(func() {
		u.Close()
		assert.NoError(t, db.Close())
	})
	return u
}

// types returns what some lines put on the screen.
func (u user) types(lines ...string) string {
	for _, line := range lines {
		u.line(u.t.Context(), line)
	}
	return u.seen()
}

func (u user) seen() string {
	require.NoError(u.t, u.out.Flush())
	defer u.screen.Reset()
	return u.screen.String()
}

const shapes = `SET s "a\"b\\c\n\r\t\a\b\x00\xff é"
GET s
SET 'it\'s' ''
GET "it's"
MGET s none
GET none
INCR s
NOSUCH a b
GET
3 INCR n
RPUSH l 1 2 3 4 5 6 7 8 9 10 11
LRANGE l 0 -1
LRANGE none 0 -1
LMPOP 1 l LEFT COUNT 10
LPOP none 2
TYPE l
HSET h a 1 b 2
HGETALL h
HGETALL none
HRANDFIELD none 1 WITHVALUES
SADD set 1 2 3
SMEMBERS set
SMEMBERS none
ZADD z 1.5 a inf b 1e30 c
ZSCORE z a
ZMSCORE z b none
ZRANGE z 0 -1 WITHSCORES
ZPOPMIN z
XADD x 1-1 f v
XADD x 2-1 f v g w
XRANGE x - +
XREAD STREAMS x 0
XREAD COUNT 1 STREAMS x 0
XGROUP CREATE x g 0
XINFO GROUPS x
XPENDING x g
MSET k1 ohmytext k2 mynewtext
LCS k1 k2 IDX
CONFIG GET hash-max-listpack-value
MULTI
INCR s
HGETALL h
SMEMBERS set
PING
EXEC
MULTI
EXEC
EVAL "return {1,{},{{{2}}},{ok='fine'},{err='MY bad'},false}" 0
EVAL "redis.setresp(3) return {true,false,{double=0.5},{set={a=true}},{map={}},{set={}}}" 0
EVAL "return {map={k={map={l={1}}}}}" 0
EVAL "return {map={k={map={l={1,2}}}}}" 0
EVAL "return {map={k={{}}}}" 0
EVAL "return {{verbatim_string={format='txt',string='some text'}},1}" 0
EVAL "local t={} for i=1,101 do t[i]={i,{i,i}} end return t" 0
UNSUBSCRIBE
FLUSHALL
`

func TestRepliesAreRedisCLIs(t *testing.T) {
	socket := testenv.Redis(t).Options().Addr
	for _, protocol := range []string{"2", "3"} {
		u := newUser(t)
		u.types("HELLO " + protocol)
		cli := exec.CommandContext(t.Context(), testenv.RedisTool(t, "redis-cli"), "-s", socket, "--no-raw", "-"+protocol)
		cli.Stdin = strings.NewReader(shapes)
		want, err := cli.Output()
		require.NoError(t, err)
		assert.Equal(t, string(want), u.types(strings.Split(shapes, "\n")...), "RESP"+protocol)
	}
}

func TestPromptShowsDatabaseAndTransaction(t *testing.T) {
	u := newUser(t)
	for _, step := range [][2]string{
		{"SELECT 99", "marrow> "}, {"SELECT 2", "marrow[2]> "}, {"MULTI", "marrow[2](TX)> "}, {"SELECT 3", "marrow[2](TX)> "},
		{"EXEC", "marrow[3]> "}, {"MULTI", "marrow[3](TX)> "}, {"RESET", "marrow> "}, {"SELECT 1", "marrow[1]> "},
		{"CLIENT KILL TYPE normal SKIPME no", "marrow> "},
	} {
		u.types(step[0])
		assert.Equal(t, step[1], u.prompt(), step[0])
	}
	assert.Equal(t, "PONG\n", u.types("PING"))
}

func TestListening(t *testing.T) {
	u := newUser(t)
	assert.Equal(t, "1) \"subscribe\"\n2) \"c\"\n3) (integer) 1\n", u.types("SUBSCRIBE c"))
	assert.Equal(t, "(integer) 1\n1) \"message\"\n2) \"c\"\n3) \"hi\"\n", u.types("PUBLISH c hi"))
	u.types("UNSUBSCRIBE")
	assert.Equal(t, "(integer) 0\n", u.types("PUBLISH c hi"))

	assert.Regexp(t, `^OK\n\(nil\)\n[\d.]+ \[0 shell:0\] "GET" "k"\n$`, u.types("MONITOR", "GET k"))
	assert.Equal(t, "OK\n(nil)\n", u.types("monitor off", "GET k"))
	u.types("MONITOR", "PSUBSCRIBE *", "RESET")
	assert.Equal(t, "(integer) 0\n", u.types("PUBLISH c hi"))

	u.types("MULTI", "SUBSCRIBE c", "EXEC", "UNSUBSCRIBE")
	assert.Equal(t, "(nil)\n", u.types("GET k"))
}

func TestInterruptingAWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u := newUser(t)
		u.attended = true
		for _, line := range []string{"BLPOP k 0", "1000 WAIT 1 0"} {
			ctx, cancel := context.WithCancel(t.Context())
			time.AfterFunc(time.Hour, cancel)
			assert.False(t, u.line(ctx, line))
			assert.Regexp(t, `^\(waiting.*Ctrl-C gives up\)\n\(error\) ERR interrupted\n$`, u.seen())
			assert.Equal(t, "PONG\n", u.types("PING"))
		}
	})
}

func TestInterruptingAScript(t *testing.T) {
	u := newUser(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	news, err := u.db.Subscribe("begun")
	require.NoError(t, err)
	go func() {
		_, _ = news.Receive(ctx)
		cancel()
	}()
	assert.False(t, u.line(ctx, `EVAL "redis.call('SET','k',1) redis.call('PUBLISH','begun',1) while true do end" 0`))
	assert.Equal(t, "(error) ERR interrupted; any writes that the script had made stay\n\"1\"\n", u.types("GET k"))
}

func TestScriptsNeverWaitForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u := newUser(t)
		u.types("XGROUP CREATE x block $ MKSTREAM")
		for _, line := range []string{
			"BLPOP k %d", "BLMOVE a b LEFT LEFT %d", "BZMPOP %d 1 k MIN", "WAIT 1 %d",
			"XREAD BLOCK %d STREAMS x $", "XREADGROUP GROUP block c BLOCK %d STREAMS x >",
		} {
			assert.Contains(t, u.types(fmt.Sprintf(line, 0)), "for ever", line)
			assert.NotContains(t, u.types(fmt.Sprintf(line, 5)), "error", line)
		}
	})
}

func TestScript(t *testing.T) {
	const clean = "SET a 1\nINCR a\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for _, input := range []string{
		clean, utf16, "\ufeff" + clean, "SET a 1\r\nINCR a\r\n", "\n \t\n# it's a comment\n set a 1 \n\nincr a", clean + "exit\nINCR a\n", clean + "SHUTDOWN\nINCR a",
	} {
		u := newUser(t)
		assert.NoError(t, u.Script(t.Context(), strings.NewReader(input)), input)
		assert.Equal(t, "OK\n(integer) 2\n", u.seen(), input)
	}
	for _, c := range []struct{ input, output, err string }{
		{"SET k " + strings.Repeat("v", 1<<20) + "\nSTRLEN k\nGET", "(integer) 1048576", "line 3 failed"},
		{"\nGET 'k\nNOPE\nPING", "PONG", "line 2 failed, and 1 more after it"},
		{"RPUSH l a\rRPUSH l b\r", "carriage return", "line 1 failed"},
		{"SET k a\nMULTI\nINCR k\nEXEC", "1) (error)", "line 4 failed"},
		{"MULTI\nINCR k", "QUEUED", "the input ended after MULTI with no EXEC, so the queued commands did not run"},
		{"SAVE", "writes no file", "line 1 failed"},
	} {
		u := newUser(t)
		assert.EqualError(t, u.Script(t.Context(), strings.NewReader(c.input)), c.err)
		assert.Contains(t, u.seen(), c.output)
	}
	_, err = readLine(bufio.NewReaderSize(strings.NewReader(strings.Repeat("x", 100)), 16), 99)
	assert.EqualError(t, err, "it is longer than 99 bytes")
}

func TestScriptAnswersBeforeItReadsOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u := newUser(t)
		r, w := io.Pipe()
		go func() { assert.NoError(t, u.Script(t.Context(), r)) }()
		_, err := io.WriteString(w, "PING\n")
		require.NoError(t, err)
		synctest.Wait()
		assert.Equal(t, "PONG\n", u.screen.String())
		require.NoError(t, w.Close())
		synctest.Wait()
	})
}

func TestRaw(t *testing.T) {
	u := newUser(t)
	remarks := new(strings.Builder)
	u.opts.Raw, u.opts.Err = true, remarks
	assert.Equal(t, "OK\n2\n1\x1b\n\n", u.types("SET k 1", `APPEND k "\x1b"`, "INCR k", "MGET k none"))
	assert.Regexp(t, `^k: int -> raw .*\n\(error\) ERR value is not`, remarks.String())
	u.opts.Terminal = func() inspect.TextOptions { return inspect.TextOptions{} }
	assert.Equal(t, `1\x1b`+"\n", u.types("GET k"))
}

func TestDataStaysText(t *testing.T) {
	const evil = `"\x1b[2J\x9b\xc2\x9b\xe2\x80\xae\a"`
	u := newUser(t)
	var screen strings.Builder
	for _, line := range []string{
		"HELLO 3", "MONITOR", "SET % 1", "APPEND % %", "GET %", "KEYS *", "INSPECT %", "INSPECT % markdown", "INSPECT % mermaid", "INSPECT % svg",
		"% %", "HELP %", "CONFIG %", "SUBSCRIBE %", `EVAL "return {{ok=ARGV[1]},{err=ARGV[1]},{big_number=ARGV[1]}}" 0 %`,
		`EVAL "return {verbatim_string={format='txt',string=ARGV[1]}}" 0 %`,
	} {
		screen.WriteString(u.types(strings.ReplaceAll(line, "%", evil)))
	}
	for line := range strings.SplitSeq(screen.String(), "\n") {
		assert.Equal(t, escape.Text(line), line)
	}
}

func TestLookingLeavesNoTrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u := newUser(t)
		u.types("SET idle 1", "HSET h f v")
		time.Sleep(time.Minute)
		assert.Contains(t, u.types("INSPECT h"), "listpack")
		assert.Equal(t, "(error) ERR no such key\n", u.types("INSPECT none"))
		assert.Contains(t, u.types("INSPECT h gif"), "usage")
		u.types("HELP get", "RENAME none idle", "SET new 1")
		u.complete("GET i", 5)
		stats := u.db.Stats()
		assert.Zero(t, stats.Hits+stats.Misses)
		assert.Equal(t, 4, strings.Count(u.types("INFO commandstats"), "\n"), "a title, set, hset and rename")
		assert.Equal(t, "(integer) 60\n(integer) 60\n", u.types("OBJECT IDLETIME idle", "OBJECT IDLETIME h"))
	})
}

func TestHelp(t *testing.T) {
	u := newUser(t)
	assert.Contains(t, u.types("help"), "@sorted-set")
	assert.Contains(t, u.types("HELP HSet"), "HSET key field value [field value ...]\n")
	assert.Contains(t, u.types("help @hash"), "HGET key field\n")
	assert.Contains(t, u.types("help object"), "OBJECT ENCODING key\n")
	assert.Contains(t, u.types("help config get"), "CONFIG GET parameter")
	assert.Contains(t, u.types("help nope"), "(error)")
	for _, m := range theCatalog().manuals {
		if m.firstKey > 0 {
			assert.NotEmpty(t, m.arguments, m.name)
		}
	}
}

func TestAPauseDoesNotLockTheUserOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		assert.Equal(t, "OK\nOK\nPONG\n", newUser(t).types("CLIENT PAUSE 1000000", "CLIENT UNPAUSE", "PING"))
		assert.Zero(t, time.Since(start))
	})
}

func TestARepeatEndsWhenNothingCanBeWritten(t *testing.T) {
	u := newUser(t)
	r, w := io.Pipe()
	require.NoError(t, r.Close())
	u.out = bufio.NewWriterSize(w, 16)
	require.ErrorIs(t, u.Script(t.Context(), strings.NewReader("1000 INCR n\n")), io.ErrClosedPipe)
	n, err := u.db.Get("n")
	require.NoError(t, err)
	assert.Equal(t, "2", n, "the second reply overflows the buffer")
}
