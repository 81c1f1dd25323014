package script_test

import (
	"context"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/script"
)

const smallMemory = 1 << 20

func TestRunawayMemoryIsStopped(t *testing.T) {
	for name, source := range map[string]string{
		"doubling":         `local s = "x" while true do s = s .. s end`,
		"rep":              `return #string.rep("xxxxxxxx", 2^31 - 1)`,
		"array":            `local t = {} for i = 1, 1e9 do t[i] = i end`,
		"insert":           `local t = {} while true do table.insert(t, true) end`,
		"hash":             `local t = {} for i = 1, 1e9 do t["k" .. i] = i end`,
		"sparse":           `local t = {} for i = 1, 1e9 do t[i * 3] = i end`,
		"linked tables":    `local t while true do t = {next = t} end`,
		"linked closures":  `local f while true do local g = f f = function() return g end end`,
		"metatables":       `local t = {} while true do t = setmetatable({[9] = 1}, t) end`,
		"varargs":          `local function f(...) return f(("x"):rep(1e4), ...) end f()`,
		"frames":           `local function f() local s = ("x"):rep(1e4) f() return s end f()`,
		"concat":           `local s, t = ("x"):rep(1e5), {} for i = 1, 5000 do t[i] = s end return #table.concat(t)`,
		"gsub":             `local s = ("x"):rep(1e5) return #s:gsub(".", s)`,
		"nested gsub":      `local s = ("x"):rep(1e5) .. "y" local function f() return s:gsub("y", f) end f()`,
		"format":           `local s, t = ("x"):rep(1e5), {} for i = 1, 5000 do t[i] = s end return #("%s"):rep(5000):format(unpack(t))`,
		"captures":         `local t = {("x"):rep(1e5):match(("("):rep(30) .. ".*" .. (")"):rep(30))} while true do end`,
		"iterators":        `local t = {} for i = 1, 1e9 do t[i] = ("x"):rep(1e4):gmatch("x") end`,
		"error values":     `local s = "x" while true do s = select(2, pcall(error, s .. s)) end`,
		"coroutines":       `local t = {} for i = 1, 1e9 do t[i] = coroutine.wrap(function() coroutine.yield() end) t[i]() end`,
		"in a coroutine":   `coroutine.resume(coroutine.create(function() local t while true do t = {t} end end)) return "caught"`,
		"under pcall":      `while true do pcall(string.rep, "x", 1e9) end`,
		"chunks":           `local t = {} for i = 1, 1e9 do t[i] = loadstring("return 1") end`,
		"chunk names":      `local t = {} for i = 1, 200 do t[i] = loadstring("", ("x"):rep(1e5)) end`,
		"reader":           `load(function() return "-- more" end)`,
		"json":             `local t = {} for i = 1, 60 do t = {t, t} end return cjson.encode(t)`,
		"json input":       `return #cjson.decode("[" .. ("{},"):rep(1e5) .. "{}]")`,
		"json instances":   `local t = {} for i = 1, 1e9 do t[i] = cjson.new() end`,
		"msgpack":          `local t = {} for i = 1, 9 do t[i] = t end return cmsgpack.pack(t)`,
		"msgpack input":    `return #cmsgpack.unpack("\221\0\1\134\160" .. ("\144"):rep(1e5))`,
		"struct":           `local s, t = ("x"):rep(1e5), {} for i = 1, 5000 do t[i] = s end return struct.pack(("s"):rep(5000), unpack(t))`,
		"cyclic reply":     `local t = {} t[1], t[2] = t, t return t`,
		"cyclic map reply": `local t = {} t.map = {[t] = t} return t`,
		"wide reply":       `local s, t = ("x"):rep(1e5), {} for i = 1, 5000 do t[i] = s end return t`,
		"command results":  `local t = {} for i = 1, 1e9 do t[i] = redis.call("lrange", "list", 0, -1) end`,
	} {
		t.Run(name, func(t *testing.T) {
			c := newClient(t, script.Options{MaxMemory: smallMemory, Timeout: 20 * time.Second})
			c.eval(`for i = 1, 1000 do redis.call("rpush", "list", "item" .. i) end`)
			assert.Contains(t, c.eval(source), "ERR script ran out of memory (the limit is 1048576 bytes); the script had written nothing.")
			assert.Equal(t, "1", c.eval("return 1"))
		})
	}
}

func TestGarbageIsNotCounted(t *testing.T) {
	c := newClient(t, script.Options{MaxMemory: smallMemory})
	for _, source := range []string{
		`for i = 1, 2000 do local s = ("x"):rep(1e4) .. i end`,
		`for i = 1, 3e4 do local t = {i, name = "x"} end`,
		`local t = {} for i = 1, 4e4 do t["k" .. i] = i t["k" .. i - 1] = nil end`,
		`local s, t = ("x"):rep(1e5), {} for i = 1, 1e4 do t[i] = s end`,
		`local t = {} for i = 1, 200 do t[i] = ("x"):rep(1e5):sub(1, 100) end`,
		`for i = 1, 300 do coroutine.wrap(function() coroutine.yield() end)() end`,
		`local t = {} for i = 1, 100 do t[6e7 + i] = {[5e7] = i} end`,
		`for i = 1, 1000 do redis.call("set", "k", ("x"):rep(1e4)) redis.call("get", "k") end`,
	} {
		assert.Equal(t, "(nil)", c.eval(source), source)
	}
}

func TestOtherGoroutinesMayAllocate(t *testing.T) {
	var held [][]byte
	c := newClient(t, script.Options{MaxMemory: smallMemory, Logger: onLog(func(string) { held = append(held, make([]byte, 2*smallMemory)) })})
	assert.Equal(t, "1", c.eval(`for i = 1, 10 do redis.log(3, "") for j = 1, 1e4 do end end return 1`))
	assert.Len(t, held, 10)
}

func TestMeasuredMemoryIsNearTheHeap(t *testing.T) {
	for _, item := range []string{`i`, `"item" .. i`, `("x"):rep(300) .. i`, `{}`, `{i, i}`, `{a = i, b = i}`, `function() return i end`, `redis.call("ping")`} {
		var heap []int64
		c := newClient(t, script.Options{Logger: onLog(func(string) { heap = append(heap, testenv.LiveHeap()) })})
		counted := c.Pipeline(t.Context(), []string{"EVAL", `redis.log(3, "") local t = {} for i = 1, 5e3 do t[i] = ` + item +
			` end redis.log(3, "") return collectgarbage("count") * 1024`, "0"})
		require.Len(t, heap, 2)
		assert.InEpsilon(t, heap[1]-heap[0], counted.Int(), 0.5, item)
	}
}

func TestMemoryAndGoroutinesComeBack(t *testing.T) {
	c := newClient(t, script.Options{})
	c.eval("return 1")
	heap, goroutines := testenv.LiveHeap(), runtime.NumGoroutine()
	assert.Equal(t, "(nil)", c.eval(`local s = ("x"):rep(2e7) ARGV[1] = s
		for i = 1, 50 do KEYS[i] = coroutine.wrap(function() coroutine.yield(s) end) KEYS[i]() end`))
	assert.Less(t, testenv.LiveHeap()-heap, int64(1<<20))
	testenv.AwaitGoroutines(t, goroutines)
}

// endless are scripts that never end, and that try to survive a stop.
var endless = map[string]string{
	"loop":          `while true do end`,
	"tail calls":    `local function f() return f() end f()`,
	"pcall":         `while true do pcall(function() while true do end end) end`,
	"xpcall":        `local function f() while true do end end while true do xpcall(f, f) end`,
	"handler":       `while true do xpcall(error, function() while true do end end) end`,
	"coroutine":     `while true do coroutine.resume(coroutine.create(function() while true do end end)) end`,
	"commands":      `while true do redis.pcall("ping") end`,
	"pattern":       `string.find(("a"):rep(100), ("a*"):rep(50) .. "b")`,
	"load":          `while true do load(function() while true do end end) end`,
	"insert":        `while true do table.insert({}, -2^31, 1) end`,
	"sort":          `table.sort({1, 2}, function() while true do end end)`,
	"long compares": `local a, b = ("x"):rep(4e6), ("x"):rep(4e6) while a == b do end`,
}

func TestRunawayTimeIsStopped(t *testing.T) {
	c := newClient(t, script.Options{Timeout: 5 * time.Millisecond})
	for name, source := range endless {
		assert.Contains(t, c.eval(source), "ERR script ran out of time (the limit is 5ms); the script had written nothing. script: ", name)
	}
}

func TestAScriptThatTimesOutKeepsItsWrites(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newClient(t, script.Options{Timeout: time.Second, Logger: onLog(func(string) { time.Sleep(time.Minute) })})
		assert.Regexp(t, `the writes that the script had made stay\. script: \w{40}, on @user_script:2\.$`,
			c.eval("redis.call('set', 'k', 'v') redis.log(redis.LOG_WARNING, 'pause')\nwhile true do end"))
		assert.Equal(t, `"v"`, c.do("GET", "k"))
	})
}

func TestContextStopsAScript(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	c := newClient(t, script.Options{Timeout: -1, Logger: onLog(func(string) { cancel() })})
	_, err := c.Do(ctx, "EVAL", `redis.log(3, "") `+endless["pcall"], "0")
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, "1", c.eval("return 1"))
}

func TestRunawayWritesAreStopped(t *testing.T) {
	const want = "ERR script added too much to the store (the limit is 1048576 bytes); the writes that the script had made stay."
	for _, run := range []struct {
		opts    store.Options
		command string
	}{
		{store.Options{}, `"set", i, s`},
		{store.Options{}, `"append", "k", s`},
		{store.Options{MaxMemory: 1 << 20}, `"set", i, s`},
		{store.Options{MaxMemory: 1 << 20, Policy: store.AllKeysLRU}, `"rpush", i, s`},
		{store.Options{OnRemove: func(store.Removal) {}}, `"set", "k", s`},
	} {
		c := connect(t, newEngine(t, run.opts, script.Options{MaxGrowth: smallMemory}))
		assert.Contains(t, c.eval(`local s = ("x"):rep(1000) for i = 1, 3000 do redis.call(`+run.command+`) end`), want, run.command)
		assert.Equal(t, "1", c.eval("return 1"))
	}
}

func TestSlowCommandsDoNotDelayAStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, err := store.Open(store.Options{})
		require.NoError(t, err)
		defer func() { _ = db.Close() }()
		slow := command.Spec{Name: "slow", Arity: 1, Run: func(*command.Call) command.Reply { time.Sleep(time.Second); return command.OK() }}
		engine := command.New(db, script.Commands(script.Options{}), command.Extension{Groups: []command.Group{{Specs: []command.Spec{slow}}}})
		start := time.Now()
		assert.Contains(t, connect(t, engine).eval(`while true do redis.call("slow") end`), "ran out of time (the limit is 30s)")
		assert.Equal(t, 31*time.Second, time.Since(start))
	})
}

func TestDeepNestingIsAnError(t *testing.T) {
	c := newClient(t, script.Options{})
	for source, want := range map[string]string{
		`local function f() return 1 + f() end f()`:                                                                            "stack overflow",
		`local function f(...) return f(1, 2, 3, 4, 5, 6, 7, 8, 9, ...) + 1 end f()`:                                           "stack overflow",
		`local t = setmetatable({}, {__index = function(t, k) return t[k] end}) return t.x`:                                    "stack overflow",
		`local function f() pcall(type) f() end f()`:                                                                           "stack overflow",
		`local function f(...) return f(1, 2, 3, 4, 5, 6, 7, 8, 9, unpack({}, 1, 7000)) + 1 end f()`:                           "stack overflow",
		`local function f() for _ in f do end end f()`:                                                                         "stack overflow",
		`local function f() return select(2, pcall(f)) end return f()`:                                                         "C stack overflow",
		`local function f() ("x"):gsub(".", f) end f()`:                                                                        "C stack overflow",
		`local function f() coroutine.wrap(f)() end f()`:                                                                       "C stack overflow",
		`local function f() return 1 + f() end coroutine.wrap(f)()`:                                                            "stack overflow",
		`local t = {[9] = 1} setmetatable(t, {__index = t}) return t.x`:                                                        "C stack overflow",
		`return ("a"):rep(1e5):find(("a?"):rep(1e5))`:                                                                          "pattern too complex",
		`cjson.decode_max_depth(1e9) cjson.decode(("["):rep(1e6))`:                                                             "too many nested",
		`cjson.encode_max_depth(1e9) local t = {} t[1] = t cjson.encode(t)`:                                                    "excessive nesting",
		`local t = {} t[1] = t return t`:                                                                                       "reached lua stack limit",
		"return " + strings.Repeat("{", 5000) + strings.Repeat("}", 5000):                                                      "too many syntax levels",
		"return " + strings.Repeat("- ", 5000) + "1":                                                                           "too many syntax levels",
		"return 1" + strings.Repeat("+1", 5000):                                                                                "too many syntax levels",
		strings.Repeat("do ", 5000) + strings.Repeat("end ", 5000):                                                             "too many syntax levels",
		"return 1" + strings.Repeat(" .. 1", 5000):                                                                             "register overflow",
		"return " + strings.Repeat("(", 600_000):                                                                               "more than 524288 tokens",
		"return {" + strings.Repeat("1,", 26_000) + "}":                                                                        "more than 25550 items",
		`local t = {} for i = 1, 4e4 do t[i] = "_=" .. i end return select(2, loadstring("local _ " .. table.concat(t, " ")))`: "too many constants",
	} {
		if testing.Short() && len(source) > 100_000 {
			continue
		}
		assert.Contains(t, c.eval(source), want, "%.80s", source)
	}
}
